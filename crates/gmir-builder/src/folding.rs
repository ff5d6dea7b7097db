//! Constant folding of instructions.

use crate::{MachineIRBuilder, Regs, Request};
use alloc::vec::Vec;
use gmir_ir::domain::FloatFormat;
use gmir_ir::meaning::{Folded, Folder, Instruction};
use gmir_ir::opcodes::{G_ADDRSPACE_CAST, G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_SPLAT_VECTOR};
use gmir_ir::trace::Traced;
use gmir_ir::{Function, Inst, Int, Llt, Opcode, OpcodeInfo, Reg, TypeClass};
use smallvec::SmallVec;

/// Computes instructions whose inputs are all constants, by the meanings of their opcodes.
#[derive(Debug, Default)]
pub struct ConstantFolder {
    folder: Folder,
    lanes: Vec<Option<Int>>,
}

impl ConstantFolder {
    /// Whether instructions of this opcode are worth folding. Those that spell constants are not, and only a target
    /// can say what a cast between its address spaces does.
    #[inline]
    pub fn applies_to(info: &OpcodeInfo) -> bool {
        info.meaning.is_some()
            && info.is_pure()
            && !info.inputs.is_empty()
            && !matches!(info.opcode, G_BUILD_VECTOR | G_SPLAT_VECTOR | G_ADDRSPACE_CAST)
    }

    /// Whether `request` has inputs, and all of them are constants.
    #[inline]
    pub fn has_constants(function: &Function, request: &Request<'_>) -> bool {
        let is_constant = |&input: &Reg| match function.def_opcode(input) {
            G_CONSTANT | G_FCONSTANT => true,
            G_BUILD_VECTOR | G_SPLAT_VECTOR => lanes(function, input).all(|lane| lane.is_some()),
            _ => false,
        };
        !request.inputs.is_empty() && request.inputs.iter().all(is_constant)
    }

    /// Builds the constants that `request` computes. A lane of poison becomes an undef.
    ///
    /// Builds nothing if an input is not a constant, if running the instruction is undefined, or if the function's
    /// float environment may give another result.
    #[inline]
    pub fn fold(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        let function = builder.function();
        let info = function.opcode_info(request.opcode);
        if !Self::has_constants(function, request) || !Self::applies_to(info) {
            return None;
        }
        self.evaluate(function, request)?;
        if !function.settings().has_default_floats() && self.depends_on_float_environment(function, request) {
            return None;
        }

        let first_input = request.inputs[0];
        let holds_floats = function.float_constant(first_input).map(|_| function.ty(first_input).element());
        let mut remaining = &self.lanes[..];
        let results = request.results.iter().enumerate().map(|(position, &ty)| {
            let is_float = match info.result_type_index(position).map(|index| info.classes[index]) {
                Some(TypeClass::Float) => true,
                Some(TypeClass::Int | TypeClass::Bool) => false,
                _ => holds_floats == Some(ty.element()),
            };
            let (own, rest) = remaining.split_at(ty.lanes() as usize);
            remaining = rest;
            build_lanes(builder, if is_float { G_FCONSTANT } else { G_CONSTANT }, ty, own)
        });
        Some(results.collect())
    }

    /// As [`fold`](Self::fold), for an instruction that exists.
    pub fn fold_inst(&mut self, builder: &mut MachineIRBuilder<'_>, inst: Inst) -> Option<Regs> {
        let function = builder.function();
        let results: SmallVec<[Llt; 2]> =
            function.results(inst).iter().map(|&reg| function.ty(reg)).collect();
        let (inputs, data) = (Regs::from_slice(function.inputs(inst)), function[inst]);
        self.fold(
            builder,
            &Request::new(data.opcode(), &results, &inputs).flags(data.flags()).attr(data.attr()),
        )
    }

    /// Whether the instruction just evaluated could round, raise or flush as the meanings do not.
    #[cold]
    fn depends_on_float_environment(&self, function: &Function, request: &Request<'_>) -> bool {
        let info = function.opcode_info(request.opcode);
        let is_float =
            |index: Option<usize>| index.is_some_and(|index| info.classes[index] == TypeClass::Float);
        let inputs = request
            .inputs
            .iter()
            .enumerate()
            .filter(|&(position, _)| is_float(info.input_type_index(position)));
        let results = self.lanes.iter().flatten().filter(|_| is_float(info.result_type_index(0)));
        // A zero or the least normal number may be what a subnormal one was rounded to.
        let is_tiny = |bits: &Int, least_exponent: u32| {
            FloatFormat::of_width(bits.width()).is_none_or(|format| {
                (bits & format.infinity()).lshr(format.fraction_bits).saturating_u32() < least_exponent
            })
        };
        let is_subnormal = |bits: &Int| is_tiny(bits, 1) && !bits.shl(1).is_zero();
        info.uses_float_environment()
            && (function.settings().has_strict_floats
                || inputs.flat_map(|(_, &input)| lanes(function, input).flatten()).any(is_subnormal)
                || { results }.any(|bits| is_tiny(bits, 2)))
    }

    fn evaluate(&mut self, function: &Function, request: &Request<'_>) -> Option<()> {
        // Folding would tie the proof of a rule to the values that its constants happen to have.
        if request
            .inputs
            .iter()
            .flat_map(|&input| lanes(function, input).flatten())
            .any(|bits| bits.trace().is_some())
        {
            return None;
        }
        let instruction = Instruction {
            flags: request.flags,
            attribute: function.attribute(request.attr),
            model: *function.data_model(),
            ..Instruction::new(request.results)
        };
        let inputs =
            request.inputs.iter().map(|&input| (function.ty(input), lanes(function, input).flatten()));
        let folded = self.folder.fold(function.opcode_info(request.opcode), &instruction, inputs);
        let Folded::Lanes(lanes) = folded else { return None };
        self.lanes.clear();
        self.lanes.extend_from_slice(lanes);
        Some(())
    }
}

/// The bits of each lane of `reg`, where they are constant. A splat may give just one.
#[inline]
fn lanes(function: &Function, reg: Reg) -> impl Iterator<Item = Option<&Int>> {
    let listed = function.def_if(reg, G_BUILD_VECTOR).map(|def| function.inputs(def));
    let regs = listed.into_iter().flatten().copied().chain(listed.is_none().then_some(reg));
    regs.map(|lane| function.constant(lane).or_else(|| function.float_constant(lane)))
}

fn build_lanes(builder: &mut MachineIRBuilder<'_>, opcode: Opcode, ty: Llt, lanes: &[Option<Int>]) -> Reg {
    if lanes.iter().all(|lane| *lane == lanes[0]) {
        return match &lanes[0] {
            Some(bits) => builder.splat_bits(opcode, ty, bits),
            None => builder.undef(ty),
        };
    }
    let regs: Regs = lanes.chunks(1).map(|lane| build_lanes(builder, opcode, ty.element(), lane)).collect();
    builder.build_vector(ty, regs)
}
