//! What must be known of a whole function before its first instruction is translated.

use crate::abi;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, Attr, Block, EntitySet, Function, Inst, Reg, TypeClass};
use hashbrown::HashMap;

/// An edge is unlikely if it has less than this share of 2³¹, split among all the edges of its block.
const UNLIKELY: u32 = (1 << 31) / 16;

#[derive(Default)]
pub(super) struct Survey {
    order: Vec<Block>,
    reached: EntitySet<Block>,
    pending_blocks: Vec<Block>,
    /// The blocks that control comes to with no cold block or unlikely edge on the way.
    warm: EntitySet<Block>,
    /// What each edge gives to the phis at its end, sorted by edge and then by the position of the phi.
    incoming: Vec<Incoming>,
    floats: EntitySet<Reg>,
    pending_floats: Vec<Reg>,
    /// A number from one up for each block whose address is taken, under its name in the LLVM IR.
    block_numbers: HashMap<String, u32>,
    pub(super) has_dynamic_stack: bool,
}

#[derive(Clone, Copy)]
struct Incoming {
    edge: (Block, Block),
    position: u32,
    value: Reg,
}

impl Survey {
    pub(super) fn take(&mut self, function: &Function) {
        self.order.clear();
        self.reached.clear();
        self.incoming.clear();
        self.floats.clear();
        self.block_numbers.clear();
        self.has_dynamic_stack = false;

        self.pending_blocks.extend(function.entry());
        while let Some(block) = self.pending_blocks.pop() {
            if self.reached.insert(block) {
                self.order.push(block);
                self.pending_blocks.extend(function.successors(block).iter().rev());
                (0..)
                    .zip(function.insts(block))
                    .for_each(|(position, inst)| self.note(function, inst, position));
            }
        }
        self.incoming.sort_unstable_by_key(|incoming| (incoming.edge, incoming.position));
        self.incoming.dedup_by_key(|incoming| (incoming.edge, incoming.position));
        self.spread_floats(function);
        self.find_warm_blocks(function);
    }

    fn find_warm_blocks(&mut self, function: &Function) {
        self.warm.clear();
        self.pending_blocks.extend(function.entry());
        while let Some(block) = self.pending_blocks.pop() {
            let is_dead_end =
                function.last_inst(block).is_some_and(|last| function.opcode(last) == G_UNREACHABLE);
            let is_cold = (is_dead_end || function.label(block).is_cold) && function.entry() != Some(block);
            if !is_cold && self.warm.insert(block) {
                let (successors, mut shares) = (function.successors(block), function.probabilities(block));
                // The way out of a loop is seldom taken, and yet always in the end.
                let least = if self.is_ahead_of_all(function, block) {
                    UNLIKELY / successors.len().max(1) as u32
                } else {
                    0
                };
                self.pending_blocks
                    .extend(successors.iter().filter(|_| shares.next().is_none_or(|share| share >= least)));
            }
        }
    }

    /// Whether no successor of `block` has been found warm, as the head of a loop round it would have been.
    fn is_ahead_of_all(&self, function: &Function, block: Block) -> bool {
        function.probabilities(block).len() > 0
            && function.successors(block).iter().all(|&to| !self.warm.contains(to))
    }

    pub(super) fn is_cold(&self, block: Block) -> bool {
        !self.warm.contains(block)
    }

    fn note(&mut self, function: &Function, inst: Inst, position: u32) {
        let (results, inputs) = (function.results(inst), function.inputs(inst));
        match (function.opcode(inst), function[inst].attr(), function.signature()) {
            (G_PHI, ..) => {
                let to = function.block_of(inst);
                let incoming = |(value, from)| Incoming { edge: (from, to), position, value };
                self.incoming.extend(function.incoming(inst).map(incoming));
            }
            (G_DYN_STACKALLOC | G_STACKSAVE | G_STACKRESTORE, ..) => self.has_dynamic_stack = true,
            (G_BLOCK_ADDR, Attr::Operand(text), _) => {
                let next = self.block_numbers.len() as u32 + 1;
                self.block_numbers.entry_ref(addressed_block(&function[text])).or_insert(next);
            }
            (G_PARAMS, _, Some(signature)) => self.note_passed(results, signature.params()),
            (G_RETURN, _, Some(signature)) => self.note_passed(inputs, signature.results()),
            (G_CALL | G_TAIL_CALL, Attr::Call(call), _) => {
                let signature = &function[call].signature;
                self.note_passed(&inputs[inputs.len() - signature.params().len()..], signature.params());
                self.note_passed(results, signature.results());
            }
            _ => {
                let info = function.info(inst);
                if info.classes.contains(&TypeClass::Float) {
                    let typed = results.iter().zip(info.results).chain(inputs.iter().zip(info.inputs));
                    let floats =
                        typed.filter(|&(_, &index)| info.classes[usize::from(index)] == TypeClass::Float);
                    self.pending_floats.extend(floats.map(|(reg, _)| reg));
                }
            }
        }
    }

    fn note_passed(&mut self, values: &[Reg], params: &[AbiParam]) {
        let floats = values.iter().zip(params).filter(|&(_, &param)| abi::is_float(param));
        self.pending_floats.extend(floats.map(|(reg, _)| reg));
    }

    /// A phi, a select or a copy is of floats if any of its values is one.
    fn spread_floats(&mut self, function: &Function) {
        let only_moves = |&inst: &Inst| matches!(function.opcode(inst), G_PHI | G_SELECT | G_FREEZE | COPY);
        while let Some(reg) = self.pending_floats.pop() {
            // A constant is made anew in whichever kind of register a use needs.
            if function.def_opcode(reg) == G_CONSTANT || !self.floats.insert(reg) {
                continue;
            }
            self.pending_floats
                .extend(function.users(reg).filter(only_moves).map(|user| function.results(user)[0]));
            if let Some(def) = function.def(reg).filter(only_moves) {
                self.pending_floats
                    .extend(&function.inputs(def)[usize::from(function.opcode(def) == G_SELECT)..]);
            }
        }
    }

    /// The blocks that can be reached, each after its dominators.
    pub(super) fn order(&self) -> &[Block] {
        &self.order
    }

    /// The values that the phis of `to` take when control comes from `from`.
    pub(super) fn incoming(&self, from: Block, to: Block) -> impl Iterator<Item = Reg> {
        let start = self.incoming.partition_point(|incoming| incoming.edge < (from, to));
        self.incoming[start..]
            .iter()
            .take_while(move |found| found.edge == (from, to))
            .map(|found| found.value)
    }

    /// Whether `reg` is better kept in a float register. gmir's types do not say, and Cranelift's must.
    pub(super) fn is_float(&self, reg: Reg) -> bool {
        self.floats.contains(reg)
    }

    /// The number that stands for the address in the operand of a `G_BLOCK_ADDR`.
    pub(super) fn number_in(&self, operand: &str) -> Option<u32> {
        self.block_numbers.get(addressed_block(operand)).copied()
    }

    /// The number that stands for the address of `block`, if the function takes it.
    pub(super) fn number_of(&self, function: &Function, block: Block) -> Option<u32> {
        let label = &function[function.label(block).suffix?];
        label.split([' ', ',', '(', ')']).find_map(|word| self.block_numbers.get(word)).copied()
    }
}

/// The last name in `blockaddress(@f, %ir-block.name)`.
fn addressed_block(operand: &str) -> &str {
    operand.trim_end_matches(')').rsplit(' ').next().unwrap_or_default()
}
