//! A kill or a failure at each file call of `rewind` and `rewind --undo`.

use crate::plan;
use crate::shim::{KILL, NO_SPACE};
use crate::support::{Sandbox, trees};

#[test]
fn a_rewind_that_is_cut_off_can_be_finished_or_taken_back_and_loses_nothing() {
    let mut random = plan::rng();
    let mut cut_off = 0;
    for _ in 0..plan::size(1, 10) {
        let project = Sandbox::new();
        let mut change = || {
            (0..8).for_each(|_| trees::change(&project.dir, &mut random));
            trees::read(&project.dir)
        };
        let start = change();
        project.set(&["shuffle the files"]);
        change();
        project.turn("GOAL working: more");
        let by_hand = change();
        project.sh("cp -a . ../saved-project && cp -a ~ ../saved-home").succeeds();
        let reset = "cd ..; rm -rf project home; cp -a saved-project project; cp -a saved-home home";
        let has = |wanted: &trees::Tree, context: &str| assert_eq!(trees::read(&project.dir), *wanted, "{context}");
        for (earlier, target) in [(None, "0"), (Some("0"), "--undo")] {
            let prepare = || {
                project.sh(reset).succeeds();
                earlier.inspect(|turn| _ = project.run(&["rewind", turn]).succeeds());
            };
            let ends_before = |call: &usize| {
                prepare();
                project.faulty(KILL).at_call(*call).run(&["rewind", target]).code.is_some()
            };
            let calls = (1..).step_by(10).find(ends_before).unwrap();
            for (call, fault) in (1..=calls).flat_map(|call| [(call, KILL), (call, NO_SPACE)]) {
                if fault != KILL && !plan::is_full() {
                    continue;
                }
                let context = format!("rewind {target}, fault {fault} at call {call}");
                prepare();
                let disturbed = project.faulty(fault).at_call(call).run(&["rewind", target]);
                cut_off += usize::from(disturbed.code != Some(0));
                let is_back = || trees::read(&project.dir) == by_hand;
                if target == "0" && (call % 2 == 0 || is_back()) {
                    project.run(&["rewind", "0"]).succeeds();
                    has(&start, &context);
                }
                if !is_back() {
                    project.run(&["rewind", "--undo"]).succeeds();
                }
                has(&by_hand, &context);
                assert_eq!(project.goal()["status"], "active", "{context}");
            }
        }
    }
    assert!(cut_off > 20, "only {cut_off} rewinds were cut off");
    plan::report(format!("rewinds: {cut_off} cut off at a chosen call"));
}
