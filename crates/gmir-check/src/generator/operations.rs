//! Fragments of one operation, so that opcodes which no rule matches reach the legalizer too.

use super::safety::is_check;
use gmir_builder::Request;
use gmir_combine::Sampler;
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{
    AtomicOrdering, Attr, Llt, MemFlags, MemOperand, Opcode, OpcodeInfo, Properties, Signature, TypeClass,
};

/// More than a sanitizer's trap can tell apart.
const TRAP_CODES: u32 = 400;

/// Each opcode as often as it is to be drawn.
pub(super) fn opcodes() -> impl Iterator<Item = Opcode> {
    // The order of these sums is free, and so is their rounding.
    let is_exact = |info: &OpcodeInfo| !matches!(info.opcode, G_VECREDUCE_FADD | G_VECREDUCE_FMUL);
    let computes =
        move |info: &OpcodeInfo| info.meaning.is_some() && !info.inputs.is_empty() && is_exact(info);
    let is_drawn = move |info: &&OpcodeInfo| {
        computes(info) && (info.is_pure() || info.memory_operands == 1 || is_check(info.opcode))
    };
    let common = [G_LOAD, G_STORE, G_CALL].repeat(12);
    let rare = [G_ATOMIC_CMPXCHG, G_ATOMIC_CMPXCHG_WITH_SUCCESS, G_TRAP_IF, G_TRAP_IF];
    Opcode::built_in().filter(is_drawn).map(|info| info.opcode).chain(common).chain(rare)
}

pub(super) fn draw(s: &mut dyn Sampler<'_>, opcode: Opcode) {
    match opcode {
        G_LOAD | G_STORE => access(s, opcode),
        G_CALL => call(s),
        G_SHUFFLE_VECTOR => shuffle(s),
        _ if is_check(opcode) => check(s, opcode),
        _ if s.function().opcode_info(opcode).has(Properties::STORES) => atomic_update(s, opcode),
        _ => _ = s.any_inst(opcode),
    }
}

fn access(s: &mut dyn Sampler<'_>, opcode: Opcode) {
    let (ty, address) = (s.any_type(TypeClass::Any), s.any_param(P0));
    let flags = if s.below(8) == 0 { MemFlags::VOLATILE } else { MemFlags::empty() };
    let direction = if opcode == G_LOAD { MemFlags::LOAD } else { MemFlags::STORE };
    let mut access = MemOperand::new(direction | flags, ty).aligned(1);
    access.trap = (s.below(6) == 0).then(|| s.below(TRAP_CODES));
    if opcode == G_LOAD {
        s.load(ty, address, access);
    } else {
        let value = s.any_param(ty);
        s.store(value, address, access);
    }
}

fn check(s: &mut dyn Sampler<'_>, opcode: Opcode) {
    let code = s.below(TRAP_CODES);
    let ty = if opcode == G_TRAP_IF { S1 } else { s.any_type(TypeClass::Scalar) };
    let inputs = match opcode {
        G_TRAP_IF => vec![s.any_param(ty)],
        G_CHECKED_FPTOSI | G_CHECKED_FPTOUI => {
            let float = s.pick(&[S16, S32, S64, S128]);
            vec![s.any_param(float)]
        }
        _ => vec![s.any_value(ty), s.any_param(ty)],
    };
    let results = &[ty][..usize::from(opcode != G_TRAP_IF)];
    s.build(Request::new(opcode, results, &inputs).attr(Attr::Imm(code)));
}

fn call(s: &mut dyn Sampler<'_>) {
    let arguments = [S64, S32].map(|ty| s.any_param(ty));
    s.call("mix", &Signature::new([S64, S32], [S64]), arguments);
}

fn shuffle(s: &mut dyn Sampler<'_>) {
    let (ty, lanes) = (s.any_type(TypeClass::Vector), s.pick(&[2, 3, 4, 8]));
    let inputs = [(); 2].map(|()| s.any_value(ty));
    let mask: Vec<_> = (0..lanes).map(|_| s.below(2 * ty.lanes() + 1) as i32 - 1).collect();
    let mask = Attr::Mask(s.function_mut().intern_numbers(&mask));
    s.build(Request::new(G_SHUFFLE_VECTOR, &[ty.with_lanes(lanes)], &inputs).attr(mask));
}

fn atomic_update(s: &mut dyn Sampler<'_>, opcode: Opcode) {
    let info = s.function().opcode_info(opcode);
    let narrowest = usize::from(info.classes[0] == TypeClass::Float);
    let ty: Llt = s.pick(&[S8, S16, S32, S64, S128][narrowest..]);
    let inputs = [P0, ty, ty][..info.inputs.len()].iter().map(|&ty| s.any_param(ty)).collect::<Vec<_>>();
    let ordering = s.pick(&[AtomicOrdering::Monotonic, AtomicOrdering::SequentiallyConsistent]);
    let mut access = MemOperand::new(MemFlags::LOAD | MemFlags::STORE, ty).atomic(ordering);
    access.failure_ordering = (inputs.len() == 3).then_some(ordering);
    s.build(Request::new(opcode, &[ty, S1][..info.results.len()], &inputs).accesses(&[access]));
}
