//! Columns of decimals.

/// SQL's `DECIMAL(digits, scale)`. A value is held as an integer: itself times ten to the `scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    /// How many digits it may have in all.
    pub digits: u32,
    /// How many of them follow the point.
    pub scale: u32,
}

impl Decimal {
    /// The most digits that 128 bits hold.
    pub const MAX_DIGITS: u32 = 38;

    /// Whether 64 bits hold it.
    pub fn is_short(self) -> bool {
        self.digits <= 18
    }
}

/// One column, laid out as in Apache Arrow.
#[derive(Clone, Debug)]
pub struct Column {
    ty: Decimal,
    /// One word for each short value, and two for each other, the lower first.
    words: Vec<i64>,
    /// A set bit for each row that is not null. A column without nulls has none.
    validity: Option<Vec<u8>>,
}

impl Column {
    /// A column of `values`, which must fit `ty`.
    pub fn new(ty: Decimal, values: &[Option<i128>]) -> Self {
        let limit = 10u128.pow(ty.digits.min(Decimal::MAX_DIGITS));
        assert!(
            values.iter().flatten().all(|value| value.unsigned_abs() < limit),
            "a value does not fit {ty:?}"
        );
        let words = |value: i128| {
            [value as i64, (value >> 64) as i64].into_iter().take(if ty.is_short() { 1 } else { 2 })
        };
        let byte =
            |rows: &[Option<i128>]| rows.iter().rfold(0, |bits, row| bits << 1 | u8::from(row.is_some()));
        Self {
            ty,
            words: values.iter().flat_map(|value| words(value.unwrap_or(0))).collect(),
            validity: values.contains(&None).then(|| values.chunks(8).map(byte).collect()),
        }
    }

    fn rows(&self) -> usize {
        self.words.len() / if self.ty.is_short() { 1 } else { 2 }
    }

    /// The value in `row`, unless it is null.
    pub fn get(&self, row: usize) -> Option<i128> {
        let is_valid = self.validity.as_ref().is_none_or(|bits| bits[row / 8] >> (row % 8) & 1 == 1);
        is_valid.then(|| match self.ty.is_short() {
            true => self.words[row].into(),
            false => i128::from(self.words[2 * row + 1]) << 64 | i128::from(self.words[2 * row] as u64),
        })
    }
}

/// What compiled code assumes of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its type.
    pub ty: Decimal,
    /// Whether it has a bitmap of the rows that are not null.
    pub is_nullable: bool,
}

/// Columns of one length.
#[derive(Clone, Debug)]
pub struct Table(Vec<Column>);

impl Table {
    /// A table of `columns`, which must be equally long.
    pub fn new(columns: Vec<Column>) -> Self {
        assert!(
            columns.windows(2).all(|pair| pair[0].rows() == pair[1].rows()),
            "the columns differ in length"
        );
        Self(columns)
    }

    /// The columns.
    pub fn columns(&self) -> &[Column] {
        &self.0
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.first().map_or(0, Column::rows)
    }

    /// The field of each column.
    pub fn schema(&self) -> Vec<Field> {
        self.0.iter().map(|column| Field { ty: column.ty, is_nullable: column.validity.is_some() }).collect()
    }

    /// For each column, the address of its values and that of its bitmap.
    pub fn addresses(&self) -> Vec<*const u8> {
        let bitmap =
            |column: &Column| column.validity.as_ref().map_or(std::ptr::null(), |bits| bits.as_ptr());
        self.0.iter().flat_map(|column| [column.words.as_ptr().cast(), bitmap(column)]).collect()
    }
}
