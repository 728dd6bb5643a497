//! The waker: a background copy of the stop hook that sleeps through a wait and then starts the next turn.

use std::thread::sleep;
use std::time::Duration;

use super::stop::SAME_EVENT;
use super::{Error, Held, Hook, meter, tool};
use crate::goal::text;
use crate::host::event::{Action, Reply};
use crate::prompt::brief::Heard;
use crate::store::Thread;
use crate::store::note::Alarm;
use crate::sys::clock;

/// How long the stop hook may take to show up.
const STOP_HOOK_STARTS: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(500);

impl Hook<'_> {
    pub(super) fn wake(&self, payload: &str) -> Result<Reply, Error> {
        let Some(thread) = self.thread().filter(|_| !self.event.in_subagent) else { return Ok(Reply::default()) };
        let Some(alarm) = self.alarm_of_this_stop(&thread, payload) else { return Ok(Reply::default()) };
        // The awake clock bounds the sleep if the date is set back.
        let latest = clock::awake() + Duration::from_secs(alarm.at.seconds_since(clock::now()) + 1);
        let mut stamp = None;
        while clock::now() < alarm.at && clock::awake() < latest {
            let changed = std::mem::replace(&mut stamp, thread.stamp()) != stamp || stamp.is_none();
            if changed && !self.is_ours_and_active(&thread) {
                return Ok(Reply::default());
            }
            // A note that is being written reads as empty, so only a whole one can call the alarm off.
            let note = thread.note();
            if !note.goal_id.is_empty()
                && (note.driver.alarm.as_ref() != Some(&alarm)
                    || note.driver.process.is_some_and(|host| !host.is_alive()))
            {
                return Ok(Reply::default());
            }
            // A headless host waits for this hook, and has something to tell its agent.
            if self.event.headless && meter::peek(self.host, &note.driver.meter).holds_notification() {
                return Ok(Reply::default());
            }
            sleep(POLL);
        }
        self.with_goal(|locked, stored| {
            // Every stop starts a waker, and the first one here takes the alarm.
            if stored.note.driver.alarm.take_if(|set| *set == alarm).is_none() {
                return Ok(Reply::default());
            }
            self.catch_up(stored);
            // A message that the host had held back has started the turn.
            if stored.note.is_running() && !stored.note.driver.meter.holds_message() {
                return Ok(Reply::default());
            }
            // Input that is still listed must not hold up every later turn.
            stored.note.driver.meter.queued.retain(|input| tool::is_stop(input));
            Ok(self.begin(locked, stored, &[], Heard::Nothing)?.map(Action::Wake).unwrap_or_default().into())
        })
    }

    /// The host may hold a wake-up back, and the goal may have stopped meanwhile.
    pub(super) fn woken(&self) -> Result<Reply, Error> {
        let call_off = |why: String| Ok(Action::Answer(why).into());
        let Some(thread) = self.thread() else { return call_off("The goal has ended.".into()) };
        let (locked, mut stored) = match self.hold(&thread)? {
            Held::Own(locked, stored) => (locked, stored),
            Held::Lost(what) => return call_off(format!("The goal {what}.")),
        };
        if stored.goal.is_active() && stored.goal.blockers.is_empty() && !self.event.plan_mode {
            return Ok(Reply::default());
        }
        stored.note.stop_clock();
        stored.note.driver.held = self.event.plan_mode;
        locked.save_note(&stored.note);
        call_off(self.news(&thread, &stored))
    }

    fn is_ours_and_active(&self, thread: &Thread) -> bool {
        thread.load().is_ok_and(|stored| {
            stored.is_some_and(|stored| {
                stored.goal.is_active() && stored.owner().is_some_and(|owner| owner.session == self.owner().session)
            })
        })
    }

    /// Waits until the stop hook that was started beside this one has decided.
    fn alarm_of_this_stop(&self, thread: &Thread, payload: &str) -> Option<Alarm> {
        let (payload, started) = (text::digest(payload), clock::awake());
        let mut seen = false;
        loop {
            let waited = clock::awake().saturating_sub(started);
            let note = thread.note();
            let last = &note.driver.last_stop;
            // On a busy machine this copy may start late. An alarm is for any waker, so it needs no such proof.
            let is_this = last.payload == payload && (last.at + SAME_EVENT > started || note.driver.alarm.is_some());
            match last.deciding {
                Some(hook) if is_this && hook.is_alive() => seen = true,
                _ if is_this => return note.driver.alarm,
                _ if note.goal_id.is_empty() && waited < STOP_HOOK_STARTS && thread.exists() => {}
                _ if seen || waited > STOP_HOOK_STARTS || !self.is_ours_and_active(thread) => return None,
                _ => {}
            }
            sleep((waited / 4).clamp(Duration::from_millis(2), POLL));
        }
    }
}
