//! One line of a block: results, flags, opcode, operands, and what trails them.

use super::Parser;
use super::cursor::Cursor;
use crate::error::Result;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, AttrKind, Block, FileDetails, Flags, InsertPoint, Inst, Location, Opcode, OpcodeInfo};

/// What may stand between an instruction's operands and its location.
const ANNOTATIONS: [&str; 8] = [
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
];

/// An instruction, but for its registers and blocks, which are in the scratch lists.
pub(super) type Head = (Opcode, Flags, Attr);

impl Cursor<'_> {
    /// Whether the operands are over.
    #[inline]
    pub(super) fn at_tail(&self) -> bool {
        match self.peek() {
            b'a'..=b'z' => ANNOTATIONS.iter().chain(&["debug-location"]).any(|keyword| self.at(keyword)),
            b':' => self.at("::"),
            _ => self.at_end_of_line(),
        }
    }

    /// Whether another operand follows, in which case it takes the comma.
    #[inline]
    pub(super) fn has_another_operand(&mut self) -> Result<bool> {
        if !self.eat(",") {
            return if self.at_end_of_line() || self.at("::") {
                Ok(false)
            } else {
                Err(self.expected("`,`"))
            };
        }
        if self.at_end_of_line() { Err(self.expected("an operand")) } else { Ok(!self.at_tail()) }
    }

    /// Takes what a register allocator has noted on a register, which means nothing for a generic instruction.
    #[inline]
    fn skip_liveness(&mut self) {
        _ = self.peek() != b'%' && (self.eat_keyword("killed") || self.eat_keyword("dead"));
    }
}

impl Parser<'_, '_> {
    pub(super) fn instruction(&mut self, block: Block) -> Result<()> {
        let start = self.cursor;
        self.clear_operands();
        let (opcode, flags, attr) = match self.generic_instruction()? {
            Some(head) => head,
            None => {
                self.cursor = start;
                self.clear_operands();
                self.verbatim_instruction(block)?
            }
        };
        let (results, inputs) = (&self.scratch.results, &self.scratch.inputs);
        let inst = self.function.insert(InsertPoint::End(block), opcode, flags, attr, results, inputs);
        self.origin.inst_starts.push(start.position());
        self.note_missing_types(inst);
        match opcode {
            G_PHI => self.function.set_incoming_blocks(inst, &self.scratch.named_blocks),
            G_ASSERT_SEXT | G_ASSERT_ZEXT => {
                _ = gmir_llvm::quirks::extend_stack_argument(self.function, inst)
            }
            _ => {}
        }
        if self.cursor.at_end_of_line() { Ok(()) } else { self.tail(inst) }
    }

    fn clear_operands(&mut self) {
        self.scratch.results.clear();
        self.scratch.inputs.clear();
        self.scratch.named_blocks.clear();
    }

    /// Gives `None` on finding that the instruction must be kept as text.
    fn generic_instruction(&mut self) -> Result<Option<Head>> {
        let mut destination = None;
        self.cursor.skip_liveness();
        if self.cursor.peek() == b'$' {
            destination = Some(self.cursor.word());
            if !self.cursor.eat("=") {
                return Ok(None);
            }
        } else if self.cursor.peek() == b'%' {
            while self.cursor.at_register() {
                self.result()?;
                if !self.cursor.eat(",") {
                    break;
                }
                self.cursor.skip_liveness();
            }
            if !self.cursor.eat("=") {
                return Ok(None);
            }
        }

        let mut flags = Flags::empty();
        let mut name = self.cursor.word().text();
        while name.starts_with(|first: char| first.is_ascii_lowercase())
            && let Some(flag) = Flags::from_keyword(name)
        {
            flags |= flag;
            name = self.cursor.word().text();
        }
        let head = match (self.opcode_named(name), destination) {
            (Some(info), _) if info.opcode == COPY => {
                self.copy(destination.map(|register| register.text()))?
            }
            (Some(info), None) if info.attr != AttrKind::Verbatim => {
                Some((info.opcode, self.operands(info)?))
            }
            _ => None,
        };
        Ok(head.map(|(opcode, attr)| (opcode, flags, attr)))
    }

