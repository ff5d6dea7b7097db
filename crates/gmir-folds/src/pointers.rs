//! Pointer arithmetic. Its canonical form is a base with one constant offset, added last.

use crate::routine::{Routine, require, wait_for};
use gmir_combine::{Address, CombinerHelper, Filter, RuleSet, Sampler, Shape, rules};
use gmir_ir::llt::{P0, S8, S64};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Int, Llt, MemOperand, Opcode, Reg};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new().with(Pointers).with(ADD_OFFSETS).with(OFFSET_OUTWARD).with(OFFSET_INTO_SYMBOL)
}

rules! {
    Pointers;

    offset_of_zero:    ptr_add(p, #0)                                          => p;
    offset_from_null:  ptr_add(#0, x: T) if is_address(T, ty)                  => inttoptr(x);
    offset_to_other:   ptr_add(p: P, sub(ptrtoint(q: P), ptrtoint(p)): T) if is_address(T, P) => q;
    offset_recovered:  sub(ptrtoint(ptr_add(p: P, x: T)), ptrtoint(p)): T if is_address(T, P) => x;
    offset_compared:   icmp(e: eq | ne, ptr_add(p: P, x: T), p) if is_address(T, P) => icmp(e, x, #0);

    pointer_round_trip: inttoptr(ptrtoint(p: P): T): P if T.element_bits() >= P.element_bits() => p;
    integer_round_trip: ptrtoint(inttoptr(x: T): P) if P.element_bits() >= width.min(T.element_bits()) => zext_or_trunc(x);
    pointer_sum:        inttoptr(add(ptrtoint(p: P), x: T)): P if is_address(T, P) => ptr_add(p, x);
    /// An address that is computed as an integer then has a base and an offset, like any other.
    integer_offset:     inttoptr(one_use add(x: T, k @ #_)) if is_address(T, ty) => ptr_add(inttoptr(x), k);

    /// The constant of `a[i + k]` then joins the other offsets.
    scaled_offset: ptr_add(p, one_use shl(one_use add(x: T, #k), #n)) if is_address(T, ty) && is_indexed_freely(h, p)
        => ptr_add(ptr_add(p, shl(x, #n)), #(k.shl(n)): T);
}

/// An index into a stack object must keep its promise to stay within it, and the object's offset is free already.
fn is_indexed_freely(helper: &CombinerHelper<'_>, base: Reg) -> bool {
    !Address::of(helper.function(), base).is_on_stack(helper.function())
}

/// Whether an `integer` holds all of a `pointer`, and no more.
fn is_address(integer: Llt, pointer: Llt) -> bool {
    integer.element_bits() == pointer.element_bits()
}

/// How many users of an address are asked whether they can take an offset.
const MAX_USERS: usize = 8;

/// The other input and the constant of the addition `opcode` that defines `sum`.
fn constant_sum(function: &Function, sum: Reg, opcode: Opcode) -> Option<(Reg, &Int)> {
    let &[base, offset] = function.inputs(function.def_if(sum, opcode)?) else { return None };
    let is_full_width = is_address(function.ty(offset), function.ty(base));
    Some((base, function.constant(offset).filter(|_| is_full_width)?))
}

/// For each user of `address`, whether it is an access that could add `offset` for nothing.
fn takes_offset(helper: &CombinerHelper<'_>, address: Reg, offset: &Int) -> impl Iterator<Item = bool> {
    let (function, target, offset) = (helper.function(), helper.profitability(), offset.to_i64());
    function.uses(address).take(MAX_USERS).map(move |found| {
        let is_access = matches!(
            (function.opcode(found.user), found.position),
            (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, 0) | (G_STORE, 1)
        );
        is_access
            && offset.is_some_and(|offset| {
                target.is_cheap_offset(function.memory_operands(found.user)[0].ty, offset)
            })
    })
}

const ADD_OFFSETS: Routine = Routine {
    name: "add_offsets",
    shapes: &[Shape::new(G_PTR_ADD).input(0, Filter::Def(G_PTR_ADD)).input(1, Filter::Constant)],
    combine: add_offsets,
    instance: offsets,
};

/// `(p + a) + b` is `p + (a + b)`, unless `p + a` is shared so as to bring `b` within reach of an access.
fn add_offsets(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let address = function.results(root)[0];
    let (inner, second) = constant_sum(function, address, G_PTR_ADD)?;
    let (base, first) = constant_sum(function, inner, G_PTR_ADD)?;
    let sum = first + second;
    if !function.has_one_use(inner) {
        let is_cheap = |offset| helper.profitability().is_cheap_immediate(G_PTR_ADD, offset);
        let mut users = takes_offset(helper, address, second).zip(takes_offset(helper, address, &sum));
        wait_for(
            helper,
            users.all(|(before, after)| after || !before && (is_cheap(&sum) || !is_cheap(second))),
        )?;
    }
    let result = helper.ptr_add(base, sum);
    require(helper.replace(address, result))
}

const OFFSET_OUTWARD: Routine = Routine {
    name: "offset_outward",
    shapes: &[
        Shape::new(G_PTR_ADD).input(0, Filter::Def(G_PTR_ADD)),
        Shape::new(G_PTR_ADD).input(1, Filter::Def(G_ADD)),
    ],
    combine: offset_outward,
    instance: offsets,
};

/// `(p + k) + x` and `p + (x + k)` are `(p + x) + k`, where the accesses or another offset will absorb `k`.
fn offset_outward(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (address, &[pointer, index]) = (function.results(root)[0], function.inputs(root)) else {
        return None;
    };
    require(function.constant(index).is_none() && is_address(function.ty(index), function.ty(pointer)))?;
    let unshared_sum = |sum, opcode| constant_sum(function, sum, opcode).filter(|_| helper.has_one_use(sum));
    let (base, variable, offset) = match unshared_sum(pointer, G_PTR_ADD) {
        Some((base, offset)) => (base, index, offset),
        None => unshared_sum(index, G_ADD).map(|(variable, offset)| (pointer, variable, offset))?,
    };
    require(is_indexed_freely(helper, base))?;
    let adds_offset = |user| {
        function.results(user).first().is_some_and(|&sum| constant_sum(function, sum, G_PTR_ADD).is_some())
    };
    let users = || function.users(address).zip(takes_offset(helper, address, offset));
    wait_for(helper, helper.is_sweep_over() && users().all(|(user, takes)| takes || adds_offset(user)))?;

    let offset = offset.clone();
    let indexed = helper.ptr_add(base, variable);
    let result = helper.ptr_add(indexed, offset);
    require(helper.replace(address, result))
}

const OFFSET_INTO_SYMBOL: Routine = Routine {
    name: "offset_into_symbol",
    shapes: &[Shape::new(G_PTR_ADD).input(0, Filter::Def(G_GLOBAL_VALUE)).input(1, Filter::Constant)],
    combine: offset_into_symbol,
    instance: offsets,
};

/// The largest offset that every object format can add to a symbol.
const MAX_SYMBOL_OFFSET: i64 = (1 << 20) - 1;
/// With more users than this, it is cheaper to compute a global's address once.
const MAX_GLOBAL_USERS: u32 = 3;

/// The linker adds the offset to a global.
///
/// llc drops the offset of a global that it does not address directly, and on some targets that of any global.
fn offset_into_symbol(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let address = function.results(root)[0];
    let (global, offset) = constant_sum(function, address, G_PTR_ADD)?;
    let Attr::Symbol(symbol) = function[function.def_if(global, G_GLOBAL_VALUE)?].attr() else { return None };
    let mut symbol = function[symbol];
    symbol.offset = symbol.offset.checked_add(offset.to_i64()?)?;
    require(
        function.signature().is_some() || symbol.is_direct && helper.profitability().has_symbol_offsets(),
    )?;
    require(symbol.target_flags.is_none() && (0..=MAX_SYMBOL_OFFSET).contains(&symbol.offset))?;
    wait_for(helper, helper.is_sweep_over() && function.use_count(global) <= MAX_GLOBAL_USERS)?;

    let ty = helper.ty(address);
    let result = helper.global_value(ty, &symbol);
    require(helper.replace(address, result))
}

/// A few additions to a parameter, a global or a stack object, and a load from the sum.
fn offsets(s: &mut dyn Sampler<'_>) {
    let mut pointer = match s.below(6) {
        0 | 1 => s.global_value(P0, "table"),
        2 => s.alloca(64, 1),
        _ => s.any_param(P0),
    };
    for _ in 0..=s.below(3) {
        let ty = s.pick(&[S64, S64, S64, S8]);
        let offset = match s.below(4) {
            0 => s.any_value(ty),
            1 => s.any_constant(ty),
            2 => {
                let (index, offset, flags) = (s.any_value(ty), s.below(64), s.any_flags(G_ADD));
                s.flags(flags).add(index, offset)
            }
            _ => {
                let offset = s.below(64);
                s.constant(ty, offset)
            }
        };
        let flags = s.any_flags(G_PTR_ADD);
        pointer = s.flags(flags).ptr_add(pointer, offset);
    }
    if s.below(2) == 0 {
        s.load(S8, pointer, MemOperand::load(S8));
    }
}
