//! Very wide scalars and long vectors: combining never harms legalizing, and what is within the limits is taken.

use gmir::check::{Checker, Effort, Interpreter, Program, Value, Verdict};
use gmir::ir::{ByteOrder, Int};
use gmir::text::parse_function;
use gmir::{Function, Pass, Pipeline, targets};

const TARGETS: [(&str, &str); 5] =
    [("aarch64", ""), ("x86_64", ""), ("riscv64", ""), ("riscv64", "-m"), ("riscv32", "")];

fn parse(text: &str) -> Function {
    parse_function(&text.replace("; ", "\n")).unwrap()
}

fn after(passes: &[Pass], (name, features): (&str, &str), original: &Function) -> Function {
    let (target, mut function) = (targets::lookup(name, features).unwrap(), original.clone());
    let mut pipeline = Pipeline::for_shared_target(target.into()).with_passes(passes.iter().copied());
    pipeline.run(&mut function).unwrap_or_else(|error| panic!("on {name}: {error}"));
    function
}

#[track_caller]
fn assert_refines(before: &Function, after: &Function) {
    match Checker::new().with_effort(Effort::new(12, 0)).check(before, after).unwrap() {
        Verdict::Tested(testing) => assert!(testing.agreed > 0, "{testing}"),
        verdict => panic!("{verdict}"),
    }
}

fn division(operation: &str, bits: u32, divisor: i32) -> Function {
    parse(&format!(
        "%x:_(s{bits}) = G_PARAMS; %k:_(s{bits}) = G_CONSTANT i{bits} {divisor}
        %q:_(s{bits}) = {operation} %x, %k; G_RETURN %q"
    ))
}

#[test]
fn a_wide_division_by_a_constant_does_not_grow() {
    let operations = ["G_UDIV", "G_SDIV", "G_UREM", "G_SREM", "exact G_UDIV", "exact G_SDIV"];
    for (target, operation) in
        TARGETS.into_iter().flat_map(|target| operations.map(|operation| (target, operation)))
    {
        for (bits, divisor) in [(128, 7), (200, -10), (1024, 7), (1024, 8), (1024, -8)] {
            let original = division(operation, bits, divisor);
            let size = |passes| after(passes, target, &original).all_insts().count();
            let (alone, combined) = (size(&[Pass::Legalize]), size(&[Pass::Combine, Pass::Legalize]));
            assert!(
                combined <= 2 * alone + 10,
                "s{bits} {operation} {divisor} on {target:?}: {alone} to {combined}"
            );
        }
    }
}

#[test]
fn a_wide_product_keeps_its_parts_that_are_zero() {
    let products = [
        "%k:_(s2048) = G_CONSTANT i2048 7; %p:_(s2048) = G_MUL %x, %k; %r:_(s2048) = G_SUB %zero, %p",
        "%k:_(s2048) = G_CONSTANT i2048 7; %n:_(s2048) = G_SUB %zero, %x; %r:_(s2048) = G_MUL %n, %k",
        "%c:_(s2048) = G_ZEXT %a; %d:_(s2048) = G_ZEXT %b; %p:_(s2048) = G_MUL %c, %x; %q:_(s2048) = G_MUL %d, %x
        %r:_(s2048) = G_SUB %p, %q",
    ];
    for product in products {
        let original = parse(&format!(
            "%x:_(s2048), %a:_(s64), %b:_(s64) = G_PARAMS; %zero:_(s2048) = G_CONSTANT i2048 0; {product}; G_RETURN %r"
        ));
        let size = |passes| after(passes, TARGETS[0], &original).all_insts().count();
        assert!(size(&[Pass::Combine, Pass::Legalize]) <= size(&[Pass::Legalize]), "{product}");
    }
}

#[test]
fn a_very_wide_division_is_legalized_after_combining() {
    let original = division("G_UDIV", 32768, 7);
    assert_eq!(after(&[Pass::Combine], TARGETS[0], &original).to_string(), original.to_string());
    assert!(after(&[Pass::Combine, Pass::Legalize], TARGETS[0], &original).is_legalized());

    let original = division("G_UDIV", 192, 7);
    assert_refines(&original, &after(&[Pass::Combine, Pass::Legalize], TARGETS[0], &original));
}

