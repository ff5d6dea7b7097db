//! A table for finding an instruction that computes the same as another.

use crate::Request;
use gmir_ir::{Attr, Flags, Function, Inst, Llt, Opcode, Properties, Reg};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Pure instructions, one for each distinct computation. Flags are not part of the computation.
///
/// A look-up compares against an instruction as it is now, so entries need no removing when it changes or goes.
#[derive(Clone, Default)]
pub struct Expressions {
    entries: HashTable<(u32, Inst)>,
}

#[derive(Clone, Copy)]
struct Key<'a> {
    opcode: Opcode,
    attr: Attr,
    /// The first and last result types. With the opcode and inputs, they settle the others.
    types: [Llt; 2],
    inputs: &'a [Reg],
    commutes: bool,
}

impl<'a> Key<'a> {
    #[inline]
    fn new(function: &Function, opcode: Opcode, attr: Attr, types: [Llt; 2], inputs: &'a [Reg]) -> Self {
        let commutes = inputs.len() > 1 && function.opcode_info(opcode).has(Properties::COMMUTES);
        Self { opcode, attr, types, inputs, commutes }
    }

    #[inline]
    fn of(function: &'a Function, inst: Inst) -> Self {
        let data = &function[inst];
        Self::new(function, data.opcode(), data.attr(), result_types(function, inst), function.inputs(inst))
    }

    #[inline]
    fn hash(&self) -> u32 {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let head = u64::from(self.attr.payload()) << 32 | u64::from(self.types[0].packed());
        let mut hash = mix((self.opcode.index() as u64) << 32, head);
        let mut rest = self.inputs;
        if let ([first, second, others @ ..], true) = (rest, self.commutes) {
            hash = mix(
                hash,
                u64::from(first.min(second).as_u32()) << 32 | u64::from(first.max(second).as_u32()),
            );
            rest = others;
        }
        (rest.iter().fold(hash, |hash, input| mix(hash, input.as_u32().into())) >> 32) as u32
    }

    #[inline]
    fn describes(&self, function: &Function, inst: Inst) -> bool {
        function.opcode(inst) == self.opcode
            && function[inst].attr() == self.attr
            && result_types(function, inst) == self.types
            && match (self.inputs, function.inputs(inst)) {
                (ours, theirs) if ours.iter().eq(theirs) => true,
                ([a, b, ours @ ..], [c, d, theirs @ ..]) => self.commutes && (a, b, ours) == (d, c, theirs),
                _ => false,
            }
    }
}

#[inline]
fn result_types(function: &Function, inst: Inst) -> [Llt; 2] {
    let results = function.results(inst);
    [results.first(), results.last()].map(|result| result.map_or(Llt::INVALID, |&result| function.ty(result)))
}

/// The table takes its bucket from the low bits and its tag from the high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Expressions {
    /// Whether an equal instruction may stand in for `inst`.
    #[inline]
    pub fn can_share(function: &Function, inst: Inst) -> bool {
        function.info(inst).is_pure()
            && !function[inst].flags().contains(Flags::NO_MERGE)
            && !function.results(inst).is_empty()
    }

    /// Forgets every instruction. Call it before turning to another function.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// The recorded instruction that computes what `request` would.
    #[inline]
    pub fn find(&self, function: &Function, request: &Request<'_>) -> Option<Inst> {
        let types = [*request.results.first()?, *request.results.last()?];
        let key = Key::new(function, request.opcode, request.attr, types, request.inputs);
        let hash = key.hash();
        let found =
            self.entries.find(widen(hash), |entry| entry.0 == hash && key.describes(function, entry.1));
        found.map(|entry| entry.1)
    }

    /// The record for what `inst` computes, which the caller may overwrite. A new record holds `inst`.
    #[inline]
    pub fn record(&mut self, function: &Function, inst: Inst) -> &mut Inst {
        let key = Key::of(function, inst);
        let hash = key.hash();
        let is_equal = |entry: &(u32, Inst)| entry.0 == hash && key.describes(function, entry.1);
        match self.entries.entry(widen(hash), is_equal, |entry| widen(entry.0)) {
            Entry::Occupied(entry) => &mut entry.into_mut().1,
            Entry::Vacant(entry) => &mut entry.insert((hash, inst)).into_mut().1,
        }
    }
}
