//! Follows a call of make or just through the targets that it needs.

use std::collections::BTreeSet;

use super::{MOST_CALLS, MOST_FILES, Walk};
use crate::goal::grader::recipes::{self, Says, Statement, Tool, Used};
use crate::goal::grader::scripts::{operands, option, within};
use crate::goal::shell::Call;
use crate::goal::source::is_in;

/// In the order in which each tool looks for them.
const MAKEFILES: &str = "GNUmakefile makefile Makefile";
const JUSTFILES: &str = "justfile Justfile .justfile JUSTFILE";
const MAKE_OPTIONS: &str = "-C --directory -f --file --makefile -I -o -W";
const CHECKING_TARGETS: &str = "test tests check lint verify ci";
const JUST_OPTIONS: &str = "-f --justfile -d --working-directory";

impl Walk<'_> {
    /// `None` if no rule was found for what the call asks.
    pub(super) fn targets(&mut self, tool: Tool, call: &Call) -> Option<()> {
        let (usual, options) = if tool == Tool::Make { (MAKEFILES, MAKE_OPTIONS) } else { (JUSTFILES, JUST_OPTIONS) };
        let folder = within(&call.folder, option(&call.arguments, "-C --directory").unwrap_or_default())?;
        let named = option(&call.arguments, "-f --file --makefile --justfile").unwrap_or(usual);
        let candidates: Vec<_> = named.split(' ').filter_map(|name| within(&folder, name)).collect();
        let first = candidates.iter().position(|path| (self.read)(path).is_some())?;
        self.reach.scripts.extend(candidates[..first].iter().cloned());
        let file = &candidates[first];
        let (paths, text) = self.with_includes(tool, &folder, file);
        let statements = recipes::statements(tool, &text);

        let mut targets: Vec<String> = operands(&call.arguments, options).into_iter().map(String::from).collect();
        targets.retain(|word| !word.contains('=') && word.parse::<u32>().is_err());
        let default = if targets.is_empty() { recipes::default_target(&statements) } else { None };
        targets.extend(default.clone());
        let is_known = targets.iter().any(|target| self.seen.contains(&(file.clone(), target.clone())));
        let names = self.rules(tool, file, &folder, &statements, targets);

        // A file with such a target's name would make it up to date.
        let stand_ins = names.iter().filter(|name| tool == Tool::Make && is_in(CHECKING_TARGETS, name));
        self.reach.scripts.extend(stand_ins.filter_map(|name| within(&folder, name)));
        for path in paths {
            let unused = Used { tool, names: BTreeSet::new(), default: None };
            let used = self.reach.recipes.entry(path.clone()).or_insert(unused);
            used.names.extend(names.iter().cloned());
            if path == *file && default.is_some() {
                used.default.clone_from(&default);
            }
            self.reach.scripts.insert(path);
        }
        (is_known || !names.is_empty()).then_some(())
    }

    /// Follows the recipes of the targets and of all that they need. Returns the targets and variables on the way.
    fn rules(
        &mut self,
        tool: Tool,
        file: &str,
        folder: &str,
        statements: &[Statement],
        mut targets: Vec<String>,
    ) -> BTreeSet<String> {
        let mut rules = Vec::new();
        for statement in statements {
            let Says::Rule { targets, needs, recipe } = &statement.says else { continue };
            for name in targets {
                rules.push((name, recipes::expand(statements, name, &mut BTreeSet::new()), needs, recipe));
            }
        }
        let mut names = BTreeSet::new();
        while let Some(target) = targets.pop() {
            self.steps += 1;
            if self.steps >= MOST_CALLS || !self.seen.insert((file.into(), target.clone())) {
                continue;
            }
            for (name, _, needs, recipe) in rules.iter().filter(|rule| makes(&rule.1, &target)) {
                names.insert(name.to_string());
                let needs = recipes::expand(statements, needs, &mut names);
                targets.extend(needs.split([' ', '\t', '(', ')']).filter(|need| !need.is_empty()).map(String::from));
                // Each line has a shell of its own, unless the recipe is a script.
                let is_script = tool == Tool::Just && recipe.iter().any(|line| line.starts_with("#!"));
                for line in if is_script { vec![recipe.join("\n")] } else { recipe.to_vec() } {
                    let line = recipes::expand(statements, &line, &mut names);
                    self.line(line.trim_start_matches(['@', '-', '+']), folder, None);
                }
            }
        }
        names
    }

    /// The file and those that it includes, present or not, and their texts as one.
    fn with_includes(&self, tool: Tool, folder: &str, first: &str) -> (Vec<String>, String) {
        let mut paths = vec![first.to_owned()];
        let mut whole = String::new();
        let mut next = 0;
        while next < paths.len().min(MOST_FILES) {
            let text = (self.read)(&paths[next]).unwrap_or_default();
            next += 1;
            let statements = recipes::statements(tool, &text);
            for statement in &statements {
                let Says::Directive(line) = &statement.says else { continue };
                let Some((_, files)) = line.split_once("include ").or(line.split_once("import ")) else { continue };
                let files = recipes::expand(&statements, files, &mut BTreeSet::new());
                for path in
                    files.split_whitespace().filter_map(|file| within(folder, file.trim_matches(['"', '\'', ')'])))
                {
                    let found = if path.contains('*') { (self.list)(&path) } else { vec![path] };
                    let new: Vec<_> = found.into_iter().filter(|path| !paths.contains(path)).collect();
                    paths.extend(new);
                }
            }
            whole.push_str(&text);
            whole.push('\n');
        }
        (paths, whole)
    }
}

/// Whether a rule for `names`, which may be patterns such as `test-%`, is one for `target`.
fn makes(names: &str, target: &str) -> bool {
    names.split_whitespace().any(|name| match name.split_once('%') {
        Some((start, end)) => name != "%" && target.starts_with(start) && target.ends_with(end),
        None => name == target,
    })
}
