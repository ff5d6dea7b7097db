//! The builder's state, and the one path by which it creates instructions.

mod driven;

pub use driven::{Driven, Simplifier};

use crate::variables::Variables;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt::{self, Display};
use core::mem::take;
use gmir_ir::opcodes::G_CONSTANT;
use gmir_ir::{
    Attr, Block, EntityRef, Flags, Function, InsertPoint, Inst, Llt, Location, MemOperand, Opcode,
    Properties, Reg,
};
use smallvec::SmallVec;

/// A short list of registers.
pub type Regs = SmallVec<[Reg; 4]>;

/// Copies `regs`. It is quicker than `Regs::from_slice` for the usual single register.
#[inline]
pub fn to_regs(regs: &[Reg]) -> Regs {
    match *regs {
        [only] => Regs::from_buf_and_len([only; _], 1),
        _ => Regs::from_slice(regs),
    }
}

/// An instruction that does not exist yet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The operation.
    pub opcode: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// Its attribute.
    pub attr: Attr,
    /// The type of each result.
    pub results: &'a [Llt],
    /// Its inputs.
    pub inputs: &'a [Reg],
    /// Its memory accesses.
    pub accesses: &'a [MemOperand],
}

impl<'a> Request<'a> {
    /// An instruction with no flags, attribute or memory access.
    #[inline]
    pub const fn new(opcode: Opcode, results: &'a [Llt], inputs: &'a [Reg]) -> Self {
        Self { opcode, flags: Flags::empty(), attr: Attr::None, results, inputs, accesses: &[] }
    }

    /// The same, with these flags.
    #[inline]
    pub const fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// The same, with this attribute.
    #[inline]
    pub const fn attr(self, attr: Attr) -> Self {
        Self { attr, ..self }
    }

    /// The same, with these memory accesses.
    #[inline]
    pub const fn accesses(self, accesses: &'a [MemOperand]) -> Self {
        Self { accesses, ..self }
    }
}

/// Builds instructions at an insertion point, and makes the registers that they define.
///
/// No method fails or panics. The function remembers the first misuse, and its verifier reports it.
///
/// ```
/// # mod gmir { pub use {gmir_builder::*, gmir_ir::*}; }
/// use gmir::{Function, IntPredicate, MachineIRBuilder, Signature, llt::S32};
///
/// let mut function = Function::new("is_small", Signature::new([S32], [S32]));
/// let mut b = MachineIRBuilder::at_entry(&mut function);
/// let small = b.icmp(IntPredicate::Ult, b.param(0), 10);
/// let result = b.select(S32, small, 1, 0);
/// b.ret([result]);
/// assert_eq!(function.verify(), Ok(()));
/// ```
pub struct MachineIRBuilder<'f> {
    pub(crate) function: &'f mut Function,
    pub(crate) at: InsertPoint,
    location: Location,
    next_flags: Flags,
    next_boolean: Llt,
    simplifier: Option<&'f mut dyn Simplifier>,
    is_inspected: Cell<bool>,
    pub(crate) variables: Option<Box<Variables>>,
}

impl fmt::Debug for MachineIRBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MachineIRBuilder")
            .field("at", &self.at)
            .field("function", self.function)
            .finish_non_exhaustive()
    }
}

impl<'f> MachineIRBuilder<'f> {
    /// A builder that inserts at `at`.
    #[inline]
    pub fn new(function: &'f mut Function, at: InsertPoint) -> Self {
        let (next_flags, next_boolean, is_inspected) = (Flags::empty(), Llt::INVALID, Cell::new(false));
        Self {
            function,
            at,
            location: Location::Unknown,
            next_flags,
            next_boolean,
            simplifier: None,
            is_inspected,
            variables: None,
        }
    }

    /// A builder that appends to the entry block, ahead of any branches. It makes the block if there is none.
    pub fn at_entry(function: &'f mut Function) -> Self {
        let entry = function.entry().unwrap_or_else(|| function.append_block());
        Self::new(function, function.before_terminators(entry))
    }

    /// A builder that inserts before `inst`, with its source location.
    #[inline]
    pub fn before(function: &'f mut Function, inst: Inst) -> Self {
        Self { location: function.location(inst), ..Self::new(function, InsertPoint::Before(inst)) }
    }

