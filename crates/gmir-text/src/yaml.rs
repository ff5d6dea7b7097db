//! The YAML around a function's body.
//!
//! A document is cut into its top-level keys by indentation alone, which is fast and lets the keys that
//! gmir does not own pass through as they are. Only the values that it does own go through a YAML parser.

use crate::error::{Error, Result};
use crate::span::Span;
use saphyr_parser::{Event, Parser};
use std::borrow::Cow;
use std::fmt::{self, Write};
use std::str::FromStr;

/// How deep a value may nest. LLVM's deepest has four levels.
const MAX_DEPTH: usize = 16;

/// One top-level key of a document, with its value.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) key: Span<'a>,
    /// All that follows the colon.
    pub(crate) value: Span<'a>,
    /// The entry's whole lines.
    pub(crate) lines: Span<'a>,
}

impl<'a> Entry<'a> {
    /// Reads the `key:` that opens `line`.
    fn open(line: Span<'a>) -> Result<Self> {
        let content = line.skip(line.indent());
        let quotes = usize::from(matches!(content.bytes().first(), Some(b'"' | b'\'')));
        let key = content.skip(quotes);
        let key = key.take(key.bytes().iter().take_while(|&&byte| is_plain_byte(byte)).count());
        let rest = Span { start: key.end, ..content };
        let rest = rest.skip(usize::from(quotes > 0 && rest.bytes().first() == content.bytes().first()));
        match rest.bytes().get(rest.indent()) {
            Some(b':') if key.text().starts_with(char::is_alphabetic) && !key.text().starts_with("bb.") => {
                Ok(Self { key, value: rest.skip(rest.indent() + 1), lines: line })
            }
            _ => Err(not_a_key(content.trim())),
        }
    }

    pub(crate) fn parse(self) -> Result<Node<'a>> {
        // Every function has a dozen values of one word or none, which are not worth starting a parser for.
        let span = self.value.trim();
        if span.text() == "[]" {
            return Ok(Node { span, value: Value::List(Vec::new()) });
        } else if self.value.indent() > 0 && is_plain(span.text()) {
            return Ok(Node { span, value: Value::Scalar(span.text().into()) });
        }
        match Node::parse(self.lines)?.value {
            Value::Map(mut pairs) if pairs.len() == 1 => Ok(pairs.swap_remove(0).1),
            _ => Err(self.value.take(0).error("expected a space after the colon")),
        }
    }
}

fn not_a_key(line: Span<'_>) -> Error {
    const OPENINGS_OF_IR: [&str; 6] =
        ["; ModuleID", "source_filename", "target ", "define ", "declare ", "@"];
    let rest = Span { end: line.source.len(), ..line };
    if rest.lines().any(|line| OPENINGS_OF_IR.iter().any(|opening| line.text().starts_with(opening))) {
        line.error("this is LLVM IR, and gmir reads machine IR").with_help(gmir_llvm::HOW_TO_CONVERT)
    } else if line.text().starts_with(['%', '$', ';']) || line.text().starts_with("bb.") {
        line.error("expected a key, such as `name:` or `body:`")
            .with_help("blocks and instructions are indented under `body: |`")
    } else {
        line.error("expected a key, such as `name:` or `body:`")
    }
}

/// Whether `line` is blank or a YAML comment.
pub(crate) fn is_filler(line: Span<'_>) -> bool {
    matches!(line.bytes().get(line.indent()), None | Some(b'\n' | b'#'))
}

/// The top-level entries of `document`.
pub(crate) fn entries(document: Span<'_>) -> impl Iterator<Item = Result<Entry<'_>>> {
    let mut lines = document.lines().peekable();
    std::iter::from_fn(move || {
        let opened = Entry::open(lines.find(|&line| !is_filler(line))?);
        Some(opened.map(|mut entry| {
            let key_indent = entry.lines.indent();
            while let Some(&line) = lines.peek() {
                if continues_a_value(line, key_indent) {
                    (entry.value.end, entry.lines.end) = (line.end, line.end);
                } else if !is_filler(line) {
                    break;
                }
                lines.next();
            }
            entry
        }))
    })
}

/// A list's dashes and closing brackets may stand as far left as its key.
fn continues_a_value(line: Span<'_>, key_indent: usize) -> bool {
    let indent = line.indent();
    indent > key_indent || matches!(line.bytes().get(indent), Some(b'-' | b']' | b'}'))
}

/// A YAML value, and where it stands.
pub(crate) struct Node<'a> {
    pub(crate) span: Span<'a>,
    value: Value<'a>,
}

enum Value<'a> {
    Scalar(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
}

