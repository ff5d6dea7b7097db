//! `gmir legality`, and what it shows of the targets.

use crate::command_line::{Outcome, Sandbox};

fn legality(arguments: &str) -> Outcome {
    Sandbox::with_input("").run(&format!("legality {arguments}"))
}

/// What the command prints before the legalized code.
fn steps(arguments: &str) -> String {
    let outcome = legality(arguments);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    outcome.stdout.split("\n\n").next().unwrap().into()
}

#[test]
fn prints_the_table_or_one_chain() {
    let table = steps("--target riscv64");
    assert_eq!(table, super::target("riscv64", "").legality().to_string());
    let chain = steps("--target riscv64 ctpop --features +zbb");
    assert!(chain.starts_with("G_CTPOP:\n  legal if types in [(s64, s64)]\n"), "{chain}");
    assert_eq!(steps("--target riscv64 COPY"), "COPY:\n  legal\n");
}

#[test]
fn explains_the_steps_for_one_instruction() {
    insta::assert_snapshot!(steps("--target x86_64 rotl s24 s24 --constant 3"), @r"
    G_ROTL (s24, s24) with constant 3: lower
      G_SHL (s24, s24): widen type 0 to s32
        G_SHL (s32, s24): narrow type 1 to s8
      G_LSHR (s24, s24): widen type 0 to s32
        G_ZEXT (s32, s24): lower
        G_LSHR (s32, s24): narrow type 1 to s8
      G_OR s24: widen type 0 to s32
    ");
    insta::assert_snapshot!(steps("--target riscv64 G_LOAD s32 p0 --align 2"), @r"
    G_LOAD (s32, p0) on s32 aligned to 2: widen type 0 to s64
      G_LOAD (s64, p0) on s32 aligned to 2: lower
    ");
}

#[test]
fn each_feature_changes_its_table() {
    for (target, feature, instruction) in [
        ("aarch64", "lse", "G_ATOMICRMW_XOR s64 p0"),
        ("aarch64", "fullfp16", "G_FSQRT s16"),
        ("riscv32", "m", "G_UREM s32"),
        ("riscv64", "a", "G_ATOMICRMW_ADD s64 p0"),
        ("riscv32", "f", "G_FMUL s32"),
        ("riscv64", "d", "G_FDIV s64"),
        ("riscv64", "zbb", "G_SEXT_INREG s64 --immediate 16"),
        ("x86_64", "popcnt", "G_CTPOP s32 s32"),
        ("x86_64", "lzcnt", "G_CTLZ s64 s64"),
        ("x86_64", "bmi", "G_CTTZ s64 s64"),
        ("x86_64", "sse4.1", "G_FFLOOR s64"),
        ("x86_64", "fma", "G_FMA s32"),
    ] {
        let is_legal = |sign| {
            steps(&format!("--target {target} --features {sign}{feature} {instruction}")).ends_with(": legal")
        };
        assert_eq!([is_legal('+'), is_legal('-')], [true, false], "{feature} of {target}");
    }
}

#[test]
fn shows_the_calling_convention_in_llvms_form() {
    for (arguments, call) in [
        (
            "riscv64 G_FREM s32",
            "&fmodf, csr_ilp32d_lp64d, implicit-def $x1, implicit $f10_f, implicit $f11_f, implicit-def $f10_f",
        ),
        (
            "riscv64 --features -d G_FSQRT s64",
            "&sqrt, csr_ilp32f_lp64f, implicit-def $x1, implicit $x10, implicit-def $x10",
        ),
        (
            "riscv32 G_FADD s128",
            "&__addtf3, csr_ilp32d_lp64d, implicit-def $x1, implicit $x10, implicit $x11, implicit $x12",
        ),
        (
            "x86_64 G_UDIV s128",
            "implicit $rdi, implicit $rsi, implicit $rdx, implicit $rcx, implicit-def $rax, implicit-def $rdx",
        ),
    ] {
        let code = legality(&format!("--llvm-form --target {arguments}")).stdout;
        assert!(code.lines().any(|line| line.ends_with(call)), "{code}");
    }
}

#[test]
fn validates() {
    let report = steps("--target riscv32 --validate G_BRCOND");
    assert!(report.ends_with(" instructions tried, 0 faults\n"), "{report}");
}

#[test]
fn errors_say_what_is_wrong() {
    for (arguments, status, message) in [
        ("G_ADD", 2, "--target <T>"),
        ("--target x86_64 G_ADDD", 2, "there is no such opcode"),
        ("--target x86_64 G_ZEXT s8", 1, "G_ZEXT takes 2 type(s)"),
        ("--target x86_64 G_ZEXT s8 s16", 1, "G_ZEXT (s8, s16) is not a valid instruction"),
        ("--target x86_64 G_ADD f16", 1, "cannot read the type `f16`"),
        ("--target x86_64 G_ICMP s1 s8 --predicate oeq", 1, "G_ICMP has no predicate `oeq`"),
        ("--target x86_64 G_ADD s8 --atomic", 1, "G_ADD has no memory access"),
        ("--target x86_64 G_ADD s8 --constant 300", 1, "is not a valid instruction"),
        ("--target x86_64 G_FADD s80", 1, "x87's 80-bit floats are out of scope"),
        ("--target aarch64 G_VSCALE s64", 1, "scalable vectors are out of scope"),
    ] {
        let outcome = legality(arguments);
        assert!(outcome.status == status && outcome.stderr.contains(message), "{arguments}: {outcome:?}");
    }
}
