//! Passing values of any type in the types that Cranelift has.
//!
//! The legalizer leaves parameters, calls and returns as they are. Here each value that no register holds is cut
//! into parts, and the legalizer then folds the cuts away.

use cranelift_codegen::ir::{Type, types};
use gmir_builder::{MachineIRBuilder, Regs, Request};
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{
    AbiClass, AbiParam, Attr, CallData, Flags, Function, InsertPoint, Inst, Llt, Opcode, Reg, Signature,
};
use std::iter::repeat_n;

/// Cranelift's integer type for a register of type `ty`, if there is such a register.
#[inline]
pub(crate) fn register_type(ty: Llt) -> Option<Type> {
    Some(match ty {
        S64 | P0 => types::I64,
        S32 => types::I32,
        S8 => types::I8,
        S16 => types::I16,
        S128 => types::I128,
        V16S8 => types::I8X16,
        V8S16 => types::I16X8,
        V4S32 => types::I32X4,
        V2S64 => types::I64X2,
        _ => return None,
    })
}

/// Whether `param` goes in a float register although it is a scalar.
pub(crate) fn is_float(param: AbiParam) -> bool {
    param.class == AbiClass::Float && matches!(param.ty, S16 | S32 | S64 | S128)
}

/// Whether a call with one signature can reach a function with the other. Only extensions may differ.
pub(crate) fn agree(first: &Signature, second: &Signature) -> bool {
    let place = |&param: &AbiParam| (param.ty, is_float(param));
    let same = |first: &[AbiParam], second: &[AbiParam]| first.iter().map(place).eq(second.iter().map(place));
    first.is_for_tail_calls() == second.is_for_tail_calls()
        && same(first.params(), second.params())
        && same(first.results(), second.results())
}

/// How many pieces a value is passed in, and the type of each. A vector that no register holds goes lane by lane.
fn parts(param: AbiParam) -> (usize, AbiParam) {
    if register_type(param.ty).is_some() {
        return (1, param);
    }
    let (lanes, element) = (param.ty.lanes() as usize, param.ty.element());
    let class = match param.class {
        // A `bool` must be zero or one.
        AbiClass::Plain if element == S1 => AbiClass::ZeroExtended,
        class => class,
    };
    match element.bits() {
        _ if element.is_pointer() => (lanes, element.into()),
        bits @ ..=128 => (lanes, AbiParam::new(Llt::scalar(bits.next_power_of_two().max(8)), class)),
        bits => (lanes * bits.div_ceil(64) as usize, AbiParam::new(S64, class)),
    }
}

/// `signature`, in the types that are really passed.
pub(crate) fn flat_signature(signature: &Signature) -> Signature {
    fn flat(params: &[AbiParam]) -> impl Iterator<Item = AbiParam> {
        params.iter().map(|&param| parts(param)).flat_map(|(count, part)| repeat_n(part, count))
    }
    Signature::new(flat(signature.params()), flat(signature.results()))
        .for_tail_calls(signature.is_for_tail_calls())
}

pub(crate) fn is_flat_signature(signature: &Signature) -> bool {
    signature.params().iter().chain(signature.results()).all(|param| register_type(param.ty).is_some())
}

fn needs_flattening(function: &Function, inst: Inst) -> bool {
    matches!(
        function.opcode(inst),
        G_PARAMS | G_CALL | G_RETURN | COPY | G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN
    ) && function.operands(inst).iter().any(|&reg| register_type(function.ty(reg)).is_none())
        || function.opcode(inst) == G_TAIL_CALL
            && matches!(function[inst].attr(), Attr::Call(call) if !is_flat_signature(&function[call].signature))
}

/// Whether [`flatten`] would change nothing.
pub(crate) fn is_flat(function: &Function, signature: &Signature) -> bool {
    signature.results().iter().all(|result| register_type(result.ty).is_some())
        && !function.all_insts().any(|inst| needs_flattening(function, inst))
}

