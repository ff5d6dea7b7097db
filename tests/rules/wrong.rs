//! Rules that are wrong on purpose, each in its own way. The checker must refute them all, with no solver.

use gmir::check::{Fault, RuleChecker};
use gmir::combine::{Instances, Sampler, Shape};
use gmir::ir::TypeClass;
use gmir::llt::P0;
use gmir::opcodes::{G_LOAD, G_STORE};
use gmir::{CombinerHelper, Inst, Int, MemOperand, Reg, Rule, RuleSet, rules};

/// Forgets that the condition may have been widened to all ones.
fn extend(h: &mut CombinerHelper, condition: Reg, root: Inst) -> Option<Reg> {
    let ty = h.function().types(root)[0];
    (ty.element().is_scalar() && ty.lanes() == h.ty(condition).lanes())
        .then(|| h.zext_or_trunc(ty, condition))
}

/// Changes an operand in place, and forgets the flags that the old one justified.
fn bypass(h: &mut CombinerHelper, root: Inst, x: Reg) -> bool {
    h.set_input(root, 0, x)
}

rules! {
    Wrong;

    // Poison and undefined behaviour
    missing_freeze:       select(c, #1, f: s1)                       => or(c, f);
    dropped_freeze:       freeze(add(x, y))                          => add(x, y);
    undef_is_not_free:    and(_, u @ undef)                          => u;
    anyext_is_not_zext:   zext(x)                                    => anyext(x);
    speculated_division:  select(c, udiv(x, or(y, #1)), #0)          => select(c, udiv(x, y), #0);
    oversized_shift:      rotl(x, y: T) if T == ty                   => or(shl(x, y), lshr(x, sub(#width, y)));

    // Flags
    kept_nsw:             add[nsw?](add[nsw?](x, #c), #d)            => add[nsw?](x, #(c + d));
    kept_nuw:             sub[nuw?](x, #c)                           => add[nuw?](x, #-c);
    nsw_at_the_minimum:   mul[nsw?](x, #c) if c.is_power_of_two()    => shl[nsw?](x, #c.trailing_zeros());
    invented_exact:       udiv(x, #c) if c.is_power_of_two()         => lshr[exact](x, #c.trailing_zeros());
    missing_exact:        sdiv(x, #4)                                => ashr(x, #2);
    flags_left_in_place:  trunc(and(x, #c)) if c.trailing_ones() >= width => call bypass(root, x);

    // Guards and constants
    guard_off_by_one:     shl(shl(x, #a), #b) if a + b <= width      => shl(x, #(a + b));
    mask_off_by_one:      lshr(shl(x, #a), #a)                       => and(x, #Int::low_bits(width, width - a - 1));
    bound_wraps:          icmp(ule, x, #c)                           => icmp(ult, x, #(c + 1));
    wrong_known_bits:     sext(x) if !h.known_bits(x).is_negative() && !h.known_bits(x).is_unknown() => zext(x);
    one_bad_predicate:    select(icmp(ult | ule | slt, x, y), x, y)  => umin(x, y);
    one_bad_opcode:       (op: and | or | xor | add)(zext(x), zext(y)) => zext(op(x, y));
    wrong_carry:          usubo(#0, x)                               => (neg(x), #true);

    // Types
    only_at_one_bit:      smulh(x, #1)                               => ashr(x, #(width - 1));
    only_above_64_bits:   and(x, #c) if c.zext_or_trunc(64).is_zero() => #0;
    only_at_odd_widths:   rotl(x, y)                                 => rotl(x, and(y, #(width - 1)));
    only_for_vectors:     lshr(x, #a) if ty.bits() == 128 && a == 31 && width < 128 => ashr(x, #a);
    narrow_shift_amount:  rotl(x, y) if width.is_power_of_two()      => rotr(x, neg(y));
    wide_boolean:         select(c, #1, #0)                          => call extend(c, root);
    #[wide_booleans]
    wide_not:             not(icmp(p, x, y))                         => icmp(p.inverse(), x, y);

    // Floats
    sign_of_zero:         fadd(x, #0.0)                              => x;
    forgets_infinity:     fsub[nsz](x, x)                            => #0.0;
    forgets_nan:          not(fcmp(olt, x, y))                       => fcmp(oge, x, y);
    rounds_otherwise:     fadd(fadd(x, #c), #d)                      => fadd(x, fadd(#c, #d));
    fuses_without_leave:  fadd(fmul(x, y), z)                        => fma(x, y, z);
    wrong_algebra:        fadd[reassoc, nsz](fmul[reassoc, nsz](x, #c), x) => fmul(x, fsub(#c, #1.0));
}

/// Reuses an earlier load from the same address, whatever has been stored since.
struct LoadOverStore;

impl Rule for LoadOverStore {
    fn name(&self) -> &str {
        "load_over_store"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_LOAD)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = h.function();
        let is_same = |&other: &Inst| function.opcode(other) == G_LOAD && function.precedes(other, root);
        let earlier =
            function.users(function.inputs(root)[0]).find(is_same).map(|load| function.results(load)[0]);
        earlier.is_some_and(|loaded| h.replace_result(root, loaded))
    }

    fn instances(&self) -> Instances<'_> {
        Instances::Drawn(loads_around_a_store)
    }
}

/// Drops a store that a later one overwrites, although a load between them may read it.
struct StoreUnderLoad;

impl Rule for StoreUnderLoad {
    fn name(&self) -> &str {
        "store_under_load"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_STORE)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = h.function();
        let mut users = function.users(function.inputs(root)[1]);
        let is_overwritten =
            users.any(|other| function.opcode(other) == G_STORE && function.precedes(root, other));
        drop(users);
        is_overwritten && h.erase(root)
    }

    fn instances(&self) -> Instances<'_> {
        Instances::Drawn(|s| {
            let ty = s.any_type(TypeClass::Scalar);
            let (value, [address, other]) = (s.any_value(ty), [P0; 2].map(|ty| s.any_param(ty)));
            s.store(value, address, MemOperand::store(ty).aligned(1));
            s.load(ty, other, MemOperand::load(ty).aligned(1));
            s.store(value, address, MemOperand::store(ty).aligned(1));
        })
    }
}

fn loads_around_a_store(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Scalar);
    let (value, [address, other]) = (s.any_value(ty), [P0; 2].map(|ty| s.any_param(ty)));
    s.load(ty, address, MemOperand::load(ty).aligned(1));
    s.store(value, other, MemOperand::store(ty).aligned(1));
    s.load(ty, address, MemOperand::load(ty).aligned(1));
}

#[test]
fn every_wrong_rule_is_refuted() {
    let rules = RuleSet::new().with(Wrong).with(LoadOverStore).with(StoreUnderLoad);
    let outcomes = rules.iter().map(|rule| (rule.name(), RuleChecker::new().check(&rules, rule.name())));
    let survivors: Vec<_> = outcomes
        .filter(|(_, outcome)| !matches!(outcome, Err(Fault::Refuted { .. } | Fault::Rounds { .. })))
        .collect();
    assert!(survivors.is_empty(), "{survivors:#?}");
}
