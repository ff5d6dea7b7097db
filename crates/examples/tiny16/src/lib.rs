//! Tiny16, a machine with 16-bit registers and no multiplier, divider or floats.
//!
//! `docs/adding-a-target.md` walks through this file.

#![no_std]

use gmir::ir::DataModel;
use gmir::legalize::table::condition::{immediate_in, memory_align, memory_bits, type_in, types_in};
use gmir::legalize::table::groups::SHIFTS;
use gmir::legalize::table::{Custom, Runtime, TableBuilder};
use gmir::legalize::{Expander, Expansion, LegalityTable, Operation};
use gmir::llt::{S16, S32, S64};
use gmir::opcodes::*;
use gmir::{IntPredicate, Llt, Target};

/// The type of a pointer.
pub const P0: Llt = Llt::pointer(0, 16);

/// The Tiny16 target.
#[derive(Debug)]
pub struct Tiny16 {
    table: LegalityTable,
}

impl Target for Tiny16 {
    fn name(&self) -> &str {
        "tiny16"
    }

    fn data_model(&self) -> DataModel {
        DataModel::LITTLE_ENDIAN_64.with_pointer_bits(16)
    }

    fn legality(&self) -> &LegalityTable {
        &self.table
    }
}

impl Default for Tiny16 {
    fn default() -> Self {
        let mut table = TableBuilder::new();

        // Registers, addresses and branches.
        table
            .rules([G_IMPLICIT_DEF, G_CONSTANT, G_PHI, G_FREEZE, G_CONSTANT_FOLD_BARRIER])
            .legal_for([S16, P0]);
        table
            .rules([G_FRAME_INDEX, G_GLOBAL_VALUE, G_CONSTANT_POOL, G_BLOCK_ADDR, G_JUMP_TABLE])
            .legal_for([P0]);
        table.rules([G_PTR_ADD, G_INTTOPTR, G_BRJT, G_DYN_STACKALLOC]).legal_for([(P0, S16)]);
        table.rules([G_PTRTOINT]).legal_for([(S16, P0)]);
        table.rules([G_BRINDIRECT, G_STACKSAVE, G_STACKRESTORE, G_VASTART]).legal_for([P0]);
        table.rules([G_BRCOND]).legal_for([S16]);
        table.rules([G_TRAP, G_DEBUGTRAP, G_FENCE]).legal();

        // Arithmetic. There is no conditional move, so a select becomes logic.
        table.rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_BSWAP]).legal_for([S16]);
        table.rules(SHIFTS).legal_for([(S16, S16)]);
        table.rules([G_ICMP]).legal_for([(S16, S16), (S16, P0)]);
        table.rules([G_SEXT_INREG]).legal_if(type_in(0, [S16]) & immediate_in([8]));
        table.rules([G_MUL]).custom_if(type_in(0, [S16]), &SHIFT_AND_ADD).libcall_for([S32, S64]);

        // Bytes, and words at even addresses.
        let moves_byte = || types_in([(S16, P0)]) & memory_bits().is(8);
        let moves_word = types_in([(S16, P0), (P0, P0)]) & memory_bits().is(16) & memory_align().is(16);
        table.rules([G_LOAD, G_STORE]).legal_if(moves_byte() | moves_word);
        table.rules([G_ZEXTLOAD]).legal_if(moves_byte());

        // Everything else.
        table.expand_floats(Runtime::default());
        table.expand_atomics(0);
        table.expand_the_rest(S16, S16);
        Self { table: table.finish() }
    }
}

const SHIFT_AND_ADD: Custom = Custom::new("shift and add", shift_and_add);

/// Adds the left input to the product for each set bit of the right one.
fn shift_and_add(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let [product, ..] = x.build_loop(
        op,
        // A product of poison is only poison, but a branch on it is undefined.
        |x| [x.constant(S16, 0), lhs, x.freeze(rhs)],
        |x, [product, addend, bits]| {
            let lowest = x.and(bits, 1);
            let mask = x.neg(lowest);
            let term = x.and(addend, mask);
            let next = [x.add(product, term), x.shl(addend, 1), x.lshr(bits, 1)];
            (next, x.icmp(IntPredicate::Ne, next[2], 0))
        },
    )?;
    Ok(product.into())
}
