//! A shortest formula for each function of three bits that has a short one.

use gmir_ir::Opcode;
use gmir_ir::opcodes::{G_AND, G_OR, G_XOR};

/// A function's value for each setting of its inputs.
pub(super) type Table = u8;

pub(super) const LEAVES: [Table; 3] = [0b1010_1010, 0b1100_1100, 0b1111_0000];
const MAX_COST: u8 = 4;

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Leaf(usize),
    Not(Table),
    Logic(Opcode, Table, Table),
}

/// By table, the formula and how many instructions it takes.
pub(super) static FORMULAS: [(Option<Formula>, u8); 256] = search();

pub(super) const fn apply(opcode: Opcode, lhs: Table, rhs: Table) -> Table {
    match opcode {
        G_AND => lhs & rhs,
        G_OR => lhs | rhs,
        _ => lhs ^ rhs,
    }
}

const fn search() -> [(Option<Formula>, u8); 256] {
    let mut best = [(None, u8::MAX); 256];
    // The functions that have been found, cheapest first.
    let (mut found, mut count) = ([0; 256], 0);
    while count < LEAVES.len() {
        (best[LEAVES[count] as usize], found[count]) = ((Some(Formula::Leaf(count)), 0), LEAVES[count]);
        count += 1;
    }
    let mut cost = 1;
    while cost <= MAX_COST {
        let (known, mut step) = (count, 0);
        while step < known * 4 {
            let (x, choice, mut partner) = (found[step / 4], step % 4, 0);
            let left = cost - 1 - best[x as usize].1;
            while partner < known && best[found[partner] as usize].1 <= left {
                let (formula, table) = match choice {
                    3 => (Formula::Not(x), !x),
                    _ => {
                        let opcode = [G_AND, G_OR, G_XOR][choice];
                        (Formula::Logic(opcode, x, found[partner]), apply(opcode, x, found[partner]))
                    }
                };
                if best[table as usize].0.is_none() && table != 0 && table != Table::MAX {
                    (best[table as usize], found[count]) = ((Some(formula), cost), table);
                    count += 1;
                }
                partner += 1;
            }
            step += 1;
        }
        cost += 1;
    }
    best
}
