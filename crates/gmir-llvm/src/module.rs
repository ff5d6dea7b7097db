//! The LLVM IR module that a `.mir` file embeds.

mod data_layout;
mod symbols;
mod type_classes;
mod types;

pub use symbols::{Address, Contents, Symbol, SymbolKind, symbols};

use crate::attributes::Attributes;
use crate::lexer::Tokens;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use data_layout::DataLayout;
use gmir_ir::{DataModel, Settings, SymbolData};
use hashbrown::HashMap;
use type_classes::TypeClasses;

/// What a module says that the passes depend on. Reading it cannot fail: what is not understood says nothing.
#[derive(Clone, Debug, Default)]
pub struct Module {
    triple: Option<String>,
    layout: DataLayout,
    variables: HashMap<String, Addressing>,
    type_classes: TypeClasses,
    /// The settings of each function that it defines, and of any other.
    settings: HashMap<String, Settings>,
    other_settings: Settings,
}

/// How a variable's address is found, if that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Addressing {
    Direct,
    Imported,
    ThreadLocal,
}

/// The parts of a module that refer to one another.
#[derive(Default)]
struct Outline<'t> {
    triple: Option<&'t str>,
    layout: Option<&'t str>,
    /// Each function's name, and the text from its attributes on.
    functions: Vec<(Cow<'t, str>, &'t str)>,
    groups: HashMap<&'t str, &'t str>,
    /// The number and the fields of each plain metadata node.
    nodes: Vec<(u32, &'t str)>,
    variables: HashMap<String, Addressing>,
}

impl Module {
    /// Reads the text of a module.
    pub fn parse(text: &str) -> Self {
        let mut outline = Outline::default();
        let mut rest = text.trim_ascii_start();
        while !rest.is_empty() {
            let line = rest.split_once('\n').map_or(rest, |(line, _)| line);
            let after_header = line.starts_with("define ").then(|| outline.read_function(rest));
            if after_header.is_none() {
                outline.read_line(line.trim_ascii_end());
            }
            let end = after_header.map_or(line.len(), |after| rest.len() - after.len());
            rest = rest[end..].trim_ascii_start();
        }

        let Outline { triple, layout, functions, groups, nodes, variables } = outline;
        let mut flags = Attributes::default();
        nodes.iter().for_each(|(_, fields)| _ = flags.read_module_flag(fields));
        // Most functions just name a group, and few groups serve them all.
        let mut by_header = HashMap::new();
        let settings = functions.into_iter().map(|(name, header)| {
            let settings = by_header.entry(header).or_insert_with(|| {
                let mut attributes = flags.clone();
                attributes.read(Tokens::new(header), |word| groups.get(word).copied());
                attributes.settings(triple)
            });
            (name.into_owned(), settings.clone())
        });
        let layout = layout.filter(|text| !text.is_empty()).map(DataLayout::parse);
        Self {
            triple: triple.map(Into::into),
            layout: layout.or_else(|| DataLayout::of_triple(triple?)).unwrap_or_default(),
            variables,
            type_classes: TypeClasses::of_nodes(&nodes),
            settings: settings.collect(),
            other_settings: flags.settings(triple),
        }
    }

    /// The `target triple`.
    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    /// The stated width of pointers into `address_space`.
    pub fn pointer_bits(&self, address_space: u32) -> Option<u32> {
        self.layout.pointer_bits(address_space)
    }

    /// `fallback`, with whatever the module states put in its place.
    pub fn data_model(&self, fallback: DataModel) -> DataModel {
        self.layout.data_model(fallback)
    }

    /// The settings of the function `name`.
    pub fn settings(&self, name: &str) -> &Settings {
        self.settings.get(name).unwrap_or(&self.other_settings)
    }

    /// Fills in what is known of `symbol`, which is the global `name`.
    pub fn describe(&self, name: &str, symbol: &mut SymbolData) {
        let addressing = self.variables.get(name).copied();
        symbol.is_direct = addressing == Some(Addressing::Direct);
        symbol.is_imported = addressing == Some(Addressing::Imported);
        symbol.is_thread_local = addressing == Some(Addressing::ThreadLocal);
    }

    /// The class of types that an access with this alias metadata keeps to. Different classes never overlap.
    pub fn type_class(&self, metadata: &str) -> Option<u16> {
        self.type_classes.of(metadata)
    }
}

impl<'t> Outline<'t> {
    fn read_line(&mut self, line: &'t str) -> Option<()> {
        let mut tokens = Tokens::new(line);
        match line.as_bytes().first()? {
            b'@' => _ = self.variables.insert(tokens.next_symbol()?.into_owned(), addressing(tokens)?),
            b'!' => {
                let (number, fields) = line[1..].strip_suffix('}')?.split_once(" = !{")?;
                self.nodes.push((number.parse().ok()?, fields));
            }
            b'a' if tokens.eat("attributes") => {
                _ = self.groups.insert(tokens.next()?, line.split_once('{')?.1)
            }
            b't' if tokens.eat("target") => match tokens.next()? {
                "triple" => _ = self.triple.get_or_insert(line.split('"').nth(1)?),
                "datalayout" => _ = self.layout.get_or_insert(line.split('"').nth(1)?),
                _ => {}
            },
            _ => {}
        }
        Some(())
    }

