//! What a meaning is given, and how it is run.

use crate::domain::DomainBits;
use crate::domain::{Bits, Domain, FloatFormat, Lane, Term};
use crate::{
    BooleanContent, DataModel, Flags, FloatPredicate, Int, IntPredicate, Llt, OpcodeInfo, TypeClass,
};
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;

/// The value of an instruction's attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute<'a> {
    /// It has none that a meaning reads.
    #[default]
    None,
    /// An integer constant, or the bits of a float.
    Int(&'a Int),
    /// An integer comparison.
    IntPredicate(IntPredicate),
    /// A float comparison.
    FloatPredicate(FloatPredicate),
    /// One small number.
    Imm(u32),
    /// A shuffle mask.
    Mask(&'a [i32]),
}

/// All that a meaning knows of an instruction, apart from its inputs.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    /// The type of each result.
    pub results: &'a [Llt],
    /// Its flags.
    pub flags: Flags,
    /// Its attribute.
    pub attribute: Attribute<'a>,
    /// The data model of its function.
    pub model: DataModel,
    /// Whether its function's arithmetic always makes a NaN quiet.
    pub quiets_nans: bool,
}

impl<'a> Instruction<'a> {
    /// An instruction with no flags or attribute, in the default data model.
    pub fn new(results: &'a [Llt]) -> Self {
        Self {
            results,
            flags: Flags::empty(),
            attribute: Attribute::None,
            model: DataModel::default(),
            quiets_nans: false,
        }
    }
}

/// Runs meanings. It keeps its storage, so a warm one allocates nothing.
#[derive(Debug, Default)]
pub struct Evaluator {
    inputs: Vec<(Llt, Range<usize>)>,
    lanes: Vec<Lane>,
    results: Vec<Lane>,
    traps: [Option<Term>; 2],
}

impl Evaluator {
    /// Forgets the inputs.
    #[inline]
    pub fn clear(&mut self) {
        self.inputs.clear();
        self.lanes.clear();
    }

    /// Adds an input. A vector that is given one lane is a splat.
    #[inline]
    pub fn push_input(&mut self, ty: Llt, lanes: impl IntoIterator<Item = Lane>) {
        let start = self.lanes.len();
        self.lanes.extend(lanes);
        if let [splat] = self.lanes[start..] {
            self.lanes.resize(start + ty.lanes() as usize, splat);
        }
        self.inputs.push((ty, start..self.lanes.len()));
    }

    /// Applies the meaning of `opcode` to the inputs.
    ///
    /// Gives the lanes of each result in turn, and the condition under which the behaviour is undefined.
    /// Gives nothing if it has no meaning for these types.
    #[inline]
    pub fn run(
        &mut self,
        domain: &dyn Domain,
        opcode: &OpcodeInfo,
        instruction: &Instruction,
    ) -> Option<(&[Lane], Term)> {
        let meaning = opcode.meaning.filter(|_| !self.has_foreign_float(opcode, instruction.results))?;
        self.results.clear();
        let lanes = instruction.results.iter().map(|ty| ty.lanes() as usize).sum();
        self.results.resize(lanes, Lane::defined(Term::FALSE));
        let op = Operation {
            domain,
            instruction,
            inputs: &self.inputs,
            lanes: &self.lanes,
            results: Cell::from_mut(&mut self.results[..]).as_slice_of_cells(),
            given: Cell::new(0),
            lane: Cell::new(0),
            poison: Cell::new(Term::FALSE),
            undefined: Cell::new(Term::FALSE),
            traps: Default::default(),
        };
        meaning(&op);
        let (is_complete, undefined) = (op.given.get() == lanes, op.undefined.get());
        self.traps = op.traps.each_ref().map(Cell::get);
        is_complete.then_some((&self.results, undefined))
    }

    /// The conditions under which the last instruction traps with its code, and failing that with the next code.
    #[inline]
    pub fn traps(&self) -> [Option<Term>; 2] {
        self.traps
    }

