//! RV64 and RV32 without vectors, as LLVM's instruction selector takes them.

mod convention;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod profitability;
mod values;

use crate::Target;
use gmir_combine::Profitability;
use gmir_ir::llt::{S32, S64};
use gmir_ir::{DataModel, Function, Inst, Llt};
use gmir_legalize::table::TableBuilder;
use gmir_legalize::{CallingConvention, LegalityTable};

bitflags::bitflags! {
    /// The extensions of RISC-V. The default is `M`, `A`, `F`, `D` and `C`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Multiplication and division.
        const M = 1 << 0;
        /// Atomic read-modify-write instructions.
        const A = 1 << 1;
        /// Floats of 32 bits. Library routines take them in float registers.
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
#[derive(Clone, Copy, Debug)]
struct Isa {
    /// The type of an integer register.
    word: Llt,
    features: Features,
}

impl Isa {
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
pub struct RiscV {
    isa: Isa,
    table: LegalityTable,
}

impl RiscV {
    /// RV64 with exactly `features`.
    pub fn rv64(features: Features) -> Self {
        Self::new(Isa { word: S64, features })
    }

    /// RV32 with exactly `features`.
    pub fn rv32(features: Features) -> Self {
        Self::new(Isa { word: S32, features })
    }

    fn new(isa: Isa) -> Self {
        let mut table = TableBuilder::new();
        values::add_rules(&mut table, isa);
        integers::add_rules(&mut table, isa);
        floats::add_rules(&mut table, isa);
        memory::add_rules(&mut table, isa);
        intrinsics::add_rules(&mut table, isa);
        table.flat_address_spaces(crate::FLAT_ADDRESS_SPACES);
        table.expand_the_rest(isa.word, isa.word);
        Self { isa, table: table.finish() }
    }

    /// The table, for renaming its libcalls.
    pub fn legality_mut(&mut self) -> &mut LegalityTable {
        &mut self.table
    }
}

impl Target for RiscV {
    fn name(&self) -> &str {
        if self.isa.is_64_bit() { "riscv64" } else { "riscv32" }
    }

    fn data_model(&self) -> DataModel {
        DataModel::LITTLE_ENDIAN_64.with_pointer_bits(self.isa.word.bits())
    }

    fn legality(&self) -> &LegalityTable {
        &self.table
    }

    fn profitability(&self) -> &dyn Profitability {
        &self.isa
    }

    fn calling_convention(&self) -> Option<&dyn CallingConvention> {
        Some(&self.isa)
    }

    fn rematerialization_cost(&self, function: &Function, inst: Inst) -> u32 {
        profitability::rematerialization_cost(function, inst)
    }
}
