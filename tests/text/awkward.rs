//! Files as people save and type them give the same result as a clean one.

use super::{LLVM_FORM, OWN_FORM, replaced, rewritten};

/// Each change, made on its own, must be undone by reading and writing.
#[track_caller]
fn assert_ignored(sample: &str, changes: &[(&str, &str)]) {
    for (from, to) in changes {
        assert_eq!(rewritten(&replaced(sample, from, to)).unwrap(), sample, "{from:?} -> {to:?}");
    }
}

#[test]
fn line_endings_and_byte_order_marks() {
    assert_ignored(LLVM_FORM, &[("\n", "\r\n"), ("\n", "\r"), ("--- |", "\u{feff}--- |")]);
}

#[test]
fn document_markers() {
    assert_ignored(
        LLVM_FORM,
        &[("...\n", ""), ("...\n", "...\n\n\n"), ("---\n", "--- # next\n"), ("---\n", "---\n---\n")],
    );
    assert_ignored(OWN_FORM, &[("---\n", ""), ("\n...\n", ""), ("---\n", "%YAML 1.2\n---\n")]);
}

#[test]
fn comments_and_filecheck_lines() {
    assert_ignored(
        LLVM_FORM,
        &[
            ("--- |", "# RUN: llc -run-pass=legalizer %s -o - | FileCheck %s\n--- |"),
            ("...\n---\n", "# CHECK-LABEL: name: pick\n...\n# between\n---\n# CHECK: body:\n"),
            ("    %2:_", "    ; CHECK: [[C:%[0-9]+]]:_(s32) = G_CONSTANT i32 2 ; \"%99\n    %2:_"),
            ("    liveins", "    ; CHECK-NEXT: {{  $}}\n# CHECK: liveins\n    liveins"),
            ("implicit $w0\n", "implicit $w0 ; the result, in $w0 (größe)\n"),
            ("G_UDIVREM %10,", "G_UDIVREM /* dividend */ %10 /**/,"),
            ("            pick\n", " pick # the first\n"),
            ("body:             |\n  bb.1", "body: |+ # blocks\n  bb.1"),
            ("  hasCalls", "  # why not\n  hasCalls"),
        ],
    );
}

#[test]
fn spacing() {
    assert_ignored(
        LLVM_FORM,
        &[
            ("    %2:_(s32) = G_CONSTANT i32 2", "\t%2 : _ ( s32 )=G_CONSTANT\ti32   2  "),
            ("intpred(ugt), %0(s32), %2", "intpred ( ugt ) ,%0(s32),%2"),
            ("BLR %1, csr_aarch64_aapcs, implicit-def $lr", "BLR   %1 ,csr_aarch64_aapcs,implicit-def\t$lr"),
            (" :: (volatile store (s32) into %ir.buffer)", "::( volatile  store(s32)  into  %ir.buffer )"),
            ("liveins: $w0, $x1", "liveins:$w0\n\n    liveins : $x1\n  \n"),
            ("bb.3 (align 16):", "bb.3(align 16) :"),
            ("\n\n  bb.2:", "\n  bb.2:"),
        ],
    );
    let indented: String =
        OWN_FORM.lines().filter(|line| line.len() != 3).map(|line| format!("   {line}\n")).collect();
    assert_eq!(rewritten(&indented).unwrap(), OWN_FORM);
}

#[test]
fn types_wherever_they_are_given() {
    assert_ignored(
        LLVM_FORM,
        &[
            ("intpred(ugt), %0(s32), %2", "intpred(ugt), %0, %2:_(s32)"),
            ("%7:_(s32) = COPY", "%7 = COPY"),
            ("%12:_(s32)", "%12:_"),
            ("%1:gpr64(p0)", "%1(p0)"),
            ("BLR %1,", "BLR %1:gpr64(p0),"),
            ("$w0 = COPY %8(s32)", "$w0 = COPY killed %8"),
            ("%12:_(s32)", "dead %12:_(s32)"),
        ],
    );
}

#[test]
fn lists_of_registers() {
    let blank = "  - { id: 0, class: _, preferred-register: '', flags: [  ] }\n";
    assert_ignored(
        LLVM_FORM,
        &[
            ("  - { id: 1, class: gpr64 }\n", &format!("{blank}  - {{ id: 1, class: gpr64 }}\n{blank}")),
            ("  - { id: 1, class: gpr64 }\n", "- id: 1\n  class: 'gpr64'\n- { id: 2,\n    class: _ }\n"),
            ("\n  - { id: 1, class: gpr64 }\n", " [{id: 1, class: gpr64}, {id: 900, class: _}]\n"),
        ],
    );
    assert_ignored(OWN_FORM, &[("body:", "registers: []\nbody:"), ("body:", "registers:\nbody:")]);
}

#[test]
fn other_spellings() {
    assert_ignored(
        LLVM_FORM,
        &[
            ("name:            pick", "\"name\": \"pick\""),
            ("name:            halve", "name : 'halve'"),
            ("%stack.0.buffer", "%stack.0"),
            ("%2(s32), %bb.1,", "%2(s32), %bb.1.entry,"),
            ("G_PHI", "PHI"),
            ("G_GLOBAL_VALUE @\"odd name\"", "G_GLOBAL_VALUE @\"odd\\20name\""),
            ("(volatile store (s32) into %ir.buffer)", "(volatile store 4 into %ir.buffer, align 4)"),
            ("double 5.000000e-01", "double 0x3FE0000000000000"),
            ("[ '%bb.3', '%bb.5', '%bb.3' ]", "\n        - \"%bb.3\"\n        - '%bb.5'\n        - '%bb.3'"),
            ("    successors: %bb.4\n", ""),
            ("    successors:\n", ""),
            ("    successors: %bb.3, %bb.5\n", ""),
        ],
    );
    assert_ignored(
        OWN_FORM,
        &[("(p0, zeroext s16) -> (float s64)", "'(p0,zeroext s16)->(float s64)'"), ("  bb.0:\n", "")],
    );
}

#[test]
fn named_and_sparse_registers_keep_their_names() {
    for name in ["%index", "%bb", "%a-b$c", "%4000", "%3000000000"] {
        let text = replaced(LLVM_FORM, "%0", name);
        assert_eq!(rewritten(&text).unwrap(), text);
    }
}

#[test]
fn habits_of_tests_that_are_written_by_hand() {
    let text = "name: f
legalized: no
body: |
  bb.0:
    %c:_(s32) = COPY $w0
    %h:_(s16) = G_FCONSTANT half 0xH1
    G_BRCOND %c, %bb.1
    RET_ReallyLR
  bb.1:
    RET_ReallyLR implicit %h
";
    let written = rewritten(text).unwrap();
    assert!(written.contains("half 0xH0001\n    G_BRCOND %c(s32), %bb.1\n    RET_ReallyLR\n"), "{written}");
    assert!(!gmir_text::parse_function(text).unwrap().is_legalized());
}

#[test]
fn a_bare_body_may_have_any_line_endings_and_a_byte_order_mark() {
    let read = |text: &str| gmir::text::parse_function(text).map(|function| function.to_string());
    let clean = "%x:_(s8) = G_PARAMS\nG_RETURN %x\n";
    for awkward in [clean.replace('\n', "\r"), clean.replace('\n', "\r\n"), format!("\u{feff}{clean}")] {
        assert_eq!(read(&awkward).unwrap(), read(clean).unwrap());
    }
    assert!(read("E \"7\r\"").is_err());
}
