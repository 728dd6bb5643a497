//! What a message in the middle of a goal means.

use super::command;
use super::pause::{Halt, Reason};
use super::text;

/// Opens every prompt of ours, since hosts hand those back as if the user had typed them.
pub const MARK: &str = "[goal-state]";

const COUNTED: usize = 3;

const HOLDS: &str = "stop|wait|hold on|hang on|hold up|pause|halt|one moment|one sec|one second|just a sec|\
    just a second|just a moment|wait a sec|wait a second|wait a minute|wait a moment|stop it|stop now|stop here|\
    stop for now|please|等等|等一下|等下|等一等|稍等|稍等一下|停|停下|停下来|停一下|停止|暂停|暂停一下|先停|先停下|先停一下|先暂停|先等等|打住";
const SUBJECT_CHANGES: &str = "different question|different topic|another question|separate question|new question|\
    new topic|side question|unrelated question|change of subject|change of topic|changing topic|\
    changing the subject|switching topics|on another note|on a different note|on an unrelated note|先帮我|换个话题|\
    换个问题|换一个问题|另一个问题|另外一个问题|问个别的|问个其他|题外话|插一句|插个问题|无关的问题";
/// These change the subject only before punctuation: "unrelated tests fail too" is steering.
const SUBJECT_LABELS: &str = "unrelated|off topic|off-topic|something else|new task";
const STOP_REQUESTS: &str = "stop the goal|pause the goal|cancel the goal|end the goal|stop this goal|\
    pause this goal|停止目标|暂停目标|取消目标|停掉目标";
const QUALIFIERS: &str = "not|dont|don|never|when|if|once|after|until|unless|before|how|why";

/// Whether a person wrote this to the worker: not a command, a wake-up, a notification or our own prompt.
pub fn is_from_user(prompt: &str) -> bool {
    let prompt = prompt.trim_start();
    let automatic = [MARK, "<task-notification>", "/loop ", "Stop hook feedback:"];
    !prompt.is_empty()
        && command::arguments(prompt).is_none()
        && !automatic.iter().any(|opening| prompt.starts_with(opening))
}

/// The messages that bear on the next turn.
pub fn counted(messages: &[String]) -> &[String] {
    &messages[messages.len().saturating_sub(COUNTED)..]
}

/// The pause that a message calls for whatever the worker would make of it.
pub fn topic_change(message: &str) -> Option<Halt> {
    let lower = text::head(message.trim(), 400).to_lowercase();
    let mut rest = skip_punctuation(&lower);
    let mut held = false;
    while let Some((hold, after)) = opening(rest, HOLDS) {
        held |= hold != "please";
        rest = skip_punctuation(after);
    }
    let labelled = opening(rest, SUBJECT_LABELS)
        .is_some_and(|(_, after)| !after.trim_start_matches(' ').starts_with(char::is_alphanumeric));
    let pauses =
        (held && rest.is_empty()) || labelled || opening(rest, SUBJECT_CHANGES).is_some() || asks_to_stop(&lower);
    pauses.then(|| Reason::TopicChange.because(format!("you wrote \"{}\"", text::excerpt(message, 80))))
}

fn asks_to_stop(message: &str) -> bool {
    let qualified = message.contains(['不', '别', '后', '如', '?', '？'])
        || message.split(|c: char| !c.is_alphabetic()).any(|word| QUALIFIERS.split('|').any(|known| known == word));
    !qualified && STOP_REQUESTS.split('|').any(|request| message.contains(request))
}

fn skip_punctuation(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// The longest of `phrases` that opens the text as whole words, and what follows it.
fn opening<'a>(text: &'a str, phrases: &'static str) -> Option<(&'static str, &'a str)> {
    let opens = |phrase: &'static str| {
        let after = text.strip_prefix(phrase)?;
        (!phrase.is_ascii() || !after.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some((phrase, after))
    };
    phrases.split('|').filter_map(opens).max_by_key(|(phrase, _)| phrase.len())
}
