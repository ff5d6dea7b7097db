//! No rule moves work, or a choice of open bits, into a loop.

use crate::lifetimes::first_miscompiled;
use gmir::check::{Checker, Fault, RuleChecker, find_fault};
use gmir::combine::{Filter, Rules, Shape};
use gmir::folds::standard_rules;
use gmir::ir::Opcode;
use gmir::opcodes::*;
use gmir::text::parse_function;
use gmir::{CombinerHelper, Function, Inst, Pass, Pipeline, Rule, RuleSet, rules};

rules! { Careless;
    narrow_product: trunc(mul(x, y))           => mul(trunc(x), trunc(y));
    narrow_anyext:  trunc(anyext(x))           => anyext_or_trunc(x);
    narrow_freeze:  trunc(freeze(x))           => freeze(trunc(x));
    narrow_select:  trunc(select(c, x, undef)) => select(c, trunc(x), undef);
}

rules! { Free;
    look_through: sub(add(x, y), y)   => x;
    same_work:    xor(xor(x, #a), #b) => xor(x, #(a ^ b));
}

rules! { Private;
    same_work: xor(one_use xor(x, #a), #b) => xor(x, #(a ^ b));
}

/// A function that runs `before` once and then `inside` twice, and returns the xor of the two values of `%v`.
fn twice(ty: &str, before: &str, inside: &str) -> Function {
    let text = format!(
        "bb.0:; %x:_(s8), %a:_(s32), %b:_(s32), %c:_(s1) = G_PARAMS; {before}
        %zero:_({ty}) = G_CONSTANT i{bits} 0; %no:_(s1) = G_CONSTANT i1 false; %yes:_(s1) = G_CONSTANT i1 true
        G_BR %bb.1
        bb.1:; %sum:_({ty}) = G_PHI %zero, %bb.0, %next, %bb.1; %again:_(s1) = G_PHI %yes, %bb.0, %no, %bb.1
        {inside}; %next:_({ty}) = G_XOR %sum, %v; G_BRCOND %again, %bb.1; G_BR %bb.2
        bb.2:; G_RETURN %next",
        bits = &ty[1..],
    );
    parse_function(&text.replace("; ", "\n")).unwrap()
}

fn combined(rules: impl Rules, original: &Function) -> Function {
    let mut function = original.clone();
    Pipeline::new().with_only_rules(rules).with_passes([Pass::Combine]).run(&mut function).unwrap();
    function.verify().unwrap();
    assert_eq!(Checker::new().check(original, &function).unwrap().counterexample(), None);
    function
}

/// The opcodes of the loop, without those that `twice` has put there.
fn in_loop(function: &Function) -> Vec<Opcode> {
    let body = function.blocks().find(|&block| function.has_edge(block, block)).unwrap();
    let opcodes: Vec<_> = function.insts(body).map(|inst| function.opcode(inst)).collect();
    opcodes[2..opcodes.len() - 3].into()
}

const PRODUCT: &str = "%wa:_(s64) = G_ZEXT %a; %wb:_(s64) = G_ZEXT %b; %wide:_(s64) = G_MUL %wa, %wb";

#[test]
fn a_multiplication_stays_outside() {
    let function = twice("s32", PRODUCT, "%v:_(s32) = G_TRUNC %wide");
    assert_eq!(in_loop(&combined(standard_rules(), &function)), [G_TRUNC]);
    assert_eq!(in_loop(&combined(Careless, &function)), [G_TRUNC]);
}

#[test]
fn a_multiplication_in_the_same_loop_is_narrowed() {
    let product = PRODUCT.replace("G_ZEXT %b", "G_ZEXT %sum");
    let function = twice("s32", "", &format!("{product}; %v:_(s32) = G_TRUNC %wide"));
    assert_eq!(in_loop(&combined(standard_rules(), &function)), [G_MUL]);
}

#[test]
fn open_bits_are_chosen_once() {
    for choice in [
        "%wide:_(s32) = G_ANYEXT %x",
        "%wide:_(s32) = G_FREEZE %a",
        "%u:_(s32) = G_IMPLICIT_DEF; %wide:_(s32) = G_SELECT %c, %a, %u",
    ] {
        let function = twice("s16", choice, "%v:_(s16) = G_TRUNC %wide");
        assert_eq!(in_loop(&combined(standard_rules(), &function)), [G_TRUNC], "{choice}");
        assert_eq!(in_loop(&combined(Careless, &function)), [G_TRUNC], "{choice}");
    }
}

#[test]
fn a_nan_is_chosen_once() {
    rules! { Doubling; double: fadd(fadd(x, x), #-0.0) => fmul(x, #2.0); }
    let before = "%k:_(s32) = G_FCONSTANT float -0.0; %t:_(s32) = G_FADD %a, %a";
    let function = twice("s32", before, "%v:_(s32) = G_FADD %t, %k");
    assert_eq!(combined(Doubling, &function).to_string(), combined(Free, &function).to_string());
}

#[test]
fn sharing_does_not_bring_in_a_choice_that_the_loop_makes() {
    let inside = "%own:_(s16) = G_ANYEXT %x; %t:_(s16) = G_TRUNC %wide; %v:_(s16) = G_AND %t, %own";
    let function = twice("s16", "%wide:_(s32) = G_ANYEXT %x", inside);
    assert_eq!(in_loop(&combined(Careless, &function)), [G_ANYEXT, G_TRUNC, G_AND]);
}

#[test]
fn free_folds_cross_the_edge_unless_they_ask_for_one_use() {
    let function = twice("s32", "%t:_(s32) = G_ADD %a, %b", "%v:_(s32) = G_SUB %t, %b");
    assert_eq!(in_loop(&combined(Free, &function)), []);

    let before = "%j:_(s32) = G_CONSTANT i32 3; %k:_(s32) = G_CONSTANT i32 5; %t:_(s32) = G_XOR %a, %j";
    let function = twice("s32", before, "%v:_(s32) = G_XOR %t, %k");
    let xors = |function: Function| function.to_string().matches("G_XOR").count();
    assert_eq!((xors(combined(Free, &function)), xors(combined(Private, &function))), (2, 3));
}

#[test]
fn a_fold_is_made_once_the_loop_has_gone() {
    let mut text = twice("s32", PRODUCT, "%v:_(s32) = G_TRUNC %wide").to_string();
    text = text.replace("G_BRCOND %again", "G_BRCOND %no");
    let function = combined(standard_rules(), &parse_function(&text).unwrap());
    assert!(!function.to_string().contains("s64"), "{function}");
}

#[test]
fn a_quick_test_sees_bits_that_are_chosen_anew() {
    let once = twice("s16", "%wide:_(s32) = G_ANYEXT %x", "%v:_(s16) = G_TRUNC %wide");
    let each_time = twice("s16", "", "%v:_(s16) = G_ANYEXT %x");
    assert!(find_fault(&once, &each_time).is_some_and(|fault| fault.ends_with("and was 0x0")));
    assert_eq!(find_fault(&each_time, &once), None);
}

/// Truncates an extension by extending less. It edits in place, so that the driver cannot refuse it.
#[derive(Clone)]
struct ShorterAnyext {
    sees_loops: bool,
}

impl Rule for ShorterAnyext {
    fn name(&self) -> &str {
        "shorter_anyext"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_TRUNC).input(0, Filter::Def(G_ANYEXT))]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = h.function();
        let (result, wide) = (function.results(root)[0], function.inputs(root)[0]);
        let narrow = function.inputs(function.def(wide).unwrap())[0];
        let has_one_use = if self.sees_loops { h.has_one_use(wide) } else { function.has_one_use(wide) };
        let applies = has_one_use && h.ty(narrow).bits() < h.ty(result).bits();
        if applies {
            let function = h.function_mut();
            function.set_opcode(root, G_ANYEXT);
            function.set_flags(root, gmir::ir::Flags::empty());
            function.set_input(root, 0, narrow);
        }
        applies
    }
}

#[test]
fn the_rule_checker_refutes_moving_a_choice_into_a_loop() {
    let check = |sees_loops| {
        RuleChecker::new().check(&RuleSet::new().with(ShorterAnyext { sees_loops }), "shorter_anyext")
    };
    match check(false) {
        Err(Fault::Refuted { before, .. }) => assert!(before.contains("G_PHI"), "{before}"),
        other => panic!("{other:?}"),
    }
    check(true).unwrap();
}

#[test]
fn generated_functions_show_a_choice_moved_into_a_loop() {
    assert!(first_miscompiled(RuleSet::new().with(ShorterAnyext { sees_loops: false }), 1000).is_some());
    assert_eq!(first_miscompiled(RuleSet::new().with(ShorterAnyext { sees_loops: true }), 200), None);
}
