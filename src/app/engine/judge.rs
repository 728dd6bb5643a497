//! Asking the judge.

use std::process::Command;
use std::time::Duration;

use crate::goal::decide::Judgement;
use crate::goal::terms::Judge;
use crate::goal::verdict::{self, Verdict};
use crate::goal::{Goal, amount, text};
use crate::host::{self, Host};
use crate::store::Thread;
use crate::store::config::Config;
use crate::sys::process::{self, Capture};
use crate::sys::{env, signals};

pub(in crate::app) enum ChosenJudge {
    Command(String),
    /// A host's CLI, and the model that the worker uses there.
    Host(&'static dyn Host, Option<String>),
    Unknown(String),
}

impl ChosenJudge {
    /// Who judges under these terms, if anyone. `driving` is the host that hooks or the runner drive.
    pub fn of(goal: &Goal, driving: Option<&'static dyn Host>, worker_model: Option<&str>) -> Option<Self> {
        let host = match &goal.terms.judge {
            Judge::Command { command } => return Some(Self::Command(command.clone())),
            judge if judge.is(Judge::OFF) => return None,
            judge if judge.is(Judge::AUTO) => driving?,
            Judge::Named(name) => match host::named(name) {
                Some(host) => host,
                None => return Some(Self::Unknown(name.clone())),
            },
        };
        let is_driving = driving.is_some_and(|driving| driving.traits().name == host.traits().name);
        Some(Self::Host(host, worker_model.filter(|_| is_driving).map(String::from)))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Command(command) => format!("`{command}`"),
            Self::Host(host, _) => host.traits().name.into(),
            Self::Unknown(name) => name.clone(),
        }
    }

    /// `None` if `cancelled` cut it short.
    pub fn ask(
        &self,
        thread: &Thread,
        goal: &Goal,
        packet: &str,
        cancelled: &mut dyn FnMut() -> bool,
    ) -> Option<Judgement> {
        signals::catch();
        let answer = self.answer(thread, goal, packet, cancelled).transpose()?;
        Some(match answer.and_then(|answer| Verdict::find(&answer)) {
            Ok(verdict) => Judgement::Given { by: self.name(), verdict },
            Err(error) => Judgement::Failed(text::excerpt(&error, 500)),
        })
    }

    fn answer(
        &self,
        thread: &Thread,
        goal: &Goal,
        packet: &str,
        cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Option<String>, String> {
        let config = Config::load().map_err(|error| error.to_string())?;
        let (mut command, _scratch) = self.command(thread, &config)?;
        command.env(env::GATE, &thread.path);
        // A command is bounded as a check is; a time-out that suits quick checks would starve a model.
        let bound = if let Self::Command(_) = self { goal.terms.check_timeout_seconds } else { u64::MAX };
        let timeout = config.judge_timeout.min(bound);
        let mut capture = Capture::new(verdict::MAX_BYTES, Duration::from_secs(timeout), cancelled);
        let finished = process::run(command, packet.as_bytes(), &mut capture)
            .map_err(|error| format!("cannot start {}: {error}", self.name()))?;
        let stdout = capture.stdout.text();
        let answer = if let Self::Host(host, _) = self { host.judge_answer(&stdout) } else { Ok(stdout) };
        match (finished.code, answer) {
            _ if capture.timed_out => Err(format!("it timed out after {}", amount::duration(timeout))),
            _ if finished.stopped || signals::received() => Ok(None),
            (Some(0), Ok(answer)) => Ok(Some(answer)),
            (code, Ok(said) | Err(said)) => {
                let said = if said.trim().is_empty() { capture.stderr.text() } else { said };
                let ending = code.map_or_else(|| "it crashed".into(), |code| format!("exit {code}"));
                Err(if said.trim().is_empty() { ending } else { format!("{ending}: {}", text::tail(said.trim(), 400)) })
            }
        }
    }

    fn command(&self, thread: &Thread, config: &Config) -> Result<(Command, Option<tempfile::TempDir>), String> {
        let (host, worker_model) = match self {
            Self::Command(line) => return Ok((process::shell(line, &thread.root), None)),
            Self::Unknown(name) => return Err(format!("there is no host called {name}")),
            Self::Host(host, worker_model) => (host, worker_model),
        };
        let name = host.traits().name;
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let model = config.judge_models.iter().find(|(of, _)| of == name).map(|(_, model)| model.as_str());
        let call = host.judge_call(model, worker_model.as_deref(), scratch.path())?;
        let mut command = process::command(env::on_path(name).ok_or_else(|| format!("`{name}` is not on PATH"))?);
        command.args(call.arguments).current_dir(if call.in_scratch { scratch.path() } else { &thread.root });
        Ok((command, Some(scratch)))
    }
}
