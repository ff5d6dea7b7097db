//! What is out of scope stops one function, and never its file.

use super::{BUMP, assert_has, compile, file};
use gmir_text::{MirFile, Reader};

fn reason(target: &str, body: &str) -> &'static str {
    let (function, written) = compile(&file(target, "", body));
    assert_has(&written, "failedISel:      true\n");
    assert!(!function.is_legalized() && written.matches("failedISel").count() == 1, "{written}");
    function.left_to_llvm().unwrap()
}

#[test]
fn segments_and_pointers_of_other_widths() {
    for space in [256, 257, 258, 270, 271, 272] {
        let address =
            format!("%offset:_(s32) = G_CONSTANT i32 40; %at:_(p{space}) = G_INTTOPTR %offset(s32)");
        let load =
            "%guard:_(p0) = G_LOAD %at :: (volatile load (p0)); $rax = COPY %guard; RET 0, implicit $rax";
        assert_eq!(reason("x86_64", &format!("{address}; {load}")), "pointers into special address spaces");
    }
}

#[test]
fn no_routine_is_given_a_pointer_into_a_segment() {
    let body = "%to:_(p0) = COPY $rdi; %from:_(p256) = COPY $rsi; %size:_(s64) = COPY $rdx
        G_MEMCPY %to, %from, %size, 0 :: (store (s8)), (load (s8), addrspace 256); RET 0";
    assert_eq!(reason("x86_64", body), "pointers into special address spaces");
}

#[test]
fn thread_locals_on_x86() {
    assert_eq!(reason("x86_64", &format!("%by:_(s32) = COPY $edi; {BUMP}; RET 0")), "x86's thread-locals");
}

#[test]
fn intrinsics_that_risc_v_cannot_select() {
    let body = "%x:_(s64) = COPY $x10; %r:_(s64) = G_INTRINSIC intrinsic(@llvm.riscv.orc.b), %x
        $x10 = COPY %r; PseudoRET implicit $x10";
    assert_eq!(reason("riscv64", body), "intrinsics that RISC-V's selector lacks");
}

#[test]
fn a_wide_operand_of_a_target_instruction() {
    let body = "%p:_(p0) = COPY $x10; %x:_(s128) = G_LOAD %p :: (load (s128)); FAKE_USE %x(s128); PseudoRET";
    assert_eq!(reason("riscv64", body), "operands of target instructions that no register holds");
}

#[test]
fn x87_operations_that_the_selector_lacks() {
    let load = "%p:_(p0) = COPY $rdi; %x:_(s80) = G_LOAD %p :: (load (s80))";
    for rest in [
        "%r:_(s80) = G_FMA %x, %x, %x; $fp0 = COPY %r; RET 0, implicit $fp0",
        "%y:_(s80) = G_FSQRT %x; %r:_(s64) = G_TRUNC %y(s80); $rax = COPY %r; RET 0, implicit $rax",
        "%r:_(s80) = G_MUL %x, %x; $fp0 = COPY %r; RET 0, implicit $fp0",
    ] {
        assert_eq!(reason("x86_64", &format!("{load}; {rest}")), "x87's 80-bit floats");
    }
}

#[test]
fn scalable_vectors() {
    let text = file("riscv64", "", "%v:_(<vscale x 2 x s32>) = COPY $v8; $v9 = COPY %v; PseudoRET");
    let cut = MirFile::new(&text).unwrap();
    let read = Reader::new().read(cut.documents().next().unwrap(), &mut Default::default());
    assert!(matches!(read, Ok(None)));

    let written = |text: &str| {
        let mut written = String::new();
        MirFile::new(text)
            .unwrap()
            .documents()
            .for_each(|document| document.write_for_selector(&mut written));
        written
    };
    assert_has(
        &written(&text),
        "name: f\nfailedISel:      true\nbody: |\n  bb.0:\n    %v:_(<vscale x 2 x s32>)",
    );
    assert_has(&written(&text.replace("name: f", "name: f\nlegalized: true")), "failedISel: false");
}
