//! x86-64 with SSE2.
//!
//! LLVM's instruction selector lacks several things that the machine has. Those are legal only in gmir's own form.

mod convention;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod profitability;
mod values;

use crate::Target;
use gmir_combine::Profitability;
use gmir_ir::llt::*;
use gmir_ir::{DataModel, Function, Inst, Llt};
use gmir_legalize::table::condition::{in_llvm_form, types_in};
use gmir_legalize::table::{Condition, LegalizeRuleSet, TableBuilder, TypeTuple};
use gmir_legalize::{CallingConvention, LegalityTable};

bitflags::bitflags! {
    /// The optional parts of x86-64. The default is none.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Counting set bits.
        const POPCNT = 1 << 0;
        /// Counting leading zeros.
        const LZCNT = 1 << 1;
        /// Counting trailing zeros.
        const BMI = 1 << 2;
        /// Rounding floats, and more vector products, minima and maxima.
        const SSE4_1 = 1 << 3;
        /// Fused multiply-add.
        const FMA = 1 << 4;
    }
}

/// The x86-64 target.
#[derive(Clone, Debug)]
pub struct X86_64 {
    features: Features,
    table: LegalityTable,
}

impl X86_64 {
    /// The target with exactly `features`.
    pub fn new(features: Features) -> Self {
        let mut table = TableBuilder::new();
        values::add_rules(&mut table);
        integers::add_rules(&mut table, features);
        floats::add_rules(&mut table, features);
        memory::add_rules(&mut table);
        intrinsics::add_rules(&mut table);
        table.flat_address_spaces(crate::FLAT_ADDRESS_SPACES);
        table.expand_the_rest(S8, S64);
        Self { features, table: table.finish() }
    }

    /// The table, for renaming its libcalls.
    pub fn legality_mut(&mut self) -> &mut LegalityTable {
        &mut self.table
    }
}

impl Default for X86_64 {
    fn default() -> Self {
        Self::new(Features::default())
    }
}

impl Target for X86_64 {
    fn name(&self) -> &str {
        "x86_64"
    }

    fn data_model(&self) -> DataModel {
        DataModel::LITTLE_ENDIAN_64
    }

    fn legality(&self) -> &LegalityTable {
        &self.table
    }

    fn profitability(&self) -> &dyn Profitability {
        &self.features
    }

    fn calling_convention(&self) -> Option<&dyn CallingConvention> {
        Some(&convention::SystemV)
    }

    fn rematerialization_cost(&self, _: &Function, _: Inst) -> u32 {
        1
    }
}

/// The widths of the general registers.
const INTEGERS: [Llt; 4] = [S8, S16, S32, S64];
/// The vectors that fill an SSE register.
const VECTORS: [Llt; 4] = [V16S8, V8S16, V4S32, V2S64];

/// Holds for `tuples` in gmir's own form: the machine has them, and LLVM's selector does not.
fn beyond_selector(tuples: impl IntoIterator<Item = impl TypeTuple>) -> Condition {
    types_in(tuples) & !in_llvm_form()
}

/// Accepts `vectors`, and splits longer ones of their elements.
fn in_sse_registers<const N: usize>(vectors: [Llt; N]) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules.legal_for(vectors);
        for vector in vectors {
            rules.clamp_max_num_elements(0, vector);
        }
    }
}
