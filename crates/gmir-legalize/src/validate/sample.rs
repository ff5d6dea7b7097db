//! A small function around one instruction.

use crate::table::Query;
use crate::{CallingConvention, RegistersTaken};
use alloc::format;
use alloc::vec::Vec;
use gmir_builder::{MachineIRBuilder, Regs, Request};
use gmir_ir::llt::S1;
use gmir_ir::opcodes::*;
use gmir_ir::{
    Arity, AtomicOrdering, Attr, AttrKind, Block, DataModel, FileDetails, Function, Int, IntPredicate, Llt,
    MemFlags, MemOperand, OpcodeInfo, Properties, Reg, Signature, StackSlotKind, SymbolKind,
};
use smallvec::SmallVec;

type TypeList = SmallVec<[Llt; 4]>;

/// The most results or inputs that a sample has.
const MAX_OPERANDS: u32 = 64;

/// The types of the results and of the inputs, if the opcode can have those of `query`.
pub(super) fn operand_types(info: &OpcodeInfo, query: &Query) -> Option<(TypeList, TypeList)> {
    let list = |indices: &[u8]| indices.iter().map(|&index| query.ty(index.into())).collect::<TypeList>();
    let (mut results, mut inputs, [first, second, _]) =
        (list(info.results), list(info.inputs), query.types.0);
    let (repeated, count) = match (info.opcode, info.arity) {
        (G_PHI, _) => (&mut inputs, 2),
        (G_BUILD_VECTOR_TRUNC, _) => (&mut inputs, first.lanes()),
        (_, Arity::ManyInputs) => (&mut inputs, first.bits().checked_div(second.bits())?),
        (_, Arity::ManyResults) => (&mut results, second.bits().checked_div(first.bits())?),
        _ => (&mut inputs, 0),
    };
    if (1..=MAX_OPERANDS).contains(&count) {
        repeated.resize(count as usize, repeated[0]);
    }
    info.check_types(results.iter().copied(), inputs.iter().copied(), query.immediate.unwrap_or(0)).ok()?;
    Some((results, inputs))
}

pub(super) fn build(
    query: &Query,
    data_model: DataModel,
    convention: Option<&dyn CallingConvention>,
) -> Option<Function> {
    let info = query.opcode.info().filter(|info| !info.has(Properties::STRUCTURAL))?;
    let (mut results, mut inputs) = operand_types(info, query)?;
    let constant_at = |position| query.constants.get(info.input_type_index(position)?).copied().flatten();
    // A branch returns which way it went, and a phi takes which way to go.
    if info.has(Properties::TERMINATOR) {
        results.push(data_model.pointer().as_integer());
    } else if info.opcode == G_PHI {
        inputs.push(S1);
    }

    let mut function = Function::default();
    function.set_data_model(data_model);
    let mut sample = if query.is_llvm_form {
        function.set_name("sample");
        FileDetails::of_mut(&mut function).has_x87_floats = query.has_x87_floats;
        if query.opcode == G_VASTART {
            let arguments = function.new_stack_slot(8, 8, StackSlotKind::Fixed(0));
            FileDetails::of_mut(&mut function).first_variadic_argument = Some(arguments);
        }
        let mut b = MachineIRBuilder::at_entry(&mut function);
        let register =
            convention?.place_argument(data_model.pointer().into(), &mut RegistersTaken::default())?;
        let record = b.copy_from_physical(data_model.pointer(), register.first()?.name);
        Sample { b, record: Some((record, 0)) }
    } else {
        function.reset("sample", Signature::new(inputs.iter().copied(), results.iter().copied()));
        Sample { b: MachineIRBuilder::at_entry(&mut function), record: None }
    };
    let input = |(position, &ty)| match constant_at(position) {
        Some(value) => sample.b.constant(ty, value),
        None => sample.take(position, ty),
    };
    let inputs: Regs = inputs.iter().enumerate().map(input).collect();
    if info.has(Properties::TERMINATOR) {
        sample.branch(query, &inputs, results[0]);
    } else {
        let values = sample.compute(info, query, &results, &inputs)?;
        sample.give(&values);
    }
    function.misuse().is_none().then_some(function)
}

struct Sample<'f> {
    b: MachineIRBuilder<'f>,
    /// In LLVM's form, where the inputs and results are kept, and the offset of the next.
    record: Option<(Reg, u32)>,
}

