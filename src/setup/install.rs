//! `install`: the skill, the hooks and what goes with them.

use super::bundle::Bundle;
use super::edit::{self, STATUS_LINE};
use super::job::Job;
use super::settings::SettingsFile;
use super::target::{self, Target};
use super::{Error, Report, Request, SetupError, doctor, program};
use crate::host::setup::{Finding, PROGRAM, Scope, Settings};

pub fn install(request: &Request) -> Result<Report, Error> {
    let targets = Target::all(request, target::is_found)?;
    if targets.is_empty() && !request.is_for_skill_alone() {
        return Err(SetupError::NoHost.into());
    }
    let program = program::to_install();
    Job::run(request.dry_run, |job| {
        if let Some(folder) = &request.skill_dir {
            Bundle::skill(folder).install(job)?;
            job.finish_target();
        }
        for target in &targets {
            install_for(target, request.scope, &program, job)?;
            job.finish_target();
        }
        if program != PROGRAM {
            job.notes.push(path_note(&program, request));
        }
        Ok(())
    })
}

fn path_note(program: &str, request: &Request) -> String {
    if request.is_for_skill_alone() {
        return format!("{PROGRAM} is not on PATH, and the skill needs it there.");
    }
    let private = if request.scope == Scope::Project { " Do not commit that path." } else { "" };
    format!(
        "{PROGRAM} is not on PATH, so the hooks call {program}.{private} \
        Once it is on PATH, where the agent looks for it, run `install` again."
    )
}

fn install_for(target: &Target, scope: Scope, program: &str, job: &mut Job) -> Result<(), SetupError> {
    let (layout, title) = (target.host.layout(), target.host.traits().title);
    job.outcome = target.outcome(scope);
    let is_covered = scope == Scope::Project
        && target.repeats_hooks()
        && target::are_only_in(&target.callers(&target.survey()), Scope::User);
    if is_covered {
        target.skill(scope).install(job)?;
        job.note(format!("Your user hooks already cover this project, and {title} would run a second copy too."));
    } else {
        target.bundles(scope, program).iter().try_for_each(|bundle| bundle.install(job))?;
        target.settings().map_or(Ok(()), |settings| install_settings(target, settings, scope, program, job))?;
    }
    if !is_covered && !job.outcome.changes.is_empty() {
        layout.notes.iter().for_each(|note| job.note(*note));
        if scope == Scope::Project && !layout.reaches_subfolders {
            job.note(format!("{title} loads a project's hooks only when it starts in {}.", target.root.display()));
        }
    }
    if job.is_real {
        job.outcome.findings.splice(..0, doctor::findings_after_install(target));
    }
    Ok(())
}

fn install_settings(
    target: &Target,
    settings: &Settings,
    scope: Scope,
    program: &str,
    job: &mut Job,
) -> Result<(), SetupError> {
    let (survey, title) = (target.survey(), target.host.traits().title);
    let (ours, theirs): (Vec<_>, Vec<_>) = (survey.layers.iter())
        .filter(|layer| layer.value.get(STATUS_LINE).is_some())
        .partition(|layer| edit::status_line_program(&layer.value[STATUS_LINE]).is_some());
    // In the user's scope ours hides nothing, so one project's own line is no reason to take it away.
    let stays = scope == Scope::User && ours.iter().any(|layer| layer.scope == scope);
    let has_own_line = !theirs.is_empty() && !stays;
    let status_line = (settings.status_line && !has_own_line).then_some(program);
    let (path, earlier) = (target.settings_path(settings, scope), job.outcome.changes.len());
    SettingsFile::read(&path)?.install(settings, &target.hooks(program), status_line, job)?;
    if job.outcome.changes.len() == earlier {
        return Ok(());
    }
    if settings.status_line && has_own_line {
        job.note(format!("Your status line stays. To see the goal there, have it call `{PROGRAM} statusline`."));
    }
    if scope == Scope::Project && settings.project_file.contains(".local.") {
        job.note(format!("{} is yours alone: keep it out of git.", settings.project_file));
    }
    if let Some(how) = settings.approval {
        job.outcome.findings.push(Finding::problem(
            "unapproved",
            format!("{title} skips hooks until you approve them"),
            how,
        ));
    }
    Ok(())
}
