//! Loading a constant that would take many instructions to build.

use crate::table::Custom;
use crate::{Expander, Expansion, Operation};
use alloc::format;
use gmir_ir::{Attr, MemFlags, MemOperand};

/// Loads a `G_FCONSTANT` or a `G_CONSTANT` from the function's constant pool, where equal ones share an entry.
pub const FROM_CONSTANT_POOL: Custom = Custom { name: "load from the constant pool", expand: load };

fn load(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (Attr::Float(value) | Attr::Int(value)) = op.attr else { return x.inapplicable() };
    let (number, pointer) =
        (x.function_mut().add_to_constant_pool(value), x.function().data_model().pointer());
    let address = x.constant_pool(pointer, &format!("%const.{number}"));
    let mut access = MemOperand::load(op.ty()).with(MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT);
    access.base = Some(x.function_mut().intern_text("constant-pool"));
    Ok(x.load(op.ty(), address, access).into())
}
