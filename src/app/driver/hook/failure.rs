//! The turn has ended on an API error.

use super::{Error, Hook, turn};
use crate::goal::amount;
use crate::goal::fault::{Fault, Remedy, RetryPolicy};
use crate::host::event::Reply;
use crate::store::config::Config;
use crate::store::note::Alarm;
use crate::sys::clock;

impl Hook<'_> {
    pub(super) fn failed(&self, payload: &str, fault: &Fault) -> Result<Reply, Error> {
        self.with_goal(|locked, stored| {
            if self.repeat(payload, &mut stored.note).is_some() || self.event.in_subagent {
                return Ok(Reply::default());
            }
            let note = &mut stored.note;
            let was_working = note.is_running() && stored.goal.is_active();
            note.driver.last_stop.deciding = None;
            if was_working {
                note.beat();
                self.catch_up(stored);
            }
            stored.note.stop_clock();
            if !was_working {
                return Ok(Reply::default());
            }
            let policy =
                RetryPolicy { first_delay: Config::load().unwrap_or_default().retry_delay, wait_for_quota: false };
            let driver = &mut stored.note.driver;
            // The other hosts have done their own retries by now, and nothing could start another.
            let can_retry = self.host.traits().can_wake && !self.event.headless;
            match fault.remedy(driver.faults, policy, clock::now().unix()) {
                Remedy::Retry { seconds } if can_retry => {
                    driver.faults += 1;
                    driver.alarm =
                        Some(Alarm { at: clock::now().plus(seconds), why: format!("a retry after {}", fault.message) });
                    return Ok(Reply::notice(format!("Goal: trying again in {}.", amount::duration(seconds))));
                }
                _ => {
                    let halt = fault.halt(driver.faults);
                    turn::halt(locked, stored, halt)?;
                }
            }
            Ok(Reply::notice(self.news(locked.thread, stored)))
        })
    }
}
