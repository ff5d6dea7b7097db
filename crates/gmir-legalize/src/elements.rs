//! Computing a vector in shorter pieces, or in a longer vector.
//!
//! Both work directly on an operation whose lanes are independent. One that moves values between lanes is lowered.

use crate::artifacts::{join_lanes, split_lanes};
use crate::pieces::{Cut, piecewise};
use crate::{Expander, Expansion, Operation, lower, memory};
use gmir_builder::Regs;
use gmir_ir::opcodes::*;
use gmir_ir::{Arity, Llt, Properties, Reg};

/// Whether each lane of the results depends only on the same lane of the inputs.
fn is_lanewise(op: &Operation) -> bool {
    let moves_lanes =
        matches!(
            op.opcode,
            G_BITCAST
                | G_EXTRACT
                | G_INSERT
                | G_SPLAT_VECTOR
                | G_STEP_VECTOR
                | G_SHUFFLE_VECTOR
                | G_VECTOR_COMPRESS
        ) || matches!(op.opcode, G_INSERT_VECTOR_ELT | G_INSERT_SUBVECTOR | G_EXTRACT_SUBVECTOR);
    let has_vector_results = op.info.results.iter().all(|&index| op.types[usize::from(index)].is_vector());
    (op.info.arity == Arity::Fixed || op.opcode == G_PHI)
        && has_vector_results
        && !moves_lanes
        && !op.info.has(Properties::LOADS | Properties::STORES | Properties::TERMINATOR)
}

pub(crate) fn fewer(x: &mut Expander<'_>, op: &Operation, lanes: u32) -> Expansion {
    match op.opcode {
        G_LOAD | G_STORE => memory::split_vector(x, op, lanes),
        _ if is_lanewise(op) => piecewise(x, op, Cut::Lanes(lanes)),
        opcode if let Some(combine) = lower::reduction_step(opcode) => {
            lower::reduce_in_pieces(x, op, combine, lanes)
        }
        _ => lower::lower(x, op),
    }
}

pub(crate) fn more(x: &mut Expander<'_>, op: &Operation, lanes: u32) -> Expansion {
    if !is_lanewise(op) {
        return lower::lower(x, op);
    }
    // The extra lanes would raise float exceptions of their own.
    if op.info.has_effects() {
        return piecewise(x, op, Cut::Lanes(1));
    }
    let divides = op.info.has(Properties::PARTIAL);
    x.retype(
        op,
        |index| op.types[index].is_vector().then(|| op.types[index].with_lanes(lanes)),
        |x, long, input, position| {
            let is_divisor = divides && position == 1;
            match longer_source(x, input, long) {
                Some(source) if !is_divisor => source,
                _ => {
                    let filler =
                        if is_divisor { x.constant(long.element(), 1) } else { x.undef(long.element()) };
                    let mut all = split_lanes(x, input, 1);
                    all.resize(lanes as usize, filler);
                    x.build_vector(long, all)
                }
            }
        },
        |x, short, result| {
            let all: Regs = split_lanes(x, result, 1);
            join_lanes(x, short, &all[..short.lanes() as usize])
        },
    )
}

/// The vector of type `long` whose first lanes `value` is made of. Its other lanes may be poison.
fn longer_source(x: &Expander<'_>, value: Reg, long: Llt) -> Option<Reg> {
    let function = x.function();
    let lanes = function.inputs(function.def_if(value, G_BUILD_VECTOR)?);
    let unmerge = function.def_if(lanes[0], G_UNMERGE_VALUES)?;
    let source = function.inputs(unmerge)[0];
    let is_prefix = function.ty(source) == long && function.results(unmerge).starts_with(lanes);
    (is_prefix && function.def_opcode(source) != G_IMPLICIT_DEF).then_some(source)
}
