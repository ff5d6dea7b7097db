//! An instance's functions, compiled one at a time on several threads and linked once.

use crate::instance::Parts;
use crate::sections::Body;
use crate::translate::{self, Layout};
use crate::{Error, Options, Reason};
use gmir::jit::{Jit, Module};
use gmir::{Function, MachineIRBuilder, Signature};
use std::sync::Mutex;

pub(crate) fn compile(
    jit: &mut Jit,
    parts: &Parts,
    bodies: Vec<Body<'_>>,
    options: Options,
) -> Result<(), Error> {
    let (module, layout) = (Module::new(), Layout::new(parts, options.bounds));
    if let Some(memory) = &parts.memory {
        jit.symbols_mut().bind_address(translate::MEMORY, memory.base());
    }
    for callee in layout.callees.iter().filter(|callee| callee.imported_at.is_none()) {
        module.declare(callee.name, &layout.signatures[&callee.type_number])?;
    }
    for callee in parts.stubs.iter().map(|&index| &layout.callees[index as usize]) {
        let mut stub = Function::new(callee.name, layout.signatures[&callee.type_number].clone());
        MachineIRBuilder::at_entry(&mut stub).trap_with(Reason::UnknownImport as u32);
        jit.define(&module, &mut stub)?;
    }

    let queue = Mutex::new(bodies.into_iter());
    let next = || queue.lock().expect("no thread panics").next();
    let work = |jit: &mut Jit| {
        let mut function = Function::new("", Signature::default());
        std::iter::from_fn(next).try_for_each(|body| {
            translate::translate(&layout, body, &mut function)?;
            Ok::<_, Error>(jit.define(&module, &mut function)?)
        })
    };
    std::thread::scope(|scope| {
        let clones = (1..options.jobs.get()).map(|_| jit.clone());
        let others = Vec::from_iter(clones.map(|mut jit| scope.spawn(move || work(&mut jit))));
        work(jit)?;
        others.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))
    })?;

    let code = jit.link(&module)?;
    for func in parts.funcs.iter().filter(|func| func.code.set(code.clone()).is_ok()) {
        func.address.set(module.address(&func.name).expect("it is linked").expose_provenance());
    }
    Ok(())
}
