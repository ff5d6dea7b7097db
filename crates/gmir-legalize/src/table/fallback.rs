//! The rules that end a table: how any machine gets to its scalar registers from what it does not list.

mod atomics;
mod floats;

pub use atomics::needs_atomic_library;
pub use floats::Runtime;

use super::condition::*;
use super::groups::*;
use super::{LegalizeRuleSet, NewType, TableBuilder};
use core::panic::Location;
use gmir_ir::Llt;
use gmir_ir::opcodes::*;

/// Whether `place` is in this module, whose rules a table need not have a use for.
pub(super) fn contains(place: &Location<'_>) -> bool {
    place.file().starts_with(file!().trim_end_matches(".rs"))
}

/// The widths in which a machine computes on integers: every power of two from `narrowest` to `widest`.
#[derive(Clone, Copy)]
struct Words {
    narrowest: Llt,
    widest: Llt,
}

impl Words {
    /// Brings type `index` to one of the widths, lane by lane.
    fn fit(self, index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
        move |rules| {
            rules
                .scalarize(index)
                .clamp_scalar(index, self.narrowest, self.widest)
                .widen_scalar_to_next_pow2(index);
        }
    }

    /// Brings type `index` to the widest, which is that of an address.
    fn fit_address(self, index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
        Self { narrowest: self.widest, ..self }.fit(index)
    }
}

impl TableBuilder {
    /// Ends the chain of every opcode but those of floats and atomics, so that a table need list only what its
    /// machine has. Call it last.
    ///
    /// Vectors are computed lane by lane, and scalars in the powers of two from `narrowest` to `widest`, which is
    /// also the width of a pointer. Products and quotients call libgcc, and other operations are lowered.
    pub fn expand_the_rest(&mut self, narrowest: Llt, widest: Llt) {
        let words = Words { narrowest, widest };
        add_arithmetic(self, words);
        add_bits(self, words);
        add_values(self, words);
        add_memory(self, words);
    }

    /// Makes LLVM's intrinsic `va_copy` copy a `va_list` of so many pointer-sized words.
    pub fn expand_va_copy(&mut self, va_list_words: u32) {
        self.va_list_words = Some(va_list_words);
        self.rules([G_INTRINSIC_W_SIDE_EFFECTS]).lower_if(is_va_copy()).legal();
    }
}

fn add_arithmetic(table: &mut TableBuilder, words: Words) {
    table.rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR]).then(words.fit(0));
    table.rules([G_MUL]).then(words.fit(0)).libcall();
    // A library divides at up to twice the width of a register.
    table
        .rules([G_SDIV, G_UDIV, G_SREM, G_UREM])
        .scalarize(0)
        .lower_if(bits(0).above(2 * words.widest.bits()))
        .min_scalar(0, words.narrowest)
        .widen_scalar_to_next_pow2(0)
        .libcall();
    table.rules([G_ICMP]).then(words.fit(1)).then(words.fit(0));
    table.rules(CARRIES.into_iter().chain(MIN_MAX).chain([G_ABS])).then(words.fit(0)).lower();
    table
        .rules([G_UMULH, G_SMULH, G_UMULO, G_SMULO, G_SDIVREM, G_UDIVREM, G_ABDS, G_ABDU, G_SCMP, G_UCMP])
        .scalarize(0)
        .lower();
    table.rules(SATURATING_SUMS.into_iter().chain([G_USHLSAT, G_SSHLSAT])).scalarize(0).lower();
    table.rules(FIXED_POINT.into_iter().chain(AVERAGES).chain(SATURATING_TRUNCATIONS)).scalarize(0).lower();
}

fn add_bits(table: &mut TableBuilder, words: Words) {
    table.rules(SHIFTS).then(words.fit(0)).then(words.fit(1));
    table.rules([G_ROTL, G_ROTR, G_FSHL, G_FSHR, G_SBFX, G_UBFX]).scalarize(0).lower();
    table.rules([G_SEXT_INREG]).then(words.fit(0)).lower();
    table.rules(COUNTS).then(words.fit(1)).scalar_same_size_as(0, 1).lower();
    table.rules([G_BSWAP, G_BITREVERSE]).scalarize(0).max_scalar(0, words.widest).lower();
}

fn add_values(table: &mut TableBuilder, words: Words) {
    table.rules([G_IMPLICIT_DEF, G_FREEZE, G_CONSTANT_FOLD_BARRIER, G_PHI, G_CONSTANT]).then(words.fit(0));
    table.rules([G_SELECT]).then(words.fit(0)).then(words.fit(1)).lower();
    table.rules([G_BRCOND]).then(words.fit(0));
    table.rules(CHECKED_DIVISIONS.into_iter().chain([G_TRAP_IF, G_CHECKED_FPTOSI, G_CHECKED_FPTOUI])).lower();
    table.rules([G_READCYCLECOUNTER, G_READSTEADYCOUNTER]).then(words.fit_address(0)).lower();
    table.rules([G_BRJT]).then(words.fit_address(1)).lower();

    table.rules(EXTENSIONS).then(words.fit(0)).lower();
    table.rules([G_TRUNC]).then(words.fit(1));
    table.rules([G_PTR_ADD, G_INTTOPTR]).then(words.fit_address(1));
    table.rules([G_PTRTOINT]).then(words.fit_address(0));
    table.rules([G_PTRMASK, G_ADDRSPACE_CAST]).scalarize(0).lower();

    table.rules([G_BITCAST, G_MERGE_VALUES, G_UNMERGE_VALUES, G_EXTRACT, G_INSERT]).lower();
    table.rules([G_BUILD_VECTOR_TRUNC, G_SPLAT_VECTOR, G_STEP_VECTOR, G_CONCAT_VECTORS]).lower();
    table.rules([G_EXTRACT_VECTOR_ELT, G_INSERT_VECTOR_ELT, G_EXTRACT_SUBVECTOR, G_INSERT_SUBVECTOR]).lower();
    table.rules(REDUCTIONS.into_iter().chain([G_SHUFFLE_VECTOR, G_SWIZZLE, G_VECTOR_COMPRESS])).lower();
}

fn add_memory(table: &mut TableBuilder, words: Words) {
    let has_whole_bytes = || element_bits(0).is_power_of_two() & element_bits(0).above(7);
    table
        .rules([G_LOAD, G_STORE])
        .lower_if(is_vector(0) & !memory_bits().is(bits(0)))
        .scalarize_if(has_whole_bytes() & !is_atomic(), 0)
        .bitcast_if(is_vector(0), 0, NewType::Scalar(bits(0)))
        .then(words.fit(0))
        .lower();
    table.rules([G_ZEXTLOAD, G_SEXTLOAD]).lower_if(is_vector(0)).then(words.fit(0)).lower();
    table.rules([G_INDEXED_LOAD, G_INDEXED_SEXTLOAD, G_INDEXED_ZEXTLOAD, G_INDEXED_STORE]).lower();
    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).libcall();
    table.rules([G_MEMCPY_INLINE, G_BZERO, G_PREFETCH, G_UBSANTRAP, G_VAARG]).lower();
    table.rules([G_DYN_STACKALLOC]).then(words.fit_address(1));
    table.rules([G_DYN_STACKALLOC, G_STACKSAVE, G_STACKRESTORE]).lower_if(in_llvm_form());
}
