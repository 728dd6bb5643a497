//! Who or what is behind a prompt. The wrappers are Claude Code's, which the other hosts copy or never send.

use super::signal::Queued;
use crate::goal::command::Command;
use crate::goal::live::guard::Scheduled;
use crate::goal::message::MARK;
use crate::goal::text;

const NOTIFICATION: &str = "<task-notification>";
const LOOP: &str = "/loop ";
/// What Claude Code says to its model when it goes on by itself.
const RESTART: &str = "Your claude.ai usage limit has reset.";

#[derive(Clone, Debug)]
pub struct Prompt {
    /// As the host sent it.
    pub text: String,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The goal command, with these arguments.
    Command(String),
    /// A person wrote it to the worker.
    User,
    /// A notification or a scheduled wake-up.
    Host,
    /// The host goes on by itself after a usage limit.
    Restart,
    /// A brief of ours that the host hands back.
    Ours,
}

impl Prompt {
    pub fn new(text: String) -> Self {
        Self { source: source(&text), text }
    }
}

pub fn source(prompt: &str) -> Source {
    if let Some(arguments) = command_arguments(prompt) {
        return Source::Command(arguments.into());
    }
    let prompt = prompt.trim_start();
    if prompt.starts_with(RESTART) {
        return Source::Restart;
    }
    let automatic = [MARK, NOTIFICATION, LOOP, "Stop hook feedback:"];
    if !prompt.is_empty() && !automatic.iter().any(|opening| prompt.starts_with(opening)) {
        Source::User
    } else if prompt.contains(MARK) {
        Source::Ours
    } else {
        Source::Host
    }
}

/// A background hook's text comes back as a notification that names no task.
pub(super) fn is_our_wake_up(prompt: &str) -> bool {
    let opening = prompt.strip_prefix(NOTIFICATION).and_then(|rest| rest.split_once(MARK));
    opening.is_some_and(|(opening, _)| !opening.contains("<task-id>"))
}

pub(super) fn scheduled(prompt: &str) -> Scheduled {
    let arguments = command_arguments(prompt.trim_start().trim_start_matches(LOOP.trim_end()));
    arguments.map_or(Scheduled::Other, |arguments| Scheduled::Command(arguments.into()))
}

pub(super) fn queued(input: &str) -> Queued {
    let stops = |arguments: &str| matches!(Command::parse(arguments, &|_| false), Ok(Command::Pause | Command::Clear));
    match source(input) {
        Source::Command(arguments) if stops(&arguments) => Queued::Stop,
        _ if input.starts_with('/') => Queued::Command,
        Source::User => Queued::Message,
        _ if input.starts_with(NOTIFICATION) => Queued::Notification,
        _ => Queued::Other,
    }
}

/// What follows `/goal`, or a host's other spelling of it, if the prompt is that command.
pub fn command_arguments(prompt: &str) -> Option<&str> {
    // Typing the command and then pasting a line that starts with it gives it twice.
    std::iter::successors(after_command(prompt), |rest| after_command(rest)).take(3).last()
}

fn after_command(prompt: &str) -> Option<&str> {
    let prompt = unwrap_paste(prompt.trim_start());
    let rest = ["/goal", "$goal", "/skill:goal"].iter().find_map(|name| text::after(prompt, name))?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| unwrap_paste(rest.trim_start()))
}

/// Claude Code wraps a long paste in a tag, and then no longer takes it for a command.
fn unwrap_paste(prompt: &str) -> &str {
    let inner = || {
        let (attributes, rest) = prompt.strip_prefix("<pasted_content")?.split_once('>')?;
        let inner = rest.trim_end().strip_suffix('>')?.strip_suffix(attributes)?.strip_suffix("</pasted_content")?;
        Some(inner.trim())
    };
    inner().unwrap_or(prompt)
}
