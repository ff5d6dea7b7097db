//! Variables, whose phis the builder places once every block that matters has been ended.
//!
//! Until then, a variable's value at the top of a block is a register with no definition.

mod placement;

use crate::{MachineIRBuilder, Operand, Request};
use alloc::format;
use alloc::vec::Vec;
use gmir_ir::{Block, Constant, EntitySet, Function, InsertPoint, Inst, Llt, Properties, Reg, SecondaryMap};
use hashbrown::HashMap;
use placement::Placer;

/// A place that holds one value at a time, as a local of the source language does. It belongs to one builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(u32);

/// What one block has done with one variable.
#[derive(Clone, Copy)]
struct BlockUse {
    block: Block,
    /// What stands for the value at the top, if that was read and is not yet known.
    on_entry: Option<Reg>,
    latest: Reg,
    /// The variable's access in the block that used it before.
    previous: u32,
}

struct Declaration {
    ty: Llt,
    last_access: u32,
}

const NO_ACCESS: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Variables {
    declarations: Vec<Declaration>,
    accesses: Vec<BlockUse>,
    by_block: HashMap<(Variable, Block), u32>,
    /// The variables that have been read at the top of a block since phis were last placed.
    unplaced: Vec<Variable>,
    /// The blocks that control or a variable has come to, and those of them that may not have been ended.
    met: EntitySet<Block>,
    open: Vec<Block>,
    /// The blocks that had been ended when phis were placed, and how many of those met that accounts for.
    settled: EntitySet<Block>,
    newly_met: Vec<Block>,
    phis: EntitySet<Inst>,
    pub(crate) placer: Placer,
    constants: SecondaryMap<Constant, Option<Reg>>,
}

impl Variables {
    fn meet(&mut self, block: Block) {
        if self.met.insert(block) {
            self.open.push(block);
            self.newly_met.push(block);
        }
    }

    fn find(&self, variable: Variable, block: Block) -> Option<usize> {
        let last = self.declarations[variable.0 as usize].last_access;
        let is_last = self.accesses.get(last as usize)?.block == block;
        if is_last { Some(last) } else { self.by_block.get(&(variable, block)).copied() }
            .map(|found| found as usize)
    }

    fn add(&mut self, variable: Variable, block: Block, on_entry: Option<Reg>, latest: Reg) {
        let number = self.accesses.len() as u32;
        let previous = core::mem::replace(&mut self.declarations[variable.0 as usize].last_access, number);
        self.accesses.push(BlockUse { block, on_entry, latest, previous });
        self.by_block.insert((variable, block), number);
        self.meet(block);
    }
}

fn is_ended(function: &Function, block: Block) -> bool {
    function.last_code(block).is_some_and(|last| function.has(last, Properties::BARRIER))
}

