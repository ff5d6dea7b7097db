use gmir_combine::rules;

rules! { no_set_name: add(x, #0) => x; }
rules! { A; bare_number: add(x, 0) => x; }
rules! { B; no_comma: add(x y) => x; }
rules! { C; no_arrow: add(x, #0) x; }
rules! { D; no_semicolon: add(x, #0) => x second: sub(x, #0) => x; }
rules! { E; not_a_call: add(x, #0) => call routine; }

fn main() {}
