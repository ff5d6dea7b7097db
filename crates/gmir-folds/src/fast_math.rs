//! Float rewrites that change how results are rounded, each under the flag that permits it.

use crate::float_constants::{exact_product, exact_sum, float, negated, product, reciprocal, sum};
use crate::operands::has;
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Int, Reg};

rules! {
    pub(crate) Reassociate;

    /// (x + a) + b = x + (a + b). A rounded constant could lose all that is left once x has cancelled a.
    fadd_constants: fadd[reassoc, nsz, fast?](fadd[reassoc, nsz, fast?](x, #a), #b)
        if let Some(c) = exact_sum(a, b) => fadd[fast?](x, #c);
    fadd_constant_to_fsub: fadd[reassoc, nsz, fast?](fsub[reassoc, nsz, fast?](#a, x), #b)
        if let Some(c) = exact_sum(a, b) => fsub[fast?](#c, x);
    fsub_constant: fsub[reassoc, nsz, fast?](x, #c) => fadd[fast?](x, #negated(c));

    /// A term that is both added and subtracted cancels.
    fsub_of_fadd:       fsub[reassoc, nsz](fadd[reassoc, nsz](x, y), y) => x;
    fadd_of_fsub:       fadd[reassoc, nsz](fsub[reassoc, nsz](x, y), y) => x;
    fsub_of_fsub:       fsub[reassoc, nsz](x, fsub[reassoc, nsz](x, y)) => y;
    fsub_sum_from_term: fsub[reassoc, nsz](x, fadd[reassoc, nsz](x, y)) => fneg(y);
    fsub_minuend:       fsub[reassoc, nsz](fsub[reassoc, nsz](x, y), x) => fneg(y);

    /// (x * a) * b = x * (a * b), where x + x and -x are multiples too.
    fmul_constants: fmul[reassoc, nsz, fast?](fmul[reassoc, nsz, fast?](x, #a), #b)
        if let Some(c) = product(a, b) => fmul[fast?](x, #c);
    fmul_of_double: fmul[reassoc, nsz, fast?](fadd[reassoc, nsz, fast?](x, x), #b) if let Some(c) = sum(b, b)
        => fmul[fast?](x, #c);
    fma_constants: fma[reassoc, nsz, fast?](fmul[reassoc, nsz, fast?](x, #a), #b, y)
        if let Some(c) = exact_product(a, b) => fma[fast?](x, #c, y);
    fma_of_double: fma[reassoc, nsz, fast?](fadd[reassoc, nsz, fast?](x, x), #b, y) if let Some(c) = sum(b, b)
        => fma[fast?](x, #c, y);

    /// x * a + x * b = x * (a + b)
    add_to_multiple: fadd[reassoc, nsz, fast?](one_use fmul[reassoc, nsz](x, #a), y)
        if let Some(b) = factor(h, y, x) && let Some(c) = sum(a, &b) => fmul[fast?](x, #c);
    add_to_double: fadd[reassoc, nsz, fast?](fadd[reassoc, nsz](x, x), y)
        if let Some(b) = factor(h, y, x) && let Some(c) = float(width, 2.0).and_then(|two| sum(&two, &b))
        => fmul[fast?](x, #c);
    sub_from_multiple: fsub[reassoc, nsz, fast?](one_use fmul[reassoc, nsz](x, #a), y)
        if let Some(b) = factor(h, y, x) && let Some(c) = sum(a, &negated(&b)) => fmul[fast?](x, #c);
    sub_multiple: fsub[reassoc, nsz, fast?](y, one_use fmul[reassoc, nsz](x, #a))
        if let Some(b) = factor(h, y, x) && let Some(c) = sum(&b, &negated(a)) => fmul[fast?](x, #c);
    fma_of_multiples: fma[reassoc, nsz, fast?](x, #a, y)
        if let Some(b) = factor(h, y, x) && let Some(c) = sum(a, &b) => fmul[fast?](x, #c);

    /// x / c = x * (1 / c)
    fdiv_by_constant: fdiv[arcp, fast?](x, #c) if let Some(r) = reciprocal(c, true) => fmul[fast?](x, #r);
}

rules! {
    /// A product that is only added need not be rounded first.
    pub(crate) Contract;

    fuse_add: fadd[contract, fast?](one_use fmul[contract, fast?](x, y), z) if has(h, G_FMA, ty)
        => fma[fast?](x, y, z);
    fuse_sub: fsub[contract, fast?](one_use fmul[contract, fast?](x, y), z) if has(h, G_FMA, ty)
        => fma[fast?](x, y, fneg(z));
    fuse_sub_from: fsub[contract, fast?](z, one_use fmul[contract, fast?](x, y)) if has(h, G_FMA, ty)
        => fma[fast?](fneg(x), y, z);
    fuse_negated_sub: fsub[contract, fast?](one_use fneg(one_use fmul[contract, fast?](x, y)), z)
        if has(h, G_FMA, ty) => fma[fast?](fneg(x), y, fneg(z));
}

/// The constant that `x` is multiplied by to give `multiple`, which must be exact or open to reassociation.
fn factor(h: &CombinerHelper<'_>, multiple: Reg, x: Reg) -> Option<Int> {
    let (function, width) = (h.function(), h.ty(x).element_bits());
    if multiple == x {
        return float(width, 1.0);
    }
    let def = function.def(multiple)?;
    let may_reassociate = function[def].flags().contains(Flags::REASSOC | Flags::NSZ);
    match (function.opcode(def), function.inputs(def)) {
        (G_FNEG, &[operand]) if operand == x => float(width, -1.0),
        (G_FADD, &[lhs, rhs]) if may_reassociate && lhs == x && rhs == x => float(width, 2.0),
        (G_FMUL, &[lhs, rhs]) if may_reassociate && lhs == x => function.float_constant(rhs).cloned(),
        _ => None,
    }
}
