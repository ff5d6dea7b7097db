//! Giving a function in LLVM's form a signature.
//!
//! Each register that passes a value becomes a parameter or a result, and so does each word of arguments on the
//! stack. The host's convention also fills integer and float registers in order, so calls to C go on working.

use crate::Error;
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::{P0, S64, S128};
use gmir_ir::opcodes::*;
use gmir_ir::{
    AbiParam, Attr, Block, DataModel, Flags, Function, InsertPoint, Inst, Llt, MemFlags, MemOperand, Reg,
    Signature, StackSlotKind,
};
use gmir_llvm::instruction::{self, Action, Call};
use gmir_llvm::{Architecture, Register};
use std::collections::BTreeMap;
use std::iter::{repeat_n, successors};

/// All that the host returns in registers. A function that only makes tail calls hands these on.
const ANY_RESULTS: [(Register, Llt); 4] = [
    (Register::Integer(0), S64),
    (Register::Integer(1), S64),
    (Register::Float(0), S128),
    (Register::Float(1), S128),
];

/// The most bytes of parameters on the stack.
const MAX_STACK_BYTES: u64 = 1 << 16;

/// Rewrites each valid function of a module that is in LLVM's form into gmir's own.
///
/// It knows the conventions of AArch64, RV64 and x86-64. The parameters become the integer registers, then the
/// float ones, then the words on the stack. A function is left as it was if it cannot be rewritten.
pub fn adopt_llvm_form(functions: &mut [Function]) -> Result<(), Error> {
    let (mut hands_on, mut returns_many) = (false, false);
    for function in functions.iter_mut().filter(|function| function.signature().is_none()) {
        let machine = instruction::architecture_of(function);
        let results = returned(function, machine);
        let in_bank =
            |is_float| results.iter().flatten().filter(|result| result.0.is_float() == is_float).count();
        returns_many |= in_bank(false).max(in_bank(true)) > 2;
        hands_on |= results.is_none();
        if hands_on && returns_many {
            return Err(Error::unsupported(
                function,
                "tail calls in a module that returns over two registers",
            ));
        }
        if *function.data_model() != DataModel::LITTLE_ENDIAN_64 {
            return Err(Error::unsupported(
                function,
                "code for a machine that is not 64-bit and little-endian",
            ));
        }
        let mut adopted = function.clone();
        Adoption::run(&mut adopted, machine, results.unwrap_or(ANY_RESULTS.into()))?;
        adopted
            .verify()
            .map_err(|error| Error::unsupported(function, format!("its calls: {}", error.reason)))?;
        *function = adopted;
    }
    Ok(())
}

/// How a value of type `ty` is passed in `register`.
fn param_in(register: Register, ty: Llt) -> AbiParam {
    let ty = Llt::scalar(ty.bits());
    if register.is_float() { AbiParam::float(ty) } else { ty.into() }
}

/// The register that `inst` copies to or from, if `opcode` is its own, and the type of the copy.
fn copy(
    function: &Function,
    machine: Architecture,
    inst: Inst,
    opcode: gmir_ir::Opcode,
) -> Option<(Register, Llt)> {
    let Attr::Operand(name) = function[inst].attr() else { return None };
    let register = Register::named(machine, &function[name]).filter(|_| function.opcode(inst) == opcode)?;
    Some((register, function.ty(function.operands(inst)[0])))
}

fn action(function: &Function, machine: Architecture, inst: Inst) -> Option<Action<'_>> {
    let Attr::Verbatim(text) = function[inst].attr() else { return None };
    instruction::action(machine, &function[text])
        .filter(|_| matches!(function.opcode(inst), TARGET | CALL_FRAME_SETUP))
}

