//! Telling x87's floats from integers of 80 bits, which have the same type.

use gmir_ir::opcodes::{COPY_FROM_PHYSICAL, COPY_TO_PHYSICAL, DEBUG};
use gmir_ir::{Attr, EntityRef, Function, Inst, Llt, Reg, TypeClass};

/// The type of such a float.
pub const FLOAT: Llt = Llt::scalar(80);

/// Whether `ty` may be such a float, or a vector of them.
#[inline]
pub fn is_x87(ty: Llt) -> bool {
    ty.element() == FLOAT
}

/// Whether `function` is in LLVM's form, and computes with such a float or has one in a register of the machine.
pub fn is_used(function: &Function) -> bool {
    let needs_whole = |inst: Inst| match function.opcode(inst) {
        DEBUG => false,
        COPY_FROM_PHYSICAL | COPY_TO_PHYSICAL => true,
        _ if matches!(function[inst].attr(), Attr::Verbatim(_)) => true,
        _ => {
            let mut classes = function.info(inst).classes.iter().zip(function.types(inst));
            classes.any(|(&class, ty)| class == TypeClass::Float && is_x87(ty))
        }
    };
    let mut candidates = (0..function.reg_capacity()).map(Reg::new).filter(|&reg| is_x87(function.ty(reg)));
    function.signature().is_none()
        && candidates.any(|reg| function.def(reg).into_iter().chain(function.users(reg)).any(needs_whole))
}
