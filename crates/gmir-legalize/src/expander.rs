//! What an expansion is given, and what it gives back.

mod arithmetic;
mod convention;
mod in_place;
mod loops;
mod temporary;

pub(crate) use arithmetic::Sign;
pub use convention::{CallingConvention, PhysicalRegister, Place, RegistersTaken};
pub(crate) use in_place::replace;
pub(crate) use temporary::Temporary;

use crate::artifacts::{self, Artifact, Folder};
use crate::block_ends::BlockEnds;
use crate::table::{Query, Step};
use crate::{LegalityTable, Refusal};
use alloc::string::String;
use core::ops::{Deref, DerefMut};
use gmir_builder::Driven;
use gmir_builder::{MachineIRBuilder, Regs, Request};
use gmir_ir::opcodes::{G_PHI, TARGET};
use gmir_ir::{Attr, Block, Flags, Function, InsertPoint, Inst, Llt, MemOperand, Opcode, OpcodeInfo, Reg};
use gmir_ir::{SecondaryMap, TypeClass};
use gmir_llvm::call_sequence::CallSequences;

/// The most instructions that one may expand to.
pub(crate) const MAX_GROWTH: usize = 1 << 21;

/// An instruction as it stood before its expansion. No input is an undef, so each may be used many times.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operation {
    /// The instruction.
    pub inst: Inst,
    /// Its opcode.
    pub opcode: Opcode,
    /// Its row in the opcode table.
    pub info: &'static OpcodeInfo,
    /// Its flags.
    pub flags: Flags,
    /// Its attribute.
    pub attr: Attr,
    /// The type at each type index.
    pub types: [Llt; OpcodeInfo::MAX_TYPE_INDICES],
    /// Its inputs.
    pub inputs: Regs,
}

impl Operation {
    /// It keeps its inputs in the memory of `inputs`.
    #[inline]
    fn of(function: &Function, inst: Inst, mut inputs: Regs) -> Self {
        let (data, info, types) = (&function[inst], function.info(inst), function.types(inst));
        inputs.clear();
        function.inputs(inst).iter().for_each(|&input| inputs.push(input));
        Self { inst, opcode: data.opcode(), info, flags: data.flags(), attr: data.attr(), types, inputs }
    }

    /// The type at index 0, which for most opcodes is that of the result.
    pub fn ty(&self) -> Llt {
        self.types[0]
    }

    /// The width of one lane of [`ty`](Self::ty).
    pub fn width(&self) -> u32 {
        self.ty().element_bits()
    }

    /// The first `N` inputs, of which the opcode must have as many.
    pub fn inputs<const N: usize>(&self) -> [Reg; N] {
        core::array::from_fn(|position| self.inputs[position])
    }

    /// Whether an operand is a float in x87's format.
    pub(crate) fn has_x87_floats(&self) -> bool {
        self.info
            .classes
            .iter()
            .zip(self.types)
            .any(|(&class, ty)| class == TypeClass::Float && ty.element_bits() == 80)
    }

    /// The class of type `index`.
    pub(crate) fn class(&self, index: usize) -> TypeClass {
        self.info.classes.get(index).copied().unwrap_or(TypeClass::Any)
    }
}

/// The outcome of an expansion. If it is a refusal, what the expansion built is erased.
pub type Expansion = Result<Replacement, Refusal>;

/// What takes an instruction's place. Make one `from` the registers that stand for its results.
#[derive(Clone, Debug)]
pub struct Replacement {
    results: Regs,
    outcome: Outcome,
}

/// What became of an expanded instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    /// It is erased.
    Replaced,
    /// It changed in place, before the instruction with the index `first_after` was built.
    Updated { first_after: usize },
}

impl Replacement {
    /// The replacement of an instruction that has no results.
    pub fn nothing() -> Self {
        Regs::new().into()
    }
}

impl From<Regs> for Replacement {
    fn from(results: Regs) -> Self {
        Self { results, outcome: Outcome::Replaced }
    }
}

