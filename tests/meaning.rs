//! The interpreter and the refinement checker, as a library and as commands.

mod commands;
mod interpreter;
mod lifetimes;
mod llvm_form;
#[cfg(feature = "prove")]
mod proofs;
mod refinement;
mod traps;

use gmir_check::{Interpreter, Program, Value};
use gmir_ir::Function;
use gmir_text::{MirFile, Reader};

/// Reads a body in which `;` also ends a line.
fn parse(text: &str) -> Function {
    gmir_text::parse_function(&text.replace(';', "\n")).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn parse_file(text: &str) -> Vec<Function> {
    let read = |document| {
        let mut function = Function::default();
        Reader::new().read(document, &mut function).unwrap_or_else(|error| panic!("{error}"));
        function
    };
    MirFile::new(text).unwrap().documents().map(read).collect()
}

/// The results of a call, or the reason that it stopped.
fn outcome(mut interpreter: Interpreter, name: &str, arguments: &str) -> String {
    let arguments = interpreter.parse_arguments(name, arguments);
    match arguments.and_then(|arguments| interpreter.run(name, &arguments)) {
        Ok(results) => results.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
        Err(stop) => stop.reason.to_string(),
    }
}

fn run(function: &Function, arguments: &str) -> String {
    outcome(
        Interpreter::new(&Program::new([function])).with_step_limit(1_000_000),
        function.name(),
        arguments,
    )
}

/// Calls the function `f` of a whole file.
fn run_file(text: &str, arguments: &str) -> String {
    let functions = parse_file(text);
    let mut program = Program::new(&functions);
    program.add_module(text);
    outcome(Interpreter::new(&program), "f", arguments)
}

/// A function with two stack objects of eight bytes, at `%slot` and `%other`.
fn with_stack(params: &str, body: &str) -> String {
    let objects = "stack:\n  - { id: 0, size: 8, alignment: 8 }\n  - { id: 1, size: 8, alignment: 8 }";
    let addresses = "%slot:_(p0) = G_FRAME_INDEX %stack.0; %other:_(p0) = G_FRAME_INDEX %stack.1";
    let body = format!("{params} = G_PARAMS; {addresses}; {body}").replace(';', "\n    ");
    format!("name: f\n{objects}\nbody: |\n  bb.0:\n    {body}\n")
}
