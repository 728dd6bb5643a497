//! Following the agent while it runs: keeping its output, counting its cost, and knowing when to stop it.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use crate::app::lookout::Lookout;
use crate::app::meter;
use crate::goal::fault::{Fault, Kind};
use crate::goal::limits::Spent;
use crate::host::Host;
use crate::host::signal::Signal;
use crate::prompt::packet::ToolLog;
use crate::store::note::{Meter, TurnNote};
use crate::store::{Stored, Thread};
use crate::sys::process::{Stream, Tail, Watcher};
use crate::sys::{clock, signals};
use crate::view::run::Event;

/// The report is at the end of the message, so only this much is held.
const MESSAGE_BYTES: usize = 512 << 10;
/// A longer row of a host's stream is a tool's result, and is passed over.
const ROW_BYTES: usize = 2 << 20;
const HEARTBEAT: Duration = Duration::from_secs(1);

pub(super) struct Output<'a> {
    host: Option<&'static dyn Host>,
    lookout: Lookout<'a>,
    tools: &'a mut ToolLog,
    observe: &'a mut dyn FnMut(Event),
    turn: u64,
    log: Option<File>,
    row: Vec<u8>,
    message: Tail,
    pub stderr: Tail,
    /// What the host said of how the turn ended.
    pub result: Option<Result<(), Fault>>,
    pub conversation: Option<String>,
    pub denials: u64,
    doing: String,
    /// Streams are prompt but partial, and transcripts exact but late; the higher count wins.
    pub streamed: TurnNote,
    stream_meter: Meter,
    transcribed: TurnNote,
    transcript_meter: Meter,
    run_total: u64,
    saved_tokens: u64,
    /// The goal's totals when the agent started.
    before: crate::goal::limits::Usage,
    started: Duration,
    heard: Duration,
    beat: Duration,
    silence: Duration,
    pub timed_out: bool,
}

impl<'a> Output<'a> {
    pub fn new(
        host: Option<&'static dyn Host>,
        thread: &'a Thread,
        Stored { goal, note, .. }: &Stored,
        resume: Option<&str>,
        silence: u64,
        tools: &'a mut ToolLog,
        observe: &'a mut dyn FnMut(Event),
    ) -> Self {
        let (turn, now) = (goal.next_turn(), clock::awake());
        let (max_turns, output) = (goal.budget(turn, Spent::default()).turns.ceiling, thread.output_path(goal, turn));
        observe(Event::TurnStarted { turn, max_turns, output: output.to_string_lossy().into() });
        let log = thread
            .open_output(goal, turn)
            .inspect_err(|error| observe(Event::Notice { message: error.to_string() }))
            .ok();
        let mut transcript_meter = Meter::default();
        if let Some((host, conversation)) = host.zip(resume) {
            meter::follow(host, &mut transcript_meter, host.find_transcript(conversation).as_deref());
        }
        let mut before = goal.usage.clone();
        before.add(note.turn.spent);
        Self {
            host,
            lookout: Lookout::new(thread, goal),
            tools,
            observe,
            turn,
            log,
            row: Vec::new(),
            message: Tail::new(MESSAGE_BYTES),
            stderr: Tail::new(4000),
            result: None,
            conversation: None,
            denials: 0,
            doing: "starting".into(),
            streamed: TurnNote::default(),
            stream_meter: Meter::default(),
            transcribed: TurnNote::default(),
            transcript_meter,
            run_total: 0,
            saved_tokens: 0,
            before,
            started: now,
            heard: now,
            beat: now,
            silence: Duration::from_secs(silence),
            timed_out: false,
        }
    }

    pub fn message(&self) -> String {
        self.message.text()
    }

    fn tokens(&self) -> u64 {
        self.streamed.spent.tokens.max(self.transcribed.spent.tokens).max(self.run_total)
    }

    pub fn unsaved_tokens(&self) -> u64 {
        self.tokens() - self.saved_tokens
    }

    pub fn finish(&mut self) {
        self.end_row();
        self.read_transcript(true);
    }

    fn end_row(&mut self) {
        let row = std::mem::take(&mut self.row);
        if let Some(host) = self.host.filter(|_| row.len() <= ROW_BYTES) {
            host.read_stream_row(&row, &mut |signal| self.hear(&signal));
        }
    }