impl FromIterator<Reg> for Replacement {
    fn from_iter<I: IntoIterator<Item = Reg>>(results: I) -> Self {
        Regs::from_iter(results).into()
    }
}

impl From<Reg> for Replacement {
    fn from(result: Reg) -> Self {
        gmir_builder::to_regs(&[result]).into()
    }
}

impl From<(Reg, Reg)> for Replacement {
    fn from((first, second): (Reg, Reg)) -> Self {
        Regs::from_slice(&[first, second]).into()
    }
}

/// Memory that expansions share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    /// Instructions from this index on are the legalizer's own.
    pub(crate) first_own_inst: usize,
    /// And so are blocks from this index on.
    pub(crate) first_own_block: usize,
    /// Room for the inputs of an operation, and for what they are converted to. A phi can have very many.
    pub(crate) inputs: Regs,
    converted: Regs,
    /// Room for the name of a routine or a constant, and for the text of a call.
    pub(crate) name: String,
    pub(crate) call_text: String,
    pub(crate) sequences: CallSequences,
    pub(crate) ends: BlockEnds,
    /// The loops that the current step has built.
    pub(crate) loops: smallvec::SmallVec<[loops::Loop; 1]>,
    /// A place at or after the end of a block's phis.
    end_of_phis: Option<InsertPoint>,
    /// The first position in the current phi that each predecessor has.
    first_incoming: SecondaryMap<Block, usize>,
}

impl Scratch {
    pub(crate) fn reset(&mut self, function: &Function) {
        self.first_own_inst = function.inst_capacity();
        self.first_own_block = function.block_capacity();
        self.sequences = CallSequences::of(function);
        self.ends.clear();
        self.end_of_phis = None;
    }
}

/// A [`MachineIRBuilder`] that stands just before an illegal instruction, and knows the target.
///
/// What it builds for a branch, other than branches, is then moved above any earlier branch of the block.
///
/// What it builds need not be legal. Extensions, truncations and unmerges are folded as they are built.
pub struct Expander<'a> {
    builder: MachineIRBuilder<'a>,
    table: &'a LegalityTable,
    pub(crate) convention: Option<&'a dyn CallingConvention>,
    pub(crate) scratch: &'a mut Scratch,
    step: Step,
    /// Registers from this index on were made for this expansion.
    first_new_reg: usize,
}

