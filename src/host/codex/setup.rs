use super::Codex;
use crate::host::setup::Setup;

impl Setup for Codex {}
