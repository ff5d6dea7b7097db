//! The engine that runs on formulas, so that one run covers every input.

pub(crate) mod algebra;
pub(crate) mod choices;
mod graph;
pub(crate) mod smt;
pub(crate) mod wiring;

pub(crate) use graph::{Graph, Node, Outline};

use crate::Reason;
use crate::engine::{AddressMap, Engine, ExternalCall, GRANULE, MemoryRequest};
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Primitive, Term};
use gmir_ir::{Int, MemFlags};
use std::cell::{Cell, Ref, RefCell};

/// Each read looks through all earlier writes, so their number is limited.
const MAX_CHANGES: usize = 1 << 11;

/// A variable that stands for open bits.
pub(crate) struct Choice {
    pub(crate) value: Term,
    /// The condition under which a run on actual values makes this choice.
    pub(crate) is_made: Term,
}

/// Something done to memory, under a guard.
#[derive(Clone, Copy)]
enum Change {
    Write { guard: Term, address: Term, byte: Term },
    Forget { guard: Term, start: Term, end: Term },
}

/// One function's run. The graph is shared with the other's, so what they compute alike is one term.
pub(crate) struct Symbolic<'g> {
    graph: &'g Graph,
    map: AddressMap,
    guard: Cell<Term>,
    undefined: Cell<Term>,
    choices: RefCell<Vec<Choice>>,
    changes: RefCell<Vec<Change>>,
    accesses: RefCell<Vec<(Term, MemoryRequest)>>,
}

impl<'g> Symbolic<'g> {
    pub(crate) fn new(graph: &'g Graph, map: AddressMap) -> Self {
        Self {
            graph,
            map,
            guard: Cell::new(Term::TRUE),
            undefined: Cell::new(Term::FALSE),
            choices: RefCell::default(),
            changes: RefCell::default(),
            accesses: RefCell::default(),
        }
    }

    /// The condition under which the run is undefined.
    pub(crate) fn undefined(&self) -> Term {
        self.undefined.get()
    }

