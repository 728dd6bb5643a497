//! Following goals as they change, and steering them from the board.

mod fleet;
mod steer;
mod tracked;

pub use self::fleet::{Change, Fleet, Kind, POLL};
pub use self::steer::{carry_out, changes, look_closely};
pub use self::tracked::Tracked;
