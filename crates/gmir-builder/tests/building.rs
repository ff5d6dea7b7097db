//! What the typed methods build, and what they say when misused.

use gmir_builder::{BuildOptimizer, MachineIRBuilder};
use gmir_ir::llt::*;
use gmir_ir::*;
use insta::assert_snapshot;

/// The body that `build` makes, or else the verifier's complaint.
fn built<const P: usize, const R: usize>(
    params: [Llt; P],
    results: [Llt; R],
    build: impl FnOnce(MachineIRBuilder<'_>, [Reg; P]),
) -> String {
    let mut function = Function::new("f", Signature::new(params, results));
    let params = function.params().try_into().unwrap();
    build(MachineIRBuilder::at_entry(&mut function), params);
    function.verify().map_or_else(|error| error.to_string(), |()| function.to_string())
}

#[test]
fn numbers_take_their_types_from_their_neighbours() {
    assert_snapshot!(built([V2S32, P0, S16], [S8], |mut b, [vector, pointer, half]| {
        let sum = b.flags(Flags::NSW).add(vector, -1);
        let address = b.ptr_add(pointer, 16);
        b.store(sum, address, MemOperand::store(V2S32).aligned(4));
        b.memset(pointer, 0, 100, 0, MemOperand::store(S8));
        b.fmul(half, 1.5);
        b.boolean(S32).uaddo(half, 0xffff);
        b.ret([7]);
    }), @"
    bb.0:
      %0:_(<2 x s32>), %1:_(p0), %2:_(s16) = G_PARAMS
      %3:_(s32) = G_CONSTANT i32 -1
      %4:_(<2 x s32>) = G_BUILD_VECTOR %3(s32), %3(s32)
      %5:_(<2 x s32>) = nsw G_ADD %0, %4
      %6:_(s64) = G_CONSTANT i64 16
      %7:_(p0) = G_PTR_ADD %1, %6(s64)
      G_STORE %5(<2 x s32>), %7(p0) :: (store (<2 x s32>), align 4)
      %8:_(s8) = G_CONSTANT i8 0
      %9:_(s64) = G_CONSTANT i64 100
      G_MEMSET %1(p0), %8(s8), %9(s64), 0 :: (store (s8))
      %10:_(s16) = G_FCONSTANT half 0xH3E00
      %11:_(s16) = G_FMUL %2, %10
      %12:_(s16) = G_CONSTANT i16 -1
      %13:_(s16), %14:_(s32) = G_UADDO %2, %12
      %15:_(s8) = G_CONSTANT i8 7
      G_RETURN %15(s8)
    ");
}

#[test]
fn branches_make_edges_and_phis_take_values_later() {
    assert_snapshot!(built([S32], [S32], |mut b, [limit]| {
        let [entry, body, exit] = [b.block(), b.append_block(), b.append_block()];
        b.br(body);
        b.switch_to(body);
        b.set_location(Location::Number(12));
        let count = b.phi(S32);
        let next = b.call("step", &Signature::new([S32, S32], [S32]), [count, limit])[0];
        let more = b.icmp(IntPredicate::Slt, next, limit);
        b.branch(more, body, exit);
        b.add_incoming(count, 0, entry);
        b.add_incoming(count, next, body);
        b.switch_to(exit);
        b.ret([count]);
    }), @"
    bb.0:
      successors: %bb.1
      %0:_(s32) = G_PARAMS
      %4:_(s32) = G_CONSTANT i32 0, debug-location !12
      G_BR %bb.1

    bb.1:
      successors: %bb.1, %bb.2
      %1:_(s32) = G_PHI %4(s32), %bb.0, %2(s32), %bb.1, debug-location !12
      %2:_(s32) = G_CALL @step (s32, s32) -> (s32), %1(s32), %0(s32), debug-location !12
      %3:_(s1) = G_ICMP intpred(slt), %2(s32), %0, debug-location !12
      G_BRCOND %3(s1), %bb.1, debug-location !12
      G_BR %bb.2, debug-location !12

    bb.2:
      G_RETURN %1(s32), debug-location !12
    ");
}

#[test]
fn the_optimizer_folds_and_shares_only_when_asked() {
    let with = |mut optimizer: BuildOptimizer| {
        built([S8], [S8; 4], |b, [x]| {
            let mut b = optimizer.attach(b);
            let three = b.constant(S8, 3);
            let results = [b.mul(three, 100), b.add(x, 3), b.add(three, x), b.udiv(three, 0)];
            b.ret(results);
        })
    };
    assert_snapshot!(with(BuildOptimizer::default()), @"
    bb.0:
      %0:_(s8) = G_PARAMS
      %1:_(s8) = G_CONSTANT i8 3
      %2:_(s8) = G_CONSTANT i8 100
      %3:_(s8) = G_CONSTANT i8 44
      %4:_(s8) = G_ADD %0, %1
      %5:_(s8) = G_CONSTANT i8 0
      %6:_(s8) = G_UDIV %1, %5
      G_RETURN %3(s8), %4(s8), %4(s8), %6(s8)
    ");
    assert_eq!(with(BuildOptimizer::default().folding(false)).matches("G_MUL").count(), 1);
    assert_eq!(with(BuildOptimizer::default().sharing(false)).matches("G_ADD").count(), 2);
}

#[test]
fn an_instruction_that_promises_more_is_not_shared() {
    let mut optimizer = BuildOptimizer::default();
    let text = built([S8], [S8; 2], |b, [x]| {
        let mut b = optimizer.attach(b);
        let results = [b.flags(Flags::NUW).add(x, x), b.add(x, x)];
        b.ret(results);
    });
    assert_eq!(text.matches("G_ADD").count(), 2);
}

#[test]
fn misuse_names_the_opcode_and_the_types() {
    let misuses: [fn(&mut MachineIRBuilder<'_>, Reg, Reg); 9] = [
        |b, narrow, wide| _ = b.add(narrow, wide),
        |b, _, wide| _ = b.zext(S8, wide),
        |b, narrow, _| _ = b.and(narrow, 256),
        |b, _, _| _ = b.add(1, 2),
        |b, narrow, _| _ = b.add(narrow, b.param(2)),
        |b, narrow, _| _ = b.fadd(narrow, narrow),
        |b, _, wide| _ = b.load(S8, wide, MemOperand::load(S8)),
        |b, _, wide| _ = b.unmerge_values(Llt::scalar(24), wide),
        |b, narrow, _| _ = b.ret([narrow]),
    ];
    let messages =
        misuses.map(|misuse| built([S8, S64], [], |mut b, [narrow, wide]| misuse(&mut b, narrow, wide)));
    let messages =
        messages.each_ref().map(|message| message.split_once(concat!(", at ", file!())).unwrap().0);
    assert_snapshot!(messages.join("\n"), @"
    in function `f`: cannot build G_ADD (s8, s64) -> (s8): s8 and s64 must be the same type
    in function `f`: cannot build G_ZEXT (s64) -> (s8): the result must be wider than the input, with as many lanes
    in function `f`: cannot build G_AND: 256 does not fit in s8
    in function `f`: cannot build G_ADD: the other operands do not give a number its type
    in function `f`: cannot build G_ADD (s8, ?) -> (s8): an input is neither a register nor a parameter of this function
    in function `f`: cannot build G_FADD (s8, s8) -> (s8): expected a float of 16, 32, 64, 80 or 128 bits, or a vector of them, found s8
    in function `f`: cannot build G_LOAD (s64) -> (s8): expected a pointer, found s64
    in function `f`: cannot build G_UNMERGE_VALUES (s64) -> (s24, s24): two or more results must exactly fill the input, and only a vector splits into vectors
    in function `f`: cannot build G_RETURN (s8) -> (): the types must match the signature (s8, s64) -> ()
    ");
}

#[test]
fn flags_go_to_the_next_instruction_however_it_is_built() {
    let text = built([S8, S8], [S8], |mut b, [x, y]| {
        let sum =
            b.flags(Flags::NSW).build(gmir_builder::Request::new(gmir_ir::opcodes::G_ADD, &[S8], &[x, y]));
        let product = b.mul(sum[0], y);
        b.ret([product]);
    });
    assert!(text.contains("= nsw G_ADD") && text.contains("= G_MUL"), "{text}");
}
