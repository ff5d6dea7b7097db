//! What Cranelift can select on x86-64 and AArch64.
//!
//! Its verifier accepts much that its selector then refuses, so only what the tests have run is listed.

use super::Features;
use gmir_ir::FloatPredicate::{False, One, True, Ueq};
use gmir_ir::{Llt, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::*;
use gmir_legalize::table::{LegalizeRuleSet, Runtime, TableBuilder, needs_atomic_library};

/// The widths of the general registers.
pub(super) const INTEGERS: [Llt; 4] = [S8, S16, S32, S64];
/// With the pair of registers that Cranelift treats as one value. Only there can it add with a carry.
const WIDE_INTEGERS: [Llt; 5] = [S8, S16, S32, S64, S128];
/// A boolean is a byte that holds zero or one. Listing `s1` spares widening it, and masking it afterwards.
const BOOLEANS: [Llt; 2] = [S1, S8];
const VECTORS: [Llt; 4] = [V16S8, V8S16, V4S32, V2S64];
const FLOAT_VECTORS: [Llt; 2] = [V4S32, V2S64];

/// The rounding modes are those of the control register, in place.
const RUNTIME: Runtime = Runtime::new(
    128,
    if cfg!(target_arch = "aarch64") {
        [3 << 22, 0, 1 << 22, 2 << 22]
    } else {
        [3 << 10, 0, 2 << 10, 1 << 10]
    },
);
/// The most bytes that are copied or filled in line rather than by a call.
const INLINE_BYTES: u64 = 32;
/// The widest access that one instruction makes atomic.
const LOCK_FREE_BITS: u32 = 64;

pub(super) fn build(features: Features) -> TableBuilder {
    let mut table = TableBuilder::new();
    add_values(&mut table);
    add_lanes(&mut table, features);
    add_arithmetic(&mut table);
    add_bits(&mut table);
    add_floats(&mut table, features);
    add_memory(&mut table);
    table.expand_the_rest(S8, S64);
    table
}

pub(super) fn has_fma(features: Features) -> bool {
    features.allow(Features::FMA | Features::AVX)
}

/// Accepts `vectors`, and splits longer ones of their elements.
fn in_vectors<const N: usize>(vectors: [Llt; N]) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules.legal_for(vectors);
        for vector in vectors {
            rules.clamp_max_num_elements(0, vector);
        }
    }
}

/// Accepts `vectors` at type `values`, once the booleans at type `mask` have lanes as wide.
fn with_masks<const N: usize>(
    vectors: [Llt; N],
    values: usize,
    mask: usize,
) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules.legal_for(vectors.map(|vector| (vector, vector)));
        for vector in vectors {
            let is_narrower = is_vector(mask) & element_bits(mask).below(vector.element_bits());
            rules.widen_scalar_if(type_in(values, [vector]) & is_narrower, mask, vector);
            rules.clamp_max_num_elements(values, vector);
        }
    }
}

fn add_values(table: &mut TableBuilder) {
    let holders = [G_IMPLICIT_DEF, G_FREEZE, G_PHI, G_CONSTANT_FOLD_BARRIER];
    table.rules(holders.into_iter().chain([G_CONSTANT])).legal_for(WIDE_INTEGERS).legal_for([S1, P0]);
    table.rules(holders).then(in_vectors(VECTORS));
    table.rules([G_FRAME_INDEX, G_GLOBAL_VALUE, G_CONSTANT_POOL, G_BLOCK_ADDR, G_JUMP_TABLE]).legal_for([P0]);
    table.rules([G_PTR_ADD, G_INTTOPTR]).legal_for([(P0, S64)]);
    table.rules([G_PTRTOINT]).legal_for([(S64, P0)]);

    let is_register = type_in(0, WIDE_INTEGERS.into_iter().chain(VECTORS).chain([S1, P0]));
    let is_word_or_bit = |index| type_in(index, INTEGERS.into_iter().chain([S1]));
    table.rules([G_SELECT]).legal_if(is_register & is_word_or_bit(1)).then(with_masks(VECTORS, 0, 1));
    table.rules([G_BRCOND, G_TRAP_IF]).legal_if(is_word_or_bit(0));
    table.rules([G_BRINDIRECT]).legal_for([P0]);
    table.rules([G_BRJT]).legal_for([(P0, S32), (P0, S64)]);
    table.rules([G_TRAP, G_DEBUGTRAP, G_UBSANTRAP]).legal();

    table.rules(EXTENSIONS).legal_if(type_in(0, WIDE_INTEGERS) & is_word_or_bit(1));
    table.rules([G_TRUNC]).legal_if(is_word_or_bit(0) & type_in(1, WIDE_INTEGERS));
    table.rules([G_MERGE_VALUES]).legal_for([(S128, S64)]);
    table.rules([G_UNMERGE_VALUES]).legal_for([(S64, S128)]);
}

