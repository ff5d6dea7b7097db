//! The typed methods, generated from the opcode table.

use crate::{MachineIRBuilder, Operand};
use gmir_ir::{
    Attr, Block, Function, Inst, Int, JumpTable, Llt, MemOperand, Reg, StackSlot, Symbol, SymbolData,
    SymbolKind, opcodes,
};
use smallvec::SmallVec;

/// A symbol, or the name of a global.
pub trait IntoSymbol {
    /// The symbol's handle in `function`.
    fn into_symbol(self, function: &mut Function) -> Symbol;
}

impl IntoSymbol for Symbol {
    fn into_symbol(self, _: &mut Function) -> Symbol {
        self
    }
}

impl IntoSymbol for &SymbolData {
    fn into_symbol(self, function: &mut Function) -> Symbol {
        function.intern_symbol(self)
    }
}

impl IntoSymbol for &str {
    fn into_symbol(self, function: &mut Function) -> Symbol {
        function.symbol(self, SymbolKind::Global)
    }
}

/// The type of the argument that gives each kind of attribute.
#[rustfmt::skip]
macro_rules! attr_type {
    (Int) => { &Int };
    (Imm) => { u32 };
    (Imms) => { &[i32] };
    (Mask) => { &[i32] };
    (Symbol) => { impl IntoSymbol };
    (Operand) => { &str };
    ($handle:ident) => { $handle };
}

#[rustfmt::skip]
macro_rules! attr {
    ($function:expr) => { Attr::None };
    ($function:expr, Int $value:ident) => { Attr::Int($function.intern_constant($value)) };
    ($function:expr, Imms $value:ident) => { Attr::Imms($function.intern_numbers($value)) };
    ($function:expr, Mask $value:ident) => { Attr::Mask($function.intern_numbers($value)) };
    ($function:expr, Symbol $value:ident) => { Attr::Symbol($value.into_symbol($function)) };
    ($function:expr, Operand $value:ident) => { Attr::Operand($function.intern_text($value)) };
    ($function:expr, $kind:ident $value:ident) => { Attr::$kind($value) };
}

/// A method returns its instruction's result, its pair of results, or else the instruction.
#[rustfmt::skip]
macro_rules! returned {
    (type []) => { Inst };
    (type [$first:literal]) => { Reg };
    (type [$first:literal $second:literal]) => { (Reg, Reg) };
    ([] $builder:ident($opcode:expr, $ty:expr, $($rest:tt)*)) => { $builder.op_inst($opcode, $($rest)*) };
    ([$first:literal] $builder:ident $arguments:tt) => { $builder.op $arguments[0] };
    ([$first:literal $second:literal] $builder:ident $arguments:tt) => {{
        let results = $builder.op $arguments;
        (results[0], results[1])
    }};
}

macro_rules! method {
    (by_hand $($row:tt)*) => {};
    (ManyInputs $(#[$doc:meta])* $opcode:ident $name:ident [$ty:ident] [$inputs:ident] [] [] $results:tt) => {
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, $ty: Llt, $inputs: impl IntoIterator<Item = impl Into<Operand>>) -> Reg {
            let inputs: SmallVec<[Operand; 8]> = $inputs.into_iter().map(Into::into).collect();
            self.op(opcodes::$opcode, $ty, &inputs, Attr::None, &[])[0]
        }
    };
    (
        $(#[$doc:meta])* $opcode:ident $name:ident
        [$($ty:ident)?] [$($input:ident)*] [$($attr:ident $kind:ident)?] [$($access:ident)*] $results:tt
    ) => {
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $name(
            &mut self,
            $($ty: Llt,)?
            $($input: impl Into<Operand>,)*
            $($attr: attr_type!($kind),)?
            $($access: MemOperand,)*
        ) -> returned!(type $results) {
            let attr = attr!(self.function $(, $kind $attr)?);
            returned!($results self(
                opcodes::$opcode, [$($ty,)? Llt::INVALID][0], &[$($input.into()),*], attr, &[$($access),*]
            ))
        }
    };
}

macro_rules! methods {
    ($(
        $(#[$doc:meta])*
        $opcode:ident $name:ident $(<$ty:ident>)?
            ($($input:ident: $input_type:literal),* $(; $attr:ident: $kind:ident)?) $(@($($access:ident),+))?
            -> ($($result:literal),*) $($arity:ident)? [$($class:ident),*]
            $(if $rule:ident)? $({$($property:ident),+})? $(=> $($meaning:ident)::+)? $(, $by_hand:ident)?;
    )*) => {
        impl MachineIRBuilder<'_> {$(
            method! {
                $($by_hand)? $($arity)? $(#[$doc])* $opcode $name
                [$($ty)?] [$($input)*] [$($attr $kind)?] [$($($access)+)?] [$($result)*]
            }
        )*}
    };
}

gmir_ops::with_opcode_table!(methods);
