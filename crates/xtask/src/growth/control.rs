//! Shapes with very many blocks, edges or phis.

use super::shapes::{Shape, Sketch, shapes};
use gmir::ir::MemFlags;
use gmir::llt::{S1, S64};
use gmir::{Block, IntPredicate, MemOperand, Reg};

pub(super) fn all() -> impl Iterator<Item = Shape> {
    shapes![
        block_chain,
        backward_block_chain,
        empty_diamonds,
        storing_diamonds,
        nested_conditions,
        wide_phi,
        wide_phi_never_taken,
        wide_phi_threaded,
        wide_phi_of_pairs,
        wide_phi_of_one_value,
        wide_switch,
        decided_switch,
        wide_empty_switch,
        many_phis,
        phi_cycle,
        loop_nest,
        phi_nest,
        many_loops,
        distant_overwrites,
        many_latches,
        tangled_loops,
        unreachable_blocks,
    ]
    .into_iter()
}

impl Sketch<'_> {
    /// Goes to `target` if `condition` holds, and else on to a new block. Gives the block that branches.
    fn leave_if(&mut self, condition: Reg, target: Block) -> Block {
        let (from, next) = (self.block(), self.append_block());
        self.branch(condition, target, next);
        self.switch_to(next);
        from
    }

    /// Goes on to a new block. Gives the one that was left.
    fn next_block(&mut self) -> Block {
        let (from, next) = (self.block(), self.append_block());
        self.br(next);
        self.switch_to(next);
        from
    }

    fn merge(&mut self, join: Block, ways: impl IntoIterator<Item = (Reg, Block)>) -> Reg {
        self.switch_to(join);
        let phi = self.phi(S64);
        ways.into_iter().for_each(|(value, from)| self.add_incoming(phi, value, from));
        phi
    }

    fn is_case(&mut self, value: Reg, case: u32) -> Reg {
        self.icmp(IntPredicate::Eq, value, 3 * case)
    }

    /// A row of exits to one block. `exit` builds one, and gives its value and the block that it comes from.
    fn ladder(&mut self, mut exit: impl FnMut(&mut Self, Block, u32) -> (Reg, Block)) -> Reg {
        let (join, mut ways) = (self.append_block(), Vec::new());
        self.grow((), |s, (), count| ways.push(exit(s, join, count)));
        ways.push((self.y, self.block()));
        self.br(join);
        self.merge(join, ways)
    }

    fn diamonds(&mut self, stores: bool) -> Reg {
        let y = self.y;
        self.grow(self.x, |s, last, count| {
            let (condition, [side, join]) = (s.is_case(last, count), [(); 2].map(|()| s.append_block()));
            let from = s.block();
            s.branch(condition, side, join);
            s.switch_to(side);
            let sum = s.add(last, y);
            if stores {
                s.store_at(sum, 8 * (count % 5));
            }
            s.br(join);
            s.merge(join, [(last, from), (sum, side)])
        })
    }

    fn switch_among(&mut self, mut case: impl FnMut(&mut Self, u32) -> Reg) -> Reg {
        let (entry, join, x, mut ways) = (self.block(), self.append_block(), self.x, Vec::new());
        self.grow((), |s, (), count| {
            let block = s.append_block();
            s.switch_to(block);
            ways.push((case(s, count), block));
            s.br(join);
        });
        self.switch_to(entry);
        self.switch(x, &ways.iter().map(|&(_, block)| block).collect::<Vec<_>>());
        self.merge(join, ways)
    }

    /// Opens a loop that carries a value, and gives its header and that phi.
    fn open_loop(&mut self, start: Reg) -> (Block, Reg) {
        let (from, header) = (self.next_block(), self.block());
        (header, self.merge(header, [(start, from)]))
    }

    fn close_loop(&mut self, (header, phi): (Block, Reg), value: Reg) -> Reg {
        let (x, y) = (self.x, self.y);
        let next = self.add(value, y);
        let again = self.icmp(IntPredicate::Ult, next, x);
        let latch = self.leave_if(again, header);
        self.add_incoming(phi, next, latch);
        next
    }
}

fn block_chain(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.grow(s.x, |s, last, _| {
        s.next_block();
        s.mul(last, y)
    })
}

/// Each block is laid out before the one that leads to it.
fn backward_block_chain(s: &mut Sketch) -> Reg {
    let (entry, y) = (s.block(), s.y);
    s.grow(s.x, |s, last, _| {
        let next = s.function_mut().insert_block_after(entry);
        s.br(next);
        s.switch_to(next);
        s.mul(last, y)
    })
}

fn empty_diamonds(s: &mut Sketch) -> Reg {
    s.diamonds(false)
}

fn storing_diamonds(s: &mut Sketch) -> Reg {
    s.diamonds(true)
}

fn nested_conditions(s: &mut Sketch) -> Reg {
    let (x, mut open) = (s.x, Vec::new());
    s.grow_leaving(3, (), |s, (), count| {
        let (is_outside, join) = (s.icmp(IntPredicate::Ult, x, count), s.append_block());
        open.push((s.leave_if(is_outside, join), join));
    });
    open.into_iter().rev().fold(s.y, |last, (from, join)| {
        let (product, inner) = (s.mul(last, x), s.block());
        s.br(join);
        s.merge(join, [(x, from), (product, inner)])
    })
}

fn wide_phi(s: &mut Sketch) -> Reg {
    let (mut last, y) = (s.x, s.y);
    s.ladder(|s, join, count| {
        last = s.mul(last, y);
        let condition = s.is_case(last, count);
        (last, s.leave_if(condition, join))
    })
}

