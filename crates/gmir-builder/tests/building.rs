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
    }), @"");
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
    }), @"");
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
    assert_snapshot!(with(BuildOptimizer::default()), @"");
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
    assert_snapshot!(messages.join("\n"), @"");
}
