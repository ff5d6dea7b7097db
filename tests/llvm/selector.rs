//! What llc takes for valid and then gets wrong, most of it in its selector for x86-64.

use super::{File, X86_64, has, in_order};
use gmir::Pipeline;

#[test]
fn an_access_to_a_variable_of_another_image_is_left_to_llc() {
    let body = "%g:_(p0) = G_GLOBAL_VALUE @g; %v:_(s32) = G_LOAD %g :: (load (s32)); $eax = COPY %v; RET 0, implicit $eax";
    let is_left = |globals| {
        let mut function = gmir::text::parse_function(&File { globals, body, ..X86_64 }.text()).unwrap();
        Pipeline::for_target(gmir::targets::X86_64::default()).run(&mut function).unwrap();
        assert_eq!(function.is_legalized(), function.left_to_llvm().is_none());
        function.left_to_llvm().is_some()
    };
    assert!(is_left("@g = external global i32"));
    assert!(!is_left("@g = external dso_local global i32"));
    assert!(!is_left("@g = external hidden global i32"));
}

#[test]
fn a_half_crosses_between_register_files_as_a_word() {
    let body = "%x:_(s16) = COPY $xmm0; %y:_(s16) = G_FNEG %x; $xmm0 = COPY %y; RET 0, implicit $xmm0";
    in_order(&File { body, ..X86_64 }.legalized(), &["(s32) = COPY $xmm0", "(s32) = G_ZEXT", "$xmm0 = COPY"]);
}

#[test]
fn a_wide_phi_needs_no_float_register() {
    let body = "bb.0:; %p:_(p0) = COPY $rdi; %w:_(s8) = COPY $sil; %c:_(s1) = G_TRUNC %w; G_BRCOND %c, %bb.1; G_BR %bb.2
        bb.1:; %a:_(s128) = G_LOAD %p :: (volatile load (s128)); G_BR %bb.3
        bb.2:; %b:_(s128) = G_LOAD %p :: (volatile load (s128)); G_BR %bb.3
        bb.3:; %v:_(s128) = G_PHI %a, %bb.1, %b, %bb.2; G_STORE %v, %p :: (store (s128)); RET 0";
    let text = File { attributes: "noimplicitfloat", body, ..X86_64 }.legalized();
    has(&text, "G_PHI", 2);
    has(&text, ":_(s128)", 0);
}

#[test]
fn the_parts_of_a_phi_are_joined_after_the_label_of_a_landing_pad() {
    let body = "bb.0:; successors: %bb.1, %bb.2; %x:_(s128) = COPY $xmm0; G_INVOKE_REGION_START; CALL64pcrel32 @f; G_BR %bb.1
        bb.1:; successors: %bb.2, %bb.3; %y:_(s128) = COPY $xmm0; G_INVOKE_REGION_START; CALL64pcrel32 @f; G_BR %bb.3
        bb.2 (landing-pad):; %v:_(s128) = G_PHI %x, %bb.0, %y, %bb.1; EH_LABEL <mcsymbol >; $xmm0 = COPY %v; RET 0, implicit $xmm0
        bb.3:; RET 0";
    let text = File { body, ..X86_64 }.legalized();
    let last_phi = text.rfind("G_PHI").unwrap();
    assert!(text[last_phi..].lines().nth(1).unwrap().contains("EH_LABEL"), "{text}");
}

#[test]
fn combining_alone_builds_nothing_that_llc_gives_up_on() {
    let body = "%x:_(s32) = COPY $edi; %seven:_(s32) = G_CONSTANT i32 7; %rest:_(s32) = G_CONSTANT i32 25
        %high:_(s32) = G_SHL %x, %seven; %low:_(s32) = G_LSHR %x, %rest; %turned:_(s32) = G_OR %high, %low
        %zero:_(s32) = G_CONSTANT i32 0; %ones:_(s32) = G_CONSTANT i32 -1; %c:_(s1) = G_ICMP intpred(eq), %x, %seven
        %mask:_(s32) = G_SELECT %c, %ones, %zero; $eax = COPY %turned; $edx = COPY %mask; RET 0, implicit $eax, implicit $edx";
    let mut function = gmir::text::parse_function(&File { body, ..X86_64 }.text()).unwrap();
    Pipeline::for_target(gmir::targets::X86_64::default())
        .run_pass(gmir::Pass::Combine, &mut function)
        .unwrap();
    has(&function.to_string(), "G_ROT", 0);
    has(&function.to_string(), "G_SEXT", 0);
}

#[test]
fn a_libcall_that_llc_may_outline_names_a_symbol_of_the_assembler() {
    let body = "%x:_(s64) = COPY $d0; %y:_(s64) = G_FSIN %x; $d0 = COPY %y; RET_ReallyLR implicit $d0";
    for (triple, attributes, call) in [
        ("aarch64-unknown-linux-gnu", "minsize", "BL <mcsymbol sin>, "),
        ("arm64-apple-macosx", "minsize", "BL <mcsymbol _sin>, "),
        ("aarch64-unknown-linux-gnu", "", "BL &sin, "),
    ] {
        let source = File { triple, attributes, body, ..X86_64 }.text();
        let mut function = gmir::text::parse_function(&source).unwrap();
        Pipeline::for_target(gmir::targets::AArch64::default()).run(&mut function).unwrap();
        has(&gmir::text::function_to_string(&function), call, 1);

        let body = &format!("{call}implicit $sp; RET_ReallyLR");
        let read = gmir::text::parse_function(&File { triple, attributes, body, ..X86_64 }.text()).unwrap();
        has(&read.to_string(), "BL &sin, ", 1);
    }
}
