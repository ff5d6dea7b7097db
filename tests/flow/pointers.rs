//! Pointer arithmetic.

use super::{by, on_aarch64_by, stays, stays_on, with_frame};
use gmir::targets::AArch64;
use gmir::{Pass, Pipeline};
use insta::assert_snapshot;

const LOAD: &str = "%v:_(s32) = G_LOAD %r :: (load (s32))";

#[test]
fn constant_offsets_add_up() {
    let chain = |first, second| {
        format!("%q:_(p0) = G_PTR_ADD %p(p0), {first}(s64); %r:_(p0) = G_PTR_ADD %q, {second}(s64)")
    };
    assert_snapshot!(by("add_offsets", &chain(8, 4)), @"%r:_(p0) = G_PTR_ADD %p, 12(s64)");
    assert_snapshot!(by("add_offsets offset_of_zero", &format!("{}; {LOAD}", chain(8, -8))), @"%v:_(s32) = G_LOAD %p(p0) :: (load (s32))");
    // The large offset is added once, and both loads reach from there.
    stays_on(
        AArch64::default(),
        "add_offsets",
        &format!("{}; {LOAD}; %w:_(s32) = G_LOAD %q :: (load (s32))", chain(65536, 4)),
    );
    stays("offset_of_zero", &chain(8, -8));
}

