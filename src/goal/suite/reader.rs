//! Reading output line by line, for all runners at once.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexSet, RegexSetBuilder};

use super::Suite;
use super::runners::{PARTS, RUNNERS, Says};
use super::tally::Tally;
use crate::goal::secrets;

const LONGEST_NAME: usize = 300;

struct Rule {
    runner: usize,
    says: Says,
    pattern: String,
    /// Compiled when a line first fits.
    groups: OnceLock<Regex>,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |runner: usize, (says, pattern): &(Says, &str)| {
        let pattern = PARTS.iter().fold(pattern.to_string(), |pattern, (name, part)| pattern.replace(name, part));
        Rule { runner, says: *says, pattern: format!("(?-u)^(?:{pattern})$"), groups: OnceLock::new() }
    };
    let rows = RUNNERS.iter().enumerate();
    rows.flat_map(|(index, runner)| runner.lines.iter().map(move |line| rule(index, line))).collect()
});

/// One pass over a line says which rules fit it.
static ALL: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSetBuilder::new(RULES.iter().map(|rule| &rule.pattern)).build().expect("the table's patterns are valid")
});

/// Takes any amount of output in bounded memory.
pub struct Reader {
    /// One for each row of the table.
    tallies: Vec<Tally>,
}

impl Default for Reader {
    fn default() -> Self {
        Self { tallies: RUNNERS.iter().map(|_| Tally::default()).collect() }
    }
}

impl Reader {
    /// `line` has no colour codes.
    pub fn read(&mut self, line: &str) {
        let line = line.trim_end().as_bytes();
        if line.len() < 2 || !ALL.is_match(line) {
            return;
        }
        let mut heard_by = None;
        for rule in ALL.matches(line).iter().map(|index| &RULES[index]) {
            if heard_by.replace(rule.runner) == Some(rule.runner) {
                continue;
            }
            let regex = rule.groups.get_or_init(|| Regex::new(&rule.pattern).expect("it is part of the set"));
            let Some(groups) = regex.captures(line) else { continue };
            let text = |group: &str| groups.name(group).map(|found| String::from_utf8_lossy(found.as_bytes()));
            let name = text("name").map(|name| {
                let mut name = text("group").map_or_else(|| name.to_string(), |group| format!("{group}::{name}"));
                name = secrets::mask(&name).into();
                name.truncate(name.floor_char_boundary(LONGEST_NAME));
                name
            });
            self.tallies[rule.runner].hear(rule.says, name, text("counts").as_deref());
        }
    }

    /// Takes over from `fuller` the runners that it heard, since `self` may have seen an excerpt of the same runs.
    pub fn prefer(&mut self, fuller: Self) {
        for (own, other) in self.tallies.iter_mut().zip(fuller.tallies) {
            if other.spoke {
                *own = other;
            }
        }
    }

    /// `None` if no known runner spoke. Several runs add up.
    pub fn finish(self) -> Option<Suite> {
        let spoken: Vec<_> = RUNNERS.iter().zip(self.tallies).filter(|(_, tally)| tally.spoke).collect();
        let names: Vec<_> = spoken.iter().map(|(runner, _)| runner.name).collect();
        let own = spoken.into_iter().filter(|(runner, _)| !names.contains(&runner.yields_to));
        own.map(|(runner, tally)| tally.finish(runner)).reduce(Suite::and)
    }
}
