//! What `install`, `uninstall` and `doctor` say.

use goal_state::goal::text;
use goal_state::host::setup::{Finding, Scope};
use goal_state::setup::{Action, Change, Diagnosis, Health, Outcome, Report};
use goal_state::view::paint::{BAD, BOLD, GOOD, WARN, paint};

pub fn installed(report: &Report) -> String {
    let mut lines = Vec::new();
    for target in &report.targets {
        lines.extend(outcome(target, report.dry_run));
        if let Some(command) = target.command.filter(|_| !report.dry_run) {
            let lead = if target.findings.iter().any(|finding| finding.blocking) { "Then, in" } else { "In" };
            lines.push(format!("  {lead} a new {} session, type: {command} <objective>", target.title));
        }
        lines.push(String::new());
    }
    let has_host = report.targets.iter().any(|target| target.host.is_some());
    finish(lines, report, has_host.then_some("Check it at any time with `goal-state doctor`."))
}

pub fn uninstalled(report: &Report) -> String {
    let lines =
        report.targets.iter().flat_map(|target| [outcome(target, report.dry_run), vec![String::new()]].concat());
    let has_changes = report.targets.iter().any(|target| !target.changes.is_empty());
    finish(lines.collect(), report, Some(if has_changes { "Your goals are kept." } else { "Nothing to remove." }))
}

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mut lines = Vec::new();
    if !diagnosis.findings.is_empty() {
        lines.push(paint(BOLD, "goal-state"));
        lines.extend(diagnosis.findings.iter().flat_map(|it| finding(it, "problem")));
    }
    lines.extend(diagnosis.hosts.iter().flat_map(health));
    let all = diagnosis.findings.iter().chain(diagnosis.hosts.iter().flat_map(|host| &host.findings));
    lines.push(match all.filter(|finding| finding.blocking).count() {
        0 => "No problems: goals will run here.".into(),
        problems => format!("{} to fix.", text::count(problems, "problem")),
    });
    page(&lines)
}

fn finish(mut lines: Vec<String>, report: &Report, closing: Option<&str>) -> String {
    lines.extend(report.notes.iter().map(|note| text::inert(note).into_owned()));
    lines.extend(if report.dry_run { Some("Dry run: nothing was changed.") } else { closing }.map(String::from));
    page(&lines)
}

fn page(lines: &[String]) -> String {
    lines.join("\n").trim_end().to_owned() + "\n"
}

fn heading(title: &str, scopes: &[Scope]) -> String {
    let name = |scope: &Scope| if *scope == Scope::Project { "this project" } else { "all your projects" };
    let title = paint(BOLD, title);
    match scopes {
        [] => title,
        scopes => format!("{title} ({})", scopes.iter().map(name).collect::<Vec<_>>().join(", ")),
    }
}

fn outcome(target: &Outcome, dry_run: bool) -> Vec<String> {
    let title = if target.host.is_some() { target.title } else { "Skill" };
    let mut lines = vec![heading(title, target.scope.as_slice())];
    lines.extend(target.changes.iter().map(|it| change(it, dry_run)));
    if target.changes.is_empty() {
        lines.push("  nothing to change".into());
    }
    lines.extend(target.notes.iter().map(|note| format!("  {}", text::inert(note))));
    lines.extend(target.findings.iter().flat_map(|it| finding(it, "to do")));
    lines
}

fn change(change: &Change, dry_run: bool) -> String {
    let (done, planned) = match change.action {
        Action::Create => ("created", "would create"),
        Action::Update => ("updated", "would update"),
        Action::Remove => ("removed", "would remove"),
        Action::SetAside => ("set aside", "would set aside"),
        Action::PutBack => ("put back", "would put back"),
    };
    format!(
        "  {} {} ({})",
        if dry_run { planned } else { done },
        text::inert(&change.path.to_string_lossy()),
        change.what
    )
}

fn health(host: &Health) -> Vec<String> {
    let is_ready = !host.scopes.is_empty() && !host.findings.iter().any(|finding| finding.blocking);
    let state = if is_ready { format!(": {} for {}", paint(GOOD, "ready"), host.command) } else { String::new() };
    [heading(host.title, &host.scopes) + &state]
        .into_iter()
        .chain(host.findings.iter().flat_map(|it| finding(it, "problem")))
        .collect()
}

fn finding(finding: &Finding, if_blocking: &str) -> [String; 2] {
    let label = if finding.blocking { paint(BAD, if_blocking) } else { paint(WARN, "note") };
    [format!("  {label}: {}", text::inert(&finding.what)), format!("    fix: {}", text::inert(&finding.fix))]
}
