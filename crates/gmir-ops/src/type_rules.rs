//! How the types of an instruction's operands must relate, and the check that applies those rules.

use crate::{Arity, Llt, OpcodeInfo, TypeClass};
use core::fmt;

/// What a type rule looks at.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OperandTypes {
    /// The type at each type index, or [`Llt::INVALID`] for an index that the opcode lacks.
    pub types: [Llt; OpcodeInfo::MAX_TYPE_INDICES],
    /// The number of results.
    pub results: usize,
    /// The number of inputs.
    pub inputs: usize,
    /// The immediate, or zero.
    pub imm: u32,
}

/// A relation between types. Its error says what the opcode needs.
pub type TypeRule = fn(&OperandTypes) -> Result<(), &'static str>;

/// Why operands do not fit an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeError {
    /// There are too few or too many results.
    ResultCount(usize),
    /// There are too few or too many inputs.
    InputCount(usize),
    /// Two operands that must have one type do not.
    Mismatch(Llt, Llt),
    /// A type is not of the class that its place needs.
    Class(Llt, TypeClass),
    /// The types break the opcode's type rule.
    Rule(&'static str),
}

impl fmt::Display for TypeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        match *self {
            Self::ResultCount(count) => write!(f, "expected {count} result{}", plural(count)),
            Self::InputCount(count) => write!(f, "expected {count} input register{}", plural(count)),
            Self::Mismatch(first, second) => write!(f, "{first} and {second} must be the same type"),
            Self::Class(ty, class) => write!(f, "expected {}, found {ty}", class.description()),
            Self::Rule(need) => f.write_str(need),
        }
    }
}

impl core::error::Error for TypeError {}

impl OpcodeInfo {
    /// Checks the number and types of an instruction's results and inputs. `imm` is its immediate, or zero.
    pub fn check_types(
        &self,
        results: impl ExactSizeIterator<Item = Llt>,
        inputs: impl ExactSizeIterator<Item = Llt>,
        imm: u32,
    ) -> Result<(), TypeError> {
        if self.arity == Arity::Free {
            return Ok(());
        }
        let fits = |found, listed, many| found == listed || self.arity == many && found > listed;
        if !fits(results.len(), self.results.len(), Arity::ManyResults) {
            return Err(TypeError::ResultCount(self.results.len()));
        }
        if !fits(inputs.len(), self.inputs.len(), Arity::ManyInputs) {
            return Err(TypeError::InputCount(self.inputs.len()));
        }

        let mut found =
            OperandTypes { results: results.len(), inputs: inputs.len(), imm, ..Default::default() };
        self.bind(&mut found, self.inputs, inputs)?;
        self.bind(&mut found, self.results, results)?;
        (self.type_rule)(&found).map_err(TypeError::Rule)
    }

