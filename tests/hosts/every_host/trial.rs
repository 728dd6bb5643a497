//! One goal in one host under one driver, so that a scenario is written once for all of them.

use std::sync::mpsc::{self, Receiver, Sender};

use serde_json::Value;

use crate::rig::step::{Step, Usage, compute, say};
use crate::rig::{Finished, Host, Process, Program, Rig, wait_until};

/// Counts as 1,000 tokens in every host: what is read from the cache is free.
pub const THOUSAND: Usage = Usage { input: 700, output: 100, cache_write: 200, cache_read: 5000 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Hooks,
    Runner,
}

pub struct Trial {
    pub rig: Rig,
    pub host: Host,
    pub driver: Driver,
}

impl Trial {
    /// The hooks are installed under the runner too, where they must stay out of its way.
    pub fn new(host: Host, driver: Driver) -> Self {
        let rig = Rig::new(&[host]);
        install(&rig, host);
        Self { rig, host, driver }
    }

    /// Sets a goal and starts work on it, as a user of this driver does.
    pub fn start(&self, objective: &str, terms: &[&str]) -> Process {
        match self.driver {
            Driver::Hooks => {
                let terms = shlex::try_join(terms.iter().copied()).unwrap();
                self.prompt(&format!("{} {terms} {objective}", command(self.host)), None).spawn()
            }
            Driver::Runner => self.runner(&[&[objective], terms].concat()).spawn(),
        }
    }

    /// Starts a stopped goal again, in the conversation that had it.
    pub fn resume(&self) -> Finished {
        match self.driver {
            // Headless, a resumed CodeBuddy gives `/goal` to its own goal feature. `$goal` is ours in every host.
            Driver::Hooks => self.tell("$goal resume"),
            Driver::Runner => {
                self.rig.goal_state(&["resume"]).succeeds();
                self.runner(&[]).run()
            }
        }
    }

    /// Gives the worker a message from the user.
    pub fn tell(&self, message: &str) -> Finished {
        match self.driver {
            Driver::Hooks => self.prompt(message, self.goal()["owner"]["session"].as_str()).run(),
            Driver::Runner => {
                self.rig.goal_state(&["resume", message]).succeeds();
                self.runner(&[]).run()
            }
        }
    }

    /// A headless run of the host, in a new conversation or the one named.
    pub fn prompt(&self, prompt: &str, conversation: Option<&str>) -> Program {
        let resume = conversation.map(|id| self.host.resume_args(id));
        let args = [self.host.allow_everything(), resume.as_ref().map_or(&[], |args| args)].concat();
        self.rig.program(self.host.headless_argv(prompt, &args))
    }

    pub fn runner(&self, args: &[&str]) -> Program {
        let agent = ["--agent", self.host.name(), "--"];
        self.rig.program([&["goal-state", "run"], args, &agent, self.host.allow_everything()].concat())
    }

    pub fn goal(&self) -> Value {
        goal(&self.rig)
    }

    /// Asserts why the goal stopped short and after how many turns, and that the runner said so by its exit code.
    #[track_caller]
    pub fn assert_stopped(&self, ended: Finished, reason: &str, turns: u64) -> Value {
        let goal = self.goal();
        let found = goal["pause"]["reason"].as_str().or(goal["state"].as_str());
        assert_eq!((found, goal["turns"].as_u64()), (Some(reason), Some(turns)), "{goal:#}\n{ended}");
        if self.driver == Driver::Runner {
            ended.exits(4);
        }
        goal
    }
}

/// Installs `goal-state` for the user, who then approves its hooks where the host asks for that.
pub fn install(rig: &Rig, host: Host) {
    rig.goal_state(&["install", "--host", host.name()]).succeeds();
    if host == Host::Codex {
        rig.approve_codex_hooks();
    }
}

/// The goal command as it is typed in the host.
pub fn command(host: Host) -> &'static str {
    if matches!(host, Host::Codex | Host::Gemini) { "$goal" } else { "/goal" }
}

pub fn goal(rig: &Rig) -> Value {
    rig.goal_state(&["show", "--json"]).json()
}

pub fn claim_done() -> Step {
    say("GOAL done: made the file\n- [x] The file exists. Evidence: ls lists it")
}

/// Holds a step back while the test does something else.
pub struct Hold {
    reached: Receiver<()>,
    _release: Sender<()>,
}

impl Hold {
    /// The step is sent once the hold is dropped.
    pub fn before(step: Step) -> (Self, Step) {
        let ((arrive, reached), (_release, released)) = (mpsc::channel(), mpsc::channel());
        let held = compute(move |_| {
            let _ = arrive.send(());
            let _ = released.recv();
            step
        });
        (Self { reached, _release }, held)
    }

    #[track_caller]
    pub fn wait(&self) {
        wait_until("the host asks for the held step", || self.reached.try_recv().is_ok());
    }
}
