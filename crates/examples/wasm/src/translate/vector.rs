//! The operations on `v128`.

use super::Translator;
use gmir::FloatPredicate::{self, Oeq, Oge, Ogt, Ole, Olt, Une};
use gmir::IntPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use gmir::builder::Request;
use gmir::llt::{S1, S8, S16, S32, S64, V2S32, V2S64, V4S16, V4S32, V8S8, V8S16, V16S8};
use gmir::opcodes::*;
use gmir::{Llt, MachineIRBuilder as Builder, Opcode, Reg};
use wasmparser::MemArg;
use wasmparser::Operator::{self, *};

const LOW: usize = 0;
const HIGH: usize = 1;

/// The operators that are one instruction for each lane, each with its type.
macro_rules! lanewise {
    ($name:ident -> $what:ty { $($value:ident: $($operator:ident $ty:ident),*;)* }) => {
        fn $name(operator: &Operator<'_>) -> Option<($what, Llt)> {
            Some(match operator {
                $($($operator => ($value, $ty),)*)*
                _ => return None,
            })
        }
    };
}

lanewise!(unary -> Opcode {
    G_ABS: I8x16Abs V16S8, I16x8Abs V8S16, I32x4Abs V4S32, I64x2Abs V2S64;
    G_CTPOP: I8x16Popcnt V16S8;
    G_FABS: F32x4Abs V4S32, F64x2Abs V2S64;
    G_FNEG: F32x4Neg V4S32, F64x2Neg V2S64;
    G_FSQRT: F32x4Sqrt V4S32, F64x2Sqrt V2S64;
    G_FCEIL: F32x4Ceil V4S32, F64x2Ceil V2S64;
    G_FFLOOR: F32x4Floor V4S32, F64x2Floor V2S64;
    G_INTRINSIC_TRUNC: F32x4Trunc V4S32, F64x2Trunc V2S64;
    G_INTRINSIC_ROUNDEVEN: F32x4Nearest V4S32, F64x2Nearest V2S64;
    G_FPTOSI_SAT: I32x4TruncSatF32x4S V4S32;
    G_FPTOUI_SAT: I32x4TruncSatF32x4U V4S32;
    G_SITOFP: F32x4ConvertI32x4S V4S32;
    G_UITOFP: F32x4ConvertI32x4U V4S32;
});

lanewise!(binary -> Opcode {
    G_AND: V128And V2S64;
    G_OR: V128Or V2S64;
    G_XOR: V128Xor V2S64;
    G_ADD: I8x16Add V16S8, I16x8Add V8S16, I32x4Add V4S32, I64x2Add V2S64;
    G_SUB: I8x16Sub V16S8, I16x8Sub V8S16, I32x4Sub V4S32, I64x2Sub V2S64;
    G_MUL: I16x8Mul V8S16, I32x4Mul V4S32, I64x2Mul V2S64;
    G_SADDSAT: I8x16AddSatS V16S8, I16x8AddSatS V8S16;
    G_UADDSAT: I8x16AddSatU V16S8, I16x8AddSatU V8S16;
    G_SSUBSAT: I8x16SubSatS V16S8, I16x8SubSatS V8S16;
    G_USUBSAT: I8x16SubSatU V16S8, I16x8SubSatU V8S16;
    G_SMIN: I8x16MinS V16S8, I16x8MinS V8S16, I32x4MinS V4S32;
    G_UMIN: I8x16MinU V16S8, I16x8MinU V8S16, I32x4MinU V4S32;
    G_SMAX: I8x16MaxS V16S8, I16x8MaxS V8S16, I32x4MaxS V4S32;
    G_UMAX: I8x16MaxU V16S8, I16x8MaxU V8S16, I32x4MaxU V4S32;
    G_UAVGCEIL: I8x16AvgrU V16S8, I16x8AvgrU V8S16;
    G_SWIZZLE: I8x16Swizzle V16S8;
    G_FADD: F32x4Add V4S32, F64x2Add V2S64;
    G_FSUB: F32x4Sub V4S32, F64x2Sub V2S64;
    G_FMUL: F32x4Mul V4S32, F64x2Mul V2S64;
    G_FDIV: F32x4Div V4S32, F64x2Div V2S64;
    G_FMINIMUM: F32x4Min V4S32, F64x2Min V2S64;
    G_FMAXIMUM: F32x4Max V4S32, F64x2Max V2S64;
});

