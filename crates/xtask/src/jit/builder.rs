//! The methods of `MachineIRBuilder` that the front ends use, building Cranelift's IR.
//!
//! A `Reg` is the number of a Cranelift value, and a boolean is a byte. Nothing is checked or looked up, so this is
//! no slower than a front end that was written for Cranelift.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self, AliasRegionData, InstBuilder, MemFlagsData, SourceLoc, Type, Value, types,
};
use gmir::builder::Operand;
use gmir::ir::{Location, MemFlags};
use gmir::{Block, IntPredicate, Llt, MemOperand, Reg};
use std::cmp::Ordering;

/// How many bits of a `Reg` number its value.
const VALUE_BITS: u32 = 20;

pub(super) struct CraneliftBuilder<'f> {
    cursor: FuncCursor<'f>,
    entry: ir::Block,
}

fn reg(value: Value) -> Reg {
    Reg::from_u32(value.as_u32())
}

fn value(reg: Reg) -> Value {
    Value::from_u32(reg.as_u32() % (1 << VALUE_BITS))
}

fn native_block(block: Block) -> ir::Block {
    ir::Block::from_u32(block.as_u32())
}

fn native_type(ty: Llt) -> Type {
    Type::int(ty.bits().max(8) as u16).expect("the front ends use only Cranelift's widths")
}

macro_rules! binary_operations {
    ($($name:ident => $native:ident,)*) => {$(
        pub(super) fn $name(&mut self, lhs: Reg, rhs: impl Into<Operand>) -> Reg {
            let rhs = self.operand(self.type_of(lhs), rhs);
            reg(self.cursor.ins().$native(value(lhs), rhs))
        }
    )*};
}

impl<'f> CraneliftBuilder<'f> {
    /// Starts an empty `function` that takes so many words and returns one.
    pub(super) fn new(function: &'f mut ir::Function, params: usize) -> Self {
        let (entry, word) = (function.dfg.make_block(), ir::AbiParam::new(types::I64));
        function.signature.call_conv = cranelift_codegen::isa::CallConv::SystemV;
        function.signature.params.resize(params, word);
        function.signature.returns.push(word);
        (0..params).for_each(|_| _ = function.dfg.append_block_param(entry, types::I64));
        function.layout.append_block(entry);
        Self { cursor: FuncCursor::new(function).at_bottom(entry), entry }
    }

    fn type_of(&self, reg: Reg) -> Type {
        self.cursor.func.dfg.value_type(value(reg))
    }

    fn operand(&mut self, ty: Type, operand: impl Into<Operand>) -> Value {
        let number = match operand.into() {
            Operand::Reg(reg) => return value(reg),
            Operand::Number(number) => number,
            Operand::Bool(holds) => holds.into(),
            other => panic!("the front ends do not use {other:?}"),
        };
        if ty != types::I128 {
            return self.cursor.ins().iconst(ty, (number & ((1 << ty.bits()) - 1)) as i64);
        }
        // Cranelift's rules know a small 128-bit constant only as an extension.
        let low = self.cursor.ins().iconst(types::I64, number as i64);
        if i64::try_from(number).is_ok() {
            return self.cursor.ins().sextend(ty, low);
        }
        let high = self.cursor.ins().iconst(types::I64, (number >> 64) as i64);
        self.cursor.ins().iconcat(low, high)
    }

    pub(super) fn param(&self, index: usize) -> Reg {
        reg(self.cursor.func.dfg.block_params(self.entry)[index])
    }

    pub(super) fn set_location(&mut self, location: Location) {
        if let Location::Number(number) = location {
            self.cursor.set_srcloc(SourceLoc::new(number));
        }
    }

    pub(super) fn constant(&mut self, ty: Llt, number: impl Into<Operand>) -> Reg {
        reg(self.operand(native_type(ty), number))
    }

    binary_operations! {
        add => iadd,
        sub => isub,
        mul => imul,
        smulh => smulhi,
        umulh => umulhi,
        sdiv => sdiv,
        udiv => udiv,
        srem => srem,
        urem => urem,
        and => band,
        or => bor,
        xor => bxor,
        shl => ishl,
        lshr => ushr,
        ashr => sshr,
    }

    /// A constant offset builds nothing, since Cranelift's accesses have offsets. It is kept in the handle.
    pub(super) fn ptr_add(&mut self, base: Reg, offset: impl Into<Operand>) -> Reg {
        match offset.into() {
            Operand::Number(offset @ 0..1024) => Reg::from_u32(base.as_u32() | (offset as u32) << VALUE_BITS),
            offset => self.add(base, offset),
        }
    }

    pub(super) fn saddo(&mut self, lhs: Reg, rhs: Reg) -> (Reg, Reg) {
        let (sum, overflows) = self.cursor.ins().sadd_overflow(value(lhs), value(rhs));
        (reg(sum), reg(overflows))
    }

