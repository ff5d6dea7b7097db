//! What the embedded module says about the machine: its triple, byte order, pointer widths and how globals are reached.

use crate::span::Span;
use crate::type_classes::TypeClasses;
use gmir_ir::{ByteOrder, DataModel};
use hashbrown::HashSet;
use target_lexicon::{Endianness, Triple};

/// The module's `target triple` and `target datalayout`, as far as types depend on them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) triple: Option<String>,
    byte_order: Option<ByteOrder>,
    /// Each address space that has a stated width, with that width.
    pointer_bits: Vec<(u32, u32)>,
    /// The names, as written, of the variables whose addresses are computed directly.
    pub(crate) direct_globals: HashSet<String>,
    pub(crate) type_classes: TypeClasses,
}

impl Layout {
    pub(crate) fn of_module(module: Span<'_>) -> Self {
        let mut layout = Self { triple: target_line(module, "triple").map(str::to_owned), ..Self::default() };
        layout.type_classes = TypeClasses::of_module(module);
        layout
            .direct_globals
            .extend(module.lines().filter_map(|line| direct_global(line.text())).map(str::to_owned));
        if let Some(data_layout) = target_line(module, "datalayout").filter(|text| !text.is_empty()) {
            layout.read_data_layout(data_layout);
        } else if let Some(triple) = layout.triple.as_deref().and_then(|triple| triple.parse::<Triple>().ok())
        {
            layout.pointer_bits.extend(triple.pointer_width().map(|width| (0, width.bits().into())));
            layout.byte_order = triple.endianness().ok().map(|order| match order {
                Endianness::Little => ByteOrder::Little,
                Endianness::Big => ByteOrder::Big,
            });
        }
        layout
    }

    fn read_data_layout(&mut self, text: &str) {
        let is_big = text.split('-').any(|part| part == "E");
        self.byte_order = Some(if is_big { ByteOrder::Big } else { ByteOrder::Little });
        self.pointer_bits.extend(text.split('-').filter_map(|part| {
            let mut fields = part.strip_prefix('p')?.split(':');
            let space = fields.next()?.trim_start_matches(char::is_alphabetic);
            Some((
                if space.is_empty() { 0 } else { space.parse().ok()? },
                fields.next()?.parse::<u32>().ok()?,
            ))
        }));
        // LLVM's default, for a layout that does not name address space 0.
        self.pointer_bits.push((0, 64));
        self.pointer_bits.sort_by_key(|&(space, _)| space);
        self.pointer_bits.dedup_by_key(|&mut (space, _)| space);
    }

    /// The stated width of pointers into `address_space`.
    pub(crate) fn pointer_bits(&self, address_space: u32) -> Option<u32> {
        let index = self.pointer_bits.binary_search_by_key(&address_space, |&(space, _)| space).ok()?;
        Some(self.pointer_bits[index].1)
    }

    /// `fallback`, with whatever the module states put in its place.
    pub(crate) fn data_model(&self, fallback: DataModel) -> DataModel {
        fallback
            .with_byte_order(self.byte_order.unwrap_or(fallback.byte_order))
            .with_pointer_bits(self.pointer_bits(0).unwrap_or(fallback.pointer_bits))
    }
}

/// The name of the variable that `line` defines, if it is known to lie in this image and has nothing unusual.
fn direct_global(line: &str) -> Option<&str> {
    let (name, rest) = line.trim_ascii_start().strip_prefix('@')?.split_once(" = ")?;
    let mut is_local = false;
    for word in rest.split(' ') {
        match word {
            "private" | "internal" | "dso_local" => is_local = true,
            "external" | "common" | "hidden" | "unnamed_addr" | "local_unnamed_addr" => {}
            "global" | "constant" => return (is_local && !rest.contains("sanitize_memtag")).then_some(name),
            _ => break,
        }
    }
    None
}

/// The quoted text of the line `target <what> = "..."`.
fn target_line<'a>(module: Span<'a>, what: &str) -> Option<&'a str> {
    module.lines().find_map(|line| {
        let rest =
            line.text().trim_ascii_start().strip_prefix("target")?.trim_ascii_start().strip_prefix(what)?;
        rest.split('"').nth(1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(module: &str) -> Layout {
        Layout::of_module(Span::new(module, 0..module.len()))
    }

    #[test]
    fn only_plain_local_variables_are_direct() {
        assert_eq!(direct_global("  @a = internal unnamed_addr global i32 0"), Some("a"));
        assert_eq!(direct_global("@.b = external dso_local constant [2 x i8]"), Some(".b"));
        for unusual in ["", "external", "internal thread_local", "extern_weak dso_local"] {
            assert_eq!(direct_global(&format!("@a = {unusual} global i32")), None);
        }
        assert_eq!(direct_global("@a = internal alias i32, ptr @b"), None);
    }

    #[test]
    fn the_data_layout_outranks_the_triple() {
        let layout = layout("target triple = \"riscv32\"\n  target datalayout = \"E-p270:32:32-i64:64\"\n");
        assert_eq!(layout.byte_order, Some(ByteOrder::Big));
        assert_eq!([0, 1, 270].map(|space| layout.pointer_bits(space)), [Some(64), None, Some(32)]);
    }

    #[test]
    fn a_triple_alone_gives_the_pointer_width() {
        let layout = layout("; target triple = \"x86_64\"\ntarget triple = \"riscv32-unknown-linux-gnu\"\n");
        assert_eq!(layout.data_model(DataModel::default()).pointer_bits, 32);
    }
}
