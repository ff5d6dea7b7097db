//! Asking a solver whether any input tells two loop-free functions apart.
//!
//! The question is: are there arguments, memory and choices for the rewritten function such that *every*
//! choice for the original differs? Solvers find that quantifier hard, so it is first replaced by a few
//! guesses at the right choice. If even those leave no such input, the rewrite is proved.

use super::testing::{Finding, Tester};
use super::{Pair, Verdict, alike};
use crate::code::Code;
use crate::concrete::Choices;
use crate::engine::{AddressMap, Lanes};
use crate::machine::{Exit, Machine};
use crate::solver::Answer;
use crate::symbolic::{Graph, Node, Symbolic, smt};
use crate::{Reason, Solver, Value, World};
use gmir_ir::Int;
use gmir_ir::domain::{Bits, Domain, Lane, Term};

/// A function of more steps than this is not put to the solver.
const STEP_LIMIT: u64 = 20_000;

/// Choices of at most this many bits in all are tried one by one, which needs no quantifier.
const EXPANDED_BITS: u32 = 6;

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
            Reason::Trap => Ok(Exit { results: Default::default(), trapped: Term::TRUE }),
            Reason::Unsupported(why) => Err(why),
            reason => Err(reason.to_string()),
        },
    };
    let (old, new) = (run(&before, pair.before)?, run(&after, pair.after)?);
    let fault = fault(&graph, (&before, &old), (&after, &new)).term();

    let open: Vec<Term> = before.choices().iter().map(|choice| choice.value).collect();
    let open = graph.used_by(fault, &open);
    let is_expanded =
        open.iter().map(|choice| u64::from(choice.width())).sum::<u64>() <= EXPANDED_BITS.into();
    let guesses = if is_expanded {
        all_values(&graph, &open)
    } else {
        guesses(&graph, &open, &arguments, &after, &new)
    };
    let instances = guesses.iter().map(|guess| Bits::new(&graph, graph.substitute(fault, &open, guess)));
    let guessed = instances.fold(Bits::new(&graph, Term::TRUE), |all, instance| all & instance).term();
    if graph.is_too_large() {
        return Err("it is too large to prove".into());
    }

    let mut ask = |formula, bound: &[Term]| match formula {
        Term::FALSE => Ok(Answer::Unsatisfiable),
        _ => solver.ask(&smt::query(&graph, formula, bound)).map_err(|error| error.to_string()),
    };
    let mut answer = ask(guessed, &[])?;
    if answer == Answer::Satisfiable && !is_expanded {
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
            Ok(tester.refutation(arguments, world, difference))
        }
        Finding::Rounded => Err("it rounds differently, as its flags allow".into()),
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
    let mut differs = bits(Term::from_bool(!same_places)) | bits(before.memory_differs(after));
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
    let (was_trapped, is_trapped) = (bits(old.trapped), bits(new.trapped));
    !bits(before.undefined())
        & (bits(after.undefined()) | was_trapped.select(!is_trapped, is_trapped | differs))
}

fn all_values(graph: &Graph, open: &[Term]) -> Vec<Vec<Term>> {
    let total: u32 = open.iter().map(|choice| choice.width()).sum();
    let split = |mut number: i128| {
        let value = |choice: &Term| {
            let value = Int::new(choice.width(), number);
            number >>= choice.width();
            graph.constant(value)
        };
        open.iter().map(value).collect()
    };
    (0..1 << total).map(split).collect()
}

/// Likely values for all of the original's choices at once.
fn guesses<'g>(
    graph: &'g Graph,
    open: &[Term],
    arguments: &[Lanes],
    after: &Symbolic,
    new: &Exit,
) -> Vec<Vec<Term>> {
    let bits = |term| Bits::new(graph, term);
    let constant =
        |value| open.iter().map(|choice| graph.constant(Int::new(choice.width(), value))).collect();
    let mut guesses: Vec<Vec<Term>> = vec![constant(0), constant(-1), constant(1)];

    // What the rewritten function chose in the same place.
    let mut unpaired: Vec<Term> = after.choices().iter().map(|choice| choice.value).collect();
    let paired = open.iter().zip(&guesses[0]).map(|(choice, &zero)| {
        let same_width = unpaired.iter().position(|other| other.width() == choice.width());
        same_width.map_or(zero, |index| unpaired.remove(index))
    });
    guesses.push(paired.collect());

    // Whatever makes the result come out, lane by lane, for the commonest ways in which a choice reaches it.
    let results: Vec<_> =
        new.results.iter().flat_map(|(_, lanes)| lanes).map(|lane| bits(lane.bits)).collect();
    if results.is_empty() {
        return guesses;
    }
    let mut guess = |invert: &dyn Fn(Bits<'g>, usize) -> Bits<'g>| {
        let value = |(index, choice): (usize, &Term)| {
            invert(results[index % results.len()], index).zext_or_trunc(choice.width()).term()
        };
        guesses.push(open.iter().enumerate().map(value).collect());
    };
    guess(&|result, _| result);
    guess(&|result, index| result.lshr(result.number(result.width().saturating_sub(open[index].width()))));
    let inverses: [fn(Bits<'g>, Bits<'g>) -> Bits<'g>; 4] =
        [|r, x| r - x, |r, x| x - r, |r, x| r + x, |r, x| r ^ x];
    for (lanes, inverse) in
        arguments.iter().take(2).flat_map(|lanes| inverses.map(|inverse| (lanes, inverse)))
    {
        guess(&|result, index| {
            inverse(result, bits(lanes[index % lanes.len()].bits).zext_or_trunc(result.width()))
        });
    }
    guesses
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
