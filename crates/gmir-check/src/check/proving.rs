//! Asking a solver whether any input tells two loop-free functions apart.
//!
//! The question is: are there arguments, memory and choices for the rewritten function such that every choice for the
//! original differs?

use super::testing::{Finding, Tester};
use super::{Pair, Verdict, alike};
use crate::code::Code;
use crate::concrete::Choices;
use crate::engine::{AddressMap, Lanes};
use crate::machine::{Exit, Machine, Traps};
use crate::solver::Answer;
use crate::symbolic::choices::Guessed;
use crate::symbolic::{Graph, Node, Symbolic, smt};
use crate::{Reason, Solver, Value, World};
use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Lane, Term};

/// A function of more steps than this is not put to the solver.
const STEP_LIMIT: u64 = 20_000;

/// Proves or refutes, or says why it did neither.
pub(super) fn prove(pair: &Pair, tester: &mut Tester, solver: &mut Solver) -> Result<Verdict, String> {
    let graph = Graph::new();
    let lane = |width| Lane { bits: graph.variable(width), poison: graph.variable(1) };
    let types = pair.interface.params.iter().map(|param| param.ty);
    let arguments: Vec<Lanes> =
        types.map(|ty| (0..ty.lanes()).map(|_| lane(ty.element_bits())).collect()).collect();
    let map = AddressMap { pointer_bits: pair.before.function.data_model().pointer_bits };
    let (before, after) = (Symbolic::new(&graph, map), Symbolic::new(&graph, map));
    let run = |engine: &Symbolic, code: &Code| match Machine::new(engine, pair.surroundings, code).run(
        &pair.interface,
        arguments.iter().cloned(),
        STEP_LIMIT,
    ) {
        Ok(exit) => Ok(exit),
        Err(stop) => match stop.reason {
            Reason::Trap => {
                let code = stop
                    .trap_code
                    .map(|code| (Term::TRUE, graph.constant(Int::from_u128(u32::BITS, code.into()))));
                Ok(Exit { results: Default::default(), traps: Traps { any: Term::TRUE, code } })
            }
            Reason::Unsupported(why) => Err(why),
            reason => Err(reason.to_string()),
        },
    };
    let (old, new) = (run(&before, pair.before)?, run(&after, pair.after)?);
    let fault = fault(&graph, (&before, &old), (&after, &new)).term();

    let open: Vec<Term> = before.choices().iter().map(|choice| choice.value).collect();
    let results: Vec<_> = new.results.iter().flat_map(|(_, lanes)| lanes).copied().collect();
    let Guessed { fault: guessed, open, is_exact } = Guessed::new(fault, &open, &arguments, &after, &results);
    if graph.is_too_large() {
        return Err("it is too large to prove".into());
    }

    let mut ask = |formula, bound: &[Term]| match formula {
        Term::FALSE => Ok(Answer::Unsatisfiable),
        _ => solver.ask(&smt::script(&graph, formula, bound)).map_err(|error| error.to_string()),
    };
    let mut answer = ask(guessed, &[])?;
    if answer == Answer::Satisfiable && !is_exact {
        answer = ask((Bits::new(&graph, guessed) & Bits::new(&graph, fault)).term(), &open)?;
    }
    match answer {
        Answer::Unsatisfiable => return Ok(Verdict::Proved),
        Answer::Unknown => return Err("the solver gave up".into()),
        Answer::Satisfiable => {}
    }

    // The solver knows nothing of some float functions, nor of rounding that flags allow, so a run confirms it.
    let (arguments, world, choices) = read_model(&graph, solver, &arguments, &after, &open, fault)?;
    let choices = Choices { values: choices, ..Choices::default() };
    match tester.try_input(&arguments, &world, choices).map_err(|stop| stop.reason.to_string())? {
        Finding::Differed(difference) if difference.is_certain || !smt::is_approximate(&graph, fault) => {
            Ok(Verdict::Refuted(tester.refutation(arguments, world, difference)))
        }
        Finding::Rounded(_) => Err("it rounds differently, as its flags allow".into()),
        _ => Err("a run did not confirm the solver's counterexample".into()),
    }
}

/// The condition that the rewritten function does what the original, with its choices as they are, does not.
fn fault<'g>(
    graph: &'g Graph,
    (before, old): (&Symbolic, &Exit),
    (after, new): (&Symbolic, &Exit),
) -> Bits<'g> {
    let bits = |term| Bits::new(graph, term);
    let same_places = old.results.iter().map(|(at, _)| at).eq(new.results.iter().map(|(at, _)| at));
    let mut differs = bits(Term::from_bool(!same_places));
    for ((_, was), (_, is)) in old.results.iter().zip(&new.results) {
        let (was, is) = (alike(graph, was, is), alike(graph, is, was));
        differs = differs | bits(Term::from_bool(was.len() != is.len()));
        for (was, is) in was.iter().zip(&is) {
            let width = was.bits.width();
            let is_wrong = match is.bits.width() >= width {
                true => bits(is.poison) | bits(is.bits).extract(0, width).differs(bits(was.bits)),
                false => bits(Term::TRUE),
            };
            differs = differs | !bits(was.poison) & is_wrong;
        }
    }
    let other_code =
        old.traps.code.zip(new.traps.code).map_or(bits(Term::FALSE), |((had, was), (has, is))| {
            bits(had) & bits(has) & bits(was).differs(bits(is))
        });
    let (was_trapped, is_trapped) = (bits(old.traps.any), bits(new.traps.any));
    let ends_otherwise = was_trapped.select(!is_trapped | other_code, is_trapped | differs);
    !bits(before.undefined())
        & (bits(after.undefined()) | ends_otherwise | bits(before.memory_differs(after)))
}

/// The arguments, the memory and the rewritten function's choices in the solver's last answer.
fn read_model(
    graph: &Graph,
    solver: &mut Solver,
    arguments: &[Lanes],
    after: &Symbolic,
    open: &[Term],
    fault: Term,
) -> Result<(Vec<Value>, World, Vec<Int>), String> {
    let (mut world, mut failure) = (World::default(), None);
    let choices = after.choices();
    let of_arguments = arguments.iter().flatten().flat_map(|lane| [lane.poison, lane.bits]);
    let of_choices = choices.iter().flat_map(|choice| [choice.is_made, choice.value]);
    let roots: Vec<_> = of_arguments.chain(of_choices).chain([fault]).collect();
    let values = graph.rewrite(&roots, |term, node| {
        let (name, address) = match node {
            Node::Variable(_) if open.contains(&term) => {
                return Some(graph.constant(Int::zero(term.width())));
            }
            Node::Variable(_) => (smt::name(term), None),
            Node::Initial(address) => {
                let address = graph.value(*address)?;
                (smt::initial_byte(&address), address.to_u64())
            }
            _ => return None,
        };
        let value =
            solver.value(&name, term.width()).map_err(|error| failure = Some(error.to_string())).ok()?;
        world.memory.extend(address.map(|address| (address, value.byte(0))));
        Some(graph.constant(value))
    });
    if let Some(failure) = failure {
        return Err(failure);
    }
    let mut pairs = values.chunks_exact(2).map(|pair| (pair[0] == Term::TRUE, graph.value(pair[1])));
    let mut argument = |lanes: &Lanes| {
        pairs.by_ref().take(lanes.len()).map(|(is_poison, bits)| bits.filter(|_| !is_poison)).collect()
    };
    let arguments = arguments.iter().map(&mut argument).collect();
    Ok((arguments, world, pairs.filter_map(|(is_made, value)| value.filter(|_| is_made)).collect()))
}