    /// Whether an operand is a float in x87's format, which is not IEEE 754's.
    #[inline]
    fn has_foreign_float(&self, opcode: &OpcodeInfo, results: &[Llt]) -> bool {
        let inputs = self.inputs.iter().map(|(ty, _)| ty).zip(opcode.inputs);
        opcode.classes.contains(&TypeClass::Float)
            && inputs.chain(results.iter().zip(opcode.results)).any(|(ty, &index)| {
                opcode.classes[usize::from(index)] == TypeClass::Float
                    && FloatFormat::of_width(ty.element_bits()).is_none()
            })
    }
}

/// One lane of each result: [`Bits`], or a pair of them.
pub trait Results<'a> {
    /// The first result, and the second if there is one.
    fn split(self) -> (Bits<'a>, Option<Bits<'a>>);
}

impl<'a> Results<'a> for Bits<'a> {
    fn split(self) -> (Bits<'a>, Option<Bits<'a>>) {
        (self, None)
    }
}

impl<'a> Results<'a> for (Bits<'a>, Bits<'a>) {
    fn split(self) -> (Bits<'a>, Option<Bits<'a>>) {
        (self.0, Some(self.1))
    }
}

/// One execution of an instruction, as its [`Meaning`](super::Meaning) sees it.
///
/// Most meanings are one call of [`map`](Self::map). The others read [`input`](Self::input)s and
/// [`give`](Self::give) each lane. A meaning that gives no results says that it does not cover the types.
pub struct Operation<'a> {
    domain: &'a dyn Domain,
    instruction: &'a Instruction<'a>,
    inputs: &'a [(Llt, Range<usize>)],
    lanes: &'a [Lane],
    results: &'a [Cell<Lane>],
    given: Cell<usize>,
    lane: Cell<usize>,
    poison: Cell<Term>,
    undefined: Cell<Term>,
    traps: [Cell<Option<Term>>; 2],
}

crate::opaque_debug!(Operation<'_>);

/// The instruction.
impl<'a> Operation<'a> {
    /// The domain of its values.
    pub(super) fn domain(&self) -> &'a dyn Domain {
        self.domain
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.instruction.flags.intersects(flags)
    }

    /// Its attribute.
    pub fn attribute(&self) -> Attribute<'a> {
        self.instruction.attribute
    }

    /// Its immediate, or zero.
    pub fn imm(&self) -> u32 {
        if let Attribute::Imm(imm) = self.attribute() { imm } else { 0 }
    }

    /// The data model.
    pub fn model(&self) -> DataModel {
        self.instruction.model
    }

    pub(super) fn quiets_nans(&self) -> bool {
        self.instruction.quiets_nans
    }

    /// The type of result `position`.
    #[inline]
    pub fn result_type(&self, position: usize) -> Llt {
        self.instruction.results[position]
    }

    /// The width of a lane of the first result.
    #[inline]
    pub fn width(&self) -> u32 {
        self.result_type(0).element_bits()
    }

    /// The type of input `position`.
    #[inline]
    pub fn input_type(&self, position: usize) -> Llt {
        self.inputs[position].0
    }

    /// The lanes of input `position`.
    #[inline]
    pub fn input(&self, position: usize) -> &'a [Lane] {
        &self.lanes[self.inputs[position].1.clone()]
    }

    /// The lanes of every input in turn.
    pub fn all_inputs(&self) -> &'a [Lane] {
        self.lanes
    }

    /// The bits that `term` stands for.
    #[inline]
    pub fn bits(&self, term: Term) -> Bits<'a> {
        Bits::new(self.domain, term)
    }

    /// A constant.
    #[inline]
    pub fn constant(&self, value: Int) -> Bits<'a> {
        self.bits(self.domain.constant(value))
    }
}

