//! Minding the agent while it runs: keeping its output, showing progress, and knowing when to stop it.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use super::account::Account;
use crate::app::engine::goal_watch::GoalWatch;
use crate::goal::limits::{Spent, Usage};
use crate::store::{Stored, Thread};
use crate::sys::process::{Stream, Watcher};
use crate::sys::{clock, signals};
use crate::view::run::Event;

const HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) struct Supervisor<'a> {
    pub account: Account<'a>,
    watch: GoalWatch<'a>,
    observe: &'a mut dyn FnMut(Event),
    turn: u64,
    log: Option<File>,
    /// The goal's totals when the agent started.
    before: Usage,
    /// How many of this run's tokens the note has.
    noted_tokens: u64,
    started_at: Duration,
    heard_at: Duration,
    beat_at: Duration,
    longest_silence: Duration,
    pub timed_out: bool,
}

impl<'a> Supervisor<'a> {
    pub fn new(
        account: Account<'a>,
        thread: &'a Thread,
        Stored { goal, note, .. }: &Stored,
        longest_silence: Duration,
        observe: &'a mut dyn FnMut(Event),
    ) -> Self {
        let (turn, now) = (goal.next_turn(), clock::awake());
        let max_turns = goal.budget(turn, Spent::default()).turns.ceiling;
        observe(Event::TurnStarted {
            turn,
            max_turns,
            output: thread.output_path(goal, turn).to_string_lossy().into(),
        });
        let log = thread.open_output(goal, turn).inspect_err(|error| observe(not_kept(error))).ok();
        let mut before = goal.usage.clone();
        before.add(note.turn.spent);
        Self {
            account,
            watch: GoalWatch::new(thread, goal),
            observe,
            turn,
            log,
            before,
            noted_tokens: 0,
            started_at: now,
            heard_at: now,
            beat_at: now,
            longest_silence,
            timed_out: false,
        }
    }

    /// Reads a last row that has no line end, and what the transcript has gained.
    pub fn finish(&mut self) {
        self.read(b"\n");
        self.account.read_transcript();
    }

    pub fn unnoted_tokens(&self) -> u64 {
        self.account.tokens() - self.noted_tokens
    }

    fn read(&mut self, bytes: &[u8]) {
        self.account.read(bytes, &mut |action| (self.observe)(Event::Tool { turn: self.turn, action }));
    }

    fn spent(&self) -> Spent {
        Spent { time: clock::awake().saturating_sub(self.started_at), tokens: self.account.tokens() }
    }

    /// Puts what has been spent in the note, where `show` sees it and a `kill -9` doesn't lose it.
    fn beat(&mut self) {
        let (tokens, conversation) = (self.unnoted_tokens(), self.account.conversation.clone());
        let noted = self.watch.amend_note(|note| {
            note.beat();
            note.turn.spent.tokens = note.turn.spent.tokens.saturating_add(tokens);
            note.driver.conversation = conversation.or(note.driver.conversation.take());
        });
        self.noted_tokens += if noted { tokens } else { 0 };
        let mut usage = self.before.clone();
        usage.add(self.spent());
        let doing = self.account.doing.clone();
        (self.observe)(Event::Progress { turn: self.turn, seconds: usage.seconds, tokens: usage.tokens, doing });
    }

    /// By the limits as they are now, since the user may edit them in mid-turn.
    fn is_over_a_limit(&mut self) -> bool {
        let spent = self.spent();
        self.watch.goal.as_mut().is_some_and(|goal| {
            // Such an edit has moved part of this run's spending into the file, and it must not count twice.
            goal.usage = Usage { allowance_from: goal.usage.allowance_from, ..self.before.clone() };
            goal.exhausted(spent).is_some()
        })
    }
}

fn not_kept(error: impl std::fmt::Display) -> Event {
    Event::Notice { message: format!("The rest of this turn's output is not kept: {error}") }
}

impl Watcher for Supervisor<'_> {
    fn output(&mut self, stream: Stream, bytes: &[u8]) {
        self.heard_at = clock::awake();
        if let Some(Err(error)) = self.log.as_mut().map(|log| log.write_all(bytes)) {
            self.log = None;
            (self.observe)(not_kept(error));
        }
        match stream {
            Stream::Stdout => self.read(bytes),
            Stream::Stderr => self.account.stderr.push(bytes),
        }
    }

    fn should_stop(&mut self) -> bool {
        if signals::received() || self.watch.has_stopped() {
            return true;
        }
        let now = clock::awake();
        let beats = now.saturating_sub(self.beat_at) >= HEARTBEAT;
        if beats || self.watch.goal.as_ref().is_some_and(|goal| goal.terms.limits.tokens.get().is_some()) {
            self.account.read_transcript();
        }
        if beats {
            self.beat_at = now;
            self.beat();
        }
        self.timed_out = now.saturating_sub(self.heard_at) >= self.longest_silence;
        self.timed_out || self.is_over_a_limit()
    }
}
