//! The expressions on which the checker tries the rule.

use crate::byte_swap::any_byte_gather;
use gmir_builder::{Regs, Request};
use gmir_combine::Sampler;
use gmir_ir::llt::S1;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, Reg, TypeClass};

pub(super) fn expression(s: &mut dyn Sampler<'_>) {
    let result = if s.below(12) == 0 {
        let gathered = any_byte_gather(s);
        let width = s.ty(gathered).element_bits();
        let mask = Int::low_bits(width, 8 * (1 + s.below(width / 8)));
        s.and(gathered, mask)
    } else {
        let (ty, depth) = (s.any_type(TypeClass::Int), s.pick(&[3, 3, 6]));
        any_tree(s, ty, depth)
    };
    s.observe(result);
}

fn any_tree(s: &mut dyn Sampler<'_>, ty: Llt, depth: u32) -> Reg {
    let Some(depth) = depth.checked_sub(1) else { return s.any_value(ty) };
    let width = ty.element_bits();
    let opcode = s.pick(&[
        G_AND,
        G_AND,
        G_OR,
        G_XOR,
        G_ADD,
        G_SUB,
        G_MUL,
        G_SHL,
        G_LSHR,
        G_ASHR,
        G_TRUNC,
        G_ZEXT,
        G_SEXT,
        G_ANYEXT,
        G_SEXT_INREG,
        G_SELECT,
    ]);
    let input_width = match opcode {
        G_ZEXT | G_SEXT | G_ANYEXT | G_SEXT_INREG if width == 1 => return s.any_value(ty),
        G_ZEXT | G_SEXT | G_ANYEXT => 1 + s.below(width - 1),
        G_TRUNC => width + 1 + s.below(width),
        _ => width,
    };
    let (first, flags) = (any_tree(s, ty.with_element_bits(input_width), depth), s.any_flags(opcode));
    let mut inputs = Regs::from_elem(first, 1);
    match opcode {
        G_ZEXT | G_SEXT | G_ANYEXT | G_TRUNC => {}
        G_SEXT_INREG => {
            let kept = 1 + s.below(width - 1);
            return s.sext_inreg(first, kept);
        }
        G_SHL | G_LSHR | G_ASHR if s.below(8) != 0 => {
            let amount = s.below(width);
            inputs.push(s.constant(ty, amount));
        }
        _ if s.below(3) != 0 => inputs.push(s.any_constant(ty)),
        _ => inputs.push(any_tree(s, ty, depth.div_ceil(2))),
    }
    if opcode == G_SELECT {
        inputs.insert(0, s.any_param(S1));
    }
    let result = s.build(Request::new(opcode, &[ty], &inputs).flags(flags))[0];
    if s.below(6) == 0 {
        s.observe(result);
    }
    result
}
