//! Runs an analysis on demand, with a bounded stack however long the chain of definitions is.

use super::Analyses;
use alloc::vec::Vec;
use gmir_ir::{Dominators, EntityRef, Function, Inst, Llt, Reg};

/// Beyond this depth, inputs are put off instead of being computed by recursion.
const MAX_RECURSION: u32 = 24;
const ABSENT: u32 = u32::MAX;

/// What an analysis knows of one register.
pub(super) trait Fact: Clone {
    /// What holds of any value of type `ty`.
    fn unknown(ty: Llt) -> Self;

    /// The fact about `reg`, if that is quicker to make than to look up. It must not rest on any input.
    #[inline]
    fn evident(_: &Function, _: Reg) -> Option<Self> {
        None
    }

    /// The fact about `reg`, which `def` defines, from the facts about its inputs.
    fn compute(query: &mut Query<'_, Self>, def: Inst, reg: Reg) -> Self;
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) function: &'a Function,
    pub(super) dominators: &'a Dominators,
    pub(super) analyses: &'a Analyses,
}

pub(super) struct Cache<F> {
    /// For each register, its place in `facts`.
    places: Vec<u32>,
    facts: Vec<(Reg, F)>,
    postponed: Vec<Reg>,
}

impl<F> Default for Cache<F> {
    fn default() -> Self {
        Self { places: Vec::new(), facts: Vec::new(), postponed: Vec::new() }
    }
}

impl<F: Fact> Cache<F> {
    pub(super) fn clear(&mut self) {
        self.facts.drain(..).for_each(|(reg, _)| self.places[reg.index()] = ABSENT);
    }

    /// Forgets `reg`, and says whether anything was known.
    #[inline]
    pub(super) fn remove(&mut self, reg: Reg) -> bool {
        self.places.get_mut(reg.index()).is_some_and(|place| core::mem::replace(place, ABSENT) != ABSENT)
    }

    #[inline]
    pub(super) fn has(&self, reg: Reg) -> bool {
        self.cached(reg).is_some()
    }

    #[inline]
    fn cached(&self, reg: Reg) -> Option<&F> {
        self.facts.get(*self.places.get(reg.index())? as usize).map(|(_, fact)| fact)
    }

    #[inline]
    pub(super) fn get(&mut self, context: Context<'_>, reg: Reg) -> F {
        match self.cached(reg) {
            Some(fact) => fact.clone(),
            None => self.compute(context, reg),
        }
    }

    fn compute(&mut self, context: Context<'_>, reg: Reg) -> F {
        if self.places.len() < context.function.reg_capacity() {
            self.places.resize(2 * context.function.reg_capacity(), ABSENT);
        }
        let mut next = reg;
        loop {
            let mut query = Query { context, cache: self, depth: 0, is_incomplete: false };
            let fact = query.of(next);
            if !query.is_incomplete {
                if self.postponed.last() == Some(&next) {
                    self.postponed.pop();
                } else {
                    return fact;
                }
            }
            next = self.postponed.last().copied().unwrap_or(reg);
        }
    }
}

/// One attempt at a fact. If it runs too deep it postpones what it lacks, and its answers are thrown away.
pub(super) struct Query<'a, F> {
    pub(super) context: Context<'a>,
    cache: &'a mut Cache<F>,
    depth: u32,
    is_incomplete: bool,
}

impl<F: Fact> Query<'_, F> {
    /// The fact about `reg`.
    #[inline(always)]
    pub(super) fn of(&mut self, reg: Reg) -> F {
        if let Some(fact) = F::evident(self.context.function, reg) {
            return fact;
        }
        match self.cache.cached(reg) {
            Some(fact) => fact.clone(),
            None => self.compute(reg),
        }
    }

    fn compute(&mut self, reg: Reg) -> F {
        let function = self.context.function;
        let Some(def) = function.def(reg) else { return F::unknown(function.ty(reg)) };
        if self.is_incomplete || self.depth == MAX_RECURSION {
            self.is_incomplete = true;
            self.cache.postponed.push(reg);
            return F::unknown(function.ty(reg));
        }
        self.depth += 1;
        let fact = F::compute(self, def, reg);
        self.depth -= 1;
        if !self.is_incomplete {
            self.cache.places[reg.index()] = self.cache.facts.len() as u32;
            self.cache.facts.push((reg, fact.clone()));
        }
        fact
    }

    /// Whether every input of `phi` can be asked about without going round a loop.
    pub(super) fn is_acyclic(&self, phi: Inst) -> bool {
        let Context { function, dominators, .. } = self.context;
        let place = |inst| dominators.preorder_index(function.block_of(inst));
        let is_earlier =
            |def| place(def).is_some() && place(def) < place(phi) || function.inputs(def).is_empty();
        let inputs = function.inputs(phi);
        !inputs.is_empty() && inputs.iter().all(|&input| function.def(input).is_some_and(is_earlier))
    }
}
