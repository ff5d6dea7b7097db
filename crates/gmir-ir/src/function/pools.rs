//! What attributes refer to: interned values, stack objects, the constant pool and jump tables.

use crate::interner::{Interner, Runs};
use crate::meaning::Attribute;
use crate::{
    Attr, Block, Call, CallData, Constant, Function, Int, JumpTable, MemOperand, Numbers, Partitions,
    StackSlot, StackSlotData, StackSlotKind, Symbol, SymbolData, SymbolKind, Text,
};
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Index;
use cranelift_entity::{EntityList, PrimaryMap, SecondaryMap};

#[derive(Clone, Default)]
pub(super) struct Pools {
    constants: Interner<Constant, Vec<Int>>,
    texts: Interner<Text, Runs<String>>,
    numbers: Interner<Numbers, Runs<Vec<i32>>>,
    symbols: Interner<Symbol, Vec<SymbolData>>,
    calls: Interner<Call, Vec<CallData>>,
    stack_slots: PrimaryMap<StackSlot, StackSlotData>,
    /// The next free number of a local and of a fixed stack object.
    next_slot_numbers: [u32; 2],
    first_variadic_argument: Option<StackSlot>,
    has_x87_floats: bool,
    left_to_llvm: Option<&'static str>,
    jump_tables: PrimaryMap<JumpTable, EntityList<Block>>,
    jump_table_kind: Option<Text>,
    constant_pool: Vec<(u32, Option<Constant>)>,
    /// The number of the entry that holds each constant.
    pool_numbers: SecondaryMap<Constant, Option<u32>>,
    next_pool_number: u32,
    type_classes: SecondaryMap<Text, Option<u16>>,
}

impl Pools {
    pub(super) fn clear(&mut self) {
        self.constants.clear();
        self.texts.clear();
        self.numbers.clear();
        self.symbols.clear();
        self.calls.clear();
        self.stack_slots.clear();
        self.next_slot_numbers = [0; 2];
        self.first_variadic_argument = None;
        self.has_x87_floats = false;
        self.left_to_llvm = None;
        self.jump_tables.clear();
        self.jump_table_kind = None;
        self.constant_pool.clear();
        self.pool_numbers.clear();
        self.next_pool_number = 0;
        self.type_classes.clear();
    }

    /// The value of `handle`, unless it is another function's.
    #[inline]
    pub(super) fn constant(&self, handle: Constant) -> Option<&Int> {
        ((handle.as_u32() as usize) < self.constants.len()).then(|| &self.constants[handle])
    }

    fn next_slot_number(&mut self, kind: StackSlotKind) -> &mut u32 {
        &mut self.next_slot_numbers[usize::from(kind != StackSlotKind::Local)]
    }
}

macro_rules! pooled {
    ($($pool:ident[$handle:ty] -> $value:ty $(, $intern:ident)?;)*) => {$(
        impl Index<$handle> for Function {
            type Output = $value;

            #[inline]
            fn index(&self, handle: $handle) -> &$value {
                &self.pools.$pool[handle]
            }
        }

        $(impl Function {
            /// The handle of `value`. Index the function with it to get the value back.
            pub fn $intern(&mut self, value: &$value) -> $handle {
                self.pools.$pool.intern(value)
            }
        })?
    )*};
}

pooled! {
    constants[Constant] -> Int;
    texts[Text] -> str, intern_text;
    numbers[Numbers] -> [i32], intern_numbers;
    symbols[Symbol] -> SymbolData, intern_symbol;
    calls[Call] -> CallData, intern_call;
    stack_slots[StackSlot] -> StackSlotData;
}

impl Function {
    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_constant(&mut self, value: &Int) -> Constant {
        let constants = &mut self.pools.constants;
        if value.trace().is_some() { constants.add_unique(value) } else { constants.intern(value) }
    }

    /// The handle of the symbol `name`, at offset zero.
    pub fn symbol(&mut self, name: &str, kind: SymbolKind) -> Symbol {
        let name = self.intern_text(name);
        self.intern_symbol(&SymbolData::new(name, kind))
    }

    /// Says that accesses with this [`alias_metadata`](MemOperand::alias_metadata) are to types of one class.
    #[doc(hidden)]
    pub fn set_type_class(&mut self, metadata: Text, class: Option<u16>) {
        self.pools.type_classes[metadata] = class;
    }

    /// The parts of memory that `access` promises to stay within.
    #[inline]
    pub fn partitions(&self, access: &MemOperand) -> Partitions {
        Partitions::new(
            access.region,
            access.alias_metadata.and_then(|metadata| self.pools.type_classes[metadata]),
        )
    }

    /// Adds an object of `size` bytes to the frame.
    pub fn new_stack_slot(&mut self, size: u64, align: u64, kind: StackSlotKind) -> StackSlot {
        let number = *self.pools.next_slot_number(kind);
        let slot = self.pools.stack_slots.push(StackSlotData { size, align, kind, number, name: None });
        self.label_stack_slot(slot, number, None);
        slot
    }

    /// Sets the number and name that the text form gives `slot`.
    #[doc(hidden)]
    pub fn label_stack_slot(&mut self, slot: StackSlot, number: u32, name: Option<Text>) {
        let data = &mut self.pools.stack_slots[slot];
        (data.number, data.name) = (number, name);
        let next = self.pools.next_slot_number(self[slot].kind);
        *next = number.saturating_add(1).max(*next);
    }

