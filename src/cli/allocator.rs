//! Keeps the allocator from using up an address space that `ulimit -v` has made small.

/// glibc reserves 64 MiB of addresses for each thread that allocates, which would leave a count
/// nothing to plan with. Call it before any thread starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn respect_address_limit() {
    use rustix::process::{Resource, getrlimit};
    if getrlimit(Resource::As).current.is_some() {
        // SAFETY: it only sets a parameter, and no other thread is in the allocator.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn respect_address_limit() {}
