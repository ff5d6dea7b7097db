//! What is being checked: how its instances are drawn, and how it is run on one.

use super::drawing::Drawing;
use super::instance;
use gmir_combine::pattern::Progress;
use gmir_combine::{
    CombineTarget, Combiner, CombinerHelper, Instances, Profitability, Rule, RuleSet, Sampler, Shape,
};
use gmir_ir::{Function, Inst, Int, Llt, Opcode};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) trait Subject {
    /// Builds an instance in which the given nodes of a pattern have the given constants.
    fn draw(&self, drawing: &mut Drawing, wanted: &[(usize, Int)]) -> Option<Drawn>;

    /// Rewrites an instance, or says why it did not. An error is a fault.
    fn rewrite(&mut self, instance: &mut Function, drawn: Drawn) -> Result<Option<Miss>, String>;

    /// How many rules' worth of cases it covers.
    fn breadth(&self) -> u32 {
        1
    }
}

/// The part of an instance that is not in its function.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawn {
    /// The only place where the rule is to be tried, if there is one.
    root: Option<Inst>,
    target: Whim,
}

/// How near a rule came to firing.
#[derive(Clone, Default)]
pub(super) enum Miss {
    #[default]
    Unmatched,
    Wanted(usize, Int),
    /// So many conditions of the guard held, and the next did not.
    Guard(usize),
    Declined(&'static str),
}

impl Miss {
    pub(super) fn score(&self) -> u32 {
        match *self {
            Self::Unmatched => 0,
            Self::Wanted(node, _) => 1 + node as u32,
            Self::Guard(count) => 1_000 + count as u32,
            Self::Declined(_) => u32::MAX,
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unmatched => f.write_str("it matched none of its instances"),
            Self::Wanted(..) => f.write_str("its computed constants never all matched"),
            Self::Guard(count) => write!(f, "condition {} of its guard never held", count + 1),
            Self::Declined(reason) => f.write_str(reason),
        }
    }
}

/// A transformation that is not a rule.
pub(super) struct Transformation<'a> {
    pub(super) draw: &'a dyn Fn(&mut dyn Sampler<'_>),
    pub(super) transform: &'a mut dyn FnMut(&mut Function) -> Result<bool, String>,
}

impl Subject for Transformation<'_> {
    fn draw(&self, drawing: &mut Drawing, _: &[(usize, Int)]) -> Option<Drawn> {
        (self.draw)(drawing);
        drawing.has_instructions().then(Drawn::default)
    }

    fn rewrite(&mut self, instance: &mut Function, _: Drawn) -> Result<Option<Miss>, String> {
        Ok((!(self.transform)(instance)?).then_some(Miss::Unmatched))
    }
}

/// A rule, alone in a real combiner.
pub(super) struct RuleSubject {
    watched: Watched,
    shapes: Vec<Shape>,
    combiner: Combiner,
}

/// Passes for a rule, but lets it fire only once, and notes how far it gets.
#[derive(Clone)]
struct Watched {
    only: RuleSet,
    watch: Arc<Mutex<Watch>>,
}

#[derive(Default)]
struct Watch {
    root: Option<Inst>,
    has_fired: bool,
    nearest: Miss,
}

impl RuleSubject {
    pub(super) fn new(rules: &RuleSet, name: &str) -> Result<Self, String> {
        let only = rules.only(name).map_err(|error| error.to_string())?;
        if only.iter().len() > 1 {
            return Err("another rule has the same name".into());
        }
        let watched = Watched { only, watch: Arc::default() };
        Ok(Self { shapes: watched.shapes(), combiner: Combiner::new(watched.clone()), watched })
    }
}

