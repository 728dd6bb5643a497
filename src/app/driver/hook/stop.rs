//! The agent has stopped with a reply.

use super::Hook;
use super::ownership::Found;
use crate::app::Error;
use crate::app::engine::turn::{self, Ended, Ending};
use crate::app::engine::workspace::Workspace;
use crate::app::engine::{card, meter};
use crate::goal::live::{self, Arrival, Closing, Effect, Event, State};
use crate::goal::message::MARK;
use crate::goal::report::{Claim, Report};
use crate::goal::turn::Stale;
use crate::host::event::{Action, Reply};
use crate::prompt::brief::{self, Heard};
use crate::store::note::Scratch;
use crate::store::{Locked, Stored};
use crate::sys::clock;
use crate::sys::procs::Process;
use crate::view::line;

impl Hook<'_> {
    pub(super) fn stop(&self, payload: &str, message: &str) -> Result<Reply, Error> {
        if self.event.in_subagent {
            return Ok(Reply::default());
        }
        let Some(thread) = self.thread() else { return Ok(Reply::default()) };
        let (mut locked, mut stored) = match self.find(&thread)? {
            Found::Own(locked, stored) => (locked, stored),
            Found::Lost(what) => return Ok(self.let_go(&thread, &what)),
        };
        if let Some(reply) = self.answer_duplicate(payload, &mut stored.note.scratch) {
            locked.save_note(&stored.note);
            return Ok(reply);
        }
        let report = Report::read(self.host.latest_reply(message, &mut stored.note.scratch.reply_mark));
        let may_take_long = stored.goal.terms.have_commands() || report.claim == Some(Claim::Done);
        stored.note.scratch.deciding =
            Some(if may_take_long { Process::current() } else { Process::current_for_a_moment() });
        if stored.goal.wants_work() || stored.note.live.is_running() {
            let may_be_last = live::may_be_last_turn(&stored.goal, report.claim);
            self.transcript().inspect(|path| self.host.await_last_reply(path, may_be_last));
        }
        self.catch_up(&mut stored);
        let conversation = self.conversation(&stored);
        let stop = Event::Stop { claim: report.claim, conversation: &conversation };
        let reply = match turn::apply(&mut locked, &mut stored, stop)? {
            Effect::EndTurn => return self.end_turn(locked, stored, report),
            Effect::AskAboutMessage => Action::Continue(brief::sort_message(self.dialect)).into(),
            Effect::Paused | Effect::Planning => Reply::notice(self.news(&thread, &stored)),
            _ if turn::settle(&mut locked, &mut stored)? => Reply::notice(self.news(&thread, &stored)),
            _ => Reply::default(),
        };
        Ok(remember(&locked, &mut stored, reply))
    }

    /// Notes this stop. If it is the last one again, from a second copy of the hook, answers as the first copy did.
    pub(super) fn answer_duplicate(&self, payload: &str, scratch: &mut Scratch) -> Option<Reply> {
        let transcript_size = self.transcript().map_or(0, meter::size);
        let is_deciding = scratch.is_deciding();
        let arrival = scratch.last_stop.arrive(payload, transcript_size, clock::awake(), is_deciding);
        let Arrival::Duplicate { continued } = arrival else {
            scratch.deciding = None;
            return None;
        };
        tracing::info!("a duplicate of the last stop");
        Some(if continued { Action::Continue(format!("{MARK} Go on as briefed.")).into() } else { Reply::default() })
    }

    fn end_turn(&self, locked: Locked, stored: Stored, report: Report) -> Result<Reply, Error> {
        let title = self.host.traits().title;
        let resume = self.dialect.say("resume");
        let closing = Closing {
            goal_id: stored.goal.goal_id.clone(),
            number: stored.goal.next_turn(),
            report,
            conversation: self.conversation(&stored),
            permission_advice: format!("allow the tools in {title}, then type {resume}"),
            ..Closing::default()
        };
        let workspace = &Workspace::at(&locked.thread.root)?;
        let mut ending = Ending {
            workspace,
            worker_folder: Some(&self.cwd),
            by_branch: true,
            owner: Some(self.owner()),
            host: Some(self.host),
            model: self.event.model.as_deref(),
            tools: None,
            observe: &mut drop,
        };
        match ending.end(locked, stored, closing).and_then(|ended| ended.with_next_baseline(workspace)) {
            Ok(mut ended) => {
                let reply = self.after_turn(&mut ended)?;
                Ok(remember(&ended.locked, &mut ended.stored, reply))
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

    fn after_turn(&self, Ended { locked, stored, finished }: &mut Ended) -> Result<Reply, Error> {
        if stored.goal.is_complete() {
            self.session.release(locked.thread);
        }
        let conversation = self.conversation(stored);
        let effect =
            turn::apply(locked, stored, Event::Next { conversation: &conversation, reader: &self.event.session })?;
        let mut news: String = finished.iter().map(|card| line::news(card, self.dialect) + "\n").collect();
        let mut card = card::drivers_own(locked.thread, stored.clone());
        // The turn that has ended is the news, not the few seconds that we yield for.
        if effect == Effect::Yield {
            card.state = State::Ready;
        }
        news += &line::news(&card, self.dialect);
        let carry_on = self.dialect.say("continue");
        Ok(match effect {
            Effect::Work { whole, .. } => Action::Continue(self.brief(stored, whole, Heard::Nothing)).telling(news),
            Effect::Wait { .. } if conversation.can_wake => Reply::notice(format!("{news} {carry_on} ends the wait.")),
            Effect::Wait { .. } => {
                Reply::notice(format!("{news} Nothing can wake {} then: type {carry_on}.", conversation.title))
            }
            _ => Reply::notice(news),
        })
    }
}

/// Leaves word of the reply for a second copy of the hook and for the waker.
fn remember(locked: &Locked, stored: &mut Stored, reply: Reply) -> Reply {
    let scratch = &mut stored.note.scratch;
    scratch.deciding = None;
    scratch.last_stop.answer(matches!(reply.action, Action::Continue(_)));
    locked.save_note(&stored.note);
    reply
}
