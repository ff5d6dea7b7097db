//! Parameters, calls and returns.

use super::Translator;
use super::control::MAX_VALUES;
use super::values::as_float;
use crate::link::Target;
use crate::{Error, abi};
use cranelift_codegen::ir::{self, ArgumentExtension, ExtFuncData, InstBuilder, Value, types};
use cranelift_codegen::isa::CallConv;
use gmir_builder::Regs;
use gmir_ir::opcodes::G_TAIL_CALL;
use gmir_ir::{AbiClass, AbiParam, Attr, Call, Function, Inst, Reg, SecondaryMap, Signature};
use smallvec::SmallVec;

type Values = SmallVec<[Value; 8]>;

/// How many integer registers pass arguments, and how many float ones.
const REGISTERS: [u32; 2] = [if cfg!(target_arch = "aarch64") { 8 } else { 6 }, 8];

/// What Cranelift knows a callee by.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Named(ir::FuncRef),
    ByAddress(ir::SigRef),
}

pub(super) type Callees = SecondaryMap<Call, Option<Callee>>;

fn is_in_float_register(param: AbiParam) -> bool {
    abi::is_float(param) || param.ty.is_vector()
}

/// Appends a `signature` that `function` uses to the empty `output`.
fn write_signature(
    function: &Function,
    signature: &Signature,
    output: &mut ir::Signature,
) -> Result<(), Error> {
    output.call_conv = if signature.is_for_tail_calls() { CallConv::Tail } else { CallConv::SystemV };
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
/// When 128 bits go on the stack because only one register is left, C on x86-64 gives that register to a later integer.
/// Cranelift leaves it empty, so that integer is moved ahead.
fn reorder<T>(params: &[AbiParam], values: &mut [T]) {
    if !cfg!(target_arch = "x86_64") {
        return;
    }
    let mut integers = params.iter().enumerate().filter(|&(_, &param)| !is_in_float_register(param));
    let mut used = 0;
    let spilled = integers.find(|(_, param)| {
        used += param.ty.bits().div_ceil(64);
        used >= REGISTERS[0]
    });
    if let Some((wide, _)) = spilled.filter(|_| used > REGISTERS[0])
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

impl Translator<'_> {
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

    fn import(&mut self, call: Call) -> Result<Callee, Error> {
        let (function, mut signature) = (self.function, ir::Signature::new(CallConv::SystemV));
        let (mut passed, mut named) = (&function[call].signature, None);
        if let Some(symbol) = function[call].callee.filter(|&symbol| function[symbol].offset == 0) {
            let (target, own) = self.resolve(symbol)?;
            // Only the callee knows whether it needs its small integers extended.
            (passed, named) = (own.unwrap_or(passed), Some(target));
            if !abi::agree(passed, &function[call].signature) {
                return Err(Error::signature(
                    &function[function[symbol].name],
                    passed,
                    &function[call].signature,
                ));
            }
        }
        write_signature(function, passed, &mut signature)?;
        let signature = self.cursor.func.import_signature(signature);
        Ok(named.map_or(Callee::ByAddress(signature), |target| {
            Callee::Named(self.import_named(target, signature))
        }))
    }

    /// The linker gives whatever is far away a stub nearby.
    fn import_named(&mut self, target: Target, signature: ir::SigRef) -> ir::FuncRef {
        let callee = ExtFuncData { name: self.name_of(target), signature, colocated: true, patchable: false };
        self.cursor.func.import_function(callee)
    }

    pub(super) fn call(&mut self, inst: Inst) -> Result<(), Error> {
        let function = self.function;
        let Attr::Call(handle) = function[inst].attr() else { return self.refuse(inst) };
        let (call, callee) =
            (&function[handle], self.callees[handle].map_or_else(|| self.import(handle), Ok)?);
        self.callees[handle] = Some(callee);
        let signature = match callee {
            Callee::Named(named) => self.cursor.func.dfg.ext_funcs[named].signature,
            Callee::ByAddress(signature) => signature,
        };
        let mut regs = Regs::from_slice(&function.inputs(inst)[usize::from(call.callee.is_none())..]);
        reorder(call.signature.params(), &mut regs);
        let argument = |(position, &reg): (usize, &Reg)| {
            self.value(reg, self.cursor.func.dfg.signatures[signature].params[position].value_type)
        };
        let (arguments, is_tail): (Values, _) =
            (regs.iter().enumerate().map(argument).collect(), function.opcode(inst) == G_TAIL_CALL);
        if is_tail {
            self.leave_for(inst, &call.signature)?;
        }
        let built = match callee {
            Callee::Named(named) if is_tail => self.ins().return_call(named, &arguments),
            Callee::Named(named) => self.ins().call(named, &arguments),
            Callee::ByAddress(_) => {
                let address = match call.callee {
                    Some(symbol) => match self.symbol_address(symbol)? {
                        Some(address) => address,
                        None => self.constant(types::I64, self.addresses[symbol].unwrap_or(0).into()),
                    },
                    None => self.integer(inst, 0)?,
                };
                match is_tail {
                    true => self.ins().return_call_indirect(signature, address, &arguments),
                    false => self.ins().call_indirect(signature, address, &arguments),
                }
            }
        };
        for (position, &result) in function.results(inst).iter().enumerate() {
            self.receive(result, self.cursor.func.dfg.inst_results(built)[position]);
        }
        Ok(())
    }

    /// Gets ready for the tail call `inst`. Cranelift has none in C's convention.
    fn leave_for(&mut self, inst: Inst, callee: &Signature) -> Result<(), Error> {
        if !callee.is_for_tail_calls() {
            let text = self.function.inst_to_string(inst);
            let what = format!("`{text}` in C's convention; give both functions `Signature::for_tail_calls`");
            return Err(Error::unsupported(self.function, what));
        }
        self.close_chain();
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
        let signature = self.cursor.func.import_signature(signature);
        let callee = self.import_named(Target::Host(address), signature);
        let built = self.ins().call(callee, arguments);
        self.cursor.func.dfg.inst_results(built).first().copied()
    }
}
