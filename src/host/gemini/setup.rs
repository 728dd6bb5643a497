use super::Gemini;
use crate::host::setup::Setup;

impl Setup for Gemini {}
