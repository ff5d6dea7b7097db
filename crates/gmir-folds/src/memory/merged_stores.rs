//! Neighbouring stores of constants, or of the pieces of one value in either order, become one store.

use super::merged_loads::byte_order;
use super::{Transfer, extract_bits, in_byte_order, instances, is_fast, spanning};
use crate::routine::{Routine, require};
use gmir_combine::{Address, CombinerHelper, Filter, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Int, Llt, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(MERGE_STORES)
}

const MAX_BYTES: i64 = 8;
/// How many shifts, truncations and swaps may stand between a value and a piece of it.
const MAX_STEPS: usize = 12;

const MERGE_STORES: Routine = Routine {
    name: "merge_stores",
    shapes: &[Shape::new(G_STORE)
        .input(0, Filter::OneOf(&[G_CONSTANT, G_TRUNC, G_LSHR, G_ASHR, G_BSWAP]))
        .when(Hints::ADJOINS)],
    combine: merge_stores,
    instance: instances::stored_pieces,
};

/// A store, and what it writes.
struct Piece {
    store: Transfer,
    /// How far it lies beyond the root.
    offset: i64,
    /// The value that it is a part of, unless it is a constant.
    whole: Option<Reg>,
    /// In order of address: the bytes of the constant, or which bytes of the whole.
    bytes: SmallVec<[i64; MAX_BYTES as usize]>,
}

impl Piece {
    fn of(function: &Function, inst: Inst, offset: i64) -> Option<Self> {
        let store = Transfer::of(function, inst).filter(|store| store.is_scalar(function))?;
        let size = store.bits() / 8;
        require(i64::from(size) < MAX_BYTES)?;
        let indices = (0..size).map(|position| in_byte_order(function, position, 1, size));
        if let Some(constant) = function.constant(store.value) {
            let bytes = indices.map(|index| constant.byte(index).into()).collect();
            return Some(Self { store, offset, whole: None, bytes });
        }
        let (mut whole, mut bytes) = (store.value, indices.map(i64::from).collect::<SmallVec<_>>());
        for _ in 0..MAX_STEPS {
            let Some(source) = step_back(function, whole, &mut bytes) else { break };
            whole = source;
        }
        Some(Self { store, offset, whole: Some(whole), bytes })
    }

    fn end(&self) -> i64 {
        self.offset + self.bytes.len() as i64
    }
}

/// If these `bytes` of `value` are all bytes of an input, renumbers them and gives the input.
fn step_back(function: &Function, value: Reg, bytes: &mut [i64]) -> Option<Reg> {
    let def = function.def(value)?;
    let (inputs, size) = (function.inputs(def), i64::from(function.ty(value).bits() / 8));
    match function.opcode(def) {
        G_TRUNC => {}
        G_BSWAP => bytes.iter_mut().for_each(|byte| *byte = size - 1 - *byte),
        G_LSHR | G_ASHR => {
            let amount = i64::from(function.constant(inputs[1])?.saturating_u32());
            require(amount % 8 == 0 && bytes.iter().all(|byte| byte + amount / 8 < size))?;
            bytes.iter_mut().for_each(|byte| *byte += amount / 8);
        }
        _ => return None,
    }
    Some(inputs[0])
}

fn merge_stores(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let own = Piece::of(function, root, 0)?;
    let beside = helper.stores_beside(root).filter_map(|(store, offset)| Piece::of(function, store, offset));
    let mut pieces: SmallVec<[Piece; 4]> = beside.filter(|piece| piece.whole == own.whole).collect();
    let place = pieces.partition_point(|piece| piece.offset < 0);
    pieces.insert(place, own);
    // The longest runs come first.
    let mut runs = (0..=place)
        .flat_map(|first| (place.max(first + 1)..pieces.len()).rev().map(move |last| first..=last));
    runs.find_map(|run| merge_run(helper, &pieces[run]))
}

fn merge_run(helper: &mut CombinerHelper<'_>, run: &[Piece]) -> Option<()> {
    let (first, native) = (run.first()?, helper.function().data_model().byte_order);
    let size = (run.last()?.end() - first.offset) as u32;
    let is_tiled = run.windows(2).all(|pair| pair[0].end() == pair[1].offset);
    require(is_tiled && size.is_power_of_two() && i64::from(size) <= MAX_BYTES)?;
    let ty = Llt::scalar(8 * size);
    let operand = spanning(&first.store.operand, ty, run.iter().map(|piece| piece.store.operand));
    // Constants that straddle a boundary would keep their neighbours from merging.
    let is_on_boundary = Address::of(helper.function(), first.store.pointer).offset() % i64::from(size) == 0;
    require(is_fast(helper, &operand) && (first.whole.is_some() || is_on_boundary))?;

    let bytes: SmallVec<[i64; MAX_BYTES as usize]> =
        run.iter().flat_map(|piece| piece.bytes.iter().copied()).collect();
    let value = if let Some(whole) = first.whole {
        let swaps = byte_order(&bytes)? != native;
        require(!swaps || helper.profitability().has_operation(G_BSWAP, ty))?;
        let bits = extract_bits(helper, whole, 8 * *bytes.iter().min()? as u32, ty.bits());
        if swaps { helper.bswap(bits) } else { bits }
    } else {
        let byte = |index| bytes[in_byte_order(helper.function(), index, 1, size) as usize] as u8;
        let bytes: SmallVec<[u8; MAX_BYTES as usize]> = (0..size).map(byte).collect();
        helper.constant(ty, Int::from_le_bytes(ty.bits(), &bytes))
    };
    helper.store(value, first.store.pointer, operand);
    require(run.iter().all(|piece| helper.erase(piece.store.inst)))
}
