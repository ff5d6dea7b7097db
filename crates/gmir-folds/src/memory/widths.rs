//! Accesses that take in an extension, or shrink to the bytes that matter.

use super::nearby::is_unchanged_between;
use super::{LOADS, Transfer, add_offset, build_at, build_load, extract_bits, instances};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{Access, CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Int, Llt, Opcode, Reg};

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(EXTENDING_LOAD).with(NARROW_LOAD).with(NARROW_STORE)
}

const EXTENDING_LOAD: Routine = Routine {
    name: "extending_load",
    shapes: &[
        Shape::new(G_ZEXT).input(0, Filter::OneOf(LOADS)),
        Shape::new(G_SEXT).input(0, Filter::OneOf(LOADS)),
        Shape::new(G_ANYEXT).input(0, Filter::OneOf(LOADS)),
    ],
    combine: extending_load,
    instance: instances::used_load,
};

/// A load does its user's extension. Its other users take a truncation, if that is free.
fn extending_load(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let load = Transfer::even_if_trapping(function, function.def(function.inputs(root)[0])?)?;
    require(load.is_scalar(function))?;
    let (narrow, wide) = (function.ty(load.value), function.ty(function.results(root)[0]));
    let extension = match (load.extension, function.opcode(root)) {
        (G_SEXT, G_ZEXT) => return None,
        (G_ANYEXT, outer) => outer,
        (inner, _) => inner,
    };
    let (target, is_shared) = (helper.profitability(), !function.has_one_use(load.value));
    require(load.bits().is_power_of_two() && has_extending_load(helper, extension, wide))?;
    require(!is_shared || target.is_free_conversion(G_TRUNC, wide, narrow))?;

    let result = function.results(root)[0];
    let has_no_class = [result, load.value].iter().all(|&reg| function.reg_class(reg).is_none());
    if !function.is_legalized() && has_no_class && load.operand.range.is_none() {
        // This is the commonest rewrite of all, and it is several times as quick in place.
        if is_shared {
            build_at(helper, load.inst);
            let after = helper.function().after(load.inst);
            helper.set_insert_point(after);
            let truncated = helper.trunc(narrow, result);
            helper.extend_load(load.inst, extending_opcode(extension), result);
            return require(helper.replace(load.value, truncated));
        }
        return require(helper.extend_load(load.inst, extending_opcode(extension), result));
    }
    require(load.operand.trap.is_none())?;
    build_at(helper, load.inst);
    let extended = build_load(helper, extension, wide, load.pointer, load.operand.part(0, load.operand.ty));
    helper.replace_result(root, extended);
    if is_shared {
        let truncated = helper.trunc(narrow, extended);
        helper.replace(load.value, truncated);
    }
    Some(())
}

fn extending_opcode(extension: Opcode) -> Opcode {
    if extension == G_SEXT { G_SEXTLOAD } else { G_ZEXTLOAD }
}

fn has_extending_load(helper: &CombinerHelper<'_>, extension: Opcode, ty: Llt) -> bool {
    ty.bits().is_power_of_two()
        && ty.bits() <= helper.function().data_model().pointer_bits
        && helper.profitability().has_operation(extending_opcode(extension), ty)
}

const LOAD_OR_SHIFT: Filter = Filter::OneOf(&[G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_LSHR]);

const NARROW_LOAD: Routine = Routine {
    name: "narrow_load",
    shapes: &[
        Shape::new(G_TRUNC).input(0, LOAD_OR_SHIFT),
        Shape::new(G_SEXT_INREG).input(0, LOAD_OR_SHIFT),
        Shape::new(G_AND).input(0, LOAD_OR_SHIFT).input(1, Filter::Constant),
        Shape::new(G_LSHR).input(0, Filter::OneOf(LOADS)).input(1, Filter::Constant),
        Shape::new(G_ASHR).input(0, Filter::OneOf(LOADS)).input(1, Filter::Constant),
    ],
    combine: narrow_load,
    instance: instances::used_load,
};

/// A load whose only user keeps some whole bytes of it reads just those.
fn narrow_load(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (opcode, ty) = (function.opcode(root), function.ty(function.results(root)[0]));
    let input = function.inputs(root)[0];
    let (value, shift) = match opcode {
        G_LSHR | G_ASHR => (input, function.constant(function.inputs(root)[1])?.saturating_u32()),
        _ => shifted_right(function, input),
    };
    require(function.has_one_use(input) && function.has_one_use(value))?;
    let load = Transfer::scalar_load(function, value)?;
    let remaining = load.bits().checked_sub(shift)?;
    let is_extended = function.ty(value).bits() > load.bits();
    let (bits, extension) = match opcode {
        G_TRUNC if ty.bits() > load.bits() && shift == 0 => (load.bits(), load.extension),
        G_TRUNC => (ty.bits(), G_ANYEXT),
        G_SEXT_INREG => (function[root].attr().imm(), G_SEXT),
        G_AND => (low_mask_width(function.constant(function.inputs(root)[1])?)?, G_ZEXT),
        G_LSHR if !is_extended || load.extension == G_ZEXT => (remaining, G_ZEXT),
        G_ASHR if !is_extended || load.extension == G_SEXT => (remaining, G_SEXT),
        _ => return None,
    };
    let (offset, operand) = load.part(helper, shift, bits)?;
    require(bits == ty.bits() || has_extending_load(helper, extension, ty))?;
    // A later load may still want the rest.
    wait_for(helper, bits == load.bits() || helper.is_sweep_over())?;

    build_at(helper, load.inst);
    let pointer = add_offset(helper, load.pointer, offset);
    let narrowed = build_load(helper, extension, ty, pointer, operand);
    require(helper.replace_result(root, narrowed))
}

