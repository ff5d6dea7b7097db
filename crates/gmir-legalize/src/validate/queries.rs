//! The instructions that a validator tries, worked out from the opcode table.

use super::sample::operand_types;
use crate::LegalityTable;
use crate::table::{Condition, MemoryQuery, Query};
use crate::widen::number_extension;
use alloc::vec;
use alloc::vec::Vec;
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{
    AttrKind, DataModel, FloatPredicate, IntPredicate, Llt, Opcode, OpcodeInfo, Properties, TypeClass,
};
use gmir_llvm::x87;

const SCALAR_BITS: [u32; 12] = [1, 7, 8, 16, 24, 32, 33, 64, 65, 128, 160, 256];
/// Each number of lanes, with the widths of its lanes.
const VECTOR_BITS: [(u32, &[u32]); 6] = [
    (2, &[1, 8, 16, 24, 32, 64, 128]),
    (3, &[1, 7, 16, 32]),
    (4, &[1, 16, 32, 64]),
    (5, &[1, 16]),
    (8, &[1, 32]),
    (16, &[1, 8]),
];

pub(super) fn usual_types(table: &LegalityTable, data_model: DataModel) -> Vec<Llt> {
    let mut types: Vec<Llt> = SCALAR_BITS.map(Llt::scalar).into();
    types.extend([1, 2, 3].map(|lanes| data_model.pointer().with_lanes(lanes)));
    if table.flat_address_spaces > 1 {
        types.extend([1, 3].map(|lanes| Llt::pointer(1, data_model.pointer_bits).with_lanes(lanes)));
    }
    for (lanes, widths) in VECTOR_BITS {
        types.extend(widths.iter().map(|&bits| Llt::vector(lanes, Llt::scalar(bits))));
    }
    for rule in Opcode::built_in().flat_map(|info| table.rules(info.opcode)) {
        rule.condition.for_each_listed_type(&mut |ty| {
            if ty.is_valid() && !types.contains(&ty) {
                types.push(ty);
            }
        });
    }
    types
}

/// Few rules ask for these, and no other opcode is tried on them.
pub(super) fn on_x87_floats(table: &LegalityTable, opcode: Opcode, data_model: DataModel) -> Vec<Query> {
    let mut is_asked_for = false;
    for rule in table.rules(opcode) {
        rule.condition.for_each_test(&mut |test| is_asked_for |= matches!(test, Condition::X87(_)));
    }
    let types = [S1, S8, S16, S32, S64, x87::FLOAT, S128, data_model.pointer()];
    let all = opcode.info().filter(|_| is_asked_for).map_or(Vec::new(), |info| of_opcode(info, &types));
    let on_floats = all.into_iter().filter(|query| query.types.iter().any(x87::is_x87));
    on_floats.map(|query| Query { is_llvm_form: true, has_x87_floats: true, ..query }).collect()
}

pub(super) fn of_opcode(info: &OpcodeInfo, types: &[Llt]) -> Vec<Query> {
    let mut queries = vec![Query::new(info.opcode, [])];
    for (index, class) in info.classes.iter().enumerate() {
        let admitted = || types.iter().copied().filter(|&ty| class.admits(ty));
        vary(&mut queries, |_| admitted(), |query, ty| query.types.0[index] = ty);
    }
    queries.retain(|query| is_worth_trying(info, query));
    match info.attr {
        AttrKind::Imm => vary(&mut queries, immediates, |query, imm| query.immediate = Some(imm)),
        AttrKind::IntPredicate => {
            vary(&mut queries, |_| IntPredicate::ALL, |query, &found| query.int_predicate = Some(found));
        }
        AttrKind::FloatPredicate => {
            vary(&mut queries, |_| FloatPredicate::ALL, |query, &found| query.float_predicate = Some(found));
        }
        _ => {}
    }
    queries.retain(|query| operand_types(info, query).is_some());
    if info.memory_operands != 0 {
        vary(&mut queries, |query| accesses(info, query), |query, access| query.access = Some(access));
    }
    for index in (0..info.classes.len()).filter(|&index| number_extension(info.opcode, index).is_some()) {
        vary(&mut queries, |query| constants(query, index), |query, value| query.constants[index] = value);
    }
    queries
}

/// Replaces each query with one for each of its `choices`.
fn vary<I: IntoIterator>(
    queries: &mut Vec<Query>,
    choices: impl Fn(&Query) -> I,
    set: impl Fn(&mut Query, I::Item),
) {
    for query in core::mem::take(queries) {
        for choice in choices(&query) {
            let mut variant = query;
            set(&mut variant, choice);
            queries.push(variant);
        }
    }
}