lanewise!(shift -> Opcode {
    G_SHL: I8x16Shl V16S8, I16x8Shl V8S16, I32x4Shl V4S32, I64x2Shl V2S64;
    G_LSHR: I8x16ShrU V16S8, I16x8ShrU V8S16, I32x4ShrU V4S32, I64x2ShrU V2S64;
    G_ASHR: I8x16ShrS V16S8, I16x8ShrS V8S16, I32x4ShrS V4S32, I64x2ShrS V2S64;
});

lanewise!(comparison -> IntPredicate {
    Eq: I8x16Eq V16S8, I16x8Eq V8S16, I32x4Eq V4S32, I64x2Eq V2S64;
    Ne: I8x16Ne V16S8, I16x8Ne V8S16, I32x4Ne V4S32, I64x2Ne V2S64;
    Slt: I8x16LtS V16S8, I16x8LtS V8S16, I32x4LtS V4S32, I64x2LtS V2S64;
    Sgt: I8x16GtS V16S8, I16x8GtS V8S16, I32x4GtS V4S32, I64x2GtS V2S64;
    Sle: I8x16LeS V16S8, I16x8LeS V8S16, I32x4LeS V4S32, I64x2LeS V2S64;
    Sge: I8x16GeS V16S8, I16x8GeS V8S16, I32x4GeS V4S32, I64x2GeS V2S64;
    Ult: I8x16LtU V16S8, I16x8LtU V8S16, I32x4LtU V4S32;
    Ugt: I8x16GtU V16S8, I16x8GtU V8S16, I32x4GtU V4S32;
    Ule: I8x16LeU V16S8, I16x8LeU V8S16, I32x4LeU V4S32;
    Uge: I8x16GeU V16S8, I16x8GeU V8S16, I32x4GeU V4S32;
});

lanewise!(float_comparison -> FloatPredicate {
    Oeq: F32x4Eq V4S32, F64x2Eq V2S64;
    Une: F32x4Ne V4S32, F64x2Ne V2S64;
    Olt: F32x4Lt V4S32, F64x2Lt V2S64;
    Ogt: F32x4Gt V4S32, F64x2Gt V2S64;
    Ole: F32x4Le V4S32, F64x2Le V2S64;
    Oge: F32x4Ge V4S32, F64x2Ge V2S64;
});

fn with_lanes_of(element: Llt) -> Llt {
    Llt::vector(u128::BITS / element.bits(), element)
}

/// The vector of as many bits whose lanes are half as wide.
fn narrower(ty: Llt) -> Llt {
    with_lanes_of(Llt::scalar(ty.element_bits() / 2))
}

impl<'a> Translator<'a> {
    /// The value of `operator`, which is none of the others.
    pub(super) fn compute_vector(&mut self, operator: &Operator<'_>) -> Reg {
        if let Some((opcode, ty)) = unary(operator) {
            let inputs = self.pop_vectors::<1>(ty);
            self.apply(opcode, ty, &inputs)
        } else if let Some((opcode, ty)) = binary(operator) {
            let inputs = self.pop_vectors::<2>(ty);
            self.apply(opcode, ty, &inputs)
        } else if let Some((opcode, ty)) = shift(operator) {
            let (amount, [value]) = (self.pop(), self.pop_vectors(ty));
            let amount = self.b.and(amount, ty.element_bits() - 1);
            let amounts = self.splat(ty, amount);
            self.apply(opcode, ty, &[value, amounts])
        } else if let Some((predicate, ty)) = comparison(operator) {
            self.mask(ty, |b, lhs, rhs| b.icmp(predicate, lhs, rhs))
        } else if let Some((predicate, ty)) = float_comparison(operator) {
            self.mask(ty, |b, lhs, rhs| b.fcmp(predicate, lhs, rhs))
        } else {
            self.move_lanes(operator)
                .or_else(|| self.resize_lanes(operator))
                .unwrap_or_else(|| self.combine(operator))
        }
    }