#[test]
fn a_division_becomes_a_product_only_where_there_is_a_multiplier() {
    let divides = |target, divisor| {
        after(&[Pass::Combine], target, &division("G_UDIV", 64, divisor)).to_string().contains("G_UDIV")
    };
    assert_eq!(
        [divides(("riscv64", ""), 7), divides(("riscv64", "-m"), 7), divides(("riscv64", "-m"), 8)],
        [false, true, false]
    );
}

#[test]
fn a_small_function_keeps_its_divisions_unless_a_shift_does() {
    let divides = |operation, divisor| {
        let mut function = division(operation, 32, divisor);
        function.settings_mut().goal = gmir::ir::Goal::Size;
        after(&[Pass::Combine], TARGETS[0], &function).to_string().contains(operation)
    };
    assert!(divides("G_UDIV", 7) && divides("G_SREM", 7) && divides("G_SDIV", 8));
    assert!(!divides("G_UDIV", 8) && !divides("G_UREM", 8) && !divides("exact G_SDIV", 8));
}

#[test]
fn a_vector_wider_than_any_scalar_is_loaded_and_stored() {
    let cases = [("<512 x s256>", 0), ("<512 x s256>", 1), ("<1016 x s65>", 2), ("<24 x s2731>", 1)];
    for (ty, target) in cases {
        let original = parse(&format!(
            "%p:_(p0), %q:_(p0) = G_PARAMS; %v:_({ty}) = G_LOAD %p :: (load ({ty}), align 1)
            %w:_({ty}) = G_ADD %v, %v; G_STORE %w, %q :: (store ({ty}), align 1); G_RETURN"
        ));
        assert_refines(&original, &after(&[Pass::Combine, Pass::Legalize], TARGETS[target], &original));
    }
}

#[test]
fn the_lanes_of_such_a_vector_keep_their_places_in_either_byte_order() {
    for byte_order in [ByteOrder::Little, ByteOrder::Big] {
        let ty = "<25 x s2623>";
        let mut original = parse(&format!(
            "%p:_(p0), %x:_(s2623) = G_PARAMS; %v:_({ty}) = G_SPLAT_VECTOR %x; %i:_(s64) = G_CONSTANT i64 3
            %k:_(s2623) = G_CONSTANT i2623 -77; %w:_({ty}) = G_INSERT_VECTOR_ELT %v, %k, %i
            G_STORE %w, %p :: (store ({ty}), align 1); %l:_({ty}) = G_LOAD %p :: (load ({ty}), align 1)
            %e:_(s2623) = G_EXTRACT_VECTOR_ELT %l, %i; G_RETURN %e"
        ));
        let mut model = *original.data_model();
        model.byte_order = byte_order;
        original.set_data_model(model);
        let (mut legal, target) = (original.clone(), targets::lookup("aarch64", "").unwrap());
        gmir::legalize::Legalizer::new().run(&mut legal, target.legality(), None).unwrap();
        assert_refines(&original, &legal);
    }
}

#[test]
fn a_reduction_may_have_a_wider_result() {
    let reduction = |name, vector, result| {
        parse(&format!("%v:_({vector}) = G_PARAMS; %r:_({result}) = G_VECREDUCE_{name} %v; G_RETURN %r"))
    };
    let sum = reduction("ADD", "<2 x s8>", "s32");
    let lanes: Value = [200, 100].into_iter().map(|lane| Some(Int::new(8, lane))).collect();
    let results = Interpreter::new(&Program::new([&sum])).run(sum.name(), &[lanes]).unwrap();
    assert_eq!(results[0].to_string(), "0x2c");

    for name in ["ADD", "MUL", "AND", "OR", "XOR", "SMAX", "SMIN", "UMAX", "UMIN"] {
        for (vector, result) in [("<16 x s8>", "s32"), ("<8 x s32>", "s128"), ("<3 x s5>", "s7")] {
            let original = reduction(name, vector, result);
            for target in &TARGETS[..3] {
                let legal = after(&[Pass::Combine, Pass::Legalize], *target, &original);
                assert!(!legal.to_string().contains(&format!("({result}) = G_VECREDUCE")), "{legal}");
                // The high bits are too many to search, but a wrong low one would be refuted.
                let verdict =
                    Checker::new().with_effort(Effort::new(12, 0)).check(&original, &legal).unwrap();
                assert!(matches!(&verdict, Verdict::Tested(testing) if testing.skipped == 0), "{verdict}");
            }
        }
    }
}
