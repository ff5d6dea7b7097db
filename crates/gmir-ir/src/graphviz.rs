//! The control-flow graph, in Graphviz's language.

use crate::Function;
use alloc::string::String;
use core::fmt::Write;

impl Function {
    /// The control-flow graph with each block's instructions, for Graphviz's `dot` to draw.
    pub fn to_graphviz(&self) -> String {
        let mut out = String::new();
        _ = writeln!(out, "digraph \"{}\" {{", escaped(self.name()));
        out.push_str("  node [shape=box, fontname=monospace];\n");
        for block in self.blocks() {
            let number = self.label(block).number;
            _ = write!(out, "  bb{number} [label=\"bb.{number}:\\l");
            self.insts(block)
                .for_each(|inst| _ = write!(out, "  {}\\l", escaped(&self.inst_to_string(inst))));
            out.push_str("\"];\n");
            for &successor in self.successors(block) {
                _ = writeln!(out, "  bb{number} -> bb{};", self.label(successor).number);
            }
        }
        out + "}\n"
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
