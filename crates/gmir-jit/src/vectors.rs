//! The vector operations that Cranelift has, and that gmir spells in several instructions.
//!
//! Their steps have types that no register holds, so the legalizer would do them lane by lane. Before it runs, each
//! becomes a [`Native`] instruction on whole registers.

use crate::Features;
use crate::abi::register_type;
use gmir_builder::{MachineIRBuilder, Request};
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{
    Arity, Attr, AttrKind, EntityRef, Function, Inst, IntPredicate, Llt, Opcode, OpcodeInfo, Properties, Reg,
};

/// It carries the number of a [`Native`]. A function that has given the opcode to something else goes without.
static CARRIER: OpcodeInfo = OpcodeInfo::new(Opcode::custom(u8::MAX), "CRANELIFT", "cranelift")
    .arity(Arity::Free)
    .attr(AttrKind::Imm)
    .with(Properties::STRUCTURAL);

/// How far below its root a mask is followed through logic.
const MASK_DEPTH: u32 = 4;

macro_rules! natives {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// An operation on whole registers.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Native {
            $($(#[$doc])* $name,)*
        }

        const NATIVES: &[Native] = &[$(Native::$name),*];
    };
}

natives! {
    /// Each extends the lanes of one half.
    SignedLow, SignedHigh, UnsignedLow, UnsignedHigh,
    /// Each clamps the signed lanes of two vectors to half their width.
    NarrowToSigned, NarrowToUnsigned,
    /// Each makes two doubles of the low half.
    SinglesToDoubles, SignedToDoubles, UnsignedToDoubles,
    /// Each makes the low half of two doubles, and clears the high half.
    DoublesToSingles, DoublesToSigned, DoublesToUnsigned,
    /// Each shifts all lanes by one scalar.
    ShiftLeft, ShiftRight, ShiftRightSigned,
    /// The sign of each lane as a bit.
    SignBits,
    /// Whether no lane is zero, and whether some lane is not.
    AllSet, AnySet,
    /// A vector with 64 bits in its low half.
    FromScalar,
}

pub(crate) fn is_native(function: &Function, inst: Inst) -> bool {
    std::ptr::eq(function.info(inst), &CARRIER)
}

pub(crate) fn native(function: &Function, inst: Inst) -> Option<Native> {
    NATIVES.get(function[inst].attr().imm() as usize).copied().filter(|_| is_native(function, inst))
}

pub(crate) fn are_present(function: &Function) -> bool {
    (0..function.reg_capacity()).any(|index| function.ty(Reg::new(index)).is_vector())
}

/// Puts native instructions in the place of what they can do.
pub(crate) fn select(function: &mut Function, features: Features) {
    if !features.allow(Features::SSSE3 | Features::SSE4_1)
        || function.custom_opcodes().any(|info| info.opcode == CARRIER.opcode)
    {
        return;
    }
    function.declare_opcode(&CARRIER);
    let first_new = function.inst_capacity();
    let mut maybe_dead = Vec::new();
    for inst in Vec::from_iter(function.all_insts()) {
        if let [result] = *function.results(inst)
            && let Some(value) = Selector(MachineIRBuilder::before(function, inst)).replace(inst, result)
        {
            function.replace_uses(result, value);
            maybe_dead.push(inst);
        }
    }
    maybe_dead.extend((first_new..function.inst_capacity()).map(Inst::new));
    while let Some(inst) = maybe_dead.pop() {
        if function.is_dead(inst) {
            maybe_dead.extend(function.inputs(inst).iter().filter_map(|&input| function.def(input)));
            function.erase(inst);
        }
    }
}

fn is_whole(ty: Llt) -> bool {
    ty.is_vector() && register_type(ty).is_some()
}

/// The type of a whole register with so many lanes.
fn with_lanes(lanes: u32) -> Option<Llt> {
    [V16S8, V8S16, V4S32, V2S64].into_iter().find(|ty| ty.lanes() == lanes)
}

/// One half of a whole register.
#[derive(Clone, Copy)]
struct Half {
    whole: Reg,
    is_high: bool,
}

struct Selector<'f>(MachineIRBuilder<'f>);

