//! Compiles functions without combining them, and calls them.

#![expect(unsafe_code, reason = "each test knows what the code that it calls does")]

mod control;
mod every_operation;
mod linking;
mod llvm_form;
mod modules;
mod quality;
mod tools;
mod traps;

use gmir_ir::{Function, Int};
use gmir_jit::{Backend, Code, Cranelift, Error};
use std::process::Command;
use std::sync::Arc;

fn backend() -> Backend {
    Backend::new(Arc::new(Cranelift::host().unwrap()))
}

/// Reads the body of a function called `name`, whose lines may also be parted by `; `.
fn function(name: &str, body: &str) -> Function {
    let mut function = gmir_text::parse_function(&body.replace("; ", "\n"))
        .unwrap_or_else(|error| panic!("{}", error.render(name)));
    function.set_name(name);
    function
}

/// Compiles a body as the function `f`.
fn compile(body: &str) -> Result<Code, Error> {
    backend().compile(&mut [function("f", body)], &[])
}

/// Whether this process was started by [`alone`].
fn is_alone() -> bool {
    std::env::var_os("GMIR_TEST_ALONE").is_some()
}

/// A command that runs the current test again in a process of its own, as the last arguments of `wrapper`.
fn alone(wrapper: &[&str]) -> Command {
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let runner = std::env::var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").unwrap_or_default();
    let test = [program.to_str().unwrap(), "--exact", thread.name().unwrap(), "--nocapture"];
    let mut words = wrapper.iter().copied().chain(runner.split_whitespace()).chain(test);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).env("GMIR_TEST_ALONE", "1");
    command
}

/// Calls the function `f` of `code`.
fn call(code: &Code, arguments: &[u128]) -> Vec<u128> {
    let callable = backend().dynamic_callable(code, "f").unwrap();
    let typed = callable.signature().params().iter().zip(arguments);
    let arguments: Vec<Int> = typed.map(|(param, &bits)| Int::from_u128(param.ty.bits(), bits)).collect();
    unsafe { callable.call(&arguments) }.unwrap().iter().map(|bits| bits.to_u128().unwrap()).collect()
}
