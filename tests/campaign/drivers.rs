//! One call of the binary as each driver makes it.

use std::fs::File;
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{DONE, Outcome, Sandbox};

pub const WORKING: &str = "GOAL working: one more step";

#[derive(Clone, Debug)]
pub struct Call {
    pub arguments: Vec<String>,
    pub input: String,
}

impl Call {
    pub fn of(arguments: &[&str]) -> Self {
        Self { arguments: arguments.iter().map(|word| word.to_string()).collect(), input: String::new() }
    }

    /// Ends the turn that is due under ticks.
    pub fn record(sandbox: &Sandbox, message: &str) -> Self {
        let turn = sandbox.begin();
        let (id, number) = (turn["goal_id"].as_str().unwrap(), turn["turn"].to_string());
        Self { input: message.into(), ..Self::of(&["record", "--goal-id", id, "--turn", &number, "--action", &number]) }
    }

    pub fn prompt(sandbox: &Sandbox, prompt: &str) -> Self {
        Self::hook(sandbox, json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))
    }

    pub fn stop(sandbox: &Sandbox, message: &str) -> Self {
        let event = json!({
            "hook_event_name": "Stop",
            "stop_hook_active": false,
            "last_assistant_message": message,
            "background_tasks": [],
        });
        Self::hook(sandbox, event)
    }

    fn hook(sandbox: &Sandbox, mut event: Value) -> Self {
        event["session_id"] = "6a1f0c52-3d7e-4b19-8c44-90e2d5b7a311".into();
        event["transcript_path"] = json!(sandbox.top.join("transcript.jsonl"));
        event["cwd"] = json!(sandbox.dir);
        event["permission_mode"] = "default".into();
        Self { input: event.to_string(), ..Self::of(&["hook", "claude"]) }
    }

    /// The runner, with a scripted agent that ends each turn with `message`.
    pub fn run(options: &[&str], message: &str) -> Self {
        Self::of(&[&["run"], options, &["--", "sh", "-c", "cat > /dev/null; echo \"$0\"", message]].concat())
    }

    pub fn is_hook(&self) -> bool {
        self.arguments[0] == "hook"
    }

    /// Its input is a file, so that nothing has to feed a process that may die.
    pub fn command(&self, sandbox: &Sandbox) -> Command {
        let mut input: File = tempfile::tempfile().unwrap();
        input.write_all(self.input.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut command = sandbox.goal_state(&[]);
        command.args(&self.arguments).stdin(input);
        command
    }

    pub fn make(&self, sandbox: &Sandbox) -> Outcome {
        self.command(sandbox).output().unwrap().into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Ticks,
    Hooks,
    Runner,
}

impl Driver {
    /// Runs `test` under each driver, on a goal that has a check and one turn behind it.
    pub fn each(test: impl Fn(Self, &Sandbox)) {
        for driver in [Self::Ticks, Self::Hooks, Self::Runner] {
            println!("under {driver:?}");
            let sandbox = Sandbox::new();
            driver.start(&sandbox);
            test(driver, &sandbox);
        }
    }

    pub fn start(self, sandbox: &Sandbox) {
        match self {
            Self::Hooks => drop(Call::prompt(sandbox, "/goal --check true --judge off first").make(sandbox).succeeds()),
            _ => drop(sandbox.set(&["first", "--check", "true"])),
        }
        sandbox.write("work", "begun");
        let _ = self.turn(sandbox, WORKING).make(sandbox);
        assert_eq!(sandbox.goal()["turns"], 1);
    }

    pub fn turn(self, sandbox: &Sandbox, message: &str) -> Call {
        match self {
            Self::Ticks => Call::record(sandbox, message),
            Self::Hooks => Call::stop(sandbox, message),
            Self::Runner => Call::run(&["--once"], message),
        }
    }

    /// The goal can be taken to a verified finish, with no approval asked for again.
    #[track_caller]
    pub fn finishes(self, sandbox: &Sandbox) {
        sandbox.write("work", "done");
        let outcome = self.turn(sandbox, DONE).make(sandbox);
        assert_eq!(outcome.exits(0).code.map(|_| sandbox.goal()["verified"] == true), Some(true), "{outcome:#?}");
    }

    /// The user hears of the fault and what to do, and the agent is not pushed on.
    #[track_caller]
    pub fn tells_of(self, outcome: &Outcome, fault: &str) {
        if self == Self::Hooks {
            let reply = outcome.succeeds().prints(fault).prints("Next:").json();
            assert_eq!(reply.as_object().unwrap().keys().collect::<Vec<_>>(), ["systemMessage"], "{reply}");
        } else {
            outcome.exits(1).complains(fault).complains("next:");
        }
    }
}
