//! Arguments to test with: all of them where they are few, and else those most likely to show a fault.

use super::BUFFER_SIZE;
use super::{Effort, Pair};
use crate::Value;
use crate::concrete::random;
use fastrand::Rng;
use gmir_ir::domain::{FloatFormat, FloatOp, Rounding};
use gmir_ir::meaning::Attribute;
use gmir_ir::{Int, Llt, TypeClass};

/// Zero, one, minus one, the signed extremes and poison.
const EDGES: u64 = 6;

pub(super) struct Inputs {
    types: Vec<Llt>,
    /// The constants of both functions, and the widths that they compute at.
    constants: Vec<Int>,
    widths: Vec<u32>,
    float_widths: Vec<u32>,
    /// The first inputs go through every value, or every combination of edges.
    enumerated: u64,
    /// The last inputs each have one of these as one argument.
    landmarks: Vec<(usize, Int)>,
    pub(super) count: u64,
    pub(super) is_exhaustive: bool,
    rng: Rng,
    /// Where the buffers start, if every pointer must be one, and the first overlap no other.
    buffers: Option<u64>,
}

impl Inputs {
    pub(super) fn new(pair: &Pair, effort: Effort, generated: Option<u64>) -> Self {
        let types: Vec<_> = pair.interface.params.iter().map(|param| param.ty).collect();
        let (mut constants, mut widths, mut float_widths) = (Vec::new(), Vec::new(), Vec::new());
        for code in [pair.before, pair.after] {
            for step in &code.steps {
                match step.attribute {
                    Attribute::Int(value) => constants.push(value.clone()),
                    Attribute::Imm(bits) => widths.push(bits.max(1)),
                    _ => {}
                }
                widths.extend(step.result_types.iter().map(|ty| ty.element_bits()).filter(|&bits| bits > 0));
                let types = step.inst.map(|inst| code.function.types(inst)).unwrap_or_default();
                let floats =
                    types.iter().zip(step.info.classes).filter(|(_, class)| **class == TypeClass::Float);
                float_widths.extend(floats.map(|(ty, _)| ty.element_bits()));
            }
        }
        for list in [&mut widths, &mut float_widths] {
            list.sort_unstable();
            list.dedup();
        }
        let combinations = |of_lane: fn(u32) -> Option<u64>| {
            let of_type = |ty: &Llt| of_lane(ty.element_bits())?.checked_pow(ty.lanes());
            types.iter().try_fold(1u64, |product, ty| product.checked_mul(of_type(ty)?))
        };
        let all = combinations(|bits| Some(1u64.checked_shl(bits)? + 1));
        let all = all.filter(|&all| generated.is_none() && all <= effort.exhaustive_up_to.into());
        let edges = combinations(|_| Some(EDGES))
            .filter(|&edges| generated.is_none() && edges <= effort.samples.into())
            .unwrap_or(0);
        Self {
            enumerated: all.unwrap_or(edges),
            count: all.unwrap_or(u64::from(effort.samples).max(edges + edges / 2)),
            landmarks: Vec::new(),
            is_exhaustive: all.is_some(),
            rng: Rng::with_seed(generated.unwrap_or(0)),
            buffers: generated
                .map(|_| 1 << (pair.before.function.data_model().pointer_bits.clamp(1, 64) - 1)),
            types,
            constants,
            widths,
            float_widths,
        }
    }

    pub(super) fn with_buffers_at(self, address: u64) -> Self {
        Self { buffers: Some(address), ..self }
    }

    /// Adds the values at which an argument that is compared with a constant, perhaps after adding another, or that is
    /// extended, is at an edge.
    pub(super) fn with_landmarks(mut self) -> Self {
        const MAX_LANDMARKS: usize = 64;
        for (position, ty) in
            self.types.iter().enumerate().filter(|(_, ty)| ty.is_scalar() && !self.is_exhaustive)
        {
            let width = ty.bits();
            let ends = [Int::zero(width), Int::signed_min(width)];
            let points: Vec<_> = ends
                .into_iter()
                .chain(self.constants.iter().take(4).map(|value| value.sext_or_trunc(width)))
                .collect();
            let differences = points.iter().flat_map(|origin| points.iter().map(move |point| point - origin));
            for landmark in
                differences.flat_map(|point| [&point - 1, &point + 1, point]).map(|value| (position, value))
            {
                self.landmarks.extend((!self.landmarks.contains(&landmark)).then_some(landmark));
            }
            self.landmarks.truncate((position + 1) * MAX_LANDMARKS / self.types.len().min(2));
        }
        self.count += self.landmarks.len() as u64;
        self
    }

