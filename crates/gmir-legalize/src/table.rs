//! Legality tables: what a machine can do, and what to do about the rest.
//!
//! Each opcode has an ordered chain of [`LegalizeRule`]s, and the first whose [`Condition`] holds for a [`Query`]
//! gives the [`Step`] to take. Rules are plain data, so a table can be printed and validated.
//!
//! ```
//! # mod gmir { pub use {gmir_ir::*, gmir_legalize as legalize}; }
//! use gmir::legalize::table::{Query, Step, TableBuilder};
//! use gmir::{llt::*, opcodes::*};
//!
//! let mut table = TableBuilder::new();
//! table.rules([G_ADD, G_SUB]).legal_for([S32, S64]).clamp_scalar(0, S32, S64).scalarize(0);
//! let table = table.finish();
//!
//! assert_eq!(table.step(&Query::new(G_ADD, [S32])), Step::Legal);
//! assert_eq!(table.step(&Query::new(G_SUB, [S8])), Step::WidenScalar(0, S32));
//! ```

mod address_spaces;
pub(crate) mod batches;
pub mod condition;
mod dense;
mod fallback;
pub mod groups;
mod query;
mod rule;
mod vocabulary;

pub use condition::{Condition, Measure};
pub(crate) use dense::Shape;
pub use fallback::{Runtime, needs_atomic_library};
pub use query::{MemoryQuery, Query, TypeTuple, Types};
pub use rule::{Action, Custom, LegalizeRule, NewType, Step};
pub use vocabulary::LegalizeRuleSet;

use crate::artifacts;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use batches::Groups;
use core::fmt;
use dense::{DenseTable, Verdict};
use gmir_ir::opcodes::G_IMPLICIT_DEF;
use gmir_ir::{Function, Inst};
use gmir_ir::{Llt, Opcode, Properties};

/// What a maths library calls floats of 128 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quadruples {
    /// `_Float128`, as in `sinf128`.
    #[default]
    Float128,
    /// `long double`, as in `sinl`.
    LongDouble,
    /// It has no routines for them.
    Absent,
}

/// Collects the rules of a [`LegalityTable`].
#[derive(Clone, Debug, Default)]
pub struct TableBuilder {
    chains: BTreeMap<Opcode, Vec<LegalizeRule>>,
    runtime: Runtime,
    va_list_words: Option<u32>,
    flat_address_spaces: u32,
    libcall_names: BTreeMap<String, String>,
    quadruples: Quadruples,
}

impl TableBuilder {
    /// A table with no rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds rules to the end of the chain of each of `opcodes`.
    pub fn rules(&mut self, opcodes: impl IntoIterator<Item = Opcode>) -> LegalizeRuleSet<'_> {
        LegalizeRuleSet::new(&mut self.chains, opcodes.into_iter().collect())
    }

    /// Makes the rules for pointers into address space 0 serve all the address spaces below `count`.
    pub fn flat_address_spaces(&mut self, count: u32) {
        self.flat_address_spaces = count;
    }

    /// Says what the maths library calls floats of 128 bits.
    pub fn name_quadruples(&mut self, quadruples: Quadruples) {
        self.quadruples = quadruples;
    }

    /// What [`expand_floats`](Self::expand_floats) was told, for a system whose libraries differ.
    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// Compiles the rules.
    pub fn finish(self) -> LegalityTable {
        let length = self.chains.keys().next_back().map_or(0, |last| last.index() + 1);
        let mut chains = alloc::vec![Vec::new(); length];
        let opcodes = self.chains.keys().copied().collect();
        for (opcode, chain) in self.chains {
            chains[opcode.index()] = chain;
        }
        let dense = DenseTable::new(&chains);
        LegalityTable {
            groups: Groups::new(|opcode| dense.shape(opcode)),
            dense,
            chains,
            opcodes,
            runtime: self.runtime,
            va_list_words: self.va_list_words,
            flat_address_spaces: self.flat_address_spaces,
            libcall_names: self.libcall_names,
            quadruples: self.quadruples,
        }
    }
}

/// Which instructions are legal on a machine, and the step that brings each other one closer.
///
/// An opcode with no rules is unsupported, unless it is structural or a user's own: those are legal.
/// Threads can share one.
#[derive(Clone, Debug)]
pub struct LegalityTable {
    /// The rules of each opcode, by its index.
    chains: Vec<Vec<LegalizeRule>>,
    opcodes: Vec<Opcode>,
    dense: DenseTable,
    pub(crate) groups: Groups,
    pub(crate) runtime: Runtime,
    pub(crate) va_list_words: Option<u32>,
    pub(crate) flat_address_spaces: u32,
    libcall_names: BTreeMap<String, String>,
    pub(crate) quadruples: Quadruples,
}

