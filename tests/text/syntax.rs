//! What each piece of syntax is read as.

use super::{LLVM_FORM, OWN_FORM, replaced, rewritten};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, ByteOrder, DataModel, Function, Llt, Opcode, OpcodeInfo, TypeClass};
use gmir_text::{Reader, function_to_string, parse_function};

fn opcodes(function: &Function) -> Vec<Opcode> {
    function.all_insts().map(|inst| function.opcode(inst)).collect()
}

/// Checks that `lines` print as they were written, and gives their opcodes.
#[track_caller]
fn kept(lines: &[&str]) -> Vec<Opcode> {
    let function = parse_function(&lines.join("\n")).unwrap();
    assert_eq!(function.all_insts().map(|inst| function.inst_to_string(inst)).collect::<Vec<_>>(), lines);
    opcodes(&function)
}

fn edges(body: &str) -> Vec<Vec<u32>> {
    let function = parse_function(body).unwrap();
    let numbers = |block| function.successors(block).iter().map(|&to| function.label(to).number).collect();
    function.blocks().map(numbers).collect()
}

#[test]
fn what_gmir_wrote_is_written_the_same_again() {
    for sample in [LLVM_FORM, OWN_FORM] {
        assert_eq!(rewritten(sample).unwrap(), sample);
    }
}

