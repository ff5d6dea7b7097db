//! Memory operands, such as `(volatile load (s32) from %ir.p + 4, align 2, !tbaa !7)`.

use super::Parser;
use crate::error::Result;
use gmir_ir::{FileDetails, Llt, MemFlags, MemOperand};

impl Parser<'_, '_> {
    /// Reads what follows `::` into the scratch list.
    pub(super) fn memory_operands(&mut self) -> Result<()> {
        self.scratch.accesses.clear();
        while self.scratch.accesses.is_empty() || self.cursor.eat(",") {
            self.cursor.expect("(")?;
            let mut access = self.access()?;
            if ["from", "into", "on"].into_iter().any(|keyword| self.cursor.eat_keyword(keyword)) {
                self.address(&mut access)?;
            }
            self.access_details(&mut access)?;
            self.cursor.expect(")")?;
            self.scratch.accesses.push(access);
        }
        Ok(())
    }

    /// Reads up to and including the size.
    fn access(&mut self) -> Result<MemOperand> {
        let mut flags = MemFlags::empty();
        self.scratch.text.clear();
        loop {
            if let Some(flag) = self.cursor.eat_any(&gmir_ir::ACCESS_KEYWORDS) {
                flags |= flag;
            } else if self.cursor.peek() == b'"' {
                let text = &mut self.scratch.text;
                text.extend([if text.is_empty() { "" } else { " " }, self.cursor.name()?.text()]);
            } else {
                break;
            }
        }
        flags.set(MemFlags::LOAD, self.cursor.eat_keyword("load"));
        flags.set(MemFlags::STORE, self.cursor.eat_keyword("store"));
        if !flags.intersects(MemFlags::LOAD | MemFlags::STORE) {
            return Err(self.cursor.expected("`load` or `store`"));
        }

        let mut sync_scope = None;
        let start = self.cursor.position();
        if self.cursor.eat_keyword("syncscope") {
            self.cursor.expect("(")?;
            self.cursor.skip_until(b')')?;
            self.cursor.expect(")")?;
            sync_scope = Some(self.function.intern_text(self.cursor.since(start).text()));
        }
        let orderings = [(); 2].map(|()| self.cursor.eat_any(&gmir_ir::ORDERING_KEYWORDS));

        let mut access = MemOperand::new(flags, self.access_type()?);
        [access.ordering, access.failure_ordering] = orderings;
        (access.sync_scope, access.target_flags) = (sync_scope, self.intern_scratch_text());
        Ok(access)
    }

    /// A size that no type has counts as unknown. LLVM gives one to the copy of a large argument.
    fn access_type(&mut self) -> Result<Llt> {
        if self.cursor.eat_keyword("unknown-size") {
            return Ok(Llt::INVALID);
        } else if self.cursor.peek().is_ascii_digit() {
            return Ok(Llt::scalar(self.cursor.number()?.saturating_mul(8)));
        } else if !self.cursor.eat("(") {
            return Err(self.cursor.expected("the type in memory, such as `(s32)`"));
        }
        let ty = if self.cursor.eat("s") {
            Llt::scalar(self.cursor.number()?)
        } else {
            self.types.read(&mut self.cursor)?
        };
        self.cursor.expect(")")?;
        Ok(ty)
    }

    fn address(&mut self, access: &mut MemOperand) -> Result<()> {
        let start = self.cursor.position();
        if !self.cursor.eat_keyword("unknown-address") {
            _ = self.cursor.eat_keyword("call-entry") || self.cursor.eat_keyword("custom");
            match self.cursor.peek() {
                b'%' if self.cursor.at_stack_reference() => _ = self.stack_reference()?,
                b'%' | b'@' | b'&' | b'`' | b'"' | b'a'..=b'z' => _ = self.cursor.name()?,
                _ => return Err(self.cursor.expected("what is accessed, such as `%ir.p`")),
            }
            access.base = Some(self.function.intern_text(self.cursor.since(start).text()));
        }
        access.offset = self.offset()?;
        Ok(())
    }

    fn access_details(&mut self, access: &mut MemOperand) -> Result<()> {
        let (mut align, mut base_align) = (None, None);
        self.scratch.text.clear();
        while self.cursor.eat(",") {
            if self.cursor.eat_keyword("align") {
                align = Some(self.alignment()?);
            } else if self.cursor.eat_keyword("basealign") {
                base_align = Some(self.alignment()?);
            } else if self.cursor.eat_keyword("addrspace") {
                access.address_space = self.cursor.number()?;
            } else if self.cursor.eat_keyword("region") {
                access.region = Some(self.cursor.integer()?);
            } else if self.cursor.eat_keyword("trap") {
                access.trap = Some(self.cursor.integer()?);
            } else if self.cursor.eat_keyword("!range") {
                access.range = Some(self.unread_operand()?);
            } else if self.cursor.peek() == b'!' {
                let (kind, node) = (self.cursor.name()?, self.cursor.skip_until(b',')?);
                if node.is_empty() {
                    return Err(self.cursor.expected("a metadata node, such as `!7`"));
                }
                let text = &mut self.scratch.text;
                text.extend([if text.is_empty() { "" } else { ", " }, kind.text(), " ", node.text()]);
            } else {
                return Err(self
                    .cursor
                    .expected("`align`, `basealign`, `addrspace`, `region`, `trap` or metadata"));
            }
        }
        access.base_align = base_align.or(align).unwrap_or(access.base_align);
        access.alias_metadata = self.intern_scratch_text();
        if let Some(metadata) = access.alias_metadata {
            FileDetails::of_mut(self.function).type_classes[metadata] =
                self.types.module.type_class(&self.function[metadata]);
        }
        Ok(())
    }

    fn alignment(&mut self) -> Result<u64> {
        let start = self.cursor;
        let bytes: u64 = self.cursor.integer()?;
        if bytes.is_power_of_two() { Ok(bytes) } else { Err(start.expected("a power of two")) }
    }
}
