//! Finding each instruction's location and trap again in the machine code.
//!
//! Cranelift carries a number for each instruction, and a byte for each trap. The number names a [`Mark`]. The byte counts
//! the traps, and the mark says how often it has wrapped. A load that merges with its user takes that one's number, and
//! still has its own location.

use crate::TrapCause;
use crate::traps::Site;
use cranelift_codegen::ir::{SourceLoc, TrapCode};
use cranelift_codegen::{Final, MachBufferFinalized};
use gmir_ir::Location;
use std::ops::Range;

/// How many codes Cranelift leaves to its user, and how many traps may share a mark.
const CODES: usize = 250;
const TRAPS_PER_MARK: usize = CODES / 2;

/// What holds for a run of instructions.
#[derive(Clone, Copy, Default)]
struct Mark {
    location: Location,
    /// How many traps come before it.
    first_trap: usize,
    /// The code of the checked operation that it is, if it is one.
    check: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Sites {
    /// Code that has no number has the default mark.
    marks: Vec<Mark>,
    current: Mark,
    traps: Vec<Site>,
}

impl Sites {
    pub(super) fn clear(&mut self) {
        self.marks.clear();
        self.traps.clear();
        self.current = Mark::default();
    }

    fn start(&mut self, location: Location, check: Option<u32>) {
        self.current = *self.marks.push_mut(Mark { location, first_trap: self.traps.len(), check });
    }

    #[inline]
    fn number(&self) -> SourceLoc {
        SourceLoc::new((self.marks.len() as u32).wrapping_sub(1))
    }

    /// The number for an instruction that comes from `location`.
    #[inline]
    pub(super) fn locate(&mut self, location: Location) -> SourceLoc {
        let Mark { location: current, first_trap, check } = self.current;
        if location != current || check.is_some() || self.traps.len() > first_trap + TRAPS_PER_MARK {
            self.start(location, None);
        }
        self.number()
    }

    /// The number for the instruction that was last located, which is a checked operation. Cranelift picks its bytes.
    pub(super) fn locate_check(&mut self, code: u32) -> SourceLoc {
        self.start(self.current.location, Some(code));
        self.number()
    }

    /// The byte for a trap of the instruction that was last located.
    pub(super) fn add(&mut self, cause: TrapCause) -> TrapCode {
        self.traps.push(Site { cause, location: self.current.location });
        TrapCode::unwrap_user(1 + ((self.traps.len() - 1) % CODES) as u8)
    }

    fn mark(&self, number: SourceLoc) -> Mark {
        self.marks.get(number.bits() as usize).copied().unwrap_or_default()
    }

    /// The offsets that each location covers, in order.
    pub(crate) fn locations(&self, code: &MachBufferFinalized<Final>) -> Vec<(Range<u32>, u32)> {
        let mut locations = Vec::<(Range<u32>, u32)>::new();
        for run in code.get_srclocs_sorted() {
            match (self.mark(run.loc).location, locations.last_mut()) {
                (Location::Number(number), Some((last, same)))
                    if (last.end, *same) == (run.start, number) =>
                {
                    last.end = run.end
                }
                (Location::Number(number), _) => locations.push((run.start..run.end, number)),
                _ => {}
            }
        }
        locations.shrink_to_fit();
        locations
    }

    /// The offsets of the traps, in order.
    pub(crate) fn traps(&self, code: &MachBufferFinalized<Final>) -> Box<[(u32, Site)]> {
        let (mut runs, mut found) = (code.get_srclocs_sorted(), Vec::with_capacity(code.traps().len()));
        for trap in code.traps() {
            while runs.first().is_some_and(|run| run.end <= trap.offset) {
                runs = &runs[1..];
            }
            let mark = runs
                .first()
                .filter(|run| run.start <= trap.offset)
                .map_or(Mark::default(), |run| self.mark(run.loc));
            found.extend(self.site(mark, trap.code).map(|site| (trap.offset, site)));
        }
        found.into()
    }

    fn site(&self, Mark { location, first_trap, check }: Mark, code: TrapCode) -> Option<Site> {
        let of_check = |next| {
            check.map_or(TrapCause::UndefinedBehaviour, |code| TrapCause::Code(code.wrapping_add(next)))
        };
        match code {
            TrapCode::INTEGER_DIVISION_BY_ZERO | TrapCode::BAD_CONVERSION_TO_INTEGER => {
                Some(Site { cause: of_check(0), location })
            }
            TrapCode::INTEGER_OVERFLOW => Some(Site { cause: of_check(1), location }),
            // A volatile access, whose faults are the embedder's.
            TrapCode::HEAP_OUT_OF_BOUNDS | TrapCode::STACK_OVERFLOW => None,
            _ => {
                let earliest = first_trap.saturating_sub(1);
                let since = (usize::from(code.as_raw().get()) - 1 + CODES - earliest % CODES) % CODES;
                self.traps.get(earliest + since).copied()
            }
        }
    }
}
