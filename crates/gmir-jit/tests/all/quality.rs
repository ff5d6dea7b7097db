//! What the machine code looks like.

use super::{backend, function};
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::{S1, S32};
use gmir_ir::{Function, Signature};

const IS_X86: bool = cfg!(target_arch = "x86_64");

/// The code of the first function, one instruction to a line.
fn code_of(functions: &mut [Function]) -> Vec<String> {
    let mut backend = backend();
    backend.set_disassembly(true);
    let code = backend.compile(functions, &[]).unwrap();
    let text = code.function(functions[0].name()).unwrap().disassembly().unwrap();
    let is_instruction = |line: &&str| !line.ends_with(':') && !line.starts_with("unwind");
    text.lines().map(str::trim).filter(is_instruction).map(String::from).collect()
}

fn count(code: &[String], x86: &str, aarch64: &str) -> usize {
    code.iter().filter(|line| line.starts_with(if IS_X86 { x86 } else { aarch64 })).count()
}

#[test]
fn a_call_within_a_module_is_direct() {
    let code = code_of(&mut [function("f", "G_CALL @g () -> (); G_RETURN"), function("g", "G_RETURN")]);
    assert_eq!((count(&code, "call    User", "bl "), count(&code, "call    *", "blr")), (1, 0), "{code:#?}");
}

#[test]
fn a_shift_is_not_masked_twice() {
    let body = "%x:_(s32), %y:_(s32) = G_PARAMS; %m:_(s32) = G_CONSTANT i32 31; %a:_(s32) = G_AND %y, %m
        %r:_(s32) = G_SHL %x, %a(s32); G_RETURN %r";
    let code = code_of(&mut [function("f", body)]);
    assert!(count(&code, "and", "and") <= 1, "{code:#?}");
}

#[test]
fn a_switch_is_clamped_once() {
    let mut f = Function::new("f", Signature::new([S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut f);
    let targets = [(); 6].map(|()| b.append_block());
    b.switch_cases(b.param(0), (0..).zip(targets).take(5), targets[5]);
    for (number, target) in (0..).zip(targets) {
        b.switch_to(target);
        b.ret([number]);
    }
    let code = code_of(&mut [f]);
    assert_eq!(count(&code, "cmp", "subs"), 1, "{code:#?}");
}

#[test]
fn cold_and_unlikely_blocks_come_last() {
    for (is_by_weight, rare) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
        let mut f = Function::new("f", Signature::new([S1], [S32]));
        let mut b = MachineIRBuilder::at_entry(&mut f);
        let arms = [(); 2].map(|()| b.append_block());
        let [if_true, if_false] = [0, 1].map(|arm| (arms[arm], if arm == rare { 1 } else { 9 }));
        if is_by_weight {
            b.weighted_branch(b.param(0), if_true, if_false);
        } else {
            b.branch(b.param(0), arms[0], arms[1]);
            b.set_cold(arms[rare]);
        }
        for (arm, block) in arms.into_iter().enumerate() {
            b.switch_to(block);
            b.ret([if arm == rare { 7 } else { 5 }]);
        }
        let code = code_of(&mut [f]);
        let place = |digit| {
            code.iter().position(|line| {
                line.contains(&format!("$0x{digit},")) || line.ends_with(&format!("#{digit}"))
            })
        };
        assert!(place(5).unwrap() < place(7).unwrap(), "{code:#?}");
    }
}

#[test]
fn vector_operations_are_not_done_lane_by_lane() {
    let zeros =
        format!("%o:_(s8) = G_CONSTANT i8 0; %z:_(<16 x s8>) = G_BUILD_VECTOR %o{}", ", %o".repeat(15));
    for operation in [
        "%c:_(<16 x s1>) = G_ICMP intpred(slt), %x, %z; %r:_(s16) = G_BITCAST %c",
        "%c:_(<16 x s1>) = G_ICMP intpred(ne), %x, %z; %r:_(s1) = G_VECREDUCE_AND %c",
        "%r:_(<16 x s8>) = G_UAVGCEIL %x, %x",
        "%r:_(<16 x s8>) = G_CTPOP %x",
        "%r:_(<16 x s8>) = G_SWIZZLE %x, %x",
        "%w:_(<16 x s16>) = G_CONCAT_VECTORS %y, %y; %r:_(<16 x s8>) = G_TRUNC_SSAT_S %w",
        "%l:_(<8 x s8>), %h:_(<8 x s8>) = G_UNMERGE_VALUES %x; %r:_(<8 x s16>) = G_ZEXT %h",
    ] {
        let body = format!("%x:_(<16 x s8>), %y:_(<8 x s16>) = G_PARAMS; {zeros}; {operation}; G_RETURN %r");
        let code = code_of(&mut [function("f", &body)]);
        assert!(code.len() < 20, "{operation}: {code:#?}");
    }
}
