//! The procedure call standard, as far as library routines need it.

use super::Isa;
use alloc::string::String;
use gmir_ir::llt::{S32, S64};
use gmir_ir::{AbiClass, AbiParam};
use gmir_legalize::{CallingConvention, PhysicalRegister, Place, RegistersTaken};
use gmir_llvm::{Architecture, System, Triple};

/// The eight argument registers, by the name of one of their views.
macro_rules! view {
    ($view:literal) => { view!($view: 0 1 2 3 4 5 6 7) };
    ($view:literal: $($number:literal)*) => { [$(concat!("$", $view, $number)),*] };
}

impl CallingConvention for Isa {
    fn stack_pointer(&self) -> &str {
        "$sp"
    }

    fn frame_setup(&self) -> &str {
        "ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp"
    }

    fn frame_destroy(&self) -> &str {
        "ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp"
    }

    fn write_call(&self, out: &mut String, callee: &str) {
        let preserved =
            if self.system == System::Apple { "csr_darwin_aarch64_aapcs" } else { "csr_aarch64_aapcs" };
        out.extend(["BL &", callee, ", ", preserved, ", implicit-def $lr, implicit $sp"]);
    }

    fn place_argument(&self, argument: AbiParam, taken: &mut RegistersTaken) -> Option<Place> {
        let (next, names, ty, count) = match (argument.class, argument.ty.bits()) {
            (AbiClass::Float, 16) => (&mut taken.float, view!("h"), argument.ty, 1),
            (AbiClass::Float, 32) => (&mut taken.float, view!("s"), argument.ty, 1),
            (AbiClass::Float, 64) => (&mut taken.float, view!("d"), argument.ty, 1),
            (AbiClass::Float, 128) => (&mut taken.float, view!("q"), argument.ty, 1),
            (_, ..=32) => (&mut taken.integer, view!("w"), S32, 1),
            (_, 64) => (&mut taken.integer, view!("x"), argument.ty, 1),
            (_, 128) => (&mut taken.integer, view!("x"), S64, 2),
            _ => return None,
        };
        let triple = Triple { architecture: Architecture::AArch64, system: Some(self.system) };
        let first = if triple.aligns_register_pairs() { next.next_multiple_of(count) } else { *next };
        *next = first + count;
        Some(names.get(first..*next)?.iter().map(|&name| PhysicalRegister::new(name, ty)).collect())
    }
}
