gmir_combine::rules! {
    Malformed;

    bare_constant: add(#c, #d) => c;
    hashed_value: add(x, #0) => #x;
    flag_from_nowhere: add(x, x) => shl[nsw?](x, #1);
    missing_result: uaddo(x, #0) => x;
    extra_result: add(x, #0) => (x, #false);
    alternatives: add(x, x) => (shl | mul)(x, #1);
    wildcard: sub(x, x) => and(x, _);
    effect: add(x, #0) => load(x);
    one_use: add(x, x) => shl(one_use x, #1);
}

fn main() {}
