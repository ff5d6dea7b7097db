//! The checks that one instruction can pass or fail on its own.

use super::Verifier;
use crate::opcodes::*;
use crate::{
    AbiParam, Attr, AttrKind, EntityRef, Function, Inst, Llt, MemFlags, MemOperand, Opcode, Properties, Reg,
    Signature, TypingKey, VERBATIM_INPUT, VERBATIM_RESULT,
};
use alloc::format;
use alloc::string::{String, ToString};

fn require(holds: bool, need: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(need.into()) }
}

impl Verifier {
    /// As [`Function::check_inst`], with no second look at types that have passed before.
    #[inline(always)]
    pub(super) fn check_inst(&mut self, function: &Function, inst: Inst) -> Result<(), String> {
        let (data, results, inputs) = (&function[inst], function.results(inst), function.inputs(inst));
        let ty =
            |regs: &[Reg], position: usize| regs.get(position).map_or(0, |&reg| function.ty(reg).packed());
        let types = [ty(results, 0), ty(inputs, 0), ty(inputs, 1), ty(inputs, 2)];
        let key = (results.len() <= 1 && inputs.len() <= 3)
            .then(|| {
                TypingKey::new(
                    data.opcode(),
                    (4 * results.len() + inputs.len()) as u16,
                    data.attr().imm(),
                    types,
                )
            })
            .flatten();
        if key.is_some_and(|key| self.typings.get(&key).is_some()) {
            return check_attachments(function, inst);
        }
        function
            .check_inst(inst)
            .inspect(|()| key.into_iter().for_each(|key| self.typings.insert(key, Default::default())))
    }
}

/// Checks the attribute and memory accesses of an instruction whose registers are known to have fitting types.
#[inline(always)]
pub fn check_attachments(function: &Function, inst: Inst) -> Result<(), String> {
    let Some(info) = function.opcode(inst).info() else { return function.examine_attachments(inst) };
    let is_plain = match (function[inst].attr(), info.attr) {
        (Attr::None, AttrKind::None) if info.memory_operands != 0 => function.is_whole_transfer(inst),
        (Attr::None, AttrKind::None) => !info.has(Properties::OWN),
        (Attr::Imm(_), AttrKind::Imm) | (Attr::IntPredicate(_), AttrKind::IntPredicate) => {
            info.memory_operands == 0
        }
        (Attr::Block(target), AttrKind::Block) => target.index() < function.block_capacity(),
        (Attr::Int(_), AttrKind::Int) => {
            matches!(*function.results(inst), [result] if function.owns(function[inst].attr()) && function.constant(result).is_some_and(|value| Llt::scalar(value.width()) == function.ty(result)) && function.def(result) == Some(inst))
        }
        _ => false,
    };
    if is_plain { Ok(()) } else { function.examine_attachments(inst) }
}

impl Function {
    /// Checks the operands, attribute and memory accesses of `inst` against its opcode.
    fn check_inst(&self, inst: Inst) -> Result<(), String> {
        let (info, types) = (self.info(inst), |regs| <[Reg]>::iter(regs).map(|&reg| self.ty(reg)));
        info.check_types(types(self.results(inst)), types(self.inputs(inst)), self[inst].attr().imm())
            .map_err(|error| error.to_string())?;
        check_attachments(self, inst)
    }

    /// Whether `inst` is a well-formed load or store of just the type of its value.
    #[inline]
    fn is_whole_transfer(&self, inst: Inst) -> bool {
        let (value, direction) = match (self.opcode(inst), self.results(inst), self.inputs(inst)) {
            (G_LOAD, &[value], _) => (value, MemFlags::LOAD),
            (G_STORE, _, &[value, _]) => (value, MemFlags::STORE),
            _ => return false,
        };
        matches!(self.memory_operands(inst), [access] if access.ty == self.ty(value) && access.flags.contains(direction) && access.base_align.is_power_of_two() && (access.trap.is_none() || access.ordering.is_none()))
    }

    fn examine_attachments(&self, inst: Inst) -> Result<(), String> {
        let (info, attr) = (self.info(inst), self[inst].attr());
        if info.opcode != self.opcode(inst) {
            return Err(format!(
                "{} has not been declared with `Function::declare_opcode`",
                self.opcode(inst)
            ));
        }
        if attr.kind() != info.attr {
            return Err(format!("expected an attribute of kind {:?}, found {:?}", info.attr, attr.kind()));
        }
        require(self.owns(attr), "the attribute belongs to another function")?;
        self.check_attr(inst)?;
        if info.memory_operands != 0 {
            self.check_accesses(inst)?;
        }
        Ok(())
    }

