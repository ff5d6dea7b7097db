//! The keys that the body refers to or that refer to it: registers, stack objects, jump tables and call sites.

use super::blocks::check_number;
use super::cursor::Cursor;
use super::{Parser, empty, literal};
use crate::error::Result;
use crate::keys::Key;
use crate::origin::Site;
use crate::span::Span;
use crate::yaml::{self, Entry, Node};
use gmir_ir::{Block, FileDetails, Inst, JumpTable, StackSlot, StackSlotKind};
use gmir_llvm::quirks;
use hashbrown::HashMap;

#[derive(Default)]
pub(super) struct Tables {
    /// By whether the object is fixed, and its number.
    stack_slots: HashMap<(bool, u32), StackSlot>,
    jump_tables: HashMap<u32, JumpTable>,
}

impl Tables {
    pub(super) fn reset(&mut self) {
        empty(&mut self.stack_slots);
        empty(&mut self.jump_tables);
    }
}

impl Cursor<'_> {
    pub(super) fn at_stack_reference(&self) -> bool {
        self.at("%stack.") || self.at("%fixed-stack.")
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn read_tables(&mut self) -> Result<()> {
        if let Some(entry) = self.origin.keys.get(Key::Registers) {
            register_entries(entry)?.into_iter().try_for_each(|entry| self.declare_register(entry))?;
        }
        self.origin.fixed_stack = self.read_stack(Key::FixedStack)?;
        self.read_variadic_arguments()?;
        self.origin.stack = self.read_stack(Key::Stack)?;
        self.origin.constants = self.read_constant_pool()?;
        if let Some(tables) = self.origin.keys.value(Key::JumpTable)? {
            FileDetails::of_mut(self.function).jump_table_kind =
                Some(self.function.intern_text(tables.require("kind")?.scalar()?));
            for entry in tables.get("entries")?.map_or(Ok(&[][..]), Node::items)? {
                self.declare_jump_table(entry)?;
            }
        }
        Ok(())
    }

    fn declare_register(&mut self, entry: Node<'a>) -> Result<()> {
        let (number, class) = (entry.require("id")?.number()?, entry.require("class")?);
        let has_hint = entry.get("preferred-register")?.is_some_and(|hint| !hint.is(""));
        if has_hint || !class.is("_") {
            let name = class.scalar()?;
            if name.is_empty() || !name.bytes().all(super::cursor::is_word_byte) {
                return Err(class.span.error("expected `_`, a register class or a register bank"));
            }
            let reg = self.numbered_register(number);
            self.declare_class(reg, name, class.span)?;
            self.origin.registers.push(entry);
        }
        Ok(())
    }

    fn read_stack(&mut self, key: Key) -> Result<Vec<Node<'a>>> {
        let (entries, is_fixed) = (self.origin.keys.items(key)?, key == Key::FixedStack);
        for entry in &entries {
            let id = entry.require("id")?;
            let number = check_number(id.number()?, id.span)?;
            let size = entry.get("size")?.map_or(Ok(0), Node::number)?;
            let align = entry.get("alignment")?.map_or(Ok(1), Node::number::<u64>)?.max(1);
            if !align.is_power_of_two() {
                return Err(entry.require("alignment")?.span.error("expected a power of two"));
            }
            let offset = entry.get("offset")?.map_or(Ok(0), Node::number)?;
            let name = entry.get("name")?.map(Node::scalar).transpose()?.filter(|name| !name.is_empty());
            let name = name.map(|name| self.function.intern_text(name));

            let kind = if is_fixed { StackSlotKind::Fixed(offset) } else { StackSlotKind::Local };
            let slot = self.function.new_stack_slot(size, align, kind);
            FileDetails::label_stack_slot(self.function, slot, number, name);
            if self.scratch.tables.stack_slots.insert((is_fixed, number), slot).is_some() {
                return Err(id.span.error("there is already a stack object of this number"));
            }
        }
        Ok(entries)
    }

    fn read_variadic_arguments(&mut self) -> Result<()> {
        let mut entries = self.origin.keys.entries.iter().map(|&(_, entry)| entry);
        let is_wanted = !self.origin.fixed_stack.is_empty();
        let info = entries.find(|entry| is_wanted && entry.key.text() == "machineFunctionInfo");
        // What other targets keep here is not parsed.
        if let Some(info) = info.filter(|info| info.value.text().contains("varArgsFrameIndex"))
            && let Some(index) = info.parse()?.get("varArgsFrameIndex")?
        {
            let slot = gmir_llvm::intrinsic::first_variadic_argument(self.function, index.number()?);
            FileDetails::of_mut(self.function).first_variadic_argument = slot;
        }
        Ok(())
    }

    /// Only a plain integer or float is understood. Any other value is kept as text.
    fn read_constant_pool(&mut self) -> Result<Vec<Node<'a>>> {
        let entries = self.origin.keys.items(Key::Constants)?;
        for entry in &entries {
            let id = entry.require("id")?;
            let bits = entry.get("value")?.and_then(|value| {
                let mut cursor = Cursor::new(value.span);
                _ = cursor.eat("'") || cursor.eat("\"");
                literal::integer(&mut { cursor }).or_else(|_| literal::float(&mut cursor)).ok()
            });
            let value = bits.map(|bits| self.function.intern_constant(&bits));
            FileDetails::declare_pool_entry(self.function, check_number(id.number()?, id.span)?, value);
        }
        Ok(entries)
    }

    /// Reads `%stack.0`, `%stack.0.name` or `%fixed-stack.0`.
    pub(super) fn stack_reference(&mut self) -> Result<StackSlot> {
        let start = self.cursor;
        let is_fixed = self.cursor.eat("%fixed-stack.");
        if !is_fixed && !self.cursor.eat("%stack.") {
            return Err(start.expected("a stack object, such as `%stack.0`"));
        }
        let number = self.cursor.number()?;
        if self.cursor.peek() == b'.' {
            self.cursor.name()?;
        }
        self.scratch.tables.stack_slots.get(&(is_fixed, number)).copied().ok_or_else(|| {
            let key = if is_fixed { Key::FixedStack } else { Key::Stack };
            start.token().error(format_args!("`{}:` lists no object {number}", key.name()))
        })
    }

    fn declare_jump_table(&mut self, entry: &Node<'a>) -> Result<()> {
        let id = entry.require("id")?;
        let in_body = self.cursor;
        let targets = entry.get("blocks")?.map_or(Ok(&[][..]), Node::items)?.iter().map(|target| {
            self.cursor = Cursor::new(target.span);
            _ = self.cursor.eat("'") || self.cursor.eat("\"");
            self.block_reference()
        });
        let targets: Vec<Block> = targets.collect::<Result<_>>()?;
        self.cursor = in_body;
        match self.scratch.tables.jump_tables.insert(id.number()?, self.function.new_jump_table(&targets)) {
            Some(_) => Err(id.span.error("there is already a jump table of this number")),
            None => Ok(()),
        }
    }

    /// Reads `%jump-table.0`.
    pub(super) fn jump_table_reference(&mut self) -> Result<JumpTable> {
        let start = self.cursor;
        if !self.cursor.eat("%jump-table.") {
            return Err(start.expected("a jump table, such as `%jump-table.0`"));
        }
        let number = self.cursor.number()?;
        let table = self.scratch.tables.jump_tables.get(&number).copied();
        table.ok_or_else(|| start.token().error(format_args!("`jumpTable:` lists no table {number}")))
    }

    /// Ties the keys that point into the body to it, now that it has been read, and notes what it holds.
    pub(super) fn read_sites(&mut self) -> Result<()> {
        FileDetails::of_mut(self.function).has_x87_floats = gmir_llvm::x87::is_used(self.function);
        let calls = quirks::renamed_calls(self.function, quirks::RoutineName::External);
        quirks::rename_calls(self.function, &calls);

        let foreign = self.origin.keys.entries.iter().filter(|(key, _)| key.is_none());
        let named: Vec<Block> =
            foreign.flat_map(|(_, entry)| self.blocks_named_in(entry.value.text())).collect();
        named.into_iter().for_each(|block| self.pin(block));

        let mut layout: Vec<Vec<Inst>> = Vec::new();
        for key in [Key::CallSites, Key::CalledGlobals] {
            for entry in self.origin.keys.items(key)? {
                if layout.is_empty() {
                    layout.extend(self.function.blocks().map(|block| self.function.insts(block).collect()));
                }
                let block: usize = entry.require("bb")?.number()?;
                let offset: usize = entry.require("offset")?.number()?;
                let inst = layout.get(block).and_then(|insts| insts.get(offset).copied());
                let inst = inst.filter(|&inst| !gmir_ir::print::is_implicit_branch(self.function, inst));
                let inst =
                    inst.ok_or_else(|| entry.span.error("the body has no instruction at this position"))?;
                self.origin.sites.push(Site { key, inst, entry });
            }
        }
        Ok(())
    }
}

/// The entries of `registers:`, less most of those that say nothing.
///
/// Those make up a third of a file from LLVM, so the YAML parser gets only the runs of lines between them.
fn register_entries(entry: Entry<'_>) -> Result<Vec<Node<'_>>> {
    let mut lines = entry.value.lines();
    let Some(header) = lines.next().filter(|&header| yaml::is_filler(header)) else {
        return entry.parse()?.into_items();
    };
    let (mut entries, mut run_start) = (Vec::new(), header.end);
    for line in
        lines.filter(|&line| is_blank_register(line)).chain([entry.value.skip(entry.value.range().len())])
    {
        if run_start < line.start {
            entries.extend(Node::parse(Span::new(line.source, run_start..line.start))?.into_items()?);
        }
        run_start = line.end;
    }
    Ok(entries)
}

fn is_blank_register(line: Span<'_>) -> bool {
    let number = line.bytes().strip_prefix(b"  - { id: ");
    let number =
        number.and_then(|rest| rest.strip_suffix(b", class: _, preferred-register: '', flags: [  ] }\n"));
    number.is_some_and(|number| number.iter().all(u8::is_ascii_digit))
}
