//! Loading a constant that would take many instructions to build.

use crate::table::Custom;
use crate::{Expander, Expansion, Operation};
use core::fmt::Write;
use gmir_ir::{Attr, MemFlags, MemOperand};

/// Loads a `G_FCONSTANT` or a `G_CONSTANT` from the function's constant pool, where equal ones share an entry.
pub const FROM_CONSTANT_POOL: Custom = Custom::new("load from the constant pool", load);

fn load(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (Attr::Float(value) | Attr::Int(value)) = op.attr else { return x.inapplicable() };
    let (number, pointer) =
        (x.function_mut().add_to_constant_pool(value), x.function().data_model().pointer());
    let mut name = core::mem::take(&mut x.scratch.name);
    name.clear();
    _ = write!(name, "%const.{number}");
    let address = x.constant_pool(pointer, &name);
    x.scratch.name = name;
    let mut access = MemOperand::load(op.ty()).with(MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT);
    access.base = Some(x.function_mut().intern_text("constant-pool"));
    Ok(x.load(op.ty(), address, access).into())
}
