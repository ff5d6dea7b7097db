//! The compiled code against the interpreter, and what the combiner makes of some blocks.

use fastrand::Rng;
use gmir::Function;
use gmir::jit::Jit;
use gmir_example_emulator::*;

const RET: u32 = 0x0000_8067;

/// Runs `guest` in both ways, and gives its final state.
fn run(emulator: &mut Emulator, mut guest: Guest) -> Guest {
    let mut interpreted = guest.clone();
    emulator.forget_blocks();
    assert_eq!(emulator.run(&mut guest), interpret(&mut interpreted));
    assert_eq!((guest.pc, guest.registers), (interpreted.pc, interpreted.registers));
    assert!(guest.memory() == interpreted.memory(), "the memory differs");
    guest
}

fn call(routine: Routine, array: &[u8]) -> (u64, Vec<u8>) {
    let guest = run(&mut Emulator::new().unwrap(), Guest::calling(routine, array));
    (guest.registers[10], guest.memory()[Guest::ARRAY..][..array.len()].to_vec())
}

#[test]
fn the_checksum_is_the_standard_one() {
    assert_eq!(call(Routine::Crc32, b"123456789").0 as u32, 0xcbf4_3926);
}

#[test]
fn the_sort_sorts() {
    let mut rng = Rng::with_seed(1);
    let mut values: Vec<i32> = (0..500).map(|_| rng.i32(..)).collect();
    let bytes = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let sorted = call(Routine::HeapSort, &bytes(&values)).1;
    values.sort_unstable();
    assert_eq!(sorted, bytes(&values));
}

#[test]
fn the_cipher_gives_its_block_for_a_key_of_zeros() {
    let state = [&b"expand 32-byte k"[..], &[0; 48]].concat();
    assert_eq!(call(Routine::ChaCha20, &state).1[..8], [0x76, 0xb8, 0xe0, 0xad, 0xa0, 0xf1, 0x3d, 0x90]);
}

#[test]
fn the_primes_are_counted() {
    assert_eq!(
        call(Routine::CountPrimes, &(0..1000u16).flat_map(u16::to_le_bytes).collect::<Vec<_>>()).0,
        168
    );
}

/// A legal instruction on `x8` to `x15` that goes on to one of the next two. It stores only through `x3`.
fn random_instruction(rng: &mut Rng) -> u32 {
    loop {
        let registers = [7, 15, 20].iter().fold(0, |word, at| word | rng.u32(8..16) << at);
        let common = rng.u32(..8) << 12 | registers;
        let word = match rng.u8(..8) {
            0..=2 => common | [0, 1, 1, 0x20][rng.usize(..4)] << 25 | [0x33, 0x3b][rng.usize(..2)],
            3 => {
                common & 0xf_ffff
                    | [rng.u32(..), rng.u32(..64), 0x400 | rng.u32(..64)][rng.usize(..3)] << 20
                    | 0x13
            }
            4 => {
                common & 0xf_ffff
                    | [rng.u32(..), rng.u32(..32), 0x400 | rng.u32(..32)][rng.usize(..3)] << 20
                    | 0x1b
            }
            5 => common & !(31 << 15) | 3 << 15 | [0x03, 0x23][rng.usize(..2)],
            6 => rng.u32(..) & !0xfff | common & 0xfff | [0x03, 0x17, 0x37][rng.usize(..3)],
            _ => common & !(31 << 7) | 8 << 7 | 0x63,
        };
        if decode(word, 0).is_some() {
            return word;
        }
    }
}

#[test]
fn random_blocks_agree_with_the_interpreter() {
    let (mut rng, mut emulator) = (Rng::with_seed(2), Emulator::new().unwrap());
    for _ in 0..100 {
        let code: Vec<u32> = (0..24).map(|_| random_instruction(&mut rng)).chain([RET; 2]).collect();
        let mut guest = Guest::new(code);
        guest.registers[3] = Guest::ARRAY as u64;
        guest.registers[8..16].fill_with(|| {
            [0, -1, i64::MIN, i32::MIN.into(), rng.i64(..), rng.i64(..)][rng.usize(..6)] as u64
        });
        assert_eq!(run(&mut emulator, guest).pc, EXIT);
    }
}

#[test]
fn an_illegal_instruction_ends_the_run_after_those_before_it() {
    // li a0, 5; ecall
    let mut guest = Guest::new([0x0050_0513, 0x0000_0073]);
    assert_eq!(Emulator::new().unwrap().run(&mut guest), Err(Error::IllegalInstruction(4)));
    assert_eq!(guest.registers[10], 5);
}

#[test]
fn the_rule_holds() {
    gmir::check::assert_rules_hold(RiscVRules);
}

fn combined(code: &[u32]) -> String {
    let mut function = Function::default();
    build_block(&mut function, &Guest::new(code.iter().copied().chain([RET])), 0);
    let mut jit = Jit::new().unwrap().with_rules(RiscVRules);
    // This also checks that the result means the same.
    gmir::check::snapshot::rewritten(&function.to_string(), |function| jit.pipeline_mut().run(function))
}

#[test]
fn two_word_shifts_become_a_rotation() {
    // slliw a1, a0, 7; srliw a0, a0, 25; or a0, a0, a1; li a1, 0
    insta::assert_snapshot!(combined(&[0x0075_159b, 0x0195_551b, 0x00b5_6533, 0x0000_0593]));
}

#[test]
fn a_division_by_a_known_value_loses_its_checks() {
    // li a1, 10; divu a0, a0, a1
    insta::assert_snapshot!(combined(&[0x00a0_0593, 0x02b5_5533]));
}
