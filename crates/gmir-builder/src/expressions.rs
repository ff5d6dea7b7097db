//! A table for finding an instruction that computes the same as another.

mod table;

use crate::Request;
use alloc::vec::Vec;
use core::cell::Cell;
use gmir_ir::opcodes::{G_CONSTANT, G_FCONSTANT};
use gmir_ir::{Attr, Flags, Function, Inst, Llt, Opcode, Properties, Reg};
use table::Table;

/// Pure instructions, one for each distinct computation. Flags are not part of the computation.
///
/// A look-up compares against an instruction as it is now, so entries need no removing when it changes or goes.
#[derive(Clone, Default)]
pub struct Expressions {
    entries: Table,
    /// A constant's value is interned already, so it needs no hashing.
    constants: Vec<Option<Inst>>,
}

gmir_ir::opaque_debug!(Expressions);

#[derive(Clone, Copy)]
struct Key<'a> {
    opcode: Opcode,
    attr: Attr,
    /// The type of the first result.
    ty: Llt,
    inputs: &'a [Reg],
}

impl<'a> Key<'a> {
    #[inline(always)]
    fn of(function: &'a Function, inst: Inst) -> Self {
        let ty = function.results(inst).first().map_or(Llt::INVALID, |&result| function.ty(result));
        Self { opcode: function.opcode(inst), attr: function[inst].attr(), ty, inputs: function.inputs(inst) }
    }

    #[inline]
    fn constant_slot(&self) -> Option<usize> {
        match (self.opcode, self.attr) {
            (G_CONSTANT, Attr::Int(value)) if self.ty.is_scalar() => Some(2 * value.as_u32() as usize),
            (G_FCONSTANT, Attr::Float(bits)) => Some(2 * bits.as_u32() as usize + 1),
            _ => None,
        }
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        hash(self.opcode, self.attr, self.inputs, || self.ty)
    }

    /// Whether `inst` computes this, and `last` is the type of its last result. That settles the other types.
    fn describes(&self, function: &Function, inst: Inst, last: Llt) -> bool {
        let has_type = |result: Option<&Reg>, ty| result.is_some_and(|&result| function.ty(result) == ty);
        function.opcode(inst) == self.opcode
            && function[inst].attr() == self.attr
            && has_type(function.results(inst).first(), self.ty)
            && has_type(function.results(inst).last(), last)
            && match (self.inputs, function.inputs(inst)) {
                (ours, theirs) if ours.iter().eq(theirs) => true,
                ([a, b, ours @ ..], [c, d, theirs @ ..]) => {
                    (a, b, ours) == (d, c, theirs) && function.has(inst, Properties::COMMUTES)
                }
                _ => false,
            }
    }
}

/// It ignores the order of the first two inputs, so that it need not ask whether they commute. It is odd.
///
/// Two inputs all but settle the type, so that is not fetched for them.
#[inline(always)]
fn hash(opcode: Opcode, attr: Attr, inputs: &[Reg], ty: impl FnOnce() -> Llt) -> u32 {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let head = if matches!(attr, Attr::None) {
        opcode.index() as u64
    } else {
        mix(opcode.index() as u64, attr.payload().into())
    };
    let hash = match *inputs {
        [first, second] => mix(head, word(first.min(second).as_u32(), first.max(second).as_u32())),
        [] | [_] => mix(head, word(inputs.first().map_or(0, |only| only.as_u32()), ty().packed())),
        [first, second, ref rest @ ..] => {
            let pair = mix(head, word(first.min(second).as_u32(), first.max(second).as_u32()));
            rest.iter().fold(pair, |hash, input| mix(hash, input.as_u32().into()))
        }
    };
    (hash >> 32) as u32 | 1
}

#[cold]
fn may_read_float_environment(function: &Function, inst: Inst) -> bool {
    function.info(inst).uses_float_environment() || function.opcode(inst) == gmir_ir::opcodes::G_INTRINSIC
}

impl Expressions {
    /// Whether an equal instruction may stand in for `inst`.
    #[inline]
    pub fn can_share(function: &Function, inst: Inst) -> bool {
        !function.has(inst, Properties::IMPURE)
            && !function[inst].flags().contains(Flags::NO_MERGE)
            && !function.results(inst).is_empty()
            && (!function.settings().has_strict_floats || !may_read_float_environment(function, inst))
    }

    /// Forgets every instruction, and makes room for those of `function`.
    pub fn reset(&mut self, function: &Function) {
        // Most instructions are constants or have effects.
        self.entries.reset(function.inst_capacity() / 2);
        self.constants.clear();
    }

    /// The recorded instruction that computes what `request` would.
    #[inline]
    pub fn find(&self, function: &Function, request: &Request<'_>) -> Option<Inst> {
        let (&ty, &last) = request.results.first().zip(request.results.last())?;
        let key = Key { opcode: request.opcode, attr: request.attr, ty, inputs: request.inputs };
        if let Some(slot) = key.constant_slot() {
            return self.constants.get(slot)?.filter(|&inst| key.describes(function, inst, last));
        }
        self.entries.find(key.hash(), |other| key.describes(function, other, last))
    }

    /// Records `inst`, unless an instruction that computes the same is recorded already. Then it gives that record,
    /// which the caller may overwrite.
    #[inline(always)]
    pub fn record(&mut self, function: &Function, inst: Inst) -> Option<&mut Inst> {
        let (opcode, attr) = (function.opcode(inst), function[inst].attr());
        if matches!(opcode, G_CONSTANT | G_FCONSTANT)
            && let Some(slot) = Key::of(function, inst).constant_slot()
        {
            return self.record_constant(function, inst, slot);
        }
        let hash = hash(opcode, attr, function.inputs(inst), || Key::of(function, inst).ty);
        if self.entries.insert_if_new(hash, inst) {
            None
        } else {
            self.record_among_alike(function, inst, hash)
        }
    }

    #[inline(always)]
    fn record_constant(&mut self, function: &Function, inst: Inst, slot: usize) -> Option<&mut Inst> {
        if self.constants.len() <= slot {
            self.constants.resize(2 * slot + 32, None);
        }
        let value = |inst| (function.opcode(inst), function[inst].attr().payload());
        let record = &mut self.constants[slot];
        if record.is_some_and(|known| known != inst && value(known) == value(inst)) {
            return record.as_mut();
        }
        *record = Some(inst);
        None
    }

    fn record_among_alike(&mut self, function: &Function, inst: Inst, hash: u32) -> Option<&mut Inst> {
        let (key, is_stale) = (Key::of(function, inst), Cell::new(false));
        let last = function.results(inst).last().map_or(Llt::INVALID, |&result| function.ty(result));
        // What has changed or gone gives up its entry. Else a computation that rules remove again and again would
        // leave an ever longer row of entries with one hash.
        let fits = |known| {
            known == inst || key.describes(function, known, last) || {
                is_stale.set(!function.is_live(known) || Key::of(function, known).hash() != hash);
                is_stale.get()
            }
        };
        let record = self.entries.entry(hash, inst, fits);
        if is_stale.get() {
            *record = inst;
        }
        (*record != inst).then_some(record)
    }
}
