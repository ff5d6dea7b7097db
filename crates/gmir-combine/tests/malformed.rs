//! A malformed rule is a compile error at the offending token.

#[test]
fn malformed_rules_are_refused_at_the_offending_token() {
    trybuild::TestCases::new().compile_fail("tests/malformed/*.rs");
}
