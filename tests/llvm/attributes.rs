//! Each function's own settings.

use super::{AARCH64, File, RISCV64, X86_64, has, in_order};
use gmir::text::{MirFile, Reader};
use gmir::{Function, Pipeline, targets};

const POPULATION: &str =
    "%x:_(s64) = COPY $x10; %n:_(s64) = G_CTPOP %x; $x10 = COPY %n; PseudoRET implicit $x10";

#[test]
fn features_come_from_the_function() {
    let counts = |attributes| File { attributes, body: POPULATION, ..RISCV64 }.legalized();
    has(&counts(r#""target-features"="+64bit,+m,+zbb""#), "G_CTPOP", 1);
    has(&counts(r#""target-cpu"="sifive-p670""#), "G_CTPOP", 1);
    has(&counts(r#""target-cpu"="sifive-p670" "target-features"="-zbb""#), "G_CTPOP", 0);
    // The target's default features are for functions that name none.
    has(&counts(""), "G_MUL", 1);
    has(&counts(r#""target-features"="+64bit""#), "G_MUL", 0);
    has(&counts(r#""target-features"="+64bit,+zmmul""#), "G_MUL", 1);
}

#[test]
fn functions_of_one_file_differ_and_named_changes_outrank_them() {
    let document = |name| format!("---\nname: {name}\nbody: |\n  {}\n", POPULATION.replace("; ", "\n  "));
    let text = format!(
        "--- |\n  define void @with() \"target-features\"=\"+m,+zbb\" {{\n  }}\n  \
         define void @without() \"target-features\"=\"+m\" {{\n  }}\n{}{}",
        document("with"),
        document("without")
    );
    let file = MirFile::new(&text).unwrap();
    for (changes, expected) in [("", [true, false]), ("+zbb", [true, true]), ("-zbb", [false, false])] {
        let mut pipeline = Pipeline::for_shared_target(targets::lookup("riscv64", changes).unwrap().into());
        let counts = file.documents().map(|document| {
            let mut function = Function::default();
            Reader::new().read(document, &mut function).unwrap();
            pipeline.run(&mut function).unwrap();
            function.to_string().contains("G_CTPOP")
        });
        assert_eq!(counts.collect::<Vec<_>>(), expected, "{changes}");
    }
}

#[test]
fn floats_are_passed_as_the_abi_says() {
    let body = "%x:_(s64) = COPY $x10; %r:_(s64) = G_FREM %x, %x; $x10 = COPY %r; PseudoRET implicit $x10";
    let with = |globals| File { globals, body, ..RISCV64 }.try_after(super::EVERY_PASS);
    in_order(&with("").unwrap(), &["$f10_d = COPY", "&fmod, csr_ilp32d_lp64d"]);
    in_order(
        &with(r#"!0 = !{i32 1, !"target-abi", !"lp64"}"#).unwrap(),
        &["$x11 = COPY", "&fmod, csr_ilp32_lp64,"],
    );
    in_order(
        &with(r#"!0 = !{i32 1, !"target-abi", !"lp64f"}"#).unwrap(),
        &["$x11 = COPY", "csr_ilp32f_lp64f"],
    );
    let refused = with(r#"!0 = !{i32 1, !"target-abi", !"lp64q"}"#).unwrap_err();
    assert_eq!(refused.to_string(), "cannot legalize for `lp64q`, whose ABI gmir does not know");
}

#[test]
fn strict_alignment_keeps_accesses_aligned() {
    let strict =
        |body| File { attributes: r#""target-features"="+strict-align""#, body, ..AARCH64 }.legalized();
    let bytes = "%p:_(p0) = COPY $x0; %one:_(s64) = G_CONSTANT i64 1; %q:_(p0) = G_PTR_ADD %p, %one; %n:_(s8) = G_CONSTANT i8 7
                 G_STORE %n, %p :: (store (s8)); G_STORE %n, %q :: (store (s8)); RET_ReallyLR";
    has(&File { body: bytes, ..AARCH64 }.legalized(), "G_STORE", 1);
    has(&strict(bytes), "G_STORE", 2);
    for (ty, align, loads) in [
        ("s16", 1, 2),
        ("s64", 2, 4),
        ("p0", 4, 2),
        ("s128", 8, 2),
        ("<4 x s32>", 4, 4),
        ("<2 x s64>", 1, 16),
    ] {
        let body = format!(
            "%p:_(p0) = COPY $x0; %v:_({ty}) = G_LOAD %p :: (load ({ty}), align {align}); G_STORE %v, %p :: (volatile store ({ty})); RET_ReallyLR"
        );
        has(
            &File { attributes: r#""target-features"="+strict-align""#, body: &body, ..AARCH64 }.legalized(),
            "LOAD",
            loads,
        );
    }
}

fn copy_of(size: u32) -> String {
    format!(
        "%to:_(p0) = G_FRAME_INDEX %stack.0; %from:_(p0) = G_GLOBAL_VALUE @from; %n:_(s64) = G_CONSTANT i64 {size}
         G_MEMCPY %from, %to, %n, 0 :: (store (s8), align 16), (load (s8), align 16); RET 0"
    )
}

#[test]
fn copies_keep_out_of_float_registers_when_asked() {
    for file in [AARCH64, X86_64] {
        for passes in [super::EVERY_PASS, &[gmir::Pass::Legalize]] {
            let text = File { attributes: "noimplicitfloat", body: &copy_of(32), ..file }.after(passes);
            has(&text, "(store (s64)", 4);
        }
    }
    has(&File { body: &copy_of(32), ..AARCH64 }.legalized(), "(store (<2 x s64>)", 2);
}

#[test]
fn copies_are_calls_for_size_and_in_line_without_a_library() {
    let copied = |attributes, size| File { attributes, body: &copy_of(size), ..AARCH64 }.legalized();
    has(&copied("", 64), "&memcpy", 0);
    has(&copied("minsize", 64), "&memcpy", 1);
    has(&copied("", 256), "&memcpy", 1);
    has(&copied(r#""no-builtins""#, 256), "&memcpy", 0);
    has(&copied(r#""no-builtin-memcpy""#, 256), "&memcpy", 0);
}

#[test]
fn a_function_for_debugging_is_legalized_and_not_combined() {
    let body = "%x:_(s32) = COPY $w0; %local:_(p0) = G_FRAME_INDEX %stack.0; G_STORE %x, %local :: (store (s32))
                %again:_(s32) = G_LOAD %local :: (load (s32)); %r:_(s32) = G_SREM %again, %x; $w0 = COPY %r; RET_ReallyLR implicit $w0";
    in_order(
        &File { attributes: "noinline optnone", body, ..AARCH64 }.legalized(),
        &["G_STORE", "G_LOAD", "G_SDIV"],
    );
    has(&File { body, ..AARCH64 }.legalized(), "G_LOAD", 0);
}

#[test]
fn the_stack_grows_a_page_at_a_time_when_probed() {
    let body =
        "%n:_(s64) = COPY $x0; %p:_(p0) = G_DYN_STACKALLOC %n, 1; $x0 = COPY %p; RET_ReallyLR implicit $x0";
    has(&File { body, ..AARCH64 }.legalized(), "G_LOAD", 0);
    let probed =
        File { attributes: r#""probe-stack"="inline-asm" "stack-probe-size"="8200""#, body, ..AARCH64 };
    in_order(&probed.legalized(), &["G_PHI", "i64 8192", "$sp = COPY", "(volatile load", "G_BRCOND"]);
}

/// The code for `operation` on the constant `bits`.
fn folded(attributes: &str, operation: &str, bits: u32) -> String {
    let body = format!(
        "%x:_(s32) = G_CONSTANT i32 {bits}; %r:_(s32) = {operation}; $s0 = COPY %r; RET_ReallyLR implicit $s0"
    );
    File { attributes, body: &body, ..AARCH64 }.legalized()
}

#[test]
fn subnormals_are_flushed_as_the_function_says() {
    const MINUS_TINY: u32 = 0x8000_0200;
    let canonical =
        |mode: &str| folded(&format!(r#""denormal-fp-math-f32"="{mode}""#), "G_FCANONICALIZE %x", MINUS_TINY);
    has(&canonical("ieee,ieee"), "float 0xB730000000000000", 1);
    has(&canonical("preserve-sign,preserve-sign"), "i32 -2147483648", 1);
    has(&canonical("positive-zero"), "i32 0", 1);
    has(&canonical("dynamic"), "G_FMUL", 1);

    let flushing = r#""denormal-fp-math"="preserve-sign""#;
    has(&folded(flushing, "G_FADD %x, %x", MINUS_TINY), "G_FADD", 1);
    // The square of this is subnormal.
    has(&folded(flushing, "G_FMUL %x, %x", 0x1e00_0000), "G_FMUL", 1);
    has(&folded(flushing, "G_FMUL %x, %x", 0x4000_0000), "G_FMUL", 0);
}

#[test]
fn float_rules_hold_only_in_the_default_environment() {
    let body = "%x:_(s32) = COPY $s0; %one:_(s32) = G_FCONSTANT float 1.0; %a:_(s32) = G_FMUL %x, %one; %i:_(s32) = G_FRINT %a
                G_SET_ROUNDING %x; %j:_(s32) = G_FRINT %a; %k:_(s32) = G_FADD %one, %one
                $s0 = COPY %i; $s1 = COPY %j; $s2 = COPY %k; RET_ReallyLR";
    let counts = |attributes| {
        let text = File { attributes, body, ..AARCH64 }.combined();
        ["G_FMUL", "G_FRINT", "G_FADD"].map(|opcode| text.matches(opcode).count())
    };
    assert_eq!(counts(""), [0, 1, 0]);
    assert_eq!(counts(r#""denormal-fp-math"="preserve-sign""#), [1, 1, 0]);
    assert_eq!(counts("strictfp"), [1, 2, 1]);
}