#[test]
fn a_bare_body_gets_a_block_and_a_signature() {
    let function = parse_function("%x:_(s32) = G_CONSTANT i32 0xff\nG_RETURN %x, %x").unwrap();
    insta::assert_snapshot!(function_to_string(&function), @r"
    ---
    name:            f
    signature:       () -> (s32, s32)
    body:             |
      bb.0:
        G_PARAMS
        %x:_(s32) = G_CONSTANT i32 255
        G_RETURN %x(s32), %x(s32)
    ...
    ");
}

#[test]
fn only_a_copy_of_whole_typed_registers_is_generic() {
    let lines = [
        "%0:_(s64) = COPY $x0",
        "%1:gpr64(s64) = COPY %0(s64)",
        "$x1 = COPY %1(s64)",
        "%2:gpr64 = COPY %1",
        "%3:_(s64) = COPY %2",
        "%4:_(s32) = COPY %1.sub_32",
        "%5:gpr64 = COPY $x2",
        "$x3 = COPY %5",
        "$x4 = COPY $x3",
        "%6:_(s64) = COPY $x5, implicit $exec",
    ];
    let opcodes = kept(&lines);
    assert_eq!(opcodes[..3], [COPY_FROM_PHYSICAL, COPY, COPY_TO_PHYSICAL]);
    assert_eq!(opcodes[3..], [TARGET; 7]);
}

#[test]
fn a_target_instruction_keeps_its_text_and_shows_its_registers() {
    let lines = [
        "%0:gpr64sp(p0) = LOAD_STACK_GUARD debug-location !3 :: (invariant load (p0) from got)",
        r#"INLINEASM &"add %0, #1 ; a, b", 25, def early-clobber %1:gpr32, 9, %0(tied-def 3), !4"#,
        "%2:_(p0) = nnan G_INTRINSIC intrinsic(@llvm.threadlocal.address), %0, pcsections !5",
        "DBG_VALUE %2, $noreg, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), debug-location !3",
        "$x0, dead %3:gpr64 = frame-setup LDP undef %9:gpr64, target-flags(a, b) @g + 8, implicit-def $nzcv",
        "EH_LABEL <mcsymbol .Ltmp0>",
        "RET_ReallyLR debug-location !DILocation(line: 3, scope: !7)",
    ];
    assert_eq!(kept(&lines), [TARGET, TARGET, G_INTRINSIC, DEBUG, TARGET, EH_LABEL, TARGET]);
    let function = parse_function(&lines.join("\n")).unwrap();
    let counts = function.all_insts().map(|inst| (function.results(inst).len(), function.inputs(inst).len()));
    assert_eq!(counts.collect::<Vec<_>>(), [(1, 0), (1, 1), (1, 1), (0, 1), (1, 0), (0, 0), (0, 0)]);
}

#[test]
fn memory_operands_keep_every_part() {
    kept(&[
        "%0:_(p0) = COPY $x0",
        r#"%1:_(s32) = G_LOAD %0(p0) :: (volatile "aarch64-strided-access" load (s32) from %ir."a b" - 4)"#,
        "%2:_(s32) = G_LOAD %0(p0) :: (load (s16) from `ptr getelementptr (i8, ptr @g, i64 2)`, !tbaa !1, !range !2)",
        "G_STORE %1(s32), %0(p0) :: (store (s32) into stack + 2, align 2, basealign 16, addrspace 1)",
        r#"%3:_(s32) = G_ATOMIC_CMPXCHG %0(p0), %1, %2 :: (load store syncscope("one") acq_rel acquire (s32) on @g)"#,
        "G_PREFETCH %0(p0), 0, 3, 1 :: (load unknown-size from unknown-address + 8, align 1)",
    ]);
}

#[test]
fn float_constants_are_read_to_their_bits() {
    for (width, literal, bits) in [
        (16, "half 0xH3E00", 0x3e00),
        (16, "half 1.5", 0x3e00),
        (16, "bfloat 1.5", 0x3fc0),
        (32, "float -0.000000e+00", 0x8000_0000),
        (32, "float 0x36A0000000000000", 1),
        (32, "float 0x7FF0000020000000", 0x7f80_0001),
        (32, "float 0xFFF8000020000000", 0xffc0_0001),
        (64, "double 1.0e+2", 100_f64.to_bits().into()),
        (80, "x86_fp80 0xK3FFF8000000000000001", 0x3fff_8000_0000_0000_0001),
        (128, "fp128 0xL00000000000000013FFF000000000000", 0x3fff << 112 | 1),
    ] {
        let function = parse_function(&format!("%0:_(s{width}) = G_FCONSTANT {literal}")).unwrap();
        let Attr::Float(value) = function[function.all_insts().next().unwrap()].attr() else { panic!() };
        assert_eq!(function[value].to_u128(), Some(bits), "{literal}");
    }
}

#[test]
fn edges_that_are_not_listed_follow_from_the_branches() {
    let body = "bb.0:
                  %0:_(s1) = G_IMPLICIT_DEF
                  G_BRCOND %0, %bb.3
                bb.1:
                  BL @g, implicit-def $lr
                bb.2:
                  TCRETURNdi @g, 0
                bb.3:
                  Bcc 1, %bb.1, implicit $nzcv
                bb.4:
                  B %bb.2
                bb.5:
                  successors:
                bb.6:";
    assert_eq!(edges(body), [vec![3, 1], vec![2], vec![], vec![1, 4], vec![2], vec![], vec![]]);
}

#[test]
fn a_successor_that_is_listed_twice_has_one_edge() {
    let body = "bb.0:\n successors: %bb.1(1), %bb.2(4), %bb.1(2)\nbb.1:\nbb.2:";
    let function = parse_function(body).unwrap();
    assert_eq!(function.probabilities(function.entry().unwrap()).collect::<Vec<_>>(), [3, 4]);
    assert_eq!(edges(body)[0], [1, 2]);
}

#[test]
fn a_block_is_pinned_when_text_that_gmir_keeps_refers_to_it() {
    let text = "name: f
frameInfo: { savePoint: '%bb.4' }
body: |
  bb.0:
    B %bb.1
  bb.1:
  bb.2 (landing-pad):
  bb.3 (%ir-block.a, ir-block-address-taken %ir-block.a):
  bb.4:
  bb.5 (%ir-block.b):";
    let function = parse_function(text).unwrap();
    let pinned: Vec<_> = function.blocks().map(|block| function.label(block).is_pinned).collect();
    assert_eq!(pinned, [false, true, true, true, true, false]);
}

#[test]
fn the_module_decides_pointer_widths_and_byte_order() {
    let function = "---\nname: f\nbody: |\n  %0:_(p0), %1:_(p1), %2:_(p2) = G_PARAMS\n  G_RETURN\n";
    let mut reader = Reader::new().with_data_model(DataModel::default().with_pointer_bits(16));
    let mut read = |module: &str| {
        let function = reader.parse_function(&format!("{module}{function}")).unwrap();
        let widths: Vec<_> = function.params().iter().map(|&param| function.ty(param).bits()).collect();
        (widths, function.data_model().byte_order)
    };
    assert_eq!(read(""), (vec![16, 16, 16], ByteOrder::Little));
    assert_eq!(
        read("--- |\n  target datalayout = \"E-p:32:32-p2:8:8\"\n"),
        (vec![32, 32, 8], ByteOrder::Big)
    );
}

#[test]
fn a_users_opcode_is_read_once_the_reader_knows_it() {
    static CRC: OpcodeInfo =
        OpcodeInfo::new(Opcode::custom(0), "G_CRC", "crc").typed(&[0], &[0], &[TypeClass::Int]);
    let body = "%0:_(s32) = G_PARAMS\n%1:_(s32) = G_CRC %0\nG_RETURN %1";
    let function = Reader::new().with_opcodes([&CRC]).parse_function(body).unwrap();
    assert_eq!(opcodes(&function), [G_PARAMS, CRC.opcode, G_RETURN]);
    assert_eq!(parse_function(body).unwrap_err().message(), "there is no opcode `G_CRC`");
}

#[test]
fn a_legalized_function_may_hold_a_targets_generic_opcodes() {
    let text = "name: f\nlegalized: true\nbody: |\n  %0:_(s64) = COPY $x0\n  %1:_(s64) = G_CLZW %0\n";
    let function = parse_function(text).unwrap();
    assert!(function.is_legalized());
    assert_eq!(opcodes(&function), [COPY_FROM_PHYSICAL, TARGET]);
    assert!(parse_function(&replaced(text, "true", "false")).is_err());
}

#[test]
fn a_function_past_the_legalizer_is_copied_through() {
    for key in ["regBankSelected", "selected"] {
        let text = replaced(LLVM_FORM, "failedISel", key);
        assert_eq!(rewritten(&text).unwrap(), text);
    }
}

#[test]
fn a_sparse_register_number_costs_one_register() {
    let function = parse_function("%4294967295:_(s8) = G_PARAMS\nG_RETURN %4294967295").unwrap();
    assert_eq!(function.reg_capacity(), 1);
    assert_eq!(function.ty(function.params()[0]), Llt::scalar(8));
    assert!(function.to_string().contains("G_RETURN %4294967295(s8)"));
}
