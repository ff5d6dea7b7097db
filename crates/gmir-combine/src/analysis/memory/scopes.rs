//! How what is known of memory passes from block to block.
//!
//! Each block that the sweep enters is a scope. Its parent is the nearest scope that is still open and that every way
//! to it goes through. It starts with what its parent knew at the end, less what may have been written in between.

use super::place::{Class, Place};
use super::{Escapes, Kind, Latest, Memory, Time};
use crate::{Effects, Reach};
use alloc::vec::Vec;
use gmir_ir::opcodes::{G_LOAD, G_SEXTLOAD, G_ZEXTLOAD};
use gmir_ir::{Block, Dominators, EntityRef, Function, Inst, Loops, StackSlotKind};

/// A join or a loop with more writes than this keeps only their classes.
const MAX_WRITES: u32 = 24;
/// How many scopes the joins may pass over, for each block. Only a contrived graph needs so many.
const CLIMBS_PER_BLOCK: usize = 32;
const NONE: u32 = u32::MAX;

/// A summary of some writes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Written {
    /// How many there are. Beyond [`MAX_WRITES`], they are not listed.
    count: u32,
    classes: u64,
    has_objects: bool,
    /// Whether they may reach all that is exposed.
    is_exposed: bool,
}

impl Written {
    const EXPOSED: Self = Self { count: 0, classes: 0, has_objects: false, is_exposed: true };
    const EVERYTHING: Self = Self { count: MAX_WRITES + 1, classes: 0, has_objects: true, is_exposed: true };

    #[inline]
    fn of(place: &Place) -> Self {
        Self { count: 1, classes: place.class.bit(), has_objects: place.object.is_some(), is_exposed: false }
    }

    #[inline]
    fn add(&mut self, other: Self) {
        self.count = (self.count + other.count).min(MAX_WRITES + 1);
        self.classes |= other.classes;
        self.has_objects |= other.has_objects;
        self.is_exposed |= other.is_exposed;
    }

    #[inline]
    fn is_listed(self) -> bool {
        self.count <= MAX_WRITES
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    number: u32,
    parent: u32,
    /// The scopes below it are numbered up to this. It is [`NONE`] while the scope is open.
    end: u32,
    /// The time at its top, after the writes on the way in.
    pub(super) start: Time,
    /// Whether it has several predecessors, but few enough to ask each.
    pub(super) is_small_join: bool,
    /// The events before these no longer show what is exposed, or any stack object.
    exposed: Time,
    objects: Time,
    /// Where the table of its latest writes starts, and how many classes that has.
    table: u32,
    class_count: u32,
    /// What may be written from the end of its parent to its own, and where the list of that starts.
    written: Written,
    first_write: u32,
    /// The last join that has counted those.
    counted_by: u32,
}

impl Scope {
    /// The events before this no longer show what `place` holds.
    #[inline]
    pub(super) fn horizon(&self, place: &Place) -> Time {
        let exposed = if place.class == Class::PRIVATE { 0 } else { self.exposed };
        exposed.max(if place.object.is_some() { self.objects } else { 0 })
    }
}

/// What a loop writes.
#[derive(Clone, Copy)]
struct Loop {
    written: Written,
    writes: [Time; MAX_WRITES as usize],
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Survey {
    #[default]
    Due,
    Done,
    Void,
}

#[derive(Default)]
pub(super) struct Scopes {
    finished: Vec<Scope>,
    current: Scope,
    /// Whether the current scope has passed something that writes what is exposed.
    is_past_call: bool,
    /// A table that starts here or later is the current scope's own.
    first_own_table: u32,
    of_block: Vec<u32>,
    tables: Vec<Latest>,
    writes: Vec<Time>,
    climbs_left: usize,
    /// The writes on the way into the block that is being entered.
    between: Vec<Time>,
    survey: Survey,
    /// For each header, its place in `loops`.
    of_header: Vec<u32>,
    loops: Vec<Loop>,
}

impl Scopes {
    pub(super) fn restart(&mut self, function: &Function) {
        self.finished.clear();
        self.current = Scope { end: NONE, ..Scope::default() };
        self.of_block.clear();
        self.of_block.resize(function.block_capacity(), NONE);
        self.tables.clear();
        self.first_own_table = 0;
        self.writes.clear();
        self.climbs_left = CLIMBS_PER_BLOCK * function.block_capacity();
        (self.is_past_call, self.survey) = (false, Survey::Due);
    }

