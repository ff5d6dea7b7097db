//! What llc's selector for x86-64 takes for legal, and then gets wrong.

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
