//! Finds instances on which a rule fires.
//!
//! An instance is drawn from a list of seeds, one for each choice. The search changes a few seeds at a time, and
//! keeps the list that gets furthest through the guard. Once one fires, its neighbours probe the guard's edges.

use super::drawing::{Drawing, Genes, Setting};
use super::subject::{Drawn, Instance, Miss, Subject, try_rewrite};
use super::{Fault, describe};
use fastrand::Rng;
use gmir_ir::{Function, Int, Journal};
use std::collections::HashSet;

/// How many draws may go by with nothing new, for each unit of patience.
const DRAWS: u32 = 60;
/// An old instance counts as this many draws, since it shows that few others are left.
const DRAWS_PER_REPEAT: u32 = 5;
/// As does a failure to find types.
const DRAWS_PER_UNTYPED: u32 = 20;

pub(super) struct Search<'a> {
    pub(super) subject: &'a mut dyn Subject,
    rng: Rng,
    /// The genes that have fired. They are a good start at other widths too.
    fired: Vec<Genes>,
    /// The best miss at the current setting.
    best: Option<(Setting, u32, Genes)>,
    /// The best miss of all.
    nearest: Option<Miss>,
    seen: HashSet<String>,
    before: Instance,
    after: Function,
}

pub(super) struct Rewrite<'a> {
    pub(super) before: &'a Instance,
    pub(super) after: &'a Function,
}

enum Trial {
    Untyped,
    Missed(Miss),
    Fired,
}

impl<'a> Search<'a> {
    pub(super) fn new(subject: &'a mut dyn Subject) -> Self {
        let (fired, best, nearest, seen, before, after) = Default::default();
        Self { subject, rng: Rng::with_seed(0), fired, best, nearest, seen, before, after }
    }

    pub(super) fn with_seed(self, seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), ..self }
    }

    /// What has kept the rule from firing.
    pub(super) fn obstacle(&self) -> String {
        self.nearest.as_ref().map_or("no well-typed instance could be drawn".into(), Miss::to_string)
    }

    /// The instance at `setting` that has come nearest to firing since the last that was found.
    pub(super) fn near_miss(&mut self, setting: Setting) -> Result<Option<Instance>, Fault> {
        let Some((_, _, mut genes)) = self.best.clone().filter(|best| best.0 == setting) else {
            return Ok(None);
        };
        let mut function = Function::default();
        Ok(draw(self.subject, &mut function, setting, &mut genes, &[])?
            .map(|drawn| Instance { function, drawn }))
    }

    /// A rewrite of an instance that has not come up before.
    pub(super) fn next(&mut self, setting: Setting, patience: u32) -> Result<Option<Rewrite<'_>>, Fault> {
        self.best.take_if(|(found_at, ..)| *found_at != setting);
        let mut draws = 0;
        while draws < DRAWS * patience {
            let mut genes = self.breed();
            match self.try_genes(setting, &mut genes)? {
                Trial::Untyped => draws += DRAWS_PER_UNTYPED * patience.isqrt(),
                Trial::Missed(miss) => {
                    draws += 1;
                    if self.best.as_ref().is_none_or(|(_, score, _)| miss.score() >= *score) {
                        self.best = Some((setting, miss.score(), genes));
                    }
                    if self.nearest.as_ref().is_none_or(|nearest| miss.score() > nearest.score()) {
                        self.nearest = Some(miss);
                    }
                }
                Trial::Fired if self.seen.insert(self.before.function.to_string()) => {
                    self.fired.push(genes);
                    return Ok(Some(Rewrite { before: &self.before, after: &self.after }));
                }
                Trial::Fired => draws += DRAWS_PER_REPEAT,
            }
        }
        Ok(None)
    }

    fn breed(&mut self) -> Genes {
        let parent = match self.rng.u8(..4) {
            0 => None,
            1 | 2 if !self.fired.is_empty() => self.rng.choice(&self.fired),
            _ => self.best.as_ref().map(|(.., genes)| genes),
        };
        Genes::mutant(parent, &mut self.rng)
    }

    /// Leaves the instance in `before` and its rewrite in `after`, if the rule fires.
    fn try_genes(&mut self, setting: Setting, genes: &mut Genes) -> Result<Trial, Fault> {
        let mut wanted: Vec<(usize, Int)> = Vec::new();
        let outcome = loop {
            let Some(drawn) = draw(self.subject, &mut self.after, setting, genes, &wanted)? else {
                return Ok(Trial::Untyped);
            };
            self.before.drawn = drawn;
            match try_rewrite(self.subject, &mut self.after, drawn) {
                // The rule has said what a computed constant should be, so it is given that.
                Ok(Some(Miss::Wanted(node, value))) if wanted.iter().all(|(given, _)| *given != node) => {
                    wanted.push((node, value));
                }
                Ok(Some(miss)) => return Ok(Trial::Missed(miss)),
                Ok(None) => break Ok(()),
                Err(reason) => break Err(reason),
            }
        };
        let before = &mut self.before.function;
        draw(self.subject, before, setting, genes, &wanted)?;
        match before.verify().map_err(|error| format!("the instance is invalid: {error}")).and(outcome) {
            Ok(()) => Ok(Trial::Fired),
            Err(reason) => Err(Fault::Broken { instance: describe(before), reason }),
        }
    }
}

fn draw(
    subject: &dyn Subject,
    function: &mut Function,
    setting: Setting,
    genes: &mut Genes,
    wanted: &[(usize, Int)],
) -> Result<Option<Drawn>, Fault> {
    let mut drawing = Drawing::new(function, setting, genes);
    let drawn = subject.draw(&mut drawing, wanted);
    drawing.finish();
    match Journal::of_mut(function).take_misuse() {
        Some(reason) => Err(Fault::Broken { instance: describe(function), reason }),
        None => Ok(drawn),
    }
}