/// Gives `function` the [`flat_signature`] of its own `signature`, and likewise each of its calls.
pub(crate) fn flatten(function: &mut Function, signature: &Signature) {
    let insts: Vec<Inst> = function.all_insts().filter(|&inst| needs_flattening(function, inst)).collect();
    function.set_signature(Some(flat_signature(signature)));
    for inst in insts {
        let (inputs, results) = (function.inputs(inst).to_vec(), function.results(inst).to_vec());
        let b = &mut MachineIRBuilder::before(function, inst);
        let values = match (b.function().opcode(inst), b.function()[inst].attr()) {
            (G_PARAMS, _) => receive(b, signature.params()),
            (G_RETURN, _) => {
                let values = split_all(b, &inputs, signature.results());
                b.ret(values);
                Vec::new()
            }
            (opcode @ (G_CALL | G_TAIL_CALL), Attr::Call(data)) => {
                let data = b.function()[data].clone();
                call(b, opcode, &data, &inputs)
            }
            _ => inputs,
        };
        results.into_iter().zip(values).for_each(|(old, new)| function.replace_uses(old, new));
        function.erase(inst);
    }
}

fn receive(b: &mut MachineIRBuilder<'_>, params: &[AbiParam]) -> Vec<Reg> {
    let flat = flat_signature(&Signature::without_results(params.iter().copied()));
    let at: InsertPoint = b.insert_point();
    let function = b.function_mut();
    let parts: Vec<Reg> = flat.params().iter().map(|part| function.new_reg(part.ty)).collect();
    function.insert(at, G_PARAMS, Flags::empty(), Attr::None, &parts, &[]);
    join_all(b, &parts, params)
}

fn call(b: &mut MachineIRBuilder<'_>, opcode: Opcode, call: &CallData, inputs: &[Reg]) -> Vec<Reg> {
    let (address, arguments) = inputs.split_at(usize::from(call.callee.is_none()));
    let inputs = [address, &split_all(b, arguments, call.signature.params())].concat();
    let flat = flat_signature(&call.signature);
    let types: Vec<Llt> = flat.results().iter().map(|part| part.ty).collect();
    let attr = Attr::Call(b.function_mut().intern_call(&CallData::new(call.callee, flat)));
    if opcode == G_TAIL_CALL {
        return b.build(Request::new(opcode, &[], &inputs).attr(attr)).into_vec();
    }
    let parts = b.build(Request::new(opcode, &types, &inputs).attr(attr));
    join_all(b, &parts, call.signature.results())
}

fn split_all(b: &mut MachineIRBuilder<'_>, values: &[Reg], params: &[AbiParam]) -> Vec<Reg> {
    let mut all = Vec::new();
    for (&value, &param) in values.iter().zip(params) {
        let (count, part) = parts(param);
        let is_whole = part.ty == param.ty || !param.ty.is_vector();
        let lanes =
            if is_whole { Regs::from_slice(&[value]) } else { b.unmerge_values(param.ty.element(), value) };
        let per_lane = (count / lanes.len()) as u32;
        let extension = match part.class {
            AbiClass::ZeroExtended => G_ZEXT,
            AbiClass::SignExtended => G_SEXT,
            _ => G_ANYEXT,
        };
        for lane in lanes {
            if per_lane == 1 {
                all.push(b.resize(extension, part.ty, lane));
            } else {
                let padded = b.resize(extension, Llt::scalar(per_lane * part.ty.bits()), lane);
                all.extend(b.unmerge_values(part.ty, padded));
            }
        }
    }
    all
}

fn join_all(b: &mut MachineIRBuilder<'_>, mut all: &[Reg], params: &[AbiParam]) -> Vec<Reg> {
    let join = |&param: &AbiParam| {
        let ((count, part), element) = (parts(param), param.ty.element());
        let own;
        (own, all) = all.split_at(count);
        if part.ty == param.ty {
            return own[0];
        }
        let lane = |parts: &[Reg]| {
            let padded = match *parts {
                [only] => only,
                _ => b.merge_values(Llt::scalar(parts.len() as u32 * part.ty.bits()), parts),
            };
            b.anyext_or_trunc(element, padded)
        };
        let lanes: Regs = own.chunks(count / param.ty.lanes() as usize).map(lane).collect();
        if param.ty.is_vector() { b.build_vector(param.ty, lanes) } else { lanes[0] }
    };
    params.iter().map(join).collect()
}
