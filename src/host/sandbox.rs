//! Finding out whether a host sandboxes its worker.

use std::path::Path;

use serde_json::Value;

use super::setup::{self, Setup};

/// How the worker was, or will be, started.
pub struct Launch<'a> {
    pub root: &'a Path,
    /// The host's command line, as far as it is the user's.
    pub arguments: &'a [String],
    /// The conversation is under way, and the hooks drive it.
    pub is_running: bool,
    pub transcript: Option<&'a Path>,
}

#[derive(Debug, PartialEq)]
pub enum Rights {
    /// Those of our own process.
    Full,
    /// A sandbox that [`super::Host::in_sandbox`] can enter with this policy.
    Sandboxed(Value),
    /// A sandbox that we cannot enter, or in which no check could work.
    OutOfReach,
}

impl Launch<'_> {
    pub(super) fn has_flag(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|word| flags.contains(&word.split('=').next().unwrap_or(word)))
    }

    /// The values of an option, in either spelling.
    pub(super) fn values(&self, flags: &[&str]) -> Vec<&str> {
        let value = |(at, word): (usize, &'_ String)| match word.split_once('=') {
            Some((flag, _)) if flags.contains(&flag) => Some(&self.arguments[at][flag.len() + 1..]),
            _ if flags.contains(&word.as_str()) => self.arguments.get(at + 1).map(String::as_str),
            _ => None,
        };
        self.arguments.iter().enumerate().filter_map(value).collect()
    }

    /// Whether any settings that the host reads switch on one of these. One that switches it off again isn't
    /// believed, since the worker may have written it.
    pub(super) fn switches_on(&self, host: &dyn Setup, pointers: &[&str]) -> bool {
        let layout = host.layout();
        let names = layout.settings.as_ref().map_or(&[][..], |settings| settings.project_files);
        let folders = host
            .user_folder()
            .into_iter()
            .chain(self.root.ancestors().map(|folder| folder.join(layout.project_folder)));
        let files =
            folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).chain(host.policy_files());
        let given = self
            .values(&["--settings"])
            .into_iter()
            .map(|value| serde_json::from_str(value).unwrap_or_else(|_| setup::read_json(Some(self.root.join(value)))));
        let is_on = |value: &Value| {
            value == true
                || value.as_object().is_some_and(|it| it.get("enabled") == Some(&true.into()))
                || value.as_str().is_some_and(|text| text != "false")
        };
        let mut layers = files.map(|file| setup::read_json(Some(file))).chain(given);
        layers.any(|layer| pointers.iter().any(|pointer| layer.pointer(pointer).is_some_and(is_on)))
    }
}
