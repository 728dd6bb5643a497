//! The number of a goal that has one.

use super::paint::{DIM, GOOD, PLAIN, Rows};
use crate::goal::Goal;
use crate::goal::metric::{Experiment, Scores, show};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const CURVE_TURNS: usize = 40;
const LISTED: usize = 5;

pub(super) fn add_rows(rows: &mut Rows, goal: &Goal) {
    let Some(metric) = &goal.terms.metric else { return };
    let scores = &goal.metric.clone().unwrap_or_default();
    rows.add(metric.direction.name(), PLAIN, &format!("`{}`, ending {}", metric.command, metric.ending()));
    rows.add("score", if metric.has_gained(scores) { GOOD } else { PLAIN }, &scores.summary());
    if scores.experiments.is_empty() {
        rows.list("read from", PLAIN, scores.line.clone());
    }
    rows.list("curve", PLAIN, curve(scores));
    let recent = &scores.experiments[scores.experiments.len().saturating_sub(LISTED)..];
    rows.list("tried", DIM, recent.iter().map(line));
    if goal.history.is_empty() {
        rows.add("rule", PLAIN, "turns with no gain are undone, with any edits of your own made during them");
    }
}

pub(super) fn line(experiment: &Experiment) -> String {
    format!("turn {} {}", experiment.turn, experiment.in_full())
}

/// The best score at the start and after each turn, as bars.
fn curve(scores: &Scores) -> Option<String> {
    let mut points = vec![scores.start?];
    for experiment in &scores.experiments {
        let kept = if experiment.kept { experiment.score } else { None };
        points.extend(kept.or(points.last().copied()));
    }
    let points = &points[points.len().saturating_sub(CURVE_TURNS)..];
    let [first, .., last] = points else { return None };
    let (low, high) = points.iter().fold((*first, *first), |(low, high), point| (point.min(low), point.max(high)));
    let height = |point: f64| if high > low { (point - low) / (high - low) } else { 0.5 };
    let bars: String = points.iter().map(|point| BARS[(height(*point) * 7.0).round() as usize]).collect();
    Some(format!("{} {bars} {}", show(*first), show(*last)))
}
