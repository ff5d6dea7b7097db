//! AArch64 with Neon, as LLVM's instruction selector takes it.

mod atomics;
mod convention;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod profitability;
mod rules;
mod values;

use crate::machine::{self, Description, Machine};
use crate::{Target, TargetError, system};
use alloc::boxed::Box;
use gmir_combine::Profitability;
use gmir_ir::Settings;
use gmir_ir::llt::*;
use gmir_ir::{DataModel, Llt};
use gmir_legalize::table::condition::{element_bits, has_pointers, lanes};
use gmir_legalize::table::{LegalizeRuleSet, NewType};
use gmir_legalize::{CallingConvention, LegalityTable};
use gmir_llvm::{Architecture, System};

bitflags::bitflags! {
    /// The optional parts of AArch64. The default is `LSE`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Atomic read-modify-write instructions.
        const LSE = 1 << 0;
        /// Arithmetic on half floats.
        const FULLFP16 = 1 << 1;
    }
}

impl Default for Features {
    fn default() -> Self {
        Self::LSE
    }
}

/// What the rules depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Isa {
    features: Features,
    system: System,
    /// Whether an aligned load or store of a pair of registers is atomic.
    has_atomic_pairs: bool,
    /// Whether atomics call routines that use LSE if they find it.
    outlines_atomics: bool,
    is_strictly_aligned: bool,
    avoids_float_registers: bool,
}

impl Isa {
    fn new(features: Features) -> Self {
        Self {
            features,
            system: System::Linux,
            has_atomic_pairs: false,
            outlines_atomics: false,
            is_strictly_aligned: false,
            avoids_float_registers: false,
        }
    }
}

impl machine::Isa for Isa {
    type Features = Features;

    fn architecture(self) -> Architecture {
        Architecture::AArch64
    }

    fn features(self) -> Features {
        self.features
    }

    fn described(self, description: &Description<'_, Features>) -> Option<Self> {
        Some(Self {
            features: description.features,
            system: description.system,
            has_atomic_pairs: description.has("lse2"),
            outlines_atomics: description.has("outline-atomics")
                && !description.features.contains(Features::LSE),
            is_strictly_aligned: description.has("strict-align"),
            avoids_float_registers: description.avoids_float_registers,
        })
    }

    fn table(self) -> LegalityTable {
        system::table_for(Architecture::AArch64, self.system, |table| {
            intrinsics::add_rules(table, if self.system == System::Apple { 1 } else { 4 });
            values::add_rules(table);
            integers::add_rules(table);
            floats::add_rules(table, self.features);
            atomics::add_rules(table, self);
            memory::add_rules(table, self);
            table.flat_address_spaces(crate::FLAT_ADDRESS_SPACES);
            table.expand_the_rest(S32, S64);
        })
    }
}

/// The AArch64 target.
#[derive(Clone, Debug)]
pub struct AArch64(Machine<Isa>);

impl AArch64 {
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

impl Default for AArch64 {
    fn default() -> Self {
        Self::new(Features::default())
    }
}

impl Target for AArch64 {
    fn name(&self) -> &str {
        "aarch64"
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

    fn profitability(&self) -> &dyn Profitability {
        &self.0.isa
    }

    fn rules(&self) -> gmir_combine::RuleSet {
        gmir_combine::RuleSet::new().with(rules::AArch64Rules)
    }
}

/// The vectors of scalars that fill a Neon register or its low half.
const VECTORS: [Llt; 7] = [V8S8, V16S8, V4S16, V8S16, V2S32, V4S32, V2S64];
/// Those without 64-bit lanes, which several instructions lack.
const SMALL_LANE_VECTORS: [Llt; 6] = [V8S8, V16S8, V4S16, V8S16, V2S32, V4S32];

/// Brings scalar type `index` to the width of a W or an X register.
fn to_word(index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules.clamp_scalar(index, S32, S64).widen_scalar_to_next_pow2(index);
    }
}

/// Brings vector type `index` to a Neon type, by changing its lanes' width before their number.
fn to_neon(index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules
            .scalarize_if(element_bits(index).above(64), index)
            .min_element(index, S8)
            .widen_element_to_next_pow2(index)
            .max_vector_bits(index, 128)
            .more_elements_to_next_pow2(index)
            .widen_elements_to_fill(index, 64);
    }
}

/// Brings vector type `index` to a Neon type if changing the number of its lanes is enough.
fn to_neon_length(index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        let bits = || element_bits(index);
        rules
            .scalarize_if(bits().below(8) | bits().above(64) | !bits().is_power_of_two(), index)
            .max_vector_bits(index, 128)
            .more_elements_to_next_pow2(index)
            .min_vector_bits(index, 64);
    }
}

/// Treats a vector of pointers at type `index` as one of scalars.
fn pointer_lanes_as_scalars(index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        let scalars = NewType::ElementBits(element_bits(index));
        rules.bitcast_if(has_pointers(index) & lanes(index).above(1), index, scalars);
    }
}
