//! The real, pinned agent CLIs against a scripted model. Run with `.ci/test-hosts`.

#[allow(dead_code)]
mod rig;
mod smoke;
