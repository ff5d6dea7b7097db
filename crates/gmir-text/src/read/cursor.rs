//! The lexer: a position in a function's body, and the tokens that can be taken there.

use crate::error::{Error, Result};
use crate::span::Span;

/// Which bytes may be part of a name or a number.
const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$');
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[usize::from(byte)]
}

/// A position in a body. It rests at the start of a token, and only [`next_line`](Self::next_line) moves it
/// past a newline. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// The file, up to the end of the text being read.
    source: &'a str,
    position: usize,
    /// Where the last token ended.
    token_end: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: Span<'a>) -> Self {
        let mut cursor =
            Self { source: &text.source[..text.end], position: text.start, token_end: text.start };
        cursor.skip_space();
        cursor
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.position..]
    }

    /// The next byte. The end of the text counts as a newline.
    #[inline]
    pub(crate) fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    #[inline]
    fn byte_at(&self, position: usize) -> u8 {
        self.source.as_bytes().get(position).copied().unwrap_or(b'\n')
    }

    /// Ends a token of `length` bytes.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) {
        self.position += length;
        self.token_end = self.position;
        self.skip_space();
    }

    #[inline]
    fn skip_space(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.position += 1;
        }
        if self.peek() == b'/' {
            self.skip_inline_comments();
        }
    }

    #[cold]
    fn skip_inline_comments(&mut self) {
        while let [b'/', b'*', comment @ ..] = self.rest() {
            let end = comment.windows(2).position(|pair| pair == b"*/" || pair[0] == b'\n');
            let Some(length) = end.filter(|&end| comment[end] != b'\n') else { return };
            self.position += "/**/".len() + length;
            self.position += Span::new(self.source, self.position..self.source.len()).indent();
        }
    }

    /// The tokens taken since the cursor was at `start`.
    #[inline]
    pub(crate) fn since(&self, start: usize) -> Span<'a> {
        Span::new(self.source, start..self.token_end.max(start))
    }

    #[inline]
    pub(crate) fn at_end_of_line(&self) -> bool {
        matches!(self.peek(), b'\n' | b';' | b'#')
    }

    /// Requires the end of a line.
    #[inline]
    pub(crate) fn end_line(&self) -> Result<()> {
        if self.at_end_of_line() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Moves to the next token past blank lines and comments, and tells whether there is one.
    #[inline]
    pub(crate) fn next_line(&mut self) -> bool {
        while self.at_end_of_line() {
            let newline = if self.rest().first() == Some(&b'\n') {
                Some(0)
            } else {
                memchr::memchr(b'\n', self.rest())
            };
            let Some(newline) = newline else { return false };
            self.position += newline + 1;
            self.skip_space();
        }
        true
    }

    #[inline]
    pub(crate) fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    /// Takes `text` if it comes next, even as the start of a word.
    #[inline]
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance(text.len());
        }
        found
    }

    /// Takes `keyword` if it is the next word.
    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at(keyword) && !is_word_byte(self.byte_at(self.position + keyword.len())) && self.eat(keyword)
    }

    /// Takes the next word if it is one of `keywords`, and gives what it stands for.
    #[inline]
    pub(crate) fn eat_any<T: Copy>(&mut self, keywords: &[(T, &str)]) -> Option<T> {
        let first = self.peek();
        let mut candidates =
            keywords.iter().filter(|(_, keyword)| keyword.as_bytes().first() == Some(&first));
        candidates.find(|(_, keyword)| self.eat_keyword(keyword)).map(|&(meaning, _)| meaning)
    }

    #[inline]
    pub(crate) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Takes the bytes that `belongs` admits, which must all be ASCII.
    #[inline]
    pub(crate) fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> Span<'a> {
        let start = self.position;
        self.advance(self.rest().iter().take_while(|&&byte| belongs(byte)).count());
        self.since(start)
    }

    /// Takes a name, a keyword or a number. It is empty if none comes next.
    #[inline]
    pub(crate) fn word(&mut self) -> Span<'a> {
        self.take_while(is_word_byte)
    }

    /// Takes a run of decimal digits.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<u32> {
        let (mut value, mut length) = (0u64, 0);
        while let digit @ b'0'..=b'9' = self.byte_at(self.position + length) {
            value = value.saturating_mul(10).saturating_add((digit - b'0').into());
            length += 1;
        }
        match u32::try_from(value) {
            Ok(_) if length == 0 => Err(self.expected("a number")),
            Ok(value) => {
                self.advance(length);
                Ok(value)
            }
            Err(_) => Err(self.token().error("this number is too large")),
        }
    }

    /// Takes a decimal or `0x` number, which must fit in `T`.
    pub(crate) fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = *self;
        let word = self.word();
        let value = match word.text().strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => word.text().parse(),
        };
        let value = value.map_err(|_| start.expected("a number"))?;
        T::try_from(value).map_err(|_| word.error("this number is out of range"))
    }

    /// Whether the cursor directly follows the last token, with no space between.
    #[inline]
    pub(crate) fn is_joined(&self) -> bool {
        self.position == self.token_end
    }

    /// Takes one token of text that is kept unread: a word with its sigil, a quoted text, or a sign.
    pub(crate) fn skip_token(&mut self) -> Result<()> {
        let rest = &self.source[self.position..];
        let word_length =
            |from: usize| from + rest.bytes().skip(from).take_while(|&byte| is_word_byte(byte)).count();
        let length = match self.peek() {
            quote @ (b'"' | b'`') => memchr::memchr2(quote, b'\n', &self.rest()[1..])
                .filter(|&length| self.rest()[1 + length] == quote)
                .map(|length| length + 2)
                .ok_or_else(|| self.token().error("this quote is never closed"))?,
            b'/' if self.at("/*") => return Err(self.token().error("this comment is never closed")),
            b'%' | b'@' | b'&' | b'!' => word_length(1),
            byte if is_word_byte(byte) => word_length(1),
            byte if byte.is_ascii_graphic() => 1,
            _ => return Err(self.expected("an operand")),
        };
        self.advance(length);
        Ok(())
    }

    /// Takes a word with its sigil, and the quoted name that may complete it, as in `%ir."a b"`.
    pub(crate) fn name(&mut self) -> Result<Span<'a>> {
        let start = self.position;
        self.skip_token()?;
        if self.peek() == b'"' && self.is_joined() {
            self.skip_token()?;
        }
        Ok(self.since(start))
    }

    /// Takes text unread, up to the end of the line or, outside all brackets, a `)`, a `::` or a `stop`.
    pub(crate) fn skip_until(&mut self, stop: u8) -> Result<Span<'a>> {
        let (start, mut depth) = (self.position, 0usize);
        while !self.at_end_of_line() {
            match self.peek() {
                byte if depth == 0 && (byte == stop || byte == b')' || self.at("::")) => break,
                b'(' | b'{' => depth += 1,
                b')' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.skip_token()?;
        }
        if depth == 0 { Ok(self.since(start)) } else { Err(self.expected("a closing bracket")) }
    }

    /// The next token, for an error to point at.
    #[cold]
    pub(crate) fn token(&self) -> Span<'a> {
        let rest = Span::new(self.source, self.position..self.source.len());
        let first = rest.text().chars().next().filter(|_| !self.at_end_of_line()).map_or(0, char::len_utf8);
        let has_more = is_word_byte(self.peek()) || b"%@&!".contains(&self.peek());
        let more =
            rest.skip(first).bytes().iter().take_while(|&&byte| has_more && is_word_byte(byte)).count();
        rest.take(first + more)
    }

    #[cold]
    pub(crate) fn expected(&self, what: impl std::fmt::Display) -> Error {
        let token = self.token();
        match token.text().chars().next() {
            None => token.error(format_args!("expected {what}, found the end of the line")),
            Some(odd) if !odd.is_ascii_graphic() => {
                token.error(format_args!("expected {what}, found the character U+{:04X}", u32::from(odd)))
            }
            Some(_) => token.error(format_args!("expected {what}, found `{:.40}`", token.text())),
        }
    }
}
