//! The functions that the checker tries the rules for branches, blocks and phis on.

use alloc::vec::Vec;
use gmir_builder::Request;
use gmir_combine::Sampler;
use gmir_ir::llt::{P0, S1, S8, S64};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Flags, InsertPoint, IntPredicate, Llt, MemFlags, MemOperand, Reg, TypeClass};

fn any_comparison(s: &mut dyn Sampler<'_>, lhs: Reg, other: Reg) -> Reg {
    let (predicate, ty) = (s.pick(IntPredicate::ALL), s.ty(lhs));
    let rhs = if s.below(3) == 0 { other } else { s.any_constant(ty) };
    if s.below(8) == 0 { s.icmp(predicate, rhs, lhs) } else { s.icmp(predicate, lhs, rhs) }
}

/// Moves to `block`, and gives it a phi that takes one of `values` from each predecessor.
fn merge(s: &mut dyn Sampler<'_>, block: Block, values: &[Reg]) -> Reg {
    s.switch_to(block);
    let ty = s.ty(values[0]);
    let phi = s.phi(ty);
    for from in s.function().predecessors(block).to_vec() {
        let value = s.pick(values);
        s.add_incoming(phi, value, from);
    }
    phi
}

/// A conditional branch, now and then with another before or after it.
fn fork(s: &mut dyn Sampler<'_>, condition: Reg, [if_true, if_false]: [Block; 2]) {
    let other = (s.below(8) == 0).then(|| (s.any_param(S1), s.pick(&[if_true, if_false])));
    let mut tests = Vec::from_iter(other);
    tests.insert(s.below(tests.len() as u32 + 1) as usize, (condition, if_true));
    tests.into_iter().for_each(|(condition, target)| _ = s.brcond(condition, target));
    s.br(if_false);
}

/// Branches on `condition`, and goes on to `join`: through a block on each way, or now and then directly.
fn part_and_meet(s: &mut dyn Sampler<'_>, condition: Reg, join: Block) {
    let ways = [(); 2].map(|()| if s.below(4) == 0 { join } else { s.append_block() });
    fork(s, condition, ways);
    for way in ways.into_iter().filter(|&way| way != join) {
        s.switch_to(way);
        s.br(join);
    }
}

/// Moves to `join`, and observes which way has led there.
fn observe_way(s: &mut dyn Sampler<'_>, join: Block) {
    let predecessors = s.function().predecessors(join).to_vec();
    let ways = (1..).zip(predecessors).map(|(number, from)| {
        let first_branch = s.function().terminators_reversed(from).last();
        first_branch.into_iter().for_each(|branch| s.set_insert_point(InsertPoint::Before(branch)));
        (s.constant(S8, number), from)
    });
    let ways: Vec<_> = ways.collect();
    observe_ways(s, join, &ways);
}

fn observe_ways(s: &mut dyn Sampler<'_>, join: Block, ways: &[(Reg, Block)]) {
    s.switch_to(join);
    let ty = s.ty(ways[0].0);
    let phi = s.phi(ty);
    ways.iter().for_each(|&(value, from)| s.add_incoming(phi, value, from));
    s.observe(phi);
}

/// A few blocks, many of them empty, that branch forward in every way.
pub(super) fn graph(s: &mut dyn Sampler<'_>) {
    let values = [s.any_value(S8), s.any_constant(S8), s.any_param(S8)];
    let blocks: Vec<Block> = (0..2 + s.below(4)).map(|_| s.append_block()).collect();
    for (position, &next) in blocks.iter().enumerate() {
        let targets = [next, s.pick(&blocks[position..]), s.pick(&blocks[position..])];
        match s.below(8) {
            0 if position > 0 => _ = s.unreachable(),
            1 => {
                let (index, constant) = (s.any_param(S64), s.below(3));
                let index = if s.below(2) == 0 { s.urem(index, 3) } else { s.constant(S64, constant) };
                let switch = s.switch(index, &targets);
                if s.below(3) == 0 {
                    let (is_outside, default) = (s.any_param(S1), s.pick(&blocks[position..]));
                    s.set_insert_point(InsertPoint::Before(switch));
                    s.brcond(is_outside, default);
                }
            }
            2..=4 => _ = s.br(targets[1]),
            choice => {
                let condition = if choice == 5 { s.any_constant(S1) } else { s.any_param(S1) };
                fork(s, condition, [targets[0], targets[1]]);
            }
        }
        s.switch_to(next);
        let mut label = *s.function().label(next);
        label.is_pinned = s.below(12) == 0;
        s.function_mut().set_label(next, label);
        if position + 1 == blocks.len() && !s.function().predecessors(next).is_empty() {
            let phi = merge(s, next, &values);
            s.observe(phi);
        }
    }
}

