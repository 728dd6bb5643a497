//! A prompt reaches the conversation: from the user, from the host, or back from us.

use super::{Error, Held, Hook, turn};
use crate::goal::pause::Reason;
use crate::goal::{command, message};
use crate::host::event::{Action, Reply};
use crate::prompt::brief::Heard;
use crate::store::{Locked, Stored};

impl Hook<'_> {
    pub(super) fn prompt(&self, prompt: &str) -> Result<Reply, Error> {
        // A subagent's prompt is the worker's words.
        if self.event.in_subagent {
            return Ok(Reply::default());
        }
        if let Some(arguments) = command::arguments(prompt) {
            if self.event.prompt_id.as_ref().is_some_and(|id| !self.key.claim_prompt(id, prompt)) {
                return Ok(Reply::default());
            }
            return Ok(self.command(arguments).unwrap_or_else(|error| Action::Answer(self.explain(&error)).into()));
        }
        let from_user = message::is_from_user(prompt);
        let is_ours = !from_user && prompt.contains(message::MARK);
        let Some(thread) = self.thread().filter(|_| !is_ours) else {
            return Ok(Reply::default());
        };
        let Held::Own(mut locked, mut stored) = self.hold(&thread)? else {
            self.key.release(&thread);
            return Ok(Reply::default());
        };
        let reply = self.hear(&mut locked, &mut stored, from_user.then_some(prompt))?;
        if from_user && !stored.goal.is_active() {
            self.key.set_aside(true);
        }
        locked.save_note(&stored.note);
        Ok(reply)
    }

    /// `said` is `None` for a notification.
    fn hear(&self, locked: &mut Locked, stored: &mut Stored, said: Option<&str>) -> Result<Reply, Error> {
        let cut_off = self.notice_cut_off(locked, stored, said.is_some() && !self.host.traits().prompts_mid_turn)?;
        let unapproved = turn::settle(locked, stored)?;
        if !stored.goal.is_active() {
            // The conversation is the user's again, tools and all.
            if said.is_some() {
                stored.note.stop_clock();
            }
            // A host may not show what a hook says after an API error or an interrupt.
            let may_be_unseen = [Reason::Error, Reason::Interrupted].iter().any(|why| stored.goal.is_paused_for(*why));
            let is_news = unapproved || (may_be_unseen && said.is_some() && !self.key.is_aside());
            return Ok(if is_news { Reply::notice(self.news(locked.thread, stored)) } else { cut_off });
        }
        let is_blocked = !stored.goal.blockers.is_empty();
        if said.is_none() && (is_blocked || stored.note.is_running()) {
            return Ok(Reply::default());
        }
        if self.event.plan_mode {
            // The stop that follows says so.
            self.hold_for_plan(locked.thread, stored);
            return Ok(Reply::default());
        }
        let heard = match said {
            None => Heard::Nothing,
            Some(_) if is_blocked => Heard::Answer(&[]),
            Some(_) => Heard::Messages(&[]),
        };
        Ok(match self.begin(locked, stored, said.map(String::from).as_slice(), heard)? {
            Some(brief) => Action::Inform(brief).into(),
            None => Reply::notice(self.news(locked.thread, stored)),
        })
    }
}
