//! Follows a lane back through the instructions that only move lanes.

use gmir_builder::Regs;
use gmir_combine::CombinerHelper;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Llt, Reg};
use smallvec::SmallVec;

/// Where a lane comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    /// Anything but poison. Once it is in a register it is one fixed value, on which all readers must agree.
    Undef,
    Scalar(Reg),
    Of(Reg, u32),
}

pub(super) type Lanes = SmallVec<[Lane; 16]>;

impl Lane {
    /// A lane of `value`, which may be a scalar.
    pub(super) fn new(function: &Function, value: Reg, index: u32) -> Self {
        match function.def_opcode(value) {
            G_IMPLICIT_DEF => Self::Undef,
            _ if function.ty(value).is_vector() => Self::Of(value, index),
            _ => Self::Scalar(value),
        }
    }

    /// The same lane, one instruction further back.
    pub(super) fn source(self, function: &Function) -> Option<Self> {
        let Self::Of(vector, index) = self else { return None };
        let def = function.def(vector)?;
        let (inputs, attr, ty) = (function.inputs(def), function[def].attr(), function.ty(vector));
        let lanes = |input: usize| function.ty(inputs[input]).lanes();
        let (input, index) = match function.opcode(def) {
            G_BUILD_VECTOR | G_CONCAT_VECTORS => ((index / lanes(0)) as usize, index % lanes(0)),
            G_SPLAT_VECTOR if function.def_opcode(inputs[0]) == G_IMPLICIT_DEF => return None,
            G_SPLAT_VECTOR if function.ty(inputs[0]) == ty.element() => (0, 0),
            G_INSERT_VECTOR_ELT if lane_index(function, inputs[2], ty)? == index => (1, 0),
            G_INSERT_VECTOR_ELT => (0, index),
            G_EXTRACT_SUBVECTOR => (0, attr.imm() + index),
            G_INSERT_SUBVECTOR => match index.checked_sub(attr.imm()) {
                Some(within) if within < lanes(1) => (1, within),
                _ => (0, index),
            },
            G_SHUFFLE_VECTOR => {
                // A lane of an undef input may have been picked twice, and then it is not free.
                let entry = *mask(function, def).get(index as usize)?;
                return Some(shuffled(function, def, entry)).filter(|&lane| lane != Self::Undef || entry < 0);
            }
            _ => return None,
        };
        Some(Self::new(function, inputs[input], index))
    }

    /// The same lane as far back as it goes, or for `steps` instructions, as `reader` may see it.
    ///
    /// An undef is found only if nothing else can have read it.
    pub(super) fn origin(mut self, function: &Function, reader: Inst, steps: u32) -> Self {
        let mut is_unseen = true;
        for _ in 0..steps {
            let (Self::Of(vector, _), Some(source)) = (self, self.source(function)) else { break };
            is_unseen &= is_private(function, vector, reader);
            if source == Self::Undef && !is_unseen {
                break;
            }
            self = source;
        }
        self
    }
}

/// Whether `reg` is read just once each time that it is computed, on the way to `reader`.
pub(super) fn is_private(function: &Function, reg: Reg, reader: Inst) -> bool {
    function.has_one_use(reg)
        && function.def(reg).is_some_and(|def| function.block_of(def) == function.block_of(reader))
}

/// The value of `index`, if it is a constant that names a lane of a `vector`.
pub(super) fn lane_index(function: &Function, index: Reg, vector: Llt) -> Option<u32> {
    Some(function.constant(index)?.saturating_u32()).filter(|&index| index < vector.lanes())
}

pub(super) fn mask(function: &Function, shuffle: Inst) -> &[i32] {
    if let Attr::Mask(mask) = function[shuffle].attr() { &function[mask] } else { &[] }
}

/// The lane that an entry of its mask makes `shuffle` pick.
pub(super) fn shuffled(function: &Function, shuffle: Inst, entry: i32) -> Lane {
    let inputs = function.inputs(shuffle);
    let lanes = function.ty(inputs[0]).lanes();
    let picked = u32::try_from(entry)
        .ok()
        .and_then(|entry| Some((*inputs.get((entry / lanes) as usize)?, entry % lanes)));
    picked.map_or(Lane::Undef, |(input, index)| Lane::new(function, input, index))
}

/// Builds a `ty` of `lanes`, if each is a scalar or undef.
pub(super) fn build_from_scalars(h: &mut CombinerHelper<'_>, ty: Llt, lanes: &[Lane]) -> Option<Reg> {
    if lanes.iter().any(|lane| matches!(lane, Lane::Of(..))) {
        return None;
    }
    if lanes.iter().all(|&lane| lane == Lane::Undef) {
        return Some(h.undef(ty));
    }
    let mut undef = None;
    let scalar = |lane: &Lane| match *lane {
        Lane::Scalar(scalar) => scalar,
        _ => *undef.get_or_insert_with(|| h.undef(ty.element())),
    };
    let scalars: Regs = lanes.iter().map(scalar).collect();
    Some(if ty.is_vector() { h.build_vector(ty, scalars) } else { scalars[0] })
}
