//! What leaves a loop.

use super::by;
use gmir::check::snapshot::combined;
use gmir::folds::standard_rules;

/// Whether `%v` is still computed by `opcode` in a loop that stores it.
fn stays_inside(opcode: &str, operands: &str) -> bool {
    let text = format!(
        "bb.0:; G_BR %bb.1
        bb.1:; %i:_(s8) = G_PHI 0(s8), %bb.0, %next, %bb.1; G_TRAP_IF %stops(s1), 1; %v:_(s8) = {opcode} {operands}
        %w:_(s8) = G_XOR %v, %i; G_STORE %w, %p(p0) :: (store (s8), region 1); %next:_(s8) = G_ADD %i, 1
        %more:_(s1) = G_ICMP intpred(ult), %next, %n; G_BRCOND %more, %bb.1; G_BR %bb.2; bb.2:; G_RETURN"
    );
    let text = combined(standard_rules(), &text.replace("; ", "\n"));
    text.find(opcode).unwrap() > text.find("G_PHI").unwrap()
}

#[test]
fn invariant_work_leaves() {
    assert!(!stays_inside("G_MUL", "%a, %n"));
    assert!(!stays_inside("G_LOAD", "%q(p0) :: (dereferenceable invariant load (s8), region 2)"));
}

#[test]
fn what_may_fault_or_change_stays() {
    assert!(stays_inside("G_MUL", "%a, %i"));
    assert!(stays_inside("G_UDIV", "%a, %n"));
    assert!(stays_inside("G_LOAD", "%q(p0) :: (invariant load (s8), region 2)"));
    assert!(stays_inside("G_LOAD", "%q(p0) :: (dereferenceable load (s8), region 1)"));
    assert!(stays_inside("G_LOAD", "%q(p0) :: (load (s8), region 2, trap 2)"));
}

#[test]
fn facts_flow_through_a_phi_once_its_input_has_left() {
    let text = by(
        "hoist_invariants demanded_bits",
        "bb.0:; %even:_(s8) = G_SHL %x, 4; G_BR %bb.1; \
         bb.1:; %i:_(s8) = G_PHI 3(s8), %bb.0, %odd, %bb.1; %odd:_(s8) = G_ADD %even, 1; G_BRCOND %more(s1), %bb.1; G_BR %bb.2; \
         bb.2:; %r:_(s8) = G_AND %i, 1; G_RETURN %r",
    );
    assert!(!text.contains("G_AND"), "{text}");
}

#[test]
fn a_block_goes_once_a_distant_rewrite_has_emptied_it() {
    let text = by(
        "dead_phi_cycle skip_empty_block",
        "bb.0:; G_BR %bb.1; bb.1:; %i:_(s8) = G_PHI 0(s8), %bb.0, %next, %bb.2; G_BRCOND %more(s1), %bb.2; G_BR %bb.3; \
         bb.2:; %next:_(s8) = G_ADD %i, 1; G_BR %bb.1; bb.3:; G_RETURN",
    );
    assert!(!text.contains("bb.2"), "{text}");
}
