//! The score of the files that a goal with a number starts from.

use std::time::Duration;

use super::check::Site;
use super::check_writes::Run;
use super::goal_watch::GoalWatch;
use super::measure::Gauge;
use super::work::WorkView;
use super::workspace::Workspace;
use super::{best_files, notify};
use crate::app::{Error, PATIENCE};
use crate::goal::Goal;
use crate::goal::metric::{Failure, Side, Trial};
use crate::goal::pause::Reason;
use crate::store::{Stored, Thread};
use crate::sys::{clock, signals};
use crate::view::run::Event;

/// A command that takes longer to fail pauses its goal instead.
const TRY_OUT: Duration = Duration::from_secs(5);

/// Refuses a command that gives no score, before any goal is set or changed for it.
pub(in crate::app) fn try_out(thread: &Thread, workspace: &Workspace, goal: &Goal) -> Result<(), Error> {
    let terms = &goal.terms;
    let Some(metric) = &terms.metric else { return Ok(()) };
    let deadline = clock::awake() + TRY_OUT;
    let cancelled = || signals::received() || clock::awake() >= deadline;
    let gauge = Gauge { site: Site::new(thread, &workspace.root, goal), metric };
    let failure = || {
        let mut trial = Trial::default();
        gauge.run(Side::Start, &mut trial, &mut { cancelled });
        trial.failure
    };
    let mut found = failure();
    // A check may build what the command measures.
    if found.is_some() && !terms.checks.is_empty() {
        found = gauge.site.run_all(&mut drop, &mut { cancelled }).and_then(|_| failure());
    }
    let refusal = |found: Failure| format!("cannot use `--{}`: {}", metric.direction.name(), found.with_output());
    found.map(refusal).map(Error::Usage).map_or(Ok(()), Err)
}

/// Measures the best files if they have no score and are in place, until `deadline`. Call it without the lock.
/// Returns the goal if that changed it.
pub(super) fn learn(
    thread: &Thread,
    workspace: &Workspace,
    stored: &Stored,
    deadline: Option<Duration>,
    observe: &mut dyn FnMut(Event),
) -> Result<Option<Stored>, Error> {
    let is_known = stored.goal.metric.as_ref().is_some_and(|scores| scores.best.is_some());
    if stored.goal.terms.metric.is_none() || is_known || !stored.goal.is_active() || !stored.is_approved() {
        return Ok(None);
    }
    let mut goal = stored.goal.clone();
    if goal.metric.is_none() {
        best_files::adopt(thread, workspace, &mut goal);
    }
    let mut watch = GoalWatch::new(thread, &stored.goal);
    let mut cancelled =
        || signals::received() || watch.has_stopped() || deadline.is_some_and(|deadline| clock::awake() >= deadline);
    let failure = measure(thread, workspace, &mut goal, observe, &mut cancelled);
    let mut locked = thread.lock(PATIENCE)?;
    let is_same =
        |now: &Stored| now.is_approved() && now.goal.metric == stored.goal.metric && now.goal.terms == goal.terms;
    let Some(mut now) = locked.load(false)?.filter(|now| now.goal.goal_id == goal.goal_id && is_same(now)) else {
        return Ok(None);
    };
    now.goal.metric = goal.metric;
    let failure = failure.filter(|_| now.goal.is_active());
    if let Some(failure) = &failure {
        now.goal.halt(Reason::Error.because(failure.on_the_best_files()));
    }
    locked.save(&mut now)?;
    if failure.is_some() {
        notify::announce(thread, &now.goal);
    }
    Ok(Some(now))
}

/// Gives the best files their score, if they are in place.
pub(super) fn measure(
    thread: &Thread,
    workspace: &Workspace,
    goal: &mut Goal,
    observe: &mut dyn FnMut(Event),
    cancelled: &mut dyn FnMut() -> bool,
) -> Option<Failure> {
    let mut view = WorkView::keep_aside(thread, goal, workspace);
    let (metric, scores) = goal.terms.metric.as_ref().zip(goal.metric.as_ref())?;
    if view.digest()? != scores.digest {
        return None;
    }
    let gauge = Gauge { site: Site::new(thread, &workspace.root, goal), metric };
    let trial = gauge.start(scores, observe, cancelled);
    view.after_checks(Run::Baseline);
    let scores = goal.metric.as_mut()?;
    scores.adopt(view.kept().ok()?.id.to_string(), view.digest()?, scores.best_turn);
    if trial.failure.is_none() {
        scores.measured(&trial.start, &trial);
        let read = scores.line.as_ref().map(|line| format!(" Read from `{line}`.")).unwrap_or_default();
        observe(Event::Notice { message: format!("`{}`: {}.{read}", metric.command, scores.summary()) });
    }
    trial.failure
}
