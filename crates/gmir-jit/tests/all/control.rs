//! Branches, frames and the state of the machine, which no single instruction shows.

use super::{backend, call, compile};
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::{P0, S8, S64};
use gmir_ir::{Function, IntPredicate, Location, MemOperand, Signature};

#[test]
fn phis_take_their_values_at_once() {
    let code = compile(
        "bb.0:
           %n:_(s32), %a:_(s64), %b:_(s64) = G_PARAMS
           %one:_(s32) = G_CONSTANT i32 1
           G_BR %bb.1
         bb.1:
           %i:_(s32) = G_PHI %n, %bb.0, %next, %bb.1
           %x:_(s64) = G_PHI %a, %bb.0, %y, %bb.1
           %y:_(s64) = G_PHI %b, %bb.0, %sum, %bb.1
           %sum:_(s64) = G_FADD %x, %y
           %next:_(s32) = G_SUB %i, %one
           %again:_(s1) = G_ICMP intpred(ne), %i, %one
           G_BRCOND %again, %bb.1
           G_BR %bb.2
         bb.2:
           G_RETURN %x, %y",
    );
    let bits = |float: f64| u128::from(float.to_bits());
    assert_eq!(call(&code.unwrap(), &[10, bits(0.0), bits(1.0)]), [bits(34.0), bits(55.0)]);
}

#[test]
fn a_block_may_end_in_several_branches_with_one_target() {
    let mut function = Function::new("f", Signature::new([S8], [S64]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    let (entry, [detour, end, unreachable]) = (b.block(), [(); 3].map(|()| b.append_block()));
    let (is_large, is_five) =
        (b.icmp(IntPredicate::Ugt, b.param(0), 100), b.icmp(IntPredicate::Eq, b.param(0), 5));
    let (index, table) = (b.zext(S64, b.param(0)), b.function_mut().new_jump_table(&[end, detour, end]));
    let address = b.jump_table(P0, table);
    b.brcond(is_large, end);
    b.brcond(is_five, detour);
    b.brjt(address, index, table);
    for block in [detour, unreachable] {
        b.switch_to(block);
        b.br(end);
    }
    b.switch_to(end);
    let result = b.phi(S64);
    [(10, entry), (20, detour), (30, unreachable)]
        .into_iter()
        .for_each(|(n, from)| b.add_incoming(result, n, from));
    b.ret([result]);
    function.verify().unwrap();

    let code = backend().compile(&mut [function], &[]).unwrap();
    assert_eq!([0, 1, 2, 5, 200].map(|index| call(&code, &[index])[0]), [10, 20, 10, 20, 10]);
}

#[test]
fn stack_objects_are_aligned_and_apart() {
    let mut function = Function::new("f", Signature::new([S64], [P0; 4]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    let objects =
        [b.alloca(1, 1), b.alloca(100_000, 4096), b.alloca(8, 64), b.dyn_stackalloc(P0, b.param(0), 256)];
    b.ret(objects);

    let addresses = call(&backend().compile(&mut [function], &[]).unwrap(), &[1000]);
    assert_eq!([addresses[1] % 4096, addresses[2] % 64, addresses[3] % 256], [0; 3]);
    let mut ranges: Vec<_> =
        addresses.iter().zip([1, 100_000, 8, 1000]).map(|(&at, size)| (at, at + size)).collect();
    ranges.sort_unstable();
    assert!(ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{ranges:x?}");
}

#[test]
fn restoring_the_stack_keeps_older_allocations() {
    let mut function = Function::new("f", Signature::new([S64], [S64]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    let older = b.dyn_stackalloc(P0, 8, 8);
    b.store(b.param(0), older, MemOperand::store(S64));
    for _ in 0..3 {
        let saved = b.stacksave(P0);
        let newer = b.dyn_stackalloc(P0, 8, 8);
        b.store(saved, newer, MemOperand::store(P0));
        b.stackrestore(saved);
    }
    let kept = b.load(S64, older, MemOperand::load(S64));
    b.ret([kept]);
    assert_eq!(call(&backend().compile(&mut [function], &[]).unwrap(), &[77]), [77]);
}

#[test]
fn the_rounding_mode_reaches_strict_operations() {
    let code = compile(
        "%x:_(s32), %y:_(s32), %mode:_(s32) = G_PARAMS
         %saved:_(s32) = G_GET_ROUNDING
         G_SET_ROUNDING %mode
         %sum:_(s32) = G_STRICT_FADD %x, %y
         G_SET_ROUNDING %saved
         G_RETURN %sum, %saved",
    );
    let (code, [one, tiny]) = (code.unwrap(), [1f32, 1e-20].map(|float| u128::from(float.to_bits())));
    assert_eq!(call(&code, &[one, tiny, 1]), [one, 1]);
    assert_eq!(call(&code, &[one, tiny, 2]), [one + 1, 1]);
}

#[test]
fn poison_does_not_trap() {
    let code = compile(
        "%x:_(s64), %amount:_(s8) = G_PARAMS
         %signed:_(s32) = G_FPTOSI %x
         %unsigned:_(s64) = G_FPTOUI %x
         %shifted:_(s64) = G_SHL %unsigned, %amount
         G_RETURN %signed, %shifted, %amount",
    );
    let code = code.unwrap();
    for float in [f64::NAN, f64::NEG_INFINITY, 1e300] {
        assert_eq!(call(&code, &[float.to_bits().into(), 200])[2], 200);
    }
}

#[test]
fn offsets_map_back_to_source_locations() {
    let mut function = Function::new("f", Signature::new([P0, S64], [S64]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    // The second is the one that Cranelift would lose.
    for number in [7, 6, 0, u32::MAX - 1] {
        b.set_location(Location::Number(number));
        let address = b.ptr_add(b.param(0), 8 * (number % 16));
        b.store(b.param(1), address, MemOperand::store(S64));
    }
    b.set_location(Location::Unknown);
    b.ret([0]);

    let code = backend().compile(&mut [function], &[]).unwrap();
    let addresses = code.function("f").unwrap().addresses();
    let mut found: Vec<_> = addresses.clone().map(|address| code.location_at(address).unwrap().1).collect();
    found.dedup();
    let numbers = [7, 6, 0, u32::MAX - 1].map(Location::Number);
    assert_eq!(found, [&[Location::Unknown][..], &numbers, &[Location::Unknown]].concat());
    assert!(code.location_at(addresses.end).is_none());
}

#[test]
fn what_has_no_native_form_is_named() {
    let error = |body| compile(body).unwrap_err().to_string();
    assert_eq!(
        error("%x:_(s64) = G_PARAMS\n%y:_(s64) = G_INTRINSIC intrinsic(@llvm.x), %x(s64)\nG_RETURN %y"),
        "in function `f`, the JIT cannot compile `%y:_(s64) = G_INTRINSIC intrinsic(@llvm.x), %x`"
    );
    assert_eq!(
        error("%x:_(p1) = G_PARAMS\nG_RETURN %x"),
        "in function `f`, the JIT cannot compile a signature with a p1"
    );

    let mut function = Function::new("f", Signature::without_results([S64]));
    let b = &mut MachineIRBuilder::at_entry(&mut function);
    b.alloca(u64::MAX, 1 << 40);
    b.ret_void();
    assert_eq!(
        backend().compile(&mut [function], &[]).unwrap_err().to_string(),
        "in function `f`, the JIT cannot compile a frame of over 1073741824 bytes"
    );
}