/// Variables. They are read and written at the end of a block, and blocks may be built in any order.
impl MachineIRBuilder<'_> {
    /// A new variable, which holds zero until it is set. From now on, each integer constant is built once, at the entry.
    ///
    /// ```
    /// # mod gmir { pub use {gmir_builder::*, gmir_ir::*}; }
    /// use gmir::{Function, IntPredicate, MachineIRBuilder, Signature, llt::S32};
    ///
    /// let mut function = Function::new("count_up", Signature::new([S32], [S32]));
    /// let mut b = MachineIRBuilder::at_entry(&mut function);
    /// let (count, body, exit) = (b.declare(S32), b.append_block(), b.append_block());
    /// b.br(body);
    ///
    /// b.switch_to(body);
    /// let old = b.get(count);
    /// let new = b.add(old, 1);
    /// b.set(count, new);
    /// let is_done = b.icmp(IntPredicate::Eq, new, b.param(0));
    /// b.branch(is_done, exit, body);
    ///
    /// b.switch_to(exit);
    /// let total = b.get(count);
    /// b.ret([total]);
    /// assert_eq!(function.verify(), Ok(()));
    /// ```
    pub fn declare(&mut self, ty: Llt) -> Variable {
        let function = &*self.function;
        let variables = self.variables.get_or_insert_with(|| {
            let mut variables = Variables::default();
            let is_entered = |&block: &Block| !function.predecessors(block).is_empty();
            function
                .entry()
                .into_iter()
                .chain(function.blocks().filter(is_entered))
                .for_each(|block| variables.meet(block));
            variables.into()
        });
        variables.declarations.push(Declaration { ty, last_access: NO_ACCESS });
        Variable(variables.declarations.len() as u32 - 1)
    }

    /// The value that `variable` has here.
    #[track_caller]
    pub fn get(&mut self, variable: Variable) -> Reg {
        let Some((block, ty)) = self.place_of(variable) else { return self.function.new_reg(Llt::INVALID) };
        let variables = self.variables.get_or_insert_default();
        if let Some(known) = variables.find(variable, block) {
            return variables.accesses[known].latest;
        }
        if self.function.entry() == Some(block) {
            let zero = self.constant(ty, 0);
            self.set(variable, zero);
            return zero;
        }
        let value = self.function.new_reg(ty);
        variables.add(variable, block, Some(value), value);
        variables.unplaced.push(variable);
        value
    }

    /// Gives `variable` a value.
    #[track_caller]
    pub fn set(&mut self, variable: Variable, value: impl Into<Operand>) {
        let Some((block, ty)) = self.place_of(variable) else { return };
        let value = self.materialize("a variable's value", ty, &value.into());
        if self.ty(value) != ty {
            return self
                .function
                .report_misuse(format!("cannot set a variable of {ty} to a {}", self.ty(value)));
        }
        let variables = self.variables.get_or_insert_default();
        match variables.find(variable, block) {
            Some(known) => variables.accesses[known].latest = value,
            None => variables.add(variable, block, None, value),
        }
    }

    /// The register that holds `value`, which `request` would build.
    #[inline]
    #[track_caller]
    pub(crate) fn shared_constant(&mut self, request: &Request<'_>, value: Constant) -> Reg {
        let is_fit =
            |&known: &Reg| self.ty(known) == request.results[0] && self.function.def(known).is_some();
        if let Some(known) =
            self.variables.as_ref().and_then(|variables| variables.constants[value]).filter(is_fit)
        {
            self.take_pending();
            return known;
        }
        let start = self.function.entry().map_or(self.at, |entry| self.function.after_phis(entry));
        let built = self.elsewhere(start, |b| b.build(*request)[0]);
        self.variables.iter_mut().for_each(|variables| variables.constants[value] = Some(built));
        built
    }

    /// The block that is being built and the type of `variable`, unless using it here is a misuse.
    #[track_caller]
    fn place_of(&mut self, variable: Variable) -> Option<(Block, Llt)> {
        let declared =
            self.variables.as_ref().and_then(|variables| variables.declarations.get(variable.0 as usize));
        let is_branch = |last| self.function.has(last, Properties::TERMINATOR);
        let reason = match (declared, self.at) {
            (None, _) => "a variable must be used with the builder that declared it",
            (Some(declared), InsertPoint::End(block))
                if !self.function.last_code(block).is_some_and(is_branch) =>
            {
                return Some((block, declared.ty));
            }
            _ => "a variable must be used at the end of a block that has no branch yet",
        };
        self.function.report_misuse(reason.into());
        None
    }

    /// Takes account of a new terminator, and places the phis if that has ended the last open block.
    #[cold]
    #[track_caller]
    pub(crate) fn follow_branch(&mut self, branch: Inst) {
        let Some(mut variables) = self.variables.take() else { return };
        let from = self.function.block_of(branch);
        if variables.settled.contains(from) {
            self.function.report_misuse(
                "this block has been ended, and the phis of its variables placed: `switch_to` a new one"
                    .into(),
            );
        }
        for index in 0..self.function.successors(from).len() * usize::from(is_ended(self.function, from)) {
            let to = self.function.successors(from)[index];
            variables.meet(to);
            if variables.settled.contains(to) {
                self.join_late(&variables, from, to);
            }
        }
        while variables.open.pop_if(|block| is_ended(self.function, *block)).is_some() {}
        if variables.open.is_empty() {
            self.reborrow().place_phis(&mut variables);
            for block in variables.newly_met.drain(..) {
                variables.settled.insert(block);
            }
        }
        self.variables = Some(variables);
    }

    /// Nothing leads to `from`, since all else had been ended. So its values do not matter.
    #[track_caller]
    fn join_late(&mut self, variables: &Variables, from: Block, to: Block) {
        let phis: Vec<Inst> = self.function.phis(to).filter(|&phi| variables.phis.contains(phi)).collect();
        for phi in phis {
            self.function.add_incoming(phi, self.function.results(phi)[0], from);
        }
    }
}
