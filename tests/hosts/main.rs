//! The real, pinned agent CLIs against a scripted model. Run with `.ci/test-hosts`.

mod claude;
mod every_host;
#[allow(dead_code)]
mod rig;
mod smoke;
