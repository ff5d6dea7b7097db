//! One function's body, validated and built in one pass.
//!
//! The operand stack holds registers, and locals are the builder's variables. The combiner removes the checks
//! that others imply, forwards memory, and folds the rest.

mod control;
mod layout;
mod memory;
mod numeric;
mod vector;

pub(crate) use layout::Layout;

use crate::Error;
use crate::sections::Body;
use crate::value::llt;
use gmir::ir::Location;
use gmir::llt::{P0, S1, S32, V2S64};
use gmir::{Function, IntPredicate, MachineIRBuilder, Reg, Variable};
use wasmparser::{BlockType, Operator, OperatorsReader};

/// The symbol of the memory's first byte.
pub(crate) const MEMORY: &str = "memory";

struct Translator<'a> {
    b: MachineIRBuilder<'a>,
    layout: &'a Layout<'a>,
    /// An `i32` may still be a boolean here, and a `v128` may have any lanes.
    stack: Vec<Reg>,
    locals: Vec<Variable>,
    frames: Vec<control::Frame>,
    /// In unreachable code, how many constructs have been opened since it began.
    skipped_depth: Option<u32>,
    memory_base: Option<Reg>,
    /// The memory's length, if it has been loaded since the last call or label.
    memory_length: Option<Reg>,
    /// Where in the module the operator is.
    offset: u32,
}

pub(crate) fn translate(
    layout: &Layout<'_>,
    (header, body): Body<'_>,
    function: &mut Function,
) -> Result<(), Error> {
    let (callee, ty) = (&layout.callees[header.index as usize], header.ty);
    function.reset(callee.name, layout.signatures[&callee.type_number].clone());
    function.settings_mut().quiets_nans = true;
    let mut b = MachineIRBuilder::at_entry(function);

    let (mut validator, mut reader) = (header.into_validator(Default::default()), body.get_binary_reader());
    let param_count = validator.len_locals() as usize;
    validator.read_locals(&mut reader)?;
    let types = (0..).map_while(|index| validator.get_local_type(index)).map(llt);
    let locals = Vec::from_iter(types.enumerate().map(|(index, ty)| {
        let (local, value) =
            (b.declare(ty), if index < param_count { b.param(index) } else { b.constant(ty, 0) });
        b.set(local, value);
        local
    }));

    let memory_base = layout.memory.map(|_| b.global_value(P0, MEMORY));
    let (stack, frames, skipped_depth, memory_length, offset) = Default::default();
    let mut translator =
        Translator { b, layout, stack, locals, frames, skipped_depth, memory_base, memory_length, offset };
    translator.open_body(BlockType::FuncType(ty));
    let mut operators = OperatorsReader::new(reader);
    while !operators.eof() {
        let (operator, offset) = operators.read_with_offset()?;
        validator.op(offset, &operator)?;
        translator.offset = offset as u32;
        translator.b.set_location(Location::Unknown);
        translator.step(&operator)?;
    }
    Ok(operators.finish()?)
}

impl Translator<'_> {
    fn step(&mut self, operator: &Operator<'_>) -> Result<(), Error> {
        if self.skipped_depth.is_some() {
            self.skip(operator);
            return Ok(());
        }
        match *operator {
            Operator::Nop => {}
            Operator::Drop => _ = self.stack.pop(),
            Operator::LocalGet { local_index } => {
                self.stack.push(self.b.get(self.locals[local_index as usize]))
            }
            Operator::LocalSet { local_index } => {
                let value = self.pop();
                self.b.set(self.locals[local_index as usize], value);
            }
            Operator::LocalTee { local_index } => {
                let value = self.pop();
                self.b.set(self.locals[local_index as usize], value);
                self.stack.push(value);
            }
            Operator::Select | Operator::TypedSelect { .. } => {
                let (condition, [if_true, if_false]) = (self.pop_condition(), self.pop_many());
                self.stack.push(self.b.select(self.b.ty(if_true), condition, if_true, if_false));
            }
            _ if let Some(value) = self.compute(operator).or_else(|| self.read(operator)) => {
                self.stack.push(value)
            }
            _ if self.write(operator) || self.steer(operator)? => {}
            _ => {
                let value = self.compute_vector(operator);
                self.stack.push(value);
            }
        }
        Ok(())
    }

    /// Gives the operator's place to what is built for it. Only what may trap needs one.
    fn located(&mut self) -> &mut Self {
        self.b.set_location(Location::Number(self.offset));
        self
    }

    fn pop_as_it_is(&mut self) -> Reg {
        self.stack.pop().expect("the code is valid")
    }

    /// `value` in the type that variables and signatures have for it.
    fn widen(&mut self, value: Reg) -> Reg {
        match self.b.ty(value) {
            S1 => self.b.zext(S32, value),
            ty if ty.is_vector() && ty != V2S64 => self.b.bitcast(V2S64, value),
            _ => value,
        }
    }

    fn pop(&mut self) -> Reg {
        let value = self.pop_as_it_is();
        self.widen(value)
    }

    /// The top values, deepest first.
    fn pop_many<const N: usize>(&mut self) -> [Reg; N] {
        let mut values = [(); N].map(|()| self.pop());
        values.reverse();
        values
    }

    fn pop_list(&mut self, count: usize) -> Vec<Reg> {
        let values = self.stack.split_off(self.stack.len() - count);
        values.into_iter().map(|value| self.widen(value)).collect()
    }

    fn pop_condition(&mut self) -> Reg {
        let value = self.pop_as_it_is();
        if self.b.ty(value) == S1 { value } else { self.b.icmp(IntPredicate::Ne, value, 0) }
    }
}
