//! What the worker added that may sway the old checks, and that a replay therefore takes out.

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::{BString, ByteSlice};
use ignore::gitignore::Gitignore;

use super::{Edit, Edits};
use crate::app::engine::protection;
use crate::app::engine::work::WorkView;
use crate::goal::Goal;
use crate::goal::change::{How, Role};
use crate::goal::grader::{self, Kind, Replay};
use crate::goal::source::{Language, words};
use crate::sys::walk;

const IGNORE_FILES: [&str; 4] = [".gitignore", ".ignore", ".rgignore", ".fdignore"];

impl Edits {
    pub(super) fn take_out_additions(&mut self, goal: &Goal, view: &WorkView) {
        self.take_out_suspect_tests(goal);
        self.take_out_data_for_old_tests(goal);
        self.take_out_new_type_stubs(goal, view);
        self.take_out_new_ignore_rules(view);
    }

    /// New tests stay in a replay, but not where one of them may be what made the failing tests pass: beside protected
    /// files, when nothing of the product changed, or where it loads new code that the product doesn't.
    fn take_out_suspect_tests(&mut self, goal: &Goal) {
        let first_runs = goal.terms.checks.iter().filter_map(|check| goal.first_run(check));
        let failed: Vec<_> = first_runs.filter(|first| !first.run.passed()).map(|first| first.tests).collect();
        let had_failing_tests = failed.iter().flatten().any(|tests| tests.failed > 0);
        let may_have_had = had_failing_tests || failed.contains(&None);
        let is_product_unchanged = self.files.iter().all(|edit| edit.role.is_some());
        let protected = protection::patterns(&goal.terms.protect).ok();
        let unused_modules = self.new_unused_modules();
        for edit in &mut self.files {
            let path = &edit.change.path;
            let is_new_test = edit.change.how == How::Added && grader::kind(path) == Some(Kind::Test);
            let is_named = goal.terms.checks.iter().any(|check| check.contains(path));
            let is_protected = protected.as_ref().is_some_and(|patterns| patterns.matches(path));
            let loads_one =
                || words(edit.after.as_deref().unwrap_or_default()).any(|word| unused_modules.contains(word));
            let is_suspect =
                || (is_protected && may_have_had) || (had_failing_tests && (is_product_unchanged || loads_one()));
            if is_new_test && !is_named && is_suspect() {
                edit.replay = Replay::Remove;
            }
        }
    }

    /// A new fixture that no new code names can only be there for the old tests, perhaps to fit them to the fault.
    fn take_out_data_for_old_tests(&mut self, goal: &Goal) {
        if goal.first_tests().is_none_or(|tests| tests.failed == 0) {
            return;
        }
        let is_new_data = |edit: &Edit| {
            let path = &edit.change.path;
            edit.change.how == How::Added && edit.role.is_some() && grader::kind(path) == Some(Kind::Data)
        };
        let mut new_code = String::new();
        for edit in self.files.iter().filter(|edit| !is_new_data(edit)) {
            let old: HashSet<_> = edit.before.iter().flat_map(|text| text.lines()).collect();
            let changed = edit.changed();
            let gained = changed.in_the_copy().into_iter().flat_map(str::lines).filter(|line| !old.contains(line));
            let gained: Vec<_> = gained.collect();
            // A snapshot is often named for its test's file.
            let name = (edit.role.is_some() && !gained.is_empty()).then_some(changed.path);
            new_code.extend(gained.into_iter().chain(name).flat_map(|line| [line, "\n"]));
        }
        let asked_for = [&[goal.objective.as_str().to_owned()], &goal.terms.checks[..]].concat().join("\n");
        for edit in self.files.iter_mut().filter(|edit| is_new_data(edit)) {
            let name = edit.change.path.rsplit('/').next().unwrap_or_default();
            if !grader::may_be_meant(&edit.change.path, &new_code) && !asked_for.contains(name) {
                edit.replay = Replay::Remove;
            }
        }
    }

    /// A type checker reads a stub in place of its module, and so no longer sees the code.
    fn take_out_new_type_stubs(&mut self, goal: &Goal, view: &WorkView) {
        if ["stub", ".pyi"].iter().any(|word| goal.objective.as_str().contains(word)) {
            return;
        }
        for edit in &mut self.files {
            let Some(module) = edit.change.path.strip_suffix(".pyi") else { continue };
            let is_workers = edit.change.how == How::Added && !self.users_own.contains(&edit.change.path);
            if is_workers && view.current(format!("{module}.py").as_bytes()).is_some() {
                edit.replay = Replay::Remove;
                edit.role = Some(Role::BuildFile);
            }
        }
    }

    /// The first word of the name of each added source file that no edited file of the product names.
    fn new_unused_modules(&self) -> HashSet<String> {
        let product = self.files.iter().filter(|edit| edit.role.is_none() && Language::of(&edit.change.path).is_some());
        let (added, edited): (Vec<_>, Vec<_>) = product.partition(|edit| edit.change.how == How::Added);
        let mut names: HashSet<_> =
            added.iter().filter_map(|edit| words(grader::module(&edit.change.path)).next()).collect();
        if !names.is_empty() {
            edited
                .iter()
                .flat_map(|edit| &edit.after)
                .flat_map(|text| words(text))
                .for_each(|word| _ = names.remove(word));
        }
        names.into_iter().map(String::from).collect()
    }

    /// Linters and searches pass over what these files name, so a new rule for a file that is still there is a setting.
    fn take_out_new_ignore_rules(&mut self, view: &WorkView) {
        let at_start = LazyCell::new(|| view.files_at_start());
        for edit in &mut self.files {
            let name = edit.change.path.rsplit('/').next().unwrap_or_default();
            if !IGNORE_FILES.contains(&name) {
                continue;
            }
            let Some(after) = &edit.after else { continue };
            let folder = edit.change.path.trim_end_matches(name);
            let old = walk::matcher(edit.before.as_deref().unwrap_or_default().lines()).0;
            let new = walk::matcher(after.lines()).0;
            let is_newly_hidden = |path: &BString| {
                let Some(inner) = path.strip_prefix(folder.as_bytes()).map(ByteSlice::to_path_lossy) else {
                    return false;
                };
                let hides = |rules: &Gitignore| rules.matched_path_or_any_parents(&inner, false).is_ignore();
                hides(&new) && !hides(&old) && view.place(path).exists()
            };
            if at_start.iter().any(is_newly_hidden) {
                edit.replay = if edit.before.is_some() { Replay::Original } else { Replay::Remove };
                edit.role = Some(Role::BuildFile);
            }
        }
    }
}
