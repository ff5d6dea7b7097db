//! Blocks: their labels, their live-in registers, and the references to them.

use super::cursor::Cursor;
use super::{Parser, empty};
use crate::error::Result;
use crate::span::Span;
use gmir_ir::{Block, EntityRef, Text};
use hashbrown::HashMap;

/// The highest number of a block or a stack object. It leaves passes room to add more.
const MAX_NUMBER: u32 = 1 << 30;

/// A block with one of these in its label is reached by something other than a branch.
const PINNING_ATTRIBUTES: [&str; 5] =
    ["address-taken", "landing-pad", "inlineasm-br-indirect-target", "ehfunclet-entry", "ehscope-entry"];

#[derive(Default)]
pub(super) struct Blocks {
    by_number: HashMap<u32, Block>,
    /// For each block, its position in the latest list of successors that named it.
    pub(super) edge_positions: Vec<usize>,
}

impl Blocks {
    pub(super) fn reset(&mut self) {
        empty(&mut self.by_number);
        self.edge_positions.clear();
    }
}

pub(super) fn check_number(number: u32, at: Span<'_>) -> Result<u32> {
    if number <= MAX_NUMBER {
        Ok(number)
    } else {
        Err(at.error(format_args!("the highest number is {MAX_NUMBER}")))
    }
}

impl Parser<'_, '_> {
    pub(super) fn read_blocks(&mut self) -> Result<()> {
        if !self.cursor.next_line() {
            return Err(self.origin.error_at(None, "the function's body is empty"));
        }
        let mut current = Some(if self.cursor.at("bb.") {
            self.label()?
        } else {
            let entry = self.block(0, self.cursor.position());
            self.function.place_block(entry, None);
            entry
        });
        while let Some(block) = current {
            let lists_successors = self.block_lists(block)?;
            while self.cursor.next_line() && !self.cursor.at("bb.") {
                self.instruction(block)?;
            }
            current = self.cursor.at("bb.").then(|| self.label()).transpose()?;
            self.close_block(block, current, lists_successors)?;
        }
        match (0..self.function.block_capacity())
            .map(Block::new)
            .find(|&block| !self.function.has_block(block))
        {
            Some(missing) => {
                let mention = Span::new(
                    self.origin.source,
                    self.origin.block_starts[missing.index()]..self.origin.source.len(),
                );
                let number = self.function.label(missing).number;
                Err(Cursor::new(mention).token().error(format_args!("there is no block bb.{number}")))
            }
            None => Ok(()),
        }
    }

    /// The block of this number, which is made at its first mention and laid out at its label.
    fn block(&mut self, number: u32, mention: usize) -> Block {
        *self.scratch.blocks.by_number.entry(number).or_insert_with(|| {
            let block = self.function.new_block();
            let mut label = *self.function.label(block);
            label.number = number;
            self.function.set_label(block, label);
            self.origin.block_starts.push(mention);
            self.scratch.blocks.edge_positions.push(0);
            block
        })
    }

    /// Reads `prefix` and a number.
    fn numbered_block(&mut self, prefix: &str) -> Result<Block> {
        let start = self.cursor.position();
        if !self.cursor.eat(prefix) {
            return Err(self.cursor.expected(format_args!("a block, such as `{prefix}1`")));
        }
        let number = check_number(self.cursor.number()?, self.cursor.since(start))?;
        Ok(self.block(number, start))
    }

    /// Reads `%bb.7` or `%bb.7.name`.
    pub(super) fn block_reference(&mut self) -> Result<Block> {
        let block = self.numbered_block("%bb.")?;
        if self.cursor.peek() == b'.' {
            self.cursor.name()?;
        }
        Ok(block)
    }

    /// The blocks met so far that `text`, which is kept unread, refers to.
    pub(super) fn blocks_named_in(&self, text: &str) -> impl Iterator<Item = Block> {
        memchr::memchr_iter(b'%', text.as_bytes()).filter_map(|sigil| {
            let rest = text[sigil..].strip_prefix("%bb.")?;
            let number: u32 = rest[..rest.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()?;
            self.scratch.blocks.by_number.get(&number).copied()
        })
    }

    /// Keeps passes from removing `block`.
    pub(super) fn pin(&mut self, block: Block) {
        let mut label = *self.function.label(block);
        label.is_pinned = true;
        self.function.set_label(block, label);
    }

    /// Reads a line such as `bb.7.name (align 16):`.
    fn label(&mut self) -> Result<Block> {
        let start = self.cursor.position();
        let block = self.numbered_block("bb.")?;
        if self.function.has_block(block) {
            return Err(self.cursor.since(start).error("there is already a block of this number"));
        }
        self.origin.block_starts[block.index()] = start;
        self.function.place_block(block, self.function.last_block());

        let name = if self.cursor.peek() == b'.' { self.cursor.name()?.text() } else { "" };
        let attributes = if self.cursor.peek() == b'(' { self.cursor.skip_until(b':')?.text() } else { "" };
        self.cursor.expect(":")?;
        self.cursor.end_line()?;

        let without_cold = attributes.strip_suffix("(cold)").map(str::trim_end);
        let attributes = without_cold.unwrap_or(attributes);
        self.scratch.text.clear();
        self.scratch.text.extend([name, if attributes.is_empty() { "" } else { " " }, attributes]);
        let mut label = *self.function.label(block);
        (label.suffix, label.is_cold) = (self.intern_scratch_text(), without_cold.is_some());
        label.is_pinned |=
            attributes.contains('-') && PINNING_ATTRIBUTES.iter().any(|word| attributes.contains(word));
        self.function.set_label(block, label);
        Ok(block)
    }

    /// Reads the `successors:` and `liveins:` lines, and tells whether there was one of the former.
    fn block_lists(&mut self, block: Block) -> Result<bool> {
        let mut lists_successors = false;
        self.scratch.text.clear();
        self.scratch.probabilities.clear();
        while self.cursor.next_line() {
            let read_item = if self.cursor.eat_keyword("successors") {
                lists_successors = true;
                Self::successor
            } else if self.cursor.eat_keyword("liveins") {
                Self::live_in
            } else {
                break;
            };
            self.cursor.expect(":")?;
            let mut has_more = !self.cursor.at_end_of_line();
            while has_more {
                read_item(self, block)?;
                has_more = self.cursor.eat(",");
            }
            self.cursor.end_line()?;
        }
        self.function.set_probabilities(block, &self.scratch.probabilities);
        let mut label = *self.function.label(block);
        label.live_ins = self.intern_scratch_text();
        self.function.set_label(block, label);
        Ok(lists_successors)
    }

    /// Reads `$x0`, or `$q0:0x3` with a mask of lanes.
    fn live_in(&mut self, _: Block) -> Result<()> {
        if self.cursor.peek() != b'$' {
            return Err(self.cursor.expected("a physical register, such as `$x0`"));
        }
        let text = &mut self.scratch.text;
        text.extend([if text.is_empty() { "" } else { ", " }, self.cursor.word().text()]);
        if self.cursor.eat(":") {
            text.extend([":", self.cursor.word().text()]);
        }
        Ok(())
    }

    /// The text that has been gathered in the scratch buffer, unless there is none.
    pub(super) fn intern_scratch_text(&mut self) -> Option<Text> {
        (!self.scratch.text.is_empty()).then(|| self.function.intern_text(&self.scratch.text))
    }
}
