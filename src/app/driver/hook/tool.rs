//! A tool call is about to run. One turn can last hours, so limits and pauses take hold here.

use super::shell_line::subcommands;
use super::{Error, Held, Hook, PATIENCE, turn};
use crate::app::place::Place;
use crate::goal::command::{self, Command};
use crate::goal::message::MARK;
use crate::goal::owner::{Driver, Owner};
use crate::goal::pause::Reason;
use crate::host::event::{Action, Reply, Tool};
use crate::prompt::brief;
use crate::store::note::Meter;
use crate::store::{Locked, Stored, Thread};

/// A worker that is told to stop gets this many refusals before its turn is ended for it.
const REFUSALS: u32 = 2;
/// What a driven worker's shell may not ask of us. The commands refuse for themselves too.
const USERS_COMMANDS: [&str; 8] = ["resume", "edit", "clear", "accept", "restore", "hook", "uninstall", "run"];

impl Hook<'_> {
    pub(super) fn tool(&self, tool: &Tool) -> Result<Reply, Error> {
        let scheduled = tool
            .scheduled_prompt
            .as_deref()
            .and_then(|prompt| command::arguments(prompt.trim_start().trim_start_matches("/loop")));
        if scheduled
            .is_some_and(|words| !matches!(Command::parse(words, &|_| false), Ok(Command::Continue | Command::Status)))
        {
            return Ok(deny("A scheduled prompt would pass for the user's own, so it may only be `/goal continue`."));
        }
        let Some(thread) = self.thread().or_else(|| self.adopt_unnamed(tool)) else { return Ok(Reply::default()) };
        let (mut locked, mut stored) = match self.hold(&thread)? {
            Held::Own(locked, stored) => (locked, stored),
            Held::Lost(what) if self.key.is_aside() => return Ok(self.let_go(&thread, &what)),
            Held::Lost(what) => return Ok(Action::Halt(brief::sum_up(&what)).telling(format!("The goal {what}."))),
        };
        if let Some(verb) = tool.command.as_deref().and_then(users_command) {
            return Ok(deny(&self.explain(&Error::NotTheWorkers { verb })));
        }
        // Any prompt would pass for steering, or for the answer to a question.
        if scheduled.is_some() || (tool.scheduled_prompt.is_some() && stored.goal.is_active()) {
            return Ok(deny(
                "Hooks drive this goal, so schedule nothing. To wait, end your message with: GOAL waiting 10m: what for",
            ));
        }
        if stored.goal.is_active() && self.host.traits().rival_tools.contains(&tool.name.as_str()) {
            return Ok(deny("goal-state drives this conversation's goal. Don't start the host's own goal beside it."));
        }
        let reply = self.enforce(&mut locked, &mut stored)?;
        locked.save_note(&stored.note);
        Ok(reply)
    }

    /// A prompt can stand all night, and that is no work.
    pub(super) fn asking(&self) -> Result<Reply, Error> {
        self.with_goal(|_, stored| {
            if stored.note.is_running() {
                stored.note.beat();
                stored.note.turn.at_prompt = true;
            }
            Ok(Reply::default())
        })
    }

    fn enforce(&self, locked: &mut Locked, stored: &mut Stored) -> Result<Reply, Error> {
        let is_due = stored.goal.is_active() && stored.goal.blockers.is_empty();
        if !(is_due || stored.note.is_running()) || self.event.plan_mode {
            return Ok(Reply::default());
        }
        if let Some(reply) = self.notice_interrupt(locked, stored)? {
            return Ok(reply);
        }
        let note = &mut stored.note;
        // A subagent may work on in the background while the goal waits.
        if note.is_running() || !self.event.in_subagent {
            note.beat();
            (note.driver.held, note.driver.bare_continuations, note.driver.faults) = (false, 0, 0);
        }
        let limit = stored.goal.exhausted(note.turn.spent).filter(|_| stored.goal.is_active());
        let why = match &limit {
            Some(limit) => limit.clone(),
            None if !stored.goal.is_active() => "is paused".into(),
            None if asks_to_stop(&note.driver.meter) => "is being stopped by the user".into(),
            None => return Ok(Reply::default()),
        };
        note.turn.refusals += 1;
        if note.turn.refusals <= REFUSALS {
            return Ok(Action::Deny(brief::sum_up(&why)).into());
        }
        // No stop event follows a halt.
        if let Some(limit) = limit {
            turn::halt(locked, stored, Reason::Limit.because(limit))?;
        }
        turn::settle(locked, stored)?;
        Ok(Action::Halt(brief::sum_up(&why)).telling(self.news(locked.thread, stored)))
    }

    /// Where the shell doesn't name its session, the conversation that goes on with a goal is the one that set it.
    fn adopt_unnamed(&self, tool: &Tool) -> Option<Thread> {
        let command = tool.command.as_deref().filter(|_| self.host.traits().session_variable.is_none())?;
        subcommands(command).find(|verb| verb == "continue" || verb == "record")?;
        let thread = Place::at(&self.cwd, None).ok()?.existing_thread().ok()?;
        let mut locked = thread.lock(PATIENCE).ok()?;
        let unnamed = Owner { driver: Driver::Ticks, session: None, ..self.owner() };
        let mut stored =
            locked.load(false).ok()?.filter(|stored| stored.goal.is_active() && stored.owner() == Some(&unnamed))?;
        self.take_over(&mut locked, &mut stored).ok()?;
        drop(locked);
        Some(thread)
    }
}

/// Whether the user has typed a stop that the host is holding back until the turn ends.
pub(super) fn asks_to_stop(meter: &Meter) -> bool {
    meter.queued.iter().any(|input| is_stop(input))
}

pub(super) fn is_stop(input: &str) -> bool {
    let stops = |words: &str| matches!(Command::parse(words, &|_| false), Ok(Command::Pause | Command::Clear));
    command::arguments(input).is_some_and(stops)
}

fn deny(why: &str) -> Reply {
    Action::Deny(format!("{MARK} {why}")).into()
}

fn users_command(line: &str) -> Option<&'static str> {
    subcommands(line).find_map(|verb| USERS_COMMANDS.into_iter().find(|refused| *refused == verb))
}
