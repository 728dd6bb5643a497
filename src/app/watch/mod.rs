//! Following goals as they change.

mod tracked;

pub use self::tracked::Tracked;
