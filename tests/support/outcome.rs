use std::process::Output;

use predicates::prelude::*;
use serde_json::Value;

/// What a command did.
#[derive(Debug)]
#[must_use = "say what the command should have done"]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).expect("output is UTF-8");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Exit 0, with nothing on stderr.
    #[track_caller]
    pub fn succeeds(&self) -> &Self {
        assert_eq!(self.exits(0).stderr, "", "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(predicate::str::contains(text).eval(&self.stdout), "{text:?} is not on stdout: {self:#?}");
        self
    }

    #[track_caller]
    pub fn complains(&self, text: &str) -> &Self {
        assert!(predicate::str::contains(text).eval(&self.stderr), "{text:?} is not on stderr: {self:#?}");
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} was printed: {self:#?}");
        self
    }

    /// Stdout must be exactly one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
