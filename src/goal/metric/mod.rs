//! Goals with a number: the terms, reading a score, telling a gain from noise, and the record of what was tried.

mod reading;
mod scores;
mod shape;
mod trial;
mod units;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::reading::{Reading, show};
pub use self::scores::{Experiment, Scores};
pub use self::trial::{Failure, Side, Step, Trial, median};

/// How often the start is measured.
pub const START_RUNS: usize = 5;
const DEFAULT_PATIENCE: u32 = 5;

/// The number that a goal improves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metric {
    pub direction: Direction,
    /// A shell command. The last number that it prints is the score.
    pub command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
    /// How many turns in a row may bring no gain.
    pub patience: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Minimize,
    Maximize,
}

impl Direction {
    /// As its option spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Minimize => "minimize",
            Self::Maximize => "maximize",
        }
    }

    /// By how much `score` is better than `other`; negative if it is worse.
    pub fn gain(self, score: f64, other: f64) -> f64 {
        match self {
            Self::Minimize => other - score,
            Self::Maximize => score - other,
        }
    }
}

impl Metric {
    pub fn is_on_target(&self, score: f64) -> bool {
        self.target.is_some_and(|target| self.direction.gain(score, target) >= 0.0)
    }

    /// A turn that only wins back some of what the user's edits have lost is no gain.
    pub fn has_gained(&self, scores: &Scores) -> bool {
        let is_better =
            scores.best.zip(scores.start).is_some_and(|(best, start)| self.direction.gain(best, start) > 0.0);
        is_better && scores.has_kept_a_turn()
    }

    /// When the experiments end: `at 50, or after 5 turns with no gain`.
    pub fn ending(&self) -> String {
        let target = self.target.map(|target| format!("at {}, or ", show(target))).unwrap_or_default();
        format!("{target}after {} in a row with no gain", super::text::count(self.patience, "turn"))
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} `{}`, ending {}", self.direction.name(), self.command, self.ending())
    }
}

/// What a user states of a metric; the rest of it stays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatedMetric {
    pub command: Option<(Direction, String)>,
    /// `Some(None)` takes the target away.
    target: Option<Option<f64>>,
    patience: Option<u32>,
}

impl StatedMetric {
    pub fn state_command(&mut self, direction: Direction, command: &str) -> Result<(), String> {
        if self.command.is_some() {
            return Err("a goal has one number, so give one --minimize or --maximize".into());
        }
        self.command = Some((direction, command.into()));
        Ok(())
    }

    pub fn state_target(&mut self, value: &str) -> Result<(), String> {
        let number = || reading::whole(value).ok_or("write a number as the command prints it, such as 50 or 90%");
        self.target = Some(if value == "none" { None } else { Some(number()?) });
        Ok(())
    }

    pub fn state_patience(&mut self, value: &str) -> Result<(), String> {
        let turns = value.trim().parse().ok().filter(|turns| *turns > 0);
        self.patience = Some(turns.ok_or("write a number of turns, such as 5")?);
        Ok(())
    }

    /// Whether it says something that only a goal with a number can take.
    pub fn needs_a_command(&self) -> bool {
        self.target.flatten().is_some() || self.patience.is_some()
    }

    /// The command `none` takes the metric away.
    pub fn applied_to(&self, metric: Option<&Metric>) -> Option<Metric> {
        let kept = metric.map(|metric| (metric.direction, metric.command.clone()));
        let (direction, command) = self.command.clone().or(kept).filter(|(_, command)| command != "none")?;
        let target = self.target.unwrap_or(metric.and_then(|metric| metric.target));
        let patience = self.patience.or(metric.map(|metric| metric.patience)).unwrap_or(DEFAULT_PATIENCE);
        Some(Metric { direction, command, target, patience })
    }
}