impl Subject for RuleSubject {
    fn draw(&self, drawing: &mut Drawing, wanted: &[(usize, Int)]) -> Option<Drawn> {
        let (target, is_legalized) = (Whim(drawing.rng().u64(..)), drawing.below(4) == 0);
        drawing.function_mut().set_legalized(is_legalized);
        let root = match self.watched.rule().instances() {
            Instances::Pattern(rule) => Some(instance::of_pattern(drawing, rule, wanted)?),
            Instances::Drawn(draw) => {
                draw(drawing);
                None
            }
            _ => Some(instance::of_shapes(drawing, &self.shapes)?),
        };
        drawing.allow_hazards(root);
        Some(Drawn { root, target })
    }

    fn rewrite(&mut self, instance: &mut Function, drawn: Drawn) -> Result<Option<Miss>, String> {
        *self.watched.watch() = Watch { root: drawn.root, ..Watch::default() };
        let rewrites = self.combiner.run(instance, &drawn.target).map_err(|error| error.to_string())?;
        let watch = std::mem::take(&mut *self.watched.watch());
        let miss =
            if watch.has_fired { Miss::Declined("the driver refused its rewrite") } else { watch.nearest };
        Ok((rewrites == 0).then_some(miss))
    }

    fn breadth(&self) -> u32 {
        (self.shapes.len() as u32).div_ceil(6).clamp(1, 16)
    }
}

impl Watched {
    fn rule(&self) -> &dyn Rule {
        self.only.iter().next().expect("the set has one rule")
    }

    fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, progress: Progress) {
        let miss = match progress {
            Progress::Wanted(node, value) => Miss::Wanted(node, value),
            Progress::Conditions(count) => Miss::Guard(count),
            Progress::Declined(reason) => Miss::Declined(reason),
            _ => Miss::Unmatched,
        };
        let nearest = &mut self.watch().nearest;
        if miss.score() > nearest.score() {
            *nearest = miss;
        }
    }
}

impl Rule for Watched {
    fn name(&self) -> &str {
        self.rule().name()
    }

    fn shapes(&self) -> Vec<Shape> {
        self.rule().shapes()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let is_due = |watch: &Watch| !watch.has_fired && watch.root.is_none_or(|wanted| wanted == root);
        if !is_due(&self.watch()) {
            return false;
        }
        let has_fired = match self.rule().instances() {
            Instances::Pattern(rule) => rule.combine_observed(helper, root, &|progress| self.note(progress)),
            _ => self.rule().combine(helper, root),
        };
        self.watch().has_fired = has_fired;
        has_fired
    }
}

/// A target on which everything is legal, and whose bits say what pays. A rule must be right whatever they are.
#[derive(Clone, Copy, Default)]
struct Whim(u64);

impl Whim {
    fn answer(self, question: usize, opcode: Opcode) -> bool {
        self.0.rotate_left((17 * question + opcode.index()) as u32) & 3 != 0
    }
}

impl CombineTarget for Whim {
    fn is_legal(&self, _: &Function, _: Inst) -> bool {
        true
    }

    fn profitability(&self) -> &dyn Profitability {
        // Half the time the answers are the defaults.
        if self.0 & 1 == 0 { self } else { &gmir_combine::NoTarget }
    }
}

impl Profitability for Whim {
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        self.answer(ty.bits() as usize, opcode)
    }

    fn promotion(&self, opcode: Opcode, ty: Llt) -> Option<Llt> {
        let is_slow = ty.bits() <= 64 && !self.answer(ty.bits() as usize + 1, opcode);
        is_slow.then(|| Llt::scalar(ty.bits() + 1 + (self.0 >> 59) as u32))
    }

    fn prefers_select_to_sext(&self, ty: Llt) -> bool {
        !self.answer(ty.bits() as usize, gmir_ir::opcodes::G_SELECT)
    }

    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        self.answer(value.active_bits() as usize, opcode)
    }

    fn is_cheap_offset(&self, _: Llt, offset: i64) -> bool {
        self.answer(offset.count_ones() as usize, gmir_ir::opcodes::G_PTR_ADD)
    }

    fn is_free_conversion(&self, opcode: Opcode, from: Llt, _: Llt) -> bool {
        self.answer(from.bits() as usize, opcode)
    }
}
