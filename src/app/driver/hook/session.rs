//! A conversation opens, is compacted, is interrupted or closes. None of these starts work.

use super::{Error, Hook, show, turn};
use crate::app::place::Place;
use crate::goal::pause::Reason;
use crate::goal::text;
use crate::host::event::{Action, Reply};
use crate::prompt::brief::Heard;
use crate::store::{Locked, Stored, folder};
use crate::view::card::State;

impl Hook<'_> {
    pub(super) fn opened(&self) -> Result<Reply, Error> {
        // A resumed conversation is idle, whatever it was doing when it ended.
        self.with_goal(|_, stored| {
            stored.note.stop_clock();
            (stored.note.driver.alarm, stored.note.driver.ended) = (None, true);
            Ok(Reply::default())
        })?;
        if !folder::is_below_goals(&self.cwd) {
            return Ok(Reply::default());
        }
        let thread = Place::at(&self.cwd, None)?.thread();
        let Some(stored) = thread.load()?.filter(|stored| !stored.goal.is_complete()) else {
            return Ok(Reply::default());
        };
        let rival = self.caller().rival(&thread, &stored).filter(|_| stored.goal.is_active());
        let card = show::card(&thread, stored);
        let next = match (rival, &card.state) {
            (Some(rival), _) => format!("{rival}; this conversation is left alone"),
            (None, State::Paused) => card.next_step(self.dialect),
            (None, State::Blocked) => format!("{} shows its question", self.dialect.say("continue")),
            (None, _) => format!("{} picks it up", self.dialect.say("continue")),
        };
        let notice = format!("This branch has an unfinished goal: {}\nNext: {next}.", card.goal.objective.excerpt(100));
        Ok(Reply::notice(text::inert(&notice)))
    }

    pub(super) fn compacted(&self) -> Result<Reply, Error> {
        self.with_goal(|_, stored| {
            // The transcript may tell of it too, which must not bring a second whole brief.
            self.catch_up(stored);
            stored.note.driver.briefed = None;
            if !stored.goal.is_active() || !stored.note.is_running() || self.event.in_subagent {
                return Ok(Reply::default());
            }
            let brief = self.brief(stored, Heard::Nothing);
            // A host may cut long context short, so the next stop sends such a brief again.
            if brief.len() > 9000 {
                stored.note.driver.briefed = None;
            }
            Ok(Action::Inform(brief).into())
        })
    }

    pub(super) fn interrupted(&self) -> Result<Reply, Error> {
        self.with_goal(|locked, stored| {
            self.catch_up(stored);
            if stored.note.is_running() {
                stored.note.beat();
            }
            self.pause_interrupted(locked, stored)
        })
    }

    pub(super) fn pause_interrupted(&self, locked: &mut Locked, stored: &mut Stored) -> Result<Reply, Error> {
        let was_working = stored.note.is_running() && stored.goal.is_active();
        stored.note.stop_clock();
        if !was_working {
            return Ok(Reply::default());
        }
        turn::halt(locked, stored, Reason::Interrupted.because("you interrupted the agent"))?;
        Ok(Reply::notice(self.news(locked.thread, stored)))
    }

    /// Input that was typed before an interrupt, or a shell command after it, goes on with no prompt event.
    pub(super) fn notice_interrupt(&self, locked: &mut Locked, stored: &mut Stored) -> Result<Option<Reply>, Error> {
        self.catch_up(stored);
        let was_cut_off = std::mem::take(&mut stored.note.driver.meter.interrupted) && stored.note.is_running();
        was_cut_off.then(|| self.pause_interrupted(locked, stored)).transpose()
    }

    pub(super) fn closed(&self) -> Result<Reply, Error> {
        self.with_goal(|locked, stored| {
            self.notice_cut_off(locked, stored, false)?;
            stored.note.stop_clock();
            (stored.note.driver.alarm, stored.note.driver.ended) = (None, true);
            Ok(Reply::default())
        })
    }

    /// Pauses for an interrupt or an API error that fired no hook. `idle` says that no turn can be running.
    pub(super) fn notice_cut_off(&self, locked: &mut Locked, stored: &mut Stored, idle: bool) -> Result<Reply, Error> {
        self.catch_up(stored);
        let meter = &mut stored.note.driver.meter;
        let (interrupted, failure) = (std::mem::take(&mut meter.interrupted), meter.failure.take());
        match failure.filter(|_| stored.note.is_running() && stored.goal.is_active()) {
            Some(error) => {
                stored.note.stop_clock();
                turn::halt(locked, stored, crate::goal::fault::Fault::from_api(None, &error).halt(0))?;
                Ok(Reply::notice(self.news(locked.thread, stored)))
            }
            None if interrupted || idle => self.pause_interrupted(locked, stored),
            None => Ok(Reply::default()),
        }
    }
}
