//! Passing a value through the stack.

use super::Expander;
use gmir_ir::{AbiClass, Llt, MemOperand, Reg};

/// A stack object through which a routine takes or gives a value.
#[derive(Clone, Copy)]
pub(crate) struct Temporary {
    pub(crate) address: Reg,
    pub(crate) ty: Llt,
}

impl Temporary {
    pub(crate) fn new(x: &mut Expander<'_>, ty: Llt) -> Self {
        Self { address: x.alloca(ty.bytes().into(), Self::align(ty)), ty }
    }

    pub(crate) fn holding(x: &mut Expander<'_>, value: Reg) -> Self {
        let temporary @ Self { address, ty } = Self::new(x, x.ty(value));
        x.store(value, address, MemOperand::store(ty).aligned(Self::align(ty)));
        temporary
    }

    pub(crate) fn align(ty: Llt) -> u64 {
        ty.bytes().next_power_of_two().min(16).into()
    }

    pub(crate) fn load(self, x: &mut Expander<'_>) -> Reg {
        x.load(self.ty, self.address, MemOperand::load(self.ty).aligned(Self::align(self.ty)))
    }

    pub(crate) fn argument(self) -> (Reg, AbiClass) {
        (self.address, AbiClass::Plain)
    }
}
