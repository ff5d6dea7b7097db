//! Known bits and sign bits of each opcode's result.

use super::cache::{Context, Fact, Query};
use super::{FixedInt, Known};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, BooleanContent, Flags, Function, Inst, Llt, Opcode, Reg, StackSlotKind, TypeClass};

/// What holds of every lane that is not poison. It does not rest on flags, which merging may drop.
#[derive(Clone)]
pub(crate) struct BitFacts<I> {
    pub(crate) known: Known<I>,
    pub(crate) sign_bits: u32,
}

impl<I: FixedInt> From<Known<I>> for BitFacts<I> {
    #[inline]
    fn from(known: Known<I>) -> Self {
        Self { sign_bits: known.sign_bits(), known }
    }
}

impl<I: FixedInt> BitFacts<I> {
    #[inline]
    pub(super) fn convert<J>(&self, convert: impl Fn(&I) -> J) -> BitFacts<J> {
        BitFacts { known: self.known.rearrange(convert), sign_bits: self.sign_bits }
    }

    #[inline]
    fn new(known: Known<I>, sign_bits: u32) -> Self {
        Self { sign_bits: known.sign_bits().max(sign_bits).min(known.width()), known }
    }

    fn either(&self, other: &Self) -> Self {
        Self { known: self.known.either(&other.known), sign_bits: self.sign_bits.min(other.sign_bits) }
    }

    fn sext_or_trunc(&self, width: u32) -> Self {
        let sign_bits = (self.sign_bits + width).saturating_sub(self.known.width());
        Self::new(self.known.rearrange(|bits| bits.sext_or_trunc(width)), sign_bits)
    }
}

impl<I: FixedInt> Fact for BitFacts<I> {
    #[inline]
    fn unknown(ty: Llt) -> Self {
        Self { known: Known::unknown(ty.element_bits().max(1)), sign_bits: 1 }
    }

    #[inline(always)]
    fn evident(function: &Function, reg: Reg) -> Option<Self> {
        match function.def_opcode(reg) {
            G_CONSTANT => Some(Known::constant(&I::from_int(function.constant(reg)?)).into()),
            G_LOAD | G_PARAMS | G_CALL | COPY_FROM_PHYSICAL => Some(Self::unknown(function.ty(reg))),
            _ => None,
        }
    }

    #[inline(always)]
    fn compute(query: &mut Query<'_, Self>, def: Inst, reg: Reg) -> Self {
        let Context { function, dominators, analyses } = query.context;
        let (ty, inputs, attr) = (function.ty(reg), function.inputs(def), function[def].attr());
        let width = ty.element_bits();
        let facts = match function.opcode(def) {
            G_FCONSTANT => {
                function.float_constant(reg).map(|value| Known::constant(&I::from_int(value)).into())
            }
            _ if inputs.iter().take(2).any(|&input| function.ty(input).element_bits() > I::MAX_BITS) => {
                Some(analyses.wide_bits(query.context, reg).convert(I::from_int))
            }
            COPY => Some(query.of(inputs[0])),
            G_FREEZE => analyses.is_frozen(function, dominators, inputs[0]).then(|| query.of(inputs[0])),
            G_PHI => query.is_acyclic(def).then(|| any_of(query, inputs)),
            // This flag makes a select less certain, since it frees the sign of a zero.
            G_SELECT if function[def].flags().contains(Flags::NSZ) => None,
            G_SELECT => Some(any_of(query, &inputs[1..])),
            G_SPLAT_VECTOR => Some(query.of(inputs[0]).sext_or_trunc(width)),
            G_BUILD_VECTOR | G_CONCAT_VECTORS => Some(any_of(query, inputs)),
            G_INSERT_VECTOR_ELT | G_INSERT_SUBVECTOR => Some(any_of(query, &inputs[..2])),
            G_EXTRACT_VECTOR_ELT | G_EXTRACT_SUBVECTOR => Some(query.of(inputs[0])),
            G_SHUFFLE_VECTOR => {
                let is_defined =
                    matches!(attr, Attr::Mask(mask) if function[mask].iter().all(|&lane| lane >= 0));
                is_defined.then(|| any_of(query, inputs))
            }
            G_ZEXTLOAD | G_SEXTLOAD => extending_load(function, def, ty),
            G_FRAME_INDEX => match attr {
                Attr::StackSlot(slot) if function[slot].kind == StackSlotKind::Local => {
                    Some(aligned(width, function[slot].align).into())
                }
                _ => None,
            },
            G_UNMERGE_VALUES => unmerged(query, def, reg),
            G_ZEXT | G_INTTOPTR | G_PTRTOINT => Some(query.of(inputs[0]).known.zext_or_trunc(width).into()),
            G_SEXT | G_TRUNC => Some(query.of(inputs[0]).sext_or_trunc(width)),
            opcode @ (G_AND | G_OR | G_XOR | G_ADD | G_SUB | G_PTR_ADD | G_SHL | G_LSHR | G_ASHR) => {
                let (lhs, rhs) = (query.of(inputs[0]), query.of(inputs[1]));
                binary(opcode, &lhs, &rhs)
            }
            _ if is_boolean(function, def, reg) => Some(match function.data_model().booleans(ty) {
                BooleanContent::ZeroOrOne => Known::at_most(&I::low_bits(width, 1)).into(),
                BooleanContent::ZeroOrAllOnes => Self::new(Known::unknown(width), width),
            }),
            _ => conversion(query, def, width).or_else(|| arithmetic(query, def, width)),
        };
        facts.unwrap_or_else(|| Self::unknown(ty))
    }
}

