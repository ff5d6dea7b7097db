//! Instructions and blocks as text, in the syntax of LLVM's `.mir`.
//!
//! The functions here append to a `String` without going through `fmt`, which would be several times slower.

mod attr;
mod float;
mod memory;

use crate::opcodes::{
    COPY, COPY_FROM_PHYSICAL, COPY_TO_PHYSICAL, DEBUG, G_BR, G_BRJT, G_CALL, G_FCMP, G_ICMP, G_TAIL_CALL,
    G_WRITE_REGISTER,
};
use crate::{
    Arity, Attr, Block, EntityRef, Flags, Function, Inst, Llt, Location, Reg, VERBATIM_INPUT,
    VERBATIM_RESULT, split_verbatim,
};
use alloc::string::String;
use core::fmt::{self, Write};

/// Appends the blocks of `function`, each line indented by `indent`.
pub fn write_body(out: &mut String, function: &Function, indent: &str) {
    let mut printer = Printer { out, function };
    for block in function.blocks() {
        if Some(block) != function.entry() {
            printer.push("\n");
        }
        printer.block(block, indent);
    }
}

/// Appends `inst`, with no indent or line break.
pub fn write_inst(out: &mut String, function: &Function, inst: Inst) {
    Printer { out, function }.inst(inst);
}

/// Appends the name of `reg`, such as `%7`.
pub fn write_reg(out: &mut String, function: &Function, reg: Reg) {
    Printer { out, function }.reg(reg);
}

impl Function {
    /// The text of `inst`.
    pub fn inst_to_string(&self, inst: Inst) -> String {
        let mut text = String::new();
        write_inst(&mut text, self, inst);
        text
    }
}

/// Whether the text leaves `inst` out, because it only falls through to the next block.
pub fn is_implicit_branch(function: &Function, inst: Inst) -> bool {
    function[inst].flags().contains(Flags::FALL_THROUGH)
        && function.opcode(inst) == G_BR
        && function.next_block(function.block_of(inst)).map(Attr::Block) == Some(function[inst].attr())
}

/// Prints the body.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_body(&mut text, self, "");
        f.write_str(&text)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n{self}", self.name())
    }
}

struct Printer<'a> {
    out: &'a mut String,
    function: &'a Function,
}

