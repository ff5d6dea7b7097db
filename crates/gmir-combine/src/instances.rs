//! How a rule tells the checker where it fires.

use crate::pattern::PatternRule;
use core::ops::DerefMut;
use gmir_builder::MachineIRBuilder;
use gmir_ir::{Flags, Inst, Int, Llt, Opcode, Reg, TypeClass};

/// Where the checker gets the functions that it tries a rule on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Instances<'a> {
    /// From the rule's [`Shape`](crate::Shape)s. That does for a rule that looks no deeper than its root's
    /// inputs, and only at pure instructions.
    Shapes,
    /// From a pattern.
    Pattern(&'a PatternRule),
    /// From a routine that builds one. The rule need not fire on each: near misses are worth drawing too.
    Drawn(fn(&mut dyn Sampler<'_>)),
}

/// A builder of one instance, which also draws its types, constants and values.
///
/// The checker steers the draws toward instances on which the rule fires. The function returns from the block
/// that the builder is left in. Only the checker implements this trait.
///
/// ```
/// # use gmir_combine::Sampler;
/// # use gmir_ir::{TypeClass, opcodes::G_SUB};
/// fn difference_of_sum(s: &mut dyn Sampler<'_>) {
///     let ty = s.any_type(TypeClass::Int);
///     let (x, y, flags) = (s.any_value(ty), s.any_value(ty), s.any_flags(G_SUB));
///     let sum = s.add(x, y);
///     s.flags(flags).sub(sum, y);
/// }
/// ```
pub trait Sampler<'f>: Sealed + DerefMut<Target = MachineIRBuilder<'f>> {
    /// A number below `limit`.
    fn below(&mut self, limit: u32) -> u32;

    /// A type of `class`. The first has the width and lanes that the checker is trying, if the class allows.
    fn any_type(&mut self, class: TypeClass) -> Llt;

    /// An integer: an edge, a mask, a relative of an earlier one, or any other.
    fn any_int(&mut self, width: u32) -> Int;

    /// The bits of a float.
    fn any_float(&mut self, width: u32) -> Int;

    /// Some of the flags that mean something on `opcode`, and often none.
    fn any_flags(&mut self, opcode: Opcode) -> Flags;

    /// A new parameter of the function.
    fn any_param(&mut self, ty: Llt) -> Reg;

    /// Usually a new parameter, and else a constant, an undef, an earlier value or one with known bits.
    fn any_value(&mut self, ty: Llt) -> Reg;

    /// An instruction with any types, flags and inputs, if `opcode` is one that a pattern could name.
    fn any_inst(&mut self, opcode: Opcode) -> Option<Inst>;

    /// Has the function return `value`. If this is never called, it returns the last block's unused results.
    fn observe(&mut self, value: Reg);
}

/// Keeps users from implementing [`Sampler`], so that it can gain methods.
pub trait Sealed {}

impl dyn Sampler<'_> + '_ {
    /// One of `choices`.
    ///
    /// # Panics
    ///
    /// If there are none.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// A constant or splat of [`any_int`](Sampler::any_int).
    pub fn any_constant(&mut self, ty: Llt) -> Reg {
        let value = self.any_int(ty.element_bits());
        self.constant(ty, value)
    }
}
