//! The options that choose a target and passes, and running those passes.

use crate::timers::Timers;
use anyhow::{Result, bail};
use gmir::ir::{DataModel, Function, Inst};
use gmir::targets::{self, TargetError};
use gmir::text::Origin;
use gmir::{Pass, Pipeline, Target};
use std::str::FromStr;

#[derive(clap::Args)]
pub(crate) struct TargetOption {
    #[arg(long, value_name = "T", value_parser = known_target, help = target_help() + " [default: the file's triple]")]
    target: Option<String>,
    /// Changes to the target's default features, such as `+fullfp16,-lse`
    #[arg(
        long,
        value_name = "LIST",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    features: String,
}

pub(crate) fn target_help() -> String {
    targets::names().map(|name| format!("`{name}`, ")).collect::<String>() + "or a triple"
}

fn known_target(name: &str) -> Result<String, TargetError> {
    targets::lookup(name, "").map(|_| name.into())
}

impl TargetOption {
    /// The value of `--features`.
    #[cfg(feature = "jit")]
    pub(crate) fn features(&self) -> &str {
        &self.features
    }

    /// The option that names the target, with a space before it, if it was given.
    pub(crate) fn as_typed(&self) -> String {
        self.target.as_ref().map(|name| format!(" --target {name}")).unwrap_or_default()
    }

    /// The chosen target, or else that of the file's `triple` if gmir knows it.
    pub(crate) fn resolve(&self, triple: Option<&str>) -> Result<Option<Box<dyn Target>>> {
        match self.target.as_deref().or(triple).map(|name| targets::lookup(name, &self.features)) {
            Some(Ok(target)) => Ok(Some(target)),
            Some(Err(TargetError::UnknownTarget(_))) | None if self.features.is_empty() => Ok(None),
            Some(Err(error)) => Err(error.into()),
            None => bail!("`--features` needs a target: name one with `--target`"),
        }
    }

    /// The data model of that target, or else the default one.
    pub(crate) fn data_model(&self, triple: Option<&str>) -> DataModel {
        self.resolve(triple).ok().flatten().map_or_else(DataModel::default, |target| target.data_model())
    }
}

/// The value of `--passes`.
#[derive(Clone)]
pub(crate) struct PassList(pub(crate) Vec<Pass>);

impl FromStr for PassList {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let parse = |name: &str| {
            Pass::ALL.iter().copied().find(|pass| pass.name() == name.trim()).ok_or_else(|| {
                let names: Vec<_> = Pass::ALL.iter().map(|pass| pass.name()).collect();
                format!("there is no pass `{name}`; give `none`, or any of {}", names.join(", "))
            })
        };
        let passes = if list == "none" { Ok(Vec::new()) } else { list.split(',').map(parse).collect() };
        passes.map(Self)
    }
}

/// The passes and the target's tables, which all threads share.
pub(crate) struct Plan(std::sync::Mutex<Pipeline>);

impl From<Pipeline> for Plan {
    fn from(pipeline: Pipeline) -> Self {
        Self(pipeline.into())
    }
}

impl Plan {
    pub(crate) fn new(passes: &PassList, target: &TargetOption, triple: Option<&str>) -> Result<Self> {
        let pipeline = match (target.resolve(triple)?, triple) {
            (Some(target), _) => Pipeline::for_shared_target(target.into()),
            (None, _) if !passes.0.contains(&Pass::Legalize) => Pipeline::new(),
            (None, Some(triple)) => {
                bail!("gmir cannot legalize for `{triple}`: name a target with `--target`")
            }
            (None, None) => bail!("the file has no triple to legalize for: name a target with `--target`"),
        };
        Ok(pipeline.with_passes(passes.0.iter().copied()).into())
    }

    pub(crate) fn into_pipeline(self) -> Pipeline {
        self.0.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub(crate) fn runner(&self) -> Runner {
        Runner(self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).clone())
    }
}

/// The instruction of the input that a pass has failed on, if it says.
fn culprit(error: &gmir::Error) -> Option<Inst> {
    if let gmir::Error::Legalize(error) = error { Some(error.origin_inst) } else { None }
}

/// One thread's storage for running the passes.
pub(crate) struct Runner(Pipeline);

impl Runner {
    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.0
    }

    /// Runs each pass under its own timer.
    pub(crate) fn run(
        &mut self,
        function: &mut Function,
        origin: &Origin<'_>,
        timers: &Timers,
    ) -> Result<(), gmir::text::Error> {
        for index in 0..self.0.passes().len() {
            let pass = self.0.passes()[index];
            let outcome = timers.time(pass.name(), || self.0.run_pass(pass, function));
            outcome.map_err(|error| origin.error_at(culprit(&error), error))?;
            if cfg!(debug_assertions) {
                let blame = |error| origin.error_at(None, format_args!("after `{}`, {error}", pass.name()));
                function.verify().map_err(blame)?;
            }
        }
        Ok(())
    }
}