#[test]
fn offsets_from_a_stack_object_add_up() {
    assert_snapshot!(by("add_offsets", &with_frame(
        "G_PARAMS; %p:_(p0) = G_FRAME_INDEX %stack.0; %k:_(s64) = G_CONSTANT i64 4; %q:_(p0) = G_PTR_ADD %p, %k; \
         %r:_(p0) = G_PTR_ADD %q, %k; G_STORE %k, %r :: (volatile store (s64)); G_RETURN"
    )), @"
    %p:_(p0) = G_FRAME_INDEX %stack.0
    %r:_(p0) = G_PTR_ADD %p, 8(s64)
    G_STORE 4(s64), %r(p0) :: (volatile store (s64))
    ");
}

#[test]
fn a_constant_moves_out_to_the_access_that_can_add_it() {
    let indexed =
        |offset| format!("%i:_(s64) = G_ADD %x(s64), {offset}; %r:_(p0) = G_PTR_ADD %p(p0), %i; {LOAD}");
    assert_snapshot!(on_aarch64_by("offset_outward", &indexed(12)), @"
    %0:_(p0) = G_PTR_ADD %p, %x(s64)
    %r:_(p0) = G_PTR_ADD %0, 12(s64)
    %v:_(s32) = G_LOAD %r(p0) :: (load (s32))
    ");
    assert_snapshot!(by("offset_outward", &format!("%q:_(p0) = G_PTR_ADD %p(p0), 12(s64); %r:_(p0) = G_PTR_ADD %q, %x(s64); {LOAD}")), @"
    %0:_(p0) = G_PTR_ADD %p, %x(s64)
    %r:_(p0) = G_PTR_ADD %0, 12(s64)
    %v:_(s32) = G_LOAD %r(p0) :: (load (s32))
    ");
    stays_on(AArch64::default(), "offset_outward", &indexed(1 << 20));
    stays(
        "offset_outward",
        &format!("%i:_(s32) = G_ADD %x(s32), 12; %r:_(p0) = G_PTR_ADD %p(p0), %i; {LOAD}"),
    );
}

#[test]
fn the_linker_adds_an_offset_to_a_global() {
    let text = |offset| format!("%p:_(p0) = G_GLOBAL_VALUE @table; %r:_(p0) = G_PTR_ADD %p, {offset}(s64)");
    assert_snapshot!(by("offset_into_symbol", &text(8)), @"%r:_(p0) = G_GLOBAL_VALUE @table + 8");
    stays("offset_into_symbol", &text(-8));
    stays("offset_into_symbol", &format!("{}; $x0 = COPY %r; RET_ReallyLR implicit $x0", text(8)));
}

#[test]
fn in_llvms_form_only_a_direct_global_takes_an_offset() {
    let combined = |target: &str, linkage: &str| {
        let text = format!(
            "--- |\n  @g = {linkage} global [4 x i64] zeroinitializer\n...\n---\nname: f\nbody: |\n  bb.0:
    %g:_(p0) = G_GLOBAL_VALUE @g
    %k:_(s64) = G_CONSTANT i64 8
    %r:_(p0) = G_PTR_ADD %g, %k
    $x0 = COPY %r
    RET_ReallyLR implicit $x0\n"
        );
        let mut function = gmir::text::parse_function(&text).unwrap();
        let pipeline = Pipeline::for_shared_target(gmir::targets::lookup(target, "").unwrap().into());
        pipeline.with_passes([Pass::Combine]).run(&mut function).unwrap();
        function.to_string()
    };
    assert!(combined("aarch64", "internal").contains("@g + 8"));
    for (target, linkage) in
        [("aarch64", "internal thread_local"), ("aarch64", "weak"), ("x86_64", "internal")]
    {
        assert!(combined(target, linkage).contains("G_PTR_ADD"), "{target} {linkage}");
    }
}

#[test]
fn the_constant_of_an_index_is_scaled_and_moves_out() {
    let text = |ty| {
        format!("%i:_({ty}) = G_ADD %x({ty}), -1; %s:_({ty}) = G_SHL %i, 3; %r:_(p0) = G_PTR_ADD %p(p0), %s")
    };
    assert_snapshot!(by("scaled_offset", &text("s64")), @"
    %0:_(s64) = G_SHL %x, 3(s64)
    %1:_(p0) = G_PTR_ADD %p, %0(s64)
    %r:_(p0) = G_PTR_ADD %1, -8(s64)
    ");
    stays("scaled_offset", &text("s32"));
}

#[test]
fn a_trip_through_an_integer_goes_unless_it_loses_bits() {
    let trip = |ty| format!("%i:_({ty}) = G_PTRTOINT %p(p0); %r:_(p0) = G_INTTOPTR %i");
    assert_snapshot!(by("pointer_round_trip", &trip("s64")), @"G_RETURN %p(p0)");
    stays("pointer_round_trip", &trip("s32"));
    let trip = |ty| format!("%p:_(p0) = G_INTTOPTR %x({ty}); %r:_(s128) = G_PTRTOINT %p");
    assert_snapshot!(by("integer_round_trip", &trip("s32")), @"%r:_(s128) = G_ZEXT %x(s32)");
    stays("integer_round_trip", &trip("s128"));
}

#[test]
fn integer_arithmetic_on_an_address_becomes_an_offset() {
    let sum =
        |ty| format!("%i:_({ty}) = G_PTRTOINT %p(p0); %j:_({ty}) = G_ADD %i, %x; %r:_(p0) = G_INTTOPTR %j");
    assert_snapshot!(by("pointer_sum", &sum("s64")), @"%r:_(p0) = G_PTR_ADD %p, %x(s64)");
    stays("pointer_sum", &sum("s32"));
    let sum = |ty| format!("%j:_({ty}) = G_ADD %x({ty}), 8; %r:_(p0) = G_INTTOPTR %j");
    assert_snapshot!(by("integer_offset", &sum("s64")), @"
    %0:_(p0) = G_INTTOPTR %x(s64)
    %r:_(p0) = G_PTR_ADD %0, 8(s64)
    ");
    stays("integer_offset", &sum("s32"));
    assert_snapshot!(by("offset_from_null", "%r:_(p0) = G_PTR_ADD 0(p0), %x(s64)"), @"%r:_(p0) = G_INTTOPTR %x(s64)");
    stays("offset_from_null", "%r:_(p0) = G_PTR_ADD 0(p0), %x(s32)");
}

#[test]
fn a_base_cancels() {
    let distance = |base| {
        format!("%i:_(s64) = G_PTRTOINT %q(p0); %j:_(s64) = G_PTRTOINT {base}(p0); %d:_(s64) = G_SUB %i, %j")
    };
    let sum = "%q:_(p0) = G_PTR_ADD %p(p0), %x(s64)";
    assert_snapshot!(by("offset_recovered", &format!("{sum}; {}", distance("%p"))), @"G_RETURN %x(s64)");
    stays("offset_recovered", &format!("{sum}; {}", distance("%o")));
    assert_snapshot!(by("offset_to_other", &format!("{}; %r:_(p0) = G_PTR_ADD %p, %d", distance("%p"))), @"G_RETURN %q(p0)");
    stays("offset_to_other", &format!("{}; %r:_(p0) = G_PTR_ADD %q, %d", distance("%p")));
    assert_snapshot!(by("offset_compared", &format!("{sum}; %r:_(s1) = G_ICMP intpred(ne), %q, %p")), @"%r:_(s1) = G_ICMP intpred(ne), %x(s64), 0");
    stays("offset_compared", &format!("{sum}; %r:_(s1) = G_ICMP intpred(ult), %q, %p"));
}
