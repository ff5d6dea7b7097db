//! A function prepared for running: its instructions in a row, with their text decoded once.

mod lock_free;

pub(crate) use lock_free::LockFree;

use crate::Stop;
use crate::convention::{Convention, Register, mnemonic};
use gmir_ir::meaning::Attribute;
use gmir_ir::opcodes::*;
use gmir_ir::{
    Attr, Block, Dominators, Flags, Function, Inst, Llt, Opcode, OpcodeInfo, Properties, Reg, SecondaryMap,
    StackSlot, Use,
};
use gmir_llvm::intrinsic::Intrinsic;
use smallvec::SmallVec;

/// A verified function, with what the machine needs to know of it.
pub(crate) struct Code<'f> {
    pub(crate) function: &'f Function,
    pub(crate) convention: Option<Convention>,
    /// The reachable blocks in reverse post-order, each closed by an [`Action::End`].
    pub(crate) steps: Vec<Statement<'f>>,
    pub(crate) starts: SecondaryMap<Block, usize>,
    pub(crate) regs: SecondaryMap<Reg, RegInfo>,
    /// The lanes in a frame.
    pub(crate) lanes: usize,
    /// Whether a stack object's address is used other than to access it.
    pub(crate) escapes: SecondaryMap<StackSlot, bool>,
    /// Whether a marker starts a stack object's life, which otherwise starts with the frame.
    pub(crate) is_started: SecondaryMap<StackSlot, bool>,
    /// Whether an access may trap. Only then does an open world lack some memory.
    pub(crate) has_trapping_accesses: bool,
    /// Whether the physical registers still hold the arguments, after the steps so far.
    is_at_arguments: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RegInfo {
    pub(crate) ty: Llt,
    /// Where its lanes start in the frame. A phi has as many again after them, for the value on its way in.
    pub(crate) offset: usize,
    pub(crate) is_undef: bool,
    /// The stack object that it points into, if it was computed from one's address by adding offsets.
    pub(crate) origin: Option<StackSlot>,
    /// Whether it is an argument plus a constant, and so was settled before the frame's objects existed.
    pub(crate) predates_frame: bool,
}

pub(crate) struct Statement<'f> {
    pub(crate) inst: Option<Inst>,
    pub(crate) info: &'static OpcodeInfo,
    pub(crate) flags: Flags,
    pub(crate) inputs: &'f [Reg],
    pub(crate) results: &'f [Reg],
    pub(crate) result_types: SmallVec<[Llt; 2]>,
    pub(crate) attr: Attr,
    pub(crate) attribute: Attribute<'f>,
    pub(crate) action: Action,
    /// How many steps it counts as, which grows with the size of its operands.
    pub(crate) cost: u32,
}

pub(crate) enum Action {
    /// Apply the opcode's meaning.
    Compute,
    /// Do what the machine does for this opcode.
    Generic,
    Nothing,
    End,
    Read(Register),
    Write(Register),
    /// Reserve or free this many bytes for a call's arguments.
    OpenCall(u32),
    CloseCall(u32),
    Call(Box<TargetCall>),
    LockFree(Box<LockFree>),
    MaskedAtomic(Opcode),
    /// Give the result open bits.
    Pick,
    /// Leave this many open bits in a register.
    Scramble(Register, u32),
    Return(Vec<Register>),
    Unknown,
}

/// A call in LLVM's form.
pub(crate) struct TargetCall {
    /// The callee's name, unless its address is the instruction's input.
    pub(crate) callee: Option<String>,
    pub(crate) arguments: Vec<(Register, u32)>,
    pub(crate) results: Vec<(Register, u32)>,
    pub(crate) is_tail: bool,
}

impl<'f> Code<'f> {
    pub(crate) fn new(function: &'f Function) -> Result<Self, Stop> {
        function.verify().map_err(|error| Stop {
            instruction: error.culprit,
            ..Stop::bad_call(function.name(), format!("it is not valid: {}", error.reason))
        })?;
        let mut code = Self {
            function,
            convention: Convention::of(function),
            steps: Vec::new(),
            starts: SecondaryMap::new(),
            regs: SecondaryMap::new(),
            lanes: 0,
            escapes: SecondaryMap::new(),
            is_started: SecondaryMap::new(),
            has_trapping_accesses: false,
            is_at_arguments: true,
        };
        for &block in Dominators::new(function).reverse_post_order() {
            code.starts[block] = code.steps.len();
            function.insts(block).for_each(|inst| code.add(inst));
            code.steps.push(Statement::new(function.opcode_info(G_UNREACHABLE), Action::End));
        }
        Ok(code)
    }

