//! Whether one run of a rewritten function did what one run of the original allows.

use crate::concrete::{Byte, Concrete, Event, TrackedLane};
use crate::engine::{GRANULE, Lanes};
use crate::machine::Exit;
use crate::{Reason, Stop, Value};
use gmir_ir::domain::Lane;
use std::collections::BTreeMap;

/// One finished run, whose engine still holds its values and memory.
pub(super) struct Run<'a> {
    pub(super) engine: &'a Concrete,
    pub(super) outcome: Result<Exit, Stop>,
}

/// How two runs differ.
pub(super) struct Difference {
    /// Whether no other choice of the original's open bits could remove it.
    pub(super) is_certain: bool,
    pub(super) description: String,
}

/// Collects the first certain difference, or failing that the first of any.
struct Comparison {
    found: Option<Difference>,
    can_be_certain: bool,
}

/// `before` must have returned or trapped.
pub(super) fn compare(before: &Run, after: &Run) -> Option<Difference> {
    let mut comparison = Comparison { found: None, can_be_certain: !before.engine.was_steered.get() };
    let ends = match (&before.outcome, &after.outcome) {
        (Ok(old), Ok(new)) => Some((old, new)),
        (Err(old), Err(Stop { reason: Reason::Trap, trap_code, .. })) => {
            if let Some((was, is)) = old.trap_code.zip(*trap_code).filter(|(was, is)| was != is) {
                comparison.note(true, || format!("it traps with code {is}, and the original with {was}"));
            }
            None
        }
        (Err(_), Ok(_)) => {
            comparison.note(true, || "it returns, and the original traps".into());
            return comparison.found;
        }
        (_, Err(Stop { reason, instruction, .. })) => {
            let place =
                instruction.as_ref().map(|instruction| format!(" at `{instruction}`")).unwrap_or_default();
            comparison.note(true, || format!("it stops{place}: {reason}"));
            return comparison.found;
        }
    };
    comparison.calls(&before.engine.events.borrow(), &after.engine.events.borrow());
    if let Some((old, new)) = ends {
        comparison.results((before.engine, old), (after.engine, new));
    }
    comparison.memory_use(
        before.engine,
        after.engine,
        if ends.is_some() { "on return" } else { "at the trap" },
    );
    comparison.found
}

/// A value with its lanes joined if the other's are, since a register may be written as either.
fn exported(engine: &Concrete, lanes: &Lanes, other: &Lanes) -> smallvec::SmallVec<[TrackedLane; 1]> {
    super::alike(engine, lanes, other).iter().map(|&lane: &Lane| engine.export(lane)).collect()
}

impl Comparison {
    fn note(&mut self, is_certain: bool, describe: impl FnOnce() -> String) {
        let is_certain = is_certain && self.can_be_certain;
        if self.found.as_ref().is_none_or(|found| is_certain && !found.is_certain) {
            self.found = Some(Difference { is_certain, description: describe() });
        }
    }

    fn results(&mut self, (before, old): (&Concrete, &Exit), (after, new): (&Concrete, &Exit)) {
        if !old.results.iter().map(|(at, _)| at).eq(new.results.iter().map(|(at, _)| at)) {
            return self.note(true, || "it returns in other registers".into());
        }
        for (index, ((_, was), (_, is))) in old.results.iter().zip(&new.results).enumerate() {
            let name =
                || if old.results.len() == 1 { "the result".into() } else { format!("result {index}") };
            self.value(&exported(before, was, is), &exported(after, is, was), name);
        }
    }

    fn value(&mut self, was: &[TrackedLane], is: &[TrackedLane], name: impl Fn() -> String) {
        let text = |lanes: &[TrackedLane]| {
            lanes.iter().map(|lane| (!lane.is_poison).then(|| lane.bits.value.clone())).collect::<Value>()
        };
        let describe = || format!("{} is {}, and was {}", name(), text(is), text(was));
        if was.len() != is.len() {
            return self.note(true, describe);
        }
        for (was, is) in was.iter().zip(is).filter(|(was, _)| !was.is_poison) {
            let (old, new) = (&was.bits.value, &is.bits.value);
            // A register may be filled further than it was, but not less far.
            if is.is_poison || new.width() < old.width() {
                self.note(!was.poison_is_open, describe);
            } else if new.zext_or_trunc(old.width()) != *old {
                let changed = new.zext_or_trunc(old.width()) ^ old;
                self.note(!was.poison_is_open && !changed.is_subset_of(&was.bits.open_bits()), describe);
            }
        }
    }

    fn calls(&mut self, was: &[Event], is: &[Event]) {
        for index in 0..was.len().max(is.len()) {
            let (was, is) = (was.get(index), is.get(index));
            let same = |(was, is): &(&Event, &Event)| {
                was.callee == is.callee && was.arguments.len() == is.arguments.len()
            };
            let Some((was, is)) = was.zip(is).filter(same) else {
                let name = |call: Option<&Event>| {
                    call.map_or("missing".into(), |call| {
                        format!("to `{}` with {} argument(s)", call.callee, call.arguments.len())
                    })
                };
                return self.note(true, || format!("call {index} is {}, and was {}", name(is), name(was)));
            };
            for (position, (old, new)) in was.arguments.iter().zip(&is.arguments).enumerate() {
                self.value(old, new, || format!("argument {position} of `{}`", was.callee));
            }
            self.memory(&was.memory, &is.memory, &format!("when `{}` is called", was.callee));
        }
    }

    fn memory(&mut self, was: &[Byte], is: &[Byte], when: &str) {
        let mut bytes = BTreeMap::<u64, [Option<&Byte>; 2]>::new();
        for (side, list) in [was, is].into_iter().enumerate() {
            list.iter().for_each(|byte| bytes.entry(byte.address).or_default()[side] = Some(byte));
        }
        for (address, [was, is]) in bytes {
            let initial = was.or(is).and_then(|byte| byte.initial);
            let Some(old) = was.map(|byte| byte.value).or(initial) else { continue };
            let open = was.map_or(0, |byte| byte.open);
            match is.map(|byte| byte.value).or(initial) {
                Some(new) if new == old => {}
                Some(new) => self.note((old ^ new) & !open != 0, || {
                    format!("the byte at {address:#x} is {new:#x} {when}, and was {old:#x}")
                }),
                None if open == u8::MAX => {}
                None => self
                    .note(true, || format!("the byte at {address:#x} is unwritten {when}, and was {old:#x}")),
            }
        }
    }

    fn memory_use(&mut self, before: &Concrete, after: &Concrete, when: &str) {
        let (was, is) = (before.memory.borrow(), after.memory.borrow());
        if was.footprint.is_empty() && is.footprint.is_empty() {
            return;
        }
        self.memory(&was.changes(&[]), &is.changes(&[]), when);
        let mut risked = is
            .footprint
            .iter()
            .filter(|&(granule, &may_fault)| may_fault && !was.footprint.contains_key(granule));
        if let Some((granule, _)) = risked.next() {
            self.note(true, || {
                format!("it accesses memory at {:#x}, and the original does not", granule * GRANULE)
            });
        }
        let mut lost = was.volatile.iter().filter(|&(address, count)| is.volatile.get(address) < Some(count));
        if let Some((address, _)) = lost.next() {
            self.note(true, || format!("it leaves out a volatile access to {address:#x}"));
        }
    }
}
