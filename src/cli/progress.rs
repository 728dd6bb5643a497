//! Showing events as they come: lines for a log, and on a terminal one more that is redrawn in place.

use std::io::{self, IsTerminal};

use goal_state::goal::command::Dialect;
use goal_state::goal::pause::Reason;
use goal_state::goal::text;
use goal_state::store::config::Config;
use goal_state::sys::env;
use goal_state::view::card::Card;
use goal_state::view::line;
use goal_state::view::run::Event;

use super::out::{self, Out};

const ERASE_LINE: &[u8] = b"\r\x1b[K";

pub struct Progress<'a> {
    out: &'a Out,
    can_redraw: bool,
}

impl<'a> Progress<'a> {
    pub fn new(out: &'a Out) -> Self {
        let can_redraw = !out.json && io::stdout().is_terminal() && env::var("TERM").is_none_or(|term| term != "dumb");
        Self { out, can_redraw }
    }

    pub fn show(&self, event: &Event) {
        if let Some(line) = event.line(out::columns()) {
            self.erase();
            // With `--json`, stdout is kept for the one value.
            if self.out.json { self.out.message(line + "\n") } else { self.out.view(line + "\n") }
        } else if self.can_redraw
            && let Some(line) = event.live_line(out::columns())
        {
            self.erase();
            self.out.view(line);
        }
    }

    /// Stands in for `notify`: posts the terminal's own notification and rings, unless the user has stopped the run.
    pub fn ring(&self, card: &Card) {
        let is_users_doing = [Reason::User, Reason::Interrupted].iter().any(|why| card.goal.is_paused_for(*why));
        let has_notify = || Config::load().is_ok_and(|config| config.notify.is_some());
        if self.can_redraw && !card.goal.wants_work() && !is_users_doing && !has_notify() {
            let news = text::excerpt(&line::news(card, Dialect::SHELL), 200).replace(char::is_control, " ");
            self.out.raw(format!("\x1b]9;{news}\x1b\\\x07").as_bytes());
        }
    }

    /// Also takes away the `^C` that a terminal echoes.
    fn erase(&self) {
        if self.can_redraw {
            self.out.raw(ERASE_LINE);
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.erase();
    }
}