    fn check_attr(&self, inst: Inst) -> Result<(), String> {
        let (opcode, results, inputs) = (self.opcode(inst), self.results(inst), self.inputs(inst));
        let ty = results.first().map_or(Llt::INVALID, |&result| self.ty(result));
        match self[inst].attr() {
            Attr::Int(value) | Attr::Float(value) => require(
                self[value].width() == ty.element_bits(),
                "the constant must be as wide as the result",
            ),
            Attr::Mask(mask) => {
                let available: u32 = inputs.iter().map(|&input| self.ty(input).lanes()).sum();
                require(
                    self[mask].len() == ty.lanes() as usize,
                    "the mask must have one entry for each lane",
                )?;
                let in_range = |&lane: &i32| i64::from(lane) < i64::from(available);
                require(self[mask].iter().all(in_range), "the mask names a lane that the inputs lack")
            }
            Attr::Imms(imms) if opcode == G_FENCE => {
                require(self[imms].len() == 2, "expected two immediates")
            }
            Attr::Imms(imms) if opcode == G_PREFETCH => {
                require(self[imms].len() == 3, "expected three immediates")
            }
            Attr::Incoming => {
                require(self.incoming_blocks(inst).len() == inputs.len(), "each value needs a block")
            }
            Attr::Verbatim(text) => {
                let holes = |hole: char| self[text].bytes().filter(|&byte| char::from(byte) == hole).count();
                let fits = holes(VERBATIM_RESULT) == results.len() && holes(VERBATIM_INPUT) == inputs.len();
                require(fits, "the text must have one hole for each register")
            }
            Attr::Call(call) => {
                let arguments = match inputs {
                    _ if self[call].callee.is_some() => inputs,
                    [address, arguments @ ..] if self.ty(*address).is_pointer() => arguments,
                    _ => return Err("an indirect call's first input must be a pointer".into()),
                };
                let signature = &self[call].signature;
                let given = if opcode == G_TAIL_CALL { &[] } else { signature.results() };
                let fits = self.have_types(arguments, signature.params()) && self.have_types(results, given);
                require(fits, "the arguments and results must have the types in the callee's signature")?;
                let returns_alike = |own: &Signature| {
                    own.results() == signature.results()
                        && own.is_for_tail_calls() == signature.is_for_tail_calls()
                };
                require(
                    opcode != G_TAIL_CALL || self.signature().is_some_and(returns_alike),
                    "the callee must have the results and the convention of the function",
                )
            }
            _ if opcode == G_PARAMS || opcode == G_RETURN => {
                let signature = self.signature().ok_or("the function has no signature")?;
                let (defined, used) = if opcode == G_PARAMS {
                    (signature.params(), &[][..])
                } else {
                    (&[][..], signature.results())
                };
                let fits = self.have_types(results, defined) && self.have_types(inputs, used);
                if fits { Ok(()) } else { Err(format!("the types must match the signature {signature}")) }
            }
            _ => Ok(()),
        }
    }

    fn have_types(&self, regs: &[Reg], params: &[AbiParam]) -> bool {
        regs.iter().map(|&reg| self.ty(reg)).eq(params.iter().map(|param| param.ty))
            && params.iter().all(|param| param.ty.is_valid())
    }

    fn check_accesses(&self, inst: Inst) -> Result<(), String> {
        let (info, accesses) = (self.info(inst), self.memory_operands(inst));
        if accesses.len() != usize::from(info.memory_operands) {
            return Err(format!(
                "expected {} memory operand(s), found {}",
                info.memory_operands,
                accesses.len()
            ));
        }
        let is_aligned = |access: &MemOperand| access.base_align.is_power_of_two();
        require(accesses.iter().all(is_aligned), "an alignment must be a power of two")?;
        let is_transfer = matches!(info.opcode, G_LOAD | G_ZEXTLOAD | G_SEXTLOAD | G_STORE);
        require(
            accesses.iter().all(|access| access.trap.is_none() || is_transfer && access.ordering.is_none()),
            "only a load or a store that is not atomic may trap",
        )?;
        if let [access] = accesses {
            let (loads, stores) = (info.has(Properties::LOADS), info.has(Properties::STORES));
            require(!loads || access.flags.contains(MemFlags::LOAD), "the memory operand must be a load")?;
            require(!stores || access.flags.contains(MemFlags::STORE), "the memory operand must be a store")?;
            check_size(info.opcode, self.types(inst), access.ty)?;
        }
        Ok(())
    }
}

fn check_size(opcode: Opcode, types: [Llt; 3], in_memory: Llt) -> Result<(), String> {
    let value = types[usize::from(opcode == G_INDEXED_STORE)];
    if matches!(opcode, G_MEMSET | G_BZERO) || opcode.info().is_none() {
        return Ok(());
    }
    require(in_memory.is_valid(), "the memory operand must have a size")?;
    match opcode {
        G_SEXTLOAD | G_ZEXTLOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD => {
            require(in_memory.bits() < value.bits(), "an extending load must read less than its result")
        }
        _ => require(in_memory.bytes() <= value.bytes(), "the access must not be larger than the value"),
    }
}
