//! The world's driver. It sends the product's pure step the events that a real one would, and keeps the account.

use std::time::Duration;

use goal_state::goal::Actor;
use goal_state::goal::fault::RetryPolicy;
use goal_state::goal::live::{self, Activity, Cause, Conversation, Effect, Event, Head, Now, Start, ToolCall};
use goal_state::goal::turn::Streak;
use goal_state::host::api_error;

use super::World;
use super::turn::Truth;

impl World {
    fn clocks(&self) -> Now {
        Now { wall: self.now, awake: self.awake, file_ns: 0 }
    }

    pub(super) fn send(&mut self, event: Event) -> Effect {
        let now = self.clocks();
        live::step(&mut self.goal, &mut self.live, event, now)
    }

    /// Time passes that is not work.
    pub(super) fn idle(&mut self, seconds: u64) {
        self.awake += Duration::from_secs(seconds);
    }

    fn spend(&mut self, seconds: u64, tokens: u64) {
        self.awake += Duration::from_secs(seconds);
        self.send(Event::Did(&Activity { tokens, ..Activity::default() }));
        self.account.used[1] += seconds;
        self.account.used[2] += tokens;
        self.account.total[0] += seconds;
        self.account.total[1] += tokens;
    }

    pub(super) fn begin(&mut self, messages: &[String], branch: &str) {
        if !self.account.working {
            self.idle(70);
        }
        let answers = self.goal.is_active() && !self.goal.blockers.is_empty() && !messages.is_empty();
        self.account.awaits_an_answer &= !answers;
        if answers {
            self.account.amendments.push(messages[0].clone());
        }
        let head = Some(Head { branch: branch.into(), is_offshoot: false });
        match self.send(Event::Begin(Start { cause: Cause::Loop, messages, by: Actor::User, head, reader: "" })) {
            Effect::Work { .. } => {
                assert!(
                    answers || messages.iter().all(|said| said == "use tabs"),
                    "unstoppable: {messages:?} is ignored"
                );
                assert_eq!(branch, "main", "a turn begins on another branch");
                self.account.amendments.extend_from_slice(messages);
                self.flight = Some((self.goal.goal_id.clone(), self.goal.next_turn()));
                self.account.edited_in_flight = false;
                self.account.working = true;
            }
            Effect::Paused => self.account.working = false,
            _ => {}
        }
    }

    pub(super) fn repeat_a_call(&mut self, times: u64) {
        let call = ToolCall { id: None, identity: Streak::of("poll", ""), ..ToolCall::default() };
        self.call_a_tool(0, 0);
        for time in 1..=times {
            if !self.may_work() {
                return;
            }
            let effect = self.send(Event::ToolCall(&call, &Conversation::default()));
            assert_eq!(effect == Effect::Nothing, time < 30, "call {time} is answered with {effect:?}");
            assert_eq!(self.goal.is_active(), time < 60, "runaway or stopped early at call {time}");
        }
    }

    /// By the account, the worker may go on.
    fn may_work(&self) -> bool {
        self.goal.is_active() && !self.is_out()
    }

    pub(super) fn call_a_tool(&mut self, seconds: u64, tokens: u64) {
        self.spend(seconds, tokens);
        self.account.api_errors = 0;
        let may_work = self.may_work();
        let call =
            ToolCall { id: None, identity: Streak::of("read", &format!("{seconds} {tokens}")), ..ToolCall::default() };
        let effect = self.send(Event::ToolCall(&call, &Conversation::default()));
        assert_eq!(effect == Effect::Nothing, may_work, "a tool call is answered with {effect:?}");
        if let Effect::CutShort(_) = effect {
            assert!(!self.goal.is_active(), "silently stuck: the turn is cut short and the goal stays active");
        }
    }

    pub(super) fn heartbeat(&mut self, seconds: u64) {
        self.spend(seconds, 0);
        let effect = self.send(Event::Heartbeat);
        assert_eq!(effect == Effect::Nothing, self.may_work(), "a heartbeat is answered with {effect:?}");
    }

    pub(super) fn await_permission(&mut self, seconds: u64) {
        self.send(Event::PermissionPrompt);
        self.idle(seconds);
        self.call_a_tool(0, 0);
    }

    pub(super) fn end(&mut self, truth: &Truth) {
        let Some((goal_id, number)) = self.flight.take() else { return };
        if self.goal.expects(&goal_id, number).is_err() {
            return;
        }
        let worked_to_the_end = self.account.working && self.goal.is_active();
        self.spend(if worked_to_the_end { truth.spent.time.as_secs() } else { 0 }, truth.spent.tokens);
        self.send(Event::Did(&truth.activity(number)));
        self.tree += u64::from(truth.worked);
        let (mut closing, now) = (truth.closing(goal_id, number), self.clocks());
        let (goal, account) = (&mut self.goal, &mut self.account);
        account.earned = goal.is_active() && truth.meets(goal) && !account.edited_in_flight;
        account.vouched = account.earned && truth.is_vouched_for(goal, self.tree);
        account.idle_turns = if truth.is_idle() && goal.is_active() { account.idle_turns + 1 } else { 0 };
        account.api_errors = 0;
        let is_judged = goal.is_active() && truth.reaches_the_judge(goal) && !account.edited_in_flight;
        account.rulings.push(is_judged.then_some(truth.ruling));
        account.awaits_an_answer = goal.is_active() && truth.asks();
        account.used[0] += 1;
        account.working = false;
        // The engine sums the turn up again after each fact that it gathers.
        live::conclude(goal, &mut self.live, &mut closing, now);
        let turn = live::conclude(goal, &mut self.live, &mut closing, now);
        let decision = Box::new(truth.decide(goal, &turn, self.tree, self.now));
        let is_stuck = truth.is_stuck() && goal.is_active() && !goal.terms.checks.is_empty();
        account.stuck_turns = if is_stuck { account.stuck_turns + 1 } else { 0 };
        let is_off_topic = truth.is_off_topic() && goal.is_active();
        let mut amendments = goal.amendments.clone();
        self.send(Event::Decided { turn: &turn, decision });
        if is_off_topic && self.goal.amendments.len() < amendments.len() {
            amendments.pop();
            self.account.amendments = amendments.into_iter().map(|amendment| amendment.text).collect();
        }
        self.goal.updated_at = self.now;
        assert_eq!(self.goal.turns(), number);
    }

    pub(super) fn fail(&mut self, status: u16) {
        self.flight = None;
        self.account.working = false;
        self.account.api_errors += 1;
        let retries = Some(RetryPolicy { first_delay: 2, wait_for_quota: false, ..RetryPolicy::default() });
        let effect = self.send(Event::Failed { fault: &api_error::classify(Some(status), "no"), retries });
        assert!(status != 401 || effect == Effect::Paused, "runaway: retrying what needs a person");
    }
}
