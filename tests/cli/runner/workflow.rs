//! The shell steps of the example workflow, against a local remote, with `claude`, `cargo` and `gh` scripted.

use super::scripted_claude::{claude, fails, says};
use crate::gate::project::{OBJECTIVE, Project};
use crate::support::{DONE, Outcome, Sandbox};

const WORKFLOW: &str = include_str!("../../../docs/examples/goal-matrix.yml");

fn step(job: &Sandbox, name: &str) -> Outcome {
    let (_, rest) = WORKFLOW.split_once(&format!("- name: {name}")).unwrap();
    let script = rest.split_once("run: |\n").unwrap().1.split("\n\n").next().unwrap();
    job.sh(&format!("set -e\n{script}"))
}

/// One job on a new machine. Returns what the runner did.
fn job(project: &Project, name: &str) -> Outcome {
    project.sh(&format!("git clone -q ../remote.git ../{name}")).succeeds();
    let job =
        project.in_dir(format!("../{name}")).with_env("XDG_STATE_HOME", project.top.join(format!("{name}-state")));
    let job = job.with_env("BRANCH", "goal/add").with_env("OBJECTIVE", OBJECTIVE).with_env("CHECK", "cargo test");
    step(&job, "Switch to").exits(0);
    let work = step(&job, "Work on");
    step(&job.with_env("OUTCOME", if work.code == Some(0) { "success" } else { "failure" }), "Keep the work").exits(0);
    work
}

#[test]
fn a_second_job_finishes_what_the_first_began() {
    let project = claude(&[
        "echo half > notes\n".to_owned() + &says("GOAL working: half way"),
        fails(400, "Credit balance is too low"),
        "git stash -q; git reset -q --hard; fix\n".to_owned() + &says(DONE),
    ]);
    project.script("cargo", "sh check.sh").script("gh", "true");
    project.sh("git clone -q --bare . ../remote.git").succeeds();
    let pushed = || project.sh("git -C ../remote.git ls-tree -r --name-only goal/add");

    job(&project, "first").exits(4).prints("Credit balance");
    pushed().prints(".claude/goal/goal_add.json").prints("notes").omits(".state");
    job(&project, "second").exits(0).prints("2 turns").prints("verified by 1 check and the judge");
    pushed().prints("notes").omits(".claude");
    assert!(project.out("brief.3").contains("half way"));
}
