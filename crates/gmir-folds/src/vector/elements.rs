//! Taking lanes out of vectors, and putting them in.

use super::instances;
use super::lanes::{Lane, Lanes, build_from_scalars, is_private, lane_index};
use crate::operands::poison;
use crate::routine::{Routine, require};
use gmir_combine::{CombinerHelper, Filter, RuleSet, Shape, rules};
use gmir_ir::llt::{S16, S32, V4S16};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Reg};
use smallvec::{SmallVec, smallvec};

pub(super) fn rules() -> RuleSet {
    RuleSet::new()
        .with(Elements)
        .with(EXTRACT_KNOWN_LANE)
        .with(EXTRACT_TRUNCATED_LANE)
        .with(INSERTS_TO_BUILD)
        .with(BUILD_OF_EXTRACTS)
}

rules! {
    Elements;

    extract_out_of_range: extract_vector_elt(_: V, #i) if i.saturating_u32() >= V.lanes()
        => call poison(root);
    insert_out_of_range: insert_vector_elt(_, _, #i) if i.saturating_u32() >= ty.lanes() => call poison(root);
    /// Some choice of the index is out of range.
    extract_at_undef: extract_vector_elt(_, undef: I) if I.bits() >= 16 => undef;
    insert_at_undef:  insert_vector_elt(_, _, undef: I) if I.bits() >= 16 => undef;
    extract_of_trunc: extract_vector_elt(one_use trunc(v: V), i @ #_) if h.function().def_opcode(v) == G_BUILD_VECTOR
        => trunc(extract_vector_elt(v, i): {V.element()});

    /// These hold for an index that is not a constant.
    extract_of_insert: extract_vector_elt(insert_vector_elt(_, x, i), i) => x;
    extract_of_splat:  extract_vector_elt(splat_vector(x), _) => x;
    insert_of_extract: insert_vector_elt(v, extract_vector_elt(v, i), i) => v;
    insert_overwrites: insert_vector_elt(insert_vector_elt(v, _, i), x, i) => insert_vector_elt(v, x, i);
    insert_into_splat: insert_vector_elt(v @ splat_vector(x), x, _) => v;
}

const LANE_MOVERS: Filter = Filter::OneOf(&[
    G_IMPLICIT_DEF,
    G_BUILD_VECTOR,
    G_CONCAT_VECTORS,
    G_INSERT_VECTOR_ELT,
    G_EXTRACT_SUBVECTOR,
    G_INSERT_SUBVECTOR,
    G_SHUFFLE_VECTOR,
]);

/// An extraction reads its lane from where that was made.
const EXTRACT_KNOWN_LANE: Routine = Routine {
    name: "extract_known_lane",
    shapes: &[Shape::new(G_EXTRACT_VECTOR_ELT).input(0, LANE_MOVERS).input(1, Filter::Constant)],
    combine: extract_known_lane,
    instance: instances::extraction,
};

fn extract_known_lane(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let &[vector, index] = function.inputs(root) else { return None };
    let (ty, index_type) = (h.ty(vector), h.ty(index));
    let lane = Lane::new(function, vector, lane_index(function, index, ty)?);
    // This is enough for a chain that inserts every lane. Going a longer way in stages would be quadratic.
    let [origin, further] = [8, 9].map(|spare| lane.origin(function, root, ty.lanes() + spare));
    require(origin == further)?;
    let value = match origin {
        Lane::Of(source, at) => {
            require(source != vector && at.unbounded_shr(index_type.bits()) == 0)?;
            let at = h.constant(index_type, at);
            h.extract_vector_elt(ty.element(), source, at)
        }
        _ => build_from_scalars(h, ty.element(), &[origin])?,
    };
    require(h.replace_result(root, value))
}

const EXTRACT_TRUNCATED_LANE: Routine = Routine {
    name: "extract_truncated_lane",
    shapes: &[Shape::new(G_EXTRACT_VECTOR_ELT)
        .input(0, Filter::Def(G_BUILD_VECTOR_TRUNC))
        .input(1, Filter::Constant)],
    combine: |h, root| {
        let function = h.function();
        let &[vector, index] = function.inputs(root) else { return None };
        let (lanes, ty) = (function.inputs(function.def_if(vector, G_BUILD_VECTOR_TRUNC)?), h.ty(vector));
        let wide = lanes[lane_index(function, index, ty)? as usize];
        let lane = h.trunc(ty.element(), wide);
        require(h.replace_result(root, lane))
    },
    instance: |s| {
        let (lanes, index) = ([S32; 4].map(|ty| s.any_value(ty)), s.below(5));
        let vector = s.build_vector_trunc(V4S16, lanes);
        s.extract_vector_elt(S16, vector, index);
    },
};

/// A chain of insertions that leaves no lane of another vector becomes one `G_BUILD_VECTOR`.
const INSERTS_TO_BUILD: Routine = Routine {
    name: "inserts_to_build_vector",
    shapes: &[Shape::new(G_INSERT_VECTOR_ELT).input(0, LANE_MOVERS).input(2, Filter::Constant)],
    combine: inserts_to_build_vector,
    instance: instances::insertions,
};

fn inserts_to_build_vector(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let (result, ty) = (function.results(root)[0], h.ty(function.results(root)[0]));
    let insertion = |inst: Inst| match function.inputs(inst) {
        &[base, value, index] if function.opcode(inst) == G_INSERT_VECTOR_ELT => {
            Some((base, value, lane_index(function, index, ty)?))
        }
        _ => None,
    };
    // Working from the end of a chain only keeps the cost linear.
    let continues = |user| insertion(user).is_some() && is_private(function, result, user);
    require(!function.users(result).any(continues))?;

    let mut lanes: SmallVec<[Option<Lane>; 16]> = smallvec![None; ty.lanes() as usize];
    let mut base = result;
    while let Some((below, value, index)) = function.def(base).and_then(insertion)
        && (base == result || is_private(function, base, root))
    {
        lanes[index as usize].get_or_insert(Lane::new(function, value, 0));
        base = below;
    }
    let dies = function.def_opcode(base) == G_BUILD_VECTOR && is_private(function, base, root);
    let kept = |index| Lane::new(function, base, index).origin(function, root, u32::from(dies));
    let lanes: Lanes = (0..).zip(lanes).map(|(index, lane)| lane.unwrap_or_else(|| kept(index))).collect();
    let built = build_from_scalars(h, ty, &lanes)?;
    require(h.replace_result(root, built))
}

/// A vector of all the lanes of another, in order, is that other.
const BUILD_OF_EXTRACTS: Routine = Routine {
    name: "build_of_extracts",
    shapes: &[Shape::new(G_BUILD_VECTOR).input(0, Filter::Def(G_EXTRACT_VECTOR_ELT))],
    combine: build_of_extracts,
    instance: instances::rebuilt_vector,
};

fn build_of_extracts(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (function, ty) = (h.function(), h.ty(h.function().results(root)[0]));
    let extracted = |scalar: Reg| {
        let &[vector, index] = function.inputs(function.def_if(scalar, G_EXTRACT_VECTOR_ELT)?) else {
            return None;
        };
        Some((vector, lane_index(function, index, ty)?))
    };
    let (vector, _) = extracted(function.inputs(root)[0])?;
    let is_in_order =
        (0..).zip(function.inputs(root)).all(|(at, &lane)| extracted(lane) == Some((vector, at)));
    require(is_in_order && h.ty(vector) == ty)?;
    require(h.replace_result(root, vector))
}
