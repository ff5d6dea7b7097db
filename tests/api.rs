//! What embedders rely on, besides results.

use gmir::ir::{ByteOrder, DataModel, OpcodeInfo, TypeClass};
use gmir::jit::{self, Cranelift, Jit};
use gmir::legalize::LegalityTable;
use gmir::llt::S32;
use gmir::opcodes::{G_ADD, G_FRAME_INDEX};
use gmir::targets::RiscV;
use gmir::{Error, Function, MachineIRBuilder, Opcode, Pipeline, RuleSet, Signature, Target};

const _: () = {
    const fn moves_between_threads<T: Send + std::fmt::Debug>() {}
    const fn is_shared<T: Send + Sync + Clone + std::fmt::Debug>() {}
    const fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

    moves_between_threads::<(Pipeline, Jit, gmir::text::Reader, gmir::check::Checker)>();
    is_shared::<(Function, RuleSet, LegalityTable, jit::Code, Cranelift, RiscV)>();
    is_error::<Error>();
    is_error::<jit::Error>();
    is_error::<gmir::text::Error>();
    is_error::<gmir::check::Stop>();
    is_error::<gmir::check::Fault>();
    is_error::<gmir::targets::TargetError>();
};

const fn unary(number: u8, name: &'static str) -> OpcodeInfo {
    OpcodeInfo::new(Opcode::custom(number), name, name).typed(&[0], &[0], &[TypeClass::Int])
}

static OURS: OpcodeInfo = unary(0, "OURS");
static THEIRS: OpcodeInfo = unary(0, "THEIRS");

#[test]
fn a_rule_does_not_take_another_opcode_of_the_same_number_for_its_own() {
    gmir::rules! { Ours; is_its_own_inverse: OURS(OURS(x)) => x; }
    let text = "%x:_(s32) = G_PARAMS\n%y:_(s32) = THEIRS %x\n%z:_(s32) = THEIRS %y\nG_RETURN %z";
    let mut function = gmir::text::Reader::new().with_opcodes([&THEIRS]).parse_function(text).unwrap();
    let before = function.to_string();
    let error = Pipeline::new().with_rules(Ours).run(&mut function).unwrap_err();
    assert!(error.to_string().ends_with("THEIRS and OURS are both custom opcode 0"), "{error}");
    assert_eq!((function.verify(), function.to_string()), (Ok(()), before));
}

#[test]
fn a_function_for_another_machine_is_refused() {
    let mut function = gmir::text::parse_function("G_RETURN").unwrap();
    function.set_data_model(DataModel::default().with_byte_order(ByteOrder::Big));
    let outcome = Pipeline::for_target(RiscV::rv64(Default::default())).run(&mut function);
    assert_eq!(outcome, Err(Error::DataModel("f".into())));
}

#[test]
fn a_new_function_has_the_pointers_of_the_target() {
    let mut pipeline = Pipeline::for_target(RiscV::rv32(Default::default()));
    let mut function = pipeline.new_function("f", Signature::new([S32], [gmir::Llt::pointer(0, 32)]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let address = b.alloca(4, 4);
    b.ret([address]);
    pipeline.run(&mut function).unwrap();
    assert_eq!(function.def_opcode(address), G_FRAME_INDEX);
}

#[test]
fn adding_legality_rules_keeps_those_that_were_there() {
    let mut target =
        Cranelift::host().unwrap().with_legality_rules(|table| _ = table.rules([Opcode::custom(1)]).lower());
    target.legality_mut().rename_libcall("sinf", "host_sine");
    let target = target.with_legality_rules(|table| _ = table.rules([Opcode::custom(2)]).lower());
    assert!(
        [G_ADD, Opcode::custom(1), Opcode::custom(2)]
            .iter()
            .all(|&opcode| !target.legality().rules(opcode).is_empty())
    );
    assert_eq!(target.legality().libcall_name("sinf"), "host_sine");
}

#[test]
fn the_jit_names_rules_that_never_stop_in_a_form_that_can_be_matched() {
    gmir::rules! { Circular; there: add(x, x) => mul(x, #2); back: mul(x, #2) => add(x, x); }
    let mut function =
        gmir::text::parse_function("%x:_(s32) = G_PARAMS\n%y:_(s32) = G_ADD %x, %x\nG_RETURN %y").unwrap();
    let error = Jit::new().unwrap().with_rules(Circular).compile(&mut function).unwrap_err();
    assert!(
        matches!(error, jit::Error::Combine(gmir::combine::CombineError::OutOfFuel { rules, .. }) if rules == ["there", "back"])
    );
}

#[test]
fn a_file_of_a_later_format_is_refused() {
    let parse =
        |version| gmir::text::parse_function(&format!("name: f\ngmirFormat: {version}\nbody: |\n  G_RETURN"));
    assert!(parse(gmir::text::FORMAT_VERSION).is_ok());
    assert_eq!(parse(2).unwrap_err().to_string(), "2:13: this release reads the format up to version 1");
}
