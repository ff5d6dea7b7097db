//! Cranelift as a target.

mod table;

use crate::Error;
use core::fmt;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use gmir_combine::Profitability;
use gmir_ir::llt::{V8S16, V16S8};
use gmir_ir::opcodes::*;
use gmir_ir::{DataModel, Function, Inst, Int, Llt, Opcode};
use gmir_legalize::LegalityTable;
use gmir_legalize::validate::Validator;
use gmir_targets::Target;
use std::env::consts::{ARCH, OS};

bitflags::bitflags! {
    /// The optional parts of x86-64 that Cranelift can use. The default is all that the host has, and on AArch64 none.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// Shuffling bytes.
        const SSSE3 = 1 << 0;
        /// Rounding floats, and more operations on vectors.
        const SSE4_1 = 1 << 1;
        /// Comparing 64-bit lanes.
        const SSE4_2 = 1 << 2;
        /// Counting set bits.
        const POPCNT = 1 << 3;
        /// Counting leading zeros.
        const LZCNT = 1 << 4;
        /// Counting trailing zeros, and logic with an inverted input.
        const BMI = 1 << 5;
        /// Shifts and products in any registers.
        const BMI2 = 1 << 6;
        /// Vector instructions with three operands.
        const AVX = 1 << 7;
        /// Broadcasts.
        const AVX2 = 1 << 8;
        /// Fused multiply-add. It needs [`AVX`](Self::AVX).
        const FMA = 1 << 9;
        /// More operations on 64-bit lanes.
        const AVX512 = 1 << 10;
    }
}

/// Cranelift's settings for each feature. The host has a feature if it has the first.
const SETTINGS: [(Features, &[&str]); 11] = [
    (Features::SSSE3, &["has_ssse3"]),
    (Features::SSE4_1, &["has_sse41"]),
    (Features::SSE4_2, &["has_sse42"]),
    (Features::POPCNT, &["has_popcnt"]),
    (Features::LZCNT, &["has_lzcnt"]),
    (Features::BMI, &["has_bmi1"]),
    (Features::BMI2, &["has_bmi2"]),
    (Features::AVX, &["has_avx"]),
    (Features::AVX2, &["has_avx2"]),
    (Features::FMA, &["has_fma"]),
    (
        Features::AVX512,
        &[
            "has_avx512f",
            "has_avx512vl",
            "has_avx512dq",
            "has_avx512vbmi",
            "has_avx512bitalg",
            "has_avx512vnni",
        ],
    ),
];

impl Features {
    /// Whether the machine can do what these `others` add to an x86. Every AArch64 can.
    pub(crate) fn allow(self, others: Self) -> bool {
        cfg!(target_arch = "aarch64") || self.contains(others)
    }

    /// Those that Cranelift will use on `isa`.
    fn of(isa: &OwnedTargetIsa) -> Self {
        let flags = isa.isa_flags();
        let is_on = |name| flags.iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        SETTINGS.iter().filter(|(_, names)| is_on(names[0])).map(|&(feature, _)| feature).collect()
    }
}

impl Default for Features {
    fn default() -> Self {
        host_isa(Self::all(), RegisterAllocator::default()).map_or(Self::empty(), |isa| Self::of(&isa))
    }
}

/// How Cranelift gives values their registers, which is most of its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterAllocator {
    /// It makes the faster code.
    #[default]
    Backtracking,
    /// It compiles sooner, and keeps in memory whatever lives from one block to the next.
    SinglePass,
}

/// The host's code generator, with no features beyond `allowed`.
fn host_isa(allowed: Features, allocator: RegisterAllocator) -> Result<OwnedTargetIsa, Error> {
    fn refusal(reason: impl ToString) -> Error {
        Error::Host(reason.to_string())
    }
    if !crate::host::IS_SUPPORTED {
        return Err(refusal(format_args!("it needs Linux on x86-64 or AArch64, and this is {OS} on {ARCH}")));
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "none"),
        ("enable_verifier", "false"),
        // Profilers follow them, and tail calls need them.
        ("preserve_frame_pointers", "true"),
        (
            "regalloc_algorithm",
            if allocator == RegisterAllocator::SinglePass { "single_pass" } else { "backtracking" },
        ),
        // A 128-bit integer is passed as in C, and results that find no register go through memory.
        ("enable_llvm_abi_extensions", "true"),
        ("enable_multi_ret_implicit_sret", "true"),
        // A large frame must not step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(refusal)?;
    }
    let mut isa = cranelift_native::builder().map_err(refusal)?;
    let is_forbidden = |feature| cfg!(target_arch = "x86_64") && !allowed.contains(feature);
    for name in SETTINGS.iter().filter(|row| is_forbidden(row.0)).flat_map(|row| row.1) {
        isa.set(name, "false").map_err(refusal)?;
    }
    isa.finish(settings::Flags::new(flags)).map_err(refusal)
}

