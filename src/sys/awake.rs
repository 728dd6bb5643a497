//! Keeping the machine from going to sleep.

use std::process::{Child, Stdio};

use super::log::OrLog;
use super::platform;

/// Holds until it is dropped, or until we are killed: the system's helper runs `cat` on a pipe of ours.
pub struct KeptAwake(Option<Child>);

impl KeptAwake {
    /// A machine with no such helper is left to its own settings.
    pub fn begin() -> Self {
        let mut helper = platform::sleep_inhibitor();
        platform::own_session(&mut helper);
        helper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(helper.spawn().or_log("keep the machine awake"))
    }
}

impl Drop for KeptAwake {
    fn drop(&mut self) {
        if let Some(helper) = &mut self.0 {
            platform::end_group(helper.id(), true);
            helper.wait().or_log("let the machine sleep");
        }
    }
}
