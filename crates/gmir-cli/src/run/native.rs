//! `gmir run --jit`.

mod passing;

use super::{Args, joined};
use crate::input::{Input, Loader};
use crate::timers::Timers;
use anyhow::{Context, Result, bail};
use gmir::check::{Interpreter, Program, Value};
use gmir::ir::{Attr, DataModel, Function};
use gmir::jit::{Cranelift, Data, Jit, Tools, exit_on_fault};
use gmir::targets::apply_features;
use gmir::text::MirFile;
use gmir_llvm::instruction::first_symbol;
use gmir_llvm::module::{Symbol, SymbolKind};
use passing::Passing;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

#[expect(unsafe_code)]
pub(super) fn run(args: &Args, input: &Input, file: &MirFile<'_>) -> Result<()> {
    let (timers, name) = (Timers::default(), args.function.as_str());
    let mut loader = Loader::new(input, args.target.data_model(file.triple()), &timers);
    let mut functions = Vec::new();
    for document in file.documents() {
        if loader.load(document)?.is_some() {
            functions.push(std::mem::take(&mut loader.function));
        }
    }
    let (mut program, mut module) = (Program::new(&functions), String::new());
    file.write_module(&mut module);
    program.add_module(&module);
    let interpreter = Interpreter::new(&program);
    let params = interpreter.params(name)?;
    let calls = args.calls.iter().map(|arguments| interpreter.parse_arguments(name, arguments));
    let calls = calls.collect::<Result<Vec<_>, _>>()?;

    let mut jit = Jit::for_target(Cranelift::new(apply_features(args.target.features())?)?)
        .with_pipeline(|pipeline| pipeline.with_passes(args.passes.0.iter().copied()))
        .with_disassembly(args.print_code)
        .with_tools(if args.tools { Tools::all() } else { Tools::default() });
    jit.symbols_mut().bind_system_libraries();
    let (mut needed, data) = reachable(name, &functions, &program, &module)?;
    let is_llvm_form = needed[0].signature().is_none();
    let code = jit.compile_module(&mut needed, &data)?;
    for function in code.functions().iter().filter(|_| args.print_code) {
        write!(io::stderr(), "{}:\n{}", function.name(), function.disassembly().unwrap_or_default())?;
    }

    let callable = jit.dynamic_callable(&code, name)?;
    let declared = program.declared_signature(name).filter(|declared| {
        is_llvm_form && declared.params().iter().map(|param| param.ty).eq(params.iter().copied())
    });
    let passing = Passing::new(callable.signature(), declared, file.triple());
    exit_on_fault();
    for arguments in calls {
        // SAFETY: there is none to be had. The user has asked for this file to be run as machine code.
        let results = unsafe { callable.call(&passing.arguments(&arguments)) }?;
        writeln!(io::stdout(), "{}", joined(passing.results(&results).iter().map(Value::to_string), " "))?;
    }
    Ok(())
}

/// The function `root`, and then the functions and the globals that it leads to. No others need to compile.
fn reachable(
    root: &str,
    functions: &[Function],
    program: &Program<'_>,
    module: &str,
) -> Result<(Vec<Function>, Vec<Data>)> {
    let by_name: HashMap<_, _> = functions.iter().map(|function| (function.name(), function)).collect();
    let is_variadic =
        |symbol: &Symbol<'_>| matches!(symbol.kind, SymbolKind::Declaration { is_variadic: true });
    let declared = gmir_llvm::module::symbols(module, DataModel::LITTLE_ENDIAN_64);
    let variadic: HashSet<_> = declared.into_iter().filter(is_variadic).map(|symbol| symbol.name).collect();

    let (mut needed, mut data) = (Vec::new(), Vec::new());
    let (mut pending, mut seen) = (vec![root.to_owned()], HashSet::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        if let Some(&function) = by_name.get(name.as_str()) {
            if *function.data_model() != DataModel::LITTLE_ENDIAN_64 {
                bail!("`{name}` is for a machine that is not 64-bit and little-endian");
            }
            pending.extend(symbols(function));
            needed.push(function.clone());
        } else if let Some(global) = program.global(&name) {
            let mut own = Data::new(&name, global.contents, global.align);
            for (offset, symbol, addend) in global.pointers {
                own = own.with_pointer(offset.try_into().context("a global is too large")?, &symbol, addend);
                pending.push(symbol);
            }
            data.push(own);
        } else if variadic.contains(name.as_str()) {
            bail!("the JIT cannot call `{name}`, which is variadic");
        }
    }
    Ok((needed, data))
}

fn symbols(function: &Function) -> impl Iterator<Item = String> {
    function.all_insts().filter_map(|inst| match function[inst].attr() {
        Attr::Symbol(symbol) => Some(function[function[symbol].name].into()),
        Attr::Call(call) => Some(function[function[function[call].callee?].name].into()),
        Attr::Verbatim(text) => Some(first_symbol(&function[text])?.0.into()),
        _ => None,
    })
}
