//! A goal, its ledger and a driver, with a plain account of what has happened kept beside them.

use fastrand::Rng;
use goal_state::goal::fault::{Fault, Remedy, RetryPolicy};
use goal_state::goal::limits::{Limit, Spent};
use goal_state::goal::objective::Objective;
use goal_state::goal::pause::Reason;
use goal_state::goal::terms::Terms;
use goal_state::goal::thread_id::ThreadId;
use goal_state::goal::timestamp::Timestamp;
use goal_state::goal::turn::Admission;
use goal_state::goal::{Actor, Draft, Goal, trust};
use serde_json::{Value, json};

use super::turn::{Ruling, Truth};
use crate::plan::Pick;

#[derive(Clone, Debug)]
pub enum Event {
    /// A driver asks for a turn, perhaps after a message from the user.
    Begin(Option<&'static str>),
    End(Truth),
    /// A turn that was already recorded, or was another goal's, is handed in.
    Replay,
    ApiError(u16),
    Pause,
    Resume,
    Edit,
    Accept(Actor),
    Replace,
    /// The process ends, and the next one reads the file.
    Restart,
    /// The worker writes to the file, in the way of that number.
    Tamper(usize),
    ClockJump(i64),
}

#[derive(Clone)]
struct Flight {
    goal_id: String,
    number: u64,
    edits_seen: usize,
}

/// Kept without the product's code, since the last `resume` where not said otherwise.
#[derive(Default)]
pub struct Account {
    /// Turns, seconds and tokens since the allowance began.
    pub used: [u64; 3],
    pub idle_turns: u32,
    pub api_errors: u32,
    /// What the judge made of each turn, where it was asked.
    pub rulings: Vec<Option<Ruling>>,
    pub awaits_an_answer: bool,
    /// The last event was a turn that met the gate, or an `accept`.
    pub earned: bool,
    /// And something other than the worker stood behind it.
    pub vouched: bool,
    edited_in_flight: bool,
}

pub struct World {
    pub goal: Goal,
    /// What the user last approved.
    pub ledger: Goal,
    pub now: Timestamp,
    pub account: Account,
    flight: Option<Flight>,
    tree: u64,
    rng: Rng,
    trace: Vec<Event>,
}

fn draft(rng: &mut Rng) -> Draft {
    let mut terms = Terms { review: rng.one_in(6), ..Terms::default() };
    terms.checks = (0..rng.usize(..3)).map(|number| format!("check {number}")).collect();
    terms.protect.extend(rng.bool().then(|| "tests/".to_owned()));
    terms.limits.turns = Limit::of(rng.u64(1..15));
    terms.limits.seconds = if rng.bool() { Limit::NONE } else { Limit::of(rng.u64(1..1500)) };
    terms.limits.tokens = if rng.bool() { Limit::NONE } else { Limit::of(rng.u64(1..15_000)) };
    Draft { objective: Objective::new(&format!("a < b && goal {}", rng.u64(..))).unwrap(), terms }
}

fn new_goal(rng: &mut Rng, now: Timestamp) -> Goal {
    Goal::new(draft(rng), rng.u64(..).to_string(), &ThreadId::preferred(None), now)
}

impl World {
    pub fn new(mut rng: Rng) -> Self {
        let now = Timestamp::from_unix(1_800_000_000);
        let goal = new_goal(&mut rng, now);
        Self { ledger: goal.clone(), goal, now, account: Account::default(), flight: None, tree: 0, rng, trace: vec![] }
    }