impl<'a> Node<'a> {
    pub(crate) fn parse(text: Span<'a>) -> Result<Self> {
        // The parser counts characters, and spans count bytes.
        let offsets: Option<Vec<usize>> =
            (!text.text().is_ascii()).then(|| text.text().char_indices().map(|(offset, _)| offset).collect());
        let offset = |index: usize| {
            let offset = offsets.as_ref().map_or(Some(index), |offsets| offsets.get(index).copied());
            offset.map_or(text.end, |offset| text.end.min(text.start + offset))
        };
        let between = |start, end: usize| Span::new(text.source, offset(start)..offset(end.max(start)));

        let mut open: Vec<(usize, Vec<Self>)> = Vec::new();
        for event in Parser::new_from_str(text.text()) {
            let (event, at) = event.map_err(|error| {
                let index = error.marker().index();
                between(index, index).error(format_args!("broken YAML: {}", error.info()))
            })?;
            let mut span = between(at.start.index(), at.end.index());
            let value = match event {
                Event::Scalar(scalar, ..) => Value::Scalar(scalar),
                Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                    return Err(span.error(format_args!("a value may nest {MAX_DEPTH} deep at most")));
                }
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    open.push((span.start, Vec::new()));
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let (start, children) = open.pop().unwrap_or((span.start, Vec::new()));
                    span.start = start.min(span.end);
                    if event == Event::SequenceEnd {
                        Value::List(children)
                    } else {
                        Value::Map(pairs(children))
                    }
                }
                Event::Alias(_) => return Err(span.error("YAML aliases are not supported")),
                _ => continue,
            };
            match open.last_mut() {
                Some((_, siblings)) => siblings.push(Self { span, value }),
                None => return Ok(Self { span, value }),
            }
        }
        Ok(Self { span: text, value: Value::Scalar(Cow::Borrowed("")) })
    }

    pub(crate) fn scalar(&self) -> Result<&str> {
        match &self.value {
            Value::Scalar(scalar) => Ok(scalar),
            _ => Err(self.span.error("expected a single value")),
        }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        matches!(&self.value, Value::Scalar(scalar) if scalar == text)
    }

    pub(crate) fn boolean(&self) -> Result<bool> {
        match self.scalar()? {
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Ok(true),
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Ok(false),
            _ => Err(self.span.error("expected `true` or `false`")),
        }
    }

    pub(crate) fn number<T: FromStr>(&self) -> Result<T> {
        self.scalar()?.parse().map_err(|_| self.span.error("expected a number in range"))
    }

    /// The items of a list. A key with no value has none.
    pub(crate) fn items(&self) -> Result<&[Self]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Scalar(scalar) if matches!(&**scalar, "" | "~") => Ok(&[]),
            _ => Err(self.span.error("expected a list")),
        }
    }

    pub(crate) fn into_items(self) -> Result<Vec<Self>> {
        self.items()?;
        Ok(if let Value::List(items) = self.value { items } else { Vec::new() })
    }

    /// The keys and values of a mapping.
    pub(crate) fn fields(&self) -> Result<&[(Self, Self)]> {
        match &self.value {
            Value::Map(pairs) => Ok(pairs),
            _ => Err(self.span.error("expected keys and values, as in `{ id: 0 }`")),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<&Self>> {
        Ok(self.fields()?.iter().find(|(name, _)| name.is(key)).map(|(_, value)| value))
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Self> {
        self.get(key)?.ok_or_else(|| self.span.error(format_args!("this entry has no `{key}`")))
    }
}

/// Prints the value on one line.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { " " } else { ", " };
        match &self.value {
            Value::Scalar(scalar) => Scalar(scalar).fmt(f),
            Value::List(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| write!(f, "{}{item}", separator(index)))?;
                f.write_str(" ]")
            }
            Value::Map(pairs) => {
                f.write_str("{")?;
                for (index, (key, value)) in pairs.iter().enumerate() {
                    write!(f, "{}{key}: {value}", separator(index))?;
                }
                f.write_str(" }")
            }
        }
    }
}

/// Prints a text as a YAML value, with quotes if it needs them.
pub(crate) struct Scalar<'a>(pub(crate) &'a str);

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_plain(self.0) {
            f.write_str(self.0)
        } else if !self.0.contains(char::is_control) {
            write!(f, "'{}'", self.0.replace('\'', "''"))
        } else {
            f.write_char('"')?;
            self.0.chars().try_for_each(|letter| match letter {
                _ if letter.is_control() || "\"\\".contains(letter) => {
                    write!(f, "\\x{:02X}", u32::from(letter))
                }
                _ => f.write_char(letter),
            })?;
            f.write_char('"')
        }
    }
}

fn is_plain(text: &str) -> bool {
    !matches!(text, "" | "-") && text.bytes().all(is_plain_byte)
}

fn is_plain_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

fn pairs<T>(items: Vec<T>) -> Vec<(T, T)> {
    let mut items = items.into_iter();
    std::iter::from_fn(|| items.next().zip(items.next())).collect()
}
