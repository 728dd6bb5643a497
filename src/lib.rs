pub mod goal;
pub mod host;
pub mod store;
pub mod sys;
