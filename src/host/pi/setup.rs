use super::Pi;
use crate::host::setup::Setup;

impl Setup for Pi {}