/// Leaves out the combinations that no front end or step makes, of which there would be very many.
fn is_worth_trying(info: &OpcodeInfo, query: &Query) -> bool {
    info.classes.iter().zip(query.types.iter()).enumerate().all(|(index, (class, ty))| {
        let is_like_another = || query.types.iter().filter(|other| other.as_integer() == ty).count() > 1;
        match class {
            TypeClass::Bool => matches!(ty.element_bits(), 1 | 8 | 16 | 32 | 64) || is_like_another(),
            _ if index == 2 || number_extension(info.opcode, index).is_some() => {
                matches!(ty.element_bits(), 7 | 8 | 16 | 32 | 64 | 128) || is_like_another()
            }
            _ => true,
        }
    })
}

fn immediates(query: &Query) -> Vec<u32> {
    let ([first, second, _], width) = (query.types.0, query.ty(0).element_bits());
    let mut values = match query.opcode {
        G_SEXT_INREG => vec![8, 1, 16, 32, width - 1],
        G_EXTRACT | G_INSERT => vec![0, 3, first.bits().abs_diff(second.bits())],
        G_EXTRACT_SUBVECTOR | G_INSERT_SUBVECTOR => vec![0, first.lanes().min(second.lanes())],
        G_IS_FPCLASS => vec![0b11, 0b10_1010_0101, 0b01_0101_1010, 0b01_1111_1000, 0b00_0110_0000],
        G_INTRINSIC_FPTRUNC_ROUND => vec![0, 1, 2, 3, 4],
        G_DYN_STACKALLOC | G_VAARG => vec![1, 32],
        G_MEMCPY | G_MEMMOVE | G_MEMSET | G_BZERO | G_UBSANTRAP => vec![0],
        G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_STORE => vec![0, 1],
        opcode if opcode.info().is_some_and(|info| info.has(Properties::OWN)) => vec![7],
        _ => vec![width / 2, 0, width],
    };
    values.dedup();
    values
}

fn accesses(info: &OpcodeInfo, query: &Query) -> Vec<MemoryQuery> {
    let unaligned = |access| MemoryQuery { align: 1, ..access };
    let ty = query.ty(usize::from(info.opcode == G_INDEXED_STORE));
    let atomic = MemoryQuery { is_atomic: true, ..MemoryQuery::plain(ty) };
    let can_be_atomic = ty.bits() >= 8 && ty.bits().is_power_of_two();
    let narrower = [S8, S1, S16, Llt::scalar(24), S32, S64].map(|element| ty.with_element(element));
    let narrower = narrower.into_iter().filter(|part| ty.element().is_scalar() && part.bits() < ty.bits());

    let mut all: Vec<MemoryQuery> = match info.opcode {
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET | G_BZERO => return vec![MemoryQuery::plain(S8)],
        G_LOAD | G_STORE => [ty].into_iter().chain(narrower).map(MemoryQuery::plain).collect(),
        G_SEXTLOAD | G_ZEXTLOAD => narrower.map(MemoryQuery::plain).collect(),
        G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD => return narrower.take(1).map(MemoryQuery::plain).collect(),
        _ if !info.has(Properties::LOADS) || !info.has(Properties::STORES) => {
            return vec![MemoryQuery::plain(ty)];
        }
        _ => Vec::new(),
    };
    if can_be_atomic && !matches!(info.opcode, G_SEXTLOAD | G_ZEXTLOAD) {
        all.push(atomic);
    }
    let misaligned: Vec<MemoryQuery> =
        all.iter().copied().filter(|access| access.align > 1).map(unaligned).collect();
    all.extend(misaligned);
    all
}

/// No constant, and those that matter as an amount, an offset, an index or a size.
fn constants(query: &Query, index: usize) -> Vec<Option<u64>> {
    let values = match query.opcode {
        G_MEMCPY_INLINE => vec![Some(7), Some(43)],
        G_MEMCPY | G_MEMMOVE | G_MEMSET | G_BZERO => vec![None, Some(3), Some(31), Some(100)],
        G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT | G_PTR_ADD | G_SBFX | G_UBFX => vec![None, Some(1)],
        G_INTTOPTR | G_PTRMASK | G_BRJT | G_DYN_STACKALLOC => vec![None],
        _ => vec![None, Some(5), Some(u64::from(query.ty(0).element_bits()) * 3 / 4)],
    };
    let fits = |value: u64| value.checked_shr(query.ty(index).element_bits()).is_none_or(|rest| rest == 0);
    values.into_iter().filter(|value| value.is_none_or(fits)).collect()
}
