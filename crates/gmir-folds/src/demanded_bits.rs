//! Simplifies an expression by which of its bits are looked at, and which of those are known.
//!
//! The demand flows from a user down to its inputs. An input that has other users can only be passed over or
//! replaced by a constant. One that has none may be rebuilt, and then loses its flags, since the bits that
//! nobody demands may now break their promise. The driver remembers each value's demand, so the flow stops where it
//! brings nothing new.

mod instances;

use crate::byte_swap::or_to_byte_swap;
use crate::operands::{fits_word, is_undef};
use crate::routine::{Routine, require};
use gmir_builder::Request;
use gmir_combine::{CombinerHelper, Filter, FixedInt, Known, Shape, Word};
use gmir_ir::opcodes::*;
use gmir_ir::{InsertPoint, Inst, Int, Reg};
use smallvec::SmallVec;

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

/// Finds or builds a simpler value that agrees with `value` in the `demanded` bits of each lane.
///
/// The result may replace the one use of `value` that demands no more. That user's flags may no longer hold.
pub fn simplify_demanded_bits(h: &mut CombinerHelper<'_>, value: Reg, demanded: &Int) -> Option<Reg> {
    let fits = demanded.width() == h.ty(value).element_bits();
    fits.then(|| simplify(h, value, demanded.clone(), h.function().has_one_use(value)))?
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
        true => simplify(h, result, Word::all_ones(width), true),
        false => simplify(h, result, Int::all_ones(width), true),
    }?;
    require(h.replace(result, simpler))
}

fn simplify<I: FixedInt>(
    h: &mut CombinerHelper<'_>,
    value: Reg,
    demanded: I,
    may_rebuild: bool,
) -> Option<Reg> {
    let resume = h.insert_point();
    let simpler = match reduce(h, value, &demanded, may_rebuild) {
        (reg, true) => simplify_inputs(h, reg, demanded),
        (reg, false) => reg,
    };
    h.set_insert_point(resume);
    (simpler != value).then_some(simpler)
}

/// The simplest stand-in for `reg` that leaves its inputs as they are, and whether those may be simplified.
fn reduce<I: FixedInt>(
    h: &mut CombinerHelper<'_>,
    mut reg: Reg,
    demanded: &I,
    mut may_rebuild: bool,
) -> (Reg, bool) {
    let mut first_shared = None;
    while is_worth_asking(h, reg)
        && let Some(def) = h.function().def(reg)
    {
        let (ty, known) = (h.ty(reg), h.known::<I>(reg));
        if demanded.is_subset_of(&known.settled()) && ty.element().is_scalar() {
            return (h.constant(ty, known.ones().to_int()), false);
        }
        // This goes deeper than the driver looks for an undef that would be picked anew.
        if h.function().inputs(def).iter().any(|&input| is_undef(h, input)) {
            break;
        }
        match equivalent_input(h, def, demanded) {
            Some(input) if may_rebuild => {
                may_rebuild = h.function().has_one_use(input) && h.function().inputs(def).contains(&input);
                reg = input;
            }
            // What has other users stays, for each of them to pass over again.
            Some(input) if h.take_step() => {
                first_shared.get_or_insert(reg);
                reg = h.known_stand_in(reg, demanded).filter(|&known| known != reg).unwrap_or(input);
            }
            None if may_rebuild => {
                // Building where the old instruction stands moves no work into a loop.
                h.set_insert_point(InsertPoint::Before(def));
                return cheaper_operation(h, def, demanded).map_or((reg, true), |cheaper| (cheaper, false));
            }
            _ => break,
        }
    }
    first_shared.inspect(|&shared| h.remember_stand_in(shared, demanded, reg));
    (reg, false)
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
            (h.ty(whole).element_bits() == width && !is_undef(h, whole)).then_some(whole)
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
            (ignored >= back && !is_undef(h, source))
                .then(|| if goes_left { h.shl(source, distance) } else { h.lshr(source, distance) })
        }
        (G_OR, &[x, y]) if !demanded.is_all_ones() => or_to_byte_swap(h, x, y, &demanded.to_int()),
        _ => None,
    }
}

