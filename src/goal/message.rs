//! What a message in the middle of a goal means.

use super::pause::{Halt, Reason};
use super::text;

/// Opens every prompt of ours, since hosts hand those back as if the user had typed them.
pub const MARK: &str = "[goal-state]";

const COUNTED: usize = 3;

const WAIT_PHRASES: &str = "stop|wait|hold on|hang on|hold up|pause|halt|one moment|one sec|one second|just a sec|\
    just a second|just a moment|wait a sec|wait a second|wait a minute|wait a moment|stop it|stop now|stop here|\
    stop for now|等等|等一下|等下|等一等|稍等|稍等一下|停|停下|停下来|停一下|停止|暂停|暂停一下|先停|先停下|先停一下|先暂停|先等等|打住";
/// These may stand around such a phrase, and say nothing by themselves.
const FILLERS: &str = "please|pls|ok|okay|hey|oh|no|sorry|actually|请|吧|啊|哎";
const SUBJECT_CHANGES: &str = "different question|different topic|another question|separate question|\
    side question|unrelated question|change of subject|change of topic|changing topic|\
    changing the subject|switching topics|on another note|on a different note|on an unrelated note|先帮我|换个话题|\
    换个问题|换一个问题|另一个问题|另外一个问题|问个别的|问个其他|题外话|插一句|插个问题|无关的问题";
/// These change the subject only before punctuation: "unrelated tests fail too" is steering.
const SUBJECT_LABELS: &str = "unrelated|off topic|off-topic|something else|new task|new question|new topic";
const CLAUSE_ENDS: [char; 14] = [']', ':', '：', ',', '，', '.', '。', ';', '!', '！', '—', '–', ')', '\n'];
const STOP_REQUESTS: &str = "stop the goal|pause the goal|cancel the goal|end the goal|stop this goal|\
    pause this goal|停止目标|暂停目标|取消目标|停掉目标";
/// What may follow such a request in its clause: "stop the goal file from growing" is steering.
const REQUEST_ENDS: &str = "now|here|please|for|and|then|吧";
const QUALIFIERS: &str = "not|dont|don|never|when|if|once|after|until|unless|before|how|why";

/// The messages that bear on the next turn.
pub fn counted(messages: &[String]) -> &[String] {
    &messages[messages.len().saturating_sub(COUNTED)..]
}

/// The pause that a message calls for whatever the worker would make of it.
pub fn topic_change(message: &str) -> Option<Halt> {
    let lower = text::head(message.trim(), 400).to_lowercase();
    let mut rest = skip_punctuation(&lower);
    let mut says_wait = false;
    while let Some(after) = opening(rest, WAIT_PHRASES).inspect(|_| says_wait = true).or_else(|| opening(rest, FILLERS))
    {
        rest = skip_punctuation(after);
    }
    let labelled = opening(rest, SUBJECT_LABELS).is_some_and(|after| ends_clause(after.trim_start_matches('*')));
    let pauses =
        (says_wait && rest.is_empty()) || labelled || opening(rest, SUBJECT_CHANGES).is_some() || asks_to_stop(&lower);
    pauses.then(|| Reason::TopicChange.because(format!("you wrote \"{}\"", text::excerpt(message, 80))))
}

fn asks_to_stop(message: &str) -> bool {
    let qualified = message.contains(['不', '别', '后', '如', '?', '？'])
        || message.split(|c: char| !c.is_alphabetic()).any(|word| QUALIFIERS.split('|').any(|known| known == word));
    let stands_alone = |(at, request): (usize, &str)| {
        let after = &message[at + request.len()..];
        !message[..at].ends_with(|c: char| c.is_ascii_alphabetic())
            && (ends_clause(after) || opening(after.trim_start(), REQUEST_ENDS).is_some())
    };
    !qualified && STOP_REQUESTS.split('|').flat_map(|request| message.match_indices(request)).any(stands_alone)
}

fn ends_clause(rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    rest.is_empty() || rest.starts_with(CLAUSE_ENDS) || rest.starts_with("- ") || rest.starts_with("-- ")
}

fn skip_punctuation(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// What follows the longest of `phrases` that opens the text as whole words.
fn opening<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    let opens = |phrase: &str| {
        let after = text.strip_prefix(phrase)?;
        (!phrase.is_ascii() || !after.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(after)
    };
    phrases.split('|').filter_map(opens).min_by_key(|after| after.len())
}
