//! Comparisons that the facts imply though none states them, as a check of a farther field does that of a nearer.
//!
//! A claim is shown by replacing a side with something at least as extreme, until it is a fact or plain from ranges.
//! One about a phi is shown by induction.

use super::orderings::{Gap, Kind, Number};
use super::{Asker, Comparison, Conditions, Position, Side};
use crate::{FixedInt, Word};
use core::cell::Cell;
use core::cmp::Ordering::{Equal, Less};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Dominators, Flags, Function, Inst, Int, IntPredicate, Reg};

/// How many claims one question may lead to.
const FUEL: u32 = 40;
/// How many of the latest facts about a number are tried as steps of a chain.
const LINKS: usize = 2;
/// How many inputs a phi may have, and how many users of a value are asked whether a branch tests it.
const FEW: usize = 4;

pub(super) struct Prover<'a> {
    asker: &'a dyn Asker,
    dominators: &'a Dominators,
    function: &'a Function,
    conditions: &'a mut Conditions,
    place: Position,
    is_signed: bool,
    fuel: u32,
    /// What is being shown by induction.
    assumed: Option<Gap>,
    /// The last answers of `least` and of `greatest`, which are asked the same many times over.
    extremes: [Cell<Option<(Reg, bool, i128)>>; 2],
}

/// A number and a constant that is added to it, with no wrapping.
type Term = (Number, i128);

impl<'a> Prover<'a> {
    /// The table must hold the facts at `place`.
    pub(super) fn new(
        function: &'a Function,
        dominators: &'a Dominators,
        asker: &'a dyn Asker,
        conditions: &'a mut Conditions,
        place: Position,
    ) -> Self {
        Self {
            asker,
            dominators,
            function,
            conditions,
            place,
            is_signed: false,
            fuel: 0,
            assumed: None,
            extremes: Default::default(),
        }
    }

    /// Whether `comparison` is one of order, between scalars that fit in a machine word.
    pub(super) fn can_decide(function: &Function, comparison: Comparison) -> bool {
        !comparison.predicate.is_equality() && is_word(function, comparison.lhs)
    }

    /// Which of `outcomes` it has, if that can be shown.
    pub(super) fn outcome_of(&mut self, comparison: Comparison, outcomes: &[bool]) -> Option<bool> {
        self.work_out_facts();
        outcomes.iter().copied().find(|&outcome| {
            let predicate = if outcome { comparison.predicate } else { comparison.predicate.inverse() };
            let comparison = Comparison { predicate, ..comparison };
            (self.is_signed, self.fuel) = (predicate.is_signed(), FUEL);
            let claim = self.without_sums(self.claim(comparison));
            self.shows(claim) || !predicate.is_signed() && self.shows_as_signed(comparison)
        })
    }

    /// What is not negative has the same order in both readings.
    fn shows_as_signed(&mut self, comparison: Comparison) -> bool {
        (self.is_signed, self.fuel) = (true, FUEL);
        let lesser =
            if comparison.predicate.holds_for(Less) { Side::Reg(comparison.lhs) } else { comparison.rhs };
        let (number, constant) = self.term(lesser);
        let is_compared = |this: &Self| {
            let orderings = &this.conditions.orderings;
            orderings.all(Kind::Above, true, number, None).next().is_some()
                || orderings.widest(true, number, None).is_some()
        };
        let claim = self.claim(comparison);
        (is_compared(self) || number.is_some_and(|reg| self.function.def_opcode(reg) == G_PHI))
            && self.shows(claim)
            && self.shows(Gap { low: None, gap: -constant, high: number })
    }

    fn value(&self, constant: &Int) -> i128 {
        if self.is_signed { constant.to_i128() } else { constant.to_u64().map(i128::from) }.unwrap_or(0)
    }

    /// An extension that keeps the number is looked through.
    fn term(&self, side: Side) -> Term {
        let reg = match side {
            Side::Constant(constant) => return (None, self.value(&self.function[constant])),
            Side::Reg(reg) => reg,
        };
        let extension = if self.is_signed { G_SEXT } else { G_ZEXT };
        match self.function.def_opcode(reg) {
            G_CONSTANT if let Some(constant) = self.function.constant(reg) => (None, self.value(constant)),
            opcode
                if opcode == extension
                    && let Some(&[narrow]) = self.inputs(reg) =>
            {
                (Some(narrow), 0)
            }
            _ => (Some(reg), 0),
        }
    }

