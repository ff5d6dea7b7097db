//! From a document to a function. Each submodule adds the parser's methods for one part of the syntax.

mod attr;
mod blocks;
mod cursor;
mod edges;
mod instruction;
mod literal;
mod memory;
mod registers;
mod tables;
mod verbatim;

use crate::error::{Error, Result};
use crate::keys::{Key, Keys};
use crate::span::Span;
use crate::yaml::{self, Entry};
use crate::{Document, MirFile, Origin};
use cursor::Cursor;
use gmir_ir::opcodes::{G_PARAMS, G_RETURN, G_TAIL_CALL};
use gmir_ir::{Attr, Block, DataModel, Flags, Function, MemOperand, OpcodeInfo, Reg, Signature};
use gmir_llvm::Module;
use hashbrown::HashMap;
use literal::Types;
use std::hash::Hash;

/// The newest version of the text format that this release reads. A function with no `gmirFormat:` has version 1.
pub const FORMAT_VERSION: u32 = 1;

/// Reads and verifies one function: a file that holds only that, or just its body.
///
/// A body needs no `bb.0:` line, and its `G_PARAMS` and `G_RETURN` give it a signature.
pub fn parse_function(text: &str) -> Result<Function> {
    Reader::new().parse_function(text)
}

/// Reads a type on its own, such as `s32`, `p0` or `<4 x s32>`.
pub fn parse_type(text: &str, data_model: &DataModel) -> Result<gmir_ir::Llt> {
    let mut cursor = Cursor::new(Span::new(text, 0..text.len()));
    let ty = Types { module: &Module::default(), pointer_bits: data_model.pointer_bits }.read(&mut cursor)?;
    cursor.end_line().map(|()| ty)
}

/// Reads functions, and keeps its memory from one to the next.
#[derive(Default)]
pub struct Reader {
    data_model: DataModel,
    custom_opcodes: Vec<&'static OpcodeInfo>,
    scratch: Scratch,
}

gmir_ir::opaque_debug!(Reader);

#[derive(Default)]
struct Scratch {
    registers: registers::Registers,
    blocks: blocks::Blocks,
    tables: tables::Tables,
    // The parts of the line being read.
    results: Vec<Reg>,
    inputs: Vec<Reg>,
    named_blocks: Vec<Block>,
    numbers: Vec<i32>,
    probabilities: Vec<u32>,
    accesses: Vec<MemOperand>,
    text: String,
}

/// The state of reading one function.
struct Parser<'a, 'r> {
    body: Span<'a>,
    cursor: Cursor<'a>,
    types: Types<'r>,
    function: &'r mut Function,
    origin: Origin<'a>,
    scratch: &'r mut Scratch,
}

impl Reader {
    /// A reader for a little-endian machine with 64-bit pointers, and the built-in opcodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the data model of the functions. A file's module overrides its byte order and pointer width.
    pub fn with_data_model(self, data_model: DataModel) -> Self {
        Self { data_model, ..self }
    }

    /// Adds a user's opcodes, which are read by their [`name`](OpcodeInfo::name) and declared in each function.
    pub fn with_opcodes(mut self, opcodes: impl IntoIterator<Item = &'static OpcodeInfo>) -> Self {
        self.custom_opcodes.extend(opcodes);
        self
    }