/// An instruction whose inputs are being simplified in turn. Each may rest on bits of the others as they are by then.
struct User<I> {
    inst: Inst,
    result: Reg,
    demanded: I,
    inputs: [Reg; 3],
    count: usize,
    position: usize,
    has_changed: bool,
}

impl<I: FixedInt> User<I> {
    #[inline]
    fn new(h: &CombinerHelper<'_>, result: Reg, demanded: I) -> Option<Self> {
        let inst = h.function().def(result)?;
        let (inputs, count) = match *h.function().inputs(inst) {
            [x] => ([x; 3], 1),
            [x, y] => ([x, y, y], 2),
            [x, y, z] => ([x, y, z], 3),
            _ => return None,
        };
        Some(Self { inst, result, demanded, inputs, count, position: 0, has_changed: false })
    }

    /// Goes on to an input of which fewer bits are demanded than before, and gives those.
    #[inline]
    fn next_demand(&mut self, h: &CombinerHelper<'_>) -> Option<(Reg, I)> {
        while let Some(&input) = self.inputs[..self.count].get(self.position) {
            if is_worth_asking(h, input)
                && let Some(wanted) = demand_on_input(h, self)
                && h.known_stand_in(input, &wanted) != Some(input)
            {
                return Some((input, wanted));
            }
            self.position += 1;
        }
        None
    }

    #[inline]
    fn set_input(&mut self, new: Reg) {
        self.has_changed |= core::mem::replace(&mut self.inputs[self.position], new) != new;
        self.position += 1;
    }

    #[cold]
    fn rebuild(&self, h: &mut CombinerHelper<'_>) -> Reg {
        let (data, ty) = (h.function()[self.inst], h.ty(self.result));
        h.set_insert_point(InsertPoint::Before(self.inst));
        h.build(Request::new(data.opcode(), &[ty], &self.inputs[..self.count]).attr(data.attr()))[0]
    }
}

/// `top`, rebuilt if anything below it can be simplified.
fn simplify_inputs<I: FixedInt>(h: &mut CombinerHelper<'_>, top: Reg, demanded: I) -> Reg {
    let fits = |h: &CombinerHelper<'_>, user: &User<I>| h.ty(user.inputs[0]).element_bits() <= I::MAX_BITS;
    let (mut user, mut above) = match User::new(h, top, demanded) {
        Some(user) if fits(h, &user) => (user, SmallVec::<[User<I>; 16]>::new()),
        Some(user) => return simplify_inputs(h, top, user.demanded.to_int()),
        None => return top,
    };
    loop {
        let Some((input, wanted)) = user.next_demand(h) else {
            let result = if user.has_changed { user.rebuild(h) } else { user.result };
            let Some(next) = above.pop() else { return result };
            if !user.has_changed {
                h.remember_stand_in(result, &user.demanded, result);
            }
            user = next;
            user.set_input(result);
            continue;
        };
        h.set_insert_point(InsertPoint::Before(user.inst));
        let (simpler, is_open) = reduce(h, input, &wanted, h.function().has_one_use(input));
        match (is_open && h.take_step()).then(|| User::new(h, simpler, wanted)).flatten() {
            Some(below) if fits(h, &below) => above.push(core::mem::replace(&mut user, below)),
            Some(below) => user.set_input(simplify_inputs(h, simpler, below.demanded.to_int())),
            None => user.set_input(simpler),
        }
    }
}

/// The bits of its current input that the demanded bits of `user` depend on, for the opcodes where that is few.
#[inline]
fn demand_on_input<I: FixedInt>(h: &CombinerHelper<'_>, user: &User<I>) -> Option<I> {
    let &User { inst, ref demanded, inputs, position, .. } = user;
    let (function, width) = (h.function(), demanded.width());
    let opcode = function.opcode(inst);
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
