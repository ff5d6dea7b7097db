//! Comparing a generated function with machine code that was compiled from it.

use super::BUFFER_SIZE;
use super::inputs::Inputs;
use super::{Checker, Counterexample, Pair, Testing, Verdict};
use crate::concrete::{Concrete, Memory, Tracked};
use crate::interface::Interface;
use crate::interpreter::import;
use crate::machine::{Exit, Machine, Surroundings};
use crate::object::Object;
use crate::{Program, Reason, Stop, Value};
use fastrand::Rng;
use gmir_ir::Int;

const STEP_LIMIT: u64 = 20_000;

/// Room for the first buffer, and for the others to overlap in.
#[repr(align(16))]
struct Buffers([u8; 3 * BUFFER_SIZE as usize]);

impl Checker {
    /// Checks that `call` does what the [generated](crate::Generator) function `name` allows, to results and memory.
    ///
    /// `call` gets and gives one integer for each value, with the first lane lowest. Its pointers are real
    /// addresses. A trap is an error, with its code if it has one. It is called only where the function returns or traps,
    /// and takes a way that no open bit decides.
    pub fn check_native(
        &mut self,
        program: &Program,
        name: &str,
        mut call: impl FnMut(&[Int]) -> Result<Vec<Int>, Option<u32>>,
    ) -> Result<Verdict, Stop> {
        let code =
            program.code(name).unwrap_or_else(|| Err(Stop::bad_call(name, "there is no such function")))?;
        let (seed, mut buffers) = (self.generated.unwrap_or(0), Buffers([0; _]));
        let mapped = [Object::new(buffers.0.as_mut_ptr().expose_provenance() as u64, buffers.0.len() as u64)];
        let surroundings = Surroundings { program, mapped: &mapped, is_open: false, has_all_memory: true };
        let pair =
            Pair { before: code, after: code, interface: Interface::of(&[code.function]), surroundings };
        let mut inputs = Inputs::new(&pair, self.effort, Some(seed)).with_buffers_at(mapped[0].start);
        let (mut arguments, mut rng, mut testing) = (Vec::new(), Rng::with_seed(seed), Testing::default());
        for index in 0..inputs.count {
            inputs.fill(index, &mut arguments);
            rng.fill(&mut buffers.0);
            let mut engine = Concrete::new(Memory::new(program.map()));
            engine.choices.get_mut().are_tracked = true;
            engine.memory.get_mut().initial.extend((mapped[0].start..).zip(buffers.0));
            let imported = import(&engine, &pair.interface, &arguments);
            let exit = Machine::new(&engine, surroundings, code).run(&pair.interface, imported, STEP_LIMIT);
            if engine.was_steered.get() || exit.as_ref().is_err_and(|stop| stop.reason != Reason::Trap) {
                testing.skipped += 1;
                continue;
            }

            let typed = arguments.iter().zip(&pair.interface.params);
            let packed: Vec<_> = typed.map(|(value, param)| packed(value, param.ty.element_bits())).collect();
            let start = buffers.0.as_mut_ptr().expose_provenance() as u64;
            let wrong_end = match (&exit, call(&packed)) {
                (Ok(exit), Ok(results)) => wrong_result(&engine, exit, &results),
                (Err(stop), Err(code)) if stop.trap_code == code => None,
                (Ok(_), Err(_)) => Some("it traps, and the original returns".into()),
                (Err(stop), Ok(_)) => Some(format!("it returns, and {stop}")),
                (Err(stop), Err(code)) => Some(format!("it traps with {code:?}, and {stop}")),
            };
            if let Some(difference) = wrong_end.or_else(|| wrong_byte(&engine, start, &buffers.0)) {
                return Ok(Verdict::Refuted(Box::new(Counterexample {
                    arguments,
                    world: None,
                    choices: Vec::new(),
                    difference,
                })));
            }
            testing.agreed += 1;
        }
        Ok(Verdict::Tested(testing))
    }
}

/// Poison becomes zero.
fn packed(value: &Value, width: u32) -> Int {
    let lanes = value.lanes().iter().map(|lane| lane.clone().unwrap_or_else(|| Int::zero(width)));
    lanes.reduce(|low, high| low.concat(&high)).unwrap_or_else(|| Int::zero(width))
}

fn allows(wanted: &Tracked, found: &Int) -> bool {
    (&wanted.value ^ found).is_subset_of(&wanted.open_bits())
}

fn wrong_result(engine: &Concrete, exit: &Exit, results: &[Int]) -> Option<String> {
    if results.len() != exit.results.len() {
        return Some(format!("there are {} results, and were {}", results.len(), exit.results.len()));
    }
    for (position, ((_, lanes), result)) in exit.results.iter().zip(results).enumerate() {
        for (index, wanted) in (0..).zip(lanes.iter().map(|&lane| engine.export(lane))) {
            let width = wanted.bits.value.width();
            let found = result.extract(index * width, width);
            if !(wanted.is_poison || wanted.poison_is_open || allows(&wanted.bits, &found)) {
                return Some(format!(
                    "lane {index} of result {position} is {found:#x}, and was {:#x}",
                    wanted.bits.value
                ));
            }
        }
    }
    None
}

fn wrong_byte(engine: &Concrete, start: u64, bytes: &[u8]) -> Option<String> {
    let memory = &mut *engine.memory.borrow_mut();
    (start..).zip(bytes).find_map(|(address, &found)| {
        let wanted = memory.read(address, 1, || Tracked { value: Int::zero(8), open: None });
        let is_wrong = !allows(&wanted, &Int::from_u128(8, found.into()));
        is_wrong.then(|| format!("the byte at {address:#x} is {found:#x}, and was {:#x}", wanted.value))
    })
}
