//! What the MCP server does: the ticks driver, with a tool call in place of each command.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::caller::Caller;
use super::place::Place;
use super::tick::{self, Recorded, Tick};
use super::watch::Tracked;
use super::{Error, set, show};
use crate::goal::command::{Dialect, Statement};
use crate::goal::thread_id::ThreadId;
use crate::goal::{Actor, report};
use crate::view::card::Card;

pub struct Desk {
    folder: PathBuf,
    named: Option<ThreadId>,
    caller: Caller,
    /// Kept for reading, since opening a repository costs more than all the rest of it.
    open: Mutex<Option<Place>>,
    /// A call that the client repeats after a time-out must not run the checks beside the first.
    ending: Mutex<()>,
}

impl Desk {
    pub fn new(folder: PathBuf, named: Option<ThreadId>, caller: Caller) -> Self {
        // A host that needs this server has no goal command of its own.
        let caller = Caller { actor: Actor::Agent, dialect: Dialect::SHELL, ..caller };
        Self { folder, named, caller, open: Mutex::default(), ending: Mutex::default() }
    }

    fn place(&self) -> Result<Place, Error> {
        Place::at(&self.folder, self.named.clone())
    }

    /// With the branch as it is now.
    fn with_place<T>(&self, act: impl FnOnce(&Place) -> Result<T, Error>) -> Result<T, Error> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let same =
            |place: &Place| place.branch.is_some() && place.workspace.branch().is_ok_and(|now| now == place.branch);
        let place = open.take().filter(same).map_or_else(|| self.place(), Ok)?;
        act(open.insert(place))
    }

    /// Changes nothing, and leaves the tree alone.
    pub fn read(&self) -> Result<Card, Error> {
        self.with_place(|place| place.load().map(|(thread, stored)| show::card(&thread, stored)))
    }

    /// Begins the turn that is due, if one is. A worker that asks may remember nothing, so the brief is whole.
    pub fn get(&self, messages: &[String]) -> Result<Tick, Error> {
        self.with_place(|place| match tick::begin(place, &self.caller, messages, true) {
            // Anyone may look at a goal that another drives.
            Err(Error::Owned { .. }) => {
                let (thread, stored) = place.load()?;
                Ok(Tick { card: show::card(&thread, stored), brief: None, driven: true })
            }
            tick => tick,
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
        self.with_place(|place| Ok(Tracked::new(place.thread()))).ok()
    }

    /// Whether [`Self::read`] has something new to say since `known`, which is brought up to date.
    pub fn has_changed(&self, known: &mut Option<Tracked>) -> bool {
        let thread = self.with_place(|place| Ok(place.thread())).ok();
        match known {
            Some(known) if Some(&known.thread) == thread.as_ref() => known.look_at_file() || known.look_at_driver(),
            _ => {
                let before = std::mem::replace(known, thread.map(Tracked::new));
                before.iter().chain(&*known).any(|tracked| tracked.goal.is_some())
            }
        }
    }
}
