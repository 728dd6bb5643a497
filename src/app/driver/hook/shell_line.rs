//! Finding calls of our binary in a line that the worker is about to run.

/// Words that may stand before the program in a shell command.
const PREFIXES: [&str; 12] =
    ["env", "command", "exec", "nohup", "time", "timeout", "if", "then", "else", "do", "!", "{"];

/// The subcommand of each call of our binary that a shell line plainly makes.
pub(super) fn subcommands(line: &str) -> impl Iterator<Item = String> {
    let script = line.split("<<").next().filter(|script| script.contains("goal-state")).unwrap_or_default();
    // Inside quotes this changes only text that is no call anyway.
    let script = script.replace("\\\n", " ").replace([';', '&', '|', '(', ')', '\n'], "\n;\n");
    let words: Vec<_> = shlex::Shlex::new(&script).collect();
    words.split(|word| word == ";").filter_map(subcommand).collect::<Vec<_>>().into_iter()
}

fn subcommand(call: &[String]) -> Option<String> {
    let is_prefix = |word: &&String| {
        PREFIXES.contains(&word.as_str()) || word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let mut words = call.iter().skip_while(is_prefix);
    words.next().filter(|program| program.rsplit('/').next() == Some("goal-state"))?;
    loop {
        match words.next()?.as_str() {
            "-C" | "--thread" => drop(words.next()),
            flag if flag.starts_with('-') => {}
            verb => return Some(verb.to_owned()),
        }
    }
}
