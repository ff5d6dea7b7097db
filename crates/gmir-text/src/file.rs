//! Cutting a file into its module and its functions.

use crate::error::Result;
use crate::span::Span;
use crate::yaml::{self, Node};
use gmir_llvm::Module;
use hashbrown::HashSet;
use std::borrow::Cow;
use std::ops::Range;

const MARKER_LENGTH: usize = "---".len();
/// How many bytes are searched for markers at a time.
const WINDOW: usize = 1 << 16;

/// A `.mir` file, cut into an optional LLVM IR module and one [`Document`] a function.
///
/// Cutting looks only at the `---` and `...` lines and the names. A [`Reader`](crate::Reader) does the rest, one
/// document at a time and on any thread.
pub struct MirFile<'a> {
    source: Cow<'a, str>,
    module_text: Option<Range<usize>>,
    functions: Vec<(String, Range<usize>)>,
    module: Module,
}

gmir_ir::opaque_debug!(MirFile<'_>);

/// The text of one function in a [`MirFile`].
#[derive(Clone, Copy)]
pub struct Document<'a> {
    name: &'a str,
    pub(crate) span: Span<'a>,
    pub(crate) module: &'a Module,
}

gmir_ir::opaque_debug!(Document<'_>);

/// `text`, with no byte-order mark and with plain line endings.
pub(crate) fn normalized(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text.into(),
    }
}

impl<'a> MirFile<'a> {
    /// Cuts `text` into documents. It may have a byte-order mark and any kind of line ending.
    pub fn new(text: &'a str) -> Result<Self> {
        let source = normalized(text);
        let (mut module, mut functions, mut names) = (None, Vec::new(), HashSet::new());
        for piece in pieces(&source) {
            let Some(first) = piece.lines().find(|&line| !yaml::is_filler(line) && !is_directive(line))
            else {
                continue;
            };
            if !first.trim().text().starts_with('|') {
                let document = Span { start: first.start, ..piece };
                let node = name_of(document)?;
                let name = node.scalar()?;
                if let Some(odd) = name.chars().find(|letter| letter.is_whitespace() && !letter.is_ascii()) {
                    let message = format!("the name holds the space U+{:04X}", u32::from(odd));
                    return Err(node.span.error(message).with_help("replace it with a plain space"));
                } else if !names.insert(name.to_owned()) {
                    return Err(node.span.error(format_args!("there is already a function named `{name}`")));
                }
                functions.push((name.to_owned(), document.range()));
            } else if module.is_none() && functions.is_empty() {
                module = Some(first.end..piece.end);
            } else {
                return Err(first.trim().error("the LLVM IR module must be the first document"));
            }
        }
        if module.is_none() && functions.is_empty() {
            return Err(Span::new(&source, 0..0).error("the file holds no machine IR"));
        }
        let facts = module.clone().map(|range| Module::parse(&source[range])).unwrap_or_default();
        Ok(Self { source, module_text: module, functions, module: facts })
    }

    /// The module's `target triple`.
    pub fn triple(&self) -> Option<&str> {
        self.module.triple()
    }

    /// The functions, in order.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = Document<'_>> + Send {
        self.functions.iter().map(|(name, range)| Document {
            name,
            span: Span::new(&self.source, range.clone()),
            module: &self.module,
        })
    }

    /// Appends the LLVM IR module's document, if the file has one. It goes before the functions.
    pub fn write_module(&self, out: &mut String) {
        if let Some(range) = self.module_text.clone() {
            copy_document(out, "--- |\n", Span::new(&self.source, range));
        }
    }
}

impl<'a> Document<'a> {
    /// The function's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The size of the text in bytes.
    pub fn size(&self) -> usize {
        self.span.range().len()
    }

    /// Appends the document as it stands.
    pub fn write_unchanged(&self, out: &mut String) {
        copy_document(out, "---\n", self.span);
    }
}

fn name_of(document: Span<'_>) -> Result<Node<'_>> {
    for entry in yaml::entries(document) {
        let entry = entry?;
        if entry.key.text() == "name" {
            return entry.parse();
        }
    }
    Err(document.trim().error("this function has no `name:`"))
}

/// Comments between documents are dropped here, as they are from the functions that gmir writes itself.
fn copy_document(out: &mut String, marker: &str, text: Span<'_>) {
    const END: &str = "\n...\n";
    out.reserve(marker.len() + text.range().len() + END.len());
    out.push_str(marker);
    out.extend(text.lines().map(Span::text).filter(|line| !line.starts_with('#')));
    out.truncate(out.trim_ascii_end().len());
    out.push_str(END);
}

fn is_directive(line: Span<'_>) -> bool {
    line.text().starts_with("%YAML") || line.text().starts_with("%TAG")
}

/// The text between each `---` or `...` marker and the next.
fn pieces(source: &str) -> impl Iterator<Item = Span<'_>> {
    let bytes = source.as_bytes();
    let is_marker = |&start: &usize| {
        matches!(bytes[start..], [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
            && bytes.get(start + MARKER_LENGTH).is_none_or(u8::is_ascii_whitespace)
    };
    let finders = ["\n---", "\n..."].map(memchr::memmem::Finder::new);
    let mut markers = Vec::from_iter(Some(0).filter(is_marker));
    // Both searches take one window at a time, so that the second finds it in the cache.
    for start in (0..bytes.len()).step_by(WINDOW) {
        let window = &bytes[start..bytes.len().min(start + WINDOW + MARKER_LENGTH)];
        let newlines = finders.iter().flat_map(|finder| finder.find_iter(window));
        markers.extend(newlines.map(|newline| start + newline + 1).filter(is_marker));
    }
    markers.sort_unstable();
    markers.into_iter().chain([source.len()]).scan(0, move |start, end| {
        Some(Span::new(source, std::mem::replace(start, end + MARKER_LENGTH)..end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_found_once_wherever_a_window_ends() {
        for length in WINDOW - 6..WINDOW + 3 {
            let text = format!("{}\n---\nb", "a".repeat(length));
            let lengths: Vec<usize> = pieces(&text).map(|piece| piece.text().len()).collect();
            assert_eq!(lengths, [length + 1, 2]);
        }
    }
}
