//! A plain interpreter, which the compiled code must agree with.

use crate::{Aggregate, Error, Field, Number, Predicate, Query, Table};

/// The result of each aggregate of `query`.
pub fn interpret(query: &Query, table: &Table) -> Result<Vec<Option<i128>>, Error> {
    let schema = &table.schema();
    query.check(schema)?;
    let rows = (0..table.rows()).map(|index| Row { table, schema, index });
    let rows: Vec<Row<'_>> = rows.filter(|row| row.predicate(&query.filter) == Some(true)).collect();
    let result = |(aggregate, number): &(Aggregate, Number)| {
        let mut values = rows.iter().filter_map(|row| row.number(number));
        Ok(match aggregate {
            Aggregate::Count => Some(values.count() as i128),
            Aggregate::Min => values.min(),
            Aggregate::Max => values.max(),
            Aggregate::Sum => match values.next() {
                Some(first) => Some(values.try_fold(first, i128::checked_add).ok_or(Error::Overflow)?),
                None => None,
            },
        })
    };
    query.aggregates.iter().map(result).collect()
}

struct Row<'a> {
    table: &'a Table,
    schema: &'a [Field],
    index: usize,
}

impl Row<'_> {
    /// Both of `pair`, at the larger of their scales.
    fn aligned(&self, pair: &[Number; 2]) -> [Option<i128>; 2] {
        let scales =
            pair.each_ref().map(|number| number.ty(self.schema).expect("the query is checked").scale);
        [0, 1].map(|side| {
            Some(self.number(&pair[side])? * 10i128.pow(scales[1 - side].saturating_sub(scales[side])))
        })
    }

    fn both<T>(&self, pair: &[Number; 2], combine: impl FnOnce(i128, i128) -> T) -> Option<T> {
        let [first, second] = self.aligned(pair);
        Some(combine(first?, second?))
    }

    fn number(&self, number: &Number) -> Option<i128> {
        match number {
            Number::Column(column) => self.table.columns()[*column].get(self.index),
            Number::Literal(value, _) => Some(*value),
            Number::Add(pair) => self.both(pair, |first, second| first + second),
            Number::Sub(pair) => self.both(pair, |first, second| first - second),
            Number::Mul(pair) => Some(self.number(&pair[0])? * self.number(&pair[1])?),
            Number::Coalesce(pair) => self.aligned(pair).into_iter().flatten().next(),
            Number::Case(predicate, pair) => {
                self.aligned(pair)[usize::from(self.predicate(predicate) != Some(true))]
            }
        }
    }

    fn predicate(&self, predicate: &Predicate) -> Option<bool> {
        let decided_by = |decisive: bool, pair: &[Predicate; 2]| {
            let [first, second] = pair.each_ref().map(|predicate| self.predicate(predicate));
            if [first, second].contains(&Some(decisive)) { Some(decisive) } else { first.and(second) }
        };
        match predicate {
            Predicate::Less(pair) => self.both(pair, |first, second| first < second),
            Predicate::Equal(pair) => self.both(pair, |first, second| first == second),
            Predicate::IsNull(number) => Some(self.number(number).is_none()),
            Predicate::And(pair) => decided_by(false, pair),
            Predicate::Or(pair) => decided_by(true, pair),
            Predicate::Not(predicate) => self.predicate(predicate).map(|holds| !holds),
        }
    }
}
