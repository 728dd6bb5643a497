//! An interactive program in a tmux server of its own, 160 columns by 50 lines.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::Duration;

use super::{PATIENCE, Program, Rig, poll};

/// Hosts take an Enter that follows text at once as part of a paste.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(600);

/// Dropping it hangs up on the program, as closing a terminal window does.
pub struct Terminal<'a> {
    rig: &'a Rig,
    socket: PathBuf,
}

impl<'a> Terminal<'a> {
    /// Starts any program. A relative `folder` starts at the repository.
    pub fn open(rig: &'a Rig, argv: &[impl AsRef<str>], folder: impl AsRef<Path>) -> Self {
        static OPENED: AtomicUsize = AtomicUsize::new(0);
        let socket = rig.tmp.with_file_name(format!("tmux-{}", OPENED.fetch_add(1, Ordering::Relaxed)));
        let terminal = Self { rig, socket };
        let line = format!("exec {}", shlex::try_join(argv.iter().map(AsRef::as_ref)).unwrap());
        let keep_last_screen = ["start-server", ";", "set", "-g", "remain-on-exit", "on", ";"];
        let session = ["new-session", "-d", "-x", "160", "-y", "50", &line];
        terminal.tmux(&[&keep_last_screen[..], &session].concat()).cwd(folder).run().succeeds();
        terminal
    }

    /// Types one line and presses Enter.
    pub fn submit(&self, line: &str) -> &Self {
        // A busy host would read the text and the Enter at once, so the pause starts only when it has shown the text.
        let last_word = line.split_whitespace().next_back().unwrap_or_default();
        self.type_text(line).wait_for(last_word).enter()
    }

    pub fn type_text(&self, text: &str) -> &Self {
        // tmux reads a final `;` as the end of its own command.
        let text = text.strip_suffix(';').map_or_else(|| text.to_owned(), |start| format!("{start}\\;"));
        self.tmux(&["send-keys", "-l", "--", &text]).run().succeeds();
        self
    }

    /// Sends text of any size as a bracketed paste, without Enter.
    pub fn paste(&self, text: &str) -> &Self {
        self.tmux(&["load-buffer", "-", ";", "paste-buffer", "-p", "-d"]).stdin(text).run().succeeds();
        self
    }

    pub fn enter(&self) -> &Self {
        sleep(PAUSE_BEFORE_ENTER);
        self.key("Enter")
    }

    /// Presses a key by its tmux name: `Escape`, `C-c`, `Up`, `BTab`.
    pub fn key(&self, name: &str) -> &Self {
        self.tmux(&["send-keys", name]).run().succeeds();
        self
    }

    /// The scrollback and the visible screen. A full-screen host such as Claude Code keeps no scrollback.
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]).run().succeeds().stdout.trim_end().to_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> &Self {
        self.wait_until(&format!("the screen shows {text:?}"), || self.screen().contains(text))
    }

    /// Waits for any condition, and fails with the screen in the message.
    #[track_caller]
    pub fn wait_until(&self, what: &str, condition: impl FnMut() -> bool) -> &Self {
        assert!(poll(PATIENCE, condition), "gave up waiting until {what}:\n{}", self.screen());
        self
    }

    fn tmux(&self, args: &[&str]) -> Program {
        self.rig.program([&["tmux", "-u", "-f", "/dev/null", "-S", self.socket.to_str().unwrap()], args].concat())
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]).run();
    }
}
