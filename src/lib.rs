pub mod goal;
pub mod host;
pub mod prompt;
pub mod store;
pub mod sys;
pub mod view;
