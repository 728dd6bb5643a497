//! Snapshots of a tree as git objects, in a bare repository of our own. The user's repository is never written to.

mod compare;
mod objects;
mod take;

pub use self::compare::{Difference, Version};
pub use self::objects::{Content, Objects};
pub use self::take::identify;
