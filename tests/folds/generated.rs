//! The smallest inputs of faults that only show with several instructions.

use super::folded;
use gmir::check::snapshot;
use insta::assert_snapshot;

#[test]
fn a_load_of_part_of_a_byte_may_be_poison() {
    assert_snapshot!(folded("%v:_(s1) = G_LOAD %p(p0) :: (load (s1)); %r = G_FREEZE %v"), @"
    %v:_(s1) = G_LOAD %p(p0) :: (load (s1))
    %r:_(s1) = G_FREEZE %v
    ");
}

gmir::rules! { Careless;
    deep: xor(not(neg(not(neg(add(x, y))))), not(neg(not(neg(sub(x, neg(y))))))) => #0;
    called: fneg(fneg(x)) => call same(x);
}

fn same(_: &mut gmir::CombinerHelper<'_>, value: gmir::Reg) -> gmir::Reg {
    value
}

#[test]
fn a_deep_pattern_does_not_take_two_picks_of_an_undef_for_one() {
    let side = |n, sum| {
        format!(
            "%a{n}:_(s2) = {sum}\n%b{n}:_(s2) = G_SUB 0, %a{n}\n%c{n}:_(s2) = G_XOR %b{n}, -1\n%d{n}:_(s2) = G_SUB 0, %c{n}\n%e{n}:_(s2) = G_XOR %d{n}, -1\n"
        )
    };
    let text = format!(
        "%u:_(s2) = G_IMPLICIT_DEF\n%m:_(s2) = G_SUB 0, %y\n{}{}%r:_(s2) = G_XOR %e0, %e1\nG_RETURN %r, %a0, %a1",
        side(0, "G_ADD %u, %y"),
        side(1, "G_SUB %u, %m")
    );
    snapshot::assert_unchanged(Careless, &text);
    assert!(!snapshot::combined(Careless, &text.replace("G_IMPLICIT_DEF", "G_FREEZE %x")).contains("G_XOR"));
}

#[test]
fn a_routine_that_looks_through_nsz_takes_it_away() {
    let text = "%n:_(s32) = nsz G_FNEG %x\n%r:_(s32) = G_FNEG %n\nG_RETURN %r, %n";
    assert!(!snapshot::combined(Careless, text).contains("nsz"));
}