impl Printer<'_> {
    #[inline]
    fn push(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    #[inline]
    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.push(itoa::Buffer::new().format(number))
    }

    fn format(&mut self, arguments: fmt::Arguments<'_>) -> &mut Self {
        // Writing to a string cannot fail.
        _ = self.out.write_fmt(arguments);
        self
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index != 0 {
                self.push(", ");
            }
            write(self, item);
        }
    }

    fn block(&mut self, block: Block, indent: &str) {
        let function = self.function;
        let label = function.label(block);
        self.push(indent).push("bb.").number(label.number);
        self.push(label.suffix.map_or("", |suffix| &function[suffix]));
        // llc knows no such attribute.
        self.push(if label.is_cold && function.signature().is_some() { " (cold):\n" } else { ":\n" });

        let successors = function.successors(block);
        // With no list, LLVM takes a block that just ends to fall through.
        let just_ends =
            function.next_block(block).is_some() && function.terminators_reversed(block).count() == 0;
        if !successors.is_empty() || just_ends {
            self.push(indent).push(if successors.is_empty() { "  successors:" } else { "  successors: " });
            let mut probabilities = function.probabilities(block);
            self.list(successors, |printer, &successor| {
                printer.block_name(successor);
                if let Some(share) = probabilities.next() {
                    printer.format(format_args!("({share:#010x})"));
                }
            });
            self.push("\n");
        }
        if let Some(live_ins) = label.live_ins {
            self.push(indent).push("  liveins: ").push(&function[live_ins]).push("\n");
        }
        for inst in function.insts(block).filter(|&inst| !is_implicit_branch(function, inst)) {
            self.push(indent).push("  ").inst(inst);
            self.push("\n");
        }
    }

    fn block_name(&mut self, block: Block) {
        let number = self.function.label(block).number;
        self.push("%bb.").number(number);
    }

    #[inline]
    fn reg(&mut self, reg: Reg) -> &mut Self {
        let function = self.function;
        match function.reg_name(reg) {
            Some(name) => self.push("%").push(&function[name]),
            None => self.push("%").number(reg.index()),
        }
    }

    #[inline]
    fn ty(&mut self, ty: Llt) {
        if ty.is_scalar() {
            self.push("(s").number(ty.bits()).push(")");
        } else if let Some(space) = ty.address_space().filter(|_| ty.is_pointer()) {
            self.push("(p").number(space).push(")");
        } else if ty.is_valid() {
            self.format(format_args!("({ty})"));
        }
    }

    /// LLVM leaves out a type that an earlier result implies, and then cannot read the line back.
    fn result(&mut self, reg: Reg) {
        let function = self.function;
        self.reg(reg).push(":").push(function.reg_class(reg).map_or("_", |class| &function[class]));
        self.ty(function.ty(reg));
    }

    fn inst(&mut self, inst: Inst) {
        let function = self.function;
        let (opcode, attr) = (function.opcode(inst), function[inst].attr());
        match attr {
            Attr::Verbatim(text) => self.verbatim(inst, &function[text]),
            _ if opcode == COPY_TO_PHYSICAL => {
                self.attr(attr);
                self.push(" = ").head(inst, "COPY");
                self.operands(inst, Attr::None);
            }
            _ => {
                self.list(function.results(inst), |printer, &result| printer.result(result));
                self.push(if function.results(inst).is_empty() { "" } else { " = " });
                self.head(inst, if opcode == COPY_FROM_PHYSICAL { "COPY" } else { function.info(inst).name });
                self.operands(inst, attr);
            }
        }
        self.tail(inst);
    }

    fn head(&mut self, inst: Inst, name: &str) {
        let flags = self.function[inst].flags();
        if !flags.is_empty() {
            flags.keywords().for_each(|keyword| _ = self.push(keyword).push(" "));
        }
        self.push(name);
    }

    fn operands(&mut self, inst: Inst, attr: Attr) {
        let function = self.function;
        let (info, inputs) = (function.info(inst), function.inputs(inst));
        let attr_position = match info.opcode {
            _ if matches!(attr, Attr::None | Attr::Incoming) => usize::MAX,
            G_ICMP | G_FCMP | G_WRITE_REGISTER | G_CALL | G_TAIL_CALL => 0,
            G_BRJT => 1,
            _ => inputs.len(),
        };
        // As LLVM does, give the type of a use only where nothing earlier on the line implies it.
        let types_repeat =
            info.opcode == COPY || info.opcode == COPY_TO_PHYSICAL || info.arity == Arity::ManyInputs;
        let mut shown = info.results.iter().fold(0_u32, |shown, &index| shown | 1 << (index % 32));
        let mut separator = " ";
        for position in 0..=inputs.len() {
            if position == attr_position {
                self.push(core::mem::replace(&mut separator, ", ")).attr(attr);
            }
            let Some(&input) = inputs.get(position) else { break };
            self.push(core::mem::replace(&mut separator, ", ")).reg(input);
            let index = info.input_type_index(position).map_or(0, |index| 1 << (index % 32));
            if types_repeat || shown & index == 0 {
                self.ty(function.ty(input));
            }
            shown |= index;
            if attr == Attr::Incoming
                && let Some(&block) = function.incoming_blocks(inst).get(position)
            {
                self.push(", ").block_name(block);
            }
        }
    }

    fn verbatim(&mut self, inst: Inst, mut text: &str) {
        let function = self.function;
        let (mut results, mut inputs) = (function.results(inst).iter(), function.inputs(inst).iter());
        let is_hole = |byte: u8| [VERBATIM_RESULT, VERBATIM_INPUT].contains(&char::from(byte));
        while let Some(hole) = text.bytes().position(is_hole) {
            let is_result = text[hole..].starts_with(VERBATIM_RESULT);
            self.push(&text[..hole]);
            text = &text[hole + 1..];
            match if is_result { results.next() } else { inputs.next() } {
                Some(&result) if is_result => self.result(result),
                Some(&input) if function.def(input).is_some() || function.opcode(inst) != DEBUG => {
                    self.reg(input);
                }
                _ => {
                    self.push("$noreg");
                    text = text
                        .strip_prefix('(')
                        .and_then(|ty| ty.split_once(')'))
                        .map_or(text, |split| split.1);
                }
            }
        }
        self.push(text);
    }

    fn tail(&mut self, inst: Inst) {
        let function = self.function;
        let has_operands = match function[inst].attr() {
            Attr::Verbatim(text) => {
                split_verbatim(&function[text]).is_none_or(|(_, operands)| !operands.is_empty())
            }
            attr => attr != Attr::None || !function.inputs(inst).is_empty(),
        };
        let mut separator = if has_operands { ", " } else { " " };
        if let Some(annotation) = function.details.annotations[inst] {
            self.push(core::mem::replace(&mut separator, ", ")).push(&function[annotation]);
        }
        match function.location(inst) {
            Location::Unknown => &mut *self,
            Location::Number(number) => self.push(separator).push("debug-location !").number(number),
            Location::Text(text) => self.push(separator).push("debug-location ").push(&function[text]),
        };
        let accesses = function.memory_operands(inst);
        if !accesses.is_empty() {
            self.push(" :: ").list(accesses, Self::memory_operand);
        }
    }
}