    #[inline]
    pub(super) fn opcode_named(&self, name: &str) -> Option<&'static OpcodeInfo> {
        match Opcode::from_name(name) {
            // These stand for other spellings, and have none of their own.
            Some(ERASED | TARGET | TARGET_BRANCH | DEBUG | COPY_FROM_PHYSICAL | COPY_TO_PHYSICAL) => None,
            Some(CALL_FRAME_SETUP | CALL_FRAME_DESTROY) => None,
            Some(opcode) => opcode.info(),
            None if name == "PHI" => G_PHI.info(),
            None => self.function.custom_opcodes().find(|info| info.name == name),
        }
    }

    /// Gives `None` unless the copy has a virtual register on one side, and nothing but whole registers.
    fn copy(&mut self, destination: Option<&str>) -> Result<Option<(Opcode, Attr)>> {
        self.cursor.skip_liveness();
        let (opcode, physical) = match destination {
            _ if self.cursor.at_register() => {
                self.input()?;
                (if destination.is_some() { COPY_TO_PHYSICAL } else { COPY }, destination)
            }
            None if self.cursor.peek() == b'$' => (COPY_FROM_PHYSICAL, Some(self.cursor.word().text())),
            _ if self.cursor.peek() == b'$' || self.cursor.at("undef") || self.cursor.at("renamable") => {
                return Ok(None);
            }
            _ => return Err(self.cursor.expected("a register")),
        };
        if self.cursor.peek() == b'.' {
            return Ok(None);
        } else if self.cursor.has_another_operand()? {
            return if self.cursor.at("implicit") {
                Ok(None)
            } else {
                Err(self.cursor.expected("no more operands"))
            };
        }
        Ok(Some((opcode, physical.map_or(Attr::None, |name| Attr::Operand(self.function.intern_text(name))))))
    }

    /// Reads the inputs into the scratch list, and gives the attribute.
    fn operands(&mut self, info: &OpcodeInfo) -> Result<Attr> {
        let mut attr = if info.attr == AttrKind::Incoming { Attr::Incoming } else { Attr::None };
        let mut has_more = !self.cursor.at_tail();
        while has_more {
            self.cursor.skip_liveness();
            if self.cursor.at_register() {
                self.input()?;
                if attr == Attr::Incoming {
                    self.cursor.expect(",")?;
                    let block = self.block_reference()?;
                    self.scratch.named_blocks.push(block);
                }
            } else if attr.kind() != info.attr {
                attr = self.attr(info.attr)?;
            } else {
                return Err(self.cursor.expected("a virtual register"));
            }
            has_more = self.cursor.has_another_operand()?;
        }
        // Reading a missing attribute gives the error that says what it should look like.
        if attr.kind() == info.attr { Ok(attr) } else { self.attr(info.attr) }
    }

    /// Reads the annotations, the location and the memory operands.
    fn tail(&mut self, inst: Inst) -> Result<()> {
        self.scratch.text.clear();
        while !self.cursor.at_end_of_line() && !self.cursor.at("::") {
            if self.cursor.eat_keyword("debug-location") {
                let location = self.location()?;
                self.function.set_location(inst, location);
            } else {
                let text = &mut self.scratch.text;
                text.extend([if text.is_empty() { "" } else { ", " }, self.cursor.skip_until(b',')?.text()]);
            }
            if self.cursor.has_another_operand()? {
                return Err(self.cursor.expected("no more operands"));
            }
        }
        if let Some(annotation) = self.intern_scratch_text() {
            FileDetails::of_mut(self.function).annotations[inst] = Some(annotation);
        }
        if self.cursor.eat("::") {
            self.memory_operands()?;
            self.function.set_memory_operands(inst, &self.scratch.accesses);
        }
        self.cursor.end_line()
    }

    fn location(&mut self) -> Result<Location> {
        match self.cursor.rest() {
            [b'!', b'0'..=b'9', ..] => {
                self.cursor.advance(1);
                Ok(Location::Number(self.cursor.number()?))
            }
            [b'!', ..] => Ok(Location::Text(self.unread_operand()?)),
            _ => Err(self.cursor.expected("a metadata node, such as `!7`")),
        }
    }
}
