//! The dominator tree, use lists and instruction order, each against a naive model.

use gmir_ir::llt::S32;
use gmir_ir::opcodes::G_PHI;
use gmir_ir::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn reaches(function: &Function, goal: Block, avoided: Option<Block>) -> bool {
    let (mut seen, mut pending) = (Vec::new(), Vec::from_iter(function.entry()));
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !seen.contains(&block) {
            seen.push(block);
            pending.extend(function.successors(block));
        }
    }
    seen.contains(&goal)
}

fn insert(function: &mut Function, at: InsertPoint, inputs: &[Reg]) -> Inst {
    let result = function.new_reg(S32);
    function.insert(at, G_PHI, Flags::empty(), Attr::Incoming, &[result], inputs)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn a_dominator_is_on_every_path(count in 1..14_usize, edges in vec(any::<(Index, Index)>(), 0..30)) {
        let mut function = Function::default();
        let blocks: Vec<_> = (0..count).map(|_| function.append_block()).collect();
        for (from, to) in edges {
            function.add_edge(*from.get(&blocks), *to.get(&blocks));
        }
        let dominators = Dominators::new(&function);
        for (&outer, &inner) in blocks.iter().flat_map(|outer| blocks.iter().map(move |inner| (outer, inner))) {
            let expected = reaches(&function, inner, None) && !reaches(&function, inner, Some(outer));
            prop_assert_eq!(dominators.dominates(outer, inner), expected, "{} over {}", outer, inner);
        }
        for (index, &block) in dominators.preorder().iter().enumerate() {
            prop_assert_eq!(dominators.preorder_index(block), Some(index));
            let nearest = dominators.preorder()[..index].iter().rfind(|&&outer| dominators.dominates(outer, block));
            prop_assert_eq!(dominators.immediate_dominator(block), nearest.copied());
        }
    }

    #[test]
    fn use_lists_follow_every_edit(edits in vec((0..6, any::<[Index; 3]>(), 0..5_usize), 0..60)) {
        let mut function = Function::default();
        let block = function.append_block();
        let regs: Vec<_> = (0..5).map(|_| function.new_reg(S32)).collect();
        let anchor = insert(&mut function, InsertPoint::End(block), &regs);
        for (edit, [inst, first, second], count) in edits {
            let inst = *inst.get(&function.insts(block).collect::<Vec<_>>());
            let (first, second) = (*first.get(&regs), *second.get(&regs));
            let inputs = &[first, second, first, first][..count];
            match edit {
                0 => _ = insert(&mut function, InsertPoint::Before(inst), inputs),
                1 if inst != anchor => function.erase(inst),
                2 => function.replace_uses(first, second),
                3 if count < function.inputs(inst).len() => function.set_input(inst, count, first),
                4 => function.move_inst(inst, InsertPoint::Before(anchor)),
                _ => {
                    function.set_inputs(inst, inputs);
                    prop_assert_eq!(function.inputs(inst), inputs);
                }
            }
        }
        for reg in regs {
            let mut listed: Vec<_> = function.uses(reg).map(|found| (found.user, found.position)).collect();
            let mut expected = Vec::new();
            for inst in function.insts(block) {
                let positions = function.inputs(inst).iter().enumerate().filter(|(_, input)| **input == reg);
                expected.extend(positions.map(|(position, _)| (inst, position)));
            }
            listed.sort();
            expected.sort();
            prop_assert_eq!(function.use_count(reg) as usize, expected.len());
            prop_assert_eq!(listed, expected);
        }
    }
}

#[test]
fn order_survives_many_insertions_at_one_place() {
    for goes_before_the_newest in [false, true] {
        let mut function = Function::default();
        let block = function.append_block();
        insert(&mut function, InsertPoint::End(block), &[]);
        let mut next = insert(&mut function, InsertPoint::End(block), &[]);
        for _ in 0..400_000 {
            let newest = insert(&mut function, InsertPoint::Before(next), &[]);
            next = if goes_before_the_newest { newest } else { next };
        }
        assert!(function.insts(block).is_sorted_by(|&first, &second| function.precedes(first, second)));
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_deep_stack() {
    let mut function = Function::default();
    let blocks: Vec<_> = (0..200_000).map(|_| function.append_block()).collect();
    blocks.windows(2).for_each(|pair| function.add_edge(pair[0], pair[1]));
    function.add_edge(blocks[199_999], blocks[1]);
    assert!(Dominators::new(&function).dominates(blocks[1], blocks[199_999]));
}

#[test]
fn edges_keep_their_probabilities_and_phis() {
    let mut function = Function::default();
    let [from, first, second, third] = [(); 4].map(|()| function.append_block());
    [first, second, third].into_iter().for_each(|to| function.add_edge(from, to));
    function.set_probabilities(from, &[1 << 30, 1 << 29, 1 << 29]);
    let (phi, value) = (insert(&mut function, InsertPoint::End(first), &[]), function.new_reg(S32));
    function.add_incoming(phi, value, from);

    function.remove_edge(from, first);
    assert_eq!((function.incoming(phi).count(), function.use_count(value)), (0, 0));
    assert!(function.probabilities(from).eq([1 << 30, 1 << 30]));
    function.redirect_edge(from, second, third);
    assert_eq!((function.successors(from), function.predecessors(second)), (&[third][..], &[][..]));
    assert!(function.probabilities(from).eq([1 << 31]));
}

#[test]
fn a_very_wide_phi_keeps_each_value_with_its_block() {
    let mut function = Function::default();
    let join = function.append_block();
    let phi = insert(&mut function, InsertPoint::End(join), &[]);
    let mut model = Vec::new();
    for round in 0..900 {
        let picked = round * 37 % model.len().max(1);
        if round < 200 || round % 4 == 0 {
            let (value, from) = (function.new_reg(S32), function.append_block());
            function.add_edge(from, join);
            function.add_incoming(phi, value, from);
            model.push((value, from));
        } else if round % 4 == 1 {
            let head = function.append_block();
            function.add_edge(head, model[picked].1);
            function.join_blocks(head, std::mem::replace(&mut model[picked].1, head));
        } else {
            function.remove_edge(model.remove(picked).1, join);
        }
        let (mut incoming, mut predecessors) =
            (Vec::from_iter(function.incoming(phi)), function.predecessors(join).to_vec());
        incoming.sort_unstable();
        assert_eq!(incoming, model);
        predecessors.sort_unstable_by_key(|&from| function.incoming_value(phi, from));
        assert!(predecessors.iter().eq(model.iter().map(|(_, from)| from)));
    }
}
