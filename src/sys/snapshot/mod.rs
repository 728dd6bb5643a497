//! Snapshots of a tree as git objects, in a bare repository of our own. The user's repository is never written to.

mod compare;
mod objects;
mod put_back;
mod take;

pub use self::compare::{Difference, Version};
pub use self::objects::{Content, Objects, blob_id};
pub use self::put_back::{Left, PutBack, put_back};
pub use self::take::{MOST_KEPT, identify};
