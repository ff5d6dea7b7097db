//! The compiled code against the interpreter, and what the combiner makes of some queries.

use fastrand::Rng;
use gmir::Function;
use gmir::jit::Jit;
use gmir_example_query::Aggregate::{Count, Max, Min, Sum};
use gmir_example_query::Number::Literal;
use gmir_example_query::*;

const X: Number = Number::Column(0);
const Y: Number = Number::Column(1);

/// Runs `query` in both ways.
fn run(engine: &mut Engine, query: &Query, table: &Table) -> Result<Vec<Option<i128>>, Error> {
    let results = engine.compile(query, &table.schema()).and_then(|compiled| compiled.run(table));
    assert_eq!(results, interpret(query, table), "{query:?}");
    results
}

fn column(digits: u32, scale: u32, values: &[Option<i128>]) -> Column {
    Column::new(Decimal { digits, scale }, values)
}

#[test]
fn the_report_agrees_with_the_interpreter() {
    let (mut engine, table) = (Engine::new().unwrap(), orders::table(2000, 1));
    for (name, query) in orders::queries() {
        assert!(!run(&mut engine, &query, &table).unwrap().contains(&None), "{name} chose no row");
    }
}

#[test]
fn logic_has_three_values() {
    let truths = [Some(0), Some(1), None];
    let (xs, ys): (Vec<_>, Vec<_>) = truths.iter().flat_map(|&x| truths.map(|y| (x, y))).unzip();
    let (mut engine, table) =
        (Engine::new().unwrap(), Table::new(vec![column(1, 0, &xs), column(1, 0, &ys)]));
    let mut count =
        |filter| run(&mut engine, &Query { aggregates: vec![(Count, Literal(1, 0))], filter }, &table);
    let [x, y] = [X, Y].map(|column| move || column.clone().equal(Literal(1, 0)));
    let counts = [x() & y(), !(x() & y()), x() | y(), !(x() | y()), x() | !x()]
        .map(|filter| count(filter).unwrap()[0]);
    assert_eq!(counts, [1, 5, 5, 1, 6].map(Some));
}

#[test]
fn decimals_are_exact_beyond_64_bits() {
    let price = 999_999_999_999_999_999;
    let table =
        Table::new(vec![column(18, 2, &[Some(price); 3]), column(3, 1, &[Some(999), None, Some(-1)])]);
    let query =
        Query { aggregates: vec![(Sum, X * Y), (Min, X + Y), (Max, X * X)], filter: Literal(0, 0).less(X) };
    assert_eq!(
        run(&mut Engine::new().unwrap(), &query, &table),
        Ok([998 * price, price - 10, price * price].map(Some).into())
    );
}

#[test]
fn what_cannot_be_computed_is_an_error() {
    let (mut engine, table) =
        (Engine::new().unwrap(), Table::new(vec![column(38, 0, &[Some(9 * 10i128.pow(37)); 2])]));
    let sum_of = |number| Query { aggregates: vec![(Sum, number)], filter: X.equal(X) };
    assert_eq!(run(&mut engine, &sum_of(X), &table), Err(Error::Overflow));
    assert_eq!(run(&mut engine, &sum_of(X + X), &table), Err(Error::TooManyDigits));
    assert_eq!(run(&mut engine, &sum_of(Y), &table), Err(Error::NoSuchColumn(1)));
    let compiled = engine.compile(&sum_of(X), &table.schema()).unwrap();
    assert_eq!(compiled.run(&orders::table(1, 1)), Err(Error::OtherSchema));
}

fn random_number(rng: &mut Rng, depth: u32) -> Number {
    let (kind, mut part) = (rng.u8(..if depth == 0 { 3 } else { 8 }), rng.fork());
    let mut pair = || Box::new([(); 2].map(|()| random_number(&mut part, depth - 1)));
    match kind {
        0 | 1 => Number::Column(rng.usize(..7)),
        2 => Literal(rng.i128(-3..12), rng.u32(..3)),
        3 => Number::Add(pair()),
        4 => Number::Sub(pair()),
        5 => Number::Mul(pair()),
        6 => Number::Coalesce(pair()),
        _ => Number::Case(Box::new(random_predicate(rng, depth - 1)), pair()),
    }
}

fn random_predicate(rng: &mut Rng, depth: u32) -> Predicate {
    match rng.u8(..if depth == 0 { 4 } else { 12 }) {
        0 | 1 => random_number(rng, depth).less(random_number(rng, depth)),
        2 => random_number(rng, depth).equal(random_number(rng, 0)),
        3 => Predicate::IsNull(random_number(rng, depth)),
        4..=6 => random_predicate(rng, depth - 1) & random_predicate(rng, depth - 1),
        7..=9 => random_predicate(rng, depth - 1) | random_predicate(rng, depth - 1),
        _ => !random_predicate(rng, depth - 1),
    }
}

#[test]
fn random_queries_agree_with_the_interpreter() {
    let (mut rng, mut engine, table) = (Rng::with_seed(3), Engine::new().unwrap(), orders::table(100, 2));
    let ran = (0..100).filter(|_| {
        let aggregates =
            [Count, Sum, Min, Max].map(|aggregate| (aggregate, random_number(&mut rng, 1))).into();
        run(&mut engine, &Query { aggregates, filter: random_predicate(&mut rng, 2) }, &table).is_ok()
    });
    assert!(ran.count() > 70);
}

#[test]
fn the_rule_holds() {
    gmir::check::assert_rules_hold(SqlRules);
}

fn combined(is_nullable: bool) -> String {
    let query =
        Query { aggregates: vec![(Sum, X * Y)], filter: X.less(Literal(24, 0)) & Literal(5, 2).less(Y) };
    let mut function = Function::default();
    build_query(&mut function, &query, &[Field { ty: Decimal { digits: 9, scale: 2 }, is_nullable }; 2]);
    let mut jit = Jit::new().unwrap().with_rules(SqlRules);
    // This also checks that the result means the same.
    gmir::check::snapshot::rewritten(&function.to_string(), |function| jit.pipeline_mut().run(function))
}

#[test]
fn columns_without_nulls_need_no_flags() {
    insta::assert_snapshot!(combined(false));
}

#[test]
fn a_conjunction_is_only_asked_whether_it_is_true() {
    insta::assert_snapshot!(combined(true));
}
