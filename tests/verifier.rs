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
    assert_snapshot!(bodies.map(verdict).join("\n"), @"
    in function `f`, at `%r:_(s64) = G_ADD %x, %x`: s32 and s64 must be the same type
    in function `f`, at `%r:_(s32) = G_ZEXT %x(s32)`: the result must be wider than the input, with as many lanes
    in function `f`, at `%r:_(s32) = G_ADD %x`: expected 2 input registers
    in function `f`, at `%r:_(p0) = G_ADD %p, %p`: expected a scalar or a vector of scalars, found p0
    in function `f`, at `%r:_(s32) = G_SEXT_INREG %x, 32`: the bit count must be at least one and below the width
    in function `f`, at `%r:_(s32) = G_LOAD %p(p0)`: expected 1 memory operand(s), found 0
    in function `f`, at `%r:_(s32) = G_LOAD %p(p0) :: (load (s64))`: the access must not be larger than the value
    in function `f`, at `%r:_(s32) = G_ZEXTLOAD %p(p0) :: (load (s32))`: an extending load must read less than its result
    in function `f`, at `G_STORE %x(s32), %p(p0) :: (load (s32))`: the memory operand must be a store
    in function `f`, at `%r:_(<2 x s32>) = G_SHUFFLE_VECTOR %x(s32), %x, shufflemask(0, 2)`: the mask names a lane that the inputs lack
    ");
}

#[test]
fn definitions_must_dominate_their_uses() {
    let bodies = [
        "%a:_(s32) = G_ADD %b, %x; %b:_(s32) = G_ADD %x, %x",
        "%a:_(s32) = G_ADD %a, %x",
        "G_BRCOND %c, %bb.2; bb.1:; %a:_(s32) = G_ADD %x, %x; bb.2:; $w0 = COPY %a",
        "RET_ReallyLR; bb.1:; %a:_(s32) = G_ADD %b, %x; %b:_(s32) = G_ADD %a, %x",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"
    in function `f`, at `%a:_(s32) = G_ADD %b, %x`: the definition of %b does not dominate this use
    in function `f`, at `%a:_(s32) = G_ADD %a, %x`: the definition of %a does not dominate this use
    in function `f`, at `$w0 = COPY %a(s32)`: the definition of %a does not dominate this use
    in function `f`, at `%a:_(s32) = G_ADD %b, %x`: its inputs depend on a cycle that has no phi
    ");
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
    assert_snapshot!(bodies.map(verdict).join("\n"), @"
    valid
    in function `f`, at `%r:_(s32) = G_PHI %x(s32), %bb.0`: the predecessor bb.1 has no value
    in function `f`, at `%r:_(s32) = G_PHI %x(s32), %bb.0, %x(s32), %bb.1`: bb.0 is not a predecessor of this block
    in function `f`, at `%r:_(s32) = G_PHI %x(s32), %bb.0`: phis must come first in their block
    in function `f`, at `%r:_(s32) = G_PHI %r(s32), %bb.0`: the definition of %r does not dominate this use
    ");
}

#[test]
fn branches_must_end_their_block_and_follow_its_edges() {
    let bodies = [
        "G_BRCOND %c, %bb.1; %a:_(s32) = G_ADD %x, %x; bb.1:",
        "G_BR %bb.1; G_BR %bb.1; bb.1:",
        "bb.1:; successors: %bb.2; G_BR %bb.3; bb.2:; bb.3:",
    ];
    assert_snapshot!(bodies.map(verdict).join("\n"), @"
    in function `f`, at `%a:_(s32) = G_ADD %x, %x`: only a branch may follow a branch
    in function `f`, at `G_BR %bb.1`: nothing may follow an unconditional branch or a return
    in function `f`, at `G_BR %bb.3`: bb.3 is not among the block's successors
    ");
}
