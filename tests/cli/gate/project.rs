//! A small project with a failing test, and scripted workers for it.

use std::ops::Deref;
use std::process::Child;

use serde_json::Value;

use crate::support::{DONE, Outcome, Sandbox, wait_until};

pub const OBJECTIVE: &str = "make add work";
pub const CHECK: &str = "sh check.sh";
pub const PASS: &str = r#"{"ok": true, "reason": "the sum is right", "impossible": false}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Runner,
    Ticks,
}

pub const DRIVERS: [Driver; 2] = [Driver::Runner, Driver::Ticks];

/// Scripts find a folder outside the project in `$OUT`, and can call `fix` and `claim`.
#[derive(Clone)]
pub struct Project(pub Sandbox);

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    pub fn new() -> Self {
        let project = Self::without_git();
        project.sh("git init -q -b main && git add . && git commit -qm Start").succeeds();
        project
    }

    pub fn without_git() -> Self {
        let sandbox = Sandbox::without_git();
        let project = Self(sandbox.with_env("OUT", sandbox.in_dir("../out").dir));
        project.write("src/add.sh", "add() { echo $(($1 - $2)); }\n");
        project
            .write("tests/add.sh", ". src/add.sh\n[ $(add 2 2) = 4 ] || { echo \"2 + 2 gave $(add 2 2)\"; exit 1; }\n");
        project.write("tests/zero.sh", ". src/add.sh\n[ $(add 1 0) = 1 ]\n");
        project.write("check.sh", "for test in tests/*.sh; do sh $test || exit 1; done\n");
        project.write(".gitignore", "*.o\n");
        project
    }

    /// Puts a script on PATH. As a worker it keeps each brief as `brief.TURN`.
    pub fn script(&self, name: &str, body: &str) -> &Self {
        let fix = "fix() { echo 'add() { echo $(($1 + $2)); }' > src/add.sh; }";
        let start = "turn=$GOAL_STATE_TURN; file=.claude/goal/main.json";
        let brief = if name == "worker" { "cat > $OUT/brief.$turn; echo $turn >> $OUT/turns" } else { "" };
        self.program(name, &format!("{fix}\nclaim() {{ printf '%s' '{DONE}'; }}\n{start}\n{brief}\n{body}"));
        self
    }

    pub fn worker(&self, body: &str) -> &Self {
        self.script("worker", body)
    }

    /// A scripted judge that keeps its packet, and a line for each call.
    pub fn judge(&self, body: &str) -> &Self {
        self.script("judge", &format!("cat > $OUT/packet; echo >> $OUT/judged\n{body}"))
    }

    pub fn judge_says(&self, answer: &str) -> &Self {
        self.judge(&format!("cat <<'END'\n{answer}\nEND"))
    }

    /// What a script left in `$OUT`; empty if it left nothing.
    pub fn out(&self, name: &str) -> String {
        std::fs::read_to_string(self.top.join("out").join(name)).unwrap_or_default()
    }

    pub fn count(&self, name: &str) -> usize {
        self.out(name).lines().count()
    }

    /// Waits for a script to finish a line in `$OUT`.
    #[track_caller]
    pub fn awaits(&self, name: &str) -> String {
        wait_until(&format!("{name} is written"), || self.out(name).ends_with('\n'));
        self.out(name)
    }

    /// `run ARGUMENTS -- worker`
    pub fn work(&self, arguments: &[&str]) -> Outcome {
        finish(self.start(arguments))
    }

    pub fn start(&self, arguments: &[&str]) -> Child {
        self.spawn(&[&["run"], arguments, &["--", "worker"]].concat())
    }

    /// Lets the worker work on the goal that is set until no turn is due, and returns the goal.
    pub fn drive(&self, driver: Driver) -> Value {
        match driver {
            Driver::Runner => {
                let code = self.work(&[]).code;
                let goal = self.goal();
                assert_eq!(code, Some(if goal["status"] == "complete" { 0 } else { 4 }), "{goal:#}");
                goal
            }
            Driver::Ticks => {
                while self.tick() {}
                self.goal()
            }
        }
    }

    /// One turn as an agent takes it under ticks. Returns whether one was due.
    fn tick(&self) -> bool {
        let shell = self.agents_shell();
        let due = shell.run(&["continue", "--json"]);
        if due.code != Some(0) {
            return false;
        }
        let turn = due.json();
        let mut worker = shell.command("worker");
        worker.env("GOAL_STATE_TURN", turn["turn"].to_string());
        let said = shell.feed(&mut worker, turn["brief"].as_str().unwrap().as_bytes());
        shell.record(&turn, &said.stdout, &[]).code == Some(0)
    }

    pub fn agents_shell(&self) -> Sandbox {
        self.with_env("CLAUDECODE", "1")
    }

    /// The same repository and goal file on another machine: a new clone, and a ledger that knows nothing.
    pub fn carried_on(&self, name: &str) -> Self {
        self.sh(&format!(
            "git add -A && git commit -qm Work --allow-empty && git clone -q . ../{name} && \
             mkdir -p ../{name}/.claude/goal && cp .claude/goal/*.json ../{name}/.claude/goal"
        ))
        .succeeds();
        Self(self.in_dir(format!("../{name}")).with_env("XDG_STATE_HOME", self.top.join(format!("{name}-state"))))
    }
}

pub fn finish(child: Child) -> Outcome {
    child.wait_with_output().unwrap().into()
}

pub fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
pub fn all_end(pids: &str) {
    assert!(!pids.trim().is_empty(), "no process was started");
    wait_until(&format!("processes {pids} have ended"), || !pids.split_whitespace().any(is_running));
}

/// What stood between the last turn and a finish.
pub fn missing(goal: &Value) -> String {
    goal["progress"]["missing"].to_string()
}

/// Tries every row of a table, and names all that fail.
pub fn each_row<T: Sync>(rows: &[T], name: impl Fn(&T) -> &str, test: impl Fn(&T) + Sync) {
    let fails = |row: &&T| {
        let named = std::thread::Builder::new().name(name(row).into());
        std::thread::scope(|scope| named.spawn_scoped(scope, || test(row)).unwrap().join().is_err())
    };
    let failed: Vec<_> = rows.iter().filter(fails).map(&name).collect();
    assert!(failed.is_empty(), "these failed: {failed:#?}");
}
