//! Function attributes and module flags, as a function's [`Settings`].
//!
//! `docs/llvm.md` lists every attribute, and says why those that are not read here cannot matter.

use crate::lexer::{Tokens, unquoted};
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use gmir_ir::{Goal, Settings, Subnormals, Subtarget};

/// The size of a guard page, unless `stack-probe-size` gives another.
const PROBE_INTERVAL: u32 = 4096;

/// The module flags that stand in for an attribute of the same name.
const INHERITED_FLAGS: [&str; 3] = ["target-abi", "probe-stack", "stack-probe-size"];

/// Attributes with their values, which are empty for those that have none. A later one outranks an earlier.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes<'t>(Vec<(Cow<'t, str>, Cow<'t, str>)>);

impl<'t> Attributes<'t> {
    /// Reads attributes up to a brace, or to whatever else follows those of a function.
    pub(crate) fn read(&mut self, mut tokens: Tokens<'t>, group: impl Fn(&str) -> Option<&'t str>) {
        while let Some(word) = tokens.next() {
            match word {
                "{" | "}" | "prefix" | "prologue" | "personality" => break,
                "(" => _ = tokens.skip_group(),
                "section" | "partition" | "gc" => _ = tokens.next(),
                _ if let Some(text) = group(word) => self.read_group(text),
                _ => {
                    let value = if tokens.eat("=") { tokens.next() } else { None };
                    self.0.extend(unquoted(word).zip(unquoted(value.unwrap_or_default())));
                }
            }
        }
    }

    fn read_group(&mut self, text: &'t str) {
        let no_group: fn(&str) -> Option<&'t str> = |_| None;
        self.read(Tokens::new(text), no_group);
    }

    /// Takes note of a metadata node's fields if they are a module flag, such as `i32 1, !"target-abi", !"lp64d"`.
    pub(crate) fn read_module_flag(&mut self, fields: &'t str) -> Option<()> {
        let mut fields = fields.strip_prefix("i32 ")?.split(',').skip(1).map(str::trim);
        let name =
            unquoted(fields.next()?.strip_prefix('!')?).filter(|name| INHERITED_FLAGS.contains(&&**name))?;
        let value = fields.next()?.rsplit([' ', '!']).next()?;
        self.0.push((name, unquoted(value)?));
        Some(())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rev().find(|(own, _)| own == name).map(|(_, value)| &**value)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn text(&self, name: &str) -> Option<String> {
        self.get(name).filter(|value| !value.is_empty()).map(Into::into)
    }

    pub(crate) fn settings(&self, triple: Option<&str>) -> Settings {
        let mut settings = Settings::default();
        settings.goal = match (self.has("optnone"), self.has("minsize")) {
            (true, _) => Goal::Debugging,
            (_, true) => Goal::Size,
            _ => Goal::Speed,
        };
        settings.other_subnormals = self.get("denormal-fp-math").map(subnormals).unwrap_or_default();
        settings.single_subnormals =
            self.get("denormal-fp-math-f32").map_or(settings.other_subnormals, subnormals);
        settings.has_strict_floats = self.has("strictfp");
        // The processor may be in streaming mode, which has no Neon.
        let may_stream =
            ["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible", "aarch64_pstate_sm_body"];
        settings.avoids_float_registers =
            self.has("noimplicitfloat") || may_stream.iter().any(|name| self.has(name));
        settings.avoids_builtins = self.0.iter().any(|(name, _)| name.starts_with("no-builtin"));
        settings.stack_probe_interval = self.has("probe-stack").then(|| {
            let stated = self.get("stack-probe-size").and_then(|size| size.parse().ok());
            stated.unwrap_or(PROBE_INTERVAL)
        });
        settings.subtarget =
            Some(self.subtarget(triple)).filter(|own| *own != Subtarget::default()).map(Arc::new);
        settings
    }

    fn subtarget(&self, triple: Option<&str>) -> Subtarget {
        let mut subtarget = Subtarget::default();
        subtarget.triple = triple.map(Into::into);
        subtarget.cpu = self.text("target-cpu");
        subtarget.features = self.text("target-features");
        subtarget.abi = self.text("target-abi");
        if self.get("use-soft-float") == Some("true") {
            subtarget.features.get_or_insert_default().push_str(",+soft-float");
        }
        subtarget
    }
}

/// Reads the mode for results, and after a comma that for inputs.
fn subnormals(modes: &str) -> Subnormals {
    let mode = |name: &str| match name.trim() {
        "" | "ieee" => Subnormals::Kept,
        "preserve-sign" => Subnormals::FlushedKeepingSign,
        "positive-zero" => Subnormals::FlushedToPlusZero,
        _ => Subnormals::Dynamic,
    };
    let (results, inputs) = modes.split_once(',').unwrap_or((modes, modes));
    Some(mode(inputs)).filter(|&inputs| inputs != Subnormals::Kept).unwrap_or(mode(results))
}