/// `reg`, as a value and the constant by which it has been shifted right.
fn shifted_right(function: &Function, reg: Reg) -> (Reg, u32) {
    let shift = function.def_if(reg, G_LSHR).map(|shift| function.inputs(shift));
    shift
        .and_then(|inputs| Some((inputs[0], function.constant(inputs[1])?.saturating_u32())))
        .unwrap_or((reg, 0))
}

fn low_mask_width(mask: &Int) -> Option<u32> {
    Some(mask.trailing_ones()).filter(|&ones| ones == mask.active_bits())
}

const NARROW_STORE: Routine = Routine {
    name: "narrow_store",
    shapes: &[Shape::new(G_STORE).input(0, Filter::OneOf(&[G_AND, G_OR, G_XOR]))],
    combine: narrow_store,
    instance: instances::update,
};

/// A store that puts back what was loaded, with one field changed, writes just that field.
fn narrow_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let store = Transfer::of(function, root).filter(|store| store.is_scalar(function) && store.bits() > 8)?;
    let update = Update::of(function, store.value)?;
    let load = Transfer::scalar_load(function, update.loaded).filter(|load| load.pointer == store.pointer)?;
    require(load.bits() == store.bits() && function.block_of(load.inst) == function.block_of(root))?;

    let mut changed = update.mask.clone();
    if let Some(inserted) = update.inserted {
        changed = &changed | &!helper.known_bits(inserted).zeros();
    }
    let (shift, bits) = enclosing_field(&changed.zext_or_trunc(store.bits()))?;
    let (offset, operand) = store.part(helper, shift, bits).filter(|_| bits < store.bits())?;
    let mask = update.mask.extract(shift, bits);
    // Unless the load goes, all that can be saved is a costly constant.
    let is_replaced = update.opcode != G_XOR && mask.is_all_ones();
    let constant = if update.opcode == G_AND { !&update.mask } else { update.mask.clone() };
    require(
        is_replaced
            || update.inserted.is_none()
                && !helper.profitability().is_cheap_immediate(update.opcode, &constant),
    )?;
    // A later load of the whole can be given its value only by a store of the whole.
    let access = Access::written_by(function, root)?;
    wait_for(helper, helper.is_sweep_over() && is_unchanged_between(helper, load.inst, root, &access))?;

    let pointer = add_offset(helper, store.pointer, offset);
    let constant = helper.constant(operand.ty, constant.extract(shift, bits));
    let field = match update.inserted {
        Some(inserted) => extract_bits(helper, inserted, shift, bits),
        None if is_replaced => constant,
        None => {
            let old = helper.load(operand.ty, pointer, load.operand.part(offset, operand.ty));
            helper.build(gmir_builder::Request::new(update.opcode, &[operand.ty], &[old, constant]))[0]
        }
    };
    helper.store(field, pointer, operand);
    require(helper.erase(root))
}

/// `loaded`, with the bits of `mask` cleared, set or flipped, and then perhaps `inserted` or-ed in.
struct Update {
    loaded: Reg,
    opcode: Opcode,
    mask: Int,
    inserted: Option<Reg>,
}

impl Update {
    fn of(function: &Function, value: Reg) -> Option<Self> {
        let inserting = |kept, inserted| {
            let update = Self::by_constant(function, kept).filter(|update| update.opcode == G_AND)?;
            Some(Self { inserted: Some(inserted), ..update })
        };
        Self::by_constant(function, value).or_else(|| {
            let &[lhs, rhs] = function.inputs(function.def_if(value, G_OR)?) else { return None };
            require(function.has_one_use(value))?;
            inserting(lhs, rhs).or_else(|| inserting(rhs, lhs))
        })
    }

    fn by_constant(function: &Function, value: Reg) -> Option<Self> {
        let def = function.def(value).filter(|_| function.has_one_use(value))?;
        let (opcode @ (G_AND | G_OR | G_XOR), &[loaded, constant]) =
            (function.opcode(def), function.inputs(def))
        else {
            return None;
        };
        require(function.has_one_use(loaded) && LOADS.contains(&function.def_opcode(loaded)))?;
        let constant = function.constant(constant)?;
        let mask = if opcode == G_AND { !constant } else { constant.clone() };
        Some(Self { loaded, opcode, mask, inserted: None })
    }
}

/// The shift and width of the smallest naturally aligned field that holds every set bit.
fn enclosing_field(bits: &Int) -> Option<(u32, u32)> {
    let (lowest, highest) = (bits.trailing_zeros(), bits.active_bits().checked_sub(1)?);
    let width = ((lowest ^ highest) + 1).next_power_of_two().max(8);
    Some((lowest / width * width, width))
}
