//! Finding a variable's value at the top of each block in which it is live.
//!
//! Each such block is first taken to need a phi. One whose inputs are only itself and one other value gives way to that
//! value, until no more do.

use super::{NO_ACCESS, Variables};
use crate::MachineIRBuilder;
use alloc::vec::Vec;
use gmir_ir::opcodes::G_PHI;
use gmir_ir::{Attr, Block, EntityRef, EntitySet, Flags, Function, Reg};

/// Only loops that nest very deeply need more, and a phi that is left over is still right.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
enum Value {
    #[default]
    Zero,
    Reg(Reg),
    /// Whatever the variable holds at the top of this block.
    Top(Block),
}

/// What is known of a block, for the variable that is being placed.
#[derive(Clone, Copy, Default)]
struct State {
    /// The value at its end, if the block sets one.
    set: Option<Reg>,
    /// The value at its top, if the variable is live there.
    top: Option<Value>,
    /// The register for that value, if it has been read there or needs a phi.
    reg: Option<Reg>,
}

#[derive(Default)]
pub(crate) struct Placer {
    states: Vec<State>,
    /// The blocks whose states are not the default.
    touched: Vec<Block>,
    /// The blocks at whose tops the variable is live, each before its predecessors unless they were found first.
    live: Vec<Block>,
    joins: Vec<Block>,
    /// The blocks that control can come to. At the top of any other, each variable is zero.
    reached: EntitySet<Block>,
    /// For each register that stood for a value, that value.
    replacements: Vec<Option<Reg>>,
    replaced: Vec<Reg>,
}

impl Placer {
    fn at_end(&self, block: Block) -> Value {
        self.states[block.index()].set.map_or(Value::Top(block), Value::Reg)
    }

    fn make_live(&mut self, block: Block) {
        if self.states[block.index()].top.is_none() {
            self.states[block.index()].top = Some(Value::Top(block));
            self.live.push(block);
        }
    }

    /// What `value` has given way to.
    fn resolve(&mut self, value: Value) -> Value {
        let next = |states: &[State], value| match value {
            Value::Top(block) => states[block.index()].top.filter(|&next| next != value),
            _ => None,
        };
        let last =
            core::iter::successors(Some(value), |&value| next(&self.states, value)).last().unwrap_or(value);
        let mut step = value;
        while let (Value::Top(block), Some(later)) = (step, next(&self.states, step)) {
            (self.states[block.index()].top, step) = (Some(last), later);
        }
        last
    }

    /// Lets the value at the top of `block` give way to the only other that comes in, and says whether there is one.
    fn simplify(&mut self, function: &Function, block: Block) -> bool {
        let mut only = None;
        for &from in if self.reached.contains(block) { function.predecessors(block) } else { &[] } {
            let value = self.resolve(self.at_end(from));
            if value != Value::Top(block) && only.replace(value).is_some_and(|other| other != value) {
                return false;
            }
        }
        self.states[block.index()].top = Some(only.unwrap_or(Value::Zero));
        true
    }

    fn find_reached(&mut self, function: &Function) {
        let mut pending = Vec::from_iter(function.entry());
        while let Some(block) = pending.pop() {
            if self.reached.insert(block) {
                pending.extend(function.successors(block));
            }
        }
    }

    fn find_joins(&mut self, function: &Function) {
        // What only the entry sets is the same everywhere, however many blocks lie between.
        let mut setters =
            self.touched.iter().filter_map(|&block| Some((block, self.states[block.index()].set?)));
        if let (Some((block, value)), None) = (setters.next(), setters.next())
            && function.entry() == Some(block)
        {
            self.live.iter().for_each(|block| self.states[block.index()].top = Some(Value::Reg(value)));
            return self.joins.clear();
        }
        let mut next = 0;
        while let Some(&block) = self.live.get(next) {
            for &from in function.predecessors(block) {
                if self.states[from.index()].set.is_none() {
                    self.make_live(from);
                }
            }
            next += 1;
        }
        let mut joins = core::mem::take(&mut self.joins);
        joins.clone_from(&self.live);
        // Most blocks are made after their predecessors.
        joins.sort_unstable();
        for _ in 0..MAX_ROUNDS {
            let count = joins.len();
            joins.retain(|&block| !self.simplify(function, block));
            if joins.len() == count {
                break;
            }
            joins.reverse();
        }
        self.joins = joins;
    }

