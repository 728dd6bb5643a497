//! Turning what the user stated into an objective and terms that can work here.

use std::path::Path;

use crate::app::Error;
use crate::app::engine::protection;
use crate::app::engine::workspace::Workspace;
use crate::goal::Draft;
use crate::goal::objective::Objective;
use crate::goal::stated::StatedTerms;
use crate::goal::terms::{Judge, Terms};
use crate::host;
use crate::sys::env;

/// The draft, and a sentence if its objective set a limit. `objective` is `None` to keep `kept`.
pub(in crate::app) fn draft(
    workspace: &Workspace,
    objective: Option<&str>,
    kept: Option<&Objective>,
    stated: &StatedTerms,
    base: &Terms,
) -> Result<(Draft, Option<String>), Error> {
    let mut stated = stated.clone();
    let given = objective.map(Objective::new).transpose().map_err(Error::Usage)?;
    let notice =
        given.iter().find_map(|given| stated.take_stop_clause(given).transpose()).transpose().map_err(Error::Usage)?;
    let objective =
        given.or(kept.cloned()).ok_or_else(|| Error::Usage("state an objective as well as the options".into()))?;
    for pattern in stated.protect.iter_mut().flatten() {
        // As the shell completes it.
        if let Ok(inside) = Path::new(pattern).strip_prefix(&workspace.root) {
            *pattern = format!("/{}", inside.display());
        }
    }
    let terms = stated.applied_to(base);
    validate(&terms, &stated).map_err(Error::Usage)?;
    require_matches(workspace, &terms.protect, &base.protect)?;
    Ok((Draft { objective, terms }, notice))
}

/// A pattern that protects nothing is most likely mistyped. One of the `earlier` may have lost its files to the worker.
fn require_matches(workspace: &Workspace, patterns: &[String], earlier: &[String]) -> Result<(), Error> {
    if patterns == earlier {
        return Ok(());
    }
    let files = protection::patterns(patterns)?.files(&workspace.root, workspace.checkout.as_ref());
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!') && !earlier.contains(pattern)) {
        let alone = protection::patterns(std::slice::from_ref(pattern))?;
        if !files.iter().any(|file| alone.matches(file)) {
            return Err(Error::Usage(format!(
                "`--protect {pattern}` matches no file. Patterns start at {}, and ignored files don't count",
                workspace.root.display()
            )));
        }
    }
    Ok(())
}

fn validate(terms: &Terms, stated: &StatedTerms) -> Result<(), String> {
    let runnable = |option: &str, line: &String| match env::missing_program(line) {
        Err(why) => Err(format!("cannot use `--{option} {line}`: {why}")),
        Ok(Some(program)) => Err(format!(
            "cannot use `--{option} {line}`: `{program}` is not on PATH; install it, or give a path such as ./{program}"
        )),
        Ok(None) => Ok(()),
    };
    stated.checks.iter().flatten().try_for_each(|check| runnable("check", check))?;
    match &terms.judge {
        Judge::Command { command } => runnable("judge-cmd", command),
        judge if !judge.is_explicit() => Ok(()),
        Judge::Named(name) if host::named(name).is_none() => {
            Err(format!("the judge `{name}` is unknown; use auto, off, {}", host::names().join(", ")))
        }
        Judge::Named(name) => runnable("judge", name),
    }
}
