//! Calls of LLVM's intrinsics, which the IR carries as text.

mod aarch64;
mod variadic;

pub use aarch64::{AArch64, Direction, Sign};
pub use variadic::first_variadic_argument;

use alloc::vec::Vec;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Llt, Opcode, Reg, VERBATIM_INPUT, VERBATIM_RESULT, split_verbatim};

/// What a call of an intrinsic does. Its register operands are the inputs of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Copies the `va_list` at its second input to its first.
    VaCopy,
    /// Gives its input, the address of a thread-local global. No compiled function changes its thread as it runs.
    ThreadLocalAddress,
    /// Does nothing.
    Nothing,
    /// Gives zero.
    Zero,
    /// Does exactly what this opcode does to the same inputs.
    Operation(Opcode),
    /// An operation of AArch64 that no generic opcode has.
    AArch64(AArch64),
    /// RISC-V's atomic update of the bits of a word that are in a mask, as this `G_ATOMIC…` opcode would make it.
    MaskedAtomic(Opcode),
    /// A choice of RISC-V's vector length.
    SetVectorLength,
    /// Any other, or one of those with operands that it cannot have here.
    Unknown,
}

/// Intrinsics that a legality table treats alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// [`Intrinsic::VaCopy`].
    VaCopy,
    /// [`Intrinsic::ThreadLocalAddress`].
    ThreadLocal,
    /// Others that generic instructions express on any machine.
    Generic,
    /// [`Intrinsic::AArch64`].
    AArch64,
    /// [`Intrinsic::MaskedAtomic`] and [`Intrinsic::SetVectorLength`].
    RiscV,
    /// [`Intrinsic::Unknown`].
    Unknown,
}

impl Intrinsic {
    /// What `inst` does, if it calls an intrinsic.
    pub fn of(function: &Function, inst: Inst) -> Option<Self> {
        let Attr::Verbatim(text) = function[inst].attr() else { return None };
        let (opcode, operands) = split_verbatim(&function[text])?;
        let named = operands.strip_prefix("intrinsic(@llvm.").filter(|_| opcode.starts_with("G_INTRINSIC"));
        let (name, operands) = named?.split_once(')')?;
        let call = Call::new(function, inst, name, operands);
        Some(call.and_then(|call| call.meaning()).unwrap_or(Self::Unknown))
    }

    /// Its family.
    pub fn family(self) -> Family {
        match self {
            Self::VaCopy => Family::VaCopy,
            Self::ThreadLocalAddress => Family::ThreadLocal,
            Self::Nothing | Self::Zero | Self::Operation(_) => Family::Generic,
            Self::AArch64(_) => Family::AArch64,
            Self::MaskedAtomic(_) | Self::SetVectorLength => Family::RiscV,
            Self::Unknown => Family::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Register(Reg),
    Immediate(u32),
}

/// A call with at most one result, whose registers all have types.
struct Call<'a> {
    function: &'a Function,
    /// Without `llvm.`, and perhaps with the suffixes that spell its types.
    name: &'a str,
    result: Option<Llt>,
    operands: Vec<Operand>,
}

impl<'a> Call<'a> {
    fn new(function: &'a Function, inst: Inst, name: &'a str, text: &str) -> Option<Self> {
        let mut inputs = function.inputs(inst).iter();
        let operand = |text: &str| match text.strip_prefix(VERBATIM_INPUT) {
            Some("") => inputs.next().copied().map(Operand::Register),
            _ => text.parse().ok().map(Operand::Immediate),
        };
        let operands = text.split(", ").skip(1).map(operand).collect::<Option<_>>()?;
        let is_plain = !text.contains(VERBATIM_RESULT)
            && function.results(inst).len() <= 1
            && function.operands(inst).iter().all(|&reg| function.ty(reg).is_valid());
        let result = function.results(inst).first().map(|&result| function.ty(result));
        is_plain.then_some(Self { function, name, result, operands })
    }

    /// Whether the name is `stem`, with or without suffixes.
    fn is(&self, stem: &str) -> bool {
        self.name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// The types of the operands, if they are `N` registers.
    fn registers<const N: usize>(&self) -> Option<[Llt; N]> {
        let ty = |operand: &Operand| match *operand {
            Operand::Register(reg) => Some(self.function.ty(reg)),
            Operand::Immediate(_) => None,
        };
        self.operands.iter().map(ty).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn meaning(&self) -> Option<Intrinsic> {
        if self.is("va_copy") {
            let are_lists = self.result.is_none() && self.registers::<2>()?.iter().all(|ty| ty.is_pointer());
            are_lists.then_some(Intrinsic::VaCopy)
        } else if self.is("threadlocal.address") {
            (self.registers()? == [self.result?]).then_some(Intrinsic::ThreadLocalAddress)
        } else if self.is("donothing") {
            self.result.is_none().then_some(Intrinsic::Nothing)
        } else if self.is("get.dynamic.area.offset") {
            // Only PowerPC and SystemZ keep anything between the stack pointer and the newest dynamic object.
            (self.operands.is_empty() && self.result?.is_scalar()).then_some(Intrinsic::Zero)
        } else if self.is("riscv.vsetvli") || self.is("riscv.vsetvlimax") {
            Some(Intrinsic::SetVectorLength)
        } else if let Some(name) = self.name.strip_prefix("riscv.masked.") {
            masked_atomic(name.trim_start_matches("atomicrmw.").split('.').next()?)
                .map(Intrinsic::MaskedAtomic)
        } else {
            aarch64::meaning(self)
        }
    }
}

fn masked_atomic(operation: &str) -> Option<Opcode> {
    Some(match operation {
        "cmpxchg" => G_ATOMIC_CMPXCHG,
        "xchg" => G_ATOMICRMW_XCHG,
        "add" => G_ATOMICRMW_ADD,
        "sub" => G_ATOMICRMW_SUB,
        "nand" => G_ATOMICRMW_NAND,
        "min" => G_ATOMICRMW_MIN,
        "max" => G_ATOMICRMW_MAX,
        "umin" => G_ATOMICRMW_UMIN,
        "umax" => G_ATOMICRMW_UMAX,
        _ => return None,
    })
}
