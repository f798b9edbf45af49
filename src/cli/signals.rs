//! SIGINT and SIGTERM. Most commands have nothing to save, so by default a signal ends the process
//! on the spot with the conventional code. Those that do hold a [`Deferral`].

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

static EXIT_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static CANCELLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static EXIT_CODE: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM] {
        // If one cannot be installed, the signal keeps its default effect.
        let _ = flag::register_conditional_shutdown(signal, 128 + signal, EXIT_AT_ONCE.clone())
            .and_then(|_| flag::register_usize(signal, EXIT_CODE.clone(), 128 + signal as usize))
            .and_then(|_| flag::register(signal, CANCELLED.clone()));
    }
}

/// The exit code owed to a deferred signal.
pub fn exit_code() -> Option<u8> {
    Some(EXIT_CODE.load(SeqCst) as u8).filter(|&code| code != 0)
}

/// While this lives, a signal only sets a flag, which its holder must watch.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Deferral {
        EXIT_AT_ONCE.store(false, SeqCst);
        Deferral(())
    }

    pub fn flag(&self) -> &Arc<AtomicBool> {
        &CANCELLED
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        EXIT_AT_ONCE.store(true, SeqCst);
    }
}
