//! Virtual registers: their numbers and names, classes and types.

use super::cursor::{Cursor, is_word_byte};
use super::{Parser, empty};
use crate::error::Result;
use crate::span::Span;
use gmir_ir::opcodes::{COPY, COPY_FROM_PHYSICAL, COPY_TO_PHYSICAL, DEBUG, TARGET};
use gmir_ir::{Attr, EntityRef, Inst, Llt, Reg, Text, VERBATIM_INPUT, VERBATIM_RESULT};
use hashbrown::HashMap;

/// A number is sparse if it passes this by more than one for every [`BYTES_PER_REGISTER`] of the body.
const ALWAYS_DENSE: usize = 1 << 12;
const BYTES_PER_REGISTER: usize = 8;

/// What else starts with `%`.
const OTHER_OPERANDS: [&str; 8] =
    ["%bb.", "%ir.", "%ir-block.", "%stack.", "%fixed-stack.", "%const.", "%jump-table.", "%subreg."];

/// `%7` is the register of index 7, so it needs no look-up and keeps its number. Named registers follow the
/// numbered ones. A sparse number is taken for a name, so that memory stays in proportion to the text.
#[derive(Default)]
pub(super) struct Registers {
    /// Numbers below this are indices.
    dense_end: usize,
    named: HashMap<Text, Reg>,
    /// The instructions that were read before the type of one of their registers.
    untyped: Vec<Inst>,
}

impl Registers {
    pub(super) fn reset(&mut self, body: Span<'_>) {
        self.dense_end = ALWAYS_DENSE + body.range().len() / BYTES_PER_REGISTER;
        empty(&mut self.named);
        self.untyped.clear();
    }
}

fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) && byte != b'.'
}

impl Cursor<'_> {
    #[inline]
    pub(super) fn at_register(&self) -> bool {
        match self.rest() {
            [b'%', b'0'..=b'9', ..] => true,
            &[b'%', first, ..] => is_name_byte(first) && !OTHER_OPERANDS.iter().any(|prefix| self.at(prefix)),
            _ => false,
        }
    }
}

impl Parser<'_, '_> {
    /// Reads `%7` or `%name`, which must come next.
    #[inline]
    pub(super) fn register_name(&mut self) -> Result<Reg> {
        self.cursor.advance(1);
        if self.cursor.peek().is_ascii_digit() {
            let number = self.cursor.number()?;
            Ok(self.numbered_register(number))
        } else {
            let name = self.cursor.take_while(is_name_byte);
            Ok(self.named_register(name.text()))
        }
    }

    #[inline]
    pub(super) fn numbered_register(&mut self, number: u32) -> Reg {
        let index = number as usize;
        if index >= self.scratch.registers.dense_end {
            return self.named_register(&number.to_string());
        }
        self.make_registers(index + 1);
        Reg::new(index)
    }

    #[inline]
    fn make_registers(&mut self, count: usize) {
        while self.function.reg_capacity() < count {
            self.function.new_reg(Llt::INVALID);
        }
    }

    fn named_register(&mut self, name: &str) -> Reg {
        if self.scratch.registers.named.is_empty() {
            self.make_registers(self.count_numbered_registers());
            self.scratch.registers.dense_end = self.function.reg_capacity();
        }
        let name = self.function.intern_text(name);
        *self.scratch.registers.named.entry(name).or_insert_with(|| {
            let reg = self.function.new_reg(Llt::INVALID);
            self.function.set_reg_name(reg, Some(name));
            reg
        })
    }

    /// One more than the highest number in the body that is not sparse.
    fn count_numbered_registers(&self) -> usize {
        let code = self.body.text().lines().filter_map(|line| line.split([';', '#']).next());
        let numbers = code.flat_map(|code| code.split('%').skip(1)).filter_map(|name| {
            name[..name.bytes().take_while(u8::is_ascii_digit).count()].parse::<usize>().ok()
        });
        numbers
            .filter(|&number| number < self.scratch.registers.dense_end)
            .max()
            .map_or(0, |highest| highest + 1)
    }

    /// Reads the `:class` and the `(type)` that may follow the name of `reg`, wherever it stands.
    #[inline]
    pub(super) fn register_details(&mut self, reg: Reg) -> Result<()> {
        if self.cursor.at(":_(") {
            self.cursor.advance(":_".len());
        } else if self.cursor.peek() == b':' && !self.cursor.at("::") {
            self.cursor.advance(1);
            let class = self.cursor.word();
            if class.is_empty() {
                return Err(self.cursor.expected("`_`, a register class or a register bank"));
            }
            self.declare_class(reg, class.text(), class)?;
        }
        if self.cursor.peek() != b'(' || self.cursor.at("(tied-def") {
            return Ok(());
        }
        self.cursor.advance(1);
        let start = self.cursor.position();
        let ty = self.types.read(&mut self.cursor)?;
        match self.function.ty(reg) {
            Llt::INVALID => self.function.set_ty(reg, ty),
            known if known == ty => {}
            known => {
                let message = format!("{} has the type {known} elsewhere", self.name_of(reg));
                return Err(self.cursor.since(start).error(message));
            }
        }
        self.cursor.expect(")")
    }

