//! Running both functions on the same inputs.
//!
//! The original runs with its open bits tracked, and the rewritten function with junk in its own. A difference
//! in a bit that the original fixes is a fault. One in an open bit is a fault only if no choice explains it,
//! which is settled by trying them all where they are few.

use super::compare::{Difference, Run, compare};
use super::inputs::Inputs;
use super::{Counterexample, Effort, Pair, Testing, Verdict};
use crate::concrete::{Choices, Concrete, Memory, to_f64};
use crate::engine::AddressMap;
use crate::interpreter::import;
use crate::machine::Machine;
use crate::simplicity::simpler_than;
use crate::{Reason, Stop, Value, World};
use fastrand::Rng;
use gmir_ir::Int;
use gmir_ir::domain::FloatFormat;
use gmir_ir::opcodes::*;

/// An input on which the original runs longer than this is skipped.
const STEP_LIMIT: u64 = 20_000;

/// A rewritten function that runs this many times longer still is taken never to finish.
const EXPANSION: u64 = 250;

/// The original's choices are searched if they have at most this many bits in all.
const SEARCH_BITS: u32 = 9;

/// What one input showed.
pub(super) enum Finding {
    Agreed,
    Skipped(Stop),
    /// The difference is in what the original is free to round.
    Rounded(Difference),
    Differed(Difference),
}

struct Side<'a> {
    engine: &'a Concrete,
    machine: Machine<'a>,
}

pub(super) struct Tester<'a> {
    pair: &'a Pair<'a>,
    before: Side<'a>,
    after: Side<'a>,
    /// How many more runs may be spent on searching choices.
    search_budget: u64,
    results: u32,
    defined_results: u32,
}

impl<'a> Side<'a> {
    fn reset(&self) {
        self.engine.restart();
        self.engine.memory.borrow_mut().reset();
    }

    fn run(&mut self, pair: &Pair, arguments: &[Value], step_limit: u64) -> Run<'a> {
        let outcome =
            self.machine.run(&pair.interface, import(self.engine, &pair.interface, arguments), step_limit);
        Run { engine: self.engine, outcome }
    }
}

impl<'a> Tester<'a> {
    pub(super) fn engines(pair: &Pair) -> [Concrete; 2] {
        let map = AddressMap { pointer_bits: pair.before.function.data_model().pointer_bits };
        [(); 2].map(|()| Concrete::new(Memory::new(map)))
    }

    pub(super) fn new(pair: &'a Pair<'a>, [before, after]: &'a [Concrete; 2]) -> Self {
        let side = |engine, code| Side { engine, machine: Machine::new(engine, pair.surroundings, code) };
        before.choices.borrow_mut().are_tracked = true;
        Self {
            pair,
            before: side(before, pair.before),
            after: side(after, pair.after),
            search_budget: 0,
            results: 0,
            defined_results: 0,
        }
    }

    pub(super) fn test(
        &mut self,
        mut inputs: Inputs,
        effort: Effort,
        generated: Option<u64>,
    ) -> Result<Verdict, Stop> {
        let mut testing = Testing { is_exhaustive: inputs.is_exhaustive, ..Testing::default() };
        let (mut arguments, mut world, mut unsupported) = (Vec::new(), World::default(), None);
        let (mut index, mut count, mut overruns) = (0, inputs.count, 0);
        // Over many functions, a long search in one shows less than the runs that it costs.
        let spare = if generated.is_some() { 0 } else { 2 << SEARCH_BITS };
        self.search_budget = 4 * u64::from(effort.samples) + spare;
        // Inputs that never finish are costly, and where there are many the rest show little more.
        while index < count && overruns < effort.samples / 8 + 8 {
            inputs.fill(index, &mut arguments);
            world.seed = generated.unwrap_or(0).wrapping_mul(count).wrapping_add(index);
            let junk = Some(Rng::with_seed(world.seed));
            match self.try_input(&arguments, &world, Choices { junk, ..Choices::default() })? {
                Finding::Agreed => testing.agreed += 1,
                Finding::Differed(difference) if difference.is_certain => {
                    return Ok(Verdict::Refuted(self.refutation(arguments, world, difference)));
                }
                finding @ (Finding::Differed(_) | Finding::Rounded(_)) => {
                    testing.left_open += 1;
                    testing.rounded +=
                        u32::from(matches!(finding, Finding::Rounded(found) if found.is_certain));
                }
                Finding::Skipped(stop) => {
                    log::debug!("an input is skipped {stop}");
                    testing.skipped += 1;
                    testing.undefined += u32::from(matches!(stop.reason, Reason::Undefined(_)));
                    overruns += u32::from(matches!(stop.reason, Reason::Limit(_)));
                    unsupported =
                        unsupported.or(matches!(stop.reason, Reason::Unsupported(_)).then_some(stop));
                }
            }
            // The arguments are not all that varies, so a short list of them is gone through again.
            if self.after.engine.choices.borrow().made > 0 || self.uses_world() {
                count = count.max(effort.samples.into());
            }
            index += 1;
        }
        testing.is_exhaustive &= index == count;
        (testing.results, testing.defined_results) = (self.results, self.defined_results);
        match unsupported {
            Some(stop) if testing.agreed + testing.left_open == 0 => Err(stop),
            _ => Ok(Verdict::Tested(testing)),
        }
    }

