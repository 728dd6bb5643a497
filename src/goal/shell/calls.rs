//! The commands that a line runs.

use std::collections::HashMap;
use std::rc::Rc;

use super::script::{self, Command, Step, Unreadable};
use super::word::{Piece, Word};
use super::{DEEPEST, file_name, is_in, wrappers};

/// Bounds what variables can expand to in one line.
const MOST_EXPANDED_BYTES: usize = 1 << 20;
const MOST_VALUES: usize = 64;
const LONGEST_FOLDER: usize = 1024;

/// One simple command, without its wrappers. Words are unquoted; globs and unknown variables stay as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub program: String,
    pub arguments: Vec<String>,
    /// Where earlier `cd`s lead, from where the line starts. Empty at first.
    pub folder: String,
}

impl Call {
    /// The call that one simple command's words make, as they are: nothing in them is expanded.
    pub fn of_words(words: &[String]) -> Option<Self> {
        words.first()?;
        let (program, arguments) = words[wrappers::unwrap(words).program..].split_first()?;
        Some(Self { program: program.clone(), arguments: arguments.into(), folder: String::new() })
    }

    /// The program without its folder.
    pub fn name(&self) -> &str {
        file_name(&self.program)
    }
}

/// Every simple command of a line or a script. Empty for what doesn't parse.
pub fn calls(line: &str) -> Vec<Call> {
    Reading::of(line).map(|reading| reading.calls.into_iter().map(|(call, _)| call).collect()).unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Reading {
    /// Each with the programs that it looks for on the `PATH` that the line started with.
    pub calls: Vec<(Call, Vec<String>)>,
    pub functions: Vec<String>,
    /// Why some text inside the line, such as that of `sh -c`, can't be read.
    pub flaw: Option<Unreadable>,
    changed_path: bool,
    expanded_bytes: usize,
}

#[derive(Clone, Default)]
struct Scope {
    folder: String,
    earlier_folders: Rc<Vec<Rc<str>>>,
    /// A loop's variable has several values.
    variables: Rc<HashMap<Rc<str>, Rc<[String]>>>,
}

impl Reading {
    pub fn of(line: &str) -> Result<Self, Unreadable> {
        let mut reading = Self::default();
        reading.follow(script::parse(line)?, Scope::default(), 0);
        Ok(reading)
    }

    fn nested(&mut self, text: &str, scope: Scope, depth: usize) {
        match if depth < DEEPEST { script::parse(text) } else { Err(Unreadable::TooLarge) } {
            Ok(steps) => self.follow(steps, scope, depth + 1),
            Err(flaw) => self.flaw = Some(flaw),
        }
    }

    fn follow(&mut self, steps: Vec<Step>, mut scope: Scope, depth: usize) {
        let mut outer = Vec::new();
        for step in steps {
            match step {
                Step::Command(command) => self.command(&command, &mut scope, depth),
                Step::Expand(word) => drop(self.expand(&word, &scope, depth)),
                Step::Loop(variable, words) => {
                    let values = words.iter().flat_map(|word| self.expand(word, &scope, depth)).collect();
                    Rc::make_mut(&mut scope.variables).insert(variable.into(), values);
                }
                Step::Function(name) => self.functions.push(name),
                Step::Enter => outer.push(scope.clone()),
                Step::Leave => scope = outer.pop().unwrap_or_default(),
                Step::Pipe(_) => {}
            }
        }
    }

    fn command(&mut self, command: &Command, scope: &mut Scope, depth: usize) {
        let assignments: Vec<_> = command.assignments.iter().flat_map(|word| self.expand(word, scope, depth)).collect();
        let words: Vec<_> = command.words.iter().flat_map(|word| self.expand(word, scope, depth)).collect();
        self.changed_path |= assignments.iter().chain(&words).any(|word| word.starts_with("PATH="));
        if words.first().is_none_or(|first| is_in("export local readonly declare", first)) {
            for (name, value) in assignments.iter().chain(&words).filter_map(|word| word.split_once('=')) {
                Rc::make_mut(&mut scope.variables).insert(name.into(), [value.into()].into());
            }
        }
        if words.is_empty() {
            return;
        }
        let found = wrappers::unwrap(&words);
        let on_path = if self.changed_path { &[][..] } else { &found.on_path };
        let call = Call {
            program: words[found.program].clone(),
            arguments: words[found.program + 1..].to_vec(),
            folder: found.folders.iter().fold(scope.folder.clone(), |folder, at| enter(&folder, &words[*at])),
        };
        self.calls.push((call.clone(), on_path.iter().map(|at| words[*at].clone()).collect()));
        if let Some(at) = found.inline_script {
            self.nested(&words[at], Scope { folder: call.folder, ..scope.clone() }, depth);
        } else if call.program == "eval" {
            // Its text is often whole only once it is expanded.
            let flaw = self.flaw.take();
            self.nested(&call.arguments.join(" "), scope.clone(), depth);
            self.flaw = flaw;
        } else {
            scope.change_folder(&call);
        }
    }

    /// What the word stands for, after the commands in it have been noted.
    fn expand(&mut self, word: &Word, scope: &Scope, depth: usize) -> Vec<String> {
        for (_, commands) in &word.substitutions {
            self.nested(commands, scope.clone(), depth);
        }
        let mut texts = vec![String::new()];
        for piece in &word.pieces {
            let (Piece::Text(written) | Piece::Expansion(written)) = piece;
            let values = match piece {
                Piece::Expansion(_) => scope.variables.get(written.trim_matches(['$', '{', '}'])),
                Piece::Text(_) => None,
            };
            let values = values.filter(|values| !values.is_empty() && self.can_afford(&texts, values));
            match values {
                Some(values) => {
                    texts =
                        texts.iter().flat_map(|text| values.iter().map(move |value| text.clone() + value)).collect();
                }
                None => texts.iter_mut().for_each(|text| *text += written),
            }
        }
        if let [Piece::Expansion(_)] = word.pieces[..]
            && word.substitutions.is_empty()
        {
            // An unquoted variable is split into words, as in `RUN="cargo test"; $RUN`.
            let split = |text: &String| match text.contains('$') {
                true => vec![text.clone()],
                false => text.split_whitespace().map(String::from).collect(),
            };
            return texts.iter().flat_map(split).collect();
        }
        texts
    }

    fn can_afford(&mut self, texts: &[String], values: &[String]) -> bool {
        if texts.len() * values.len() > MOST_VALUES {
            return false;
        }
        let size = |words: &[String]| words.iter().map(|word| word.len() + 1).sum::<usize>();
        let cost = size(texts) * values.len() + size(values) * texts.len();
        self.expanded_bytes = self.expanded_bytes.saturating_add(cost);
        self.expanded_bytes <= MOST_EXPANDED_BYTES
    }
}

impl Scope {
    fn change_folder(&mut self, call: &Call) {
        let target = call.arguments.iter().find(|word| *word == "-" || !word.starts_with('-'));
        match (call.program.as_str(), target.map_or("~", String::as_str)) {
            ("popd", _) | ("cd", "-") => {
                self.folder = Rc::make_mut(&mut self.earlier_folders).pop().unwrap_or_default().to_string();
            }
            ("cd" | "pushd", target) => {
                Rc::make_mut(&mut self.earlier_folders).push(self.folder.as_str().into());
                self.folder = enter(&self.folder, target);
                self.folder.truncate(self.folder.floor_char_boundary(LONGEST_FOLDER));
            }
            _ => {}
        }
    }
}

fn enter(folder: &str, target: &str) -> String {
    let path =
        if folder.is_empty() || target.starts_with(['/', '~', '$']) { target } else { &format!("{folder}/{target}") };
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != ".." && !last.contains(['$', '~', '`'])).is_none() {
            parts.push(part);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str) -> String {
        let show = |Call { program, arguments, folder }| {
            let place = if String::is_empty(&folder) { folder } else { format!("{folder}> ") };
            format!("{place}{}", [vec![program], arguments].concat().join(","))
        };
        calls(line).into_iter().map(show).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn commands_are_found_wherever_they_stand() {
        for (line, expected) in [
            (r#"A=1 a 'b c' "d\"e" f\ g *.rs 2>&1 | h && ! i"#, r#"a,b c,d"e,f g,*.rs; h; i"#),
            ("if a; then b; elif c; then d; else e; fi; while f; do g; done", "a; b; c; d; e; f; g"),
            ("case $(a) in x) b;; esac; f() { c; }; [[ -z `d` ]]; e <(g) > $(h)", "a; b; c; d; g; h; e"),
            (r#"a "$(b "$(c ')')")" ${x:-$(d)} '$(no)'"#, "c,); b,$(c ')'); d; a,$(b \"$(c ')')\"),${x:-$(d)},$(no)"),
            ("bash -euo pipefail -c 'a; b' name", "bash,-euo,pipefail,-c,a; b,name; a; b"),
            ("cat <<END\nrm x\nEND\nb # c", "cat; b"),
            ("( (a) ); (case x in x) b;; esac); ((1 + 2))", "a; b"),
            ("a 'unclosed", ""),
        ] {
            assert_eq!(shown(line), expected, "{line}");
        }
    }

    #[test]
    fn wrappers_are_seen_through() {
        for wrapper in [
            "CI=1 timeout -k 5 60s env -u B A=1 nice -n 3",
            "time command exec",
            "xargs -n 1 -I {}",
            "npx --yes -p tool",
            "uv run --with x -- python3.12 -B -W error -m",
            "poetry run",
            "pnpm exec",
            "bundle exec",
        ] {
            assert_eq!(shown(&format!("{wrapper} tool -q")), "tool,-q", "{wrapper}");
        }
        assert_eq!(shown("command -v tool; env; python t.py -m x"), "command,-v,tool; env; python,t.py,-m,x");
    }

    #[test]
    fn a_change_of_folder_lasts_as_it_does_in_the_shell() {
        assert_eq!(shown("(cd a && x); y"), "cd,a; a> x; y");
        assert_eq!(shown("cd ./a/b/; cd ../c; x; cd -; y"), "cd,./a/b/; a/b> cd,../c; a/c> x; a/c> cd,-; a/b> y");
        assert_eq!(shown("env -C a sh -c x; y"), "a> sh,-c,x; a> x; y");
    }

    #[test]
    fn variables_that_the_line_sets_stand_for_their_values() {
        assert_eq!(shown("for t in tests/*.sh b; do sh \"$t\"; done"), "sh,tests/*.sh,b");
        assert_eq!(shown("D=ci; RUN='cargo test'; sh ${D}/t.sh $HOME; $RUN"), "sh,ci/t.sh,$HOME; cargo,test");
    }
}