impl LegalityTable {
    /// A builder that holds these rules, for adding more.
    pub fn into_builder(mut self) -> TableBuilder {
        let Self { runtime, va_list_words, flat_address_spaces, libcall_names, quadruples, .. } = self;
        let chain = |&opcode: &Opcode| (opcode, core::mem::take(&mut self.chains[opcode.index()]));
        let chains = self.opcodes.iter().map(chain).collect();
        TableBuilder { chains, runtime, va_list_words, flat_address_spaces, libcall_names, quadruples }
    }

    /// The chain of `opcode`, in order.
    pub fn rules(&self, opcode: Opcode) -> &[LegalizeRule] {
        self.chains.get(opcode.index()).map_or(&[], Vec::as_slice)
    }

    /// The step for an instruction that fits `query`.
    #[inline]
    pub fn step(&self, query: &Query) -> Step {
        match self.dense.verdict_on_query(&self.chains, query) {
            Verdict::Legal => Step::Legal,
            Verdict::Rule(position) => self.rules(query.opcode)[position].action.step(query),
            Verdict::SearchFrom(position) => self.search(query, position),
        }
    }

    fn search(&self, query: &Query, first: usize) -> Step {
        if query.types.iter().any(|ty| self.in_space_zero(ty) != ty) {
            return self.step_in_other_space(query);
        }
        let chain = self.rules(query.opcode);
        match chain[first..].iter().find(|rule| rule.condition.holds(query)) {
            Some(rule) => rule.action.step(query),
            None if chain.is_empty() && is_legal_by_default(query.opcode) => Step::Legal,
            None => Step::Unsupported,
        }
    }

    /// The step for `inst`. At the table's common types this is one look-up.
    #[inline(always)]
    pub fn step_for(&self, function: &Function, inst: Inst) -> Step {
        match self.dense.verdict(&self.chains, function, inst) {
            Verdict::Legal => Step::Legal,
            Verdict::Rule(position) => match &self.rules(function.opcode(inst))[position].action {
                &Action::WidenScalar(index, NewType::Exactly(ty)) => Step::WidenScalar(index, ty),
                action => step_of(action, function, inst),
            },
            Verdict::SearchFrom(position) => self.search_for(function, inst, position),
        }
    }

    #[inline(never)]
    fn search_for(&self, function: &Function, inst: Inst, first: usize) -> Step {
        self.search(&Query::of(function, inst), first)
    }

    /// Calls `doubt` on each of `insts`, which all have one `shape`, unless its types are known to make it legal.
    #[inline]
    pub(crate) fn doubt(&self, shape: Shape, function: &Function, insts: &[Inst], doubt: impl FnMut(Inst)) {
        self.dense.doubt(shape, function, insts, doubt);
    }

    /// Whether an opcode that has one type index and no access is legal at `ty`.
    #[inline]
    pub(crate) fn is_legal_at(&self, opcode: Opcode, ty: Llt) -> bool {
        match self.dense.verdict_on_type(&self.chains, opcode, ty) {
            Verdict::Legal => true,
            Verdict::Rule(_) => false,
            Verdict::SearchFrom(first) => {
                matches!(self.search(&Query::new(opcode, [ty]), first), Step::Legal)
            }
        }
    }

    /// Whether `inst` may stand in a legalized function.
    ///
    /// What the machine can do with any inputs, it can do with constants, even if the table has a step that does
    /// better for those.
    #[inline]
    pub fn is_legal(&self, function: &Function, inst: Inst) -> bool {
        let for_any_inputs = || Query { constants: Default::default(), ..Query::of(function, inst) };
        self.needs_no_step(function, inst) || matches!(self.step(&for_any_inputs()), Step::Legal)
    }

    /// Whether the legalizer would leave `inst` as it is.
    ///
    /// Parameters, calls and returns keep their types, so the conversions next to them also stay where the machine
    /// has no register of that type.
    #[inline]
    pub fn needs_no_step(&self, function: &Function, inst: Inst) -> bool {
        matches!(self.step_for(function, inst), Step::Legal)
            || artifacts::is_at_boundary(self, function, inst)
    }

