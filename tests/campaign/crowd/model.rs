//! One thread's goals as the documented commands change them, one command at a time.

use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Set(String),
    Replace(String),
    Queue(String),
    Edit(String),
    Pause,
    PauseInHost,
    Resume,
    Accept,
    Clear,
    Restore,
    Continue,
    Record {
        goal_id: String,
        turn: u64,
        done: bool,
    },
    Show,
    /// A command that changes nothing and says nothing that the model knows.
    Look(&'static str),
}

#[derive(Clone, Debug, Default)]
struct Goal {
    /// Known once a command has printed it.
    id: Option<String>,
    objective: String,
    status: &'static str,
    turns: u64,
    /// The turn that was under way at the pause.
    paused_in: u64,
    edited_in: u64,
    queue: Vec<String>,
}

#[derive(Default)]
pub struct Model {
    current: Option<Goal>,
    earlier: Vec<Goal>,
}

/// What the model can say of a goal that the binary printed.
pub fn outline(goal: &Value) -> Value {
    let queue = goal["queue"].as_array().into_iter().flatten().map(|draft| &draft["objective"]);
    json!([goal["objective"], goal["status"], goal["verified"], goal["turns"], queue.collect::<Vec<_>>()])
}

impl Goal {
    fn outline(&self) -> Value {
        json!([self.objective, self.status, self.status == "complete", self.turns, self.queue])
    }
}

impl Model {
    /// Null with no goal.
    pub fn outline(&self) -> Value {
        self.current.as_ref().map(Goal::outline).unwrap_or_default()
    }

    pub fn log(&self) -> Vec<Value> {
        self.earlier.iter().chain(&self.current).map(Goal::outline).collect()
    }

    /// Returns the exit code that the step must have had. `said` is what it printed.
    pub fn apply(&mut self, step: &Step, said: &Value) -> i32 {
        let code = self.change(step, said);
        if let (0, Some(goal), false) = (code, &mut self.current, matches!(step, Step::Record { .. })) {
            let id = said["goal_id"].as_str();
            id.inspect(|id| assert_eq!(goal.id.get_or_insert_with(|| id.to_string()), id, "the goal's id changed"));
        }
        code
    }

    fn change(&mut self, step: &Step, said: &Value) -> i32 {
        let unfinished = self.current.as_ref().is_some_and(|goal| goal.status != "complete");
        match (step, &mut self.current) {
            (Step::Set(_), _) if unfinished => return 5,
            (Step::Queue(objective), Some(goal)) if unfinished => goal.queue.push(objective.clone()),
            (Step::Set(objective) | Step::Replace(objective) | Step::Queue(objective), goal) => {
                let queue = goal.as_ref().map(|goal| goal.queue.clone()).unwrap_or_default();
                self.start(objective.clone(), queue);
            }
            (Step::Restore, _) => {
                let Some(earlier) = self.earlier.pop() else { return 1 };
                self.earlier.extend(self.current.replace(earlier));
            }
            (Step::PauseInHost, None) => {}
            (Step::Record { .. }, None) => return 5,
            (_, None) => return 3,
            (Step::Clear, _) => self.earlier.extend(self.current.take()),
            (Step::Edit(_) | Step::Resume, _) if !unfinished => return 5,
            (Step::Edit(objective), Some(goal)) => {
                (goal.objective, goal.edited_in) = (objective.clone(), goal.turns + 1)
            }
            (Step::Resume, Some(goal)) => goal.status = "active",
            (Step::Pause | Step::PauseInHost, Some(goal)) if goal.status == "active" => {
                (goal.status, goal.paused_in) = ("paused", goal.turns + 1);
            }
            (Step::Accept, _) if unfinished => self.finish(),
            (Step::Continue, _) if !unfinished => return 6,
            (Step::Continue, Some(goal)) if goal.status == "paused" => return 4,
            (Step::Continue, Some(goal)) => assert_eq!(said["turn"], goal.turns + 1),
            (Step::Record { goal_id, turn, done }, Some(goal)) => {
                let is_open = goal.status == "active" || (goal.status == "paused" && goal.paused_in == *turn);
                if goal.id.as_ref() != Some(goal_id) || *turn != goal.turns + 1 || !is_open {
                    return 5;
                }
                goal.turns += 1;
                // After an edit the claim counts only if some `continue` has briefed the worker since.
                let counts = goal.edited_in != *turn || said["status"] == "complete";
                if *done && counts && goal.status == "active" {
                    self.finish();
                }
            }
            _ => {}
        }
        0
    }

    fn start(&mut self, objective: String, queue: Vec<String>) {
        self.earlier.extend(self.current.replace(Goal { objective, queue, status: "active", ..Goal::default() }));
    }

    fn finish(&mut self) {
        let goal = self.current.as_mut().unwrap();
        goal.status = "complete";
        let mut queue = std::mem::take(&mut goal.queue);
        if !queue.is_empty() {
            self.start(queue.remove(0), queue);
        }
    }
}
