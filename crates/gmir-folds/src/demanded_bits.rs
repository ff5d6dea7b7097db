//! Simplifies an expression by which of its bits are looked at, and which of those are known.
//!
//! The demand flows from a user down to its inputs. An input that has other users can only be passed over or
//! replaced by a constant. One that has none may be rebuilt, and then loses its flags, since the bits that
//! nobody demands may now break their promise.

mod instances;

use crate::byte_swap::or_to_byte_swap;
use crate::operands::fits_word;
use crate::routine::{Routine, require};
use gmir_builder::{Regs, Request};
use gmir_combine::{CombinerHelper, Filter, FixedInt, Known, Shape, Word};
use gmir_ir::opcodes::*;
use gmir_ir::{InsertPoint, Inst, Int, Reg};

pub(crate) const DEMANDED_BITS: Routine = Routine {
    name: "demanded_bits",
    shapes: &[
        Shape::new(G_AND),
        Shape::new(G_OR),
        Shape::new(G_XOR),
        Shape::new(G_SHL).input(1, Filter::Constant),
        Shape::new(G_LSHR).input(1, Filter::Constant),
        Shape::new(G_ASHR).input(1, Filter::Constant),
        Shape::new(G_TRUNC),
        Shape::new(G_SEXT_INREG),
    ],
    combine: simplify_root,
    instance: instances::expression,
};

/// How many instructions below its user a change may be.
const DEPTH: u32 = 3;

/// Finds or builds a simpler value that agrees with `value` in the `demanded` bits of each lane.
///
/// The result may replace the one use of `value` that demands no more. That user's flags may no longer hold.
pub fn simplify_demanded_bits(h: &mut CombinerHelper<'_>, value: Reg, demanded: &Int) -> Option<Reg> {
    let fits = demanded.width() == h.ty(value).element_bits();
    fits.then(|| simplify(h, value, demanded, h.function().has_one_use(value), DEPTH - 1))?
}

#[inline(always)]
fn is_worth_asking(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.may_know_bits(reg)
        && !matches!(h.function().def_opcode(reg), G_CONSTANT | G_BUILD_VECTOR | G_SPLAT_VECTOR)
}

fn simplify_root(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    require(h.function().inputs(root).iter().any(|&input| is_worth_asking(h, input)))?;
    let result = h.function().results(root)[0];
    let width = h.ty(result).element_bits();
    let simpler = match fits_word(h, result) {
        true => simplify(h, result, &Word::all_ones(width), true, DEPTH),
        false => simplify(h, result, &Int::all_ones(width), true, DEPTH),
    }?;
    require(h.replace(result, simpler))
}

/// Makes one change at most, since each may rest on bits that another would alter.
fn simplify<I: FixedInt>(
    h: &mut CombinerHelper<'_>,
    reg: Reg,
    demanded: &I,
    may_rebuild: bool,
    depth: u32,
) -> Option<Reg> {
    let def = h.function().def(reg).filter(|_| is_worth_asking(h, reg))?;
    let (ty, known) = (h.ty(reg), h.known::<I>(reg));
    if demanded.is_subset_of(&known.settled()) && ty.element().is_scalar() {
        return Some(h.constant(ty, known.ones().to_int()));
    }
    if let Some(input) = equivalent_input(h, def, demanded) {
        return Some(input);
    }
    if !may_rebuild {
        return None;
    }
    // Building where the old instruction stands moves no work into a loop.
    let resume = h.insert_point();
    h.set_insert_point(InsertPoint::Before(def));
    let rebuilt = cheaper_operation(h, def, demanded).or_else(|| simplify_inputs(h, def, demanded, depth));
    h.set_insert_point(resume);
    rebuilt
}

/// A value below `inst` that already has the demanded bits of its result.
#[inline]
fn equivalent_input<I: FixedInt>(h: &CombinerHelper<'_>, inst: Inst, demanded: &I) -> Option<Reg> {
    let (function, width) = (h.function(), demanded.width());
    match (function.opcode(inst), function.inputs(inst)) {
        (opcode @ (G_AND | G_OR | G_XOR | G_ADD | G_SUB), &[x, y]) => {
            let (of_x, of_y) = (h.known(x), h.known(y));
            let passes = |kept: &Known<I>, other: &Known<I>| match opcode {
                G_AND => demanded.is_subset_of(&kept.zeros().or(other.ones())),
                G_OR => demanded.is_subset_of(&kept.ones().or(other.zeros())),
                G_XOR => demanded.is_subset_of(other.zeros()),
                _ => other.trailing_zeros() >= demanded.active_bits(),
            };
            passes(&of_x, &of_y).then_some(x).or((opcode != G_SUB && passes(&of_y, &of_x)).then_some(y))
        }
        (G_ASHR, &[x, _]) => (demanded.trailing_zeros() + h.sign_bits(x) >= width).then_some(x),
        (G_SEXT_INREG, &[x]) => {
            let kept = function[inst].attr().imm();
            (demanded.active_bits() <= kept || h.sign_bits(x) > width - kept).then_some(x)
        }
        (G_ZEXT | G_SEXT, &[narrow]) if demanded.active_bits() <= h.ty(narrow).element_bits() => {
            let whole = function.inputs(function.def_if(narrow, G_TRUNC)?)[0];
            (h.ty(whole).element_bits() == width).then_some(whole)
        }
        _ => None,
    }
}

