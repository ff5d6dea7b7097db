//! The functions on which the checker tries the vector rules. Many are near misses.

use gmir_builder::{Regs, Request};
use gmir_combine::Sampler;
use gmir_ir::llt::S64;
use gmir_ir::opcodes::*;
use gmir_ir::{Llt, Reg, TypeClass};
use smallvec::SmallVec;

fn any_element(s: &mut dyn Sampler<'_>) -> Llt {
    s.any_type(TypeClass::Int).element()
}

fn any_vector_type(s: &mut dyn Sampler<'_>) -> Llt {
    any_element(s).with_lanes(s.pick(&[2, 3, 4]))
}

fn any_index(s: &mut dyn Sampler<'_>, ty: Llt) -> Reg {
    let index = s.below(ty.lanes());
    let narrowest = Llt::scalar(index.checked_ilog2().unwrap_or(0) + 1);
    let index_type = s.pick(&[S64, S64, narrowest]);
    s.constant(index_type, index)
}

fn any_input(s: &mut dyn Sampler<'_>, ty: Llt) -> Reg {
    if s.below(4) == 0 { s.undef(ty) } else { s.any_value(ty) }
}

/// Lets `value` have another reader now and then, who must see the same lanes.
fn maybe_shared(s: &mut dyn Sampler<'_>, value: Reg) -> Reg {
    if s.below(4) == 0 {
        s.observe(value);
    }
    value
}

/// A mask that keeps the order of lanes, repeats one, or is arbitrary, and may have gaps.
fn any_mask(s: &mut dyn Sampler<'_>, lanes: u32, from: u32) -> SmallVec<[i32; 8]> {
    let (style, start, has_gaps) = (s.below(4), s.below(2) * from, s.below(3) == 0);
    let entry = |place: u32| match style {
        _ if has_gaps && s.below(3) == 0 => -1,
        0 => ((start + place) % (2 * from)) as i32,
        1 => start as i32,
        2 => s.below(from) as i32,
        _ => s.below(2 * from) as i32,
    };
    (0..lanes).map(entry).collect()
}

/// A `whole` that is joined from values of type `part`.
fn any_join(s: &mut dyn Sampler<'_>, whole: Llt, part: Llt) -> Reg {
    let parts: Regs = (0..whole.bits() / part.bits()).map(|_| any_input(s, part)).collect();
    let joined = join(s, whole, &parts);
    maybe_shared(s, joined)
}

fn join(s: &mut dyn Sampler<'_>, whole: Llt, parts: &[Reg]) -> Reg {
    let opcode = match (whole.is_vector(), s.ty(parts[0]).is_vector()) {
        (false, _) => G_MERGE_VALUES,
        (true, false) => G_BUILD_VECTOR,
        (true, true) => G_CONCAT_VECTORS,
    };
    s.build(Request::new(opcode, &[whole], parts))[0]
}

/// A `ty` made by up to `depth` instructions that move lanes.
fn any_moved(s: &mut dyn Sampler<'_>, ty: Llt, depth: u32) -> Reg {
    let moved = match s.below(if depth == 0 { 1 } else { 7 }) {
        0 => return any_input(s, ty),
        1 => return any_join(s, ty, ty.element()),
        2 => any_insertion(s, ty, depth),
        3 if s.below(3) == 0 => {
            let value = any_input(s, ty.element());
            s.splat_vector(ty, value)
        }
        3 if ty.lanes() == 4 => return any_join(s, ty, ty.with_lanes(2)),
        4 if ty.lanes() == 4 => {
            let (whole, part, at) =
                (any_moved(s, ty, depth - 1), any_input(s, ty.with_lanes(2)), 2 * s.below(2));
            s.insert_subvector(whole, part, at)
        }
        4 if ty.lanes() == 2 => {
            let (whole, at) = (any_moved(s, ty.with_lanes(4), depth - 1), 2 * s.below(2));
            s.extract_subvector(ty, whole, at)
        }
        _ => any_shuffle(s, ty, depth),
    };
    maybe_shared(s, moved)
}

fn any_insertion(s: &mut dyn Sampler<'_>, ty: Llt, depth: u32) -> Reg {
    let (base, value, index) = (any_moved(s, ty, depth - 1), any_input(s, ty.element()), any_index(s, ty));
    s.insert_vector_elt(base, value, index)
}

fn any_shuffle(s: &mut dyn Sampler<'_>, ty: Llt, depth: u32) -> Reg {
    let from = if s.below(3) == 0 { ty.with_lanes(2) } else { ty };
    let first = any_moved(s, from, depth - 1);
    let second = if s.below(6) == 0 { first } else { any_moved(s, from, depth - 1) };
    let mask = any_mask(s, ty.lanes(), from.lanes());
    s.shuffle_vector(ty, first, second, &mask)
}

