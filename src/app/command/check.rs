//! `check`.

use super::control;
use crate::app::Error;
use crate::app::engine::check::Site;
use crate::app::engine::delivery;
use crate::app::place::Place;
use crate::goal::decide::CheckResult;
use crate::host;
use crate::sys::signals;
use crate::view::run::Event;

/// Runs the checks now and changes nothing.
pub fn check(place: &Place, observe: &mut dyn FnMut(Event)) -> Result<Vec<CheckResult>, Error> {
    let (thread, stored) = place.load()?;
    control::require_approval(&stored)?;
    let root = delivery::checked_worktree(&stored.goal).map_or_else(|| thread.root.clone(), |checked| checked.root);
    let site = Site::new(&thread, &root, &stored.goal);
    let site = if host::of_this_shell().is_some() { site.in_the_workers_shell() } else { site };
    site.run_all(observe, &mut signals::received)
        .ok_or_else(|| Error::other("interrupted", "run `goal-state check` again"))
}
