//! One change that a pipeline has made, and how it reads.

use super::Pass;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use gmir_combine::Culprit;
use gmir_ir::{Block, Function, Inst};

/// One rewrite by a rule, or what a pass did apart from rules.
///
/// It is displayed as its [`title`](Self::title) and its [`diff`](Self::diff).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The pass that was running.
    pub pass: Pass,
    /// The rule, if one made the change.
    pub rule: Option<&'a str>,
    /// How many rewrites the pipeline has made, this one included.
    pub rewrites: u64,
    /// The function before the change.
    pub before: &'a Function,
    /// The function after it.
    pub after: &'a Function,
}

impl Change<'_> {
    /// What made the change, and where.
    pub fn title(&self) -> String {
        let function = self.after.name();
        match (self.rule, self.pass) {
            (Some(rule), _) => format!("rewrite {}: `{rule}` in `{function}`", self.rewrites),
            (None, Pass::Combine) => format!("dead code, copies and duplicates in `{function}`"),
            (None, pass) => format!("`{}` in `{function}`", pass.name()),
        }
    }

    /// For each block that has changed, the instructions that went and those that came, marked `-` and `+`.
    pub fn diff(&self) -> String {
        let (before, after, mut diff) = (self.before, self.after, String::new());
        let new_blocks = after.blocks().filter(|&block| !before.has_block(block));
        for block in before.blocks().chain(new_blocks) {
            let sides = [('-', only_in(before, after, block)), ('+', only_in(after, before, block))];
            if sides.iter().any(|(_, lines)| !lines.is_empty()) {
                let home = if after.has_block(block) { after } else { before };
                _ = writeln!(diff, "  bb.{}:", home.label(block).number);
            }
            for (mark, lines) in sides {
                lines.iter().for_each(|line| _ = writeln!(diff, "{mark}   {line}"));
            }
        }
        diff
    }

    pub(super) fn blamed(&self, reason: String) -> Culprit {
        gmir_combine::culprit(self.rule.map(Into::into), self.rewrites, self.title(), self.diff(), reason)
    }
}

/// An instruction keeps its handle through edits, so there is no need to search for its counterpart.
fn only_in(function: &Function, other: &Function, block: Block) -> Vec<String> {
    let is_in_other = |inst: Inst, text: &str| {
        let exists = (inst.as_u32() as usize) < other.inst_capacity() && other.is_live(inst);
        exists && other.block_of(inst) == block && other.inst_to_string(inst) == text
    };
    let insts = function.has_block(block).then(|| function.insts(block)).into_iter().flatten();
    insts
        .filter_map(|inst| Some(function.inst_to_string(inst)).filter(|text| !is_in_other(inst, text)))
        .collect()
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.title(), self.diff().trim_end())
    }
}
