//! What the opcode table records about each opcode.

use crate::Llt;
use crate::meaning::Meaning;
use crate::opcodes::TABLE;
use crate::type_rules::{TypeRule, same_lanes};
use core::fmt;

/// An operation. The built-in ones are constants in [`opcodes`](crate::opcodes).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    /// The number of built-in opcodes. Their [`index`](Self::index) is below this.
    pub const BUILT_IN_COUNT: usize = crate::opcodes::COUNT;

    /// The user's opcode `number`. A function learns what it is from an [`OpcodeInfo`].
    pub const fn custom(number: u8) -> Self {
        Self(Self::BUILT_IN_COUNT as u16 + number as u16)
    }

    /// Every built-in opcode.
    pub fn built_in() -> impl Iterator<Item = &'static OpcodeInfo> {
        TABLE.iter()
    }

    /// A small number for indexing tables. It is not stable between releases.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The table's row, unless the opcode is a user's.
    #[inline]
    pub fn info(self) -> Option<&'static OpcodeInfo> {
        TABLE.get(self.index())
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Some(info) => f.write_str(info.name),
            None => write!(f, "custom opcode {}", self.index() - Self::BUILT_IN_COUNT),
        }
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

bitflags::bitflags! {
    /// What an opcode may do, beyond computing its results from its inputs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Its first two inputs may be exchanged.
        const COMMUTES = 1 << 0;
        /// It may read memory.
        const LOADS = 1 << 1;
        /// It may write memory.
        const STORES = 1 << 2;
        /// It has some other effect, so it is never removed, merged or moved.
        const EFFECTS = 1 << 3;
        /// Its result depends on where it stands. It may be removed, but not merged or moved.
        const PINNED = 1 << 4;
        /// It belongs to the run of branches that ends a block.
        const TERMINATOR = 1 << 5;
        /// Control never reaches the next instruction.
        const BARRIER = 1 << 6;
        /// Some inputs make it undefined, so it must not run where it did not before.
        const PARTIAL = 1 << 7;
        /// It is part of the IR's structure, and legal on every target at every type.
        const STRUCTURAL = 1 << 8;
        /// It is gmir's own, and has no such name in LLVM.
        const OWN = 1 << 9;
    }
}

impl Properties {
    /// Those that make an instruction stay even when nothing uses its results.
    pub const ANY_EFFECT: Self = Self::STORES.union(Self::EFFECTS).union(Self::TERMINATOR);
    /// Those that an instruction lacks if its results depend on its operands alone, and it does nothing else.
    pub const IMPURE: Self = Self::ANY_EFFECT.union(Self::LOADS).union(Self::PINNED);
}

/// The types that may stand at one type index of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeClass {
    /// Any type.
    Any,
    /// A scalar or a vector of scalars, read as integers.
    Int,
    /// As `Int`, read as booleans. It is one bit wide until the legalizer widens it.
    Bool,
    /// A scalar or a vector of scalars, of the width of a float format.
    Float,
    /// A pointer or a vector of pointers.
    Pointers,
    /// One scalar.
    Scalar,
    /// One pointer.
    Pointer,
    /// One scalar or one pointer.
    Single,
    /// A vector.
    Vector,
}

impl TypeClass {
    /// Whether `ty` belongs to the class.
    #[inline]
    pub const fn admits(self, ty: Llt) -> bool {
        match self {
            Self::Any => ty.is_valid(),
            Self::Int | Self::Bool => ty.element().is_scalar(),
            Self::Float => ty.element().is_scalar() && matches!(ty.element_bits(), 16 | 32 | 64 | 80 | 128),
            Self::Pointers => ty.element().is_pointer(),
            Self::Scalar => ty.is_scalar(),
            Self::Pointer => ty.is_pointer(),
            Self::Single => ty.is_valid() && !ty.is_vector(),
            Self::Vector => ty.is_vector(),
        }
    }

    pub(crate) const fn description(self) -> &'static str {
        match self {
            Self::Any => "a type",
            Self::Int | Self::Bool => "a scalar or a vector of scalars",
            Self::Float => "a float of 16, 32, 64, 80 or 128 bits, or a vector of them",
            Self::Pointers => "a pointer or a vector of pointers",
            Self::Scalar => "a scalar",
            Self::Pointer => "a pointer",
            Self::Single => "a scalar or a pointer",
            Self::Vector => "a vector",
        }
    }
}

/// Whether an opcode takes more registers than its signature lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arity {
    /// Exactly those listed.
    Fixed,
    /// The last input repeats.
    ManyInputs,
    /// The last result repeats.
    ManyResults,
    /// Any results and inputs, of any types.
    Free,
}

/// The kind of an instruction's attribute: the part of it that is not a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttrKind {
    /// It has none.
    None,
    /// An integer constant.
    Int,
    /// The bits of a float constant.
    Float,
    /// An integer comparison.
    IntPredicate,
    /// A float comparison.
    FloatPredicate,
    /// One small number.
    Imm,
    /// Several small numbers.
    Imms,
    /// A shuffle mask.
    Mask,
    /// A branch target.
    Block,
    /// The block that each input comes from.
    Incoming,
    /// A global's name and an offset.
    Symbol,
    /// A stack object.
    StackSlot,
    /// A jump table.
    JumpTable,
    /// A callee and its signature.
    Call,
    /// One operand kept as text, such as a physical register.
    Operand,
    /// The whole instruction kept as text, with holes for its virtual registers.
    Verbatim,
}

