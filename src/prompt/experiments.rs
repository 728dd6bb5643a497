//! What the worker is told of a goal with a number.

use super::draft::{Draft, Keep};
use crate::goal::metric::Experiment;
use crate::goal::{Goal, text};

/// A worker that has had the whole brief remembers the earlier ones.
const RECENT: usize = 5;

pub(super) fn write(notes: &mut Draft, goal: &Goal, whole: bool) {
    let Some(metric) = &goal.terms.metric else { return };
    let scores = goal.metric.clone().unwrap_or_default();
    let lead = "This goal has a number, which the runtime measures after each turn: <score>";
    notes.quote(lead, &format!("{metric}. So far: {}", scores.summary()), "</score>", Keep::BothEnds);
    if whole {
        notes.say(include_str!("templates/experiments.md").trim_end());
    }
    let line = |experiment: &Experiment| {
        format!("{}. {} → {}\n", experiment.turn, experiment.tried, text::excerpt(&experiment.verdict(), 200))
    };
    let known = if whole { 0 } else { scores.experiments.len().saturating_sub(RECENT) };
    let lines: String = scores.experiments[known..].iter().map(line).collect();
    if !lines.is_empty() {
        notes.quote("<experiments>\n", &lines, "</experiments>", Keep::End);
    }
}
