use crate::fixtures::{self, OBJECTIVE, record, set_goal};
use crate::measure::{Call, against_git, call, figure, millis, pair, ratio};
use crate::support::{DONE, Sandbox};

const WORKING: &str = "I moved three more call sites.\n\nGOAL working: 2 tests still fail\n";

pub fn usual() {
    let project = fixtures::project();
    fixtures::add_files(&project, 100);
    everyday(&project, "10 turns, 100 files", 10, true);
    set_goal(&project, 10);
    for command in ["thread", "ls", "log", "continue", "check"] {
        against_git(&format!("`{command}`"), None, &project, |_| call(&[command]));
    }
    let after = |before: &'static str, command: &'static str| {
        against_git(&format!("`{command}`"), None, &project, |_| {
            project.run(&[before]).succeeds();
            call(&[command])
        });
    };
    after("resume", "pause");
    after("pause", "resume");
    against_git("`edit`", None, &project, |run| call(&["edit", "--max-turns", &(1000 + run).to_string()]));
    for (command, first) in [("clear", None), ("restore", Some("clear")), ("accept", None), ("wait", Some("accept"))] {
        let project = project.with_env("XDG_STATE_HOME", project.top.join(command));
        against_git(&format!("`{command}`"), None, &project, |_| {
            project.sh("rm -rf .claude \"$XDG_STATE_HOME\"").succeeds();
            project.set(&[OBJECTIVE]);
            first.iter().for_each(|first| drop(project.run(&[first])));
            call(&[command])
        });
    }
    project.sh("rm -rf .claude").succeeds();
    project.set(&[OBJECTIVE]).turn(DONE);
    against_git("`show` with a receipt, 100 files", None, &project, |_| call(&["show"]));
}

pub fn large() {
    everyday(&fixtures::project(), "10,000 turns", 10_000, false);
    fixtures::crowded().for_each(|(size, project)| everyday(&project, size, 10, true));
}

fn everyday(project: &Sandbox, size: &str, turns: usize, is_usual_length: bool) {
    let time = |command: &str, target: Option<f64>, next: &mut dyn FnMut(usize) -> Call| {
        against_git(&format!("`{command}`, {size}"), target, project, next);
    };
    if is_usual_length {
        time("set", None, &mut |_| {
            drop(project.run(&["clear"]));
            call(&["set", OBJECTIVE])
        });
    }
    set_goal(project, turns);
    time("show", is_usual_length.then_some(1.5), &mut |_| call(&["show"]));
    time("statusline", is_usual_length.then_some(1.5), &mut |_| call(&["statusline"]));
    time("record", None, &mut |run| record(project, run, WORKING));
}

pub fn listing() {
    let project = fixtures::project();
    fixtures::add_threads(&project, 1000, 100);
    let files: Vec<_> = (0..1000).map(|index| format!(".claude/goal/thread-{index}.json")).collect();
    let jq = ["jq", "-r", "[.status, .thread_id, (.history | length), .objective] | @tsv"];
    let jq: Vec<_> = jq.into_iter().chain(files.iter().map(String::as_str)).collect();
    for arguments in [&["ls"][..], &["ls", "--all", "--json"]] {
        let (case, times) = (
            format!("`{}`, 1,000 goals of 100 turns", arguments.join(" ")),
            pair(&project, 11, &jq, |_| call(arguments)),
        );
        ratio(&case, "jq", Some(0.5), times);
        figure(&case, millis(times.0), " ms", 60.0);
    }
}
