//! The JIT as a subject: its code is called, and compared with the interpreter.

use super::subject::{Kind, Subject};
use anyhow::Result;
use gmir::check::{Checker, Program, Verdict};
use gmir::jit::{Cranelift, Error, Features, Jit};
use gmir::legalize::table::groups::MATHS;
use gmir::opcodes::*;
use gmir::text::parse_function;
use gmir::{Function, Inst};

/// What generated functions call.
const CALLEES: [(&str, &str); 2] = [
    ("mix", "%x:_(s64), %y:_(s32) = G_PARAMS\n%z:_(s64) = G_SEXT %y\n%r:_(s64) = G_SUB %x, %z\nG_RETURN %r"),
    (
        "callee",
        "%p:_(p0) = G_PARAMS\n%v:_(s32) = G_CONSTANT i32 305419896\nG_STORE %v, %p :: (store (s32), align 1)\nG_RETURN",
    ),
];

/// The JIT with all the features of this machine, and with none.
pub(super) fn subjects() -> Result<Vec<Subject>> {
    let callees = CALLEES.iter().map(|(name, text)| {
        let mut callee = parse_function(text)?;
        callee.set_name(name);
        Ok(callee)
    });
    let callees = callees.collect::<Result<Vec<_>>>()?;
    let targets =
        [("", Cranelift::host()?), (", with every feature off", Cranelift::new(Features::empty())?)];
    let subject = |(note, target)| {
        let (mut jit, callees) = (Jit::for_target(target), callees.clone());
        let subject = Subject::new(format!(" --jit{note}"), jit.pipeline_mut().clone());
        subject.with_native(Box::new(move |function, seed| check(&mut jit, function, &callees, seed)))
    };
    Ok(targets.into_iter().map(subject).collect())
}

/// The interpreter does not know where objects lie, nor the last bits that this machine's maths library gives.
fn is_comparable(function: &Function, inst: Inst) -> bool {
    match function.opcode(inst) {
        G_FRAME_INDEX | G_JUMP_TABLE => is_only_accessed(function, inst),
        G_GLOBAL_VALUE | G_FSINCOS | G_FPOWI => false,
        opcode => opcode == G_FREM || !MATHS.contains(&opcode),
    }
}

/// Whether the address that `def` computes shows in no value.
fn is_only_accessed(function: &Function, def: Inst) -> bool {
    function.uses(function.results(def)[0]).all(|found| match function.opcode(found.user) {
        G_PTR_ADD => is_only_accessed(function, found.user),
        G_STORE => found.position == 1,
        G_BRJT | G_CALL => true,
        _ => !function.memory_operands(found.user).is_empty(),
    })
}

/// Gives how many calls agreed with the interpreter.
#[expect(unsafe_code)]
fn check(jit: &mut Jit, function: &Function, callees: &[Function], seed: u64) -> Result<u32, (Kind, String)> {
    if !function.all_insts().all(|inst| is_comparable(function, inst)) {
        return Ok(0);
    }
    let error = |error: &dyn std::error::Error| (Kind::Error, error.to_string());
    let has_calls = function.all_insts().any(|inst| function.opcode(inst) == G_CALL);
    let originals = || callees.iter().filter(|_| has_calls).chain([function]);
    let code =
        jit.compile_module(&mut originals().cloned().collect::<Vec<_>>(), &[]).map_err(|why| error(&why))?;
    let callable = jit.dynamic_callable(&code, function.name()).map_err(|why| error(&why))?;
    // SAFETY: the checker calls only where the interpreter has returned or trapped, within buffers that it provides.
    let call = |arguments: &[_]| match unsafe { callable.call(arguments) } {
        Err(Error::Trap(trap)) => Err(trap.code()),
        outcome => Ok(outcome.unwrap_or_default()),
    };
    match Checker::for_generated(seed).check_native(&Program::new(originals()), function.name(), call) {
        Ok(Verdict::Tested(testing) | Verdict::NotChecked(testing)) => Ok(testing.agreed),
        Ok(verdict) => Err((Kind::Mismatch, verdict.to_string())),
        Err(stop) => Err(error(&stop)),
    }
}
