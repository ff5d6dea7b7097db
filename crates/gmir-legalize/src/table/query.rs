//! What a table is told about an instruction.

use super::write_list;
use core::fmt;
use gmir_ir::{Arity, FileDetails, FloatPredicate, Int, IntPredicate, Llt, Opcode, OpcodeInfo};
use gmir_ir::{Attr, Function, Inst, MemOperand};
use gmir_llvm::intrinsic::{Family, Intrinsic};

const INDICES: usize = OpcodeInfo::MAX_TYPE_INDICES;

/// The types at the first few type indices. The rest are [`Llt::INVALID`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(pub(crate) [Llt; INDICES]);

impl Types {
    /// The types that are present.
    pub fn iter(&self) -> impl Iterator<Item = Llt> + use<> {
        self.0.into_iter().take_while(|ty| ty.is_valid())
    }

    /// Whether `all` starts with these types.
    pub fn begins(&self, all: &Self) -> bool {
        self.0.iter().zip(all.0).all(|(&ty, found)| ty == found || !ty.is_valid())
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.iter().count() == 1 {
            return write!(f, "{}", self.0[0]);
        }
        f.write_str("(")?;
        write_list(f, self.iter(), ", ")?;
        f.write_str(")")
    }
}

/// A type, or a tuple of the types at the first type indices.
pub trait TypeTuple {
    /// The types, in order.
    fn types(self) -> Types;
}

impl TypeTuple for Llt {
    fn types(self) -> Types {
        Types([self, Llt::INVALID, Llt::INVALID])
    }
}

impl TypeTuple for (Llt, Llt) {
    fn types(self) -> Types {
        Types([self.0, self.1, Llt::INVALID])
    }
}

impl TypeTuple for (Llt, Llt, Llt) {
    fn types(self) -> Types {
        Types(self.into())
    }
}

/// The part of a memory operand that legality depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryQuery {
    /// The type in memory.
    pub ty: Llt,
    /// The alignment in bytes. Any that is more than natural counts as natural.
    pub align: u32,
    /// Whether the access is atomic.
    pub is_atomic: bool,
}

impl MemoryQuery {
    /// A naturally aligned access that is not atomic.
    pub const fn plain(ty: Llt) -> Self {
        Self { ty, align: ty.bytes().next_power_of_two(), is_atomic: false }
    }
}

impl From<&MemOperand> for MemoryQuery {
    fn from(operand: &MemOperand) -> Self {
        let align = operand.align().min(Self::plain(operand.ty).align.into()) as u32;
        Self { ty: operand.ty, align, is_atomic: operand.ordering.is_some() }
    }
}

/// All that a rule can ask of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The operation.
    pub opcode: Opcode,
    /// The type at each type index.
    pub types: Types,
    /// The first memory access.
    pub access: Option<MemoryQuery>,
    /// For each type index whose inputs are all constants of up to 64 bits, the greatest of them.
    pub constants: [Option<u64>; INDICES],
    /// The immediate.
    pub immediate: Option<u32>,
    /// The predicate of a `G_ICMP`.
    pub int_predicate: Option<IntPredicate>,
    /// The predicate of a `G_FCMP`.
    pub float_predicate: Option<FloatPredicate>,
    /// Whether the function is in LLVM's form.
    pub is_llvm_form: bool,
    /// Whether the instruction is LLVM's intrinsic `va_copy`.
    pub is_va_copy: bool,
    /// Whether any `s80` of the function may be a float in x87's format.
    pub(crate) has_x87_floats: bool,
    /// The family of the intrinsic that the instruction calls.
    pub(crate) intrinsic: Option<Family>,
}

impl Query {
    /// The query for `opcode` at `types`, in gmir's own form, with no access, constants or predicate.
    pub fn new(opcode: Opcode, types: impl IntoIterator<Item = Llt>) -> Self {
        let mut types = types.into_iter();
        Self {
            opcode,
            types: Types(core::array::from_fn(|_| types.next().unwrap_or_default())),
            access: None,
            constants: [None; INDICES],
            immediate: None,
            int_predicate: None,
            float_predicate: None,
            is_llvm_form: false,
            is_va_copy: false,
            has_x87_floats: false,
            intrinsic: None,
        }
    }

    /// The same query, with a memory access.
    pub const fn with_access(self, access: MemoryQuery) -> Self {
        Self { access: Some(access), ..self }
    }

    /// The query for `inst`.
    pub fn of(function: &Function, inst: Inst) -> Self {
        let info = function.info(inst);
        let mut query = Self::new(function.opcode(inst), function.types(inst));
        query.is_llvm_form = function.signature().is_none();
        query.has_x87_floats = FileDetails::of(function).has_x87_floats;
        if info.memory_operands != 0 {
            query.access = function.memory_operands(inst).first().map(MemoryQuery::from);
        }
        match function[inst].attr() {
            Attr::Imm(immediate) => query.immediate = Some(immediate),
            Attr::IntPredicate(predicate) => query.int_predicate = Some(predicate),
            Attr::FloatPredicate(predicate) => query.float_predicate = Some(predicate),
            Attr::Verbatim(_) => {
                query.intrinsic = Intrinsic::of(function, inst).map(Intrinsic::family);
                query.is_va_copy = query.intrinsic == Some(Family::VaCopy);
            }
            _ => {}
        }
        if info.arity == Arity::Fixed {
            let mut is_first = [true; INDICES];
            for (&index, &input) in info.inputs.iter().zip(function.inputs(inst)) {
                let (index, value) = (usize::from(index), function.constant(input).and_then(Int::to_u64));
                let Some(greatest) = query.constants.get_mut(index) else { continue };
                let so_far = if core::mem::take(&mut is_first[index]) { Some(0) } else { *greatest };
                *greatest = so_far.zip(value).map(|(so_far, value)| so_far.max(value));
            }
        }
        query
    }

    /// The type at `index`, or [`Llt::INVALID`] if there is none.
    pub fn ty(&self, index: usize) -> Llt {
        self.types.0.get(index).copied().unwrap_or_default()
    }
}

/// Prints the opcode, types and access. The alternate form, `{:#}`, adds all else that a rule can ask.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.opcode)?;
        if self.ty(0).is_valid() {
            write!(f, " {}", self.types)?;
        }
        if let Some(MemoryQuery { ty, align, is_atomic }) = self.access.filter(|access| access.ty.is_valid())
        {
            write!(f, " on {}{ty} aligned to {align}", if is_atomic { "atomic " } else { "" })?;
        }
        if !f.alternate() {
            return Ok(());
        }
        self.int_predicate.iter().try_for_each(|predicate| write!(f, " by {predicate}"))?;
        self.float_predicate.iter().try_for_each(|predicate| write!(f, " by {predicate}"))?;
        self.immediate.iter().try_for_each(|immediate| write!(f, " with immediate {immediate}"))?;
        self.constants.iter().flatten().try_for_each(|constant| write!(f, " with constant {constant}"))?;
        f.write_str(if self.is_llvm_form { " in LLVM's form" } else { "" })
    }
}