fn add_lanes(table: &mut TableBuilder, features: Features) {
    let fills_register = |index| type_in(index, VECTORS.into_iter().chain([S128]));
    table.rules([G_BITCAST]).legal_if(fills_register(0) & fills_register(1));
    table.rules([G_BUILD_VECTOR]).legal_if(type_in(0, VECTORS));
    table.rules([G_UNMERGE_VALUES]).legal_for(VECTORS.map(|vector| (vector.element(), vector)));
    for vector in VECTORS {
        let is_known_lane = || constant_up_to(2, (vector.lanes() - 1).into()) & type_in(2, INTEGERS);
        table.rules([G_INSERT_VECTOR_ELT]).legal_if(type_in(0, [vector]) & is_known_lane());
        table.rules([G_EXTRACT_VECTOR_ELT]).legal_if(type_in(1, [vector]) & is_known_lane());
    }
    if features.allow(Features::SSSE3) {
        table.rules([G_SHUFFLE_VECTOR]).legal_for(VECTORS.map(|vector| (vector, vector)));
        table.rules([G_SWIZZLE]).legal_for([V16S8]);
    }
}

fn add_arithmetic(table: &mut TableBuilder) {
    table.rules([G_AND, G_OR, G_XOR]).legal_for([S1]);
    table.rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR]).legal_for(WIDE_INTEGERS).then(in_vectors(VECTORS));
    table.rules([G_MUL]).legal_for(WIDE_INTEGERS).then(in_vectors([V8S16, V4S32, V2S64]));
    table.rules([G_SDIV, G_UDIV, G_SREM, G_UREM]).legal_for([S32, S64]).min_scalar(0, S32);
    table.rules(CHECKED_DIVISIONS).legal_for([S32, S64]);
    table.rules([G_UMULH, G_SMULH]).legal_for([S32, S64]);
    table.rules(MIN_MAX.into_iter().chain([G_ABS])).legal_for(INTEGERS).then(in_vectors(VECTORS));
    table.rules(SATURATING_SUMS.into_iter().chain([G_UAVGCEIL])).then(in_vectors([V16S8, V8S16]));

    table
        .rules([G_UADDO, G_SADDO, G_USUBO, G_SSUBO])
        .legal_if(type_in(0, WIDE_INTEGERS) & type_in(1, BOOLEANS));
    table.rules([G_UMULO, G_SMULO]).legal_if(type_in(0, INTEGERS) & type_in(1, BOOLEANS));
    table
        .rules([G_ICMP])
        .legal_if(type_in(0, BOOLEANS) & type_in(1, WIDE_INTEGERS.into_iter().chain([P0])))
        .max_scalar(0, S8)
        .then(with_masks(VECTORS, 1, 0));
}

fn add_bits(table: &mut TableBuilder) {
    table
        .rules(SHIFTS.into_iter().chain([G_ROTL, G_ROTR]))
        .legal_if(type_in(0, INTEGERS) & type_in(1, INTEGERS));
    // Cranelift shifts all lanes by one amount.
    for vector in VECTORS {
        let is_uniform = || constant_up_to(1, (vector.element_bits() - 1).into());
        table.rules(SHIFTS).legal_if(types_in([(vector, vector)]) & is_uniform());
    }
    table.rules([G_SEXT_INREG]).legal_if(type_in(0, INTEGERS) & immediate_in([8, 16, 32]));
    table.rules([G_BSWAP]).legal_for([S16, S32, S64]);
    table.rules([G_BITREVERSE]).legal_for(INTEGERS);
    table.rules(COUNTS).legal_for(INTEGERS.map(|ty| (ty, ty)));
    table.rules([G_CTPOP]).legal_for([(V16S8, V16S8)]);
}

