//! Makes a counterexample as simple as it can be and still show the fault.

use super::subject::{Instance, Subject};
use super::{Fault, Finding, judge};
use crate::Checker;
use crate::simplicity::{simpler_than, weight};
use gmir_ir::DataModel;

/// How many simpler instances may be tried. One that only the solver refutes costs a query each.
const MAX_TRIES: u32 = 400;

/// Drops flags and oddities of the machine, and simplifies constants, for as long as the rule goes on being refuted.
pub(super) fn shrink(subject: &mut dyn Subject, checker: &mut Checker, finding: Finding) -> Fault {
    let Finding { mut fault, instance: Some(mut instance) } = finding else { return finding.fault };
    let mut tries = 0..MAX_TRIES;
    loop {
        let mut refuted = simpler(&instance).zip(tries.by_ref()).filter_map(|(candidate, _)| {
            let after = candidate.rewritten(subject).ok()??;
            judge(checker, &candidate, &after).err().filter(|finding| finding.instance.is_some())
        });
        let Some(Finding { fault: next, instance: Some(simpler) }) = refuted.next().map(|finding| *finding)
        else {
            return fault;
        };
        drop(refuted);
        (fault, instance) = (next, simpler);
    }
}

fn simpler(instance: &Instance) -> impl Iterator<Item = Instance> {
    let (function, constants) = (&instance.function, instance.constants());
    let flags =
        function.all_insts().flat_map(|inst| function[inst].flags().iter().map(move |flag| (inst, flag)));
    let without_flags = flags.map(|(inst, flag)| {
        let mut plainer = instance.clone();
        plainer.function.set_flags(inst, function[inst].flags() - flag);
        plainer
    });
    let moves: Vec<_> = constants
        .iter()
        .flat_map(|(inst, old)| simpler_than(old).into_iter().map(move |new| (*inst, old.clone(), new)))
        .collect();
    // A guard often ties two constants together, so that one can move only if the other does.
    let together = moves.clone().into_iter().flat_map(move |(inst, old, new)| {
        let others = constants.clone().into_iter().filter({
            let width = old.width();
            move |(other, value)| *other != inst && value.width() == width
        });
        others.flat_map(move |(other, value)| {
            let moved = [&value + (&new - &old), &value - (&new - &old)].into_iter();
            let allowed = moved.filter(|moved| other > inst || weight(moved) < weight(&value));
            allowed
                .map(|moved| instance.with_constant(inst, &new).with_constant(other, &moved))
                .collect::<Vec<_>>()
        })
    });
    let usual_model = (*function.data_model() != DataModel::default()).then(|| {
        let mut plainer = instance.clone();
        plainer.function.set_data_model(DataModel::default());
        plainer
    });
    let usual_nans = function.settings().quiets_nans.then(|| {
        let mut plainer = instance.clone();
        plainer.function.settings_mut().quiets_nans = false;
        plainer
    });
    (usual_model.into_iter())
        .chain(usual_nans)
        .chain(without_flags)
        .chain(moves.into_iter().map(|(inst, _, new)| instance.with_constant(inst, &new)))
        .chain(together)
}
