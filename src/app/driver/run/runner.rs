//! The runner's loop. Each step lets go of the lock before it waits or prints, so `pause` always gets through.

use std::time::Duration;

use super::account::Account;
use super::supervisor::Supervisor;
use super::{Options, end_agents};
use crate::app::command::show;
use crate::app::command::wait::predecessors;
use crate::app::engine::goal_watch::GoalWatch;
use crate::app::engine::turn::{self, Ended, Ending};
use crate::app::place::Place;
use crate::app::{Error, PATIENCE, caller};
use crate::goal::Goal;
use crate::goal::command::Dialect;
use crate::goal::fault::{Fault, Remedy, RetryPolicy};
use crate::goal::owner::Driver;
use crate::goal::pause::Reason;
use crate::goal::report::Report;
use crate::goal::turn::{Admission, Calls, Stale, Turn};
use crate::prompt::brief::{Brief, Heard};
use crate::prompt::packet::ToolLog;
use crate::store::note::Alarm;
use crate::store::{Locked, Stored, Thread};
use crate::sys::process::{self, Group, TICK};
use crate::sys::procs::Process;
use crate::sys::{clock, signals};
use crate::view::line;
use crate::view::run::Event;

pub(super) struct Runner<'a> {
    place: &'a Place,
    thread: &'a Thread,
    options: &'a Options,
    retries: RetryPolicy,
    observe: &'a mut dyn FnMut(Event),
    goal_id: String,
    has_recorded: bool,
    /// The goal as we completed it. Where no ledger can be written, the file would not prove that we did.
    completed: Option<Stored>,
    /// API errors and crashes in a row.
    faults: u32,
    /// The last turn had a tool call refused.
    was_denied: bool,
    tools: ToolLog,
    /// What agents have left running, such as a server that a check needs.
    leftovers: Vec<Group>,
}

/// One run of the agent.
struct Ran {
    ending: Result<Report, Fault>,
    calls: Calls,
    denials: u64,
    unnoted_tokens: u64,
    conversation: Option<String>,
    compacted: bool,
}

impl<'a> Runner<'a> {
    pub fn new(
        place: &'a Place,
        thread: &'a Thread,
        options: &'a Options,
        retries: RetryPolicy,
        goal: &Goal,
        observe: &'a mut dyn FnMut(Event),
    ) -> Self {
        Self {
            place,
            thread,
            options,
            retries,
            observe,
            goal_id: goal.goal_id.clone(),
            has_recorded: false,
            completed: None,
            faults: 0,
            was_denied: false,
            tools: ToolLog::default(),
            leftovers: Vec::new(),
        }
    }

    /// Afterwards ends what the agents left running, unless the goal waits for it, and notes an exit in good order.
    pub fn run(mut self) -> Result<Stored, Error> {
        let outcome = self.drive();
        match &outcome {
            Ok(stored) if stored.goal.waiting.is_some() => self.leftovers.drain(..).for_each(Group::release),
            _ => end_agents(self.thread),
        }
        if let Err(Error::NoGoal { .. }) = outcome {
            self.notice("The goal was removed, so the run ends.");
        }
        let mut stored = outcome?;
        if stored.owner().is_some_and(|owner| owner.driver == Driver::Runner) {
            let locked = self.thread.lock(PATIENCE);
            let note = &mut stored.note;
            *note = self.thread.note().fitted_to(&stored.goal);
            note.stop_clock();
            (note.driver.ended, note.driver.returns, note.driver.alarm) = (true, self.options.once, None);
            locked.iter().for_each(|locked| locked.save_note(note));
        }
        Ok(stored)
    }