gmir_ir::opaque_debug!(Expander<'_>);

impl<'a> Deref for Expander<'a> {
    type Target = MachineIRBuilder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Expander<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Expander<'a> {
    pub(crate) fn new<'t: 'a>(
        function: &'a mut Function,
        inst: Inst,
        folder: &'a mut Folder<'t>,
        convention: Option<&'a dyn CallingConvention>,
        scratch: &'a mut Scratch,
        step: Step,
    ) -> Self {
        let (table, first_new_reg) = (folder.0, function.reg_capacity());
        let builder = MachineIRBuilder::before(function, inst).with_simplifier(folder);
        Self { builder, table, convention, scratch, step, first_new_reg }
    }

    /// Reads `inst`, after giving each undef among its inputs one value. A phi uses each only once.
    #[inline]
    pub(crate) fn operation(&mut self, inst: Inst) -> Operation {
        if self.function().opcode(inst) != G_PHI {
            artifacts::pin_undefs(self, inst);
        }
        self.first_new_reg = self.function().reg_capacity();
        Operation::of(self.builder.function(), inst, core::mem::take(&mut self.scratch.inputs))
    }

    /// The target's table.
    pub fn table(&self) -> &'a LegalityTable {
        self.table
    }

    /// Whether `opcode` is legal at `types`, whatever its inputs are.
    pub fn is_legal(&self, opcode: Opcode, types: impl IntoIterator<Item = Llt>) -> bool {
        let query =
            Query { is_llvm_form: self.function().signature().is_none(), ..Query::new(opcode, types) };
        self.table.step(&query) == Step::Legal
    }

    /// The refusal of a step that is not implemented for this instruction.
    pub fn inapplicable<T>(&self) -> Result<T, Refusal> {
        Err(Refusal::Inapplicable(self.step))
    }

    /// The memory access of `op`, whose opcode must have one.
    pub fn access(&self, op: &Operation) -> MemOperand {
        self.function().memory_operands(op.inst)[0]
    }

    /// Builds an operation that has one result, of type `ty`, and no attribute.
    pub fn apply(&mut self, opcode: Opcode, ty: Llt, inputs: &[Reg]) -> Reg {
        self.build(Request::new(opcode, &[ty], inputs))[0]
    }

    /// Builds an extension or a truncation that is known to be well typed, without the builder's checks.
    #[inline]
    pub(crate) fn convert(&mut self, opcode: Opcode, flags: Flags, ty: Llt, value: Reg) -> Reg {
        let (table, artifact) = (self.table, Artifact { opcode, flags, ty, count: 1, source: value });
        let is_packed = artifacts::packs(self.function().def_opcode(value));
        match is_packed.then(|| artifact.fold(self, table)).flatten() {
            Some(folded) => folded[0],
            None => define_unchecked(self, opcode, flags, Attr::None, ty, &[value]),
        }
    }

    /// Builds a target instruction that is carried as `text`, with a hole for each of `results` and `inputs`.
    pub fn verbatim_instruction(&mut self, text: &str, results: &[Reg], inputs: &[Reg]) -> Inst {
        let (at, location, function) = (self.insert_point(), self.location(), self.function_mut());
        let text = Attr::Verbatim(function.intern_text(text));
        let inst = function.insert(at, TARGET, Flags::empty(), text, results, inputs);
        function.set_location(inst, location);
        inst
    }

    /// Builds what `op` does, with its attribute but no flags, on other inputs and at other result types.
    pub fn repeat(&mut self, op: &Operation, results: &[Llt], inputs: &[Reg]) -> Regs {
        self.build(Request::new(op.opcode, results, inputs).attr(op.attr))
    }

    /// Refuses if the builder has been misused, as it is by a type beyond the limits.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        self.function().misuse().map_or(Ok(()), |misuse| Err(Refusal::IllTyped(misuse.into())))
    }

    #[cold]
    pub(crate) fn quiet_results(&mut self, op: &Operation, replacement: &mut Replacement) {
        for (position, result) in replacement.results.iter_mut().enumerate() {
            if op.info.result_type_index(position) == Some(0) {
                *result = self.fcanonicalize(*result);
            }
        }
    }

    /// Puts `replacement` in the place of `op`.
    #[inline]
    pub(crate) fn commit(&mut self, op: &Operation, replacement: Replacement) -> Result<Outcome, Refusal> {
        if let Outcome::Replaced = replacement.outcome {
            self.check()?;
            let function = self.builder.function_mut();
            let types = |regs| <[Reg]>::iter(regs).map(|&reg| function.ty(reg));
            if !types(function.results(op.inst)).eq(types(&replacement.results)) {
                return Err(Refusal::Because("its expansion gives results of other types"));
            }
            replace(function, op.inst, &replacement.results, self.first_new_reg);
        }
        Ok(replacement.outcome)
    }
}

/// Inserts an instruction that is known to be well typed. The commonest ones are worth sparing the checks.
#[inline]
pub(crate) fn insert_unchecked(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    flags: Flags,
    attr: Attr,
    results: &[Reg],
    inputs: &[Reg],
) {
    let (at, location) = (b.insert_point(), b.location());
    let inst = b.function_mut().insert(at, opcode, flags, attr, results, inputs);
    b.function_mut().set_location(inst, location);
}

/// [`insert_unchecked`], with one new result of type `ty`.
#[inline]
pub(crate) fn define_unchecked(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    flags: Flags,
    attr: Attr,
    ty: Llt,
    inputs: &[Reg],
) -> Reg {
    let result = b.function_mut().new_reg(ty);
    insert_unchecked(b, opcode, flags, attr, &[result], inputs);
    result
}
