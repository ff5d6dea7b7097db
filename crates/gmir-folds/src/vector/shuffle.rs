//! Shuffles.

use super::instances;
use super::lanes::{Lane, Lanes, build_from_scalars, is_private, mask, shuffled};
use crate::routine::{Routine, require};
use gmir_builder::{Regs, Request};
use gmir_combine::{CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::llt::S8;
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Llt, Opcode, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new()
        .with(TO_BUILD_VECTOR)
        .with(OF_SHUFFLES)
        .with(TO_INPUTS)
        .with(TO_PART)
        .with(UNUSED_INPUT)
        .with(LOGIC_OF_SHUFFLES)
}

const PAIR: Llt = Llt::vector(2, S8);

type Mask = SmallVec<[i32; 16]>;

const ANY_SHUFFLE: Shape = Shape::new(G_SHUFFLE_VECTOR);
const SHUFFLED: Filter = Filter::Def(G_SHUFFLE_VECTOR);

/// A shuffle of lanes that are at hand as scalars builds its result from those. Most such are splats.
const TO_BUILD_VECTOR: Routine = Routine {
    name: "shuffle_to_build_vector",
    shapes: &[ANY_SHUFFLE],
    combine: shuffle_to_build_vector,
    instance: instances::shuffle,
};

fn shuffle_to_build_vector(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    let lanes = trace(function, root, |_| true)?;
    // Building lane by lane is dearer than a shuffle, unless it is a splat, a constant or done in any case.
    let is_constant = |lane: &Lane| match *lane {
        Lane::Scalar(scalar) => matches!(function.def_opcode(scalar), G_CONSTANT | G_FCONSTANT),
        _ => true,
    };
    let dies =
        |&input: &Reg| function.def_opcode(input) == G_IMPLICIT_DEF || is_private(function, input, root);
    let mut defined = lanes.iter().filter(|&&lane| lane != Lane::Undef);
    let first = defined.next();
    require(
        defined.all(|lane| Some(lane) == first)
            || lanes.iter().all(is_constant)
            || function.inputs(root).iter().all(dies),
    )?;
    let built = build_from_scalars(h, result_type(h, root), &lanes)?;
    require(h.replace_result(root, built))
}

/// A shuffle that picks one whole part of a concatenation is that part.
const TO_PART: Routine = Routine {
    name: "shuffle_to_part",
    shapes: &[ANY_SHUFFLE.input(0, Filter::Def(G_CONCAT_VECTORS))],
    combine: |h, root| {
        let (function, ty) = (h.function(), result_type(h, root));
        let (parts, mask) = (
            function.inputs(function.def_if(function.inputs(root)[0], G_CONCAT_VECTORS)?),
            mask(function, root),
        );
        let first = usize::try_from(mask[0]).ok().filter(|first| first.is_multiple_of(mask.len()))?;
        let part = *parts.get(first / mask.len()).filter(|&&part| h.ty(part) == ty)?;
        require(
            mask.iter().copied().eq(mask[0]..mask[0] + ty.lanes() as i32)
                && function.def_opcode(part) != G_IMPLICIT_DEF,
        )?;
        require(h.replace_result(root, part))
    },
    instance: |s| {
        let (parts, first) = ([PAIR; 3].map(|ty| s.any_value(ty)), s.below(7) as i32);
        let (whole, second) = (s.concat_vectors(PAIR.with_lanes(6), parts), first + s.pick(&[1, 1, 1, 0, 2]));
        s.shuffle_vector(PAIR, whole, whole, &[first, second]);
    },
};

/// Two shuffles are one, if no more than two vectors supply their lanes.
const OF_SHUFFLES: Routine = Routine {
    name: "shuffle_of_shuffles",
    shapes: &[ANY_SHUFFLE.input(0, SHUFFLED), ANY_SHUFFLE.input(1, SHUFFLED)],
    combine: shuffle_of_shuffles,
    instance: instances::shuffle,
};

fn shuffle_of_shuffles(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (function, ty) = (h.function(), result_type(h, root));
    let is_shuffle = |input| function.def_opcode(input) == G_SHUFFLE_VECTOR;
    let whole = trace(function, root, is_shuffle).and_then(|lanes| whole_vector(h, ty, &lanes));
    let merged = match whole {
        Some(whole) => whole,
        None => {
            // A mask may be dearer than either of those that it is made of, so the inner shuffle has to go.
            let lanes =
                trace(function, root, |input| is_shuffle(input) && is_private(function, input, root))?;
            require(Some(&lanes) != trace(function, root, |_| false).as_ref())?;
            build_shuffle(h, ty, &lanes)?
        }
    };
    require(h.replace_result(root, merged))
}

/// A shuffle that keeps its inputs whole is one of them, or their concatenation.
const TO_INPUTS: Routine = Routine {
    name: "shuffle_of_whole_inputs",
    shapes: &[ANY_SHUFFLE],
    combine: shuffle_of_whole_inputs,
    instance: instances::shuffle,
};

fn shuffle_of_whole_inputs(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (ty, part) = (result_type(h, root), h.ty(h.function().inputs(root)[0]));
    let lanes = trace(h.function(), root, |_| false)?;
    require(ty.lanes().is_multiple_of(part.lanes()))?;
    let parts: Regs = lanes
        .chunks(part.lanes() as usize)
        .map(|chunk| whole_vector(h, part, chunk))
        .collect::<Option<_>>()?;
    let joined = if let [only] = parts[..] { only } else { h.concat_vectors(ty, parts) };
    require(h.replace_result(root, joined))
}

