//! Confirms a solver's counterexample, by running the compiled rule with the real analyses.

use super::paths::Path;
use super::{Prover, Stop};
use crate::rules::case::{Case, Shaper};
use crate::rules::judge;
use crate::rules::subject::{Drawn, Instance};
use gmir_builder::MachineIRBuilder;
use gmir_combine::oracle::Question;
use gmir_ir::trace::Traced;
use gmir_ir::{Flags, Int, Reg, TypeClass};

/// How many targets are tried, since a guard may ask what pays.
const TARGETS: u64 = 8;

/// What the solver says makes a rule go wrong.
pub(super) struct Witness {
    /// The constants come first.
    pub(super) unknowns: Vec<Int>,
    pub(super) answers: Vec<(Question, Int)>,
    /// The first lane of each argument, unless it is poison.
    pub(super) arguments: Vec<Option<Int>>,
    pub(super) flags: Vec<(usize, Flags)>,
    pub(super) shared: Vec<usize>,
}

impl Witness {
    /// That of a run that has itself gone wrong.
    pub(super) fn of_run(case: &Case, path: &Path) -> Self {
        let answers =
            path.findings.answers.iter().map(|(question, answer)| (*question, answer.untraced().clone()));
        let arguments = vec![None; case.variables().count()];
        Self {
            unknowns: path.values.clone(),
            answers: answers.collect(),
            arguments,
            flags: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// A value of which the analyses know what the witness says of `asked`.
    fn with_facts(&self, b: &mut MachineIRBuilder<'_>, asked: Reg, mut value: Reg) -> Reg {
        let is_int = TypeClass::Int.admits(b.ty(value));
        for (question, answer) in self.answers.iter().filter(|(_, answer)| !answer.is_zero()) {
            value = match *question {
                Question::IsFrozen(reg) if reg == asked => b.freeze(value),
                Question::Zeros(reg) if reg == asked && is_int => b.and(value, !answer),
                Question::Ones(reg) if reg == asked && is_int => b.or(value, answer),
                Question::SignBits(reg) if reg == asked && is_int && !answer.is_one() => {
                    b.sext_inreg(value, b.ty(value).element_bits() + 1 - answer.saturating_u32())
                }
                _ => value,
            };
        }
        value
    }
}

impl Prover<'_> {
    /// Stops the proof with a fault, if the witness leads to one.
    pub(super) fn confirm(&mut self, case: &Case, path: &Path, witness: &Witness) -> Result<(), Stop> {
        let mut case = case.clone();
        witness.flags.iter().for_each(|&(node, flag)| case.flags[node] |= flag);
        let with_facts = |b: &mut MachineIRBuilder<'_>, node: usize, param| {
            witness.with_facts(b, path.before.regs[node], param)
        };
        // Of a constant, the analyses know everything.
        let as_constant = |b: &mut MachineIRBuilder<'_>, node: usize, param| {
            let argument = case
                .variables()
                .zip(&witness.arguments)
                .find(|found| found.0 == node)
                .and_then(|found| found.1.as_ref());
            argument.map_or(param, |value| b.constant(b.ty(param), value))
        };
        let shapes: [&Shaper; 2] = [&with_facts, &as_constant];
        for (shape, shared) in
            shapes.into_iter().flat_map(|shape| [(shape, &[][..]), (shape, &witness.shared)])
        {
            let built = case.build_shaped(&witness.unknowns, shared, shape);
            for seed in 0..TARGETS {
                let instance =
                    Instance { function: built.function.clone(), drawn: Drawn::at(built.root, seed) };
                if let Some(after) = instance.rewritten(self.real).map_err(Stop::broken)? {
                    judge(self.checker, &instance, &after).map_err(Stop::Wrong)?;
                    break;
                }
            }
        }
        Ok(())
    }
}