impl Sample<'_> {
    fn next_field(&mut self, ty: Llt) -> Option<Reg> {
        let (record, end) = self.record.as_mut()?;
        let offset = end.next_multiple_of(ty.bytes().next_power_of_two());
        *end = offset + ty.bytes();
        Some(self.b.ptr_add(*record, offset))
    }

    fn take(&mut self, position: usize, ty: Llt) -> Reg {
        match self.next_field(ty) {
            Some(address) => self.b.load(ty, address, MemOperand::load(ty)),
            None => self.b.param(position),
        }
    }

    fn give(&mut self, values: &[Reg]) {
        for &value in values {
            let ty = self.b.ty(value);
            if let Some(address) = self.next_field(ty) {
                self.b.store(value, address, MemOperand::store(ty));
            }
        }
        if self.record.is_none() {
            self.b.ret(values);
        }
    }

    fn address_of(&mut self, ty: Llt, block: Block) -> Reg {
        let (function, name) = (self.b.function_mut(), format!("%ir-block.{}", block.as_u32()));
        let mut label = *function.label(block);
        (label.suffix, label.is_pinned) =
            (Some(function.intern_text(&format!(" (ir-block-address-taken {name})"))), true);
        function.set_label(block, label);
        self.b.block_addr(ty, &format!("blockaddress(@sample, {name})"))
    }

    fn branch(&mut self, query: &Query, inputs: &[Reg], result: Llt) {
        let (entry, targets) = (self.b.block(), [(); 2].map(|()| self.b.append_block()));
        match query.opcode {
            G_BRCOND => self.b.branch(inputs[0], targets[0], targets[1]),
            G_BRJT => _ = self.b.switch(inputs[1], &targets),
            _ => {
                let [first, second] = targets.map(|target| self.address_of(query.ty(0), target));
                let is_first = self.b.icmp(IntPredicate::Slt, inputs[0], 0);
                let address = self.b.select(query.ty(0), is_first, first, second);
                self.b.brindirect(address);
                targets.into_iter().for_each(|target| self.b.function_mut().add_edge(entry, target));
            }
        }
        for (way, target) in (0..).zip(targets) {
            self.b.switch_to(target);
            let way = self.b.constant(result, way);
            self.give(&[way]);
        }
    }

    fn compute(&mut self, info: &OpcodeInfo, query: &Query, results: &[Llt], inputs: &[Reg]) -> Option<Regs> {
        if info.opcode == G_PHI {
            let (entry, [detour, end]) = (self.b.block(), [(); 2].map(|()| self.b.append_block()));
            self.b.branch(inputs[2], detour, end);
            self.b.switch_to(detour);
            self.b.br(end);
            self.b.switch_to(end);
            let phi = self.b.phi(results[0]);
            self.b.add_incoming(phi, inputs[0], entry);
            self.b.add_incoming(phi, inputs[1], detour);
            return Some(Regs::from_slice(&[phi]));
        }
        if info.opcode == G_BLOCK_ADDR {
            let block = self.b.append_block();
            let address = self.address_of(results[0], block);
            self.b.br(block);
            self.b.switch_to(block);
            return Some(Regs::from_slice(&[address]));
        }
        let saved = (info.opcode == G_STACKRESTORE).then(|| [self.b.stacksave(query.ty(0))]);
        let inputs = saved.as_ref().map_or(inputs, |saved| saved);
        let (attr, accesses) = (attribute(self.b.function_mut(), info, query)?, accesses(info, query)?);
        Some(self.b.build(Request::new(info.opcode, results, inputs).attr(attr).accesses(&accesses)))
    }
}

fn attribute(function: &mut Function, info: &OpcodeInfo, query: &Query) -> Option<Attr> {
    let (ty, width) = (query.ty(0), query.ty(0).element_bits());
    // No two bytes are alike, so that a part in the wrong place shows.
    let bytes = || (0..width.div_ceil(8)).map(|byte| (0xa7 + 37 * byte) as u8).collect::<Vec<_>>();
    Some(match info.attr {
        AttrKind::None => Attr::None,
        AttrKind::Int => Attr::Int(function.intern_constant(&Int::from_le_bytes(width, &bytes()))),
        AttrKind::Float => Attr::Float(function.intern_constant(&Int::from_le_bytes(width, &bytes()))),
        AttrKind::IntPredicate => Attr::IntPredicate(query.int_predicate?),
        AttrKind::FloatPredicate => Attr::FloatPredicate(query.float_predicate?),
        AttrKind::Imm => Attr::Imm(query.immediate?),
        AttrKind::Imms if info.opcode == G_FENCE => Attr::Imms(function.intern_numbers(&[7, 1])),
        AttrKind::Imms => Attr::Imms(function.intern_numbers(&[0, 3, 1])),
        AttrKind::Mask => {
            let lane =
                |lane: u32| if lane == 2 { -1 } else { ((5 * lane + 3) % (2 * query.ty(1).lanes())) as i32 };
            Attr::Mask(function.intern_numbers(&(0..ty.lanes()).map(lane).collect::<Vec<_>>()))
        }
        AttrKind::Symbol => Attr::Symbol(function.symbol("global", SymbolKind::Global)),
        AttrKind::StackSlot => Attr::StackSlot(function.new_stack_slot(8, 8, StackSlotKind::Local)),
        AttrKind::JumpTable => Attr::JumpTable(function.new_jump_table(&[])),
        AttrKind::Operand if info.opcode == G_CONSTANT_POOL => {
            let value = function.intern_constant(&Int::one(width));
            let number = function.add_to_constant_pool(value);
            Attr::Operand(function.intern_text(&format!("%const.{number}")))
        }
        _ => return None,
    })
}

fn accesses(info: &OpcodeInfo, query: &Query) -> Option<SmallVec<[MemOperand; 2]>> {
    let mut flags = MemFlags::empty();
    flags.set(MemFlags::LOAD, info.has(Properties::LOADS));
    flags.set(MemFlags::STORE, info.has(Properties::STORES));
    let all_flags = match info.memory_operands {
        0 => return Some(SmallVec::new()),
        1 => &[flags][..],
        _ => &[MemFlags::STORE, MemFlags::LOAD],
    };
    let access = query.access?;
    let operand = |&flags| {
        let mut operand = MemOperand::new(flags, access.ty).aligned(access.align.into());
        operand.ordering = access.is_atomic.then_some(AtomicOrdering::SequentiallyConsistent);
        if matches!(info.opcode, G_ATOMIC_CMPXCHG | G_ATOMIC_CMPXCHG_WITH_SUCCESS) {
            operand.failure_ordering = operand.ordering;
        }
        operand
    };
    Some(all_flags.iter().map(operand).collect())
}
