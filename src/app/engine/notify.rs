//! The user's `notify` command.

use super::card::card;
use crate::goal::{Goal, text};
use crate::store::config::Config;
use crate::store::{Stored, Thread};
use crate::sys::log::OrLog;
use crate::sys::{env, process};
use crate::view::{json, line};

const MESSAGE_BYTES: usize = 4000;

/// For a goal that has just been saved, tells the user if it completed, paused or asked a question.
pub fn announce(thread: &Thread, goal: &Goal) {
    if !goal.wants_work() {
        tell(thread, Stored::new(goal.clone()));
    }
}

fn command() -> Option<String> {
    Config::load().or_log("read the config")?.notify
}

/// Says how the goal stands. Nothing waits for the command, and its failure is no failure of the turn.
pub(super) fn tell(thread: &Thread, stored: Stored) {
    let Some(notify) = command() else { return };
    let card = card(thread, stored);
    let event = card.state.name();
    let message = format!("{}: {}", card.name(), line::news(&card, crate::goal::command::Dialect::SHELL));
    // An environment variable can hold no NUL, and only so much.
    let message = text::inert(text::head(&message, MESSAGE_BYTES)).into_owned();
    let mut command = process::shell(&notify, &thread.root);
    command.env("GOAL_STATE_EVENT", event).env("GOAL_STATE_MESSAGE", message);
    // The runner ends whatever carries its agent's marks.
    command.env_remove(env::RUNNER).env_remove(env::GATE);
    process::detach(command, &serde_json::to_vec(&json::goal(card)).expect("plain data")).or_log("start `notify`");
}

/// Starts the goal's lookout, if there is anyone to tell. It ends at once if another is there.
pub fn post_lookout(thread: &Thread) {
    if command().is_none() {
        return;
    }
    let Some(program) = std::env::current_exe().or_log("find our own program") else { return };
    let mut command = process::command(program);
    command.arg("lookout").arg(&thread.path).env_remove(env::RUNNER).env_remove(env::GATE);
    process::detach(command, &[]).or_log("start the lookout");
}
