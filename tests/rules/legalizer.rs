//! The legalizer's steps go through the rule checker too: each pure opcode, at every type that the checker draws.

use gmir::check::RuleChecker;
use gmir::combine::Sampler;
use gmir::ir::{AttrKind, DataModel, InsertPoint, OpcodeInfo};
use gmir::llt::S64;
use gmir::opcodes::G_ADDRSPACE_CAST;
use gmir::targets::AArch64;
use gmir::{Llt, Opcode, Pass, Pipeline, Reg};

/// A value made of parameters, which must be words as no machine passes an `s13`.
fn from_words(s: &mut dyn Sampler<'_>, ty: Llt) -> Reg {
    if ty.is_vector() {
        let lanes: Vec<_> = (0..ty.lanes()).map(|_| from_words(s, ty.element())).collect();
        return s.build_vector(ty, lanes);
    }
    if ty.is_pointer() {
        return s.any_param(ty);
    }
    let whole = Llt::scalar(ty.bits().next_multiple_of(64));
    let words: Vec<_> = (0..whole.bits() / 64).map(|_| s.any_param(S64)).collect();
    let joined = if whole == S64 { words[0] } else { s.merge_values(whole, words) };
    s.zext_or_trunc(ty, joined)
}

fn observe_words(s: &mut dyn Sampler<'_>, value: Reg) {
    let ty = s.ty(value);
    let parts = if ty.is_vector() {
        s.unmerge_values(ty.element(), value).to_vec()
    } else if ty.bits() == 64 {
        return s.observe(value);
    } else if !ty.bits().is_multiple_of(64) {
        vec![s.zext(Llt::scalar(ty.bits().next_multiple_of(64)), value)]
    } else {
        s.unmerge_values(S64, value).to_vec()
    };
    parts.into_iter().for_each(|part| observe_words(s, part));
}

fn draw(s: &mut dyn Sampler<'_>, opcode: Opcode) {
    s.function_mut().set_data_model(DataModel::LITTLE_ENDIAN_64);
    let (Some(inst), end) = (s.any_inst(opcode), s.insert_point()) else { return };
    s.set_insert_point(InsertPoint::Before(inst));
    for (position, drawn) in s.function().inputs(inst).to_vec().into_iter().enumerate() {
        if s.function().constant(drawn).is_none() {
            let ty = s.ty(drawn);
            let input = from_words(s, ty);
            s.function_mut().set_input(inst, position, input);
        }
    }
    s.set_insert_point(end);
    s.function().results(inst).to_vec().into_iter().for_each(|result| observe_words(s, result));
}

fn can_be_drawn(info: &OpcodeInfo) -> bool {
    let attributes = [AttrKind::None, AttrKind::Imm, AttrKind::IntPredicate, AttrKind::FloatPredicate];
    // The checker draws one address space, and a cast needs two.
    info.is_pure()
        && info.meaning.is_some()
        && attributes.contains(&info.attr)
        && info.opcode != G_ADDRSPACE_CAST
}

#[test]
fn legalizing_any_operation_refines_it() {
    let mut pipeline = Pipeline::for_target(AArch64::default());
    let mut check = |info: &OpcodeInfo| {
        let outcome = RuleChecker::new().check_transformation(
            |s| draw(s, info.opcode),
            // A refusal is not a wrong step, but an opcode that is always refused fails for never firing.
            |function| Ok(pipeline.run_pass(Pass::Legalize, function).is_ok()),
        );

        outcome.err().map(|fault| format!("{}: {fault}", info.name))
    };
    let faults: Vec<_> =
        Opcode::built_in().filter(|info| can_be_drawn(info)).filter_map(&mut check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