fn add_floats(table: &mut TableBuilder, features: Features) {
    let is_native =
        |rules: &mut LegalizeRuleSet<'_>| _ = rules.legal_for([S32, S64]).then(in_vectors(FLOAT_VECTORS));
    // Cranelift's `fmin` and `fmax` pass a NaN on, so the other minima and maxima are lowered.
    table.rules(FLOAT_ARITHMETIC.into_iter().chain([G_FNEG, G_FABS, G_FMINIMUM, G_FMAXIMUM])).then(is_native);
    if has_fma(features) {
        table.rules(FUSED).then(is_native);
    }
    if features.allow(Features::SSE4_1) {
        table.rules([G_FCEIL, G_FFLOOR, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN]).then(is_native);
    }
    table.rules([G_FCONSTANT]).legal_for([S32, S64]);
    table.rules([G_FCOPYSIGN]).legal_for([(S32, S32), (S64, S64)]);

    let masks = || types_in(FLOAT_VECTORS.map(|vector| (vector, vector)));
    table
        .rules([G_FCMP])
        .legal_if(type_in(0, BOOLEANS) & type_in(1, [S32, S64]) & !float_predicate_in([False, True]))
        .lower_if(type_in(0, BOOLEANS) & type_in(1, [S32, S64]))
        .lower_if(masks() & float_predicate_in([False, True, One, Ueq]))
        .clamp_scalar(0, S8, S8)
        .then(with_masks(FLOAT_VECTORS, 1, 0));

    let to_and_from_integers = [G_FPTOSI, G_FPTOUI, G_FPTOSI_SAT, G_FPTOUI_SAT, G_SITOFP, G_UITOFP];
    table
        .rules(to_and_from_integers.into_iter().chain([
            G_FPEXT,
            G_FPTRUNC,
            G_CHECKED_FPTOSI,
            G_CHECKED_FPTOUI,
        ]))
        .legal_if(type_in(0, [S32, S64]) & type_in(1, [S32, S64]));
    table.rules(to_and_from_integers).legal_for([(V4S32, V4S32)]);
    table.expand_floats(RUNTIME);
}

fn add_memory(table: &mut TableBuilder) {
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    let is_word = || type_in(0, INTEGERS) & is_whole();
    let is_part = || {
        let is_sized = memory_bits().is_power_of_two() & memory_bits().above(7);
        type_in(0, INTEGERS) & type_in(1, [P0]) & is_sized & memory_bits().below(bits(0)) & !is_atomic()
    };

    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .libcall_if(is_atomic() & needs_atomic_library(LOCK_FREE_BITS));
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(type_in(0, [S8, S16, S32, S64, P0]) & is_whole())
        .legal_if(type_in(0, VECTORS.into_iter().chain([S128])) & is_whole() & !is_atomic())
        .legal_if(is_part());
    for vector in VECTORS {
        let is_longer = vector_of(0, [vector.element()]) & bits(0).above(128);
        table.rules([G_LOAD, G_STORE]).fewer_elements_if(is_longer & is_whole() & !is_atomic(), 0, vector);
    }
    table.rules([G_ZEXTLOAD, G_SEXTLOAD]).legal_if(is_part());
    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, INLINE_BYTES));

    table.rules([G_FENCE]).legal();
    table
        .rules([G_ATOMIC_CMPXCHG, G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB])
        .legal_if(is_word() & !needs_atomic_library(LOCK_FREE_BITS));
    table.expand_atomics(LOCK_FREE_BITS);

    table.rules([G_DYN_STACKALLOC]).legal_for([(P0, S64)]);
    table.rules([G_STACKSAVE, G_STACKRESTORE]).legal_for([P0]);
}
