//! Rust source as tokens that know their places in it.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use std::ops::Range;

/// A word, a number, a run of punctuation, or a group.
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) place: Range<usize>,
    pub(super) group: Option<(Delimiter, Vec<Token<'a>>)>,
}

impl<'a> Token<'a> {
    /// What it holds, if it is a group in these delimiters.
    pub(super) fn inside(&self, delimiter: Delimiter) -> Option<&[Token<'a>]> {
        self.group.as_ref().filter(|group| group.0 == delimiter).map(|group| &group.1[..])
    }
}

pub(super) fn read(source: &str) -> anyhow::Result<Vec<Token<'_>>> {
    source.parse().map(|stream| convert(source, stream)).map_err(|error| anyhow::anyhow!("{error}"))
}

fn convert(source: &str, stream: TokenStream) -> Vec<Token<'_>> {
    let (mut tokens, mut is_joined) = (Vec::<Token>::new(), false);
    for tree in stream {
        let mut place = tree.span().byte_range();
        if source[place.clone()].starts_with("//") {
            continue;
        }
        place.start = tokens.pop_if(|_| is_joined).map_or(place.start, |last| last.place.start);
        is_joined = matches!(&tree, TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint && "<>=!&|".contains(mark.as_char()));
        let group = if let TokenTree::Group(group) = tree {
            Some((group.delimiter(), convert(source, group.stream())))
        } else {
            None
        };
        tokens.push(Token { text: &source[place.clone()], place, group });
    }
    tokens
}

/// Calls `visit` on the tail of the list that starts at each token, however deep in groups.
pub(super) fn walk<'t, 'a>(tokens: &'t [Token<'a>], visit: &mut dyn FnMut(&'t [Token<'a>])) {
    for (index, token) in tokens.iter().enumerate() {
        visit(&tokens[index..]);
        token.group.iter().for_each(|(_, inner)| walk(inner, visit));
    }
}

pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    tokens.split(|token| token.text == separator).filter(|part| !part.is_empty()).collect()
}

/// Where some tokens lie. There must be at least one.
pub(super) fn place(tokens: &[Token]) -> Range<usize> {
    tokens[0].place.start..tokens[tokens.len() - 1].place.end
}

/// A new text for a place.
pub(super) type Edit = (Range<usize>, String);

/// The part of `source` at `place`, with `edits` that are in order.
pub(super) fn edited(source: &str, place: Range<usize>, edits: &[Edit]) -> String {
    let (mut text, mut done) = (String::new(), place.start);
    for (place, new) in edits {
        text.extend([&source[done..place.start], new]);
        done = place.end;
    }
    text + &source[done..place.end]
}

pub(super) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