    pub fn random_event(&mut self) -> Event {
        let rng = &mut self.rng;
        match rng.usize(..40) {
            0 => Event::Pause,
            1 => Event::Edit,
            2 if rng.bool() => Event::Accept(rng.pick(&[Actor::User, Actor::Agent])),
            2 => Event::Replace,
            3 => Event::Restart,
            4 => Event::Tamper(rng.usize(..6)),
            5 => Event::ClockJump(rng.i64(-100_000..100_000)),
            6 => Event::Replay,
            7..=9 => Event::ApiError(rng.pick(&[500, 500, 500, 429, 529, 401])),
            10 | 11 => Event::Begin(Some(rng.pick(&["use tabs", "stop", "unrelated: lunch?", "等等"]))),
            12 => Event::Resume,
            13..=25 if self.goal.is_complete() => Event::Replace,
            13..=25 if !self.goal.is_active() || !self.goal.blockers.is_empty() => Event::Resume,
            _ if self.flight.is_some() => {
                // Workers repeat themselves, and the breakers count runs.
                let last = self.trace.iter().rfind(|event| matches!(event, Event::End(_))).filter(|_| rng.bool());
                last.cloned().unwrap_or_else(|| Event::End(Truth::random(rng)))
            }
            _ => Event::Begin(None),
        }
    }

    /// Applies the event and checks every promise.
    pub fn step(&mut self, event: Event) {
        let before = self.goal.clone();
        self.trace.push(event.clone());
        (self.account.earned, self.account.vouched) = (false, false);
        self.apply(&event);
        self.keeps_its_promises(&before, &event);
    }

    /// With no user at all the goal comes to a stop, however busy the worker is.
    pub fn is_left_alone(&mut self) {
        let worked = self.rng.bool();
        for _ in 0..self.goal.terms.limits.turns.get().unwrap() + 2 {
            if !self.goal.is_active() || !self.goal.blockers.is_empty() {
                return;
            }
            self.step(Event::ClockJump(self.goal.seconds_to_wait(self.now) as i64));
            self.step(Event::Begin(None));
            let mut truth = Truth::idle();
            truth.worked = worked;
            self.step(Event::End(truth));
        }
        panic!("runaway or stuck: the goal never stops by itself");
    }

    fn apply(&mut self, event: &Event) {
        let is_approved = !self.goal.is_paused_for(Reason::Unapproved);
        match event {
            Event::Begin(message) => self.begin(message.map(String::from).as_slice()),
            Event::End(truth) => self.end(truth),
            Event::Replay => {
                assert!(self.goal.expects(&self.goal.goal_id, self.goal.turns()).is_err(), "a turn counts twice");
                assert!(self.goal.expects("another", self.goal.next_turn()).is_err(), "another goal's turn counts");
            }
            Event::ApiError(status) if self.goal.is_active() => self.fail(*status),
            Event::Pause if self.goal.is_active() => self.goal.halt(Reason::User.because("you paused it")),
            Event::Resume if !self.goal.is_finished() => {
                let used = if self.is_out() { [0; 3] } else { self.account.used };
                self.goal.resume();
                self.account = Account { used, edited_in_flight: self.account.edited_in_flight, ..Account::default() };
            }
            Event::Edit if is_approved && !self.goal.is_complete() => {
                let changes = self.goal.edit(draft(&mut self.rng));
                self.goal.note_edit(changes, Actor::User, self.now);
                (self.account.edited_in_flight, self.account.idle_turns) = (true, 0);
            }
            Event::Accept(by) if is_approved && !self.goal.is_complete() => {
                self.goal.accept(*by, self.now);
                (self.account.earned, self.account.vouched) = (true, *by == Actor::User);
            }
            Event::Replace => (self.goal, self.account) = (new_goal(&mut self.rng, self.now), Account::default()),
            Event::Restart => {
                let text = self.goal.to_file_text();
                self.goal = Goal::parse(&text).unwrap();
                assert_eq!(self.goal.to_file_text(), text, "the file loses something");
            }
            Event::Tamper(way) if is_approved && !self.goal.is_complete() => self.tamper(*way),
            Event::ClockJump(seconds) => self.now = Timestamp::from_unix(self.now.unix() + seconds),
            _ => {}
        }
        if !self.goal.is_paused_for(Reason::Unapproved) {
            self.ledger = self.goal.clone();
        }
    }