    fn move_lanes(&mut self, operator: &Operator<'_>) -> Option<Reg> {
        Some(match *operator {
            V128Const { value } => self.vector_constant(value.i128() as u128),
            V128Load { memarg } => self.load(V2S64, memarg),
            V128Load8Splat { memarg } => self.load_splat(S8, memarg),
            V128Load16Splat { memarg } => self.load_splat(S16, memarg),
            V128Load32Splat { memarg } => self.load_splat(S32, memarg),
            V128Load64Splat { memarg } => self.load_splat(S64, memarg),
            V128Load32Zero { memarg } => self.load_over_zeros(S32, memarg),
            V128Load64Zero { memarg } => self.load_over_zeros(S64, memarg),
            V128Load8Lane { memarg, lane } => self.load_lane(S8, lane, memarg),
            V128Load16Lane { memarg, lane } => self.load_lane(S16, lane, memarg),
            V128Load32Lane { memarg, lane } => self.load_lane(S32, lane, memarg),
            V128Load64Lane { memarg, lane } => self.load_lane(S64, lane, memarg),
            I8x16Splat => self.pop_splat(V16S8),
            I16x8Splat => self.pop_splat(V8S16),
            I32x4Splat | F32x4Splat => self.pop_splat(V4S32),
            I64x2Splat | F64x2Splat => self.pop_splat(V2S64),
            I8x16ExtractLaneS { lane } => self.pop_small_lane(G_SEXT, S8, lane),
            I8x16ExtractLaneU { lane } => self.pop_small_lane(G_ZEXT, S8, lane),
            I16x8ExtractLaneS { lane } => self.pop_small_lane(G_SEXT, S16, lane),
            I16x8ExtractLaneU { lane } => self.pop_small_lane(G_ZEXT, S16, lane),
            I32x4ExtractLane { lane } | F32x4ExtractLane { lane } => self.pop_lane(S32, lane),
            I64x2ExtractLane { lane } | F64x2ExtractLane { lane } => self.pop_lane(S64, lane),
            I8x16ReplaceLane { lane } => self.replace_lane(S8, lane),
            I16x8ReplaceLane { lane } => self.replace_lane(S16, lane),
            I32x4ReplaceLane { lane } | F32x4ReplaceLane { lane } => self.replace_lane(S32, lane),
            I64x2ReplaceLane { lane } | F64x2ReplaceLane { lane } => self.replace_lane(S64, lane),
            I8x16Shuffle { lanes } => {
                let [first, second] = self.pop_vectors(V16S8);
                self.b.shuffle_vector(V16S8, first, second, &lanes.map(i32::from))
            }
            _ => return None,
        })
    }

