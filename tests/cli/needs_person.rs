//! Each way in which a goal comes to need a person runs `notify` once, and leaves nothing of ours running.

use serde_json::json;

use crate::gate::project::{Project, each_row, finish};
use crate::hook::Conversation;
use crate::support::{DONE, wait_until};

const NOTIFY: &str = r#"judge = 'off'
notify = 'echo "$GOAL_STATE_EVENT $GOAL_STATE_MESSAGE" | head -1 >> $OUT/notices'"#;

/// Its name, how it comes about, and the event and some words of the notice.
type Way = (&'static str, fn(&Project), &'static str, &'static str);

const WAYS: &[Way] = &[
    ("ticks: done", |it| by_ticks(it, DONE), "complete", "Goal complete"),
    ("ticks: a question", |it| by_ticks(it, "GOAL blocked: which?"), "blocked", "which?"),
    ("ticks: a limit", |it| by_ticks(it, "GOAL working: on it"), "paused", "turn limit"),
    ("ticks: the loop has ended", the_loop_ends, "stalled", "no sign of life"),
    ("hooks: done", |it| _ = chat(it).works(DONE).tells("Goal complete"), "complete", "Goal complete"),
    ("hooks: a question", |it| _ = chat(it).works("GOAL blocked: which?").tells("Goal blocked"), "blocked", "which?"),
    ("hooks: a limit", |it| _ = chat(it).works("GOAL working: on it").tells("Goal paused"), "paused", "turn limit"),
    ("hooks: a closed conversation", |it| _ = chat(it).fires("session-end-other"), "stalled", "has ended"),
    ("hooks: a permission prompt", a_permission_prompt_waits, "stalled", "your permission"),
    ("hooks: the question dialog", a_dialog_opens, "blocked", "Which database?"),
    ("hooks: an interrupt that later pauses", an_interrupt_goes_unheard, "stalled", "interrupted"),
    ("runner: done", |it| by_runner(it, "claim"), "complete", "Goal complete"),
    ("runner: a question", |it| by_runner(it, "echo 'GOAL blocked: which?'"), "blocked", "which?"),
    ("runner: a limit", |it| by_runner(it, "echo 'GOAL working: on it'"), "paused", "turn limit"),
    ("runner: killed", the_runner_is_killed, "stalled", "its runner has died"),
];

fn limit_for(report: &str) -> &'static str {
    if report.contains("working") { "1" } else { "9" }
}

fn by_ticks(project: &Project, report: &str) {
    project.set(&["tidy up", "--max-turns", limit_for(report)]).turn(report);
}

fn by_runner(project: &Project, worker: &str) {
    let _ = project.worker(worker).work(&["tidy up", "--max-turns", limit_for(worker)]);
}

/// Its lookout's clock is `ahead` of that of its later events.
fn chat_watched(project: &Project, ahead: u64) -> Conversation {
    let chat = Conversation::in_project(project.0.clone());
    project.configure(NOTIFY);
    chat.after(ahead).starts("--max-turns 1 tidy up");
    chat
}

fn chat(project: &Project) -> Conversation {
    chat_watched(project, 0)
}

fn the_loop_ends(project: &Project) {
    project.configure("");
    project.set(&["tidy up"]).begin();
    project.configure(NOTIFY);
    project.later(3600, 3600).run(&["lookout", project.goal_path().to_str().unwrap()]).succeeds();
}

fn a_permission_prompt_waits(project: &Project) {
    let chat = chat_watched(project, 240);
    chat.sends(&chat.event("pre-tool-use-bash", json!({ "hook_event_name": "PermissionRequest" }))).is_silent();
}

fn a_dialog_opens(project: &Project) {
    let chat = chat(project);
    let input = json!({ "questions": [{ "question": "Which database?" }] });
    // The hook is installed twice.
    for name in ["PreToolUse", "PreToolUse", "PermissionRequest"] {
        let fields = json!({ "hook_event_name": name, "tool_name": "AskUserQuestion", "tool_input": input });
        chat.sends(&chat.event("pre-tool-use-bash", fields)).is_silent();
    }
    assert_eq!(chat.is("blocked").goal()["why"], "Which database?");
    chat.runs("ls").is_silent();
    chat.is("running");
}

fn an_interrupt_goes_unheard(project: &Project) {
    let chat = chat(project);
    chat.runs("ls").is_silent();
    chat.is_interrupted();
    project.awaits("notices");
    let _ = chat.fires("session-end-other");
    chat.is("paused: interrupted");
}

fn the_runner_is_killed(project: &Project) {
    let mut runner = project.worker("sleep 60").start(&["tidy up"]);
    project.awaits("turns");
    runner.kill().unwrap();
    let _ = finish(runner);
}

/// Every process in the sandbox has its `$OUT`.
fn is_anything_running(project: &Project) -> bool {
    let mark = format!("OUT={}/out\0", project.top.display());
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let mut environments = processes.filter_map(|process| std::fs::read(process.path().join("environ")).ok());
    environments.any(|environment| String::from_utf8_lossy(&environment).contains(&mark))
}

#[test]
fn each_way_is_told_once() {
    let test = |(_, bring_about, event, words): &Way| {
        let project = Project::new();
        project.configure(NOTIFY);
        bring_about(&project);
        project.awaits("notices");
        project.run(&["clear"]).succeeds();
        wait_until("nothing of ours is running", || !is_anything_running(&project));
        let notices = project.out("notices");
        assert!(notices.lines().count() == 1 && notices.starts_with(event) && notices.contains(words), "{notices}");
    };
    each_row(WAYS, |way| way.0, test);
}

#[test]
fn with_no_notify_a_runner_on_a_terminal_posts_the_terminals_notification() {
    let project = Project::new();
    project.worker("claim");
    project.at_a_terminal("goal-state run one -- worker", "").succeeds().prints("\x1b]9;Goal complete").prints("\x07");
    project.work(&["two"]).succeeds().omits("\x07");
    project.configure(NOTIFY);
    project.at_a_terminal("goal-state run three -- worker", "").succeeds().omits("\x07");
}
