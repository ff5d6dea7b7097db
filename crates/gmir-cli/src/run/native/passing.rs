//! Between the values that the user writes and reads, and those that a compiled function takes and gives.

use gmir::check::Value;
use gmir::ir::{AbiClass, AbiParam, Int, Llt, Signature};
use gmir_llvm::Triple;

pub(super) struct Passing<'a> {
    compiled: &'a Signature,
    /// What the module says of a function in LLVM's form, whose compiled signature is a list of registers.
    declared: Option<&'a Signature>,
    /// Whether a pair of integer registers must start at an even one.
    aligns_pairs: bool,
}

/// The lanes of `value` as a number of `width` bits, with zeros for poison.
fn bits_of(value: &Value, width: u32) -> Int {
    let lane_bits = value.lanes().iter().flatten().next().map_or(1, Int::width);
    let lanes = value.lanes().iter().map(|lane| lane.clone().unwrap_or_else(|| Int::zero(lane_bits)));
    joined(lanes).map_or_else(|| Int::zero(width), |bits| bits.zext_or_trunc(width))
}

fn joined(parts: impl Iterator<Item = Int>) -> Option<Int> {
    parts.reduce(|low, high| low.concat(&high))
}

fn value_of(bits: &Int, ty: Llt) -> Value {
    (0..ty.lanes()).map(|lane| Some(bits.extract(lane * ty.element_bits(), ty.element_bits()))).collect()
}

impl<'a> Passing<'a> {
    pub(super) fn new(
        compiled: &'a Signature,
        declared: Option<&'a Signature>,
        triple: Option<&str>,
    ) -> Self {
        let aligns_pairs = triple.and_then(Triple::parse).is_some_and(Triple::aligns_register_pairs);
        Self { compiled, declared, aligns_pairs }
    }

    /// For each of the `declared` values, the positions among `registers` of its parts, lowest first.
    fn assign(&self, declared: &[AbiParam], registers: &[AbiParam]) -> Vec<Vec<usize>> {
        let is_float = |&position: &usize| registers[position].class == AbiClass::Float;
        let (floats, integers): (Vec<_>, Vec<_>) = (0..registers.len()).partition(is_float);
        let (mut floats, mut taken) = (floats.into_iter(), 0usize);
        let place = |param: &AbiParam| {
            let wants_float = param.class == AbiClass::Float || param.ty.is_vector();
            if let Some(float) = wants_float.then(|| floats.next()).flatten() {
                return vec![float];
            }
            let count = param.ty.bits().div_ceil(64) as usize;
            let first = if count == 2 && self.aligns_pairs { taken.next_multiple_of(2) } else { taken };
            taken = first + count;
            integers.iter().copied().skip(first).take(count).collect()
        };
        declared.iter().map(place).collect()
    }

    /// A register that is given no argument holds zero.
    pub(super) fn arguments(&self, values: &[Value]) -> Vec<Int> {
        let params = self.compiled.params();
        let mut arguments: Vec<Int> = params.iter().map(|param| Int::zero(param.ty.bits())).collect();
        let Some(declared) = self.declared else {
            for (argument, value) in arguments.iter_mut().zip(values) {
                *argument = bits_of(value, argument.width());
            }
            return arguments;
        };
        for ((value, param), parts) in
            values.iter().zip(declared.params()).zip(self.assign(declared.params(), params))
        {
            let whole = bits_of(value, param.ty.bits());
            let width = whole.width().next_multiple_of(128);
            let whole = if param.class == AbiClass::SignExtended {
                whole.sext_or_trunc(width)
            } else {
                whole.zext_or_trunc(width)
            };
            for (offset, position) in (0..).step_by(64).zip(parts) {
                arguments[position] = whole.extract(offset, arguments[position].width());
            }
        }
        arguments
    }

    pub(super) fn results(&self, results: &[Int]) -> Vec<Value> {
        let registers = self.compiled.results();
        let as_declared = |declared: &Signature| {
            let (ty, parts) =
                (declared.results().first()?.ty, self.assign(declared.results(), registers).pop()?);
            let bits = joined(parts.iter().map(|&part| results[part].clone()))?;
            (bits.width() >= ty.bits()).then(|| vec![value_of(&bits, ty)])
        };
        let as_they_are =
            || results.iter().zip(registers).map(|(bits, param)| value_of(bits, param.ty)).collect();
        self.declared.and_then(as_declared).unwrap_or_else(as_they_are)
    }
}
