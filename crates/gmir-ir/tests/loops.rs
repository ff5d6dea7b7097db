//! The forest of loops, against the paths that it speaks of.

use gmir_ir::{Block, Dominators, Function, Loops};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Whether one edge or more lead from `from` to `to`, through blocks that are all `allowed`.
fn leads(function: &Function, from: Block, to: Block, allowed: impl Fn(Block) -> bool) -> bool {
    let (mut seen, mut pending) = (Vec::new(), function.successors(from).to_vec());
    while let Some(block) = pending.pop() {
        if allowed(block) && !seen.contains(&block) {
            seen.push(block);
            pending.extend(function.successors(block));
        }
    }
    seen.contains(&to)
}

fn graph(size: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> (Function, Vec<Block>) {
    let mut function = Function::default();
    let blocks: Vec<_> = (0..size).map(|_| function.append_block()).collect();
    edges.into_iter().for_each(|(from, to)| function.add_edge(blocks[from], blocks[to]));
    (function, blocks)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn loops_are_the_cycles_that_remain_without_outer_headers(edges in vec((0..8usize, 0..8usize), 6..20)) {
        let (function, _) = graph(8, edges);
        let dominators = Dominators::new(&function);
        let (loops, blocks) = (Loops::new(&function, &dominators), dominators.preorder());
        for &block in blocks {
            let around: Vec<_> = std::iter::successors(loops.header(block), |&inner| loops.parent(inner)).collect();
            prop_assert_eq!(loops.depth(block) as usize, around.len());
            let is_within = |other| !around.contains(&other) || other == block;
            prop_assert_eq!(leads(&function, block, block, is_within), around.first() == Some(&block));
            for &other in blocks {
                prop_assert_eq!(loops.contains(other, block), around.contains(&other));
                if around.first() == Some(&block) {
                    let is_member = leads(&function, block, other, is_within) && leads(&function, other, block, is_within);
                    prop_assert_eq!(loops.contains(block, other), is_member);
                }
                if dominators.dominates(other, block) {
                    let repeats = leads(&function, block, block, |passed| passed != other);
                    let is_doubtful = other != block && around.first().is_some_and(|&header| loops.is_irreducible(header));
                    prop_assert_eq!(loops.may_repeat(block, other), repeats || is_doubtful);
                }
            }
            let enters = |&from: &Block| {
                !loops.contains(block, from) && function.successors(from).iter().any(|&to| to != block && loops.contains(block, to))
            };
            prop_assert_eq!(loops.is_irreducible(block), blocks.iter().any(enters));
        }
    }
}

/// Each edge from the entry enters many loops at once, which is what makes the plain algorithm quadratic.
#[test]
fn a_deep_nest_with_many_entries_needs_no_deep_stack() {
    const DEPTH: usize = 20_000;
    let side_entries = (DEPTH..DEPTH + 100).map(|to| (0, to));
    let chain = (0..2 * DEPTH).map(|from| (from, from + 1));
    let ways_back = (1..=DEPTH).map(|header| (2 * DEPTH + 1 - header, header));
    let (function, blocks) = graph(2 * DEPTH + 1, side_entries.chain(chain).chain(ways_back));
    let loops = Loops::new(&function, &Dominators::new(&function));
    assert_eq!((loops.depth(blocks[0]), loops.depth(blocks[DEPTH]) as usize), (0, DEPTH));
    assert!(loops.contains(blocks[1], blocks[DEPTH]) && loops.is_irreducible(blocks[1]));
}
