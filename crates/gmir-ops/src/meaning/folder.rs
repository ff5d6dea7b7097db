//! Constant folding: meanings over the domain of constants.

use super::{Evaluator, Instruction};
use crate::domain::TermIndex;
use crate::domain::{Domain, Lane, Primitive, Term};
use crate::{Int, Llt, OpcodeInfo};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

/// What an instruction gives for constant inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded<'a> {
    /// The lanes of each result in turn. `None` is poison.
    Lanes(&'a [Option<Int>]),
    /// Running the instruction is undefined.
    Undefined,
    /// It has effects, has no meaning, or depends on the platform's maths library.
    NotFoldable,
}

impl<'a> Folded<'a> {
    /// The value of a single scalar result that is not poison.
    pub fn scalar(self) -> Option<&'a Int> {
        if let Self::Lanes([lane]) = self { lane.as_ref() } else { None }
    }
}

/// The constant folder. A warm one allocates nothing unless it computes with more than 128 bits.
///
/// Where a meaning leaves bits open, the folder takes the usual ones: zeros for `G_ANYEXT`, and for a NaN
/// the first NaN input made quiet.
///
/// ```
/// use gmir_ops::meaning::{Folded, Folder, Instruction};
/// use gmir_ops::{Flags, Int, llt::S8, opcodes::G_ADD};
///
/// let (add, hundred) = (G_ADD.info().unwrap(), Int::new(8, 100));
/// let inputs = [(S8, [&hundred]); 2];
/// let mut folder = Folder::default();
/// assert_eq!(folder.fold(add, &Instruction::new(&[S8]), inputs).scalar(), Some(&Int::new(8, -56)));
///
/// let no_wrap = Instruction { flags: Flags::NSW, ..Instruction::new(&[S8]) };
/// assert_eq!(folder.fold(add, &no_wrap, inputs), Folded::Lanes(&[None]));
/// ```
#[derive(Debug, Default)]
pub struct Folder {
    constants: Constants,
    evaluator: Evaluator,
    results: Vec<Option<Int>>,
}

impl Folder {
    /// Computes an instruction from each input's type and lanes. A vector given one lane is a splat.
    ///
    /// The types must fit the opcode, as [`OpcodeInfo::check_types`] confirms.
    pub fn fold<'i>(
        &mut self,
        opcode: &OpcodeInfo,
        instruction: &Instruction,
        inputs: impl IntoIterator<Item = (Llt, impl IntoIterator<Item = &'i Int>)>,
    ) -> Folded<'_> {
        if !opcode.is_pure() {
            return Folded::NotFoldable;
        }
        let constants = self.constants.reset();
        self.evaluator.clear();
        for (ty, lanes) in inputs {
            let lanes = lanes.into_iter().map(|lane| Lane::defined(constants.constant(lane.clone())));
            self.evaluator.push_input(ty, lanes);
        }
        match self.evaluator.run(constants, opcode, instruction).filter(|_| !constants.gave_up.get()) {
            None => Folded::NotFoldable,
            Some((_, Term::TRUE)) => Folded::Undefined,
            Some((lanes, _)) => {
                let values = constants.values.borrow();
                let value =
                    |lane: &Lane| (lane.poison == Term::FALSE).then(|| values[lane.bits.index()].clone());
                self.results.clear();
                self.results.extend(lanes.iter().map(value));
                Folded::Lanes(&self.results)
            }
        }
    }
}

#[derive(Debug, Default)]
struct Constants {
    values: RefCell<Vec<Int>>,
    gave_up: Cell<bool>,
}

impl Constants {
    fn reset(&mut self) -> &Self {
        let values = self.values.get_mut();
        values.clear();
        values.extend([Int::zero(1), Int::one(1)]);
        self.gave_up.set(false);
        self
    }
}

impl Domain for Constants {
    #[inline]
    fn constant(&self, value: Int) -> Term {
        if value.width() == 1 {
            return Term::from_bool(value.is_one());
        }
        let mut values = self.values.borrow_mut();
        let term = Term::new(values.len(), value.width());
        values.push(value);
        term
    }

    fn apply(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Term {
        let values = self.values.borrow();
        let result = primitive.evaluate(width, |position| &values[operands[position].index()]);
        drop(values);
        self.constant(result.unwrap_or_else(|| {
            self.gave_up.set(true);
            Int::zero(width)
        }))
    }

    fn choose(&self, _needed: Term, width: u32) -> Term {
        self.constant(Int::zero(width))
    }
}