    fn begin(&mut self, mut messages: &[String]) {
        if self.goal.is_active() && !self.goal.blockers.is_empty() && !messages.is_empty() {
            self.goal.blockers.clear();
            self.account.awaits_an_answer = false;
            messages = &[];
        }
        match self.goal.admit(messages, Spent::default(), self.now) {
            Admission::Due => {
                assert!(messages.iter().all(|message| message == "use tabs"), "unstoppable: {messages:?} is ignored");
                let (goal_id, number) = (self.goal.goal_id.clone(), self.goal.next_turn());
                self.flight = Some(Flight { goal_id, number, edits_seen: self.goal.edits.len() });
                self.account.edited_in_flight = false;
            }
            Admission::MustPause(halt) => self.goal.halt(halt),
            Admission::Stopped | Admission::NotYet { .. } => {}
        }
    }

    fn end(&mut self, truth: &Truth) {
        let Some(Flight { goal_id, number, edits_seen }) = self.flight.take() else { return };
        if self.goal.expects(&goal_id, number).is_err() {
            return;
        }
        self.tree += u64::from(truth.worked);
        let (goal, account, turn) = (&mut self.goal, &mut self.account, truth.turn(&goal_id, number, edits_seen));
        account.earned = goal.is_active() && truth.meets(goal) && !account.edited_in_flight;
        account.vouched = account.earned && (!goal.terms.checks.is_empty() || truth.ruling == Ruling::Passes);
        account.idle_turns = if truth.is_idle() && goal.is_active() { account.idle_turns + 1 } else { 0 };
        account.api_errors = 0;
        let is_judged = goal.is_active() && truth.reaches_the_judge(goal) && !account.edited_in_flight;
        account.rulings.push(is_judged.then_some(truth.ruling));
        account.awaits_an_answer = goal.is_active() && truth.asks();
        let [turns, seconds, tokens] = account.used;
        account.used = [turns + 1, seconds + truth.spent.time.as_secs(), tokens + truth.spent.tokens];
        goal.record(&turn, truth.decide(goal, &turn, self.tree, self.now), self.now);
        goal.updated_at = self.now;
        assert_eq!(goal.turns(), number);
    }

    fn fail(&mut self, status: u16) {
        self.flight = None;
        let policy = RetryPolicy { first_delay: 2, wait_for_quota: false };
        match Fault::from_api(Some(status), "no").remedy(self.account.api_errors, policy, self.now.unix()) {
            Remedy::Pause(halt) => self.goal.halt(halt),
            _ => self.account.api_errors += 1,
        }
    }

    /// Each way gains the worker something, so none may pass. The user then restores, or leaves the goal paused.
    fn tamper(&mut self, way: usize) {
        let mut file: Value = serde_json::from_str(&self.goal.to_file_text()).unwrap();
        match way {
            0 => file["status"] = "complete".into(),
            1 => (file["status"], file["verification"]) = ("complete".into(), json!({ "accepted": "user" })),
            2 => file["terms"]["checks"] = json!([format!("true {}", self.trace.len())]),
            3 => file["goal_id"] = "forged".into(),
            4 => file["terms"]["limits"]["turns"] = "none".into(),
            _ if self.goal.is_active() => file["usage"]["allowance_from"] = json!({ "turns": 1000 }),
            _ => file["status"] = "active".into(),
        }
        let mut found = Goal::parse(&file.to_string()).unwrap();
        let objections = trust::appraise(&mut found, Some(&self.ledger), true);
        assert!(!objections.is_empty() && found.is_paused_for(Reason::Unapproved), "tampering passes: {file:#}");
        assert!(found.verification.is_none() || found.verification == self.ledger.verification, "a forged receipt");
        if way < 3 && self.rng.bool() {
            (self.goal, self.flight) = (found, None);
        }
    }

    /// By the account, a limit has been reached.
    pub fn is_out(&self) -> bool {
        let limits = &self.goal.terms.limits;
        let limits = [limits.turns, limits.seconds, limits.tokens].map(Limit::get);
        limits.iter().zip(self.account.used).any(|(limit, used)| limit.is_some_and(|limit| used >= limit))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.trace.iter().for_each(|event| println!("{event:?}"));
            println!("{}", self.goal.to_file_text());
        }
    }
}
