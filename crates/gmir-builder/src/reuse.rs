//! Sharing and folding while building.

use crate::{ConstantFolder, Driven, Expressions, MachineIRBuilder, Regs, Request, Simplifier, to_regs};
use alloc::boxed::Box;
use core::ops::DerefMut;
use gmir_ir::{Function, Inst};

/// A simplifier that offers an equal instruction, or else folds constants.
pub trait Reuse: Simplifier + Sized {
    /// How it holds its folder.
    type Folder: DerefMut<Target = ConstantFolder>;

    /// The instructions that it knows.
    fn expressions(&self) -> &Expressions;

    /// Whether `equal` may be used where `builder` builds.
    fn can_use(&self, builder: &MachineIRBuilder<'_>, equal: Inst) -> bool;

    /// Its folder, unless it does not fold.
    fn folder(&mut self) -> &mut Option<Self::Folder>;

    /// Does the work of [`Simplifier::simplify`].
    #[inline(always)]
    fn share_or_fold(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        let function = builder.function();
        if let Some(equal) = self.expressions().find(function, request)
            && request.flags.contains(function[equal].flags())
            && self.can_use(builder, equal)
        {
            return Some(to_regs(function.results(equal)));
        }
        // Lending the folder out lets the constants that it builds be shared in turn.
        let mut folder = self.folder().take_if(|_| ConstantFolder::has_constants(function, request))?;
        let folded = folder.fold(&mut builder.reborrow().with_simplifier(self), request);
        *self.folder() = Some(folder);
        folded
    }
}

/// Makes a builder fold constants, and reuse an equal instruction from the same or the entry block.
///
/// ```
/// # mod gmir { pub use {gmir_builder as builder, gmir_builder::*, gmir_ir::*}; }
/// use gmir::{Function, MachineIRBuilder, Signature, builder::BuildOptimizer, llt::S32};
///
/// let mut function = Function::new("f", Signature::new([S32], [S32]));
/// let mut optimizer = BuildOptimizer::default();
/// let mut b = optimizer.attach(MachineIRBuilder::at_entry(&mut function));
/// let (x, six) = (b.param(0), b.constant(S32, 6));
/// assert_eq!(b.mul(six, 7), b.constant(S32, 42));
/// assert_eq!(b.add(x, six), b.add(6, x));
/// ```
pub struct BuildOptimizer {
    shares: bool,
    folder: Option<Box<ConstantFolder>>,
    expressions: Expressions,
}

gmir_ir::opaque_debug!(BuildOptimizer);

impl Default for BuildOptimizer {
    fn default() -> Self {
        Self { shares: true, folder: Some(Box::default()), expressions: Expressions::default() }
    }
}

impl BuildOptimizer {
    /// Turns constant folding on or off.
    pub fn folding(self, folds: bool) -> Self {
        Self { folder: folds.then(Box::default), ..self }
    }

    /// Turns the reuse of equal instructions on or off.
    pub fn sharing(self, shares: bool) -> Self {
        Self { shares, ..self }
    }

    /// Forgets what was built before, and makes `builder` optimize what it builds.
    pub fn attach<'s, 'f: 's>(&'s mut self, builder: MachineIRBuilder<'f>) -> MachineIRBuilder<'s> {
        self.expressions.reset(builder.function());
        builder.with_simplifier(self)
    }
}

impl Reuse for BuildOptimizer {
    type Folder = Box<ConstantFolder>;

    fn expressions(&self) -> &Expressions {
        &self.expressions
    }

    fn can_use(&self, builder: &MachineIRBuilder<'_>, equal: Inst) -> bool {
        let function = builder.function();
        match function.resolve(builder.insert_point()) {
            (block, next) if block == function.block_of(equal) => {
                next.is_none_or(|next| function.precedes(equal, next))
            }
            _ => Some(function.block_of(equal)) == function.entry(),
        }
    }

    fn folder(&mut self) -> &mut Option<Self::Folder> {
        &mut self.folder
    }
}

impl Simplifier for BuildOptimizer {
    fn simplify(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        self.share_or_fold(builder, request)
    }

    fn built(&mut self, function: &Function, inst: Inst) {
        if self.shares
            && Expressions::can_share(function, inst)
            && let Some(record) = self.expressions.record(function, inst)
        {
            *record = inst;
        }
    }
}
