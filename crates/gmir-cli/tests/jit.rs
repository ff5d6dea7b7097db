//! `gmir run --jit`. The command's other tests are in `gmir-tests`, which does not link Cranelift.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status of `gmir run`, and what it prints to each stream.
fn run(file: &str, options: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gmir"));
    command.args(["run", "-"]).args(options.split(' ').map(|word| word.replace('_', " ")));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(file.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// Checks what the interpreter prints, and the JIT with and without passes and features.
#[track_caller]
fn assert_prints(file: &str, options: &str, expected: &str) {
    for engine in ["", " --jit", " --jit --passes combine,localize,legalize,combine --features=-avx,-sse4.1"]
    {
        assert_eq!(
            run(file, &format!("{options}{engine}")),
            (Some(0), expected.into(), String::new()),
            "{engine}"
        );
    }
}

const OWN_FORM: &str = "
name: f
body: |
  %x:_(<3 x s7>), %y:_(s200), %d:_(s200) = G_PARAMS
  %sum:_(<3 x s7>) = G_ADD %x, %x
  %quotient:_(s200) = G_UDIV %y, %d
  G_RETURN %sum, %quotient
---
name: divide
body: |
  %x:_(s32), %y:_(s32) = G_PARAMS
  %quotient:_(s32) = G_UDIV %x, %y
  G_RETURN %quotient
---
name: stop
body: |
  G_PARAMS
  G_TRAP
  G_UNREACHABLE
---
name: lost
body: |
  G_PARAMS
  G_CALL @nowhere () -> ()
  G_RETURN
";

#[test]
fn values_of_any_type_are_passed() {
    assert_prints(
        OWN_FORM,
        "--fn f --args <1_2_100>,-1,0x10000000000000000000000000000000000000000",
        "<0x2 0x4 0x48> 0xffffffffff\n",
    );
}

#[test]
fn llvms_form_brings_its_signatures_and_globals() {
    let file = "--- |
  target triple = \"aarch64\"
  @numbers = global [2 x i64] [i64 5, i64 7]
  @second = global ptr getelementptr (i8, ptr @numbers, i64 8)
  define i128 @f(double %scale, i8 %unused, i128 %wide) { ret i128 0 }
...
---
name: f
body: |
  %scale:_(s64) = COPY $d0
  %low:_(s64) = COPY $x2
  %high:_(s64) = COPY $x3
  %second:_(p0) = G_GLOBAL_VALUE @second
  %address:_(p0) = G_LOAD %second :: (load (p0))
  %number:_(s64) = G_LOAD %address :: (load (s64))
  %factor:_(s64) = G_FPTOSI %scale
  %product:_(s64) = G_MUL %number, %factor
  %sum:_(s64) = G_ADD %low, %product
  $x0 = COPY %sum
  $x1 = COPY %high
  RET_ReallyLR implicit $x0, implicit $x1
";
    assert_prints(file, "--fn f --args 0x4000000000000000,9,0x30000000000000001", "0x3000000000000000f\n");
}

#[test]
fn the_machine_code_is_printed_on_request() {
    let (status, results, code) = run(OWN_FORM, "--fn divide --args 7,2 --jit --print-code");
    assert_eq!((status, results.as_str()), (Some(0), "0x3\n"));
    assert!(code.starts_with("divide:\n") && code.contains("divl"), "{code}");
}

#[test]
fn failures_are_errors() {
    for (options, results, message) in [
        (
            "--fn divide --args 6,3 --args 1,0",
            "0x2\n",
            "`divide` divided by zero, or did something else that is undefined",
        ),
        ("--fn stop", "", "`stop` trapped"),
        ("--fn lost", "", "`lost` refers to the unknown symbol `nowhere`"),
        ("--fn other", "", "in function `other`: there is no such function"),
    ] {
        assert_eq!(
            run(OWN_FORM, &format!("{options} --jit")),
            (Some(1), results.into(), format!("error: {message}\n"))
        );
    }
}
