use super::CodeBuddy;
use crate::host::setup::Setup;

impl Setup for CodeBuddy {}
