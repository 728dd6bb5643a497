//! The hooks driver: the host calls us at each event, and its agent cannot stop until `decide` lets it.

mod command;
mod failure;
mod prompt;
mod session;
mod shell_line;
mod stop;
mod tool;
mod wake;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::Error;
use crate::app::caller::Caller;
use crate::app::command::show;
use crate::app::engine::workspace::Workspace;
use crate::app::engine::{meter, turn};
use crate::goal::command::Dialect;
use crate::goal::owner::{Driver, Owner};
use crate::goal::turn::Admission;
use crate::goal::{Actor, text};
use crate::host::Host;
use crate::host::event::{Action, Event, Kind, Output, Reply};
use crate::prompt::brief::{Brief, Heard};
use crate::store::session::SessionKey;
use crate::store::{Locked, Stored, Thread};
use crate::sys::env;
use crate::sys::procs::Process;
use crate::view::line;

/// A hook holds up its host, so it waits for a lock only briefly.
const PATIENCE: Duration = Duration::from_secs(3);

/// One event of one conversation.
struct Hook<'a> {
    host: &'static dyn Host,
    event: &'a Event,
    key: SessionKey,
    cwd: PathBuf,
    dialect: Dialect,
}

/// What a conversation finds when it looks for the goal that it owned.
#[expect(clippy::large_enum_variant, reason = "one is made for each event")]
enum Held<'a> {
    Own(Locked<'a>, Stored),
    /// What became of the goal, to follow "The goal".
    Lost(String),
}

/// `waker` is for the background copy of a stop hook, which starts the next turn when a wait is over.
/// A fault of ours lets the host go on, and tells the user.
pub fn handle(host: &'static dyn Host, payload: &str, waker: bool) -> Output {
    // What the runner or the gate has started is none of the hooks' business.
    if env::var(env::RUNNER).or_else(|| env::var(env::GATE)).is_some() {
        return Output::default();
    }
    let event = match host.event(payload) {
        Ok(Some(event)) => event,
        Ok(None) => return Output::default(),
        Err(error) => {
            return fault(host, &format!("the hook's input is not what {} sends: {error}", host.traits().title));
        }
    };
    let cwd = event.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let key = SessionKey::new(host.traits().name, &event.session);
    let hook = Hook { host, event: &event, key, cwd, dialect: Dialect(host.traits().command) };
    let reply = match &event.kind {
        _ if waker => Ok(hook.wake(payload).unwrap_or_default()),
        Kind::Opened => hook.opened(),
        Kind::Compacted => hook.compacted(),
        Kind::Prompt(prompt) => hook.prompt(prompt),
        Kind::Woken => hook.woken(),
        // Said at every tool call, a fault would drown the conversation. The stop says it once.
        Kind::Tool(tool) => Ok(hook.tool(tool).unwrap_or_default()),
        Kind::Asking => Ok(hook.asking().unwrap_or_default()),
        Kind::Stop { message, background } => hook.stop(payload, message, background),
        Kind::Failed(fault) => hook.failed(payload, fault),
        Kind::Interrupted => hook.interrupted(),
        Kind::Closed => hook.closed(),
    };
    let reply = reply.unwrap_or_else(|error| Reply::notice(hook.explain(&error)));
    if matches!(reply.action, Action::Halt(_)) {
        host.before_halt(&event);
    }
    host.reply(&event.kind, &reply)
}

/// The reply that lets any event pass and says why.
pub fn fault(host: &dyn Host, why: &str) -> Output {
    host.reply(&Kind::Closed, &Reply::notice(format!("goal-state stood aside: {}", text::inert(why))))
}

