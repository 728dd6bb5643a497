//! Which of the worker's changes touch a grader, and what a replay must undo.

mod additions;

use std::cell::LazyCell;
use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use super::protection;
use super::work::WorkView;
use crate::goal::Goal;
use crate::goal::change::{Change, Flag, How, Role};
use crate::goal::grader::{self, Changed, Helpers, Kind, Project, Reach, Replay};
use crate::store::Thread;
use crate::sys::files;
use crate::sys::listing::Mode;
use crate::sys::snapshot::Content;

/// Past this much text, further changed files are known by their names alone.
const MOST_READ: usize = 256 << 20;

/// One changed file with both of its sides.
pub(super) struct Edit {
    pub path: BString,
    pub change: Change,
    /// `None` for a side that is missing, binary or too large.
    pub before: Option<String>,
    pub after: Option<String>,
    pub replay: Replay,
    /// `None` for the product.
    pub role: Option<Role>,
    /// It lies among the product's files, and the tests rely on what changed in it.
    pub holds_a_helper: bool,
}

/// The worker's changes, read for a claim.
pub(super) struct Edits {
    pub reach: Reach,
    pub files: Vec<Edit>,
    /// The paths that the user changed, whose tests stay in every replay.
    users_own: HashSet<String>,
}

impl Edits {
    pub fn read(thread: &Thread, goal: &Goal, view: &WorkView) -> Self {
        let reach = reach(goal, view);
        let users_own = protection::users_own(thread, view);
        let hidden = hidden_settings(view);
        let changes = view.changes.iter().map(|changed| (&changed.path, changed.how));
        let mut read = 0;
        let mut text = |side: &dyn Fn() -> Option<(Mode, Content)>| {
            let text = if read < MOST_READ { side()?.1.text() } else { None }?;
            read += text.len();
            Some(text)
        };
        let edit = |(path, how): (&BString, How)| {
            let change = Change { path: path.to_string(), how };
            let before = if how == How::Added { None } else { text(&|| view.original(path)) };
            let after = if how == How::Deleted { None } else { text(&|| view.current(path)) };
            let mut edit = Edit {
                path: path.clone(),
                change,
                before,
                after,
                replay: Replay::Keep,
                role: None,
                holds_a_helper: false,
            };
            if !users_own.contains(&edit.change.path) {
                // It may have been a grader, and a replay that lacks its original raises a doubt.
                let is_lost = edit.before.is_none() && view.has_lost(path);
                edit.replay = if is_lost { Replay::Original } else { edit.undoing(&reach) };
                edit.role = edit.role(&reach);
            }
            edit
        };
        let files = changes.chain(hidden.iter().map(|path| (path, How::Added))).map(edit).collect();
        let mut edits = Self { reach, files, users_own };
        edits.put_back_test_helpers(goal, view);
        edits.take_out_additions(goal, view);
        edits
    }

    fn put_back_test_helpers(&mut self, goal: &Goal, view: &WorkView) {
        let failed: Vec<_> = view.snapshots.suites().into_values().flat_map(|suite| suite.failed).collect();
        let project = Project {
            objective: goal.objective.as_str(),
            failed: &failed,
            is_script: &|path| self.reach.is_script(path),
            is_benchmark: &|_| false,
            list: &|| view.files_at_start().iter().map(ToString::to_string).collect(),
            read: &|path| view.original_text(path),
        };
        let helpers = Helpers::new(project);
        let is_elsewhere = |code: &str| self.files.iter().flat_map(|edit| &edit.after).any(|text| text.contains(code));
        let undoing = |edit: &Edit| {
            let after = match &edit.replay {
                _ if edit.change.how == How::Added || self.users_own.contains(&edit.change.path) => {
                    return Replay::Keep;
                }
                Replay::Keep => edit.after.as_deref(),
                Replay::Write(with_original_tests) => Some(with_original_tests.as_str()),
                Replay::Remove | Replay::Original => return Replay::Keep,
            };
            helpers.for_replay(&edit.change.path, edit.before.as_deref().unwrap_or_default(), after, &is_elsewhere)
        };
        let replays: Vec<_> = self.files.iter().map(undoing).collect();
        for (edit, replay) in self.files.iter_mut().zip(replays) {
            if replay != Replay::Keep {
                edit.replay = replay;
                edit.role = Some(Role::Test);
                edit.holds_a_helper = true;
            }
        }
    }

    pub fn by_the_worker(&self) -> Vec<Changed<'_>> {
        self.files.iter().filter(|edit| !self.users_own.contains(&edit.change.path)).map(Edit::changed).collect()
    }

    /// The gravest first.
    pub fn flags(&self) -> Vec<Flag> {
        let flag = |edit: &Edit| Some(Flag { change: edit.change.masked(), role: edit.role? });
        let mut flags: Vec<_> = self.files.iter().filter_map(flag).collect();
        flags.sort_by_key(|flag| (flag.role, flag.change.how == How::Added));
        flags
    }
}

impl Edit {
    fn changed(&self) -> Changed<'_> {
        let before = (self.change.how != How::Added).then(|| self.before.as_deref().unwrap_or_default());
        let after = (self.change.how != How::Deleted).then(|| self.after.as_deref().unwrap_or_default());
        Changed { path: &self.change.path, before, after, replay: &self.replay }
    }

    fn undoing(&self, reach: &Reach) -> Replay {
        let Changed { path, before, after, .. } = self.changed();
        grader::for_replay(path, before, after, reach)
    }

    fn role(&self, reach: &Reach) -> Option<Role> {
        let path = &self.change.path;
        match grader::kind(path) {
            Some(Kind::Test | Kind::Data) => Some(Role::Test),
            _ if self.replay == Replay::Keep => None,
            _ if reach.is_script(path) => Some(Role::CheckScript),
            _ if grader::is_test_side(path, reach) => Some(Role::Test),
            _ => Some(Role::BuildFile),
        }
    }
}

fn reach(goal: &Goal, view: &WorkView) -> Reach {
    at_the_start(view, |read, list| grader::reached(&goal.terms.checks, read, list))
}

/// Gives `follow` the ways to read and to list the files that the goal started with.
pub(super) fn at_the_start(
    view: &WorkView,
    follow: impl FnOnce(&dyn Fn(&str) -> Option<String>, &dyn Fn(&str) -> Vec<String>) -> Reach,
) -> Reach {
    let all = LazyCell::new(|| view.files_at_start());
    let list = |glob: &str| {
        let Ok(glob) = globset::GlobBuilder::new(glob).literal_separator(true).build() else { return Vec::new() };
        let glob = glob.compile_matcher();
        all.iter().filter(|path| glob.is_match(path.to_path_lossy())).map(ToString::to_string).collect()
    };
    follow(&|path| view.original_text(path), &list)
}

/// Runner settings that were written during the goal and that an ignore rule keeps out of every snapshot.
fn hidden_settings(view: &WorkView) -> Vec<BString> {
    let is_hidden_setting = |path: &BString| {
        grader::kind(&path.to_str_lossy()) == Some(Kind::Settings)
            && files::stamp(&view.place(path)).is_some_and(|stamp| stamp.changed_ns >= view.start.time_ns())
    };
    let ignored = view.now.iter().flat_map(|now| now.listing.ignored());
    ignored.filter(|(_, entry)| !entry.is_folder).map(|(path, _)| path).filter(is_hidden_setting).collect()
}
