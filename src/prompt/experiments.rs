//! What the worker is told of a goal with a number.

use super::{data, fill};
use crate::goal::metric::{Experiment, Scores};
use crate::goal::{Goal, text};

/// A worker that has had the whole brief remembers the earlier ones.
const RECENT: usize = 5;
const MOST: usize = 40;

pub(super) fn note(goal: &Goal, whole: bool) -> Option<String> {
    let metric = goal.terms.metric.as_ref()?;
    let scores = goal.metric.clone().unwrap_or_default();
    let experiments = list(&scores, if whole { MOST } else { RECENT });
    let (metric, summary) = (data(&metric.to_string()), data(&scores.summary()));
    let slots = [("metric", metric.as_str()), ("summary", &summary), ("experiments", &experiments)];
    Some(fill(include_str!("templates/experiments.md"), &slots).trim_end().into())
}

fn list(scores: &Scores, most: usize) -> String {
    let line = |experiment: &Experiment| {
        data(&format!("{}. {} → {}", experiment.turn, experiment.tried, text::excerpt(&experiment.verdict(), 200)))
    };
    let lines: Vec<_> = scores.experiments[scores.experiments.len().saturating_sub(most)..].iter().map(line).collect();
    if lines.is_empty() { String::new() } else { format!("<experiments>\n{}\n</experiments>", lines.join("\n")) }
}
