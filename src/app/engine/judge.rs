//! Asking the judge.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::goal::decide::Judgement;
use crate::goal::terms::Judge;
use crate::goal::verdict::{self, Verdict};
use crate::goal::{Goal, amount, text};
use crate::host::judge::Case;
use crate::host::{self, Host};
use crate::store::Thread;
use crate::store::config::Config;
use crate::sys::process::{self, Capture};
use crate::sys::{env, files, signals};

pub(in crate::app) enum ChosenJudge {
    Command(String),
    /// A host's CLI, and the model that the worker uses there.
    Host(&'static dyn Host, Option<String>),
    Unknown(String),
}

struct Prepared {
    command: Command,
    stdin: String,
    /// Removed on drop.
    _scratch: Option<tempfile::TempDir>,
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
        let answer = self.answer(thread, workspace, goal, packet, cancelled).transpose()?;
        Some(match answer.and_then(|answer| Verdict::find(&answer)) {
            Ok(verdict) => Judgement::Given { by: self.name(), verdict },
            Err(error) => Judgement::Failed(text::excerpt(&error, 500)),
        })
    }

    fn answer(
        &self,
        thread: &Thread,
        workspace: &Path,
        goal: &Goal,
        packet: &str,
        cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Option<String>, String> {
        let config = Config::load().map_err(|error| error.to_string())?;
        let Prepared { mut command, stdin, _scratch } = self.prepare(workspace, packet, &config)?;
        command.env(env::GATE, &thread.path);
        // The check time-out also caps a judge command. It doesn't cap a model, which may need longer than any check.
        let bound = if let Self::Command(_) = self { goal.terms.check_timeout_seconds } else { u64::MAX };
        let timeout = config.judge_timeout.min(bound);
        let mut capture = Capture::new(verdict::MAX_BYTES, Duration::from_secs(timeout), cancelled);
        let finished = process::run(command, stdin.as_bytes(), &mut capture)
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

    fn prepare(&self, workspace: &Path, packet: &str, config: &Config) -> Result<Prepared, String> {
        let (host, worker_model) = match self {
            Self::Command(line) => {
                return Ok(Prepared { command: process::shell(line, workspace), stdin: packet.into(), _scratch: None });
            }
            Self::Unknown(name) => return Err(format!("there is no host called {name}")),
            Self::Host(host, worker_model) => (host, worker_model.as_deref()),
        };
        let name = host.traits().name;
        let program = env::on_path(name).ok_or_else(|| format!("`{name}` is not on PATH"))?;
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        // It may come to hold a login.
        let private = scratch.path().join("judge");
        files::create_private_folder(&private).map_err(|error| error.to_string())?;
        let model = config.judge_models.iter().find(|(of, _)| of == name).map(|(_, model)| model.as_str());
        let case = Case { packet, workspace, scratch: &private, model, worker_model };
        let call = host.judge_call(&case).map_err(|error| error.to_string())?;
        let mut command = process::command(program);
        command.args(call.arguments).envs(call.variables).current_dir(call.folder);
        Ok(Prepared { command, stdin: call.stdin, _scratch: Some(scratch) })
    }
}
