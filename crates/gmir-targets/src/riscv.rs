//! RV64 and RV32 without vectors, as LLVM's instruction selector takes them.

mod convention;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod profitability;
mod values;

use crate::machine::{self, Description, Machine};
use crate::{Target, TargetError, system};
use alloc::boxed::Box;
use gmir_combine::Profitability;
use gmir_ir::Settings;
use gmir_ir::llt::{S32, S64};
use gmir_ir::opcodes::{G_MUL, G_SMULH, G_UMULH};
use gmir_ir::{DataModel, Function, Inst, Llt};
use gmir_legalize::{CallingConvention, LegalityTable};
use gmir_llvm::{Architecture, System};

bitflags::bitflags! {
    /// The extensions of RISC-V. The default is `M`, `A`, `F`, `D` and `C`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Multiplication and division.
        const M = 1 << 0;
        /// Atomic read-modify-write instructions.
        const A = 1 << 1;
        /// Floats of 32 bits. Library routines take them in float registers, unless a module names another ABI.
        const F = 1 << 2;
        /// Floats of 64 bits, likewise. It counts only with `F`.
        const D = 1 << 3;
        /// Compressed instructions.
        const C = 1 << 4;
        /// Bit counts, rotates, byte swaps, minima and maxima.
        const ZBB = 1 << 5;
    }
}

impl Default for Features {
    fn default() -> Self {
        Self::M | Self::A | Self::F | Self::D | Self::C
    }
}

/// What the rules depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Isa {
    /// The type of an integer register.
    word: Llt,
    features: Features,
    system: System,
    abi: Abi,
    /// Whether it multiplies although it cannot divide.
    has_only_products: bool,
}

/// A variant of the calling convention.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Abi {
    /// The one with fewer registers and a less aligned stack, which passes floats as integers.
    Embedded,
    SoftFloat,
    SingleFloat,
    DoubleFloat,
}

impl Abi {
    /// The one that LLVM picks for a module that names none.
    fn default_for(features: Features) -> Self {
        match (features.contains(Features::F), features.contains(Features::D)) {
            (true, true) => Self::DoubleFloat,
            (true, false) => Self::SingleFloat,
            (false, _) => Self::SoftFloat,
        }
    }
}

impl machine::Isa for Isa {
    type Features = Features;

    fn architecture(self) -> Architecture {
        if self.is_64_bit() { Architecture::RiscV64 } else { Architecture::RiscV32 }
    }

    fn features(self) -> Features {
        self.features
    }

    fn described(self, description: &Description<'_, Features>) -> Option<Self> {
        let mut features = description.features;
        // With any of these LLVM keeps words away from libatomic, and itself compiles what its selector lacks.
        if !description.has("a")
            && ["zaamo", "zalrsc", "forced-atomics"].iter().any(|part| description.has(part))
        {
            features |= Features::A;
        }
        let abi = match description
            .abi
            .map(|abi| abi.strip_prefix(if self.is_64_bit() { "lp64" } else { "ilp32" }))
        {
            None if description.has("e") => Abi::Embedded,
            None => Abi::default_for(features),
            Some(Some("e")) => Abi::Embedded,
            Some(Some("")) => Abi::SoftFloat,
            Some(Some("f")) => Abi::SingleFloat,
            Some(Some("d")) => Abi::DoubleFloat,
            Some(_) => return None,
        };
        let has_only_products =
            description.has("zmmul") && !description.has("m") && !features.contains(Features::M);
        Some(Self { word: self.word, features, system: description.system, abi, has_only_products })
    }

    fn table(self) -> LegalityTable {
        system::table_for(self.architecture(), self.system, |table| {
            if self.has_only_products {
                table.rules([G_MUL, G_UMULH, G_SMULH]).legal_for([self.word]);
            }
            intrinsics::add_rules(table, self);
            values::add_rules(table, self);
            integers::add_rules(table, self);
            floats::add_rules(table, self);
            memory::add_rules(table, self);
            table.flat_address_spaces(crate::FLAT_ADDRESS_SPACES);
            table.expand_the_rest(self.word, self.word);
        })
    }
}

impl Isa {
    fn new(word: Llt, features: Features) -> Self {
        Self {
            word,
            features,
            system: System::Linux,
            abi: Abi::default_for(features),
            has_only_products: false,
        }
    }

    fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn is_64_bit(self) -> bool {
        self.word == S64
    }

    fn pointer(self) -> Llt {
        Llt::pointer(0, self.word.bits())
    }

    /// The types of the float registers.
    fn floats(self) -> impl Iterator<Item = Llt> + Clone {
        let needs = [(S32, Features::F), (S64, Features::F | Features::D)];
        needs.into_iter().filter_map(move |(ty, features)| self.has(features).then_some(ty))
    }

    /// The type of float register that is narrower or wider than an integer register, if there is one.
    fn odd_float(self) -> Option<Llt> {
        self.floats().find(|&ty| ty != self.word)
    }

    /// The types of all registers.
    fn registers(self) -> impl Iterator<Item = Llt> + Clone {
        [self.word, self.pointer()].into_iter().chain(self.odd_float())
    }
}

/// The RV64 and RV32 targets.
#[derive(Clone, Debug)]
pub struct RiscV(Machine<Isa>);

impl RiscV {
    /// RV64 with exactly `features`, for the functions that do not name their own.
    pub fn rv64(features: Features) -> Self {
        Self(Machine::new(Isa::new(S64, features)))
    }

    /// RV32 with exactly `features`, for the functions that do not name their own.
    pub fn rv32(features: Features) -> Self {
        Self(Machine::new(Isa::new(S32, features)))
    }

    pub(crate) fn requested(word: Llt, triple: &str, features: &str) -> Result<Self, TargetError> {
        Machine::requested(Isa::new(word, Features::default()), triple, features).map(Self)
    }

    /// The table, for renaming its libcalls.
    pub fn legality_mut(&mut self) -> &mut LegalityTable {
        &mut self.0.table
    }
}

impl Target for RiscV {
    fn name(&self) -> &str {
        if self.0.isa.is_64_bit() { "riscv64" } else { "riscv32" }
    }

    fn data_model(&self) -> DataModel {
        DataModel::LITTLE_ENDIAN_64.with_pointer_bits(self.0.isa.word.bits())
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

    fn rematerialization_cost(&self, function: &Function, inst: Inst) -> u32 {
        profitability::rematerialization_cost(function, inst)
    }
}
