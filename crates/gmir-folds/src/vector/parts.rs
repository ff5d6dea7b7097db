//! Joining values and splitting them: merges, unmerges, concatenations and casts.

use super::instances;
use super::lanes::is_private;
use crate::routine::{Routine, require};
use gmir_builder::{Regs, Request};
use gmir_combine::{CombinerHelper, Filter, RuleSet, Shape, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Llt, Opcode, Reg};

pub(super) fn rules() -> RuleSet {
    let splitting = RuleSet::new().with(UNMERGE_OF_JOIN).with(UNMERGE_OF_ZEXT).with(PART_OF_JOIN);
    splitting.with(Parts).with(JOIN_OF_UNMERGE).with(CONCAT_OF_JOINS)
}

rules! {
    Parts;

    bitcast_back:  bitcast(bitcast(x)) => x;
    bitcast_twice: bitcast(bitcast(x)) => bitcast(x);
    bitcast_undef: bitcast(undef) => undef;
    join_undefs:   concat_vectors(undef, undef) => undef;
    merge_of_zero: merge_values(x: int, #0): int => zext(x);

    subvector_of_insert:  extract_subvector(insert_subvector(_, part; i); i) => part;
    insert_of_subvector:  insert_subvector(v, extract_subvector(v; i); i) => v;
    bits_of_insert:       extract(insert(_, part; i); i) => part;
}

const JOINS: Filter = Filter::OneOf(&[G_MERGE_VALUES, G_BUILD_VECTOR, G_CONCAT_VECTORS]);

/// The opcode that joins values of type `part` into a `whole`.
fn joiner(whole: Llt, part: Llt) -> Option<Opcode> {
    match (whole.is_vector(), part.is_vector()) {
        (false, false) => (whole.is_scalar() && part.is_scalar()).then_some(G_MERGE_VALUES),
        _ if whole.element() != part.element() => None,
        (true, false) => Some(G_BUILD_VECTOR),
        (true, true) => Some(G_CONCAT_VECTORS),
        (false, true) => None,
    }
}

/// What is joined to make `whole`.
fn joined_parts(h: &CombinerHelper<'_>, whole: Reg) -> Option<Regs> {
    let function = h.function();
    let is_join =
        |&def: &Inst| matches!(function.opcode(def), G_MERGE_VALUES | G_BUILD_VECTOR | G_CONCAT_VECTORS);
    function.def(whole).filter(is_join).map(|def| function.inputs(def).into())
}

fn replace_results(h: &mut CombinerHelper<'_>, root: Inst, values: &[Reg]) -> Option<()> {
    let results = Regs::from_slice(h.function().results(root));
    require(results.into_iter().zip(values).all(|(old, &new)| h.replace(old, new)))
}

/// Splitting what has been joined gives the parts back, or splits or joins those.
const UNMERGE_OF_JOIN: Routine = Routine {
    name: "unmerge_of_join",
    shapes: &[Shape::new(G_UNMERGE_VALUES).input(0, JOINS)],
    combine: unmerge_of_join,
    instance: instances::split_of_join,
};

fn unmerge_of_join(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (whole, results) = (h.function().inputs(root)[0], h.function().results(root));
    let (parts, count, wanted) = (joined_parts(h, whole)?, results.len(), h.ty(results[0]));
    let given = h.ty(parts[0]);
    if given == wanted {
        return replace_results(h, root, &parts);
    }
    require(h.has_one_use(whole) && parts.len() != count)?;
    let pieces: Regs = if parts.len().is_multiple_of(count) {
        let join = joiner(wanted, given)?;
        parts
            .chunks(parts.len() / count)
            .map(|group| h.build(Request::new(join, &[wanted], group))[0])
            .collect()
    } else {
        require(count.is_multiple_of(parts.len()) && joiner(given, wanted).is_some())?;
        parts.iter().flat_map(|&part| h.unmerge_values(wanted, part)).collect()
    };
    replace_results(h, root, &pieces)
}

/// The high parts of a zero-extended value are zero.
const UNMERGE_OF_ZEXT: Routine = Routine {
    name: "unmerge_of_zext",
    shapes: &[Shape::new(G_UNMERGE_VALUES).input(0, Filter::Def(G_ZEXT))],
    combine: unmerge_of_zext,
    instance: instances::split_of_zext,
};

fn unmerge_of_zext(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let narrow = function.inputs(function.def_if(function.inputs(root)[0], G_ZEXT)?)[0];
    let (count, part) = (function.results(root).len(), h.ty(function.results(root)[0]));
    require(part.is_scalar() && h.ty(narrow).is_scalar() && h.ty(narrow).bits() <= part.bits())?;
    let mut parts = Regs::from_elem(h.constant(part, 0), count);
    parts[0] = h.zext_or_trunc(part, narrow);
    replace_results(h, root, &parts)
}

/// A piece that lies within one part of a join is taken from that part.
const PART_OF_JOIN: Routine = Routine {
    name: "part_of_join",
    shapes: &[
        Shape::new(G_TRUNC).input(0, Filter::Def(G_MERGE_VALUES)),
        Shape::new(G_EXTRACT).input(0, JOINS),
        Shape::new(G_EXTRACT_SUBVECTOR).input(0, Filter::Def(G_CONCAT_VECTORS)),
    ],
    combine: part_of_join,
    instance: instances::piece_of_join,
};

fn part_of_join(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let (parts, wanted) = (joined_parts(h, function.inputs(root)[0])?, h.ty(function.results(root)[0]));
    let unit = if function.opcode(root) == G_EXTRACT_SUBVECTOR { wanted.element_bits() } else { 1 };
    let (offset, given) = (function[root].attr().imm() * unit, h.ty(parts[0]));
    let starts_part = offset.is_multiple_of(given.bits());
    let is_low_end = wanted.is_scalar() && given.is_scalar() && wanted.bits() < given.bits();
    require(starts_part && (wanted == given || is_low_end))?;
    let piece = h.anyext_or_trunc(wanted, parts[(offset / given.bits()) as usize]);
    require(h.replace_result(root, piece))
}

/// Joining all the parts of a value, in order, gives it back.
const JOIN_OF_UNMERGE: Routine = Routine {
    name: "join_of_unmerge",
    shapes: &[of_unmerge(G_MERGE_VALUES), of_unmerge(G_BUILD_VECTOR), of_unmerge(G_CONCAT_VECTORS)],
    combine: join_of_unmerge,
    instance: instances::join_of_split,
};

const fn of_unmerge(join: Opcode) -> Shape {
    Shape::new(join).input(0, Filter::Def(G_UNMERGE_VALUES))
}

fn join_of_unmerge(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let unmerge = function.def_if(function.inputs(root)[0], G_UNMERGE_VALUES)?;
    let whole = function.inputs(unmerge)[0];
    require(
        function.results(unmerge) == function.inputs(root) && h.ty(whole) == h.ty(function.results(root)[0]),
    )?;
    require(h.replace_result(root, whole))
}

/// A concatenation of vectors that are all joined alike joins their parts itself.
const CONCAT_OF_JOINS: Routine = Routine {
    name: "concat_of_joins",
    shapes: &[Shape::new(G_CONCAT_VECTORS).input(0, JOINS).input(1, JOINS)],
    combine: concat_of_joins,
    instance: instances::concat_of_joins,
};

fn concat_of_joins(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (function, mut parts) = (h.function(), Regs::new());
    for &input in function.inputs(root) {
        require(is_private(function, input, root))?;
        parts.extend(joined_parts(h, input)?);
    }
    let (ty, part) = (h.ty(function.results(root)[0]), h.ty(parts[0]));
    require(parts.iter().all(|&other| h.ty(other) == part))?;
    let joined = h.build(Request::new(joiner(ty, part)?, &[ty], &parts))[0];
    require(h.replace_result(root, joined))
}
