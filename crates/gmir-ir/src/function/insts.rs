//! Creating, changing and erasing instructions. These methods keep the use lists and the journal.

use crate::body::insts::Record;
use crate::body::layout::Placement;
use crate::body::regs::{Definition, UseLink};
use crate::opcodes::ERASED;
use crate::{
    Attr, Change, Flags, Function, InsertPoint, Inst, InstData, Location, MemOperand, Opcode, Properties, Reg,
};
use alloc::format;

impl Function {
    /// Creates an instruction, unchecked. It takes `results` over from any instruction that defined them.
    pub fn insert(
        &mut self,
        at: InsertPoint,
        opcode: Opcode,
        flags: Flags,
        attr: Attr,
        results: &[Reg],
        inputs: &[Reg],
    ) -> Inst {
        // The usual shapes get code of their own, with no loops.
        match (results, inputs) {
            (&[result], &[]) => self.create(at, opcode, flags, attr, &[result], &[]),
            (&[result], &[only]) => self.create(at, opcode, flags, attr, &[result], &[only]),
            (&[result], &[first, second]) => {
                self.create(at, opcode, flags, attr, &[result], &[first, second])
            }
            _ => self.create(at, opcode, flags, attr, results, inputs),
        }
    }

    #[inline(always)]
    fn create(
        &mut self,
        at: InsertPoint,
        opcode: Opcode,
        flags: Flags,
        attr: Attr,
        results: &[Reg],
        inputs: &[Reg],
    ) -> Inst {
        let (block, next) = self.resolve(at);
        let inst = self.body.insts.records.next_key();
        let result_count = u16::try_from(results.len()).unwrap_or_else(|_| {
            self.report_misuse(format!("{opcode}: an instruction has at most {} results", u16::MAX));
            0
        });
        let first_input = self.body.insts.operands.len() as u32 + u32::from(result_count);
        let data =
            InstData { opcode, result_count, flags, first_input, input_count: inputs.len() as u32, attr };
        for &result in &results[..result_count.into()] {
            self.body.regs.data[result].definition = Definition::by(inst, &data, &self.body.pools);
            self.push_operand(inst, result);
        }
        self.push_inputs(inst, inputs, data.counts_as_use());
        let copy = |regs: &[Reg], position: usize| regs.get(position).copied().unwrap_or(Reg(0));
        self.body.insts.records.push(Record {
            data,
            node: Placement::new(block, self.opcode_info(opcode).properties),
            result: [copy(results, 0)],
            inputs: [copy(inputs, 0), copy(inputs, 1)],
            first_access: 0,
        });
        self.link_inst(inst, block, next);
        self.journal.record(Change::Created(inst));
        inst
    }

    #[inline(always)]
    fn push_operand(&mut self, inst: Inst, reg: Reg) {
        self.body.insts.operands.push(reg);
        self.body.regs.links.push(UseLink::unlinked(inst));
    }

    #[inline(always)]
    fn push_inputs(&mut self, inst: Inst, inputs: &[Reg], counts: bool) {
        for &input in inputs {
            self.body.insts.operands.push(input);
            self.body.regs.push_use(input, inst, counts);
        }
    }

    #[inline(always)]
    fn release_input(&mut self, slot: usize, counts: bool) {
        let input = self.body.insts.operands[slot];
        self.body.regs.unlink(input, slot, counts);
        if counts {
            self.journal.record(Change::LostUse(input));
        }
    }

    /// Removes `inst`. Any register that it still defines is left without a definition.
    pub fn erase(&mut self, inst: Inst) {
        let record = &mut self.body.insts.records[inst];
        let (data, [first_result]) = (record.data, record.result);
        if data.opcode == ERASED {
            return;
        }
        (record.data.opcode, record.data.result_count, record.data.input_count) = (ERASED, 0, 0);
        record.node.properties = ERASED.info().map_or(Properties::empty(), |info| info.properties);
        self.unlink_inst(inst);
        match data.result_count {
            1 => self.release_result(inst, first_result),
            _ => {
                data.result_slots().for_each(|slot| self.release_result(inst, self.body.insts.operands[slot]))
            }
        }
        for slot in data.input_slots() {
            self.release_input(slot, data.counts_as_use());
        }
    }

    #[inline]
    fn release_result(&mut self, inst: Inst, result: Reg) {
        let definition = &mut self.body.regs.data[result].definition;
        if definition.inst == inst.into() {
            *definition = Definition::none();
        }
    }

    /// Brings up to date what the results of `inst` know of it.
    #[inline]
    fn refresh_results(&mut self, inst: Inst) {
        let data = self[inst];
        for &result in &self.body.insts.operands[data.result_slots()] {
            let definition = &mut self.body.regs.data[result].definition;
            if definition.inst == inst.into() {
                *definition = Definition::by(inst, &data, &self.body.pools);
            }
        }
    }

    /// Moves `inst` to `at`.
    #[inline]
    pub fn move_inst(&mut self, inst: Inst, at: InsertPoint) {
        let (block, next) = self.resolve(at);
        if next != Some(inst) {
            self.unlink_inst(inst);
            self.link_inst(inst, block, next);
            self.journal.record(Change::Moved(inst));
        }
    }