fn any_of<I: FixedInt>(query: &mut Query<'_, BitFacts<I>>, regs: &[Reg]) -> BitFacts<I> {
    let mut facts = query.of(regs[0]);
    for &reg in &regs[1..] {
        if facts.sign_bits == 1 && facts.known.is_unknown() {
            break;
        }
        facts = facts.either(&query.of(reg));
    }
    facts
}

fn is_boolean(function: &Function, def: Inst, reg: Reg) -> bool {
    let (info, position) = (function.info(def), usize::from(function.results(def)[0] != reg));
    let class = info.result_type_index(position).and_then(|index| info.classes.get(index));
    class == Some(&TypeClass::Bool) && info.opcode.info().is_some()
}

fn aligned<I: FixedInt>(width: u32, bytes: u64) -> Known<I> {
    Known::from_zeros(I::low_bits(width, bytes.max(1).trailing_zeros().min(width)))
}

fn extending_load<I: FixedInt>(function: &Function, load: Inst, ty: Llt) -> Option<BitFacts<I>> {
    let loaded = function.memory_operands(load).first().filter(|access| access.ty.lanes() == ty.lanes())?;
    let (narrow, width) = (BitFacts::<I>::unknown(loaded.ty), ty.element_bits());
    let is_signed = function.opcode(load) == G_SEXTLOAD;
    Some(if is_signed { narrow.sext_or_trunc(width) } else { narrow.known.zext_or_trunc(width).into() })
}

fn unmerged<I: FixedInt>(query: &mut Query<'_, BitFacts<I>>, def: Inst, reg: Reg) -> Option<BitFacts<I>> {
    let function = query.context.function;
    let (whole, part) = (function.inputs(def)[0], function.ty(reg));
    if function.ty(whole).is_vector() {
        return (function.ty(whole).element() == part.element()).then(|| query.of(whole));
    }
    let offset = function.results(def).iter().position(|&result| result == reg)? as u32 * part.bits();
    Some(query.of(whole).known.rearrange(|bits| bits.lshr(offset).zext_or_trunc(part.bits())).into())
}

#[inline(never)]
fn conversion<I: FixedInt>(query: &mut Query<'_, BitFacts<I>>, def: Inst, width: u32) -> Option<BitFacts<I>> {
    let function = query.context.function;
    let (inputs, imm) = (function.inputs(def), function[def].attr().imm());
    let mut input = || query.of(inputs[0]);
    Some(match function.opcode(def) {
        G_ANYEXT => input().known.rearrange(|bits| bits.zext_or_trunc(width)).into(),
        G_SEXT_INREG | G_ASSERT_SEXT => input().sext_or_trunc(imm).sext_or_trunc(width),
        G_ASSERT_ZEXT => input().known.cleared(&I::high_bits(width, width - imm)).into(),
        G_ASSERT_ALIGN => input().known.cleared(aligned::<I>(width, imm.into()).zeros()).into(),
        G_BSWAP => input().known.rearrange(|bits| bits.reverse(8)).into(),
        G_BITREVERSE => input().known.rearrange(|bits| bits.reverse(1)).into(),
        opcode @ (G_ROTL | G_ROTR) => {
            let amount =
                Some(function.constant(inputs[1])?.saturating_u32()).filter(|&amount| amount < width)?;
            let left = if opcode == G_ROTL { amount } else { width - amount };
            input().known.rearrange(|bits| bits.shl(left).or(&bits.lshr(width - left))).into()
        }
        // The most negative value of so many sign bits has a magnitude with one fewer.
        G_ABS => Known::from_zeros(I::high_bits(width, input().sign_bits - 1)).into(),
        G_MERGE_VALUES => {
            let mut parts = inputs.iter().map(|&part| query.of(part).known);
            let first = parts.next()?;
            parts.fold(first, |low, high| low.concat(&high)).into()
        }
        _ => return None,
    })
}

#[inline(always)]
fn binary<I: FixedInt>(opcode: Opcode, lhs: &BitFacts<I>, rhs: &BitFacts<I>) -> Option<BitFacts<I>> {
    let (a, b, sign_bits) = (&lhs.known, &rhs.known, lhs.sign_bits.min(rhs.sign_bits));
    let (known, sign_bits) = match opcode {
        G_SHL | G_LSHR | G_ASHR => return shift(opcode, lhs, b),
        G_AND => (a.and(b), sign_bits),
        G_OR => (a.or(b), sign_bits),
        G_XOR => (a.xor(b), sign_bits),
        _ if a.width() != b.width() => return None,
        G_SUB | G_USUBO | G_SSUBO => (a.sub(b), sign_bits - 1),
        _ => (a.add(b), sign_bits - 1),
    };
    Some(BitFacts::new(known, sign_bits))
}