    /// Reads the header of the definition that starts `text`, which may take several lines, and gives what follows.
    fn read_function(&mut self, text: &'t str) -> &'t str {
        let mut tokens = Tokens::new(text);
        let name = tokens.next_symbol().filter(|_| tokens.eat("("));
        let Some(name) = name.filter(|_| tokens.skip_group().is_some()) else { return "" };
        let header = tokens.rest;
        // Attached metadata, such as `!dbg !7`, is each function's own.
        let end = tokens.find(|word| word.starts_with(['{', '!'])).map_or(0, str::len);
        self.functions.push((name, &header[..header.len() - tokens.rest.len() - end]));
        tokens.rest
    }
}

/// Reads what follows the name of a global. It is direct if it is known to lie in this image and has nothing unusual.
fn addressing(mut tokens: Tokens<'_>) -> Option<Addressing> {
    let (mut is_local, mut is_visible, mut is_plain) = (false, true, true);
    loop {
        match tokens.next()? {
            "thread_local" => return Some(Addressing::ThreadLocal),
            "private" | "internal" | "dso_local" => is_local = true,
            "hidden" => is_visible = false,
            "protected" => (is_visible, is_plain) = (false, false),
            "=" | "external" | "common" | "unnamed_addr" | "local_unnamed_addr" => {}
            "global" | "constant" => break,
            "alias" | "ifunc" => break is_plain = false,
            _ => is_plain = false,
        }
    }
    let is_direct = is_local && is_plain && !tokens.rest.contains("sanitize_memtag");
    if is_visible && !is_local { Some(Addressing::Imported) } else { is_direct.then_some(Addressing::Direct) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::format;
    use gmir_ir::{ByteOrder, Goal, Subnormals};

    fn addressing_of(words: &str) -> Option<Addressing> {
        Module::parse(&format!("  @\"a b\" = {words} i32 0")).variables.get("a b").copied()
    }

    #[test]
    fn only_plain_local_variables_are_direct() {
        assert_eq!(addressing_of("internal unnamed_addr global"), Some(Addressing::Direct));
        assert_eq!(addressing_of("external dso_local constant"), Some(Addressing::Direct));
        assert_eq!(addressing_of("weak_odr thread_local(initialexec) global"), Some(Addressing::ThreadLocal));
        for imported in ["global", "external global", "extern_weak global", "alias"] {
            assert_eq!(addressing_of(imported), Some(Addressing::Imported));
        }
        for unusual in ["external hidden global", "extern_weak dso_local global", "internal alias"] {
            assert_eq!(addressing_of(unusual), None);
        }
    }

    #[test]
    fn the_data_layout_outranks_the_triple() {
        let module =
            Module::parse("target triple = \"riscv32\"\n  target datalayout = \"E-p270:32:32-i64:64\"\n");
        assert_eq!(module.data_model(DataModel::default()).byte_order, ByteOrder::Big);
        assert_eq!([0, 1, 270].map(|space| module.pointer_bits(space)), [Some(64), None, Some(32)]);
    }

    #[test]
    fn a_triple_alone_gives_the_pointer_width() {
        let module =
            Module::parse("; target triple = \"x86_64\"\ntarget triple = \"riscv32-unknown-linux-gnu\"\n");
        assert_eq!(module.data_model(DataModel::default()).pointer_bits, 32);
    }

    #[test]
    fn each_function_has_its_own_attributes_and_the_modules_flags() {
        let module = Module::parse(
            r#"
            define { i32, i32 } @"\01first"(ptr byval({ i8 }) %"a)",
                i32 %optnone) minsize section "optnone" personality ptr @strictfp !dbg !1 {
              ret void
            }
            define void @second() #1 !dbg !2 {
            }
            attributes #1 = { memory(argmem: read) optnone "denormal-fp-math-f32"="preserve-sign,ieee" "probe-stack"="inline-asm" "target-abi"="lp64" }
            !0 = !{i32 1, !"target-abi", !"lp64d"}
            !1 = !{i32 8, !"stack-probe-size", i32 65536}
            "#,
        );
        let [first, second] = ["\u{1}first", "second"].map(|name| module.settings(name));
        assert_eq!([first.goal, second.goal], [Goal::Size, Goal::Debugging]);
        assert!(first.has_default_floats());
        assert_eq!(
            (second.single_subnormals, second.other_subnormals),
            (Subnormals::FlushedKeepingSign, Subnormals::Kept)
        );
        assert_eq!([first.stack_probe_interval, second.stack_probe_interval], [None, Some(65536)]);
        let abis =
            [first, second].map(|settings| settings.subtarget.as_ref().unwrap().abi.as_deref().unwrap());
        assert_eq!(abis, ["lp64d", "lp64"]);
    }
}
