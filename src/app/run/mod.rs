//! The runner driver: start the agent for a turn, pass its last message to `decide`, repeat.

mod agent;
mod claim;
mod output;
mod worktree;

use std::path::PathBuf;
use std::time::Duration;

pub use self::agent::Agent;
use self::agent::Ran;
pub use self::worktree::enter_worktree;
use super::caller::Caller;
use super::lookout::Lookout;
use super::place::Place;
use super::turn::{self, Ending};
use super::{Error, PATIENCE, show};
use crate::goal::command::{Dialect, Statement};
use crate::goal::fault::{Fault, Remedy, RetryPolicy};
use crate::goal::owner::{Driver, Owner};
use crate::goal::pause::Reason;
use crate::goal::turn::{Admission, Stale, Turn};
use crate::goal::{Goal, gap};
use crate::prompt::brief::{Brief, Heard};
use crate::prompt::packet::ToolLog;
use crate::store::config::Config;
use crate::store::{Locked, Stored, Thread};
use crate::sys::process::{Group, TICK};
use crate::sys::procs::{self, Process};
use crate::sys::{clock, env, signals};
use crate::view::card::Card;
use crate::view::run::Event;
use crate::view::{json, line};

pub struct Options {
    pub agent: Agent,
    /// Where the agent starts.
    pub folder: PathBuf,
    /// A new conversation each turn.
    pub fresh: bool,
    pub once: bool,
    /// Seconds of silence after which the agent is stopped.
    pub turn_timeout: u64,
    pub wait_for_quota: bool,
}

struct Runner<'a> {
    place: &'a Place,
    thread: &'a Thread,
    options: &'a Options,
    owner: Owner,
    retries: RetryPolicy,
    observe: &'a mut dyn FnMut(Event),
    goal_id: String,
    /// API errors and crashes in a row.
    faults: u32,
    /// The last turn had a tool call refused.
    was_denied: bool,
    tools: ToolLog,
    /// What agents have left running, such as a server that a check needs.
    leftovers: Vec<Group>,
}

/// Returns the goal as it stopped. With `--once` it may still be active.
pub fn run(
    place: &Place,
    caller: &Caller,
    statement: &Statement,
    options: &Options,
    observe: &mut dyn FnMut(Event),
) -> Result<Card, Error> {
    let owner = Owner {
        driver: Driver::Runner,
        host: options.agent.host().map(|host| host.traits().name.into()),
        session: None,
    };
    let retries = RetryPolicy { first_delay: Config::load()?.retry_delay, wait_for_quota: options.wait_for_quota };
    let claim::Claim { thread, goal, notice, _lock } = claim::claim(place, caller, &owner, statement, options.once)?;
    signals::catch();
    observe(started(&thread, &goal));
    notice.into_iter().for_each(|message| observe(Event::Notice { message }));
    let (goal_id, tools) = (goal.goal_id, ToolLog::default());
    let mut runner = Runner {
        place,
        thread: &thread,
        options,
        owner,
        retries,
        observe,
        goal_id,
        faults: 0,
        was_denied: false,
        tools,
        leftovers: Vec::new(),
    };
    let outcome = runner.drive();
    let card = runner.leave(outcome)?;
    let message = match card.goal.is_active() && card.goal.blockers.is_empty() && card.goal.waiting.is_none() {
        true => format!("{}\nThe goal is not done; `goal-state run` carries on.", line::news(&card, Dialect::SHELL)),
        false => line::news(&card, Dialect::SHELL),
    };
    observe(Event::Stopped {
        status: card.goal.status.name(),
        reason: json::reason(&card),
        verified: card.goal.is_verified(),
        message,
    });
    Ok(card)
}

fn started(thread: &Thread, goal: &Goal) -> Event {
    let (objective, path) = (goal.objective.as_str().into(), thread.path.to_string_lossy().into());
    Event::Started { goal_id: goal.goal_id.clone(), thread_id: goal.thread_id.clone(), objective, path }
}

/// Ends all that this thread's agents have started, a killed runner's too.
fn end_agents(thread: &Thread) {
    procs::kill_marked(env::RUNNER, &thread.path.to_string_lossy());
}

