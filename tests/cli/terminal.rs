//! Colour, columns and control sequences.

use goal_state::view::paint::unpaint;
use unicode_width::UnicodeWidthStr;

use crate::steps::project_with;
use crate::support::Sandbox;

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    let project = project_with(&["paint"]);
    for command in ["goal-state show", "goal-state ls", "goal-state log"] {
        project.sh(command).succeeds().omits("\x1b");
        project.at_a_terminal(command, "").succeeds().prints("\x1b[36m");
        project.at_a_terminal(&format!("NO_COLOR=1 {command}; {command} --json"), "").succeeds().omits("\x1b");
    }
    project.at_a_terminal("goal-state show --markdown", "").succeeds().omits("\x1b");
}

#[test]
fn no_control_sequence_in_anyones_text_is_printed() {
    let noise = "\x1b]0;title\x07\x1b[2J\u{9b}31m\x08\u{202e}";
    let project = Sandbox::new().with_env("CLICOLOR_FORCE", "1");
    let check = format!("printf '%s' '{noise}'; test -f ok");
    project.set(&[&format!("aim {noise}"), "--check", &check]).set(&[&format!("next {noise}"), "--queue"]);
    let assert_inert = || {
        let commands =
            "show|show --markdown|ls|log --all|statusline|check|continue --full|set again|show --json|log --json";
        for command in commands.split('|') {
            let outcome = project.run(&command.split(' ').collect::<Vec<_>>());
            let printed = outcome.stdout + &outcome.stderr;
            for sequence in ["\x1b]", "\x07", "\x1b[2J", "\u{9b}", "\x08"] {
                assert!(!printed.contains(sequence), "{command}: {printed:?}");
            }
            assert!(command.contains("--json") || !printed.contains('\u{202e}'), "{command}: {printed:?}");
        }
    };
    project.record(&project.begin(), &format!("GOAL blocked: {noise}?"), &["--action", noise]).succeeds();
    assert_inert();
    project.run(&["resume", noise]).succeeds();
    project.run(&["edit", "--review"]).succeeds();
    assert_inert();
    project.write("ok", "");
    project.turn(&format!("GOAL done: {noise}\n- [x] A {noise}. Evidence: b {noise}"));
    assert_inert();
    project.tamper(|goal| goal["goal_id"] = noise.into());
    assert_inert();
    project.tamper(|goal| goal["status"] = noise.into());
    assert_inert();
}

#[test]
fn ls_aligns_cjk_text_and_fits_80_columns() {
    let project = Sandbox::new();
    let branches = ["修复登录页面", "fix", "feature/a-branch-with-a-name-that-goes-on-and-on"];
    for branch in branches {
        project.run_git(&format!("switch -c {branch}")).set(&[&format!("目标{}", "很长的说明".repeat(20))]);
    }
    let shown = project.at_a_terminal("stty cols 80 rows 24; goal-state ls", "");
    let table = unpaint(&shown.succeeds().stdout);
    let starts = table.lines().map(|line| line[..line.find("OBJECTIVE").or(line.find("目标")).unwrap()].width());
    let starts: Vec<_> = starts.collect();
    assert_eq!(starts, [starts[0]; 4], "{table}");
    assert!(table.lines().all(|line| line.width() <= 80), "{table}");
}
