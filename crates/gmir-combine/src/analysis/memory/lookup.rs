//! Finding the event that shows some bytes, and the reads that may have met a write.

use super::cells::Owners;
use super::place::{Class, Place};
use super::scopes::Scope;
use super::{Event, Kind, Latest, Memory, Object, Time};
use gmir_ir::{EntityRef, Function, Inst};

/// Why the bytes of an access are not known.
pub(super) enum Miss {
    /// Nothing has shown them since the last call.
    Unseen,
    /// This event may have changed some of them.
    Hidden(Time),
    /// What showed them has gone.
    Gone,
}

impl Memory {
    #[inline]
    fn latest(&self, by_class: &[Latest], place: &Place) -> Time {
        let (mut met, base, mut latest) = (self.classes.met_by(place.class), place.exact_base(), 0);
        while let Some(of_class) = by_class.get(met.trailing_zeros() as usize) {
            latest = latest.max(of_class.apart_from(base));
            met &= met - 1;
        }
        latest
    }

    #[inline]
    fn object(&self, place: &Place) -> Option<&Object> {
        self.objects.get(place.object?.index())
    }

    /// The last write up to the end of `scope` that may have had bytes of `place`, but for those that its cells tell of.
    #[inline]
    pub(super) fn last_write(&self, scope: &Scope, place: &Place) -> Time {
        let by_class =
            if place.is_invariant { 0 } else { self.latest(self.scopes.writes_by_class(scope), place) };
        by_class.max(self.object(place).map_or(0, |object| object.writes.apart_from(place.exact_base())))
    }

    /// The event that shows the bytes of `place`, which these `owners` have, at the end of `scope`.
    #[inline(always)]
    pub(super) fn source(
        &self,
        function: &Function,
        scope: &Scope,
        place: &Place,
        owners: Owners,
    ) -> Result<Time, Miss> {
        let horizon = self.floor.max(scope.horizon(place));
        if owners.last < horizon && !self.has_diffuse_stores {
            return Err(Miss::Unseen);
        }
        let write = self.last_write(scope, place);
        let (last, event) = (write.max(owners.last), self.event(write.max(owners.last)));
        let shows_all = if last == write {
            event.place.is_diffuse
                && place.position_in(&event.place).is_some()
                && self.scopes.leads_to(event.scope, scope)
        } else {
            !owners.are_several
        };
        match event.kind {
            _ if last < horizon => Err(Miss::Unseen),
            Kind::Load | Kind::Store if shows_all => {
                if function.is_live(event.inst) {
                    Ok(last)
                } else {
                    Err(Miss::Gone)
                }
            }
            _ if owners.last < horizon && !self.has_diffuse_stores => Err(Miss::Unseen),
            _ => Err(Miss::Hidden(last)),
        }
    }

    /// Arranges for another sweep, should the cause of a miss go away.
    #[inline]
    pub(super) fn follow_up(&mut self, found: Result<Time, Miss>) -> Option<Time> {
        match found {
            Err(Miss::Hidden(obstacle)) => self.obstacles.push(obstacle),
            Err(Miss::Gone) => self.is_stale = true,
            _ => {}
        }
        found.ok()
    }

    /// Whether nothing can have read what the write at `time` wrote.
    pub(super) fn is_unread(&mut self, time: Time) -> bool {
        let Event { place, reader, .. } = *self.event(time);
        let exposed = if place.class == Class::PRIVATE { 0 } else { self.reads.exposed };
        if time < self.floor.max(self.reads.everything).max(exposed) {
            return false;
        }
        let by_object = self.object(&place).map_or(0, |object| object.reads.apart_from(place.exact_base()));
        let read = reader.max(by_object).max(self.latest(&self.reads.by_class, &place));
        if read > time {
            self.obstacles.push(read);
        }
        read < time
    }

    pub(super) fn may_meet(&self, first: &Place, second: &Place) -> bool {
        if first.exact_base() == second.exact_base() && !first.is_diffuse {
            let ends_before =
                |first: &Place, second: &Place| first.offset + i64::from(first.size) <= second.offset;
            return !ends_before(first, second) && !ends_before(second, first);
        }
        self.classes.met_by(first.class) & second.class.bit() != 0
            || first.object.is_some() && first.object == second.object
    }

    /// The event of the access `inst`, if it has been examined.
    #[inline]
    pub(super) fn record(&self, inst: Inst) -> Option<&Event> {
        let time = *self.times.get(inst.index()).filter(|&&time| time >= self.floor)?;
        self.events
            .get(time as usize)
            .filter(|event| event.inst == inst && !matches!(event.kind, Kind::Clobber | Kind::CopySource))
    }
}
