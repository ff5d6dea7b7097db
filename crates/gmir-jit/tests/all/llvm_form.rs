//! Functions that pass their values in another machine's registers.

use super::{backend, call, function};
use gmir_ir::Function;
use gmir_jit::{Code, adopt_llvm_form};

fn compile(functions: &mut [Function]) -> Code {
    adopt_llvm_form(functions).unwrap();
    backend().compile(functions, &[]).unwrap()
}

#[test]
fn each_machines_registers_become_parameters() {
    for (integer, float, result, ret) in [
        ("$w1", "$d0", "$d0", "RET_ReallyLR"),
        ("$x11", "$f10_d", "$f10_d", "PseudoRET"),
        ("$esi", "$xmm0", "$xmm0", "RET 0,"),
    ] {
        let body = format!(
            "%n:_(s32) = COPY {integer}\n%x:_(s64) = COPY {float}\n%r:_(s64) = G_FLDEXP %x, %n
             {result} = COPY %r\n{ret} implicit {result}"
        );
        let code = compile(&mut [function("f", &body)]);
        assert_eq!(code.functions()[0].signature().to_string(), "(s64, s32, float s64) -> (float s64)");
        assert_eq!(call(&code, &[0, 3, 1.5f64.to_bits().into()]), [12f64.to_bits().into()]);
    }
}

#[test]
fn arguments_pass_on_the_stack_and_through_tail_calls() {
    let caller = "%x:_(s64) = COPY $x0
        ADJCALLSTACKDOWN 16, 0, implicit-def $sp, implicit $sp
        %sp:_(p0) = COPY $sp
        %eight:_(s64) = G_CONSTANT i64 8
        %second:_(p0) = G_PTR_ADD %sp, %eight
        G_STORE %x, %second :: (store (s64) into stack + 8)
        $x7 = COPY %eight
        BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $x7, implicit-def $x0
        ADJCALLSTACKUP 16, 0, implicit-def $sp, implicit $sp
        %r:_(s64) = COPY $x0
        $x0 = COPY %r
        TCRETURNdi &labs, 0, csr_aarch64_aapcs, implicit $sp, implicit $x0";
    let callee = "name: g\nfixedStack:\n  - { id: 0, offset: 8, size: 8, alignment: 8 }\nbody: |
        %x:_(s64) = COPY $x7
        %at:_(p0) = G_FRAME_INDEX %fixed-stack.0
        %y:_(s64) = G_LOAD %at :: (invariant load (s64) from %fixed-stack.0)
        %r:_(s64) = G_SUB %x, %y
        $x0 = COPY %r
        RET_ReallyLR implicit $x0";
    assert_eq!(call(&compile(&mut [function("f", caller), function("g", callee)]), &[50])[0], 42);
}

#[test]
fn other_target_instructions_are_refused_and_nothing_is_lost() {
    let mut functions =
        [function("f", "%x:_(s64) = COPY $x0\nDMB 11\n$x0 = COPY %x\nRET_ReallyLR implicit $x0")];
    let before = functions[0].to_string();
    let error = adopt_llvm_form(&mut functions).unwrap_err();
    assert_eq!(error.to_string(), "in function `f`, the JIT cannot compile `DMB 11`");
    assert_eq!(functions[0].to_string(), before);
}
