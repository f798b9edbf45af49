//! The CPU time of a thread. The standard library has no such clock, and the crates that wrap it are no longer kept.
#![allow(unsafe_code)]

use std::time::Duration;

/// The CPU time that the calling thread has used.
///
/// ```
/// let before = queencount::run::thread_time();
/// assert!(queencount::run::thread_time() >= before);
/// ```
#[cfg(unix)]
pub fn thread_time() -> Duration {
    // SAFETY: zeros are a valid time, and the call only fills it in.
    let time = unsafe {
        let mut time = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The CPU time that the calling thread has used.
#[cfg(windows)]
pub fn thread_time() -> Duration {
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};
    let [mut created, mut exited, mut kernel, mut user] = Default::default();
    // SAFETY: the handle is this thread's own, and the call only fills in the four times.
    unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &mut created,
            &mut exited,
            &mut kernel,
            &mut user,
        )
    };
    let ticks = [kernel, user]
        .map(|time| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime));
    Duration::from_nanos(100 * (ticks[0] + ticks[1]))
}
