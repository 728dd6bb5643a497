//! Keeping a goal with a number at its best files.

use bstr::ByteSlice;

use super::work::WorkView;
use super::workspace::Workspace;
use crate::goal::metric::{Experiment, Scores};
use crate::goal::{Goal, text};
use crate::store::{Stored, Thread};
use crate::sys::listing::Id;
use crate::sys::packages;
use crate::sys::snapshot::PutBack;

/// Takes the files as they are for the best, unless they are. Does nothing where they cannot be kept.
pub(in crate::app) fn adopt(thread: &Thread, workspace: &Workspace, goal: &mut Goal) {
    if goal.terms.metric.is_none() {
        return;
    }
    let view = WorkView::keep_aside(thread, goal, workspace);
    let (Ok(now), Some(digest)) = (view.kept(), view.digest()) else { return };
    let turn = goal.turns();
    let scores = goal.metric.get_or_insert_default();
    let is_kept = scores.snapshot.parse().is_ok_and(|best| view.paths_unlike(best).is_ok());
    if scores.digest != digest || !is_kept {
        scores.adopt(now.id.to_string(), digest, turn);
    }
}

/// For a goal that is resumed. What has changed since it stopped at its best files is the user's, and is not undone.
pub(in crate::app) fn take_in_users_edits(thread: &Thread, workspace: &Workspace, stored: &mut Stored) {
    if !stored.goal.has_open_attempt(stored.note.live.began_ns().is_some()) && is_at_home(workspace, &stored.goal) {
        adopt(thread, workspace, &mut stored.goal);
    }
}

fn is_at_home(workspace: &Workspace, goal: &Goal) -> bool {
    workspace.checkout.as_ref().is_none_or(|git| git.branch().is_ok_and(|branch| goal.is_at_home_on(&branch)))
}

/// Puts the best files in the place of those that `view` has kept, for `next_turn` to start from.
pub(super) fn put_back(view: &mut WorkView, scores: &Scores, next_turn: u64) -> Result<(), String> {
    let best = scores.snapshot.parse().map_err(|_| "they were not kept")?;
    let outcome = view.put_back(best, next_turn).map_err(|error| error.to_string());
    view.refresh();
    finish(view, &outcome?)
}

/// Fails if a file was left as it was.
pub(super) fn finish(view: &WorkView, outcome: &PutBack) -> Result<(), String> {
    outcome.changed.iter().for_each(|path| packages::drop_bytecode(&view.place(path)));
    match outcome.left.first() {
        Some((path, why)) => Err(format!("{} stays as it is, since {why}", path.to_str_lossy())),
        None => Ok(()),
    }
}

pub(super) fn way_back(snapshot: Id) -> String {
    format!("`goal-state rewind {}` brings those files back", text::head(&snapshot.to_string(), 10))
}

/// Undoes what a paused goal's worker had not finished. Returns whether there was any such thing to save.
pub(in crate::app) fn settle_paused(thread: &Thread, stored: &mut Stored) -> bool {
    let is_over = stored.goal.pause.as_ref().is_some_and(|pause| pause.reason.ends_the_attempt());
    let has_begun = stored.note.live.began_ns().is_some();
    let is_due = is_over && (has_begun || stored.goal.has_open_attempt(false)) && stored.goal.metric.is_some();
    if is_due {
        abandon_attempt(thread, &mut stored.goal);
    }
    is_due
}

/// Undoes the attempt of a turn that has stopped and will not be recorded. The caller saves.
pub(in crate::app) fn abandon_attempt(thread: &Thread, goal: &mut Goal) {
    let Some(scores) = &goal.metric else { return };
    let Some(workspace) = Workspace::at(&thread.root).ok().filter(|here| is_at_home(here, goal)) else { return };
    let turn = goal.next_turn();
    let mut view = WorkView::keep_aside(thread, goal, &workspace);
    let mut why = "the turn was cut short".to_owned();
    if view.digest().as_ref() != Some(&scores.digest) {
        view = WorkView::keep(thread, goal, &workspace, turn);
        let found = view.kept().map(|now| now.id).map_err(|error| error.to_string());
        let outcome = match found.and_then(|found| put_back(&mut view, scores, turn).map(|()| found)) {
            Ok(found) => format!("its changes were undone, and {}", way_back(found)),
            Err(error) => format!("the best files could not be put back: {error}"),
        };
        goal.pause.iter_mut().for_each(|pause| pause.detail += &format!("; turn {turn} was cut short: {outcome}"));
        why += &format!("; {outcome}");
    } else if scores.experiments.last().is_some_and(|last| last.turn == turn) {
        return;
    }
    let experiment = Experiment { turn, tried: String::new(), score: None, kept: false, why };
    goal.metric.iter_mut().for_each(|scores| scores.add(experiment.clone()));
}