    fn hear(&mut self, signal: &Signal) {
        let new_call = meter::count(signal, &mut self.stream_meter, &mut self.streamed);
        if let Some(action) = meter::log_tools(signal, new_call, self.tools) {
            self.doing = crate::goal::text::excerpt(&action, 200);
            (self.observe)(Event::Tool { turn: self.turn, action: self.doing.clone() });
        }
        match signal {
            Signal::Conversation(id) => self.conversation = Some((*id).into()),
            Signal::RunTotal(tokens) => self.run_total = self.run_total.max(*tokens),
            Signal::Returned(_) => self.doing = "thinking".into(),
            Signal::Denied => self.denials += 1,
            Signal::Said(text) => {
                self.message = Tail::new(MESSAGE_BYTES);
                self.message.push(text.as_bytes());
            }
            Signal::Saying(text) => self.message.push(text.as_bytes()),
            Signal::Succeeded => self.result = Some(Ok(())),
            Signal::Failed(fault) => {
                // One row can have the time of the reset, and a later one the words.
                let kind = match &self.result {
                    Some(Err(Fault { kind: timed @ Kind::Quota(Some(_)), .. })) => *timed,
                    _ => fault.kind,
                };
                self.result = Some(Err(Fault { kind, ..fault.clone() }));
            }
            _ => {}
        }
    }

    /// Finding a new transcript means listing folders, so it is tried only with `search`.
    fn read_transcript(&mut self, search: bool) {
        let Some(host) = self.host else { return };
        let meter = &mut self.transcript_meter;
        if meter.transcript.is_empty() && search {
            let found = self.conversation.as_deref().and_then(|conversation| host.find_transcript(conversation));
            meter.transcript = found.map(|path| path.to_string_lossy().into()).unwrap_or_default();
        }
        meter::catch_up(host, meter, &mut self.transcribed);
    }

    /// Puts what has been spent in the note, where `show` sees it and a `kill -9` doesn't lose it.
    fn heartbeat(&mut self, spent: Spent) {
        let (unsaved, conversation) = (self.unsaved_tokens(), self.conversation.clone());
        let saved = self.lookout.amend_note(|note| {
            note.beat();
            note.turn.spent.tokens = note.turn.spent.tokens.saturating_add(unsaved);
            note.driver.conversation = conversation.or(note.driver.conversation.take());
        });
        self.saved_tokens += if saved { unsaved } else { 0 };
        let mut usage = self.before.clone();
        usage.add(spent);
        (self.observe)(Event::Progress {
            turn: self.turn,
            seconds: usage.seconds,
            tokens: usage.tokens,
            doing: self.doing.clone(),
        });
    }
}

impl Watcher for Output<'_> {
    fn output(&mut self, stream: Stream, bytes: &[u8]) {
        self.heard = clock::awake();
        if let Some(Err(error)) = self.log.as_mut().map(|log| log.write_all(bytes)) {
            self.log = None;
            (self.observe)(Event::Notice { message: format!("The rest of this turn's output is not kept: {error}") });
        }
        match (stream, self.host) {
            (Stream::Stderr, _) => self.stderr.push(bytes),
            (Stream::Stdout, None) => {
                self.message.push(bytes);
                let line = bytes.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
                self.doing = String::from_utf8_lossy(&line[..line.len().min(200)]).into();
            }
            (Stream::Stdout, Some(_)) => {
                for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
                    if self.row.len() <= ROW_BYTES {
                        self.row.extend_from_slice(piece);
                    }
                    if piece.ends_with(b"\n") {
                        self.end_row();
                    }
                }
            }
        }
    }

    fn should_stop(&mut self) -> bool {
        let now = clock::awake();
        let beats = now.saturating_sub(self.beat) >= HEARTBEAT;
        let has_token_limit = self.lookout.goal.as_ref().is_some_and(|goal| goal.terms.limits.tokens.get().is_some());
        if beats || has_token_limit {
            self.read_transcript(true);
        }
        let spent = Spent { time: now.saturating_sub(self.started), tokens: self.tokens() };
        if signals::received() || self.lookout.has_stopped() {
            return true;
        }
        if beats {
            self.beat = now;
            self.heartbeat(spent);
        }
        self.timed_out = now.saturating_sub(self.heard) >= self.silence;
        // The file's usage may already hold part of this run, so the limits are held against our own totals.
        let over_limit = self.lookout.goal.as_mut().is_some_and(|goal| {
            goal.usage =
                crate::goal::limits::Usage { allowance_from: goal.usage.allowance_from, ..self.before.clone() };
            goal.exhausted(spent).is_some()
        });
        self.timed_out || over_limit
    }
}
