//! An RV64IM emulator that compiles each block of guest code when it is first reached.
//!
//! The guest's registers live in memory, and [`translate_block`] loads and stores them around every instruction.
//! The combiner removes most of that. Code that writes over itself is not noticed.

mod decode;
mod guest;
mod interpreter;
mod translate;

pub use decode::{Condition, Instruction, Operation, Source, decode};
pub use guest::{EXIT, Guest, MEMORY_BYTES, Routine};
pub use interpreter::interpret;
pub use translate::translate_block;

use gmir::jit::{Callable, Jit};
use gmir::llt::{P0, S64};
use gmir::{Function, MachineIRBuilder, Signature};

gmir::rules! {
    /// What only RISC-V's code is full of.
    pub RiscVRules;

    /// RV64IM has no rotation, so it joins two word shifts, each of which has extended its sign.
    word_rotation: or(sext(shl(x: s32, #a)), zext(lshr(x, #b))) if a + b == 32 && b > 0 => sext(rotl(x, #a));
}

/// A compiled block: it takes the guest's registers and memory, and returns the next `pc`.
pub type BlockFn = unsafe extern "C" fn(*mut u64, *mut u8) -> u64;

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The guest reached something that is no instruction of RV64IM, or calls the system.
    #[error("there is no legal instruction at {0:#x}")]
    IllegalInstruction(u64),
    /// A block could not be compiled.
    #[error(transparent)]
    Jit(#[from] gmir::jit::Error),
}

/// Builds the block at `pc` into `function`, whose memory is reused.
pub fn build_block(function: &mut Function, guest: &Guest, pc: u64) {
    function.reset("block", Signature::new([P0, P0], [S64]));
    translate_block(&mut MachineIRBuilder::at_entry(function), guest, pc);
}

/// Runs one guest program, and keeps the blocks that it has compiled for it.
#[derive(Debug)]
pub struct Emulator {
    jit: Jit,
    function: Function,
    /// For each word of memory.
    blocks: Vec<Option<Callable<BlockFn>>>,
}

impl Emulator {
    /// An emulator that has compiled nothing yet.
    pub fn new() -> Result<Self, Error> {
        let blocks = vec![None; MEMORY_BYTES as usize / 4];
        let jit = Jit::new()?.with_rules(RiscVRules).with_verification(cfg!(debug_assertions));
        Ok(Self { jit, function: Function::default(), blocks })
    }

    /// Runs `guest` until it reaches [`EXIT`].
    #[expect(unsafe_code)]
    pub fn run(&mut self, guest: &mut Guest) -> Result<(), Error> {
        while guest.pc != EXIT {
            let block = self.block(guest)?;
            // SAFETY: a block touches only the 32 registers, and memory at addresses that it has wrapped.
            guest.pc = unsafe { block(guest.registers.as_mut_ptr(), guest.memory_mut().as_mut_ptr()) };
        }
        Ok(())
    }

    fn block(&mut self, guest: &Guest) -> Result<&Callable<BlockFn>, Error> {
        let illegal = || Error::IllegalInstruction(guest.pc);
        let slot = self.blocks.get_mut(guest.pc as usize / 4).filter(|_| guest.pc.is_multiple_of(4));
        match slot.ok_or_else(illegal)? {
            Some(block) => Ok(block),
            empty => {
                guest.fetch(guest.pc).ok_or_else(illegal)?;
                build_block(&mut self.function, guest, guest.pc);
                Ok(empty.insert(self.jit.compile(&mut self.function)?.callable("block")?))
            }
        }
    }

    /// The addresses at which the compiled blocks start.
    pub fn compiled_blocks(&self) -> impl Iterator<Item = u64> {
        (0..).step_by(4).zip(&self.blocks).filter_map(|(pc, block)| block.is_some().then_some(pc))
    }

    /// Frees the compiled blocks, as it must before it runs another program.
    pub fn forget_blocks(&mut self) {
        self.blocks.fill(None);
    }
}
