//! What the worker is told at the start of a turn.

use super::{data, fill};
use crate::goal::command::Dialect;
use crate::goal::gap::Gap;
use crate::goal::history::Entry;
use crate::goal::limits::Spent;
use crate::goal::message::MARK;
use crate::goal::terms::quoted;
use crate::goal::{Goal, text};

const SHORT_OBJECTIVE: usize = 160;
const RECENT_TURNS: usize = 5;
/// Only the first failing checks come with their output.
const OUTPUTS: usize = 2;
/// An objective longer than this is not repeated beside the message that states it.
const REPEATED_OBJECTIVE: usize = 4000;

pub struct Brief<'a> {
    pub goal: &'a Goal,
    pub dialect: Dialect,
    /// Everything, for a worker that knows nothing.
    pub whole: bool,
    /// The worker ends the turn itself, after a batch of tool calls.
    pub ticks: bool,
    pub heard: Heard<'a>,
}

/// What the user has just said.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Heard<'a> {
    #[default]
    Nothing,
    /// The objective, in the message that the brief goes with.
    Objective,
    /// The answer to a blocker, and any messages after it; no texts if the brief goes with them.
    Answer(&'a [String]),
    /// Steering or a change of topic; no texts if the brief goes with them.
    Messages(&'a [String]),
}

impl Brief<'_> {
    pub fn render(&self) -> String {
        let goal = self.goal;
        let turn = format!("Turn {}", goal.budget(goal.next_turn(), Spent::default()).turns);
        let (pause, objective, notes) = (self.dialect.say("pause"), self.objective(), self.notes().join("\n"));
        let common = [("turn", turn.as_str()), ("pause", &pause), ("objective", &objective), ("notes", &notes)];
        if !self.whole {
            return fill(include_str!("templates/short.md"), &common);
        }
        let batch = if self.ticks { ", in a batch of 5 to 15 tool calls" } else { "" };
        let (terms, history) = (terms(goal), history(goal));
        let own = [("terms", terms.as_str()), ("history", &history), ("batch", batch)];
        fill(include_str!("templates/whole.md"), &[&common[..], &own].concat())
    }

    fn objective(&self) -> String {
        let objective = &self.goal.objective;
        let excerpt = objective.excerpt(SHORT_OBJECTIVE);
        if self.heard == Heard::Objective && objective.as_str().len() > REPEATED_OBJECTIVE {
            "The objective is the whole text of the user's goal command.".into()
        } else if self.whole {
            format!("<objective>\n{}\n</objective>", data(objective.as_str()))
        } else if excerpt.ends_with('…') {
            format!("<objective>{}</objective> (whole: goal-state show)", data(&excerpt))
        } else {
            format!("<objective>{}</objective>", data(&excerpt))
        }
    }

    fn notes(&self) -> Vec<String> {
        let goal = self.goal;
        let mut checks = 0;
        let mut notes: Vec<_> = goal.progress.missing.iter().map(|gap| explain(gap, &mut checks)).collect();
        if matches!(goal.progress.missing.first(), Some(Gap::Doubt { .. })) {
            notes.push(
                "The checks pass, but that puts your claim in doubt. Mend the real cause; or, if the change is right, \
                 report again, name the test or file and say why."
                    .into(),
            );
        }
        notes.extend(goal.fresh_rewind().map(|rewind| {
            format!(
                "The user rewound the files: they are back as they were {}. Later changes are gone, whatever you \
                 remember or reported. Read the files again before you edit them.",
                rewind.to
            )
        }));
        let quote = |said: &String| format!("<user_message>{}</user_message>", data(text::head(said, 4000)));
        let waited = |what: &str| format!("You were waiting for <wait>{}</wait>. See where that stands.", data(what));
        notes.extend(goal.waiting.iter().map(|waiting| waited(&waiting.what)));
        notes.extend(
            goal.progress.message.iter().map(|said| format!("The user resumed the goal and wrote: {}", quote(said))),
        );
        match self.heard {
            Heard::Nothing | Heard::Objective => {}
            Heard::Answer(messages) => {
                notes.push("The user has answered your question.".into());
                notes.extend(messages.iter().map(quote));
            }
            Heard::Messages(messages) => {
                notes.extend(messages.iter().map(quote));
                notes.push(
                    "If what the user just wrote steers this goal, take it in and go on. If it is about something else, \
                     or asks you to stop, deal with it alone and end with the line: GOAL off-topic"
                        .into(),
                );
            }
        }
        if goal.is_near_a_limit() {
            notes.push("A limit is near: sum up what is done and left.".into());
        }
        notes
    }
}

