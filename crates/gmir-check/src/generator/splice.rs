//! Copies a fragment into the function that is being generated.

use super::composer::Composer;
use super::safety::{is_check, is_shift};
use crate::hazards::renew;
use crate::machine::RELAXING;
use gmir_builder::{Regs, Request};
use gmir_ir::opcodes::*;
use gmir_ir::{
    Attr, Block, CallData, Dominators, EntityRef, Flags, Function, Inst, Llt, MemOperand, Opcode, Properties,
    Reg, SecondaryMap, Signature, SymbolData, TypeClass, Use,
};
use smallvec::SmallVec;

const ROUNDING_MODES: u32 = 5;

/// An instruction that is about to be built.
pub(super) struct Draft {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) attr: Attr,
    pub(super) inputs: Regs,
}

/// One copy of a fragment, and what each of its parts has become.
struct Splice<'a> {
    fragment: &'a Function,
    regs: SecondaryMap<Reg, Option<Reg>>,
    blocks: SecondaryMap<Block, Option<Block>>,
    /// The address of each stack object.
    objects: Vec<Reg>,
    /// One instruction in this many is mutated.
    mutation_odds: Option<u32>,
    keeps_flags: bool,
}

impl Splice<'_> {
    fn block(&self, block: Block) -> Block {
        self.blocks[block].expect("every block is mapped before any is copied")
    }

    /// The address of the stack object that `inst` names.
    fn object(&self, inst: Inst) -> Option<Reg> {
        let Attr::StackSlot(slot) = self.fragment[inst].attr() else { return None };
        Some(self.objects[slot.index()])
    }
}