/// The registers of the function's first return, with their types. It is `None` if there are only tail calls.
fn returned(function: &Function, machine: Architecture) -> Option<Vec<(Register, Llt)>> {
    let mut has_tail_call = false;
    for inst in function.all_insts() {
        match action(function, machine, inst) {
            Some(Action::Return(registers)) => {
                let earlier = || successors(Some(inst), |&inst| function.previous_inst(inst));
                let written = || earlier().filter_map(|inst| copy(function, machine, inst, COPY_TO_PHYSICAL));
                let typed = |register| written().find(|copy| copy.0 == register).unwrap_or((register, S64));
                return Some(registers.into_iter().map(typed).collect());
            }
            Some(Action::Call(Call { results: None, .. })) => has_tail_call = true,
            _ => {}
        }
    }
    (!has_tail_call).then(Vec::new)
}

/// The registers that are read from `first` on, up to the next call, each with its widest type.
fn read_from(function: &Function, machine: Architecture, first: Option<Inst>) -> BTreeMap<Register, Llt> {
    let mut read = BTreeMap::new();
    let is_call = |inst| matches!(action(function, machine, inst), Some(Action::Call(_)));
    let insts = successors(first, |&inst| function.next_inst(inst)).take_while(|&inst| !is_call(inst));
    for (register, ty) in insts.filter_map(|inst| copy(function, machine, inst, COPY_FROM_PHYSICAL)) {
        let widest: &mut Llt = read.entry(register).or_insert(ty);
        *widest = if ty.bits() > widest.bits() { ty } else { *widest };
    }
    read.remove(&Register::StackPointer);
    read
}

/// The low bits of `value` as a `ty`.
fn coerce(b: &mut MachineIRBuilder<'_>, value: Reg, ty: Llt) -> Reg {
    let from = b.ty(value);
    if from == ty {
        return value;
    }
    let mut bits = if from.element().is_pointer() { b.ptrtoint(from.as_integer(), value) } else { value };
    if from.is_vector() {
        // A poison lane must not spread to the others.
        let frozen = b.freeze(bits);
        bits = b.bitcast(Llt::scalar(from.bits()), frozen);
    }
    bits = b.anyext_or_trunc(Llt::scalar(ty.bits()), bits);
    bits = if ty.is_vector() { b.bitcast(ty.as_integer(), bits) } else { bits };
    if ty.element().is_pointer() { b.inttoptr(ty, bits) } else { bits }
}

/// A stack object that stands for some arguments on the stack.
#[derive(Clone, Copy)]
struct Area {
    address: Reg,
    words: u32,
}

struct Adoption<'f> {
    b: MachineIRBuilder<'f>,
    machine: Architecture,
    results: Vec<(Register, Llt)>,
    /// What the physical registers hold at this point of the block.
    held: BTreeMap<Register, Reg>,
    incoming: Area,
    /// As much of it as the next call passes.
    outgoing: Area,
}

impl<'f> Adoption<'f> {
    fn run(
        function: &'f mut Function,
        machine: Architecture,
        results: Vec<(Register, Llt)>,
    ) -> Result<(), Error> {
        let blocks: Vec<Block> = function.blocks().collect();
        let fixed = function.stack_slots().filter_map(|slot| match function[slot].kind {
            StackSlotKind::Fixed(offset) => Some(function[slot].size.saturating_add_signed(offset)),
            _ => None,
        });
        let incoming_words = fixed.max().unwrap_or(0).min(MAX_STACK_BYTES).div_ceil(8) as u32;
        let opened = function.all_insts().filter_map(|inst| match action(function, machine, inst)? {
            Action::OpenCall(bytes) => Some(bytes.div_ceil(8)),
            _ => None,
        });
        let outgoing_words = opened.max().unwrap_or(0);
        let read = read_from(function, machine, function.first_inst(blocks[0]));

        let entry = function.new_block();
        function.place_block(entry, None);
        function.set_legalized(false);
        let mut b = MachineIRBuilder::new(function, InsertPoint::End(entry));
        let [incoming, outgoing] = [incoming_words, outgoing_words]
            .map(|words| Area { address: b.alloca(8 * u64::from(words), 16), words });
        let mut this = Self { b, machine, results, held: BTreeMap::new(), incoming, outgoing };
        this.receive_params(entry, read)?;
        this.b.br(blocks[0]);
        blocks.into_iter().try_for_each(|block| this.rewrite_block(block))
    }

