//! The engine that runs on actual values.
//!
//! It can track which bits are *open*: those that another choice, of an undef for example, could change. It also
//! knows when two values depend on the choices alike, as one that a loop computes each time round does.

mod math;
mod memory;
mod open;

pub(crate) use math::to_f64;
pub(crate) use memory::{Byte, Memory};

use crate::Reason;
use crate::engine::{Engine, ExternalCall, MemoryRequest};
use fastrand::Rng;
use gmir_ir::Int;
use gmir_ir::domain::TermIndex;
use gmir_ir::domain::{Domain, FloatOp, Lane, Primitive, Term};
use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Some bits, and which of them are open.
#[derive(Clone, Debug)]
pub(crate) struct Tracked {
    pub(crate) value: Int,
    pub(crate) open: Option<Int>,
}

/// One lane of a result or an argument.
#[derive(Clone, Debug)]
pub(crate) struct TrackedLane {
    pub(crate) bits: Tracked,
    pub(crate) is_poison: bool,
    /// Whether another choice could make it poison, or not.
    pub(crate) poison_is_open: bool,
}

/// A call to an unknown function, with all that the callee could see.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) callee: String,
    pub(crate) arguments: Vec<Vec<TrackedLane>>,
    pub(crate) memory: Vec<Byte>,
}

/// How open bits get their values.
#[derive(Default)]
pub(crate) struct Choices {
    /// The values to take, in order. Each choice made is left here, at its own width.
    pub(crate) values: Vec<Int>,
    pub(crate) made: usize,
    /// Gives the choices beyond those listed, which otherwise are zero.
    pub(crate) junk: Option<Rng>,
    pub(crate) are_tracked: bool,
}

/// What a run's float arithmetic was like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arithmetic {
    /// Whether every result was finite and needed no rounding.
    pub(crate) is_exact: bool,
    /// Whether every operand and result was zero or of a moderate size.
    pub(crate) is_tame: bool,
}

#[derive(Clone)]
struct Entry {
    tracked: Tracked,
    /// A hash of how it depends on the choices, or zero if it does not. Whatever those are, the xor of two values
    /// with one derivation is the same.
    derivation: u64,
}

pub(crate) struct Concrete {
    values: RefCell<Vec<Entry>>,
    /// How many open values have come from a choice or from memory.
    sources: Cell<u64>,
    /// How many values, counting wide ones by their size, may be made before the next collection.
    room: Cell<isize>,
    pub(crate) choices: RefCell<Choices>,
    pub(crate) memory: RefCell<Memory>,
    pub(crate) events: RefCell<Vec<Event>>,
    /// Whether open bits decided a branch, an address, or that the behaviour was defined.
    pub(crate) was_steered: Cell<bool>,
    pub(crate) arithmetic: Cell<Arithmetic>,
}

const ROOM: isize = 1 << 14;

impl Concrete {
    pub(crate) fn new(memory: Memory) -> Self {
        let bit = |value| Entry { tracked: Tracked { value: Int::new(1, value), open: None }, derivation: 0 };
        Self {
            values: RefCell::new(vec![bit(0), bit(1)]),
            sources: Cell::new(0),
            room: Cell::new(ROOM),
            choices: RefCell::default(),
            memory: RefCell::new(memory),
            events: RefCell::default(),
            was_steered: Cell::new(false),
            arithmetic: Cell::new(Arithmetic { is_exact: true, is_tame: true }),
        }
    }

    /// Forgets all of the last run but its memory and the values of its choices.
    pub(crate) fn restart(&self) {
        self.values.borrow_mut().truncate(2);
        self.room.set(ROOM);
        self.choices.borrow_mut().made = 0;
        self.events.borrow_mut().clear();
        self.was_steered.set(false);
        self.arithmetic.set(Arithmetic { is_exact: true, is_tame: true });
    }

    /// Adds a value that is derived from no other.
    #[inline]
    fn add(&self, tracked: Tracked) -> Term {
        let derivation = if tracked.open.is_some() { self.new_derivation() } else { 0 };
        self.add_entry(Entry { tracked, derivation })
    }