/// A branch on logic, a shift or a truncation.
pub(super) fn computed_condition(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Scalar);
    let [x, y] = [(); 2].map(|()| {
        let value = s.any_value(ty);
        if s.below(2) == 0 { s.and(value, 1) } else { value }
    });
    let amount = s.below(ty.bits() + 1);
    let wide = match s.below(4) {
        0 => s.lshr(x, amount),
        1 => s.ashr(x, amount),
        2 => s.xor(x, y),
        _ => x,
    };
    let boolean = s.pick(&[S1, S1, S1, S8]);
    let (bit, constant) = (s.anyext_or_trunc(boolean, wide), s.any_constant(boolean));
    let other = s.anyext_or_trunc(boolean, y);
    let other = s.pick(&[constant, other]);
    let (condition, join) = (if s.below(2) == 0 { s.xor(bit, other) } else { bit }, s.append_block());
    part_and_meet(s, condition, join);
    observe_way(s, join);
}

/// Two branches on one value. The second is reached by one or both ways of the first, perhaps through a phi.
pub(super) fn related_branches(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Scalar);
    let values = [s.any_value(ty), s.any_value(ty), s.any_constant(ty), s.any_constant(ty)];
    let (first, undef, [side, second, join]) =
        (any_comparison(s, values[0], values[1]), s.undef(ty), [(); 3].map(|()| s.append_block()));
    let ways = s.pick(&[[side, second], [second, side]]);
    fork(s, first, ways);
    s.switch_to(side);
    let after_side = s.pick(&[second, second, join]);
    if after_side == join && s.below(2) == 0 {
        let skips = s.any_param(S1);
        s.branch(skips, join, second);
    } else {
        s.br(after_side);
    }

    let carried = merge(s, second, &[values[1], values[2], undef]);
    let tested = if s.below(2) == 0 { merge(s, second, &values) } else { values[0] };
    let condition = if s.below(4) == 0 { first } else { any_comparison(s, tested, values[1]) };
    let other_test = (s.below(8) == 0).then(|| any_comparison(s, carried, values[1]));
    part_and_meet(s, condition, join);
    observe_way(s, join);
    if after_side == join {
        return;
    }
    other_test.into_iter().for_each(|test| s.observe(test));
    for _ in 0..s.below(3) {
        let merged = merge(s, join, &[tested, carried, carried]);
        s.observe(merged);
    }
    if s.below(4) == 0 {
        let later = s.pick(&[tested, condition]);
        s.observe(later);
    }
}

/// The same, or a branch on a phi of constants, whose predecessors may also reach its targets directly.
pub(super) fn known_ways(s: &mut dyn Sampler<'_>) {
    if s.below(3) != 0 {
        return related_branches(s);
    }
    let ([first, skips], outcomes) =
        ([(); 2].map(|()| s.any_param(S1)), [false, true].map(|holds| s.constant(S1, holds)));
    let [side, second, way, join] = [(); 4].map(|()| s.append_block());
    s.branch(first, side, second);
    s.switch_to(side);
    let other = s.pick(&[second, join]);
    s.branch(skips, other, second);
    let condition = merge(s, second, &outcomes);
    let ways = s.pick(&[[way, join], [join, way], [way, way]]);
    fork(s, condition, ways);
    s.switch_to(way);
    if s.below(2) == 0 {
        s.trap_if(condition, 1);
    }
    s.br(join);
    observe_way(s, join);
}

/// A branch round one or two short blocks, of which some must not run regardless.
pub(super) fn diamond(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Scalar);
    let (condition, values) = (s.any_value(S1), [s.any_value(ty), s.any_value(ty)]);
    let (head, join) = (s.block(), s.append_block());
    let ways = [0, 1].map(|way| {
        if way == 1 && s.below(2) == 0 {
            return (values[1], head);
        }
        let (side, opcode) = (s.append_block(), s.pick(&[COPY, G_ADD, G_SUB, G_SHL, G_XOR, G_UDIV]));
        s.switch_to(side);
        let request = Request::new(opcode, core::slice::from_ref(&ty), &values).flags(s.any_flags(opcode));
        let value = if opcode == COPY { values[way] } else { s.build(request)[0] };
        s.br(join);
        (value, side)
    });
    s.switch_to(head);
    let [first, second] = ways.map(|(_, from)| if from == head { join } else { from });
    let targets = s.pick(&[[first, second], [second, first]]);
    fork(s, condition, targets);
    observe_ways(s, join, &ways);
}

