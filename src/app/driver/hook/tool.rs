//! A tool call is about to run, or waits for the user's permission.

use super::Hook;
use super::ownership::Found;
use super::shell_line::subcommands;
use crate::app::Error;
use crate::app::engine::turn;
use crate::goal::live::guard::{Intent, Objection};
use crate::goal::live::{Effect, Event};
use crate::goal::message::MARK;
use crate::host::event::{Action, Reply, Tool};
use crate::prompt::brief;

impl Hook<'_> {
    pub(super) fn tool(&self, tool: &Tool) -> Result<Reply, Error> {
        let intent = Intent {
            subcommands: tool.command.iter().flat_map(|line| subcommands(line)).collect(),
            schedules: tool.schedules.clone(),
            starts_rival: tool.starts_rival,
        };
        if let Some(objection) = intent.objection() {
            return Ok(self.object(objection));
        }
        let Some(thread) = self.thread().or_else(|| self.adopt_unnamed(&intent.subcommands)) else {
            return Ok(Reply::default());
        };
        let (mut locked, mut stored) = match self.find(&thread)? {
            Found::Own(locked, stored) => (locked, stored),
            Found::Lost(what) if self.session.is_aside() => return Ok(self.let_go(&thread, &what)),
            Found::Lost(what) => return Ok(Action::Halt(brief::sum_up(&what)).telling(format!("The goal {what}."))),
        };
        if let Some(objection) = intent.objection_under(&stored.goal) {
            return Ok(self.object(objection));
        }
        self.catch_up(&mut stored);
        let conversation = self.conversation(&stored);
        let reply = match turn::apply(&mut locked, &mut stored, Event::ToolCall(&tool.call, &conversation))? {
            Effect::Refuse(why) => Action::Deny(brief::sum_up(&why)).into(),
            Effect::RefuseElsewhere { home } => Action::Deny(brief::switch_back(&home)).into(),
            Effect::RefuseRepeat => Action::Deny(brief::stop_repeating()).into(),
            Effect::CutShort(why) => {
                turn::settle(&mut locked, &mut stored)?;
                Action::Halt(brief::sum_up(&why)).telling(self.news(&thread, &stored))
            }
            effect => self.tell_of_pause(&effect, &thread, &stored),
        };
        locked.save_note(&stored.note);
        Ok(reply)
    }

    pub(super) fn asking(&self) -> Result<Reply, Error> {
        self.with_goal(|_, stored| {
            stored.step(Event::PermissionPrompt);
            Ok(Reply::default())
        })
    }

    fn object(&self, objection: Objection) -> Reply {
        let why = match objection {
            Objection::ScheduledControl => {
                "A scheduled prompt would pass for the user's own, so it may only be `/goal continue`."
            }
            Objection::ScheduledPrompt => {
                "Hooks drive this goal, so schedule nothing. To wait, end your message with: GOAL waiting 10m: what for"
            }
            Objection::UsersCommand(verb) => &self.explain(&Error::NotTheWorkers { verb }),
            Objection::Rival => {
                "goal-state drives this conversation's goal. Don't start the host's own goal beside it."
            }
        };
        Action::Deny(format!("{MARK} {why}")).into()
    }
}
