//! Traps come back as errors, and other faults do not.

use super::{alone, backend, compile, function, is_alone};
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::*;
use gmir_ir::{Function, IntPredicate, Location, MemOperand, Signature};
use gmir_jit::{Callable, Reservation, TrapCause, catch_traps};
use std::os::unix::process::ExitStatusExt;

type Unary = unsafe extern "C" fn(u64) -> u64;

const GUARDED: &str = "%x:_(s64) = G_PARAMS; %c:_(s1) = G_TRUNC %x; G_TRAP_IF %c, 70000; G_RETURN %x";

fn unary(body: &str) -> Callable<Unary> {
    compile(body).unwrap().callable("f").unwrap()
}

#[test]
fn a_trap_has_its_code_and_location_and_leaves_memory_as_it_was() {
    let mut f = Function::new("f", Signature::new([P0, S64], [S64]));
    let mut b = MachineIRBuilder::at_entry(&mut f);
    let (memory, divisor) = (b.param(0), b.param(1));
    b.store(divisor, memory, MemOperand::store(S64));
    b.set_location(Location::Number(10));
    let is_large = b.icmp(IntPredicate::Sgt, divisor, 1 << 20);
    b.trap_if(is_large, 1);
    b.set_location(Location::Number(20));
    let lowest = b.constant(S64, i64::MIN);
    let quotient = b.checked_sdiv(lowest, divisor, 2);
    b.set_location(Location::Number(30));
    let address = b.ptr_add(memory, divisor);
    b.load(S8, address, MemOperand::load(S8).trapping(4));
    b.store(quotient, memory, MemOperand::store(S64));
    b.ret([quotient]);
    let f = backend()
        .compile(&mut [f], &[])
        .unwrap()
        .callable::<unsafe extern "C" fn(*mut i64, i64) -> i64>("f")
        .unwrap();

    let mut memory = Reservation::new(2 << 20).unwrap();
    memory.open(1 << 16).unwrap();
    let word = memory.as_ptr().cast::<i64>();
    for (divisor, code, location) in [(i64::MAX, 1, 10), (0, 2, 20), (-1, 3, 20), (1 << 16, 4, 30)] {
        let trap = unsafe { f.try_call((word, divisor)) }.unwrap_err();
        assert_eq!(
            (trap.code(), trap.location, unsafe { *word }),
            (Some(code), Location::Number(location), divisor)
        );
        assert_eq!(trap.to_string(), format!("`f` trapped with code {code} at location {location}"));
    }
    memory.open(1 << 17).unwrap();
    assert_eq!(unsafe { f.try_call((word, 1 << 16)) }, Ok(i64::MIN >> 16));
}

#[test]
fn every_thread_survives_traps_and_a_full_stack() {
    let guarded = unary(GUARDED);
    let endless = unary("%x:_(s64) = G_PARAMS; %r:_(s64) = G_CALL @f (s64) -> (s64), %x; G_RETURN %r");
    let work = || {
        for round in 0..20 {
            assert_eq!(unsafe { endless.try_call((round,)) }.unwrap_err().cause, TrapCause::StackOverflow);
            let expected = if round % 2 == 0 { Ok(round) } else { Err(Some(70_000)) };
            assert_eq!(unsafe { guarded.try_call((round,)) }.map_err(|trap| trap.code()), expected);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
}

#[test]
fn the_stack_overflows_before_the_host_is_entered_and_not_within_it() {
    extern "C" fn hungry(value: u64) -> u64 {
        std::hint::black_box([value; 1000])[999]
    }
    let mut backend = backend();
    backend.symbols_mut().bind_function::<Unary>("hungry", hungry);
    let body = "%x:_(s64) = G_PARAMS; %y:_(s64) = G_CALL @hungry (s64) -> (s64), %x
        %r:_(s64) = G_CALL @f (s64) -> (s64), %y; G_RETURN %r";
    let f = backend.compile(&mut [function("f", body)], &[]).unwrap().callable::<Unary>("f").unwrap();
    assert_eq!(unsafe { f.try_call((1,)) }.unwrap_err().cause, TrapCause::StackOverflow);
}

#[test]
fn a_frame_larger_than_the_stack_overflows_it() {
    let mut f = Function::new("f", Signature::new([S64], [S64]));
    let mut b = MachineIRBuilder::at_entry(&mut f);
    let object = b.alloca(64 << 20, 8);
    b.store(b.param(0), object, MemOperand::store(S64));
    b.ret([b.param(0)]);
    let f = backend().compile(&mut [f], &[]).unwrap().callable::<Unary>("f").unwrap();
    assert_eq!(unsafe { f.try_call((1,)) }.unwrap_err().cause, TrapCause::StackOverflow);
}

#[test]
fn a_trap_ends_the_innermost_catch_and_a_panic_passes_through() {
    let f = unary(GUARDED);
    let nested = unsafe { catch_traps(|| (f.try_call((1,)).is_err(), f(2))) };
    assert_eq!(nested, Ok((true, 2)));
    assert!(unsafe { catch_traps(|| f(f.try_call((1,)).is_err().into())) }.is_err());
    assert!(std::panic::catch_unwind(|| unsafe { catch_traps(|| panic!("it passes")) }).is_err());
}

#[test]
fn a_fault_of_the_host_reaches_the_handler_that_was_there() {
    extern "C" fn earlier(_: i32) {
        unsafe { libc::_exit(42) }
    }
    if !is_alone() {
        return assert_eq!(alone(&[]).output().unwrap().status.code(), Some(42));
    }
    unsafe { libc::signal(libc::SIGSEGV, earlier as *const () as usize) };
    assert!(unsafe { unary(GUARDED).try_call((1,)) }.is_err());
    let closed = Reservation::new(1).unwrap();
    _ = unsafe { catch_traps(|| closed.as_ptr().read_volatile()) };
}

#[test]
fn a_trap_that_nothing_waits_for_ends_the_process() {
    if !is_alone() {
        return assert_eq!(alone(&[]).output().unwrap().status.signal(), Some(libc::SIGILL));
    }
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    let f = unary(GUARDED);
    assert!(unsafe { f.try_call((1,)) }.is_err());
    unsafe { f(1) };
}