/// One row of the opcode table.
///
/// Operands that share a *type index* have the same type. The indices are LLVM's, and legalizer rules
/// refer to them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpcodeInfo {
    /// The opcode that the row describes.
    pub opcode: Opcode,
    /// Its name in `.mir`.
    pub name: &'static str,
    /// Its name as a builder method and in rule patterns.
    pub short_name: &'static str,
    /// The type index of each result.
    pub results: &'static [u8],
    /// The type index of each input.
    pub inputs: &'static [u8],
    /// Whether there may be more results or inputs.
    pub arity: Arity,
    /// The class of each type index.
    pub classes: &'static [TypeClass],
    /// How the types must relate.
    pub type_rule: TypeRule,
    /// The kind of its attribute.
    pub attr: AttrKind,
    /// How many memory operands it needs. With zero, any that it has are only hints.
    pub memory_operands: u8,
    /// Its effects and algebraic properties.
    pub properties: Properties,
    /// What it computes. An opcode that touches memory or control flow is left to the interpreter.
    pub meaning: Option<Meaning>,
}

impl OpcodeInfo {
    /// The most type indices that an opcode has.
    pub const MAX_TYPE_INDICES: usize = 3;

    /// Describes an opcode with no operands, attribute or effects. The other constructors add those.
    pub const fn new(opcode: Opcode, name: &'static str, short_name: &'static str) -> Self {
        Self {
            opcode,
            name,
            short_name,
            results: &[],
            inputs: &[],
            arity: Arity::Fixed,
            classes: &[],
            type_rule: same_lanes,
            attr: AttrKind::None,
            memory_operands: 0,
            properties: Properties::empty(),
            meaning: None,
        }
    }

    /// Sets the type index of each result and input, and the class of each index.
    pub const fn typed(
        self,
        results: &'static [u8],
        inputs: &'static [u8],
        classes: &'static [TypeClass],
    ) -> Self {
        Self { results, inputs, classes, ..self }
    }

    /// Sets how the types must relate. By default they have the same number of lanes.
    pub const fn type_rule(self, type_rule: TypeRule) -> Self {
        Self { type_rule, ..self }
    }

    /// Sets whether operands repeat.
    pub const fn arity(self, arity: Arity) -> Self {
        Self { arity, ..self }
    }

    /// Sets the kind of attribute.
    pub const fn attr(self, attr: AttrKind) -> Self {
        Self { attr, ..self }
    }

    /// Sets how many memory operands it needs.
    pub const fn memory_operands(self, memory_operands: u8) -> Self {
        Self { memory_operands, ..self }
    }

    /// Sets what it computes, which lets it be folded, interpreted and checked.
    pub const fn meaning(self, meaning: Meaning) -> Self {
        Self { meaning: Some(meaning), ..self }
    }

    /// Adds properties.
    pub const fn with(self, properties: Properties) -> Self {
        Self { properties: self.properties.union(properties), ..self }
    }

    /// Whether the opcode has any of `properties`.
    #[inline]
    pub const fn has(&self, properties: Properties) -> bool {
        self.properties.intersects(properties)
    }

    /// Whether the results depend on the operands alone, and computing them does nothing else.
    #[inline]
    pub const fn is_pure(&self) -> bool {
        !self.has(Properties::IMPURE)
    }

    /// Whether an instruction must stay even when nothing uses its results.
    #[inline]
    pub const fn has_effects(&self) -> bool {
        self.has(Properties::ANY_EFFECT)
    }

    /// Whether it computes with floats, so that a rounding mode or the flushing of subnormals may change it.
    pub fn uses_float_environment(&self) -> bool {
        use crate::opcodes::{G_FABS, G_FCONSTANT, G_FCOPYSIGN, G_FNEG, G_IS_FPCLASS};
        self.classes.contains(&TypeClass::Float)
            && !matches!(self.opcode, G_FCONSTANT | G_FNEG | G_FABS | G_FCOPYSIGN | G_IS_FPCLASS)
    }

    /// Whether it makes a float from floats by arithmetic, which may turn a signalling NaN into a quiet one.
    pub fn is_float_arithmetic(&self) -> bool {
        let class = |index: &u8| self.classes[usize::from(*index)];
        self.inputs.iter().map(class).any(|class| class == TypeClass::Float)
            && self
                .results
                .first()
                .map(class)
                .is_some_and(|class| !matches!(class, TypeClass::Int | TypeClass::Bool))
            && self.memory_operands == 0
            && self.uses_float_environment()
    }

    /// The type index of result `position`, unless its type is free.
    #[inline]
    pub fn result_type_index(&self, position: usize) -> Option<usize> {
        self.results.get(position).or(self.results.last()).map(|&index| index.into())
    }

    /// The type index of input `position`, unless its type is free.
    #[inline]
    pub fn input_type_index(&self, position: usize) -> Option<usize> {
        self.inputs.get(position).or(self.inputs.last()).map(|&index| index.into())
    }
}
