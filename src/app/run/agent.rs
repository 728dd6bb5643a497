//! One run of the agent: a host's CLI, or any command.

use std::path::{Path, PathBuf};

use super::Options;
use super::output::Output;
use crate::app::Error;
use crate::goal::fault::{Fault, Kind};
use crate::goal::report::Report;
use crate::goal::turn::Calls;
use crate::goal::{amount, text};
use crate::host::Host;
use crate::prompt::packet::ToolLog;
use crate::store::{Stored, Thread};
use crate::sys::env;
use crate::sys::process::{self, Finished, Group};
use crate::view::run::Event;

pub struct Agent {
    host: Option<&'static dyn Host>,
    program: PathBuf,
    /// The user's own.
    arguments: Vec<String>,
}

pub(super) struct Ran {
    pub ending: Result<Report, Fault>,
    pub calls: Calls,
    pub denials: u64,
    /// Tokens that the note doesn't have yet.
    pub unsaved_tokens: u64,
    pub conversation: Option<String>,
    pub leftovers: Option<Group>,
}

impl Agent {
    /// With a host, `words` are extra arguments for it; without, the whole command. A relative path starts in `folder`.
    pub fn new(host: Option<&'static dyn Host>, words: &[String], folder: &Path) -> Result<Self, Error> {
        let (name, arguments) = match (host, words) {
            (Some(host), _) => (host.traits().name, words),
            (None, [name, arguments @ ..]) => (name.as_str(), arguments),
            (None, []) => return Err(Error::Usage("name the agent: --agent HOST, or -- COMMAND".into())),
        };
        let program = env::program_in(name, folder);
        let program = program.ok_or_else(|| {
            Error::other(
                format!("cannot find the agent `{name}`"),
                "install it and put it on PATH, or give the path of a program",
            )
        })?;
        Ok(Self { host, program, arguments: arguments.into() })
    }

    pub(super) fn host(&self) -> Option<&'static dyn Host> {
        self.host
    }

    pub(super) fn permission_advice(&self) -> String {
        let traits = self.host.map(Host::traits);
        let advice = traits
            .map(|host| format!("; to allow them, run again with `--agent {} -- {}`", host.name, host.permission_hint));
        format!("the agent is stuck on denied permissions{}", advice.unwrap_or_default())
    }

    #[expect(clippy::too_many_arguments, reason = "they share nothing but this call")]
    pub(super) fn run(
        &self,
        thread: &Thread,
        stored: &Stored,
        brief: &str,
        resume: Option<&str>,
        options: &Options,
        tools: &mut ToolLog,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Ran, Error> {
        let goal = &stored.goal;
        // The id comes from a note, and must not pass for an option.
        let resume = resume.filter(|id| !id.starts_with('-'));
        let mut command = process::command(&self.program);
        command
            .args(
                self.host.map_or_else(|| self.arguments.clone(), |host| host.worker_arguments(resume, &self.arguments)),
            )
            .current_dir(&options.folder)
            .env(env::RUNNER, &thread.path)
            .env("GOAL_STATE_GOAL_ID", &goal.goal_id)
            .env("GOAL_STATE_THREAD", thread.id.as_str())
            .env("GOAL_STATE_TURN", goal.next_turn().to_string());
        let mut output = Output::new(self.host, thread, stored, resume, options.turn_timeout, tools, observe);
        let finished = process::run(command, format!("{brief}\n").as_bytes(), &mut output);
        output.finish();
        let ending = match &finished {
            Ok(finished) => self.ending(finished, &mut output, options.turn_timeout),
            Err(error) => {
                Err(Fault::new(Kind::NeedsPerson, &format!("cannot start {}: {error}", self.program.display())))
            }
        };
        let leftovers =
            finished.ok().filter(|finished| !finished.stopped && ending.is_ok()).map(|finished| finished.leftovers);
        if leftovers.is_none() {
            super::end_agents(thread);
        }
        let (unsaved_tokens, denials) = (output.unsaved_tokens(), output.denials);
        Ok(Ran {
            ending,
            calls: output.streamed.calls,
            denials,
            unsaved_tokens,
            conversation: output.conversation,
            leftovers,
        })
    }

    fn ending(&self, finished: &Finished, output: &mut Output, timeout: u64) -> Result<Report, Fault> {
        let stderr = output.stderr.text();
        let stderr = text::tail(stderr.trim(), 400);
        let exit = finished.code.map_or_else(|| "it was killed".into(), |code| format!("it exited with code {code}"));
        let failure = if stderr.is_empty() { exit } else { format!("{exit}: {stderr}") };
        match (output.result.take(), finished.code) {
            _ if output.timed_out => Err(Fault::new(
                Kind::Silent,
                &format!("it timed out, silent for {} (--turn-timeout)", amount::duration(timeout)),
            )),
            _ if finished.stopped => Ok(Report::cut_short("stopped in mid-turn")),
            (Some(Err(fault)), _) => Err(fault),
            (Some(Ok(())), _) => Ok(Report::read(&output.message())),
            (None, Some(0)) if self.host.is_none() => Ok(Report::read(&output.message())),
            (None, Some(126 | 127)) => Err(Fault::new(Kind::NeedsPerson, &failure)),
            (None, _) => Err(Fault::from_api(None, &failure)),
        }
    }
}
