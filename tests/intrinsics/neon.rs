//! The intrinsics of AArch64.

use super::{assert_has, file, legalized, run};

fn call(name: &str, result: &str, operands: &str) -> String {
    format!("%r:_({result}) = G_INTRINSIC intrinsic(@llvm.aarch64.neon.{name}), {operands}")
}

/// The first lane of the intrinsic `name` on vectors of `lanes` integers, each of which repeats one of `values`.
fn first_lane(name: &str, lanes: u32, [to, from]: [u32; 2], values: &[i64]) -> i64 {
    let mut body = String::new();
    for (index, value) in values.iter().enumerate() {
        body += &format!("%c{index}:_(s{from}) = G_CONSTANT i{from} {value};");
        body += &format!("%v{index}:_(<{lanes} x s{from}>) = G_SPLAT_VECTOR %c{index}(s{from});");
        body += &format!("%x{index}:_(<{lanes} x s{from}>) = G_CONSTANT_FOLD_BARRIER %v{index};");
    }
    body += &call(name, &format!("<{lanes} x s{to}>"), &["%x0", "%x1"][..values.len()].join(", "));
    body += &format!("; %zero:_(s64) = G_CONSTANT i64 0; %lane:_(s{to}) = G_EXTRACT_VECTOR_ELT %r, %zero");
    body += "; %wide:_(s64) = G_ZEXT %lane; G_RETURN %wide";
    let result = run(&file("aarch64", "", &body), "");
    i64::from_str_radix(result.trim_start_matches("0x"), 16).unwrap()
}

#[test]
fn those_on_integers_give_what_their_instructions_do() {
    for (name, values, wanted) in [
        ("smax", &[3, -3][..], 3),
        ("umax", &[3, -3], 253),
        ("smin", &[3, -3], 253),
        ("umin", &[3, -3], 3),
        ("abs", &[-3], 3),
        ("abs", &[-128], 128),
        ("sabd", &[127, -128], 255),
        ("uabd", &[127, -128], 1),
        ("shadd", &[-3, 0], 254),
        ("uhadd", &[255, 254], 254),
        ("srhadd", &[-3, 0], 255),
        ("urhadd", &[255, 0], 128),
        ("sqadd", &[100, 100], 127),
        ("uqadd", &[3, 254], 255),
        ("sqsub", &[-100, 100], 128),
        ("uqsub", &[3, 4], 0),
    ] {
        for lanes in [8, 16] {
            assert_eq!(first_lane(name, lanes, [8, 8], values), wanted, "{name}");
        }
    }
    for (name, wanted) in [("sqxtn", [127, 128]), ("sqxtun", [200, 0]), ("uqxtn", [200, 255])] {
        assert_eq!([200, -200].map(|value| first_lane(name, 8, [8, 16], &[value])), wanted, "{name}");
    }
}

#[test]
fn those_on_floats_keep_their_nans_and_zeros() {
    let [one, minus_zero, quiet, signalling] = [0x3f80_0000, 0x8000_0000, 0x7fc0_0000, 0x7f80_0001];
    let result = |name, x, y| first_lane(name, 4, [32, 32], &[x, y]);
    let is_nan = |bits: i64| f32::from_bits(bits as u32).is_nan();
    for name in ["fmax", "fmin"] {
        assert!(is_nan(result(name, one, quiet)));
    }
    for name in ["fmaxnm", "fminnm"] {
        assert_eq!(result(name, quiet, one), one);
        assert!(is_nan(result(name, one, signalling)));
    }
    for (x, y) in [(0, minus_zero), (minus_zero, 0)] {
        let results = ["fmax", "fmaxnm", "fmin", "fminnm"].map(|name| result(name, x, y));
        assert_eq!(results, [0, 0, minus_zero, minus_zero]);
    }
}

/// Legalizes a call in LLVM's form, which may use `%b` (bytes), `%h` (halves), `%w` (words) and `%d` (a scalar).
fn for_selector(name: &str, result: &str, operands: &str) -> String {
    let inputs = "%b:_(<8 x s8>) = COPY $d0; %h:_(<8 x s16>) = COPY $q1; %w:_(<2 x s32>) = COPY $d2
        %d:_(s64) = COPY $d3; %five:_(s64) = G_CONSTANT i64 5; %p:_(p0) = COPY $x0";
    let store = format!("G_STORE %r, %p :: (store ({result})); RET_ReallyLR");
    legalized("aarch64", &format!("{inputs}; {}; {store}", call(name, result, operands)))
}

