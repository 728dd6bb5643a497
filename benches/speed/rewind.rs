//! `diff TURN` and `rewind` beside `git status`.

use crate::fixtures;
use crate::measure::{call, pair, ratio};

const FILES: usize = 50_000;
const TURNS: usize = 10;
const FILES_A_TURN: usize = 5;
const RUNS: usize = 31;

pub fn large_repository() {
    let project = fixtures::project();
    fixtures::add_files(&project, FILES);
    project.set(&[fixtures::OBJECTIVE]);
    for turn in 0..TURNS {
        for index in 0..FILES_A_TURN {
            let path = fixtures::source_file((turn * FILES_A_TURN + index) * 487 % FILES);
            project.write(&path, format!("{}fn added_{turn}() {{}}\n", project.read(&path)));
        }
        project.turn("GOAL working: five more files");
    }
    let beside_status = |case: &str, target, arguments: &dyn Fn(usize) -> [&'static str; 2]| {
        let times = pair(&project, RUNS, &["git", "status"], |run| call(&arguments(run)));
        ratio(&format!("{case}, {FILES} files"), "git status", target, times);
    };
    beside_status("`diff TURN`", Some(1.0), &|_| ["diff", "7"]);
    beside_status("`diff --stat` of the whole goal", None, &|_| ["diff", "--stat"]);
    beside_status("`rewind` by three turns", Some(1.0), &|run| ["rewind", ["7", "10"][run % 2]]);
}