/// Giving results.
impl<'a> Operation<'a> {
    /// Computes each lane of the results from that lane of the inputs. Poison in any input spreads to them.
    #[inline]
    pub fn map<const N: usize, R: Results<'a>>(&self, compute: impl Fn([Bits<'a>; N]) -> R) {
        self.map_split(&|inputs| compute(inputs).split());
    }

    /// Each meaning would otherwise have a copy of this to compile.
    #[inline(never)]
    fn map_split<const N: usize>(&self, compute: &dyn Fn([Bits<'a>; N]) -> (Bits<'a>, Option<Bits<'a>>)) {
        let count = self.result_type(0).lanes() as usize;
        for index in 0..count {
            let lanes: [Lane; N] = core::array::from_fn(|position| self.lane(position, index));
            self.poison.set(Term::FALSE);
            self.lane.set(index);
            let (first, second) = compute(lanes.map(|lane| self.read(lane)));
            for (slot, bits) in [(index, Some(first)), (count + index, second)] {
                if let Some(bits) = bits {
                    self.results[slot].set(Lane { bits: bits.term(), poison: self.poison.get() });
                    self.given.set(self.given.get() + 1);
                }
            }
        }
    }

    /// Lane `index` of input `position`. A scalar stands in every lane.
    #[inline]
    pub fn lane(&self, position: usize, index: usize) -> Lane {
        let lanes = self.input(position);
        *lanes.get(index).unwrap_or(&lanes[0])
    }

    /// The bits of `lane`, whose poison spreads to the lane being computed.
    #[inline]
    pub fn read(&self, lane: Lane) -> Bits<'a> {
        self.poison_if(self.bits(lane.poison));
        self.bits(lane.bits)
    }

    /// Finishes the lane being computed, and begins the next.
    pub fn give(&self, bits: Bits) {
        let lane = Lane { bits: bits.term(), poison: self.poison.replace(Term::FALSE) };
        self.results[self.given.replace(self.given.get() + 1)].set(lane);
    }

    /// Gives each of `lanes` as it is.
    pub fn give_all(&self, lanes: impl IntoIterator<Item = Lane>) {
        lanes.into_iter().for_each(|lane| self.give(self.read(lane)));
    }

    /// Makes the lane being computed poison where `condition` holds.
    #[inline]
    pub fn poison_if(&self, condition: Bits<'a>) {
        self.poison.set((self.bits(self.poison.get()) | condition).term());
    }

    /// Gives poison if the instruction has any of `flags`, where the promise is `broken`.
    #[inline]
    pub fn promise(&self, flags: Flags, broken: impl FnOnce() -> Bits<'a>) {
        if self.has(flags) {
            self.poison_if(broken());
        }
    }

    /// Makes the behaviour undefined where `condition` holds.
    #[inline]
    pub fn undefined_if(&self, condition: Bits<'a>) {
        self.undefined.set((self.bits(self.undefined.get()) | condition).term());
    }

    /// Traps where `condition` holds, with the instruction's code plus `cause`.
    pub(super) fn trap_if(&self, cause: usize, condition: Bits<'a>) {
        self.traps[cause].set(Some(condition.term()));
    }

    /// Within [`map`](Self::map): whether the current lane of input `position` is poison.
    pub fn is_poison(&self, position: usize) -> Bits<'a> {
        self.bits(self.lane(position, self.lane.get()).poison)
    }

    /// A condition as one lane of result `position`, which is a boolean of any width.
    pub fn boolean(&self, position: usize, condition: Bits<'a>) -> Bits<'a> {
        let ty = self.result_type(position);
        match self.model().booleans(ty) {
            BooleanContent::ZeroOrOne => condition.zext_or_trunc(ty.element_bits()),
            BooleanContent::ZeroOrAllOnes => condition.sext_or_trunc(ty.element_bits()),
        }
    }

    /// A lane of input `position` as a condition. A boolean that is neither false nor true gives poison.
    pub fn condition(&self, position: usize, boolean: Bits<'a>) -> Bits<'a> {
        if boolean.width() == 1 {
            return boolean;
        }
        let is_true = boolean.equals(self.constant(self.model().true_value(self.input_type(position))));
        self.poison_if(!is_true & !boolean.is(0));
        is_true
    }

    /// One lane or the other. Poison in the one not picked is hidden.
    pub fn pick(&self, condition: Bits<'a>, if_true: Lane, if_false: Lane) -> Lane {
        let pick = |if_true, if_false| condition.select(self.bits(if_true), self.bits(if_false)).term();
        Lane { bits: pick(if_true.bits, if_false.bits), poison: pick(if_true.poison, if_false.poison) }
    }
}
