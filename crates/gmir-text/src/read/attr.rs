//! The operands of generic instructions that are not registers.

use super::Parser;
use super::literal;
use crate::error::Result;
use gmir_ir::{
    Attr, AttrKind, CallData, FloatPredicate, IntPredicate, Numbers, Symbol, SymbolData, SymbolKind, Text,
};

impl Parser<'_, '_> {
    pub(super) fn attr(&mut self, kind: AttrKind) -> Result<Attr> {
        Ok(match kind {
            AttrKind::Int => Attr::Int(self.function.intern_constant(&literal::integer(&mut self.cursor)?)),
            AttrKind::Float => Attr::Float(self.function.intern_constant(&literal::float(&mut self.cursor)?)),
            AttrKind::IntPredicate => {
                Attr::IntPredicate(self.predicate("intpred", IntPredicate::from_keyword)?)
            }
            AttrKind::FloatPredicate => {
                Attr::FloatPredicate(self.predicate("floatpred", FloatPredicate::from_keyword)?)
            }
            AttrKind::Imm => Attr::Imm(self.cursor.integer()?),
            AttrKind::Imms => Attr::Imms(self.immediates()?),
            AttrKind::Mask => Attr::Mask(self.mask()?),
            AttrKind::Block => Attr::Block(self.block_reference()?),
            AttrKind::Symbol => Attr::Symbol(self.symbol()?),
            AttrKind::StackSlot => Attr::StackSlot(self.stack_reference()?),
            AttrKind::JumpTable => Attr::JumpTable(self.jump_table_reference()?),
            AttrKind::Call => {
                let is_direct = self.cursor.peek() != b'(' && !self.cursor.at("tailcc");
                let callee = is_direct.then(|| self.symbol()).transpose()?;
                let call = CallData::new(callee, self.types.signature(&mut self.cursor)?);
                Attr::Call(self.function.intern_call(&call))
            }
            _ => Attr::Operand(self.unread_operand()?),
        })
    }

    /// Takes one operand as text.
    pub(super) fn unread_operand(&mut self) -> Result<Text> {
        let operand = self.cursor.skip_until(b',')?;
        if operand.is_empty() {
            return Err(self.cursor.expected("an operand"));
        }
        Ok(self.function.intern_text(operand.text()))
    }

    fn predicate<T>(&mut self, kind: &str, from_keyword: fn(&str) -> Option<T>) -> Result<T> {
        if !self.cursor.eat_keyword(kind) {
            return Err(self.cursor.expected(format_args!("a predicate, such as `{kind}(ult)`")));
        }
        self.cursor.expect("(")?;
        let start = self.cursor;
        let predicate = from_keyword(self.cursor.word().text());
        let predicate =
            predicate.ok_or_else(|| start.expected(format_args!("the name of a predicate for `{kind}`")))?;
        self.cursor.expect(")")?;
        Ok(predicate)
    }

    fn immediates(&mut self) -> Result<Numbers> {
        self.scratch.numbers.clear();
        loop {
            self.scratch.numbers.push(self.cursor.integer()?);
            let mut ahead = self.cursor;
            if !ahead.eat(",") || !matches!(ahead.peek(), b'0'..=b'9' | b'-') {
                return Ok(self.function.intern_numbers(&self.scratch.numbers));
            }
            self.cursor = ahead;
        }
    }

    fn mask(&mut self) -> Result<Numbers> {
        self.cursor.expect("shufflemask")?;
        self.cursor.expect("(")?;
        self.scratch.numbers.clear();
        while self.scratch.numbers.is_empty() || self.cursor.eat(",") {
            let is_undefined = self.cursor.eat_keyword("undef") || self.cursor.eat_keyword("poison");
            self.scratch.numbers.push(if is_undefined { -1 } else { self.cursor.integer::<i32>()?.max(-1) });
        }
        self.cursor.expect(")")?;
        Ok(self.function.intern_numbers(&self.scratch.numbers))
    }

    /// Reads `@name`, `@7`, `&name` or `@"any name"`, with any flags before it and any offset after.
    fn symbol(&mut self) -> Result<Symbol> {
        let mut target_flags = None;
        if self.cursor.eat_keyword("target-flags") {
            self.cursor.expect("(")?;
            target_flags = Some(self.function.intern_text(self.cursor.skip_until(b')')?.text()));
            self.cursor.expect(")")?;
        }
        let start = self.cursor;
        let written =
            if matches!(start.peek(), b'@' | b'&') { self.cursor.name()?.skip(1).text() } else { "" };
        let kind = match written.bytes().all(|byte| byte.is_ascii_digit()) {
            _ if written.is_empty() => return Err(start.expected("a symbol, such as `@name`")),
            _ if start.peek() == b'&' => SymbolKind::External,
            true => SymbolKind::Numbered,
            false => SymbolKind::Global,
        };
        let name = match written.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')) {
            None => self.function.intern_text(written),
            Some(quoted) => {
                let not_text = |_| self.cursor.since(start.position()).error("a symbol's name must be UTF-8");
                self.function.intern_text(&String::from_utf8(gmir_llvm::unescape(quoted)).map_err(not_text)?)
            }
        };
        let mut symbol = SymbolData::new(name, kind);
        if kind != SymbolKind::External {
            self.types.module.describe(&self.function[name], &mut symbol);
        }
        (symbol.offset, symbol.target_flags) = (self.offset()?, target_flags);
        Ok(self.function.intern_symbol(&symbol))
    }

    /// Reads `+ 8` or `- 8`, if one comes next.
    pub(super) fn offset(&mut self) -> Result<i64> {
        let (start, sign) = match self.cursor.peek() {
            b'+' => (self.cursor.position(), 1),
            b'-' => (self.cursor.position(), -1),
            _ => return Ok(0),
        };
        self.cursor.advance(1);
        let offset = sign * i128::from(self.cursor.integer::<u64>()?);
        offset.try_into().map_err(|_| self.cursor.since(start).error("an offset must fit in 64 bits"))
    }
}
