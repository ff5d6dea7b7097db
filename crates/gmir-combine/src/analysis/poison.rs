//! Which registers are never poison.

use super::cache::{Fact, Query};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Function, Inst, Llt, Reg};

/// Whether no lane of a register is ever poison.
#[derive(Clone, Copy)]
pub(super) struct NotPoison(pub(super) bool);

impl Fact for NotPoison {
    fn unknown(_: Llt) -> Self {
        Self(false)
    }

    fn compute(query: &mut Query<'_, Self>, def: Inst, _: Reg) -> Self {
        let function = query.context.function;
        let only_propagates = match function.opcode(def) {
            G_FREEZE | G_CHECKED_FPTOSI | G_CHECKED_FPTOUI => return Self(true),
            // Memory holds no poison, but a promised range can be broken, and so can the padding of a partial byte.
            G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => {
                return Self(
                    function
                        .memory_operands(def)
                        .iter()
                        .all(|access| access.range.is_none() && access.ty.bits().is_multiple_of(8)),
                );
            }
            G_PHI => query.is_acyclic(def),
            _ => only_propagates(function, def),
        };
        // An undef may stand for poison, since LLVM writes both alike.
        let is_clean = |&input: &Reg| function.def_opcode(input) != G_IMPLICIT_DEF && query.of(input).0;
        let has_promises = function[def].flags().intersects(Flags::POISONING);
        Self(only_propagates && !has_promises && function.inputs(def).iter().all(is_clean))
    }
}

/// Whether `inst`, flags aside, gives poison only when an input is poison.
fn only_propagates(function: &Function, inst: Inst) -> bool {
    let inputs = function.inputs(inst);
    let is_below =
        |reg: Reg, limit: u32| function.constant(reg).is_some_and(|value| value.saturating_u32() < limit);
    match function.opcode(inst) {
        G_CONSTANT | G_FCONSTANT | G_FRAME_INDEX | G_GLOBAL_VALUE | COPY | G_CONSTANT_FOLD_BARRIER => true,
        G_ANYEXT | G_SEXT | G_ZEXT | G_TRUNC | G_SEXT_INREG | G_BITCAST | G_INTTOPTR | G_PTRTOINT => true,
        G_ADD | G_SUB | G_MUL | G_UMULH | G_SMULH | G_UDIV | G_SDIV | G_UREM | G_SREM | G_PTR_ADD => true,
        G_CHECKED_UDIV | G_CHECKED_SDIV | G_CHECKED_UREM | G_CHECKED_SREM | G_SWIZZLE => true,
        G_ABS | G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT => true,
        G_UADDO | G_SADDO | G_USUBO | G_SSUBO | G_UMULO | G_SMULO => true,
        G_AND | G_OR | G_XOR | G_ROTL | G_ROTR | G_FSHL | G_FSHR | G_BSWAP | G_BITREVERSE => true,
        G_CTLZ | G_CTTZ | G_CTPOP | G_ICMP | G_FCMP | G_SCMP | G_UCMP => true,
        G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FREM | G_FNEG | G_FABS | G_FPEXT | G_FPTRUNC | G_SITOFP
        | G_UITOFP => true,
        G_MERGE_VALUES | G_UNMERGE_VALUES | G_BUILD_VECTOR | G_SPLAT_VECTOR | G_CONCAT_VECTORS => true,
        G_SHL | G_LSHR | G_ASHR => is_below(inputs[1], function.ty(inputs[0]).element_bits()),
        G_EXTRACT_VECTOR_ELT => is_below(inputs[1], function.ty(inputs[0]).lanes()),
        G_INSERT_VECTOR_ELT => is_below(inputs[2], function.ty(inputs[0]).lanes()),
        G_SELECT => function.ty(inputs[0]).element_bits() == 1,
        _ => false,
    }
}
