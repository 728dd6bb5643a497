//! Writing a decided turn into the goal.

use super::decide::{Decision, Next};
use super::history::Entry;
use super::pause::Reason;
use super::timestamp::Timestamp;
use super::turn::Turn;
use super::{Goal, Status, gap};

impl Goal {
    pub fn record(&mut self, turn: &Turn, decision: Decision, now: Timestamp) {
        self.usage.add(turn.spent);
        let new_run = decision.progress.checked.as_ref().filter(|run| self.progress.checked.as_ref() != Some(run));
        let tests = new_run.and_then(|run| run.tests);
        self.progress = decision.progress;
        self.handover = decision.handover;
        self.waiting = None;
        let kept = decision.scores.as_ref().and_then(|scores| scores.experiments.last()).filter(|last| last.kept);
        let kept = kept.map(|kept| kept.verdict());
        self.metric = decision.scores.or(self.metric.take());
        if self.is_active() {
            self.verification = decision.verification;
        }
        let verdict = match decision.next {
            Next::GoOn => gap::summarize(&self.progress.missing).map(|missing| format!("go on: {missing}")).or(kept),
            Next::Complete => {
                self.status = Status::Complete;
                Some("complete".into())
            }
            Next::Ask(question) => {
                self.blockers.push(question);
                Some("blocked".into())
            }
            Next::Wait(waiting) => {
                self.waiting = Some(waiting);
                Some("waiting".into())
            }
            Next::Pause(halt) => {
                let verdict = format!("paused: {}", halt.reason.name());
                self.halt(halt);
                Some(verdict)
            }
            Next::StayPaused => {
                self.pause.get_or_insert_with(|| Reason::User.because("").into_pause(0)).turn = turn.number;
                Some("paused during the turn".into())
            }
        };
        self.history.push(&Entry {
            turn: turn.number,
            ts: now.to_string(),
            actions: turn.calls.actions.clone(),
            outcome: turn.report.outcome.clone(),
            decision: verdict,
            tests,
        });
    }
}
