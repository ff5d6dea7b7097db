//! Proving rules. These tests need z3, and run with `--features prove`.

use super::narrowly_wrong::{Opaque, Right};
use crate::command_line::Sandbox;
use gmir::check::{Fault, RuleChecker, Solver, assert_rules_proved};
use gmir::combine::Rules;
use gmir::ir::{OpcodeInfo, TypeClass, meaning::Operation};
use gmir::opcodes::G_SHL;
use gmir::{CombinerHelper, Int, IntPredicate, Opcode, Reg, RuleSet, rules};
use insta::assert_snapshot;

static AND_NOT: OpcodeInfo = OpcodeInfo::new(Opcode::custom(0), "AND_NOT", "and_not")
    .typed(&[0], &[0, 0], &[TypeClass::Int])
    .meaning(and_not);

fn and_not(op: &Operation) {
    op.map(|[x, y]| x & !y);
}

fn is_shift(h: &CombinerHelper, x: Reg) -> bool {
    h.function().def_opcode(x) == G_SHL
}

fn subtract(h: &mut CombinerHelper, x: Reg, c: &Int) -> Reg {
    if c.is_zero() { x } else { h.add(x, -c) }
}

fn bypass(h: &mut CombinerHelper, root: gmir::Inst, x: Reg) -> bool {
    h.set_input(root, 0, x)
}

fn unless_shifted(b: &mut gmir::MachineIRBuilder, x: Reg) -> Option<Reg> {
    (b.function().def_opcode(x) != G_SHL).then_some(x)
}

/// Only a solver can find a constant for which this holds.
fn is_special(c: &Int) -> bool {
    c.width() == 32 && (c ^ c.lshr(7) ^ c.shl(9)).is(0x1234_5679)
}

fn check(rules: impl Rules, name: &str) -> Result<String, Fault> {
    let mut checker = RuleChecker::new().with_solver(Solver::start().unwrap().with_resource_limit(1_000_000));
    // The counts of tests say nothing of the proof.
    let verdict = checker.check(&RuleSet::new().with(rules), name)?.to_string();
    Ok(verdict.split_once("exhaustively; ").map_or(&*verdict, |parts| parts.1).into())
}

rules! {
    Provable;

    own_opcode:  AND_NOT(AND_NOT(x, #a), #b)                                             => AND_NOT(x, #(a | b));
    distribute:  add(mul(x, y), mul(x, z))                                               => mul(x, add(y, z));
    counted:     and(x: s32, #c) if let n = c.trailing_ones() && h.known_bits(x).leading_zeros() + n >= 32 => x;
    in_range:    icmp(ult, x: s32, #c) if h.here().range(x).unsigned_max().unsigned_cmp(c).is_lt() => #true;
    settled:     umin(x: s16, y) if h.here().compare(IntPredicate::Ule, x, y) == Some(true) => x;
    sign_copies: sext_inreg(x: s16; n) if h.sign_bits(x) > width - n                     => x;
    pays:        sub(x, x) if !is_shift(h, x)                                            => #0;
    inferred:    add(x: s64, #c) if c.to_u64() == Some((width - 64).into()) => x;
    literal:     mul(x: s64, shl(#1, #n)) if n < 40 => mul(x, #Int::new(width, 1 << n));
    routine:     sub(x, #c)                                                              => call subtract(x, c);
}

#[test]
fn guards_are_plain_rust() {
    assert_rules_proved(Provable);
    assert_rules_proved(Right);
}

rules! {
    Unprovable;

    looks_below: shl(lshr(x, #1), #1) if is_shift(h, x) && h.known_bits(x).trailing_zeros() > 0 || h.function().constant(x).is_some_and(Int::is_zero) => x;
    in_place:    add(add(x, #c), #d) if c.is_zero() => call bypass(root, x);
    by_builder:  sub(x, #0) => call unless_shifted(x);
    divides:     udiv(mul[nuw](x, y), y) => x;
}

#[test]
fn a_verdict_names_the_widths_or_what_kept_it_from_them() {
    assert_snapshot!(check(Provable, "own_opcode").unwrap(), @"proved at 1, 8, 16, 32, 64 and 128 bits");
    assert_snapshot!(check(Right, "in_bounds").unwrap(), @"proved at 64 bits");
    assert_snapshot!(check(Opaque, "opaque_page").unwrap(), @"12 instances right for every input; not proved, as it hands a constant to code that a proof cannot follow at width 64");
    assert_snapshot!(check(Unprovable, "looks_below").unwrap(), @"right for every constant at 1 bit; 12 instances right for every input; not proved, as it rests on condition 1 of its guard, which looks outside the pattern at width 8");
    for name in ["in_place", "by_builder"] {
        assert!(check(Unprovable, name).unwrap().contains("reaches outside the pattern"), "{name}");
    }
    assert!(check(Unprovable, "divides").unwrap().contains("; not proved, as the solver gave up at width "));
}

#[test]
#[should_panic(expected = "not proved, as it hands a constant to code that a proof cannot follow")]
fn a_demand_for_a_proof_is_not_met_by_tests() {
    assert_rules_proved(Opaque);
}

rules! {
    Subtle;

    one_input:    icmp(ne, xor(x: s64, lshr(x, #7)), #0x1234_5678_9abc) => #true;
    one_constant: add(x, #c) if c.is_zero() || is_special(c) => x;
    one_bound:    icmp(ult, x, #c)
        if let most = h.here().range(x).unsigned_max() && (most.unsigned_cmp(c).is_lt() || is_special(c) && most == *c) => #true;
    one_flag:     select(_, a @ add(x, #c), b @ sub(x, #(-c))) if is_special(c) || c.is_zero() => a;
}

#[test]
fn a_proof_finds_what_tests_miss() {
    let rules = RuleSet::new().with(Subtle);
    for name in ["one_input", "one_constant", "one_bound", "one_flag"] {
        assert!(RuleChecker::new().check(&rules, name).is_ok(), "{name}");
        assert!(matches!(check(Subtle, name), Err(Fault::Refuted { .. })), "{name}");
    }
}

#[test]
fn the_command_counts_what_it_has_proved() {
    let outcome = Sandbox::with_input("").run("rules --prove bool_select_to_logic sub_of_add");
    let verdicts = [
        "; 3 instances right for every input; not proved, as it is written by hand\n",
        "sub_of_add            proved at 1, 8, 16, 32, 64 and 128 bits\n",
        "2 checked, 0 failed; proved for every constant: 1 of 1 integer patterns and 0 of 0 float patterns; 1 written by hand\n",
    ];
    assert!(
        outcome.status == 0 && verdicts.iter().all(|verdict| outcome.stdout.contains(verdict)),
        "{outcome:?}"
    );
}
