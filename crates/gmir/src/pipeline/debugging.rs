//! Finding the guilty rule: tracing, validating and bisecting.

use super::{Change, Error, Pass, Pipeline};
use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::ops::ControlFlow;
use gmir_combine::{Culprit, Observation};
use gmir_ir::{Function, Journal};

type Trace = dyn Fn(&Change<'_>) + Send + Sync;
/// Says what is wrong with a change, if anything.
type Judge = dyn Fn(&Change<'_>) -> Option<String> + Send + Sync;

/// What a pipeline has been asked to do with each change.
#[derive(Clone, Default)]
pub(super) struct Watch {
    trace: Option<Arc<Trace>>,
    judge: Option<Arc<Judge>>,
    limit: Option<u64>,
    rewrites: u64,
    has_run: bool,
    /// The rewrite that reached the limit.
    last: Option<Culprit>,
}

/// Why [`Pipeline::bisect`] has found no rule to blame.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Blameless {
    /// There is no fault.
    #[error("the test passes with every rewrite")]
    AlwaysPasses,
    /// The fault is in the input, the test, or a pass but not its rules.
    #[error("the test fails even with no rewrite")]
    AlwaysFails,
    /// The fault comes after the last rewrite, or the test is erratic.
    #[error("the test fails, but passes if combining stops right after the last rewrite")]
    NoRewrite,
    /// The test has compiled with another pipeline than the one that it was given, such as a clone.
    #[error("the test fails without running the very pipeline that it is given")]
    NotRun,
}

gmir_ir::debug_as_display!(Blameless);

impl Watch {
    /// The same requests, with nothing counted yet.
    pub(super) fn restarted(&self) -> Self {
        Self { rewrites: 0, has_run: false, last: None, ..self.clone() }
    }

    fn is_at_limit(&self) -> bool {
        self.limit == Some(self.rewrites)
    }

    /// Takes note that `before` has become `after`, and brings `before` up to date if it is kept.
    fn follow(
        &mut self,
        pass: Pass,
        rule: Option<&str>,
        before: &mut Option<Function>,
        after: &Function,
    ) -> Result<(), Box<Culprit>> {
        self.rewrites += u64::from(rule.is_some());
        if let Some(before) = before {
            let change = Change { pass, rule, rewrites: self.rewrites, before, after };
            if rule.is_some() && self.is_at_limit() {
                self.last = Some(change.blamed("the test passes before it, and fails after it".into()));
            }
            if rule.is_some() || !change.diff().is_empty() {
                self.trace.iter().for_each(|trace| trace(&change));
                let invalid = || after.verify().err().map(|error| error.to_string());
                if let Some(reason) =
                    self.judge.as_ref().and_then(|judge| invalid().or_else(|| judge(&change)))
                {
                    return Err(change.blamed(reason).into());
                }
            }
        }
        *before = self.snapshot(after);
        Ok(())
    }

    /// A copy of `function`, if the next change to it will be looked at.
    fn snapshot(&self, function: &Function) -> Option<Function> {
        let is_last = self.limit == Some(self.rewrites + 1);
        (self.trace.is_some() || self.judge.is_some() || is_last).then(|| function.clone())
    }
}

/// Debugging. Tracing and validating copy the function for each change, so they are slow on large ones.
impl Pipeline {
    /// Shows `trace` each change as it is made.
    ///
    /// ```
    /// let pipeline = gmir::Pipeline::new().with_trace(|change| eprintln!("{change}"));
    /// ```
    pub fn with_trace(mut self, trace: impl Fn(&Change<'_>) + Send + Sync + 'static) -> Self {
        self.watch.get_or_insert_default().trace = Some(Arc::new(trace));
        self
    }

    /// Stops combining after `limit` rewrites, counted over all functions. The other passes still run.
    pub fn with_rewrite_limit(mut self, limit: u64) -> Self {
        let watch = self.watch.get_or_insert_default();
        **watch = Watch { limit: Some(limit), ..watch.restarted() };
        self
    }

    /// Verifies each change and shows it to `judge`, which says what is wrong with it, if anything.
    ///
    /// The first wrong one ends the run with [`Error::Wrong`], and is undone. `gmir::check::find_fault` makes a
    /// judge that runs both functions:
    ///
    /// ```
    /// # #[cfg(feature = "check")]
    /// let pipeline = gmir::Pipeline::new().with_validation(|change| gmir::check::find_fault(change.before, change.after));
    /// ```
    pub fn with_validation(
        mut self,
        judge: impl Fn(&Change<'_>) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.watch.get_or_insert_default().judge = Some(Arc::new(judge));
        self
    }

    /// Finds a rewrite before which `passes` is true, and after which it is false.
    ///
    /// `passes` gets a copy of this pipeline with some [limit](Self::with_rewrite_limit). It must compile the same
    /// functions in the same order each time, with that very pipeline, and say whether the results are right.
    pub fn bisect(&self, mut passes: impl FnMut(&mut Self) -> bool) -> Result<Culprit, Blameless> {
        let mut failure = |limit| {
            let mut pipeline = self.clone().with_rewrite_limit(limit);
            if passes(&mut pipeline) { None } else { pipeline.watch }
        };
        let Watch { rewrites: total, has_run, .. } = *failure(u64::MAX).ok_or(Blameless::AlwaysPasses)?;
        if !has_run {
            return Err(Blameless::NotRun);
        }
        if failure(0).is_some() {
            return Err(Blameless::AlwaysFails);
        }
        let (mut good, mut bad, mut culprit) = (0, total + 1, None);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            match failure(middle) {
                Some(watch) => (bad, culprit) = (middle, watch.last),
                None => good = middle,
            }
        }
        culprit.ok_or(Blameless::NoRewrite)
    }

    #[cold]
    pub(super) fn run_watched(
        &mut self,
        watch: &mut Watch,
        pass: Pass,
        function: &mut Function,
    ) -> Result<(), Error> {
        watch.has_run = true;
        let (mut before, mut verdict) = (watch.snapshot(function), Ok(()));
        let mut observer = |step: Observation<'_>| {
            verdict = watch.follow(pass, step.rule, &mut before, step.function);
            if verdict.is_err() || watch.is_at_limit() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        self.run_observed(pass, function, Some(&mut observer))?;
        let verdict = verdict.and_then(|()| watch.follow(pass, None, &mut before, function));
        if let (Err(_), Some(sound)) = (&verdict, before) {
            *function = sound;
            Journal::of_mut(function).restart(false);
        }
        Ok(verdict?)
    }
}
