//! Making registers, and changing what is recorded of them.

use crate::body::regs::{Definition, NO_SLOT, RegData};
use crate::{Function, Llt, Reg, Text};

impl Function {
    /// Makes a register with no definition yet. Only verbatim instructions may use an [`Llt::INVALID`] one.
    #[inline]
    pub fn new_reg(&mut self, ty: Llt) -> Reg {
        self.body.regs.data.push(RegData {
            ty,
            use_count: 0,
            first_use: NO_SLOT,
            definition: Definition::none(),
        })
    }

    /// Changes the type of `reg`, and none of the instructions that use it.
    pub fn set_ty(&mut self, reg: Reg, ty: Llt) {
        self.body.regs.data[reg].ty = ty;
    }

    /// Names `reg`.
    pub fn set_reg_name(&mut self, reg: Reg, name: Option<Text>) {
        self.body.regs.names[reg] = name.into();
    }

    /// Constrains `reg` to a register class or bank.
    pub fn set_reg_class(&mut self, reg: Reg, class: Option<Text>) {
        self.body.regs.classes[reg] = class.into();
    }
}
