//! Ctrl-C and SIGTERM, turned into a flag so that children are ended and the goal is saved first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

static RECEIVED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From here on the caller must look at [`received`].
pub fn catch() {
    RECEIVED.get_or_init(|| {
        let flag = Arc::new(AtomicBool::new(false));
        for signal in super::platform::STOP_SIGNALS {
            // Without a handler the signal still ends us, only less tidily.
            let _ = signal_hook::flag::register(*signal, Arc::clone(&flag));
        }
        flag
    });
}

pub fn received() -> bool {
    RECEIVED.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
}
