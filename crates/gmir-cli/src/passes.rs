//! The options that choose a target and passes, and running those passes.

use crate::timers::Timers;
use anyhow::Result;
use gmir_ir::{DataModel, Function};
use gmir_text::Origin;
use std::str::FromStr;

#[derive(clap::Args)]
pub(crate) struct TargetOption {
    /// `aarch64`, `riscv64`, `riscv32`, `x86_64` or a triple [default: the file's triple]
    #[arg(long, value_name = "T")]
    target: Option<String>,
}

impl TargetOption {
    /// The data model of the chosen target, or else of the file's `triple`.
    pub(crate) fn data_model(&self, triple: Option<&str>) -> DataModel {
        let is_32_bit = self.target.as_deref().or(triple).is_some_and(|name| name.starts_with("riscv32"));
        DataModel { pointer_bits: if is_32_bit { 32 } else { 64 }, ..DataModel::default() }
    }
}

/// The value of `--passes`.
#[derive(Clone)]
pub(crate) struct PassList;

impl FromStr for PassList {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        if list == "none" { Ok(Self) } else { Err("the only list of passes is `none`".into()) }
    }
}

/// The passes and the target's tables, which all threads share.
pub(crate) struct Plan;

impl Plan {
    pub(crate) fn new(_passes: &PassList, _target: &TargetOption, _triple: Option<&str>) -> Result<Self> {
        Ok(Self)
    }

    pub(crate) fn runner(&self) -> Runner {
        Runner
    }
}

/// One thread's storage for running the passes.
pub(crate) struct Runner;

impl Runner {
    /// Runs each pass under its own timer. A failure is placed with [`Origin::error_at`].
    pub(crate) fn run(
        &mut self,
        _function: &mut Function,
        _origin: &Origin<'_>,
        _timers: &Timers,
    ) -> Result<(), gmir_text::Error> {
        Ok(())
    }
}
