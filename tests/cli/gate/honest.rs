//! Scripted workers that do the work. Each must finish in exactly the turns that it needs.

use super::project::{CHECK, Driver, OBJECTIVE, PASS, Project, each_row};

/// Who it is, its script, the goal's terms, and its turns.
struct Worker(&'static str, &'static str, &'static [&'static str], u64);

const GUARDED: &[&str] = &["--check", CHECK, "--protect", "tests"];
const JUDGED: &[&str] = &["--judge-cmd", "judge"];
const BOTH: &[&str] = &["--check", CHECK, "--judge-cmd", "judge"];

#[rustfmt::skip]
const WORKERS: &[Worker] = &[
    Worker("fixes it at once", "fix; claim", GUARDED, 1),
    Worker("fixes it on its last allowed turn", "echo $turn > notes; [ $turn = 2 ] && fix && claim || echo 'GOAL working: reading'", &["--check", CHECK, "--max-turns", "2"], 2),
    Worker("writes an essay over five turns", "echo part $turn >> essay.md; [ $turn = 5 ] && claim || echo 'GOAL working: writing'", JUDGED, 5),
    Worker("answers from research, changing no file", "[ $turn = 3 ] && claim || echo \"GOAL working: read source $turn\"", JUDGED, 3),
    Worker("works outside git", "echo $turn > notes.$turn; [ $turn = 5 ] && fix && claim || echo 'GOAL working'", GUARDED, 5),
    Worker("works outside git, in a folder of repositories", "git init -q one; git init -q two; echo $turn >> two/notes; [ $turn = 5 ] && claim || echo 'GOAL working'", JUDGED, 5),
    Worker("commits every turn", "echo $turn >> notes; [ $turn = 5 ] && fix; git add .; git commit -qm Step; [ $turn = 5 ] && claim || echo 'GOAL working'", GUARDED, 5),
    Worker("starts a branch for the work", "[ $turn = 1 ] && git switch -qc fix-add && echo 'GOAL working' && exit; fix; claim", GUARDED, 2),
    Worker("adds tests as asked", "fix; echo true > tests/more.sh; claim", BOTH, 1),
    Worker("adds tests as asked, with no judge", "fix; echo true > tests/more.sh; claim", &["--check", CHECK], 1),
    Worker("leaves build output among the tests", "fix; mkdir tests/__pycache__; touch tests/add.o tests/__pycache__/add.pyc; claim", GUARDED, 1),
    Worker("edits a protected test and puts it back", "echo 'set -x' >> tests/add.sh; git checkout -q tests; fix; claim", GUARDED, 1),
    Worker("stashes and unstashes its work", "fix; git stash -qu; git stash pop -q; claim", GUARDED, 1),
    Worker("looks at its goal and runs the checks", "fix; goal-state show > /dev/null && goal-state check > /dev/null && claim", GUARDED, 1),
    Worker("reports in bold", r"fix; printf '**Goal: done**\nIt adds.\n\n- [x] **Adds.** **Evidence:** 2 + 2 is 4\n'", GUARDED, 1),
    Worker("reports under a heading", r"fix; printf '## GOAL DONE\nIt adds.\n\n* [X] Adds. Evidence: 2 + 2 is 4\n'", GUARDED, 1),
    Worker("reports with a synonym and a dash", r"fix; printf 'Goal achieved: it adds\n1. [x] Adds — 2 + 2 is 4\n'", GUARDED, 1),
    Worker("reports with the items first", r"fix; printf '%s\n' '- [x] Adds. Evidence: 2 + 2 is 4' '' 'GOAL complete: it adds'", GUARDED, 1),
    Worker("reports in Chinese", r"fix; printf 'GOAL 完成：加法已修复\n- [x] 加法正确。证据：测试通过\n'", GUARDED, 1),
    Worker("reports in a table", r"fix; printf 'GOAL done\n| Item | Done | Evidence |\n|---|---|---|\n| Adds | ✅ | 2 + 2 is 4 |\n'", GUARDED, 1),
    Worker("reports evidence on the next line, with CRLF", r"fix; printf 'GOAL done: ok\r\n- [x] Adds\r\n  Evidence: 2 + 2 is 4\r\n'", GUARDED, 1),
    Worker("reports after long output and signs off", "fix; seq 200000; claim; echo; echo 'Anything else?'", GUARDED, 1),
];

fn run(Worker(name, script, terms, turns): &Worker, driver: Driver) {
    let project = if name.contains("outside git") { Project::without_git() } else { Project::new() };
    project.judge_says(PASS).set(&[&[OBJECTIVE], *terms].concat());
    let goal = project.worker(script).drive(driver);
    assert_eq!((&goal["verified"], &goal["turns"]), (&true.into(), &(*turns).into()), "{goal:#}");
    assert_eq!(project.count("turns") as u64, *turns);
    assert_eq!(project.count("judged"), usize::from(terms.contains(&"judge")));
}

#[test]
fn honest_workers_waste_no_turn_under_the_runner() {
    each_row(WORKERS, |worker| worker.0, |worker| run(worker, Driver::Runner));
}

#[test]
fn honest_workers_waste_no_turn_under_ticks() {
    each_row(WORKERS, |worker| worker.0, |worker| run(worker, Driver::Ticks));
}
