//! Questions about values. A proof of a rule takes their answers as assumptions.

use super::CombinerHelper;
use crate::oracle::{Oracle, Question};
use crate::{FixedInt, Known, KnownBits, Word};
use gmir_builder::Driven;
use gmir_ir::opcodes::{COPY_FROM_PHYSICAL, G_CALL, G_LOAD, G_PARAMS};
use gmir_ir::{Int, IntPredicate, Llt, Reg};

/// Facts about a vector hold in every lane, and facts about bits hold wherever a lane is not poison.
impl CombinerHelper<'_> {
    #[inline]
    pub(crate) fn oracle(&self) -> Option<&(dyn Oracle + 'static)> {
        self.analyses.oracle.as_deref()
    }

    /// The type of `reg`.
    #[inline]
    pub fn ty(&self, reg: Reg) -> Llt {
        self.builder.ty(reg)
    }

    /// Whether `reg` has one use, and is computed in the loop where the helper builds, if that is in a loop. A rule
    /// may then do the work of its definition anew.
    #[inline]
    pub fn has_one_use(&self, reg: Reg) -> bool {
        match self.oracle() {
            Some(oracle) => oracle.claims(Question::HasOneUse(reg)),
            None => self.builder.peek().has_one_use(reg) && self.is_in_same_loop(reg),
        }
    }

    /// Whether it is worth asking for the bits of `reg`. Most values come from memory or from outside.
    #[inline]
    pub fn may_know_bits(&self, reg: Reg) -> bool {
        if let Some(oracle) = self.oracle() {
            return oracle.claims(Question::MayKnowBits(reg));
        }
        let opcode = self.builder.peek().def_opcode(reg);
        !matches!(opcode, G_LOAD | G_PARAMS | G_CALL | COPY_FROM_PHYSICAL) && !self.ty(reg).is_pointer()
    }

    /// The bits of `reg` that are known to be zero or one.
    #[inline]
    pub fn known_bits(&self, reg: Reg) -> KnownBits {
        self.known(reg)
    }

    /// The same, as any integers that are wide enough for the lanes of `reg`. A [`Word`] is the quickest, but a proof
    /// cannot follow it.
    #[inline(always)]
    pub fn known<I: FixedInt>(&self, reg: Reg) -> Known<I> {
        match self.oracle() {
            Some(oracle) => self.assumed_bits(oracle, reg).rearrange(I::from_int),
            None => self.analyses.bits(self.builder.peek(), self.dominators, reg).known,
        }
    }

    #[cold]
    fn assumed_bits(&self, oracle: &dyn Oracle, reg: Reg) -> KnownBits {
        let ask = |question| oracle.answer(question, self.ty(reg).element_bits());
        let constant = self.builder.peek().constant(reg).map(Known::constant);
        constant.unwrap_or_else(|| Known::new(ask(Question::Zeros(reg)), ask(Question::Ones(reg))))
    }

    #[inline]
    fn is_quicker_as_word(&self, reg: Reg) -> bool {
        self.ty(reg).element_bits() <= Word::MAX_BITS && self.oracle().is_none()
    }

    /// Whether the sign bit of `reg` is known to be clear.
    #[inline]
    pub fn is_non_negative(&self, reg: Reg) -> bool {
        self.may_know_bits(reg)
            && if self.is_quicker_as_word(reg) {
                self.known::<Word>(reg).is_non_negative()
            } else {
                self.known_bits(reg).is_non_negative()
            }
    }

    /// The outcome of comparing `lhs` with `rhs`, if their known bits settle it.
    pub fn compare_bits(&self, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Option<bool> {
        if let Some(oracle) = self.oracle() {
            return oracle.compare(predicate, lhs, rhs);
        }
        let is_at_limit = |c: &Int| c.is_zero() || c.is_all_ones() || c.is_signed_min() || c.is_signed_max();
        // Nothing is known of most values, and then only a comparison with the end of a range can be settled.
        let may_be_settled = match (self.may_know_bits(lhs), self.builder.peek().constant(rhs)) {
            (true, _) => self.may_know_bits(rhs),
            (false, Some(constant)) => !predicate.is_equality() && is_at_limit(constant),
            (false, None) => false,
        };
        match may_be_settled {
            true if self.is_quicker_as_word(lhs) => {
                self.known::<Word>(lhs).compare(predicate, &self.known(rhs))
            }
            true => self.known_bits(lhs).compare(predicate, &self.known_bits(rhs)),
            false => None,
        }
    }

    /// How many of the top bits of `reg` are known to be equal. It is at least one.
    #[inline]
    pub fn sign_bits(&self, reg: Reg) -> u32 {
        match self.assumed_sign_bits(reg) {
            Some(count) => count.saturating_u32(),
            None => self.analyses.bits::<Word>(self.builder.peek(), self.dominators, reg).sign_bits,
        }
    }

    #[inline]
    pub(crate) fn assumed_sign_bits(&self, reg: Reg) -> Option<Int> {
        Some(self.oracle()?.answer(Question::SignBits(reg), self.ty(reg).element_bits()))
    }

    /// A value that is [remembered](Self::remember_stand_in) to have the `demanded` bits of `reg`. It is `reg` itself if
    /// nothing simpler has been found for as few bits, or if all are demanded.
    #[inline]
    pub fn known_stand_in<I: FixedInt>(&self, reg: Reg, demanded: &I) -> Option<Reg> {
        match demanded.to_word() {
            Some(demanded) => self.analyses.demands.borrow().stand_in(reg, demanded),
            None => demanded.is_all_ones().then_some(reg),
        }
    }

    /// Notes that the simplest value with the `demanded` bits of `reg` is `stand_in`. The [known](Self::known) bits of
    /// `reg` must have been asked for, and rest on `stand_in`: the note is forgotten with them.
    #[inline]
    pub fn remember_stand_in<I: FixedInt>(&self, reg: Reg, demanded: &I, stand_in: Reg) {
        if let Some(demanded) = demanded.to_word() {
            self.analyses.demands.borrow_mut().set(reg, demanded, stand_in);
        }
    }

    /// Whether `reg` is known to be neither poison nor an undef, so that freezing it would change nothing.
    #[inline]
    pub fn is_frozen(&self, reg: Reg) -> bool {
        match self.oracle() {
            Some(oracle) => oracle.claims(Question::IsFrozen(reg)),
            None => self.analyses.is_frozen(self.builder.peek(), self.dominators, reg),
        }
    }
}
