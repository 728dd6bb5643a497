//! Gathering the facts that [`decide`](crate::goal::decide::decide) asks for.

use super::goal_watch::GoalWatch;
use super::judge::ChosenJudge;
use super::turn::Ending;
use super::{check, meter};
use crate::app::Error;
use crate::goal::decide::{Facts, Judgement, Need};
use crate::goal::report::Claim;
use crate::goal::turn::Turn;
use crate::prompt::packet;
use crate::store::{Stored, Thread};
use crate::sys::signals;
use crate::view::run::Event;

/// How many flagged files the judge gets the diff of.
const DIFFS: usize = 8;

impl Ending<'_> {
    /// Leaves the fact unknown if the goal stops meanwhile; the next look finds out why.
    pub(super) fn gather(
        &mut self,
        need: Need,
        thread: &Thread,
        stored: &Stored,
        turn: &Turn,
        facts: &mut Facts,
    ) -> Result<(), Error> {
        let goal = &stored.goal;
        let mut watch = GoalWatch::new(thread, goal);
        let mut cancelled = || {
            watch.keep_alive();
            signals::received() || watch.has_stopped()
        };
        match need {
            Need::Protected => facts.protected = Some(self.workspace.protected(thread, goal)?),
            Need::Checks => facts.checks = check::run_all(thread, &goal.terms, self.observe, &mut cancelled),
            Need::Tree => {
                let began_ns = stored.note.live.began_ns().or(thread.stamp().map(|stamp| stamp.changed_ns));
                let mut tree = self.workspace.survey(goal, began_ns.unwrap_or(0));
                tree.touched |= goal.history.is_empty()
                    && goal.baseline.as_ref().is_some_and(|baseline| baseline.commit != tree.commit);
                if turn.report.claim == Some(Claim::Done) {
                    tree.edited_tests = self.workspace.edited_tests(goal, &tree.changes);
                }
                facts.tree = Some(tree);
            }
            Need::Judgement => {
                let Some(judge) = ChosenJudge::of(goal, self.host, self.model) else {
                    facts.judgement = Some(Judgement::NoJudge);
                    return Ok(());
                };
                (self.observe)(Event::JudgeStarted { by: judge.name() });
                facts.tree.get_or_insert_with(|| self.workspace.survey(goal, 0));
                facts.judgement =
                    judge.ask(thread, &thread.root, goal, &self.packet(stored, turn, facts), &mut cancelled);
            }
        }
        Ok(())
    }

    fn packet(&self, Stored { goal, note, .. }: &Stored, turn: &Turn, facts: &Facts) -> String {
        let from_transcript = || self.host.map(|host| meter::evidence(host, &note.scratch.meter));
        let tools = self.tools.cloned().or_else(from_transcript).unwrap_or_default();
        let flags = facts.tree.iter().flat_map(|tree| tree.flags(&goal.terms.checks));
        let diff = |path: String| {
            Some((
                path.clone(),
                self.workspace.checkout.as_ref()?.diff(goal.baseline.as_ref()?.commit.as_ref()?, &path)?,
            ))
        };
        let diffs: Vec<_> = flags.take(DIFFS).filter_map(|flag| diff(flag.change.path)).collect();
        packet::render(goal, turn, facts, &diffs, &tools)
    }
}
