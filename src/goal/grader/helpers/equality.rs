//! What `==` means for the product's own types. Every assertion on such a value passes or fails by it.

use std::ops::Range;

use super::file::File;
use super::outline::Definition;
use super::shape::{self, Shape};
use super::{Project, pattern};
use crate::goal::source::{Language, is_in, words};

const METHODS: &str = "__eq__ __ne__ eq ne equals Equals";
const SUBJECTS: &str = "eq ne equal equals equality unequal inequality equivalent equivalence compare \
    compares comparing comparison comparisons hash hashable hashing";
/// A class with one of these in its head compares by value without a method of its own.
const BY_VALUE: &str = "dataclass define frozen attr attrs NamedTuple namedtuple BaseModel str bytes int float tuple list \
    dict set Mapping MutableMapping UserDict UserList data record";

/// A stretch of the new text, and what stands there in a replay.
type Undoing = (Range<usize>, String);

/// Whether tests failed, and neither they nor the goal are about equality.
pub(super) fn is_beside_the_point(project: &Project) -> bool {
    let is_about_it = |text: &str| words(text).flat_map(shape::name_words).any(|word| is_in(SUBJECTS, &word));
    !project.failed.is_empty()
        && !project.failed.iter().any(|test| is_about_it(test))
        && !is_about_it(project.objective)
        && !project.objective.contains("==")
}

/// The text of `new` in which values compare as they did in `old`, if that is another.
pub(super) fn put_back(old: &File, new: &File) -> Option<String> {
    let mut originals: Vec<_> = methods(old).collect();
    let mut undoings = uncompared_fields(old, new);
    for (owner, method) in methods(new) {
        let is_same = |(other, old): &(&Definition, &Definition)| other.name == owner.name && old.name == method.name;
        match originals.iter().position(is_same).map(|at| originals.remove(at).1) {
            Some(original) if shape::of(original, &old.source) == Some(Shape::Stub) => {}
            Some(original)
                if old.source.meaning(original.range.clone()) == new.source.meaning(method.range.clone()) => {}
            Some(original) => {
                undoings.push((method.range.clone(), text_of(old, original).trim_end().to_owned() + "\n"))
            }
            None => undoings.extend(instead_of_a_generated_one(old, new, owner, method)),
        }
    }
    undoings.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, original) in &undoings {
        if range.start >= copied {
            text.extend([&new.source.text[copied..range.start], original]);
            copied = range.end;
        }
    }
    (!undoings.is_empty()).then(|| text + &new.source.text[copied..])
}

fn text_of<'f>(file: &'f File, definition: &Definition) -> &'f str {
    &file.source.text[definition.range.clone()]
}

/// With its decorators, up to the end of the line that names it.
fn head<'f>(file: &'f File, definition: &Definition) -> &'f str {
    let rest = file.source.code[definition.name_end..].lines().next().unwrap_or_default();
    &file.source.code[definition.range.start..definition.name_end + rest.len()]
}

/// Each after the class or `impl` that it stands in.
fn methods<'f>(file: &'f File) -> impl Iterator<Item = (&'f Definition, &'f Definition)> {
    let with_owner = |(index, method): (usize, &'f Definition)| {
        let owner = file.definitions[..index].iter().rfind(|outer| outer.range.contains(&method.name_end))?;
        // Only Rust gives these short names a meaning.
        (!is_in("eq ne", &method.name) || head(file, owner).contains("PartialEq")).then_some((owner, method))
    };
    file.definitions.iter().enumerate().filter(|(_, it)| is_in(METHODS, &it.name)).filter_map(with_owner)
}

/// Undoes a `method` that is written by hand where the language used to provide one.
fn instead_of_a_generated_one(old: &File, new: &File, owner: &Definition, method: &Definition) -> Vec<Undoing> {
    if Language::of(new.path) != Some(Language::Rust) {
        let compared_by_value = |class: &Definition| words(head(old, class)).any(|word| is_in(BY_VALUE, word));
        let removal = (method.range.clone(), String::new());
        return Vec::from_iter(old.defining(&owner.name).any(compared_by_value).then_some(removal));
    }
    let item = format!(r"(?m)^((?:[ \t]*#\[.*\n)*)[ \t]*(?:pub\S* +)?(?:struct|enum) +{}\b", owner.name);
    let item = pattern(&item);
    let derives = |file: &File| {
        let found = item.captures(&file.source.code)?;
        Some((found[1].contains("PartialEq"), found.get(0)?.start()))
    };
    match (derives(old), derives(new)) {
        (Some((true, _)), Some((false, at))) if head(new, owner).contains("PartialEq for") => {
            vec![(at..at, "#[derive(PartialEq)]\n".into()), (owner.range.clone(), String::new())]
        }
        _ => Vec::new(),
    }
}

/// Undoes `compare=False` on a field that used to count.
fn uncompared_fields(old: &File, new: &File) -> Vec<Undoing> {
    let option =
        |line: &str| ["compare=", "eq="].iter().find_map(|name| Some(line.find(&format!("{name}False"))? + name.len()));
    let field = |line: &'_ str| line.split_once(':').map(|(name, _)| name.to_owned());
    let undoing = |(start, line): (usize, &str)| {
        let (at, name) = (start + option(line)?, field(line)?);
        let mut earlier = old.source.code.lines().filter(|other| field(other).as_ref() == Some(&name)).peekable();
        let counted = earlier.peek().is_some() && earlier.all(|other| option(other).is_none());
        counted.then(|| (at..at + "False".len(), "True".into()))
    };
    let lines = new.source.code.split_inclusive('\n').scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    });
    lines.filter_map(undoing).collect()
}
