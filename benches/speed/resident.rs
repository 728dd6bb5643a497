//! Processes that stay: the MCP server and the board.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fixtures;
use crate::measure::{figure, median, millis, row};

const IDLE: Duration = Duration::from_secs(20);

pub fn servers() {
    for turns in [10, 100, 10_000] {
        get_goal(turns);
    }
    for goals in [20, 1000] {
        idle_board(goals);
    }
}

fn get_goal(turns: usize) {
    let project = fixtures::project();
    fixtures::set_goal(&project, turns);
    let mut server = project.goal_state(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut replies) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        let (line, mut reply, started) = (format!("{message}\n"), String::new(), Instant::now());
        requests.write_all(line.as_bytes()).unwrap();
        if message.get("id").is_some() {
            replies.read_line(&mut reply).unwrap();
        }
        (started.elapsed(), reply)
    };
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "benchmark", "version": "1" } });
    send(json!({ "id": 0, "method": "initialize", "params": client }));
    send(json!({ "method": "notifications/initialized" }));
    let ask = |id: usize| {
        let (took, reply) =
            send(json!({ "id": id, "method": "tools/call", "params": { "name": "get_goal", "arguments": {} } }));
        assert!(reply.contains("api_v2"), "{reply}");
        took
    };
    let took = millis(median((1..=101).map(ask).collect()));
    row(&format!("MCP `get_goal`, {turns} turns"), " | ", took, " ms", (turns <= 100).then_some(0.5));
    drop(requests);
    server.wait().unwrap();
}

fn idle_board(goals: usize) {
    let project = fixtures::project().with_env("TERM", "xterm-256color");
    fixtures::add_threads(&project, goals, 100);
    let tmux = |arguments: &str| {
        project.sh(&format!("tmux -S {}/tmux {arguments}", project.top.display())).succeeds().stdout.clone()
    };
    let pid = tmux("new-session -d -x 80 -y 24 -P -F '#{pane_pid}' 'exec goal-state watch'");
    crate::support::wait_until("the board is drawn", || tmux("capture-pane -p").contains("thread-"));
    // User and system time, in hundredths of a second.
    let used = || {
        project
            .read(format!("/proc/{}/stat", pid.trim()))
            .split(' ')
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap())
            .sum::<f64>()
    };
    let before = used();
    std::thread::sleep(IDLE);
    figure(&format!("idle `watch`, {goals} goals, share of a core"), (used() - before) / IDLE.as_secs_f64(), "%", 1.0);
    tmux("kill-server");
}
