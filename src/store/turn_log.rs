//! The runner's record of what the agent printed in a turn: masked, and of a bounded size.

use std::fs::{self, File};
use std::io::{self, Write};

use super::thread::plain_folder;
use super::{StoreError, Thread};
use crate::goal::{Goal, secrets};
use crate::sys::files;
use crate::sys::log::OrLog;
use crate::sys::process::{Stream, Tail};

/// Of a louder run, this much of the start is kept, and the end.
const START_BYTES: u64 = 8 << 20;
const END_BYTES: usize = 256 << 10;
/// Past this, a goal's oldest logs are dropped.
const GOAL_BYTES: u64 = 64 << 20;

pub struct TurnLog {
    file: File,
    room: u64,
    stdout: Unwritten,
    stderr: Unwritten,
    /// What came once there was no room.
    end: Option<Tail>,
}

/// The end of a stream, where a secret may be only half there.
#[derive(Default)]
struct Unwritten {
    bytes: Vec<u8>,
    /// So many of them are in the file already, and are kept for a secret that goes on after them.
    written: usize,
}

impl Unwritten {
    /// Masks the bytes up to `end`, and lets go of them.
    fn take(&mut self, end: usize) -> Vec<u8> {
        let end = end.max(self.written);
        let masked = secrets::mask_from(&self.bytes[..end], self.written).into_owned();
        self.written = if self.bytes[..end].ends_with(b"\n") { 0 } else { end.min(secrets::LONGEST) };
        self.bytes.drain(..end - self.written);
        masked
    }
}

impl Thread {
    /// A turn that is tried again goes on in the same log, unless that is full.
    pub fn open_output(&self, goal: &Goal, turn: u64) -> Result<TurnLog, StoreError> {
        plain_folder(&self.output_folder(goal))?;
        let mut kept = 0;
        for (of_turn, path) in self.outputs(goal).into_iter().rev() {
            let size = files::stamp(&path).map_or(0, |stamp| stamp.size);
            kept += size;
            if kept > GOAL_BYTES || (of_turn == turn && size >= START_BYTES) {
                fs::remove_file(path).or_log("drop an old log");
            }
        }
        let path = self.output_path(goal, turn);
        let room = START_BYTES.saturating_sub(files::stamp(&path).map_or(0, |stamp| stamp.size));
        let [stdout, stderr] = Default::default();
        Ok(TurnLog { file: files::append_to(&path)?, room, stdout, stderr, end: None })
    }
}

impl TurnLog {
    pub fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if let Some(end) = &mut self.end {
            end.push(bytes);
            return Ok(());
        }
        let unwritten = if stream == Stream::Stdout { &mut self.stdout } else { &mut self.stderr };
        unwritten.bytes.extend_from_slice(bytes);
        let masked = unwritten.take(secrets::settled(&unwritten.bytes));
        self.room = self.room.saturating_sub(masked.len() as u64);
        if self.room == 0 {
            let mut end = Tail::new(END_BYTES);
            end.push(&std::mem::take(unwritten).bytes);
            self.end = Some(end);
        }
        self.file.write_all(&masked)
    }

    fn finish(&mut self) -> io::Result<()> {
        for unwritten in [&mut self.stdout, &mut self.stderr] {
            self.file.write_all(&unwritten.take(unwritten.bytes.len()))?;
        }
        let Some(end) = &self.end else { return Ok(()) };
        write!(self.file, "\n[goal-state: the log is full, so only the end of the output follows]\n{}", end.text())
    }
}

impl Drop for TurnLog {
    fn drop(&mut self) {
        self.finish().or_log("end the turn's log");
    }
}
