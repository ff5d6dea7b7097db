//! The rules that end the chains of atomics.

use crate::table::condition::{bits, has_pointers, is_atomic, memory_align, memory_bits};
use crate::table::groups::ATOMIC_UPDATES;
use crate::table::{Condition, NewType, TableBuilder};
use gmir_ir::opcodes::*;

/// Holds for an access that only libatomic can make atomic, if the machine can do so up to `lock_free_bits`.
///
/// A lock does not keep out a plain instruction, so loads and stores must be sent to the library too:
/// `.libcall_if(is_atomic() & needs_atomic_library(64))` comes first in their chains.
pub fn needs_atomic_library(lock_free_bits: u32) -> Condition {
    let is_odd = memory_bits().above(8) & !memory_bits().is_power_of_two();
    memory_bits().above(lock_free_bits) | memory_align().below(memory_bits()) | is_odd
}

impl TableBuilder {
    /// Ends the chains of the compare-and-swaps and of [`ATOMIC_UPDATES`].
    ///
    /// The machine has a `G_ATOMIC_CMPXCHG` of `lock_free_bits`, or none if that is zero. Anything narrower
    /// is built from it, and anything wider or unaligned calls libatomic. So does such a load or store, unless
    /// its chain has a rule about atomic accesses already.
    pub fn expand_atomics(&mut self, lock_free_bits: u32) {
        for opcode in [G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE] {
            let mut mentions_atomics = false;
            for rule in self.chains.get(&opcode).into_iter().flatten() {
                rule.condition.for_each_test(&mut |test| mentions_atomics |= *test == is_atomic());
            }
            if !mentions_atomics {
                self.rules([opcode]).libcall_if(is_atomic() & needs_atomic_library(lock_free_bits));
                self.chains.entry(opcode).or_default().rotate_right(1);
            }
        }
        let as_scalar = NewType::Scalar(bits(0));
        self.rules([G_ATOMIC_CMPXCHG, G_ATOMICRMW_XCHG]).bitcast_if(has_pointers(0), 0, as_scalar);
        let with_routines = [
            G_ATOMIC_CMPXCHG,
            G_ATOMICRMW_XCHG,
            G_ATOMICRMW_ADD,
            G_ATOMICRMW_SUB,
            G_ATOMICRMW_AND,
            G_ATOMICRMW_NAND,
            G_ATOMICRMW_OR,
            G_ATOMICRMW_XOR,
        ];
        self.rules(with_routines).libcall_if(needs_atomic_library(lock_free_bits));
        self.rules(ATOMIC_UPDATES.into_iter().chain([G_ATOMIC_CMPXCHG, G_ATOMIC_CMPXCHG_WITH_SUCCESS]))
            .lower();
    }
}
