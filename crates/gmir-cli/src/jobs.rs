//! Working on a file's functions in parallel, with the outcome of working on them in order.

use anyhow::{Context, Result};
use gmir::text::{Document, MirFile};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish};
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// How long a run lasts before it shows a progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Jobs {
    /// How many functions or rules to work on at once [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    /// How many threads may work at once.
    pub(crate) fn threads(&self) -> usize {
        let processors = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.jobs.unwrap_or(processors).min(processors).get()
    }

    /// Does `work` on each function, and passes the results to `deliver` in the file's order.
    ///
    /// Each thread has its own state from `new_state`. The error, if any, is the first in the file's order.
    pub(crate) fn for_each<'a, State, T: Send>(
        &self,
        file: &'a MirFile<'_>,
        new_state: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Document<'a>) -> Result<T> + Sync,
        deliver: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        self.for_each_of(file.documents(), new_state, work, deliver)
    }

    /// As [`for_each`](Self::for_each), for any list of tasks.
    pub(crate) fn for_each_of<Task: Send, State, T: Send>(
        &self,
        mut tasks: impl ExactSizeIterator<Item = Task> + Send,
        new_state: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Task) -> Result<T> + Sync,
        mut deliver: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let progress = ProgressBar::with_draw_target(Some(tasks.len() as u64), ProgressDrawTarget::hidden())
            .with_finish(ProgressFinish::AndClear);
        let mut deliver = move |result: Result<T>| {
            if progress.is_hidden() && progress.elapsed() > PATIENCE {
                // This target draws only on a terminal.
                progress.set_draw_target(ProgressDrawTarget::stderr());
            }
            progress.inc(1);
            deliver(result?)
        };

        let threads = self.threads().min(tasks.len());
        if threads <= 1 {
            let mut state = new_state();
            return tasks.try_for_each(|task| deliver(work(&mut state, task)));
        }

        let queue = Mutex::new(InOrder { next: 0, waiting: BTreeMap::new(), deliver, outcome: Ok(()) });
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().context("cannot start threads")?;
        pool.install(|| {
            tasks.enumerate().par_bridge().try_for_each_init(&new_state, |state, (index, task)| {
                let result = work(state, task);
                queue.lock().ok()?.push(index, result)
            })
        });
        queue.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
    }
}

/// Holds each result back until all those before it have been delivered.
struct InOrder<T, Deliver> {
    next: usize,
    waiting: BTreeMap<usize, T>,
    deliver: Deliver,
    outcome: Result<()>,
}

impl<T, Deliver: FnMut(T) -> Result<()>> InOrder<T, Deliver> {
    /// Gives `None` once a delivery has failed, so that the workers stop.
    fn push(&mut self, index: usize, result: T) -> Option<()> {
        self.waiting.insert(index, result);
        while self.outcome.is_ok()
            && let Some(result) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            self.outcome = (self.deliver)(result);
        }
        self.outcome.is_ok().then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_that_arrive_backwards_are_delivered_in_order_up_to_the_first_failure() {
        let mut delivered = Vec::new();
        let deliver = |number: usize| {
            anyhow::ensure!(number < 2, "failed at {number}");
            delivered.push(number);
            Ok(())
        };
        let mut queue = InOrder { next: 0, waiting: BTreeMap::new(), deliver, outcome: Ok(()) };
        assert_eq!([3, 2, 1, 0].map(|index| queue.push(index, index)), [Some(()), Some(()), Some(()), None]);
        assert_eq!(queue.outcome.unwrap_err().to_string(), "failed at 2");
        assert_eq!(delivered, [0, 1]);
    }
}
