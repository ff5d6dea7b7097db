//! Values that are put together from neighbouring bytes, in either order, become one load.

use super::nearby::is_unchanged_between;
use super::{Transfer, build_at, build_load, in_byte_order, instances, is_fast, spanning};
use crate::routine::{Routine, require};
use gmir_combine::{Access, Address, CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, Function, Inst, Llt, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(MERGE_LOADS)
}

const MAX_BYTES: usize = 8;
/// Each byte may have a shift, an extension and an `or` of its own.
const MAX_STEPS: u32 = 5 * MAX_BYTES as u32;

const PIECE: Filter = Filter::OneOf(&[G_OR, G_ADD, G_SHL, G_ZEXT, G_ZEXTLOAD, G_BSWAP]);

const MERGE_LOADS: Routine = Routine {
    name: "merge_loads",
    shapes: &[
        Shape::new(G_OR).input(0, PIECE).input(1, PIECE),
        Shape::new(G_ADD).input(0, PIECE).input(1, PIECE),
    ],
    combine: merge_loads,
    instance: instances::loaded_pieces,
};

fn merge_loads(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let ty = function.ty(function.results(root)[0]);
    let mut tracer = Tracer { function, loads: SmallVec::new(), steps: 0 };
    // The pieces lie deeper than the driver looks for changes.
    helper.retry_later();
    let bytes = tracer.trace(root)?;
    let loads = tracer.loads;

    let shift = bytes.iter().position(Option::is_some)?;
    let offsets: SmallVec<[i64; MAX_BYTES]> = bytes[shift..].iter().map_while(|&byte| byte).collect();
    let size = offsets.len() as u32;
    require(bytes.iter().flatten().count() == offsets.len() && size.is_power_of_two() && loads.len() > 1)?;
    let order = byte_order(&offsets)?;
    let swaps = order != function.data_model().byte_order;

    let start = *offsets.iter().min()?;
    let (lowest, _) = *loads.iter().find(|&&(_, offset)| offset == start)?;
    let operand =
        spanning(&lowest.operand, Llt::scalar(8 * size), loads.iter().map(|(load, _)| load.operand));
    require(
        is_fast(helper, &operand) && (!swaps || helper.profitability().has_operation(G_BSWAP, operand.ty)),
    )?;

    let insts = || loads.iter().map(|(load, _)| load.inst);
    require(insts().all(|inst| function.block_of(inst) == function.block_of(lowest.inst)))?;
    let last = insts().reduce(|last, inst| if function.precedes(last, inst) { inst } else { last })?;
    for inst in insts() {
        require(is_unchanged_between(helper, inst, last, &Access::read_by(function, inst)?))?;
    }

    let at = helper.insert_point();
    build_at(helper, last);
    let loaded = build_load(helper, G_ZEXT, operand.ty, lowest.pointer, operand);
    helper.set_insert_point(at);
    let ordered = if swaps { helper.bswap(loaded) } else { loaded };
    let extended = helper.zext_or_trunc(ty, ordered);
    let result = if shift == 0 { extended } else { helper.shl(extended, 8 * shift as u32) };
    require(helper.replace_result(root, result))
}

/// The order in which these offsets of a value's bytes, least significant first, would be consecutive.
pub(super) fn byte_order(offsets: &[i64]) -> Option<ByteOrder> {
    let has_step = |step| offsets.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    [(1, ByteOrder::Little), (-1, ByteOrder::Big)]
        .into_iter()
        .find(|&(step, _)| has_step(step))
        .map(|found| found.1)
}

/// For each byte of a value, least significant first, its offset in memory. The others are zero.
type Bytes = [Option<i64>; MAX_BYTES];

struct Tracer<'f> {
    function: &'f Function,
    /// Each load, and its offset from the first.
    loads: SmallVec<[(Transfer, i64); MAX_BYTES]>,
    steps: u32,
}

impl Tracer<'_> {
    /// A value that others use would have to stay, and its loads with it.
    fn trace_input(&mut self, input: Reg) -> Option<Bytes> {
        self.steps += 1;
        require(self.function.has_one_use(input) && self.steps <= MAX_STEPS)?;
        self.trace(self.function.def(input)?)
    }

    fn trace(&mut self, inst: Inst) -> Option<Bytes> {
        let function = self.function;
        let ty = function.ty(*function.results(inst).first()?);
        let size = ty.bytes() as usize;
        require(ty.is_scalar() && ty.bits().is_multiple_of(8) && size <= MAX_BYTES)?;
        let mut bytes = [None; MAX_BYTES];
        match (function.opcode(inst), function.inputs(inst)) {
            (G_OR | G_ADD, &[lhs, rhs]) => {
                bytes = self.trace_input(lhs)?;
                for (byte, other) in bytes.iter_mut().zip(self.trace_input(rhs)?) {
                    require(byte.is_none() || other.is_none())?;
                    *byte = byte.or(other);
                }
            }
            (G_SHL, &[value, amount]) => {
                let amount = function.constant(amount)?.saturating_u32() as usize;
                require(amount.is_multiple_of(8) && amount / 8 < size)?;
                bytes[amount / 8..size].copy_from_slice(&self.trace_input(value)?[..size - amount / 8]);
            }
            (G_ZEXT, &[value]) => bytes = self.trace_input(value)?,
            (G_BSWAP, &[value]) => {
                bytes = self.trace_input(value)?;
                bytes[..size].reverse();
            }
            (G_LOAD | G_ZEXTLOAD, _) => {
                let load = Transfer::of(function, inst).filter(|load| load.is_scalar(function))?;
                let first = self.loads.first().map_or(load.pointer, |(first, _)| first.pointer);
                let start =
                    Address::of(function, load.pointer).distance_from(&Address::of(function, first))?;
                let loaded = load.bits() / 8;
                for index in 0..loaded {
                    bytes[index as usize] =
                        Some(start.wrapping_add(in_byte_order(function, index, 1, loaded).into()));
                }
                self.loads.push((load, start));
            }
            _ => return None,
        }
        Some(bytes)
    }
}