    fn add(&mut self, inst: Inst) {
        let function = self.function;
        let (opcode, attr, results) = (function.opcode(inst), function[inst].attr(), function.results(inst));
        let origin = match (opcode, attr) {
            (G_FRAME_INDEX, Attr::StackSlot(slot)) => Some(slot),
            (G_PTR_ADD | COPY, _) => self.regs[function.inputs(inst)[0]].origin,
            _ => None,
        };
        if let (LIFETIME_START, Attr::StackSlot(slot)) = (opcode, attr) {
            self.is_started[slot] = true;
        }
        self.has_trapping_accesses |=
            function.memory_operands(inst).iter().any(|access| access.trap.is_some());
        let predates_frame = match (opcode, function.inputs(inst)) {
            (G_PTR_ADD, &[base, offset]) => {
                self.regs[base].predates_frame && function.constant(offset).is_some()
            }
            (COPY | G_INTTOPTR, &[source]) => self.regs[source].predates_frame,
            (COPY_FROM_PHYSICAL, _) => {
                self.is_at_arguments && function.entry() == Some(function.block_of(inst))
            }
            _ => opcode == G_PARAMS,
        };
        self.is_at_arguments &= !matches!(opcode, TARGET | COPY_TO_PHYSICAL);
        for &reg in results {
            let ty = function.ty(reg);
            self.regs[reg] = RegInfo {
                ty,
                offset: self.lanes,
                is_undef: is_undef(function, inst),
                origin,
                predates_frame,
            };
            self.lanes += ty.lanes() as usize * if opcode == G_PHI { 2 } else { 1 };
            if let Some(slot) = origin {
                self.escapes[slot] |= function.uses(reg).any(|found| !only_addresses(function, found));
            }
        }
        let attribute = match attr {
            Attr::Int(value) | Attr::Float(value) => Attribute::Int(&function[value]),
            Attr::IntPredicate(predicate) => Attribute::IntPredicate(predicate),
            Attr::FloatPredicate(predicate) => Attribute::FloatPredicate(predicate),
            Attr::Imm(imm) => Attribute::Imm(imm),
            Attr::Mask(mask) => Attribute::Mask(&function[mask]),
            _ => Attribute::None,
        };
        let sizes = results.iter().chain(function.inputs(inst)).map(|&reg| function.ty(reg).bits());
        self.steps.push(Statement {
            inst: Some(inst),
            flags: function[inst].flags(),
            inputs: function.inputs(inst),
            results,
            result_types: results.iter().map(|&reg| function.ty(reg)).collect(),
            attr,
            attribute,
            cost: if opcode == DEBUG { 0 } else { 1 + sizes.max().unwrap_or(0) / 256 },
            ..Statement::new(function.info(inst), self.action(inst).unwrap_or(Action::Unknown))
        });
    }

    fn action(&self, inst: Inst) -> Option<Action> {
        let (function, info) = (self.function, self.function.info(inst));
        let register = |name| Some(self.convention?.register(&function[name])?.0);
        Some(match (info.opcode, function[inst].attr()) {
            _ if is_undef(function, inst) => Action::Nothing,
            // The copy of an undef that has only a register class is carried as text.
            (TARGET, Attr::Verbatim(text))
                if mnemonic(&function[text]) == "COPY"
                    && matches!(*function.inputs(inst), [source] if self.regs[source].is_undef) =>
            {
                match *function.results(inst) {
                    [result] => function.ty(result).is_valid().then_some(Action::Pick)?,
                    _ => scramble(self.convention?, &function[text])?,
                }
            }
            (G_INTRINSIC_W_SIDE_EFFECTS, _)
                if let Some(Intrinsic::MaskedAtomic(opcode)) = Intrinsic::of(function, inst) =>
            {
                Action::MaskedAtomic(opcode)
            }
            (DEBUG | G_INVOKE_REGION_START | G_PREFETCH | G_FENCE | G_DEBUGTRAP, _) => Action::Nothing,
            (COPY_FROM_PHYSICAL, Attr::Operand(name)) => Action::Read(register(name)?),
            (COPY_TO_PHYSICAL, Attr::Operand(name)) => Action::Write(register(name)?),
            (TARGET, _) if !function.results(inst).is_empty() => Action::Unknown,
            (EH_LABEL, _) => Action::Nothing,
            (TARGET | CALL_FRAME_SETUP | CALL_FRAME_DESTROY, Attr::Verbatim(text)) => {
                decode(self.convention?, &function[text])?
            }
            _ if info.meaning.is_some() && !info.has(Properties::LOADS | Properties::STORES) => {
                Action::Compute
            }
            _ => Action::Generic,
        })
    }
}

