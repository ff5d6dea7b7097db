//! The ways to turn a front end's output into a pointer.

use super::builder::CraneliftBuilder;
use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use gmir::Function;
use gmir::jit::{Code, Jit};

/// Some functions, which can be built for gmir or for Cranelift.
pub(super) trait FrontEnd {
    /// How many words each function takes.
    const PARAMS: usize;

    fn count(&self) -> usize;

    fn build_for_gmir(&self, index: usize, function: &mut Function);

    fn build_for_cranelift(&self, index: usize, b: &mut CraneliftBuilder<'_>);
}

/// A compiler, and the code that it has made. Each reuses its memory from one function to the next.
#[expect(clippy::large_enum_variant, reason = "there are only a few")]
pub(super) enum Compiler {
    Gmir { jit: Jit, function: Function, code: Vec<Code> },
    Cranelift { module: JITModule, context: Context },
}

fn new_module(isa: OwnedTargetIsa) -> JITModule {
    JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()))
}

impl Compiler {
    pub(super) fn gmir(jit: Jit) -> Self {
        Self::Gmir { jit, function: Function::default(), code: Vec::new() }
    }

    /// Cranelift with the settings of a release. It is spared freeing, so all its functions share one module.
    pub(super) fn cranelift(opt_level: &str) -> Self {
        let mut flags = settings::builder();
        for (name, value) in
            [("opt_level", opt_level), ("enable_verifier", "false"), ("unwind_info", "false")]
        {
            flags.set(name, value).unwrap();
        }
        let isa = cranelift_native::builder().unwrap().finish(settings::Flags::new(flags)).unwrap();
        Self::Cranelift { module: new_module(isa), context: Context::new() }
    }

    /// Builds and compiles each function on its own, and gives their addresses.
    pub(super) fn compile<F: FrontEnd>(&mut self, front_end: &F) -> Vec<usize> {
        let compile = |index| match self {
            Self::Gmir { jit, function, code } => {
                front_end.build_for_gmir(index, function);
                code.push_mut(jit.compile(function).unwrap()).functions()[0].addresses().start
            }
            Self::Cranelift { module, context } => {
                context.clear();
                front_end
                    .build_for_cranelift(index, &mut CraneliftBuilder::new(&mut context.func, F::PARAMS));
                let id = module.declare_anonymous_function(&context.func.signature).unwrap();
                module.define_function(id, context).unwrap();
                module.finalize_definitions().unwrap();
                module.get_finalized_function(id).expose_provenance()
            }
        };
        (0..front_end.count()).map(compile).collect()
    }
}
