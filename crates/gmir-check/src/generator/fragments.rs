//! The small functions that generated ones are spliced from. Finding one is a search, so they are kept a while.

use super::operations;
use crate::rules::{drawn_instance, rule_instance};
use fastrand::Rng;
use gmir_combine::{Instances, RuleSet};
use gmir_ir::opcodes::G_RETURN;
use gmir_ir::{Dominators, Function, Llt, Opcode};
use hashbrown::HashMap;

/// The lanes and width that a function mostly computes at. One that is listed again gets more fragments.
#[rustfmt::skip]
const THEMES: &[(u32, u32)] = &[
    (1, 32), (1, 32), (1, 32), (1, 32), (1, 64), (1, 64), (1, 64), (1, 64), (1, 8), (1, 8), (1, 16), (1, 16),
    (1, 1), (1, 3), (1, 7), (1, 24), (1, 33), (1, 65), (1, 128),
    (2, 32), (4, 32), (2, 64), (4, 16), (3, 8), (2, 1),
];

/// So many consecutive seeds share their fragments.
const SEEDS_PER_ERA: u64 = 1 << 16;

/// An index into [`THEMES`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Theme(usize);

impl Theme {
    pub(super) fn any(rng: &mut Rng) -> Self {
        Self(rng.usize(..THEMES.len()))
    }

    pub(super) fn ty(self) -> Llt {
        let (lanes, width) = THEMES[self.0];
        Llt::scalar(width).with_lanes(lanes)
    }

    /// Some guards seldom hold. Searching long for them at every theme would cost more than the testing.
    fn patience(self) -> u32 {
        if matches!(self.0, 0 | 4) { 30 } else { 1 }
    }
}

enum Source {
    Rule(String),
    Operation(Opcode),
}

pub(super) struct Fragments {
    rules: RuleSet,
    sources: Vec<Source>,
    era: u64,
    /// By source and theme. `None` records a search that found nothing.
    found: HashMap<(usize, Theme), Option<Function>>,
}

impl Fragments {
    pub(super) fn new(rules: RuleSet) -> Self {
        let mut sources = Vec::new();
        // However few the rules are, they get half of the picks or more.
        let repeats = operations::opcodes().count().div_ceil(rules.iter().len().max(1));
        for rule in (0..repeats).flat_map(|_| rules.iter()) {
            // A rule that is written by hand covers many cases, and memory and control flow have only such.
            let weight = if matches!(rule.instances(), Instances::Pattern(_)) { 1 } else { 4 };
            sources.extend((0..weight).map(|_| Source::Rule(rule.name().into())));
        }
        sources.extend(operations::opcodes().map(Source::Operation));
        Self { rules, sources, era: 0, found: HashMap::new() }
    }

    pub(super) fn prepare_for(&mut self, seed: u64) {
        if self.era != seed / SEEDS_PER_ERA {
            self.era = seed / SEEDS_PER_ERA;
            self.found.clear();
        }
    }

    /// Some fragment of this theme, unless the source that was picked has none.
    pub(super) fn pick(&mut self, theme: Theme, rng: &mut Rng) -> Option<&Function> {
        let source = rng.usize(..self.sources.len());
        let search = || {
            let seed = Rng::with_seed(self.era << 32 ^ (source * THEMES.len() + theme.0) as u64).u64(..);
            let found = match self.sources[source] {
                Source::Rule(ref name) => {
                    rule_instance(&self.rules, name, theme.ty(), seed, theme.patience())
                }
                Source::Operation(opcode) => {
                    drawn_instance(&|s| operations::draw(s, opcode), theme.ty(), seed)
                }
            };
            found.filter(can_return)
        };
        self.found.entry((source, theme)).or_insert_with(search).as_ref()
    }
}

fn can_return(fragment: &Function) -> bool {
    let dominators = Dominators::new(fragment);
    let mut returns = fragment.all_insts().filter(|&inst| fragment.opcode(inst) == G_RETURN);
    returns.all(|inst| dominators.is_reachable(fragment.block_of(inst)))
}
