//! The way from functions to code.

use crate::link::{Linker, Object, Reference};
use crate::translate::{self, Scratch};
use crate::{Code, CompiledFunction, Cranelift, Data, Error, Module, Symbols, Tools, abi, vectors};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::unwind::UnwindInfo;
use cranelift_codegen::{CompiledCode, Context, FinalizedMachReloc};
use gmir_ir::{Function, Signature};
use gmir_legalize::Legalizer;
use gmir_targets::Target;
use std::sync::Arc;

/// Turns functions into machine code, as they are. It keeps its memory from one to the next.
///
/// Each thread needs its own. A clone shares the target, and starts with the same symbols and settings.
pub struct Backend {
    target: Arc<Cranelift>,
    symbols: Symbols,
    wants_disassembly: bool,
    legalizer: Legalizer,
    scratch: Scratch,
    context: Context,
    allocator: regalloc2::Ctx,
    linker: Linker,
}

gmir_ir::opaque_debug!(Backend);

impl Clone for Backend {
    fn clone(&self) -> Self {
        let (symbols, wants_disassembly) = (self.symbols.clone(), self.wants_disassembly);
        let mut clone = Self { symbols, wants_disassembly, ..Self::new(self.target.clone()) };
        clone.set_tools(self.linker.tools);
        clone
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
            allocator: regalloc2::Ctx::default(),
            linker: Linker::default(),
        }
    }

    /// The host functions and data that later code can name.
    pub fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.symbols
    }

    /// Says whether later code keeps its [disassembly](CompiledFunction::disassembly).
    pub fn set_disassembly(&mut self, is_wanted: bool) {
        self.wants_disassembly = is_wanted;
    }

    /// Says who is told of later code.
    pub fn set_tools(&mut self, tools: Tools) {
        self.linker.tools = tools;
    }

    /// Compiles a whole module. Its `functions` must be as [`define`](Self::define) needs them.
    pub fn compile(&mut self, functions: &mut [Function], data: &[Data]) -> Result<Code, Error> {
        let module = Module::new();
        for function in &*functions {
            module.declare(function.name(), own_signature(function, &self.target)?)?;
        }
        data.iter().try_for_each(|data| module.define_data(data).map(drop))?;
        functions.iter_mut().try_for_each(|function| self.define(&module, function))?;
        self.link(&module)
    }

    /// Compiles a function for `module`. It must be valid and in gmir's own form, and may be legalized in place.
    pub fn define(&mut self, module: &Module, function: &mut Function) -> Result<(), Error> {
        let signature = own_signature(function, &self.target)?.clone();
        let number = module.expect(function.name(), &signature)?;
        // The caller's function keeps its signature and its meaning.
        let (is_flat, has_vectors) = (abi::is_flat(function, &signature), vectors::are_present(function));
        let mut copy = (!is_flat || has_vectors).then(|| function.clone());
        let function = copy.as_mut().unwrap_or(function);
        if has_vectors {
            vectors::select(function, self.target.features());
        }
        if !is_flat {
            abi::flatten(function, &signature);
        }
        self.legalizer.run(function, self.target.legality(), None)?;

        self.context.clear();
        translate::translate(
            function,
            &mut self.context.func,
            &module.names(),
            &self.symbols,
            &mut self.scratch,
        )?;
        let code = self.generate()?;
        let object = self.describe(number, function.name(), signature, code)?;
        module.add(object, std::mem::take(&mut self.scratch.constants))
    }

    /// Makes all that has been defined in `module` since its last link ready to call.
    pub fn link(&mut self, module: &Module) -> Result<Code, Error> {
        self.linker.link(module, &self.symbols, &*self.target.isa)
    }

    /// Cranelift's own passes would find nothing in what the combiner has left, so only its back end runs.
    fn generate(&mut self) -> Result<CompiledCode, Error> {
        let (context, isa) = (&mut self.context, &*self.target.isa);
        // Only this form shows the findings of Cranelift's verifier.
        let failure = |error: &dyn std::fmt::Debug| Error::Resources(format!("{error:?}"));
        context.flowgraph();
        context.eliminate_unreachable_code(isa).map_err(|error| failure(&error))?;
        if cfg!(debug_assertions) {
            cranelift_codegen::verify_function(&context.func, isa).map_err(|error| failure(&error))?;
        }
        let (function, control) = (&context.func, &mut ControlPlane::default());
        let code = isa.compile_function(
            function,
            &context.domtree,
            &mut self.allocator,
            self.wants_disassembly,
            control,
        );
        Ok(code.map_err(|error| failure(&error))?.apply_params(&function.params))
    }

    fn describe(
        &self,
        number: u32,
        name: &str,
        signature: Signature,
        code: CompiledCode,
    ) -> Result<Object, Error> {
        let (isa, buffer) = (&*self.target.isa, &code.buffer);
        let is_unwound = self.linker.tools.intersects(Tools::UNWINDER | Tools::GDB);
        let unwind_info =
            match is_unwound.then(|| code.create_unwind_info(isa)).transpose().map_err(Error::resources)? {
                Some(Some(UnwindInfo::SystemV(info))) => Some(info),
                _ => None,
            };
        Ok(Object {
            number,
            code: buffer.data().into(),
            align: buffer.alignment.max(isa.function_alignment().preferred) as usize,
            references: buffer
                .relocs()
                .iter()
                .map(|reloc| self.reference(reloc))
                .collect::<Result<_, _>>()?,
            unwind_info,
            function: CompiledFunction {
                name: name.into(),
                signature,
                addresses: 0..buffer.data().len(),
                locations: self.scratch.sites.locations(buffer),
                sites: self.scratch.sites.traps(buffer),
                frame_bytes: buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset),
                disassembly: code.vcode,
            },
        })
    }

    fn reference(&self, reloc: &FinalizedMachReloc) -> Result<Reference, Error> {
        let target = self.scratch.target_of(&self.context.func, &reloc.target);
        match (reloc.kind, target, i32::try_from(reloc.addend)) {
            (Reloc::Abs8 | Reloc::X86CallPCRel4 | Reloc::Arm64Call, Some(target), Ok(addend)) => {
                Ok(Reference { offset: reloc.offset, addend, target, is_call: reloc.kind != Reloc::Abs8 })
            }
            _ => Err(Error::Resources(format!("Cranelift has asked for {reloc:?}"))),
        }
    }
}

fn own_signature<'f>(function: &'f Function, target: &Cranelift) -> Result<&'f Signature, Error> {
    if *function.data_model() != target.data_model() {
        return Err(crate::other_data_model(function.name().into()));
    }
    function.signature().ok_or_else(|| Error::unsupported(function, "LLVM's form until it is adopted"))
}