    /// A builder at the same place and source location, with no simplifier and no variables.
    #[inline]
    pub fn reborrow(&mut self) -> MachineIRBuilder<'_> {
        self.is_inspected.set(true);
        MachineIRBuilder { location: self.location, ..MachineIRBuilder::new(self.function, self.at) }
    }

    /// The function being built.
    #[inline]
    pub fn function(&self) -> &Function {
        self.is_inspected.set(true);
        self.function
    }

    /// The function being built, for edits that are not insertions.
    #[inline]
    pub fn function_mut(&mut self) -> &mut Function {
        self.is_inspected.set(true);
        self.function
    }

    /// The type of `reg`.
    #[inline]
    pub fn ty(&self, reg: Reg) -> Llt {
        self.function.ty(reg)
    }

    /// The register that holds parameter `index`. If there is none, using what this returns is a misuse.
    #[track_caller]
    pub fn param(&self, index: usize) -> Reg {
        self.function.params().get(index).copied().unwrap_or(Reg::from_u32(u32::MAX - 1))
    }

    /// Where the next instruction goes.
    #[inline]
    pub fn insert_point(&self) -> InsertPoint {
        self.at
    }

    /// Makes later instructions go to `at`.
    #[inline]
    pub fn set_insert_point(&mut self, at: InsertPoint) {
        self.at = at;
    }

    /// The block that the next instruction goes to.
    #[inline]
    pub fn block(&self) -> Block {
        self.function.block_at(self.at)
    }

    /// Makes an empty block at the end of the function.
    pub fn append_block(&mut self) -> Block {
        self.function.append_block()
    }

    /// Makes later instructions go to the end of `block`.
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        if self.function.has_block(block) {
            self.at = InsertPoint::End(block);
        } else {
            self.function.report_misuse(format!("cannot switch to {block}, which is not in this function"));
        }
    }

    /// The source location that new instructions get.
    #[inline]
    pub fn location(&self) -> Location {
        self.location
    }

    /// Gives later instructions this source location.
    #[inline]
    pub fn set_location(&mut self, location: Location) {
        self.location = location;
    }

    /// Gives the next instruction these flags: `b.flags(Flags::NSW).add(x, 1)`.
    #[inline]
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        self.next_flags = flags;
        self
    }

    /// Gives the next instruction's boolean result this type, in place of one bit a lane.
    #[inline]
    pub fn boolean(&mut self, ty: Llt) -> &mut Self {
        self.next_boolean = ty;
        self
    }

    /// What [`flags`](Self::flags) and [`boolean`](Self::boolean) have asked for, which then applies to nothing else.
    #[inline]
    pub(crate) fn take_pending(&mut self) -> (Flags, Llt) {
        (take(&mut self.next_flags), take(&mut self.next_boolean))
    }

    /// Builds any instruction, or finds something simpler, and returns its results.
    #[track_caller]
    pub fn build(&mut self, request: Request<'_>) -> Regs {
        let (is_well_typed, flags) = (self.check(&request), self.take_pending().0);
        self.build_checked(&request.flags(request.flags | flags), is_well_typed)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn build_checked(&mut self, request: &Request<'_>, is_well_typed: bool) -> Regs {
        if self.simplifier.is_some()
            && is_well_typed
            && !request.results.is_empty()
            && request.accesses.is_empty()
        {
            return self.build_simplified(request);
        }
        let inst = self.emit(request, is_well_typed);
        to_regs(self.function.results(inst))
    }

    #[track_caller]
    fn build_simplified(&mut self, request: &Request<'_>) -> Regs {
        let Some(simplifier) =
            self.simplifier.take_if(|_| !self.function.opcode_info(request.opcode).has_effects())
        else {
            let inst = self.emit(request, true);
            return to_regs(self.function.results(inst));
        };
        let was_inspected = self.is_inspected.get();
        let results = simplifier.simplify(self, request).unwrap_or_else(|| {
            let inst = self.emit(request, true);
            simplifier.built(self.function, inst);
            to_regs(self.function.results(inst))
        });
        self.simplifier = Some(simplifier);
        self.is_inspected.set(was_inspected);
        results
    }

    /// Builds the `G_CONSTANT` of the scalar `ty` that has this attribute, which must fit.
    #[inline]
    pub(crate) fn build_constant(&mut self, ty: Llt, attr: Attr) -> Reg {
        let flags = self.take_pending().0;
        if self.simplifier.is_some() {
            return self.build_simplified(&Request::new(G_CONSTANT, &[ty], &[]).attr(attr).flags(flags))[0];
        }
        let result = self.function.new_reg(ty);
        let inst = self.function.insert(self.at, G_CONSTANT, flags, attr, &[result], &[]);
        self.function.set_location(inst, self.location);
        result
    }

    /// Builds any instruction exactly as requested.
    #[track_caller]
    pub fn build_inst(&mut self, mut request: Request<'_>) -> Inst {
        request.flags |= self.take_pending().0;
        let is_well_typed = self.check(&request);
        self.emit(&request, is_well_typed)
    }

    #[track_caller]
    pub(crate) fn check(&mut self, request: &Request<'_>) -> bool {
        let function = &*self.function;
        let is_foreign = |input: &Reg| input.index() >= function.reg_capacity();
        if request.inputs.iter().any(is_foreign) {
            self.misuse(request, &"an input is neither a register nor a parameter of this function");
            return false;
        }
        let (results, inputs) = (request.results.iter().copied(), request.inputs.iter());
        let info = function.opcode_info(request.opcode);
        let checked = info.check_types(results, inputs.map(|&input| function.ty(input)), request.attr.imm());
        if let Err(error) = &checked {
            self.misuse(request, error);
        }
        checked.is_ok()
    }

    /// Even a misused instruction is inserted, so that the caller has registers to carry on with.
    #[track_caller]
    pub(crate) fn emit(&mut self, request: &Request<'_>, is_well_typed: bool) -> Inst {
        let Request { opcode, flags, attr, accesses, .. } = *request;
        let inputs = if is_well_typed { request.inputs } else { &[] };
        let inst = match *request.results {
            [] => self.function.insert(self.at, opcode, flags, attr, &[], inputs),
            [ty] => {
                let result = self.function.new_reg(ty);
                self.function.insert(self.at, opcode, flags, attr, &[result], inputs)
            }
            _ => {
                let results: Regs = request.results.iter().map(|&ty| self.function.new_reg(ty)).collect();
                self.function.insert(self.at, opcode, flags, attr, &results, inputs)
            }
        };
        self.function.set_location(inst, self.location);
        if !accesses.is_empty() {
            self.function.set_memory_operands(inst, accesses);
        }
        if self.function.has(inst, Properties::TERMINATOR) && self.function.owns(attr) {
            self.add_edges(attr);
            if self.variables.is_some() {
                self.follow_branch(inst);
            }
        }
        if is_well_typed
            && !matches!(attr, Attr::Incoming)
            && let Err(reason) = gmir_ir::check_attachments(self.function, inst)
        {
            self.misuse(request, &reason);
        }
        inst
    }

    fn add_edges(&mut self, attr: Attr) {
        let from = self.block();
        match attr {
            Attr::Block(target) => self.function.add_edge(from, target),
            Attr::JumpTable(table) => {
                for index in 0..self.function.jump_targets(table).len() {
                    self.function.add_edge(from, self.function.jump_targets(table)[index]);
                }
            }
            _ => {}
        }
    }

    #[cold]
    #[track_caller]
    fn misuse(&mut self, request: &Request<'_>, reason: &dyn Display) {
        fn list(types: impl Iterator<Item = Llt>) -> String {
            let name = |ty: Llt| if ty.is_valid() { ty.to_string() } else { "?".into() };
            types.map(name).collect::<Vec<_>>().join(", ")
        }
        let name = self.function.opcode_info(request.opcode).name;
        let inputs = list(request.inputs.iter().map(|&input| self.ty(input)));
        let results = list(request.results.iter().copied());
        self.function.report_misuse(format!("cannot build {name} ({inputs}) -> ({results}): {reason}"));
    }
}