#[test]
fn the_others_become_opcodes_of_the_machine() {
    let (bytes, halves, words) = ("<8 x s8>", "<8 x s16>", "<2 x s32>");
    for (name, result, operands, wanted) in [
        ("smull", halves, "%b, %b", &["G_SMULL %b, %b"][..]),
        ("umull", halves, "%b, %b", &["G_UMULL %b, %b"]),
        ("pmull", halves, "%b, %b", &["G_PMULL %b, %b"]),
        ("pmull64", "<16 x s8>", "%d, %d", &["G_PMULL %d, %d"]),
        ("sdot", words, "%w, %b, %b", &["G_SDOT %w, %b, %b"]),
        ("udot", words, "%w, %b, %b", &["G_UDOT %w, %b, %b"]),
        ("usdot", words, "%w, %b, %b", &["G_USDOT %w, %b, %b"]),
        ("saddlp", "s64", "%w", &["G_SADDLP %w"]),
        ("uaddlp", "s64", "%w", &["G_UADDLP %w"]),
        ("saddlv", "s32", "%b", &["(<4 x s32>) = G_SADDLV %b", "G_SEXT_INREG"]),
        ("uaddlv", "s64", "%w", &["(<2 x s64>) = G_UADDLV %w"]),
        ("smaxv", "s32", "%h", &["(s16) = G_INTRINSIC", "G_SEXT"]),
        ("uaddv", "s32", "%b", &["(s8) = G_INTRINSIC", "G_ZEXT"]),
        ("sqshrn", bytes, "%h, 3", &["G_VASHR %h, 3", "G_TRUNC_SSAT_S"]),
        ("sqshrun", bytes, "%h, 3", &["G_VASHR %h, 3", "G_TRUNC_SSAT_U"]),
        ("uqshrn", bytes, "%h, 3", &["G_VLSHR %h, 3", "G_TRUNC_USAT_U"]),
        ("sqrshrn", bytes, "%h, 3", &["G_SRSHR_I %h, 3", "G_TRUNC_SSAT_S"]),
        ("sqrshrun", bytes, "%h, 3", &["G_SRSHR_I %h, 3", "G_TRUNC_SSAT_U"]),
        ("uqrshrn", bytes, "%h, 3", &["G_URSHR_I %h, 3", "G_TRUNC_USAT_U"]),
        ("sqshlu", "s64", "%d, %five", &["G_SQSHLU_I %d, 5"]),
        ("vsli", bytes, "%b, %b, 2", &["G_SLI %b, %b, 2"]),
        ("vsri", "s64", "%d, %d, 64", &["G_SRI %d, %d, 64"]),
    ] {
        let written = for_selector(name, result, operands);
        wanted.iter().for_each(|wanted| assert_has(&written, wanted));
    }
}

#[test]
fn scalars_that_saturate_and_malformed_calls_stay() {
    for (name, result, operands) in [
        ("sqadd", "s64", "%d, %d"),
        ("sqshrn", "s32", "%d, 3"),
        ("sqshlu", "s64", "%d, %d"),
        ("smaxv", "s32", "%w"),
        ("smaxp", "<8 x s8>", "%b, %b"),
        ("smax", "<8 x s8>", "%b"),
        ("smax", "<8 x s8>", "%b, %w"),
        ("smull", "<8 x s16>", "%b, 3"),
        ("uaddlv", "s8", "%b"),
    ] {
        assert_has(&for_selector(name, result, operands), &call(name, result, operands));
    }
}

#[test]
fn prefetches_and_tagged_fills() {
    let effect = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.aarch64";
    for (line, wanted) in [
        (format!("{effect}.prefetch), %p, 1, 2, 1, 1"), "G_AARCH64_PREFETCH 21, %p"),
        (format!("{effect}.prefetch), %p, 0, 3, 0, 0"), "G_AARCH64_PREFETCH 14, %p"),
        (format!("{effect}.range.prefetch), %p, 0, 1, %n"), "G_AARCH64_RANGE_PREFETCH 4, %p, %n"),
        ("G_PREFETCH %p(p0), 1, 2, 1 :: (store (s8))".into(), "G_AARCH64_PREFETCH 18, %p"),
        ("G_PREFETCH %p(p0), 0, 0, 1 :: (load (s8))".into(), "G_AARCH64_PREFETCH 1, %p"),
        (format!("%r:_(p0) = {effect}.mops.memset.tag), %p, %byte, %n"), "mops.memset.tag), %p, %n, %n"),
    ] {
        let inputs = "%p:_(p0) = COPY $x0; %n:_(s64) = COPY $x1; %byte:_(s8) = G_TRUNC %n(s64)";
        assert_has(&legalized("aarch64", &format!("{inputs}; {line}; RET_ReallyLR")), wanted);
    }
}
