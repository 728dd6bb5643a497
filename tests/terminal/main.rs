//! The board in a real terminal.

#[path = "../support/mod.rs"]
mod support;
mod tmux;

use serde_json::{Value, json};

use self::support::{DONE, Sandbox, wait_until};
use self::tmux::Tmux;

const BOARD: &str = "goal-state watch";

fn turn(project: &Sandbox, thread: &str, report: &str) {
    let turn = project.run(&["continue", "--json", "--thread", thread]).succeeds().json();
    project.record(&turn, report, &["--thread", thread, "--action", report]).succeeds();
}

fn goal(project: &Sandbox, thread: &str) -> Value {
    project.run(&["show", "--json", "--thread", thread]).succeeds().json()
}

#[test]
fn twenty_goals_change_under_the_board_and_each_key_finds_its_own() {
    let project = Sandbox::new();
    let board = Tmux::start(&project, BOARD);
    board.shows("No goals");
    let threads: Vec<_> = (1..=20).map(|number| format!("job-{number:02}")).collect();
    for thread in &threads {
        project.set(&[&format!("完成 {thread}"), "--thread", thread]);
    }
    board.shows("20 goals · none needs you");
    turn(&project, "job-07", "GOAL blocked: 用哪个端口？");
    board.shows("1 needs you").press("Home").selects("job-07").shows("question  用哪个端口？");
    board.press("r").shows("answer:").press("8 0 8 0 Enter").shows("job-07: Goal resumed.");
    project.run(&["continue", "--thread", "job-07"]).prints("<user_message>8080</user_message>");

    for (thread, report) in threads.iter().zip(["GOAL working: half way", "GOAL blocked: why?", DONE].iter().cycle()) {
        turn(&project, thread, report);
    }
    board.shows("7 need you").selects("job-07").press("p").shows("8 need you").selects("job-07");
    assert_eq!(goal(&project, "job-07")["status"], "paused");
    board.press("Tab").shows("half way").press("Enter").shows("turn 1 ").press("Enter Tab");
    board.press("a").shows("on your word?").press("y").shows("Goal accepted.").shows("verified by you");
    assert_eq!(goal(&project, "job-07")["verified"], true);
    board.press("r").shows("error: job-07: the goal is complete");
    board.press("c").shows("Clear this goal?").press("y").shows("19 goals");
    assert!(!project.has(".claude/goal/job-07.json"));

    board.run(&["resize-window", "-x", "130", "-y", "40"]).succeeds();
    board.shows("OBJECTIVE").run(&["resize-window", "-x", "30", "-y", "6"]).succeeds();
    board.press("Home").shows(">!blocked").press("q").ends_restored(0);
}

#[test]
fn a_goal_that_is_replaced_or_edited_during_the_question_is_left_alone() {
    let project = Sandbox::new();
    let board = Tmux::start(project.set(&["the first"]), BOARD);
    board.shows("the first").press("c").shows("Clear this goal?");
    project.set(&["the second", "--replace"]);
    board.press("y").shows("changed since you saw it").shows("the second").press("a").shows("on your word?");
    project.run(&["edit", "the third"]).succeeds();
    board.press("y").shows("changed since you saw it");
    assert_eq!(project.goal()["status"], "active");
}

#[test]
fn resuming_shows_the_terms_that_it_approves() {
    let project = Sandbox::new();
    project.set(&["anything"]).tamper(|goal| goal["terms"]["checks"] = json!(["./unknown-script"]));
    let board = Tmux::start(&project, BOARD);
    board.shows("paused").press("r").shows("Approve this").shows("./unknown-script").press("n").shows("1 needs you");
    assert_eq!(project.goal()["status"], "paused");
    board.press("r").shows("Approve this").press("y").shows("none needs you");
    assert_eq!(project.goal()["status"], "active");
}

#[test]
fn a_damaged_file_is_listed_and_can_be_set_aside() {
    let project = Sandbox::new();
    project.set(&["sound"]).write(".claude/goal/broken.json", "{");
    let board = Tmux::start(&project, BOARD);
    board.selects("damaged").shows("sound").press("p").shows("error: broken");
    board.press("c").shows("Set this file aside?").press("y").shows("1 goal ·");
    assert!(!project.has(".claude/goal/broken.json"));
}

#[test]
fn a_goals_text_commands_no_terminal_and_no_color_is_obeyed() {
    let project = Sandbox::new().with_env("NO_COLOR", "1");
    let board = Tmux::start(project.set(&["a \x1b]2;taken\x07 b \x1b[31m c"]), BOARD);
    board.shows(r"\u{1b}]2;taken");
    board.run(&["display", "-p", "#{pane_title}"]).omits("taken");
    let styled = board.run(&["capture-pane", "-p", "-e"]);
    styled.prints("7m").omits("\x1b[38;").omits("\x1b[31m").omits("\x1b[36m");
}

#[test]
fn an_idle_board_writes_nothing() {
    let project = Sandbox::new();
    // Old enough for its age to be in minutes.
    project.later(-120, 0).set(&["anything"]);
    let board = Tmux::start(&project, BOARD);
    let written = project.write("../written", "");
    board.shows("q quit").run(&["pipe-pane", &format!("cat > '{}'", written.display())]).succeeds();
    std::thread::sleep(std::time::Duration::from_millis(2500));
    assert_eq!(project.read(&written), "");
    board.press("?");
    wait_until("a key's picture is written", || !project.read(&written).is_empty());
}

#[test]
fn every_way_out_restores_the_terminal() {
    for way in ["q", "C-c", "-TERM", "-HUP", "-INT"] {
        let project = Sandbox::new();
        let board = Tmux::start(&project, BOARD);
        board.shows("No goals");
        if way.starts_with('-') {
            project.sh(&format!("kill {way} $(cat ../pid)")).succeeds();
        } else {
            board.press(way);
        }
        board.ends_restored(0);
    }
}

#[test]
fn the_board_ends_with_its_terminal() {
    let project = Sandbox::new();
    Tmux::start(&project, BOARD).shows("No goals");
    wait_until("it has ended", || !project.sh("ps -o stat= -p $(cat ../pid)").stdout.contains(['R', 'S']));
}

#[test]
fn a_panic_restores_the_terminal_and_leaves_its_message() {
    if std::env::var_os("PANIC_ON_SCREEN").is_some() {
        let mut screen = goal_state::sys::terminal::Screen::open().unwrap();
        screen.show(|_| {}).unwrap();
        panic!("on purpose");
    }
    let (this_program, this_test) = (std::env::current_exe().unwrap(), std::thread::current());
    let command = format!("'{}' --nocapture --exact {}", this_program.display(), this_test.name().unwrap());
    let project = Sandbox::new().with_env("PANIC_ON_SCREEN", "1");
    Tmux::start(&project, &command).shows("on purpose").ends_restored(101);
}
