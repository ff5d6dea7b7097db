//! Works out the types that a typed method leaves unsaid, and turns its numbers into constants.

use crate::{MachineIRBuilder, Operand, Regs, Request};
use alloc::format;
use alloc::vec::Vec;
use gmir_ir::domain::Rounded;
use gmir_ir::llt::{S1, S8, S32};
use gmir_ir::opcodes::{G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_MEMSET};
use gmir_ir::{
    Attr, DataModel, Inst, Int, Llt, MemOperand, Opcode, OpcodeInfo, Reg, TypeClass, Typing, TypingKey,
    Typings,
};
use smallvec::{SmallVec, smallvec};

/// Most instructions have no more inputs than this.
const FEW: usize = 3;

/// What is wanted of an instruction. A closure would not pass the caller's line on.
trait Built {
    #[track_caller]
    fn build(builder: &mut MachineIRBuilder<'_>, request: &Request<'_>, is_well_typed: bool) -> Self;
}

impl Built for Regs {
    #[inline(always)]
    fn build(builder: &mut MachineIRBuilder<'_>, request: &Request<'_>, is_well_typed: bool) -> Self {
        builder.build_checked(request, is_well_typed)
    }
}

impl Built for Inst {
    #[inline(always)]
    fn build(builder: &mut MachineIRBuilder<'_>, request: &Request<'_>, is_well_typed: bool) -> Self {
        builder.emit(request, is_well_typed)
    }
}

/// The type at a type `index` that only constants or boolean results have, if anything suggests one.
///
/// `types` are those that are known, and `width` is that of a constant there, if it has one.
pub fn default_type(
    info: &OpcodeInfo,
    index: usize,
    types: &Typing,
    width: Option<u32>,
    model: &DataModel,
) -> Llt {
    let known = types.iter().copied().find(|ty| ty.is_valid());
    let lanes = known.map_or(1, Llt::lanes);
    match (info.classes[index], width, known) {
        (TypeClass::Pointer, ..) => model.pointer(),
        (TypeClass::Scalar, Some(width), _) => Llt::scalar(width),
        (TypeClass::Scalar, ..) if info.opcode == G_MEMSET && index == 1 => S8,
        (TypeClass::Scalar, ..) => model.pointer().as_integer(),
        (TypeClass::Single, _, Some(known)) => known.element(),
        (TypeClass::Bool, None, _) => S1.with_lanes(lanes),
        (TypeClass::Bool | TypeClass::Int | TypeClass::Float | TypeClass::Any, Some(width), _) => {
            Llt::scalar(width).with_lanes(lanes)
        }
        (TypeClass::Int, _, Some(_)) if info.classes[0] == TypeClass::Float => S32.with_lanes(lanes),
        (TypeClass::Int | TypeClass::Float, _, Some(known)) => known.as_integer(),
        _ => Llt::INVALID,
    }
}

