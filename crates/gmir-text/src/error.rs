//! Errors that point at their place in the text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::fmt;
use std::ops::Range;

/// The most bytes of a line that are quoted on each side of the fault.
const CONTEXT: usize = 400;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A fault in a `.mir` file, with the line that holds it.
///
/// It displays as `line:column: message`. [`render`](Self::render) adds the line and a caret.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    message: String,
    help: Option<String>,
    line: usize,
    column: usize,
    quote: String,
    marked: Range<usize>,
}

impl Error {
    /// An error at the bytes `range` of `source`, for faults that the caller finds.
    #[cold]
    pub fn new(source: &str, range: Range<usize>, message: impl fmt::Display) -> Self {
        let start = source.floor_char_boundary(range.start);
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = source[start..].find('\n').map_or(source.len(), |length| start + length);
        let quote_start = source.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let quote_end = source.floor_char_boundary(start + CONTEXT).min(line_end);
        let end = source.floor_char_boundary(range.end).clamp(start, quote_end);
        Self(Box::new(Details {
            message: message.to_string(),
            help: None,
            line: memchr::memchr_iter(b'\n', &source.as_bytes()[..start]).count() + 1,
            column: source[line_start..start].chars().count() + 1,
            quote: source[quote_start..quote_end].to_owned(),
            marked: start - quote_start..end - quote_start,
        }))
    }

    /// Adds advice on how to mend the fault.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the fault, from one.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column of the fault in characters, from one.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The report for a person: `path:line:column: error: message`, then the line with a caret.
    pub fn render(&self, path: &str) -> String {
        self.render_with(&Renderer::plain(), path)
    }

    /// As [`render`](Self::render), in colour, for a terminal.
    pub fn render_styled(&self, path: &str) -> String {
        self.render_with(&Renderer::styled(), path)
    }

    fn render_with(&self, renderer: &Renderer, path: &str) -> String {
        let Details { message, help, line, column, quote, marked } = &*self.0;
        let heading = format!("{path}:{line}:{column}: error");
        let snippet =
            Snippet::source(quote).line_start(*line).annotation(AnnotationKind::Primary.span(marked.clone()));
        let report = Level::ERROR
            .with_name(heading)
            .primary_title(message)
            .element(snippet)
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[report])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line(), self.column(), self.message())
    }
}

/// Shows the whole report, so that a failed `unwrap` in a test quotes the line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render("<text>"))
    }
}

impl std::error::Error for Error {}