impl Composer<'_> {
    pub(super) fn splice(&mut self, fragment: &Function) {
        let (size, is_straight) = (fragment.all_insts().count() as u32, fragment.blocks().count() == 1);
        // A changed loop might not end.
        let mutation_odds = (is_straight && self.one_in(3)).then_some(size.div_ceil(2));
        let (regs, blocks, keeps_flags) = (SecondaryMap::new(), SecondaryMap::new(), self.one_in(2));
        let objects = fragment.stack_slots().map(|_| self.stack_object()).collect();
        let mut splice = Splice { fragment, regs, blocks, objects, mutation_odds, keeps_flags };
        for &param in fragment.params() {
            let is_used = fragment.use_count(param) > 0;
            splice.regs[param] = is_used.then(|| self.argument(fragment, param, is_straight));
        }

        let dominators = Dominators::new(fragment);
        let unreachable = fragment.blocks().filter(|&block| !dominators.is_reachable(block));
        let order: Vec<_> = dominators.reverse_post_order().iter().copied().chain(unreachable).collect();
        splice.blocks[order[0]] = Some(self.b.block());
        order[1..].iter().for_each(|&block| splice.blocks[block] = Some(self.b.append_block()));
        for &block in &order {
            self.b.switch_to(splice.block(block));
            fragment.insts(block).for_each(|inst| self.copy(&mut splice, inst));
        }
        for phi in fragment.all_insts().filter(|&inst| fragment.opcode(inst) == G_PHI) {
            for (value, from) in fragment.incoming(phi) {
                let [phi, value] = [fragment.results(phi)[0], value].map(|reg| self.copy_of(&splice, reg));
                self.b.add_incoming(phi, value, splice.block(from));
            }
        }
        for exit in fragment.all_insts().filter(|&inst| fragment.opcode(inst) == G_RETURN) {
            self.b.switch_to(splice.block(fragment.block_of(exit)));
            for &result in fragment.inputs(exit) {
                let result = self.copy_of(&splice, result);
                self.output(result);
            }
        }
    }

    /// Fragments are drawn with pointers of 64 bits.
    fn own_type(&self, ty: Llt) -> Llt {
        if ty.element().is_pointer() { self.pointer_type().with_lanes(ty.lanes()) } else { ty }
    }

    fn copy_of(&mut self, splice: &Splice, reg: Reg) -> Reg {
        // Only unreachable code uses a value before its definition.
        splice.regs[reg].unwrap_or_else(|| self.param(self.own_type(splice.fragment.ty(reg))))
    }

    /// A value for a fragment's parameter that suits how it is used.
    fn argument(&mut self, fragment: &Function, param: Reg, is_straight: bool) -> Reg {
        let ty = self.own_type(fragment.ty(param));
        if ty.is_pointer() && is_accessed(fragment, param) {
            return self.address();
        } else if is_divisor(fragment, param) {
            let value = self.value(ty);
            return self.divisor(value);
        }
        for Use { user, position } in fragment.uses(param) {
            let (info, first) = (fragment.info(user), fragment.ty(fragment.inputs(user)[0]));
            let class = info.input_type_index(position).and_then(|index| info.classes.get(index));
            match (info.opcode, position) {
                _ if self.one_in(16) => {}
                (opcode, 1) if is_shift(opcode) => return self.value_below(ty, first.element_bits()),
                (G_EXTRACT_VECTOR_ELT, 1) | (G_INSERT_VECTOR_ELT, 2) => {
                    return self.value_below(ty, first.lanes());
                }
                _ if class == Some(&TypeClass::Bool) && ty.element_bits() > 1 => {
                    let (truth, condition) =
                        (self.b.function().data_model().true_value(ty), self.value(ty.with_element_bits(1)));
                    return self.b.resize(if truth.is_one() { G_ZEXT } else { G_SEXT }, ty, condition);
                }
                _ => {}
            }
        }
        let divides = fragment.all_insts().any(|inst| fragment.info(inst).has(Properties::PARTIAL));
        if is_straight && !divides { self.value(ty) } else { self.frozen_value(ty) }
    }

    fn copy(&mut self, splice: &mut Splice, inst: Inst) {
        let fragment = splice.fragment;
        let types: SmallVec<[Llt; 2]> =
            fragment.results(inst).iter().map(|&result| self.own_type(fragment.ty(result))).collect();
        let results = match fragment.opcode(inst) {
            G_PARAMS | G_RETURN | G_JUMP_TABLE => return,
            G_PHI => Regs::from_slice(&[self.b.phi(types[0])]),
            G_FRAME_INDEX => splice.object(inst).into_iter().collect(),
            LIFETIME_START | LIFETIME_END => return self.copy_marker(splice, inst),
            _ if fragment.info(inst).has(Properties::TERMINATOR) => return self.copy_branch(splice, inst),
            _ => match self.copy_operation(splice, inst, &types) {
                Some(results) => results,
                None => types.iter().map(|&ty| self.param(ty)).collect(),
            },
        };
        fragment.results(inst).iter().zip(results).for_each(|(&old, new)| splice.regs[old] = Some(new));
    }

    /// Only an end that a start follows at once is copied, so that later fragments find the object alive.
    fn copy_marker(&mut self, splice: &Splice, marker: Inst) {
        let (fragment, function) = (splice.fragment, self.b.function());
        let restarts = |next| {
            fragment.opcode(next) == LIFETIME_START && fragment[next].attr() == fragment[marker].attr()
        };
        if fragment.opcode(marker) == LIFETIME_END
            && fragment.next_inst(marker).is_some_and(restarts)
            && let Some(address) = splice.object(marker).and_then(|address| function.def(address))
            && let Attr::StackSlot(slot) = function[address].attr()
        {
            renew(&mut self.b, slot);
        }
    }

    fn copy_branch(&mut self, splice: &Splice, inst: Inst) {
        let (fragment, word) = (splice.fragment, self.pointer_type().as_integer());
        let key = fragment.inputs(inst).last().map(|&key| self.copy_of(splice, key));
        let (end, is_table) = (self.b.insert_point(), fragment.opcode(inst) == G_BRJT);
        self.b.set_insert_point(self.b.function().before_terminators(self.b.block()));
        let key = key
            .map(|key| self.frozen(key))
            .map(|key| if is_table { self.b.zext_or_trunc(word, key) } else { key });
        self.b.set_insert_point(end);
        match (fragment[inst].attr(), key) {
            (Attr::Block(target), None) => _ = self.b.br(splice.block(target)),
            (Attr::Block(target), Some(condition)) => _ = self.b.brcond(condition, splice.block(target)),
            (Attr::JumpTable(table), Some(index)) => {
                let targets: Vec<_> =
                    fragment.jump_targets(table).iter().map(|&to| splice.block(to)).collect();
                self.b.switch(index, &targets);
            }
            _ => {
                self.b.trap();
                self.b.unreachable();
            }
        }
    }

    /// Gives `None` for an instruction that cannot be made valid and defined here.
    fn copy_operation(&mut self, splice: &Splice, inst: Inst, types: &[Llt]) -> Option<Regs> {
        let (fragment, info) = (splice.fragment, splice.fragment.info(inst));
        let mut draft = Draft {
            opcode: info.opcode,
            flags: fragment[inst].flags(),
            attr: self.copy_attr(fragment, fragment[inst].attr(), types)?,
            inputs: fragment.inputs(inst).iter().map(|&input| self.copy_of(splice, input)).collect(),
        };
        if info.opcode == G_INTRINSIC_FPTRUNC_ROUND {
            draft.attr = Attr::Imm(self.rng.u32(..ROUNDING_MODES));
        }
        // With all their flags, too many results would be poison to show much.
        if !splice.keeps_flags {
            draft.flags -= Flags::POISONING;
        }
        if info.is_pure() && splice.mutation_odds.is_some_and(|odds| self.one_in(odds)) {
            self.mutate(&mut draft);
        }
        let Draft { opcode, flags, attr, mut inputs } = draft;
        let info = self.b.function().opcode_info(opcode);
        if matches!(opcode, G_PTR_ADD | G_PTRMASK) {
            inputs[1] = self.as_wide_as_pointer(inputs[1]);
        }
        if opcode != G_CALL {
            info.check_types(types.iter().copied(), inputs.iter().map(|&reg| self.b.ty(reg)), attr.imm())
                .ok()?;
        }
        if info.has(Properties::PARTIAL) {
            self.guard_division(opcode, &mut inputs);
        } else if is_check(opcode) {
            inputs.iter_mut().for_each(|input| *input = self.frozen(*input));
        }
        let mut accesses = SmallVec::<[MemOperand; 2]>::from_slice(fragment.memory_operands(inst));
        accesses.iter_mut().for_each(|access| access.ty = self.own_type(access.ty));
        let is_defined = accesses.is_empty() || self.guard_access(opcode, &mut inputs, &mut accesses);
        let is_exact = !matches!(opcode, G_VECREDUCE_FADD | G_VECREDUCE_FMUL);
        let request =
            Request::new(opcode, types, &inputs).flags(flags - RELAXING).attr(attr).accesses(&accesses);
        (is_defined && is_exact).then(|| self.b.build(request))
    }

    fn as_wide_as_pointer(&mut self, offset: Reg) -> Reg {
        let ty = self.b.ty(offset).with_element_bits(self.pointer_type().bits());
        match self.b.function().constant(offset) {
            Some(value) if value.width() != ty.element_bits() => {
                let value = value.sext_or_trunc(ty.element_bits());
                self.b.constant(ty, value)
            }
            _ => self.b.sext_or_trunc(ty, offset),
        }
    }

    /// Gives `None` for an attribute that names something outside the function.
    fn copy_attr(&mut self, fragment: &Function, attr: Attr, types: &[Llt]) -> Option<Attr> {
        let own =
            |list: &[gmir_ir::AbiParam]| list.iter().map(|param| self.own_type(param.ty)).collect::<Vec<_>>();
        Some(match attr {
            Attr::Int(value) => {
                let value = fragment[value].zext_or_trunc(types[0].element_bits());
                Attr::Int(self.b.function_mut().intern_constant(&value))
            }
            Attr::Float(value) => Attr::Float(self.b.function_mut().intern_constant(&fragment[value])),
            Attr::Mask(mask) => Attr::Mask(self.b.function_mut().intern_numbers(&fragment[mask])),
            Attr::Symbol(symbol) => {
                let (old, function) = (fragment[symbol], self.b.function_mut());
                let mut new = SymbolData::new(function.intern_text(&fragment[old.name]), old.kind);
                new.offset = old.offset;
                Attr::Symbol(function.intern_symbol(&new))
            }
            Attr::Call(call) => {
                let (callee, old) = (fragment[fragment[call].callee?], &fragment[call].signature);
                let signature = Signature::new(own(old.params()), own(old.results()));
                let callee = self.b.function_mut().symbol(&fragment[callee.name], callee.kind);
                Attr::Call(self.b.function_mut().intern_call(&CallData::new(Some(callee), signature)))
            }
            Attr::None | Attr::Imm(_) | Attr::IntPredicate(_) | Attr::FloatPredicate(_) => attr,
            _ => return None,
        })
    }
}

/// Whether a fragment divides by `value`, or by an extension of it.
fn is_divisor(fragment: &Function, value: Reg) -> bool {
    fragment.uses(value).any(|Use { user, position }| match fragment.opcode(user) {
        G_ZEXT => is_divisor(fragment, fragment.results(user)[0]),
        _ => position == 1 && fragment.info(user).has(Properties::PARTIAL),
    })
}

/// Whether a fragment uses `pointer`, or one that it makes from it, to reach memory.
fn is_accessed(fragment: &Function, pointer: Reg) -> bool {
    fragment.uses(pointer).any(|Use { user, position }| match fragment.opcode(user) {
        G_PTR_ADD => is_accessed(fragment, fragment.results(user)[0]),
        G_STORE => position == 1,
        _ => fragment.info(user).has(Properties::LOADS | Properties::STORES),
    })
}
