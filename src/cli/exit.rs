use std::process::ExitCode;

use goal_state::app::Error;
use goal_state::goal::Goal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Error = 1,
    Usage = 2,
    NoGoal = 3,
    StoppedShort = 4,
    Conflict = 5,
    AlreadyComplete = 6,
    NotDue = 7,
}

impl Exit {
    /// For `run` and `wait`: 0 only if the gate passed or the user accepted.
    pub fn of_stopped(goal: &Goal) -> Self {
        if goal.is_finished() { Self::Done } else { Self::StoppedShort }
    }

    /// The code, and the `kind` of the error's JSON.
    pub fn of_error(error: &Error) -> (Self, &'static str) {
        match error {
            Error::Store(_) | Error::Git(_) | Error::Other { .. } => (Self::Error, "error"),
            Error::Usage(_) => (Self::Usage, "usage"),
            Error::NoGoal { .. } => (Self::NoGoal, "no_goal"),
            Error::Unapproved(_) => (Self::StoppedShort, "unapproved"),
            Error::Unfinished { .. } => (Self::Conflict, "unfinished"),
            Error::Stale(_) | Error::Replaced => (Self::Conflict, "stale"),
            Error::Owned { .. } => (Self::Conflict, "owned"),
            Error::NotTheWorkers { .. } => (Self::Conflict, "not_the_workers"),
            Error::Complete => (Self::Conflict, "complete"),
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
