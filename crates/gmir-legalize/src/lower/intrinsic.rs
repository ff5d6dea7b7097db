//! LLVM's intrinsics, where generic instructions express them.

use super::variadic;
use crate::{Expander, Expansion, Operation, Replacement};
use gmir_llvm::intrinsic::Intrinsic;

pub(super) fn lower(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ty = x.function().results(op.inst).first().map(|&result| x.ty(result));
    match (Intrinsic::of(x.function(), op.inst), ty) {
        (Some(Intrinsic::VaCopy), _) => variadic::copy_list(x, op),
        (Some(Intrinsic::ThreadLocalAddress), _) => Ok(op.inputs[0].into()),
        (Some(Intrinsic::Nothing), _) => Ok(Replacement::nothing()),
        (Some(Intrinsic::Zero), Some(ty)) => Ok(x.constant(ty, 0).into()),
        (Some(Intrinsic::Operation(opcode)), Some(ty)) => Ok(x.apply(opcode, ty, &op.inputs).into()),
        _ => x.inapplicable(),
    }
}
