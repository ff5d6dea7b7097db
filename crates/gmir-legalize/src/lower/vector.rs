//! Operations that move values between lanes, as operations on the lanes themselves.

use crate::artifacts::{from_integer, join_lanes, split_lanes, to_integer};
use crate::{Expander, Expansion, Operation};
use gmir_builder::{Regs, Request};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Flags, Int, IntPredicate, MemOperand, Opcode, Reg};
use smallvec::SmallVec;

/// The lanes of all the inputs, in order.
fn all_lanes(x: &mut Expander<'_>, op: &Operation) -> Regs {
    op.inputs.iter().flat_map(|&input| split_lanes(x, input, 1)).collect()
}

fn build(x: &mut Expander<'_>, op: &Operation, lanes: &[Reg]) -> Expansion {
    Ok(join_lanes(x, op.ty(), lanes).into())
}

/// A splat, a truncating build or a concatenation.
pub(super) fn gather(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let element = op.ty().element();
    let mut lanes = all_lanes(x, op);
    for lane in lanes.iter_mut().filter(|_| op.types[1].element() != element) {
        let bits = to_integer(x, *lane);
        let bits = x.anyext_or_trunc(element.as_integer(), bits);
        *lane = from_integer(x, element, bits);
    }
    lanes.resize(op.ty().lanes() as usize, lanes[0]);
    build(x, op, &lanes)
}

/// The numbers of the lanes that `index` can name.
fn reachable_lanes(x: &Expander<'_>, index: Reg, count: usize) -> core::ops::Range<usize> {
    0..1usize.checked_shl(x.ty(index).bits()).map_or(count, |limit| limit.min(count))
}

fn known_lane(x: &Expander<'_>, index: Reg) -> Option<usize> {
    x.function().constant(index).map(|index| Int::saturating_u32(index) as usize)
}

pub(super) fn extract_lane(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [vector, index] = op.inputs();
    let lanes = split_lanes(x, vector, 1);
    let picked = match known_lane(x, index) {
        Some(lane) => *lanes.get(lane).unwrap_or(&lanes[0]),
        None => reachable_lanes(x, index, lanes.len()).skip(1).fold(lanes[0], |earlier, lane| {
            let is_named = x.icmp(IntPredicate::Eq, index, lane as u32);
            x.choose(is_named, lanes[lane], earlier)
        }),
    };
    Ok(picked.into())
}

pub(super) fn insert_lane(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [vector, value, index] = op.inputs();
    let mut lanes = split_lanes(x, vector, 1);
    match known_lane(x, index) {
        Some(lane) => lanes.get_mut(lane).into_iter().for_each(|lane| *lane = value),
        None => {
            for lane in reachable_lanes(x, index, lanes.len()) {
                let is_named = x.icmp(IntPredicate::Eq, index, lane as u32);
                lanes[lane] = x.choose(is_named, value, lanes[lane]);
            }
        }
    }
    build(x, op, &lanes)
}

pub(super) fn swizzle(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([lanes, indices], zero) =
        (op.inputs().map(|input| split_lanes(x, input, 1)), x.constant(op.ty().element(), 0));
    let pick = |index| {
        reachable_lanes(x, index, lanes.len()).fold(zero, |earlier, lane| {
            let is_named = x.icmp(IntPredicate::Eq, index, lane as u32);
            x.choose(is_named, lanes[lane], earlier)
        })
    };
    let picked: Regs = indices.into_iter().map(pick).collect();
    build(x, op, &picked)
}

pub(super) fn subvector(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let part = if op.opcode == G_EXTRACT_SUBVECTOR { op.ty() } else { op.types[1] };
    let (mut parts, position) =
        (split_lanes(x, op.inputs[0], part.lanes()), (op.attr.imm() / part.lanes()) as usize);
    let Some(&inserted) = op.inputs.get(1) else { return Ok(parts[position].into()) };
    parts[position] = inserted;
    build(x, op, &parts)
}

pub(super) fn shuffle(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::Mask(mask) = op.attr else { return x.inapplicable() };
    let (mask, lanes) = (SmallVec::<[i32; 16]>::from_slice(&x.function()[mask]), all_lanes(x, op));
    // An undefined lane holds one fixed value, and not poison.
    let filler = if op.ty().is_vector() { x.undef(op.ty().element()) } else { x.constant(op.ty(), 0) };
    let picked: Regs =
        mask.iter().map(|&lane| usize::try_from(lane).map_or(filler, |lane| lanes[lane])).collect();
    build(x, op, &picked)
}