    /// Adds the registers before those in `used`, since the host's convention leaves no gaps.
    fn fill_gaps(&self, used: &mut BTreeMap<Register, Llt>, stack_words: u32) -> Result<(), Error> {
        let count = Register::integer_arguments(self.machine);
        if stack_words > 0 {
            if used.contains_key(&Register::Integer(count)) {
                return Err(Error::unsupported(
                    self.b.function(),
                    "a large result with arguments on the stack",
                ));
            }
            used.entry(Register::Integer(count - 1)).or_insert(S64);
        }
        for register in used.keys().copied().collect::<Vec<_>>() {
            match register {
                Register::Integer(end) => {
                    (0..end).for_each(|at| _ = used.entry(Register::Integer(at)).or_insert(S64))
                }
                Register::Float(end) => {
                    (0..end).for_each(|at| _ = used.entry(Register::Float(at)).or_insert(S64))
                }
                Register::StackPointer => {}
            }
        }
        Ok(())
    }

    fn signature(
        params: &BTreeMap<Register, Llt>,
        stack_words: u32,
        results: &[(Register, Llt)],
    ) -> Signature {
        let in_registers = params.iter().map(|(&register, &ty)| param_in(register, ty));
        let params = in_registers.chain(repeat_n(S64.into(), stack_words as usize));
        Signature::new(params, results.iter().map(|&(register, ty)| param_in(register, ty)))
    }

    fn receive_params(&mut self, entry: Block, mut read: BTreeMap<Register, Llt>) -> Result<(), Error> {
        self.fill_gaps(&mut read, self.incoming.words)?;
        let signature = Self::signature(&read, self.incoming.words, &self.results);
        let function = self.b.function_mut();
        let params: Vec<Reg> = signature.params().iter().map(|param| function.new_reg(param.ty)).collect();
        function.insert(function.after_phis(entry), G_PARAMS, Flags::empty(), Attr::None, &params, &[]);
        function.set_signature(Some(signature));
        self.held.extend(read.keys().copied().zip(params.iter().copied()));
        for (offset, &word) in (0u32..).step_by(8).zip(&params[read.len()..]) {
            let address = self.b.ptr_add(self.incoming.address, offset);
            self.b.store(word, address, MemOperand::store(S64));
        }
        Ok(())
    }

    fn rewrite_block(&mut self, block: Block) -> Result<(), Error> {
        for inst in self.b.function().insts(block).collect::<Vec<_>>() {
            self.b.set_insert_point(InsertPoint::Before(inst));
            self.b.set_location(self.b.function().location(inst));
            if self.rewrite(inst)? {
                self.b.function_mut().erase(inst);
            }
        }
        self.held.clear();

        // Nothing unwinds, so the edges to landing pads go.
        let function = self.b.function_mut();
        let last = function.terminators_reversed(block).next().map(|last| function.opcode(last));
        if !matches!(last, Some(G_BRJT | G_BRINDIRECT)) {
            let named: Vec<Attr> =
                function.terminators_reversed(block).map(|inst| function[inst].attr()).collect();
            for successor in function.successors(block).to_vec() {
                if !named.contains(&Attr::Block(successor)) {
                    function.remove_edge(block, successor);
                }
            }
        }
        if last.is_none() {
            self.b.switch_to(block);
            self.b.unreachable();
        }
        Ok(())
    }

