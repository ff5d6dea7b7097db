//! The functions that the checker tries the rules for branches, blocks and phis on.

use alloc::vec::Vec;
use gmir_builder::Request;
use gmir_combine::Sampler;
use gmir_ir::llt::{S1, S8, S64};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, IntPredicate, Llt, Reg, TypeClass};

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

/// Branches on `condition`, and returns what shows which way was taken.
fn show_way(s: &mut dyn Sampler<'_>, condition: Reg, ways: [Reg; 2], join: Block) -> [(Reg, Block); 2] {
    let sides = [(); 2].map(|()| s.append_block());
    s.branch(condition, sides[0], sides[1]);
    [0, 1].map(|way| {
        s.switch_to(sides[way]);
        s.br(join);
        (ways[way], sides[way])
    })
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
                s.switch(index, &targets);
            }
            2..=4 => _ = s.br(targets[1]),
            choice => {
                let condition = if choice == 5 { s.any_constant(S1) } else { s.any_param(S1) };
                s.branch(condition, targets[0], targets[1]);
            }
        }
        s.switch_to(next);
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
    let amount = s.below(ty.bits());
    let wide = match s.below(4) {
        0 => s.lshr(x, amount),
        1 => s.ashr(x, amount),
        2 => s.xor(x, y),
        _ => x,
    };
    let (bit, constant) = (s.anyext_or_trunc(S1, wide), s.any_constant(S1));
    let other = s.anyext_or_trunc(S1, y);
    let other = s.pick(&[constant, other]);
    let condition = if s.below(2) == 0 { s.xor(bit, other) } else { bit };
    let (ways, join) = ([1, 2].map(|way| s.constant(S8, way)), s.append_block());
    let ways = show_way(s, condition, ways, join);
    observe_ways(s, join, &ways);
}

/// Two branches on one value. The second is reached by one or both ways of the first, perhaps through a phi.
pub(super) fn related_branches(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Scalar);
    let values = [s.any_value(ty), s.any_value(ty), s.any_constant(ty), s.any_constant(ty)];
    let (first, [side, second, join]) =
        (any_comparison(s, values[0], values[1]), [(); 3].map(|()| s.append_block()));
    let (if_true, if_false) = s.pick(&[(side, second), (second, side)]);
    s.branch(first, if_true, if_false);
    s.switch_to(side);
    let after_side = s.pick(&[second, join]);
    s.br(after_side);

    s.switch_to(second);
    let tested = if s.below(2) == 0 { merge(s, second, &values) } else { values[0] };
    let condition = if s.below(4) == 0 { first } else { any_comparison(s, tested, values[1]) };
    let ways = [s.pick(&[tested, values[2]]), s.pick(&[tested, values[3], values[1]])];
    let mut ways = show_way(s, condition, ways, join).to_vec();
    ways.extend((after_side == join).then_some((values[1], side)));
    observe_ways(s, join, &ways);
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
    let (if_true, if_false) = s.pick(&[(first, second), (second, first)]);
    s.branch(condition, if_true, if_false);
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
    phis[s.below(3) as usize..].iter().for_each(|&phi| s.observe(phi));
}
