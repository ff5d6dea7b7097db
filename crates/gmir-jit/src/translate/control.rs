//! Blocks, branches and traps.

use super::Translator;
use super::compute::integer_condition;
use crate::{Error, TrapCause};
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, BlockArg, BlockCall, InstBuilder, JumpTableData, Value, types};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Inst, Reg, llt::S32};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// Cranelift numbers the parameters of a block, and the results of a call, in 16 bits.
pub(super) const MAX_VALUES: usize = u16::MAX as usize;

type Arguments = SmallVec<[BlockArg; 8]>;

impl Translator<'_> {
    /// Makes Cranelift's block, with a parameter for each phi.
    pub(super) fn declare_block(&mut self, block: Block) -> Result<(), Error> {
        let (function, native) = (self.function, self.cursor.func.dfg.make_block());
        self.cursor.func.layout.append_block(native);
        self.blocks[block] = Some(native);
        if self.survey.is_cold(block) {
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

    /// Whether the comparison `inst` is left to the one branch or guard that uses it.
    pub(super) fn is_only_tested(&self, inst: Inst) -> bool {
        let (function, result) = (self.function, self.function.results(inst)[0]);
        function.has_one_use(result)
            && function.users(result).all(|user| matches!(function.opcode(user), G_BRCOND | G_TRAP_IF))
    }

    /// A value that is not zero just if the condition of the branch or guard `inst` has this `outcome`.
    fn test(&mut self, inst: Inst, outcome: bool) -> Result<Value, Error> {
        let function = self.function;
        if let Some(def) = function
            .def_if(function.inputs(inst)[0], G_ICMP)
            .filter(|&def| !outcome || self.is_only_tested(def))
            && let Attr::IntPredicate(predicate) = function[def].attr()
        {
            let (lhs, rhs) = (self.integer(def, 0)?, self.integer(def, 1)?);
            return Ok(self.ins().icmp(
                integer_condition(if outcome { predicate } else { predicate.inverse() }),
                lhs,
                rhs,
            ));
        }
        let condition = self.integer(inst, 0)?;
        Ok(if outcome { condition } else { self.ins().bxor_imm_u(condition, 1) })
    }

    /// Whether the branch `inst` had better fall through to the first of `ways`. Cranelift lays out the second next.
    fn prefers_first(&self, inst: Inst, ways: [Block; 2]) -> bool {
        let function = self.function;
        let share = |way| {
            function
                .successors(self.block)
                .iter()
                .zip(function.probabilities(self.block))
                .find(|edge| *edge.0 == way)
        };
        match ways.map(share) {
            [Some((_, first)), Some((_, second))] if first != second => first > second,
            _ => {
                function.def_opcode(function.inputs(inst)[0]) == G_ICMP
                    && function.next_block(self.block) == Some(ways[0])
            }
        }
    }

    /// Translates a `G_BRCOND`, together with any `G_BR` that follows it. Gives the instruction after them.
    pub(super) fn branch_if(&mut self, inst: Inst) -> Result<Option<Inst>, Error> {
        let (function, next) = (self.function, self.function.next_inst(inst));
        let Attr::Block(if_true) = function[inst].attr() else { return self.refuse(inst) };
        if let Some((G_BR, Attr::Block(if_false))) =
            next.map(|next| (function.opcode(next), function[next].attr()))
        {
            let is_swapped = self.prefers_first(inst, [if_true, if_false]);
            let ways = if is_swapped { [if_false, if_true] } else { [if_true, if_false] };
            let (condition, [first, second]) =
                (self.test(inst, !is_swapped)?, ways.map(|way| self.edge(way)));
            self.ins().brif(condition, first.0, &first.1, second.0, &second.1);
            return Ok(None);
        }
        let (condition, (taken, arguments)) = (self.test(inst, true)?, self.edge(if_true));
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
                let targets = function.jump_targets(table);
                let index = match self.unclamped(function.inputs(inst)[1], targets.len()) {
                    Some(index) => self.value(index, types::I32),
                    None => self.integer(inst, 1)?,
                };
                self.branch_among(index, targets);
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
            _ => return self.refuse(inst),
        }
        Ok(())
    }

    pub(super) fn trap(&mut self, inst: Inst) -> Result<(), Error> {
        let (opcode, code) = (self.function.opcode(inst), self.function[inst].attr().imm());
        match opcode {
            G_UNREACHABLE => self.stop(),
            G_DEBUGTRAP => _ = self.ins().debugtrap(),
            // gmir's trap does not end its block, and Cranelift's plain one does.
            _ => {
                let condition =
                    if opcode == G_TRAP_IF { self.test(inst, true)? } else { self.constant(types::I8, 1) };
                let code =
                    self.sites.add(if opcode == G_TRAP { TrapCause::Plain } else { TrapCause::Code(code) });
                self.ins().trapnz(condition, code);
            }
        }
        Ok(())
    }

    fn stop(&mut self) {
        let code = self.sites.add(TrapCause::UndefinedBehaviour);
        self.ins().trap(code);
    }

    /// What `index` clamps to the last of `count` entries, as Cranelift's table does anyway.
    fn unclamped(&self, index: Reg, count: usize) -> Option<Reg> {
        let function = self.function;
        let &[wide, last] = function.inputs(function.def_if(index, G_UMIN)?) else { return None };
        (function.ty(wide) == S32 && function.constant(last)?.to_u64()? + 1 == count as u64).then_some(wide)
    }

    fn branch_among(&mut self, index: Value, targets: &[Block]) {
        let (mut ways, mut detours) = (HashMap::new(), Vec::new());
        let call = |&to: &Block| {
            let way = *ways.entry(to).or_insert_with(|| match self.edge(to) {
                (target, arguments) if arguments.is_empty() => target,
                // Each entry would have its own copy of the arguments.
                edge => detours.push_mut((self.cursor.func.dfg.make_block(), edge)).0,
            });
            BlockCall::new(way, [], &mut self.cursor.func.dfg.value_lists)
        };
        // An index out of range is undefined, so the last entry can serve as the default.
        let entries: Vec<BlockCall> = targets.iter().map(call).collect();
        let Some((&default, entries)) = entries.split_last() else { return self.stop() };
        let table = self.cursor.func.create_jump_table(JumpTableData::new(default, entries));
        let index =
            if self.type_of(index) == types::I32 { index } else { self.ins().ireduce(types::I32, index) };
        self.ins().br_table(index, table);
        for (detour, (target, arguments)) in detours {
            self.cursor.func.layout.append_block(detour);
            self.cursor.goto_bottom(detour);
            self.ins().jump(target, &arguments);
        }
    }
}
