//! The agent wants to stop.

use std::time::Duration;

use super::{Error, Held, Hook, meter, tool, turn};
use crate::app::engine::turn::{Ended, Ending};
use crate::app::engine::workspace::Workspace;
use crate::goal::message::MARK;
use crate::goal::pause::{Halt, Reason};
use crate::goal::report::{Claim, Report};
use crate::goal::text;
use crate::goal::turn::{Admission, Stale, Turn};
use crate::host::event::{Action, Reply, Task};
use crate::prompt::brief::{self, Heard};
use crate::store::note::{Alarm, LastStop, Note};
use crate::store::{Locked, Stored};
use crate::sys::clock;
use crate::sys::procs::Process;
use crate::view::line;

/// Two copies of a hook start within this of each other.
pub(super) const SAME_EVENT: Duration = Duration::from_secs(2);
/// A host runs an event's hooks from at most this many more places.
const COPIES: u32 = 2;
/// Time for the host to run a command that it had held back.
const YIELD_SECONDS: u64 = 3;

impl Hook<'_> {
    pub(super) fn stop(&self, payload: &str, message: &str, background: &[Task]) -> Result<Reply, Error> {
        let Some(thread) = self.thread().filter(|_| !self.event.in_subagent) else { return Ok(Reply::default()) };
        let (mut locked, mut stored) = match self.hold(&thread)? {
            Held::Own(locked, stored) => (locked, stored),
            Held::Lost(what) => return Ok(self.let_go(&thread, &what)),
        };
        if let Some(reply) = self.repeat(payload, &mut stored.note) {
            locked.save_note(&stored.note);
            return Ok(reply);
        }
        let report = Report::read(self.latest_reply(message, &mut stored.note.driver.last_stop));
        if let Some(reply) = self.without_a_turn(&mut locked, &mut stored, &report)? {
            return Ok(conclude(&locked, &mut stored.note, reply));
        }
        let spoke = stored.note.turn.spoke;
        let turn = self.turn(&mut stored, report, background);
        let workspace = Workspace::at(&thread.root)?;
        let branch = workspace.branch()?;
        let (owner, host, model) = (Some(self.owner()), Some(self.host), self.event.model.as_deref());
        let mut ending = Ending {
            workspace: &workspace,
            branch: branch.as_deref(),
            owner,
            host,
            model,
            tools: None,
            observe: &mut drop,
        };
        match ending.end(locked, stored, turn) {
            Ok(mut ended) => {
                let reply = self.after_turn(&mut ended, spoke)?;
                Ok(conclude(&ended.locked, &mut ended.stored.note, reply))
            }
            // Another copy of this hook has dealt with it.
            Err(Error::Stale(Stale::Recorded(_))) => Ok(Reply::default()),
            Err(Error::Stale(stale)) => Ok(Reply::notice(format!(
                "Goal turn dropped: {stale}. {} shows what is there now.",
                self.dialect.say("show")
            ))),
            Err(error) => Err(error),
        }
    }

    /// Notes this stop. If it is the last one again, from a second copy of the hook, answers as that did.
    pub(super) fn repeat(&self, payload: &str, note: &mut Note) -> Option<Reply> {
        let (payload, transcript_size, at) =
            (text::digest(payload), self.transcript().map_or(0, meter::size), clock::awake());
        let last = &mut note.driver.last_stop;
        let just_now =
            last.transcript_size == transcript_size && transcript_size > 0 && at.saturating_sub(last.at) < SAME_EVENT;
        let is_same = last.payload == payload && (just_now || last.deciding.is_some_and(Process::is_alive));
        if is_same && last.repeats < COPIES {
            last.repeats += 1;
            return Some(if last.continued {
                Action::Continue(format!("{MARK} Go on as briefed.")).into()
            } else {
                Reply::default()
            });
        }
        let message = std::mem::take(&mut last.message);
        *last = LastStop {
            payload,
            transcript_size,
            at,
            deciding: Some(Process::current()),
            message,
            ..LastStop::default()
        };
        None
    }

    /// An earlier reply's report must not be read again.
    fn latest_reply<'m>(&self, message: &'m str, last: &mut LastStop) -> &'m str {
        if !self.host.traits().repeats_replies {
            return message;
        }
        let (length, digest) = std::mem::replace(&mut last.message, (message.len(), text::digest(message)));
        let split = message
            .split_at_checked(length)
            .filter(|(earlier, latest)| !latest.is_empty() && text::digest(earlier) == digest);
        split.map_or(message, |(_, latest)| latest)
    }

    /// The reply to a stop that ends no turn.
    fn without_a_turn(
        &self,
        locked: &mut Locked,
        stored: &mut Stored,
        report: &Report,
    ) -> Result<Option<Reply>, Error> {
        let goal = &stored.goal;
        let is_due = goal.is_active() && goal.blockers.is_empty() && goal.seconds_to_wait(clock::now()) == 0;
        if !(is_due || stored.note.is_running()) || goal.expects(&goal.goal_id, goal.next_turn()).is_err() {
            stored.note.stop_clock();
            let unapproved = turn::settle(locked, stored)?;
            return Ok(Some(if unapproved {
                Reply::notice(self.news(locked.thread, stored))
            } else {
                Reply::default()
            }));
        }
        self.transcript().inspect(|path| self.host.await_last_reply(path));
        if let Some(reply) = self.notice_interrupt(locked, stored)? {
            return Ok(Some(reply));
        }
        if stored.goal.is_active() && self.event.plan_mode {
            return Ok(Some(self.hold_for_plan(locked.thread, stored)));
        }
        let note = &mut stored.note;
        let unsorted = stored.goal.is_active() && note.turn.spoke && report.claim.is_none() && note.turn.refusals == 0;
        if unsorted
            && !note.turn.asked
            && !note.driver.meter.holds_message()
            && !tool::asks_to_stop(&note.driver.meter)
            && stored.goal.exhausted(note.turn.spent).is_none()
        {
            note.turn.asked = true;
            return Ok(Some(Action::Continue(brief::sort_message(self.dialect)).into()));
        }
        Ok(None)
    }

    fn turn(&self, stored: &mut Stored, report: Report, running: &[Task]) -> Turn {
        let Note { turn, driver, .. } = &mut stored.note;
        // A worker that has seen a task run on and works anyway, as beside a server, is not waiting for it.
        let works_on = matches!(report.claim, Some(Claim::Working | Claim::Done));
        let awaited = running.iter().filter(|task| !(works_on && driver.background.contains(&task.id)));
        let background = awaited.map(|task| task.description.clone()).collect();
        driver.background = running.iter().map(|task| task.id.clone()).collect();
        if turn.calls.count > 0 {
            driver.bare_continuations = 0;
        }
        let title = self.host.traits().title;
        let dead_end = self.host.continuation_cap().filter(|cap| driver.bare_continuations >= *cap);
        let dead_end = dead_end.map(|cap| format!("{title} allows only {cap} turns in a row with no tool call"));
        let halts: [Option<Halt>; 3] = [
            tool::asks_to_stop(&driver.meter).then(|| Reason::User.because("you paused it")),
            driver.meter.rival.then(|| {
                Reason::Error.because(format!("{title}'s own goal is driving this conversation; clear that one first"))
            }),
            (turn.asked && report.claim.is_none())
                .then(|| Reason::TopicChange.because("the agent did not say that your message was about the goal")),
        ];
        let halt = halts.into_iter().flatten().next();
        Turn {
            goal_id: stored.goal.goal_id.clone(),
            number: stored.goal.next_turn(),
            report,
            halt,
            dead_end,
            background,
            ..Turn::default()
        }
    }

    /// `spoke` says that the user wrote during the turn that has ended.
    fn after_turn(&self, Ended { locked, stored, finished }: &mut Ended, spoke: bool) -> Result<Reply, Error> {
        let thread = locked.thread;
        let mut news: String = finished.iter().map(|card| line::news(card, self.dialect) + "\n").collect();
        let can_wake = self.host.traits().can_wake;
        if stored.goal.is_complete() {
            self.key.release(thread);
        }
        if let Some(waiting) = &stored.goal.waiting {
            // Headless, a sleeping waker holds up news of background tasks unless it can see that in the transcript.
            let is_blind = || self.transcript().map_or(0, meter::size) == 0;
            let host_waits = self.event.headless && !stored.note.driver.background.is_empty() && is_blind();
            stored.note.driver.alarm =
                (can_wake && !host_waits).then(|| Alarm { at: waiting.until, why: waiting.what.clone() });
            news += &self.news(thread, stored);
            let (title, carry_on) = (self.host.traits().title, self.dialect.say("continue"));
            news += &if can_wake {
                format!(" {carry_on} ends the wait.")
            } else {
                format!(" Nothing can wake {title} then: type {carry_on}.")
            };
            return Ok(Reply::notice(news));
        }
        let meter = &stored.note.driver.meter;
        let (message, command) = (meter.holds_message(), meter.holds_command());
        // What the user has typed would wait for as long as stops are blocked.
        if can_wake && (message || command) && stored.goal.is_active() && stored.goal.blockers.is_empty() {
            if message && turn::begin(locked, stored, &[])? == Admission::Due {
                stored.note.turn.spoke = spoke;
            }
            news += &self.news(thread, stored);
            stored.note.driver.alarm =
                Some(Alarm { at: clock::now().plus(YIELD_SECONDS), why: "your input to be taken".into() });
            return Ok(Reply::notice(news));
        }
        let due = turn::begin(locked, stored, &[])? == Admission::Due;
        news += &self.news(thread, stored);
        Ok(if due { Action::Continue(self.brief(stored, Heard::Nothing)) } else { Action::Pass }.telling(news))
    }
}

/// Leaves word of the reply for a second copy of the hook and for the waker.
fn conclude(locked: &Locked, note: &mut Note, reply: Reply) -> Reply {
    let continued = matches!(reply.action, Action::Continue(_));
    (note.driver.last_stop.deciding, note.driver.last_stop.continued) = (None, continued);
    note.driver.bare_continuations += u32::from(continued);
    locked.save_note(note);
    reply
}
