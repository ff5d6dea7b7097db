//! A piece of a file that knows where it came from.

use crate::Error;
use std::fmt::Display;
use std::ops::Range;

/// The bytes `start..end` of a file. Both ends lie between characters.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub(crate) source: &'a str,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl<'a> Span<'a> {
    pub(crate) fn new(source: &'a str, range: Range<usize>) -> Self {
        Self { source, start: range.start, end: range.end }
    }

    #[inline]
    pub(crate) fn text(self) -> &'a str {
        &self.source[self.range()]
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.source.as_bytes()[self.range()]
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// All but the first `count` bytes.
    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self { start: self.start + count, ..self }
    }

    /// The first `count` bytes.
    #[inline]
    pub(crate) fn take(self, count: usize) -> Self {
        Self { end: self.start + count, ..self }
    }

    /// The number of spaces and tabs at the start.
    #[inline]
    pub(crate) fn indent(self) -> usize {
        self.bytes().iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()
    }

    pub(crate) fn trim(self) -> Self {
        let rest = self.skip(self.text().len() - self.text().trim_ascii_start().len());
        rest.take(rest.text().trim_ascii_end().len())
    }

    /// Each line, with its newline.
    #[inline]
    pub(crate) fn lines(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let length = memchr::memchr(b'\n', self.bytes()).map_or(self.end - self.start, |index| index + 1);
            let line = self.take(length);
            self = self.skip(length);
            (length > 0).then_some(line)
        })
    }

    #[cold]
    pub(crate) fn error(self, message: impl Display) -> Error {
        Error::new(self.source, self.range(), message)
    }
}