impl<'a> Runner<'a> {
    fn drive(&mut self) -> Result<Stored, Error> {
        let (mut locked, mut stored) = self.load()?;
        let mut has_worked = false;
        loop {
            if !stored.goal.is_active() || (has_worked && self.options.once) {
                return Ok(stored);
            }
            if signals::received() {
                turn::halt(&mut locked, &mut stored, Reason::Interrupted.because("it was interrupted"))?;
                continue;
            }
            (locked, stored) = match turn::begin(&mut locked, &mut stored, &[])? {
                Admission::Due => {
                    let recorded;
                    ((locked, stored), recorded) = self.take_turn(locked, stored)?;
                    has_worked = recorded;
                    continue;
                }
                Admission::NotYet { seconds } if !self.options.once => {
                    let what = stored.goal.waiting.iter().map(|waiting| waiting.what.as_str()).collect();
                    (self.observe)(Event::Waiting { seconds, what });
                    self.sleep(locked, &stored, seconds)?
                }
                _ => return Ok(stored),
            };
        }
    }

    /// The goal under its lock, as long as it is still this runner's.
    fn load(&mut self) -> Result<(Locked<'a>, Stored), Error> {
        let mut locked = self.thread.lock(PATIENCE)?;
        let mut stored = locked.load(true)?.ok_or_else(|| self.place.no_goal())?;
        turn::settle(&mut locked, &mut stored)?;
        if !stored.is_approved() {
            return Ok((locked, stored));
        }
        if stored.goal.goal_id != self.goal_id {
            // The user accepted ours, and the queue has moved on.
            let follows = self
                .thread
                .earlier()
                .iter()
                .any(|earlier| earlier.goal.goal_id == self.goal_id && earlier.goal.is_finished());
            if !follows || stored.owner() != Some(&self.owner) {
                return Err(Error::Replaced);
            }
            self.start_next(&stored.goal);
        }
        if let Some(rival) = stored.owner().filter(|owner| **owner != self.owner && stored.goal.is_active()) {
            return Err(Error::Owned { driver: super::caller::describe(rival), is_caller: false });
        }
        Ok((locked, stored))
    }

    fn start_next(&mut self, goal: &Goal) {
        (self.goal_id, self.tools) = (goal.goal_id.clone(), ToolLog::default());
        (self.observe)(started(self.thread, goal));
    }

