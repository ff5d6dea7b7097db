//! What LLVM's selector takes of x87's 80-bit floats. It falls back on a function that needs more.

use alloc::format;
use gmir_ir::FloatPredicate::{False, True};
use gmir_ir::{MemOperand, VERBATIM_INPUT, VERBATIM_RESULT, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{MATHS, ROUNDINGS};
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_legalize::{Expander, Expansion, FROM_CONSTANT_POOL, Operation};

pub(super) fn add_rules(table: &mut TableBuilder) {
    table
        .rules([
            G_FADD,
            G_FSUB,
            G_FMUL,
            G_FDIV,
            G_FSQRT,
            G_FABS,
            G_FCONSTANT,
            G_IMPLICIT_DEF,
            G_FREEZE,
            G_PHI,
        ])
        .legal_if(is_x87(0));
    table.rules([G_CONSTANT]).custom_if(is_x87(0), &FROM_CONSTANT_POOL);
    table.rules([G_SELECT]).legal_if(is_x87(0) & type_in(1, [S32]));
    table.rules([G_FCMP]).legal_if(type_in(0, [S8]) & is_x87(1) & !float_predicate_in([False, True]));
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(is_x87(0) & type_in(1, [P0]) & memory_bits().is(bits(0)) & !is_atomic());
    table.rules(MATHS).libcall_if(is_x87(0));
    table.rules(ROUNDINGS).libcall_if(is_x87(0));
    table.rules([G_FSINCOS]).libcall_if(is_x87(0));
    table.rules([G_FPOWI]).libcall_if(is_x87(0) & type_in(1, [S32]));
    table.rules([G_LROUND, G_LLROUND]).libcall_if(type_in(0, [S64]) & is_x87(1));
    for (opcode, integer, through_memory) in [(G_SITOFP, 1, &LOAD_INTEGER), (G_FPTOSI, 0, &STORE_INTEGER)] {
        table
            .rules([opcode])
            .custom_if(is_x87(1 - integer) & type_in(integer, [S32, S64]), through_memory)
            .widen_scalar_if(is_x87(1 - integer) & bits(integer).below(32), integer, S32);
    }
}

const LOAD_INTEGER: Custom = Custom::new("FILD", load_integer);

fn load_integer(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let integer = op.types[1];
    let (slot, float) = (x.alloca(8, 8), x.function_mut().new_reg(op.ty()));
    x.store(op.inputs[0], slot, MemOperand::store(integer));
    let load =
        x.verbatim_instruction(&format!("{VERBATIM_RESULT} = G_FILD {VERBATIM_INPUT}"), &[float], &[slot]);
    x.function_mut().set_memory_operands(load, &[MemOperand::load(integer)]);
    Ok(float.into())
}

const STORE_INTEGER: Custom = Custom::new("FIST", store_integer);

fn store_integer(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (integer, slot) = (op.ty(), x.alloca(8, 8));
    let text = format!("G_FIST {VERBATIM_INPUT}, {VERBATIM_INPUT}");
    let store = x.verbatim_instruction(&text, &[], &[op.inputs[0], slot]);
    x.function_mut().set_memory_operands(store, &[MemOperand::store(integer)]);
    Ok(x.load(integer, slot, MemOperand::load(integer)).into())
}
