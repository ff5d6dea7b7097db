//! The builder's variables and switches.

use fastrand::Rng;
use gmir::check::{Interpreter, Program};
use gmir::llt::{S8, S32, S64};
use gmir::opcodes::G_PHI;
use gmir::{Function, Int, IntPredicate, MachineIRBuilder, Signature};

fn run(function: &Function, argument: Int) -> String {
    Interpreter::new(&Program::new([function])).run(function.name(), &[argument.into()]).unwrap()[0]
        .to_string()
}

/// Each block does `a = b * 3 + c` a few times, and goes one of two ways by a variable, until the fuel is spent.
#[test]
fn variables_hold_their_values_in_any_graph() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(1..12);
        let plan = Vec::from_iter((0..count).map(|_| {
            let sums = Vec::from_iter((0..rng.usize(..3)).map(|_| [(); 3].map(|()| rng.usize(..4))));
            (sums, rng.usize(..4), [(); 2].map(|()| rng.usize(..count)))
        }));

        let mut function = Function::new("f", Signature::new([S32], [S32]));
        let mut b = MachineIRBuilder::at_entry(&mut function);
        let (variables, fuel) = ([(); 4].map(|()| b.declare(S32)), b.declare(S32));
        (0..).zip(variables).for_each(|(number, variable)| b.set(variable, number));
        b.set(fuel, b.param(0));
        let (blocks, exit) = (Vec::from_iter(plan.iter().map(|_| b.append_block())), b.append_block());
        b.br(blocks[0]);
        let mut order = Vec::from_iter(0..count);
        rng.shuffle(&mut order);
        for (block, (sums, tested, ways)) in order.into_iter().map(|index| (blocks[index], &plan[index])) {
            b.switch_to(block);
            for &[to, scaled, added] in sums {
                let (scaled, added) = (b.get(variables[scaled]), b.get(variables[added]));
                let tripled = b.mul(scaled, 3);
                let sum = b.add(tripled, added);
                b.set(variables[to], sum);
            }
            let (left, tested) = (b.get(fuel), b.get(variables[*tested]));
            let (less, is_spent, bit) = (b.sub(left, 1), b.icmp(IntPredicate::Eq, left, 0), b.and(tested, 2));
            let is_set = b.icmp(IntPredicate::Ne, bit, 0);
            b.set(fuel, less);
            b.brcond(is_spent, exit);
            b.branch(is_set, blocks[ways[1]], blocks[ways[0]]);
        }
        b.switch_to(exit);
        let result = b.get(variables[0]);
        b.ret([result]);
        function.verify().unwrap();

        let (mut values, mut at) = ([0u32, 1, 2, 3], 0);
        for _ in 0..=20 {
            let (sums, tested, ways) = &plan[at];
            sums.iter().for_each(|&[to, scaled, added]| {
                values[to] = values[scaled].wrapping_mul(3).wrapping_add(values[added])
            });
            at = ways[usize::from(values[*tested] & 2 != 0)];
        }
        assert_eq!(run(&function, Int::new(32, 20)), format!("{:#x}", values[0]), "seed {seed}");
    }
}

#[test]
fn a_variable_that_a_loop_does_not_change_has_no_phi() {
    let mut function = Function::new("f", Signature::new([S64], [S64]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let ([bound, counter], [body, exit]) =
        ([S64; 2].map(|ty| b.declare(ty)), [(); 2].map(|()| b.append_block()));
    b.set(bound, b.param(0));
    b.set(counter, 0);
    b.br(body);
    b.switch_to(body);
    let (old, limit) = (b.get(counter), b.get(bound));
    let (new, goes_on) = (b.add(old, 2), b.icmp(IntPredicate::Ult, old, limit));
    b.set(counter, new);
    b.branch(goes_on, body, exit);
    b.switch_to(exit);
    let result = b.get(counter);
    b.ret([result]);
    assert_eq!(function.all_insts().filter(|&inst| function.opcode(inst) == G_PHI).count(), 1);
    assert_eq!(run(&function, Int::new(64, 5)), "0x8");
}

#[test]
fn a_switch_finds_each_case_or_the_default() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let odds = rng.u8(1..40);
        let cases = Vec::from_iter((-128..128).filter(|_| rng.u8(..odds) == 0));
        let mut function = Function::new("f", Signature::new([S8], [S32]));
        let mut b = MachineIRBuilder::at_entry(&mut function);
        let targets = [(); 4].map(|()| b.append_block());
        b.switch_cases(
            b.param(0),
            cases.iter().map(|&case: &i128| (case, targets[case.rem_euclid(3) as usize])),
            targets[3],
        );
        for (number, target) in (0..).zip(targets) {
            b.switch_to(target);
            b.ret([number]);
        }
        for value in -128..128 {
            let expected = if cases.contains(&value) { value.rem_euclid(3) } else { 3 };
            assert_eq!(run(&function, Int::new(8, value)), format!("{expected:#x}"), "seed {seed}");
        }
    }
}

#[test]
fn a_case_that_is_there_twice_or_does_not_fit_is_an_error() {
    for (cases, message) in [([255, -1], "two cases for 255"), ([1, 256], "cannot switch")] {
        let mut function = Function::new("f", Signature::without_results([S8]));
        let mut b = MachineIRBuilder::at_entry(&mut function);
        let exit = b.append_block();
        b.switch_cases(b.param(0), cases.map(|case| (case, exit)), exit);
        assert!(function.verify().unwrap_err().to_string().contains(message));
    }
}