    /// The inputs of what defines `reg`, unless one is an undef, which another use would see otherwise.
    fn inputs(&self, reg: Reg) -> Option<&'a [Reg]> {
        let inputs = self.function.inputs(self.function.def(reg)?);
        let is_fixed =
            |&input: &Reg| self.function.def_opcode(input) != G_IMPLICIT_DEF && is_word(self.function, input);
        inputs.iter().all(is_fixed).then_some(inputs)
    }

    fn claim(&self, Comparison { predicate, lhs, rhs }: Comparison) -> Gap {
        let (lhs, rhs) = (self.term(Side::Reg(lhs)), self.term(rhs));
        let (low, high) = if predicate.holds_for(Less) { (lhs, rhs) } else { (rhs, lhs) };
        Gap { low: low.0, gap: low.1 - high.1 + i128::from(!predicate.holds_for(Equal)), high: high.0 }
    }

    fn with_low(&self, claim: Gap, reg: Reg, added: i128) -> Gap {
        let (low, constant) = self.term(Side::Reg(reg));
        Gap { low, gap: claim.gap + constant + added, ..claim }
    }

    fn with_high(&self, claim: Gap, reg: Reg, added: i128) -> Gap {
        let (high, constant) = self.term(Side::Reg(reg));
        Gap { high, gap: claim.gap - constant - added, ..claim }
    }

    /// The least and the greatest number of the type of `reg`.
    fn limits(&self, reg: Reg) -> [i128; 2] {
        let count = 1 << self.function.ty(reg).bits();
        if self.is_signed { [-count / 2, count / 2 - 1] } else { [0, count - 1] }
    }

    fn least(&self, number: Number) -> i128 {
        number.map_or(0, |reg| self.extreme(reg, false))
    }

    fn greatest(&self, number: Number) -> i128 {
        number.map_or(0, |reg| self.extreme(reg, true))
    }

    fn extreme(&self, reg: Reg, is_greatest: bool) -> i128 {
        let (last, orderings) = (&self.extremes[usize::from(is_greatest)], &self.conditions.orderings);
        if let Some((_, _, known)) = last.get().filter(|last| (last.0, last.1) == (reg, self.is_signed)) {
            return known;
        }
        let by_bits = match self.asker.bits(reg) {
            Some(known) => match (self.is_signed, is_greatest) {
                (false, false) => self.value(&known.unsigned_min().to_int()),
                (false, true) => self.value(&known.unsigned_max().to_int()),
                (true, false) => self.value(&known.signed_min().to_int()),
                (true, true) => self.value(&known.signed_max().to_int()),
            },
            None => self.limits(reg)[usize::from(is_greatest)],
        };
        let extreme = match is_greatest {
            true => {
                orderings.widest(self.is_signed, Some(reg), None).map_or(by_bits, |gap| by_bits.min(-gap))
            }
            false => {
                orderings.widest(self.is_signed, None, Some(reg)).map_or(by_bits, |gap| by_bits.max(gap))
            }
        };
        last.set(Some((reg, self.is_signed, extreme)));
        extreme
    }

    /// `number` as another plus a constant, and whether that sum is known not to wrap.
    fn as_sum(&mut self, number: Number) -> Option<(Reg, i128, bool)> {
        let sum = number.filter(|&sum| matches!(self.function.def_opcode(sum), G_ADD | G_OR))?;
        let (def, &[base, constant]) = (self.function.def(sum)?, self.inputs(sum)?) else { return None };
        let constant = self.function.constant(constant)?;
        let promise = if self.is_signed { Flags::NSW } else { Flags::NUW };
        if self.function.opcode(def) == G_OR {
            let is_sum =
                self.asker.bits(base).is_some_and(|bits| Word::from_int(constant).is_subset_of(bits.zeros()));
            return is_sum.then(|| (base, self.value(constant), true));
        } else if self.function[def].flags().contains(promise) {
            self.conditions.orderings.rely_on(def, promise);
            return Some((base, self.value(constant), true));
        }
        let (added, [least, greatest], (number, offset)) =
            (constant.to_i128()?, self.limits(sum), self.term(Side::Reg(base)));
        let is_exact = match added < 0 {
            true => self.least(number) + offset + added >= least,
            false => {
                let fits = |most: i128| most + offset + added <= greatest;
                let above =
                    || self.conditions.orderings.all(Kind::Above, self.is_signed, number, None).next();
                number.is_some_and(|reg| fits(self.limits(reg)[1]))
                    || fits(self.greatest(number))
                    || above().is_some_and(|link| fits(self.greatest(link.high) - link.gap))
            }
        };
        Some((base, added, is_exact))
    }

    /// The same claim, with the constant of a sum that cannot wrap taken into the gap.
    fn without_sums(&mut self, mut claim: Gap) -> Gap {
        if let Some((base, added, true)) = self.as_sum(claim.low) {
            claim = self.with_low(claim, base, added);
        }
        if let Some((base, added, true)) = self.as_sum(claim.high) {
            claim = self.with_high(claim, base, added);
        }
        claim
    }

    /// Brings the orderings up to date with the facts.
    fn work_out_facts(&mut self) {
        let was_signed = self.is_signed;
        for fact in self.conditions.orderings.fact_count()..self.conditions.facts.len() {
            let comparison = self.conditions.facts[fact].comparison;
            self.conditions.orderings.start_fact();
            if is_word(self.function, comparison.lhs)
                && !matches!(comparison.rhs, Side::Reg(rhs) if rhs == comparison.lhs)
            {
                self.work_out(comparison);
            }
        }
        (self.is_signed, self.extremes) = (was_signed, Default::default());
    }

    fn work_out(&mut self, comparison: Comparison) {
        let read_as = |predicate| Comparison { predicate, ..comparison };
        (self.is_signed, self.extremes) = (comparison.predicate.is_signed(), Default::default());
        match comparison.predicate {
            IntPredicate::Eq => [IntPredicate::Ule, IntPredicate::Uge]
                .into_iter()
                .for_each(|order| self.work_out(read_as(order))),
            IntPredicate::Ne => {
                for order in [IntPredicate::Ule, IntPredicate::Uge] {
                    self.conditions.orderings.add_difference(false, self.claim(read_as(order)));
                }
                if self.term(comparison.rhs) == (None, 0) {
                    self.work_out(read_as(IntPredicate::Ugt));
                }
            }
            _ => {
                let claim = self.without_sums(self.claim(comparison));
                self.conditions.orderings.add(self.is_signed, claim);
                if claim.low.is_some() && claim.high.is_some() && !self.is_signed {
                    self.conditions.orderings.add(false, Gap { low: None, ..claim });
                }
            }
        }
    }

    fn shows(&mut self, claim: Gap) -> bool {
        let Gap { low, gap, high } = claim;
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        if low == high {
            return gap <= 0;
        }
        let orderings = &self.conditions.orderings;
        let is_assumed =
            self.assumed.is_some_and(|known| (known.low, known.high) == (low, high) && known.gap >= gap);
        if is_assumed
            || orderings.widest(self.is_signed, low, high).is_some_and(|known| known >= gap)
            || self.greatest(low) + gap <= self.least(high)
        {
            return true;
        }
        let nearly = Gap { gap: gap - 1, ..claim };
        let differs =
            orderings.all(Kind::Differs, self.is_signed, low, high).take(LINKS).any(|found| found == nearly);
        let mut above = orderings
            .all(Kind::Above, self.is_signed, low, None)
            .filter(|link| link.high != high)
            .take(LINKS);
        let links: [_; LINKS] = core::array::from_fn(|_| above.next());
        drop(above);
        low.is_some_and(|low| self.shows_by_definition(claim, low))
            || self.shows_by_high(claim)
            || differs && self.shows(nearly)
            || links
                .into_iter()
                .flatten()
                .any(|link| self.shows(Gap { low: link.high, gap: gap - link.gap, high }))
    }

    /// Replaces the lower side with something that is no less.
    fn shows_by_definition(&mut self, claim: Gap, low: Reg) -> bool {
        // A sum that overflows only gets less.
        if let Some((base, added, is_exact)) = self.as_sum(claim.low)
            && (is_exact
                || added >= 0
                || self.shows(self.with_high(
                    Gap { low: None, gap: self.limits(low)[0], high: None },
                    base,
                    added,
                )))
        {
            return self.shows(self.with_low(claim, base, added));
        }
        let opcode = self.function.def_opcode(low);
        if opcode == G_PHI {
            return self.shows_by_induction(claim, low, Self::with_low);
        }
        let Some(inputs) = self.inputs(low) else { return false };
        let holds_of = |this: &mut Self, reg, added| this.shows(this.with_low(claim, reg, added));
        match (opcode, inputs, self.is_signed) {
            (G_SELECT, &[_, first, second], _) => holds_of(self, first, 0) && holds_of(self, second, 0),
            (G_AND | G_UMIN, &[first, second], false) | (G_SMIN, &[first, second], true) => {
                holds_of(self, first, 0) || holds_of(self, second, 0)
            }
            (G_LSHR | G_UDIV | G_USUBSAT | G_TRUNC, &[whole, ..], false) => holds_of(self, whole, 0),
            (G_UREM, &[whole, divisor], false) => holds_of(self, divisor, -1) || holds_of(self, whole, 0),
            (G_ADD | G_OR, &[first, second], false) => {
                let (number, constant) = self.term(Side::Reg(second));
                let most = self.greatest(number) + constant;
                most <= self.limits(low)[1] / 2 && holds_of(self, first, most)
            }
            (G_SHL | G_MUL, &[scaled, amount], false) => {
                let amount = self.function.constant(amount).and_then(Int::to_u64);
                let factor = if opcode == G_MUL {
                    amount
                } else {
                    amount.and_then(|shift| 1u64.checked_shl(shift.try_into().ok()?))
                };
                let room = self.least(claim.high) - claim.gap;
                factor.filter(|&factor| factor != 0 && room >= 0).is_some_and(|factor| {
                    self.shows(self.with_low(
                        Gap { low: None, gap: -(room / i128::from(factor)), high: None },
                        scaled,
                        0,
                    ))
                })
            }
            _ => false,
        }
    }

    /// Replaces the upper side with something that is no greater.
    fn shows_by_high(&mut self, claim: Gap) -> bool {
        let Some(high) = claim.high else { return false };
        // A sum that underflows only gets greater.
        if let Some((base, added, is_exact)) = self.as_sum(claim.high) {
            let fits = self.with_low(Gap { low: None, gap: -self.limits(high)[1], high: None }, base, added);
            return (is_exact || added <= 0 || self.shows(fits))
                && self.shows(self.with_high(claim, base, added));
        }
        claim.low.is_none()
            && self.function.def_opcode(high) == G_PHI
            && self.shows_by_induction(claim, high, Self::with_high)
    }

    /// Shows `claim` of each input of `phi`, on its edge. `put` puts an input in the phi's place.
    fn shows_by_induction(&mut self, claim: Gap, phi: Reg, put: fn(&Self, Gap, Reg, i128) -> Gap) -> bool {
        let (function, dominators) = (self.function, self.dominators);
        let Some(def) =
            function.def(phi).filter(|_| self.assumed.is_none() && self.place.leaving_for.is_none())
        else {
            return false;
        };
        let block = function.block_of(def);
        let is_outside = |reg: Reg| {
            function
                .def(reg)
                .map(|def| function.block_of(def))
                .is_some_and(|home| home != block && dominators.dominates(home, block))
        };
        let other = if claim.low == Some(phi) { claim.high } else { claim.low };
        if self.inputs(phi).is_none_or(|inputs| inputs.len() > FEW) || !other.is_none_or(is_outside) {
            return false;
        }
        // What was computed before the phi is still the same here, so it needs no other place.
        self.assumed = Some(Gap { low: None, gap: 0, high: None });
        let (outer, mut inner) =
            (function.incoming(def), function.incoming(def).filter(|&(value, _)| !is_outside(value)));
        let is_shown = is_steering(function, def)
            && outer
                .filter(|&(value, _)| is_outside(value))
                .all(|(value, _)| self.shows(put(self, claim, value, 0)))
            && inner.all(|(value, from)| {
                self.assumed = Some(claim);
                // The way round the loop may be plainer once the sweep has been there.
                self.asker.wait_for_sweep();
                let edge = Position { block: from, before: None, leaving_for: Some(block) };
                self.at(edge, |this| this.shows(put(this, claim, value, 0)))
            });
        self.assumed = None;
        is_shown
    }

    fn at(&mut self, place: Position, show: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.conditions.steps_left == 0 {
            return false;
        }
        let count = self.conditions.go_to(self.function, self.dominators, place);
        self.work_out_facts();
        let is_shown = show(self);
        self.conditions.undo_to(count);
        self.conditions.go_to(self.function, self.dominators, self.place);
        self.work_out_facts();
        is_shown
    }
}

fn is_word(function: &Function, reg: Reg) -> bool {
    !function.ty(reg).is_vector() && function.ty(reg).bits() <= Word::MAX_BITS
}

/// Whether a branch compares `phi` or an input of it, as with a loop's counter. Few others are worth an induction.
fn is_steering(function: &Function, phi: Inst) -> bool {
    let is_tested = |test: Inst| {
        matches!(function[test].attr(), Attr::IntPredicate(_))
            && function
                .users(function.results(test)[0])
                .take(FEW)
                .any(|user| function.opcode(user) == G_BRCOND)
    };
    let mut values = function.operands(phi).iter().filter(|&&value| function.def_opcode(value) != G_CONSTANT);
    values.any(|&value| function.users(value).take(2 * FEW).any(is_tested))
}
