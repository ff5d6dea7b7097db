//! The original's choices of open bits.
//!
//! A rewrite is wrong on an input only if *every* choice for the original differs. Solvers find that quantifier hard,
//! so it is first replaced by a few guesses at the right choice. If even those leave no such input, there is none.

use super::{Graph, Symbolic};
use crate::engine::Lanes;
use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Lane, Term};

/// Choices of at most this many bits in all are tried one by one, which needs no quantifier.
const EXPANDED_BITS: u32 = 6;

/// A condition for a fault, with the quantifier over the original's choices taken out.
pub(crate) struct Guessed {
    /// The condition that there is a fault under each guess.
    pub(crate) fault: Term,
    /// The choices that matter.
    pub(crate) open: Vec<Term>,
    /// Whether every choice was tried.
    pub(crate) is_exact: bool,
}

impl Guessed {
    /// `after` is the run of the rewritten function on `arguments`, which gave `results`.
    pub(crate) fn new(
        fault: Term,
        open: &[Term],
        arguments: &[Lanes],
        after: &Symbolic,
        results: &[Lane],
    ) -> Self {
        let graph = after.graph;
        let open = graph.used_by(fault, open);
        let is_exact =
            open.iter().map(|choice| u64::from(choice.width())).sum::<u64>() <= EXPANDED_BITS.into();
        let guesses = if is_exact {
            all_values(graph, &open)
        } else {
            guesses(graph, &open, arguments, after, results)
        };
        let instances = guesses.iter().map(|guess| graph.bits(graph.substitute(fault, &open, guess)));
        Self {
            fault: instances.fold(graph.bits(Term::TRUE), |all, instance| all & instance).term(),
            open,
            is_exact,
        }
    }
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
    results: &[Lane],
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
    let results: Vec<_> = results.iter().map(|lane| bits(lane.bits)).collect();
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