impl Statement<'_> {
    fn new(info: &'static OpcodeInfo, action: Action) -> Self {
        Self {
            inst: None,
            info,
            flags: Flags::empty(),
            inputs: &[],
            results: &[],
            result_types: SmallVec::new(),
            attr: Attr::None,
            attribute: Attribute::None,
            action,
            cost: 1,
        }
    }
}

/// Whether `inst` defines a virtual register as an undef, by the generic opcode or the plain one.
fn is_undef(function: &Function, inst: Inst) -> bool {
    match (function[inst].attr(), function.results(inst)) {
        (Attr::Verbatim(text), [_]) => mnemonic(&function[text]) == "IMPLICIT_DEF",
        _ => function.opcode(inst) == G_IMPLICIT_DEF,
    }
}

/// Whether a use of a pointer accesses memory through it, or makes another whose origin is known.
fn only_addresses(function: &Function, Use { user, position }: Use) -> bool {
    match function.opcode(user) {
        G_PTR_ADD | COPY | G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_MEMSET | G_BZERO => position == 0,
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE => position < 2,
        G_STORE => position == 1,
        _ => false,
    }
}

/// What a target instruction does, if it is part of a call or a return, or an atomic access.
fn decode(convention: Convention, text: &str) -> Option<Action> {
    let name = mnemonic(text);
    let operands = text.split_once(name)?.1;
    let registers = |role: &str| -> Vec<_> {
        let listed = operands.split(',').filter(|operand| operand.split_whitespace().next() == Some(role));
        // RISC-V's calls define `$x1`, the return address.
        let is_link =
            |register| matches!((convention, register), (Convention::RiscV(_), Register::Integer(1)));
        let found = listed.filter_map(|operand| convention.register(operand));
        found.filter(|&(register, _)| register != Register::StackPointer && !is_link(register)).collect()
    };
    let size = || operands.split(',').next()?.trim().parse().ok();
    let call = |is_tail| {
        let (arguments, results) = (registers("implicit"), registers("implicit-def"));
        Action::Call(Box::new(TargetCall { callee: callee(operands), arguments, results, is_tail }))
    };
    Some(match name {
        "CFI_INSTRUCTION" | "FAKE_USE" => Action::Nothing,
        "IMPLICIT_DEF" => scramble(convention, text)?,
        // One thread sees no fence.
        "MFENCE" => Action::Nothing,
        "G_AARCH64_PREFETCH" | "G_AARCH64_RANGE_PREFETCH" => Action::Nothing,
        // The count of float arguments to a variadic function.
        "MOV8ri" if text.starts_with("$al") => Action::Nothing,
        "ADJCALLSTACKDOWN" | "ADJCALLSTACKDOWN64" => Action::OpenCall(size()?),
        "ADJCALLSTACKUP" | "ADJCALLSTACKUP64" => Action::CloseCall(size()?),
        "BL" | "BLR" | "PseudoCALL" | "PseudoCALLIndirect" | "CALL64pcrel32" | "CALL64r" => call(false),
        "TCRETURNdi" | "TCRETURNri" | "PseudoTAIL" | "PseudoTAILIndirect" | "TCRETURNdi64"
        | "TCRETURNri64" => call(true),
        "RET_ReallyLR" | "PseudoRET" | "RET" | "RET64" => {
            let named = operands.split(',').filter(|operand| !operand.contains("implicit-def"));
            Action::Return(named.filter_map(|operand| Some(convention.register(operand)?.0)).collect())
        }
        _ => Action::LockFree(Box::new(LockFree::decode(convention, name, text)?)),
    })
}

fn scramble(convention: Convention, text: &str) -> Option<Action> {
    convention.register(text.split_once('=')?.0).map(|(register, width)| Action::Scramble(register, width))
}

/// The first symbol among `operands`.
fn callee(operands: &str) -> Option<String> {
    let name = &operands[operands.find(['@', '&'])? + 1..];
    let unquoted =
        name.strip_prefix('"').map_or_else(|| name.split([',', ' ']).next(), |rest| rest.split('"').next());
    unquoted.map(str::to_owned)
}
