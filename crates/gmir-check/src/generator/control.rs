//! The statements of a generated function: fragments, and branches and loops around them.

use super::composer::Composer;
use super::fragments::{Fragments, Theme};
use crate::hazards::straddle_loop;
use gmir_ir::llt::{S1, S8, S32, S64};
use gmir_ir::{Block, IntPredicate, Reg};

const MAX_NESTING: u32 = 2;
/// How many sources are asked for a fragment before a statement is left empty.
const TRIES: u32 = 8;
/// One fragment in this many is put across the edge of a loop.
const STRADDLING_ODDS: u32 = 8;

impl Composer<'_> {
    pub(super) fn statement(&mut self, fragments: &mut Fragments, nesting: u32) {
        match self.rng.u8(..20) {
            0 | 1 if nesting < MAX_NESTING => self.choice(fragments, nesting + 1),
            2 if nesting < MAX_NESTING => self.counted_loop(fragments, nesting + 1),
            _ => self.fragment(fragments),
        }
    }

    fn fragment(&mut self, fragments: &mut Fragments) {
        for _ in 0..TRIES {
            let theme = if self.one_in(8) { Theme::any(&mut self.rng) } else { self.theme };
            if let Some(fragment) = fragments.pick(theme, &mut self.rng) {
                if !self.one_in(STRADDLING_ODDS) {
                    return self.splice(fragment);
                }
                let mut straddling = fragment.clone();
                straddle_loop(&mut straddling, None, &mut self.rng);
                return self.splice(&straddling);
            }
        }
    }

    fn condition(&mut self) -> Reg {
        let ty = self.theme.ty().element();
        let condition = if self.one_in(3) {
            self.value(S1)
        } else {
            let [lhs, rhs] = [(); 2].map(|()| self.frozen_value(ty));
            self.b.icmp(IntPredicate::ALL[self.rng.usize(..IntPredicate::ALL.len())], lhs, rhs)
        };
        self.frozen(condition)
    }

    /// A triangle or a diamond, whose outputs leave through phis.
    fn choice(&mut self, fragments: &mut Fragments, nesting: u32) {
        let (condition, [first, second, join]) = (self.condition(), [(); 3].map(|()| self.b.append_block()));
        if self.one_in(8) {
            // A block may have more than one conditional branch.
            let earlier = self.condition();
            self.b.brcond(earlier, second);
        }
        self.b.branch(condition, first, second);
        let sides = [(first, true), (second, self.rng.bool())].map(|(block, has_statement)| {
            self.b.switch_to(block);
            self.side(fragments, nesting, has_statement, join)
        });
        self.b.switch_to(join);
        for (outputs, home) in &sides {
            for &output in outputs {
                let ty = self.b.ty(output);
                let phi = self.b.phi(ty);
                for &(_, from) in &sides {
                    let value = if from == *home { output } else { self.value_at_end(from, output) };
                    self.b.add_incoming(phi, value, from);
                }
                self.outputs.push(phi);
            }
        }
    }

    /// A value like `peer` that is computed at the end of `block`, from nothing that was defined after the branch.
    fn value_at_end(&mut self, block: Block, peer: Reg) -> Reg {
        let (resume, outputs) = (self.b.insert_point(), std::mem::take(&mut self.outputs));
        self.b.set_insert_point(self.b.function().before_terminators(block));
        let value = self.value(self.b.ty(peer));
        self.b.set_insert_point(resume);
        self.outputs = outputs;
        value
    }

    /// Gives the outputs of one way through a choice, and its last block.
    fn side(
        &mut self,
        fragments: &mut Fragments,
        nesting: u32,
        has_statement: bool,
        join: Block,
    ) -> (Vec<Reg>, Block) {
        let (visible, outer) = (self.values.len(), std::mem::take(&mut self.outputs));
        if has_statement {
            self.statement(fragments, nesting);
        }
        self.values.truncate(visible);
        let last = self.b.block();
        self.b.br(join);
        (std::mem::replace(&mut self.outputs, outer), last)
    }

    /// A loop of up to four rounds, each of which passes a value to the next.
    fn counted_loop(&mut self, fragments: &mut Fragments, nesting: u32) {
        let (counter_type, ty) = ([S8, S32, S64][self.rng.usize(..3)], self.theme.ty());
        let (limit, start) = (self.frozen_value(counter_type), self.value(ty));
        let (last_round, entry, body) = (self.b.and(limit, 3), self.b.block(), self.b.append_block());
        self.b.br(body);
        self.b.switch_to(body);
        let (counter, carried) = (self.b.phi(counter_type), self.b.phi(ty));
        self.b.add_incoming(counter, 0, entry);
        self.b.add_incoming(carried, start, entry);
        self.values.push(counter);
        self.output(carried);
        (0..self.rng.u32(1..=2)).for_each(|_| self.statement(fragments, nesting));

        let (next, value) = (self.b.add(counter, 1), self.value(ty));
        let again = self.b.icmp(IntPredicate::Ult, counter, last_round);
        let (latch, exit) = (self.b.block(), self.b.append_block());
        self.b.branch(again, body, exit);
        self.b.add_incoming(counter, next, latch);
        self.b.add_incoming(carried, value, latch);
        self.b.switch_to(exit);
    }
}
