//! Attributes as text.

use super::Printer;
use crate::{Attr, EntityRef, Int, StackSlotKind, Symbol, SymbolKind};

impl Printer<'_> {
    pub(super) fn attr(&mut self, attr: Attr) {
        let function = self.function;
        match attr {
            Attr::None | Attr::Incoming => {}
            Attr::Int(value) => self.int(&function[value]),
            Attr::Float(bits) => self.float(&function[bits]),
            Attr::IntPredicate(predicate) => _ = self.push("intpred(").push(predicate.keyword()).push(")"),
            Attr::FloatPredicate(predicate) => {
                _ = self.push("floatpred(").push(predicate.keyword()).push(")")
            }
            Attr::Imm(imm) => _ = self.number(imm),
            Attr::Imms(imms) => self.list(&function[imms], |printer, &imm| _ = printer.number(imm)),
            Attr::Mask(mask) => {
                self.push("shufflemask(").list(&function[mask], |printer, &lane| {
                    if lane < 0 {
                        printer.push("undef")
                    } else {
                        printer.number(lane)
                    };
                });
                self.push(")");
            }
            Attr::Block(block) => self.block_name(block),
            Attr::Symbol(symbol) => self.symbol(symbol),
            Attr::StackSlot(slot) => {
                let data = &function[slot];
                self.push(if data.kind == StackSlotKind::Local { "%stack." } else { "%fixed-stack." });
                self.number(data.number);
                // The name is optional, and cannot be quoted here.
                if let Some(name) = data.name.filter(|&name| function[name].bytes().all(is_name_byte)) {
                    self.push(".").push(&function[name]);
                }
            }
            Attr::JumpTable(table) => _ = self.push("%jump-table.").number(table.index()),
            Attr::Call(call) => {
                if let Some(callee) = function[call].callee {
                    self.symbol(callee);
                    self.push(" ");
                }
                self.format(format_args!("{}", function[call].signature));
            }
            Attr::Operand(text) | Attr::Verbatim(text) => _ = self.push(&function[text]),
        }
    }

    fn int(&mut self, value: &Int) {
        self.push("i").number(value.width()).push(" ");
        match value.to_i64() {
            _ if value.width() == 1 => self.push(if value.is_zero() { "false" } else { "true" }),
            Some(small) => self.number(small),
            None => self.format(format_args!("{value}")),
        };
    }

    fn symbol(&mut self, symbol: Symbol) {
        let function = self.function;
        let data = &function[symbol];
        if let Some(flags) = data.target_flags {
            self.push("target-flags(").push(&function[flags]).push(") ");
        }
        self.push(if data.kind == SymbolKind::External { "&" } else { "@" });
        let name = &function[data.name];
        let is_plain =
            name.bytes().all(is_name_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
        if is_plain || data.kind == SymbolKind::Numbered {
            self.push(name);
        } else {
            self.quoted(name);
        }
        self.offset(data.offset);
    }

    fn quoted(&mut self, name: &str) {
        self.push("\"");
        for byte in name.bytes() {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => self.out.push(char::from(byte)),
                _ => _ = self.format(format_args!("\\{byte:02X}")),
            }
        }
        self.push("\"");
    }

    pub(super) fn offset(&mut self, offset: i64) {
        if offset != 0 {
            self.push(if offset < 0 { " - " } else { " + " }).number(offset.unsigned_abs());
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}