    pub(super) fn forget_loops(&mut self) {
        self.survey = Survey::Void;
    }

    #[inline]
    pub(super) fn number(&self) -> u32 {
        self.current.number
    }

    #[inline]
    pub(super) fn current(&self) -> &Scope {
        &self.current
    }

    #[inline]
    pub(super) fn is_past_call(&self) -> bool {
        self.is_past_call
    }

    /// The scope of `block`, if the sweep has come to its end.
    ///
    /// A block that has since taken in another still has its own scope. That is sound because a write that moves makes
    /// the table [forget](Memory::forget).
    #[inline]
    pub(super) fn of(&self, block: Block) -> Option<&Scope> {
        self.finished.get(*self.of_block.get(block.index())? as usize)
    }

    /// Whether `number` is the scope of `block`.
    pub(super) fn has(&self, block: Block, number: u32) -> bool {
        self.of_block.get(block.index()) == Some(&number)
    }

    /// Whether the scope `number` is the current one, or above it.
    #[inline]
    pub(super) fn is_open(&self, number: u32) -> bool {
        self.finished.get(number as usize).is_none_or(|scope| scope.end == NONE)
    }

    /// Whether the scope `number` is `scope`, or above it.
    #[inline]
    pub(super) fn leads_to(&self, number: u32, scope: &Scope) -> bool {
        number <= scope.number
            && self.finished.get(number as usize).is_none_or(|outer| scope.number < outer.end)
    }

    #[inline]
    pub(super) fn writes_by_class(&self, scope: &Scope) -> &[Latest] {
        &self.tables[scope.table as usize..][..scope.class_count as usize]
    }

    /// The writes of the current scope.
    pub(super) fn writes(&self) -> &[Time] {
        &self.writes[self.current.first_write as usize..]
    }