    pub(crate) fn choices(&self) -> Ref<'_, Vec<Choice>> {
        self.choices.borrow()
    }

    fn bits(&self, term: Term) -> Bits<'g> {
        Bits::new(self.graph, term)
    }

    fn any(&self, conditions: impl Iterator<Item = Bits<'g>>) -> Bits<'g> {
        let conditions = conditions.take_while(|_| !self.graph.is_too_large());
        conditions.fold(self.bits(Term::FALSE), |any, condition| any | condition)
    }

    fn is_private(&self, address: Bits<'g>) -> Bits<'g> {
        let private = self.map.private();
        (address - address.number(private.start)).ult(address.number(private.end - private.start))
    }

    /// What a byte holds, and whether that is because it was written.
    fn byte(&self, at: Bits<'g>) -> (Bits<'g>, Bits<'g>) {
        let mut hits = Vec::new();
        for &change in self.changes.borrow().iter().rev().take_while(|_| !self.graph.is_too_large()) {
            let (hit, byte) = match change {
                Change::Write { guard, address, byte } => {
                    (self.bits(guard) & at.equals(self.bits(address)), Some(byte))
                }
                Change::Forget { guard, start, end } => {
                    (self.bits(guard) & !at.ult(self.bits(start)) & at.ult(self.bits(end)), None)
                }
            };
            hits.push((hit, byte));
            if hit.known() == Some(true) {
                break;
            }
        }
        let unwritten = (self.bits(self.graph.initial(at.term())), at.truth(false));
        hits.into_iter().rev().fold(unwritten, |(value, is_written), (hit, byte)| match byte {
            Some(byte) => (hit.select(self.bits(byte), value), is_written | hit),
            None => (value, is_written & !hit),
        })
    }

    /// Whether `access` covers any of the `size` bytes at `start`.
    fn overlaps(&self, (guard, access): (Term, MemoryRequest), start: Bits<'g>, size: u64) -> Bits<'g> {
        let from_first = self.bits(access.address) + start.number(access.size - 1) - start;
        self.bits(guard) & from_first.ult(start.number(size + access.size - 1))
    }

    /// The condition that `after` leaves other bytes outside the stack than this run does, uses memory that this
    /// run does not, or leaves out a volatile access.
    pub(crate) fn memory_differs(&self, after: &Self) -> Term {
        let mut written: Vec<_> = [self, after]
            .iter()
            .flat_map(|run| run.changes.borrow().clone())
            .filter_map(|change| match change {
                Change::Write { address, .. } => Some(address),
                Change::Forget { .. } => None,
            })
            .collect();
        written.sort_unstable();
        written.dedup();
        let visible = written.into_iter().map(|at| (self.bits(at), !self.is_private(self.bits(at))));
        let visible = visible.filter(|(_, is_visible)| is_visible.is_possible());
        let contents =
            self.any(visible.map(|(at, is_visible)| is_visible & self.byte(at).0.differs(after.byte(at).0)));

        let (old, new) = (self.accesses.borrow(), after.accesses.borrow());
        let has = |flag| move |(_, access): &&(Term, MemoryRequest)| access.flags.contains(flag);
        let is_repeated = |&(guard, access): &(Term, MemoryRequest)| {
            old.iter().any(|&(under, old)| {
                (under, old.address) == (guard, access.address) && old.size >= access.size
            })
        };
        let risked =
            new.iter().filter(|access| !has(MemFlags::DEREFERENCEABLE)(access) && !is_repeated(access));
        let risked = risked.flat_map(|&(guard, access)| {
            let offsets = (0..access.size).step_by(GRANULE as usize).chain([access.size - 1]);
            offsets.map(move |offset| (guard, self.bits(access.address) + i128::from(offset)))
        });
        let footprint = self.any(risked.map(|(guard, at)| {
            let was_used =
                self.any(old.iter().map(|&old| self.overlaps(old, at & -i128::from(GRANULE), GRANULE)));
            self.bits(guard) & !self.is_private(at) & !was_used
        }));
        let volatile = self.any(old.iter().filter(has(MemFlags::VOLATILE)).map(|&(guard, access)| {
            let at = self.bits(access.address);
            let is_kept =
                self.any(new.iter().filter(has(MemFlags::VOLATILE)).map(|&new| self.overlaps(new, at, 1)));
            self.bits(guard) & !self.is_private(at) & !is_kept
        }));
        (contents | footprint | volatile).term()
    }
}

impl Domain for Symbolic<'_> {
    fn constant(&self, value: Int) -> Term {
        self.graph.constant(value)
    }

    fn apply(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Term {
        self.graph.apply(primitive, width, operands)
    }

    fn choose(&self, needed: Term, width: u32) -> Term {
        let is_made = (self.bits(self.guard.get()) & self.bits(needed)).term();
        let value = self.graph.variable(width);
        self.choices.borrow_mut().push(Choice { value, is_made });
        value
    }
}

impl Engine for Symbolic<'_> {
    fn set_guard(&self, guard: Term) {
        self.guard.set(guard);
    }

    fn concrete_value(&self, term: Term) -> Option<Int> {
        self.graph.value(term)
    }

    fn forbid(&self, condition: Term) -> bool {
        let here = self.bits(self.guard.get()) & self.bits(condition);
        self.undefined.set((self.bits(self.undefined.get()) | here).term());
        false
    }

    fn touch(&self, access: MemoryRequest) -> Term {
        let mut accesses = self.accesses.borrow_mut();
        let overwrites = |store: &MemoryRequest, load: &MemoryRequest| {
            store.flags.contains(MemFlags::STORE) && load.flags.contains(MemFlags::INVARIANT)
        };
        let conflicting = accesses.iter().filter(|(_, earlier)| {
            let is_mixed = earlier.partitions.excludes(access.partitions);
            is_mixed || overwrites(earlier, &access) || overwrites(&access, earlier)
        });
        let address = self.bits(access.address);
        let conflicts = self.any(conflicting.map(|&earlier| self.overlaps(earlier, address, access.size)));
        accesses.push((self.guard.get(), access));
        if conflicts.is_possible() { conflicts & !self.is_private(address) } else { conflicts }.term()
    }

    fn read(&self, address: Term, size: u32, may_be_on_stack: bool) -> Term {
        let bytes = (0..size).map(|offset| {
            let at = self.bits(address) + i128::from(offset);
            let (value, is_written) = self.byte(at);
            let is_open = if may_be_on_stack { self.is_private(at) & !is_written } else { at.truth(false) };
            if !is_open.is_possible() {
                return value;
            }
            let byte = self.choose(is_open.term(), 8);
            let guard = (self.bits(self.guard.get()) & is_open).term();
            self.changes.borrow_mut().push(Change::Write { guard, address: at.term(), byte });
            is_open.select(self.bits(byte), value)
        });
        bytes.reduce(Bits::concat).map_or(Term::FALSE, Bits::term)
    }

    fn initial(&self, address: Term) -> Term {
        self.graph.initial(address)
    }

    fn write(&self, address: Term, bytes: Term) -> Result<(), Reason> {
        let mut changes = self.changes.borrow_mut();
        changes.extend((0..bytes.width() / 8).map(|offset| Change::Write {
            guard: self.guard.get(),
            address: (self.bits(address) + i128::from(offset)).term(),
            byte: self.bits(bytes).extract(offset * 8, 8).term(),
        }));
        if changes.len() > MAX_CHANGES {
            Err(Reason::unsupported("it writes too much memory to prove"))
        } else {
            Ok(())
        }
    }

    fn forget(&self, start: Term, end: Term) {
        self.changes.borrow_mut().push(Change::Forget { guard: self.guard.get(), start, end });
    }

    fn call(&self, call: &ExternalCall) -> Result<Vec<Term>, Reason> {
        Err(Reason::Unsupported(format!("it calls `{}`", call.callee)))
    }
}
