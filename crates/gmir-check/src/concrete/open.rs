//! Which bits of a primitive's result can change when open bits of its operands do.
//!
//! Calling a bit open that is not only makes a test weaker. The reverse would blame a right rewrite.

use super::Tracked;
use gmir_ir::Int;
use gmir_ir::domain::Primitive;

impl Tracked {
    pub(crate) fn open_bits(&self) -> Int {
        self.open.clone().unwrap_or_else(|| Int::zero(self.value.width()))
    }

    fn least(&self) -> Int {
        &self.value & !self.open_bits()
    }

    fn greatest(&self) -> Int {
        &self.value | self.open_bits()
    }
}

#[inline(never)]
pub(super) fn bits_of<'a>(primitive: Primitive, width: u32, operand: &dyn Fn(usize) -> &'a Tracked) -> Int {
    use Primitive::*;
    let (x, y) = (operand(0), || operand(1));
    let either = || x.open_bits() | y().open_bits();
    let moved = |second: &Int| {
        let operands = [&x.open_bits(), second];
        primitive.evaluate(width, |position| operands[position]).unwrap_or_else(|| Int::all_ones(width))
    };
    match primitive {
        Not => x.open_bits(),
        Xor => either(),
        And => either() & x.greatest() & y().greatest(),
        Or => either() & !x.least() & !y().least(),
        // A carry that is the same at both extremes is the same between them.
        Add => either() | (x.least() + y().least()) ^ (x.greatest() + y().greatest()),
        Sub => either() | (x.least() - y().greatest()) ^ (x.greatest() - y().least()),
        Mul => {
            let first_change = |open: &Tracked, by: &Tracked| {
                open.open_bits().trailing_zeros() + by.greatest().trailing_zeros()
            };
            Int::all_ones(width).shl(first_change(x, y()).min(first_change(y(), x)))
        }
        Shl | LShr | AShr if y().open.is_none() => moved(&y().value),
        Concat => moved(&y().open_bits()),
        Extract(_) | ZeroExtend | SignExtend | Reverse(_) => moved(&x.value),
        Equal => Int::new(1, (&x.value ^ &y().value).is_subset_of(&either()).into()),
        ULess => {
            let can_be_less = x.least().unsigned_cmp(&y().greatest()).is_lt();
            Int::new(1, (can_be_less && x.greatest().unsigned_cmp(&y().least()).is_ge()).into())
        }
        Select => y().open_bits() | operand(2).open_bits() | (&y().value ^ &operand(2).value),
        _ => Int::all_ones(width),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Primitive::*;

    #[test]
    fn no_choice_changes_a_bit_that_is_not_open() {
        let ints = || (0..8).map(|value| Int::new(3, value));
        let tracked = |value: Int| {
            ints().map(move |open| Tracked { value: value.clone(), open: (!open.is_zero()).then_some(open) })
        };
        let all: Vec<_> = ints().flat_map(tracked).collect();
        let choices = |of: &Tracked| {
            ints().filter(|other| (other ^ &of.value).is_subset_of(&of.open_bits())).collect::<Vec<_>>()
        };
        let narrow = [And, Or, Xor, Add, Sub, Mul, Shl, LShr, AShr].map(|primitive| (primitive, 3));
        for (primitive, width) in
            narrow.into_iter().chain([(Equal, 1), (ULess, 1), (Concat, 6), (SignExtend, 5)])
        {
            for operands in all.iter().flat_map(|x| all.iter().map(move |y| [x, y])) {
                let open = bits_of(primitive, width, &|position| operands[position]);
                let result = primitive.evaluate(width, |position| &operands[position].value).unwrap();
                for x in choices(operands[0]) {
                    for y in choices(operands[1]) {
                        let other = primitive.evaluate(width, |position| [&x, &y][position]).unwrap();
                        assert!((other ^ &result).is_subset_of(&open), "{primitive:?} {operands:?}");
                    }
                }
            }
        }
    }
}
