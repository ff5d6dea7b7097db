//! Running functions on actual values.

use crate::concrete::{Concrete, Memory, Tracked};
use crate::engine::Lanes;
use crate::interface::Interface;
use crate::machine::{Machine, Surroundings};
use crate::object::Object;
use crate::{Program, Stop, Value};
use gmir_ir::{Int, Llt};
use std::collections::BTreeMap;

/// Surroundings of which nothing is known, as the [`Checker`](crate::Checker) assumes them.
///
/// Every address outside the stack is valid. A call to anything but a library routine changes that memory and
/// returns arbitrary values. A function in LLVM's form takes one argument a register, whatever its module says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct World {
    /// Decides what memory holds and what calls return.
    pub seed: u64,
    /// Bytes that hold something else at first, by address.
    pub memory: BTreeMap<u64, u8>,
}

impl World {
    /// The world that `seed` decides, except for these bytes at these addresses.
    pub fn new(seed: u64, memory: impl IntoIterator<Item = (u64, u8)>) -> Self {
        Self { seed, memory: memory.into_iter().collect() }
    }
}

/// Runs the functions of a [`Program`]. Memory outside the stack lasts from one call to the next.
///
/// ```
/// # mod gmir { pub use {gmir_check as check, gmir_ir as ir}; }
/// use gmir::check::{Interpreter, Program, Value};
/// use gmir::ir::{Attr, Flags, Function, InsertPoint, Int, Signature, llt::S8, opcodes::*};
///
/// let mut function = Function::new("double", Signature::new([S8], [S8]));
/// let (x, sum) = (function.params()[0], function.new_reg(S8));
/// let end = InsertPoint::End(function.entry().unwrap());
/// function.insert(end, G_ADD, Flags::NSW, Attr::None, &[sum], &[x, x]);
/// function.insert(end, G_RETURN, Flags::empty(), Attr::None, &[], &[sum]);
///
/// let program = Program::new([&function]);
/// let mut interpreter = Interpreter::new(&program);
/// assert_eq!(interpreter.run("double", &[Int::new(8, 21).into()])?, [Int::new(8, 42).into()]);
/// assert_eq!(interpreter.run("double", &[Int::new(8, 64).into()])?, [Value::poison(S8)]);
/// # Ok::<(), gmir_check::Stop>(())
/// ```
pub struct Interpreter<'p> {
    program: &'p Program<'p>,
    engine: Concrete,
    mapped: Vec<Object>,
    is_open: bool,
    step_limit: u64,
}

