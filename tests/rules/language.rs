//! Each construct of the language, with a near miss.

use gmir::check::assert_rules_hold;
use gmir::check::snapshot::{Snapshots, assert_unchanged, combined};
use gmir::ir::meaning::Operation;
use gmir::ir::{OpcodeInfo, Properties, TypeClass};
use gmir::opcodes::{G_AND, G_OR};
use gmir::{CombinerHelper, Int, Opcode, Reg, RuleSet, rules};
use insta::assert_snapshot;

#[test]
fn the_rules_of_these_tests_hold() {
    assert_rules_hold(RuleSet::new().with(Orders).with(Constants).with(Types).with(Results));
}

rules! {
    Orders;

    /// A doc comment.
    sub_of_add:    sub(add(x, y), y)                           => x;
    add_of_neg:    add(x, neg(y))                              => sub(x, y);
    select_to_min: select(one_use icmp(ult | ule, x, y), x, y) => umin(x, y);
    and_of_same:   and(c @ icmp(p, x, y), icmp(p, x, y))       => c;
    absorb:        (op: smin | smax | and | or)(m @ op(x, _), x) => m;
}

#[test]
fn operands_that_commute_match_in_either_order() {
    for sum in ["%x, %y", "%y, %x"] {
        assert_eq!(
            combined(Orders, &format!("%s:_(s8) = G_ADD {sum}\n%r:_(s8) = G_SUB %s, %y")),
            "G_RETURN %x(s8)"
        );
    }
    assert_snapshot!(combined(Orders, "%n:_(s8) = G_SUB 0, %y\n%r:_(s8) = G_ADD %n, %x"), @"%r:_(s8) = G_SUB %x, %y");
    assert_unchanged(Orders, "%s:_(s8) = G_ADD %x, %y\n%r:_(s8) = G_SUB %y, %s");
    assert_unchanged(Orders, "%s:_(s8) = G_ADD %x, %y\n%r:_(s8) = G_SUB %s, %z");
}

#[test]
fn a_comparison_matches_with_its_predicate_swapped() {
    let select = |compare| format!("%c:_(s1) = G_ICMP {compare}\n%r:_(s8) = G_SELECT %c, %x, %y");
    assert_snapshot!(combined(Orders, &select("intpred(ugt), %y(s8), %x")), @"%r:_(s8) = G_UMIN %x, %y");
    assert_unchanged(Orders, &select("intpred(ugt), %x(s8), %y"));
    assert_unchanged(Orders, &(select("intpred(ult), %x(s8), %y") + "\nG_RETURN %r, %c"));

    let both = |second| {
        format!(
            "%c:_(s1) = G_ICMP intpred(slt), %x(s8), %y\n%d:_(s1) = G_ICMP {second}\n%r:_(s1) = G_AND %c, %d"
        )
    };
    assert_snapshot!(combined(Orders, &both("intpred(sgt), %y, %x")), @"%c:_(s1) = G_ICMP intpred(slt), %x(s8), %y");
    assert_unchanged(Orders, &both("intpred(slt), %y, %x"));
}

#[test]
fn a_named_opcode_repeats() {
    assert_snapshot!(combined(Orders, "%m:_(s8) = G_SMAX %y, %x\n%r:_(s8) = G_SMAX %x, %m"), @"%m:_(s8) = G_SMAX %y, %x");
    assert_unchanged(Orders, "%m:_(s8) = G_SMIN %y, %x\n%r:_(s8) = G_SMAX %x, %m");
}

fn dual(opcode: Opcode) -> Opcode {
    if opcode == G_AND { G_OR } else { G_AND }
}

fn log2(value: &Int) -> Option<u32> {
    value.is_power_of_two().then(|| value.trailing_zeros())
}

