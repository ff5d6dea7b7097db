//! A broken file gets an error that says what is wrong, and where.

use super::{LLVM_FORM, replaced, rewritten};
use gmir_text::parse_function;

/// The error for each change to the sample, one a line.
fn errors(changes: &[(&str, &str)]) -> String {
    let error = |&(from, to): &(&str, &str)| {
        format!("{}\n", rewritten(&replaced(LLVM_FORM, from, to)).expect_err(to))
    };
    changes.iter().map(error).collect()
}

fn report(text: &str) -> String {
    rewritten(text).unwrap_err().render("input.mir")
}

#[test]
fn a_report_quotes_the_line_with_a_caret() {
    insta::assert_snapshot!(report(&replaced(LLVM_FORM, "G_ZEXT", "G_ZETX").replace('\n', "\r\n")), @r"
    input.mir:53:22: error: there is no opcode `G_ZETX`
       |
    53 |     %4:_(s64) = nneg G_ZETX %0(s32)
       |                      ^^^^^^
       |
       = help: did you mean `G_ZEXT`?
    ");
}

#[test]
fn the_verifiers_error_is_at_its_instruction() {
    insta::assert_snapshot!(report(&replaced(LLVM_FORM, "G_UDIVREM %10, %0", "G_UDIVREM %10, %7")), @r"
    input.mir:77:5: error: in function `pick`, at `%11:_(s32), %12:_(s32) = G_UDIVREM %10, %7`: the definition of %7 does not dominate this use
       |
    77 |     %11:_(s32), %12:_(s32) = G_UDIVREM %10, %7
       |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    ");
}

#[test]
fn llvm_ir_gets_the_command_that_converts_it() {
    insta::assert_snapshot!(report("; a note\n\ndefine void @f() {\nentry:\n  ret void\n}\n"), @r"
    input.mir:1:1: error: this is LLVM IR, and gmir reads machine IR
      |
    1 | ; a note
      | ^^^^^^^^
      |
      = help: convert it with `llc -global-isel -stop-after=irtranslator input.ll -o input.mir`
    ");
}

#[test]
fn a_very_long_line_is_quoted_in_part() {
    let error = parse_function(&format!("CALL {} )", "1, ".repeat(100_000))).unwrap_err();
    assert_eq!((error.line(), error.column()), (1, 300_007));
    assert!(error.render("input.mir").len() < 1000);
}

#[test]
fn faults_in_the_file_and_its_keys() {
    let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
    insta::assert_snapshot!(errors(&[
        (LLVM_FORM, "# nothing\n"),
        ("name:            pick\n", ""),
        ("name:            halve", "name: pick"),
        ("name:            halve", "name:halve"),
        ("...\n---\nname:            halve", "name: halve"),
        ("---\nname:            halve", "--- |\n  declare void @halve()"),
        ("body:             |\n  bb.0:\n    liveins", "boddy: |\n  bb.0:\n    liveins"),
        ("body:             |\n  bb.1", "body: >\n  bb.1"),
        ("  bb.2:", "bb.2:"),
        ("---\nname:            halve", "-: a\nname: halve"),
        ("legalized:       false", "legalized: maybe"),
        ("{ id: 1, class: gpr64 }", "{ id: 1, class: gpr64"),
        ("{ id: 1, class: gpr64 }", "{ id: -1, class: gpr64 }"),
        ("{ id: 1, class: gpr64 }", "{ name: é, id: 1, class: [] }"),
        ("{ id: 1, class: gpr64 }", &deep),
        ("alignment: 4,", "alignment: 3,"),
        ("'%bb.5', '%bb.3' ]", "'%bb.9' ]"),
        ("jumpTable:", "callSites: [{ bb: 0, offset: 5 }]\njumpTable:"),
    ]), @r"
    1:1: the file holds no machine IR
    22:1: this function has no `name:`
    88:7: there is already a function named `pick`
    88:6: expected a space after the colon
    86:1: `name` is given twice
    87:5: the LLVM IR module must be the first document
    88:1: `halve` has no `body:`
    41:7: expected `|`, with the blocks indented on the lines below
    51:1: expected a key, such as `name:` or `body:`
    87:1: expected a key, such as `name:` or `body:`
    24:12: expected `true` or `false`
    28:1: broken YAML: while parsing a flow mapping, did not find expected ',' or '}'
    27:11: expected a number in range
    27:30: expected a single value
    27:20: a value may nest 16 deep at most
    34:75: expected a power of two
    40:36: there is no block bb.9
    36:13: the body has no instruction at this position
    ");
}

#[test]
fn faults_in_blocks_and_references() {
    insta::assert_snapshot!(errors(&[
        ("  bb.5:", "  bb.4:"),
        ("  bb.5:", "  bb.5"),
        ("  bb.5:", "  bb.4000000000:"),
        ("G_BR %bb.4", "G_BR %bb.7"),
        ("G_BR %bb.4", "G_BR %bb.3"),
        ("G_BR %bb.4", "B %bb.3"),
        ("G_BR %bb.4", "G_BR"),
        ("    G_BR %bb.4\n", ""),
        ("liveins: $w0,", "liveins: %0,"),
        ("%stack.0.buffer", "%stack.1"),
        ("G_JUMP_TABLE %jump-table.0", "G_JUMP_TABLE %jump-table.1"),
        ("%2(s32), %bb.1,", "%2(s32),"),
    ]), @r"
    73:3: there is already a block of this number
    73:7: expected `:`, found the end of the line
    73:3: the highest number is 1073741824
    78:10: there is no block bb.7
    78:5: in function `pick`, at `G_BR %bb.3`: bb.3 is not among the block's successors
    78:5: bb.3 is not among the block's successors
    78:9: expected a block, such as `%bb.1`, found the end of the line
    73:3: in function `pick`, at `bb.5`: the block must end in an unconditional branch or a return
    44:14: expected a physical register, such as `$x0`, found `%0`
    59:30: `stack:` lists no object 1
    54:29: `jumpTable:` lists no table 1
    69:32: expected a block, such as `%bb.1`, found `%7`
    ");
}

#[test]
fn faults_in_registers_and_types() {
    insta::assert_snapshot!(errors(&[
        ("%12:_(s32)", "%10:_(s32)"),
        ("%10, %0", "%10, %20"),
        ("%10, %0", "%10, %0(s64)"),
        ("%10, %0", "%10, %1:gpr32"),
        ("%10, %0", "%10, $w0"),
        ("%10, %0", "%10, 3"),
        ("%10, %0", "%10 %0"),
        ("%10, %0", "%10,"),
        ("%10, %0", "%10"),
        ("%10, %0", "%10,\u{a0}%0"),
        ("%10:_(s32) = G_LOAD", "%10 = G_LOAD"),
        ("%10:_(s32) = G_LOAD", "%10:_(s32) G_LOAD"),
        ("%10:_(s32) = G_LOAD", "$w0 = G_LOAD"),
        ("%10:_(s32) = G_LOAD", "%x.addr:_(s32) = G_LOAD"),
        ("%10:_(s32)", "%10:_(i32)"),
        ("%10:_(s32)", "%10:_(<vscale x 2 x s32>)"),
        ("BLR %1,", "BLR %1(p0)0,"),
        ("$w0 = COPY %8(s32)", "$w0 = COPY %8, %8"),
    ]), @r"
    77:17: %10 is defined twice
    77:5: %20 is never defined
    77:48: %0 has the type s32 elsewhere
    77:48: %1 has the class `gpr64` elsewhere
    77:45: expected a virtual register, found `$w0`
    77:45: expected a virtual register, found `3`
    77:44: expected `,`, found `%0`
    77:44: expected an operand, found the end of the line
    77:5: in function `pick`, at `%11:_(s32), %12:_(s32) = G_UDIVREM %10`: expected 2 input registers
    77:44: expected a virtual register, found the character U+00A0
    76:5: %10 has no type
    76:16: expected `=`, found `G_LOAD`
    76:11: a generic instruction defines only virtual registers
    76:7: a sub-register cannot be defined
    76:11: expected a type, such as `s32`, `p0` or `<4 x s32>`, found `i32`
    76:12: scalable vectors are not supported
    63:15: expected `,`, found `0`
    70:20: expected no more operands, found `%8`
    ");
}

#[test]
fn faults_in_other_operands() {
    insta::assert_snapshot!(errors(&[
        ("i32 2", "2"),
        ("i32 2", "i32 4294967296"),
        ("i32 2", "i64 2"),
        ("intpred(ugt)", "intpred(oeq)"),
        ("intpred(ugt), ", ""),
        ("double 5.000000e-01", "float 0.1"),
        ("nneg G_ZEXT", "neg G_ZEXT"),
        ("G_GLOBAL_VALUE @\"odd name\"", "G_GLOBAL_VALUE @\"odd name"),
        ("(volatile store (s32) into %ir.buffer)", "(volatile (s32) into %ir.buffer)"),
        (" :: (volatile store (s32) into %ir.buffer)", ""),
        ("align 8)", "align 6)"),
        ("align 8)", "align 8"),
        ("ADJCALLSTACKUP 0, 0,", "ADJCALLSTACKUP (0, 0,"),
    ]), @r"
    47:28: expected a typed integer, such as `i32 1`, found `2`
    47:32: expected a number that fits in 32 bits, found `4294967296`
    47:5: in function `pick`, at `%2:_(s32) = G_CONSTANT i64 2`: the constant must be as wide as the result
    48:31: expected the name of a predicate for `intpred`, found `oeq`
    48:34: expected a predicate, such as `intpred(ult)`, found the end of the line
    94:38: expected a value that `float` holds exactly
    53:17: expected an opcode, found `neg`
    75:32: this quote is never closed
    60:42: expected `load` or `store`, found `(`
    60:5: in function `pick`, at `G_STORE %0(s32), %6(p0)`: expected 1 memory operand(s), found 0
    76:87: expected a power of two, found `6`
    76:88: expected `)`, found the end of the line
    64:57: expected a closing bracket, found the end of the line
    ");
}

#[test]
fn sizes_past_the_limits() {
    insta::assert_snapshot!(errors(&[
        ("%10:_(s32)", "%10:_(s0)"),
        ("%10:_(s32)", "%10:_(s65537)"),
        ("%10:_(s32)", "%10:_(<1025 x s8>)"),
        ("%10:_(s32)", "%10:_(p1024)"),
        ("%10:_(s32)", "%4294967296:_(s32)"),
        ("i32 2", "i99999999 2"),
    ]), @r"
    76:11: a scalar has 1 to 65536 bits
    76:11: a scalar has 1 to 65536 bits
    76:11: a vector has 1 to 1024 lanes
    76:11: a pointer has 1 to 255 bits and an address space up to 1023
    76:6: this number is too large
    47:28: an integer has 1 to 65536 bits
    ");
}

#[test]
fn a_no_break_space_does_not_become_part_of_a_name() {
    let error = rewritten("name: \u{a0}f\nbody: |\n  RET_ReallyLR\n").unwrap_err();
    assert_eq!(error.to_string(), "1:7: the name holds the space U+00A0");
}

#[test]
fn a_targets_generic_opcode_is_refused_in_a_function_whose_signature_is_implied() {
    let error = gmir_text::parse_function("%x:_(s32) = G_PARAMS\nG_USDOT %x\nG_RETURN").unwrap_err();
    assert_eq!(error.to_string(), "2:1: there is no opcode `G_USDOT`");
}
