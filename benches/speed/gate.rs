use crate::fixtures::{self, OBJECTIVE, record};
use crate::measure::{call, millis, pair, ratio, row};
use crate::support::DONE;

const GIT_STATUS: [&str; 2] = ["git", "status"];

pub fn large_repository() {
    let project = fixtures::project();
    fixtures::add_files(&project, 50_000);
    let set = [OBJECTIVE, "--replace", "--protect", "tests/**", "--max-turns", "none"];
    let set_anew = || call(&[&["set"], &set[..]].concat());
    row("the first `set`, 50,000 files", " | ", millis(set_anew().time(&project)), " ms", None);
    let times = pair(&project, 11, &GIT_STATUS, |_| set_anew());
    ratio("a later `set`, 50,000 files, 5,000 protected", "git status", None, times);
    let times = pair(&project, 21, &GIT_STATUS, |run| record(&project, run, "GOAL working: on it"));
    ratio("`record` that claims nothing, same tree", "git status", None, times);
    let times = pair(&project, 21, &GIT_STATUS, |run| {
        project.set(&set);
        (100..120)
            .for_each(|index| drop(project.write(format!("src/part_0/module_1/file_{index}.rs"), run.to_string())));
        record(&project, run, DONE)
    });
    assert_eq!(project.goal()["verification"]["protected_files"], 5000);
    ratio("`record` through the gate, same tree", "git status", Some(2.0), times);
    ratio("`show` with a receipt, same tree", "git status", None, pair(&project, 11, &GIT_STATUS, |_| call(&["show"])));
}
