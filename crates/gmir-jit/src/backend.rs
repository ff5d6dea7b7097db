//! The way from functions to code.

use crate::link::{Linker, MemorySource};
use crate::translate::{self, Scratch};
use crate::{Code, CompiledFunction, Cranelift, Data, Error, Symbols, abi};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_module::Module;
use gmir_ir::{Function, Signature};
use gmir_legalize::Legalizer;
use gmir_targets::Target;
use std::sync::Arc;

/// Turns functions into machine code, as they are. It keeps its memory from one module to the next.
///
/// Each thread needs its own. A clone shares the target, and starts with the same symbols.
pub struct Backend {
    target: Arc<Cranelift>,
    symbols: Symbols,
    wants_disassembly: bool,
    legalizer: Legalizer,
    scratch: Scratch,
    context: Context,
    memory: MemorySource,
}

gmir_ir::opaque_debug!(Backend);

impl Clone for Backend {
    fn clone(&self) -> Self {
        let (symbols, wants_disassembly) = (self.symbols.clone(), self.wants_disassembly);
        Self { symbols, wants_disassembly, ..Self::new(self.target.clone()) }
    }
}

impl Backend {
    /// A back end for `target`, with no symbols bound.
    pub fn new(target: Arc<Cranelift>) -> Self {
        Self {
            target,
            symbols: Symbols::default(),
            wants_disassembly: false,
            legalizer: Legalizer::new(),
            scratch: Scratch::default(),
            context: Context::new(),
            memory: MemorySource::default(),
        }
    }

    /// The host functions and data that later modules can name.
    pub fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.symbols
    }

    /// Says whether later code keeps its [disassembly](CompiledFunction::disassembly).
    pub fn set_disassembly(&mut self, is_wanted: bool) {
        self.wants_disassembly = is_wanted;
    }

    /// Compiles a module. Its `functions` must be valid and in gmir's own form, and may be legalized in place.
    pub fn compile(&mut self, functions: &mut [Function], data: &[Data]) -> Result<Code, Error> {
        let mut linker = Linker::new(self.memory.new_module(self.target.isa.clone()), &self.symbols);
        let declare = |function: &Function| {
            let signature = own_signature(function, &self.target)?;
            Ok((linker.declare_function(function.name(), signature)?, signature.clone()))
        };
        let declared = functions.iter().map(declare).collect::<Result<Vec<_>, Error>>()?;
        linker.add_data(data)?;

        let mut compiled = Vec::with_capacity(functions.len());
        for (function, (id, signature)) in functions.iter_mut().zip(&declared) {
            // The caller's function keeps its signature.
            let mut flat = (!abi::is_flat(function, signature)).then(|| function.clone());
            flat.iter_mut().for_each(|flat| abi::flatten(flat, signature));
            let function = flat.as_mut().unwrap_or(function);
            self.legalizer.run(function, self.target.legality(), None)?;

            self.context.clear();
            self.context.set_disasm(self.wants_disassembly);
            translate::translate(function, &mut self.context.func, &mut linker, &mut self.scratch)?;
            linker.memory.0.define_function(*id, &mut self.context).map_err(Error::resources)?;
            compiled
                .extend(self.context.take_compiled_code().map(|code| describe(function, signature, code)));
        }

        linker.memory.0.finalize_definitions().map_err(Error::resources)?;
        for (function, &(id, _)) in compiled.iter_mut().zip(&declared) {
            let start = linker.memory.0.get_finalized_function(id).expose_provenance();
            function.addresses = start..start + function.addresses.len();
        }
        Ok(Code::new(compiled, linker.memory))
    }
}

fn own_signature<'f>(function: &'f Function, target: &Cranelift) -> Result<&'f Signature, Error> {
    if *function.data_model() != target.data_model() {
        return Err(Error::other_data_model(function.name().into()));
    }
    function.signature().ok_or_else(|| Error::unsupported(function, "LLVM's form until it is adopted"))
}

/// What there is to know of `code`, as if it lay at address zero.
fn describe(function: &Function, signature: &Signature, code: CompiledCode) -> CompiledFunction {
    let known = code.buffer.get_srclocs_sorted().iter().filter(|run| !run.loc.is_default());
    CompiledFunction {
        name: function.name().into(),
        signature: signature.clone(),
        addresses: 0..code.code_buffer().len(),
        locations: known.map(|run| (run.start..run.end, run.loc.bits())).collect(),
        disassembly: code.vcode,
    }
}
