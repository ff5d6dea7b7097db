//! Changing the types of an instruction's operands, and putting other values in the place of its results.

use super::{Expander, Expansion, Operation, Outcome, Replacement};
use gmir_builder::Regs;
use gmir_ir::opcodes::{COPY, G_PHI};
use gmir_ir::{Attr, Block, EntityRef, Flags, Function, InsertPoint, Inst, Llt, Reg};
use smallvec::SmallVec;

impl Expander<'_> {
    /// Keeps `op`, but gives its operands other types.
    ///
    /// `new_type` maps a type index to its new type, if it changes. `convert_input` is given that type, and the
    /// input with its position. `convert_result` is given the old type and the new result.
    #[inline]
    pub fn retype(
        &mut self,
        op: &Operation,
        new_type: impl Fn(usize) -> Option<Llt>,
        mut convert_input: impl FnMut(&mut Self, Llt, Reg, usize) -> Reg,
        mut convert_result: impl FnMut(&mut Self, Llt, Reg) -> Reg,
    ) -> Expansion {
        let mut inputs = core::mem::take(&mut self.scratch.converted);
        inputs.clear();
        self.convert_inputs_into(&mut inputs, op, |x, input, position| {
            let ty = op.info.input_type_index(position).and_then(&new_type);
            ty.map_or(input, |ty| convert_input(x, ty, input, position))
        });
        self.check()?;
        for (position, &input) in inputs.iter().enumerate() {
            self.function_mut().set_input(op.inst, position, input);
        }
        self.scratch.converted = inputs;

        let replacement = self.changed_in_place();
        for position in 0..self.function().results(op.inst).len() {
            let Some(ty) = op.info.result_type_index(position).and_then(&new_type) else { continue };
            let function = self.builder.function_mut();
            let (old, new) = (function.results(op.inst)[position], function.new_reg(ty));
            function.set_result(op.inst, position, new);
            let (old_type, at) = (self.ty(old), self.after(op));
            self.set_insert_point(at);
            let converted = convert_result(self, old_type, new);
            let is_spare = converted.index() > new.index();
            substitute(self.function_mut(), at, old, converted, is_spare);
        }
        Ok(replacement)
    }

    /// The replacement of an instruction that stays, and is to be looked up again.
    pub fn changed_in_place(&self) -> Replacement {
        let first_after = self.function().inst_capacity();
        Replacement { results: Regs::new(), outcome: Outcome::Updated { first_after } }
    }

    /// Calls `convert` on each input and its position, at a place where the input is available.
    #[inline]
    pub(crate) fn convert_inputs<T: Clone>(
        &mut self,
        op: &Operation,
        convert: impl FnMut(&mut Self, Reg, usize) -> T,
    ) -> SmallVec<[T; 4]> {
        let mut converted = SmallVec::new();
        self.convert_inputs_into(&mut converted, op, convert);
        converted
    }

    #[inline]
    fn convert_inputs_into<T: Clone>(
        &mut self,
        converted: &mut SmallVec<[T; 4]>,
        op: &Operation,
        mut convert: impl FnMut(&mut Self, Reg, usize) -> T,
    ) {
        for (position, &input) in op.inputs.iter().enumerate() {
            if op.opcode == G_PHI {
                let blocks = self.builder.function().incoming_blocks(op.inst);
                let (from, first) = (blocks[position], self.scratch.first_incoming[blocks[position]]);
                // A predecessor that is named twice must give the same register twice.
                if first < position && blocks[first] == from {
                    converted.push(converted[first].clone());
                    continue;
                }
                self.scratch.first_incoming[from] = position;
                let (function, ends) = (self.builder.function(), &mut self.scratch.ends);
                let end = ends.of(function, from);
                let end = ends.outside_invoke(function, end, function.def(input));
                self.set_insert_point(end);
            }
            converted.push(convert(self, input, position));
        }
        self.set_insert_point(InsertPoint::Before(op.inst));
    }

    /// The first place where the results of `op` can be used.
    pub(crate) fn after(&mut self, op: &Operation) -> InsertPoint {
        match op.opcode {
            G_PHI => self.end_of_phis(self.function().block_of(op.inst)),
            _ => self.function().after(op.inst),
        }
    }

    /// Remembering the answer keeps a block of many illegal phis linear.
    fn end_of_phis(&mut self, block: Block) -> InsertPoint {
        let function = self.builder.function();
        let known = self.scratch.end_of_phis.map(|at| function.resolve(at)).filter(|found| found.0 == block);
        let (_, mut next) = known.unwrap_or_else(|| function.resolve(function.after_phis(block)));
        let previous =
            |next: Option<Inst>| next.map_or(function.last_inst(block), |it| function.previous_inst(it));
        while let Some(inst) = previous(next).filter(|&inst| !function.is_header(inst)) {
            next = Some(inst);
        }
        *self.scratch.end_of_phis.insert(next.map_or(InsertPoint::End(block), InsertPoint::Before))
    }
}

/// Erases `inst`, and makes `values` stand for its results. Registers from `first_new_reg` on are spare.
pub(crate) fn replace(function: &mut Function, inst: Inst, values: &[Reg], first_new_reg: usize) {
    let are_distinct = matches!(values, [_]) || matches!(values, [first, second] if first != second);
    for (position, &value) in values.iter().enumerate() {
        let (old, is_spare) = (function.results(inst)[position], value.index() >= first_new_reg);
        substitute(function, InsertPoint::Before(inst), old, value, is_spare && are_distinct);
    }
    function.erase(inst);
}

/// Makes the users of `old` see `value`. If `value` is spare and unused, `old` takes its definition over, and
/// so keeps its name and class.
#[inline]
fn substitute(function: &mut Function, at: InsertPoint, old: Reg, value: Reg, is_spare: bool) {
    let def = function.def(value).filter(|_| is_spare && function.use_count(value) == 0);
    let position = |def| function.results(def).iter().position(|&result| result == value);
    if let Some((def, position)) = def.and_then(|def| Some((def, position(def)?))) {
        function.set_result(def, position, old);
    } else if function.can_replace(old, value) {
        function.replace_uses(old, value);
    } else {
        let at = match function.resolve(at) {
            (block, Some(next)) if function.opcode(next) == G_PHI => function.after_phis(block),
            _ => at,
        };
        function.insert(at, COPY, Flags::empty(), Attr::None, &[old], &[value]);
    }
}
