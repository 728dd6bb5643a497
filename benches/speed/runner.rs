use crate::fixtures::{self, OBJECTIVE};
use crate::measure::{Call, call, figure, millis, pair, row};

/// Changes a file each turn, so that the runner has to look at the tree to see progress.
const AGENT: &str = "cat > /dev/null; echo $$ > progress; echo 'GOAL working: on it'";

fn run(turns: usize, agent: &str) -> Call {
    Call {
        exit: 4,
        ..call(&["run", OBJECTIVE, "--replace", "--max-turns", &turns.to_string(), "--", "/bin/sh", "-c", agent])
    }
}

pub fn own_cost() {
    let project = fixtures::project();
    for (turns, runs) in [(100, 7), (1000, 1)] {
        let bare = format!("for turn in $(seq {turns}); do /bin/sh -c \"$0\" < README.md; done");
        let (ours, theirs) = pair(&project, runs, &["sh", "-c", &bare, AGENT], |_| run(turns, AGENT));
        assert_eq!(project.goal()["turns"], turns);
        let times = format!("{:.0} ms | shell loop {:.0} ms", millis(ours), millis(theirs));
        row(
            &format!("`run`, own time a turn over {turns} turns"),
            &times,
            millis(ours - theirs) / turns as f64,
            " ms",
            Some(5.0),
        );
    }
    figure("memory of `run`, 1,000 turns", run(1000, AGENT).peak_memory(&project), " MB", 10.0);
    figure(
        "memory of `run`, 1 GB of output",
        run(1, "yes 'a line of output' | head -c 1G").peak_memory(&project),
        " MB",
        10.0,
    );
}