    fn drive(&mut self) -> Result<Stored, Error> {
        loop {
            if let Some(stored) = self.completed.take() {
                return Ok(stored);
            }
            let (mut locked, mut stored) = self.load()?;
            if !stored.goal.is_active() || (self.options.once && self.has_recorded) {
                return Ok(stored);
            }
            if signals::received() {
                turn::halt(&mut locked, &mut stored, Reason::Interrupted.because("it was interrupted"))?;
                return Ok(stored);
            }
            match turn::begin(&mut locked, &mut stored, &[])? {
                Admission::Due => self.take_turn(locked, stored)?,
                Admission::NotYet { seconds } if !self.options.once => {
                    drop(locked);
                    let what = stored.goal.waiting.iter().map(|waiting| waiting.what.as_str()).collect();
                    (self.observe)(Event::Waiting { seconds, what });
                    self.sleep(&stored.goal, seconds);
                }
                _ => return Ok(stored),
            }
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
            if !predecessors(self.thread, &stored.goal).iter().any(|earlier| earlier.goal_id == self.goal_id) {
                return Err(Error::Replaced);
            }
            // The user accepted ours, and the queue has moved on.
            drop(locked);
            self.move_on_to(&stored.goal);
            return self.load();
        }
        match stored.owner().filter(|owner| stored.goal.is_active() && **owner != self.options.owner()) {
            Some(rival) => Err(Error::Owned { driver: caller::describe(rival), is_caller: false }),
            None => Ok((locked, stored)),
        }
    }

    fn move_on_to(&mut self, next: &Goal) {
        (self.goal_id, self.tools) = (next.goal_id.clone(), ToolLog::default());
        (self.observe)(Event::started(next, &self.thread.path));
    }

    fn take_turn(&mut self, locked: Locked<'a>, mut stored: Stored) -> Result<(), Error> {
        // The id comes from a note in the workspace, and must not pass for an option.
        let resume = stored.note.driver.conversation.clone().filter(|id| !self.options.fresh && !id.starts_with('-'));
        let whole = turn::needs_whole_brief(&mut stored, "runner") || resume.is_none();
        (stored.note.driver.process, stored.note.driver.ended) = (Some(Process::current()), false);
        locked.save_note(&stored.note);
        drop(locked);

        let (goal_id, number) = (stored.goal.goal_id.clone(), stored.goal.next_turn());
        let Ran { ending, calls, denials, unnoted_tokens, conversation, compacted } =
            self.run_agent(&stored, whole, resume.as_deref());
        ending.iter().for_each(|report| (self.observe)(Event::reported(number, report)));

        let (locked, mut stored) = self.load()?;
        if stored.goal.goal_id != goal_id || stored.goal.is_complete() {
            return Ok(());
        }
        let note = &mut stored.note;
        note.beat();
        note.turn.spent.tokens = note.turn.spent.tokens.saturating_add(unnoted_tokens);
        let cannot_resume = resume.is_some() && conversation.is_none() && ending.is_err();
        note.driver.conversation = conversation.or(resume.filter(|_| !cannot_resume));
        note.driver.briefed.take_if(|_| compacted);
        let fault = match ending {
            Ok(report) if !signals::received() => {
                let denied = self.is_stuck(denials, calls.count).then(|| self.options.agent.permission_advice());
                return self.end_turn(
                    locked,
                    stored,
                    Turn { goal_id, number, report, calls, denied, ..Turn::default() },
                );
            }
            ending => ending.err().filter(|_| stored.goal.is_active() && !signals::received()),
        };
        // The agent may never have seen its brief.
        note.driver.briefed = None;
        note.stop_clock();
        locked.save_note(note);
        match fault {
            Some(fault) if cannot_resume => {
                drop(locked);
                self.notice(&format!("The conversation cannot be resumed, so a new one starts ({})", fault.message));
            }
            Some(fault) => self.recover(locked, stored, &fault)?,
            None => {}
        }
        Ok(())
    }

    fn run_agent(&mut self, stored: &Stored, whole: bool, resume: Option<&str>) -> Ran {
        let (Options { agent, folder, turn_timeout, .. }, goal) = (self.options, &stored.goal);
        let brief = Brief { goal, dialect: Dialect::SHELL, whole, ticks: false, heard: Heard::Nothing }.render() + "\n";
        let mut command = agent.command(self.thread, goal, resume);
        command.current_dir(folder);
        let account = Account::new(agent.host, resume, &mut self.tools);
        let mut supervisor =
            Supervisor::new(account, self.thread, stored, Duration::from_secs(*turn_timeout), self.observe);
        let finished = process::run(command, brief.as_bytes(), &mut supervisor);
        supervisor.finish();
        let ending = if supervisor.timed_out {
            Err(Fault::silent(*turn_timeout))
        } else {
            agent.ending(&finished, &supervisor.account)
        };
        match finished {
            Ok(finished) if !finished.stopped && ending.is_ok() => self.leftovers.push(finished.leftovers),
            _ => end_agents(self.thread),
        }
        self.leftovers.retain(Group::has_members);
        let (unnoted_tokens, compacted) = (supervisor.unnoted_tokens(), supervisor.account.was_compacted());
        let denials = supervisor.account.denials();
        let Account { streamed, conversation, .. } = supervisor.account;
        Ran { ending, calls: streamed.turn.calls, denials, unnoted_tokens, conversation, compacted }
    }