    /// Makes `arguments` the input `index`. An exhaustive list starts again when it runs out.
    pub(super) fn fill(&mut self, index: u64, arguments: &mut Vec<Value>) {
        arguments.clear();
        let mut rest = index;
        // Some inputs are all small whole floats, on which arithmetic is exact.
        let is_plain = !self.float_widths.is_empty() && self.rng.u8(..4) == 0;
        for position in 0..self.types.len() {
            let (ty, width) = (self.types[position], self.types[position].element_bits());
            let mut digit = |base: u64| {
                let digit = rest % base;
                rest /= base;
                digit
            };
            let value = if self.is_exhaustive {
                let lanes = (0..ty.lanes()).map(|_| digit((1 << width) + 1));
                lanes.map(|lane| (lane >> width == 0).then(|| Int::new(width, lane.into()))).collect()
            } else if index < self.enumerated {
                (0..ty.lanes()).map(|_| edge(width, digit(EDGES))).collect()
            } else if is_plain && self.float_widths.contains(&width) && !ty.is_pointer() {
                (0..ty.lanes()).map(|_| Some(float(width, self.rng.i8(-7..8).into()))).collect()
            } else {
                self.sample(ty, arguments)
            };
            arguments.push(value);
        }
        if let Some((position, value)) =
            self.count.checked_sub(index + 1).and_then(|rest| self.landmarks.get(rest as usize))
        {
            arguments[*position] = value.clone().into();
        }
    }

    fn sample(&mut self, ty: Llt, earlier: &[Value]) -> Value {
        let width = ty.element_bits();
        if let Some(start) = self.buffers.filter(|_| ty.is_pointer()) {
            let is_first = !self.types[..earlier.len()].iter().any(|ty| ty.is_pointer());
            let offset = if is_first { 0 } else { i128::from(BUFFER_SIZE) + 16 * self.rng.i128(0..2) };
            return (Int::from_u128(width, start.into()) + offset).into();
        } else if ty.is_pointer() {
            return self.pointer(width).into();
        }
        let peer = self.rng.choice(earlier).filter(|peer| peer.fits(ty) && self.rng.u8(..4) == 0);
        if let Some(peer) = peer {
            let related = |lane: &Option<Int>| Some(self.near(lane.as_ref()?));
            return peer.lanes().iter().map(related).collect();
        }
        // One poison lane among many would make most results poison.
        let poison_odds = 8 * ty.lanes() * self.types.len().max(2) as u32;
        (0..ty.lanes()).map(|_| (self.rng.u32(..poison_odds) != 0).then(|| self.lane(width))).collect()
    }

    /// An address in one of a few buffers, so that pointers often overlap. Most are well aligned.
    fn pointer(&mut self, width: u32) -> Int {
        let buffer =
            Int::signed_min(width) + Int::new(width, self.rng.i128(..).rem_euclid(2)).shl(width / 2 + 4);
        match self.rng.u8(..16) {
            0 => self.integer(width),
            1..=5 => buffer + (self.rng.i128(0..16) << self.rng.u32(..4)),
            6..=8 => buffer + 16 * self.rng.i128(-2..4),
            _ => buffer,
        }
    }

    fn lane(&mut self, width: u32) -> Int {
        let format = self.rng.choice(&self.float_widths).and_then(|&bits| FloatFormat::of_width(bits));
        if let Some(format) =
            format.filter(|format| format.fraction_bits + 2 < width && self.rng.u8(..4) == 0)
        {
            return self.almost_tied(width, format);
        }
        if self.float_widths.contains(&width) && self.rng.u8(..4) != 0 {
            return self.float(width);
        }
        // A register often carries something narrower.
        let narrower =
            self.rng.choice(&self.widths).copied().filter(|&inner| inner < width && self.rng.u8(..3) == 0);
        let Some(inner) = narrower else { return self.integer(width) };
        let low = self.lane(inner);
        match self.rng.u8(..3) {
            0 => low.zext_or_trunc(width),
            1 => low.sext_or_trunc(width),
            _ => low.concat(&self.integer(width - inner)),
        }
    }

