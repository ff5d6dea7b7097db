//! Products, and their high halves.

use crate::operands::{is_constant, log2};
use gmir_combine::{CombinerHelper, rules};

rules! {
    pub(crate) Multiply;

    mul_zero:      (mul | umulh | smulh)(_, #0) => #0;
    mul_one:       mul(x, #1) => x;
    mul_minus_one: mul[nsw?](x, #-1) => neg[nsw?](x);
    /// x * 2^n = x << n. Read as signed, the top bit is not the power of two that the shift multiplies by.
    mul_by_pow2: mul[nuw?, nsw?](x, #c) if let Some(n) = log2(c) => shl[nuw?, nsw? if n + 1 < width](x, #n);
    mul_by_negated_pow2: mul(x, #c) if c.is_negative() && let Some(n) = log2(&-c) => neg(shl(x, #n));

    /// (x * a) * b = x * (a * b), where a shift is a product too.
    mul_constants: mul(one_use mul(x, #a), #b) => mul(x, #(a * b));
    mul_of_shl:    mul(one_use shl(x, #n), #c) => mul(x, #c.shl(n));
    shl_of_mul:    shl(one_use mul(x, #c), #n) => mul(x, #c.shl(n));
    mul_of_neg:    mul(one_use neg(x), #c) if c.is_negative() || is_short(h, width) => mul(x, #(-c));
    neg_of_mul:    neg(one_use mul(x, #c)) if c.is_negative() || is_short(h, width) => mul(x, #(-c));
    mul_of_negs:   mul(neg(x), neg(y)) => mul(x, y);
    /// ((x << a) * y) << b = (x * y) << (a + b)
    shl_across_mul: shl(one_use mul(one_use shl(x, #a), y), #b) if a + b < width => shl(mul(x, y), #(a + b));
    /// x * (1 << n) = x << n
    mul_by_shifted_one: mul(x, one_use shl(#1, n)) if !is_constant(h, x) => shl(x, n);
    /// x * z + y * z = (x + y) * z
    factor_out: (op: add | sub)(one_use mul(x, z), one_use mul(y, z)) if is_short(h, width)
        => mul(op(x, y), z);

    /// The high half of x * 2^n is what a shift by n pushes out.
    umulh_one:     umulh(_, #1) => #0;
    umulh_by_pow2: umulh(x, #c) if let Some(n) = log2(c) && n > 0 => lshr(x, #(width - n));
    smulh_by_pow2: smulh(x, #c) if let Some(n) = log2(c) && n + 1 < width => ashr(x, #(width - n.max(1)));
}

/// Whether a product has few parts. In a longer one the legalizer skips the parts that are zero, so filling those
/// with a sign or a carry would make it many times larger.
fn is_short(h: &CombinerHelper<'_>, width: u32) -> bool {
    width <= 2 * h.function().data_model().pointer_bits
}
