//! Which commands may be taken from prose, and where one that has no backticks ends.

use super::Project;
use super::words::{self, CODE, Word};
use crate::goal::shell::tools::{self, Purpose};
use crate::goal::shell::{self, Call, is_in};

const LONGEST: usize = 300;
const MOST_WORDS: usize = 16;

/// The words that may stand before the program. None of them names something else to install or load.
const LAUNCHERS: &str = "npx bunx pnpm yarn bundle exec uv poetry pipenv pdm hatch run python python3 -m -B";
const VARIABLES: &str = "CI NODE_ENV RAILS_ENV RUST_BACKTRACE RUST_LOG PYTHONPATH CGO_ENABLED TZ NO_COLOR";
/// Options by which a known program runs other code, or empties a folder.
const RISKY_OPTIONS: &str = "--eval --print --import --require --loader --experimental-loader --node-options --shell \
    --script-shell --basetemp --init-script --command --exec -exec -toolexec -vettool -ldflags --registry --userconfig";
/// English goes on with these, so they are no argument.
const PROSE: &str = "pass passes passing is are should must and or then to with without until exits succeeds the a \
    reports returns shows gives runs completes finishes has stays remains works produces exit please";

/// Whether a command that is read can start with this word.
pub fn can_start(word: &str) -> bool {
    let word = word.rsplit('/').next().unwrap_or(word);
    let is_launcher = matches!(word, "cd" | "npx" | "bunx" | "bundle" | "pipenv" | "pdm");
    is_launcher || tools::is_program(word) || word.split_once('=').is_some_and(|(name, _)| !name.starts_with('-'))
}

/// What each part of `line` is for, if every part is a known call that does only that, and stays in the worktree.
pub fn purposes(line: &str) -> Option<Vec<Purpose>> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_./:=,@+*'\"".contains(letter);
    if line.len() > LONGEST || !line.split("&&").all(|part| part.chars().all(is_plain)) {
        return None;
    }
    let mut purposes = Vec::new();
    for part in line.split("&&") {
        let words = shlex::split(part).filter(|words| !words.iter().any(|word| leaves_the_worktree(word)))?;
        if !matches!(&words[..], [cd, folder] if cd == "cd" && folder != "-") {
            purposes.push(purpose(&words)?);
        }
    }
    (!purposes.is_empty()).then_some(purposes)
}

fn purpose(words: &[String]) -> Option<Purpose> {
    let is_setting = |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_in(VARIABLES, name));
    let words = &words[words.iter().take_while(is_setting).count()..];
    let call = Call::of_words(words)?;
    let launchers = &words[..words.len() - call.arguments.len() - 1];
    let is_launcher = |word: &String| is_in(LAUNCHERS, word.trim_start_matches(".venv/bin/"));
    if !launchers.iter().all(is_launcher) || call.program.contains(['@', '=']) {
        return None;
    }
    let is_risky = |word: &String| {
        let name = word.split('=').next().unwrap_or(word);
        is_in(RISKY_OPTIONS, name)
            || match call.name() {
                "node" | "tsx" => is_in("-e -p -r", name),
                "cargo" => name == "--config",
                "make" | "gmake" | "just" => word.contains('=') && !word.starts_with("--") || word.starts_with("-E"),
                _ => false,
            }
    };
    if call.arguments.iter().any(is_risky) { None } else { tools::purpose(&call) }
}

fn leaves_the_worktree(word: &str) -> bool {
    let value = word.strip_prefix('-').map_or(word, |option| option.trim_start_matches(char::is_alphabetic));
    word.contains("://")
        || value.split('=').any(|path| path.starts_with('/') || path.split('/').any(|name| name == ".."))
}

/// The shell's own reading of a line that [`purposes`] accepts must have no part beside those.
pub fn is_read_alike_by_the_shell(line: &str) -> bool {
    shell::calls(line).len() == line.split("&&").count()
}

/// How many of `words` make up a known command that is written without backticks.
pub fn length(objective: &str, before: &[Word], words: &[Word], project: &dyn Project) -> Option<usize> {
    let is_shell = |word: &&Word| word.means != CODE && word.text.is_ascii() && !word.is_pause() && !word.is(PROSE);
    let run = &words[..words.iter().take(MOST_WORDS).take_while(is_shell).count()];
    let is_known = |length: &usize| purposes(words::source(objective, &run[..*length])).is_some();
    let mut length = (1..=run.len().min(6)).find(is_known)?;
    if words::starts_with(run, "make just") {
        // In "make tests pass" and "just build it" they are English.
        let is_noun = words::ends_with(before, "run running make until with by")
            || words::starts_with(&words[run.len()..], "passes succeeds exits is should must")
            || words.get(run.len()).is_some_and(Word::is_chinese);
        if !is_noun || run.len() < 2 {
            return None;
        }
        length = length.max(2);
    }
    // In "fix the pytest fixtures" and "the pytest tests", what follows is English, even if a folder has that name.
    let takes_paths = !words::ends_with(before, "the our fix") && !words::starts_with(&run[length..], "tests test");
    while let Some(word) = run.get(length) {
        let previous = run[length - 1].text;
        let is_value = previous.starts_with('-') && !previous.contains('=') && !word.is("clean green after before in");
        let is_value = is_value || (previous, word.text) == ("vitest", "run");
        if word.text == "&&" {
            return Some(
                length
                    + 1
                    + self::length(objective, &[], words::first(&words[length + 1..], MOST_WORDS - length), project)?,
            );
        } else if !(is_value
            || word.text.starts_with('-')
            || word.text.contains(['/', '.', ':', '=', '_'])
            || takes_paths && project.has(word.text))
        {
            break;
        }
        length += 1;
    }
    Some(length)
}
