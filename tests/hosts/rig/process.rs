//! Programs in the sealed environment, each in a process group of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;
use std::{fmt, fs, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{PATIENCE, poll};

#[must_use]
pub struct Program {
    command: Command,
    stdin: Option<String>,
    timeout: Duration,
}

impl Program {
    pub(super) fn new(
        argv: impl IntoIterator<Item: AsRef<OsStr>>,
        env: &BTreeMap<String, OsString>,
        folder: &Path,
    ) -> Self {
        let mut argv = argv.into_iter();
        let mut command = Command::new(argv.next().expect("a program name"));
        command.args(argv).env_clear().envs(env).current_dir(folder).process_group(0);
        Self { command, stdin: Some(String::new()), timeout: PATIENCE }
    }

    pub fn stdin(mut self, text: &str) -> Self {
        self.stdin = Some(text.to_owned());
        self
    }

    /// Leaves stdin open for `Process::send_line`.
    pub fn open_stdin(mut self) -> Self {
        self.stdin = None;
        self
    }

    /// A relative path starts at the repository.
    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = self.command.get_current_dir().unwrap().join(folder);
        self.command.current_dir(folder);
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    #[track_caller]
    pub fn run(self) -> Finished {
        self.spawn().wait()
    }

    pub fn spawn(mut self) -> Process {
        let argv = [self.command.get_program()].into_iter().chain(self.command.get_args());
        let name = format!("{:?}", argv.collect::<Vec<_>>());
        // Files, since a pipe stays open for as long as any grandchild holds it.
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        self.command.stdin(Stdio::piped()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let mut child = self.command.spawn().unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let mut stdin = child.stdin.take();
        if let Some(text) = self.stdin {
            let mut pipe = stdin.take().unwrap();
            thread::spawn(move || pipe.write_all(text.as_bytes()));
        }
        Process { name, child, stdin, stdout, stderr, timeout: self.timeout }
    }
}

/// A running program. Dropping it while it runs kills its process group.
pub struct Process {
    name: String,
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    timeout: Duration,
}

impl Process {
    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// Signals this process alone, as `kill` does.
    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn send_line(&mut self, line: impl fmt::Display) {
        writeln!(self.stdin.as_mut().expect("a program started with open_stdin"), "{line}").unwrap();
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        contents(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        contents(&self.stderr)
    }

    /// Closes stdin and waits for the exit; past the time-out, kills the process group and fails.
    #[track_caller]
    pub fn wait(mut self) -> Finished {
        self.stdin = None;
        let exited = poll(self.timeout, || !self.is_running());
        let code = self.child.try_wait().unwrap().and_then(|status| status.code());
        let finished = Finished { name: self.name.clone(), code, stdout: self.stdout(), stderr: self.stderr() };
        assert!(exited, "still running after {:?}: {finished}", self.timeout);
        finished
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_running() {
            let _ = kill_process_group(self.pid(), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

fn contents(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

pub struct Finished {
    name: String,
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit code {code}: {self}");
        self
    }

    /// Looks in both streams, since hosts differ in which they use.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "expected {text:?} in the output: {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self}"))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, code, stdout, stderr } = self;
        write!(f, "{name}\nexit code: {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}
