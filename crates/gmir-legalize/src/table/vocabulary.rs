//! The words that tables are written in. They are LLVM's.

use super::condition::{bits, element_bits, has_pointers, is_scalar, is_vector, lanes, types_in, vector_of};
use super::{Action, Condition, Custom, LegalizeRule, Measure, NewType, TypeTuple};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::panic::Location;
use gmir_ir::{Llt, Opcode};

/// The ends of the chains of some opcodes. Each method adds its rules to all of them.
#[derive(Debug)]
pub struct LegalizeRuleSet<'a> {
    chains: &'a mut BTreeMap<Opcode, Vec<LegalizeRule>>,
    opcodes: Vec<Opcode>,
}

/// Defines the three spellings of an action that changes no type.
macro_rules! plain_action {
    ($action:ident $does:literal $always:ident $when:ident $for_types:ident) => {
        #[doc = concat!($does, " whatever is left.")]
        #[track_caller]
        pub fn $always(&mut self) -> &mut Self {
            self.$when(Condition::Always)
        }

        #[doc = concat!($does, " what meets `condition`.")]
        #[track_caller]
        pub fn $when(&mut self, condition: Condition) -> &mut Self {
            self.rule(condition, Action::$action)
        }

        #[doc = concat!($does, " the instructions whose first types are one of `tuples`.")]
        #[track_caller]
        pub fn $for_types(&mut self, tuples: impl IntoIterator<Item = impl TypeTuple>) -> &mut Self {
            self.$when(types_in(tuples))
        }
    };
}

/// Defines the general spelling of an action that changes a type.
macro_rules! type_action {
    ($action:ident $does:literal $when:ident) => {
        #[doc = concat!($does, " type `index` to `new` where `condition` holds.")]
        #[track_caller]
        pub fn $when(&mut self, condition: Condition, index: usize, new: impl Into<NewType>) -> &mut Self {
            self.rule(condition, Action::$action(index, new.into()))
        }
    };
}

impl<'a> LegalizeRuleSet<'a> {
    pub(super) fn new(chains: &'a mut BTreeMap<Opcode, Vec<LegalizeRule>>, opcodes: Vec<Opcode>) -> Self {
        Self { chains, opcodes }
    }

    /// Adds any rule.
    #[track_caller]
    pub fn rule(&mut self, condition: Condition, action: Action) -> &mut Self {
        let written_at = Some(Location::caller()).filter(|place| !super::fallback::contains(place));
        let rule = LegalizeRule { condition, action, written_at };
        self.opcodes.iter().for_each(|&opcode| self.chains.entry(opcode).or_default().push(rule.clone()));
        self
    }

    /// Adds the rules that `add` writes, so that a table can name a run of rules that it repeats.
    pub fn then(&mut self, add: impl FnOnce(&mut Self)) -> &mut Self {
        add(self);
        self
    }

    /// Adds the rules that `add` writes if the machine has a feature.
    pub fn when(&mut self, has_feature: bool, add: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        if has_feature { add(self) } else { self }
    }

    plain_action!(Legal "Accepts" legal legal_if legal_for);
    plain_action!(Lower "Lowers" lower lower_if lower_for);
    plain_action!(Libcall "Calls a routine for" libcall libcall_if libcall_for);
    plain_action!(Unsupported "Refuses" unsupported unsupported_if unsupported_for);
    type_action!(WidenScalar "Widens" widen_scalar_if);
    type_action!(NarrowScalar "Narrows" narrow_scalar_if);
    type_action!(FewerElements "Shortens" fewer_elements_if);
    type_action!(MoreElements "Lengthens" more_elements_if);
    type_action!(Bitcast "Reinterprets" bitcast_if);

    /// Gives whatever is left to the target's own expansion.
    #[track_caller]
    pub fn custom(&mut self, custom: &'static Custom) -> &mut Self {
        self.custom_if(Condition::Always, custom)
    }

    /// Gives what meets `condition` to the target's own expansion.
    #[track_caller]
    pub fn custom_if(&mut self, condition: Condition, custom: &'static Custom) -> &mut Self {
        self.rule(condition, Action::Custom(custom))
    }

    /// Widens a scalar that is narrower than `min`.
    #[track_caller]
    pub fn min_scalar(&mut self, index: usize, min: Llt) -> &mut Self {
        self.widen_scalar_if(is_scalar(index) & bits(index).below(min.bits()), index, min)
    }

    /// Narrows a scalar that is wider than `max`.
    #[track_caller]
    pub fn max_scalar(&mut self, index: usize, max: Llt) -> &mut Self {
        self.narrow_scalar_if(is_scalar(index) & bits(index).above(max.bits()), index, max)
    }

    /// Brings a scalar between `min` and `max`.
    #[track_caller]
    pub fn clamp_scalar(&mut self, index: usize, min: Llt, max: Llt) -> &mut Self {
        self.min_scalar(index, min).max_scalar(index, max)
    }

