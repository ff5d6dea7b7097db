//! The words of LLVM IR.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

/// The words and punctuation marks of a text. Quoted text stays within its word.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'t> {
    pub(crate) rest: &'t str,
}

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let (text, mut is_quoted) = (self.rest.trim_ascii_start(), false);
        let end = text.bytes().position(|byte| {
            is_quoted ^= byte == b'"';
            !is_quoted
                && matches!(
                    byte,
                    0..=b' ' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'(' | b')' | b',' | b'='
                )
        });
        let (token, rest) = text.split_at_checked(end.unwrap_or(text.len()).max(1))?;
        self.rest = rest;
        Some(token)
    }
}

impl<'t> Tokens<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self { rest: text }
    }

    /// Takes the next token if it is `wanted`.
    pub(crate) fn eat(&mut self, wanted: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.next() == Some(wanted);
        *self = if is_next { ahead } else { *self };
        is_next
    }

    pub(crate) fn expect(&mut self, wanted: &str) -> Option<()> {
        self.eat(wanted).then_some(())
    }

    /// Passes the `)` that matches a `(` just taken.
    pub(crate) fn skip_group(&mut self) -> Option<()> {
        let (mut depth, mut is_quoted) = (1usize, false);
        let end = self.rest.bytes().position(|byte| {
            match byte {
                b'"' => is_quoted = !is_quoted,
                b'(' if !is_quoted => depth += 1,
                b')' if !is_quoted => depth -= 1,
                _ => {}
            }
            depth == 0
        })?;
        self.rest = &self.rest[end + 1..];
        Some(())
    }

    /// Passes the next `@name`, and gives the name.
    pub(crate) fn next_symbol(&mut self) -> Option<Cow<'t, str>> {
        self.find_map(symbol)
    }
}

/// The name in the word `@name` or `@"any name"`.
pub(crate) fn symbol(word: &str) -> Option<Cow<'_, str>> {
    unquoted(word.strip_prefix('@')?)
}

/// The text that a word stands for, with or without quotes.
pub(crate) fn unquoted(word: &str) -> Option<Cow<'_, str>> {
    match word.trim_matches('"') {
        escaped if escaped.contains('\\') => String::from_utf8(unescape(escaped)).ok().map(Cow::Owned),
        plain => Some(plain.into()),
    }
}

/// The bytes that quoted text stands for: two backslashes are one, and one with two hex digits is a byte.
pub fn unescape(quoted: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (mut rest, mut bytes) = (quoted.as_bytes(), Vec::new());
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (first, 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
