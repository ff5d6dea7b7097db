//! A table of random order lines, and the queries that a report might ask of it.

use crate::Aggregate::{Count, Max, Min, Sum};
use crate::Number::{self, Literal};
use crate::{Column, Decimal, Predicate, Query, Table};

const QUANTITY: Number = Number::Column(0);
const PRICE: Number = Number::Column(1);
const DISCOUNT: Number = Number::Column(2);
const TAX: Number = Number::Column(3);
const DAY_SHIPPED: Number = Number::Column(4);
const DAY_RECEIVED: Number = Number::Column(5);
const BALANCE: Number = Number::Column(6);

/// The table.
pub fn table(rows: usize, seed: u64) -> Table {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut column = |digits, scale, range: std::ops::Range<i128>, percent_null| {
        let values: Vec<_> =
            (0..rows).map(|_| (rng.u8(..100) >= percent_null).then(|| rng.i128(range.clone()))).collect();
        Column::new(Decimal { digits, scale }, &values)
    };
    Table::new(vec![
        column(4, 0, 1..51, 0),
        column(15, 2, 100..10i128.pow(13), 0),
        column(3, 2, 0..11, 10),
        column(3, 2, 0..9, 0),
        column(4, 0, 0..2500, 2),
        column(4, 0, 0..2500, 20),
        column(30, 4, -(10i128.pow(28))..10i128.pow(28), 5),
    ])
}

/// The queries, each with a name.
pub fn queries() -> Vec<(&'static str, Query)> {
    let whole = |value| Literal(value, 0);
    let or_zero = |number| Number::Coalesce(Box::new([number, whole(0)]));
    let when = |predicate, number| Number::Case(Box::new(predicate), Box::new([number, whole(0)]));
    let net = || PRICE * (whole(1) - or_zero(DISCOUNT));
    let is_late = || (DAY_SHIPPED + whole(30)).less(DAY_RECEIVED) | Predicate::IsNull(DAY_RECEIVED);

    let lost_revenue = Query {
        aggregates: vec![(Sum, PRICE * DISCOUNT)],
        filter: DAY_SHIPPED.between(whole(730), whole(1094))
            & DISCOUNT.between(Literal(5, 2), Literal(7, 2))
            & QUANTITY.less(whole(24)),
    };
    let pricing_summary = Query {
        aggregates: vec![
            (Sum, QUANTITY),
            (Sum, PRICE),
            (Sum, net()),
            (Sum, net() * (whole(1) + TAX)),
            (Count, DISCOUNT),
        ],
        filter: DAY_SHIPPED.less(whole(2400)),
    };
    let late_accounts = Query {
        aggregates: vec![
            (Min, BALANCE),
            (Max, BALANCE - net()),
            (Sum, when(is_late(), net())),
            (Count, whole(1)),
        ],
        filter: (is_late() | !BALANCE.less(whole(0))) & !TAX.equal(whole(0)),
    };
    vec![
        ("lost revenue", lost_revenue),
        ("pricing summary", pricing_summary),
        ("late accounts", late_accounts),
    ]
}
