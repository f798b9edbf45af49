//! The signals that ask a program to stop: SIGINT, SIGTERM and SIGHUP; and SIGUSR1, SIGUSR2 and
//! SIGXCPU, with which schedulers warn of a limit. Most commands have nothing to save, so by
//! default a signal ends the process on the spot. Those that do hold a [`Deferral`].
//!
//! The exit code is 128 plus the signal. But after a Ctrl-C typed at the terminal the process dies
//! of SIGINT itself, as only that makes a shell stop the loop or script around it. A signal that
//! was ignored at the start, as under `nohup`, stays ignored.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::{thread, time::Duration};

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static CANCELLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The latest signal, or 0.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static WAS_TYPED: AtomicBool = AtomicBool::new(false);
/// How often the process has been continued after a pause, as by `fg` after Ctrl-Z.
pub static CONTINUATIONS: AtomicU64 = AtomicU64::new(0);

pub fn install() {
    // A handler may not allocate, so it must find this ready.
    LazyLock::force(&CANCELLED);
    system::install();
}

/// The handler. It only touches atomics and makes calls that are safe in one.
fn receive(signal: i32, was_typed: bool) {
    WAS_TYPED.fetch_or(was_typed, SeqCst);
    RECEIVED.store(signal, SeqCst);
    CANCELLED.store(true, SeqCst);
    if !IS_DEFERRED.load(SeqCst) {
        exit_if_signalled();
    }
}

pub fn was_signalled() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Ends the process if a signal has come, without flushing anything.
pub fn exit_if_signalled() {
    if WAS_TYPED.load(SeqCst) {
        system::die_of_interrupt();
    }
    if was_signalled() {
        signal_hook::low_level::exit(128 + RECEIVED.load(SeqCst));
    }
}

/// Does what the terminal would have done with a Ctrl-C that was read as a key.
#[cfg(unix)]
pub fn interrupt_as_if_typed() -> std::io::Result<()> {
    if !system::is_ignored(libc::SIGINT) {
        receive(libc::SIGINT, true);
    }
    Ok(rustix::process::kill_current_process_group(
        rustix::process::Signal::INT,
    )?)
}

/// While this lives, a signal only sets a flag, which its holder must watch.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Deferral {
        IS_DEFERRED.store(true, SeqCst);
        Deferral(())
    }

    pub fn flag(&self) -> &Arc<AtomicBool> {
        &CANCELLED
    }

    /// From now on, a signal ends the process after `grace`: for writes that could wait for ever.
    pub fn limit_to(&self, grace: Duration) {
        // Without this thread the writes still go ahead.
        let _ = thread::Builder::new().spawn(move || {
            while !was_signalled() {
                thread::sleep(grace / 10);
            }
            thread::sleep(grace);
            exit_if_signalled();
        });
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_DEFERRED.store(false, SeqCst);
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod system {
    use libc::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, siginfo_t};
    use std::sync::atomic::Ordering::SeqCst;
    use std::{mem, ptr};

    pub fn install() {
        let requests_to_stop = [SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU];
        // A signal whose handler cannot be installed keeps its default effect.
        for signal in requests_to_stop
            .into_iter()
            .filter(|&signal| !is_ignored(signal))
        {
            let handler = move |from: &siginfo_t| {
                super::receive(signal, signal == SIGINT && is_from_terminal(from))
            };
            // SAFETY: the handler is async-signal-safe, and cannot panic.
            let _ = unsafe { signal_hook_registry::register_sigaction(signal, handler) };
        }
        let count_continuation = || {
            super::CONTINUATIONS.fetch_add(1, SeqCst);
        };
        // SAFETY: the handler only touches an atomic.
        let _ = unsafe { signal_hook_registry::register(SIGCONT, count_continuation) };
        // With a handler, a write past `ulimit -f` fails like any other. Children would inherit an
        // ignored signal.
        if !is_ignored(SIGXFSZ) {
            // SAFETY: the handler does nothing.
            let _ = unsafe { signal_hook_registry::register(SIGXFSZ, || ()) };
        }
    }

    pub fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it
        // in.
        unsafe {
            let mut current: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// By its code: on Linux a sender outside the container has no process id either.
    #[cfg(target_os = "linux")]
    fn is_from_terminal(origin: &siginfo_t) -> bool {
        origin.si_code == libc::SI_KERNEL
    }

    #[cfg(not(target_os = "linux"))]
    fn is_from_terminal(origin: &siginfo_t) -> bool {
        // SAFETY: SIGINT always carries a sender, which is 0 for the kernel.
        unsafe { origin.si_pid() == 0 }
    }

    /// Returns only in a container's first process, which no default action can end.
    pub fn die_of_interrupt() {
        // SAFETY: these calls are async-signal-safe, and the set is emptied before it is used.
        unsafe {
            let mut interrupt = mem::zeroed();
            libc::sigemptyset(&mut interrupt);
            libc::sigaddset(&mut interrupt, SIGINT);
            libc::signal(SIGINT, libc::SIG_DFL);
            // Inside its own handler the signal is blocked.
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &interrupt, ptr::null_mut());
            libc::raise(SIGINT);
        }
    }
}

#[cfg(not(unix))]
#[allow(unsafe_code)]
mod system {
    use signal_hook::consts::{SIGINT, SIGTERM};

    pub fn install() {
        for signal in [SIGINT, SIGTERM] {
            // SAFETY: the handler is async-signal-safe, and cannot panic.
            let _ = unsafe {
                signal_hook::low_level::register(signal, move || super::receive(signal, false))
            };
        }
    }

    pub fn die_of_interrupt() {}
}
