//! The ticks driver: an outside loop asks for a brief, and hands back the worker's last message.

use crate::app::caller::Caller;
use crate::app::command::{list, show};
use crate::app::engine::turn::{self, Ending};
use crate::app::engine::workspace::Workspace;
use crate::app::place::Place;
use crate::app::{Error, PATIENCE};
use crate::goal::message;
use crate::goal::report::Report;
use crate::goal::turn::{Admission, Stale, Turn};
use crate::prompt::brief::{Brief, Heard};
use crate::store::Thread;
use crate::view::card::Card;

pub struct Tick {
    pub card: Card,
    /// `None` if no turn is due; the card says why.
    pub brief: Option<String>,
    /// Hooks or the runner will end the turn, so the worker must not record it.
    pub driven: bool,
}

pub struct Recorded {
    pub card: Card,
    /// The goal that completed, if the queue's next has taken its place.
    pub finished: Option<Card>,
}

/// Safe to repeat, and saves only if it must pause.
pub fn begin(place: &Place, caller: &Caller, messages: &[String], whole: bool) -> Result<Tick, Error> {
    let thread = place.existing_thread()?;
    let mut locked = thread.lock(PATIENCE)?;
    let mut stored = locked.load(false)?.ok_or_else(|| place.no_goal())?;
    let driven = match caller.rival(&thread, &stored).filter(|_| stored.goal.is_active()) {
        Some(Error::Owned { is_caller: true, .. }) => true,
        Some(owned) => return Err(owned),
        None => false,
    };
    // Asking again in mid-turn loses no working time. After a long silence the turn was abandoned, not worked on.
    if !driven
        && stored.goal.is_active()
        && stored.note.is_running()
        && stored.note.quiet_for().as_secs() <= show::QUIET_SECONDS
    {
        stored.note.beat();
    }
    let mut messages = messages.to_vec();
    messages.retain(|said| message::is_from_user(said));
    // Said again with the same messages, the answer is still the answer.
    let answers = !stored.goal.blockers.is_empty() || stored.note.turn.answered;
    let counted = if stored.note.turn.answered { messages.get(1..).unwrap_or_default() } else { &messages };
    let due = if driven {
        stored.goal.blockers.is_empty()
    } else {
        turn::begin(&mut locked, &mut stored, counted)? == Admission::Due
    };
    let brief = due.then(|| {
        let reader = caller.owner.as_ref().and_then(|owner| owner.session.as_deref()).unwrap_or_default();
        stored.note.turn.whole_brief |= turn::needs_whole_brief(&mut stored, reader);
        let heard = match message::counted(&messages) {
            [] => Heard::Nothing,
            said if answers => Heard::Answer(said),
            said => Heard::Messages(said),
        };
        let whole = whole || driven || stored.note.turn.whole_brief;
        Brief { goal: &stored.goal, dialect: caller.dialect, whole, ticks: !driven, heard }.render()
    });
    if due && !driven {
        // Ticks have taken over from an owner that is gone.
        stored.goal.owner.take_if(|owner| owner.ends_turns());
    }
    locked.save_note(&stored.note);
    Ok(Tick { card: show::card(&thread, stored), brief, driven })
}

/// Ends a turn with the worker's last message.
pub fn record(
    place: &Place,
    caller: &Caller,
    goal_id: &str,
    number: u64,
    message: &str,
    actions: &[String],
) -> Result<Recorded, Error> {
    let mut turn = Turn { goal_id: goal_id.into(), number, report: Report::read(message), ..Turn::default() };
    actions.iter().for_each(|action| turn.calls.add(action, ""));
    let here = place.thread();
    match record_in(&here, place, caller, turn.clone()) {
        // The agent may have changed branch or folder since the turn began.
        Err(stale @ Error::Stale(Stale::Replaced | Stale::Removed)) => {
            record_in(&find(place, goal_id).ok_or(stale)?, place, caller, turn)
        }
        recorded => recorded,
    }
}

fn find(place: &Place, goal_id: &str) -> Option<Thread> {
    let has_it = |thread: &Thread| thread.read().is_ok_and(|goal| goal.is_some_and(|goal| goal.goal_id == goal_id));
    [false, true].into_iter().find_map(|all| list::threads(place, all).into_iter().find(has_it))
}

fn record_in(thread: &Thread, place: &Place, caller: &Caller, turn: Turn) -> Result<Recorded, Error> {
    if !thread.exists() {
        return Err(Stale::Removed.into());
    }
    let mut locked = thread.lock(PATIENCE)?;
    let stored = locked.load(false)?.ok_or(Stale::Removed)?;
    if let Some(owned) = caller.rival(thread, &stored).filter(|_| stored.goal.goal_id == turn.goal_id) {
        return Err(owned);
    }
    let elsewhere = (thread.root != place.root()).then(|| Workspace::at(&thread.root)).transpose()?;
    let branch = elsewhere.as_ref().map_or_else(|| Ok(place.branch.clone()), Workspace::branch)?;
    let owner = stored.goal.owner.clone().filter(|owner| !owner.ends_turns());
    let workspace = elsewhere.as_ref().unwrap_or(&place.workspace);
    let mut ending = Ending {
        workspace,
        branch: branch.as_deref(),
        owner,
        host: None,
        model: None,
        tools: None,
        observe: &mut drop,
    };
    let ended = ending.end(locked, stored, turn)?;
    Ok(Recorded { card: show::card(thread, ended.stored), finished: ended.finished })
}
