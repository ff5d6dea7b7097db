//! The standard calling convention, as far as library routines need it.

use super::{Abi, Isa};
use alloc::string::String;
use gmir_ir::llt::{S32, S64};
use gmir_ir::{AbiClass, AbiParam};
use gmir_legalize::{CallingConvention, PhysicalRegister, Place, RegistersTaken};

/// The eight argument registers of a file.
macro_rules! arguments {
    ($file:literal $view:literal) => { arguments!($file $view: 10 11 12 13 14 15 16 17) };
    ($file:literal $view:literal: $($number:literal)*) => { [$(concat!("$", $file, $number, $view)),*] };
}

impl CallingConvention for Isa {
    fn stack_pointer(&self) -> &str {
        "$x2"
    }

    fn stack_align(&self) -> u32 {
        if self.abi == Abi::Embedded { self.word.bytes() } else { 16 }
    }

    fn frame_setup(&self) -> &str {
        "ADJCALLSTACKDOWN 0, 0, implicit-def $x2, implicit $x2"
    }

    fn frame_destroy(&self) -> &str {
        "ADJCALLSTACKUP 0, 0, implicit-def $x2, implicit $x2"
    }

    fn write_call(&self, out: &mut String, callee: &str) {
        let preserved = match self.abi {
            Abi::Embedded => "csr_ilp32e_lp64e",
            Abi::SoftFloat => "csr_ilp32_lp64",
            Abi::SingleFloat => "csr_ilp32f_lp64f",
            Abi::DoubleFloat => "csr_ilp32d_lp64d",
        };
        out.extend(["PseudoCALL target-flags(riscv-call) &", callee, ", ", preserved, ", implicit-def $x1"]);
    }

    fn place_argument(&self, argument: AbiParam, taken: &mut RegistersTaken) -> Option<Place> {
        let is_in_float_register = argument.class == AbiClass::Float
            && matches!((self.abi, argument.ty), (Abi::DoubleFloat, S32 | S64) | (Abi::SingleFloat, S32));
        let (next, names, ty, count) = match argument.ty {
            S32 if is_in_float_register => (&mut taken.float, arguments!("f" "_f"), S32, 1),
            S64 if is_in_float_register => (&mut taken.float, arguments!("f" "_d"), S64, 1),
            ty if ty.is_pointer() => (&mut taken.integer, arguments!("x" ""), ty, 1),
            ty => (&mut taken.integer, arguments!("x" ""), self.word, ty.bits().div_ceil(self.word.bits())),
        };
        let first = *next;
        *next += count as usize;
        let names = &names[..if self.abi == Abi::Embedded { 6 } else { 8 }];
        Some(names.get(first..*next)?.iter().map(|&name| PhysicalRegister::new(name, ty)).collect())
    }

    fn is_passed_in_memory(&self, value: AbiParam) -> bool {
        value.ty.bits() > 2 * self.word.bits()
    }

    /// RV64 keeps every 32-bit integer sign-extended, even an unsigned one.
    fn extension_class(&self, argument: AbiParam) -> AbiClass {
        match (argument.class, argument.ty) {
            (AbiClass::ZeroExtended, S32) => AbiClass::SignExtended,
            (class, _) => class,
        }
    }
}
