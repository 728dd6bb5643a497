//! A summary with the receipt, for a pull request.

use super::card::Card;
use super::{receipt, score, show};
use crate::goal::text;
use crate::goal::verification::Proof;

pub fn text(card: &Card) -> String {
    let goal = &card.goal;
    let quote: Vec<_> = goal.objective.as_str().lines().map(|line| format!("> {}", literal(line))).collect();
    let why = card.why().map(|why| format!(", {}", literal(&why))).unwrap_or_default();
    let mut page = format!("## Goal\n\n{}\n\n**{}**{why} · {}\n", quote.join("\n"), card.label(), show::usage(card));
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
        let protected =
            found.protected_files.map(|files| format!("{} unchanged", text::count(files, "protected file")));
        let checks = found.checks.iter().map(|run| format!("Check {}", receipt::proven_line(goal, run)));
        let judge = found.judge.iter().map(|ruling| {
            format!("Judge {} {}: {}", ruling.by, if ruling.ok { "agreed" } else { "refused" }, ruling.reason)
        });
        let tree = receipt::tree_line(card, found).map(|tree| format!("Tree: {tree}"));
        section(
            "Run by goal-state",
            protected.into_iter().chain(checks).chain(judge).chain(tree).map(|line| literal(&line)).collect(),
        );
        section("Doubts", found.doubts.iter().map(|doubt| literal(&receipt::doubt_line(doubt))).collect());
        section(
            "Changes to tests and build files",
            found.flagged.iter().map(|flag| literal(&flag.to_string())).collect(),
        );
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