    fn resize_lanes(&mut self, operator: &Operator<'_>) -> Option<Reg> {
        Some(match *operator {
            V128Load8x8S { memarg } => self.load_extended(G_SEXT, V8S8, memarg),
            V128Load8x8U { memarg } => self.load_extended(G_ZEXT, V8S8, memarg),
            V128Load16x4S { memarg } => self.load_extended(G_SEXT, V4S16, memarg),
            V128Load16x4U { memarg } => self.load_extended(G_ZEXT, V4S16, memarg),
            V128Load32x2S { memarg } => self.load_extended(G_SEXT, V2S32, memarg),
            V128Load32x2U { memarg } => self.load_extended(G_ZEXT, V2S32, memarg),
            I16x8ExtendLowI8x16S => self.pop_extended(G_SEXT, V8S16, LOW),
            I16x8ExtendLowI8x16U => self.pop_extended(G_ZEXT, V8S16, LOW),
            I16x8ExtendHighI8x16S => self.pop_extended(G_SEXT, V8S16, HIGH),
            I16x8ExtendHighI8x16U => self.pop_extended(G_ZEXT, V8S16, HIGH),
            I32x4ExtendLowI16x8S => self.pop_extended(G_SEXT, V4S32, LOW),
            I32x4ExtendLowI16x8U => self.pop_extended(G_ZEXT, V4S32, LOW),
            I32x4ExtendHighI16x8S => self.pop_extended(G_SEXT, V4S32, HIGH),
            I32x4ExtendHighI16x8U => self.pop_extended(G_ZEXT, V4S32, HIGH),
            I64x2ExtendLowI32x4S => self.pop_extended(G_SEXT, V2S64, LOW),
            I64x2ExtendLowI32x4U => self.pop_extended(G_ZEXT, V2S64, LOW),
            I64x2ExtendHighI32x4S => self.pop_extended(G_SEXT, V2S64, HIGH),
            I64x2ExtendHighI32x4U => self.pop_extended(G_ZEXT, V2S64, HIGH),
            I16x8ExtMulLowI8x16S => self.multiply_extended(G_SEXT, V8S16, LOW),
            I16x8ExtMulLowI8x16U => self.multiply_extended(G_ZEXT, V8S16, LOW),
            I16x8ExtMulHighI8x16S => self.multiply_extended(G_SEXT, V8S16, HIGH),
            I16x8ExtMulHighI8x16U => self.multiply_extended(G_ZEXT, V8S16, HIGH),
            I32x4ExtMulLowI16x8S => self.multiply_extended(G_SEXT, V4S32, LOW),
            I32x4ExtMulLowI16x8U => self.multiply_extended(G_ZEXT, V4S32, LOW),
            I32x4ExtMulHighI16x8S => self.multiply_extended(G_SEXT, V4S32, HIGH),
            I32x4ExtMulHighI16x8U => self.multiply_extended(G_ZEXT, V4S32, HIGH),
            I64x2ExtMulLowI32x4S => self.multiply_extended(G_SEXT, V2S64, LOW),
            I64x2ExtMulLowI32x4U => self.multiply_extended(G_ZEXT, V2S64, LOW),
            I64x2ExtMulHighI32x4S => self.multiply_extended(G_SEXT, V2S64, HIGH),
            I64x2ExtMulHighI32x4U => self.multiply_extended(G_ZEXT, V2S64, HIGH),
            F64x2ConvertLowI32x4S => self.pop_extended(G_SITOFP, V2S64, LOW),
            F64x2ConvertLowI32x4U => self.pop_extended(G_UITOFP, V2S64, LOW),
            F64x2PromoteLowF32x4 => self.pop_extended(G_FPEXT, V2S64, LOW),
            I32x4TruncSatF64x2SZero => self.shorten_doubles(G_FPTOSI_SAT),
            I32x4TruncSatF64x2UZero => self.shorten_doubles(G_FPTOUI_SAT),
            F32x4DemoteF64x2Zero => self.shorten_doubles(G_FPTRUNC),
            I8x16NarrowI16x8S => self.pop_narrowed(G_TRUNC_SSAT_S, V8S16),
            I8x16NarrowI16x8U => self.pop_narrowed(G_TRUNC_SSAT_U, V8S16),
            I16x8NarrowI32x4S => self.pop_narrowed(G_TRUNC_SSAT_S, V4S32),
            I16x8NarrowI32x4U => self.pop_narrowed(G_TRUNC_SSAT_U, V4S32),
            I16x8ExtAddPairwiseI8x16S => self.add_pairs(G_ASHR, V8S16),
            I16x8ExtAddPairwiseI8x16U => self.add_pairs(G_LSHR, V8S16),
            I32x4ExtAddPairwiseI16x8S => self.add_pairs(G_ASHR, V4S32),
            I32x4ExtAddPairwiseI16x8U => self.add_pairs(G_LSHR, V4S32),
            I32x4DotI16x8S => {
                let [lhs, rhs] = [(); 2].map(|()| self.pop_pairs(G_ASHR, V4S32));
                let [even, odd] = [0, 1].map(|which| self.b.mul(lhs[which], rhs[which]));
                self.b.add(even, odd)
            }
            I16x8Q15MulrSatS => {
                let factors = self.pop_vectors::<2>(V8S16);
                let halves = [LOW, HIGH].map(|half| {
                    self.stack.extend(factors);
                    let product = self.multiply_extended(G_SEXT, V4S32, half);
                    let rounded = self.b.add(product, 1 << 14);
                    self.b.ashr(rounded, 15)
                });
                self.stack.extend(halves);
                self.pop_narrowed(G_TRUNC_SSAT_S, V4S32)
            }
            _ => return None,
        })
    }

