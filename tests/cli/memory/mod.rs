//! What a goal remembers, and how it tells that a worker is stuck. Workers and judges are scripted.

mod amendments;
mod budget;
mod handover;
mod natural_reports;
mod stuck;

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn whole_brief(project: &crate::support::Sandbox) -> String {
    crate::steps::text(&project.run(&["continue", "--full", "--json"]).succeeds().json()["brief"]).into()
}
