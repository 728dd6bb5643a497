//! Results on stdout, messages on stderr, and colour on a terminal only.

use std::cell::OnceCell;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use goal_state::app::Error;
use goal_state::goal::command::Dialect;
use goal_state::sys::pager;
use goal_state::view::paint::{BAD, DIM, Styled, paint};
use serde::Serialize;
use serde_json::json;

use super::exit::Exit;

pub struct Out {
    pub json: bool,
    lost: OnceCell<io::Error>,
}

impl Out {
    pub fn new(json: bool) -> Self {
        Self { json, lost: OnceCell::new() }
    }

    /// The value with `--json`, else the view.
    pub fn either<T: Serialize, V: Into<Styled>>(&self, value: impl FnOnce() -> T, view: impl FnOnce() -> V) {
        if self.json { self.value(&value()) } else { self.view(view()) }
    }

    pub fn value(&self, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("plain data");
        // History is passed through as a model wrote it, and JSON leaves C1 controls bare.
        let escaped = |control: char| {
            if control.is_ascii_whitespace() { " ".into() } else { format!("\\u{:04x}", control as u32) }
        };
        let mut line = String::with_capacity(json.len() + 1);
        for piece in json.split_inclusive(char::is_control) {
            let control = piece.chars().next_back().filter(|last| last.is_control());
            line += &piece[..piece.len() - control.map_or(0, char::len_utf8)];
            line.extend(control.map(escaped));
        }
        self.raw((line + "\n").as_bytes());
    }

    pub fn view(&self, view: impl Into<Styled>) {
        self.note(print(io::stdout(), &view.into()));
    }

    /// Through the user's pager on a terminal.
    pub fn page(&self, view: &Styled) {
        let text = || if wants_colour(&io::stdout()) { coded(view) } else { view.to_string() };
        if !(io::stdout().is_terminal() && pager::show(text().as_bytes())) {
            self.note(print(io::stdout(), view));
        }
    }

    pub fn raw(&self, bytes: &[u8]) {
        let mut stdout = io::stdout().lock();
        self.note(stdout.write_all(bytes).and_then(|()| stdout.flush()));
    }

    fn note(&self, written: io::Result<()>) {
        if let Err(error) = written {
            let _ = self.lost.set(error);
        }
    }

    pub fn is_closed(&self) -> bool {
        self.lost.get().is_some()
    }

    pub fn message(&self, view: impl Into<Styled>) {
        let _ = print(io::stderr(), &view.into());
    }

    pub fn failure(&self, error: &Error, dialect: Dialect) -> Exit {
        let hint = error.hint(dialect);
        if self.json {
            self.value(&json!({ "error": error_json(error, hint) }));
        } else {
            let mut lines = paint(BAD.bold(), "error:") + format!(" {error}\n");
            if let Some(hint) = hint {
                lines += paint(DIM, "next:") + format!(" {}\n", hint.replace('\n', "\n      "));
            }
            self.message(lines);
        }
        Exit::of_error(error).0
    }

    /// For a stream of events.
    pub fn failure_event(&self, error: &Error, dialect: Dialect) -> Exit {
        self.value(&json!({ "event": "error", "error": error_json(error, error.hint(dialect)) }));
        Exit::of_error(error).0
    }

    pub fn finish(&self, exit: Exit) -> ExitCode {
        // A reader that has left, as `head` does, is no error.
        let Some(error) = self.lost.get().filter(|error| error.kind() != ErrorKind::BrokenPipe) else {
            return exit.into();
        };
        self.message(format!("error: the command ran, but its output could not be written: {error}\n"));
        if exit == Exit::Done { Exit::Error } else { exit }.into()
    }
}

pub fn wants_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// The one place where styles become escape codes.
fn coded(view: &Styled) -> String {
    view.spans().map(|(style, text)| format!("{style}{text}{style:#}")).collect()
}

/// `AutoStream` makes an old Windows console understand them.
fn print<S: RawStream + AsLockedWrite>(mut stream: S, view: &Styled) -> io::Result<()> {
    if wants_colour(&stream) {
        let mut stream = AutoStream::always(stream);
        stream.write_all(coded(view).as_bytes())?;
        stream.flush()
    } else {
        stream.write_all(view.to_string().as_bytes())?;
        stream.flush()
    }
}

pub fn error_json(error: &Error, hint: Option<String>) -> serde_json::Value {
    json!({ "kind": Exit::of_error(error).1, "message": error.to_string(), "hint": hint })
}

/// Off a terminal, lines are long enough for `grep`.
pub fn columns() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(160, |(width, _)| width.0.into())
}
