//! Compiles functions without combining them, and calls them.

#![expect(unsafe_code, reason = "each test knows what the code that it calls does")]

mod control;
mod every_operation;
mod linking;
mod llvm_form;

use gmir_ir::{Function, Int};
use gmir_jit::{Backend, Code, Cranelift, Error};
use std::sync::Arc;

fn backend() -> Backend {
    Backend::new(Arc::new(Cranelift::host().unwrap()))
}

/// Reads the body of a function called `name`.
fn function(name: &str, body: &str) -> Function {
    let mut function =
        gmir_text::parse_function(body).unwrap_or_else(|error| panic!("{}", error.render(name)));
    function.set_name(name);
    function
}

/// Compiles a body as the function `f`.
fn compile(body: &str) -> Result<Code, Error> {
    backend().compile(&mut [function("f", body)], &[])
}

/// Calls the function `f` of `code`.
fn call(code: &Code, arguments: &[u128]) -> Vec<u128> {
    let callable = backend().dynamic_callable(code, "f").unwrap();
    let typed = callable.signature().params().iter().zip(arguments);
    let arguments: Vec<Int> = typed.map(|(param, &bits)| Int::from_u128(param.ty.bits(), bits)).collect();
    unsafe { callable.call(&arguments) }.unwrap().iter().map(|bits| bits.to_u128().unwrap()).collect()
}
