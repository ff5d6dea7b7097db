//! Pointers into the address spaces that a machine treats like address space 0.

use super::{Custom, LegalityTable, Query, Step, Types};
use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::{COPY, G_ADDRSPACE_CAST, G_BITCAST};
use gmir_ir::{EntityRef, Inst, Llt, Reg};

impl LegalityTable {
    /// The type whose rules serve `ty`.
    pub(super) fn in_space_zero(&self, ty: Llt) -> Llt {
        match ty.address_space() {
            Some(space) if space < self.flat_address_spaces => {
                ty.with_element(Llt::pointer(0, ty.element_bits()))
            }
            _ => ty,
        }
    }

    /// Whether `ty` points into an address space above the flat ones, such as a segment of x86.
    #[inline]
    pub(crate) fn is_special_pointer(&self, ty: Llt) -> bool {
        ty.address_space()
            .is_some_and(|space| self.flat_address_spaces != 0 && space >= self.flat_address_spaces)
    }

    #[cold]
    pub(super) fn step_in_other_space(&self, query: &Query) -> Step {
        if query.is_llvm_form {
            return Step::Custom(&INTO_SPACE_ZERO);
        }
        let types = Types(query.types.0.map(|ty| self.in_space_zero(ty)));
        let same_lanes = |index, like: Llt| query.ty(index).with_lanes(like.lanes());
        match self.step(&Query { types, ..*query }) {
            Step::FewerElements(index, ty) => Step::FewerElements(index, same_lanes(index, ty)),
            Step::MoreElements(index, ty) => Step::MoreElements(index, same_lanes(index, ty)),
            step => step,
        }
    }
}

/// LLVM's selectors know only address space 0. No signature holds a function in LLVM's form to its types, so all of
/// its pointers change at once.
const INTO_SPACE_ZERO: Custom = Custom::new("move pointers into address space 0", into_space_zero);

fn into_space_zero(x: &mut Expander<'_>, _: &Operation) -> Expansion {
    let (table, function) = (x.table(), x.function_mut());
    for reg in (0..function.reg_capacity()).map(Reg::new) {
        function.set_ty(reg, table.in_space_zero(function.ty(reg)));
    }
    for inst in (0..function.inst_capacity()).map(Inst::new) {
        if let (G_ADDRSPACE_CAST | G_BITCAST, &[result, input]) =
            (function.opcode(inst), function.operands(inst))
            && function.ty(result) == function.ty(input)
        {
            function.set_opcode(inst, COPY);
        }
    }
    Ok(x.changed_in_place())
}
