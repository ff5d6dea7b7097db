//! Reading and writing `.mir`.

#[test]
fn a_bare_body_gets_a_block_and_a_signature() {
    let function = gmir_text::parse_function("%x:_(s32) = G_PARAMS\nG_RETURN %x, %x").unwrap();
    insta::assert_snapshot!(gmir_text::function_to_string(&function), @r"
    ---
    name:            f
    signature:       (s32) -> (s32, s32)
    body:             |
      bb.0:
        %x:_(s32) = G_PARAMS
        G_RETURN %x(s32), %x(s32)
    ...
    ");
}
