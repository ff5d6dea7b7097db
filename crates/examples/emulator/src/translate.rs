//! The front end. It builds each guest instruction on its own, and leaves everything clever to the combiner.

use super::{Condition, Guest, Instruction, MEMORY_BYTES, MachineIRBuilder, Operation, Source};
use gmir::IntPredicate::{Eq, Ne, Sge, Slt, Uge, Ult};
use gmir::ir::Location;
use gmir::llt::{S32, S64};
use gmir::{Block, Llt, MemOperand, Reg};

/// The most guest instructions in one block.
const MAX_INSTRUCTIONS: u64 = 128;

/// Each guest register is a region under its own number, and no access to the guest's memory reaches those.
const MEMORY_REGION: u16 = 32;

/// Builds the guest's code from `start` up to a jump, with an exit at each branch.
///
/// The function takes the addresses of the guest's registers and memory, and returns the next `pc`.
pub fn translate_block(b: &mut MachineIRBuilder<'_>, guest: &Guest, start: u64) {
    let head = b.append_block();
    b.br(head);
    b.switch_to(head);
    let mut translator = Translator { addresses: [None; 32], memory: b.param(1), b, start, head };
    let mut pc = start;
    while let Some(instruction) = guest.fetch(pc).filter(|_| pc < start + 4 * MAX_INSTRUCTIONS) {
        translator.b.set_location(Location::Number(pc as u32));
        pc += 4;
        translator.translate(instruction, pc);
        if let Instruction::Jump { .. } = instruction {
            return;
        }
    }
    translator.go_to(pc);
}

struct Translator<'a, 'f> {
    b: &'a mut MachineIRBuilder<'f>,
    /// Where each guest register is, once that has been needed.
    addresses: [Option<Reg>; 32],
    memory: Reg,
    start: u64,
    /// The block for `start`.
    head: Block,
}

impl Translator<'_, '_> {
    fn translate(&mut self, instruction: Instruction, next_pc: u64) {
        match instruction {
            Instruction::Compute { operation, is_word, rd, rs1, rs2 } => {
                let lhs = self.read(rs1);
                let rhs = match rs2 {
                    Source::Register(register) => self.read(register),
                    Source::Immediate(value) => self.b.constant(S64, value),
                };
                let ty = if is_word { S32 } else { S64 };
                let [lhs, rhs] = [lhs, rhs].map(|value| self.b.sext_or_trunc(ty, value));
                let result = compute(self.b, operation, ty, lhs, rhs);
                let result = self.b.sext_or_trunc(S64, result);
                self.write(rd, result);
            }
            Instruction::Load { bytes, is_signed, rd, rs1, offset } => {
                let (ty, address) = (Llt::scalar(8 * u32::from(bytes)), self.address(rs1, offset));
                let value =
                    self.b.load(ty, address, MemOperand::load(ty).aligned(1).in_region(MEMORY_REGION));
                let value = if is_signed {
                    self.b.sext_or_trunc(S64, value)
                } else {
                    self.b.zext_or_trunc(S64, value)
                };
                self.write(rd, value);
            }
            Instruction::Store { bytes, rs1, rs2, offset } => {
                let (ty, address, value) =
                    (Llt::scalar(8 * u32::from(bytes)), self.address(rs1, offset), self.read(rs2));
                let value = self.b.sext_or_trunc(ty, value);
                self.b.store(value, address, MemOperand::store(ty).aligned(1).in_region(MEMORY_REGION));
            }
            Instruction::Branch { condition, rs1, rs2, target } => {
                let predicate = match condition {
                    Condition::Eq => Eq,
                    Condition::Ne => Ne,
                    Condition::Lt => Slt,
                    Condition::Ge => Sge,
                    Condition::Ltu => Ult,
                    Condition::Geu => Uge,
                };
                let (lhs, rhs) = (self.read(rs1), self.read(rs2));
                let is_taken = self.b.icmp(predicate, lhs, rhs);
                let (taken, not_taken) = (self.b.append_block(), self.b.append_block());
                self.b.branch(is_taken, taken, not_taken);
                self.b.switch_to(taken);
                self.go_to(target);
                self.b.switch_to(not_taken);
            }
            Instruction::Jump { rd, rs1, offset } => {
                let (base, link) = (self.read(rs1), self.b.constant(S64, next_pc));
                self.write(rd, link);
                let target = self.b.add(base, offset);
                let target = self.b.and(target, !1);
                self.b.ret([target]);
            }
        }
    }

