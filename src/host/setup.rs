//! What `install` puts where for each host.

pub trait Setup {}
