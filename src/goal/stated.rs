//! The terms that a user states, on any command or in the config file.

use super::limits::Limit;
use super::objective::Objective;
use super::terms::{Judge, Terms};
use super::{amount, text};

const TURNS: [&str; 7] = ["turns", "turn", "rounds", "round", "个回合", "回合", "轮"];

/// Only what was stated; the rest of the terms stay.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatedTerms {
    pub checks: Option<Vec<String>>,
    pub protect: Option<Vec<String>>,
    pub check_timeout: Option<u64>,
    pub max_turns: Option<Limit>,
    pub max_time: Option<Limit>,
    pub max_tokens: Option<Limit>,
    pub judge: Option<Judge>,
    pub review: Option<bool>,
}

impl StatedTerms {
    /// The options that take a value, without their dashes.
    pub const OPTIONS: [&str; 8] =
        ["check", "protect", "check-timeout", "max-turns", "max-time", "max-tokens", "judge", "judge-cmd"];

    /// Takes in one of [`Self::OPTIONS`].
    pub fn state(&mut self, option: &str, value: &str) -> Result<(), String> {
        if value.trim().is_empty() {
            return Err("it is empty".into());
        }
        match option {
            "check" => add(&mut self.checks, value),
            "protect" => add(&mut self.protect, value),
            "check-timeout" => self.check_timeout = Some(amount::parse_seconds(value)?),
            "max-turns" if value.trim().ends_with(['m', 'M']) => {
                return Err("write a number of turns, such as 40; --max-time limits minutes".into());
            }
            "max-turns" => self.max_turns = Some(Limit::parse_count(value)?),
            "max-time" => self.max_time = Some(Limit::parse_time(value)?),
            "max-tokens" => self.max_tokens = Some(Limit::parse_count(value)?),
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
        terms.checks = self.checks.clone().unwrap_or(terms.checks);
        terms.protect = self.protect.clone().unwrap_or(terms.protect);
        terms.check_timeout_seconds = self.check_timeout.unwrap_or(terms.check_timeout_seconds);
        terms.limits.turns = self.max_turns.unwrap_or(terms.limits.turns);
        terms.limits.seconds = self.max_time.unwrap_or(terms.limits.seconds);
        terms.limits.tokens = self.max_tokens.unwrap_or(terms.limits.tokens);
        terms.judge = self.judge.clone().unwrap_or(terms.judge);
        terms.review = self.review.unwrap_or(terms.review);
        terms
    }

    /// Takes a limit from an objective that ends in "or stop after 20 turns", unless an option gave that
    /// limit. Returns a sentence for the user if it did.
    pub fn take_stop_clause(&mut self, objective: &Objective) -> Result<Option<String>, String> {
        let Some(clause) = stop_clause(objective.as_str()) else { return Ok(None) };
        let counted = |units: &[&str]| {
            let number = units.iter().find_map(|unit| clause.strip_suffix(unit))?.trim_end();
            Some(number).filter(|number| !number.trim_end_matches(['k', 'm']).contains(char::is_alphabetic))
        };
        let (slot, kind, limit) = match (counted(&TURNS), counted(&["tokens"]), amount::parse_seconds(&clause)) {
            (Some(turns), ..) => (&mut self.max_turns, "turn", amount::parse_count(turns)),
            (_, Some(tokens), _) => (&mut self.max_tokens, "token", amount::parse_count(tokens)),
            (.., Ok(seconds)) => (&mut self.max_time, "time", Ok(seconds)),
            (.., Err(why)) if why.contains("zero") => (&mut self.max_time, "time", Err(why)),
            // "or stop after 3 failures" is part of the task.
            (.., Err(_)) => return Ok(None),
        };
        if slot.is_some() {
            return Ok(None);
        }
        *slot = Some(Limit::of(limit.map_err(|why| format!("cannot stop after {clause}: {why}"))?));
        Ok(Some(format!("The end of the objective sets the {kind} limit: {clause}.")))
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

/// The amount in a closing "or stop after AMOUNT" or "AMOUNT 后停下", with its number in digits.
fn stop_clause(objective: &str) -> Option<String> {
    let ending = text::excerpt(text::tail(objective.trim_end(), 120), 120).to_lowercase();
    let ending = ending.trim_end_matches(|c: char| !c.is_alphanumeric());
    let english = || {
        // Not "make the generator stop after 30 seconds".
        let (lead, amount) = ending.rsplit_once("or stop after ")?;
        (!lead.ends_with(char::is_alphanumeric)).then_some(amount)
    };
    let amount = amount::in_digits(english().or_else(|| chinese_clause(ending))?.trim());
    amount.starts_with(|c: char| c.is_ascii_digit()).then_some(amount)
}

fn chinese_clause(ending: &str) -> Option<&str> {
    let before = ["后停下来", "后停下", "后停止", "后就停", "后停"].iter().find_map(|end| ending.strip_suffix(end))?;
    let before = before.trim_end_matches(['之', '以']);
    let in_amount = |c: char| c.is_ascii_digit() || " .,一二两三四五六七八九十百千个半小时分钟秒回合轮".contains(c);
    let run = &before[before.trim_end_matches(in_amount).len()..];
    let amount = run.trim_start_matches(|c: char| " .,个小时分钟秒回合轮".contains(c));
    let lead = before[..before.len() - amount.len()].trim_end();
    // "让动画在 3 秒后停止" is about the animation. A clause of its own, or a bare count of turns, is about us.
    let opens_clause = |lead: &str| {
        !lead.ends_with(char::is_alphanumeric) || ["或", "或者", "否则", "最多"].iter().any(|link| lead.ends_with(link))
    };
    let counts_turns = !lead.ends_with('在') && TURNS.iter().any(|unit| amount.ends_with(unit));
    (opens_clause(lead.trim_end_matches('在').trim_end()) || counts_turns).then_some(amount)
}
