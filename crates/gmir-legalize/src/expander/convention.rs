//! Building a call: a `G_CALL` in gmir's own form, and the target's call sequence in LLVM's.

use super::Temporary;
use crate::artifacts::{from_integer, to_integer};
use crate::expander::insert_unchecked;
use crate::{Expander, Operation, Refusal};
use alloc::string::String;
use core::fmt::{self, Write};
use core::mem::take;
use gmir_builder::Regs;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiClass, AbiParam, Attr, Flags, Llt, MemOperand, Opcode, Reg, Signature, SymbolKind};
use smallvec::SmallVec;

type Arguments = SmallVec<[(Reg, AbiClass); 6]>;

const NO_ROOM: Refusal = Refusal::Because("its routine's arguments or results do not fit in registers");

/// A physical register, and the type that is copied to or from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicalRegister {
    /// Its name in `.mir`, such as `$w0`.
    pub name: &'static str,
    /// The type of the copy.
    pub ty: Llt,
}

impl PhysicalRegister {
    /// The register called `name`, holding a `ty`.
    pub const fn new(name: &'static str, ty: Llt) -> Self {
        Self { name, ty }
    }
}

/// The registers that hold one value, lowest part first. They have one type, and may hold more bits than it has.
pub type Place = SmallVec<[PhysicalRegister; 2]>;

/// How many registers of each file the earlier arguments, or results, have taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegistersTaken {
    /// The integer registers.
    pub integer: usize,
    /// The float registers.
    pub float: usize,
}

/// What it takes to call a library routine from a function in LLVM's form.
pub trait CallingConvention: fmt::Debug + Send + Sync {
    /// The name of the stack pointer.
    fn stack_pointer(&self) -> &str;

    /// The alignment of the stack pointer, in bytes.
    fn stack_align(&self) -> u32 {
        16
    }

    /// The instruction that opens a call with no arguments on the stack.
    fn frame_setup(&self) -> &str;

    /// The instruction that closes such a call.
    fn frame_destroy(&self) -> &str;

    /// Appends the instruction that calls `callee`. The registers of arguments and results are added after it.
    fn write_call(&self, out: &mut String, callee: &str);

    /// Where the next argument goes, if it fits in registers.
    fn place_argument(&self, argument: AbiParam, taken: &mut RegistersTaken) -> Option<Place>;

    /// How many bytes of the stack `argument` takes, if its kind never goes in registers.
    fn stack_bytes(&self, argument: AbiParam) -> Option<u32> {
        _ = argument;
        None
    }

    /// The instructions that open and close a call with `bytes` of such arguments.
    fn frame_with_arguments(&self, bytes: u32) -> Option<[String; 2]> {
        _ = bytes;
        None
    }

    /// Where the next result comes back. By default it is where an argument would go.
    fn place_result(&self, result: AbiParam, taken: &mut RegistersTaken) -> Option<Place> {
        self.place_argument(result, taken)
    }

    /// Whether an argument is passed as the address of a copy, and a result through an address that comes first.
    fn is_passed_in_memory(&self, value: AbiParam) -> bool {
        _ = value;
        false
    }

    /// How `argument` is extended to fill its registers, if that is not as its class says.
    fn extension_class(&self, argument: AbiParam) -> AbiClass {
        argument.class
    }
}

