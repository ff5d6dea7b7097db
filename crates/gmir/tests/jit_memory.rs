//! Compiling, calling and freeing leaves the process no larger. This is the only test of its process.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "it calls the code that it compiles")]

use gmir::jit::Jit;
use gmir::llt::{P0, S64, S128};
use gmir::{Function, MachineIRBuilder, MemOperand, Signature};

/// Cranelift is some thirty times slower in a debug build.
const ROUNDS: u64 = if cfg!(debug_assertions) { 2_000 } else { 100_000 };

/// The kibibytes that the process has mapped, and those that are resident.
fn kibibytes() -> [u64; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    ["VmSize:", "VmRSS:"]
        .map(|key| status.split_once(key).unwrap().1.split_whitespace().next().unwrap().parse().unwrap())
}

/// No two rounds have the same name or constant. Each makes a libcall and a dynamic allocation.
fn round(jit: &mut Jit, function: &mut Function, number: u64) {
    let name = format!("f{number}");
    function.reset(&name, Signature::new([S128, S128], [S128]));
    let b = &mut MachineIRBuilder::at_entry(function);
    let (cell, sum) = (b.dyn_stackalloc(P0, 16, 16), b.add(b.param(0), number));
    let quotient = b.udiv(sum, b.param(1));
    b.store(quotient, cell, MemOperand::store(S128));
    // A failure must free what it had, too.
    let fails = number.is_multiple_of(10);
    if fails {
        b.call("missing", &Signature::without_results([S64]), [number]);
    }
    b.ret([quotient]);

    let code = jit.compile(function);
    assert_eq!(code.is_err(), fails);
    if let Ok(code) = code {
        let callable = code.callable::<unsafe extern "C" fn(u128, u128) -> u128>(&name).unwrap();
        // SAFETY: the divisor is not zero.
        assert_eq!(unsafe { callable(1 << 100, 7) }, ((1 << 100) + u128::from(number)) / 7);
    }
}

#[test]
fn memory_stays_flat() {
    let (mut jit, mut function) = (Jit::new().unwrap(), Function::default());
    (0..200).for_each(|number| round(&mut jit, &mut function, number));
    let before = kibibytes();
    (200..200 + ROUNDS).for_each(|number| round(&mut jit, &mut function, number));
    let after = kibibytes();
    println!(
        "{ROUNDS} rounds: {} to {} KiB mapped, {} to {} KiB resident",
        before[0], after[0], before[1], after[1]
    );
    assert!(after[0] <= before[0] + 256 && after[1] <= before[1] + 256);
}
