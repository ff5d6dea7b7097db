//! Text in, stable text out, for snapshot tests. On the way the result is verified, and checked to refine the
//! input, so a snapshot cannot record a wrong rewrite.
//!
//! ```
//! # mod gmir { pub use {gmir_check as check, gmir_combine::rules}; }
//! use gmir::check::snapshot::combined;
//!
//! gmir::rules! { MyRules; select_to_zext: select(c, #1, #0) => zext(c); }
//!
//! assert_eq!(combined(MyRules, "%r:_(s32) = G_SELECT %c(s1), 1, 0"), "%r:_(s32) = G_ZEXT %c(s1)");
//! ```
//!
//! The text is a *snippet*: the body of a function, with what does not matter left out.
//!
//! - A register that nothing defines is a parameter.
//! - A number stands for a constant or a splat.
//! - A type may be left out wherever the instruction implies it.
//! - With no `G_RETURN`, the results that nothing uses are returned.
//!
//! A whole `.mir` document may be given instead, as it must be for stack objects.

mod read;
mod write;

pub(crate) use write::name;
pub use write::write;

use crate::{Checker, Effort};
use gmir_combine::{Combiner, NoTarget, Rules};
use gmir_ir::{DataModel, Function, OpcodeInfo};
use gmir_text::Reader;
use std::fmt::Display;

const EFFORT: Effort = Effort { samples: 500, exhaustive_up_to: 5_000 };

/// Reads and rewrites snippets that need a data model or opcodes of their own.
///
/// Its methods are for tests: they panic, with a message, on any error.
#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    data_model: DataModel,
    opcodes: Vec<&'static OpcodeInfo>,
}

impl Snapshots {
    /// For the default data model and the built-in opcodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads snippets with this data model.
    pub fn with_data_model(self, data_model: DataModel) -> Self {
        Self { data_model, ..self }
    }

    /// Lets snippets name these opcodes.
    pub fn with_opcodes(mut self, opcodes: impl IntoIterator<Item = &'static OpcodeInfo>) -> Self {
        self.opcodes.extend(opcodes);
        self
    }

    /// The function that a snippet spells.
    #[track_caller]
    pub fn read(&self, text: &str) -> Function {
        let mut reader =
            Reader::new().with_data_model(self.data_model).with_opcodes(self.opcodes.iter().copied());
        expect(read::read(text, &mut reader, &self.opcodes), "the snippet cannot be read")
    }

    /// The snippet after `rewrite`, which may be any pass or pipeline.
    #[track_caller]
    pub fn rewritten<T, E: Display>(
        &self,
        text: &str,
        rewrite: impl FnOnce(&mut Function) -> Result<T, E>,
    ) -> String {
        let mut after = self.read(text);
        expect(rewrite(&mut after), "the rewrite failed");
        expect(after.verify(), "the result is invalid");

        // A pipeline gives the function its target's data model.
        let mut before = self.read(text);
        before.set_data_model(*after.data_model());
        let verdict =
            expect(Checker::new().with_effort(EFFORT).check(&before, &after), "the result cannot be checked");
        let written = write(&after);
        assert!(
            verdict.counterexample().is_none(),
            "the result is wrong:\n{}\n{verdict}",
            indented(&written)
        );
        written
    }

    /// The snippet after combining with `rules` and no target.
    #[track_caller]
    pub fn combined(&self, rules: impl Rules, text: &str) -> String {
        self.rewritten(text, |function| Combiner::new(rules).run(function, &NoTarget))
    }

    /// Asserts that none of `rules` fires on a near miss.
    #[track_caller]
    pub fn assert_unchanged(&self, rules: impl Rules, text: &str) {
        let (mut combiner, mut function) = (Combiner::new(rules), self.read(text));
        expect(combiner.run(&mut function, &NoTarget), "the rewrite failed");
        let fired: Vec<_> = combiner.counts().filter(|&(_, count)| count > 0).map(|(name, _)| name).collect();
        assert!(fired.is_empty(), "{} fired, giving:\n{}", fired.join(", "), indented(&write(&function)));
    }
}

/// [`Snapshots::rewritten`], with the defaults.
#[track_caller]
pub fn rewritten<T, E: Display>(text: &str, rewrite: impl FnOnce(&mut Function) -> Result<T, E>) -> String {
    Snapshots::new().rewritten(text, rewrite)
}

/// [`Snapshots::combined`], with the defaults.
#[track_caller]
pub fn combined(rules: impl Rules, text: &str) -> String {
    Snapshots::new().combined(rules, text)
}

/// [`Snapshots::assert_unchanged`], with the defaults.
#[track_caller]
pub fn assert_unchanged(rules: impl Rules, text: &str) {
    Snapshots::new().assert_unchanged(rules, text);
}

/// As `Result::expect`, but shows the error as it is meant to be read.
#[track_caller]
fn expect<T>(result: Result<T, impl Display>, context: &str) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{context}: {error}"),
    }
}

pub(crate) fn indented(text: &str) -> String {
    format!("    {}", text.replace('\n', "\n    "))
}
