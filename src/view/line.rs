//! A goal in one line.

use super::card::{Card, State};
use super::delivery;
use crate::goal::command::Dialect;
use crate::goal::{amount, gap, text};

/// `goal active 12m · turn 7/100`
pub fn status(card: &Card) -> String {
    let detail = match &card.state {
        State::Complete => if card.goal.is_verified() { " · verified" } else { " · not verified" }.into(),
        State::Paused => {
            card.goal.pause.iter().map(|pause| format!(" · {}", pause.reason.name().replace('_', " "))).collect()
        }
        State::Blocked => format!(" · {}", text::excerpt(&card.goal.blockers.join(" "), 40)),
        State::Waiting { seconds, .. } => format!(" · {} left", amount::rough_duration(*seconds)),
        _ => card.goal.handover.checklist.score().map(|score| format!(" · {score} ticked")).unwrap_or_default(),
    };
    let budget = card.budget();
    format!(
        "goal {} {} · turn {}{}",
        card.label(),
        amount::rough_duration(budget.seconds.used),
        budget.turns,
        text::inert(&detail)
    )
}

/// What the user is told when a turn has ended or the goal has stopped.
pub fn news(card: &Card, dialect: Dialect) -> String {
    let goal = &card.goal;
    let why = card.why().unwrap_or_default();
    let why = why.trim_end_matches('.');
    let next = card.next_step(dialect);
    let changed = goal.delivery().filter(|changes| changes.total > 0).map(delivery::summary);
    let changed = changed.map(|summary| format!("\nChanged {summary}. {} shows it.", dialect.say("diff")));
    let changed = changed.unwrap_or_default();
    let line = match &card.state {
        State::Running | State::Ready if goal.history.is_empty() => {
            format!("Goal started: {}", goal.objective.excerpt(100))
        }
        State::Running | State::Ready => {
            let missing = gap::summarize(&goal.progress.missing).map(|missing| format!("not done: {missing}"));
            let last = goal.metric.as_ref().and_then(|scores| scores.experiments.last());
            let verdict = last.filter(|last| last.turn == goal.turns()).map(|last| last.in_full());
            let news =
                verdict.or(missing).or_else(|| goal.history.last().map(|entry| text::excerpt(&entry.outcome, 100)));
            let score = goal.handover.checklist.score().map(|score| format!(" ({score} ticked)")).unwrap_or_default();
            format!("Goal turn {}: {}{score}", goal.budget(goal.turns(), card.unsaved).turns, news.unwrap_or_default())
        }
        State::Complete => format!("Goal complete in {}; {why}.{changed}", spent(card)),
        State::Blocked => format!("Goal blocked: {why}\nNext: {next}."),
        State::Waiting { .. } => format!("Goal waiting {why}."),
        State::Paused if goal.turns() == 0 => {
            format!("Goal paused before its first turn ended ({}): {why}.{changed}\nNext: {next}.", effort(card))
        }
        State::Paused => format!("Goal paused after {}: {why}.{changed}\nNext: {next}.", spent(card)),
        State::Held | State::Suspended | State::Stalled(_) => format!("Goal {}: {why}.\nNext: {next}.", card.label()),
    };
    text::inert(&line).into_owned()
}

/// `3 turns, 2m 10s, 45.2k tokens`
fn spent(card: &Card) -> String {
    format!("{}, {}", text::count(card.budget().turns.used, "turn"), effort(card))
}

/// `2m 10s, 45.2k tokens`
fn effort(card: &Card) -> String {
    let budget = card.budget();
    let tokens = (budget.tokens.used > 0).then(|| format!(", {} tokens", amount::tokens(budget.tokens.used)));
    let cost = (budget.microdollars.used > 0).then(|| format!(", {}", amount::dollars(budget.microdollars.used)));
    format!("{}{}{}", amount::duration(budget.seconds.used), tokens.unwrap_or_default(), cost.unwrap_or_default())
}