    /// What has replaced `reg`, which may itself have stood for the value of another variable.
    pub(crate) fn replacement(&mut self, reg: Reg) -> Reg {
        let next = |replacements: &[Option<Reg>], reg: Reg| replacements.get(reg.index()).copied().flatten();
        let last =
            core::iter::successors(Some(reg), |&reg| next(&self.replacements, reg)).last().unwrap_or(reg);
        let mut step = reg;
        while let Some(later) = next(&self.replacements, step) {
            (self.replacements[step.index()], step) = (Some(last), later);
        }
        last
    }
}

impl MachineIRBuilder<'_> {
    pub(super) fn place_phis(&mut self, variables: &mut Variables) {
        let mut unplaced = core::mem::take(&mut variables.unplaced);
        unplaced.sort_unstable_by_key(|variable| variable.0);
        unplaced.dedup();
        variables.placer.find_reached(self.function);
        variables.placer.states.resize(self.function.block_capacity(), State::default());
        variables.placer.replacements.resize(self.function.reg_capacity(), None);
        unplaced.into_iter().for_each(|variable| self.place_variable(variables, variable.0 as usize));
        let placer = &mut variables.placer;
        for old in core::mem::take(&mut placer.replaced) {
            self.function.replace_uses(old, placer.replacement(old));
        }
    }

    fn place_variable(&mut self, variables: &mut Variables, variable: usize) {
        let Variables { declarations, accesses, placer, phis, .. } = variables;
        let (ty, mut next) = (declarations[variable].ty, declarations[variable].last_access);
        while next != NO_ACCESS {
            let access = &mut accesses[next as usize];
            let (block, reg) = (access.block, access.on_entry.take());
            let set = (Some(access.latest) != reg).then(|| placer.replacement(access.latest));
            placer.states[block.index()] = State { set, top: None, reg };
            placer.touched.push(block);
            reg.inspect(|_| placer.make_live(block));
            next = access.previous;
        }
        placer.find_joins(self.function);

        for &block in &placer.joins {
            let result = *placer.states[block.index()].reg.get_or_insert_with(|| self.function.new_reg(ty));
            let top = self.function.first_inst(block).map_or(self.at, gmir_ir::InsertPoint::Before);
            phis.insert(self.function.insert(top, G_PHI, Flags::empty(), Attr::Incoming, &[result], &[]));
        }
        let mut zero = None;
        let mut zero = |b: &mut Self| {
            let start = b.function.entry().map_or(b.at, |entry| b.function.after_phis(entry));
            *zero.get_or_insert_with(|| b.elsewhere(start, |b| b.constant(ty, 0)))
        };
        let mut register = |b: &mut Self, placer: &mut Placer, value| match placer.resolve(value) {
            Value::Reg(reg) => reg,
            Value::Top(join) if let Some(phi) = placer.states[join.index()].reg => phi,
            _ => zero(b),
        };
        for index in 0..placer.joins.len() {
            let block = placer.joins[index];
            let Some(phi) = self.function.first_inst(block) else { continue };
            for position in 0..self.function.predecessors(block).len() {
                let from = self.function.predecessors(block)[position];
                let value = register(self, placer, placer.at_end(from));
                self.function.add_incoming(phi, value, from);
            }
        }
        for index in 0..placer.touched.len() {
            let block = placer.touched[index];
            if let Some(old) =
                placer.states[block.index()].reg.filter(|&old| self.function.def(old).is_none())
            {
                let new = register(self, placer, Value::Top(block));
                placer.replacements[old.index()] = Some(new);
                placer.replaced.push(old);
            }
        }
        for block in placer.touched.drain(..).chain(placer.live.drain(..)) {
            placer.states[block.index()] = State::default();
        }
    }
}
