//! Instructions that are kept as text, with a hole for each virtual register.

use super::Parser;
use super::instruction::Head;
use crate::error::{Error, Result};
use crate::span::Span;
use gmir_ir::opcodes::{COPY, TARGET, TARGET_BRANCH};
use gmir_ir::{
    Attr, AttrKind, Block, EntityRef, Flags, Opcode, Properties, VERBATIM_INPUT, VERBATIM_RESULT,
    split_verbatim,
};
use gmir_llvm::names;
pub(super) use gmir_llvm::names::never_falls_through;

fn is_opcode(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.bytes().any(|byte| byte.is_ascii_uppercase())
}

impl<'a> Parser<'a, '_> {
    /// Reads up to the end of the operands. The text has even spacing, and no types on its inputs.
    pub(super) fn verbatim_instruction(&mut self, block: Block) -> Result<Head> {
        self.scratch.text.clear();
        let name = self.results_and_opcode()?;
        let known = self.opcode_named(name.text());
        if known.is_some_and(|info| info.attr != AttrKind::Verbatim && info.opcode != COPY) {
            return Err(name.error("a generic instruction defines only virtual registers"));
        } else if known.is_none() && self.is_misspelt(name.text()) {
            return Err(self.unknown_opcode(name));
        }

        let mut separator = " ";
        let mut has_more = !self.cursor.at_tail();
        while has_more {
            self.scratch.text.push_str(std::mem::replace(&mut separator, ", "));
            self.verbatim_operand(false)?;
            has_more = self.cursor.has_another_operand()?;
        }
        let opcode = match known {
            Some(info) if info.opcode != COPY => info.opcode,
            _ if let Some(opcode) = gmir_llvm::instruction::opcode_for(name.text()) => opcode,
            _ if !self.scratch.named_blocks.is_empty() => TARGET_BRANCH,
            // A return may follow a conditional branch.
            _ if self.ends_in_branch(block) && never_falls_through(&self.scratch.text) => TARGET_BRANCH,
            _ => TARGET,
        };
        Ok((opcode, Flags::empty(), Attr::Verbatim(self.function.intern_text(&self.scratch.text))))
    }

    fn ends_in_branch(&self, block: Block) -> bool {
        let last = self.function.last_inst(block);
        last.is_some_and(|last| self.function.info(last).has(Properties::TERMINATOR))
    }

    fn results_and_opcode(&mut self) -> Result<Span<'a>> {
        let first = { self.cursor }.word().text();
        let has_results = matches!(self.cursor.peek(), b'%' | b'$')
            || ["dead", "undef", "renamable", "early-clobber", "internal"].contains(&first);
        if has_results {
            self.verbatim_operand(true)?;
            while self.cursor.eat(",") {
                self.scratch.text.push_str(", ");
                self.verbatim_operand(true)?;
            }
            self.cursor.expect("=")?;
            self.scratch.text.push_str(" = ");
        }
        loop {
            let start = self.cursor;
            let word = self.cursor.word();
            self.scratch.text.push_str(word.text());
            if is_opcode(word.text()) {
                return Ok(word);
            } else if Flags::from_keyword(word.text()).is_none() {
                return Err(start.expected("an opcode"));
            }
            self.scratch.text.push(' ');
        }
    }

    fn verbatim_operand(&mut self, is_left_of_equals: bool) -> Result<()> {
        let (start, mut depth) = (self.cursor.position(), 0usize);
        let (mut is_result, mut is_undefined) = (is_left_of_equals, false);
        let mut is_complete = false;
        while !self.cursor.at_end_of_line() {
            match self.cursor.peek() {
                b',' | b'=' if depth == 0 => break,
                b':' if depth == 0 && self.cursor.at("::") => break,
                _ if is_complete && is_left_of_equals => break,
                b'(' | b'{' => depth += 1,
                b')' | b'}' if depth == 0 => return Err(self.cursor.expected("an operand")),
                b')' | b'}' => depth -= 1,
                _ => {}
            }
            if self.cursor.position() != start && !self.cursor.is_joined() {
                self.scratch.text.push(' ');
            }
            is_complete = matches!(self.cursor.peek(), b'%' | b'$');
            if self.cursor.at_register() {
                self.verbatim_register(is_result, is_undefined)?;
                // Anything else would run into the register's name, or be read as its type.
                if !self.cursor.at("(tied-def") {
                    break;
                }
            } else {
                let token = self.verbatim_token()?;
                is_result |= matches!(token, "def" | "implicit-def");
                is_undefined |= token == "undef";
            }
        }
        match depth {
            0 if self.cursor.position() == start => Err(self.cursor.expected("an operand")),
            0 => Ok(()),
            _ => Err(self.cursor.expected("a closing bracket")),
        }
    }

    fn verbatim_register(&mut self, is_result: bool, is_undefined: bool) -> Result<()> {
        if is_result {
            self.scratch.text.push(VERBATIM_RESULT);
            return self.result();
        }
        let start = self.cursor.position();
        let reg = self.register_name()?;
        let sub_register = if self.cursor.peek() == b'.' { self.cursor.word().text() } else { "" };
        self.register_details(reg)?;
        if is_undefined && self.function.def(reg).is_none() {
            // Its value is not read, so it needs no definition and is no input.
            self.scratch.text.push_str(self.cursor.since(start).text());
        } else {
            self.scratch.inputs.push(reg);
            self.scratch.text.push(VERBATIM_INPUT);
            self.scratch.text.push_str(sub_register);
        }
        Ok(())
    }

    /// Copies one token. One that refers to a part of the function is checked.
    fn verbatim_token(&mut self) -> Result<&'a str> {
        let start = self.cursor.position();
        if self.cursor.peek() != b'%' {
            self.cursor.skip_token()?;
        } else if self.cursor.at("%bb.") {
            let block = self.block_reference()?;
            self.scratch.named_blocks.push(block);
            self.pin(block);
        } else if self.cursor.at("%jump-table.") {
            let table = self.jump_table_reference()?;
            self.scratch.text.push_str(&format!("%jump-table.{}", table.index()));
            return Ok("");
        } else if self.cursor.at_stack_reference() {
            self.stack_reference()?;
        } else {
            self.cursor.skip_token()?;
        }
        let token = self.cursor.since(start).text();
        self.scratch.text.push_str(token);
        Ok(token)
    }

    /// Targets have generic opcodes of their own, but nearly all of them appear only with the legalizer.
    fn is_misspelt(&self, name: &str) -> bool {
        let may_be_a_targets = self.function.signature().is_none()
            && (self.function.is_legalized() || names::is_early_target_opcode(name));
        name.starts_with("G_") && !may_be_a_targets
    }

    /// Finds what [`is_misspelt`](Self::is_misspelt) let pass before the function proved to be in gmir's own form.
    pub(super) fn refuse_targets_generic_opcodes(&self) -> Result<()> {
        let function = &*self.function;
        for inst in function.all_insts() {
            if let (TARGET | TARGET_BRANCH, Attr::Verbatim(text)) =
                (function.opcode(inst), function[inst].attr())
                && let Some((name, _)) =
                    split_verbatim(&function[text]).filter(|split| self.is_misspelt(split.0))
            {
                return Err(self
                    .origin
                    .error_at(Some(inst), format_args!("there is no opcode `{name:.60}`")));
            }
        }
        Ok(())
    }

    #[cold]
    fn unknown_opcode(&self, name: Span<'_>) -> Error {
        const MAX_TYPOS: usize = 2;
        let error = name.error(format_args!("there is no opcode `{:.60}`", name.text()));
        let known = Opcode::built_in().chain(self.function.custom_opcodes()).map(|info| info.name);
        let similar = known.filter(|known| known.len().abs_diff(name.text().len()) <= MAX_TYPOS);
        let nearest = similar.map(|known| (strsim::osa_distance(known, name.text()), known)).min();
        match nearest.filter(|&(typos, _)| typos <= MAX_TYPOS) {
            Some((_, known)) => error.with_help(format!("did you mean `{known}`?")),
            None => error,
        }
    }
}
