//! The emulator's routines.

#[path = "../../../examples/emulator/src/translate.rs"]
#[expect(unreachable_pub, reason = "it is public in its own crate")]
mod translate;

use super::Workload;
use super::builder::CraneliftBuilder as MachineIRBuilder;
use super::compilers::FrontEnd;
use gmir::Function;
use gmir_example_emulator::*;
use std::time::{Duration, Instant};

pub(super) struct Program {
    before: Guest,
    after: Guest,
    /// Where the blocks that a run reaches start.
    blocks: Vec<u64>,
}

pub(super) fn workloads() -> Vec<(String, Program)> {
    let program = |(routine, bytes)| {
        let mut array = vec![0; bytes];
        fastrand::Rng::with_seed(1).fill(&mut array);
        let before = Guest::calling(routine, &array);
        let (mut after, mut emulator) = (before.clone(), Emulator::new().unwrap());
        interpret(&mut after).unwrap();
        emulator.run(&mut before.clone()).unwrap();
        (format!("{routine:?}"), Program { before, after, blocks: emulator.compiled_blocks().collect() })
    };
    Routine::ALL.into_iter().zip([1 << 16, 1 << 15, 1 << 18, 1 << 15]).map(program).collect()
}

impl FrontEnd for Program {
    const PARAMS: usize = 2;

    fn count(&self) -> usize {
        self.blocks.len()
    }

    fn build_for_gmir(&self, index: usize, function: &mut Function) {
        build_block(function, &self.before, self.blocks[index]);
    }

    fn build_for_cranelift(&self, index: usize, b: &mut MachineIRBuilder<'_>) {
        translate::translate_block(b, &self.before, self.blocks[index]);
    }
}

impl Workload for Program {
    fn run(&self, addresses: &[usize]) -> Duration {
        let (mut guest, mut blocks) = (self.before.clone(), [None; 1024]);
        for (&pc, &address) in self.blocks.iter().zip(addresses) {
            // SAFETY: the front end builds functions of this type.
            blocks[pc as usize / 4] = Some(unsafe { std::mem::transmute::<usize, BlockFn>(address) });
        }
        let start = Instant::now();
        while guest.pc != EXIT {
            let block = blocks[guest.pc as usize / 4].unwrap();
            // SAFETY: as in the emulator.
            guest.pc = unsafe { block(guest.registers.as_mut_ptr(), guest.memory_mut().as_mut_ptr()) };
        }
        let time = start.elapsed();
        assert!(guest == self.after, "the code disagrees with the interpreter");
        time
    }
}
