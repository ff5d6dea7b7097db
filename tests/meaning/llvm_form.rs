//! Physical registers, call sequences and the embedded module.

use super::{parse, run, run_file};

/// `f` passes its second argument on the stack to `g`, which adds an element of a global to it.
pub(super) const AARCH64: &str = r#"
--- |
  target triple = "aarch64"
  %entry = type { i8, i32, ptr }
  @text = private constant [3 x i8] c"a\0Ab"
  @table = global [2 x %entry] [%entry zeroinitializer, %entry { i8 1, i32 -2, ptr getelementptr (i8, ptr @text, i64 1) }]
  define i16 @f(double %unused, i64 %x) {
    ret i16 0
  }
...
---
name: f
body: |
  bb.0:
    liveins: $d0, $x0
    %x:_(s64) = COPY $x0
    DBG_VALUE %x(s64), $noreg
    EH_LABEL <mcsymbol .Ltmp0>
    ADJCALLSTACKDOWN 8, 0, implicit-def $sp, implicit $sp
    %sp:_(p0) = COPY $sp
    G_STORE %x(s64), %sp(p0) :: (store (s64) into stack)
    BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit-def $w0
    ADJCALLSTACKUP 8, 0, implicit-def $sp, implicit $sp
    %r:_(s32) = COPY $w0
    $w0 = COPY %r(s32)
    RET_ReallyLR implicit $w0
...
---
name: g
fixedStack:
  - { id: 0, offset: 0, size: 8, alignment: 16 }
body: |
  bb.0:
    %at:_(p0) = G_FRAME_INDEX %fixed-stack.0
    %x:_(s32) = G_LOAD %at(p0) :: (load (s32))
    %field:_(p0) = G_GLOBAL_VALUE @table + 24
    %text:_(p0) = G_LOAD %field(p0) :: (load (p0))
    %newline:_(s32) = G_ZEXTLOAD %text(p0) :: (load (s8))
    %sum:_(s32) = G_ADD %x, %newline
    $w0 = COPY %sum(s32)
    RET_ReallyLR implicit $w0
...
"#;

#[test]
fn stack_arguments_globals_and_the_declared_signature() {
    assert_eq!(run_file(AARCH64, "0,0x70005"), "0xf");
    let store =
        AARCH64.replace("%sum:_(s32) =", "G_STORE %x(s32), %text(p0) :: (store (s8))\n    %sum:_(s32) =");
    assert!(run_file(&store, "0,0").ends_with("writes a constant"));
}

#[test]
fn without_a_module_each_register_is_an_argument() {
    let function = parse(
        "%y:_(s32) = COPY $w1; %f:_(s32) = COPY $s0; $w0 = COPY %f; $w1 = COPY %y; RET_ReallyLR implicit $w0, implicit $w1",
    );
    assert_eq!(run(&function, "1,2,3"), "0x3 0x2");
    assert_eq!(run(&function, "1,2"), "undefined behaviour: reads a physical register that holds no value");
}

#[test]
fn a_wide_division_on_each_machine() {
    for (registers, call, results, ret) in [
        (["x0", "x1", "x2", "x3"], "BL", ["x0", "x1"], "RET_ReallyLR"),
        (["x10", "x11", "x12", "x13"], "PseudoCALL target-flags(riscv-call)", ["x10", "x11"], "PseudoRET"),
        (["rdi", "rsi", "rdx", "rcx"], "CALL64pcrel32", ["rax", "rdx"], "RET 0,"),
    ] {
        let list = |role: &str, names: &[&str]| {
            names.iter().map(|name| format!("{role} ${name}")).collect::<Vec<_>>().join(", ")
        };
        let body = format!(
            "liveins: {}; {call} &__udivti3, {}, {}; {ret} {}",
            list("", &registers),
            list("implicit", &registers),
            list("implicit-def", &results),
            list("implicit", &results),
        );
        assert_eq!(run(&parse(&body), "0,7,2,0"), "0x8000000000000000 0x3", "{call}");
    }
}

#[test]
fn a_call_clobbers_registers() {
    let body = "%x:_(s64) = COPY $d0; $x0 = COPY %x; $d0 = COPY %x; BL &sqrt, implicit $d0, implicit-def $d0; RET_ReallyLR implicit";
    assert_eq!(run(&parse(&format!("{body} $d0")), "0x4010000000000000"), "0x4000000000000000");
    assert!(run(&parse(&format!("{body} $x0")), "0").ends_with("holds no value"));
}

#[test]
fn rv64_routines_rely_on_sign_extended_words() {
    let function = parse(
        "liveins: $x10; PseudoCALL &__floatsidf, implicit $x10, implicit-def $x10; PseudoRET implicit $x10",
    );
    assert_eq!(["-1", "0xffffffff"].map(|word| run(&function, word)), ["0xbff0000000000000", "poison"]);
}

