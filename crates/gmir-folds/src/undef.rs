//! Operations on undef. Each rule picks a value for it that makes the operation vanish.

use core::cmp::Ordering;
use gmir_combine::rules;

rules! {
    pub(crate) Undef;

    /// Front ends write this for zero, although anything would do.
    undef_cancels:     (xor | sub)(undef, undef) => #0;
    /// Some choice gives each possible result, or else divides by zero, which is undefined.
    undef_operand:     (add | sub | xor | udiv | sdiv | urem | srem)(_, undef) => undef;
    undef_minuend:     sub(undef, _) => undef;
    undef_truncated:   (trunc | bswap | bitreverse | fneg)(undef) => undef;
    undef_address:     (ptrtoint | inttoptr)(undef: T) if T.element_bits() >= width => undef;
    undef_integer:     (fptosi | fptoui)(undef) => undef;
    undef_anyext:      anyext(undef) => undef;
    /// Pick zero.
    undef_factor:      (and | mul | umulh | smulh)(_, undef) => #0;
    undef_dividend:    (udiv | sdiv | urem | srem)(undef, _) => #0;
    undef_shifted:     (shl | lshr | ashr | rotl | rotr)(undef, _) => #0;
    undef_amount:      (shl | lshr | ashr | rotl | rotr)(x, undef) => x;
    undef_extended:    (zext | sext | abs | ctpop)(undef) => #0;
    undef_sext_inreg:  sext_inreg(undef; _) => #0;
    undef_converted:   (sitofp | uitofp | fpext | fptrunc | fabs)(undef) => #0.0;
    undef_condition:   select(undef, _, f) => f;
    /// Pick all ones.
    undef_or:          or(_, undef) => #-1;
    /// Pick the other operand.
    undef_min_max:     (smin | smax | umin | umax)(x, undef) => x;
    undef_compared:    icmp(p, _, undef) => #(p.holds_for(Ordering::Equal));
    /// The other arm may be poison where the undef was picked, and an undef is not.
    undef_true_arm:    select(_, undef, f) => freeze(f);
    undef_false_arm:   select(_, t, undef) => freeze(t);
    /// Pick a NaN.
    undef_float:       (fadd | fsub | fmul | fdiv | frem)(_, undef) => #(f64::NAN);
    undef_first_float: (fsub | fdiv | frem)(undef, _) => #(f64::NAN);
    undef_unordered:   fcmp(p, _, undef) => #(p.holds_when_unordered());
}
