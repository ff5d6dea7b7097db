//! Constants, addresses, control flow, and moving values between types and lanes.

use super::{INTEGERS, Isa, VECTORS, beyond_selector, in_sse_registers};
use alloc::vec::Vec;
use gmir_ir::{Llt, MemOperand, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::EXTENSIONS;
use gmir_legalize::table::{Action, Custom, NewType, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation};

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    table.rules([G_IMPLICIT_DEF]).when(!isa.avoids_float_registers, |rules| rules.legal_for([S128]));
    table.rules([G_IMPLICIT_DEF, G_FREEZE, G_PHI]).then(in_sse_registers(VECTORS));
    table
        .rules([G_IMPLICIT_DEF, G_FREEZE, G_PHI, G_CONSTANT, G_CONSTANT_FOLD_BARRIER])
        .legal_for([S8, S16, S32, S64, P0]);
    table.rules([G_FRAME_INDEX, G_GLOBAL_VALUE, G_CONSTANT_POOL, G_BLOCK_ADDR, G_JUMP_TABLE]).legal_for([P0]);
    table.rules([G_PTR_ADD, G_INTTOPTR]).legal_for([(P0, S64)]);
    table.rules([G_PTRTOINT]).legal_for([(S64, P0)]);

    // There is no conditional move of a byte.
    table
        .rules([G_SELECT])
        .legal_for([(S16, S32), (S32, S32), (S64, S32), (P0, S32)])
        .min_scalar(0, S16)
        .clamp_scalar(1, S32, S32);
    table.rules([G_BRCOND]).legal_for([S8]).clamp_scalar(0, S8, S8);
    table.rules([G_BRINDIRECT]).legal_for([P0]);
    table.rules([G_BRJT]).legal_if(beyond_selector([(P0, S64)]));
    table.rules([G_TRAP, G_DEBUGTRAP, G_UBSANTRAP]).legal();
    table.rules([G_READCYCLECOUNTER]).legal_for([S64]);

    let are_integers = || type_in(0, INTEGERS) & type_in(1, INTEGERS);
    table.rules([G_ANYEXT]).custom_if(types_in([(S32, S16), (S64, S8)]) & in_llvm_form(), &EXTEND_WITH_ZEROS);
    table.rules(EXTENSIONS.into_iter().chain([G_TRUNC])).legal_if(are_integers());
    add_sse_moves(table, (!isa.avoids_float_registers).then_some(S128));
    add_avx_moves(table);
}

/// LLVM's selector gives these extensions register classes that do not fit their users.
const EXTEND_WITH_ZEROS: Custom =
    Custom::new("extend with zeros", |x, op| Ok(x.zext(op.ty(), op.inputs[0]).into()));

/// Moves between general and SSE registers, and between the types of the latter.
fn add_sse_moves(table: &mut TableBuilder, scalar: Option<Llt>) {
    let is_sse = |index| type_in(index, VECTORS.into_iter().chain(scalar));
    let halved = scalar.map(|whole| (whole, S64));
    let whole_and_part = || VECTORS.into_iter().map(|vector| (vector, vector.element())).chain(halved);
    for (opcode, is_move) in [
        (G_BUILD_VECTOR, type_in(0, VECTORS)),
        (G_MERGE_VALUES, types_in(halved)),
        (G_UNMERGE_VALUES, types_in(whole_and_part().map(|(whole, part)| (part, whole)))),
        (G_BITCAST, is_sse(0) & is_sse(1)),
    ] {
        table.rules([opcode]).custom_if(is_move.clone() & in_llvm_form(), &THROUGH_STACK).legal_if(is_move);
    }
}

/// A vector in an AVX register is computed in SSE registers, which LLVM's selector can join and cut it into.
fn add_avx_moves(table: &mut TableBuilder) {
    let is_avx =
        |index| vector_of(index, INTEGERS) & (bits(index).is(256) | bits(index).is(512)) & in_llvm_form();
    let is_plain = memory_bits().is(bits(0)) & !is_atomic();
    let sse_lanes = NewType::Lanes(Measure::from(128).over(element_bits(0)));
    table.rules([G_LOAD, G_STORE]).rule(is_avx(0) & is_plain, Action::FewerElements(0, sse_lanes));
    table.rules([G_BUILD_VECTOR]).custom_if(is_avx(0), &JOIN_SSE_REGISTERS);
    table
        .rules([G_UNMERGE_VALUES])
        .custom_if(is_avx(1) & is_scalar(0) & bits(0).is(element_bits(1)), &CUT_INTO_SSE_REGISTERS);
}

const JOIN_SSE_REGISTERS: Custom = Custom::new("join SSE registers", |x, op| {
    let part = op.ty().with_lanes(128 / op.width());
    let build = |lanes| x.apply(G_BUILD_VECTOR, part, lanes);
    let parts: Vec<_> = op.inputs.chunks(part.lanes() as usize).map(build).collect();
    Ok(x.apply(G_CONCAT_VECTORS, op.ty(), &parts).into())
});

const CUT_INTO_SSE_REGISTERS: Custom = Custom::new("cut into SSE registers", |x, op| {
    let parts = x.unmerge_values(op.types[1].with_lanes(128 / op.width()), op.inputs[0]);
    Ok(parts.into_iter().flat_map(|part| x.unmerge_values(op.ty(), part)).collect())
});

/// LLVM's selector cannot fill an SSE register from parts, or take one apart.
const THROUGH_STACK: Custom = Custom::new("move through the stack", through_stack);

fn through_stack(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [to, from, _] = op.types;
    let slot = x.alloca(16, 16);
    let offsets = |ty: Llt| (0..16).step_by(ty.bytes() as usize);
    for (offset, &value) in offsets(from).zip(&op.inputs) {
        let address = x.offset_address(slot, offset);
        x.store(value, address, MemOperand::store(from));
    }
    let load = |offset| {
        let address = x.offset_address(slot, offset);
        x.load(to, address, MemOperand::load(to))
    };
    Ok(offsets(to).map(load).collect())
}
