//! What the MCP server does: the ticks driver, with a tool call in place of each command.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::tick::{self, Recorded, Tick};
use crate::app::Error;
use crate::app::caller::Caller;
use crate::app::command::watch::{self, Tracked};
use crate::app::command::{set, show};
use crate::app::place::Place;
use crate::goal::command::{Dialect, Statement};
use crate::goal::thread_id::ThreadId;
use crate::goal::{Actor, report};
use crate::store::Thread;
use crate::store::note::Note;
use crate::sys::files::{self, Stamp};
use crate::view::card::{Card, State};

pub struct Connection {
    folder: PathBuf,
    named: Option<ThreadId>,
    caller: Caller,
    open: Mutex<Option<Open>>,
    /// A call that the client repeats after a time-out must not run the checks beside the first.
    ending: Mutex<()>,
}

/// What is kept between calls, so that asking again costs the same however long the history is.
struct Open {
    place: Place,
    thread: Thread,
    stamps: [Option<Stamp>; 2],
    /// The last answer to [`Connection::get`], and the note that it left.
    answer: Option<(Card, Option<String>, Note)>,
}

/// Of the goal file, and of its folder, where another file can take over the branch.
fn stamps(thread: &Thread) -> [Option<Stamp>; 2] {
    [thread.stamp(), thread.path.parent().and_then(files::stamp)]
}

impl Open {
    fn new(place: Place) -> Self {
        let thread = place.thread();
        Self { stamps: stamps(&thread), place, thread, answer: None }
    }

    fn read(&self) -> Result<Card, Error> {
        self.place.load().map(|(thread, stored)| show::card(&thread, stored))
    }

    fn remember(&mut self, tick: &Tick, messages: &[String]) {
        let repeatable = messages.is_empty() && !tick.driven;
        self.answer = repeatable.then(|| (tick.card.clone(), tick.brief.clone(), self.thread.note()));
    }

    /// The last answer, if nothing has happened since that could change it.
    fn repeat(&self) -> Option<Tick> {
        let (card, brief, note) = self.answer.as_ref().filter(|(.., note)| *note == self.thread.note())?;
        let card = watch::as_of_now(&self.thread, card.goal.clone(), note.clone());
        let stands = matches!(card.state, State::Running | State::Blocked | State::Paused | State::Complete);
        (stands && (card.state == State::Running) == brief.is_some()).then(|| Tick {
            card,
            brief: brief.clone(),
            driven: false,
        })
    }
}

impl Connection {
    pub fn new(folder: PathBuf, named: Option<ThreadId>, caller: Caller) -> Self {
        // A host that needs this server has no goal command of its own.
        let caller = Caller { actor: Actor::Agent, dialect: Dialect::SHELL, ..caller };
        Self { folder, named, caller, open: Mutex::default(), ending: Mutex::default() }
    }

    fn place(&self) -> Result<Place, Error> {
        Place::at(&self.folder, self.named.clone())
    }

    /// With the branch and its thread as they are now.
    fn with_open<T>(&self, act: impl FnOnce(&mut Open) -> Result<T, Error>) -> Result<T, Error> {
        let mut kept = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let on_same_branch = |Open { place, .. }: &Open| {
            place.branch.is_some() && place.workspace.branch().is_ok_and(|now| now == place.branch)
        };
        let open = match kept.take().filter(on_same_branch) {
            Some(open) if open.stamps == stamps(&open.thread) => open,
            Some(open) => Open::new(open.place),
            None => Open::new(self.place()?),
        };
        act(kept.insert(open))
    }

    /// Changes nothing, and leaves the tree alone.
    pub fn read(&self) -> Result<Card, Error> {
        self.with_open(|open| open.read())
    }

    /// Begins the turn that is due, if one is. A worker that asks may remember nothing, so the brief is whole.
    pub fn get(&self, messages: &[String]) -> Result<Tick, Error> {
        self.with_open(|open| {
            if let Some(tick) = open.repeat().filter(|_| messages.is_empty()) {
                return Ok(tick);
            }
            match tick::begin(&open.place, &self.caller, messages, true) {
                // Anyone may look at a goal that another drives.
                Err(Error::Owned { .. }) => Ok(Tick { card: open.read()?, brief: None, driven: true }),
                tick => tick.inspect(|tick| open.remember(tick, messages)),
            }
        })
    }

    /// Also returns what `set` said.
    pub fn create(&self, objective: String) -> Result<(String, Tick), Error> {
        let place = self.place()?;
        let done = set::set(&place, &self.caller, &Statement { objective: Some(objective), ..Statement::default() })?;
        Ok((done.said, tick::begin(&place, &self.caller, &[], true)?))
    }

    /// Ends a turn and begins the next. Blocks for as long as the gate takes.
    pub fn update(
        &self,
        goal_id: &str,
        turn: u64,
        message: &str,
        actions: &[String],
    ) -> Result<(Recorded, Tick), Error> {
        if message.len() as u64 > report::MAX_BYTES {
            return Err(Error::Usage(format!("the report is over the limit of {} MiB", report::MAX_BYTES >> 20)));
        }
        let _alone = self.ending.lock().unwrap_or_else(PoisonError::into_inner);
        let recorded = tick::record(&self.place()?, &self.caller, goal_id, turn, message, actions)?;
        // The goal of this turn, which is not the branch's if the checkout has moved.
        let card = &recorded.card;
        let next = Place::at(&card.root, card.goal.thread_id.parse().ok())
            .and_then(|place| tick::begin(&place, &self.caller, &[], false));
        // The turn is recorded, whatever has happened since, and an error would say that it is not.
        let next = next.unwrap_or_else(|_| Tick { card: card.clone(), brief: None, driven: false });
        Ok((recorded, next))
    }

    /// The goal as a subscriber knows it; `None` while the folder cannot be entered.
    pub fn track(&self) -> Option<Tracked> {
        self.with_open(|open| Ok(Tracked::new(open.thread.clone()))).ok()
    }

    /// Whether [`Self::read`] has something new to say since `known`, which is brought up to date.
    pub fn has_changed(&self, known: &mut Option<Tracked>) -> bool {
        let thread = self.with_open(|open| Ok(open.thread.clone())).ok();
        match known {
            Some(known) if Some(&known.thread) == thread.as_ref() => known.look_at_file() || known.look_at_driver(),
            _ => {
                let before = std::mem::replace(known, thread.map(Tracked::new));
                before.iter().chain(&*known).any(|tracked| tracked.goal.is_some())
            }
        }
    }
}
