//! What instructions read, write and end.

use super::{AARCH64, File, has, in_order};

/// Two lives of an array with the same first element, each read at an unknown index.
fn two_lives(between: &str) -> String {
    let life = |n| {
        format!(
            "G_STORE %v, %a :: (store (s32)); %r{n}:_(s32) = G_LOAD %any :: (load (s32)); G_STORE %r{n}, %out :: (volatile store (s32))"
        )
    };
    let body = format!(
        "%v:_(s32) = COPY $w0; %i:_(s64) = COPY $x1; %out:_(p0) = COPY $x2; %a:_(p0) = G_FRAME_INDEX %stack.0
         %any:_(p0) = inbounds G_PTR_ADD %a, %i; LIFETIME_START %stack.0; {}; {between}; {}; LIFETIME_END %stack.0; RET_ReallyLR",
        life(1),
        life(2)
    );
    File { body: &body, ..AARCH64 }.combined()
}

#[test]
fn a_store_is_made_again_in_each_life_of_its_object() {
    let text = two_lives("LIFETIME_END %stack.0; LIFETIME_START %stack.0");
    has(&text, ", %a(p0) :: (store", 2);
    has(&text, "G_LOAD", 2);
}

#[test]
fn the_life_of_another_object_hides_nothing() {
    let text = two_lives("LIFETIME_START %stack.1; LIFETIME_END %stack.1");
    has(&text, ", %a(p0) :: (store", 1);
    has(&text, "G_LOAD", 1);
}

#[test]
fn no_load_moves_past_the_end_of_its_memory() {
    let selected = |end: &str| {
        let body = format!(
            "%p:_(p0) = COPY $x0; %q:_(p0) = COPY $x1; %c:_(s1) = G_ICMP intpred(ult), %p, %q; %a:_(p0) = G_FRAME_INDEX %stack.0
             G_STORE %a, %q :: (volatile store (p0)); %x:_(s64) = G_LOAD %p :: (load (s64)); %y:_(s64) = G_LOAD %q :: (load (s64))
             {end}; %r:_(s64) = G_SELECT %c, %x, %y; $x0 = COPY %r; RET_ReallyLR implicit $x0"
        );
        File { body: &body, ..AARCH64 }.combined()
    };
    has(&selected("LIFETIME_END %stack.1"), "G_LOAD", 1);
    for end in ["LIFETIME_END %stack.0", "G_STACKRESTORE %p", "$sp = COPY %p; MARK"] {
        has(&selected(end), "G_LOAD", 2);
    }
}

#[test]
fn a_variadic_function_keeps_the_registers_that_it_saves() {
    let saving = |start: &str| {
        let body = format!(
            "%x:_(s64) = COPY $x7; %area:_(p0) = G_FRAME_INDEX %stack.0; G_STORE %x, %area :: (store (s64))
             %list:_(p0) = G_FRAME_INDEX %stack.1; {start}; $x0 = COPY %list; BL &vprintf, implicit $x0; RET_ReallyLR"
        );
        File { body: &body, ..AARCH64 }.combined()
    };
    in_order(&saving("G_VASTART %list :: (store (s256))"), &["G_STORE %x(s64), %area", "G_VASTART"]);
    has(&saving("LOCAL_ESCAPE 0, %stack.0"), "G_STORE", 1);
    has(&saving("MARK"), "G_STORE", 0);
}

#[test]
fn a_cast_between_address_spaces_is_not_folded_blindly() {
    let file = File {
        globals: "target datalayout = \"e-p270:32:32\"",
        body: "%n:_(p270) = G_CONSTANT i32 -2147483648; %p:_(p0) = G_ADDRSPACE_CAST %n; $x0 = COPY %p; RET_ReallyLR implicit $x0",
        ..AARCH64
    };
    has(&file.combined(), "G_ADDRSPACE_CAST", 1);
}

#[test]
fn an_access_at_null_is_like_any_other() {
    let body = "%null:_(p0) = G_CONSTANT i64 0; %p:_(p0) = COPY $x0; %x:_(s64) = G_LOAD %null :: (load (s64))
                G_STORE %x, %p :: (store (s64)); G_STORE %p, %null :: (store (p0))
                %c:_(s1) = G_ICMP intpred(eq), %p, %null; %r:_(s32) = G_ZEXT %c; $w0 = COPY %r; RET_ReallyLR implicit $w0";
    let text = File { attributes: "null_pointer_is_valid", body, ..AARCH64 }.legalized();
    in_order(&text, &["G_LOAD", "G_STORE", "G_STORE", "G_ICMP"]);
}

#[test]
fn a_narrow_argument_on_the_stack_is_extended_as_it_is_said_to_be() {
    let text = "name: f\nfixedStack:\n  - { id: 0, size: 1 }\nbody: |
      %p:_(p0) = G_FRAME_INDEX %fixed-stack.0
      %loaded:_(s32) = G_LOAD %p :: (invariant load (s8))
      %said:_(s32) = G_ASSERT_SEXT %loaded, 8
      %byte:_(s8) = G_TRUNC %said
      %wide:_(s64) = G_SEXT %byte
      $rax = COPY %wide
      RET 0, implicit $rax";
    let mut function = gmir::text::parse_function(text).unwrap();
    gmir::Pipeline::new().run(&mut function).unwrap();
    has(&function.to_string(), "G_SEXTLOAD", 1);
}

#[test]
fn an_object_without_a_name_is_written_without_markers_once_it_is_legal() {
    let body = "LIFETIME_START %stack.0; LIFETIME_START %stack.1; LIFETIME_END %stack.1; LIFETIME_END %stack.0; RET_ReallyLR";
    let text = File { body, ..AARCH64 }.text().replace("id: 1,", "id: 1, name: kept,");
    let mut function = gmir::text::parse_function(&text).unwrap();
    has(&gmir::text::function_to_string(&function), "LIFETIME", 4);
    gmir::Pipeline::for_target(gmir::targets::AArch64::default()).run(&mut function).unwrap();
    let written = gmir::text::function_to_string(&function);
    has(&written, "LIFETIME", 2);
    has(&written, "%stack.1.kept", 2);
}
