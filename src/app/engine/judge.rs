//! Asking the judge.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::host_judge;
use crate::goal::decide::Judgement;
use crate::goal::terms::Judge;
use crate::goal::verdict::{self, Verdict};
use crate::goal::{Goal, amount, text};
use crate::host::{self, Host};
use crate::store::Thread;
use crate::store::config::Config;
use crate::sys::process::{self, Capture};
use crate::sys::{env, signals};

const TRIAL: &str = r#"You are the judge, and this only tests that you can be reached. Use no tool to read files.
Answer with this JSON object: {"ok": true, "reason": "reached", "impossible": false}"#;

/// What the judge said, or why it failed. `None` if it was cut short.
pub(super) type Answer = Result<Option<String>, String>;

pub(in crate::app) enum ChosenJudge {
    Command(String),
    /// A host's CLI, and the model that the worker uses there.
    Host(&'static dyn Host, Option<String>),
    Unknown(String),
}

/// One question to the judge, which may take more than one call.
pub(super) struct Sitting<'a> {
    pub workspace: &'a Path,
    pub packet: &'a str,
    name: String,
    goal_file: &'a Path,
    /// Variables of ours that the judge doesn't get.
    withheld: &'a [&'a str],
    timeout: u64,
    cancelled: &'a mut dyn FnMut() -> bool,
}

impl ChosenJudge {
    /// Who judges under these terms, if anyone. `driving` is the host that hooks or the runner drive.
    pub fn of(goal: &Goal, driving: Option<&'static dyn Host>, worker_model: Option<&str>) -> Option<Self> {
        Self::named_by(&goal.terms.judge, driving, worker_model)
    }

    fn named_by(judge: &Judge, driving: Option<&'static dyn Host>, worker_model: Option<&str>) -> Option<Self> {
        let host = match judge {
            Judge::Command { command } => return Some(Self::Command(command.clone())),
            judge if judge.is(Judge::OFF) => return None,
            judge if judge.is(Judge::AUTO) => driving?,
            Judge::Named(name) => match host::named(name) {
                Some(host) => host,
                None => return Some(Self::Unknown(name.clone())),
            },
        };
        let is_driving = driving.is_some_and(|driving| driving.traits().name == host.traits().name);
        Some(Self::Host(host, if is_driving { worker_model.map(String::from) } else { None }))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Command(command) => format!("`{command}`"),
            Self::Host(host, _) => host.traits().name.into(),
            Self::Unknown(name) => name.clone(),
        }
    }

    /// Judges the work that lies in `workspace`. `None` if `cancelled` cut it short.
    pub fn ask(
        &self,
        thread: &Thread,
        workspace: &Path,
        goal: &Goal,
        packet: &str,
        cancelled: &mut dyn FnMut() -> bool,
    ) -> Option<Judgement> {
        signals::catch();
        let answer = Config::load().map_err(|error| error.to_string()).and_then(|config| {
            // The check time-out also caps a judge command. It doesn't cap a model, which may need longer than any check.
            let bound = if let Self::Command(_) = self { goal.terms.check_timeout_seconds } else { u64::MAX };
            let timeout = config.judge_timeout.min(bound);
            let goal_file = &thread.path;
            let name = self.name();
            self.answer(&config, Sitting { workspace, packet, name, goal_file, withheld: &[], timeout, cancelled })
        });
        let answer = answer.transpose()?;
        Some(match answer.and_then(|answer| Verdict::find(&answer)) {
            Ok(verdict) => Judgement::Given { by: self.name(), verdict },
            Err(error) => Judgement::Failed(text::excerpt(&error, 500)),
        })
    }

    fn answer(&self, config: &Config, mut sitting: Sitting) -> Answer {
        match self {
            Self::Command(line) => {
                sitting.run(process::shell(line, sitting.workspace), sitting.packet, &|stdout| Ok(stdout.into()))
            }
            Self::Host(host, worker_model) => host_judge::ask(*host, worker_model.as_deref(), config, &mut sitting),
            Self::Unknown(name) => Err(format!("there is no host called {name}")),
        }
    }
}

impl Sitting<'_> {
    /// `read` finds the answer in the command's output.
    pub fn run(&mut self, mut command: Command, stdin: &str, read: &dyn Fn(&str) -> Result<String, String>) -> Answer {
        command.env(env::GATE, self.goal_file);
        for variable in self.withheld {
            command.env_remove(variable);
        }
        let mut capture = Capture::new(verdict::MAX_BYTES, Duration::from_secs(self.timeout), self.cancelled);
        let finished = process::run(command, stdin.as_bytes(), &mut capture)
            .map_err(|error| format!("cannot start {}: {error}", self.name))?;
        match (finished.code, read(&capture.stdout.text())) {
            _ if capture.timed_out => Err(format!("it timed out after {}", amount::duration(self.timeout))),
            _ if finished.stopped || signals::received() => Ok(None),
            (Some(0), Ok(answer)) => Ok(Some(answer)),
            (code, Ok(said) | Err(said)) => {
                let said = if said.trim().is_empty() { capture.stderr.text() } else { said };
                let ending = code.map_or_else(|| "it crashed".into(), |code| format!("exit {code}"));
                Err(if said.trim().is_empty() { ending } else { format!("{ending}: {}", text::tail(said.trim(), 400)) })
            }
        }
    }
}

/// What the user should hear at the start of a goal whose judge is sure to fail at its end.
pub(in crate::app) fn warning(goal: &Goal, driving: Option<&'static dyn Host>) -> Option<String> {
    let ChosenJudge::Host(host, _) = ChosenJudge::of(goal, driving, None)? else { return None };
    let why = host_judge::obstacle(host)?;
    Some(format!("This goal has no working judge, so it will end by waiting for your review: {why}."))
}

/// Puts a question to the judge that a new goal in `host` would have, as a hook would. `None` if there is no judge.
pub fn try_out(host: &'static dyn Host, workspace: &Path, config: &Config) -> Option<Result<(), String>> {
    let judge = ChosenJudge::named_by(&config.defaults_in(|| workspace.into()).judge, Some(host), None)?;
    let sitting = Sitting {
        workspace,
        packet: TRIAL,
        name: judge.name(),
        goal_file: workspace,
        withheld: host.kept_from_hooks(),
        timeout: config.judge_timeout,
        cancelled: &mut || false,
    };
    Some(judge.answer(config, sitting).and_then(|answer| Verdict::find(&answer.unwrap_or_default())).map(drop))
}