pub(super) fn steps(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::Int(step) = op.attr else { return x.inapplicable() };
    let step = x.function()[step].clone();
    let lanes: Regs = (0..op.ty().lanes())
        .map(|lane| x.constant(op.ty().element(), step.clone() * i128::from(lane)))
        .collect();
    build(x, op, &lanes)
}

/// Writes each selected lane to the next place of an array, and each other to a spare place at its end.
pub(super) fn compress(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [values, selected, rest] = op.inputs().map(|input| split_lanes(x, input, 1));
    let (element, count) = (op.ty().element(), op.ty().lanes());
    let (stride, word) =
        (element.bytes().next_power_of_two(), x.function().data_model().pointer().as_integer());
    let array = x.alloca(((count + 1) * stride).into(), stride.into());
    let places: Regs = (0..count).map(|lane| x.offset_address(array, lane * stride)).collect();
    for (&value, &place) in rest.iter().zip(&places) {
        x.store(value, place, MemOperand::store(element));
    }
    let (mut next, spare) = (x.constant(word, 0), x.constant(word, count * stride));
    for (value, is_selected) in values.into_iter().zip(selected) {
        // A store to a poison address is undefined.
        let bit = x.to_bit(is_selected);
        let is_selected = x.freeze(bit);
        let (offset, after) = (x.choose(is_selected, next, spare), x.add(next, stride));
        let place = x.ptr_add(array, offset);
        x.store(value, place, MemOperand::store(element));
        next = x.choose(is_selected, after, next);
    }
    let lanes: Regs =
        places.into_iter().map(|place| x.load(element, place, MemOperand::load(element))).collect();
    build(x, op, &lanes)
}

/// The operation with which a reduction combines two lanes.
pub(crate) fn reduction_step(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        G_VECREDUCE_ADD => G_ADD,
        G_VECREDUCE_MUL => G_MUL,
        G_VECREDUCE_AND => G_AND,
        G_VECREDUCE_OR => G_OR,
        G_VECREDUCE_XOR => G_XOR,
        G_VECREDUCE_SMAX => G_SMAX,
        G_VECREDUCE_SMIN => G_SMIN,
        G_VECREDUCE_UMAX => G_UMAX,
        G_VECREDUCE_UMIN => G_UMIN,
        G_VECREDUCE_FADD | G_VECREDUCE_SEQ_FADD => G_FADD,
        G_VECREDUCE_FMUL | G_VECREDUCE_SEQ_FMUL => G_FMUL,
        G_VECREDUCE_FMAX => G_FMAXNUM,
        G_VECREDUCE_FMIN => G_FMINNUM,
        G_VECREDUCE_FMAXIMUM => G_FMAXIMUM,
        G_VECREDUCE_FMINIMUM => G_FMINIMUM,
        _ => return None,
    })
}

/// Combines pieces of `lanes` lanes into one, and reduces that. Ordered reductions and leftovers go lane by lane.
pub(crate) fn reduce_in_pieces(
    x: &mut Expander<'_>,
    op: &Operation,
    combine: Opcode,
    lanes: u32,
) -> Expansion {
    if let [vector] = *op.inputs
        && x.ty(vector).element() != op.ty()
    {
        let element = x.ty(vector).element();
        let reduced = x.apply(op.opcode, element, &[vector]);
        return Ok(x.anyext(op.ty(), reduced).into());
    }
    let pieces = match *op.inputs {
        [vector] if x.ty(vector).lanes().is_multiple_of(lanes) => split_lanes(x, vector, lanes),
        _ => all_lanes(x, op),
    };
    let ty = x.ty(pieces[0]);
    // A promise about the inputs and the result need not hold of a partial result.
    let flags = op.flags - Flags::POISONING;
    let step = |so_far, &piece| x.build(Request::new(combine, &[ty], &[so_far, piece]).flags(flags))[0];
    let combined = pieces[1..].iter().fold(pieces[0], step);
    Ok(if ty.is_vector() { x.apply(op.opcode, op.ty(), &[combined]) } else { combined }.into())
}