rules! {
    Constants;

    mul_by_pow2:  mul[nuw?](x, #c) if let Some(k) = log2(c) && k > 0 => shl[nuw?](x, #k);
    add_of_add:   add[nuw?](add[nuw?](x, #c), #d)                    => add[nuw?](x, #(c + d));
    shl_of_shl:   shl(shl(x, #a), #b) if a + b < width               => shl(x, #(a + b));
    sign_of_ashr: lshr(ashr(x, _), #(width - 1))                     => lshr(x, #(width - 1));
    clear_low:    shl(lshr(x, #a), #a)                               => and(x, #!Int::low_bits(width, a));
    and_of_undef: and(_, undef)                                      => #0;
    de_morgan:    (op: and | or)(not(x), not(y))                     => not({dual(op)}(x, y));
    add_disjoint: add(x, y) if h.known_bits(x).is_disjoint(&h.known_bits(y)) => or[disjoint](x, y);
    double:       fmul[fast?](x, #2.0)                               => fadd[fast?](x, x);
    add_zero:     fadd[nsz](x, #0.0)                                 => x;
    sub_constant: fsub(x, #c)                                        => fadd(x, fneg(#c));
}

#[test]
fn constants_and_splats_are_bound_and_computed() {
    assert_snapshot!(combined(Constants, "%r:_(<2 x s8>) = G_MUL %x, 16"), @"%r:_(<2 x s8>) = G_SHL %x, 4(<2 x s8>)");
    assert_unchanged(Constants, "%r:_(s8) = G_MUL %x, 12");
    let sign = |amount| format!("%s:_(s8) = G_ASHR %x, %y\n%r:_(s8) = G_LSHR %s, {amount}(s64)");
    assert_snapshot!(combined(Constants, &sign(7)), @"%r:_(s8) = G_LSHR %x, 7(s64)");
    assert_unchanged(Constants, &sign(6));
}

#[test]
fn shift_amounts_are_numbers_whatever_their_types() {
    let shifts = |amount| format!("%s:_(s32) = G_SHL %x, 3(s8)\n%r:_(s32) = G_SHL %s, {amount}(s64)");
    assert_snapshot!(combined(Constants, &shifts(4)), @"%r:_(s32) = G_SHL %x, 7(s64)");
    assert_unchanged(Constants, &shifts(29));
    assert_unchanged(Constants, &shifts(-1));
    assert_snapshot!(combined(Constants, "%s:_(s8) = G_LSHR %x, 4\n%r:_(s8) = G_SHL %s, 4(s64)"), @"%r:_(s8) = G_AND %x, -16");
}

#[test]
fn flags_are_dropped_unless_named() {
    assert_snapshot!(combined(Constants, "%r:_(s8) = nuw nsw G_MUL %x, 4"), @"%r:_(s8) = nuw G_SHL %x, 2(s8)");
    let sums = |inner| format!("%s:_(s8) = {inner} G_ADD %x, 3\n%r:_(s8) = nuw G_ADD %s, 4");
    assert_snapshot!(combined(Constants, &sums("nuw")), @"%r:_(s8) = nuw G_ADD %x, 7");
    assert_snapshot!(combined(Constants, &sums("nsw")), @"%r:_(s8) = G_ADD %x, 7");
    assert_snapshot!(combined(Constants, "%s:_(s8) = G_SHL %x, 2\n%r:_(s8) = G_ADD %s, 3"), @"
    %s:_(s8) = G_SHL %x, 2(s8)
    %r:_(s8) = disjoint G_OR %s, 3
    ");
}

#[test]
fn floats_match_by_their_bits_in_any_format() {
    assert_snapshot!(combined(Constants, "%r:_(s16) = nnan arcp G_FMUL %x, 2.0"), @"%r:_(s16) = nnan arcp G_FADD %x, %x");
    assert_snapshot!(combined(Constants, "%r:_(s128) = nsz G_FADD %x, 0.0"), @"G_RETURN %x(s128)");
    assert_snapshot!(combined(Constants, "%r:_(s32) = G_FSUB %x, 1.5"), @"%r:_(s32) = G_FADD %x, -1.5");
    assert_unchanged(Constants, "%r:_(s32) = G_FADD %x, 0.0");
    assert_unchanged(Constants, "%r:_(s32) = nsz G_FADD %x, -0.0");
}

#[test]
fn undef_and_computed_opcodes() {
    assert_snapshot!(combined(Constants, "%u:_(s8) = G_IMPLICIT_DEF\n%r:_(s8) = G_AND %u, %x"), @"G_RETURN 0(s8)");
    assert_snapshot!(combined(Constants, "%a:_(s8) = G_XOR %x, -1\n%b:_(s8) = G_XOR %y, -1\n%r:_(s8) = G_OR %a, %b"), @"
    %0:_(s8) = G_AND %x, %y
    %r:_(s8) = G_XOR %0, -1
    ");
}

rules! {
    Types;

    narrow_logic:   (op: and | or | xor)(zext(x), zext(y))     => zext(op(x, y));
    trunc_of_sext:  trunc(sext(x))                             => sext_or_trunc(x);
    narrow_add:     trunc(add(zext(x: T), y)) if T == ty       => add(x, trunc(y));
    widen_product:  umulh(x: s8, y)                            => trunc(lshr(mul(zext(x): s16, zext(y)), #8));
    select_to_zext: select(c, #1, #0)                          => zext(c);
    select_to_or:   select(c, #1, f: s1)                       => or(c, freeze(f));
    not_of_compare: not(icmp(p, x, y))                         => icmp(p.inverse(), x, y);
    equal_xor:      icmp(p: eq | ne, xor(x, y), #0)            => icmp(p, x, y);
    always:         icmp(uge, _, #0)                           => #true;
    nested_inreg:   sext_inreg(sext_inreg(x; a); b)            => sext_inreg(x; a.min(b));
    #[wide_booleans]
    flip_compare:   xor(fcmp(p, x, y), #true)                  => fcmp(p.inverse(), x, y);
}

#[test]
fn a_result_is_typed_from_above_and_below() {
    let logic =
        |ty| format!("%a:_(s32) = G_ZEXT %x(s8)\n%b:_(s32) = G_ZEXT %y({ty})\n%r:_(s32) = G_OR %a, %b");
    assert_snapshot!(combined(Types, &logic("s8")), @"
    %0:_(s8) = G_OR %x, %y
    %r:_(s32) = G_ZEXT %0(s8)
    ");
    assert_unchanged(Types, &logic("s16"));
    assert_snapshot!(combined(Types, "%r:_(<2 x s8>) = G_UMULH %x, %y"), @"
    %0:_(<2 x s16>) = G_ZEXT %x(<2 x s8>)
    %1:_(<2 x s16>) = G_ZEXT %y(<2 x s8>)
    %2:_(<2 x s16>) = G_MUL %0, %1
    %3:_(<2 x s16>) = G_LSHR %2, 8(<2 x s16>)
    %r:_(<2 x s8>) = G_TRUNC %3(<2 x s16>)
    ");
    assert_unchanged(Types, "%r:_(s16) = G_UMULH %x, %y");
}

#[test]
fn a_resize_is_whatever_the_widths_need() {
    let resized = |ty| combined(Types, &format!("%w:_(s64) = G_SEXT %x(s16)\n%r:_({ty}) = G_TRUNC %w"));
    assert_snapshot!(resized("s8"), @"%r:_(s8) = G_TRUNC %x(s16)");
    assert_snapshot!(resized("s16"), @"G_RETURN %x(s16)");
    assert_snapshot!(resized("s32"), @"%r:_(s32) = G_SEXT %x(s16)");
}

#[test]
fn an_ill_typed_result_is_not_built() {
    assert_snapshot!(combined(Types, "%r:_(s32) = G_SELECT %c(s1), 1, 0"), @"%r:_(s32) = G_ZEXT %c(s1)");
    assert_unchanged(Types, "%r:_(p0) = G_SELECT %c(s1), 1, 0");
    assert_unchanged(Types, "%r:_(<2 x s8>) = G_SELECT %c(s1), 1, 0");
}

#[test]
fn a_wide_boolean_is_passed_on_but_not_read_as_a_number() {
    assert_unchanged(Types, "%r:_(s64) = G_SELECT %c(s32), 1, 0");
    let inverted = |ty| format!("%c:_({ty}) = G_ICMP intpred(eq), %x(s8), %y\n%r:_({ty}) = G_XOR %c, -1");
    assert_snapshot!(combined(Types, &inverted("s1")), @"%r:_(s1) = G_ICMP intpred(ne), %x(s8), %y");
    assert_unchanged(Types, &inverted("s32"));
    assert_snapshot!(
        combined(Types, "%d:_(s8) = G_XOR %x, %y\n%r:_(s32) = G_ICMP intpred(ne), %d, 0"),
        @"%r:_(s32) = G_ICMP intpred(ne), %x(s8), %y"
    );
    assert_snapshot!(combined(Types, "%r:_(s32) = G_ICMP intpred(uge), %x(s8), 0"), @"G_RETURN 1(s32)");
    assert_snapshot!(combined(Types, "%r:_(<2 x s8>) = G_ICMP intpred(uge), %x(<2 x s8>), 0"), @"G_RETURN -1(<2 x s8>)");
    assert_snapshot!(
        combined(Types, "%c:_(s32) = G_FCMP floatpred(olt), %x(s64), %y\n%r:_(s32) = G_XOR %c, 1"),
        @"%r:_(s32) = G_FCMP floatpred(uge), %x(s64), %y"
    );
}

#[test]
fn immediates_are_bound_and_computed() {
    assert_snapshot!(combined(Types, "%a:_(s32) = G_SEXT_INREG %x, 8\n%r:_(s32) = G_SEXT_INREG %a, 16"), @"%a:_(s32) = G_SEXT_INREG %x, 8");
}

fn nand(op: &Operation) {
    op.map(|[x, y]| !(x & y));
}

static NAND: OpcodeInfo = OpcodeInfo::new(Opcode::custom(0), "NAND", "nand")
    .typed(&[0], &[0, 0], &[TypeClass::Int])
    .with(Properties::COMMUTES)
    .meaning(nand);

fn mask_remainder(h: &mut CombinerHelper, x: Reg, divisor: &Int) -> Option<Reg> {
    divisor.is_power_of_two().then(|| h.and(x, divisor - 1))
}

rules! {
    Results;

    add_nothing:  uaddo(x, #0)          => (x, #false);
    carry_unused: uaddo(x, y)           => (add(x, y), _);
    no_carry_in:  uadde(x, y, #false)   => uaddo(x, y);
    borrow_out:   zext(usubo.1(x, y))   => zext(icmp(ult, x, y));
    remainder:    urem(x, #d)           => call mask_remainder(x, d);
    form_nand:    not(and(x, y))        => NAND(x, y);
    nand_of_not:  NAND(x, not(x))       => #-1;
}

#[test]
fn several_results_are_replaced_together() {
    assert_snapshot!(combined(Results, "%s:_(s8), %c:_(s1) = G_UADDO %x, 0"), @"G_RETURN %x(s8), 0(s1)");
    assert_snapshot!(combined(Results, "%s:_(s8), %c:_(s32) = G_UADDE %x, %y, 0"), @"%s:_(s8), %c:_(s32) = G_UADDO %x, %y");
    assert_snapshot!(combined(Results, "%s:_(s8), %c:_(s1) = G_UADDO %x, %y\nG_RETURN %s"), @"%s:_(s8) = G_ADD %x, %y");
    assert_unchanged(Results, "%s:_(s8), %c:_(s1) = G_UADDO %x, %y");
    assert_unchanged(Results, "%d:_(s1), %b:_(s1) = G_USUBO %x, %y\n%r:_(s8) = G_ZEXT %d");
    assert_snapshot!(combined(Results, "%d:_(s8), %b:_(s1) = G_USUBO %x, %y\n%r:_(s8) = G_ZEXT %b\nG_RETURN %r"), @"
    %0:_(s1) = G_ICMP intpred(ult), %x(s8), %y
    %r:_(s8) = G_ZEXT %0(s1)
    ");
}

#[test]
fn a_routine_may_decline() {
    assert_snapshot!(combined(Results, "%r:_(s8) = G_UREM %x, 8"), @"%r:_(s8) = G_AND %x, 7");
    assert_unchanged(Results, "%r:_(s8) = G_UREM %x, 7");
}

#[test]
fn a_users_opcode_is_built_and_matched_in_either_order() {
    assert_snapshot!(combined(Results, "%a:_(s8) = G_AND %x, %y\n%r:_(s8) = G_XOR %a, -1"), @"%r:_(s8) = NAND %x, %y");
    assert_snapshot!(Snapshots::new().with_opcodes([&NAND]).combined(Results, "%n:_(s8) = G_XOR %x, -1\n%r:_(s8) = NAND %n, %x"), @"G_RETURN -1(s8)");
}