/// The target whose legal instructions are those that Cranelift can select on this machine.
#[derive(Clone)]
pub struct Cranelift {
    features: Features,
    table: LegalityTable,
    pub(crate) isa: OwnedTargetIsa,
}

impl Cranelift {
    /// The target with every feature of the host's processor.
    pub fn host() -> Result<Self, Error> {
        Self::new(Features::all())
    }

    /// The target with those of `features` that the host has.
    pub fn new(features: Features) -> Result<Self, Error> {
        let isa = host_isa(features, RegisterAllocator::default())?;
        let features = Features::of(&isa);
        Ok(Self { features, table: table::build(features).finish(), isa })
    }

    /// The same target, with another register allocator.
    pub fn with_register_allocator(self, allocator: RegisterAllocator) -> Result<Self, Error> {
        Ok(Self { isa: host_isa(self.features, allocator)?, ..self })
    }

    /// The same target, with rules for opcodes of the embedder's own.
    pub fn with_legality_rules(self, add: impl FnOnce(&mut gmir_legalize::table::TableBuilder)) -> Self {
        let mut table = self.table.into_builder();
        add(&mut table);
        Self { table: table.finish(), ..self }
    }

    /// The features that the code may use.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The table, for renaming its libcalls.
    pub fn legality_mut(&mut self) -> &mut LegalityTable {
        &mut self.table
    }
}

impl fmt::Debug for Cranelift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cranelift").field("features", &self.features).finish_non_exhaustive()
    }
}

impl Target for Cranelift {
    fn name(&self) -> &str {
        "cranelift"
    }

    fn data_model(&self) -> DataModel {
        DataModel::LITTLE_ENDIAN_64
    }

    fn legality(&self) -> &LegalityTable {
        &self.table
    }

    fn profitability(&self) -> &dyn Profitability {
        self
    }

    /// Cranelift has no variadic functions, so nothing can stand for `G_VASTART`.
    fn validator(&self) -> Validator<'_> {
        let validator = Validator::new(&self.table, self.data_model());
        let opcodes: Vec<_> =
            validator.opcodes().iter().copied().filter(|&found| found != G_VASTART).collect();
        validator.with_opcodes(opcodes)
    }

    fn rematerialization_cost(&self, _: &Function, _: Inst) -> u32 {
        1
    }
}

impl Profitability for Cranelift {
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        match opcode {
            G_ROTL | G_ROTR => table::INTEGERS.contains(&ty),
            G_FSHL | G_FSHR | G_UBFX | G_SBFX => false,
            G_UMULH | G_SMULH => ty.is_scalar() && matches!(ty.bits(), 32 | 64 | 128),
            G_CTPOP => self.features.allow(Features::POPCNT),
            G_FMA => table::has_fma(self.features) && matches!(ty.element_bits(), 32 | 64),
            _ => true,
        }
    }

    fn has_instruction(&self, opcode: Opcode, ty: Llt) -> bool {
        match opcode {
            G_UADDO | G_SADDO | G_UMULO => table::INTEGERS.contains(&ty),
            G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT | G_UAVGCEIL => [V16S8, V8S16].contains(&ty),
            _ => false,
        }
    }

    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        let takes_one = !matches!(opcode, G_SDIV | G_UDIV | G_SREM | G_UREM | G_UMULH | G_SMULH | G_SELECT);
        takes_one && value.to_i64().is_some_and(|value| i32::try_from(value).is_ok())
    }

    fn is_cheap_offset(&self, _: Llt, offset: i64) -> bool {
        i32::try_from(offset).is_ok()
    }

    fn can_mix_sign_types(&self, _: Llt, _: Llt) -> bool {
        false
    }
}