    /// The last write in any scope.
    #[inline]
    pub(super) fn last_write(&self) -> Time {
        self.writes.last().copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn hide_exposed(&mut self, now: Time) {
        (self.current.exposed, self.is_past_call) = (now, true);
    }

    pub(super) fn hide_everything(&mut self, now: Time) {
        self.hide_exposed(now);
        self.current.objects = now;
        self.current.written.add(Written::EVERYTHING);
    }

    #[inline(always)]
    pub(super) fn note_write(&mut self, time: Time, place: &Place) {
        if self.current.table < self.first_own_table
            || self.current.class_count as usize <= place.class.index()
        {
            self.make_room_for(place.class);
        }
        self.tables[self.current.table as usize + place.class.index()].note(time, place.exact_base());
        self.writes.push(time);
        self.current.written.add(Written::of(place));
    }

    /// Gives the current scope a table of its own, which is the last, and which has `class`.
    fn make_room_for(&mut self, class: Class) {
        let Scope { table, class_count, .. } = &mut self.current;
        if *table < self.first_own_table {
            let inherited = core::mem::replace(table, self.first_own_table) as usize;
            self.tables.extend_from_within(inherited..inherited + *class_count as usize);
        }
        *class_count = (class.index() as u32 + 1).max(*class_count);
        self.tables.resize((*table + *class_count) as usize, Latest::default());
    }

    #[inline]
    fn finish(&mut self) {
        self.current.written.is_exposed |= core::mem::take(&mut self.is_past_call);
        self.finished.push(self.current);
    }

    /// Closes the scopes below `parent`, and starts one there.
    #[inline]
    fn start(&mut self, parent: u32) {
        let (number, mut open) = (self.finished.len() as u32, self.current.number);
        while open != parent {
            let scope = &mut self.finished[open as usize];
            (scope.end, open) = (number, scope.parent);
        }
        let (written, first_write) = (Written::default(), self.writes.len() as u32);
        self.current = Scope {
            number,
            parent,
            written,
            first_write,
            counted_by: 0,
            is_small_join: false,
            ..self.finished[parent as usize]
        };
        self.first_own_table = self.tables.len() as u32;
    }

    /// Adds what the scope `number` writes to `written`, and gives its parent.
    #[inline]
    fn count(&mut self, number: u32, written: &mut Written, has_private: bool) -> u32 {
        let Scope { parent, written: own, first_write, .. } = self.finished[number as usize];
        written.add(own);
        if own.count > 0 && written.is_listed() && (has_private || !written.is_exposed) {
            self.between.extend_from_slice(&self.writes[first_write as usize..][..own.count as usize]);
        }
        self.climbs_left = self.climbs_left.saturating_sub(1);
        parent
    }

    /// The parent of a block with these predecessors, and what may be written on the ways that come forward from there.
    fn join(&mut self, predecessors: &[Block], has_private: bool) -> (u32, Written) {
        let (join, mut written) = (self.finished.len() as u32, Written::default());
        let (mut highest, mut lowest) = (NONE, 0);
        self.between.clear();
        'ways: for &predecessor in predecessors {
            let Some(mut number) = self.of(predecessor).map(|scope| scope.number) else { continue };
            if self.climbs_left == 0 {
                break;
            }
            while self.finished[number as usize].end != NONE {
                if core::mem::replace(&mut self.finished[number as usize].counted_by, join) == join {
                    continue 'ways;
                }
                number = self.count(number, &mut written, has_private);
            }
            (highest, lowest) = (highest.min(number), lowest.max(number));
        }
        if highest == NONE || self.climbs_left == 0 {
            return (self.current.number, Written::EVERYTHING);
        }
        while lowest != highest {
            lowest = self.count(lowest, &mut written, has_private);
        }
        (highest, written)
    }
}

impl Memory {
    /// Brings the table to the top of `block`.
    #[inline]
    pub(in crate::analysis) fn enter(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        loops: &Loops,
        escapes: &mut Escapes,
        block: Block,
    ) {
        self.scopes.finish();
        // An edge to a pinned block may leave from the middle of another.
        match *function.predecessors(block) {
            [only]
                if !function.label(block).is_pinned
                    && let Some(&Scope { number, end: NONE, .. }) = self.scopes.of(only) =>
            {
                self.scopes.start(number)
            }
            _ => self.enter_join(function, dominators, loops, escapes, block),
        }
        self.scopes.current.start = self.now();
        self.scopes.of_block[block.index()] = self.scopes.number();
    }

    /// Notes that the sweep is over.
    pub(in crate::analysis) fn leave(&mut self) {
        self.scopes.finish();
        self.scopes.start(self.scopes.number());
    }

    fn enter_join(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        loops: &Loops,
        escapes: &mut Escapes,
        block: Block,
    ) {
        let (predecessors, has_private) = (function.predecessors(block), self.private_count > 0);
        let (parent, mut written) = self.scopes.join(predecessors, has_private);
        self.scopes.start(parent);
        self.scopes.current.is_small_join = super::questions::has_few_edges(function, block);
        let mut latches = predecessors.iter().filter(|&&from| self.scopes.of(from).is_none()).peekable();
        if function.label(block).is_pinned {
            written = Written::EVERYTHING;
        } else if latches.peek().is_some() {
            let is_natural = loops.header(block) == Some(block)
                && !loops.is_irreducible(block)
                && latches.all(|&latch| dominators.dominates(block, latch) && loops.contains(block, latch));
            if is_natural && self.scopes.survey == Survey::Due {
                self.survey_loops(function, loops, escapes);
            }
            if !is_natural || self.scopes.survey == Survey::Void {
                written = Written::EVERYTHING;
            } else if let Some(own) = self.scopes.loops.get(self.scopes.of_header[block.index()] as usize) {
                written.add(own.written);
                self.scopes.between.extend(own.writes.iter().take(own.written.count as usize));
            }
        }

        if written.is_exposed {
            (self.scopes.current.exposed, self.scopes.current.written.is_exposed) = (self.now(), true);
        }
        if !written.is_listed() {
            self.repeat_classes(function, written, block);
        } else if has_private || !written.is_exposed {
            for index in 0..self.scopes.between.len() {
                let time = self.scopes.between[index];
                if !written.is_exposed || self.event(time).place.class == Class::PRIVATE {
                    self.repeat(time);
                }
            }
        }
    }