#[test]
fn rv32_passes_pairs_in_registers_and_quadruple_floats_by_address() {
    let text = r#"
--- |
  target triple = "riscv32"
  define i64 @f(i64 %x) {
    ret i64 0
  }
...
---
name: f
stack:
  - { id: 0, size: 16, alignment: 16 }
body: |
  bb.0:
    %low:_(s32) = COPY $x10
    %high:_(s32) = COPY $x11
    %slot:_(p0) = G_FRAME_INDEX %stack.0
    $x10 = COPY %slot(p0)
    $x11 = COPY %low(s32)
    $x12 = COPY %high(s32)
    PseudoCALL &__floatditf, implicit-def $x1, implicit $x10, implicit $x11, implicit $x12
    $x10 = COPY %slot(p0)
    PseudoTAIL &__fixtfdi, implicit $x2, implicit $x10
...
"#;
    assert_eq!(run_file(text, "-0x123456789"), "0xfffffffedcba9877");
}

/// Stores the pair (5, 6), runs `access` with its address in `$x4`, and returns `$x0`, `$x1` and the pair.
fn on_pair(inputs: [u32; 4], access: &str) -> String {
    let copies: String = (0..)
        .zip(inputs)
        .map(|(n, value)| format!("%c{n}:_(s64) = G_CONSTANT i64 {value}; $x{n} = COPY %c{n}; "))
        .collect();
    let body = format!(
        "%p:_(p0) = G_FRAME_INDEX %stack.0; %k:_(s128) = G_CONSTANT i128 {}; G_STORE %k, %p :: (store (s128))
        $x4 = COPY %p; {copies}{access}
        %v:_(s128) = G_LOAD %p :: (load (s128)); %low:_(s64), %high:_(s64) = G_UNMERGE_VALUES %v
        $x2 = COPY %low; $x3 = COPY %high; RET_ReallyLR implicit $x0, implicit $x1, implicit $x2, implicit $x3",
        6u128 << 64 | 5
    );
    run_file(&with_object(&body), "")
}

fn with_object(body: &str) -> String {
    let lines: String = body.split([';', '\n']).map(|line| format!("    {}\n", line.trim())).collect();
    format!("name: f\nstack:\n  - {{ id: 0, size: 16, alignment: 16 }}\nbody: |\n  bb.0:\n{lines}")
}

#[test]
fn aarch64_accesses_a_pair_at_once() {
    let swaps = [
        "INLINEASM &\"caspal x0, x1, x2, x3, [x4]\", 25, implicit-def $x0, implicit-def $x1 :: (load store seq_cst seq_cst (s128))",
        "early-clobber $x5, early-clobber $x6, early-clobber $w7 = CMP_SWAP_128 $x4, $x0, $x1, $x2, $x3, \
         implicit-def $nzcv; %a:_(s64) = COPY $x5; %b:_(s64) = COPY $x6; $x0 = COPY %a; $x1 = COPY %b",
        "BL &__aarch64_cas16_acq_rel, implicit $x0, implicit $x1, implicit $x2, implicit $x3, implicit $x4, \
         implicit-def $x0, implicit-def $x1",
    ];
    for swap in swaps {
        assert_eq!(on_pair([5, 6, 7, 8], swap), "0x5 0x6 0x7 0x8", "{swap}");
        assert_eq!(on_pair([5, 9, 7, 8], swap), "0x5 0x6 0x5 0x6", "{swap}");
    }
    assert_eq!(on_pair([1, 2, 3, 4], "$x0, $x1 = LDPXi $x4, 0"), "0x5 0x6 0x5 0x6");
    assert_eq!(on_pair([1, 2, 3, 4], "STPXi $x0, $x1, $x4, 0"), "0x1 0x2 0x1 0x2");
}

#[test]
fn aarch64_updates_through_outlined_routines() {
    for (verb, left) in [("swp", 3), ("ldadd", 8), ("ldclr", 4), ("ldset", 7), ("ldeor", 6)] {
        let call = format!(
            "$x1 = COPY %p; BL &__aarch64_{verb}8_relax, implicit $x0, implicit $x1, implicit-def $x0; $x1 = COPY %c1"
        );
        assert_eq!(on_pair([3, 0, 0, 0], &call), format!("0x5 0x0 {left:#x} 0x6"));
    }
}