impl Hook<'_> {
    fn explain(&self, error: &Error) -> String {
        let hint = error.hint(self.dialect).map(|hint| format!("\nNext: {hint}")).unwrap_or_default();
        text::inert(&format!("goal-state: {error}{hint}")).into_owned()
    }

    fn owner(&self) -> Owner {
        Owner {
            driver: Driver::Hooks,
            host: Some(self.host.traits().name.into()),
            session: Some(self.event.session.clone()),
        }
    }

    fn caller(&self) -> Caller {
        Caller { actor: Actor::User, owner: Some(self.owner()), dialect: self.dialect }
    }

    fn process(&self) -> Option<Process> {
        self.event.pid.map(Process::with_id).or_else(Process::caller)
    }

    fn thread(&self) -> Option<Thread> {
        self.key.thread(&self.cwd)
    }

    /// A subagent's event may name its own transcript, which is counted with the conversation's.
    fn transcript(&self) -> Option<&Path> {
        self.event.transcript.as_deref().filter(|_| !self.event.in_subagent)
    }

    fn news(&self, thread: &Thread, stored: &Stored) -> String {
        line::news(&show::card_with(thread, stored.clone(), stored.note.is_running()), self.dialect)
    }

    /// Loads the goal that this conversation owns, adopting one that its agent's shell has set.
    fn hold<'t>(&self, thread: &'t Thread) -> Result<Held<'t>, Error> {
        let gone =
            || Held::Lost(format!("was cleared or its file removed; {} brings it back", self.dialect.say("restore")));
        // Taking the lock would make its folders again.
        if !thread.exists() {
            return Ok(gone());
        }
        let mut locked = thread.lock(PATIENCE)?;
        let Some(mut stored) = locked.load(true)? else { return Ok(gone()) };
        let own = self.owner();
        match stored.owner() {
            _ if stored.goal.is_complete() => return Ok(Held::Lost("is complete".into())),
            Some(owner) if *owner == own => {}
            Some(owner) if *owner == (Owner { driver: Driver::Ticks, ..own }) => {
                self.take_over(&mut locked, &mut stored)?
            }
            Some(owner) if owner.ends_turns() => {
                return Ok(Held::Lost(format!("was taken over by {}", crate::app::caller::describe(owner))));
            }
            _ => {
                return Ok(Held::Lost(format!(
                    "was replaced or taken over; {} picks up the one that is there",
                    self.dialect.say("continue")
                )));
            }
        }
        // The note may have been lost.
        stored.note.driver.process = stored.note.driver.process.or_else(|| self.process());
        Ok(Held::Own(locked, stored))
    }

    /// Ends the tie to a lost goal, and says what became of it unless the conversation had turned to other work.
    fn let_go(&self, thread: &Thread, what: &str) -> Reply {
        let reply = if self.key.is_aside() { Reply::default() } else { Reply::notice(format!("The goal {what}.")) };
        self.key.release(thread);
        reply
    }

    /// Runs `act` on the goal that this conversation owns, and keeps its note. With no goal, nothing is read.
    fn with_goal(&self, act: impl FnOnce(&mut Locked, &mut Stored) -> Result<Reply, Error>) -> Result<Reply, Error> {
        let Some(thread) = self.thread() else { return Ok(Reply::default()) };
        let Held::Own(mut locked, mut stored) = self.hold(&thread)? else { return Ok(Reply::default()) };
        let reply = act(&mut locked, &mut stored)?;
        locked.save_note(&stored.note);
        Ok(reply)
    }

    fn take_over(&self, locked: &mut Locked, stored: &mut Stored) -> Result<(), Error> {
        self.caller().claim(locked.thread, &mut stored.goal)?;
        stored.note.driver = Default::default();
        self.attach(stored);
        Ok(locked.save(stored)?)
    }

    /// Says that this conversation is live, and counts its transcript from here if it wasn't counted.
    fn attach(&self, stored: &mut Stored) {
        self.key.set_aside(false);
        let driver = &mut stored.note.driver;
        (driver.process, driver.ended) = (self.process(), false);
        meter::follow(self.host, &mut driver.meter, self.transcript());
    }

    /// Reads what the transcript has gained, while the goal is the conversation's business.
    fn catch_up(&self, stored: &mut Stored) {
        let note = &mut stored.note;
        if note.is_running() || stored.goal.is_active() {
            // A turn that was paused under way is the goal's to its end.
            note.driver.meter.counting |= note.is_running();
            meter::follow(self.host, &mut note.driver.meter, self.transcript());
            meter::catch_up(self.host, &mut note.driver.meter, &mut note.turn);
        }
        note.driver.meter.counting &= stored.goal.is_active() && !note.driver.held;
    }

    /// Begins a turn from idle. `None` if the goal is stopped or has just paused.
    fn begin(
        &self,
        locked: &mut Locked,
        stored: &mut Stored,
        messages: &[String],
        heard: Heard,
    ) -> Result<Option<String>, Error> {
        let workspace = Workspace::at(&locked.thread.root)?;
        let moved = turn::check_branch(locked.thread, &workspace, workspace.branch()?.as_deref(), stored);
        if let Some(halt) = moved.filter(|_| stored.goal.is_active()) {
            stored.note.stop_clock();
            turn::halt(locked, stored, halt)?;
            return Ok(None);
        }
        self.attach(stored);
        stored.note.driver.bare_continuations = 0;
        // Whatever has woken the conversation ends its wait.
        let waiting = stored.goal.waiting.take();
        let due = turn::begin(locked, stored, messages)? == Admission::Due;
        stored.goal.waiting = waiting.filter(|_| due);
        Ok(due.then(|| self.brief(stored, heard)))
    }

    fn brief(&self, stored: &mut Stored, heard: Heard) -> String {
        if std::mem::take(&mut stored.note.driver.meter.compacted) {
            stored.note.driver.briefed = None;
        }
        let whole = turn::needs_whole_brief(stored, &self.event.session);
        Brief { goal: &stored.goal, dialect: self.dialect, whole, ticks: false, heard }.render()
    }

    /// In plan mode the goal neither runs nor counts.
    fn hold_for_plan(&self, thread: &Thread, stored: &mut Stored) -> Reply {
        stored.note.stop_clock();
        (stored.note.driver.held, stored.note.driver.meter.counting) = (true, false);
        Action::Pass.telling(self.news(thread, stored))
    }
}