/// Builds something that costs less than `inst`, and has the demanded bits of its result.
#[inline]
fn cheaper_operation<I: FixedInt>(h: &mut CombinerHelper<'_>, inst: Inst, demanded: &I) -> Option<Reg> {
    let function = h.function();
    match (function.opcode(inst), function.inputs(inst)) {
        (G_SEXT, &[x]) if demanded.active_bits() <= h.ty(x).element_bits() => {
            let ty = h.ty(function.results(inst)[0]);
            Some(h.anyext(ty, x))
        }
        (G_ASHR, &[x, by]) if demanded.leading_zeros() >= shift_amount(h, inst)? => Some(h.lshr(x, by)),
        (opcode @ (G_SHL | G_LSHR), &[x, _]) => {
            // Two opposite shifts differ from one only in the bits that the second shifts in.
            let inner = function.def_if(x, if opcode == G_SHL { G_LSHR } else { G_SHL })?;
            let (outward, back, source) =
                (shift_amount(h, inner)?, shift_amount(h, inst)?, function.inputs(inner)[0]);
            let ignored = if opcode == G_SHL { demanded.trailing_zeros() } else { demanded.leading_zeros() };
            let (goes_left, distance) = ((opcode == G_SHL) == (back > outward), back.abs_diff(outward));
            (ignored >= back)
                .then(|| if goes_left { h.shl(source, distance) } else { h.lshr(source, distance) })
        }
        (G_OR, &[x, y]) if !demanded.is_all_ones() => or_to_byte_swap(h, x, y, &demanded.to_int()),
        _ => None,
    }
}

/// Rebuilds `inst` on the first input that can be simplified.
fn simplify_inputs<I: FixedInt>(
    h: &mut CombinerHelper<'_>,
    inst: Inst,
    demanded: &I,
    depth: u32,
) -> Option<Reg> {
    if h.function().opcode(inst) == G_TRUNC && h.ty(h.function().inputs(inst)[0]).element_bits() > I::MAX_BITS
    {
        return simplify_inputs(h, inst, &demanded.to_int(), depth);
    }
    let depth = depth.checked_sub(1)?;
    for position in 0..h.function().inputs(inst).len().min(3) {
        let input = h.function().inputs(inst)[position];
        // An input that is wholly demanded has been simplified as a root.
        if is_worth_asking(h, input)
            && let Some(wanted) = demand_on_input(h, inst, position, demanded)
            && !wanted.is_all_ones()
            && let Some(simpler) = simplify(h, input, &wanted, h.function().has_one_use(input), depth)
        {
            return Some(rebuild(h, inst, position, simpler));
        }
    }
    None
}

#[cold]
fn rebuild(h: &mut CombinerHelper<'_>, inst: Inst, position: usize, simpler: Reg) -> Reg {
    let function = h.function();
    let (data, ty, mut inputs) =
        (function[inst], h.ty(function.results(inst)[0]), Regs::from_slice(function.inputs(inst)));
    inputs[position] = simpler;
    h.build(Request::new(data.opcode(), &[ty], &inputs).attr(data.attr()))[0]
}

/// The bits of an input that the demanded bits of the result depend on, for the opcodes where that is few.
#[inline]
fn demand_on_input<I: FixedInt>(
    h: &CombinerHelper<'_>,
    inst: Inst,
    position: usize,
    demanded: &I,
) -> Option<I> {
    let (function, width) = (h.function(), demanded.width());
    let (opcode, inputs) = (function.opcode(inst), function.inputs(inst));
    let other = || h.known::<I>(inputs[1 - position]);
    // An extension of the low `kept` bits reads the top one of them for every bit above.
    let extended = |kept: u32| {
        let reads_sign = opcode != G_ZEXT && opcode != G_ANYEXT && demanded.active_bits() > kept;
        let low = demanded.zext_or_trunc(kept);
        if reads_sign { low.or(&I::signed_min(kept)) } else { low }
    };
    Some(match opcode {
        G_AND => demanded.and(&other().unsigned_max()),
        G_OR => demanded.and(&other().ones().not()),
        G_XOR => demanded.clone(),
        G_ADD | G_SUB | G_MUL => I::low_bits(width, demanded.active_bits()),
        G_SELECT if position > 0 && function[inst].flags().is_empty() => demanded.clone(),
        G_SHL if position == 0 => demanded.lshr(shift_amount(h, inst)?),
        G_LSHR if position == 0 => demanded.shl(shift_amount(h, inst)?),
        G_ASHR if position == 0 => {
            let amount = shift_amount(h, inst)?;
            extended(width - amount).zext_or_trunc(width).shl(amount)
        }
        G_SEXT_INREG => extended(function[inst].attr().imm()).zext_or_trunc(width),
        G_ZEXT | G_SEXT => extended(h.ty(inputs[0]).element_bits()),
        G_ANYEXT if demanded.active_bits() <= h.ty(inputs[0]).element_bits() => {
            extended(h.ty(inputs[0]).element_bits())
        }
        G_TRUNC => demanded.zext_or_trunc(h.ty(inputs[0]).element_bits()),
        _ => return None,
    })
}

/// The amount of a shift, if it is a constant below the width.
fn shift_amount(h: &CombinerHelper<'_>, shift: Inst) -> Option<u32> {
    let &[value, amount] = h.function().inputs(shift) else { return None };
    Some(h.function().constant(amount)?.saturating_u32())
        .filter(|&amount| amount < h.ty(value).element_bits())
}
