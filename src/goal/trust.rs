//! Holding a goal file that we didn't write against what the ledger last saved.

use super::amendment::Amendment;
use super::limits::{Budget, Spent};
use super::pause::Reason;
use super::terms::{Judge, Terms};
use super::{Goal, Status};

/// What the user has not approved. Empty means that the goal may run.
pub type Unapproved = Vec<String>;

/// Drops whatever proof the file claims for itself, and pauses the goal if it differs from what the user approved.
/// `driven` says that hooks or the runner drive the `saved` goal.
pub fn appraise(goal: &mut Goal, saved: Option<&Goal>, driven: bool) -> Unapproved {
    let same = saved.filter(|saved| saved.goal_id == goal.goal_id);
    let unchanged = same.filter(|saved| saved.status == goal.status && saved.draft() == goal.draft());
    goal.verification = unchanged.and_then(|saved| saved.verification.clone());
    let unapproved = match (saved, same) {
        (_, Some(saved)) => differences(goal, saved, driven),
        (Some(saved), None)
            if !saved.is_complete() && (driven || saved.terms.need_approval() || saved.terms.review) =>
        {
            let mut found = vec![format!("goal id: {} → {}", saved.goal_id, goal.goal_id)];
            found.extend(goal.draft().changes_from(&saved.draft()));
            found.extend(queued_commands(goal));
            found
        }
        _ => commands(&goal.terms).into_iter().chain(queued_commands(goal)).collect(),
    };
    // A completion from outside stands, unless it is how a driven worker got out.
    if !unapproved.is_empty() && (!goal.is_complete() || driven) {
        let what = if same.is_some() {
            "the goal file was changed outside goal-state"
        } else {
            "you have not approved this goal file"
        };
        let turn = goal.pause.as_ref().map(|pause| pause.turn);
        goal.halt(Reason::Unapproved.because(format!("{what}:\n{}", unapproved.join("\n"))));
        if let (Some(pause), Some(turn)) = (&mut goal.pause, turn) {
            pause.turn = turn;
        }
    }
    unapproved
}

fn differences(goal: &Goal, saved: &Goal, driven: bool) -> Unapproved {
    let mut found = goal.draft().changes_from(&saved.draft());
    let mut note = |differs: bool, what: &str| found.extend(differs.then(|| what.to_owned()));
    note(goal.baseline != saved.baseline && saved.terms.need_approval(), "baseline: the record of the starting tree");
    note(goal.queue != saved.queue, "queue: its entries");
    let reopened = goal.status == Status::Active && saved.status != Status::Active;
    let completed = goal.is_complete() && !saved.is_complete();
    note(driven && (reopened || completed), &format!("status: {} → {}", saved.status.name(), goal.status.name()));
    if driven {
        let gauges = |goal: &Goal| {
            let Budget { turns, seconds, tokens } = goal.budget(goal.turns(), Spent::default());
            [turns, seconds, tokens]
        };
        // The ledger can lag behind the file after a power cut, and spending more gains a worker nothing.
        let roomier =
            gauges(goal).iter().zip(gauges(saved)).any(|(now, was)| now.used < was.used || now.ceiling != was.ceiling);
        note(roomier && goal.terms.limits == saved.terms.limits, "usage: the turns, time or tokens spent");
        note(goal.owner != saved.owner, "owner: who drives the goal");
    }
    if goal.queue != saved.queue {
        found.extend(queued_commands(goal));
    }
    found
}

fn commands(terms: &Terms) -> Unapproved {
    let checks = terms.checks.iter().map(|check| format!("check: `{check}`"));
    let protect = terms.protect.iter().map(|pattern| format!("protected: `{pattern}`"));
    checks.chain(protect).chain(terms.judge.is_explicit().then(|| format!("judge: {}", terms.judge))).collect()
}

fn queued_commands(goal: &Goal) -> impl Iterator<Item = String> {
    goal.queue.iter().flat_map(|draft| commands(&draft.terms)).map(|command| format!("queued {command}"))
}

/// Whether the terms given to `run` name every command in the file, and so approve it.
pub fn is_matched_by(goal: &Goal, given: &Amendment, defaults: &Terms) -> bool {
    let (given, own) = (given.applied_to(defaults), &goal.terms);
    let judge_matches = given.judge == own.judge || own.judge.is(Judge::AUTO);
    given.checks == own.checks
        && given.protect == own.protect
        && judge_matches
        && queued_commands(goal).next().is_none()
}
