//! What the driver does with no rules, and how it treats the rules that it is given.

use super::{combined_by, run};
use gmir::combine::Shape;
use gmir::llt::{S32, S64};
use gmir::opcodes::G_ADD;
use gmir::targets::AArch64;
use gmir::*;
use insta::assert_snapshot;

fn tidied(text: &str) -> String {
    combined_by(RuleSet::new(), text)
}

/// A rule on every `G_ADD`.
struct OnAdd(fn(&mut CombinerHelper<'_>, Inst, [Reg; 2]) -> bool);

impl Rule for OnAdd {
    fn name(&self) -> &str {
        "on_add"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_ADD)]
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let inputs = helper.function().inputs(root).try_into().unwrap();
        self.0(helper, root, inputs)
    }
}

const ONE_ADD: &str = "%x:_(s32), %y:_(s32) = G_PARAMS; %r:_(s32) = G_ADD %x, %y; G_RETURN %r";

#[test]
fn dead_code_and_copies_go_but_effects_stay() {
    assert_snapshot!(tidied(
        "%p:_(p0) = G_PARAMS
         %plain:_(s32) = G_LOAD %p :: (load (s32))
         %unused:_(s32) = G_ADD %plain, %plain
         %volatile:_(s32) = G_LOAD %p :: (volatile load (s32))
         %atomic:_(s32) = G_LOAD %p :: (load acquire (s32))
         %copy:_(p0) = COPY %p
         G_RETURN %copy"
    ), @"
    %p:_(p0) = G_PARAMS
    %volatile:_(s32) = G_LOAD %p(p0) :: (volatile load (s32))
    %atomic:_(s32) = G_LOAD %p(p0) :: (load acquire (s32))
    G_RETURN %p(p0)
    ");
}

#[test]
fn a_copy_to_a_register_class_stays() {
    assert_snapshot!(tidied("%x:_(s64) = COPY $x0; %y:gpr64(s64) = COPY %x; BR %y"), @"
    %x:_(s64) = COPY $x0
    %y:gpr64(s64) = COPY %x(s64)
    BR %y
    ");
}

#[test]
fn equal_instructions_merge_and_keep_only_their_common_flags() {
    assert_snapshot!(tidied(
        "%x:_(s32), %y:_(s32) = G_PARAMS
         %a:_(s32) = nuw nsw G_ADD %x, %y
         %b:_(s32) = nsw G_ADD %y, %x
         %c:_(s32) = G_SUB %x, %y
         %d:_(s32) = G_SUB %y, %x
         %e:_(s32) = G_CONSTANT_FOLD_BARRIER %x
         %f:_(s32) = G_CONSTANT_FOLD_BARRIER %x
         G_RETURN %a, %b, %c, %d, %e, %f"
    ), @"
    %x:_(s32), %y:_(s32) = G_PARAMS
    %a:_(s32) = nsw G_ADD %x, %y
    %c:_(s32) = G_SUB %x, %y
    %d:_(s32) = G_SUB %y, %x
    %e:_(s32) = G_CONSTANT_FOLD_BARRIER %x
    %f:_(s32) = G_CONSTANT_FOLD_BARRIER %x
    G_RETURN %a(s32), %a(s32), %c(s32), %d(s32), %e(s32), %f(s32)
    ");
}

#[test]
fn only_a_dominating_instruction_serves_but_constants_serve_everywhere() {
    assert_snapshot!(tidied(
        "bb.0:
           %c:_(s1), %x:_(s32) = G_PARAMS
           %square:_(s32) = G_MUL %x, %x
           G_BRCOND %c, %bb.1
           G_BR %bb.2
         bb.1:
           %one:_(s32) = G_CONSTANT i32 1
           %a:_(s32) = G_ADD %x, %one
           G_RETURN %a, %square
         bb.2:
           %also_one:_(s32) = G_CONSTANT i32 1
           %b:_(s32) = G_ADD %x, %also_one
           %also_square:_(s32) = G_MUL %x, %x
           G_RETURN %b, %also_square
         bb.3:
           G_RETURN %x, %x"
    ), @"
    successors: %bb.1, %bb.2
    %c:_(s1), %x:_(s32) = G_PARAMS
    %one:_(s32) = G_CONSTANT i32 1
    %square:_(s32) = G_MUL %x, %x
    G_BRCOND %c(s1), %bb.1
    G_BR %bb.2

    bb.1:
    %a:_(s32) = G_ADD %x, %one
    G_RETURN %a(s32), %square(s32)

    bb.2:
    %b:_(s32) = G_ADD %x, %one
    G_RETURN %b(s32), %square(s32)
    ");
}

#[test]
fn a_debug_value_follows_its_register_and_keeps_nothing_alive() {
    assert_snapshot!(tidied(
        "%x:_(s32) = COPY $w0
         %copy:_(s32) = COPY %x
         %unused:_(s32) = G_ADD %x, %x
         DBG_VALUE %copy(s32), $noreg, !1, !DIExpression()
         DBG_VALUE %unused(s32), $noreg, !2, !DIExpression()
         $w0 = COPY %copy"
    ), @"
    %x:_(s32) = COPY $w0
    DBG_VALUE %x, $noreg, !1, !DIExpression()
    DBG_VALUE $noreg, $noreg, !2, !DIExpression()
    $w0 = COPY %x(s32)
    ");
}

#[test]
fn a_rule_that_gives_up_leaves_no_trace() {
    let gives_up = OnAdd(|h, root, [x, y]| {
        let product = h.mul(x, y);
        !h.replace_result(root, product)
    });
    assert_eq!(combined_by(gives_up, ONE_ADD), tidied(ONE_ADD));
}

#[test]
fn an_ill_typed_rewrite_is_undone_and_blamed() {
    let wrong_type = OnAdd(|h, root, [x, _]| {
        let wide = h.zext(S64, x);
        h.replace_result(root, wide)
    });
    let misuse = OnAdd(|h, root, [x, _]| {
        let same = h.zext(S32, x);
        h.replace_result(root, same)
    });
    assert_snapshot!([wrong_type, misuse].map(|rule| combined_by(rule, ONE_ADD)).join("\n"), @"
    in function `f`, at `%r:_(s32) = G_ADD %x, %y`: the rule `on_add` is at fault: a s64 cannot replace a s32
    in function `f`, at `%r:_(s32) = G_ADD %x, %y`: the rule `on_add` is at fault: cannot build G_ZEXT (s32) -> (s32): the result must be wider than the input, with as many lanes
    ");
}

#[test]
fn rules_that_undo_each_other_are_named() {
    rules! { Circular;
        innocent: xor(x, x)   => #0;
        there:    add(x, x)   => mul(x, #2);
        back:     mul(x, #2)  => add(x, x);
    }
    let text = "%x:_(s32) = G_PARAMS; %z:_(s32) = G_XOR %x, %x; %r:_(s32) = G_ADD %x, %x; G_RETURN %z, %r";
    assert_snapshot!(combined_by(Circular, text), @"in function `f`: these rules keep firing: there, back");
}

#[test]
fn after_legalization_a_rule_fires_only_if_all_that_it_builds_is_legal() {
    rules! { Detours;
        through_bytes: xor(x, #1) => zext(xor(trunc(x): s8, #1));
        double:        add(x, x)  => shl(x, #1);
    }
    let pipeline = Pipeline::for_target(AArch64::default()).with_only_rules(Detours);
    assert_snapshot!(run(
        pipeline.with_passes([Pass::Legalize, Pass::Combine]),
        "%x:_(s64) = G_PARAMS
         %one:_(s64) = G_CONSTANT i64 1
         %flipped:_(s64) = G_XOR %x, %one
         %doubled:_(s64) = G_ADD %x, %x
         G_RETURN %flipped, %doubled"
    ), @"
    %x:_(s64) = G_PARAMS
    %one:_(s64) = G_CONSTANT i64 1
    %flipped:_(s64) = G_XOR %x, %one
    %doubled:_(s64) = G_SHL %x, %one(s64)
    G_RETURN %flipped(s64), %doubled(s64)
    ");
}

#[test]
fn a_rule_is_tried_again_when_its_operand_is_left_with_one_use() {
    rules! { Later;
        negated_product: sub(#0, one_use mul(x, #c)) => mul(x, #(-c));
        cancel:          xor(x, x)                   => #0;
    }
    assert_snapshot!(combined_by(Later,
        "%x:_(s32) = G_PARAMS
         %zero:_(s32) = G_CONSTANT i32 0
         %three:_(s32) = G_CONSTANT i32 3
         %product:_(s32) = G_MUL %x, %three
         %negated:_(s32) = G_SUB %zero, %product
         %other_use:_(s32) = G_XOR %product, %product
         G_RETURN %negated, %other_use"
    ), @"
    %x:_(s32) = G_PARAMS
    %zero:_(s32) = G_CONSTANT i32 0
    %6:_(s32) = G_CONSTANT i32 -3
    %negated:_(s32) = G_MUL %x, %6
    G_RETURN %negated(s32), %zero(s32)
    ");
}

#[test]
fn analyses_follow_a_long_chain_without_recursion() {
    rules! { Masks;
        needless_mask: and(x, #mask) if h.known_bits(x).unsigned_max().is_subset_of(mask) => x;
    }
    let mut function = Function::new("chain", Signature::new([llt::S8], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let (byte, one) = (b.zext(S32, b.param(0)), b.constant(S32, 1));
    let last = (0..100_000).fold(byte, |value, _| b.xor(value, one));
    let masked = b.and(last, 0xff);
    let ret = b.ret([masked]);
    Pipeline::new().with_only_rules(Masks).run(&mut function).unwrap();
    assert_eq!(function.inputs(ret), [last]);
}

#[test]
fn users_rules_come_first_and_standard_ones_can_be_switched_off() {
    let pipeline = Pipeline::new().with_rules(OnAdd(|_, _, _| false)).without_rule("fold_constants").unwrap();
    assert_eq!(pipeline.rules().iter().next().unwrap().name(), "on_add");
    assert!(pipeline.without_rule("fold_constants").is_err());
}

#[test]
fn a_constant_in_a_register_class_is_folded_once() {
    let text =
        "%z:_(s32) = G_CONSTANT i32 0\n%a:gpr32(s32) = G_XOR %z, %z\n%b:_(s32) = G_XOR %a, %z\nG_RETURN %b";
    let mut function = gmir::text::parse_function(text).unwrap();
    gmir::Pipeline::new().run(&mut function).unwrap();
    assert!(!function.to_string().contains("G_XOR"), "{function}");
}

#[test]
fn a_rule_that_gives_up_leaves_nothing_pending_for_the_next() {
    let careless = OnAdd(|h, _, _| {
        let entry = h.function().entry().unwrap();
        h.flags(Flags::NSW).switch_to(entry);
        false
    });
    let next = OnAdd(|h, root, [x, y]| {
        let negated = h.neg(y);
        let difference = h.sub(x, negated);
        h.replace_result(root, difference)
    });
    let both = combined_by(RuleSet::new().with(careless).with(OnAdd(next.0)), ONE_ADD);
    assert_eq!(both, combined_by(next, ONE_ADD));
    assert!(both.contains("= G_SUB"), "{both}");
}

#[test]
fn a_rule_that_gives_up_after_a_direct_edit_has_no_other_edit_applied() {
    let rule = OnAdd(|h, root, [x, _]| {
        if !h.function()[root].flags().is_empty() {
            h.replace_result(root, x);
            h.function_mut().set_flags(root, Flags::empty());
        }
        false
    });
    assert_eq!(
        combined_by(rule, &ONE_ADD.replace("G_ADD", "nsw G_ADD")),
        combined_by(RuleSet::new(), ONE_ADD)
    );
}

#[test]
fn inversions_settle_when_the_rule_that_would_absorb_them_is_off() {
    let pipeline = Pipeline::new().with_passes([Pass::Combine]).without_rule("not_of_icmp").unwrap();
    let combined = run(
        pipeline,
        "%x:_(s32), %y:_(s32), %z:_(s32) = G_PARAMS
         %true:_(s1) = G_CONSTANT i1 true
         %a:_(s1) = G_ICMP intpred(ult), %x, %y
         %b:_(s1) = G_ICMP intpred(slt), %y, %z
         %both:_(s1) = G_AND %a, %b
         %r:_(s1) = G_XOR %both, %true
         G_RETURN %r",
    );
    assert!(combined.contains("G_RETURN"), "{combined}");
}

/// Replaces a jump to a block that only jumps with a new jump, and then says whether it meant to.
struct JumpPast(bool);

impl Rule for JumpPast {
    fn name(&self) -> &str {
        "jump_past"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(opcodes::G_BR)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let (function, from) = (h.function(), h.block());
        let ir::Attr::Block(skipped) = function[root].attr() else { return false };
        let ir::Attr::Block(target) = function[function.first_inst(skipped).unwrap()].attr() else {
            return false;
        };
        h.br(target);
        h.erase(root) && h.remove_untaken_edges(from) && self.0
    }
}

const TWO_JUMPS: &str = "bb.0:
      successors: %bb.1(0x60000000), %bb.2(0x20000000)
      %c:_(s1), %x:_(s32) = G_PARAMS
      G_BRCOND %c, %bb.1
      G_BR %bb.2
    bb.1:
      G_RETURN %x
    bb.2:
      G_BR %bb.3
    bb.3:
      %y:_(s32) = G_MUL %x, %x
      G_RETURN %y";

#[test]
fn a_branch_to_a_new_successor_is_undone_with_the_rest() {
    assert_eq!(combined_by(JumpPast(false), TWO_JUMPS), tidied(TWO_JUMPS));
}

#[test]
fn a_branch_to_a_new_successor_gets_its_edge_when_the_rule_fires() {
    let combined = combined_by(JumpPast(true), TWO_JUMPS);
    assert!(combined.contains("G_MUL") && !combined.contains("bb.2"), "{combined}");
}

#[test]
fn a_new_edge_that_a_phi_lacks_is_an_error_and_is_undone() {
    let text = TWO_JUMPS.replace("%y:_(s32) = G_MUL %x, %x", "%y:_(s32) = G_PHI %x, %bb.2");
    let mut function = text::parse_function(&text).unwrap();
    let error = Pipeline::new().with_only_rules(JumpPast(true)).run(&mut function).unwrap_err();
    assert!(error.to_string().contains("a phi has no input for a new edge"), "{error}");
    assert_eq!(function.verify(), Ok(()));
}

#[test]
fn blocks_that_a_rule_has_made_go_when_it_gives_up() {
    let rule = OnAdd(|h, _, _| {
        let block = h.append_block();
        h.br(block);
        false
    });
    assert_eq!(combined_by(rule, ONE_ADD), tidied(ONE_ADD));
}