    /// Widens a scalar whose width is not a power of two.
    #[track_caller]
    pub fn widen_scalar_to_next_pow2(&mut self, index: usize) -> &mut Self {
        let wider = NewType::Scalar(bits(index).next_power_of_two());
        self.widen_scalar_if(is_scalar(index) & !bits(index).is_power_of_two(), index, wider)
    }

    /// Widens a scalar or the lanes of a vector to the width of those of type `other`.
    #[track_caller]
    pub fn min_scalar_same_as(&mut self, index: usize, other: usize) -> &mut Self {
        let is_narrower = element_bits(index).below(element_bits(other));
        self.widen_scalar_if(is_narrower, index, NewType::ElementBits(element_bits(other)))
    }

    /// Widens or narrows a scalar to the width of type `other`.
    #[track_caller]
    pub fn scalar_same_size_as(&mut self, index: usize, other: usize) -> &mut Self {
        let same = NewType::Scalar(bits(other));
        self.widen_scalar_if(is_scalar(index) & bits(index).below(bits(other)), index, same.clone())
            .narrow_scalar_if(is_scalar(index) & bits(index).above(bits(other)), index, same)
    }

    /// Widens lanes that are narrower than `min`.
    #[track_caller]
    pub fn min_element(&mut self, index: usize, min: Llt) -> &mut Self {
        let is_narrower = is_vector(index) & element_bits(index).below(min.bits());
        self.widen_scalar_if(is_narrower, index, NewType::ElementBits(min.bits().into()))
    }

    /// Widens lanes whose width is not a power of two.
    #[track_caller]
    pub fn widen_element_to_next_pow2(&mut self, index: usize) -> &mut Self {
        let wider = NewType::ElementBits(element_bits(index).next_power_of_two());
        self.widen_scalar_if(is_vector(index) & !element_bits(index).is_power_of_two(), index, wider)
    }

    /// Widens the lanes of a vector of scalars until it has `min` bits.
    #[track_caller]
    pub fn widen_elements_to_fill(&mut self, index: usize, min: u32) -> &mut Self {
        let is_short = is_vector(index) & !has_pointers(index) & bits(index).below(min);
        self.widen_scalar_if(is_short, index, NewType::ElementBits(Measure::from(min).over(lanes(index))))
    }

    /// Pads a vector that has the element of `min` and fewer lanes.
    #[track_caller]
    pub fn clamp_min_num_elements(&mut self, index: usize, min: Llt) -> &mut Self {
        self.more_elements_if(vector_of(index, [min.element()]) & lanes(index).below(min.lanes()), index, min)
    }

    /// Splits a vector that has the element of `max` and more lanes.
    #[track_caller]
    pub fn clamp_max_num_elements(&mut self, index: usize, max: Llt) -> &mut Self {
        self.fewer_elements_if(
            vector_of(index, [max.element()]) & lanes(index).above(max.lanes()),
            index,
            max,
        )
    }

    /// Brings the length of a vector with their element between those of `min` and `max`.
    #[track_caller]
    pub fn clamp_num_elements(&mut self, index: usize, min: Llt, max: Llt) -> &mut Self {
        self.clamp_min_num_elements(index, min).clamp_max_num_elements(index, max)
    }

    /// Pads a vector of any element until it has `min` bits.
    #[track_caller]
    pub fn min_vector_bits(&mut self, index: usize, min: u32) -> &mut Self {
        let enough = Measure::from(min).over(element_bits(index));
        self.more_elements_if(is_vector(index) & bits(index).below(min), index, NewType::Lanes(enough))
    }

    /// Splits a vector of any element into pieces of at most `max` bits.
    #[track_caller]
    pub fn max_vector_bits(&mut self, index: usize, max: u32) -> &mut Self {
        let fitting = Measure::from(max).over(element_bits(index));
        self.fewer_elements_if(is_vector(index) & bits(index).above(max), index, NewType::Lanes(fitting))
    }

    /// Pads a vector whose length is not a power of two.
    #[track_caller]
    pub fn more_elements_to_next_pow2(&mut self, index: usize) -> &mut Self {
        let longer = NewType::Lanes(lanes(index).next_power_of_two());
        self.more_elements_if(!lanes(index).is_power_of_two(), index, longer)
    }

    /// Computes a vector lane by lane.
    #[track_caller]
    pub fn scalarize(&mut self, index: usize) -> &mut Self {
        self.fewer_elements_if(is_vector(index), index, NewType::Lanes(1.into()))
    }

    /// Computes a vector lane by lane where `condition` holds.
    #[track_caller]
    pub fn scalarize_if(&mut self, condition: Condition, index: usize) -> &mut Self {
        self.fewer_elements_if(is_vector(index) & condition, index, NewType::Lanes(1.into()))
    }
}