    /// Whether the machine has registers of type `ty`: whether a `G_IMPLICIT_DEF` of it is legal.
    #[inline]
    pub fn has_register_for(&self, ty: Llt) -> bool {
        self.is_legal_at(G_IMPLICIT_DEF, ty)
    }

    /// Makes the legalizer call `name` where it would call `default`.
    pub fn rename_libcall(&mut self, default: &str, name: &str) {
        self.libcall_names.insert(default.into(), name.into());
    }

    /// Each routine that has been renamed: its default name, and the one that is called.
    pub fn renamed_libcalls(&self) -> impl Iterator<Item = (&str, &str)> {
        self.libcall_names.iter().map(|(default, name)| (default.as_str(), name.as_str()))
    }

    /// The name under which the routine `default` is called.
    pub fn libcall_name<'a>(&'a self, default: &'a str) -> &'a str {
        self.libcall_names.get(default).map_or(default, String::as_str)
    }
}

#[inline(never)]
fn step_of(action: &Action, function: &Function, inst: Inst) -> Step {
    action.step(&Query::of(function, inst))
}

fn is_legal_by_default(opcode: Opcode) -> bool {
    opcode.info().is_none_or(|info| info.has(Properties::STRUCTURAL))
}

/// Prints each chain once, under the opcodes that share it.
impl fmt::Display for LegalityTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut unprinted = self.opcodes.clone();
        while let Some(&first) = unprinted.first() {
            let chain = self.rules(first);
            write_list(f, unprinted.extract_if(.., |opcode| self.rules(*opcode) == chain), ", ")?;
            writeln!(f, ":")?;
            chain.iter().try_for_each(|rule| writeln!(f, "  {rule}"))?;
        }
        Ok(())
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = impl fmt::Display>,
    separator: &str,
) -> fmt::Result {
    let mut items = items.into_iter().enumerate();
    items.try_for_each(|(position, item)| write!(f, "{}{item}", if position == 0 { "" } else { separator }))
}

#[cfg(test)]
mod tests {
    use super::condition::*;
    use super::*;
    use gmir_ir::{llt::*, opcodes::*};

    fn example() -> LegalityTable {
        let mut table = TableBuilder::new();
        table
            .rules([G_ADD, G_SUB])
            .legal_for([S32, S64, V4S32])
            .clamp_scalar(0, S32, S64)
            .widen_scalar_to_next_pow2(0)
            .clamp_num_elements(0, V4S32, V4S32)
            .scalarize(0);
        table
            .rules([G_LOAD])
            .lower_if(memory_align().below(memory_bits()) & !is_atomic())
            .legal_for([(S32, P0)]);
        table.finish()
    }

    #[test]
    fn the_first_rule_that_matches_decides() {
        let step = |ty| example().step(&Query::new(G_SUB, [ty]));
        assert_eq!(step(S64), Step::Legal);
        assert_eq!(step(S1), Step::WidenScalar(0, S32));
        assert_eq!(step(Llt::scalar(33)), Step::WidenScalar(0, S64));
        assert_eq!(step(Llt::scalar(160)), Step::NarrowScalar(0, S64));
        assert_eq!(step(V2S32), Step::MoreElements(0, V4S32));
        assert_eq!(step(Llt::vector(9, S32)), Step::FewerElements(0, V4S32));
        assert_eq!(step(V2S64), Step::FewerElements(0, S64));
    }

    #[test]
    fn only_structure_and_user_opcodes_are_legal_without_rules() {
        let step = |opcode| example().step(&Query::new(opcode, [S32]));
        assert_eq!(step(COPY), Step::Legal);
        assert_eq!(step(Opcode::custom(3)), Step::Legal);
        assert_eq!(step(G_MUL), Step::Unsupported);
    }

    #[test]
    fn a_table_prints_each_chain_once() {
        insta::assert_snapshot!(example(), @"
        G_ADD, G_SUB:
          legal if types in [s32, s64, <4 x s32>]
          widen type 0 to s32 if is_scalar(0) and bits(0) < 32
          narrow type 0 to s64 if is_scalar(0) and bits(0) > 64
          widen type 0 to a scalar of next_pow2(bits(0)) bits if is_scalar(0) and not is_pow2(bits(0))
          pad type 0 to <4 x s32> if type 0 is a vector of [s32] and lanes(0) < 4
          split type 0 into <4 x s32> if type 0 is a vector of [s32] and lanes(0) > 4
          split type 0 into one lane if is_vector(0)
        G_LOAD:
          lower if memory_align < memory_bits and not atomic
          legal if types in [(s32, p0)]
        ");
    }
}
