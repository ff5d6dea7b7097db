//! Errors point at their cause, and read as sentences.

use gmir::llt::{P0, S8, S32, S64};
use gmir::{Function, IntPredicate, MachineIRBuilder, MemOperand, Pipeline, Signature};

/// Each misuse, with the line that it is on.
macro_rules! assert_blamed {
    (|$b:ident| $misuse:expr) => {
        let mut function = Function::new("f", Signature::new([S32, S64, P0], [S8]));
        let $b = &mut MachineIRBuilder::at_entry(&mut function);
        _ = $misuse;
        let error = Pipeline::new().run(&mut function).unwrap_err();
        assert!(error.to_string().contains(&format!(", at {}:{}:", file!(), line!())), "{error}");
        assert_eq!(format!("{error:?}"), error.to_string());
    };
}

#[test]
#[rustfmt::skip]
fn a_misuse_of_the_builder_names_the_line_that_made_it() {
    assert_blamed!(|b| b.add(b.param(0), b.param(1)));
    assert_blamed!(|b| b.add(b.param(0), 1u64 << 40));
    assert_blamed!(|b| b.icmp(IntPredicate::Eq, b.param(0), b.param(7)));
    assert_blamed!(|b| b.zext(S8, b.param(0)));
    assert_blamed!(|b| b.constant(S8, 256));
    assert_blamed!(|b| b.store(b.param(0), b.param(2), MemOperand::load(S32)));
    assert_blamed!(|b| b.ret([300]));
    assert_blamed!(|b| b.call("g", &Signature::without_results([S8]), [b.param(0)]));
    assert_blamed!(|b| b.add_incoming(b.param(0), 0, b.block()));
    assert_blamed!(|b| { let variable = b.declare(S8); b.set(variable, b.param(0)) });
    assert_blamed!(|b| { let variable = b.declare(S8); b.set(variable, 256) });
}
