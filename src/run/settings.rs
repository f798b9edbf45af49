//! What a run may use, and who hears of its progress. None of it changes a count.

use super::Progress;
use crate::Isa;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// `None` is the best that the CPU has.
    pub isa: Option<Isa>,
    /// `None` is the current rayon pool.
    pub threads: Option<usize>,
    /// `None` is what is free.
    pub memory: Option<u64>,
    pub time_limit: Option<Duration>,
    pub cancel: Arc<AtomicBool>,
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}
