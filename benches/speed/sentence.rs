//! Reading terms from the largest objectives. This group times a function, not a process.

use std::hint::black_box;
use std::time::Instant;

use goal_state::goal::objective::MAX_BYTES;
use goal_state::goal::sentence::{self, Described};

use crate::measure::{figure, median, millis};

const TEXTS: [(&str, &str); 6] = [
    ("English", "Port the importer to the new API, as PLAN.md says. `npm test` must pass; don't touch the tests.\n"),
    ("Chinese", "把导入器迁移到新的接口，确保 npm test 全部通过，不要修改测试，最多二十轮。"),
    ("one sentence of commands", "make `cargo test` and make test && "),
    ("one sentence of limits", "max 20 turns or 2 hours "),
    ("one sentence of bans", "not change tests and "),
    ("single letters", "a "),
];

pub fn largest_objectives() {
    let project =
        Described::new(&[("package.json", r#"{"scripts":{"test":"jest"}}"#), ("tests/a.js", ""), ("PLAN.md", "")]);
    let time = |unit: &str, bytes: usize| {
        let objective = unit.repeat(bytes / unit.len());
        let once = |_| {
            let start = Instant::now();
            black_box(sentence::read(black_box(&objective), &project)).unwrap();
            start.elapsed()
        };
        millis(median((0..21).map(once).collect()))
    };
    for (name, unit) in TEXTS {
        let whole = time(unit, MAX_BYTES);
        figure(&format!("reading 64 KiB: {name}"), whole, " ms", 5.0);
        figure(&format!("the same against 16 KiB: {name}"), whole / time(unit, MAX_BYTES / 4), "×", 5.0);
    }
}
