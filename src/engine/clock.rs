//! The CPU time of a thread. The standard library has no such clock, and the crates that wrap it
//! are no longer kept.
#![allow(unsafe_code)]

use std::io;
use std::time::Duration;

/// The CPU time that the calling thread has used.
///
/// ```
/// use queencount::run::thread_time;
/// use std::time::{Duration, Instant};
///
/// let started = Instant::now();
/// let before = thread_time();
/// while thread_time() - before < Duration::from_millis(50) {
///     assert!(started.elapsed().as_secs() < 60, "work moves the clock");
/// }
/// let before = thread_time();
/// std::thread::sleep(Duration::from_millis(200));
/// assert!(thread_time() - before < Duration::from_millis(100), "sleep does not");
/// ```
///
/// # Panics
///
/// If the system has no such clock. Linux, macOS, the BSDs and Windows all have one.
pub fn thread_time() -> Duration {
    ask_the_system().expect("the system tells the CPU time of a thread")
}

#[cfg(unix)]
fn ask_the_system() -> io::Result<Duration> {
    // SAFETY: zeros are a valid time.
    let mut time: libc::timespec = unsafe { std::mem::zeroed() };
    // SAFETY: the call only fills in the time.
    if unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(windows)]
fn ask_the_system() -> io::Result<Duration> {
    use windows_sys::Win32::Foundation::FILETIME;
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};
    let mut created = FILETIME::default();
    let mut exited = FILETIME::default();
    let mut kernel = FILETIME::default();
    let mut user = FILETIME::default();
    // SAFETY: the handle is this thread's own, and the call only fills in the four times.
    if unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &mut created,
            &mut exited,
            &mut kernel,
            &mut user,
        )
    } == 0
    {
        return Err(io::Error::last_os_error());
    }
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Ok(Duration::from_nanos(100 * (ticks(kernel) + ticks(user))))
}
