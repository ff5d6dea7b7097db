//! Rules on the commonest opcodes that never fire on the samples. They are only ever timed.

use gmir::RuleSet;

/// Compiling 500 different rules would take a minute, and the index cannot tell a copy from another rule.
const COPIES: usize = 25;

gmir::rules! {
    Idle;

    add_magic:        add(x, #1000003)                      => add(x, #1);
    and_magic:        and(x, #0x5555)                       => and(x, #1);
    xor_magic:        xor(x, #77777)                        => not(x);
    mul_magic:        mul(x, #1000033)                      => neg(x);
    compare_magic:    icmp(eq, x, #99991)                   => icmp(eq, x, #0);
    add_products:     add(mul(x, y), mul(y, z))             => mul(y, add(x, z));
    add_quotient:     add(udiv(x, y), z)                    => add(x, z);
    sub_remainder:    sub(x, urem(x, y))                    => mul(udiv(x, y), y);
    or_shifts:        or(shl(x, #3), lshr(x, #61))          => rotl(x, #3);
    and_of_xors:      and(xor(x, y), xor(x, z))             => x;
    xor_of_count:     xor(ctlz(x), #63)                     => cttz(x);
    shift_of_swap:    lshr(bswap(x), #8)                    => x;
    shift_of_product: lshr(mul(x, #1000037), #5)            => x;
    compare_maximum:  icmp(ult, umax(x, y), x)              => #false;
    select_count:     select(c, ctpop(x), #0)               => x;
    select_sum:       select(icmp(eq, x, #12345), y, z)     => y;
    extend_reversed:  zext(bitreverse(x))                   => zext(x);
    extend_product:   sext(mul(x, #7001))                   => sext(x);
    truncate_rotated: trunc(rotr(x, #32))                   => trunc(x);
    offset_scaled:    ptr_add(p, mul(x, #4099))             => ptr_add(p, x);
}

pub(super) fn all() -> RuleSet {
    (0..COPIES).fold(RuleSet::new(), |set, _| set.with(Idle))
}
