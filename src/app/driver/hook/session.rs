//! A conversation opens, is compacted, is interrupted or closes. None of these starts work.

use std::time::Duration;

use super::Hook;
use crate::app::Error;
use crate::app::engine::card::card;
use crate::app::engine::turn;
use crate::app::place::Place;
use crate::goal::live::{Effect, Event};
use crate::goal::text;
use crate::host::event::{Action, Reply};
use crate::prompt::brief::Heard;
use crate::store::{Locked, Stored, folder};
use crate::view::card::State;

const LAST_LOOKS: u32 = 14;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

impl Hook<'_> {
    pub(super) fn opened(&self) -> Result<Reply, Error> {
        // A resumed conversation is idle, whatever it was doing when it ended.
        self.with_goal(|_, stored| {
            self.detach(stored);
            Ok(Reply::default())
        })?;
        if !folder::is_below_goals(&self.cwd) {
            return Ok(Reply::default());
        }
        let thread = Place::at(&self.cwd, None)?.thread();
        let Some(stored) = thread.load()?.filter(|stored| !stored.goal.is_complete()) else {
            return Ok(Reply::default());
        };
        let rival = if stored.goal.is_active() { self.caller().rival(&thread, &stored) } else { None };
        let card = card(&thread, stored);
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
            stored.step(Event::BriefLost);
            if self.event.in_subagent {
                return Ok(Reply::default());
            }
            let Effect::Work { whole, .. } = stored.step(Event::Rebrief { reader: &self.event.session }) else {
                return Ok(Reply::default());
            };
            let brief = self.brief(stored, whole, Heard::Nothing);
            if self.host.may_cut_short(&brief) {
                stored.step(Event::BriefLost);
            }
            Ok(Action::Inform(brief).into())
        })
    }

    pub(super) fn interrupted(&self) -> Result<Reply, Error> {
        self.with_goal(|locked, stored| {
            self.catch_up(stored);
            let effect = turn::apply(locked, stored, Event::Interrupted)?;
            Ok(self.tell_of_pause(&effect, locked.thread, stored))
        })
    }

    pub(super) fn closed(&self) -> Result<Reply, Error> {
        self.with_goal(|locked, stored| {
            self.revisit(locked, stored, false)?;
            // A headless host that ends in mid-turn has most likely failed, and its transcript has yet to say so.
            for _ in 0..LAST_LOOKS {
                if !(self.event.headless && stored.note.live.is_running() && stored.goal.is_active()) {
                    break;
                }
                std::thread::sleep(BETWEEN_LOOKS);
                self.revisit(locked, stored, false)?;
            }
            self.detach(stored);
            Ok(Reply::default())
        })
    }

    /// Reads the transcript for an interrupt or an API error that fired no hook.
    pub(super) fn revisit(
        &self,
        locked: &mut Locked,
        stored: &mut Stored,
        turn_is_over: bool,
    ) -> Result<Effect, Error> {
        self.catch_up(stored);
        turn::apply(locked, stored, Event::Revisited { turn_is_over })
    }
}
