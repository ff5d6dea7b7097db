//! The guest machine, and some routines for it to run.

use crate::{Instruction, decode};

/// The size of the guest's memory. Addresses wrap around it.
pub const MEMORY_BYTES: u64 = 1 << 20;

/// The address that a routine returns to, which ends a run.
pub const EXIT: u64 = !3;

/// A function of `guest/routines.c`. Each takes the address of an array, and the number of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// Returns the CRC-32 of some bytes.
    Crc32,
    /// Sorts `i32`s.
    HeapSort,
    /// Replaces each state of 64 bytes with its ChaCha20 block.
    ChaCha20,
    /// Returns the number of primes among some `u16`s.
    CountPrimes,
}

impl Routine {
    /// Every routine.
    pub const ALL: [Self; 4] = [Self::Crc32, Self::HeapSort, Self::ChaCha20, Self::CountPrimes];

    fn element_bytes(self) -> usize {
        [1, 4, 64, 2][self as usize]
    }
}

/// One RV64IM hart and its memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guest {
    /// `x0` to `x31`. The first is always zero.
    pub registers: [u64; 32],
    /// The address of the next instruction.
    pub pc: u64,
    /// Seven spare bytes let an access begin at any address without a check.
    memory: Box<[u8]>,
}

impl Guest {
    /// Where [`calling`](Self::calling) puts the array.
    pub const ARRAY: usize = 0x1_0000;

    /// A machine that is about to run `code`, which lies at address zero and can return to [`EXIT`].
    pub fn new(code: impl IntoIterator<Item = u32>) -> Self {
        let mut guest = Self { registers: [0; 32], pc: 0, memory: vec![0; MEMORY_BYTES as usize + 7].into() };
        guest
            .memory
            .iter_mut()
            .zip(code.into_iter().flat_map(u32::to_le_bytes))
            .for_each(|(to, byte)| *to = byte);
        (guest.registers[1], guest.registers[2]) = (EXIT, MEMORY_BYTES);
        guest
    }

    /// A machine that is about to call `routine` on `array`. The result will be in `x10`.
    pub fn calling(routine: Routine, array: &[u8]) -> Self {
        let words = include_str!("../guest/routines.hex").split_whitespace();
        let mut guest =
            Self::new(words.map(|word| u32::from_str_radix(word, 16).expect("the file is in hex")));
        guest.memory[Self::ARRAY..][..array.len()].copy_from_slice(array);
        guest.registers[10..12]
            .copy_from_slice(&[Self::ARRAY as u64, (array.len() / routine.element_bytes()) as u64]);
        guest.pc = 4 * routine as u64;
        guest
    }

    /// The memory.
    pub fn memory(&self) -> &[u8] {
        &self.memory
    }

    /// The memory, for writing.
    pub fn memory_mut(&mut self) -> &mut [u8] {
        &mut self.memory
    }

    /// The instruction at `pc`, if there is a legal one.
    pub fn fetch(&self, pc: u64) -> Option<Instruction> {
        let bytes = self.memory.get(usize::try_from(pc).ok()?..)?.first_chunk()?;
        decode(u32::from_le_bytes(*bytes), pc).filter(|_| pc.is_multiple_of(4) && pc < MEMORY_BYTES)
    }
}
