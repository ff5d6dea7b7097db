//! The parts of an instruction that are not registers.

use crate::{
    AttrKind, Block, Call, Constant, FloatPredicate, IntPredicate, JumpTable, Numbers, Signature, StackSlot,
    Symbol, Text,
};

/// In the text of a verbatim instruction, stands for its next result, with class and type.
pub const VERBATIM_RESULT: char = '\u{1}';
/// In the text of a verbatim instruction, stands for the bare name of its next input.
pub const VERBATIM_INPUT: char = '\u{2}';

/// Cuts the text of a verbatim instruction after its opcode, and gives the opcode and the operands.
///
/// Registers and flags are in lower case, so the opcode is the first word with a capital letter.
pub fn split_verbatim(text: &str) -> Option<(&str, &str)> {
    let capital = text.bytes().position(|byte| byte.is_ascii_uppercase())?;
    let rest = &text[text[..capital].rfind(' ').map_or(0, |space| space + 1)..];
    Some(rest.split_once(' ').unwrap_or((rest, "")))
}

/// An instruction's one non-register operand. Payloads are interned, so equal attributes compare equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attr {
    /// It has none.
    #[default]
    None,
    /// An integer constant.
    Int(Constant),
    /// The bits of a float constant.
    Float(Constant),
    /// An integer comparison.
    IntPredicate(IntPredicate),
    /// A float comparison.
    FloatPredicate(FloatPredicate),
    /// One small number.
    Imm(u32),
    /// Several small numbers.
    Imms(Numbers),
    /// A shuffle mask, in which a negative lane is undefined.
    Mask(Numbers),
    /// A branch target.
    Block(Block),
    /// Marks a phi, whose blocks are [`Body::incoming_blocks`](crate::Body::incoming_blocks).
    Incoming,
    /// A global's name and an offset.
    Symbol(Symbol),
    /// A stack object.
    StackSlot(StackSlot),
    /// A jump table.
    JumpTable(JumpTable),
    /// A callee and its signature.
    Call(Call),
    /// One operand kept as text, such as a physical register.
    Operand(Text),
    /// The whole instruction as text, with a [`VERBATIM_RESULT`] or [`VERBATIM_INPUT`] for each register.
    Verbatim(Text),
}

impl Attr {
    /// The kind that the opcode table lists for this attribute.
    #[inline]
    pub const fn kind(self) -> AttrKind {
        self.kind_and_payload().0
    }

    /// A number that tells attributes of one kind apart, within one function.
    #[inline]
    pub const fn payload(self) -> u32 {
        self.kind_and_payload().1
    }

    /// The immediate, or zero if this is something else.
    #[inline]
    pub const fn imm(self) -> u32 {
        if let Self::Imm(imm) = self { imm } else { 0 }
    }

    #[inline]
    const fn kind_and_payload(self) -> (AttrKind, u32) {
        match self {
            Self::None => (AttrKind::None, 0),
            Self::Int(Constant(payload)) => (AttrKind::Int, payload),
            Self::Float(Constant(payload)) => (AttrKind::Float, payload),
            Self::IntPredicate(predicate) => (AttrKind::IntPredicate, predicate as u32),
            Self::FloatPredicate(predicate) => (AttrKind::FloatPredicate, predicate as u32),
            Self::Imm(payload) => (AttrKind::Imm, payload),
            Self::Imms(Numbers(payload)) => (AttrKind::Imms, payload),
            Self::Mask(Numbers(payload)) => (AttrKind::Mask, payload),
            Self::Block(Block(payload)) => (AttrKind::Block, payload),
            Self::Incoming => (AttrKind::Incoming, 0),
            Self::Symbol(Symbol(payload)) => (AttrKind::Symbol, payload),
            Self::StackSlot(StackSlot(payload)) => (AttrKind::StackSlot, payload),
            Self::JumpTable(JumpTable(payload)) => (AttrKind::JumpTable, payload),
            Self::Call(Call(payload)) => (AttrKind::Call, payload),
            Self::Operand(Text(payload)) => (AttrKind::Operand, payload),
            Self::Verbatim(Text(payload)) => (AttrKind::Verbatim, payload),
        }
    }
}

/// How `.mir` spells a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// `@name`: a global of the module.
    Global,
    /// `@7`: a global that has only a number.
    Numbered,
    /// `&name`: a symbol that the module does not declare, such as a libcall.
    External,
}

/// An address that the linker or the JIT resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SymbolData {
    /// The name, without sigil, quotes or escapes.
    pub name: Text,
    /// What sort of name it is.
    pub kind: SymbolKind,
    /// The distance in bytes from the symbol.
    pub offset: i64,
    /// What stands inside `target-flags(…)`.
    pub target_flags: Option<Text>,
    /// Whether LLVM's module shows it to be a variable whose address is computed directly: not one that is
    /// thread-local, may be absent, or may be found through a table.
    pub is_direct: bool,
    /// Whether the module shows it to be a variable that another image may define, and that is found through a table.
    pub is_imported: bool,
    /// Whether each thread has its own. Finding its address may take a call.
    pub is_thread_local: bool,
}

impl SymbolData {
    /// The address of `name` itself.
    pub const fn new(name: Text, kind: SymbolKind) -> Self {
        Self {
            name,
            kind,
            offset: 0,
            target_flags: None,
            is_direct: false,
            is_imported: false,
            is_thread_local: false,
        }
    }
}

/// What a `G_CALL` or a `G_TAIL_CALL` calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CallData {
    /// The callee. Without one, the first input is its address and the arguments follow.
    pub callee: Option<Symbol>,
    /// The callee's parameters and results.
    pub signature: Signature,
}

impl CallData {
    /// A call to `callee`, or through a pointer.
    pub const fn new(callee: Option<Symbol>, signature: Signature) -> Self {
        Self { callee, signature }
    }
}

/// Where in the source an instruction came from. It never changes what a pass does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// Nowhere in particular.
    #[default]
    Unknown,
    /// A number of the embedder's choosing, or of a metadata node: `debug-location !7`.
    Number(u32),
    /// A location that the file spells out, such as `!DILocation(line: 3, scope: !4)`.
    Text(Text),
}
