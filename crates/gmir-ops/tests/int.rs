//! `Int` against a model of unbounded integers, on both sides of the inline limit.

use gmir_ops::Int;
use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn signed(value: &Int) -> BigInt {
    value.to_string().parse().unwrap()
}

fn unsigned(value: &Int) -> BigInt {
    BigInt::parse_bytes(format!("{value:x}").as_bytes(), 16).unwrap()
}

fn pair() -> impl Strategy<Value = (Int, Int)> {
    let byte = prop_oneof![Just(0), Just(0xff), Just(0x80), any::<u8>()];
    let bytes = prop::collection::vec(byte, 0..34);
    let width = prop::sample::select(vec![1, 2, 7, 8, 33, 64, 65, 127, 128, 129, 200, 256]);
    (width, bytes.clone(), bytes)
        .prop_map(|(width, x, y)| (Int::from_le_bytes(width, &x), Int::from_le_bytes(width, &y)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arithmetic_wraps_like_the_model((x, y) in pair(), amount in 0..260u32) {
        let width = x.width();
        let wrap = |value: BigInt| value & ((BigInt::from(1) << width) - 1);
        prop_assert_eq!(wrap(signed(&x)), unsigned(&x));
        prop_assert_eq!(unsigned(&(&x + &y)), wrap(signed(&x) + signed(&y)));
        prop_assert_eq!(unsigned(&(&x - &y)), wrap(signed(&x) - signed(&y)));
        prop_assert_eq!(unsigned(&(&x * &y)), wrap(signed(&x) * signed(&y)));
        prop_assert_eq!(signed(&(&x ^ !&y)), signed(&x) ^ !signed(&y));
        prop_assert_eq!(unsigned(&x.shl(amount)), wrap(signed(&x) << amount));
        prop_assert_eq!(unsigned(&x.lshr(amount)), unsigned(&x) >> amount);
        prop_assert_eq!(signed(&x.ashr(amount)), signed(&x) >> amount);
        prop_assert_eq!(signed(&x.sext_or_trunc(width + amount)), signed(&x));
        prop_assert_eq!(x.concat(&y).extract(width, width), y.clone());
        prop_assert_eq!(x.signed_cmp(&y), signed(&x).cmp(&signed(&y)));
        prop_assert_eq!(x.unsigned_cmp(&y), unsigned(&x).cmp(&unsigned(&y)));
        prop_assert_eq!(x.udiv(&y).map(|q| unsigned(&q)), unsigned(&x).checked_div(&unsigned(&y)));
        prop_assert_eq!(x.sdiv(&y).map(|q| unsigned(&q)), signed(&x).checked_div(&signed(&y)).map(wrap));
        prop_assert_eq!(x.srem(&y).map(|r| signed(&r)), (!y.is_zero()).then(|| signed(&x) % signed(&y)));
    }

    #[test]
    fn counts_and_text_agree_with_the_bits((x, _) in pair()) {
        let width = x.width();
        let bits = || (0..width).map(|index| x.bit(index));
        prop_assert_eq!(x.count_ones() as usize, bits().filter(|&bit| bit).count());
        prop_assert_eq!(x.trailing_zeros() as usize, bits().take_while(|&bit| !bit).count());
        prop_assert_eq!(x.sign_bits() as usize, bits().rev().take_while(|&bit| bit == x.is_negative()).count());
        prop_assert_eq!(Int::parse(width, &x.to_string()), Some(x.clone()));
        prop_assert_eq!(Int::parse(width, &format!("{x:#x}")), Some(x.clone()));
        let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|index| x.byte(index)).collect();
        prop_assert_eq!(Int::from_le_bytes(width, &bytes), x);
    }
}

#[test]
fn a_literal_must_fit_as_signed_or_unsigned() {
    assert_eq!(Int::parse(8, "255"), Some(Int::all_ones(8)));
    assert_eq!(Int::parse(8, "-128"), Some(Int::signed_min(8)));
    for text in ["256", "-129", "", "-", "+1", "1_0", "0x"] {
        assert_eq!(Int::parse(8, text), None, "{text}");
    }
}
