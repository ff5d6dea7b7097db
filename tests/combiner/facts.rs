//! What a rule of the user's own can ask about conditions, loops and memory, and how its edits of control flow are held back.

use super::combined_by;
use gmir::check::snapshot::Snapshots;
use gmir::combine::{Access, Shape};
use gmir::llt::S32;
use gmir::opcodes::{G_BR, G_LOAD, G_XOR};
use gmir::{CombinerHelper, Inst, IntPredicate, Opcode, Pass, Pipeline, Rule};
use insta::assert_snapshot;
use std::sync::Mutex;

struct On<F>(Opcode, F);

impl<F: Fn(&mut CombinerHelper<'_>, Inst) -> bool + Send + Sync + 'static> Rule for On<F> {
    fn name(&self) -> &str {
        "own"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(self.0)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        self.1(h, root)
    }
}

/// A line for each instruction with `opcode`: its result's name, and the first answer that `ask` gave there.
fn answers(opcode: Opcode, text: &str, ask: fn(&mut CombinerHelper<'_>, Inst) -> String) -> String {
    let lines: &Mutex<Vec<(String, String)>> = Box::leak(Box::default());
    let rule = On(opcode, move |h: &mut CombinerHelper<'_>, root| {
        let name = h.function().inst_to_string(root).split(':').next().unwrap().to_owned();
        let mut lines = lines.lock().unwrap();
        if lines.iter().all(|line| line.0 != name) {
            lines.push((name, ask(h, root)));
        }
        false
    });
    let mut pipeline = Pipeline::new().with_only_rules(rule).with_passes([Pass::Combine]);
    pipeline.run(&mut Snapshots::new().read(&text.replace("; ", "\n"))).unwrap();
    let mut lines = lines.lock().unwrap();
    lines.sort();
    lines.iter().map(|(name, answer)| format!("{name} {answer}\n")).collect()
}

/// `%x` is below 100 from block 1 on, and both at least 10 and below `%y` in the loop of block 3.
const TESTS_AND_A_LOOP: &str = "
    bb.0:
      %x:_(s32), %y:_(s32), %p:_(p0) = G_PARAMS
      %small:_(s1) = G_ICMP intpred(ult), %x, 100; G_BRCOND %small, %bb.1; G_BR %bb.4
    bb.1:
      %a:_(s32) = G_XOR %x, 1; G_STORE %a, %p :: (volatile store (s32))
      %tiny:_(s1) = G_ICMP intpred(ult), %x, 10; G_BRCOND %tiny, %bb.4; G_BR %bb.2
    bb.2:
      %less:_(s1) = G_ICMP intpred(ugt), %y, %x; G_BRCOND %less, %bb.3; G_BR %bb.4
    bb.3:
      %b:_(s32) = G_XOR %x, %y; G_STORE %b, %p :: (volatile store (s32))
      %again:_(s1) = G_LOAD %p :: (volatile load (s1)); G_BRCOND %again, %bb.3; G_BR %bb.4
    bb.4:
      %c:_(s32) = G_XOR %x, 3; G_RETURN %c";

#[test]
fn a_range_is_what_every_way_here_has_tested() {
    assert_snapshot!(answers(G_XOR, TESTS_AND_A_LOOP, |h, root| {
        let range = h.here().range(h.function().inputs(root)[0]);
        format!("{:?} to {:?}", range.unsigned_min().to_u64(), range.unsigned_max().to_u64())
    }), @"
    %a Some(0) to Some(99)
    %b Some(10) to Some(99)
    %c Some(0) to Some(4294967295)
    ");
}

#[test]
fn a_comparison_is_decided_by_one_that_implies_it() {
    assert_snapshot!(answers(G_XOR, TESTS_AND_A_LOOP, |h, _| {
        let (x, y, limit) = (h.param(0), h.param(1), h.constant(S32, 200));
        let questions = [(IntPredicate::Ne, y), (IntPredicate::Uge, y), (IntPredicate::Slt, y), (IntPredicate::Slt, limit)];
        format!("{:?}", questions.map(|(predicate, other)| h.here().compare(predicate, x, other)))
    }), @"
    %a [None, None, None, Some(true)]
    %b [Some(true), Some(false), None, Some(true)]
    %c [None, None, None, None]
    ");
}

#[test]
fn the_depth_of_loops_is_known() {
    assert_eq!(answers(G_XOR, TESTS_AND_A_LOOP, |h, _| h.loop_depth().to_string()), "%a 0\n%b 1\n%c 0\n");
}

#[test]
fn memory_is_known_until_something_may_change_it() {
    let text = "%p:_(p0), %q:_(p0), %x:_(s64) = G_PARAMS
        G_STORE %x, %p :: (store (s64))
        %p4:_(p0) = G_PTR_ADD %p, 4; %p8:_(p0) = G_PTR_ADD %p, 8
        G_STORE %x, %p8 :: (store (s64))
        %a:_(s32) = G_LOAD %p4 :: (load (s32))
        G_STORE %x, %q :: (store (s64))
        %b:_(s64) = G_LOAD %p8 :: (load (s64))
        %c:_(s64) = G_LOAD %p8 :: (load (s64))
        G_RETURN %a, %b, %c";
    assert_snapshot!(answers(G_LOAD, text, |h, root| {
        let source = h.last_access(&Access::read_by(h.function(), root).unwrap());
        assert_eq!(source, h.source_of(root));
        source.map_or("unknown".into(), |it| format!("{} in {}", it.position, h.function().inst_to_string(it.inst)))
    }), @"
    %a 4 in G_STORE %x(s64), %p(p0) :: (store (s64))
    %b unknown
    %c 0 in %b:_(s64) = G_LOAD %p8(p0) :: (load (s64))
    ");
}

const TWO_BLOCKS: &str = "bb.0:; %x:_(s32) = G_PARAMS; G_BR %bb.1; bb.1:; G_RETURN %x";

#[test]
fn an_edit_of_control_flow_waits_for_the_rule_to_succeed() {
    let joins = |succeeds: bool| {
        let rule =
            On(G_BR, move |h: &mut CombinerHelper<'_>, _| h.join_with_successor(h.block()) && succeeds);
        !combined_by(rule, TWO_BLOCKS).contains("G_BR")
    };
    assert_eq!([true, false].map(joins), [true, false]);
}

#[test]
fn an_impossible_edit_of_control_flow_is_an_error() {
    let rule = On(G_BR, |h: &mut CombinerHelper<'_>, _| h.bypass(h.block(), h.block(), h.block()));
    assert!(
        combined_by(rule, TWO_BLOCKS)
            .ends_with("the rule `own` is at fault: there is no such way to shorten")
    );
}
