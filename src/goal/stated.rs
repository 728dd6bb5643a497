//! The terms that a user states, on any command or in the config file.

use super::amount;
use super::limits::{Limit, Resource};
use super::metric::{Direction, StatedMetric};
use super::terms::{Judge, Terms};

/// Only what was stated; the rest of the terms stay.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatedTerms {
    pub checks: Option<Vec<String>>,
    pub protect: Option<Vec<String>>,
    pub metric: StatedMetric,
    pub check_timeout: Option<u64>,
    pub max_turns: Option<Limit>,
    pub max_time: Option<Limit>,
    pub max_tokens: Option<Limit>,
    pub max_cost: Option<Limit>,
    pub judge: Option<Judge>,
    pub review: Option<bool>,
    pub commit: Option<bool>,
}

impl StatedTerms {
    /// The options that take a value, without their dashes.
    pub const OPTIONS: [&str; 13] = [
        "check",
        "protect",
        "check-timeout",
        "max-turns",
        "max-time",
        "max-tokens",
        "max-cost",
        "judge",
        "judge-cmd",
        "minimize",
        "maximize",
        "target",
        "patience",
    ];

    /// Takes in one of [`Self::OPTIONS`].
    pub fn state(&mut self, option: &str, value: &str) -> Result<(), String> {
        if value.trim().is_empty() {
            return Err("it is empty".into());
        }
        match option {
            "check" => add(&mut self.checks, value),
            "protect" => add(&mut self.protect, value),
            "minimize" => self.metric.state_command(Direction::Minimize, value)?,
            "maximize" => self.metric.state_command(Direction::Maximize, value)?,
            "target" => self.metric.state_target(value)?,
            "patience" => self.metric.state_patience(value)?,
            "check-timeout" => self.check_timeout = Some(amount::parse_seconds(value)?),
            "max-turns" if value.trim().ends_with(['m', 'M']) => {
                return Err("write a number of turns, such as 40; --max-time limits minutes".into());
            }
            "max-turns" => self.max_turns = Some(Limit::parse_count(value)?),
            "max-time" => self.max_time = Some(Limit::parse_time(value)?),
            "max-tokens" => self.max_tokens = Some(Limit::parse_count(value)?),
            "max-cost" => self.max_cost = Some(Limit::parse_cost(value)?),
            "judge" => self.judge = Some(Judge::Named(value.trim().to_lowercase())),
            "judge-cmd" => self.judge = Some(Judge::Command { command: value.into() }),
            _ => return Err("there is no such option".into()),
        }
        Ok(())
    }

    /// [`Self::state`], with an error that names the option as it was typed.
    pub fn state_flag(&mut self, option: &str, value: &str) -> Result<(), String> {
        self.state(option, value).map_err(|why| format!("cannot use `--{option} {value}`: {why}"))
    }

    pub fn applied_to(&self, terms: &Terms) -> Terms {
        let mut terms = terms.clone();
        if let Some(checks) = &self.checks {
            terms.checks = checks.clone();
            terms.read.checks.clear();
            terms.read.checks_off = checks.is_empty();
        }
        if let Some(protect) = &self.protect {
            terms.protect = protect.clone();
            terms.read.protect.clear();
            terms.read.protect_off = protect.is_empty();
        }
        terms.read.limits.retain(|resource| self.limit(*resource).is_none());
        terms.metric = self.metric.applied_to(terms.metric.as_ref());
        terms.check_timeout_seconds = self.check_timeout.unwrap_or(terms.check_timeout_seconds);
        terms.limits.turns = self.max_turns.unwrap_or(terms.limits.turns);
        terms.limits.seconds = self.max_time.unwrap_or(terms.limits.seconds);
        terms.limits.tokens = self.max_tokens.unwrap_or(terms.limits.tokens);
        terms.limits.microdollars = self.max_cost.unwrap_or(terms.limits.microdollars);
        terms.judge = self.judge.clone().unwrap_or(terms.judge);
        terms.review = self.review.unwrap_or(terms.review);
        terms.commit = self.commit.unwrap_or(terms.commit);
        terms
    }

    pub fn limit(&self, resource: Resource) -> Option<Limit> {
        match resource {
            Resource::Turns => self.max_turns,
            Resource::Time => self.max_time,
            Resource::Tokens => self.max_tokens,
            Resource::Cost => self.max_cost,
        }
    }
}

/// `none` empties the list, so that `edit` can take the last entry away.
fn add(list: &mut Option<Vec<String>>, value: &str) {
    let list = list.get_or_insert_default();
    if value == "none" {
        list.clear();
    } else if !list.iter().any(|known| known == value) {
        list.push(value.into());
    }
}
