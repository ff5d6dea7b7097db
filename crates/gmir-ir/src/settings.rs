//! What a function asks of the passes, beyond the meaning of its instructions.

use crate::Llt;
use alloc::string::String;
use alloc::sync::Arc;

/// A function's own settings. In LLVM's form they come from its attributes and its module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// What the passes aim at.
    pub goal: Goal,
    /// What arithmetic does with subnormal floats of 32 bits.
    pub single_subnormals: Subnormals,
    /// What it does with those of other widths.
    pub other_subnormals: Subnormals,
    /// Whether the rounding mode may change, and exception flags may be read.
    pub has_strict_floats: bool,
    /// Whether arithmetic always makes a NaN quiet, as WebAssembly demands, so that `x * 1.0` is not `x`.
    pub quiets_nans: bool,
    /// Whether float and vector registers are kept for the function's own floats and vectors.
    pub avoids_float_registers: bool,
    /// Whether the C library may be absent, or may be what is being compiled.
    pub avoids_builtins: bool,
    /// The most bytes by which the stack may grow without being touched.
    pub stack_probe_interval: Option<u32>,
    /// The machine that it was written for, if it says.
    pub subtarget: Option<Arc<Subtarget>>,
}

impl Settings {
    /// What arithmetic does with subnormal lanes of a `ty`.
    pub fn subnormals(&self, ty: Llt) -> Subnormals {
        if ty.element_bits() == 32 { self.single_subnormals } else { self.other_subnormals }
    }

    /// Whether floats round to nearest and keep subnormals, as the meanings of opcodes assume.
    #[inline]
    pub fn has_default_floats(&self) -> bool {
        !self.has_strict_floats && [self.single_subnormals, self.other_subnormals] == [Subnormals::Kept; 2]
    }
}

/// What the passes aim at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Fast code.
    #[default]
    Speed,
    /// Small code, even if it is slower.
    Size,
    /// Code that follows its source. The combiner leaves it alone.
    Debugging,
}

/// What float arithmetic does with subnormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subnormals {
    /// It keeps them, as IEEE 754 asks.
    #[default]
    Kept,
    /// It takes them for zeros of the same sign.
    FlushedKeepingSign,
    /// It takes them for plus zero.
    FlushedToPlusZero,
    /// The float environment decides at run time.
    Dynamic,
}

/// A machine in LLVM's words, which only targets interpret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtarget {
    /// The triple, such as `aarch64-unknown-linux-gnu`.
    pub triple: Option<String>,
    /// The processor, such as `neoverse-n1`.
    pub cpu: Option<String>,
    /// Changes to that processor's features, such as `+lse,-fullfp16`.
    pub features: Option<String>,
    /// The variant of the calling convention, such as `lp64d`.
    pub abi: Option<String>,
}
