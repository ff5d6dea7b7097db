//! Parameters, calls and returns.

use super::Translator;
use super::control::MAX_VALUES;
use super::values::as_float;
use crate::{Error, abi};
use cranelift_codegen::ir::{self, ArgumentExtension, ExtFuncData, InstBuilder, Value, types};
use cranelift_codegen::isa::CallConv;
use gmir_builder::Regs;
use gmir_ir::{AbiClass, AbiParam, Attr, Function, Inst, Reg, Signature};
use smallvec::SmallVec;

type Values = SmallVec<[Value; 8]>;

/// Appends a `signature` that `function` uses to the empty `output`.
fn write_signature(
    function: &Function,
    signature: &Signature,
    output: &mut ir::Signature,
) -> Result<(), Error> {
    output.call_conv = CallConv::SystemV;
    for (params, output) in
        [(signature.params(), &mut output.params), (signature.results(), &mut output.returns)]
    {
        if params.len() > MAX_VALUES {
            return Err(Error::unsupported(function, format!("a signature with over {MAX_VALUES} values")));
        }
        for &param in params {
            let refusal = || Error::unsupported(function, format!("a signature with a {}", param.ty));
            output.push(native_param(param).ok_or_else(refusal)?);
        }
    }
    reorder(signature.params(), &mut output.params);
    Ok(())
}

/// Puts `values`, one for each of `params`, in the order in which Cranelift passes them as C would.
///
/// When 128 bits go on the stack because only one register is left, C gives that register to a later integer.
/// Cranelift leaves it empty, so that integer is moved ahead.
fn reorder<T>(params: &[AbiParam], values: &mut [T]) {
    const REGISTERS: u32 = 6;
    let mut integers =
        params.iter().enumerate().filter(|&(_, &param)| !abi::is_float(param) && !param.ty.is_vector());
    let mut used = 0;
    let spilled = integers.find(|(_, param)| {
        used += param.ty.bits().div_ceil(64);
        used >= REGISTERS
    });
    if let Some((wide, _)) = spilled.filter(|_| used > REGISTERS)
        && let Some((narrow, _)) = integers.find(|(_, param)| param.ty.bits() <= 64)
    {
        values[wide..=narrow].rotate_right(1);
    }
}

fn native_param(param: AbiParam) -> Option<ir::AbiParam> {
    let ty = abi::register_type(param.ty)?;
    let extension = match param.class {
        AbiClass::ZeroExtended if ty.bits() < 64 => ArgumentExtension::Uext,
        AbiClass::SignExtended if ty.bits() < 64 => ArgumentExtension::Sext,
        _ => ArgumentExtension::None,
    };
    Some(ir::AbiParam {
        extension,
        ..ir::AbiParam::new(if abi::is_float(param) { as_float(ty) } else { ty })
    })
}

impl Translator<'_, '_> {
    pub(super) fn enter(&mut self, inst: Inst) -> Result<(), Error> {
        let Some(signature) = self.function.signature() else { return self.refuse(inst) };
        write_signature(self.function, signature, &mut self.cursor.func.signature)?;
        let (entry, mut params) = (self.target(self.block), Regs::from_slice(self.function.results(inst)));
        reorder(signature.params(), &mut params);
        for (position, &param) in params.iter().enumerate() {
            let ty = self.cursor.func.signature.params[position].value_type;
            let value = self.cursor.func.dfg.append_block_param(entry, ty);
            self.receive(param, value);
        }
        self.open_chain()
    }

    pub(super) fn leave(&mut self, inst: Inst) -> Result<(), Error> {
        self.close_chain();
        let regs = self.function.inputs(inst);
        let value = |(position, &reg): (usize, &Reg)| {
            self.value(reg, self.cursor.func.signature.returns[position].value_type)
        };
        let values: Values = regs.iter().enumerate().map(value).collect();
        self.ins().return_(&values);
        Ok(())
    }

    /// Halves and quadruples are floats only while they are passed, since Cranelift can do little else with them.
    fn receive(&mut self, reg: Reg, value: Value) {
        let ty = self.type_of(value);
        let value =
            if matches!(ty, types::F16 | types::F128) { self.reinterpret(value, ty.as_int()) } else { value };
        self.define(reg, value);
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<(), Error> {
        let function = self.function;
        let Attr::Call(call) = function[inst].attr() else { return self.refuse(inst) };
        let (call, mut signature) = (&function[call], ir::Signature::new(CallConv::SystemV));
        let (mut passed, mut name) = (&call.signature, None);
        if let Some(symbol) = call.callee.map(|callee| &function[callee]) {
            let (place, own) = self.linker.resolve(function.name(), &function[symbol.name], symbol.kind)?;
            // Only the callee knows whether it needs its small integers extended.
            passed = own.filter(|_| symbol.offset == 0).unwrap_or(passed);
            if !abi::agree(passed, &call.signature) {
                return Err(Error::signature(&function[symbol.name], passed, &call.signature));
            }
            name = place.name_in(self.cursor.func).ok().filter(|_| symbol.offset == 0);
        }
        write_signature(function, passed, &mut signature)?;

        let mut regs = Regs::from_slice(&function.inputs(inst)[usize::from(call.callee.is_none())..]);
        reorder(passed.params(), &mut regs);
        let arguments: Values = regs
            .iter()
            .zip(&signature.params)
            .map(|(&reg, param)| self.value(reg, param.value_type))
            .collect();
        let signature = self.cursor.func.import_signature(signature);
        let built = if let Some(name) = name {
            let callee = ExtFuncData { name, signature, colocated: false, patchable: false };
            let callee = self.cursor.func.import_function(callee);
            self.ins().call(callee, &arguments)
        } else {
            let address = match call.callee {
                Some(symbol) => self.symbol_address(symbol)?,
                None => self.integer(inst, 0)?,
            };
            self.ins().call_indirect(signature, address, &arguments)
        };
        for (position, &result) in function.results(inst).iter().enumerate() {
            self.receive(result, self.cursor.func.dfg.inst_results(built)[position]);
        }
        Ok(())
    }

    /// Calls a routine of this crate's that takes words, and gives the word that it returns, if it does.
    pub(super) fn call_runtime(
        &mut self,
        address: usize,
        arguments: &[Value],
        results: usize,
    ) -> Option<Value> {
        let (mut signature, word) = (ir::Signature::new(CallConv::SystemV), ir::AbiParam::new(types::I64));
        signature.params.resize(arguments.len(), word);
        signature.returns.resize(results, word);
        let (signature, address) =
            (self.cursor.func.import_signature(signature), self.constant(types::I64, address as u128));
        let built = self.ins().call_indirect(signature, address, arguments);
        self.cursor.func.dfg.inst_results(built).first().copied()
    }
}
