//! What the expansion of `rules!` names. It is not for use by hand.

pub use crate::pattern::attempt::{Attempt, Outcome};
pub use crate::pattern::constant::Constant;
pub use crate::pattern::lifted::Lifted;
pub use crate::pattern::step::ResultTerm;
pub use crate::pattern::{ConstantKind, Literal, Node, NodeKind, Op, PatternRule, TypePattern};
pub use crate::rule_set::add_rules;
pub use crate::{RuleSet, Rules};
pub use gmir_ir::{Attr, Flags, FloatPredicate, Int, IntPredicate, TypeClass, opcodes};
pub use gmir_macros::expand_rules;

use gmir_ir::{Opcode, OpcodeInfo};

/// The opcode of a user's row. This runs in the compiler, which reports the panic at the rule.
pub const fn opcode_of(info: &OpcodeInfo) -> Opcode {
    assert!(info.is_pure(), "this opcode has effects or cannot move, so its rules are written by hand");
    info.opcode
}
