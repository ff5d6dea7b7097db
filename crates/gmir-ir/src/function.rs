//! The function, and what is known of it as a whole. Each submodule adds the methods for one of its parts.

mod block_list;
mod blocks;
mod edges;
mod edit;
mod insts;
mod layout;
mod phis;
mod pools;
mod positions;
mod regs;

pub use blocks::BlockLabel;
pub use edit::Change;
pub use insts::InstData;
pub use layout::InsertPoint;
pub use regs::Use;

use crate::opcodes::{G_PARAMS, TARGET};
use crate::{Attr, DataModel, Flags, Opcode, OpcodeInfo, Reg, Settings, Signature, Typings};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use smallvec::SmallVec;

/// A function in generic machine IR.
///
/// In gmir's own form it has a [`Signature`], and uses `G_PARAMS`, `G_CALL` and `G_RETURN`. In LLVM's form
/// it has none, and passes values in physical registers.
///
/// Index it with a handle to reach an instruction or an interned value: `function[inst].opcode()`.
#[derive(Clone, Default)]
pub struct Function {
    name: String,
    signature: Option<Signature>,
    data_model: DataModel,
    settings: Settings,
    is_legalized: bool,
    is_localized: bool,
    misuse: Option<(String, &'static core::panic::Location<'static>)>,
    custom_opcodes: Vec<Option<&'static OpcodeInfo>>,
    insts: insts::Insts,
    regs: regs::Regs,
    blocks: blocks::Blocks,
    pools: pools::Pools,
    journal: edit::Journal,
    typings: Typings,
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
        self.misuse = None;
        self.insts.clear();
        self.regs.clear();
        self.blocks.clear();
        self.pools.clear();
        self.record_changes(false);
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
        self.misuse.as_ref().map(|(message, _)| message.as_str())
    }

    /// The same, with the line of the code that made it.
    pub(crate) fn placed_misuse(&self) -> Option<String> {
        self.misuse.as_ref().map(|(message, caller)| alloc::format!("{message}, at {caller}"))
    }

    /// Records a mistake made while building, unless there was an earlier one.
    #[doc(hidden)]
    #[cold]
    #[track_caller]
    pub fn report_misuse(&mut self, message: String) {
        self.misuse.get_or_insert((message, core::panic::Location::caller()));
    }

    /// Forgets the recorded mistake, for a caller that has undone it.
    #[doc(hidden)]
    #[inline]
    pub fn take_misuse(&mut self) -> Option<String> {
        self.misuse.take().map(|(message, _)| message)
    }

    /// What builders have worked out. It is kept here because they do not outlive a rewrite.
    #[doc(hidden)]
    #[inline]
    pub fn typings(&mut self) -> &mut Typings {
        &mut self.typings
    }

    /// Lets the function use a user's opcode, made with [`Opcode::custom`].
    ///
    /// To declare two opcodes with one number is a [misuse](Self::misuse), and the first stays.
    pub fn declare_opcode(&mut self, info: &'static OpcodeInfo) {
        let Some(number) = info.opcode.index().checked_sub(Opcode::BUILT_IN_COUNT) else { return };
        if self.custom_opcodes.len() <= number {
            self.custom_opcodes.resize(number + 1, None);
        }
        match self.custom_opcodes[number] {
            Some(known) if known.name == info.name => {}
            Some(known) => {
                self.report_misuse(format!("{} and {} are both {}", known.name, info.name, info.opcode))
            }
            None => {
                self.custom_opcodes[number] = Some(info);
                let users =
                    self.insts.records.values_mut().filter(|record| record.data.opcode == info.opcode);
                users.for_each(|record| record.node.properties = info.properties);
            }
        }
    }

    /// The user's opcodes that have been declared.
    pub fn custom_opcodes(&self) -> impl Iterator<Item = &'static OpcodeInfo> {
        self.custom_opcodes.iter().flatten().copied()
    }

    /// What `opcode` is. An undeclared one is taken for a target instruction, with every effect.
    #[inline]
    pub fn opcode_info(&self, opcode: Opcode) -> &'static OpcodeInfo {
        opcode.info().unwrap_or_else(|| self.custom_opcode_info(opcode))
    }

    #[cold]
    fn custom_opcode_info(&self, opcode: Opcode) -> &'static OpcodeInfo {
        let declared = self.custom_opcodes.get(opcode.index() - Opcode::BUILT_IN_COUNT).copied().flatten();
        declared.unwrap_or_else(|| self.opcode_info(TARGET))
    }
}
