//! Doing an operation on each piece of its operands, which narrowing and splitting vectors have in common.

use crate::artifacts::{join_lanes, split_lanes};
use crate::{Expander, Expansion, Operation};
use gmir_builder::{Regs, Request};
use gmir_ir::llt::S1;
use gmir_ir::opcodes::{G_PHI, G_SEXT};
use gmir_ir::{Block, Flags, Llt, Opcode, Reg, TypeClass};
use smallvec::{SmallVec, smallvec};

/// How operands are cut.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    /// The scalars of type index 0, into parts of a type that divides them.
    Parts(Llt),
    /// Every vector, into pieces of so many lanes and one of what is left.
    Lanes(u32),
}

impl Cut {
    fn count(self, op: &Operation) -> u32 {
        match self {
            Self::Parts(part) => op.ty().bits() / part.bits(),
            Self::Lanes(lanes) => op.types.iter().map(|ty| ty.lanes().div_ceil(lanes)).max().unwrap_or(1),
        }
    }

    fn piece_type(self, ty: Llt, piece: u32) -> Llt {
        match self {
            Self::Parts(part) => part,
            Self::Lanes(lanes) => ty.with_lanes(lanes.min(ty.lanes() - piece * lanes)),
        }
    }

    fn split(self, x: &mut Expander<'_>, value: Reg, index: Option<usize>) -> Regs {
        match self {
            Self::Parts(part) if index == Some(0) => x.unmerge_values(part, value),
            Self::Parts(_) => smallvec![value],
            Self::Lanes(lanes) => split_lanes(x, value, lanes),
        }
    }

    fn join(self, x: &mut Expander<'_>, ty: Llt, pieces: &[Reg]) -> Reg {
        match self {
            Self::Parts(_) => x.merge_values(ty, pieces),
            Self::Lanes(_) => join_lanes(x, ty, pieces),
        }
    }
}

/// Repeats `op` on each piece of its inputs, and joins the results. An input that is not cut goes to every piece.
pub(crate) fn piecewise(x: &mut Expander<'_>, op: &Operation, cut: Cut) -> Expansion {
    // A scalar boolean may spell true otherwise than a lane does, so those pass through one bit.
    let is_boolean_lane = |index: usize, piece: Llt| {
        op.class(index) == TypeClass::Bool && op.types[index].is_vector() && !piece.is_vector()
    };
    let inputs = x.convert_inputs(op, |x, input, position| {
        let index = op.info.input_type_index(position);
        let mut pieces = cut.split(x, input, index);
        for piece in &mut pieces {
            if index.is_some_and(|index| is_boolean_lane(index, x.ty(*piece))) {
                *piece = x.to_bit(*piece);
            }
        }
        pieces
    });

    let flags = if matches!(cut, Cut::Lanes(_)) { op.flags } else { Flags::empty() };
    let indices = || op.info.results.iter().map(|&index| usize::from(index));
    let mut results: SmallVec<[Regs; 2]> = indices().map(|_| Regs::new()).collect();
    for piece in 0..cut.count(op) {
        let inputs: Regs = inputs.iter().map(|cut| *cut.get(piece as usize).unwrap_or(&cut[0])).collect();
        let own_type = |index: usize| cut.piece_type(op.types[index], piece);
        let built_type = |index| if is_boolean_lane(index, own_type(index)) { S1 } else { own_type(index) };
        let types: SmallVec<[Llt; 2]> = indices().map(built_type).collect();
        let built = build(x, op, Request::new(op.opcode, &types, &inputs).attr(op.attr).flags(flags));
        for ((pieces, index), value) in results.iter_mut().zip(indices()).zip(built) {
            let extension = x.boolean_extension(op.types[index]);
            pieces.push(x.resize(extension, own_type(index), value));
        }
    }

    if op.opcode == G_PHI {
        let end_of_phis = x.after(op);
        x.set_insert_point(end_of_phis);
    }
    Ok(indices()
        .zip(results)
        .map(|(index, pieces)| cut.join(x, op.types[index], &pieces))
        .collect::<Regs>()
        .into())
}

fn build(x: &mut Expander<'_>, op: &Operation, request: Request<'_>) -> Regs {
    if op.opcode != G_PHI {
        return x.build(request);
    }
    let blocks = SmallVec::<[Block; 4]>::from_slice(x.function().incoming_blocks(op.inst));
    let phi = x.build_inst(request);
    x.function_mut().set_incoming_blocks(phi, &blocks);
    Regs::from_slice(x.function().results(phi))
}

/// Merges `low` into a `ty`, with the parts that `extension` puts above them.
pub(crate) fn merge_extended(x: &mut Expander<'_>, extension: Opcode, ty: Llt, mut low: Regs) -> Reg {
    let top = low[low.len() - 1];
    let part = x.ty(top);
    let count = (ty.bits() / part.bits()) as usize;
    if low.len() < count {
        let fill = if extension == G_SEXT { x.sign_mask(top) } else { x.constant(part, 0) };
        low.resize(count, fill);
    }
    x.merge_values(ty, low)
}
