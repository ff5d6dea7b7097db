//! The README's example.

use gmir::{Function, IntPredicate, MachineIRBuilder, Pipeline, Signature, llt::S32, targets::AArch64};

gmir::rules! { MyRules;
    select_of_bits: select(c, #1, #0) => zext(c);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut function = Function::new("is_small", Signature::new([S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let small = b.icmp(IntPredicate::Ult, b.param(0), 10);
    let result = b.select(S32, small, 1, 0);
    b.ret([result]);

    Pipeline::for_target(AArch64::default()).with_rules(MyRules).run(&mut function)?;
    println!("{function}");
    Ok(())
}
