//! The function as a whole. Each submodule adds the methods that edit one of its parts.

mod blocks;
mod edges;
mod insts;
mod journal;
mod layout;
mod phis;
mod pools;
mod regs;

pub use journal::{Change, Journal};

use crate::opcodes::G_PARAMS;
use crate::{
    Attr, Body, DataModel, Flags, InsertPoint, Opcode, OpcodeInfo, Reg, Settings, Signature, Typings,
};
use alloc::format;
use alloc::string::String;
use core::ops::Deref;
use smallvec::SmallVec;

/// A function in generic machine IR.
///
/// In gmir's own form it has a [`Signature`], and uses `G_PARAMS`, `G_CALL` and `G_RETURN`. In LLVM's form
/// it has none, and passes values in physical registers.
///
/// Its own methods edit it. For reading, it dereferences to its [`Body`], which is the code, and on to the
/// [`Pools`](crate::Pools) of what attributes refer to.
#[derive(Clone, Default)]
pub struct Function {
    name: String,
    signature: Option<Signature>,
    data_model: DataModel,
    settings: Settings,
    is_legalized: bool,
    is_localized: bool,
    body: Body,
    journal: Journal,
    typings: Typings,
}

impl Deref for Function {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Function {
    /// A function in gmir's own form, with an entry block that holds only its parameters.
    pub fn new(name: &str, signature: Signature) -> Self {
        let mut function = Self::default();
        function.reset(name, signature);
        function
    }

    /// Makes this what [`new`](Self::new) returns, but keeps its memory, data model and custom opcodes.
    pub fn reset(&mut self, name: &str, signature: Signature) {
        self.clear();
        self.set_name(name);
        let entry = self.append_block();
        let params: SmallVec<[Reg; 8]> =
            signature.params().iter().map(|param| self.new_reg(param.ty)).collect();
        self.insert(InsertPoint::End(entry), G_PARAMS, Flags::empty(), Attr::None, &params, &[]);
        self.signature = Some(signature);
    }

    /// Leaves no name, signature, settings or blocks, but keeps the memory, data model and custom opcodes.
    pub fn clear(&mut self) {
        self.name.clear();
        self.signature = None;
        self.settings = Settings::default();
        self.is_legalized = false;
        self.is_localized = false;
        self.body.clear();
        self.journal.misuse = None;
        self.journal.restart(false);
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Renames the function.
    pub fn set_name(&mut self, name: &str) {
        self.name.clear();
        self.name.push_str(name);
    }

    /// The signature, unless the function is in LLVM's form.
    pub fn signature(&self) -> Option<&Signature> {
        self.signature.as_ref()
    }

    /// Changes the signature, and nothing in the body.
    pub fn set_signature(&mut self, signature: Option<Signature>) {
        self.signature = signature;
    }

    /// The registers that hold the parameters. A function in LLVM's form has none.
    pub fn params(&self) -> &[Reg] {
        let first = self.entry().and_then(|entry| self.first_inst(entry));
        first.filter(|&inst| self[inst].opcode() == G_PARAMS).map_or(&[], |inst| self.results(inst))
    }

    /// The machine facts that the function's meaning depends on.
    #[inline]
    pub fn data_model(&self) -> &DataModel {
        &self.data_model
    }

    /// Changes the data model.
    pub fn set_data_model(&mut self, data_model: DataModel) {
        self.data_model = data_model;
    }

    /// What the function asks of the passes.
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The settings, for changing them.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Whether every instruction is legal, and must stay so.
    #[inline]
    pub fn is_legalized(&self) -> bool {
        self.is_legalized
    }

    /// Records whether every instruction is legal.
    pub fn set_legalized(&mut self, is_legalized: bool) {
        self.is_legalized = is_legalized;
    }

    /// Whether constants have been placed near their uses, and must stay there.
    #[inline]
    pub fn is_localized(&self) -> bool {
        self.is_localized
    }

    /// Records whether constants have been placed near their uses.
    pub fn set_localized(&mut self, is_localized: bool) {
        self.is_localized = is_localized;
    }

    /// The first mistake made while building the function. The verifier reports it.
    #[inline]
    pub fn misuse(&self) -> Option<&str> {
        self.journal.misuse.as_ref().map(|(message, _)| message.as_str())
    }

    /// The same, with the line of the code that made it.
    pub(crate) fn placed_misuse(&self) -> Option<String> {
        self.journal.misuse.as_ref().map(|(message, caller)| alloc::format!("{message}, at {caller}"))
    }

    /// Records a mistake made while building, unless there was an earlier one.
    #[cold]
    #[track_caller]
    pub fn report_misuse(&mut self, message: String) {
        self.journal.misuse.get_or_insert((message, core::panic::Location::caller()));
    }

    /// What the legalizer found out of scope, if it gave up on this function in LLVM's form.
    ///
    /// Such a function is written with `failedISel: true`, which has llc compile it from its LLVM IR.
    pub fn left_to_llvm(&self) -> Option<&'static str> {
        self.details.left_to_llvm
    }

    /// Lets the function use a user's opcode, made with [`Opcode::custom`].
    ///
    /// To declare two opcodes with one number is a [misuse](Self::misuse), and the first stays.
    pub fn declare_opcode(&mut self, info: &'static OpcodeInfo) {
        let Some(number) = info.opcode.index().checked_sub(Opcode::BUILT_IN_COUNT) else { return };
        if self.body.custom_opcodes.len() <= number {
            self.body.custom_opcodes.resize(number + 1, None);
        }
        match self.body.custom_opcodes[number] {
            Some(known) if known.name == info.name => {}
            Some(known) => {
                self.report_misuse(format!("{} and {} are both {}", known.name, info.name, info.opcode))
            }
            None => {
                self.body.custom_opcodes[number] = Some(info);
                let users =
                    self.body.insts.records.values_mut().filter(|record| record.data.opcode == info.opcode);
                users.for_each(|record| record.node.properties = info.properties);
            }
        }
    }
}

impl Typings {
    /// What the builders of `function` have worked out. It is kept there because they do not outlive a rewrite.
    #[inline]
    pub fn of_mut(function: &mut Function) -> &mut Self {
        &mut function.typings
    }
}
