//! Beginning and ending a turn, the same way under every driver.

use super::workspace::Workspace;
use super::{meter, notify};
use crate::app::command::{set, show};
use crate::app::{Error, PATIENCE};
use crate::goal::decide::{Facts, decide};
use crate::goal::owner::Owner;
use crate::goal::pause::{Halt, Reason};
use crate::goal::text;
use crate::goal::thread_id::DETACHED;
use crate::goal::turn::{Admission, Stale, Turn};
use crate::host::Host;
use crate::prompt::packet::ToolLog;
use crate::store::{Locked, Stored, Thread, folder};
use crate::sys::{clock, signals};
use crate::view::card::Card;
use crate::view::run::Event;

/// Pauses the goal for a reason of the runtime's own, and tells the user's `notify` command.
pub(in crate::app) fn halt(locked: &mut Locked, stored: &mut Stored, halt: Halt) -> Result<(), Error> {
    stored.goal.halt(halt);
    locked.save(stored)?;
    notify::announce(locked.thread, &stored.goal);
    Ok(())
}

/// Writes down a pause that loading the file called for. Returns whether there was one.
pub(in crate::app) fn settle(locked: &mut Locked, stored: &mut Stored) -> Result<bool, Error> {
    let newly_paused = stored.newly_paused;
    if newly_paused {
        locked.save(stored)?;
        notify::announce(locked.thread, &stored.goal);
    }
    Ok(newly_paused)
}

/// Starts the clock if a turn is due; saves only if it must pause. `messages` are the user's since the last turn.
pub(in crate::app) fn begin(
    locked: &mut Locked,
    stored: &mut Stored,
    mut messages: &[String],
) -> Result<Admission, Error> {
    settle(locked, stored)?;
    if stored.goal.is_active() && !stored.goal.blockers.is_empty() && !messages.is_empty() {
        stored.goal.blockers.clear();
        stored.note.turn.answered = true;
        messages = &messages[1..];
    }
    let admission = stored.goal.admit(messages, stored.note.turn.spent, clock::now());
    match &admission {
        Admission::MustPause(reason) => {
            stored.note.stop_clock();
            halt(locked, stored, reason.clone())?;
        }
        Admission::Due => {
            let note = &mut stored.note;
            note.start_clock();
            note.turn.began_ns.get_or_insert_with(clock::file_time_ceiling_ns);
            note.turn.edits_seen = stored.goal.edits.len();
            note.turn.spoke |= !messages.is_empty();
            note.turn.refusals = 0;
            (note.driver.alarm, note.driver.held) = (None, false);
            (note.driver.meter.interrupted, note.driver.meter.failure) = (false, None);
        }
        Admission::Stopped | Admission::NotYet { .. } => {}
    }
    Ok(admission)
}

/// Whether `reader` has yet to get the whole brief for the goal as it is now. Notes that it is about to.
pub(in crate::app) fn needs_whole_brief(stored: &mut Stored, reader: &str) -> bool {
    let version = text::digest(format!("{reader}\0{}", stored.goal.edits.len()));
    stored.note.driver.briefed.replace(version.clone()) != Some(version)
}

/// Follows the worker to a branch that it started in this turn. Any other switch is a reason to pause.
pub(in crate::app) fn check_branch(
    thread: &Thread,
    workspace: &Workspace,
    branch: Option<&str>,
    stored: &mut Stored,
) -> Option<Halt> {
    let (goal, branch) = (&mut stored.goal, branch?);
    let own = goal.branch.get_or_insert_with(|| branch.into()).clone();
    if goal.is_at_home_on(branch) {
        return None;
    }
    let began_ns = stored.note.turn.began_ns.or(thread.stamp().map(|stamp| stamp.changed_ns)).unwrap_or(i64::MAX);
    let is_new = workspace.checkout.as_ref().is_some_and(|git| git.was_started_since(branch, began_ns));
    if is_new && !folder::thread_of(&thread.root, Some(branch)).exists() {
        goal.work_branch = Some(branch.into());
        return None;
    }
    let name = |branch: &str| if branch == DETACHED { "a detached HEAD".into() } else { branch.to_owned() };
    Some(Reason::BranchChanged.because(format!(
        "the checkout moved from {} to {}",
        name(goal.work_branch.as_ref().unwrap_or(&own)),
        name(branch)
    )))
}