    fn new_derivation(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.sources.replace(self.sources.get() + 1).hash(&mut hasher);
        hasher.finish()
    }

    #[inline]
    fn add_entry(&self, entry: Entry) -> Term {
        let tracked = &entry.tracked;
        let width = tracked.value.width();
        if width == 1 && tracked.open.is_none() {
            return Term::from_bool(tracked.value.is_one());
        }
        self.room.set(self.room.get() - 1 - (width / 512) as isize);
        let mut values = self.values.borrow_mut();
        values.push(entry);
        Term::new(values.len() - 1, width)
    }

    fn get(&self, term: Term) -> Tracked {
        self.values.borrow()[term.index()].tracked.clone()
    }

    /// The lane for an argument. Poison gets arbitrary bits, which nothing may depend on.
    pub(crate) fn import(&self, lane: &Option<Int>, width: u32) -> Lane {
        let bits = self.constant(lane.clone().unwrap_or_else(|| Int::zero(width)));
        Lane { bits, poison: Term::from_bool(lane.is_none()) }
    }

    pub(crate) fn export(&self, lane: Lane) -> TrackedLane {
        let poison = &self.values.borrow()[lane.poison.index()].tracked;
        TrackedLane {
            bits: self.get(lane.bits),
            is_poison: poison.value.is_one(),
            poison_is_open: poison.open.is_some(),
        }
    }

    fn address(&self, term: Term) -> u64 {
        self.concrete_value(term).and_then(|address| address.to_u64()).unwrap_or_default()
    }

    fn next_choice(&self, width: u32) -> Tracked {
        let choices = &mut *self.choices.borrow_mut();
        let value = match (choices.values.get(choices.made), &mut choices.junk) {
            (Some(listed), _) => listed.zext_or_trunc(width),
            (None, Some(rng)) => match rng.u8(..8) {
                0 => Int::zero(width),
                1 => Int::all_ones(width),
                _ => random(rng, width),
            },
            (None, None) => Int::zero(width),
        };
        match choices.values.get_mut(choices.made) {
            Some(listed) => *listed = value.clone(),
            None if choices.are_tracked || choices.junk.is_some() => choices.values.push(value.clone()),
            None => {}
        }
        choices.made += 1;
        Tracked { value, open: choices.are_tracked.then(|| Int::all_ones(width)) }
    }

    #[inline(never)]
    fn float<'a>(&self, op: FloatOp, width: u32, count: usize, operand: &dyn Fn(usize) -> &'a Int) -> Int {
        let (value, is_exact) = match (op, op.evaluate(width, operand)) {
            (_, Some(rounded)) => (rounded.bits, rounded.is_exact),
            (FloatOp::Math(function), None) => (math::evaluate(function, width, operand), false),
            (_, None) => (Int::zero(width), false),
        };
        let so_far = self.arithmetic.get();
        let is_tame = so_far.is_tame && math::is_tame(&value) && (0..count).map(operand).all(math::is_tame);
        self.arithmetic.set(Arithmetic { is_exact: so_far.is_exact && is_exact, is_tame });
        value
    }
}

/// The derivation of a primitive's result. That of an xor is the xor of its operands', so equal ones cancel.
#[inline(never)]
fn derive<'a>(primitive: Primitive, width: u32, count: usize, operand: &dyn Fn(usize) -> &'a Entry) -> u64 {
    let is_same = || {
        operand(0).derivation == operand(1).derivation && operand(0).tracked.value == operand(1).tracked.value
    };
    match primitive {
        Primitive::Xor => operand(0).derivation ^ operand(1).derivation,
        Primitive::Sub | Primitive::Equal | Primitive::ULess if is_same() => 0,
        _ => {
            let mut hasher = DefaultHasher::new();
            (primitive, width).hash(&mut hasher);
            (0..count)
                .map(operand)
                .for_each(|entry| (entry.derivation, &entry.tracked.value).hash(&mut hasher));
            hasher.finish()
        }
    }
}