    pub(super) fn icmp(&mut self, predicate: IntPredicate, lhs: Reg, rhs: impl Into<Operand>) -> Reg {
        let condition = match predicate {
            IntPredicate::Eq => IntCC::Equal,
            IntPredicate::Ne => IntCC::NotEqual,
            IntPredicate::Slt => IntCC::SignedLessThan,
            IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
            IntPredicate::Ult => IntCC::UnsignedLessThan,
            IntPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
            other => panic!("the front ends do not use {other}"),
        };
        let rhs = self.operand(self.type_of(lhs), rhs);
        reg(self.cursor.ins().icmp(condition, value(lhs), rhs))
    }

    pub(super) fn select(
        &mut self,
        ty: Llt,
        condition: Reg,
        first: impl Into<Operand>,
        second: impl Into<Operand>,
    ) -> Reg {
        let (first, second) = (self.operand(native_type(ty), first), self.operand(native_type(ty), second));
        reg(self.cursor.ins().select(value(condition), first, second))
    }

    fn resize(&mut self, ty: Llt, from: Reg, is_signed: bool) -> Reg {
        let ty = native_type(ty);
        reg(match ty.bits().cmp(&self.type_of(from).bits()) {
            Ordering::Equal => value(from),
            Ordering::Less => self.cursor.ins().ireduce(ty, value(from)),
            Ordering::Greater if is_signed => self.cursor.ins().sextend(ty, value(from)),
            Ordering::Greater => self.cursor.ins().uextend(ty, value(from)),
        })
    }

    pub(super) fn sext_or_trunc(&mut self, ty: Llt, from: Reg) -> Reg {
        self.resize(ty, from, true)
    }

    pub(super) fn zext_or_trunc(&mut self, ty: Llt, from: Reg) -> Reg {
        self.resize(ty, from, false)
    }

    /// Tells Cranelift all that the front end tells gmir.
    fn flags(&mut self, access: MemOperand) -> MemFlagsData {
        let regions = &mut self.cursor.func.dfg.alias_regions;
        let region = access
            .region
            .map(|id| regions.insert(AliasRegionData { user_id: id.into(), description: "".into() }));
        let mut flags = MemFlagsData::new().with_notrap().with_alias_region(region);
        if access.align() >= access.ty.bytes().into() {
            flags.set_aligned();
        }
        if access.flags.contains(MemFlags::INVARIANT) { flags.with_readonly().with_can_move() } else { flags }
    }

    pub(super) fn load(&mut self, ty: Llt, address: Reg, access: MemOperand) -> Reg {
        let (flags, offset) = (self.flags(access), (address.as_u32() >> VALUE_BITS) as i32);
        reg(self.cursor.ins().load(native_type(ty), flags, value(address), offset))
    }

    pub(super) fn store(&mut self, stored: Reg, address: Reg, access: MemOperand) {
        let (flags, offset) = (self.flags(access), (address.as_u32() >> VALUE_BITS) as i32);
        self.cursor.ins().store(flags, value(stored), value(address), offset);
    }

    pub(super) fn block(&self) -> Block {
        Block::from_u32(self.cursor.current_block().expect("the cursor is in a block").as_u32())
    }

    pub(super) fn append_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        Block::from_u32(block.as_u32())
    }

    pub(super) fn switch_to(&mut self, block: Block) {
        self.cursor.goto_bottom(native_block(block));
    }

    pub(super) fn br(&mut self, target: Block) {
        self.cursor.ins().jump(native_block(target), &[]);
    }

    pub(super) fn branch(&mut self, condition: Reg, if_true: Block, if_false: Block) {
        self.cursor.ins().brif(value(condition), native_block(if_true), &[], native_block(if_false), &[]);
    }

    pub(super) fn ret(&mut self, [result]: [Reg; 1]) {
        self.cursor.ins().return_(&[value(result)]);
    }

    pub(super) fn phi(&mut self, ty: Llt) -> Reg {
        let block = native_block(self.block());
        reg(self.cursor.func.dfg.append_block_param(block, native_type(ty)))
    }

    /// The branch must exist, and the phis must be given their values in order.
    pub(super) fn add_incoming(&mut self, phi: Reg, incoming: Reg, from: Block) {
        let branch = self.cursor.func.layout.last_inst(native_block(from)).expect("the branch exists");
        let graph = &mut self.cursor.func.dfg;
        let ir::ValueDef::Param(to, _) = graph.value_def(value(phi)) else { panic!("{phi} is not a phi") };
        for edge in
            graph.insts[branch].branch_destination_mut(&mut graph.jump_tables, &mut graph.exception_tables)
        {
            if edge.block(&graph.value_lists) == to {
                edge.append_argument(value(incoming), &mut graph.value_lists);
            }
        }
    }
}
