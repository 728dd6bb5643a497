//! Results on stdout, messages on stderr, and colour on a terminal only.

use std::cell::OnceCell;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use goal_state::app::Error;
use goal_state::goal::command::Dialect;
use goal_state::view::paint::{BAD, DIM, PLAIN, paint, unpaint};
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
    pub fn either<T: Serialize>(&self, value: impl FnOnce() -> T, view: impl FnOnce() -> String) {
        if self.json { self.value(&value()) } else { self.view(&view()) }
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

    pub fn view(&self, view: &str) {
        let coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        if coloured {
            self.note(anstream::stdout().write_all(view.as_bytes()))
        } else {
            self.raw(unpaint(view).as_bytes())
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

    pub fn message(&self, view: &str) {
        let _ = anstream::stderr().write_all(view.as_bytes());
    }

    pub fn failure(&self, error: &Error, dialect: Dialect) -> Exit {
        let ((exit, _), hint) = (Exit::of_error(error), error.hint(dialect));
        if self.json {
            self.value(&json!({ "error": error_json(error, hint) }));
        } else {
            let hint =
                hint.map(|hint| format!("{} {}\n", paint(DIM, "next:"), paint(PLAIN, &hint.replace('\n', "\n      "))));
            self.message(&format!(
                "{} {}\n{}",
                paint(BAD.bold(), "error:"),
                paint(PLAIN, &error.to_string()),
                hint.unwrap_or_default()
            ));
        }
        exit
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
        self.message(&format!("error: the command ran, but its output could not be written: {error}\n"));
        if exit == Exit::Done { Exit::Error } else { exit }.into()
    }
}

pub fn error_json(error: &Error, hint: Option<String>) -> serde_json::Value {
    json!({ "kind": Exit::of_error(error).1, "message": error.to_string(), "hint": hint })
}

/// Off a terminal, lines are long enough for `grep`.
pub fn columns() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(160, |(width, _)| width.0.into())
}
