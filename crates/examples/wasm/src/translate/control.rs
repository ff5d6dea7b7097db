//! Blocks, branches and calls.

use super::Translator;
use crate::value::llt;
use crate::{Error, Reason};
use gmir::llt::P0;
use gmir::{Block, Llt, Reg, Signature, Variable};
use std::collections::BTreeSet;
use wasmparser::{BlockType, BrTable, Operator};

/// A `block`, a `loop`, an `if` or the body.
pub(super) struct Frame {
    /// Where a branch to it goes. Most have no such block until something does.
    target: Option<Block>,
    /// What a branch to it passes.
    variables: Vec<Variable>,
    is_loop: bool,
    /// The height of the stack below its parameters.
    height: usize,
    /// The block and the parameters of an `else` that is still to come.
    otherwise: Option<(Block, Vec<Reg>)>,
}

impl Translator<'_> {
    /// Translates `operator` if it steers, and says whether it does.
    pub(super) fn steer(&mut self, operator: &Operator<'_>) -> Result<bool, Error> {
        match *operator {
            Operator::Block { blockty } => self.open(blockty, false),
            Operator::Loop { blockty } => {
                self.open(blockty, true);
                self.branch(0);
                self.enter_target();
            }
            Operator::If { blockty } => {
                let (condition, then, otherwise) =
                    (self.pop_condition(), self.next_block(), self.b.append_block());
                self.open(blockty, false);
                self.b.branch(condition, then, otherwise);
                self.b.switch_to(then);
                self.frame(0).otherwise =
                    Some((otherwise, self.stack[self.frames[self.frames.len() - 1].height..].into()));
            }
            Operator::Else => self.turn_to_else(),
            Operator::End => self.close(),
            Operator::Br { relative_depth } => self.branch(relative_depth),
            Operator::BrIf { relative_depth } => {
                let (condition, target, next) =
                    (self.pop_condition(), self.pass(relative_depth), self.next_block());
                self.b.branch(condition, target, next);
                self.b.switch_to(next);
            }
            Operator::BrTable { ref targets } => self.branch_by_table(targets)?,
            Operator::Return => self.ret(),
            Operator::Unreachable => {
                self.located().b.trap_with(Reason::Unreachable as u32);
                self.skipped_depth = Some(0);
            }
            Operator::Call { function_index } => {
                let callee = &self.layout.callees[function_index as usize];
                let signature = &self.layout.signatures[&callee.type_number];
                match callee.imported_at.map(|address| self.b.constant(P0, address as u64)) {
                    Some(address) => self.call_at(address, signature),
                    None => {
                        let arguments = self.pop_list(signature.params().len());
                        self.stack.extend(self.b.call(callee.name, signature, arguments));
                        self.memory_length = None;
                    }
                }
            }
            Operator::CallIndirect { type_index, table_index } => {
                let type_number = self.layout.types[type_index as usize].1;
                let address = self.look_up_callee(table_index, type_number);
                self.call_at(address, &self.layout.signatures[&type_number]);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Passes over an operator in unreachable code.
    pub(super) fn skip(&mut self, operator: &Operator<'_>) {
        match (operator, self.skipped_depth.as_mut()) {
            (Operator::Else, Some(0)) => self.turn_to_else(),
            (Operator::End, Some(0)) => self.close(),
            (Operator::End, Some(depth)) => *depth -= 1,
            (Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. }, Some(depth)) => {
                *depth += 1
            }
            _ => {}
        }
    }

    /// A block that this one falls through to.
    fn next_block(&mut self) -> Block {
        let block = self.b.block();
        self.b.function_mut().insert_block_after(block)
    }

    fn frame(&mut self, depth: u32) -> &mut Frame {
        self.frames.iter_mut().nth_back(depth as usize).expect("the code is valid")
    }

    /// The types of the parameters and of the results.
    fn types(&self, ty: BlockType) -> [Vec<Llt>; 2] {
        let lists = match &ty {
            BlockType::Empty => [&[][..]; 2],
            BlockType::Type(result) => [&[], std::slice::from_ref(result)],
            &BlockType::FuncType(index) => {
                let ty = &self.layout.types[index as usize].0;
                [ty.params(), ty.results()]
            }
        };
        lists.map(|types| types.iter().copied().map(llt).collect())
    }

    pub(super) fn open_body(&mut self, ty: BlockType) {
        let [_, results] = self.types(ty);
        self.push_frame(results, false, 0);
    }

    fn open(&mut self, ty: BlockType, is_loop: bool) {
        let [params, results] = self.types(ty);
        let height = self.stack.len() - params.len();
        self.push_frame(if is_loop { params } else { results }, is_loop, height);
    }

    fn push_frame(&mut self, passed: Vec<Llt>, is_loop: bool, height: usize) {
        let variables = passed.into_iter().map(|ty| self.b.declare(ty)).collect();
        self.frames.push(Frame { target: None, variables, is_loop, height, otherwise: None });
    }

    /// Sets what a branch to a frame passes, and gives its target.
    fn pass(&mut self, depth: u32) -> Block {
        let index = self.frames.len() - 1 - depth as usize;
        let first = self.stack.len() - self.frames[index].variables.len();
        for position in first..self.stack.len() {
            let value = self.widen(self.stack[position]);
            self.b.set(self.frames[index].variables[position - first], value);
        }
        *self.frames[index].target.get_or_insert_with(|| self.b.append_block())
    }

    fn branch(&mut self, depth: u32) {
        let target = self.pass(depth);
        self.b.br(target);
        self.skipped_depth = Some(0);
    }

    fn branch_by_table(&mut self, table: &BrTable<'_>) -> Result<(), Error> {
        let (index, depths) = (self.pop(), table.targets().collect::<Result<Vec<u32>, _>>()?);
        BTreeSet::from_iter(&depths).into_iter().for_each(|&depth| _ = self.pass(depth));
        let targets = Vec::from_iter(depths.iter().filter_map(|&depth| self.frame(depth).target));
        let default = self.pass(table.default());
        self.b.switch_cases(index, (0..).zip(targets), default);
        self.skipped_depth = Some(0);
        Ok(())
    }

    fn ret(&mut self) {
        let results = self.pop_list(self.b.function().signature().map_or(0, |own| own.results().len()));
        self.b.ret(results);
        self.skipped_depth = Some(0);
    }

    /// Goes on at the target of the innermost frame.
    fn enter_target(&mut self) {
        let Some(Frame { target: Some(target), variables, height, .. }) = self.frames.last() else { return };
        self.b.switch_to(*target);
        self.stack.truncate(*height);
        self.stack.extend(variables.iter().map(|&variable| self.b.get(variable)));
        (self.skipped_depth, self.memory_length) = (None, None);
    }

    fn turn_to_else(&mut self) {
        let Some((block, params)) = self.frame(0).otherwise.take() else { return };
        if self.skipped_depth.is_none() {
            self.branch(0);
        }
        let height = self.frame(0).height;
        self.b.switch_to(block);
        self.stack.splice(height.., params);
        (self.skipped_depth, self.memory_length) = (None, None);
    }

    fn close(&mut self) {
        let frame = self.frame(0);
        if frame.target.is_none() && frame.variables.is_empty() {
            // An `if` with no `else` ends where that would have begun.
            frame.target = frame.otherwise.take().map(|(block, _)| block);
        }
        self.turn_to_else();
        if !self.frame(0).is_loop && self.frame(0).target.is_some() {
            if self.skipped_depth.is_none() {
                self.branch(0);
            }
            self.enter_target();
        }
        self.frames.pop();
        if self.frames.is_empty() && self.skipped_depth.is_none() {
            self.ret();
        }
    }

    fn call_at(&mut self, address: Reg, signature: &Signature) {
        let arguments = self.pop_list(signature.params().len());
        self.stack.extend(self.b.call_indirect(address, signature, arguments));
        self.memory_length = None;
    }
}
