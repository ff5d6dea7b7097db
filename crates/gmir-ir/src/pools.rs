//! What attributes refer to: interned values, stack objects, the constant pool and jump tables.

mod file_details;

pub use file_details::FileDetails;

use crate::interner::{Interner, Runs};
use crate::meaning::Attribute;
use crate::{
    Attr, Block, Call, CallData, Constant, Int, JumpTable, MemOperand, Numbers, Partitions, StackSlot,
    StackSlotData, StackSlotKind, Symbol, SymbolData, Text,
};
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Index;
use cranelift_entity::{EntityList, ListPool, PrimaryMap, SecondaryMap};

/// The side tables of a [`Function`](crate::Function): interned values, stack objects, the constant pool and jump tables.
#[derive(Clone, Default)]
pub struct Pools {
    pub(crate) constants: Interner<Constant, Vec<Int>>,
    pub(crate) texts: Interner<Text, Runs<String>>,
    pub(crate) numbers: Interner<Numbers, Runs<Vec<i32>>>,
    pub(crate) symbols: Interner<Symbol, Vec<SymbolData>>,
    pub(crate) calls: Interner<Call, Vec<CallData>>,
    pub(crate) stack_slots: PrimaryMap<StackSlot, StackSlotData>,
    /// The next free number of a local and of a fixed stack object.
    next_slot_numbers: [u32; 2],
    pub(crate) jump_tables: PrimaryMap<JumpTable, EntityList<Block>>,
    pub(crate) targets: ListPool<Block>,
    pub(crate) constant_pool: Vec<(u32, Option<Constant>)>,
    /// The number of the entry that holds each constant.
    pub(crate) pool_numbers: SecondaryMap<Constant, Option<u32>>,
    pub(crate) next_pool_number: u32,
    pub(crate) details: FileDetails,
}

crate::opaque_debug!(Pools);

impl Pools {
    pub(crate) fn clear(&mut self) {
        self.constants.clear();
        self.texts.clear();
        self.numbers.clear();
        self.symbols.clear();
        self.calls.clear();
        self.stack_slots.clear();
        self.next_slot_numbers = [0; 2];
        self.jump_tables.clear();
        self.targets.clear();
        self.constant_pool.clear();
        self.pool_numbers.clear();
        self.next_pool_number = 0;
        self.details.clear();
    }

    /// The value of `handle`, unless it is another function's.
    #[inline]
    pub(crate) fn value_of(&self, handle: Constant) -> Option<&Int> {
        ((handle.as_u32() as usize) < self.constants.len()).then(|| &self.constants[handle])
    }

    pub(crate) fn next_slot_number(&mut self, kind: StackSlotKind) -> &mut u32 {
        &mut self.next_slot_numbers[usize::from(kind != StackSlotKind::Local)]
    }
}

macro_rules! pooled {
    ($($pool:ident[$handle:ty] -> $value:ty;)*) => {$(
        impl Index<$handle> for Pools {
            type Output = $value;

            #[inline]
            fn index(&self, handle: $handle) -> &$value {
                &self.$pool[handle]
            }
        }
    )*};
}

pooled! {
    constants[Constant] -> Int;
    texts[Text] -> str;
    numbers[Numbers] -> [i32];
    symbols[Symbol] -> SymbolData;
    calls[Call] -> CallData;
    stack_slots[StackSlot] -> StackSlotData;
}

impl Pools {
    /// The parts of memory that `access` promises to stay within.
    #[inline]
    pub fn partitions(&self, access: &MemOperand) -> Partitions {
        Partitions::new(
            access.region,
            access.alias_metadata.and_then(|metadata| self.details.type_classes[metadata]),
        )
    }

    /// The stack objects, oldest first.
    pub fn stack_slots(&self) -> impl ExactSizeIterator<Item = StackSlot> + use<> {
        self.stack_slots.keys()
    }

    /// Each entry of the constant pool: the `N` of its `%const.N`, and its bits unless only a file knows them.
    pub fn constant_pool(&self) -> &[(u32, Option<Constant>)] {
        &self.constant_pool
    }

    /// The jump tables, oldest first.
    pub fn jump_tables(&self) -> impl ExactSizeIterator<Item = JumpTable> + use<> {
        self.jump_tables.keys()
    }

    /// The block for each index of `table`.
    pub fn jump_targets(&self, table: JumpTable) -> &[Block] {
        self.jump_tables[table].as_slice(&self.targets)
    }

    /// The value of `attr`, as a meaning reads it.
    #[inline]
    pub fn attribute(&self, attr: Attr) -> Attribute<'_> {
        match attr {
            Attr::Int(value) | Attr::Float(value) => Attribute::Int(&self[value]),
            Attr::IntPredicate(predicate) => Attribute::IntPredicate(predicate),
            Attr::FloatPredicate(predicate) => Attribute::FloatPredicate(predicate),
            Attr::Imm(imm) => Attribute::Imm(imm),
            Attr::Mask(mask) => Attribute::Mask(&self[mask]),
            _ => Attribute::None,
        }
    }

    /// How many handles there are of the kind that `attr` holds, if it holds one.
    #[inline]
    pub(crate) fn count_like(&self, attr: Attr) -> Option<usize> {
        Some(match attr {
            Attr::Int(_) | Attr::Float(_) => self.constants.len(),
            Attr::Imms(_) | Attr::Mask(_) => self.numbers.len(),
            Attr::Operand(_) | Attr::Verbatim(_) => self.texts.len(),
            Attr::Symbol(_) => self.symbols.len(),
            Attr::Call(_) => self.calls.len(),
            Attr::StackSlot(_) => self.stack_slots.len(),
            Attr::JumpTable(_) => self.jump_tables.len(),
            _ => return None,
        })
    }
}
