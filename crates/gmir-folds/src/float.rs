//! Float identities that round as the original does. Some need a flag that rules out NaNs or signed zeros.

use crate::float_constants::{is_zero, narrowed, negated, quieted_nan, reciprocal};
use crate::operands::has;
use core::cmp::Ordering::{Greater, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::domain::FloatFormat;
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, Llt, Opcode};

rules! {
    pub(crate) FloatArithmetic;

    /// Only minus zero changes nothing, since -0 + 0 = 0.
    fadd_minus_zero: fadd(x, #-0.0) => x;
    fsub_zero:       fsub(x, #0.0) => x;
    fadd_any_zero:   (fadd | fsub)[nsz](x, #c) if is_zero(c) => x;
    fsub_from_minus_zero: fsub[fast?](#-0.0, x) => fneg[fast?](x);
    fsub_from_zero:       fsub[nsz](#0.0, x) => fneg[nsz](x);
    /// The other outcomes, of infinities, zeros and NaNs, are all NaNs.
    fsub_self: fsub[nnan](x, x) => #0.0;
    fdiv_self: fdiv[nnan](x, x) => #1.0;
    fmul_zero: fmul[nnan, nsz](_, #c) if is_zero(c) => #0.0;
    fdiv_of_zero: fdiv[nnan, nsz](#c, _) if is_zero(c) => #0.0;

    fmul_one:       (fmul | fdiv)(x, #1.0) => x;
    fmul_minus_one: (fmul | fdiv)[fast?](x, #-1.0) => fneg[fast?](x);
    fmul_two:       fmul[fast?](x, #2.0) => fadd[fast?](x, x);
    /// x / 2^n = x * 2^-n
    fdiv_by_pow2:   fdiv[fast?](x, #c) if let Some(r) = reciprocal(c, false) => fmul[fast?](x, #r);

    /// Where the product or the sum is exact, fusing makes no difference.
    fma_one:        fma[fast?](x, #1.0, y) => fadd[fast?](x, y);
    fma_minus_one:  fma[fast?](x, #-1.0, y) => fsub[fast?](y, x);
    fma_zero:       fma[nnan, nsz](_, #c, y) if is_zero(c) => y;
    fma_minus_zero: fma[fast?](x, y, #-0.0) => fmul[fast?](x, y);

    /// Negation is exact, so it moves through arithmetic freely.
    fadd_neg:      fadd[fast?](x, fneg(y)) => fsub[fast?](x, y);
    fsub_neg:      fsub[fast?](x, fneg(y)) => fadd[fast?](x, y);
    fmul_of_negs:  (op: fmul | fdiv)[fast?](fneg(x), fneg(y)) => op[fast?](x, y);
    fmul_of_neg:   (op: fmul | fdiv)[fast?](one_use fneg(x), #c) => op[fast?](x, #negated(c));
    fma_of_negs:   fma[fast?](fneg(x), fneg(y), z) => fma[fast?](x, y, z);
    fneg_of_fsub:  fneg(one_use fsub[nsz](x, y)) => fsub[nsz](y, x);
    square_of_abs: fmul[fast?](a @ fabs(x), a) => fmul[fast?](x, x);

    float_min_max_self: (fminnum | fmaxnum | fminimum | fmaximum | fminimumnum | fmaximumnum)(x, x) => x;
    passes_over_nan:    (fminnum | fmaxnum | fminimumnum | fmaximumnum)(x, #c) if quieted_nan(c).is_some() => x;
    passes_nan_on:      (fminimum | fmaximum)(_, #c) if let Some(nan) = quieted_nan(c) => #nan;
}

rules! {
    pub(crate) FloatSign;

    fneg_twice: fneg(fneg(x)) => x;
    /// What changes only the sign is lost on what then sets it.
    fabs_of_signed:       fabs((fneg | fabs)(x)) => fabs(x);
    fabs_of_copysign:     fabs(fcopysign(x, _)) => fabs(x);
    copysign_to_signed:   fcopysign((fneg | fabs)(x), y) => fcopysign(x, y);
    copysign_to_copysign: fcopysign(fcopysign(x, _), y) => fcopysign(x, y);

    copysign_from_self:     fcopysign(x, x) => x;
    copysign_from_positive: fcopysign(x, #c) if !c.is_negative() => fabs(x);
    copysign_from_negative: fcopysign(x, #c) if c.is_negative() => fneg(fabs(x));
    copysign_from_abs:      fcopysign(x, fabs(_)) => fabs(x);
    copysign_from_copysign: fcopysign(x, fcopysign(_, y: S)) if can_copy_sign(h, ty, S) => fcopysign(x, y);
    /// A conversion keeps the sign. That of a NaN is free, but other users would have to agree on it.
    copysign_from_converted: fcopysign(x, one_use (fpext | fptrunc)(y: S)) if can_copy_sign(h, ty, S)
        => fcopysign(x, y);
    narrow_copysign: fptrunc(one_use fcopysign(one_use fpext(x: T), y: S)): T if can_copy_sign(h, T, S)
        => fcopysign(x, y);
    narrow_sign_change: fptrunc(one_use (op: fneg | fabs)(one_use fpext(x: T))): T => op(x);

    /// Zeros compare equal and a NaN compares with nothing, so the select would get their signs wrong.
    select_to_fabs: select[nnan, nsz](fcmp(p, x, #c), x, fneg(x))
        if is_zero(c) && selects_greater(p) == Some(true) => fabs(x);
    select_to_fabs_inverted: select[nnan, nsz](fcmp(p, x, #c), fneg(x), x)
        if is_zero(c) && selects_greater(p) == Some(false) => fabs(x);
    select_to_negated_fabs: select[nnan, nsz](one_use fcmp(p, x, #c), x, fneg(x))
        if is_zero(c) && selects_greater(p) == Some(false) => fneg(fabs(x));
    select_to_negated_fabs_inverted: select[nnan, nsz](one_use fcmp(p, x, #c), fneg(x), x)
        if is_zero(c) && selects_greater(p) == Some(true) => fneg(fabs(x));
    /// The select's flag says nothing of the arm that it does not pick, so the comparison must rule out NaNs.
    select_to_fmin_fmax: select[nsz](one_use fcmp[nnan](p, x, y), x, y)
        if let Some(op) = extreme(p) && has(h, op, ty) && may_call_library(h) => {op}[nnan, nsz](x, y);
}

rules! {
    pub(crate) FloatConversion;

    /// Widening is exact. Rounding twice is not rounding once, so nothing here looks through an `fptrunc`.
    /// A NaN's payload is free in each conversion, so other users of one must not be left to disagree.
    fpext_twice:          fpext(one_use fpext(x)) => fpext(x);
    fptrunc_undoes:       fptrunc(one_use fpext(x)) => x;
    fptrunc_past_ext:     fptrunc(one_use fpext(x: T)) if width < T.element_bits() => fptrunc(x);
    fptrunc_short_of_ext: fptrunc(one_use fpext(x: T)) if width > T.element_bits() => fpext(x);

    round_integer: (fceil | ffloor | frint | fnearbyint | ftrunc | fround | froundeven)(
        x @ (fceil | ffloor | frint | fnearbyint | ftrunc | fround | froundeven | sitofp | uitofp)(_)
    ) => x;
    /// An integer comes back unchanged from a float that holds all its digits.
    signed_round_trip:   fptosi(sitofp(x: I): F) if holds_digits(F, I.element_bits() - 1) => sext_or_trunc(x);
    unsigned_round_trip: (fptosi | fptoui)(uitofp(x: I): F) if holds_digits(F, I.element_bits())
        => zext_or_trunc(x);

    fcmp_never:   fcmp(p, _, _) if p == FloatPredicate::False => #false;
    fcmp_always:  fcmp(p, _, _) if p == FloatPredicate::True => #true;
    fcmp_of_negs: fcmp(p, fneg(x), fneg(y)) => fcmp(p, y, x);
    fcmp_of_neg:  fcmp(p, one_use fneg(x), #c) => fcmp(p.swapped(), x, #negated(c));
    fcmp_of_exts: fcmp(p, fpext(x: T), fpext(y: T)) if has(h, G_FCMP, T) => fcmp(p, x, y);
    fcmp_of_ext:  fcmp(p, one_use fpext(x: T), #c)
        if let Some(narrow) = narrowed(c, T.element_bits()) && has(h, G_FCMP, T)
        => fcmp(p, x, #narrow);
}

/// llc's legalizer makes a minimum a call of `fmin` where the machine has none.
fn may_call_library(h: &CombinerHelper<'_>) -> bool {
    !h.function().settings().avoids_builtins
}

fn can_copy_sign(h: &CombinerHelper<'_>, to: Llt, from: Llt) -> bool {
    to == from || h.profitability().can_mix_sign_types(to, from)
}

/// Whether `p` holds for a greater first operand, if it does the opposite for a lesser one.
fn selects_greater(p: FloatPredicate) -> Option<bool> {
    (p.holds_for(Greater) != p.holds_for(Less)).then_some(p.holds_for(Greater))
}

fn extreme(p: FloatPredicate) -> Option<Opcode> {
    Some(if selects_greater(p)? { G_FMAXNUM } else { G_FMINNUM })
}

fn holds_digits(float: Llt, digits: u32) -> bool {
    FloatFormat::of_width(float.element_bits()).is_some_and(|format| digits <= format.fraction_bits + 1)
}