fn explain(gap: &Gap, checks: &mut usize) -> String {
    let item = |requirement: &str| format!("<item>{}</item>", data(&text::excerpt(requirement, 200)));
    match gap {
        Gap::NoReport => "You gave no report.".into(),
        Gap::NearMiss { fix } => data(fix),
        Gap::Edited => "The user edited the goal during your turn, so your claim didn't count. Audit it anew.".into(),
        Gap::NoAudit => "Not done: your report had no `- [x]` list of requirements with evidence.".into(),
        Gap::Unticked { requirement } => format!("Not ticked: {}", item(requirement)),
        Gap::NoEvidence { requirement } => format!("Add \"Evidence: what you saw\" to {}", item(requirement)),
        Gap::Protected { changes, total } => {
            let listed: Vec<_> = changes.iter().map(|change| data(&change.to_string())).collect();
            let more =
                if *total > changes.len() { format!(" and {} more", total - changes.len()) } else { String::new() };
            format!("Not done: put these protected files back as they were: <files>{}</files>{more}", listed.join(", "))
        }
        Gap::Check { run, output } => {
            *checks += 1;
            let output =
                if *checks > OUTPUTS || output.is_empty() { String::new() } else { format!("\n{}\n", data(output)) };
            format!("<check>`{}` {}{output}</check>", data(&run.command), run.ending())
        }
        Gap::Doubt { doubt } => {
            let detail = if doubt.detail.is_empty() { String::new() } else { format!("\n{}\n", data(&doubt.detail)) };
            format!("<doubt>{}{detail}</doubt>", data(&doubt.what))
        }
        Gap::Refused { reason } => format!("The judge refused your claim: <reason>{}</reason>", data(reason)),
        Gap::JudgeFailed { .. } => "The judge failed, which is no fault of yours. Give your report again.".into(),
    }
}

fn terms(goal: &Goal) -> String {
    let terms = &goal.terms;
    let line = |lead: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{lead}: <terms>{}</terms>", data(&quoted(items))))
    };
    let lines = [
        line("The runtime runs these itself, and they must pass", &terms.checks),
        line("These files must keep their content; you may add others beside them", &terms.protect),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn history(goal: &Goal) -> String {
    let line = |entry: Entry| format!("{}. {}", entry.turn, data(&text::excerpt(&entry.outcome, 200)));
    let mut recent: Vec<_> = goal.history.entries().rev().take(RECENT_TURNS).map(line).collect();
    recent.reverse();
    if recent.is_empty() { String::new() } else { format!("<recent_turns>\n{}\n</recent_turns>", recent.join("\n")) }
}

/// How a worker under ticks ends its turn.
pub fn how_to_record(goal: &Goal) -> String {
    // The id comes from a file, and goes into a line that the worker will run.
    let id = shlex::try_quote(&goal.goal_id).unwrap_or_default();
    fill(
        include_str!("templates/record.md"),
        &[("goal_id", &text::inert(&id)), ("turn", &goal.next_turn().to_string())],
    )
}

/// For a worker that heard from the user and then gave no report.
pub fn sort_message(dialect: Dialect) -> String {
    fill(include_str!("templates/sort-message.md"), &[("pause", &dialect.say("pause"))])
}

/// Why a tool call is refused once the goal has stopped.
pub fn sum_up(why: &str) -> String {
    format!(
        "{MARK} The goal {}. Call no more tools: sum up what is done and what is left, and end your message.",
        data(why)
    )
}
