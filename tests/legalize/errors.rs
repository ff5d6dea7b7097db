//! What cannot be legalized.

use super::{assert_refines, parse, table_with};
use gmir::Target;
use gmir::legalize::Legalizer;
use gmir::legalize::table::condition::types_in;
use gmir::legalize::table::{Condition, TableBuilder};
use gmir_check::Effort;
use gmir_ir::{llt::*, opcodes::*};
use insta::assert_snapshot;

/// The error for a function, which must be left valid and with the same meaning.
fn refused(text: &str, rules: impl FnOnce(&mut TableBuilder)) -> String {
    let (before, mut after) = (parse(text), parse(text));
    let error = Legalizer::new().run(&mut after, &table_with(rules), None).unwrap_err();
    assert!(!after.is_legalized());
    assert_ne!(assert_refines(&before, &after, Effort::QUICK), 0, "nothing was compared");
    error.to_string()
}

#[test]
fn an_error_names_the_instruction_and_where_it_came_from() {
    let input = "%x:_(s8), %y:_(s8) = G_PARAMS
                 %r:_(s8) = G_UREM %x, %y
                 G_RETURN %r";
    assert_snapshot!(refused(input, |table| _ = table.rules([G_UDIV]).unsupported()), @"
    in function `f`: cannot legalize G_UDIV s32, needed for G_UREM s8: the target does not support it
      %7:_(s32) = G_UDIV %3, %4
    ");
}

#[test]
fn a_cycle_is_an_error() {
    let input = "%x:_(s64) = G_PARAMS
                 %r:_(s64) = G_XOR %x, %x
                 G_RETURN %r";
    assert_snapshot!(refused(input, |table| {
        table.rules([G_XOR]).widen_scalar_if(types_in([S32]), 0, S64).max_scalar(0, S32);
    }), @"
    in function `f`: cannot legalize G_XOR s64: the table's rules go round in a cycle
      %850:_(s64) = G_XOR %x, %x
    ");
}

#[test]
fn a_step_that_does_not_fit_is_an_error() {
    let input = "%x:_(s64) = G_PARAMS
                 %r:_(s64) = G_ADD %x, %x
                 G_RETURN %r";
    assert_snapshot!(refused(input, |table| _ = table.rules([G_ADD]).widen_scalar_if(Condition::Always, 0, S32)), @"
    in function `f`: cannot legalize G_ADD s64: the table asks for `widen type 0 to s32`, which cannot be done to it
      %r:_(s64) = G_ADD %x, %x
    ");
}

#[test]
fn an_atomic_access_is_never_split() {
    let input = "%p:_(p0) = G_PARAMS
                 %r:_(s64) = G_LOAD %p :: (load acquire (s64))
                 G_RETURN %r";
    assert_snapshot!(refused(input, |table| _ = table.rules([G_LOAD]).max_scalar(0, S32)), @"
    in function `f`: cannot legalize G_LOAD (s64, p0) on atomic s64 aligned to 8: an atomic access cannot be split
      %r:_(s64) = G_LOAD %p(p0) :: (load acquire (s64))
    ");
}

#[test]
fn a_routine_needs_a_convention_in_llvms_form() {
    let input = "%x:_(s64) = COPY $d0
                 %r:_(s64) = G_FREM %x, %x
                 $d0 = COPY %r
                 RET_ReallyLR implicit $d0";
    assert_snapshot!(refused(input, |_| {}), @"
    in function `f`: cannot legalize G_FREM s64: it needs physical registers, and a calling convention to name them
      %r:_(s64) = G_FREM %x, %x
    ");
}

#[test]
fn an_error_has_the_handle_of_the_instruction_that_was_there() {
    let mut function = parse(
        "%x:_(s8), %y:_(s8) = G_PARAMS
         %s:_(s8) = G_ADD %x, %y
         %r:_(s8) = G_UREM %s, %y
         G_RETURN %r",
    );
    let remainder = function.all_insts().find(|&inst| function.opcode(inst) == G_UREM);
    let table = table_with(|table| _ = table.rules([G_UDIV]).unsupported());
    assert_eq!(Some(Legalizer::new().run(&mut function, &table, None).unwrap_err().origin_inst), remainder);
}

#[test]
fn a_system_v_list_of_arguments_is_never_taken_for_a_pointer() {
    let mut function = parse(
        "%list:_(p0) = COPY $rdi
         %r:_(s64) = G_VAARG %list, 8
         $xmm0 = COPY %r
         RET 0, implicit $xmm0",
    );
    let target = gmir::targets::X86_64::default();
    let outcome = Legalizer::new().run(&mut function, target.legality(), target.calling_convention());
    assert_eq!((outcome, function.is_legalized()), (Ok(()), false));
    assert_snapshot!(function.left_to_llvm().unwrap(), @"reads of a System V `va_list` that the front end has not expanded");
}

#[test]
fn a_special_address_space_is_not_taken_for_ordinary_memory() {
    let input = "%p:_(p256), %x:_(s64) = G_PARAMS
                 %q:_(p256) = G_PTR_ADD %p, %x
                 G_RETURN %q";
    assert_snapshot!(refused(input, |table| table.flat_address_spaces(256)), @"
    in function `f`: cannot legalize G_PTR_ADD (p256, s64): the target does not support it
      %q:_(p256) = G_PTR_ADD %p, %x(s64)
    ");
}

#[test]
fn an_expansion_past_the_limits_is_refused() {
    let refusal = |opcode: &str| {
        let mut function =
            parse(&format!("%x:_(s65536) = G_PARAMS\n%r:_(s65536) = {opcode} %x, %x\nG_RETURN %r"));
        let error = Legalizer::new().run(&mut function, super::AARCH64.legality(), None).unwrap_err();
        assert_eq!(function.verify(), Ok(()));
        error.refusal.to_string()
    };
    assert_eq!(refusal("G_MUL"), "its expansion is too large");
    assert_eq!(refusal("G_SMULH"), "it needs a scalar beyond the widest");
}

#[test]
fn a_step_that_fails_after_building_loops_takes_them_away() {
    use gmir::legalize::table::Custom;

    const GIVES_UP: Custom = Custom::new("loop thrice and give up", |x, op| {
        let mut value = op.inputs[0];
        for _ in 0..3 {
            [value] = x.build_loop(
                op,
                |_| [value],
                |x, [last]| ([x.add(last, 1)], x.icmp(gmir::IntPredicate::Ne, last, 0)),
            )?;
        }
        x.add(value, 1);
        Err(gmir::legalize::Refusal::Because("it gives up"))
    });
    let input = "bb.0:
                 %x:_(s64) = G_PARAMS
                 %r:_(s64) = G_XOR %x, %x
                 G_BR %bb.1
                 bb.1:
                 %p:_(s64) = G_PHI %r, %bb.0
                 G_RETURN %p";
    assert!(refused(input, |table| _ = table.rules([G_XOR]).custom(&GIVES_UP)).contains("it gives up"));
}

#[test]
fn an_atomic_update_of_no_float_format_leaves_a_valid_function() {
    let mut function = parse(
        "%p:_(p0), %x:_(s128) = G_PARAMS
         %r:_(s128) = G_ATOMICRMW_FSUB %p(p0), %x :: (load store monotonic (s127))
         G_RETURN %r",
    );
    let before = function.to_string();
    assert!(Legalizer::new().run(&mut function, gmir::targets::AArch64::default().legality(), None).is_err());
    assert_eq!((function.verify(), function.to_string()), (Ok(()), before));
}