    /// The stack objects, oldest first.
    pub fn stack_slots(&self) -> impl ExactSizeIterator<Item = StackSlot> + use<> {
        self.pools.stack_slots.keys()
    }

    /// The stack object at which a `G_VASTART` makes its list point, if the function's file names one.
    #[doc(hidden)]
    pub fn first_variadic_argument(&self) -> Option<StackSlot> {
        self.pools.first_variadic_argument
    }

    /// Changes the [first variadic argument](Self::first_variadic_argument).
    #[doc(hidden)]
    pub fn set_first_variadic_argument(&mut self, slot: Option<StackSlot>) {
        self.pools.first_variadic_argument = slot;
    }

    /// Whether the function is in LLVM's form, and any `s80` in it may be a float that must stay in one piece.
    #[doc(hidden)]
    #[inline]
    pub fn has_x87_floats(&self) -> bool {
        self.pools.has_x87_floats
    }

    /// Records whether the function [has x87's floats](Self::has_x87_floats).
    #[doc(hidden)]
    pub fn set_has_x87_floats(&mut self, has_x87_floats: bool) {
        self.pools.has_x87_floats = has_x87_floats;
    }

    /// What the legalizer found out of scope, if it gave up on this function in LLVM's form.
    ///
    /// Such a function is written with `failedISel: true`, which has llc compile it from its LLVM IR.
    pub fn left_to_llvm(&self) -> Option<&'static str> {
        self.pools.left_to_llvm
    }

    /// Records that the function is [left to LLVM](Self::left_to_llvm).
    #[doc(hidden)]
    pub fn leave_to_llvm(&mut self, reason: &'static str) {
        self.pools.left_to_llvm = Some(reason);
    }

    /// Each entry of the constant pool: the `N` of its `%const.N`, and its bits unless only a file knows them.
    pub fn constant_pool(&self) -> &[(u32, Option<Constant>)] {
        &self.pools.constant_pool
    }

    /// Records that the constant pool has an entry of this number.
    #[doc(hidden)]
    pub fn declare_pool_entry(&mut self, number: u32, value: Option<Constant>) {
        self.pools.constant_pool.push((number, value));
        self.pools.next_pool_number = self.pools.next_pool_number.max(number.saturating_add(1));
    }

    /// The number of a naturally aligned entry of the constant pool that holds `value`.
    pub fn add_to_constant_pool(&mut self, value: Constant) -> u32 {
        self.pools.pool_numbers[value].unwrap_or_else(|| {
            let number = self.pools.next_pool_number;
            self.declare_pool_entry(number, Some(value));
            *self.pools.pool_numbers[value].insert(number)
        })
    }

    /// Adds a jump table. Its index is the `N` of `%jump-table.N`.
    pub fn new_jump_table(&mut self, targets: &[Block]) -> JumpTable {
        self.pools.jump_tables.push(EntityList::from_slice(targets, &mut self.blocks.lists))
    }

    /// The jump tables, oldest first.
    pub fn jump_tables(&self) -> impl ExactSizeIterator<Item = JumpTable> + use<> {
        self.pools.jump_tables.keys()
    }

    /// How the entries of the jump tables are laid out in memory, as `.mir` names it.
    #[doc(hidden)]
    pub fn jump_table_kind(&self) -> &str {
        self.pools.jump_table_kind.map_or("block-address", |kind| &self[kind])
    }

    /// Changes the [kind of the jump tables](Self::jump_table_kind).
    #[doc(hidden)]
    pub fn set_jump_table_kind(&mut self, kind: &str) {
        self.pools.jump_table_kind = Some(self.intern_text(kind));
    }

    /// The block for each index of `table`.
    pub fn jump_targets(&self, table: JumpTable) -> &[Block] {
        self.pools.jump_tables[table].as_slice(&self.blocks.lists)
    }

    /// Replaces the blocks of `table`, and changes no edge.
    pub fn set_jump_targets(&mut self, table: JumpTable, targets: &[Block]) {
        let list = &mut self.pools.jump_tables[table];
        list.clear(&mut self.blocks.lists);
        list.extend(targets.iter().copied(), &mut self.blocks.lists);
    }

    pub(super) fn redirect_jump_table(&mut self, table: JumpTable, old: Block, new: Block) {
        let targets = self.pools.jump_tables[table].as_mut_slice(&mut self.blocks.lists);
        targets.iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
    }

    /// The value of `attr`, as a meaning reads it.
    #[doc(hidden)]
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

    /// Whether the handle in `attr`, if any, can be one of this function's.
    #[doc(hidden)]
    #[inline]
    pub fn owns(&self, attr: Attr) -> bool {
        let count = match attr {
            Attr::Int(_) | Attr::Float(_) => self.pools.constants.len(),
            Attr::Imms(_) | Attr::Mask(_) => self.pools.numbers.len(),
            Attr::Operand(_) | Attr::Verbatim(_) => self.pools.texts.len(),
            Attr::Symbol(_) => self.pools.symbols.len(),
            Attr::Call(_) => self.pools.calls.len(),
            Attr::StackSlot(_) => self.pools.stack_slots.len(),
            Attr::JumpTable(_) => self.pools.jump_tables.len(),
            Attr::Block(_) => self.block_capacity(),
            _ => return true,
        };
        (attr.payload() as usize) < count
    }
}
