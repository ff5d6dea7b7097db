//! Accesses that grow, shrink or merge, and copies that are done in line.

use super::{big_endian_by, by, on_aarch64_by, stays, stays_on};
use gmir::targets::{AArch64, RiscV};
use insta::assert_snapshot;

const LOAD: &str = "%v:_(s32) = G_LOAD %p(p0) :: (load (s32))";

#[test]
fn a_load_extends_where_it_stands() {
    assert_snapshot!(by("extending_load", &format!("{LOAD}; G_STORE 0(s32), %p :: (store (s32)); %r:_(s64) = G_SEXT %v")), @"
    %r:_(s64) = G_SEXTLOAD %p(p0) :: (load (s32))
    G_STORE 0(s32), %p(p0) :: (store (s32))
    ");
    assert_snapshot!(by("extending_load", &format!("{LOAD}; %r:_(s64) = G_ZEXT %v; %s:_(s32) = G_ADD %v, 1")), @"
    %r:_(s64) = G_ZEXTLOAD %p(p0) :: (load (s32))
    %v:_(s32) = G_TRUNC %r(s64)
    %s:_(s32) = G_ADD %v, 1
    G_RETURN %r(s64), %s(s32)
    ");
    stays("extending_load", "%v:_(s32) = G_SEXTLOAD %p(p0) :: (load (s8)); %r:_(s64) = G_ZEXT %v");
    stays("extending_load", "%v:_(s8) = G_LOAD %p(p0) :: (load acquire (s8)); %r:_(s64) = G_SEXT %v");
}

#[test]
fn a_load_shrinks_to_the_bytes_that_are_used() {
    let masked = format!("{LOAD}; %s:_(s32) = G_LSHR %v, 8; %r:_(s32) = G_AND %s, 255");
    assert_snapshot!(by("narrow_load", &masked), @"
    %0:_(p0) = G_PTR_ADD %p, 1(s64)
    %r:_(s32) = G_ZEXTLOAD %0(p0) :: (load (s8) from unknown-address + 1, basealign 4)
    ");
    assert_snapshot!(big_endian_by("narrow_load", &masked), @"
    %0:_(p0) = G_PTR_ADD %p, 2(s64)
    %r:_(s32) = G_ZEXTLOAD %0(p0) :: (load (s8) from unknown-address + 2, align 2, basealign 4)
    ");
    assert_snapshot!(by("narrow_load", &format!("{LOAD}; %r:_(s32) = G_ASHR %v, 16")), @"
    %0:_(p0) = G_PTR_ADD %p, 2(s64)
    %r:_(s32) = G_SEXTLOAD %0(p0) :: (load (s16) from unknown-address + 2, basealign 4)
    ");
    assert_snapshot!(big_endian_by("narrow_load", &format!("{LOAD}; %r:_(s8) = G_TRUNC %v")), @"
    %0:_(p0) = G_PTR_ADD %p, 3(s64)
    %r:_(s8) = G_LOAD %0(p0) :: (load (s8) from unknown-address + 3, basealign 4)
    ");
    stays("narrow_load", &format!("{LOAD}; %r:_(s32) = G_AND %v, 127"));
    stays("narrow_load", &format!("{LOAD}; %r:_(s8) = G_TRUNC %v; %s:_(s32) = G_ADD %v, 1"));
    stays("narrow_load", "%v:_(s32) = G_LOAD %p(p0) :: (volatile load (s32)); %r:_(s8) = G_TRUNC %v");
}

#[test]
fn a_load_stays_wide_if_its_offset_would_go_out_of_reach() {
    stays_on(
        AArch64::default(),
        "narrow_load",
        &format!("%p:_(p0) = G_PTR_ADD %b(p0), 8000(s64); {LOAD}; %r:_(s32) = G_LSHR %v, 24"),
    );
}

#[test]
fn a_store_shrinks_to_the_field_that_changes() {
    let text = |between| {
        format!(
            "{LOAD}; {between}; %kept:_(s32) = G_AND %v, -65281; %wide:_(s32) = G_ZEXT %x(s8); \
        %field:_(s32) = G_SHL %wide, 8; %new:_(s32) = G_OR %kept, %field; G_STORE %new, %p :: (store (s32))"
        )
    };
    assert_snapshot!(by("narrow_store", &text("")), @"
    %wide:_(s32) = G_ZEXT %x(s8)
    %field:_(s32) = G_SHL %wide, 8(s32)
    %0:_(p0) = G_PTR_ADD %p, 1(s64)
    %1:_(s32) = G_LSHR %field, 8(s32)
    %2:_(s8) = G_TRUNC %1(s32)
    G_STORE %2(s8), %0(p0) :: (store (s8) into unknown-address + 1, basealign 4)
    ");
    assert_snapshot!(big_endian_by("narrow_store", &format!("{LOAD}; %new:_(s32) = G_OR %v, 65535; G_STORE %new, %p :: (store (s32))")), @"
    %0:_(p0) = G_PTR_ADD %p, 2(s64)
    G_STORE -1(s16), %0(p0) :: (store (s16) into unknown-address + 2, basealign 4)
    ");
    assert_snapshot!(on_aarch64_by("narrow_store", &format!("{LOAD}; %new:_(s32) = G_XOR %v, 327680; G_STORE %new, %p :: (store (s32))")), @"
    %0:_(p0) = G_PTR_ADD %p, 2(s64)
    %1:_(s8) = G_LOAD %0(p0) :: (load (s8) from unknown-address + 2, align 2, basealign 4)
    %2:_(s8) = G_XOR %1, 5
    G_STORE %2(s8), %0(p0) :: (store (s8) into unknown-address + 2, align 2, basealign 4)
    ");
    stays("narrow_store", &text("G_STORE 0(s8), %q(p0) :: (store (s8))"));
    stays("narrow_store", &text("").replace("%wide, 8", "%wide, 9"));
}

/// Bytes from these offsets, least significant first, put together as `%sum3`.
fn gathered(offsets: [u32; 4]) -> String {
    let mut text = String::new();
    for (n, offset) in offsets.into_iter().enumerate() {
        text += &format!(
            "%p{n}:_(p0) = G_PTR_ADD %p(p0), {offset}(s64); %b{n}:_(s32) = G_ZEXTLOAD %p{n} :: (load (s8)); "
        );
        text += &match n.checked_sub(1) {
            None => "%sum0:_(s32) = COPY %b0; ".into(),
            Some(m) => {
                format!("%s{n}:_(s32) = G_SHL %b{n}, {}; %sum{n}:_(s32) = G_OR %sum{m}, %s{n}; ", 8 * n)
            }
        };
    }
    text
}

#[test]
fn bytes_in_either_order_are_one_load() {
    assert_snapshot!(by("merge_loads", &gathered([4, 5, 6, 7])), @"
    %p0:_(p0) = G_PTR_ADD %p, 4(s64)
    %sum3:_(s32) = G_LOAD %p0(p0) :: (load (s32), align 1)
    ");
    assert_snapshot!(by("merge_loads", &gathered([7, 6, 5, 4])), @"
    %p3:_(p0) = G_PTR_ADD %p, 4(s64)
    %0:_(s32) = G_LOAD %p3(p0) :: (load (s32), align 1)
    %sum3:_(s32) = G_BSWAP %0
    ");
    assert_snapshot!(big_endian_by("merge_loads", &gathered([7, 6, 5, 4])), @"
    %p3:_(p0) = G_PTR_ADD %p, 4(s64)
    %sum3:_(s32) = G_LOAD %p3(p0) :: (load (s32), align 1)
    ");
    stays("merge_loads", &gathered([4, 6, 5, 7]));
    stays(
        "merge_loads",
        &gathered([4, 5, 6, 7]).replace("%sum0:", "G_STORE 0(s8), %q(p0) :: (store (s8)); %sum0:"),
    );
    stays_on(RiscV::rv64(gmir::targets::riscv::Features::M), "merge_loads", &gathered([4, 5, 6, 7]));
}

/// The bytes of `%x`, least significant first, stored at these offsets.
fn scattered(offsets: [u32; 4], between: &str) -> String {
    let store = |(n, offset)| {
        format!(
            "%s{n}:_(s32) = G_LSHR %x(s32), {}; %b{n}:_(s8) = G_TRUNC %s{n}; %p{n}:_(p0) = G_PTR_ADD %p(p0), {offset}(s64); \
                 G_STORE %b{n}, %p{n} :: (store (s8)); {between}; ",
            8 * n
        )
    };
    offsets.into_iter().enumerate().map(store).collect()
}

#[test]
fn bytes_in_either_order_are_one_store() {
    assert_snapshot!(by("merge_stores", &scattered([4, 5, 6, 7], "")), @"
    %p0:_(p0) = G_PTR_ADD %p, 4(s64)
    G_STORE %x(s32), %p0(p0) :: (store (s32), align 1)
    ");
    assert_snapshot!(by("merge_stores", &scattered([7, 6, 5, 4], "")), @"
    %p3:_(p0) = G_PTR_ADD %p, 4(s64)
    %0:_(s32) = G_BSWAP %x
    G_STORE %0(s32), %p3(p0) :: (store (s32), align 1)
    ");
    assert_snapshot!(big_endian_by("merge_stores", &scattered([7, 6, 5, 4], "")), @"
    %p3:_(p0) = G_PTR_ADD %p, 4(s64)
    G_STORE %x(s32), %p3(p0) :: (store (s32), align 1)
    ");
    stays("merge_stores", &scattered([4, 6, 8, 10], ""));
    stays("merge_stores", &scattered([4, 5, 6, 7], "G_STORE %y(s8), %q(p0) :: (store (s8))"));
}

#[test]
fn neighbouring_constants_are_one_store() {
    let text = |between| {
        format!(
            "G_STORE 1(s16), %p(p0) :: (store (s16)); {between}; %q:_(p0) = G_PTR_ADD %p, 2(s64); G_STORE 2(s16), %q :: (store (s16))"
        )
    };
    assert_snapshot!(by("merge_stores", &text("")), @"G_STORE 131073(s32), %p(p0) :: (store (s32), align 2)");
    assert_snapshot!(big_endian_by("merge_stores", &text("")), @"G_STORE 65538(s32), %p(p0) :: (store (s32), align 2)");
    stays("merge_stores", &text("%r:_(s8) = G_LOAD %z(p0) :: (load (s8))"));
}

#[test]
fn a_small_copy_loads_all_and_then_stores() {
    let copy =
        |size| format!("G_MEMMOVE %to(p0), %from(p0), {size}(s64), 0 :: (store (s8), align 8), (load (s8))");
    assert_snapshot!(by("inline_copy", &copy(7)), @"
    %0:_(s32) = G_LOAD %from(p0) :: (load (s32), align 1)
    %1:_(p0) = G_PTR_ADD %from, 3(s64)
    %2:_(s32) = G_LOAD %1(p0) :: (load (s32) from unknown-address + 3, align 1)
    G_STORE %0(s32), %to(p0) :: (store (s32), align 8)
    %3:_(p0) = G_PTR_ADD %to, 3(s64)
    G_STORE %2(s32), %3(p0) :: (store (s32) into unknown-address + 3, align 1, basealign 8)
    ");
    assert_snapshot!(on_aarch64_by("inline_copy", &copy(24).replace("MOVE", "CPY")), @"
    %0:_(<2 x s64>) = G_LOAD %from(p0) :: (load (<2 x s64>), align 1)
    %1:_(p0) = G_PTR_ADD %from, 16(s64)
    %2:_(s64) = G_LOAD %1(p0) :: (load (s64) from unknown-address + 16, align 1)
    G_STORE %0(<2 x s64>), %to(p0) :: (store (<2 x s64>), align 8)
    %3:_(p0) = G_PTR_ADD %to, 16(s64)
    G_STORE %2(s64), %3(p0) :: (store (s64) into unknown-address + 16)
    ");
    stays("inline_copy", &copy(33));
    stays("inline_copy", &copy(8).replace("(load", "(volatile load"));
    stays_on(RiscV::rv64(gmir::targets::riscv::Features::M), "inline_copy", &copy(8));
}

#[test]
fn a_small_fill_stores_a_repeated_byte() {
    assert_snapshot!(by("inline_fill", "G_MEMSET %p(p0), %x(s8), 10(s64), 0 :: (store (s8))"), @"
    %0:_(s8) = G_FREEZE %x
    %1:_(s64) = G_ZEXT %0(s8)
    %2:_(s64) = G_MUL %1, 72340172838076673
    G_STORE %2(s64), %p(p0) :: (store (s64), align 1)
    %3:_(s16) = G_TRUNC %2(s64)
    %4:_(p0) = G_PTR_ADD %p, 8(s64)
    G_STORE %3(s16), %4(p0) :: (store (s16) into unknown-address + 8, align 1)
    ");
    assert_snapshot!(on_aarch64_by("inline_fill", "G_MEMSET %p(p0), 0(s8), 48(s64), 0 :: (store (s8))"), @"
    G_STORE 0(<2 x s64>), %p(p0) :: (store (<2 x s64>), align 1)
    %0:_(p0) = G_PTR_ADD %p, 16(s64)
    G_STORE 0(<2 x s64>), %0(p0) :: (store (<2 x s64>) into unknown-address + 16, align 1)
    %1:_(p0) = G_PTR_ADD %p, 32(s64)
    G_STORE 0(<2 x s64>), %1(p0) :: (store (<2 x s64>) into unknown-address + 32, align 1)
    ");
    stays("inline_fill", "G_MEMSET %p(p0), 0(s8), %n(s64), 0 :: (store (s8))");
    stays("inline_fill", "G_MEMSET %p(p0), 0(s8), 8(s64), 0 :: (volatile store (s8))");
}

#[test]
fn a_load_shrinks_once_its_address_allows_it() {
    let text = "%s:_(s64) = G_SHL %i(s64), 3(s64); %a:_(p0) = G_PTR_ADD %p, 80(s64); %b:_(p0) = G_PTR_ADD %a, %s
                %v:_(s64) = G_LOAD %b :: (load (s64)); G_STORE %x(s64), %b :: (store (s64)); %r:_(s32) = G_TRUNC %v";
    // The change must get past the load, whether that is no rule's root or is queued already.
    for names in ["offset_outward narrow_load", "offset_outward known_load narrow_load"] {
        let pipeline = gmir::Pipeline::for_target(RiscV::rv64(gmir::targets::riscv::Features::M));
        let after = super::run(Default::default(), pipeline, names, text);
        assert!(after.contains("%r:_(s32) = G_LOAD"), "{after}");
    }
}
