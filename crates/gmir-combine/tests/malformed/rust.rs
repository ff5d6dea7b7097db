use gmir_combine::CombinerHelper;
use gmir_ir::Reg;

fn returns_a_number(_: &mut CombinerHelper, _: Reg) -> u32 {
    0
}

gmir_combine::rules! {
    Malformed;

    unbound: add(x, #0) => y;
    not_a_condition: add(x, #c) if c => x;
    not_a_constant: add(x, #0) => #(x, x);
    not_an_outcome: add(x, #0) => call returns_a_number(x);
}

fn main() {}
