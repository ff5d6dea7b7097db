//! The methods that the opcode table cannot describe, and shorthands for common pairs of instructions.

use crate::{IntoSymbol, MachineIRBuilder, Operand, Regs, Request};
use alloc::collections::BTreeMap;
use alloc::format;
use core::cmp::Ordering;
use core::mem::replace;
use gmir_ir::opcodes::*;
use gmir_ir::{
    AbiClass, AbiParam, Attr, Block, CallData, FloatPredicate, InsertPoint, Inst, Int, IntPredicate, Llt,
    Opcode, Reg, Signature, StackSlotKind, Symbol,
};
use smallvec::{SmallVec, smallvec};

impl MachineIRBuilder<'_> {
    /// A constant, repeated in every lane if `ty` is a vector.
    #[track_caller]
    pub fn constant(&mut self, ty: Llt, value: impl Into<Operand>) -> Reg {
        self.materialize("G_CONSTANT", ty, &value.into())
    }

    /// The float nearest to `value`, repeated in every lane if `ty` is a vector.
    #[track_caller]
    pub fn fconstant(&mut self, ty: Llt, value: f64) -> Reg {
        self.materialize("G_FCONSTANT", ty, &value.into())
    }

    /// The float with these bits, repeated in every lane if `ty` is a vector.
    #[track_caller]
    pub fn fconstant_bits(&mut self, ty: Llt, bits: &Int) -> Reg {
        self.splat_bits(G_FCONSTANT, ty, bits)
    }

    /// Compares integers or pointers.
    #[inline]
    #[track_caller]
    pub fn icmp(&mut self, predicate: IntPredicate, lhs: impl Into<Operand>, rhs: impl Into<Operand>) -> Reg {
        self.op(G_ICMP, Llt::INVALID, &[lhs.into(), rhs.into()], Attr::IntPredicate(predicate), &[])[0]
    }

    /// Compares floats.
    #[inline]
    #[track_caller]
    pub fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        lhs: impl Into<Operand>,
        rhs: impl Into<Operand>,
    ) -> Reg {
        self.op(G_FCMP, Llt::INVALID, &[lhs.into(), rhs.into()], Attr::FloatPredicate(predicate), &[])[0]
    }

    /// Splits `whole` into parts of type `part`, least significant first.
    #[track_caller]
    pub fn unmerge_values(&mut self, part: Llt, whole: Reg) -> Regs {
        let count = self.ty(whole).bits().checked_div(part.bits()).unwrap_or(0).max(2);
        let parts: SmallVec<[Llt; 16]> = smallvec![part; count as usize];
        self.build(Request::new(G_UNMERGE_VALUES, &parts, &[whole]))
    }

    /// Flips every bit.
    #[track_caller]
    pub fn not(&mut self, value: Reg) -> Reg {
        self.xor(value, -1)
    }

    /// Subtracts from zero.
    #[track_caller]
    pub fn neg(&mut self, value: Reg) -> Reg {
        self.sub(0, value)
    }

    /// Brings `value` to the width of `ty`, with zeros in any new bits.
    #[track_caller]
    pub fn zext_or_trunc(&mut self, ty: Llt, value: Reg) -> Reg {
        self.resize(G_ZEXT, ty, value)
    }

    /// Brings `value` to the width of `ty`, with its sign in any new bits.
    #[track_caller]
    pub fn sext_or_trunc(&mut self, ty: Llt, value: Reg) -> Reg {
        self.resize(G_SEXT, ty, value)
    }

    /// Brings `value` to the width of `ty`, with anything in any new bits.
    #[track_caller]
    pub fn anyext_or_trunc(&mut self, ty: Llt, value: Reg) -> Reg {
        self.resize(G_ANYEXT, ty, value)
    }

    /// Brings `value` to the width of `ty`, by `extension` if it must grow.
    #[track_caller]
    pub fn resize(&mut self, extension: Opcode, ty: Llt, value: Reg) -> Reg {
        let (flags, _) = self.take_pending();
        let opcode = match ty.element_bits().cmp(&self.ty(value).element_bits()) {
            Ordering::Equal if ty == self.ty(value) => return value,
            Ordering::Less => G_TRUNC,
            _ => extension,
        };
        self.build(Request::new(opcode, &[ty], &[value]).flags(flags))[0]
    }

    /// The address of a new stack object.
    #[track_caller]
    pub fn alloca(&mut self, size: u64, align: u64) -> Reg {
        if !align.is_power_of_two() {
            self.function.report_misuse(format!("cannot align a stack object to {align} bytes"));
        }
        let slot = self.function.new_stack_slot(size, align, StackSlotKind::Local);
        self.frame_index(self.function.data_model().pointer(), slot)
    }

    /// A phi at the top of the current block. [`add_incoming`](Self::add_incoming) gives it its values.
    pub fn phi(&mut self, ty: Llt) -> Reg {
        let ((flags, _), at) = (self.take_pending(), self.function.after_phis(self.block()));
        let result = self.function.new_reg(ty);
        let phi = self.function.insert(at, G_PHI, flags, Attr::Incoming, &[result], &[]);
        self.function.set_location(phi, self.location());
        result
    }

    /// Makes the phi that defines `phi` take `value` when control comes from `from`.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: Reg, value: impl Into<Operand>, from: Block) {
        let ty = self.ty(phi);
        let is_ours = ty.is_valid() && self.function.has_block(from);
        let Some(inst) = is_ours.then(|| self.function.def_if(phi, G_PHI)).flatten() else {
            return self.function.report_misuse(format!("{phi} is not a G_PHI, or {from} is not a block"));
        };
        let end = self.function.before_terminators(from);
        let value = self.elsewhere(end, |builder| builder.materialize("G_PHI", ty, &value.into()));
        let value = self.variables.as_mut().map_or(value, |variables| variables.placer.replacement(value));
        match self.ty(value) {
            found if found == ty => self.function.add_incoming(inst, value, from),
            found => self.function.report_misuse(format!("cannot give a G_PHI of {ty} a value of {found}")),
        }
    }

    /// Ends the block with a two-way branch.
    #[track_caller]
    pub fn branch(&mut self, condition: Reg, if_true: Block, if_false: Block) {
        self.brcond(condition, if_true);
        self.br(if_false);
    }

    /// As [`branch`](Self::branch), with how often each way is taken in proportion to the other.
    #[track_caller]
    pub fn weighted_branch(&mut self, condition: Reg, if_true: (Block, u32), if_false: (Block, u32)) {
        self.branch(condition, if_true.0, if_false.0);
        self.set_weights(self.block(), &[if_true, if_false]);
    }

    /// Says how often `block`, whose branches are built, goes to each successor. One that is not listed weighs nothing.
    #[track_caller]
    pub fn set_weights(&mut self, block: Block, weights: &[(Block, u32)]) {
        let is_way =
            |&(to, _): &(Block, u32)| self.function.has_block(to) && self.function.has_edge(block, to);
        if !self.function.has_block(block) || !weights.iter().all(is_way) {
            return self.function.report_misuse(format!("cannot weigh an edge that {block} does not have"));
        }
        let (mut by_block, mut total) = (BTreeMap::<Block, u128>::new(), 0);
        for &(to, weight) in weights {
            *by_block.entry(to).or_default() += u128::from(weight);
            total += u128::from(weight);
        }
        let share = |to| Some((by_block.get(to).unwrap_or(&0) << 31u32).checked_div(total)? as u32);
        let shares: SmallVec<[u32; 2]> = self.function.successors(block).iter().filter_map(share).collect();
        self.function.set_probabilities(block, &shares);
    }

    /// Says that `block` seldom runs, so that its code is kept out of the way.
    #[track_caller]
    pub fn set_cold(&mut self, block: Block) {
        if !self.function.has_block(block) {
            return self.function.report_misuse(format!("{block} is not in this function"));
        }
        let mut label = *self.function.label(block);
        label.is_cold = true;
        self.function.set_label(block, label);
    }

    /// Ends the block with a trap that has a code.
    #[track_caller]
    pub fn trap_with(&mut self, code: u32) {
        self.trap_if(true, code);
        self.unreachable();
    }

    /// Ends the block with a branch to `targets[index]`. An index out of range is undefined.
    #[track_caller]
    pub fn switch(&mut self, index: Reg, targets: &[Block]) -> Inst {
        let known = targets.iter().take_while(|&&target| self.function.has_block(target)).count();
        if let Some(foreign) = targets.get(known) {
            self.function.report_misuse(format!("cannot build G_BRJT: {foreign} is not in this function"));
        }
        let table = self.function.new_jump_table(&targets[..known]);
        let (end, pointer) =
            (self.function.before_terminators(self.block()), self.function.data_model().pointer());
        let address = self.elsewhere(end, |b| b.jump_table(pointer, table));
        self.brjt(address, index, table)
    }

    /// Returns `values` to the caller.
    #[track_caller]
    pub fn ret(&mut self, values: impl IntoIterator<Item = impl Into<Operand>>) -> Inst {
        let results: SmallVec<[AbiParam; 2]> =
            self.function.signature().map_or(&[][..], Signature::results).into();
        let inputs = self.arguments("G_RETURN", &results, values);
        self.build_inst(Request::new(G_RETURN, &[], &inputs))
    }

    /// Returns nothing to the caller.
    #[track_caller]
    pub fn ret_void(&mut self) -> Inst {
        self.ret([] as [Reg; 0])
    }

    /// Calls a function by name, and returns its results.
    #[track_caller]
    pub fn call(
        &mut self,
        callee: impl IntoSymbol,
        signature: &Signature,
        arguments: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Regs {
        let callee = callee.into_symbol(self.function);
        let inputs = self.arguments("G_CALL", signature.params(), arguments);
        self.build_call(Some(callee), signature, &inputs)
    }

    /// Calls the function at `address`, and returns its results.
    #[track_caller]
    pub fn call_indirect(
        &mut self,
        address: Reg,
        signature: &Signature,
        arguments: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Regs {
        let mut inputs = self.arguments("G_CALL", signature.params(), arguments);
        inputs.insert(0, address);
        self.build_call(None, signature, &inputs)
    }

    /// Ends the block with a call that takes the place of this function, and whose results it must have.
    ///
    /// The JIT needs both to have the convention [for tail calls](Signature::for_tail_calls).
    #[track_caller]
    pub fn tail_call(
        &mut self,
        callee: impl IntoSymbol,
        signature: &Signature,
        arguments: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Inst {
        let callee = callee.into_symbol(self.function);
        let inputs = self.arguments("G_TAIL_CALL", signature.params(), arguments);
        self.build_tail_call(Some(callee), signature, &inputs)
    }

    /// As [`tail_call`](Self::tail_call), to the function at `address`.
    #[track_caller]
    pub fn tail_call_indirect(
        &mut self,
        address: Reg,
        signature: &Signature,
        arguments: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Inst {
        let mut inputs = self.arguments("G_TAIL_CALL", signature.params(), arguments);
        inputs.insert(0, address);
        self.build_tail_call(None, signature, &inputs)
    }

    #[track_caller]
    fn build_tail_call(&mut self, callee: Option<Symbol>, signature: &Signature, inputs: &[Reg]) -> Inst {
        let call = self.function.intern_call(&CallData::new(callee, signature.clone()));
        self.build_inst(Request::new(G_TAIL_CALL, &[], inputs).attr(Attr::Call(call)))
    }

    #[track_caller]
    fn build_call(&mut self, callee: Option<Symbol>, signature: &Signature, inputs: &[Reg]) -> Regs {
        let call = self.function.intern_call(&CallData::new(callee, signature.clone()));
        let results: SmallVec<[Llt; 2]> = signature.results().iter().map(|result| result.ty).collect();
        self.build(Request::new(G_CALL, &results, inputs).attr(Attr::Call(call)))
    }

    #[track_caller]
    fn arguments(
        &mut self,
        user: &str,
        params: &[AbiParam],
        values: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Regs {
        let params = params.iter().copied().chain(core::iter::repeat(Llt::INVALID.into()));
        // The flags are for the instruction, and not for its constants.
        let (flags, _) = self.take_pending();
        let mut arguments = Regs::new();
        for (value, param) in values.into_iter().zip(params) {
            let operand = match value.into() {
                Operand::Number(number) if param.class == AbiClass::Float => Operand::Float(number as f64),
                operand => operand,
            };
            arguments.push(self.materialize(user, param.ty, &operand));
        }
        self.flags(flags);
        arguments
    }

    /// Runs `build` with the insertion point at `at`, and then puts it back.
    pub fn elsewhere<R>(&mut self, at: InsertPoint, build: impl FnOnce(&mut Self) -> R) -> R {
        let resume = replace(&mut self.at, at);
        let built = build(self);
        self.at = resume;
        built
    }
}
