//! The gate: audit, protected files, checks, judge. Cheapest first, and all must hold.

use super::Goal;
use super::decide::{CheckResult, Facts, Judgement, Need};
use super::gap::Gap;
use super::pause::{Halt, Reason};
use super::progress::Progress;
use super::report::{Claim, Item, Report};
use super::timestamp::Timestamp;
use super::turn::Turn;
use super::verification::{Proof, Ruling, Verification};

const JUDGE_ERRORS: u32 = 2;
const JUDGE_REFUSALS: u32 = 3;
/// How many entries of a long list the worker and the receipt get.
const LISTED: usize = 20;

pub(super) enum Passage {
    Open(Verification),
    /// `progress.missing` says why.
    Shut,
    Halted(Halt, Option<Verification>),
}

pub(super) fn pass(
    goal: &Goal,
    turn: &Turn,
    facts: &Facts,
    progress: &mut Progress,
    now: Timestamp,
) -> Result<Passage, Need> {
    let report = &turn.report;
    let edited = goal.edits.len() > turn.edits_seen;
    match report.claim {
        Some(Claim::Done | Claim::Impossible) if edited => progress.missing.push(Gap::Edited),
        Some(Claim::Impossible) => return impossible(report, facts, progress),
        Some(Claim::Done) => progress.missing = audit(&report.items),
        Some(_) => progress.missing = unticked(&report.items).collect(),
        None => progress.missing.push(report.near_miss.map_or(Gap::NoReport, |fix| Gap::NearMiss { fix: fix.into() })),
    }
    let mut claiming = report.claim == Some(Claim::Done) && progress.missing.is_empty();
    let mut protected_files = None;
    if claiming && !goal.terms.protect.is_empty() {
        let protected = facts.protected.as_ref().ok_or(Need::Protected)?;
        if !protected.changes.is_empty() {
            let changes = protected.changes.iter().take(LISTED).cloned().collect();
            progress.missing.push(Gap::Protected { changes, total: protected.changes.len() });
            return Ok(Passage::Shut);
        }
        protected_files = Some(protected.files);
    }
    // Past a limit the goal pauses whatever the checks say, so only a claim is worth waiting for them.
    if !claiming && goal.exhausted(turn.spent).is_some() {
        return Ok(Passage::Shut);
    }
    let checks = if goal.terms.checks.is_empty() { &[][..] } else { facts.checks.as_ref().ok_or(Need::Checks)? };
    progress.exit_codes = checks.iter().map(|check| check.run.exit_code).collect();
    for CheckResult { run, output, .. } in checks.iter().filter(|check| !check.run.passed()) {
        progress.missing.push(Gap::Check { run: run.clone(), output: output.clone() });
        claiming = false;
    }
    if !claiming {
        return Ok(Passage::Shut);
    }
    let tree = facts.tree.as_ref().ok_or(Need::Tree)?;
    let proof = |item: &Item| Proof {
        requirement: item.requirement.clone(),
        evidence: item.evidence.clone().unwrap_or_default(),
    };
    let receipt = Verification {
        ts: Some(now),
        audit: report.items.iter().map(proof).collect(),
        protected_files,
        checks: checks.iter().map(|check| check.run.clone()).collect(),
        flagged: tree.flags(&goal.terms.checks).into_iter().take(5 * LISTED).collect(),
        commit: tree.commit.clone(),
        tree: Some(tree.digest.clone()),
        ..Verification::default()
    };
    Ok(judge(facts.judgement.as_ref().ok_or(Need::Judgement)?, receipt, progress))
}

fn audit(items: &[Item]) -> Vec<Gap> {
    if items.is_empty() {
        return vec![Gap::NoAudit];
    }
    let bare = items.iter().filter(|item| item.ticked && item.evidence.is_none()).take(LISTED);
    unticked(items).chain(bare.map(|item| Gap::NoEvidence { requirement: item.requirement.clone() })).collect()
}

fn unticked(items: &[Item]) -> impl Iterator<Item = Gap> {
    let open = items.iter().filter(|item| !item.ticked).take(LISTED);
    open.map(|item| Gap::Unticked { requirement: item.requirement.clone() })
}

fn judge(judgement: &Judgement, mut receipt: Verification, progress: &mut Progress) -> Passage {
    let halt = match judgement {
        Judgement::NoJudge => return Passage::Open(Verification { passed: true, ..receipt }),
        Judgement::Given { by, verdict } => {
            progress.judge_errors = 0;
            receipt.judge = Some(Ruling { by: by.clone(), ok: verdict.ok, reason: verdict.reason.clone() });
            if verdict.ok {
                progress.judge_refusals = 0;
                return Passage::Open(Verification { passed: true, ..receipt });
            }
            let hopeless =
                verdict.impossible.then(|| Reason::Impossible.because(format!("the judge says: {}", verdict.reason)));
            hopeless.or_else(|| refuse(&verdict.reason, progress))
        }
        Judgement::Failed(error) => {
            progress.judge_errors = progress.judge_errors.saturating_add(1);
            progress.missing.push(Gap::JudgeFailed { error: error.clone() });
            (progress.judge_errors >= JUDGE_ERRORS)
                .then(|| Reason::Review.because(format!("the judge failed twice: {error}")))
        }
    };
    halt.map_or(Passage::Shut, |halt| Passage::Halted(halt, Some(receipt)))
}

fn refuse(reason: &str, progress: &mut Progress) -> Option<Halt> {
    progress.judge_refusals = progress.judge_refusals.saturating_add(1);
    progress.missing.push(Gap::Refused { reason: reason.into() });
    (progress.judge_refusals >= JUDGE_REFUSALS)
        .then(|| Reason::Review.because(format!("the judge refused {JUDGE_REFUSALS} claims in a row: {reason}")))
}

fn impossible(report: &Report, facts: &Facts, progress: &mut Progress) -> Result<Passage, Need> {
    let halt = match facts.judgement.as_ref().ok_or(Need::Judgement)? {
        Judgement::Given { verdict, .. } if !verdict.impossible => refuse(&verdict.reason, progress),
        _ => Some(Reason::Impossible.because(format!("the worker says: {}", report.outcome))),
    };
    Ok(halt.map_or(Passage::Shut, |halt| Passage::Halted(halt, None)))
}
