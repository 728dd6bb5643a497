use super::Claude;
use crate::host::setup::Setup;

impl Setup for Claude {}
