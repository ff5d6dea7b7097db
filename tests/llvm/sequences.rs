//! The places where nothing may be put.

use super::{AARCH64, File, X86_64, has, in_order};
use gmir::Pass;

const OPEN: &str = "ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp";
const CLOSE: &str = "ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp";

/// Two calls that unwind to one landing pad, whose phi of type `ty` says how far they got.
fn invokes(ty: &str) -> String {
    let invoke = |next| {
        format!(
            "successors: %bb.{next}, %bb.3; G_INVOKE_REGION_START; EH_LABEL <mcsymbol >; {OPEN}
             BL @step, implicit-def $w0; {CLOSE}; %r{next}:_(s32) = COPY $w0; %n{next}:_(s8) = G_TRUNC %r{next}
             EH_LABEL <mcsymbol >; G_BR %bb.{next}"
        )
    };
    let bits = &ty[1..];
    format!(
        "bb.0:; successors: %bb.4; %first:_({ty}) = G_CONSTANT i{bits} 11; %x:_(s64) = COPY $x0; %second:_({ty}) = G_TRUNC %x; G_BR %bb.4
         bb.4:; {}; bb.1:; {}
         bb.2:; %result:_(s8) = G_PHI %n2, %bb.1; %w:_(s32) = G_ZEXT %result; $w0 = COPY %w; RET_ReallyLR implicit $w0
         bb.3 (landing-pad):; %stage:_({ty}) = G_PHI %first, %bb.4, %second, %bb.1; EH_LABEL <mcsymbol >
         %wide:_(s64) = G_SEXT %stage; $x0 = COPY %wide; RET_ReallyLR implicit $x0",
        invoke(1),
        invoke(2)
    )
}

#[test]
fn what_a_landing_pad_needs_is_made_before_the_call() {
    for ty in ["s32", "s7"] {
        let text = File { body: &invokes(ty), ..AARCH64 }.after(&[Pass::Localize, Pass::Legalize]);
        for region in text.split("G_INVOKE_REGION_START").skip(1) {
            let region = region.split("G_BR").next().unwrap();
            assert!(!region.contains("G_CONSTANT") && !region.contains("%x"), "{text}");
        }
        in_order(&text, &["bb.4:", " 11", "G_INVOKE_REGION_START"]);
        let pad = text.split("G_PHI").last().unwrap();
        assert!(pad.lines().nth(1).unwrap().contains("EH_LABEL"), "{text}");
    }
}

#[test]
fn a_thread_local_is_not_looked_up_between_the_arguments_of_a_call() {
    let body = format!(
        "%one:_(s64) = G_CONSTANT i64 1; %slot:_(p0) = G_GLOBAL_VALUE @slot; {OPEN}; $x0 = COPY %one; $x1 = COPY %slot
         BL @use, implicit $x0, implicit $x1; {CLOSE}; RET_ReallyLR"
    );
    let with =
        |globals| File { triple: "arm64-apple-macosx14.0.0", globals, body: &body, ..AARCH64 }.legalized();
    in_order(&with("@slot = thread_local global i32 0"), &["@slot", OPEN, "G_CONSTANT"]);
    in_order(&with("@slot = global i32 0"), &[OPEN, "@slot"]);
}

#[test]
fn no_rule_builds_between_the_arguments_of_a_call() {
    // A division needs `$edx`, which holds an argument by then.
    let body = "%x:_(s32) = COPY $edi; %n:_(s32) = COPY $esi; %wide:_(s64) = G_ZEXT %x; %by:_(s64) = G_ZEXT %n
                %quotient:_(s64) = G_UDIV %wide, %by; ADJCALLSTACKDOWN64 0, 0, 0; $edx = COPY %n
                %narrow:_(s32) = G_TRUNC %quotient; $ecx = COPY %narrow; CALL64pcrel32 @use, implicit $edx, implicit $ecx
                ADJCALLSTACKUP64 0, 0; RET 0";
    let text = File { body, ..X86_64 }.combined();
    let sequence = text.split_once("ADJCALLSTACKDOWN64").unwrap().1;
    has(sequence, " G_", 0);
}
