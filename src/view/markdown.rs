//! A summary with the receipt, for a pull request.

use super::card::Card;
use super::{delivery, receipt, score, show};
use crate::goal::text;
use crate::goal::verification::Proof;

/// `earlier` are the goals out of whose queue this one came, in their order.
pub fn text(earlier: &[Card], card: &Card) -> String {
    if earlier.is_empty() && card.goal.queue.is_empty() {
        return summary("Goal", card);
    }
    let total = earlier.len() + 1 + card.goal.queue.len();
    let title = |position: usize| format!("Goal {position} of {total}");
    let mut pages: Vec<_> =
        (1..).zip(earlier.iter().chain([card])).map(|(at, card)| summary(&title(at), card)).collect();
    for draft in &card.goal.queue {
        pages.push(format!("## {}\n\n{}\n\n**queued**\n", title(pages.len() + 1), quote(draft.objective.as_str())));
    }
    pages.join("\n")
}

fn quote(objective: &str) -> String {
    objective.lines().map(|line| format!("> {}", literal(line))).collect::<Vec<_>>().join("\n")
}

fn summary(title: &str, card: &Card) -> String {
    let goal = &card.goal;
    let quote = quote(goal.objective.as_str());
    let why = card.why().map(|why| format!(", {}", literal(&why))).unwrap_or_default();
    let mut page = format!("## {title}\n\n{quote}\n\n**{}**{why} · {}\n", card.label(), show::usage(card));
    let mut section = |title: &str, items: Vec<String>| {
        if !items.is_empty() {
            page += &format!("\n### {title}\n\n- {}\n", items.join("\n- "));
        }
    };
    section("Amendments", goal.amendments.iter().map(|said| literal(&receipt::amendment_line(said))).collect());
    if let Some((metric, scores)) = goal.terms.metric.as_ref().zip(goal.metric.as_ref()) {
        let kept = scores.experiments.iter().filter(|experiment| experiment.kept);
        let lines = [format!("{metric}: {}", scores.summary())].into_iter();
        let lines = lines.chain(kept.map(|kept| format!("{}: {}", score::line(kept), kept.tried)));
        section("Score", lines.map(|line| literal(&line)).collect());
    }
    if let Some(found) = &goal.verification {
        let proof =
            |proof: &Proof| format!("[x] {}. Evidence: {}", literal(&proof.requirement), literal(&proof.evidence));
        section("The worker's audit", found.audit.iter().map(proof).collect());
        let tree = receipt::tree_line(card, found).map(|tree| format!("Tree: {tree}"));
        section(
            "Run by goal-state",
            receipt::run_by_us(goal, found).into_iter().chain(tree).map(|line| literal(&line)).collect(),
        );
        section("Doubts", found.doubts.iter().map(|doubt| literal(&receipt::doubt_line(doubt))).collect());
        section(
            "Changes to tests and build files",
            found.flagged.iter().map(|flag| literal(&flag.to_string())).collect(),
        );
    }
    if let Some(changes) = goal.delivery() {
        let lines = [delivery::summary(changes)].into_iter().chain(delivery::files(changes, usize::MAX));
        section("What changed", lines.map(|line| literal(&line)).collect());
    }
    if !goal.is_complete() {
        section("Checklist", goal.handover.checklist.score().into_iter().map(|score| score + " ticked").collect());
        section("Still missing", goal.progress.missing.iter().map(|gap| literal(&gap.summary())).collect());
    }
    section("Edits", goal.edits.iter().map(|edit| literal(&receipt::edit_line(edit))).collect());
    page
}

/// One line that Markdown shows as written. Simple code spans stay code.
fn literal(text: &str) -> String {
    let line = text::inert(text).replace('\n', " ");
    let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut shown = String::new();
    let mut in_span = false;
    for character in line.chars() {
        in_span ^= has_spans && character == '`';
        if !in_span && ("\\<>&[]*_#|~@".contains(character) || (character == '`' && !has_spans)) {
            shown.push('\\');
        }
        shown.push(character);
    }
    shown
}