    /// One refused call among many is no matter; half of them, or refusals in two turns running, are.
    fn is_stuck(&mut self, denials: u64, calls: u64) -> bool {
        let was_denied = std::mem::replace(&mut self.was_denied, denials > 0);
        denials > 0 && (was_denied || 2 * denials >= calls)
    }

    fn end_turn(&mut self, locked: Locked<'a>, stored: Stored, turn: Turn) -> Result<(), Error> {
        (self.faults, self.has_recorded) = (0, true);
        let (workspace, number, outcome) = (&self.place.workspace, turn.number, turn.report.outcome.clone());
        let branch = self.place.branch().map(|_| workspace.branch()).transpose()?.flatten();
        let (owner, host, tools) = (Some(self.options.owner()), self.options.agent.host, Some(&self.tools));
        let mut ending =
            Ending { workspace, branch: branch.as_deref(), owner, host, model: None, tools, observe: self.observe };
        let has_stopped = !stored.goal.is_active();
        let Ended { locked, stored, finished } = match ending.end(locked, stored, turn) {
            // The next load finds out what became of the goal.
            Err(Error::Stale(Stale::Replaced | Stale::Removed | Stale::NotDue(_))) => return Ok(()),
            Err(Error::Stale(_)) if has_stopped => return Ok(()),
            ended => ended?,
        };
        drop(locked);
        if let Some(card) = finished {
            (self.observe)(Event::turn_ended(number, outcome, &card));
            self.notice(&line::news(&card, Dialect::SHELL));
            self.move_on_to(&stored.goal);
        } else {
            self.completed = stored.goal.is_complete().then(|| stored.clone());
            (self.observe)(Event::turn_ended(number, outcome, &show::card(self.thread, stored)));
        }
        Ok(())
    }

    fn recover(&mut self, mut locked: Locked<'a>, mut stored: Stored, fault: &Fault) -> Result<(), Error> {
        let error = fault.message.clone();
        let (seconds, event) = match fault.remedy(self.faults, self.retries, clock::now().unix()) {
            Remedy::Pause(halt) => return turn::halt(&mut locked, &mut stored, halt),
            Remedy::Retry { seconds } => {
                self.faults += 1;
                (seconds, Event::Retrying { seconds, error })
            }
            Remedy::AwaitQuota { seconds } => {
                self.faults = 0;
                (seconds, Event::Waiting { seconds, what: format!("the usage limit to lift ({error})") })
            }
        };
        let why = format!("a retry after {}", fault.message);
        stored.note.driver.alarm = Some(Alarm { at: clock::now().plus(seconds), why });
        locked.save_note(&stored.note);
        drop(locked);
        (self.observe)(event);
        self.sleep(&stored.goal, seconds);
        Ok(())
    }

    /// Until the time is up by either clock, or the goal stops or is told to go on.
    fn sleep(&self, goal: &Goal, seconds: u64) {
        let mut watch = GoalWatch::new(self.thread, goal);
        let (until, latest) = (clock::now().plus(seconds), clock::awake().saturating_add(Duration::from_secs(seconds)));
        while clock::now() <= until
            && clock::awake() < latest
            && !signals::received()
            && !watch.has_stopped()
            && watch.goal.as_ref().is_some_and(|now| now.waiting == goal.waiting)
        {
            std::thread::sleep(2 * TICK);
        }
    }

    fn notice(&mut self, message: &str) {
        (self.observe)(Event::Notice { message: message.into() });
    }
}
