//! From the builder to running native code.
//!
//! ```
//! use gmir::jit::Jit;
//! use gmir::{Function, MachineIRBuilder, Signature, llt::S64};
//!
//! let mut function = Function::new("mean", Signature::new([S64, S64], [S64]));
//! let mut b = MachineIRBuilder::at_entry(&mut function);
//! let mean = b.uavgfloor(b.param(0), b.param(1));
//! b.ret([mean]);
//!
//! let code = Jit::new()?.compile(&mut function)?;
//! let mean = code.callable::<unsafe extern "C" fn(u64, u64) -> u64>("mean")?;
//! // SAFETY: the function only computes.
//! assert_eq!(unsafe { mean(u64::MAX, u64::MAX - 4) }, u64::MAX - 2);
//! # Ok::<(), gmir::jit::Error>(())
//! ```

use crate::{Blameless, Culprit, Function, Pass, Pipeline};
use alloc::string::ToString;
use alloc::sync::Arc;
use gmir_combine::Rules;
use gmir_jit::Backend;

pub use gmir_jit::{
    Callable, Code, CompiledFunction, Cranelift, Data, DynamicCallable, Error, Features, FunctionPointer,
    Module, NativeResult, NativeValue, RegisterAllocator, Reservation, Symbols, Tools, Trap, TrapCause,
    adopt_llvm_form, catch_traps, exit_on_fault,
};

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Invalid(error) => error.into(),
            crate::Error::Legalize(error) => error.into(),
            crate::Error::Combine(error) => error.into(),
            crate::Error::Wrong(culprit) => culprit.into(),
            crate::Error::DataModel(function) => gmir_jit::other_data_model(function),
            crate::Error::NoTarget | crate::Error::UnknownAbi(_) => Self::Host(error.to_string()),
        }
    }
}

/// Combines functions, and compiles them for this machine.
///
/// Keep one for each thread, and reuse it. A clone shares the rules and tables, and starts with the same symbols.
#[derive(Clone, Debug)]
pub struct Jit {
    pipeline: Pipeline,
    backend: Backend,
    verifies: bool,
}

impl Jit {
    /// A JIT with the standard rules, which uses every feature of the host's processor.
    pub fn new() -> Result<Self, Error> {
        Ok(Self::for_target(Cranelift::host()?))
    }

    /// A JIT with the standard rules.
    pub fn for_target(target: Cranelift) -> Self {
        let target = Arc::new(target);
        let pipeline = Pipeline::for_shared_target(target.clone()).with_passes([Pass::Combine]);
        Self { pipeline, backend: Backend::new(target), verifies: true }
    }

    /// Tries `rules` before those that it has already.
    pub fn with_rules(self, rules: impl Rules) -> Self {
        self.with_pipeline(|pipeline| pipeline.with_rules(rules))
    }

    /// Changes the rules or the passes. Whatever those leave illegal is still legalized.
    pub fn with_pipeline(self, change: impl FnOnce(Pipeline) -> Pipeline) -> Self {
        Self { pipeline: change(self.pipeline), ..self }
    }

    /// Says whether functions are verified first, as they are by default.
    ///
    /// Without that, a misuse of the builder is still an error. A fault that only the verifier finds, such as a
    /// use that its definition does not dominate, may then cause a panic or wrong code.
    pub fn with_verification(self, verifies: bool) -> Self {
        Self { verifies, ..self }
    }

    /// Makes the code keep its [disassembly](CompiledFunction::disassembly).
    pub fn with_disassembly(mut self, is_wanted: bool) -> Self {
        self.backend.set_disassembly(is_wanted);
        self
    }

    /// Says who is told of the code, in place of the unwinder alone.
    pub fn with_tools(mut self, tools: Tools) -> Self {
        self.backend.set_tools(tools);
        self
    }

    /// What runs before Cranelift does.
    pub fn pipeline_mut(&mut self) -> &mut Pipeline {
        &mut self.pipeline
    }

    /// The host functions and data that later code can name.
    pub fn symbols_mut(&mut self) -> &mut Symbols {
        self.backend.symbols_mut()
    }

    /// Compiles one function, which the passes rewrite in place.
    pub fn compile(&mut self, function: &mut Function) -> Result<Code, Error> {
        self.compile_module(core::slice::from_mut(function), &[])
    }

    /// Compiles functions that can name one another and `data`. One in LLVM's form is [adopted](adopt_llvm_form).
    pub fn compile_module(&mut self, functions: &mut [Function], data: &[Data]) -> Result<Code, Error> {
        for function in functions.iter().filter(|function| function.signature().is_none()) {
            function.verify()?;
        }
        adopt_llvm_form(functions)?;
        functions.iter_mut().try_for_each(|function| self.run_passes(function))?;
        self.backend.compile(functions, data)
    }

    /// Compiles one function of `module`, which is declared if it has not been, even if that fails. It may then be reused.
    ///
    /// Each thread may define functions of one module with a JIT of its own.
    pub fn define(&mut self, module: &Module, function: &mut Function) -> Result<(), Error> {
        self.run_passes(function)?;
        self.backend.define(module, function)
    }

    /// Makes all that has been defined in `module` since its last link ready to call. It takes at least a page.
    pub fn link(&mut self, module: &Module) -> Result<Code, Error> {
        self.backend.link(module)
    }

    fn run_passes(&mut self, function: &mut Function) -> Result<(), crate::Error> {
        if self.verifies || function.misuse().is_some() {
            return self.pipeline.run(function);
        }
        let mut indices = 0..self.pipeline.passes().len();
        indices.try_for_each(|index| self.pipeline.run_pass(self.pipeline.passes()[index], function))
    }

    /// As [`Pipeline::bisect`], for a test that compiles with the JIT that it is given.
    pub fn bisect(&self, mut passes: impl FnMut(&mut Self) -> bool) -> Result<Culprit, Blameless> {
        self.pipeline.bisect(|pipeline| {
            let mut jit = self.clone();
            core::mem::swap(&mut jit.pipeline, pipeline);
            let has_passed = passes(&mut jit);
            *pipeline = jit.pipeline;
            has_passed
        })
    }

    /// Makes the function `name` of `code` callable, whatever its signature is.
    pub fn dynamic_callable(&mut self, code: &Code, name: &str) -> Result<DynamicCallable, Error> {
        self.backend.dynamic_callable(code, name)
    }
}
