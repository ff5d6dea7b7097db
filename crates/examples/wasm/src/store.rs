//! The owner of instances, and the way into their code.

use crate::entities::{self, Func};
use crate::instance::{Instance, Parts};
use crate::sections::{self, Sections};
use crate::{Error, Value, compile};
use gmir::jit::{Jit, Tools};
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::rc::Rc;
use wasmparser::{FuncType, ValType};

/// How an access is kept within its memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Bounds {
    /// A guard compares its address with the memory's length.
    #[default]
    Checks,
    /// Each memory reserves 8 GiB of addresses, and an access beyond its length faults.
    Guard,
}

/// How a store compiles.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How accesses are checked.
    pub bounds: Bounds,
    /// How many threads compile a module.
    pub jobs: NonZeroUsize,
    /// Whether an unknown function can be imported, and traps when it is called.
    pub stubs_unknown_imports: bool,
    /// Who is told of the code.
    pub tools: Tools,
}

impl Default for Options {
    fn default() -> Self {
        let (bounds, tools) = (Bounds::default(), Tools::default());
        Self { bounds, jobs: NonZeroUsize::MIN, stubs_unknown_imports: false, tools }
    }
}

/// Instances that may refer to one another. They live as long as it does.
#[derive(Debug)]
pub struct Store {
    pub(crate) options: Options,
    pub(crate) registered: HashMap<String, Instance>,
    jit: Jit,
    instances: Vec<Instance>,
    type_numbers: HashMap<FuncType, u32>,
}

impl Store {
    /// A store with no instances.
    pub fn new(options: Options) -> Result<Self, Error> {
        let mut jit = Jit::new()?.with_tools(options.tools);
        jit.symbols_mut()
            .bind_function::<unsafe extern "C" fn(_, _, _) -> _>("grow", entities::grow)
            .bind_function::<unsafe extern "C" fn(_, _, _)>("fill", entities::fill);
        Ok(Self {
            options,
            registered: HashMap::new(),
            jit,
            instances: Vec::new(),
            type_numbers: HashMap::new(),
        })
    }

    /// Lets later modules import the exports of `instance` from `name`.
    pub fn register(&mut self, name: &str, instance: &Instance) -> Result<(), Error> {
        self.own(instance)?;
        self.registered.insert(name.into(), instance.clone());
        Ok(())
    }

    /// Validates, links and compiles a module, copies its active segments in, and runs its start function.
    pub fn instantiate(&mut self, bytes: &[u8]) -> Result<Instance, Error> {
        let mut sections = Sections::read(bytes)?;
        // An invalid module is reported as that, whatever else is wrong with it.
        let first_fault =
            |error| sections::validator().validate_all(bytes).err().map_or(error, Error::Invalid);
        let parts = Parts::allocate(self, &sections).map_err(first_fault)?;
        compile::compile(&mut self.jit, &parts, std::mem::take(&mut sections.bodies), self.options)?;

        // Another's table may come to hold its functions, even if it then traps.
        let instance = Instance(Rc::new(parts));
        self.instances.push(instance.clone());
        instance.0.initialize(&sections)?;
        if let Some(start) = sections.start {
            self.call(&instance.0.funcs[start as usize], &[])?;
        }
        Ok(instance)
    }

    /// Calls an exported function. The only `funcref` that it can be given is the null one.
    pub fn invoke(
        &mut self,
        instance: &Instance,
        name: &str,
        arguments: &[Value],
    ) -> Result<Vec<Value>, Error> {
        self.own(instance)?;
        let func = instance.func(name)?;
        let is_forged = |argument: &Value| argument.ty == ValType::FUNCREF && argument.bits != 0;
        if !arguments.iter().map(|argument| &argument.ty).eq(func.ty.params())
            || arguments.iter().any(is_forged)
        {
            return Err(Error::Usage(format!("the arguments do not suit `{name}`, which is a {}", func.ty)));
        }
        self.call(func, arguments)
    }

    #[expect(unsafe_code)]
    fn call(&mut self, func: &Func, arguments: &[Value]) -> Result<Vec<Value>, Error> {
        let callable = match func.callable.get() {
            Some(callable) => callable,
            None => {
                let callable =
                    self.jit.dynamic_callable(func.code.get().expect("it is linked"), &func.name)?;
                func.callable.get_or_init(|| callable)
            }
        };
        // SAFETY: valid WebAssembly does nothing undefined, and all that it can reach belongs to this store.
        let results =
            unsafe { callable.call(&Vec::from_iter(arguments.iter().map(|value| value.to_int()))) }?;
        let typed = func.ty.results().iter().zip(results);
        Ok(typed.map(|(&ty, bits)| Value::new(ty, bits.to_u128().expect("no value is wider"))).collect())
    }

    fn own(&self, instance: &Instance) -> Result<(), Error> {
        let is_own = self.instances.iter().rev().any(|own| Rc::ptr_eq(&own.0, &instance.0));
        if is_own { Ok(()) } else { Err(Error::Usage("the instance belongs to another store".into())) }
    }

    pub(crate) fn type_number(&mut self, ty: &FuncType) -> u32 {
        let next = self.type_numbers.len() as u32;
        *self.type_numbers.entry(ty.clone()).or_insert(next)
    }
}