    pub(super) fn declare_class(&mut self, reg: Reg, class: &str, at: Span<'_>) -> Result<()> {
        if class == "_" {
            return Ok(());
        }
        let class = self.function.intern_text(class);
        if let Some(known) = self.function.reg_class(reg).filter(|&known| known != class) {
            let (name, known) = (self.name_of(reg), &self.function[known]);
            return Err(at.error(format_args!("{name} has the class `{known}` elsewhere")));
        }
        self.function.set_reg_class(reg, Some(class));
        Ok(())
    }

    /// Reads a register that an instruction uses.
    #[inline]
    pub(super) fn input(&mut self) -> Result<()> {
        let reg = self.register_name()?;
        self.scratch.inputs.push(reg);
        self.register_details(reg)
    }

    /// Reads a register that an instruction defines.
    #[inline]
    pub(super) fn result(&mut self) -> Result<()> {
        let start = self.cursor.position();
        let reg = self.register_name()?;
        if self.function.def(reg).is_some() {
            return Err(self
                .cursor
                .since(start)
                .error(format_args!("{} is defined twice", self.name_of(reg))));
        } else if self.cursor.peek() == b'.' {
            let error = self.cursor.token().error("a sub-register cannot be defined");
            return Err(error.with_help("a register's name holds only letters, digits, `_`, `-` and `$`"));
        }
        self.scratch.results.push(reg);
        self.register_details(reg)
    }

    /// Notes `inst` for [`resolve_types`](Self::resolve_types) if one of its registers has no type yet.
    #[inline]
    pub(super) fn note_missing_types(&mut self, inst: Inst) {
        let is_untyped = |&reg: &Reg| !self.function.ty(reg).is_valid();
        if self.scratch.results.iter().any(is_untyped) || self.scratch.inputs.iter().any(is_untyped) {
            self.scratch.registers.untyped.push(inst);
        }
    }

    /// Deals with the registers that no line of the body gave a type.
    pub(super) fn resolve_types(&mut self) -> Result<()> {
        let untyped = std::mem::take(&mut self.scratch.registers.untyped);
        for &inst in &untyped {
            self.require_definitions(inst)?;
            self.infer_result_types(inst)?;
        }
        untyped.iter().for_each(|&inst| self.keep_untyped_copy_whole(inst));
        self.scratch.registers.untyped = untyped;
        Ok(())
    }

    /// A misspelt register has no type either, and the verifier would report only that.
    fn require_definitions(&self, inst: Inst) -> Result<()> {
        let undefined = self.function.inputs(inst).iter().find(|&&input| self.function.def(input).is_none());
        match undefined.filter(|_| self.function.opcode(inst) != DEBUG) {
            Some(&reg) => {
                Err(self.origin.error_at(Some(inst), format_args!("{} is never defined", self.name_of(reg))))
            }
            None => Ok(()),
        }
    }

    /// LLVM writes only the first of the results that share a type index with its type.
    fn infer_result_types(&mut self, inst: Inst) -> Result<()> {
        let (info, types) = (self.function.info(inst), self.function.types(inst));
        let first =
            self.function.results(inst).first().map_or(Llt::INVALID, |&first| self.function.ty(first));
        for position in 0..self.function.results(inst).len() {
            let reg = self.function.results(inst)[position];
            let implied = match info.result_type_index(position) {
                _ if info.opcode == COPY => None,
                index if index.is_some() && index == info.result_type_index(0) && position > 0 => Some(first),
                index => index.and_then(|index| types.get(index).copied()),
            };
            match implied.filter(|ty| ty.is_valid()) {
                _ if self.function.ty(reg).is_valid() => {}
                Some(ty) => self.function.set_ty(reg, ty),
                None if self.function.reg_class(reg).is_some() => {}
                None => {
                    let name = self.name_of(reg);
                    let error = self.origin.error_at(Some(inst), format_args!("{name} has no type"));
                    return Err(
                        error.with_help(format!("give it one where it is defined, as in `{name}:_(s32)`"))
                    );
                }
            }
        }
        Ok(())
    }

    /// A copy of a register that has only a class belongs to the target.
    fn keep_untyped_copy_whole(&mut self, inst: Inst) {
        let function = &mut *self.function;
        let mut regs = function.results(inst).iter().chain(function.inputs(inst));
        if regs.all(|&reg| function.ty(reg).is_valid()) {
            return;
        }
        let text = match (function.opcode(inst), function[inst].attr()) {
            (COPY, _) => format!("{VERBATIM_RESULT} = COPY {VERBATIM_INPUT}"),
            (COPY_FROM_PHYSICAL, Attr::Operand(from)) => {
                format!("{VERBATIM_RESULT} = COPY {}", &function[from])
            }
            (COPY_TO_PHYSICAL, Attr::Operand(to)) => format!("{} = COPY {VERBATIM_INPUT}", &function[to]),
            _ => return,
        };
        let text = function.intern_text(&text);
        function.set_opcode(inst, TARGET);
        function.set_attr(inst, Attr::Verbatim(text));
    }

    fn name_of(&self, reg: Reg) -> String {
        let mut name = String::new();
        gmir_ir::print::write_reg(&mut name, self.function, reg);
        name
    }
}