/// The phi loses its inputs one at a time.
fn wide_phi_never_taken(s: &mut Sketch) -> Reg {
    s.ladder(|s, join, count| {
        let (never, value) = (s.constant(S1, 0), s.constant(S64, count));
        (value, s.leave_if(never, join))
    })
}

/// Each input comes through an empty block.
fn wide_phi_threaded(s: &mut Sketch) -> Reg {
    s.ladder(|s, join, count| {
        let (condition, value, detour) = (s.is_case(s.x, count), s.constant(S64, count), s.append_block());
        s.leave_if(condition, detour);
        s.elsewhere(gmir::ir::InsertPoint::End(detour), |b| b.br(join));
        (value, detour)
    })
}

/// Each input comes from a block that is joined with the one before it.
fn wide_phi_of_pairs(s: &mut Sketch) -> Reg {
    let (mut last, y) = (s.x, s.y);
    s.ladder(|s, join, count| {
        last = s.mul(last, y);
        s.next_block();
        let condition = s.is_case(last, count);
        (last, s.leave_if(condition, join))
    })
}

/// Its inputs turn out to be equal, one at a time.
fn wide_phi_of_one_value(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    s.ladder(|s, join, count| {
        let (condition, sum) = (s.is_case(x, count), s.add(y, count));
        (s.sub(sum, count), s.leave_if(condition, join))
    })
}

fn decided_switch(s: &mut Sketch) -> Reg {
    let entry = s.block();
    s.x = s.constant(S64, 7);
    let result = wide_switch(s);
    let shares = vec![1; s.function().successors(entry).len()];
    s.function_mut().set_probabilities(entry, &shares);
    result
}

fn wide_switch(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.switch_among(|s, count| s.mul(y, 2 * count + 11))
}

fn wide_empty_switch(s: &mut Sketch) -> Reg {
    s.switch_among(|s, _| s.y)
}

/// One loop whose phis pass their values along, through `step`.
fn phis_of_one_loop(s: &mut Sketch, later: usize, step: fn(&mut Sketch, Reg) -> Reg) -> Reg {
    let (x, entry) = (s.x, s.block());
    let (header, first) = s.open_loop(x);
    let mut phis = vec![first];
    s.grow_leaving(later, (), |s, (), _| phis.push(s.merge(header, [(x, entry)])));
    let values: Vec<_> = phis.iter().map(|&phi| step(s, phi)).collect();
    let last = s.close_loop((header, first), values[values.len() - 1]);
    phis[1..].iter().zip(values).for_each(|(&phi, value)| s.add_incoming(phi, value, header));
    last
}

fn many_phis(s: &mut Sketch) -> Reg {
    phis_of_one_loop(s, 1, |s, phi| s.mul(phi, phi))
}

fn phi_cycle(s: &mut Sketch) -> Reg {
    phis_of_one_loop(s, 0, |_, phi| phi)
}

fn loop_nest(s: &mut Sketch) -> Reg {
    let mut open = Vec::new();
    let inner = s.grow_leaving(4, s.x, |s, last, _| open.push_mut(s.open_loop(last)).1);
    open.into_iter().rev().fold(inner, |last, level| s.close_loop(level, last))
}

/// Nested loops that carry one value, which none of them changes.
fn phi_nest(s: &mut Sketch) -> Reg {
    let mut open = Vec::new();
    let inner = s.grow_leaving(5, s.x, |s, last, _| {
        let (from, phi) = (s.next_block(), s.phi(S64));
        s.add_incoming(phi, last, from);
        open.push((s.block(), phi));
        phi
    });
    for (header, phi) in open.into_iter().rev() {
        let (pointer, access) = (s.pointer, MemOperand::load(S64).with(MemFlags::VOLATILE));
        let polled = s.load(S64, pointer, access);
        let goes_on = s.icmp(IntPredicate::Ult, polled, inner);
        let latch = s.leave_if(goes_on, header);
        s.add_incoming(phi, inner, latch);
    }
    inner
}

fn many_loops(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, last, _| {
        let level = s.open_loop(last);
        s.close_loop(level, level.1)
    })
}

/// Each store is overwritten only after all the loops.
fn distant_overwrites(s: &mut Sketch) -> Reg {
    let (last, stores) = s.grow_leaving(3, (s.x, 0), |s, (last, _), count| {
        s.store_at(last, 8 * count);
        let level = s.open_loop(last);
        (s.close_loop(level, level.1), count + 1)
    });
    (0..stores).for_each(|count| s.store_at(last, 8 * count));
    last
}

fn many_latches(s: &mut Sketch) -> Reg {
    let level = s.open_loop(s.x);
    s.grow(level.1, |s, last, _| s.close_loop(level, last))
}

/// A row of blocks that can be entered at either end, and walked either way.
fn tangled_loops(s: &mut Sketch) -> Reg {
    let (x, y, end) = (s.x, s.y, s.append_block());
    let condition = s.icmp(IntPredicate::Ult, x, y);
    s.leave_if(condition, end);
    let mut step = |s: &mut Sketch, previous, count| {
        let (pointer, access) = (s.pointer, MemOperand::load(S64).with(MemFlags::VOLATILE));
        let polled = s.load(S64, pointer, access);
        let condition = s.is_case(polled, count);
        s.leave_if(condition, previous)
    };
    let last = s.grow(s.block(), &mut step);
    s.br(end);
    s.switch_to(end);
    step(s, last, 0);
    y
}

/// A long way to a join that is cut off at its start.
fn unreachable_blocks(s: &mut Sketch) -> Reg {
    let (x, mut last) = (s.x, s.y);
    s.ladder(|s, join, count| {
        last = s.mul(last, x);
        let condition = s.icmp(IntPredicate::Eq, if count == 0 { x } else { last }, x);
        (last, s.leave_if(condition, join))
    })
}
