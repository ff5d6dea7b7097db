//! `gmir run`.

#[cfg(feature = "jit")]
mod native;

use crate::input::{Input, Loader};
use crate::passes::{PassList, Plan, TargetOption};
use crate::timers::Timers;
use anyhow::Result;
use gmir::check::{Counterexample, Interpreter, Program, Value, World};
use gmir::ir::Int;
use std::io::{self, Write};
use std::path::PathBuf;

/// Interpret or compile a function, and print its result for each list of arguments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir run scale.mir --fn scale --args 7,1 --args 0x10,0")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    /// The function to call
    #[arg(long = "fn", value_name = "NAME")]
    function: String,
    /// The arguments of one call: numbers, `poison`, or vectors such as `<1 2>`. May be repeated
    #[arg(
        long = "args",
        value_name = "A,B,C",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    calls: Vec<String>,
    #[command(flatten)]
    target: TargetOption,
    /// The passes to run first, separated by commas, or `none`
    #[arg(long, value_name = "LIST", default_value = "none")]
    passes: PassList,
    /// How many instructions a call may run
    #[arg(long, value_name = "N", default_value_t = Interpreter::DEFAULT_STEP_LIMIT)]
    step_limit: u64,
    /// The values of undef and other open bits, in the order that they are met [default: zeros]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', value_parser = number)]
    choices: Vec<Int>,
    /// Run as `gmir check` does, with all memory valid and all calls answered, as this seed decides
    #[arg(long, value_name = "SEED")]
    world: Option<u64>,
    /// Bytes that the world's memory holds at first
    #[arg(long, value_name = "ADDRESS=BYTE,...", value_delimiter = ',', value_parser = byte, requires = "world")]
    memory: Vec<(u64, u8)>,
    /// Compile the function for this machine and call it, unchecked
    #[cfg(feature = "jit")]
    #[arg(long, conflicts_with_all = ["target", "step_limit", "choices", "world"])]
    jit: bool,
    /// Print the machine code to standard error
    #[cfg(feature = "jit")]
    #[arg(long, requires = "jit")]
    print_code: bool,
    /// Name the functions to perf and gdb
    #[cfg(feature = "jit")]
    #[arg(long, requires = "jit")]
    tools: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (input, timers) = (Input::load(&self.file)?, Timers::default());
        let file = input.split()?;
        #[cfg(feature = "jit")]
        if self.jit {
            return native::run(&self, &input, &file);
        }
        let mut runner = Plan::new(&self.passes, &self.target, file.triple())?.runner();
        let mut loader = Loader::new(&input, self.target.data_model(file.triple()), &timers);
        let mut functions = Vec::new();
        for document in file.documents() {
            if let Some(origin) = loader.load(document)? {
                runner.run(&mut loader.function, &origin, &timers).map_err(|error| input.report(&error))?;
                functions.push(std::mem::take(&mut loader.function));
            }
        }
        let (mut program, mut module) = (Program::new(&functions), String::new());
        file.write_module(&mut module);
        program.add_module(&module);

        let world = self.world.map(|seed| World::new(seed, self.memory.iter().copied()));
        for arguments in &self.calls {
            let mut interpreter =
                Interpreter::new(&program).with_step_limit(self.step_limit).with_choices(&self.choices);
            if let Some(world) = &world {
                interpreter = interpreter.in_world(world);
            }
            let arguments = interpreter.parse_arguments(&self.function, arguments)?;
            let results = interpreter.run(&self.function, &arguments)?;
            writeln!(io::stdout(), "{}", joined(results.iter().map(Value::to_string), " "))?;
        }
        Ok(())
    }
}

/// The options that replay a counterexample.
pub(crate) fn replay_options(counterexample: &Counterexample) -> String {
    let arguments = joined(counterexample.arguments.iter().map(Value::to_string), ",");
    let mut options =
        if arguments.is_empty() { String::new() } else { format!(" --args {}", quoted(&arguments)) };
    if !counterexample.choices.is_empty() {
        options += &format!(
            " --choices {}",
            joined(counterexample.choices.iter().map(|bits| format!("{bits:#x}")), ",")
        );
    }
    if let Some(World { seed, memory, .. }) = &counterexample.world {
        options += &format!(" --world {seed}");
        if !memory.is_empty() {
            options += &format!(
                " --memory {}",
                joined(memory.iter().map(|(at, byte)| format!("{at:#x}={byte:#x}")), ",")
            );
        }
    }
    options
}

/// `word`, as a shell needs it.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || ",./_-+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn joined(words: impl Iterator<Item = String>, separator: &str) -> String {
    words.collect::<Vec<_>>().join(separator)
}

fn number(text: &str) -> Result<Int, &'static str> {
    // No digit holds more than four bits.
    let width = u32::try_from(text.len()).ok().and_then(|digits| digits.checked_mul(4));
    width
        .and_then(|width| Int::parse(width, text))
        .filter(|_| !text.starts_with('-'))
        .ok_or("expected an unsigned number")
}

fn byte(text: &str) -> Result<(u64, u8), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(at, byte)| Some((Int::parse(64, at)?.to_u64()?, Int::parse(8, byte)?.byte(0))));
    parsed.ok_or("expected an address and a byte, such as `0x1000=0xff`")
}
