//! The whole terminal, taken for the board and given back however the program ends.

use std::io::{self, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::layout::Rect;

pub struct Screen {
    /// Its own drop panics once the terminal is gone.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>,
    shown: Buffer,
    events: Receiver<Event>,
}

impl Screen {
    pub fn is_available() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && super::env::var("TERM").as_deref() != Some("dumb")
    }

    pub fn open() -> io::Result<Self> {
        let terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?);
        let (sender, events) = mpsc::channel();
        let screen = Self { terminal, shown: Buffer::default(), events };
        // Restore the terminal before a panic prints, or its message would vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Pasted text must not act as keys. Not every terminal can tell the two apart.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        // On a thread of its own, since a read of a terminal that has hung up never returns.
        std::thread::spawn(move || while event::read().is_ok_and(|event| sender.send(event).is_ok()) {});
        Ok(screen)
    }

    /// Writes nothing if the picture is the one on show.
    pub fn show(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let (width, height) = terminal::size()?;
        let mut picture = Buffer::empty(Rect::new(0, 0, width, height));
        draw(&mut picture);
        if picture != self.shown {
            self.terminal.draw(|frame| {
                // A resize in between brings an event, and with it a new picture.
                if frame.area() == picture.area {
                    frame.buffer_mut().clone_from(&picture);
                    self.shown = picture;
                }
            })?;
        }
        Ok(())
    }

    pub fn next_event(&mut self, patience: Duration) -> io::Result<Option<Event>> {
        match self.events.recv_timeout(patience) {
            Ok(event) => {
                if event.is_resize() {
                    self.shown = Buffer::default();
                    let size = self.terminal.size()?;
                    self.terminal.resize(size.into())?;
                }
                Ok(Some(event))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("the keyboard cannot be read")),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    // Leaving the alternate screen twice would put the cursor back over a panic's message.
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
    }
}

/// Whether the pipe's reader or the terminal has gone, found out without writing.
#[cfg(unix)]
pub fn stdout_is_closed() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}

#[cfg(not(unix))]
pub fn stdout_is_closed() -> bool {
    false
}
