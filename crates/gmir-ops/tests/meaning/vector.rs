//! Vectors and parts of values, against results worked out by hand.

use super::*;

const V4S8: Llt = Llt::vector(4, S8);
const V2S8: Llt = Llt::vector(2, S8);
const V2S16: Llt = Llt::vector(2, S16);
const POISON: i128 = i128::MIN;

#[track_caller]
fn expect(opcode: Opcode, instruction: Instruction, inputs: &[(Llt, &[i128])], want: &[i128]) {
    let int = |ty: Llt, lane| Int::new(ty.element_bits(), lane);
    let lanes: Vec<Vec<_>> =
        inputs.iter().map(|&(ty, lanes)| lanes.iter().map(|&n| int(ty, n)).collect()).collect();
    let inputs: Vec<_> = inputs.iter().zip(&lanes).map(|(&(ty, _), lanes)| (ty, &lanes[..])).collect();
    let want = want.iter().map(|&lane| (lane != POISON).then(|| int(instruction.results[0], lane)));
    assert_eq!(fold_with(opcode, &instruction, &inputs), Some(want.collect()), "{opcode}");
}

fn to(results: &[Llt]) -> Instruction<'_> {
    Instruction::new(results)
}

fn at(results: &[Llt], imm: u32) -> Instruction<'_> {
    with_attribute(results, Attribute::Imm(imm))
}

const BYTES: (Llt, &[i128]) = (V4S8, &[1, 2, 3, 4]);

#[test]
fn poison_is_per_lane_and_one_lane_is_a_splat() {
    expect(G_SHL, to(&[V4S8]), &[(V4S8, &[1]), (V4S8, &[0, 7, 8, 1])], &[1, 128, POISON, 2]);
}

#[test]
fn wide_booleans_follow_the_data_model() {
    let less = Attribute::IntPredicate(IntPredicate::Ult);
    expect(G_ICMP, with_attribute(&[V4S8], less), &[BYTES, (V4S8, &[3])], &[-1, -1, 0, 0]);
    expect(G_ICMP, with_attribute(&[S8], less), &[(S8, &[1]), (S8, &[3])], &[1]);
    expect(G_SELECT, to(&[V4S8]), &[(V4S8, &[-1, 0, 1, -1]), BYTES, (V4S8, &[9])], &[1, 9, POISON, 4]);
    expect(G_SELECT, to(&[V4S8]), &[(S32, &[1]), BYTES, (V4S8, &[9])], &[1, 2, 3, 4]);
}

#[test]
fn a_bitcast_follows_the_byte_order_and_a_merge_does_not() {
    let big =
        |results| Instruction { model: DataModel::default().with_byte_order(ByteOrder::Big), ..to(results) };
    expect(G_BITCAST, to(&[V2S16]), &[BYTES], &[0x0201, 0x0403]);
    expect(G_BITCAST, big(&[V2S16]), &[BYTES], &[0x0102, 0x0304]);
    expect(
        G_BITCAST,
        to(&[Llt::vector(3, S8)]),
        &[(Llt::vector(2, Llt::scalar(12)), &[0x321, 0x654])],
        &[0x21, 0x43, 0x65],
    );
    expect(
        G_MERGE_VALUES,
        big(const { &[Llt::scalar(24)] }),
        &[(S8, &[1]), (S8, &[2]), (S8, &[3])],
        &[0x030201],
    );
    expect(G_UNMERGE_VALUES, big(&[S8, S8]), &[(S16, &[0x0201])], &[1, 2]);
    expect(G_UNMERGE_VALUES, to(&[V2S8, V2S8]), &[BYTES], &[1, 2, 3, 4]);
}

