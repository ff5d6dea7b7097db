//! What is being checked: how its instances are drawn, and how it is run on one.

use super::drawing::Drawing;
use super::{Fault, describe, instance};
use gmir_combine::oracle::Oracle;
use gmir_combine::pattern::Described;
use gmir_combine::pattern::{PatternRule, Progress};
use gmir_combine::{
    CombineTarget, Combiner, CombinerHelper, Instances, Profitability, Rule, RuleSet, Sampler, Shape,
};
use gmir_ir::opcodes::G_CONSTANT;
use gmir_ir::{Attr, Function, Inst, Int, Llt, Opcode};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) trait Subject {
    /// Builds an instance in which the given nodes of a pattern have the given constants.
    fn draw(&self, drawing: &mut Drawing, wanted: &[(usize, Int)]) -> Option<Drawn>;

    /// Rewrites an instance, or says why it did not. An error is a fault.
    fn rewrite(&mut self, instance: &mut Function, drawn: Drawn) -> Result<Option<Miss>, String>;

    /// Its pattern, if it is a rule that has one.
    fn pattern(&self) -> Option<PatternRule> {
        None
    }

    /// How many rules' worth of cases it covers.
    fn breadth(&self) -> u32 {
        1
    }
}

/// As [`Subject::rewrite`], where a panic or an invalid result is an error too.
pub(super) fn try_rewrite(
    subject: &mut dyn Subject,
    instance: &mut Function,
    drawn: Drawn,
) -> Result<Option<Miss>, String> {
    let miss =
        catch_unwind(AssertUnwindSafe(|| subject.rewrite(instance, drawn))).unwrap_or_else(|panic| {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("it panicked: {}", message.unwrap_or("with no message")))
        })?;
    miss.map_or_else(
        || instance.verify().map(|()| None).map_err(|error| error.to_string()),
        |miss| Ok(Some(miss)),
    )
}

/// The part of an instance that is not in its function.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawn {
    /// The only place where the rule is to be tried, if there is one.
    pub(super) root: Option<Inst>,
    pub(super) target: Whim,
    /// Whether its constants are traced.
    pub(super) is_traced: bool,
}

impl Drawn {
    /// The seed zero gives the target on which everything pays.
    pub(super) fn at(root: Inst, seed: u64) -> Self {
        Self {
            root: Some(root),
            target: Whim(fastrand::Rng::with_seed(seed).u64(..) & !1 | u64::from(seed == 0)),
            is_traced: false,
        }
    }
}

/// A function to try a subject on.
#[derive(Clone, Default)]
pub(super) struct Instance {
    pub(super) function: Function,
    pub(super) drawn: Drawn,
}

impl Instance {
    /// What `subject` makes of it, if it fires.
    pub(super) fn rewritten(&self, subject: &mut dyn Subject) -> Result<Option<Function>, Fault> {
        let mut after = self.function.clone();
        match try_rewrite(subject, &mut after, self.drawn) {
            Ok(miss) => Ok(miss.is_none().then_some(after)),
            Err(reason) => Err(Fault::Broken { instance: describe(&self.function), reason }),
        }
    }

    /// Its integer constants.
    pub(super) fn constants(&self) -> Vec<(Inst, Int)> {
        let function = &self.function;
        let constants = function.all_insts().filter(|&inst| function.opcode(inst) == G_CONSTANT);
        constants
            .filter_map(|inst| Some((inst, function.constant(function.results(inst)[0])?.clone())))
            .collect()
    }

    pub(super) fn set_constant(&mut self, constant: Inst, value: &Int) {
        let value = self.function.intern_constant(value);
        self.function.set_attr(constant, Attr::Int(value));
    }

    pub(super) fn with_constant(&self, constant: Inst, value: &Int) -> Self {
        let mut changed = self.clone();
        changed.set_constant(constant, value);
        changed
    }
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
    drawn: Drawn,
    has_fired: bool,
    nearest: Miss,
    blind_spots: BlindSpots,
}

/// Where a rule has looked at what its proof knows nothing of.
#[derive(Clone, Copy, Default)]
pub(super) struct BlindSpots {
    /// The first condition that was taken to hold for that reason.
    pub(super) waived: Option<usize>,
    /// Whether it has looked anywhere but in such a condition.
    pub(super) is_inspected: bool,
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

    /// The same rule, whose questions `oracle` answers.
    pub(super) fn with_oracle(&self, oracle: Arc<dyn Oracle>) -> Self {
        Self {
            watched: self.watched.clone(),
            shapes: Vec::new(),
            combiner: gmir_combine::with_oracle(self.combiner.clone(), oracle),
        }
    }

    /// Those of the last rewrite.
    pub(super) fn blind_spots(&self) -> BlindSpots {
        self.watched.watch().blind_spots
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
        Some(Drawn { root, target, is_traced: false })
    }

    fn rewrite(&mut self, instance: &mut Function, drawn: Drawn) -> Result<Option<Miss>, String> {
        *self.watched.watch() = Watch { drawn, ..Watch::default() };
        let rewrites = self.combiner.run(instance, &drawn.target).map_err(|error| error.to_string())?;
        let watch = self.watched.watch();
        let miss = if watch.has_fired {
            Miss::Declined("the driver refused its rewrite")
        } else {
            watch.nearest.clone()
        };
        Ok((rewrites == 0).then_some(miss))
    }

    fn pattern(&self) -> Option<PatternRule> {
        if let Instances::Pattern(&rule) = self.watched.rule().instances() { Some(rule) } else { None }
    }

    fn breadth(&self) -> u32 {
        // Tests are all that such a rule gets, and its instances differ in more than their constants.
        let least = if matches!(self.watched.rule().instances(), Instances::Drawn(_)) { 2 } else { 1 };
        (self.shapes.len() as u32).div_ceil(6).clamp(least, 16)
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
        let Watch { nearest, blind_spots, .. } = &mut *self.watch();
        let miss = match progress {
            Progress::Waived(condition) => {
                return blind_spots.waived = blind_spots.waived.or(Some(condition));
            }
            Progress::Inspected => return blind_spots.is_inspected = true,
            Progress::Wanted(node, value) => Miss::Wanted(node, value),
            Progress::Conditions(count) => Miss::Guard(count),
            Progress::Declined(reason) => Miss::Declined(reason),
            _ => Miss::Unmatched,
        };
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
        let Watch { drawn, has_fired, .. } = *self.watch();
        if has_fired || drawn.root.is_some_and(|wanted| wanted != root) {
            return false;
        }
        let has_fired = match self.rule().instances() {
            Instances::Pattern(rule) => {
                rule.combine_observed(helper, root, drawn.is_traced, &|progress| self.note(progress))
            }
            _ => self.rule().combine(helper, root),
        };
        self.watch().has_fired = has_fired;
        has_fired
    }
}

/// A target on which everything is legal, and whose bits say what pays. A rule must be right whatever they are.
#[derive(Clone, Copy, Default)]
pub(super) struct Whim(u64);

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

    fn has_instruction(&self, opcode: Opcode, ty: Llt) -> bool {
        self.answer(ty.bits() as usize + 2, opcode)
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
