//! RV64IM's instructions.

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have RISC-V's names")]
pub enum Operation {
    Add,
    Sub,
    Sll,
    Slt,
    Sltu,
    Xor,
    Srl,
    Sra,
    Or,
    And,
    Mul,
    Mulh,
    Mulhsu,
    Mulhu,
    Div,
    Divu,
    Rem,
    Remu,
}

/// What a branch tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have RISC-V's names")]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Ltu,
    Geu,
}

/// The second input of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The register with this number.
    Register(u8),
    /// This value.
    Immediate(i64),
}

/// An instruction, with the addresses that depend on its own worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields have RISC-V's names")]
pub enum Instruction {
    /// An operation on 64 bits, or on 32 with the result sign-extended. `lui` and `auipc` add to `x0`.
    Compute { operation: Operation, is_word: bool, rd: u8, rs1: u8, rs2: Source },
    /// A load of 1, 2, 4 or 8 bytes.
    Load { bytes: u8, is_signed: bool, rd: u8, rs1: u8, offset: i64 },
    /// A store of 1, 2, 4 or 8 bytes.
    Store { bytes: u8, rs1: u8, rs2: u8, offset: i64 },
    /// A conditional branch.
    Branch { condition: Condition, rs1: u8, rs2: u8, target: u64 },
    /// `jalr`, or `jal` as a jump from `x0`.
    Jump { rd: u8, rs1: u8, offset: i64 },
}

/// The instruction that `word` is at the address `pc`. Calls to the system are not among them.
pub fn decode(word: u32, pc: u64) -> Option<Instruction> {
    use Instruction::*;
    let bits = |low: u32, count: u32| i64::from(word >> low & ((1 << count) - 1));
    // An immediate's top bit is always the word's.
    let sign = |at: u32| i64::from(word as i32 >> 31) << at;
    let [rd, rs1, rs2] = [7, 15, 20].map(|low| bits(low, 5) as u8);
    let (funct3, immediate, upper) = (bits(12, 3), sign(11) | bits(20, 11), sign(31) | bits(12, 19) << 12);
    let set = |rd, value| Compute {
        operation: Operation::Add,
        is_word: false,
        rd,
        rs1: 0,
        rs2: Source::Immediate(value),
    };

    Some(match word & 0x7f {
        0x37 => set(rd, upper),
        0x17 => set(rd, upper.wrapping_add_unsigned(pc)),
        0x6f => {
            let distance = sign(20) | bits(12, 8) << 12 | bits(20, 1) << 11 | bits(21, 10) << 1;
            Jump { rd, rs1: 0, offset: distance.wrapping_add_unsigned(pc) }
        }
        0x67 if funct3 == 0 => Jump { rd, rs1, offset: immediate },
        0x63 => {
            use Condition::*;
            let condition =
                [Some(Eq), Some(Ne), None, None, Some(Lt), Some(Ge), Some(Ltu), Some(Geu)][funct3 as usize]?;
            let distance = sign(12) | bits(7, 1) << 11 | bits(25, 6) << 5 | bits(8, 4) << 1;
            Branch { condition, rs1, rs2, target: pc.wrapping_add_signed(distance) }
        }
        0x03 if funct3 < 7 => {
            Load { bytes: 1 << (funct3 & 3), is_signed: funct3 < 4, rd, rs1, offset: immediate }
        }
        0x23 if funct3 < 4 => Store { bytes: 1 << funct3, rs1, rs2, offset: immediate & !31 | bits(7, 5) },
        // With one hart, a fence does nothing.
        0x0f => set(0, 0),
        opcode @ (0x13 | 0x1b | 0x33 | 0x3b) => {
            let (is_word, has_immediate, is_shift) = (opcode & 8 != 0, opcode & 0x20 == 0, funct3 & 3 == 1);
            let (funct7, rs2) = match (has_immediate, is_shift) {
                (false, _) => (bits(25, 7), Source::Register(rs2)),
                (true, false) => (0, Source::Immediate(immediate)),
                (true, true) if is_word && bits(25, 1) == 1 => return None,
                (true, true) => (bits(26, 6) << 1, Source::Immediate(bits(20, 6))),
            };
            Compute { operation: operation(funct3, funct7, is_word)?, is_word, rd, rs1, rs2 }
        }
        _ => return None,
    })
}

fn operation(funct3: i64, funct7: i64, is_word: bool) -> Option<Operation> {
    use Operation::*;
    let operation = match (funct7, funct3) {
        (0, _) => [Add, Sll, Slt, Sltu, Xor, Srl, Or, And][funct3 as usize],
        (1, _) => [Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu][funct3 as usize],
        (0x20, 0) => Sub,
        (0x20, 5) => Sra,
        _ => return None,
    };
    let is_only_for_doublewords = matches!(operation, Slt | Sltu | Xor | Or | And | Mulh | Mulhsu | Mulhu);
    (!(is_word && is_only_for_doublewords)).then_some(operation)
}
