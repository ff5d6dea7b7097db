//! How a pass steers a builder. `gmir` exports none of this.

use super::{MachineIRBuilder, Regs, Request};
use core::cell::Cell;
use gmir_ir::{Function, InsertPoint, Inst, Location};

/// Gets to see each well-typed instruction that has results and no effects, and may offer something better.
pub trait Simplifier {
    /// Returns one register for each result of `request`, or `None` to have it built as it is.
    ///
    /// What `builder` builds during this call is not simplified.
    fn simplify(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs>;

    /// Hears that a request was built as it was.
    fn built(&mut self, function: &Function, inst: Inst) {
        _ = (function, inst);
    }
}

/// What a pass needs of a builder that it lends to rules.
pub trait Driven<'f>: Sized {
    /// Passes what is built through `simplifier`.
    fn with_simplifier<'s>(self, simplifier: &'s mut dyn Simplifier) -> MachineIRBuilder<'s>
    where
        'f: 's;

    /// The function, without that counting as an [inspection](Self::is_inspected).
    fn peek(&self) -> &Function;

    /// Whether its user has had a look at the function. The proof of a rule knows only the rule's pattern.
    fn is_inspected(&self) -> &Cell<bool>;

    /// Starts afresh at `at`, with nothing pending.
    fn restart(&mut self, at: InsertPoint, location: Location);

    /// As [`build`](MachineIRBuilder::build), for a caller that has made sure of the types. The verifier finds any that are wrong.
    fn build_well_typed(&mut self, request: Request<'_>) -> Regs;
}

impl<'f> Driven<'f> for MachineIRBuilder<'f> {
    #[inline]
    fn with_simplifier<'s>(self, simplifier: &'s mut dyn Simplifier) -> MachineIRBuilder<'s>
    where
        'f: 's,
    {
        let Self { function, at, location, next_flags, next_boolean, is_inspected, variables, .. } = self;
        MachineIRBuilder {
            function,
            at,
            location,
            next_flags,
            next_boolean,
            simplifier: Some(simplifier),
            is_inspected,
            variables,
        }
    }

    #[inline]
    fn peek(&self) -> &Function {
        self.function
    }

    #[inline]
    fn is_inspected(&self) -> &Cell<bool> {
        &self.is_inspected
    }

    #[inline]
    fn restart(&mut self, at: InsertPoint, location: Location) {
        (self.at, self.location) = (at, location);
        self.take_pending();
    }

    #[inline]
    #[track_caller]
    fn build_well_typed(&mut self, request: Request<'_>) -> Regs {
        let flags = self.take_pending().0;
        self.build_checked(&request.flags(request.flags | flags), true)
    }
}