/// Uniformly random bits.
pub(crate) fn random(rng: &mut Rng, width: u32) -> Int {
    if width <= u128::BITS {
        return Int::from_u128(width, rng.u128(..));
    }
    let mut bytes = vec![0; width.div_ceil(8) as usize];
    rng.fill(&mut bytes);
    Int::from_le_bytes(width, &bytes)
}

impl Domain for Concrete {
    fn constant(&self, value: Int) -> Term {
        self.add(Tracked { value, open: None })
    }

    fn apply(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Term {
        let values = self.values.borrow();
        let entry = |position: usize| &values[operands[position].index()];
        let operand = |position| &entry(position).tracked;
        let bits = |position| &operand(position).value;
        let value = match primitive {
            Primitive::Float(op) => self.float(op, width, operands.len(), &bits),
            _ => primitive.evaluate(width, bits).unwrap_or_else(|| Int::zero(width)),
        };
        let is_open = (0..operands.len()).any(|position| operand(position).open.is_some());
        let open = is_open.then(|| open::bits_of(primitive, width, &operand)).filter(|open| !open.is_zero());
        let derivation = if open.is_some() { derive(primitive, width, operands.len(), &entry) } else { 0 };
        drop(values);
        self.add_entry(Entry {
            tracked: Tracked { value, open: open.filter(|_| derivation != 0) },
            derivation,
        })
    }

    fn choose(&self, needed: Term, width: u32) -> Term {
        let needed = self.get(needed);
        if needed.value.is_one() {
            return self.add(self.next_choice(width));
        }
        self.add(Tracked { value: Int::zero(width), open: needed.open.map(|_| Int::all_ones(width)) })
    }
}

impl Engine for Concrete {
    fn concrete_value(&self, term: Term) -> Option<Int> {
        let Tracked { value, open } = self.get(term);
        self.was_steered.set(self.was_steered.get() || open.is_some());
        Some(value)
    }

    fn forbid(&self, condition: Term) -> bool {
        self.concrete_value(condition).is_some_and(|holds| holds.is_one())
    }

    fn touch(&self, access: MemoryRequest) -> Term {
        Term::from_bool(self.memory.borrow_mut().touch(self.address(access.address), &access))
    }

    fn read(&self, address: Term, size: u32, _may_be_on_stack: bool) -> Term {
        let bytes = self.memory.borrow_mut().read(self.address(address), size, || self.next_choice(8));
        self.add(bytes)
    }

    fn initial(&self, address: Term) -> Term {
        self.constant(Int::from_u128(8, self.memory.borrow().unwritten(self.address(address)).into()))
    }

    fn write(&self, address: Term, bytes: Term) -> Result<(), Reason> {
        self.memory.borrow_mut().write(self.address(address), &self.get(bytes))
    }

    fn forget(&self, start: Term, end: Term) {
        self.memory.borrow_mut().forget(self.address(start)..self.address(end));
    }

    fn call(&self, call: &ExternalCall) -> Result<Vec<Term>, Reason> {
        let mut memory = self.memory.borrow_mut();
        let export = |lanes: &crate::engine::Lanes| lanes.iter().map(|&lane| self.export(lane)).collect();
        self.events.borrow_mut().push(Event {
            callee: call.callee.into(),
            arguments: call.arguments.iter().map(export).collect(),
            memory: memory.changes(call.shared),
        });
        memory.scramble(call.shared);
        let result = |(index, &width)| self.constant(memory.arbitrary_result(index, width));
        Ok(call.results.iter().enumerate().map(result).collect())
    }

    fn is_crowded(&self) -> bool {
        self.room.get() < 0
    }

    fn keep_only(&self, roots: &mut dyn Iterator<Item = &mut Term>) {
        let old = self.values.borrow_mut().split_off(2);
        let mut visited = 0;
        for root in roots {
            visited += 1 + root.width() as isize / 512;
            if let Some(index) = root.index().checked_sub(2) {
                *root = self.add_entry(old[index].clone());
            }
        }
        // Room in proportion to the roots keeps the cost of collecting linear.
        self.room.set(ROOM + visited);
    }
}
