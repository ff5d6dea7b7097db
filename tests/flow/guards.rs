//! Checks that others imply go, and accesses that may trap stay.

use gmir::check::snapshot::combined;
use gmir::folds::standard_rules;

/// How often `word` is in what the standard rules make of `text`.
#[track_caller]
fn left(word: &str, text: &str) -> usize {
    combined(standard_rules(), &text.replace("; ", "\n")).matches(word).count()
}

fn check(name: &str, index: &str, reach: u32) -> String {
    format!(
        "%e{name}:_(s64) = G_ADD {index}, {reach}; %c{name}:_(s1) = G_ICMP intpred(ugt), %e{name}, %length; G_TRAP_IF %c{name}, 1"
    )
}

#[test]
fn a_nearer_field_needs_no_check_after_a_farther() {
    let fields = |first, second| {
        format!(
            "%i:_(s64) = G_ZEXT %x(s32); {}; {}; G_RETURN",
            check("0", "%i", first),
            check("1", "%i", second)
        )
    };
    assert_eq!([fields(8, 4), fields(8, 8), fields(8, 9)].map(|text| left("G_TRAP_IF", &text)), [1, 1, 2]);
    let wrapping =
        format!("%i:_(s64) = G_FREEZE %x; {}; {}; G_RETURN", check("0", "%i", 8), check("1", "%i", 4));
    assert_eq!(left("G_TRAP_IF", &wrapping), 2);
}

#[test]
fn a_masked_or_shifted_index_needs_none_after_the_whole() {
    for (operation, count) in
        [("G_AND %i, %y", 1), ("G_LSHR %i, 3(s64)", 1), ("G_SHL %i, 1(s64)", 2), ("G_OR %i, %y", 2)]
    {
        let text = format!(
            "%i:_(s64) = G_ZEXT %x(s32); {}; %j:_(s64) = {operation}; {}; G_RETURN",
            check("0", "%i", 4),
            check("1", "%j", 4)
        );
        assert_eq!(left("G_TRAP_IF", &text), count, "{operation}");
    }
}

#[test]
fn a_counter_needs_none_under_its_own_bound() {
    for (step, test, count) in [(1, "ult", 0), (1, "ne", 0), (2, "ne", 1), (1, "ule", 1)] {
        let text = format!(
            "bb.0:; %any:_(s1) = G_ICMP intpred(ne), %n(s8), 0; G_BRCOND %any, %bb.1; G_BR %bb.2
            bb.1:; %i:_(s8) = G_PHI 0(s8), %bb.0, %next, %bb.1; %c:_(s1) = G_ICMP intpred(uge), %i, %n; G_TRAP_IF %c, 1
            G_STORE %i, %p(p0) :: (volatile store (s8)); %next:_(s8) = G_ADD %i, {step}
            %more:_(s1) = G_ICMP intpred({test}), %next, %n; G_BRCOND %more, %bb.1; G_BR %bb.2; bb.2:; G_RETURN"
        );
        assert_eq!(left("G_TRAP_IF", &text), count, "{step} {test}");
    }
}

#[test]
fn a_division_is_plain_once_it_cannot_trap() {
    for (divisor, count) in
        [("G_OR %y, 1", 1), ("G_CONSTANT i8 -1", 1), ("G_CONSTANT i8 7", 0), ("G_CONSTANT i8 0", 1)]
    {
        assert_eq!(
            left("G_CHECKED", &format!("%d:_(s8) = {divisor}; %r:_(s8) = G_CHECKED_SDIV %x, %d, 1")),
            count,
            "{divisor}"
        );
    }
}

#[test]
fn a_load_that_may_trap_stays_and_so_does_the_store_before_it() {
    let text = "G_STORE %x(s32), %p(p0) :: (store (s32), align 1); %v:_(s32) = G_LOAD %q(p0) :: (load (s32), align 1, trap 1)
        G_STORE %y(s32), %p :: (store (s32), align 1); G_RETURN";
    assert_eq!((left("G_LOAD", text), left("G_STORE", text)), (1, 2));
}

#[test]
fn it_is_still_forwarded_and_shared() {
    let load = |name| format!("%{name}:_(s32) = G_LOAD %p(p0) :: (load (s32), align 1, trap 1)");
    assert_eq!(
        left("G_LOAD", &format!("G_STORE %x(s32), %p(p0) :: (store (s32), align 1, trap 1); {}", load("a"))),
        0
    );
    assert_eq!(left("G_LOAD", &format!("{}; {}; G_RETURN %a, %b", load("a"), load("b"))), 1);
}
