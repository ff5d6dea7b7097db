//! Blocks, branches and traps.

use super::Translator;
use crate::Error;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, BlockArg, BlockCall, InstBuilder, JumpTableData, TrapCode, Value, types};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Inst};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// Cranelift numbers the parameters of a block, and the results of a call, in 16 bits.
pub(super) const MAX_VALUES: usize = u16::MAX as usize;

const TRAP: TrapCode = TrapCode::unwrap_user(1);

type Arguments = SmallVec<[BlockArg; 8]>;

impl Translator<'_, '_> {
    /// Makes Cranelift's block, with a parameter for each phi.
    pub(super) fn declare_block(&mut self, block: Block) -> Result<(), Error> {
        let (function, native) = (self.function, self.cursor.func.dfg.make_block());
        self.cursor.func.layout.append_block(native);
        self.blocks[block] = Some(native);
        let is_dead_end =
            function.last_inst(block).is_some_and(|last| function.opcode(last) == G_UNREACHABLE);
        if is_dead_end && function.entry() != Some(block) {
            self.cursor.func.layout.set_cold(native);
        }
        for (count, phi) in function.phis(block).enumerate() {
            if count == MAX_VALUES {
                return Err(Error::unsupported(function, format!("a block with over {MAX_VALUES} phis")));
            }
            let result = function.results(phi)[0];
            let ty = self.preferred_type(phi, result)?;
            let param = self.cursor.func.dfg.append_block_param(native, ty);
            self.define(result, param);
        }
        Ok(())
    }

    pub(super) fn target(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("a block that can be reached is declared")
    }

    /// The block for `to`, and what its phis take from here.
    fn edge(&mut self, to: Block) -> (ir::Block, Arguments) {
        let (target, incoming) = (self.target(to), self.survey.incoming(self.block, to));
        let argument = |(position, reg)| {
            let param: Value = self.cursor.func.dfg.block_params(target)[position];
            BlockArg::Value(self.value(reg, self.type_of(param)))
        };
        (target, incoming.enumerate().map(argument).collect())
    }

    /// Translates a `G_BRCOND`, together with any `G_BR` that follows it. Gives the instruction after them.
    pub(super) fn branch_if(&mut self, inst: Inst) -> Result<Option<Inst>, Error> {
        let (function, next) = (self.function, self.function.next_inst(inst));
        let Attr::Block(if_true) = function[inst].attr() else { return self.refuse(inst) };
        let (condition, (taken, arguments)) = (self.integer(inst, 0)?, self.edge(if_true));
        if let Some((G_BR, Attr::Block(if_false))) =
            next.map(|next| (function.opcode(next), function[next].attr()))
        {
            let (other, other_arguments) = self.edge(if_false);
            self.ins().brif(condition, taken, &arguments, other, &other_arguments);
            return Ok(None);
        }
        let rest = self.cursor.func.dfg.make_block();
        self.ins().brif(condition, taken, &arguments, rest, &[]);
        self.cursor.func.layout.append_block(rest);
        self.cursor.goto_bottom(rest);
        Ok(next)
    }

    pub(super) fn control(&mut self, inst: Inst) -> Result<(), Error> {
        let function = self.function;
        match (function.opcode(inst), function[inst].attr()) {
            (G_BR, Attr::Block(to)) => {
                let (target, arguments) = self.edge(to);
                self.ins().jump(target, &arguments);
            }
            (G_BRJT, Attr::JumpTable(table)) => {
                let index = self.integer(inst, 1)?;
                self.branch_among(index, function.jump_targets(table));
            }
            // Cranelift cannot jump to an address, so a block's is a small number.
            (G_BLOCK_ADDR, Attr::Operand(text))
                if let Some(number) = self.survey.number_in(&function[text]) =>
            {
                let address = self.constant(types::I64, number.into());
                self.define(function.results(inst)[0], address);
            }
            (G_BRINDIRECT, _) => {
                let mut targets = Vec::new();
                for &block in function.successors(self.block) {
                    if let Some(number) = self.survey.number_of(function, block) {
                        targets.resize(targets.len().max(number as usize + 1), block);
                        targets[number as usize] = block;
                    }
                }
                let address = self.integer(inst, 0)?;
                self.branch_among(address, &targets);
            }
            (G_UNREACHABLE, _) => _ = self.ins().trap(TRAP),
            (G_DEBUGTRAP, _) => _ = self.ins().debugtrap(),
            // gmir's trap does not end its block, and Cranelift's plain one does.
            (G_TRAP, _) => {
                let zero = self.constant(types::I8, 0);
                self.ins().trapz(zero, TRAP);
            }
            _ => return self.refuse(inst),
        }
        Ok(())
    }

    fn branch_among(&mut self, index: Value, targets: &[Block]) {
        let mut calls = HashMap::new();
        let call = |&to: &Block| {
            let (target, arguments) = calls.entry(to).or_insert_with(|| self.edge(to));
            BlockCall::new(*target, arguments.iter().copied(), &mut self.cursor.func.dfg.value_lists)
        };
        // An index out of range is undefined, so the last entry can serve as the default.
        let entries: Vec<BlockCall> = targets.iter().map(call).collect();
        let Some((&default, entries)) = entries.split_last() else {
            self.ins().trap(TRAP);
            return;
        };
        let table = self.cursor.func.create_jump_table(JumpTableData::new(default, entries));
        let index =
            if self.type_of(index) == types::I32 { index } else { self.ins().ireduce(types::I32, index) };
        self.ins().br_table(index, table);
    }
}