    /// A counterexample whose scalar arguments are as simple as they can be, one at a time.
    pub(super) fn simplified(&mut self, mut known: Box<Counterexample>) -> Box<Counterexample> {
        for position in 0..known.arguments.len() {
            while let Some(simpler) =
                known.arguments[position].scalar().map(simpler_than).into_iter().flatten().find_map(|value| {
                    let (mut arguments, world) =
                        (known.arguments.clone(), known.world.clone().unwrap_or_default());
                    arguments[position] = value.into();
                    match self.try_input(
                        &arguments,
                        &world,
                        Choices { values: known.choices.clone(), ..Choices::default() },
                    ) {
                        Ok(Finding::Differed(difference)) if difference.is_certain => {
                            Some(self.refutation(arguments, world, difference))
                        }
                        _ => None,
                    }
                })
            {
                known = simpler;
            }
        }
        known
    }

    fn uses_world(&self) -> bool {
        let is_used = |engine: &Concrete| {
            !engine.memory.borrow().footprint.is_empty() || !engine.events.borrow().is_empty()
        };
        is_used(self.before.engine) || is_used(self.after.engine)
    }

    /// The counterexample of the input that was tried last.
    pub(super) fn refutation(
        &self,
        arguments: Vec<Value>,
        world: World,
        difference: Difference,
    ) -> Box<Counterexample> {
        let Choices { values, made, .. } = &*self.after.engine.choices.borrow();
        let choices = &values[..values.len().min(*made)];
        // Choices beyond those listed are zero.
        let choices = choices
            [..choices.iter().rposition(|choice| !choice.is_zero()).map_or(0, |last| last + 1)]
            .to_vec();
        let world = self.uses_world().then_some(world);
        Box::new(Counterexample { arguments, world, choices, difference: difference.description })
    }

    pub(super) fn try_input(
        &mut self,
        arguments: &[Value],
        world: &World,
        choices: Choices,
    ) -> Result<Finding, Stop> {
        for engine in [self.before.engine, self.after.engine] {
            let memory = &mut *engine.memory.borrow_mut();
            memory.seed = Some(world.seed);
            memory.initial.clone_from(&world.memory);
        }
        self.before.engine.choices.borrow_mut().values.clear();
        *self.after.engine.choices.borrow_mut() = choices;

        let before = match self.run_original(arguments) {
            Ok(before) => before,
            Err(stop) => return Ok(Finding::Skipped(stop)),
        };
        self.count_results(&before);
        self.after.reset();
        self.after.engine.memory.borrow_mut().assume_invariants_of(&before.engine.memory.borrow());
        let after = self.after.run(self.pair, arguments, STEP_LIMIT * EXPANSION);
        if let Err(stop @ Stop { reason: Reason::Unsupported(_) | Reason::BadCall(_), .. }) = &after.outcome {
            return if before.engine.was_steered.get() {
                Ok(Finding::Skipped(stop.clone()))
            } else {
                Err(stop.clone())
            };
        }
        Ok(match compare(&before, &after) {
            None => Finding::Agreed,
            Some(difference) if self.before.machine.was_relaxed && self.is_rounding(&before, &after) => {
                Finding::Rounded(difference)
            }
            Some(difference) if difference.is_certain => Finding::Differed(difference),
            Some(difference) => match self.search(arguments, &after) {
                Some(true) => Finding::Agreed,
                searched => Finding::Differed(Difference { is_certain: searched.is_some(), ..difference }),
            },
        })
    }

