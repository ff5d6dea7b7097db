//! Queries, and the types of their numbers.

use crate::{Decimal, Error, Field};
use std::ops::{Add, BitAnd, BitOr, Mul, Not, Sub};

/// An expression that gives a decimal or null. `+`, `-` and `*` build the larger ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    /// The column with this index.
    Column(usize),
    /// An integer, of whose digits so many follow the point.
    Literal(i128, u32),
    /// A sum.
    Add(Box<[Number; 2]>),
    /// A difference.
    Sub(Box<[Number; 2]>),
    /// A product.
    Mul(Box<[Number; 2]>),
    /// The first, or the second if that is null.
    Coalesce(Box<[Number; 2]>),
    /// The first if the predicate is true, and else the second.
    Case(Box<Predicate>, Box<[Number; 2]>),
}

/// An expression that is true, false or unknown. `&`, `|` and `!` build the larger ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// Whether the first is less than the second.
    Less([Number; 2]),
    /// Whether they are equal.
    Equal([Number; 2]),
    /// Whether it is null, which is never unknown.
    IsNull(Number),
    /// False if either is, and else unknown if either is.
    And(Box<[Predicate; 2]>),
    /// True if either is, and else unknown if either is.
    Or(Box<[Predicate; 2]>),
    /// The opposite. That of unknown is unknown.
    Not(Box<Predicate>),
}

/// What is computed from the values that are not null. All but the count are null if there are none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have SQL's names")]
pub enum Aggregate {
    Count,
    Sum,
    Min,
    Max,
}

/// An aggregate of the rows so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// The sum, the least or the greatest.
    pub value: i128,
    /// How many values there have been.
    pub count: u64,
}

impl Aggregate {
    /// Its state before the first row.
    pub fn start(self) -> State {
        let value = match self {
            Self::Count | Self::Sum => 0,
            Self::Min => i128::MAX,
            Self::Max => i128::MIN,
        };
        State { value, count: 0 }
    }

    /// Its result, given its state after the last row.
    pub fn result(self, State { value, count }: State) -> Option<i128> {
        if self == Self::Count { Some(count.into()) } else { (count > 0).then_some(value) }
    }
}

/// `SELECT aggregates FROM table WHERE filter`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// The results. Each has the scale of its number.
    pub aggregates: Vec<(Aggregate, Number)>,
    /// Only the rows for which this is true count.
    pub filter: Predicate,
}

impl Number {
    /// Its type, which has room for every value that it can take.
    pub fn ty(&self, schema: &[Field]) -> Result<Decimal, Error> {
        let ty = match self {
            Self::Column(index) => schema.get(*index).ok_or(Error::NoSuchColumn(*index))?.ty,
            &Self::Literal(value, scale) => {
                Decimal { digits: value.unsigned_abs().max(1).ilog10() + 1, scale }
            }
            Self::Add(pair) | Self::Sub(pair) => {
                let common = common_type(pair, schema)?;
                Decimal { digits: common.digits + 1, ..common }
            }
            Self::Mul(pair) => {
                let (first, second) = (pair[0].ty(schema)?, pair[1].ty(schema)?);
                Decimal { digits: first.digits + second.digits, scale: first.scale + second.scale }
            }
            Self::Coalesce(pair) => common_type(pair, schema)?,
            Self::Case(predicate, pair) => predicate.check(schema).and(common_type(pair, schema))?,
        };
        fitting(ty)
    }

    /// `self < other`
    pub fn less(self, other: Self) -> Predicate {
        Predicate::Less([self, other])
    }

    /// `self = other`
    pub fn equal(self, other: Self) -> Predicate {
        Predicate::Equal([self, other])
    }

    /// `self BETWEEN low AND high`
    pub fn between(self, low: Self, high: Self) -> Predicate {
        !self.clone().less(low) & !high.less(self)
    }
}

fn fitting(ty: Decimal) -> Result<Decimal, Error> {
    if ty.digits.max(ty.scale) <= Decimal::MAX_DIGITS { Ok(ty) } else { Err(Error::TooManyDigits) }
}

/// The smallest type that holds both of `pair`.
fn common_type(pair: &[Number; 2], schema: &[Field]) -> Result<Decimal, Error> {
    let (first, second) = (pair[0].ty(schema)?, pair[1].ty(schema)?);
    let scale = first.scale.max(second.scale);
    fitting(Decimal {
        digits: (first.digits + scale - first.scale).max(second.digits + scale - second.scale),
        scale,
    })
}

impl Predicate {
    fn check(&self, schema: &[Field]) -> Result<(), Error> {
        match self {
            Self::Less(pair) | Self::Equal(pair) => common_type(pair, schema).map(drop),
            Self::IsNull(number) => number.ty(schema).map(drop),
            Self::And(pair) | Self::Or(pair) => pair.iter().try_for_each(|predicate| predicate.check(schema)),
            Self::Not(predicate) => predicate.check(schema),
        }
    }
}

impl Query {
    /// Makes sure that the columns exist, and that nothing but a [`Sum`](Aggregate::Sum) can overflow.
    pub fn check(&self, schema: &[Field]) -> Result<(), Error> {
        self.filter.check(schema)?;
        self.aggregates.iter().try_for_each(|(_, number)| number.ty(schema).map(drop))
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident for $ty:ident => $variant:ident,)*) => {$(
        impl $operator for $ty {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::$variant(Box::new([self, other]))
            }
        }
    )*};
}

operators! {
    Add::add for Number => Add,
    Sub::sub for Number => Sub,
    Mul::mul for Number => Mul,
    BitAnd::bitand for Predicate => And,
    BitOr::bitor for Predicate => Or,
}

impl Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}
