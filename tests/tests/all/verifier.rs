//! Each kind of fault that the verifier reports.

use gmir_ir::Function;
use gmir_text::{MirFile, Reader};
use insta::assert_snapshot;

/// What the verifier says of a body that follows `bb.0` and a few registers.
fn verdict(body: &str) -> String {
    let prelude = "bb.0:\n%x:_(s32) = COPY $w0\n%p:_(p0) = COPY $x1\n%c:_(s1) = G_TRUNC %x";
    let lines = prelude.lines().chain(body.split("; ")).map(|line| format!("  {line}\n"));
    let text = format!("name: f\nbody: |\n{}", lines.collect::<String>());
    let (file, mut function) = (MirFile::new(&text).unwrap(), Function::default());
    Reader::new().read(file.documents().next().unwrap(), &mut function).unwrap();
    function.verify().map_or_else(|error| error.to_string(), |()| "valid".into())
}

#[test]
fn operands_must_fit_their_opcode() {
    let bodies = [
        "%r:_(s64) = G_ADD %x, %x",
        "%r:_(s32) = G_ZEXT %x",
        "%r:_(s32) = G_ADD %x",
        "%r:_(p0) = G_ADD %p, %p",
        "%r:_(s32) = G_SEXT_INREG %x, 32",
        "%r:_(s32) = G_LOAD %p",
        "%r:_(s32) = G_LOAD %p :: (load (s64))",
        "%r:_(s32) = G_ZEXTLOAD %p :: (load (s32))",
        "G_STORE %x, %p :: (load (s32))",
        "%r:_(<2 x s32>) = G_SHUFFLE_VECTOR %x, %x, shufflemask(0, 2)",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"");
}

#[test]
fn definitions_must_dominate_their_uses() {
    let bodies = [
        "%a:_(s32) = G_ADD %b, %x; %b:_(s32) = G_ADD %x, %x",
        "%a:_(s32) = G_ADD %a, %x",
        "G_BRCOND %c, %bb.2; bb.1:; %a:_(s32) = G_ADD %x, %x; bb.2:; $w0 = COPY %a",
        "RET_ReallyLR; bb.1:; %a:_(s32) = G_ADD %b, %x; %b:_(s32) = G_ADD %a, %x",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"");
}

#[test]
fn phis_must_match_the_predecessors() {
    let bodies = [
        "G_BRCOND %c, %bb.2; bb.1:; bb.2:; %r:_(s32) = G_PHI %x, %bb.0, %x, %bb.1",
        "G_BRCOND %c, %bb.2; bb.1:; bb.2:; %r:_(s32) = G_PHI %x, %bb.0",
        "bb.1:; bb.2:; %r:_(s32) = G_PHI %x, %bb.0, %x, %bb.1",
        "bb.1:; %a:_(s32) = G_ADD %x, %x; %r:_(s32) = G_PHI %x, %bb.0",
        "bb.1:; %r:_(s32) = G_PHI %r, %bb.0",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"");
}

#[test]
fn branches_must_end_their_block_and_follow_its_edges() {
    let bodies = [
        "G_BRCOND %c, %bb.1; %a:_(s32) = G_ADD %x, %x; bb.1:",
        "G_BR %bb.1; G_BR %bb.1; bb.1:",
        "bb.1:; successors: %bb.2; G_BR %bb.3; bb.2:; bb.3:",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"");
}
