//! Types, signatures and constants.

use super::cursor::{Cursor, is_word_byte};
use crate::error::Result;
use gmir_ir::{AbiParam, Int, Llt, Signature};
use gmir_llvm::Module;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use smallvec::SmallVec;

/// What a type's text leaves unsaid: the width of pointers.
#[derive(Clone, Copy)]
pub(crate) struct Types<'a> {
    pub(crate) module: &'a Module,
    /// The width in address space 0, and in any other that the module does not name.
    pub(crate) pointer_bits: u32,
}

impl Types<'_> {
    /// Reads `s32`, `p0` or `<4 x s32>`.
    #[inline]
    pub(crate) fn read(self, cursor: &mut Cursor<'_>) -> Result<Llt> {
        if cursor.peek() == b'<' { self.vector(cursor) } else { self.element(cursor) }
    }

    /// Reads `(s32, float s64) -> (p0)`.
    pub(crate) fn signature(self, cursor: &mut Cursor<'_>) -> Result<Signature> {
        let is_for_tail_calls = cursor.eat_keyword("tailcc");
        let params = self.params(cursor)?;
        cursor.expect("->")?;
        Ok(Signature::new(params, self.params(cursor)?).for_tail_calls(is_for_tail_calls))
    }

    fn params(self, cursor: &mut Cursor<'_>) -> Result<SmallVec<[AbiParam; 8]>> {
        let mut params = SmallVec::new();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            if !params.is_empty() {
                cursor.expect(",")?;
            }
            let class = cursor.eat_any(&gmir_ir::ABI_KEYWORDS).unwrap_or_default();
            params.push(AbiParam::new(self.read(cursor)?, class));
        }
        Ok(params)
    }

    #[inline]
    fn element(self, cursor: &mut Cursor<'_>) -> Result<Llt> {
        let start = cursor.position();
        let &[kind @ (b's' | b'p'), b'0'..=b'9', ..] = cursor.rest() else {
            return Err(cursor.expected("a type, such as `s32`, `p0` or `<4 x s32>`"));
        };
        cursor.advance(1);
        let ty = match (kind, cursor.number()?) {
            (b's', bits) => Llt::scalar(bits),
            (_, 0) => Llt::pointer(0, self.pointer_bits),
            (_, space) => Llt::pointer(space, self.module.pointer_bits(space).unwrap_or(self.pointer_bits)),
        };
        if ty.is_valid() {
            return Ok(ty);
        }
        Err(cursor.since(start).error(match kind {
            b's' => format!("a scalar has 1 to {} bits", Llt::MAX_SCALAR_BITS),
            _ => format!("a pointer has 1 to 255 bits and an address space up to {}", Llt::MAX_ADDRESS_SPACE),
        }))
    }

    fn vector(self, cursor: &mut Cursor<'_>) -> Result<Llt> {
        let start = cursor.position();
        cursor.expect("<")?;
        if cursor.at("vscale") {
            return Err(cursor.token().error("scalable vectors are not supported"));
        }
        let lanes = cursor.number()?;
        cursor.expect("x")?;
        let ty = Llt::vector(lanes, self.element(cursor)?);
        cursor.expect(">")?;
        if !ty.is_valid() {
            return Err(cursor
                .since(start)
                .error(format_args!("a vector has 1 to {} lanes", Llt::MAX_LANES)));
        }
        Ok(ty)
    }
}

/// Reads `i32 -7` or `i1 true`.
pub(crate) fn integer(cursor: &mut Cursor<'_>) -> Result<Int> {
    let start = cursor.position();
    if !matches!(cursor.rest(), [b'i', b'0'..=b'9', ..]) {
        return Err(cursor.expected("a typed integer, such as `i32 1`"));
    }
    cursor.advance(1);
    let width = cursor.number()?;
    if !Llt::scalar(width).is_valid() {
        return Err(cursor
            .since(start)
            .error(format_args!("an integer has 1 to {} bits", Llt::MAX_SCALAR_BITS)));
    }
    let at_digits = *cursor;
    let digits = match cursor.word().text() {
        "true" if width == 1 => "1",
        "false" if width == 1 => "0",
        digits => digits,
    };
    Int::parse(width, digits)
        .ok_or_else(|| at_digits.expected(format_args!("a number that fits in {width} bits")))
}

/// Reads `double 1.5`, `float 0x3FF8000000000000` or `half 0xH3E00`, and gives the value's bits.
pub(crate) fn float(cursor: &mut Cursor<'_>) -> Result<Int> {
    type FromDouble = fn(u64) -> Option<u128>;
    let start = *cursor;
    let (width, raw_prefix, from_double): (u32, _, FromDouble) = match cursor.word().text() {
        "half" => (16, Some("0xH"), narrow::<Half>),
        "bfloat" => (16, Some("0xR"), narrow::<BFloat>),
        "float" => (32, None, narrow::<Single>),
        "double" => (64, None, |bits| Some(bits.into())),
        "x86_fp80" => (80, Some("0xK"), |_| None),
        "fp128" => (128, Some("0xL"), |_| None),
        _ => return Err(start.expected("`half`, `bfloat`, `float`, `double`, `x86_fp80` or `fp128`")),
    };
    let literal = cursor.take_while(|byte| is_word_byte(byte) || byte == b'+');
    let text = literal.text();
    let bits = match raw_prefix.and_then(|prefix| text.strip_prefix(prefix)) {
        Some(digits) => u128::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() == width as usize / 4 || width == 16 && digits.len() < 4)
            // An fp128 is written with its low half first.
            .map(|bits| if width == 128 { bits.rotate_left(64) } else { bits }),
        None => match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok().map(f64::to_bits),
        }
        .and_then(from_double),
    };
    let bits = bits.ok_or_else(|| {
        let error =
            literal.error(format_args!("expected a value that `{}` holds exactly", start.token().text()));
        error.with_help(match raw_prefix {
            Some(prefix) => format!("write its bits as `{prefix}` and {} hex digits", width / 4),
            None => "write it in decimal, or as `0x` and the bits of the equal double".to_owned(),
        })
    })?;
    Ok(Int::from_u128(width, bits))
}

/// The bits of the `F` that equals a double, if there is one.
fn narrow<F: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let (double, mut is_inexact) = (Double::from_bits(bits.into()), false);
    let narrowed = FloatConvert::<F>::convert(double, &mut is_inexact).value.to_bits();
    // Converting quietens a signalling NaN, but a literal stands for its bits.
    let quiet_bit = u128::from(double.is_signaling()) << (F::PRECISION - 2);
    (!is_inexact).then_some(narrowed & !quiet_bit)
}
