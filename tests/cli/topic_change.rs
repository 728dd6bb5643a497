//! The user speaks in the middle of a goal.

use crate::steps::{WORKING, assert_holds, project_with};

#[test]
fn a_hold_phrase_or_a_change_of_subject_pauses_at_once() {
    let project = project_with(&["migrate"]);
    let messages = "stop|Wait!|HOLD ON...|please stop|ok, stop|wait wait|等等|等一下。|先停一下吧|unrelated: what time is it?|\
        **Unrelated** - how do I rebase?|Different question, who wrote this?|wait, different question|new topic: lunch|\
        先帮我看下这个报错|等等，先帮我看下日志|换个话题|you can stop the goal, I'll look tomorrow|pause the goal for now|暂停目标";
    for message in messages.split('|') {
        let stopped = project.after_hearing(&[message]);
        assert_eq!(stopped.json()["reason"], "topic_change", "{message}");
        stopped.exits(4).prints(message).prints("goal-state resume");
        project.run(&["continue"]).exits(4);
        project.run(&["resume"]).succeeds();
    }
    assert_eq!(project.goal()["turns"], 0);
}

#[test]
fn steering_reaches_the_worker_and_the_goal_goes_on() {
    let project = project_with(&["migrate"]);
    let messages = "also use tabs|use v2 instead|stop using the old API|wait for the lock first|wait, use v2|ok|no|\
        stopwatch tests fail|unrelated tests fail too|unrelated `db` tests fail too|new topic branches need a prefix|\
        don't stop|don't stop the goal|stop the goal when CI is green|extend the goal to cover JSON|amend the goal|\
        stop the goalkeeper from drifting|stop the goal file from growing|please continue|--force is fine|\
        改用 v2|停止使用旧接口|等待锁释放再写入|不要停|还有日志、配置等等";
    for message in messages.split('|') {
        let turn = project.after_hearing(&[message]).succeeds().json();
        assert_holds(&turn["brief"], &format!("<user_message>{message}</user_message>"));
        assert_holds(&turn["brief"], "GOAL off-topic");
    }
    assert_eq!(project.busy_turn(WORKING)["status"], "active");
}

#[test]
fn the_worker_can_say_that_a_message_was_about_something_else() {
    let project = project_with(&["migrate"]);
    let turn = project.after_hearing(&["commit and write a hand-off for another agent"]).succeeds().json();
    let recorded = project.record(&turn, "Committed.\nGOAL off-topic", &[]).succeeds().json();
    assert_eq!([&recorded["status"], &recorded["reason"]], ["paused", "topic_change"]);
    project.after_hearing(&["go on"]).exits(4);
}

#[test]
fn only_the_last_three_of_the_users_own_messages_count() {
    let project = project_with(&["migrate"]);
    let automatic = ["/goal stop", "/loop /goal continue", "<task-notification>stop the goal.", "[goal-state] stop"];
    project.after_hearing(&automatic).succeeds().omits("<user_message>");
    project.after_hearing(&["stop", "one", "two", "three"]).succeeds();
    project.after_hearing(&[&["stop", "one", "two"][..], &automatic].concat()).exits(4);
}

#[test]
fn a_blockers_answer_is_never_a_change_of_topic() {
    let project = project_with(&["migrate"]);
    project.turn("GOAL blocked: should I stop or restart the server?");
    for _ in 0..2 {
        assert_holds(&project.after_hearing(&["stop"]).succeeds().json()["brief"], "has answered your question");
    }
    project.after_hearing(&["stop", "hold on"]).exits(4);
}
