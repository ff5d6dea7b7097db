//! Freezes that change nothing, or that stand between instructions which could combine.

use gmir_combine::{CombinerHelper, rules};
use gmir_ir::Reg;
use gmir_ir::opcodes::*;

rules! {
    pub(crate) Freeze;

    freeze_of_frozen: freeze(x) if h.is_frozen(x) => x;
    freeze_of_undef:  freeze(undef: int) => #0;

    /// Without its flags the operation makes no poison, so it is enough to freeze its one doubtful input.
    freeze_of_compare: freeze(one_use icmp(p, x, y)) if h.is_frozen(y) => icmp(p, freeze(x), y);
    freeze_of_binary: freeze(one_use (op: add | sub | mul | and | or | xor)(x, y)) if h.is_frozen(y)
        => op(freeze(x), y);
    freeze_of_cast: freeze(one_use (op: zext | sext | trunc)(x)) => op(freeze(x));

    /// If `x` is poison then so is `c`, and so is the result, frozen or not.
    freeze_beside_poison: (op: and | or)(c, one_use icmp(p, freeze(x), y)) if is_poisoned_by(h, c, x, DEPTH)
        => op(c, icmp(p, x, y));
    offset_freeze_beside_poison: (op: and | or)(c, one_use icmp(p, one_use add(freeze(x), k @ #_), y))
        if is_poisoned_by(h, c, x, DEPTH) => op(c, icmp(p, add(x, k), y));
}

const DEPTH: u32 = 3;

/// Whether each lane of `value` is poison if that of `source` is.
fn is_poisoned_by(h: &CombinerHelper<'_>, value: Reg, source: Reg, depth: u32) -> bool {
    let function = h.function();
    let spreads = matches!(function.def_opcode(value), G_ICMP | G_ADD | G_SUB | G_AND | G_OR | G_XOR);
    let inputs =
        function.def(value).filter(|_| spreads && depth > 0).map_or(&[][..], |def| function.inputs(def));
    value == source || inputs.iter().any(|&input| is_poisoned_by(h, input, source, depth - 1))
}
