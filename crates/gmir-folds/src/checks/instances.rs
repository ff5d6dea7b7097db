//! The functions that the checker tries the rules about checks on.

use gmir_builder::Request;
use gmir_combine::Sampler;
use gmir_ir::IntPredicate::{self, *};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Llt, Reg};

/// Few enough values for the checker to try them all, and for a loop to end.
const TYPES: [Llt; 3] = [Llt::scalar(2), Llt::scalar(3), Llt::scalar(4)];

type Check = fn(&mut dyn Sampler<'_>, Reg);

/// `value`, or something computed from it that may well be in order with it.
fn derived(s: &mut dyn Sampler<'_>, value: Reg, others: &[Reg]) -> Reg {
    let (ty, near) = (s.ty(value), s.pick(&[1, 1, 2, -1, -1, -2]));
    let other = if s.below(2) == 0 { s.constant(ty, near) } else { s.pick(others) };
    let opcode = match s.below(16) {
        0..=4 => return value,
        5..=9 => {
            let flags = s.any_flags(G_ADD);
            return s.flags(flags).add(value, near);
        }
        10 => {
            let is_less = s.icmp(Ult, value, other);
            return s.select(ty, is_less, value, other);
        }
        _ => s.pick(&[G_AND, G_OR, G_ADD, G_LSHR, G_SHL, G_MUL, G_UMIN, G_SMIN, G_UDIV, G_UREM, G_USUBSAT]),
    };
    s.build(Request::new(opcode, &[ty], &[value, other]))[0]
}

/// Whether something like `index` is not within something like one of `limits`.
fn is_outside(s: &mut dyn Sampler<'_>, index: Reg, limits: &[Reg], predicates: &[IntPredicate]) -> Reg {
    let (limit, narrow) = (s.pick(limits), s.ty(index));
    let mut sides =
        [derived(s, index, limits), if s.below(3) == 0 { derived(s, limit, limits) } else { limit }];
    if s.below(4) == 0 {
        let (wide, extension) = (Llt::scalar(narrow.bits() + 1), s.pick(&[G_ZEXT, G_ZEXT, G_SEXT]));
        sides = sides.map(|side| s.resize(extension, wide, side));
        let offset = s.below(3);
        sides[0] = s.add(sides[0], offset);
    }
    let predicate = s.pick(predicates);
    if s.below(4) == 0 {
        s.icmp(predicate.swapped(), sides[1], sides[0])
    } else {
        s.icmp(predicate, sides[0], sides[1])
    }
}

/// Checks of an index against a length, of which some imply others, and perhaps a loop that counts through it.
fn checks(s: &mut dyn Sampler<'_>, check: Check) {
    let ty = s.pick(&TYPES);
    let values = [s.any_param(ty), s.any_param(ty), s.any_value(ty), s.any_constant(ty)];
    let predicates = s.pick(&[&[Uge, Ugt][..], &[Uge, Ugt, Eq, Ne], &[Sge, Sgt], &[Uge, Sge, Slt, Ult]]);
    let check_index = |s: &mut dyn Sampler<'_>, index| {
        let limits = [values[1], values[1], values[1], values[2], values[3]];
        let fails = is_outside(s, index, &limits, predicates);
        check(s, fails);
    };
    for _ in 0..=s.below(3) {
        let index = s.pick(&[values[0], values[0], values[0], values[2], values[3]]);
        check_index(s, index);
    }
    if s.below(2) == 0 {
        return s.observe(values[0]);
    }
    let (zero, limit) = (s.constant(ty, 0), s.pick(&values[1..]));
    let (first, entry, [head, exit]) =
        (s.pick(&[zero, zero, values[0], limit]), s.block(), [(); 2].map(|()| s.append_block()));
    s.br(head);
    s.switch_to(head);
    let (counter, step, goes_on) =
        (s.phi(ty), s.pick(&[1, 1, 1, 2, -1]), s.pick(&[Ult, Ult, Ule, Ne, Slt, Ugt]));
    let tests_first = s.below(2) == 0;
    if tests_first {
        let (again, body) = (s.icmp(goes_on, counter, limit), s.append_block());
        s.branch(again, body, exit);
        s.switch_to(body);
    }
    check_index(s, counter);
    let flags = s.any_flags(G_ADD);
    let (next, latch) = (s.flags(flags).add(counter, step), s.block());
    if tests_first {
        s.br(head);
    } else {
        let again = s.icmp(goes_on, next, limit);
        s.branch(again, head, exit);
    }
    s.add_incoming(counter, first, entry);
    s.add_incoming(counter, next, latch);
    s.switch_to(exit);
    s.observe(counter);
}

fn by_guard(s: &mut dyn Sampler<'_>, fails: Reg) {
    let code = s.below(3);
    s.trap_if(fails, code);
}

fn by_branch(s: &mut dyn Sampler<'_>, fails: Reg) {
    let [failure, rest] = [(); 2].map(|()| s.append_block());
    s.branch(fails, failure, rest);
    s.switch_to(failure);
    s.trap_with(failure.as_u32());
    s.switch_to(rest);
}

pub(super) fn guards(s: &mut dyn Sampler<'_>) {
    checks(s, |s, fails| if s.below(4) == 0 { by_branch(s, fails) } else { by_guard(s, fails) });
}

pub(crate) fn bounds_checks(s: &mut dyn Sampler<'_>) {
    checks(s, |s, fails| if s.below(4) == 0 { by_guard(s, fails) } else { by_branch(s, fails) });
}

pub(super) fn division(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(gmir_ir::TypeClass::Scalar);
    let inputs = [s.any_value(ty), if s.below(2) == 0 { s.any_constant(ty) } else { s.any_value(ty) }];
    if s.below(2) == 0 {
        let (predicate, bound) = (s.pick(IntPredicate::ALL), s.any_constant(ty));
        let fails = s.icmp(predicate, inputs[1], bound);
        by_guard(s, fails);
    }
    let opcode = s.pick(&[G_CHECKED_SDIV, G_CHECKED_UDIV, G_CHECKED_SREM, G_CHECKED_UREM]);
    s.build(Request::new(opcode, &[ty], &inputs).attr(Attr::Imm(5)));
}
