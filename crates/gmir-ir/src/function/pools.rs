//! Adding to the side tables.

use crate::trace::Traced;
use crate::{
    Block, Call, CallData, Constant, FileDetails, Function, Int, JumpTable, Numbers, StackSlot,
    StackSlotData, StackSlotKind, Symbol, SymbolData, SymbolKind, Text,
};
use cranelift_entity::EntityList;

impl Function {
    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_text(&mut self, value: &str) -> Text {
        self.body.pools.texts.intern(value)
    }

    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_numbers(&mut self, value: &[i32]) -> Numbers {
        self.body.pools.numbers.intern(value)
    }

    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_symbol(&mut self, value: &SymbolData) -> Symbol {
        self.body.pools.symbols.intern(value)
    }

    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_call(&mut self, value: &CallData) -> Call {
        self.body.pools.calls.intern(value)
    }

    /// The handle of `value`. Index the function with it to get the value back.
    pub fn intern_constant(&mut self, value: &Int) -> Constant {
        let constants = &mut self.body.pools.constants;
        if value.trace().is_some() { constants.add_unique(value) } else { constants.intern(value) }
    }

    /// The handle of the symbol `name`, at offset zero.
    pub fn symbol(&mut self, name: &str, kind: SymbolKind) -> Symbol {
        let name = self.intern_text(name);
        self.intern_symbol(&SymbolData::new(name, kind))
    }

    /// Adds an object of `size` bytes to the frame.
    pub fn new_stack_slot(&mut self, size: u64, align: u64, kind: StackSlotKind) -> StackSlot {
        let number = *self.body.pools.next_slot_number(kind);
        let slot = self.body.pools.stack_slots.push(StackSlotData { size, align, kind, number, name: None });
        self.label_stack_slot(slot, number, None);
        slot
    }

    /// Sets the number and name that the text form gives `slot`.
    fn label_stack_slot(&mut self, slot: StackSlot, number: u32, name: Option<Text>) {
        let data = &mut self.body.pools.stack_slots[slot];
        (data.number, data.name) = (number, name);
        let next = self.body.pools.next_slot_number(self[slot].kind);
        *next = number.saturating_add(1).max(*next);
    }

    /// Records that the constant pool has an entry of this number.
    fn declare_pool_entry(&mut self, number: u32, value: Option<Constant>) {
        self.body.pools.constant_pool.push((number, value));
        self.body.pools.next_pool_number = self.body.pools.next_pool_number.max(number.saturating_add(1));
    }

    /// The number of a naturally aligned entry of the constant pool that holds `value`.
    pub fn add_to_constant_pool(&mut self, value: Constant) -> u32 {
        self.body.pools.pool_numbers[value].unwrap_or_else(|| {
            let number = self.body.pools.next_pool_number;
            self.declare_pool_entry(number, Some(value));
            *self.body.pools.pool_numbers[value].insert(number)
        })
    }

    /// Adds a jump table. Its index is the `N` of `%jump-table.N`.
    pub fn new_jump_table(&mut self, targets: &[Block]) -> JumpTable {
        self.body.pools.jump_tables.push(EntityList::from_slice(targets, &mut self.body.pools.targets))
    }

    /// Replaces the blocks of `table`, and changes no edge.
    pub fn set_jump_targets(&mut self, table: JumpTable, targets: &[Block]) {
        let list = &mut self.body.pools.jump_tables[table];
        list.clear(&mut self.body.pools.targets);
        list.extend(targets.iter().copied(), &mut self.body.pools.targets);
    }

    pub(super) fn redirect_jump_table(&mut self, table: JumpTable, old: Block, new: Block) {
        let targets = self.body.pools.jump_tables[table].as_mut_slice(&mut self.body.pools.targets);
        targets.iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
    }
}

impl FileDetails {
    /// Those of `function`, for changing them.
    pub fn of_mut(function: &mut Function) -> &mut Self {
        &mut function.body.pools.details
    }

    /// Sets the number and name that the text gives `slot`.
    pub fn label_stack_slot(function: &mut Function, slot: StackSlot, number: u32, name: Option<Text>) {
        function.label_stack_slot(slot, number, name);
    }

    /// Records that the constant pool has an entry of this number.
    pub fn declare_pool_entry(function: &mut Function, number: u32, value: Option<Constant>) {
        function.declare_pool_entry(number, value);
    }
}
