gmir_combine::rules! {
    Malformed;

    twice: add(x, #0) => x;
    twice: sub(x, #0) => x;
    no_operation: x => x;
    unknown_opcode: add(plus(x, y), y) => x;
    too_few: add(x) => x;
    too_many: fneg(x, y) => x;
    effect: add(load(p), x) => x;
    unknown_flag: add[nws](x, #0) => x;
    unknown_predicate: icmp(ult | olt, x, x) => #false;
    misspelt_predicate: icmp(lt, x, x) => #false;
    unknown_type: add(x: i32, #0) => x;
    constant_on_left: add(#0, x) => x;
    integer_for_float: fmul(x, #1) => x;
    value_and_constant: sub(c, #c) => #0;
    reserved_name: sub(h, h) => #0;
    no_immediate: sext_inreg(x) => x;
    no_such_result: zext(uaddo.2(x, y)) => x;
    named_root: r @ add(x, #0) => x;
    shadowed: add(x, y) if let x = y => x;
    #[inline]
    unknown_attribute: add(x, #0) => x;
}

fn main() {}
