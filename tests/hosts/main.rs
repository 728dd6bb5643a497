//! The real, pinned agent CLIs against a scripted model. Run with `.ci/test-hosts`.

mod claude;
mod every_host;
mod rig;
mod smoke;