impl Selector<'_> {
    fn build(&mut self, native: Native, ty: Llt, inputs: &[Reg]) -> Reg {
        self.0.build(Request::new(CARRIER.opcode, &[ty], inputs).attr(Attr::Imm(native as u32)))[0]
    }

    /// The opcode that defines `value`, its attribute, and its first and last inputs.
    fn parts(&self, value: Reg) -> Option<(Opcode, Attr, Reg, Reg)> {
        let function = self.0.function();
        let (def, inputs) = function.def(value).map(|def| (def, function.inputs(def)))?;
        Some((function.opcode(def), function[def].attr(), *inputs.first()?, *inputs.last()?))
    }

    fn is_zero(&self, value: Reg) -> bool {
        self.0.function().constant(value).is_some_and(|value| value.is_zero())
    }

    fn replace(&mut self, inst: Inst, result: Reg) -> Option<Reg> {
        let ((opcode, _, first, last), ty) = (self.parts(result)?, self.0.ty(result));
        let source = self.0.ty(first);
        let is_mask = source.is_vector() && source.element() == S1;
        Some(match opcode {
            G_BITCAST if is_mask && ty.is_scalar() => {
                let signs = self
                    .compared_with_zero(first, IntPredicate::Slt)
                    .or_else(|| self.mask(first, MASK_DEPTH))?;
                let bits = self.build(Native::SignBits, S32, &[signs]);
                self.0.trunc(ty, bits)
            }
            G_VECREDUCE_AND | G_VECREDUCE_OR if is_mask && ty == S1 => {
                let lanes = self
                    .compared_with_zero(first, IntPredicate::Ne)
                    .or_else(|| self.mask(first, MASK_DEPTH))?;
                self.build(
                    if opcode == G_VECREDUCE_AND { Native::AllSet } else { Native::AnySet },
                    S1,
                    &[lanes],
                )
            }
            _ if !is_whole(ty) => return None,
            G_SEXT if is_mask => self.compared(first)?,
            G_SEXT | G_ZEXT | G_ANYEXT => {
                let Half { whole, is_high } = self.half(first)?;
                let by_sign =
                    [[Native::UnsignedLow, Native::UnsignedHigh], [Native::SignedLow, Native::SignedHigh]];
                self.build(by_sign[usize::from(opcode == G_SEXT)][usize::from(is_high)], ty, &[whole])
            }
            G_FPEXT | G_SITOFP | G_UITOFP if source == V2S32 => {
                let half = self.half(first)?;
                let low = if half.is_high { self.join([half; 2]) } else { half.whole };
                let native = match opcode {
                    G_FPEXT => Native::SinglesToDoubles,
                    G_SITOFP => Native::SignedToDoubles,
                    _ => Native::UnsignedToDoubles,
                };
                self.build(native, ty, &[low])
            }
            G_TRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U => {
                let (G_CONCAT_VECTORS, _, low, high) = self.parts(first)? else { return None };
                (source.bits() == 2 * ty.bits()).then(|| self.narrow(opcode, low, high))??
            }
            G_CONCAT_VECTORS if self.0.function().inputs(inst).len() == 2 => self.concatenate(first, last)?,
            G_SHL | G_LSHR | G_ASHR if self.0.function().constant(last).is_none() => {
                let amount = self
                    .splatted(last)
                    .filter(|&amount| matches!(self.0.ty(amount), S8 | S16 | S32 | S64))?;
                let native = match opcode {
                    G_SHL => Native::ShiftLeft,
                    G_LSHR => Native::ShiftRight,
                    _ => Native::ShiftRightSigned,
                };
                self.build(native, ty, &[first, amount])
            }
            _ => return None,
        })
    }

    fn splatted(&self, vector: Reg) -> Option<Reg> {
        let function = self.0.function();
        let lanes = function
            .inputs(function.def_if(vector, G_BUILD_VECTOR).or(function.def_if(vector, G_SPLAT_VECTOR))?);
        lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
    }

    /// The whole register whose lanes `booleans` compares with zero.
    fn compared_with_zero(&self, booleans: Reg, predicate: IntPredicate) -> Option<Reg> {
        let (opcode, attr, lanes, zero) = self.parts(booleans)?;
        ((opcode, attr) == (G_ICMP, Attr::IntPredicate(predicate))
            && self.is_zero(zero)
            && is_whole(self.0.ty(lanes)))
        .then_some(lanes)
    }

    /// The mask of a comparison of whole registers.
    fn compared(&mut self, booleans: Reg) -> Option<Reg> {
        let (opcode @ (G_ICMP | G_FCMP), attr, lhs, rhs) = self.parts(booleans)? else { return None };
        let ty = Some(self.0.ty(lhs)).filter(|&ty| is_whole(ty))?;
        Some(self.0.build(Request::new(opcode, &[ty], &[lhs, rhs]).attr(attr))[0])
    }

    /// A whole register whose lanes are all ones where `booleans` are true.
    fn mask(&mut self, booleans: Reg, depth: u32) -> Option<Reg> {
        let ty = with_lanes(self.0.ty(booleans).lanes())?;
        Some(match self.parts(booleans) {
            Some((opcode @ (G_AND | G_OR | G_XOR), _, lhs, rhs)) if depth > 0 => {
                let inputs = [self.mask(lhs, depth - 1)?, self.mask(rhs, depth - 1)?];
                self.0.build(Request::new(opcode, &[ty], &inputs))[0]
            }
            _ => self.compared(booleans).unwrap_or_else(|| self.0.sext(ty, booleans)),
        })
    }

    /// Where a vector of 64 bits can be had.
    fn half(&mut self, value: Reg) -> Option<Half> {
        let (own, function) = (self.0.ty(value), self.0.function());
        let (ty, def) = (own.with_lanes(2 * own.lanes()), function.def(value)?);
        (own.is_vector() && is_whole(ty)).then_some(())?;
        let low = |whole| Some(Half { whole, is_high: false });
        if let Some(lane) = function.constant(value).cloned() {
            return low(self.0.constant(ty, lane));
        }
        let (opcode, attr, first, last) = self.parts(value)?;
        let source = self.0.ty(first);
        match (opcode, attr) {
            (G_UNMERGE_VALUES, _) if source == ty => {
                Some(Half { whole: first, is_high: function.results(def)[1] == value })
            }
            (G_EXTRACT_SUBVECTOR, _) if source == ty => Some(Half { whole: first, is_high: attr.imm() != 0 }),
            (G_SHUFFLE_VECTOR, Attr::Mask(mask)) if source == ty => {
                let mask = &function[mask];
                if [0, own.lanes() as i32].contains(&mask[0])
                    && mask.windows(2).all(|pair| pair[1] == pair[0] + 1)
                {
                    return Some(Half { whole: first, is_high: mask[0] != 0 });
                }
                let mask = mask.repeat(2);
                low(self.0.shuffle_vector(ty, first, last, &mask))
            }
            (G_FPTRUNC, _) if source == V2S64 => low(self.build(Native::DoublesToSingles, ty, &[first])),
            (G_FPTOSI | G_FPTOSI_SAT, _) if source == V2S64 => {
                low(self.build(Native::DoublesToSigned, ty, &[first]))
            }
            (G_FPTOUI | G_FPTOUI_SAT, _) if source == V2S64 => {
                low(self.build(Native::DoublesToUnsigned, ty, &[first]))
            }
            (G_TRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U, _) => low(self.narrow(opcode, first, first)?),
            (G_BITCAST, _) if source == S64 => low(self.build(Native::FromScalar, ty, &[first])),
            (G_LOAD, _) if function.memory_operands(def)[0].ty == own => {
                // The load must stay where it is, and be done once.
                let (access, function) =
                    (function.memory_operands(def)[0].part(0, S64), self.0.function_mut());
                let b = &mut MachineIRBuilder::before(function, def);
                let bits = b.load(S64, first, access);
                let lanes = b.bitcast(own, bits);
                function.replace_uses(value, lanes);
                function.erase(def);
                low(self.build(Native::FromScalar, ty, &[bits]))
            }
            _ => None,
        }
    }

    fn join(&mut self, halves: [Half; 2]) -> Reg {
        let ty = self.0.ty(halves[0].whole);
        let count = ty.lanes() as i32 / 2;
        let lanes = |(input, half): (i32, Half)| {
            (0..count).map(move |lane| lane + count * (2 * input + i32::from(half.is_high)))
        };
        self.0.shuffle_vector(
            ty,
            halves[0].whole,
            halves[1].whole,
            &(0..).zip(halves).flat_map(lanes).collect::<Vec<_>>(),
        )
    }

    fn concatenate(&mut self, low: Reg, high: Reg) -> Option<Reg> {
        if let (
            Some((opcode @ (G_TRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U), _, first, _)),
            Some((other, _, second, _)),
        ) = (self.parts(low), self.parts(high))
            && opcode == other
            && self.0.ty(first) == self.0.ty(second)
        {
            return self.narrow(opcode, first, second);
        }
        let is_cleared = self.is_zero(high)
            && matches!(
                self.parts(low),
                Some((G_FPTRUNC | G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT, ..))
            );
        let first = self.half(low)?;
        if is_cleared {
            return Some(first.whole);
        }
        let second = if high == low { first } else { self.half(high)? };
        Some(self.join([first, second]))
    }

    /// The lanes of two whole registers in one, each brought to half its width by `opcode`.
    fn narrow(&mut self, opcode: Opcode, low: Reg, high: Reg) -> Option<Reg> {
        let source = Some(self.0.ty(low)).filter(|&ty| is_whole(ty))?;
        let ty = with_lanes(2 * source.lanes())?;
        Some(match opcode {
            G_TRUNC => {
                let [low, high] = [low, high].map(|whole| self.0.bitcast(ty, whole));
                self.0.shuffle_vector(ty, low, high, &Vec::from_iter((0..2 * ty.lanes() as i32).step_by(2)))
            }
            _ if source == V2S64 => return None,
            G_TRUNC_SSAT_S => self.build(Native::NarrowToSigned, ty, &[low, high]),
            _ => self.build(Native::NarrowToUnsigned, ty, &[low, high]),
        })
    }
}