    /// Reads `document` into `function`, in place of what that held. It does not verify the result.
    ///
    /// Gives `None` if the body is not generic machine IR, because LLVM has given up on it (`failedISel`) or
    /// is past legalizing it (`regBankSelected`, `selected`). [`Document::write_unchanged`] copies that through.
    /// The same goes for a function from llc that has scalable vectors.
    pub fn read<'a>(
        &mut self,
        document: Document<'a>,
        function: &mut Function,
    ) -> Result<Option<Origin<'a>>> {
        let keys = Keys::of(document.span)?;
        check_version(&keys)?;
        if keys.is_set(Key::FailedIsel)?
            || keys.is_set(Key::RegBankSelected)?
            || keys.is_set(Key::Selected)?
        {
            return Ok(None);
        }
        let no_body = || document.span.trim().error(format_args!("`{}` has no `body:`", document.name()));
        let body = literal_block(keys.get(Key::Body).ok_or_else(no_body)?)?;
        let origin =
            Origin { source: document.span.source, start: document.span.start, keys, ..Origin::default() };
        match self.read_body(document.name(), body, document.module, origin, function) {
            Err(_) if document.has_scalable_vectors() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// As [`parse_function`], with this reader's data model and opcodes.
    pub fn parse_function(&mut self, text: &str) -> Result<Function> {
        let (mut function, text) = (Function::default(), &*crate::file::normalized(text));
        let whole = Span::new(text, 0..text.len());
        let is_file = whole.lines().any(|line| line.trim().text().starts_with("body:"));
        let file = is_file.then(|| MirFile::new(text)).transpose()?;
        let origin = match &file {
            Some(file) => {
                let only = file.documents().next().filter(|_| file.documents().len() == 1);
                let only = only.ok_or_else(|| Error::new(text, 0..0, "expected exactly one function"))?;
                let origin = self.read(only, &mut function)?;
                origin.ok_or_else(|| only.span.trim().error("this function is not generic machine IR"))?
            }
            None => {
                let origin = Origin { source: text, start: whole.trim().start, ..Origin::default() };
                self.read_body("f", whole, &Module::default(), origin, &mut function)?
            }
        };
        function.verify().map_err(|error| origin.locate(&error))?;
        Ok(function)
    }

    fn read_body<'a>(
        &mut self,
        name: &str,
        body: Span<'a>,
        module: &Module,
        origin: Origin<'a>,
        function: &mut Function,
    ) -> Result<Origin<'a>> {
        function.clear();
        function.set_name(name);
        function.set_data_model(module.data_model(self.data_model));
        function.settings_mut().clone_from(module.settings(name));
        function.settings_mut().quiets_nans = origin.keys.is_set(Key::QuietNans)?;
        function.set_legalized(origin.keys.is_set(Key::Legalized)?);
        self.custom_opcodes.iter().for_each(|info| function.declare_opcode(info));
        self.scratch.registers.reset(body);
        self.scratch.blocks.reset();
        self.scratch.tables.reset();

        let types = Types { module, pointer_bits: function.data_model().pointer_bits };
        let cursor = Cursor::new(body);
        let mut parser = Parser { body, cursor, types, function, origin, scratch: &mut self.scratch };
        parser.read_signature()?;
        parser.read_tables()?;
        parser.read_blocks()?;
        parser.resolve_types()?;
        parser.infer_signature()?;
        parser.read_sites()?;
        Ok(parser.origin)
    }
}

fn check_version(keys: &Keys<'_>) -> Result<()> {
    let Some(value) = keys.value(Key::Format)? else { return Ok(()) };
    match value.span.text().trim_matches(['"', '\'']).parse() {
        Ok(1..=FORMAT_VERSION) => Ok(()),
        _ => Err(value
            .span
            .error(format_args!("this release reads the format up to version {FORMAT_VERSION}"))),
    }
}

/// Clearing a map costs its capacity, so the room that one large function needed is given back.
fn empty<K: Eq + Hash, V>(map: &mut HashMap<K, V>) {
    const ROOM_TO_KEEP: usize = 1 << 12;
    map.clear();
    map.shrink_to(ROOM_TO_KEEP);
}

/// The lines under `key: |`.
fn literal_block(entry: Entry<'_>) -> Result<Span<'_>> {
    let header = entry.value.lines().next().unwrap_or(entry.value);
    let indicator = header.trim();
    let options = indicator.bytes().iter().skip(1).take_while(|byte| b"+-123456789".contains(byte)).count();
    if indicator.text().starts_with('|') && yaml::is_filler(indicator.skip(1 + options)) {
        Ok(Span { start: header.end, ..entry.value })
    } else {
        Err(indicator.error("expected `|`, with the blocks indented on the lines below"))
    }
}

impl Parser<'_, '_> {
    fn read_signature(&mut self) -> Result<()> {
        let Some(value) = self.origin.keys.value(Key::Signature)? else { return Ok(()) };
        let mut cursor = Cursor::new(value.span);
        let quote = ["'", "\""].into_iter().find(|quote| cursor.eat(quote));
        self.function.set_signature(Some(self.types.signature(&mut cursor)?));
        cursor.expect(quote.unwrap_or_default())?;
        cursor.end_line()
    }

    /// A function that has `G_PARAMS` or `G_RETURN` is in gmir's own form, with or without a `signature:`.
    fn infer_signature(&mut self) -> Result<()> {
        let function = &mut *self.function;
        let Some(entry) = function.entry().filter(|_| function.signature().is_none()) else { return Ok(()) };
        let has_params = function.first_inst(entry).is_some_and(|first| function.opcode(first) == G_PARAMS);
        let mut ends = function.blocks().filter_map(|block| function.last_inst(block));
        let exit = ends.find(|&last| matches!(function.opcode(last), G_RETURN | G_TAIL_CALL));
        drop(ends);
        if has_params || exit.is_some() {
            let types = |regs| <[Reg]>::iter(regs).map(|&reg| function.ty(reg));
            let params = types(function.params());
            let signature = match exit.map(|exit| function[exit].attr()) {
                Some(Attr::Call(call)) => {
                    let callee = &function[call].signature;
                    Signature::new(params, callee.results().iter().copied())
                        .for_tail_calls(callee.is_for_tail_calls())
                }
                _ => Signature::new(params, types(exit.map_or(&[], |exit| function.inputs(exit)))),
            };
            function.set_signature(Some(signature));
            if !has_params {
                function.insert(function.after_phis(entry), G_PARAMS, Flags::empty(), Attr::None, &[], &[]);
            }
            self.refuse_targets_generic_opcodes()?;
        }
        Ok(())
    }
}