/// What a driver brings to the end of a turn.
pub(in crate::app) struct Ending<'a> {
    pub workspace: &'a Workspace,
    /// The branch that is checked out, unless `--thread` sets branches aside.
    pub branch: Option<&'a str>,
    /// Who owns the goal from here on.
    pub owner: Option<Owner>,
    /// The host that hooks or the runner drive, and its model.
    pub host: Option<&'static dyn Host>,
    pub model: Option<&'a str>,
    /// The tool calls that the runner saw. Under hooks the transcript has them.
    pub tools: Option<&'a ToolLog>,
    pub observe: &'a mut dyn FnMut(Event),
}

/// The lock is still held, so that the driver can begin the next turn.
pub(in crate::app) struct Ended<'a> {
    pub locked: Locked<'a>,
    pub stored: Stored,
    /// The goal that completed, if the queue's next has taken its place in `stored`.
    pub finished: Option<Card>,
}

impl Ending<'_> {
    /// Gathers what [`decide`] asks for, with the lock released meanwhile, and saves once.
    pub fn end<'a>(&mut self, mut locked: Locked<'a>, mut stored: Stored, mut turn: Turn) -> Result<Ended<'a>, Error> {
        let thread = locked.thread;
        let (driving, owner) = (self.owner.as_ref().is_some_and(Owner::ends_turns), stored.owner().cloned());
        let mut facts = Facts::default();
        turn.edits_seen = stored.note.turn.edits_seen;
        loop {
            if let Err(stale) = stored.goal.expects(&turn.goal_id, turn.number) {
                settle(&mut locked, &mut stored)?;
                return Err(stale.into());
            }
            if let Some(rival) = stored.owner().filter(|now| now.ends_turns() && Some(*now) != owner.as_ref()) {
                return Err(Error::Owned { driver: crate::app::caller::describe(rival), is_caller: false });
            }
            self.refresh(thread, &mut stored, &mut turn);
            let need = match decide(&stored.goal, &turn, &facts, clock::now()) {
                Err(need) => need,
                Ok(decision) => {
                    let is_news = stored.goal.is_active() || stored.newly_paused;
                    stored.goal.record(&turn, decision, clock::now());
                    stored.goal.owner = self.owner.clone();
                    stored.note.turn.spent = Default::default();
                    stored.note.driver.faults = 0;
                    let finished = set::save_and_advance(&mut locked, self.workspace, &mut stored)?;
                    if is_news {
                        notify::announce(thread, &stored.goal);
                    }
                    return Ok(Ended {
                        locked,
                        stored,
                        finished: finished.map(|goal| show::card(thread, Stored::new(goal))),
                    });
                }
            };
            locked.save_note(&stored.note);
            drop(locked);
            self.gather(need, thread, &stored, &turn, &mut facts)?;
            locked = thread.lock(PATIENCE)?;
            let terms = stored.goal.terms;
            stored = locked.load(driving)?.ok_or(Stale::Removed)?;
            if stored.goal.terms != terms {
                facts = Facts::default();
            }
        }
    }

    /// What can have changed since the last look, the time that the checks took included.
    fn refresh(&self, thread: &Thread, stored: &mut Stored, turn: &mut Turn) {
        let note = &mut stored.note;
        if stored.goal.is_active() {
            note.beat()
        } else {
            note.start_clock()
        }
        if let Some(host) = self.host.filter(|_| self.tools.is_none()) {
            meter::catch_up(host, &mut note.driver.meter, &mut note.turn);
            turn.calls = note.turn.calls.clone();
        }
        turn.spent = note.turn.spent;
        let interrupted = signals::received().then(|| Reason::Interrupted.because("it was interrupted"));
        let moved = check_branch(thread, self.workspace, self.branch, stored);
        turn.halt = turn.halt.take().or(interrupted).or(moved);
    }
}
