//! The machines that gmir knows: a module each, with its legality table and calling convention.

#![no_std]

extern crate alloc;

pub mod aarch64;
mod features;
mod machine;
mod machine_code;
pub mod riscv;
mod system;
pub mod x86_64;

pub use aarch64::AArch64;
pub use features::apply_features;
pub use riscv::RiscV;
pub use x86_64::X86_64;

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;
use gmir_combine::{NoTarget, Profitability, RuleSet};
use gmir_ir::llt::{S32, S64};
use gmir_ir::{DataModel, Function, Inst, Settings};
use gmir_legalize::validate::Validator;
use gmir_legalize::{CallingConvention, LegalityTable};
use gmir_llvm::{Architecture, Triple};

/// A machine with a given set of features. One can be defined outside this crate.
pub trait Target: fmt::Debug + Send + Sync {
    /// The architecture, as a triple spells it.
    fn name(&self) -> &str;

    /// Its byte order, pointer width and booleans.
    fn data_model(&self) -> DataModel;

    /// What is legal on it.
    fn legality(&self) -> &LegalityTable;

    /// How a function in LLVM's form calls a library routine. Functions with a signature need none.
    fn calling_convention(&self) -> Option<&dyn CallingConvention> {
        None
    }

    /// The machine that a function with these settings is for, unless it is this one.
    ///
    /// A pipeline keeps the answer, and goes on using this target's rules.
    fn variant(&self, settings: &Settings) -> Option<Box<dyn Target>> {
        _ = settings;
        None
    }

    /// The triple or the ABI that it was given, if gmir does not know that. It then cannot legalize.
    fn unknown_abi(&self) -> Option<&str> {
        None
    }

    /// Changes what its table cannot tell from something legal, just before a pipeline legalizes `function`.
    fn prepare(&self, function: &mut Function) {
        _ = function;
    }

    /// What pays on it.
    fn profitability(&self) -> &dyn Profitability {
        &NoTarget
    }

    /// Combine rules of its own, which are tried before the standard ones.
    fn rules(&self) -> RuleSet {
        RuleSet::new()
    }

    /// A validator of its table, for functions of each form that it can legalize.
    fn validator(&self) -> Validator<'_> {
        Validator::new(self.legality(), self.data_model()).with_convention(self.calling_convention())
    }

    /// How many machine instructions it takes to make the constant or address that `inst` defines.
    fn rematerialization_cost(&self, function: &Function, inst: Inst) -> u32 {
        gmir_legalize::rematerialization_cost(function, inst)
    }
}

/// Why a target could not be made.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No built-in target has this name or triple.
    #[error("unknown target `{0}`; the targets are {known}", known = names().collect::<alloc::vec::Vec<_>>().join(", "))]
    UnknownTarget(String),
    /// The target has no such feature.
    #[error("unknown feature `{feature}`; this target has {known}")]
    UnknownFeature {
        /// What was asked for.
        feature: String,
        /// The features that the target has.
        known: String,
    },
}

gmir_ir::debug_as_display!(TargetError);

/// How many address spaces are ordinary memory on the built-in machines. LLVM gives higher ones special meanings,
/// such as x86's segments.
const FLAT_ADDRESS_SPACES: u32 = 256;

/// The names of the built-in targets.
pub fn names() -> impl Iterator<Item = &'static str> {
    Architecture::SPELLINGS.into_iter().map(|(_, spellings)| spellings[0])
}

/// The built-in target with a name or triple. `features` changes its defaults, as in `+fullfp16,-lse`.
///
/// Those changes, and a system that the triple names, outrank a function's own settings.
pub fn lookup(name_or_triple: &str, features: &str) -> Result<Box<dyn Target>, TargetError> {
    let triple =
        Triple::parse(name_or_triple).ok_or_else(|| TargetError::UnknownTarget(name_or_triple.into()))?;
    Ok(match triple.architecture {
        Architecture::AArch64 => Box::new(AArch64::requested(name_or_triple, features)?),
        Architecture::RiscV64 => Box::new(RiscV::requested(S64, name_or_triple, features)?),
        Architecture::RiscV32 => Box::new(RiscV::requested(S32, name_or_triple, features)?),
        Architecture::X86_64 => Box::new(X86_64::requested(name_or_triple, features)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;
    use gmir_ir::llt::S16;
    use gmir_ir::opcodes::G_FADD;
    use gmir_legalize::table::{Query, Step};

    #[test]
    fn features_change_the_table() {
        let half_sum =
            |features| lookup("arm64", features).unwrap().legality().step(&Query::new(G_FADD, [S16]));
        assert_eq!(half_sum(""), Step::WidenScalar(0, S32));
        assert_eq!(half_sum("+fullfp16"), Step::Legal);
        assert_eq!(half_sum("fullfp16, -fullfp16"), Step::WidenScalar(0, S32));
    }

    #[test]
    fn errors_list_the_choices() {
        let error = |name, features| lookup(name, features).unwrap_err().to_string();
        assert!(
            error("aarch64_be-linux", "")
                .starts_with("unknown target `aarch64_be-linux`; the targets are aarch64")
        );
        assert_eq!(error("aarch64", "+sve"), "unknown feature `sve`; this target has lse, fullfp16");
    }
}