/// Two types, and one that can be split into either.
fn nested_types(s: &mut dyn Sampler<'_>) -> [Llt; 3] {
    let (unit, are_vectors) = (any_element(s), s.below(2) == 0);
    s.pick(&[[1, 2, 4], [1, 2, 4], [2, 3, 6]])
        .map(|count| if are_vectors { unit.with_lanes(count) } else { Llt::scalar(count * unit.bits()) })
}

pub(super) fn extraction(s: &mut dyn Sampler<'_>) {
    let ty = any_vector_type(s);
    let (vector, index) = (any_moved(s, ty, 2), any_index(s, ty));
    let lane = s.extract_vector_elt(ty.element(), vector, index);
    s.observe(lane);
}

pub(super) fn insertions(s: &mut dyn Sampler<'_>) {
    let ty = any_vector_type(s);
    let mut vector = any_moved(s, ty, 1);
    for _ in 0..=s.below(4) {
        let (base, value, index) = (maybe_shared(s, vector), any_input(s, ty.element()), any_index(s, ty));
        vector = s.insert_vector_elt(base, value, index);
    }
    s.observe(vector);
}

pub(super) fn rebuilt_vector(s: &mut dyn Sampler<'_>) {
    let ty = any_vector_type(s);
    let vector = s.any_value(ty);
    let extract = |place: u32| {
        let index = if s.below(8) == 0 { any_index(s, ty) } else { s.constant(S64, place) };
        s.extract_vector_elt(ty.element(), vector, index)
    };
    let lanes: Regs = (0..ty.lanes()).map(extract).collect();
    let rebuilt = s.build_vector(ty, lanes);
    s.observe(rebuilt);
}

pub(super) fn shuffle(s: &mut dyn Sampler<'_>) {
    let ty = any_vector_type(s);
    let shuffled = any_shuffle(s, ty, 2);
    s.observe(shuffled);
}

pub(super) fn logic_of_shuffles(s: &mut dyn Sampler<'_>) {
    let (ty, opcode) = (any_vector_type(s), s.pick(&[G_AND, G_OR, G_XOR, G_ADD, G_SUB]));
    let (mask, flags) = (any_mask(s, ty.lanes(), ty.lanes()), s.any_flags(opcode));
    let inputs = [(); 2].map(|()| {
        let (first, second) = (s.any_value(ty), any_input(s, ty));
        let other = (s.below(8) == 0).then(|| any_mask(s, ty.lanes(), ty.lanes()));
        let shuffled = s.shuffle_vector(ty, first, second, other.as_ref().unwrap_or(&mask));
        maybe_shared(s, shuffled)
    });
    let result = s.build(Request::new(opcode, &[ty], &inputs).flags(flags))[0];
    s.observe(result);
}

fn observe_split(s: &mut dyn Sampler<'_>, part: Llt, whole: Reg) {
    s.unmerge_values(part, whole).into_iter().for_each(|part| s.observe(part));
}

pub(super) fn split_of_join(s: &mut dyn Sampler<'_>) {
    let [unit, half, whole] = nested_types(s);
    let (given, wanted) = (s.pick(&[unit, half]), s.pick(&[unit, half]));
    let joined = any_join(s, whole, given);
    observe_split(s, wanted, joined);
}

pub(super) fn split_of_zext(s: &mut dyn Sampler<'_>) {
    let [unit, half, whole] = nested_types(s).map(|ty| Llt::scalar(ty.bits()));
    let (narrow, part) = (s.pick(&[unit, half]), s.pick(&[unit, half]));
    let narrow = s.any_value(narrow);
    let wide = s.zext(whole, narrow);
    observe_split(s, part, wide);
}

pub(super) fn piece_of_join(s: &mut dyn Sampler<'_>) {
    let [unit, half, whole] = nested_types(s);
    let (given, wanted) = (s.pick(&[unit, half]), s.pick(&[unit, half]));
    let (joined, place) = (any_join(s, whole, given), s.below(whole.bits() / wanted.bits()));
    let piece = match s.below(2) {
        0 if whole.is_scalar() => s.trunc(wanted, joined),
        0 if wanted.is_vector() => s.extract_subvector(wanted, joined, place * wanted.lanes()),
        _ => s.extract(wanted, joined, place * wanted.bits()),
    };
    s.observe(piece);
}

pub(super) fn join_of_split(s: &mut dyn Sampler<'_>) {
    let [unit, half, whole] = nested_types(s);
    let (part, value) = (s.pick(&[unit, half]), s.any_value(whole));
    let mut parts = s.unmerge_values(part, value);
    if s.below(4) == 0 {
        parts.reverse();
    }
    let joined = join(s, whole, &parts);
    s.observe(joined);
}

pub(super) fn concat_of_joins(s: &mut dyn Sampler<'_>) {
    let element = any_element(s);
    let halves = [(); 2].map(|()| {
        let part = element.with_lanes(s.pick(&[1, 2]));
        any_join(s, element.with_lanes(4), part)
    });
    let joined = s.concat_vectors(element.with_lanes(8), halves);
    s.observe(joined);
}