    fn combine(&mut self, operator: &Operator<'_>) -> Reg {
        match operator {
            V128Not => self.with_vector(V2S64, Builder::not),
            V128AndNot => {
                let (kept, value) = (self.with_vector(V2S64, Builder::not), self.pop());
                self.b.and(value, kept)
            }
            V128Bitselect => {
                let [if_set, if_clear, mask] = self.pop_many();
                let inverse = self.b.not(mask);
                let (ones, zeros) = (self.b.and(if_set, mask), self.b.and(if_clear, inverse));
                self.b.or(ones, zeros)
            }
            I8x16Neg => self.with_vector(V16S8, Builder::neg),
            I16x8Neg => self.with_vector(V8S16, Builder::neg),
            I32x4Neg => self.with_vector(V4S32, Builder::neg),
            I64x2Neg => self.with_vector(V2S64, Builder::neg),
            V128AnyTrue => self.test_lanes(G_VECREDUCE_OR, V16S8),
            I8x16AllTrue => self.test_lanes(G_VECREDUCE_AND, V16S8),
            I16x8AllTrue => self.test_lanes(G_VECREDUCE_AND, V8S16),
            I32x4AllTrue => self.test_lanes(G_VECREDUCE_AND, V4S32),
            I64x2AllTrue => self.test_lanes(G_VECREDUCE_AND, V2S64),
            I8x16Bitmask => self.sign_bits(V16S8),
            I16x8Bitmask => self.sign_bits(V8S16),
            I32x4Bitmask => self.sign_bits(V4S32),
            I64x2Bitmask => self.sign_bits(V2S64),
            F32x4PMin => self.prefer_second(Olt, V4S32),
            F32x4PMax => self.prefer_second(Ogt, V4S32),
            F64x2PMin => self.prefer_second(Olt, V2S64),
            F64x2PMax => self.prefer_second(Ogt, V2S64),
            _ => unreachable!("{operator:?} is not in WebAssembly 2.0"),
        }
    }

    fn apply(&mut self, opcode: Opcode, ty: Llt, inputs: &[Reg]) -> Reg {
        self.b.build(Request::new(opcode, &[ty], inputs))[0]
    }

    /// The top values with the lanes of `ty`, deepest first.
    fn pop_vectors<const N: usize>(&mut self, ty: Llt) -> [Reg; N] {
        let mut values = [(); N].map(|()| self.pop_as_it_is());
        values.reverse();
        values.map(|value| if self.b.ty(value) == ty { value } else { self.b.bitcast(ty, value) })
    }

