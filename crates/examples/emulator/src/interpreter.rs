//! A plain interpreter, which the compiled code must agree with.

use crate::{Condition, EXIT, Error, Guest, Instruction, MEMORY_BYTES, Operation, Source};

/// Runs `guest` until it reaches [`EXIT`].
pub fn interpret(guest: &mut Guest) -> Result<(), Error> {
    while guest.pc != EXIT {
        let instruction = guest.fetch(guest.pc).ok_or(Error::IllegalInstruction(guest.pc))?;
        guest.pc += 4;
        step(guest, instruction);
        guest.registers[0] = 0;
    }
    Ok(())
}

fn step(guest: &mut Guest, instruction: Instruction) {
    let registers = guest.registers;
    let read = |register: u8| registers[usize::from(register)];
    let address = |base, offset| (read(base).wrapping_add_signed(offset) % MEMORY_BYTES) as usize;
    match instruction {
        Instruction::Compute { operation, is_word, rd, rs1, rs2 } => {
            let rhs = match rs2 {
                Source::Register(register) => read(register),
                Source::Immediate(value) => value as u64,
            };
            guest.registers[usize::from(rd)] =
                compute(operation, if is_word { 32 } else { 64 }, read(rs1), rhs);
        }
        Instruction::Load { bytes, is_signed, rd, rs1, offset } => {
            let loaded = &guest.memory()[address(rs1, offset)..][..bytes.into()];
            let value = loaded.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            guest.registers[usize::from(rd)] =
                if is_signed { signed(value, 8 * u32::from(bytes)) as u64 } else { value };
        }
        Instruction::Store { bytes, rs1, rs2, offset } => {
            let stored = &read(rs2).to_le_bytes()[..bytes.into()];
            guest.memory_mut()[address(rs1, offset)..][..stored.len()].copy_from_slice(stored);
        }
        Instruction::Branch { condition, rs1, rs2, target } => {
            let (lhs, rhs) = (read(rs1), read(rs2));
            let is_taken = match condition {
                Condition::Eq => lhs == rhs,
                Condition::Ne => lhs != rhs,
                Condition::Lt => (lhs as i64) < rhs as i64,
                Condition::Ge => lhs as i64 >= rhs as i64,
                Condition::Ltu => lhs < rhs,
                Condition::Geu => lhs >= rhs,
            };
            guest.pc = if is_taken { target } else { guest.pc };
        }
        Instruction::Jump { rd, rs1, offset } => {
            guest.registers[usize::from(rd)] = guest.pc;
            guest.pc = read(rs1).wrapping_add_signed(offset) & !1;
        }
    }
}

/// The low `width` bits of `value`, as a signed number.
fn signed(value: u64, width: u32) -> i128 {
    i128::from((value << (64 - width)) as i64 >> (64 - width))
}

/// Works in 128 bits, where nothing that matters can overflow.
fn compute(operation: Operation, width: u32, lhs: u64, rhs: u64) -> u64 {
    let (x, y, amount) = (signed(lhs, width), signed(rhs, width), rhs as u32 % width);
    let [unsigned_x, unsigned_y] = [x, y].map(|value| value & ((1 << width) - 1));
    let exact = match operation {
        Operation::Add => x + y,
        Operation::Sub => x - y,
        Operation::Sll => x << amount,
        Operation::Slt => (x < y).into(),
        Operation::Sltu => (unsigned_x < unsigned_y).into(),
        Operation::Xor => x ^ y,
        Operation::Srl => unsigned_x >> amount,
        Operation::Sra => x >> amount,
        Operation::Or => x | y,
        Operation::And => x & y,
        Operation::Mul => x * y,
        Operation::Mulh => (x * y) >> 64,
        Operation::Mulhsu => (x * unsigned_y) >> 64,
        Operation::Mulhu => unsigned_x.wrapping_mul(unsigned_y) >> 64,
        Operation::Div => x.checked_div(y).unwrap_or(-1),
        Operation::Divu => unsigned_x.checked_div(unsigned_y).unwrap_or(-1),
        Operation::Rem => x.checked_rem(y).unwrap_or(x),
        Operation::Remu => unsigned_x.checked_rem(unsigned_y).unwrap_or(x),
    };
    signed(exact as u64, width) as u64
}