    fn count_results(&mut self, Run { engine, outcome }: &Run) {
        for (_, lanes) in outcome.iter().flat_map(|exit| &exit.results) {
            let mut lanes = lanes.iter().map(|&lane| engine.export(lane));
            let is_defined =
                lanes.all(|lane| !lane.is_poison && !lane.poison_is_open && lane.bits.open.is_none());
            self.results += 1;
            self.defined_results += u32::from(is_defined && !engine.was_steered.get());
        }
    }

    /// Runs the original, and gives its reason for stopping if that allows anything or shows nothing.
    fn run_original(&mut self, arguments: &[Value]) -> Result<Run<'a>, Stop> {
        self.before.reset();
        match self.before.run(self.pair, arguments, STEP_LIMIT) {
            Run { outcome: Err(stop), .. } if stop.reason != Reason::Trap => Err(stop),
            run => Ok(run),
        }
    }

    /// Whether any choice of the original's open bits allows `after`, unless there are too many to try.
    fn search(&mut self, arguments: &[Value], after: &Run) -> Option<bool> {
        loop {
            let mut choices = self.before.engine.choices.borrow_mut();
            let Choices { values, made, .. } = &mut *choices;
            values.truncate(*made);
            if values.iter().map(|value| u64::from(value.width())).sum::<u64>() > SEARCH_BITS.into() {
                // Most rewrites keep most choices, so the rewritten function's own are worth one try.
                values.clone_from(&self.after.engine.choices.borrow().values);
                drop(choices);
                return self.allows(arguments, after).filter(|&allows| allows);
            }
            // Count up like an odometer. Later choices depend on earlier ones, and start again from zero.
            while values.pop_if(|value| value.is_all_ones()).is_some() {}
            let Some(last) = values.last_mut() else { return Some(false) };
            *last = &*last + 1;
            drop(choices);

            self.search_budget = self.search_budget.checked_sub(1)?;
            if self.allows(arguments, after)? {
                return Some(true);
            }
        }
    }

    /// Whether the original, with its choices as they now are, allows `after`.
    fn allows(&mut self, arguments: &[Value], after: &Run) -> Option<bool> {
        match self.run_original(arguments) {
            Ok(before) => Some(compare(&before, after).is_none()),
            Err(stop) => matches!(stop.reason, Reason::Undefined(_)).then_some(true),
        }
    }

    /// Whether rounding may explain a difference, when flags allow the original to round otherwise.
    ///
    /// It cannot if neither run rounded, for then both computed in exact arithmetic. Nor can it if plain
    /// arithmetic on numbers of moderate size gave results far apart, as a wrong reciprocal does.
    fn is_rounding(&self, before: &Run, after: &Run) -> bool {
        let [was, is] = [before, after].map(|run| run.engine.arithmetic.get());
        if was.is_exact && is.is_exact {
            return false;
        }
        let (Ok(old), Ok(new)) = (&before.outcome, &after.outcome) else { return true };
        let is_smooth = self.pair.before.steps.iter().all(|step| {
            let smooth =
                [G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FMA, G_FMAD, G_FNEG, G_FABS, G_FCONSTANT, G_BUILD_VECTOR];
            let is_plumbing =
                step.info.has(gmir_ir::Properties::STRUCTURAL) || step.info.opcode == G_CONSTANT_FOLD_BARRIER;
            is_plumbing
                || step.inst.is_some_and(|inst| self.pair.before.function.is_dead(inst))
                || smooth.contains(&step.info.opcode)
        });
        let mut lanes =
            old.results.iter().zip(&new.results).flat_map(|((_, old), (_, new))| old.iter().zip(new));
        let far_apart = lanes.any(|(&old, &new)| {
            let (old, new) = (before.engine.export(old), after.engine.export(new));
            !old.is_poison && !new.is_poison && are_far_apart(&old.bits.value, &new.bits.value)
        });
        !(was.is_tame && is_smooth && far_apart)
    }
}

/// Whether two floats differ by more than rounding numbers of moderate size can explain.
fn are_far_apart(old: &Int, new: &Int) -> bool {
    let Some(format) = FloatFormat::of_width(old.width()) else { return false };
    let (old, new) = (to_f64(old), to_f64(new));
    (old - new).abs() > old.abs().max(1.0) * 0.5f64.powi(format.fraction_bits.min(52) as i32 / 3)
}