    /// Builds what stands for `inst` and says so, unless it can stay.
    fn rewrite(&mut self, inst: Inst) -> Result<bool, Error> {
        let (function, machine) = (self.b.function(), self.machine);
        let refusal = || Error::unsupported_inst(function, inst);
        let value = match (function.opcode(inst), function[inst].attr()) {
            (COPY_TO_PHYSICAL, _) => {
                let written = copy(function, machine, inst, COPY_TO_PHYSICAL);
                let (register, _) =
                    written.filter(|copy| copy.0 != Register::StackPointer).ok_or_else(refusal)?;
                self.held.insert(register, function.inputs(inst)[0]);
                return Ok(true);
            }
            (COPY_FROM_PHYSICAL, _) => {
                match copy(function, machine, inst, COPY_FROM_PHYSICAL).ok_or_else(refusal)? {
                    (Register::StackPointer, ty) => coerce(&mut self.b, self.outgoing.address, ty),
                    (register, ty) => self.read(register, ty),
                }
            }
            (G_FRAME_INDEX, Attr::StackSlot(slot))
                if let StackSlotKind::Fixed(offset) = function[slot].kind =>
            {
                self.allow_writes(function.results(inst)[0]);
                self.b.ptr_add(self.incoming.address, offset)
            }
            (TARGET | CALL_FRAME_SETUP | CALL_FRAME_DESTROY, Attr::Verbatim(text))
                if function.results(inst).is_empty() =>
            {
                let text = function[text].to_owned();
                match instruction::action(machine, &text).ok_or_else(refusal)? {
                    Action::Nothing => {}
                    Action::OpenCall(bytes) => self.outgoing.words = bytes.div_ceil(8),
                    Action::Call(call) => self.call(inst, call)?,
                    Action::Return(_) => self.ret(),
                }
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let function = self.b.function_mut();
        function.replace_uses(function.results(inst)[0], value);
        Ok(true)
    }

    /// Loads of parameters from the stack are marked invariant, but this function now stores them itself.
    fn allow_writes(&mut self, address: Reg) {
        let function = self.b.function_mut();
        for user in function.users(address).collect::<Vec<_>>() {
            let mut accesses = function.memory_operands(user).to_vec();
            accesses.iter_mut().for_each(|access| access.flags.remove(MemFlags::INVARIANT));
            function.set_memory_operands(user, &accesses);
        }
    }

    fn read(&mut self, register: Register, ty: Llt) -> Reg {
        match self.held.get(&register) {
            Some(&value) => coerce(&mut self.b, value, ty),
            None => self.b.constant(ty, 0),
        }
    }

    fn ret(&mut self) {
        let results = self.results.clone().into_iter();
        let values: Vec<Reg> =
            results.map(|(register, ty)| self.read(register, param_in(register, ty).ty)).collect();
        self.b.ret(values);
    }

    fn call(&mut self, inst: Inst, call: Call<'_>) -> Result<(), Error> {
        let function = self.b.function();
        let read = read_from(function, self.machine, function.next_inst(inst));
        let typed = |&register| (register, read.get(&register).copied().unwrap_or(S64));
        // A tail call passes its stack arguments where this function's own were.
        let (results, stack) = match &call.results {
            Some(results) => (results.iter().map(typed).collect(), self.outgoing),
            None => (self.results.clone(), self.incoming),
        };
        let held_type = |register| self.held.get(register).map_or(S64, |&value| function.ty(value));
        let mut params = call.arguments.iter().map(|register| (*register, held_type(register))).collect();
        self.fill_gaps(&mut params, stack.words)?;

        // The callee may read fewer registers than are passed, so the call goes through a pointer, unchecked.
        let address = match (call.callee, function.inputs(inst).first()) {
            (Some((name, kind)), _) => {
                let symbol = self.b.function_mut().symbol(&name, kind);
                self.b.global_value(P0, symbol)
            }
            (None, Some(&address)) => coerce(&mut self.b, address, P0),
            (None, None) => return Err(Error::unsupported_inst(function, inst)),
        };
        let mut arguments: Vec<Reg> =
            params.iter().map(|(&register, &ty)| self.read(register, param_in(register, ty).ty)).collect();
        for word in 0..stack.words {
            let address = self.b.ptr_add(stack.address, 8 * word);
            arguments.push(self.b.load(S64, address, MemOperand::load(S64)));
        }
        let values =
            self.b.call_indirect(address, &Self::signature(&params, stack.words, &results), arguments);
        self.held = results.iter().map(|result| result.0).zip(values).collect();
        if call.results.is_none() {
            self.ret();
        }
        Ok(())
    }
}