    /// Returns whether a turn was recorded.
    fn take_turn(&mut self, locked: Locked<'a>, mut stored: Stored) -> Result<((Locked<'a>, Stored), bool), Error> {
        let agent = &self.options.agent;
        let resume = stored.note.driver.conversation.clone().filter(|_| agent.host().is_some() && !self.options.fresh);
        let whole = turn::needs_whole_brief(&mut stored, "runner") || resume.is_none();
        let brief =
            Brief { goal: &stored.goal, dialect: Dialect::SHELL, whole, ticks: false, heard: Heard::Nothing }.render();
        (stored.note.driver.process, stored.note.driver.ended) = (Some(Process::current()), false);
        locked.save_note(&stored.note);
        drop(locked);

        let (goal_id, number) = (stored.goal.goal_id.clone(), stored.goal.next_turn());
        let ran =
            agent.run(self.thread, &stored, &brief, resume.as_deref(), self.options, &mut self.tools, self.observe);
        let Ran { ending, calls, denials, unsaved_tokens, conversation, leftovers } = ran?;
        self.leftovers.retain(Group::has_members);
        self.leftovers.extend(leftovers.filter(Group::has_members));

        let (locked, mut stored) = self.load()?;
        if stored.goal.goal_id != goal_id || stored.goal.is_complete() {
            return Ok(((locked, stored), false));
        }
        stored.note.beat();
        stored.note.turn.spent.tokens = stored.note.turn.spent.tokens.saturating_add(unsaved_tokens);
        // A conversation that cannot be resumed, as on another machine, gives way to a new one.
        let lost_conversation = resume.is_some() && conversation.is_none() && ending.is_err();
        stored.note.driver.conversation = conversation.or(resume.filter(|_| !lost_conversation));
        let report = match ending {
            Ok(report) if !signals::received() => report,
            Err(fault) if stored.goal.is_active() && !signals::received() && !lost_conversation => {
                return Ok((self.recover(locked, stored, &fault)?, false));
            }
            _ => {
                stored.note.stop_clock();
                locked.save_note(&stored.note);
                return Ok(((locked, stored), false));
            }
        };
        self.faults = 0;
        let stuck = denials > 0 && (std::mem::replace(&mut self.was_denied, true) || 2 * denials >= calls.count);
        self.was_denied &= denials > 0;
        let denied = stuck.then(|| agent.permission_advice());
        let turn = Turn { goal_id, number, report, calls, denied, ..Turn::default() };
        Ok((self.end_turn(locked, stored, turn)?, true))
    }

    fn end_turn(&mut self, locked: Locked<'a>, stored: Stored, turn: Turn) -> Result<(Locked<'a>, Stored), Error> {
        let (workspace, number, outcome) = (&self.place.workspace, turn.number, turn.report.outcome.clone());
        let branch = self.place.branch().map(|_| workspace.branch()).transpose()?.flatten();
        let (owner, host, tools) = (Some(self.owner.clone()), self.options.agent.host(), Some(&self.tools));
        let mut ending =
            Ending { workspace, branch: branch.as_deref(), owner, host, model: None, tools, observe: self.observe };
        let ended = match ending.end(locked, stored, turn) {
            Err(Error::Stale(Stale::Replaced | Stale::Removed | Stale::NotDue(_))) => return self.load(),
            ended => ended?,
        };
        let card = ended.finished.clone().unwrap_or_else(|| show::card(self.thread, ended.stored.clone()));
        let (status, reason, missing) =
            (card.goal.status.name(), json::reason(&card), gap::summarize(&card.goal.progress.missing));
        // Whoever reads our output may be slow, and must not hold up `pause`.
        drop(ended.locked);
        (self.observe)(Event::TurnEnded { turn: number, outcome, status, reason, missing });
        if let Some(finished) = ended.finished {
            (self.observe)(Event::Notice { message: line::news(&finished, Dialect::SHELL) });
            self.start_next(&ended.stored.goal);
        }
        self.load()
    }

    fn recover(
        &mut self,
        mut locked: Locked<'a>,
        mut stored: Stored,
        fault: &Fault,
    ) -> Result<(Locked<'a>, Stored), Error> {
        stored.note.stop_clock();
        // The agent may never have seen its brief.
        stored.note.driver.briefed = None;
        let (seconds, event) = match fault.remedy(self.faults, self.retries, clock::now().unix()) {
            Remedy::Pause(halt) => {
                turn::halt(&mut locked, &mut stored, halt)?;
                return Ok((locked, stored));
            }
            Remedy::Retry { seconds } => (seconds, Event::Retrying { seconds, error: fault.message.clone() }),
            Remedy::AwaitQuota { seconds } => {
                (seconds, Event::Waiting { seconds, what: format!("the usage limit to lift: {}", fault.message) })
            }
        };
        self.faults = self.faults.saturating_add(1);
        stored.note.driver.alarm = Some(crate::store::note::Alarm {
            at: clock::now().plus(seconds),
            why: format!("a retry after {}", fault.message),
        });
        locked.save_note(&stored.note);
        (self.observe)(event);
        self.sleep(locked, &stored, seconds)
    }

    /// Until the time is up by either clock, or the goal stops or is told to go on.
    fn sleep(&mut self, locked: Locked<'a>, stored: &Stored, seconds: u64) -> Result<(Locked<'a>, Stored), Error> {
        drop(locked);
        let mut lookout = Lookout::new(self.thread, &stored.goal);
        let (until, latest) = (clock::now().plus(seconds), clock::awake().saturating_add(Duration::from_secs(seconds)));
        while clock::now() <= until && clock::awake() < latest && !signals::received() && !lookout.has_stopped() {
            if lookout.goal.as_ref().is_some_and(|goal| goal.waiting != stored.goal.waiting) {
                break;
            }
            std::thread::sleep(2 * TICK);
        }
        self.load()
    }

    /// Ends what the agents left running, unless the goal is waiting for it, and says that we left in good order.
    fn leave(mut self, outcome: Result<Stored, Error>) -> Result<Card, Error> {
        if outcome.as_ref().is_ok_and(|stored| stored.goal.waiting.is_some()) {
            std::mem::forget(std::mem::take(&mut self.leftovers));
        } else {
            end_agents(self.thread);
        }
        let mut stored = outcome?;
        stored.note.stop_clock();
        stored.note.driver.ended = true;
        if let Ok(locked) = self.thread.lock(PATIENCE) {
            let mut note = self.thread.note().fitted_to(&stored.goal);
            note.stop_clock();
            (note.driver.ended, note.driver.alarm) = (true, None);
            locked.save_note(&note);
        }
        Ok(show::card(self.thread, stored))
    }
}