#[test]
fn parts_at_an_offset() {
    expect(G_EXTRACT, at(&[S16], 4), &[BYTES], &[0x3020]);
    expect(G_INSERT, at(&[S32], 4), &[(S32, &[-1]), (S8, &[0x12])], &[0xffff_f12f]);
    expect(G_INSERT, at(&[V4S8], 12), &[BYTES, (S8, &[0xab])], &[1, 0xb2, 0x0a, 4]);
    expect(G_EXTRACT_SUBVECTOR, at(&[V2S8], 2), &[BYTES], &[3, 4]);
    expect(G_INSERT_SUBVECTOR, at(&[V4S8], 0), &[BYTES, (V2S8, &[8, 9])], &[8, 9, 3, 4]);
}

#[test]
fn building_and_picking_lanes() {
    expect(G_BUILD_VECTOR_TRUNC, to(&[V2S8]), &[(S16, &[0x101]), (S16, &[0x202])], &[1, 2]);
    expect(G_SPLAT_VECTOR, to(&[V2S8]), &[(S16, &[0x107])], &[7, 7]);
    expect(G_STEP_VECTOR, with_attribute(&[V4S8], Attribute::Int(&Int::new(8, 3))), &[], &[0, 3, 6, 9]);
    expect(G_CONCAT_VECTORS, to(&[V4S8]), &[(V2S8, &[1, 2]), (V2S8, &[3])], &[1, 2, 3, 3]);
    expect(G_EXTRACT_VECTOR_ELT, to(&[S8]), &[BYTES, (S64, &[2])], &[3]);
    expect(G_EXTRACT_VECTOR_ELT, to(&[S8]), &[BYTES, (S1, &[1])], &[2]);
    expect(G_EXTRACT_VECTOR_ELT, to(&[S8]), &[BYTES, (S64, &[4])], &[POISON]);
    expect(G_INSERT_VECTOR_ELT, to(&[V4S8]), &[BYTES, (S8, &[9]), (S64, &[1])], &[1, 9, 3, 4]);
    expect(G_INSERT_VECTOR_ELT, to(&[V4S8]), &[BYTES, (S8, &[9]), (S64, &[4])], &[POISON; 4]);
    let shuffle = with_attribute(&[V4S8], Attribute::Mask(&[3, -1, 0, 2]));
    expect(G_SHUFFLE_VECTOR, shuffle, &[(V2S8, &[1, 2]), (V2S8, &[3, 4])], &[4, 0, 1, 3]);
    let selected = (Llt::vector(4, S1), &[0, 1, 0, 1][..]);
    expect(G_VECTOR_COMPRESS, to(&[V4S8]), &[BYTES, selected, (V4S8, &[5, 6, 7, 8])], &[2, 4, 7, 8]);
}

#[test]
fn reductions() {
    for (opcode, want) in [
        (G_VECREDUCE_ADD, 20),
        (G_VECREDUCE_MUL, -231),
        (G_VECREDUCE_AND, 3),
        (G_VECREDUCE_OR, -1),
        (G_VECREDUCE_XOR, -16),
        (G_VECREDUCE_SMIN, -1),
        (G_VECREDUCE_SMAX, 11),
        (G_VECREDUCE_UMIN, 3),
        (G_VECREDUCE_UMAX, -1),
    ] {
        expect(opcode, to(&[S8]), &[(V4S8, &[7, -1, 3, 11])], &[want]);
    }
    let bits = |value: f32| i128::from(value.to_bits());
    let lanes = [1e20, 1.0, -1e20, 2.0].map(bits);
    expect(G_VECREDUCE_SEQ_FADD, to(&[S32]), &[(S32, &[bits(5.0)]), (V4S32, &lanes)], &[bits(2.0)]);
    expect(G_VECREDUCE_FMUL, to(&[S32]), &[(V4S32, &[bits(3.0)])], &[bits(81.0)]);
    expect(G_VECREDUCE_FMIN, to(&[S32]), &[(V2S32, &[f32::NAN, 4.0].map(bits))], &[bits(4.0)]);
    expect(G_VECREDUCE_FMAXIMUM, to(&[S32]), &[(V4S32, &lanes)], &[bits(1e20)]);
}
