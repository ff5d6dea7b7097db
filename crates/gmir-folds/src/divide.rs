//! Quotients and remainders. One by a constant becomes a product, where the machine has that.

mod cancel;
mod factors;
mod reciprocal;

pub(crate) use cancel::Cancel;
pub(crate) use factors::CANCEL_FACTOR;

use crate::operands::log2;
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Goal, Inst, Int, IntPredicate, Llt, Opcode, Reg};
use reciprocal::Reciprocal;
pub(crate) use reciprocal::modular_inverse;

rules! {
    pub(crate) Divide;

    div_one:        (udiv | sdiv)(x, #1) => x;
    rem_one:        (urem | srem)(_, #1) => #0;
    sdiv_minus_one: sdiv(x, #-1) => neg(x);
    srem_minus_one: srem(_, #-1) => #0;
    /// These need not hold for a divisor of zero, which is undefined.
    div_of_zero:    (udiv | sdiv | urem | srem)(#0, _) => #0;
    div_self:       (udiv | sdiv)(x, x) => #1;
    rem_self:       (urem | srem)(x, x) => #0;

    udiv_of_less: udiv(x, y) if h.compare_bits(IntPredicate::Ult, x, y) == Some(true) => #0;
    urem_of_less: urem(x, y) if h.compare_bits(IntPredicate::Ult, x, y) == Some(true) => x;
    sdiv_of_non_negative: sdiv[exact?](x, y) if h.is_non_negative(x) && h.is_non_negative(y)
        => udiv[exact?](x, y);
    srem_of_non_negative: srem(x, y) if h.is_non_negative(x) && h.is_non_negative(y) => urem(x, y);

    /// x / 2^n = x >> n
    udiv_by_pow2: udiv[exact?](x, #c) if let Some(n) = log2(c) => lshr[exact?](x, #n);
    udiv_by_shifted_pow2: udiv(x, shl(#c, y: A)) if c.is_power_of_two() && A.element_bits() > width.ilog2()
        => lshr(x, add(y, #c.trailing_zeros()));
    /// x % 2^n = x & (2^n - 1)
    urem_by_pow2:         urem(x, #c) if c.is_power_of_two() => and(x, #(c - 1));
    urem_by_shifted_pow2: urem(x, d @ (shl | lshr)(#c, _)) if c.is_power_of_two() => and(x, add(d, #-1));

    /// A divisor of at least half the range goes into a value once at most.
    udiv_by_huge: udiv(x, #c) if c.is_negative() => zext_or_trunc(icmp(uge, x, #c));
    sdiv_by_min:  sdiv(x, #c) if c.is_signed_min() => zext_or_trunc(icmp(eq, x, #c));

    /// Without a remainder, multiplying by the inverse of the divisor's odd part undoes that part.
    udiv_exact: udiv[exact](x, #c) if !c.is_zero() && can_multiply(h, c, 2) && is_final(h, root)
        && let n = c.trailing_zeros()
        => mul(lshr[exact](x, #n), #modular_inverse(&c.lshr(n)));
    sdiv_exact: sdiv[exact](x, #c) if !c.is_zero() && can_multiply(h, &c.abs(), 2) && is_final(h, root)
        && let n = c.trailing_zeros()
        => mul(ashr[exact](x, #n), #modular_inverse(&c.ashr(n)));

    udiv_by_constant: udiv(x, #c) if can_multiply(h, c, 1) && is_final(h, root) => call udiv_by_constant(x, c);
    sdiv_by_constant: sdiv(x, #c) if can_replace_signed(h, c, ty) && is_final(h, root) => call sdiv_by_constant(x, c);
    /// x % d = x - x / d * d, and the sign of d makes no difference.
    urem_by_constant: urem(x, #c) if !c.is_zero() && can_multiply(h, c, 1) && is_final(h, root)
        => sub(x, mul(udiv(x, #c), #c));
    srem_by_constant: srem(x, #c) if !c.is_zero() && !c.is_all_ones() && can_replace_signed(h, c, ty) && is_final(h, root)
        => sub(x, mul(sdiv(x, #c.abs()), #c.abs()));

    /// Between one register and two, the library divides at the wider type. llc does not widen a division that far.
    widen_unsigned_division: (op: udiv | urem)(x, c @ #_) if let Some(wide) = double_word(h, ty) => trunc(op(zext(x): {wide}, zext(c)));
    widen_signed_division:   (op: sdiv | srem)(x, c @ #_) if let Some(wide) = double_word(h, ty) => trunc(op(sext(x): {wide}, sext(c)));

    udivrem_by_constant: udivrem(x, #c) if !c.is_zero() && can_multiply(h, c, 1) => (udiv(x, #c), urem(x, #c));
    sdivrem_by_constant: sdivrem(x, #c) if !c.is_zero() && can_replace_signed(h, c, ty)
        => (sdiv(x, #c), srem(x, #c));
    udivrem_quotient:    udivrem(x, y) => (udiv(x, y), _);
    sdivrem_quotient:    sdivrem(x, y) => (sdiv(x, y), _);
    udivrem_remainder:   udivrem(x, y) => (_, urem(x, y));
    sdivrem_remainder:   sdivrem(x, y) => (_, srem(x, y));
}

/// Whether a division by `magnitude` may become a product, of a value that fills at most so many `registers`.
///
/// A division is a call or a short loop at any width, but a product grows with the square of the width, and
/// is itself a call on a machine with no multiplier. A power of two needs only shifts.
fn can_multiply(h: &CombinerHelper<'_>, magnitude: &Int, registers: u32) -> bool {
    let (width, register_bits) = (magnitude.width(), h.function().data_model().pointer_bits);
    magnitude.is_power_of_two()
        || width <= registers * register_bits
            && h.function().settings().goal != Goal::Size
            && h.profitability().has_operation(G_MUL, Llt::scalar(register_bits))
}

/// Whether the rules at the user of a division have had their turn, since they would not know its expansion.
fn is_final(h: &CombinerHelper<'_>, division: Inst) -> bool {
    let function = h.function();
    let may_fold = |user| {
        matches!(function.opcode(user), G_ICMP | G_UDIV | G_SDIV | G_UREM | G_SREM | G_MUL | G_ADD | G_SELECT)
    };
    let is_final = h.is_sweep_over() || !function.users(function.results(division)[0]).take(2).any(may_fold);
    if !is_final {
        h.retry_later();
    }
    is_final
}

/// The type of two registers, if a `ty` needs both and does not fill them.
fn double_word(h: &CombinerHelper<'_>, ty: Llt) -> Option<Llt> {
    let register_bits = h.function().data_model().pointer_bits;
    (ty.is_scalar() && (register_bits + 1..2 * register_bits).contains(&ty.bits()))
        .then(|| Llt::scalar(2 * register_bits))
}

/// Even by a power of two, a signed quotient takes more instructions than a machine's own division.
fn can_replace_signed(h: &CombinerHelper<'_>, divisor: &Int, ty: Llt) -> bool {
    let is_one_instruction = ty.is_scalar()
        && ty.bits() <= h.function().data_model().pointer_bits
        && h.profitability().has_operation(G_SDIV, ty);
    can_multiply(h, &divisor.abs(), 1) && !(is_one_instruction && h.function().settings().goal == Goal::Size)
}

/// Builds the unsigned quotient of `x` and `divisor` without a division.
///
/// Builds nothing if the divisor is zero, or has another width than the lanes of `x`.
pub fn udiv_by_constant(h: &mut CombinerHelper<'_>, x: Reg, divisor: &Int) -> Option<Reg> {
    if divisor.is_zero() || divisor.width() != h.ty(x).element_bits() {
        return None;
    }
    if let Some(shift) = log2(divisor) {
        return Some(h.lshr(x, shift));
    }
    let largest = h.known_bits(x).unsigned_max();
    if let Some(reciprocal) = Reciprocal::find(divisor, &largest) {
        return Some(multiply_unsigned(h, x, &reciprocal));
    }
    // Dividing out the factors of two first leaves a smaller dividend, which needs less precision.
    let twos = divisor.trailing_zeros();
    if let Some(reciprocal) = Reciprocal::find(&divisor.lshr(twos), &largest.lshr(twos)) {
        let x = h.lshr(x, twos);
        return Some(multiply_unsigned(h, x, &reciprocal));
    }
    let Reciprocal { multiplier, shift } = Reciprocal::without_top_bit(divisor);
    if let Some(wide) = product_type(h, G_UMULH, h.ty(x), 1) {
        let whole = Reciprocal { multiplier: multiplier.concat(&Int::one(1)), shift };
        return Some(multiply_widened(h, G_ZEXT, wide, x, &whole));
    }
    // The missing top bit stands for adding `x`. Halving that sum first keeps it from overflowing.
    let high = multiply_unsigned(h, x, &Reciprocal { multiplier, shift: 0 });
    let gap = h.flags(Flags::NUW).sub(x, high);
    let half_gap = h.lshr(gap, 1);
    let mean = h.add(half_gap, high);
    Some(h.lshr(mean, shift - 1))
}

/// Builds the signed quotient of `x` and `divisor` without a division.
///
/// Builds nothing if the divisor is zero, or has another width than the lanes of `x`.
pub fn sdiv_by_constant(h: &mut CombinerHelper<'_>, x: Reg, divisor: &Int) -> Option<Reg> {
    let (width, magnitude) = (h.ty(x).element_bits(), divisor.abs());
    if divisor.is_zero() || divisor.width() != width {
        return None;
    }
    if let Some(shift) = log2(&magnitude) {
        let quotient = if shift == 0 { x } else { shift_toward_zero(h, x, shift) };
        return Some(if divisor.is_negative() { h.neg(quotient) } else { quotient });
    }
    // The product rounds down, which for a negative dividend is one too low.
    let floor = multiply_signed(h, x, &Reciprocal::find(&magnitude, &Int::signed_max(width))?);
    Some(if divisor.is_negative() {
        let sign = h.ashr(x, width - 1);
        h.sub(sign, floor)
    } else {
        let is_negative = h.lshr(x, width - 1);
        h.add(floor, is_negative)
    })
}

/// A shift rounds down, so a negative value is first raised by all that the shift drops.
fn shift_toward_zero(h: &mut CombinerHelper<'_>, x: Reg, shift: u32) -> Reg {
    let width = h.ty(x).element_bits();
    let sign = h.ashr(x, width - 1);
    let bias = h.lshr(sign, width - shift);
    let biased = h.add(x, bias);
    h.ashr(biased, shift)
}

fn multiply_unsigned(h: &mut CombinerHelper<'_>, x: Reg, reciprocal: &Reciprocal) -> Reg {
    if let Some(wide) = product_type(h, G_UMULH, h.ty(x), 0) {
        return multiply_widened(h, G_ZEXT, wide, x, reciprocal);
    }
    let high = h.umulh(x, &reciprocal.multiplier);
    h.lshr(high, reciprocal.shift)
}

fn multiply_signed(h: &mut CombinerHelper<'_>, x: Reg, reciprocal: &Reciprocal) -> Reg {
    if let Some(wide) = product_type(h, G_SMULH, h.ty(x), 0) {
        return multiply_widened(h, G_SEXT, wide, x, reciprocal);
    }
    let (ty, target) = (h.ty(x), h.profitability());
    if !target.has_operation(G_SMULH, ty) && target.has_operation(G_UMULH, ty) {
        // Reading a negative value as unsigned adds the multiplier to the high half.
        let (high, sign) = (h.umulh(x, &reciprocal.multiplier), h.ashr(x, ty.element_bits() - 1));
        let excess = h.and(sign, &reciprocal.multiplier);
        let high = h.sub(high, excess);
        return h.ashr(high, reciprocal.shift);
    }
    let high = h.smulh(x, &reciprocal.multiplier);
    // A multiplier with its top bit set is read as 2^width too little.
    let high = if reciprocal.multiplier.is_negative() { h.add(high, x) } else { high };
    h.ashr(high, reciprocal.shift)
}

/// The type for a whole product, if the target would rather compute that than its high half.
fn product_type(h: &CombinerHelper<'_>, high_half: Opcode, ty: Llt, spare_bits: u32) -> Option<Llt> {
    let (target, register_bits) = (h.profitability(), h.function().data_model().pointer_bits);
    let doubled =
        core::iter::successors(Some((2 * ty.bits() + spare_bits).next_power_of_two()), |bits| Some(2 * bits));
    let mut types = doubled.take_while(|&bits| bits <= register_bits).map(Llt::scalar);
    types.find(|&wide| {
        ty.is_scalar() && !target.has_operation(high_half, ty) && target.has_operation(G_MUL, wide)
    })
}

fn multiply_widened(
    h: &mut CombinerHelper<'_>,
    extension: Opcode,
    wide: Llt,
    x: Reg,
    by: &Reciprocal,
) -> Reg {
    let (ty, extended) = (h.ty(x), h.resize(extension, wide, x));
    let product = h.mul(extended, by.multiplier.zext_or_trunc(wide.bits()));
    let shift = ty.bits() + by.shift;
    let quotient = if extension == G_SEXT { h.ashr(product, shift) } else { h.lshr(product, shift) };
    h.trunc(ty, quotient)
}
