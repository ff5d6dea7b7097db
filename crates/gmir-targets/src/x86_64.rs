//! x86-64 with SSE2.
//!
//! LLVM's instruction selector lacks several things that the machine has. Those are legal only in gmir's own form.

mod atomics;
mod convention;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod profitability;
mod rules;
mod selector;
mod values;

use crate::machine::{self, Description, Machine};
use crate::{Target, TargetError, system};
use alloc::boxed::Box;
use gmir_combine::{Profitability, RuleSet};
use gmir_ir::Settings;
use gmir_ir::llt::*;
use gmir_ir::{DataModel, Function, Inst, Llt, Opcode, TypeClass};
use gmir_legalize::table::condition::{in_llvm_form, types_in};
use gmir_legalize::table::{Condition, Custom, LegalizeRuleSet, TypeTuple};
use gmir_legalize::{CallingConvention, LegalityTable, Refusal};
use gmir_llvm::{Architecture, System};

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

/// What the rules depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Isa {
    features: Features,
    system: System,
    /// Whether LLVM makes atomics of 128 bits lock-free.
    swaps_pairs: bool,
    /// Whether floats are passed in SSE registers.
    has_sse: bool,
    avoids_float_registers: bool,
}

impl Isa {
    fn new(features: Features) -> Self {
        Self {
            features,
            system: System::Linux,
            swaps_pairs: false,
            has_sse: true,
            avoids_float_registers: false,
        }
    }
}

impl machine::Isa for Isa {
    type Features = Features;

    fn architecture(self) -> Architecture {
        Architecture::X86_64
    }

    fn features(self) -> Features {
        self.features
    }

    fn described(self, description: &Description<'_, Features>) -> Option<Self> {
        let has_sse = !description.lacks("sse2") && !description.has("soft-float");
        Some(Self {
            features: description.features,
            system: description.system,
            swaps_pairs: description.has("cx16"),
            has_sse,
            avoids_float_registers: description.avoids_float_registers || !has_sse,
        })
    }

    fn table(self) -> LegalityTable {
        system::table_for(Architecture::X86_64, self.system, |table| {
            if !self.has_sse {
                let floats = Opcode::built_in().filter(|info| info.classes.contains(&TypeClass::Float));
                table.rules(floats.map(|info| info.opcode)).custom(&WITHOUT_SSE);
            }
            intrinsics::add_rules(table);
            values::add_rules(table, self);
            integers::add_rules(table, self.features);
            floats::add_rules(table, self.features);
            atomics::add_rules(table, self);
            memory::add_rules(table, self);
            table.flat_address_spaces(crate::FLAT_ADDRESS_SPACES);
            table.expand_the_rest(S8, S64);
        })
    }
}

const WITHOUT_SSE: Custom =
    Custom::new("out of scope", |_, _| Err(Refusal::OutOfScope("floats without SSE2")));

/// The x86-64 target.
#[derive(Clone, Debug)]
pub struct X86_64(Machine<Isa>);

impl X86_64 {
    /// The target with exactly `features`, for the functions that do not name their own.
    pub fn new(features: Features) -> Self {
        Self(Machine::new(Isa::new(features)))
    }

    pub(crate) fn requested(triple: &str, features: &str) -> Result<Self, TargetError> {
        Machine::requested(Isa::new(Features::default()), triple, features).map(Self)
    }

    /// The table, for renaming its libcalls.
    pub fn legality_mut(&mut self) -> &mut LegalityTable {
        &mut self.0.table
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
        &self.0.table
    }

    fn variant(&self, settings: &Settings) -> Option<Box<dyn Target>> {
        Some(Box::new(Self(self.0.variant(settings)?)))
    }

    fn unknown_abi(&self) -> Option<&str> {
        self.0.unknown_abi.as_deref()
    }

    fn calling_convention(&self) -> Option<&dyn CallingConvention> {
        self.0.unknown_abi.is_none().then_some(&self.0.isa)
    }

    fn prepare(&self, function: &mut Function) {
        selector::prepare(function);
    }

    fn rules(&self) -> RuleSet {
        RuleSet::new().with(rules::X86Rules)
    }

    fn profitability(&self) -> &dyn Profitability {
        &self.0.isa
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