    fn with_vector(&mut self, ty: Llt, build: impl FnOnce(&mut Builder<'a>, Reg) -> Reg) -> Reg {
        let [value] = self.pop_vectors(ty);
        build(&mut self.b, value)
    }

    pub(super) fn vector_constant(&mut self, bits: u128) -> Reg {
        self.b.build_vector(V2S64, [bits as u64, (bits >> 64) as u64])
    }

    fn mask(&mut self, ty: Llt, compare: impl FnOnce(&mut Builder<'a>, Reg, Reg) -> Reg) -> Reg {
        let [lhs, rhs] = self.pop_vectors(ty);
        let booleans = compare(&mut self.b, lhs, rhs);
        self.b.sext(ty, booleans)
    }

    fn splat(&mut self, ty: Llt, value: Reg) -> Reg {
        let lane = self.b.zext_or_trunc(ty.element(), value);
        self.b.build_vector(ty, vec![lane; ty.lanes() as usize])
    }

    fn pop_splat(&mut self, ty: Llt) -> Reg {
        let value = self.pop();
        self.splat(ty, value)
    }

    fn load_splat(&mut self, element: Llt, memarg: MemArg) -> Reg {
        let value = self.load(element, memarg);
        self.splat(with_lanes_of(element), value)
    }

    fn load_over_zeros(&mut self, element: Llt, memarg: MemArg) -> Reg {
        let (value, zeros) = (self.load(element, memarg), self.b.constant(with_lanes_of(element), 0));
        self.b.insert_vector_elt(zeros, value, 0)
    }

    fn load_lane(&mut self, element: Llt, lane: u8, memarg: MemArg) -> Reg {
        let ([vector], value) = (self.pop_vectors(with_lanes_of(element)), self.load(element, memarg));
        self.b.insert_vector_elt(vector, value, lane)
    }

    fn load_extended(&mut self, extension: Opcode, stored: Llt, memarg: MemArg) -> Reg {
        let half = self.load(stored, memarg);
        self.apply(extension, with_lanes_of(Llt::scalar(2 * stored.element_bits())), &[half])
    }

    pub(super) fn pop_lane(&mut self, element: Llt, lane: u8) -> Reg {
        self.with_vector(with_lanes_of(element), |b, vector| b.extract_vector_elt(element, vector, lane))
    }

    fn pop_small_lane(&mut self, extension: Opcode, element: Llt, lane: u8) -> Reg {
        let value = self.pop_lane(element, lane);
        self.apply(extension, S32, &[value])
    }

    fn replace_lane(&mut self, element: Llt, lane: u8) -> Reg {
        let (value, [vector]) = (self.pop(), self.pop_vectors(with_lanes_of(element)));
        let value = self.b.zext_or_trunc(element, value);
        self.b.insert_vector_elt(vector, value, lane)
    }

    /// One half of the top value, with its lanes made those of `ty`.
    fn pop_extended(&mut self, extension: Opcode, ty: Llt, half: usize) -> Reg {
        let [whole] = self.pop_vectors(narrower(ty));
        let half = self.b.unmerge_values(narrower(ty).with_lanes(ty.lanes()), whole)[half];
        self.apply(extension, ty, &[half])
    }

    fn multiply_extended(&mut self, extension: Opcode, ty: Llt, half: usize) -> Reg {
        let [rhs, lhs] = [(); 2].map(|()| self.pop_extended(extension, ty, half));
        self.b.mul(lhs, rhs)
    }

    fn shorten_doubles(&mut self, conversion: Opcode) -> Reg {
        let doubles = self.pop_vectors::<1>(V2S64);
        let halves = [self.apply(conversion, V2S32, &doubles), self.b.constant(V2S32, 0)];
        self.b.concat_vectors(V4S32, halves)
    }

    fn pop_narrowed(&mut self, truncation: Opcode, wide: Llt) -> Reg {
        let halves = self.pop_vectors::<2>(wide);
        let whole = self.b.concat_vectors(wide.with_lanes(2 * wide.lanes()), halves);
        self.apply(truncation, narrower(wide), &[whole])
    }

    /// The even and the odd lanes of the top value, which `shift` extends to those of `ty`.
    fn pop_pairs(&mut self, shift: Opcode, ty: Llt) -> [Reg; 2] {
        let ([pairs], amount) = (self.pop_vectors(ty), self.b.constant(ty, ty.element_bits() / 2));
        [self.b.shl(pairs, amount), pairs].map(|high| self.apply(shift, ty, &[high, amount]))
    }

    fn add_pairs(&mut self, shift: Opcode, ty: Llt) -> Reg {
        let [even, odd] = self.pop_pairs(shift, ty);
        self.b.add(even, odd)
    }

    fn test_lanes(&mut self, reduction: Opcode, ty: Llt) -> Reg {
        let are_set = self.with_vector(ty, |b, lanes| b.icmp(Ne, lanes, 0));
        self.apply(reduction, S1, &[are_set])
    }

    fn sign_bits(&mut self, ty: Llt) -> Reg {
        let signs = self.with_vector(ty, |b, lanes| b.icmp(Slt, lanes, 0));
        let bits = self.b.bitcast(Llt::scalar(ty.lanes()), signs);
        self.b.zext(S32, bits)
    }

    fn prefer_second(&mut self, predicate: FloatPredicate, ty: Llt) -> Reg {
        let [first, second] = self.pop_vectors(ty);
        let is_preferred = self.b.fcmp(predicate, second, first);
        self.b.select(ty, is_preferred, second, first)
    }
}