    /// Makes every use of `old`, debug uses included, a use of `new`. See [`can_replace`](crate::Body::can_replace).
    pub fn replace_uses(&mut self, old: Reg, new: Reg) {
        if old == new {
            return;
        }
        while let Some((user, slot)) = self.body.regs.first_use(old) {
            let counts = self[user].counts_as_use();
            self.body.regs.unlink(old, slot, counts);
            self.body.insts.write_input(user, slot, new);
            self.body.regs.link(new, slot, counts);
            self.journal.record(Change::Modified(user));
        }
        self.journal.record(Change::LostUse(old));
    }

    /// Makes `reg` the input of `inst` at `position`.
    #[inline]
    pub fn set_input(&mut self, inst: Inst, position: usize, reg: Reg) {
        if self.inputs(inst)[position] != reg {
            let data = self[inst];
            let slot = data.first_input as usize + position;
            self.release_input(slot, data.counts_as_use());
            self.body.insts.write_input(inst, slot, reg);
            self.body.regs.link(reg, slot, data.counts_as_use());
            self.journal.record(Change::Modified(inst));
        }
    }

    /// Replaces all the inputs of `inst`.
    pub fn set_inputs(&mut self, inst: Inst, inputs: &[Reg]) {
        let shared = inputs.len().min(self.inputs(inst).len());
        self.truncate_inputs(inst, shared);
        for (position, &input) in inputs.iter().enumerate() {
            if position < shared {
                self.set_input(inst, position, input)
            } else {
                self.push_input(inst, input)
            }
        }
    }

    pub(super) fn truncate_inputs(&mut self, inst: Inst, count: usize) {
        let data = self[inst];
        for slot in data.input_slots().skip(count) {
            self.release_input(slot, data.counts_as_use());
        }
        self.modify(inst).input_count = count as u32;
    }

    pub(super) fn push_input(&mut self, inst: Inst, input: Reg) {
        let end = self[inst].input_slots().end;
        if self.body.regs.links.get(end).is_none_or(|spare| !spare.belongs_to(inst)) {
            self.relocate_operands(inst);
        }
        let data = self[inst];
        let slot = data.input_slots().end;
        self.body.insts.write_input(inst, slot, input);
        self.body.regs.link(input, slot, data.counts_as_use());
        self.modify(inst).input_count += 1;
    }

    /// Moves the operands to the end of the array, with as many spare slots again, so that growth is linear.
    fn relocate_operands(&mut self, inst: Inst) {
        let data = self[inst];
        for slot in data.result_slots() {
            self.push_operand(inst, self.body.insts.operands[slot]);
        }
        self.body.insts.records[inst].data.first_input = self.body.insts.operands.len() as u32;
        for slot in data.input_slots() {
            let input = self.body.insts.operands[slot];
            self.body.regs.unlink(input, slot, data.counts_as_use());
            self.push_inputs(inst, &[input], data.counts_as_use());
        }
        for _ in 0..data.input_count.max(2) {
            self.push_operand(inst, Reg(0));
        }
    }

    /// Makes `inst` define `reg` in place of its result at `position`.
    pub fn set_result(&mut self, inst: Inst, position: usize, reg: Reg) {
        self.release_result(inst, self.results(inst)[position]);
        let slot = self[inst].result_slots().start + position;
        self.body.insts.operands[slot] = reg;
        if let Some(copy) = self.body.insts.records[inst].result.get_mut(position) {
            *copy = reg;
        }
        self.body.regs.data[reg].definition = Definition::by(inst, &self[inst], &self.body.pools);
        self.journal.record(Change::Modified(inst));
    }

    #[inline]
    fn modify(&mut self, inst: Inst) -> &mut InstData {
        self.journal.record(Change::Modified(inst));
        &mut self.body.insts.records[inst].data
    }

    /// Changes the opcode of `inst`. Neither opcode may be `DEBUG` or `ERASED`.
    #[inline]
    pub fn set_opcode(&mut self, inst: Inst, opcode: Opcode) {
        self.modify(inst).opcode = opcode;
        self.body.insts.records[inst].node.properties = self.opcode_info(opcode).properties;
        self.refresh_results(inst);
    }

    /// Changes the flags of `inst`.
    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        if self[inst].flags != flags {
            self.modify(inst).flags = flags;
        }
    }

    /// Changes the attribute of `inst`. Changing a branch's target does not change the edges.
    #[inline]
    pub fn set_attr(&mut self, inst: Inst, attr: Attr) {
        self.modify(inst).attr = attr;
        self.refresh_results(inst);
    }

    /// Replaces the memory accesses of `inst`.
    pub fn set_memory_operands(&mut self, inst: Inst, accesses: &[MemOperand]) {
        let count = u16::try_from(accesses.len()).unwrap_or_else(|_| {
            self.report_misuse(format!("an instruction has at most {} memory operands", u16::MAX));
            0
        });
        let record = &mut self.body.insts.records[inst];
        (record.first_access, record.node.access_count) =
            (self.body.insts.memory_operands.len() as u32, count);
        accesses.iter().for_each(|&access| self.body.insts.memory_operands.push(access));
        self.journal.record(Change::Modified(inst));
    }

    /// Records where `inst` came from.
    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Location) {
        if self.location(inst) != location {
            self.body.insts.locations[inst] = location;
        }
    }
}