/// A shuffle that reads one vector has it first, and an undef second.
const UNUSED_INPUT: Routine = Routine {
    name: "shuffle_of_one_input",
    shapes: &[ANY_SHUFFLE],
    combine: shuffle_of_one_input,
    instance: instances::shuffle,
};

fn shuffle_of_one_input(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = h.function();
    require(function.def_opcode(function.inputs(root)[1]) != G_IMPLICIT_DEF)?;
    let lanes = trace(function, root, |_| false)?;
    require(sources(&lanes)?.len() == 1)?;
    let shuffle = build_shuffle(h, result_type(h, root), &lanes)?;
    require(h.replace_result(root, shuffle))
}

/// Lane-wise work on two vectors that are shuffled alike can be done first, and shuffled once.
const LOGIC_OF_SHUFFLES: Routine = Routine {
    name: "logic_of_shuffles",
    shapes: &[
        on_shuffles(G_AND),
        on_shuffles(G_OR),
        on_shuffles(G_XOR),
        on_shuffles(G_ADD),
        on_shuffles(G_SUB),
    ],
    combine: logic_of_shuffles,
    instance: instances::logic_of_shuffles,
};

const fn on_shuffles(opcode: Opcode) -> Shape {
    Shape::new(opcode).input(0, SHUFFLED).input(1, SHUFFLED)
}

fn logic_of_shuffles(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (function, ty) = (h.function(), result_type(h, root));
    let shuffle = |position: usize| {
        let input = function.inputs(root)[position];
        function.def_if(input, G_SHUFFLE_VECTOR).filter(|_| is_private(function, input, root))
    };
    let (lhs, rhs) = (shuffle(0)?, shuffle(1)?);
    let (opcode, mask, inputs) = (function.opcode(root), Mask::from_slice(mask(function, lhs)), [lhs, rhs]);
    let inputs = inputs.map(|shuffle| function.inputs(shuffle)[0]);
    let source = h.ty(inputs[0]);
    require(function[lhs].attr() == function[rhs].attr() && h.ty(inputs[1]) == source)?;
    require(source.lanes() <= ty.lanes() && mask.iter().all(|&entry| entry < source.lanes() as i32))?;
    let (combined, unused) = (h.build(Request::new(opcode, &[source], &inputs))[0], h.undef(source));
    let shuffle = h.shuffle_vector(ty, combined, unused, &mask);
    require(h.replace_result(root, shuffle))
}

fn result_type(h: &CombinerHelper<'_>, inst: Inst) -> Llt {
    h.ty(h.function().results(inst)[0])
}

/// The lanes of `shuffle`, followed one step further through each input that `looks_through` accepts.
///
/// Gives none if one undef lane is picked twice, since two undefs need not be equal.
fn trace(function: &Function, shuffle: Inst, looks_through: impl Fn(Reg) -> bool) -> Option<Lanes> {
    let mut undefs = Mask::new();
    let follow = |&entry: &i32| {
        let lane = shuffled(function, shuffle, entry);
        let lane = lane.origin(
            function,
            shuffle,
            u32::from(matches!(lane, Lane::Of(input, _) if looks_through(input))),
        );
        undefs.extend((lane == Lane::Undef && entry >= 0).then_some(entry));
        lane
    };
    let lanes = mask(function, shuffle).iter().map(follow).collect();
    undefs.sort_unstable();
    undefs.windows(2).all(|pair| pair[0] != pair[1]).then_some(lanes)
}

/// The vectors that supply `lanes`, in order of first use, if there are at most two and no scalars.
fn sources(lanes: &[Lane]) -> Option<Regs> {
    let mut sources = Regs::new();
    for lane in lanes {
        match *lane {
            Lane::Of(source, _) if !sources.contains(&source) => sources.push(source),
            Lane::Scalar(_) => return None,
            _ => {}
        }
        require(sources.len() <= 2)?;
    }
    Some(sources)
}

/// The `ty` whose lanes these are, in order. Where they are undef it must not be poison.
fn whole_vector(h: &CombinerHelper<'_>, ty: Llt, lanes: &[Lane]) -> Option<Reg> {
    let [vector] = sources(lanes)?[..] else { return None };
    let fits = |(index, &lane)| lane == Lane::Of(vector, index) || lane == Lane::Undef && h.is_frozen(vector);
    (h.ty(vector) == ty && (0..).zip(lanes).all(fits)).then_some(vector)
}

fn build_shuffle(h: &mut CombinerHelper<'_>, ty: Llt, lanes: &[Lane]) -> Option<Reg> {
    let sources = sources(lanes)?;
    let (&first, second) = (sources.first()?, sources.get(1).copied());
    let source = h.ty(first);
    require(second.is_none_or(|second| h.ty(second) == source))?;
    let entry = |lane: &Lane| match *lane {
        Lane::Of(vector, index) => (index + if vector == first { 0 } else { source.lanes() }) as i32,
        _ => -1,
    };
    let (mask, second): (Mask, _) =
        (lanes.iter().map(entry).collect(), second.unwrap_or_else(|| h.undef(source)));
    Some(h.shuffle_vector(ty, first, second, &mask))
}
