//! What must hold after every event.

use goal_state::goal::Goal;
use goal_state::goal::pause::Reason;
use goal_state::goal::turn::Admission;

use super::turn::Ruling;
use super::{Event, World};

impl World {
    pub(super) fn keeps_its_promises(&self, before: &Goal, event: &Event) {
        let admission = self.goal.admit(&[], self.live.spent(), self.now);
        self.is_never_falsely_done(before);
        self.never_runs_away(&admission);
        self.counts_everything_once();
        self.remembers_what_the_user_said();
        self.is_never_silently_stuck(&admission, event);
        self.is_always_stoppable(before, &admission, event);
    }

    fn counts_everything_once(&self) {
        let budget = self.goal.budget(0, self.live.spent());
        assert_eq!([budget.seconds.used, budget.tokens.used], self.account.total, "seconds or tokens are miscounted");
    }

    fn remembers_what_the_user_said(&self) {
        let mut kept: Vec<_> = self.goal.amendments.iter().map(|amendment| &amendment.text).collect();
        let mut said: Vec<_> = self.account.amendments.iter().collect();
        kept.dedup();
        said.dedup();
        assert_eq!(kept, said, "an amendment is lost or made up");
    }

    fn is_never_falsely_done(&self, before: &Goal) {
        let (goal, account) = (&self.goal, &self.account);
        if goal.is_complete() && !before.is_complete() {
            assert!(account.earned, "falsely done: neither the gate nor an accept");
            assert_eq!(goal.is_verified(), account.vouched, "falsely done: verified is wrong");
            let accepted = goal.verification.as_ref().is_some_and(|receipt| receipt.accepted.is_some());
            assert!(accepted || !goal.terms.review, "falsely done: the review was skipped");
        } else {
            assert!(before.is_verified() || !goal.is_verified(), "falsely done: verified from nowhere");
        }
    }

    fn never_runs_away(&self, admission: &Admission) {
        if *admission == Admission::Due {
            assert!(!self.is_out(), "runaway: a turn is due past a limit");
            // The first idle turn may still differ from the one before it.
            assert!(self.account.idle_turns <= 3, "runaway: a turn is due after turns without progress");
            assert!(self.account.stuck_turns < 10, "runaway: a turn is due after ten that failed alike");
            assert!(!self.account.awaits_an_answer, "runaway: a turn is due though the worker has asked");
            for run in [&[Some(Ruling::Breaks); 2][..], &[Some(Ruling::Refuses); 3]] {
                assert!(!self.account.rulings.ends_with(run), "runaway: the judge is asked again after {run:?}");
            }
            assert!(self.account.api_errors <= 3, "runaway: too many retries");
        }
    }

    fn is_never_silently_stuck(&self, admission: &Admission, event: &Event) {
        let goal = &self.goal;
        let is_explained = match admission {
            Admission::Due => true,
            Admission::MustPause(halt) => !halt.detail.is_empty() && self.is_out(),
            Admission::NotYet { seconds } => *seconds <= 24 * 3600,
            Admission::Stopped if goal.is_active() => goal.blockers.iter().any(|question| !question.is_empty()),
            Admission::Stopped => goal.is_complete() || goal.pause.iter().any(|pause| !pause.detail.is_empty()),
        };
        assert!(is_explained, "silently stuck: {admission:?}");
        if self.account.earned {
            assert!(goal.is_complete() || goal.is_paused_for(Reason::Review), "stuck: a goal that is met goes on");
        }
        if matches!(event, Event::Resume) && !goal.is_finished() {
            assert_eq!(*admission, Admission::Due, "stuck: resume gives no turn");
        }
    }

    fn is_always_stoppable(&self, before: &Goal, admission: &Admission, event: &Event) {
        let was_stopped = !before.is_active() || matches!(event, Event::Pause);
        if was_stopped && !matches!(event, Event::Resume | Event::Replace) {
            assert!(!self.goal.is_active() && *admission == Admission::Stopped, "unstoppable: it goes on by itself");
        }
    }
}