    /// Gives each of `types` its place in `found`. The last of the `indices` repeats.
    #[inline(always)]
    fn bind(
        &self,
        found: &mut OperandTypes,
        indices: &[u8],
        types: impl Iterator<Item = Llt>,
    ) -> Result<(), TypeError> {
        let (mut indices, mut index) = (indices.iter(), usize::MAX);
        for ty in types {
            index = indices.next().map_or(index, |&next| next.into());
            let (Some(bound), Some(&class)) = (found.types.get_mut(index), self.classes.get(index)) else {
                return Err(TypeError::Rule("the opcode has a type index without a class"));
            };
            match *bound {
                Llt::INVALID if class.admits(ty) => *bound = ty,
                Llt::INVALID => return Err(TypeError::Class(ty, class)),
                earlier if earlier != ty => return Err(TypeError::Mismatch(earlier, ty)),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Defines each rule from its message, which is also its documentation, and its condition.
macro_rules! type_rules {
    ($($name:ident $need:literal |$found:ident, $types:pat_param| $holds:expr;)*) => {$(
        #[doc = concat!("The rule that ", $need, ".")]
        pub fn $name($found: &OperandTypes) -> Result<(), &'static str> {
            let $types = $found.types;
            if $holds { Ok(()) } else { Err($need) }
        }
    )*};
}

/// The rule that allows any types.
pub fn unrelated(_: &OperandTypes) -> Result<(), &'static str> {
    Ok(())
}

fn covers(whole: Llt, part: Llt, count: usize) -> bool {
    count > 1 && u64::from(whole.bits()) == u64::from(part.bits()) * count as u64
}

fn holds_bits(whole: Llt, part: Llt, offset: u32) -> bool {
    part.bits() < whole.bits() && offset <= whole.bits() - part.bits()
}

fn holds_lanes(whole: Llt, part: Llt, index: u32) -> bool {
    whole.element() == part.element()
        && part.lanes() <= whole.lanes()
        && index <= whole.lanes() - part.lanes()
        && index.is_multiple_of(part.lanes())
}

type_rules! {
    same_lanes "the operands must have the same number of lanes"
        |found, types| types.iter().all(|ty| !ty.is_valid() || ty.lanes() == types[0].lanes());
    no_vectors "the operand must not be a vector"
        |found, [ty, ..]| !ty.is_vector();
    only_scalars "no operand may be a vector"
        |found, types| types.iter().all(|ty| !ty.is_vector());
    per_lane_or_whole "the controlling operand must be a scalar, or have as many lanes as the result"
        |found, [result, control, _]| !control.is_vector() || control.lanes() == result.lanes();
    widens "the result must be wider than the input, with as many lanes"
        |found, [to, from, _]| to.lanes() == from.lanes() && to.bits() > from.bits();
    narrows "the result must be narrower than the input, with as many lanes"
        |found, [to, from, _]| to.lanes() == from.lanes() && to.bits() < from.bits();
    reinterprets "the types must differ, have one size, and be both pointers or neither"
        |found, [to, from, _]| to != from && to.bits() == from.bits() && to.is_pointer() == from.is_pointer();
    fewer_bits "the bit count must be at least one and below the width"
        |found, [ty, ..]| (1..ty.element_bits()).contains(&found.imm);
    power_of_two "the alignment must be a power of two"
        |found, _| found.imm.is_power_of_two();
    scale_fits "the scale must not exceed the width"
        |found, [ty, ..]| found.imm <= ty.element_bits();
    whole_byte_pairs "the width must be a multiple of 16 bits"
        |found, [ty, ..]| ty.element_bits().is_multiple_of(16);
    holds_three_values "the result must have at least two bits, and as many lanes as the inputs"
        |found, [result, input, _]| result.element_bits() > 1 && result.lanes() == input.lanes();
    class_mask "the mask must fit in ten bits, and the result have as many lanes as the input"
        |found, [result, input, _]| found.imm < 1 << 10 && result.lanes() == input.lanes();
    extracts_bits "the result must be a smaller part within the input"
        |found, [part, whole, _]| holds_bits(whole, part, found.imm);
    inserts_bits "the inserted value must be a smaller part within the result"
        |found, [whole, part, _]| holds_bits(whole, part, found.imm);
    merges "two or more inputs must exactly fill the result"
        |found, [whole, part, _]| covers(whole, part, found.inputs);
    unmerges "two or more results must exactly fill the input, and only a vector splits into vectors"
        |found, [part, whole, _]| covers(whole, part, found.results) && (whole.is_vector() || !part.is_vector());
    builds "there must be one input of the element type for each lane"
        |found, [vector, lane, _]| vector.element() == lane && vector.lanes() as usize == found.inputs;
    builds_truncating "there must be one input wider than the element for each lane"
        |found, [vector, lane, _]| vector.element_bits() < lane.bits() && vector.lanes() as usize == found.inputs;
    splats "the input must be at least as wide as the element"
        |found, [vector, lane, _]| vector.element_bits() <= lane.bits();
    concatenates "two or more inputs of the result's element type must exactly fill it"
        |found, [whole, part, _]| whole.element() == part.element() && covers(whole, part, found.inputs);
    element_of_input "the result must have the vector's element type"
        |found, [element, vector, _]| vector.element() == element;
    holds_element_of_input "the result must be at least as wide as the vector's element"
        |found, [result, vector, _]| vector.element_bits() <= result.bits();
    element_of_result "the value must have the vector's element type"
        |found, [vector, element, _]| vector.element() == element;
    extracts_lanes "the result must lie within the input, at a multiple of its own length"
        |found, [part, whole, _]| holds_lanes(whole, part, found.imm);
    inserts_lanes "the inserted vector must lie within the result, at a multiple of its own length"
        |found, [whole, part, _]| holds_lanes(whole, part, found.imm);
    same_element "the result and the inputs must have one element type"
        |found, [result, input, _]| result.element() == input.element();
    accumulates "the result and the start value must have the vector's element type"
        |found, [result, start, vector]| result == start && start == vector.element();
}
