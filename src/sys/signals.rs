//! Ctrl-C and SIGTERM, turned into a flag so that children are ended and the goal is saved first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use super::log::OrLog;
use super::platform::SUSPEND_SIGNALS;

static RECEIVED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From here on the caller must look at [`received`].
pub fn catch() {
    RECEIVED.get_or_init(|| {
        let flag = Arc::new(AtomicBool::new(false));
        for signal in super::platform::stop_signals() {
            // Without a handler the signal still ends us, only less tidily.
            signal_hook::flag::register(signal, Arc::clone(&flag)).or_log("catch a signal");
        }
        flag
    });
}

pub fn received() -> bool {
    RECEIVED.get().is_some_and(|flag| flag.load(Ordering::Relaxed))
}

struct Suspension {
    at_once: Arc<AtomicBool>,
    requested: Arc<AtomicBool>,
}

static SUSPENSION: LazyLock<Suspension> = LazyLock::new(|| {
    let suspension = Suspension { at_once: Arc::default(), requested: Arc::default() };
    for signal in SUSPEND_SIGNALS {
        signal_hook::flag::register_conditional_default(*signal, Arc::clone(&suspension.at_once))
            .and_then(|_| signal_hook::flag::register(*signal, Arc::clone(&suspension.requested)))
            .or_log("catch Ctrl-Z");
    }
    suspension
});

/// Puts Ctrl-Z off until it is dropped. A child in its own process group would work on while we are suspended.
pub struct DeferredSuspend(());

impl DeferredSuspend {
    pub fn begin() -> Self {
        SUSPENSION.requested.store(false, Ordering::SeqCst);
        SUSPENSION.at_once.store(false, Ordering::SeqCst);
        Self(())
    }

    pub fn is_requested(&self) -> bool {
        SUSPENSION.requested.load(Ordering::SeqCst)
    }
}

impl Drop for DeferredSuspend {
    fn drop(&mut self) {
        SUSPENSION.at_once.store(true, Ordering::SeqCst);
        if let Some(signal) = SUSPEND_SIGNALS.first()
            && self.is_requested()
        {
            signal_hook::low_level::emulate_default_handler(*signal).or_log("suspend");
        }
    }
}
