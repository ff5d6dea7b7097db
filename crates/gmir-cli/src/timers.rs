//! The clocks behind `--time-passes`.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The time spent in each named stage, summed over functions and threads.
#[derive(Default)]
pub(crate) struct Timers {
    /// In order of first use. It is `None` when nobody asked for times.
    totals: Option<Mutex<Vec<(&'static str, Duration)>>>,
}

impl Timers {
    pub(crate) fn new(is_enabled: bool) -> Self {
        Self { totals: is_enabled.then(Mutex::default) }
    }

    /// Does `work`, and adds the time that it took to `stage`.
    pub(crate) fn time<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(totals) = &self.totals else { return work() };
        let start = Instant::now();
        let result = work();
        let elapsed = start.elapsed();
        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        match totals.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += elapsed,
            None => totals.push((stage, elapsed)),
        }
        result
    }

    /// Each stage and its seconds, if they were asked for.
    pub(crate) fn seconds(&self) -> Option<Vec<(&'static str, f64)>> {
        let totals = self.totals.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        Some(totals.iter().map(|(stage, total)| (*stage, total.as_secs_f64())).collect())
    }
}