gmir_ir::opaque_debug!(Interpreter<'_>);

impl<'p> Interpreter<'p> {
    /// How many instructions a call may run, unless told otherwise.
    pub const DEFAULT_STEP_LIMIT: u64 = 20_000_000;

    /// An interpreter in which only the program's own globals and functions exist.
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut memory = Memory::new(program.map());
        memory.initial.extend(program.contents.iter().copied());
        let engine = Concrete::new(memory);
        Self { program, engine, mapped: Vec::new(), is_open: false, step_limit: Self::DEFAULT_STEP_LIMIT }
    }

    /// Runs functions in `world`, as the checker does.
    pub fn in_world(mut self, world: &World) -> Self {
        let memory = self.engine.memory.get_mut();
        (memory.seed, memory.initial) = (Some(world.seed), world.memory.clone());
        Self { is_open: true, ..self }
    }

    /// Sets how many instructions a call may run.
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Sets the values that each call gives to open bits, such as undef, in the order that it meets them.
    ///
    /// Beyond those listed they are zero, which is what a machine most often gives.
    pub fn with_choices(mut self, choices: &[Int]) -> Self {
        self.engine.choices.get_mut().values = choices.to_vec();
        self
    }

    /// Makes a buffer that holds `contents`, and gives its address, unless there is no room for it.
    pub fn allocate(&mut self, contents: &[u8], align: u64) -> Option<u64> {
        let map = self.program.map();
        let free = self.mapped.last().map_or(map.private().end, Object::end);
        let object =
            Object::after(free, contents.len() as u64, align, map.private().end + map.private().start)?;
        self.mapped.push(object);
        self.engine.memory.get_mut().initial.extend((object.start..).zip(contents.iter().copied()));
        Some(object.start)
    }

    /// The `size` bytes at `address`, in a buffer or a global.
    pub fn read(&mut self, address: u64, size: u32) -> Vec<u8> {
        let unwritten = || Tracked { value: Int::zero(8), open: None };
        let memory = self.engine.memory.get_mut();
        (0..size)
            .map(|offset| memory.read(address.wrapping_add(offset.into()), 1, unwritten).value.byte(0))
            .collect()
    }

    /// The types of the arguments that `name` takes.
    pub fn params(&self, name: &str) -> Result<Vec<Llt>, Stop> {
        Ok(self.interface(name)?.params.iter().map(|param| param.ty).collect())
    }

    /// Reads arguments for `name` from text such as `7,poison,<1 2>`.
    pub fn parse_arguments(&self, name: &str, text: &str) -> Result<Vec<Value>, Stop> {
        let interface = self.interface(name)?;
        let words: Vec<_> = text.split(',').filter(|_| !text.trim().is_empty()).collect();
        check_count(name, &interface, words.len())?;
        let parse = |(word, param): (&str, &gmir_ir::AbiParam)| {
            let value = Value::parse(param.ty, word);
            value.ok_or_else(|| Stop::bad_call(name, format!("`{word}` is not a value of type {}", param.ty)))
        };
        words.into_iter().zip(&interface.params).map(parse).collect()
    }

    /// Calls `name`, and gives its results.
    pub fn run(&mut self, name: &str, arguments: &[Value]) -> Result<Vec<Value>, Stop> {
        let code = self.program.code(name).unwrap_or_else(|| Err(missing(name)))?;
        let interface = self.interface(name)?;
        check_count(name, &interface, arguments.len())?;
        if let Some((value, param)) =
            arguments.iter().zip(&interface.params).find(|(value, p)| !value.fits(p.ty))
        {
            return Err(Stop::bad_call(name, format!("`{value}` is not a value of type {}", param.ty)));
        }
        self.engine.restart();
        self.engine.memory.get_mut().forget(self.program.map().private());
        let surroundings = Surroundings {
            program: self.program,
            mapped: &self.mapped,
            is_open: self.is_open,
            has_all_memory: false,
        };
        let mut machine = Machine::new(&self.engine, surroundings, code);
        let exit = machine.run(&interface, import(&self.engine, &interface, arguments), self.step_limit)?;
        let lane =
            |&lane| Some(self.engine.export(lane)).filter(|lane| !lane.is_poison).map(|lane| lane.bits.value);
        Ok(exit.results.iter().map(|(_, lanes)| lanes.iter().map(lane).collect()).collect())
    }

    fn interface(&self, name: &str) -> Result<Interface, Stop> {
        self.program.interface(name, !self.is_open).ok_or_else(|| missing(name))
    }
}

pub(crate) fn import(
    engine: &Concrete,
    interface: &Interface,
    values: &[Value],
) -> impl Iterator<Item = Lanes> {
    let typed = values.iter().zip(&interface.params);
    typed.map(|(value, param)| {
        value.lanes().iter().map(|lane| engine.import(lane, param.ty.element_bits())).collect()
    })
}

fn missing(name: &str) -> Stop {
    Stop::bad_call(name, "there is no such function")
}

/// Arguments for registers that are never read may be left out, or be too many.
fn check_count(name: &str, interface: &Interface, count: usize) -> Result<(), Stop> {
    let wanted = interface.params.len();
    if interface.is_inferred || count == wanted {
        return Ok(());
    }
    Err(Stop::bad_call(name, format!("it takes {wanted} argument(s), but was given {count}")))
}