impl MachineIRBuilder<'_> {
    /// Declares and builds an opcode of your own, whose inputs imply the types of its results.
    ///
    /// For one with another result type or with an attribute, use [`op`](Self::op) once it is declared.
    #[track_caller]
    pub fn custom(
        &mut self,
        info: &'static OpcodeInfo,
        inputs: impl IntoIterator<Item = impl Into<Operand>>,
    ) -> Regs {
        self.function.declare_opcode(info);
        let inputs: SmallVec<[Operand; 4]> = inputs.into_iter().map(Into::into).collect();
        self.op(info.opcode, Llt::INVALID, &inputs, Attr::None, &[])
    }

    /// Builds an opcode with a fixed number of results, as its typed method would.
    ///
    /// `ty` is the result type that the inputs do not imply, or else [`Llt::INVALID`].
    #[track_caller]
    pub fn op(
        &mut self,
        opcode: Opcode,
        ty: Llt,
        inputs: &[Operand],
        attr: Attr,
        accesses: &[MemOperand],
    ) -> Regs {
        self.typed(opcode, ty, inputs, attr, accesses)
    }

    /// As [`op`](Self::op), for an instruction that is wanted for its effect.
    #[track_caller]
    pub fn op_inst(
        &mut self,
        opcode: Opcode,
        inputs: &[Operand],
        attr: Attr,
        accesses: &[MemOperand],
    ) -> Inst {
        self.typed(opcode, Llt::INVALID, inputs, attr, accesses)
    }

    #[inline(always)]
    #[track_caller]
    fn typed<R: Built>(
        &mut self,
        opcode: Opcode,
        ty: Llt,
        operands: &[Operand],
        attr: Attr,
        accesses: &[MemOperand],
    ) -> R {
        let (flags, boolean) = self.take_pending();
        let key = self.key(opcode, ty, operands, attr).filter(|_| !boolean.is_valid());
        let known = key.and_then(|key| Typings::of_mut(self.function).get(&key).copied());
        let info = self.function.opcode_info(opcode);
        let types = known.unwrap_or_else(|| self.infer_types(info, ty, boolean, operands));
        let type_at = |index: usize| types.get(index).copied().unwrap_or(Llt::INVALID);

        let (mut few, mut many) = ([Reg::from_u32(0); FEW], SmallVec::<[Reg; 16]>::new());
        let inputs = few.get_mut(..operands.len()).unwrap_or_else(|| {
            many.resize(operands.len(), Reg::from_u32(0));
            &mut many
        });
        for (position, (input, operand)) in inputs.iter_mut().zip(operands).enumerate() {
            *input = match *operand {
                Operand::Reg(reg) => reg,
                _ => self.number(info, &types, position, operand),
            };
        }
        let (pair, others): ([Llt; 2], Vec<Llt>);
        let results = match *info.results {
            [] => &[][..],
            [only] => {
                pair = [type_at(only.into()); 2];
                &pair[..1]
            }
            [first, second] => {
                pair = [type_at(first.into()), type_at(second.into())];
                &pair
            }
            _ => {
                others = info.results.iter().map(|&index| type_at(index.into())).collect();
                &others
            }
        };
        let request = Request { opcode, flags, attr, results, inputs, accesses };
        let is_well_typed = known.is_some() || self.check(&request);
        if let (Some(key), None, true) = (key, known, is_well_typed) {
            Typings::of_mut(self.function).insert(key, types);
        }
        R::build(self, &request, is_well_typed)
    }

    /// All that the types of an instruction follow from, if that is little enough to remember them by.
    #[inline(always)]
    fn key(&self, opcode: Opcode, ty: Llt, operands: &[Operand], attr: Attr) -> Option<TypingKey> {
        let mut words = [0, 0, 0, ty.packed()];
        for (word, operand) in
            words.get_mut(..operands.len()).filter(|_| operands.len() <= FEW)?.iter_mut().zip(operands)
        {
            // No type is so small a number.
            *word = match *operand {
                Operand::Reg(reg) => Some(self.ty(reg)).filter(|ty| ty.is_valid())?.packed(),
                Operand::Bits(ref bits) => {
                    Some(bits.width()).filter(|&width| width <= Llt::MAX_SCALAR_BITS)? + 2
                }
                _ => 1,
            };
        }
        TypingKey::new(opcode, self.function.data_model().pointer_bits as u16, attr.imm(), words)
    }

    /// The constant for `operand`, which is the input at `position`.
    #[track_caller]
    fn number(&mut self, info: &OpcodeInfo, types: &Typing, position: usize, operand: &Operand) -> Reg {
        let index = info.input_type_index(position).unwrap_or(usize::MAX);
        let (ty, is_float) = (
            types.get(index).copied().unwrap_or(Llt::INVALID),
            info.classes.get(index) == Some(&TypeClass::Float),
        );
        match *operand {
            Operand::Number(number) if is_float => {
                self.materialize(info.name, ty, &Operand::Float(number as f64))
            }
            Operand::Bits(ref bits) if is_float => self.splat_bits(G_FCONSTANT, ty, bits),
            _ => self.materialize(info.name, ty, operand),
        }
    }

    #[cold]
    fn infer_types(&self, info: &OpcodeInfo, ty: Llt, boolean: Llt, operands: &[Operand]) -> Typing {
        let mut types = Typing::default();
        let mut bind = |index: Option<usize>, ty: Llt| {
            if let Some(slot) = index.and_then(|index| types.get_mut(index)).filter(|slot| !slot.is_valid()) {
                *slot = ty;
            }
        };
        if ty.is_valid() {
            let unimplied = info.results.iter().find(|index| !info.inputs.contains(index));
            bind(Some(unimplied.map_or(0, |&index| index.into())), ty);
        }
        for (position, operand) in operands.iter().enumerate() {
            if let Operand::Reg(reg) = *operand {
                bind(info.input_type_index(position), self.ty(reg));
            }
        }
        for (index, &class) in info.classes.iter().enumerate().take(types.len()) {
            let width = operands.iter().enumerate().find_map(|(position, operand)| match operand {
                Operand::Bits(bits) if info.input_type_index(position) == Some(index) => Some(bits.width()),
                _ => None,
            });
            types[index] = match class {
                _ if types[index].is_valid() => continue,
                TypeClass::Bool if boolean.is_valid() => boolean,
                _ => default_type(info, index, &types, width, self.function.data_model()),
            };
        }
        types
    }

    /// The register for `operand`, which is to be a `ty` in an instruction called `user`.
    #[track_caller]
    pub(crate) fn materialize(&mut self, user: &str, ty: Llt, operand: &Operand) -> Reg {
        match *operand {
            Operand::Number(number) if ty.is_scalar() && Int::fits(ty.bits(), number) => {
                self.splat_bits(G_CONSTANT, ty, &Int::new(ty.bits(), number))
            }
            _ => self.materialize_any(user, ty, operand),
        }
    }

    #[track_caller]
    fn materialize_any(&mut self, user: &str, ty: Llt, operand: &Operand) -> Reg {
        let width = ty.element_bits();
        let bits = match *operand {
            Operand::Reg(reg) => return reg,
            _ if !ty.is_valid() => Err("the other operands do not give a number its type".into()),
            Operand::Number(number) => {
                Int::fitting(width, number).ok_or_else(|| format!("{number} does not fit in {ty}"))
            }
            Operand::Bits(ref bits) if bits.width() == width => return self.splat_bits(G_CONSTANT, ty, bits),
            Operand::Bits(ref bits) => Err(format!("a constant of {} bits cannot be a {ty}", bits.width())),
            Operand::Bool(true) => Ok(self.function.data_model().true_value(ty)),
            Operand::Bool(false) => Ok(Int::zero(width)),
            Operand::Float(value) => Rounded::from_f64(width, value)
                .map(|rounded| rounded.bits)
                .ok_or_else(|| format!("there is no IEEE float of {width} bits")),
        };
        match bits {
            Ok(bits) if matches!(operand, Operand::Float(_)) => self.splat_bits(G_FCONSTANT, ty, &bits),
            Ok(bits) => self.splat_bits(G_CONSTANT, ty, &bits),
            Err(reason) => {
                self.function.report_misuse(format!("cannot build {user}: {reason}"));
                self.function.new_reg(ty)
            }
        }
    }

    /// A `G_CONSTANT` or `G_FCONSTANT`, repeated in every lane if `ty` is a vector.
    #[track_caller]
    pub(crate) fn splat_bits(&mut self, opcode: Opcode, ty: Llt, bits: &Int) -> Reg {
        let value = self.function.intern_constant(bits);
        let attr = if opcode == G_FCONSTANT { Attr::Float(value) } else { Attr::Int(value) };
        let lane_type = [ty.element()];
        let request = Request::new(opcode, &lane_type, &[]).attr(attr);
        let is_usual = opcode == G_CONSTANT && lane_type[0] == Llt::scalar(bits.width()) && ty.is_valid();
        let lane = match self.variables {
            Some(_) if opcode == G_CONSTANT && ty.is_valid() => self.shared_constant(&request, value),
            _ if is_usual => self.build_constant(lane_type[0], attr),
            _ => self.build(request)[0],
        };
        if ty.is_vector() { self.splat(ty, lane) } else { lane }
    }

    /// The vector of type `ty` that has `lane` in every lane.
    #[track_caller]
    pub fn splat(&mut self, ty: Llt, lane: Reg) -> Reg {
        let lanes: SmallVec<[Reg; 16]> = smallvec![lane; ty.lanes() as usize];
        self.build(Request::new(G_BUILD_VECTOR, &[ty], &lanes))[0]
    }
}