/// A short loop whose phis feed one another. Only some are seen after it.
pub(super) fn looping_phis(s: &mut dyn Sampler<'_>) {
    const COUNTER: Llt = Llt::scalar(2);
    let ty = s.any_type(TypeClass::Int);
    let starts = [s.any_value(ty), s.any_value(ty), s.undef(ty), s.any_constant(ty)];
    let (rounds, entry, [body, exit]) = (s.any_param(COUNTER), s.block(), [(); 2].map(|()| s.append_block()));
    s.br(body);
    s.switch_to(body);
    let (left, phis) = (s.phi(COUNTER), [(); 3].map(|()| s.phi(ty)));
    let (fewer, sum) = (s.sub(left, 1), s.add(phis[0], 1));
    s.add_incoming(left, rounds, entry);
    s.add_incoming(left, fewer, body);
    for phi in phis {
        let (start, next) = (s.pick(&starts), s.pick(&[phi, phis[1], sum, sum, starts[0], starts[2]]));
        s.add_incoming(phi, start, entry);
        s.add_incoming(phi, next, body);
    }
    let again = s.icmp(IntPredicate::Ne, left, 0);
    s.branch(again, body, exit);
    s.switch_to(exit);
    for _ in 0..=s.below(2) {
        phis[s.below(3) as usize..].iter().for_each(|&phi| s.observe(phi));
    }
}

/// A loop that computes and loads from what was there before it, and that may store, trap or leave early.
pub(super) fn invariants(s: &mut dyn Sampler<'_>) {
    const COUNTER: Llt = Llt::scalar(2);
    let (mut values, rounds) = (Vec::from([s.any_value(S8), s.any_value(S8)]), s.any_param(COUNTER));
    let mut pointers = [s.any_param(P0), if s.below(3) == 0 { s.alloca(2, 1) } else { s.any_param(P0) }];
    let [header, exit] = [(); 2].map(|()| s.append_block());
    if s.below(3) == 0 {
        // The address is poison whenever the loop is skipped.
        let skips = s.any_param(S1);
        let wide = s.zext(S64, skips);
        let offset = s.flags(Flags::EXACT).lshr(wide, 1);
        pointers[0] = s.ptr_add(pointers[0], offset);
        s.branch(skips, exit, header);
    } else if s.below(4) == 0 {
        let (condition, ways) = (s.any_param(S1), [(); 2].map(|()| s.append_block()));
        s.branch(condition, ways[0], ways[1]);
        for way in ways {
            s.switch_to(way);
            s.br(header);
        }
    } else {
        s.br(header);
    }
    s.switch_to(header);
    let (left, entries) = (s.phi(COUNTER), s.function().predecessors(header).to_vec());
    for _ in 0..2 + s.below(4) {
        let ([x, y], base, offset) = ([(); 2].map(|()| s.pick(&values)), s.pick(&pointers), s.below(2));
        let address = if offset == 0 { base } else { s.ptr_add(base, offset) };
        match s.below(12) {
            0 => _ = s.store(x, address, MemOperand::store(S8)),
            1 | 2 => {
                let fails = s.icmp(IntPredicate::Eq, y, 0);
                if s.below(2) == 0 {
                    let rest = s.append_block();
                    s.branch(fails, exit, rest);
                    s.switch_to(rest);
                } else {
                    s.trap_if(fails, 1);
                }
            }
            3..=6 => {
                let flags = s.pick(&[
                    MemFlags::empty(),
                    MemFlags::DEREFERENCEABLE,
                    MemFlags::INVARIANT,
                    MemFlags::VOLATILE,
                ]);
                values.push(s.load(S8, address, MemOperand::load(S8).with(flags)));
            }
            _ => {
                let opcode = s.pick(&[G_MUL, G_ADD, G_UDIV, G_SREM, G_SHL]);
                values.push(s.build(Request::new(opcode, &[S8], &[x, y]))[0]);
            }
        }
    }
    let (step, result) = (s.zext(S8, left), s.any_param(P0));
    let total = values.iter().fold(step, |total, &value| s.xor(total, value));
    s.store(total, result, MemOperand::store(S8));
    let (next, latch) = (s.sub(left, 1), s.block());
    entries.into_iter().for_each(|entry| s.add_incoming(left, rounds, entry));
    s.add_incoming(left, next, latch);
    let again = s.icmp(IntPredicate::Ne, left, 0);
    s.branch(again, header, exit);
    s.switch_to(exit);
    s.observe(rounds);
}