    /// A loop that starts where the block does need not leave it.
    fn go_to(&mut self, pc: u64) {
        if pc == self.start {
            self.b.br(self.head);
        } else {
            let pc = self.b.constant(S64, pc);
            self.b.ret([pc]);
        }
    }

    /// Only exits leave the path through a block, so an address is still there for every later instruction.
    fn register_address(&mut self, register: u8) -> Reg {
        let registers = self.b.param(0);
        *self.addresses[usize::from(register)].get_or_insert_with(|| self.b.ptr_add(registers, 8 * register))
    }

    fn read(&mut self, register: u8) -> Reg {
        if register == 0 {
            return self.b.constant(S64, 0);
        }
        let address = self.register_address(register);
        self.b.load(S64, address, MemOperand::load(S64).in_region(register.into()))
    }

    fn write(&mut self, register: u8, value: Reg) {
        if register != 0 {
            let address = self.register_address(register);
            self.b.store(value, address, MemOperand::store(S64).in_region(register.into()));
        }
    }

    /// The host's address for one of the guest's.
    fn address(&mut self, base: u8, offset: i64) -> Reg {
        let base = self.read(base);
        let address = self.b.add(base, offset);
        let wrapped = self.b.and(address, MEMORY_BYTES - 1);
        self.b.ptr_add(self.memory, wrapped)
    }
}

fn compute(b: &mut MachineIRBuilder<'_>, operation: Operation, ty: Llt, lhs: Reg, rhs: Reg) -> Reg {
    match operation {
        Operation::Add => b.add(lhs, rhs),
        Operation::Sub => b.sub(lhs, rhs),
        Operation::Xor => b.xor(lhs, rhs),
        Operation::Or => b.or(lhs, rhs),
        Operation::And => b.and(lhs, rhs),
        Operation::Mul => b.mul(lhs, rhs),
        Operation::Mulh => b.smulh(lhs, rhs),
        Operation::Mulhu => b.umulh(lhs, rhs),
        Operation::Mulhsu => {
            let (high, sign) = (b.umulh(lhs, rhs), b.ashr(lhs, 63));
            let excess = b.and(sign, rhs);
            b.sub(high, excess)
        }
        Operation::Slt | Operation::Sltu => {
            let is_less = b.icmp(if operation == Operation::Slt { Slt } else { Ult }, lhs, rhs);
            b.zext_or_trunc(ty, is_less)
        }
        Operation::Sll | Operation::Srl | Operation::Sra => {
            // A larger amount would give poison.
            let amount = b.and(rhs, ty.bits() - 1);
            match operation {
                Operation::Sll => b.shl(lhs, amount),
                Operation::Srl => b.lshr(lhs, amount),
                _ => b.ashr(lhs, amount),
            }
        }
        Operation::Div | Operation::Divu | Operation::Rem | Operation::Remu => {
            divide(b, operation, ty, lhs, rhs)
        }
    }
}

/// RISC-V gives every division a result, so those that gmir leaves undefined divide by one instead.
fn divide(b: &mut MachineIRBuilder<'_>, operation: Operation, ty: Llt, lhs: Reg, rhs: Reg) -> Reg {
    let is_by_zero = b.icmp(Eq, rhs, 0);
    let mut is_undefined = is_by_zero;
    if matches!(operation, Operation::Div | Operation::Rem) {
        let (is_least, is_by_minus_one) = (b.icmp(Eq, lhs, -1i64 << (ty.bits() - 1)), b.icmp(Eq, rhs, -1));
        let overflows = b.and(is_least, is_by_minus_one);
        is_undefined = b.or(is_by_zero, overflows);
    }
    let divisor = b.select(ty, is_undefined, 1, rhs);
    let (result, result_by_zero) = match operation {
        Operation::Div => (b.sdiv(lhs, divisor), b.constant(ty, -1)),
        Operation::Divu => (b.udiv(lhs, divisor), b.constant(ty, -1)),
        Operation::Rem => (b.srem(lhs, divisor), lhs),
        _ => (b.urem(lhs, divisor), lhs),
    };
    b.select(ty, is_by_zero, result_by_zero, result)
}