#[inline(never)]
fn arithmetic<I: FixedInt>(query: &mut Query<'_, BitFacts<I>>, def: Inst, width: u32) -> Option<BitFacts<I>> {
    let function = query.context.function;
    let (opcode, inputs) = (function.opcode(def), function.inputs(def));
    let mut both = || (query.of(inputs[0]), query.of(inputs[1]));
    let top_zeros = |count: u32| Known::<I>::from_zeros(I::high_bits(width, count.min(width)));
    Some(match opcode {
        G_SMIN | G_SMAX | G_UMIN | G_UMAX => {
            let (lhs, rhs) = both();
            let (a, b) = (&lhs.known, &rhs.known);
            let known = match opcode {
                G_UMIN => a.either(b).cleared(top_zeros(a.leading_zeros().max(b.leading_zeros())).zeros()),
                G_SMAX if a.is_non_negative() || b.is_non_negative() => {
                    a.either(b).cleared(top_zeros(1).zeros())
                }
                _ => a.either(b),
            };
            BitFacts::new(known, lhs.sign_bits.min(rhs.sign_bits))
        }
        G_UADDO | G_SADDO | G_USUBO | G_SSUBO => {
            let (lhs, rhs) = both();
            binary(opcode, &lhs, &rhs)?
        }
        G_MUL | G_UMULO | G_SMULO => {
            let (lhs, rhs) = both();
            BitFacts::new(
                lhs.known.mul(&rhs.known),
                (lhs.sign_bits + rhs.sign_bits).saturating_sub(width + 1),
            )
        }
        G_UMULH | G_UDIV | G_UREM => {
            let (BitFacts { known: lhs, .. }, BitFacts { known: rhs, .. }) = both();
            let zeros = match opcode {
                G_UMULH => lhs.leading_zeros() + rhs.leading_zeros(),
                G_UDIV => lhs.leading_zeros() + rhs.ones().active_bits().saturating_sub(1),
                _ => lhs.leading_zeros().max(rhs.unsigned_max().add(&I::all_ones(width)).leading_zeros()),
            };
            top_zeros(zeros).into()
        }
        G_SDIV => BitFacts::new(Known::unknown(width), query.of(inputs[0]).sign_bits - 1),
        G_SREM => {
            let (lhs, rhs) = both();
            let sign_bits = lhs.sign_bits.max(rhs.sign_bits);
            BitFacts::new(top_zeros(if lhs.known.is_non_negative() { sign_bits } else { 0 }), sign_bits)
        }
        G_PTRMASK => {
            let (pointer, mask) = both();
            (mask.known.width() == width).then(|| pointer.known.and(&mask.known))?.into()
        }
        G_UBFX | G_SBFX => {
            let field = function.constant(inputs[2])?.saturating_u32();
            let narrow =
                BitFacts::<I>::unknown(Llt::scalar(Some(field).filter(|field| (1..=width).contains(field))?));
            if opcode == G_SBFX { narrow.sext_or_trunc(width) } else { top_zeros(width - field).into() }
        }
        G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP => {
            let is_never_full = matches!(opcode, G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF);
            let most = function.ty(inputs[0]).element_bits() - u32::from(is_never_full);
            top_zeros(width.saturating_sub(u32::BITS - most.leading_zeros())).into()
        }
        G_SCMP | G_UCMP => BitFacts::new(Known::unknown(width), width - 1),
        _ => return None,
    })
}

/// A shift by the width or more is poison, so only smaller amounts matter.
fn shift<I: FixedInt>(opcode: Opcode, value: &BitFacts<I>, amount: &Known<I>) -> Option<BitFacts<I>> {
    let width = value.known.width();
    let least = Some(amount.ones().saturating_u32()).filter(|&least| least < width)?;
    let most = amount.unsigned_max().saturating_u32().min(width - 1);
    let shifted = |by: u32| match opcode {
        G_SHL => value.known.shl(by),
        G_LSHR => value.known.lshr(by),
        _ => value.known.rearrange(|bits| bits.ashr(by)),
    };
    let mut known = shifted(least);
    if least != most {
        // Whatever the amount, the run of equal bits that is shifted in only grows.
        let (low, high) = match opcode {
            G_SHL => (known.trailing_zeros(), value.known.leading_zeros().saturating_sub(most)),
            _ => (value.known.trailing_zeros().saturating_sub(most), known.leading_zeros()),
        };
        known = Known::from_zeros(I::low_bits(width, low).or(&I::high_bits(width, high)));
    }
    Some(match opcode {
        G_SHL => BitFacts::new(known, value.sign_bits.saturating_sub(most)),
        G_ASHR => BitFacts::new(known, value.sign_bits + least),
        _ => known.into(),
    })
}
