//! The System V calling convention, as far as library routines need it.

use super::Isa;
use alloc::{format, string::String};
use gmir_ir::llt::{S32, S64};
use gmir_ir::{AbiClass, AbiParam};
use gmir_legalize::{CallingConvention, PhysicalRegister, Place, RegistersTaken};
use gmir_llvm::x87::is_x87;

/// The general registers that values take in turn, by the names of their low halves and of the whole.
type Turns = [&'static [&'static str]; 2];

const ARGUMENTS: Turns =
    [&["$edi", "$esi", "$edx", "$ecx", "$r8d", "$r9d"], &["$rdi", "$rsi", "$rdx", "$rcx", "$r8", "$r9"]];
const RESULTS: Turns = [&["$eax", "$edx"], &["$rax", "$rdx"]];
const FLOATS: &[&str] = &["$xmm0", "$xmm1", "$xmm2", "$xmm3", "$xmm4", "$xmm5", "$xmm6", "$xmm7"];

impl CallingConvention for Isa {
    fn stack_pointer(&self) -> &str {
        "$rsp"
    }

    fn frame_setup(&self) -> &str {
        "ADJCALLSTACKDOWN64 0, 0, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, \
         implicit $ssp"
    }

    fn frame_destroy(&self) -> &str {
        "ADJCALLSTACKUP64 0, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, \
         implicit $ssp"
    }

    fn write_call(&self, out: &mut String, callee: &str) {
        out.extend(["CALL64pcrel32 &", callee, ", csr_64, implicit $rsp, implicit $ssp"]);
    }

    fn place_argument(&self, argument: AbiParam, taken: &mut RegistersTaken) -> Option<Place> {
        place(argument, taken, ARGUMENTS)
    }

    fn stack_bytes(&self, argument: AbiParam) -> Option<u32> {
        is_long_double(argument).then_some(16)
    }

    fn frame_with_arguments(&self, bytes: u32) -> Option<[String; 2]> {
        Some(
            [self.frame_setup(), self.frame_destroy()].map(|it| it.replacen(" 0,", &format!(" {bytes},"), 1)),
        )
    }

    fn place_result(&self, result: AbiParam, taken: &mut RegistersTaken) -> Option<Place> {
        if is_long_double(result) {
            return Some(Place::from_slice(&[PhysicalRegister::new("$fp0", result.ty)]));
        }
        place(result, taken, RESULTS)
    }
}

fn is_long_double(value: AbiParam) -> bool {
    value.class == AbiClass::Float && is_x87(value.ty)
}

fn place(value: AbiParam, taken: &mut RegistersTaken, [halves, wholes]: Turns) -> Option<Place> {
    let (next, names, ty, count) = match (value.class, value.ty.bits()) {
        (AbiClass::Float, ..=32) => (&mut taken.float, FLOATS, S32, 1),
        (AbiClass::Float, 64 | 128) => (&mut taken.float, FLOATS, value.ty, 1),
        (_, ..=32) => (&mut taken.integer, halves, S32, 1),
        (_, 64) => (&mut taken.integer, wholes, value.ty, 1),
        (_, 128) => (&mut taken.integer, wholes, S64, 2),
        _ => return None,
    };
    let first = *next;
    *next += count;
    Some(names.get(first..*next)?.iter().map(|&name| PhysicalRegister::new(name, ty)).collect())
}