    /// An integer or a wider float that lies at or beside a tie of `format`, where rounding twice shows.
    fn almost_tied(&mut self, width: u32, format: FloatFormat) -> Int {
        let own = FloatFormat::of_width(width).filter(|own| {
            own.fraction_bits > format.fraction_bits && self.float_widths.contains(&width) && self.rng.bool()
        });
        let (leading, top) = match own {
            Some(own) => (Int::new(width, own.bias().into()).shl(own.fraction_bits), own.fraction_bits),
            None => {
                let top = self
                    .rng
                    .u32(format.fraction_bits + 1..width)
                    .max(width.saturating_sub(self.rng.u32(1..16)));
                (Int::one_bit(width, top), top)
            }
        };
        let half_step = top - format.fraction_bits - 1;
        leading + Int::new(width, [1, 3][self.rng.usize(..2)]).shl(half_step) + self.rng.i128(-1..2)
    }

    fn near(&mut self, value: &Int) -> Int {
        match self.rng.u8(..8) {
            0 => value + 1,
            1 => value - 1,
            2 => -value,
            3 => !value,
            4 => value ^ Int::one_bit(value.width(), self.rng.u32(..value.width())),
            _ => value.clone(),
        }
    }

    fn integer(&mut self, width: u32) -> Int {
        let base = match self.rng.u8(..11) {
            0 | 1 => edge(width, self.rng.u64(..EDGES - 1)),
            2 | 3 => self.rng.choice(&self.constants).map(|constant| constant.sext_or_trunc(width)),
            4 => self.rng.choice(&self.widths).map(|&bits| Int::new(width, self.rng.u32(..=bits).into())),
            5 => return Int::new(width, self.rng.i128(0..8)),
            6 => Some(Int::one_bit(width, self.rng.u32(..width))),
            7 => Some(random(&mut self.rng, width).lshr(self.rng.u32(..width))),
            8 => Some(random(&mut self.rng, width).shl(self.rng.u32(..width))),

            _ => None,
        };
        match base {
            Some(base) => self.near(&base),
            None => random(&mut self.rng, width),
        }
    }

    fn float(&mut self, width: u32) -> Int {
        let Some(format) = FloatFormat::of_width(width) else { return self.integer(width) };
        let power = |exponent: u32| Int::new(width, exponent.into()).shl(format.fraction_bits);
        let fraction = random(&mut self.rng, width) & Int::low_bits(width, format.fraction_bits);
        let magnitude = match self.rng.u8(..14) {
            0 | 1 => Int::zero(width),
            2 => format.infinity(),
            3 => format.default_nan(),
            4 => format.infinity() | fraction,
            5 => [Int::one(width), fraction, power(1), format.infinity() - 1][self.rng.usize(..4)].clone(),
            6 | 7 => float(width, f64::from(self.rng.u8(..20)) / 2.0),
            // The ends of an integer type's range, and where floats stop having a fraction.
            8 | 9 => {
                let bits = self.rng.choice(&self.widths).copied().filter(|_| self.rng.bool());
                let exponent = bits.unwrap_or(format.fraction_bits + 1) - self.rng.u32(..2);
                power(format.bias() + exponent.min(format.bias())) + self.rng.i128(-1..2)
            }
            10 => float(width, 0.5) + self.rng.i128(-1..2),
            _ => power(format.bias() - 6 + self.rng.u32(..20)) | fraction,
        };
        if self.rng.bool() { magnitude | Int::signed_min(width) } else { magnitude }
    }
}

fn edge(width: u32, index: u64) -> Option<Int> {
    let edges = [Int::zero, Int::one, Int::all_ones, Int::signed_min, Int::signed_max];
    edges.get(index as usize).map(|edge| edge(width))
}

fn float(width: u32, value: f64) -> Int {
    let double = Int::new(64, value.to_bits().into());
    let converted = FloatOp::Convert(Rounding::NearestEven).evaluate(width, &|_| &double);
    converted.map_or_else(|| Int::zero(width), |converted| converted.bits)
}