#[test]
fn x86_swaps_only_the_bytes_that_it_names() {
    for (expected, outcome) in [(0x34, "0x34 0x1256"), (0x35, "0x34 0x1234")] {
        let body = format!(
            "%p:_(p0) = G_FRAME_INDEX %stack.0; %k:_(s16) = G_CONSTANT i16 4660; G_STORE %k, %p :: (store (s16))
            %e:_(s8) = G_CONSTANT i8 {expected}; %n:_(s8) = G_CONSTANT i8 86; $rdi = COPY %p; $sil = COPY %n; $al = COPY %e
            LCMPXCHG8 $rdi, 1, $noreg, 0, $noreg, $sil, implicit-def $al, implicit-def $eflags, implicit $al
            %v:_(s16) = G_LOAD %p :: (load (s16)); $dx = COPY %v; RET 0, implicit $al, implicit $dx"
        );
        assert_eq!(run_file(&with_object(&body), ""), outcome);
    }
}

#[test]
fn a_jump_table_has_the_entries_that_its_kind_says() {
    let file = |kind, target| {
        format!(
            "name: f\njumpTable:\n  kind: {kind}\n  entries:\n    - {{ id: 0, blocks: [ '%bb.1', '%bb.2' ] }}
body: |
  bb.0:
    successors: %bb.1, %bb.2
    %offset:_(s64) = COPY $x10
    %table:_(p0) = G_JUMP_TABLE %jump-table.0
    %at:_(p0) = G_PTR_ADD %table, %offset(s64)
    %entry:_(s64) = G_SEXTLOAD %at(p0) :: (load (s32) from jump-table)
    %target:_(p0) = {target}
    G_BRINDIRECT %target(p0)
  bb.1:
    %one:_(s64) = G_CONSTANT i64 1
    $x10 = COPY %one(s64)
    PseudoRET implicit $x10
  bb.2:
    %two:_(s64) = G_CONSTANT i64 2
    $x10 = COPY %two(s64)
    PseudoRET implicit $x10
"
        )
    };
    for file in [
        file("custom32", "G_INTTOPTR %entry(s64)"),
        file("label-difference32", "G_PTR_ADD %table, %entry(s64)"),
    ] {
        assert_eq!([run_file(&file, "0"), run_file(&file, "4")], ["0x1", "0x2"]);
    }
}

#[test]
fn masked_atomics_change_only_their_part_of_the_word() {
    // The word is 0x11228344, and the mask has its second byte.
    let update = |name, operands, value| {
        let file = format!(
            "name: f\nstack:\n  - {{ id: 0, size: 4, alignment: 4 }}
body: |
  bb.0:
    %value:_(s64) = COPY $x10
    %at:_(p0) = G_FRAME_INDEX %stack.0
    %word:_(s32) = G_CONSTANT i32 287474500
    G_STORE %word(s32), %at(p0) :: (store (s32))
    %mask:_(s64) = G_CONSTANT i64 65280
    %spare:_(s64) = G_CONSTANT i64 48
    %zero:_(s64) = G_CONSTANT i64 0
    %old:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.riscv.masked.{name}), %at, %value, {operands}, 7 :: (load store (s32))
    %new:_(s64) = G_ZEXTLOAD %at(p0) :: (load (s32))
    %change:_(s64) = G_XOR %old, %new
    $x10 = COPY %change(s64)
    PseudoRET implicit $x10
"
        );
        let change = u32::from_str_radix(&run_file(&file, value)[2..], 16).unwrap();
        assert_eq!(change & !0xff00, 0);
        change >> 8 ^ 0x83
    };
    let unsigned = ["xchg", "add", "sub", "nand", "umin", "umax"]
        .map(|name| update(format!("atomicrmw.{name}"), "%mask", "0xf100"));
    assert_eq!(unsigned, [0xf1, 0x74, 0x92, 0x7e, 0x83, 0xf1]);
    assert_eq!(
        ["min", "max"].map(|name| update(format!("atomicrmw.{name}"), "%mask, %spare", "0x500")),
        [0x83, 0x05]
    );
    assert_eq!(
        ["0x8300", "0x8400"].map(|expected| update("cmpxchg".into(), "%zero, %mask", expected)),
        [0, 0x83]
    );
}

#[test]
fn a_plain_implicit_def_is_an_undef() {
    let file = "name: f
body: |
  bb.0:
    %x:_(s64) = COPY $x0
    %typed:_(s64) = IMPLICIT_DEF
    %classed:gpr64 = IMPLICIT_DEF
    %copy:_(s64) = COPY %classed
    $x1 = IMPLICIT_DEF
    %physical:_(s64) = COPY $x1
    %two:_(s64) = G_OR %typed, %copy
    %three:_(s64) = G_OR %two, %physical
    %sum:_(s64) = G_ADD %x, %three
    $x0 = COPY %sum(s64)
    RET_ReallyLR implicit $x0
";
    let (open, fixed) = (parse(file), parse(&file.replace("COPY %sum", "COPY %x")));
    assert_eq!(gmir::check::find_fault(&open, &fixed), None);
    assert!(gmir::check::find_fault(&fixed, &open).is_some());
}