    fn repeat_classes(&mut self, function: &Function, written: Written, block: Block) {
        if written.has_objects {
            self.scopes.current.objects = self.now();
        }
        let inst = function.first_inst(block).unwrap_or(self.event(0).inst);
        for class in Class::each(if written.is_exposed { 0 } else { written.classes }) {
            let place = Place::anywhere_in(class);
            let time = self.add_event(inst, Kind::Clobber, place);
            self.scopes.note_write(time, &place);
        }
        self.scopes.current.written.add(written);
    }

    /// Finds what each loop writes, before the sweep enters the first.
    fn survey_loops(&mut self, function: &Function, loops: &Loops, escapes: &mut Escapes) {
        self.scopes.survey = Survey::Done;
        self.scopes.loops.clear();
        self.scopes.of_header.clear();
        self.scopes.of_header.resize(function.block_capacity(), NONE);
        for (block, header) in function.blocks().filter_map(|block| Some((block, loops.header(block)?))) {
            let mut insts = function.insts(block).filter(|&inst| Effects::are_possible(function, inst));
            while (self.private_count > 0 || !self.scopes.is_exposed_by(header))
                && let Some(inst) = insts.find(|&inst| !is_plain_load(function, inst))
            {
                let place = match Effects::of(function, inst).writes {
                    Reach::Nothing => continue,
                    Reach::Bytes(access) => Ok(self.classes.place(function, escapes, &access)),
                    Reach::Object(slot) if function[slot].kind == StackSlotKind::Local => {
                        Ok(self.classes.object(function, escapes, slot))
                    }
                    Reach::Object(_) | Reach::Exposed => Err(Written::EXPOSED),
                    Reach::Everything => Err(Written::EVERYTHING),
                };
                let (written, time) = match place {
                    Ok(place) => (Written::of(&place), self.add_event(inst, Kind::Clobber, place)),
                    Err(written) => (written, 0),
                };
                self.scopes.add_to_loops(loops, header, written, time);
            }
        }
    }
}

#[inline]
fn is_plain_load(function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), G_LOAD | G_ZEXTLOAD | G_SEXTLOAD) && !function.has_effects(inst)
}

impl Scopes {
    #[inline]
    fn is_exposed_by(&self, header: Block) -> bool {
        self.loops.get(self.of_header[header.index()] as usize).is_some_and(|own| own.written.is_exposed)
    }

    /// A summary can grow only so often, and those of the loops round one that does not grow hold as much already.
    fn add_to_loops(&mut self, loops: &Loops, innermost: Block, written: Written, time: Time) {
        for header in core::iter::successors(Some(innermost), |&header| loops.parent(header)) {
            let place = &mut self.of_header[header.index()];
            if *place == NONE {
                *place = self.loops.len() as u32;
                self.loops.push(Loop { written: Written::default(), writes: [0; _] });
            }
            let own = &mut self.loops[*place as usize];
            let before = own.written;
            own.written.add(written);
            if own.written == before {
                break;
            }
            if let Some(next) = own.writes.get_mut(before.count as usize) {
                *next = time;
            }
        }
    }
}
