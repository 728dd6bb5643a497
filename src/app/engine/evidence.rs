//! The work as the judge gets to see it.

use std::collections::HashMap;

use super::graders::{Edit, Edits};
use super::work::WorkView;
use crate::goal::change::How;
use crate::goal::decide::Facts;
use crate::goal::{Goal, grader, spec};
use crate::prompt::packet::{Evidence, FileDiff, ToolLog};
use crate::sys::patch;

/// No packet has room for the diffs of more files than this.
const MOST_DIFFS: usize = 400;
const INDENTED_LANGUAGES: [&str; 6] = [".py", ".pyi", ".yml", ".yaml", ".mk", "Makefile"];

pub(super) fn collect(goal: &Goal, view: &WorkView, edits: &Edits, facts: &Facts, tools: ToolLog) -> Evidence {
    let doubts = facts.scrutiny.iter().flat_map(|scrutiny| &scrutiny.doubts);
    let doubted: Vec<_> = doubts.flat_map(|doubt| &doubt.about).collect();
    let mut files: Vec<_> = edits.files.iter().collect();
    files.sort_by_cached_key(|edit| {
        let path = &edit.change.path;
        let is_generated = grader::is_vendored(path) || grader::is_lockfile(path);
        let is_old_grader = edit.role.is_some() && edit.change.how != How::Added;
        (!doubted.contains(&path), is_generated, !is_old_grader, edit.role.is_none())
    });
    let deleted = files.iter().filter(|edit| edit.change.how == How::Deleted);
    let deleted: HashMap<_, _> =
        deleted.filter_map(|edit| Some((edit.before.as_deref()?, &edit.change.path))).collect();
    let diff = |(index, edit): (usize, &&Edit)| {
        let hunks = match edit.after.as_deref().and_then(|text| deleted.get(text)) {
            Some(source) if edit.change.how == How::Added => {
                Some(format!("(the same content as the deleted {source})"))
            }
            _ if index < MOST_DIFFS => Some(hunks(edit)),
            _ => None,
        };
        FileDiff { change: edit.change.clone(), role: edit.role, hunks }
    };
    let read = |path: &str| view.original_text(path);
    let named = spec::named_in(goal.objective.as_str(), &read).into_iter();
    Evidence {
        diffs: view.now.as_ref().map(|_| files.iter().enumerate().map(diff).collect()),
        specifications: named.filter_map(|path| Some((path.clone(), read(&path)?))).collect(),
        tools,
    }
}

fn hunks(Edit { change, before, after, .. }: &Edit) -> String {
    if (before.is_none() && change.how != How::Added) || (after.is_none() && change.how != How::Deleted) {
        return "(binary, or too large to show)".into();
    }
    let keeps_indentation = INDENTED_LANGUAGES.iter().any(|ending| change.path.ends_with(ending));
    let hunks =
        patch::hunks(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default(), keeps_indentation);
    match change.how {
        _ if !hunks.is_empty() => hunks,
        How::Changed => "(only white space or its mode changed)".into(),
        How::Added | How::Deleted => "(empty)".into(),
    }
}