impl<'a> Expander<'a> {
    /// The target's calling convention, which only a function in LLVM's form may use.
    pub fn convention(&self) -> Result<&'a dyn CallingConvention, Refusal> {
        let convention = self.convention.filter(|_| self.function().signature().is_none());
        convention
            .ok_or(Refusal::Because("it needs physical registers, and a calling convention to name them"))
    }

    /// Rearranges the block so that no physical register is live where `op` stands.
    ///
    /// An expansion that calls a routine or splits the block does this before it builds anything.
    pub fn leave_call_sequence(&mut self, op: &Operation) -> Result<(), Refusal> {
        if self.function().signature().is_some() {
            return Ok(());
        }
        let (mut sequences, stack_pointer) =
            (self.scratch.sequences, self.convention.map(CallingConvention::stack_pointer));
        let outcome = sequences.leave(self.function_mut(), op.inst, stack_pointer);
        self.scratch.sequences = sequences;
        outcome.map_err(|_| Refusal::Because("it stands inside a call sequence, and cannot be moved out"))
    }

    /// Calls the routine whose default name is `name`, and returns its results.
    ///
    /// The table's `libcall` action is ready for this. Any other expansion must first call
    /// [`leave_call_sequence`](Self::leave_call_sequence).
    pub fn call_routine(
        &mut self,
        name: fmt::Arguments<'_>,
        arguments: &[(Reg, AbiClass)],
        results: &[AbiParam],
    ) -> Result<Regs, Refusal> {
        let in_memory =
            |param| self.convention().is_ok_and(|convention| convention.is_passed_in_memory(param));
        if let [result] = *results
            && in_memory(result)
        {
            let place = Temporary::new(self, result.ty);
            let all: Arguments = [place.argument()].into_iter().chain(arguments.iter().copied()).collect();
            self.call_routine(name, &all, &[])?;
            return Ok(Regs::from_slice(&[place.load(self)]));
        }
        if let Some(position) =
            arguments.iter().position(|&(value, class)| in_memory(AbiParam::new(self.ty(value), class)))
        {
            let mut all = Arguments::from_slice(arguments);
            all[position] = Temporary::holding(self, arguments[position].0).argument();
            return self.call_routine(name, &all, results);
        }

        let mut default = take(&mut self.scratch.name);
        default.clear();
        _ = default.write_fmt(name);
        let callee = self.table().libcall_name(&default);
        let params = arguments.iter().map(|&(value, class)| AbiParam::new(self.ty(value), class));
        let signature = Signature::new(params, results.iter().copied());
        let values: Regs = arguments.iter().map(|argument| argument.0).collect();
        let results = if self.function().signature().is_some() {
            let callee = self.function_mut().symbol(callee, SymbolKind::External);
            Ok(self.call(callee, &signature, values))
        } else {
            self.call_sequence(callee, &signature, &values)
        };
        self.scratch.name = default;
        results
    }

    fn call_sequence(
        &mut self,
        callee: &str,
        signature: &Signature,
        values: &[Reg],
    ) -> Result<Regs, Refusal> {
        let convention = self.convention()?;
        let (mut in_registers, mut on_stack, mut stack_bytes) =
            (SmallVec::<[_; 6]>::new(), SmallVec::<[_; 2]>::new(), 0);
        for (&value, &param) in values.iter().zip(signature.params()) {
            match convention.stack_bytes(param) {
                Some(bytes) => {
                    on_stack.push((value, stack_bytes));
                    stack_bytes += bytes;
                }
                None => in_registers.push((value, param)),
            }
        }
        let frame = (stack_bytes > 0).then(|| convention.frame_with_arguments(stack_bytes).ok_or(NO_ROOM));
        let frame = frame.transpose()?;
        let [setup, destroy] = match &frame {
            Some(frame) => frame.each_ref().map(String::as_str),
            None => [convention.frame_setup(), convention.frame_destroy()],
        };
        let params = in_registers.iter().map(|&(_, param)| param);
        let arguments = places(params, |param, taken| convention.place_argument(param, taken))?;
        let results = places(signature.results().iter().copied(), |param, taken| {
            convention.place_result(param, taken)
        })?;
        // Nothing that may itself become a call is built inside the sequence.
        let mut parts = Regs::new();
        for (&(value, param), place) in in_registers.iter().zip(&arguments) {
            parts.extend(self.spread(value, convention.extension_class(param), place));
        }

        let mut text = take(&mut self.scratch.call_text);
        text.clear();
        convention.write_call(&mut text, callee);
        for (role, places) in [(", implicit ", &arguments), (", implicit-def ", &results)] {
            places.iter().flatten().for_each(|register| text.extend([role, register.name]));
        }
        self.target_instruction(CALL_FRAME_SETUP, setup);
        for (value, offset) in on_stack {
            let (pointer, access) =
                (self.function().data_model().pointer(), MemOperand::store(self.ty(value)));
            let top = self.copy_from_physical(pointer, convention.stack_pointer());
            let address = if offset == 0 { top } else { self.ptr_add(top, i64::from(offset)) };
            self.store(value, address, access.aligned(convention.stack_align().into()));
        }
        for (part, register) in parts.into_iter().zip(arguments.iter().flatten()) {
            let name = Attr::Operand(self.function_mut().intern_text(register.name));
            insert_unchecked(self, COPY_TO_PHYSICAL, Flags::empty(), name, &[], &[part]);
        }
        self.target_instruction(TARGET, &text);
        self.target_instruction(CALL_FRAME_DESTROY, destroy);
        self.scratch.call_text = text;

        let mut read = |register: &PhysicalRegister| self.copy_from_physical(register.ty, register.name);
        let parts: SmallVec<[Regs; 2]> =
            results.iter().map(|place| place.iter().map(&mut read).collect()).collect();
        Ok(parts
            .iter()
            .zip(signature.results())
            .map(|(parts, result)| self.gather(result.ty, parts))
            .collect())
    }

    /// Builds an instruction that is carried as `text`, and has no virtual registers.
    pub fn target_instruction(&mut self, opcode: Opcode, text: &str) {
        let text = self.function_mut().intern_text(text);
        insert_unchecked(self, opcode, Flags::empty(), Attr::Verbatim(text), &[], &[]);
    }

    /// The value for each register of `place`.
    fn spread(&mut self, value: Reg, class: AbiClass, place: &Place) -> Regs {
        let part = place[0].ty;
        if part == self.ty(value) {
            return Regs::from_slice(&[value]);
        }
        let extension = match class {
            AbiClass::SignExtended => G_SEXT,
            AbiClass::ZeroExtended => G_ZEXT,
            _ => G_ANYEXT,
        };
        let bits = to_integer(self, value);
        let whole = self.extend_to(extension, part.bits() * place.len() as u32, bits);
        if place.len() == 1 { Regs::from_slice(&[whole]) } else { self.unmerge_values(part, whole) }
    }

    /// The `ty` that some registers held.
    fn gather(&mut self, ty: Llt, parts: &[Reg]) -> Reg {
        let part = self.ty(parts[0]);
        let whole = match *parts {
            [only] if part == ty => return only,
            [only] => only,
            _ => self.merge_values(Llt::scalar(part.bits() * parts.len() as u32), parts),
        };
        let bits = self.anyext_or_trunc(ty.as_integer(), whole);
        from_integer(self, ty, bits)
    }
}

fn places(
    params: impl Iterator<Item = AbiParam>,
    place: impl Fn(AbiParam, &mut RegistersTaken) -> Option<Place>,
) -> Result<SmallVec<[Place; 4]>, Refusal> {
    let mut taken = RegistersTaken::default();
    let placed = params.map(|param| place(param, &mut taken).filter(|place| !place.is_empty()));
    placed.collect::<Option<_>>().ok_or(NO_ROOM)
}
