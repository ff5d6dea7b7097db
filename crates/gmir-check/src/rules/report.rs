//! What the check of a rule says.

use crate::snapshot::indented;
use crate::{Counterexample, snapshot};
use gmir_ir::Function;
use std::fmt::{self, Write};

/// What a check that found no fault has covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The instances on which the rule fired.
    pub instances: u32,
    /// Those of them that were run on every input.
    pub exhaustive: u32,
    /// The inputs, over all instances, on which the original is defined.
    pub runs: u64,
    /// The width up to which every case of the pattern was tested with every constant, or zero.
    pub every_constant_up_to: u32,
    /// The widths at which the rule fires, and was proved for every constant and every input.
    pub proved_widths: Vec<u32>,
    /// The single instances that were proved for every input, where the whole rule was not.
    pub proved: u32,
    /// What kept the solver, if it was asked, from proving more.
    pub not_proved: Option<String>,
    /// Whether every instance computes with floats.
    pub is_about_floats: bool,
    pub(super) is_proved: bool,
}

impl Coverage {
    /// Whether the rule was proved for every constant and every input: at each of 1, 8, 16, 32 and 64 bits at which it
    /// fires, or at the widths that it names.
    ///
    /// That is for scalars, with a constant amount in the type of what it shifts. Other types are only tested.
    pub fn is_proved(&self) -> bool {
        self.is_proved
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = match &Vec::from_iter(self.proved_widths.iter().map(u32::to_string))[..] {
            [] => None,
            [only] => Some(format!("{only} bit{}", if only == "1" { "" } else { "s" })),
            [most @ .., last] => Some(format!("{} and {last} bits", most.join(", "))),
        };
        if let (true, Some(widths)) = (self.is_proved, &widths) {
            write!(f, "proved at {widths}")?;
            return self.not_proved.iter().try_for_each(|why| write!(f, "; beyond that, {why}"));
        }
        write!(f, "tested on {} instances, {} of them exhaustively", self.instances, self.exhaustive)?;
        widths.iter().try_for_each(|widths| write!(f, "; right for every constant at {widths}"))?;
        if self.proved > 0 {
            write!(f, "; {} instances right for every input", self.proved)?;
        }
        self.not_proved.iter().try_for_each(|why| write!(f, "; not proved, as {why}"))
    }
}

/// Why a rule fails its check.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It made a wrong rewrite.
    #[error(
        "it is wrong: it turns\n{}\ninto\n{}\nand then, {counterexample}",
        indented(before),
        indented(after)
    )]
    Refuted {
        /// The instance, as a [snippet](snapshot).
        before: String,
        /// What the rule made of it.
        after: String,
        /// An input that tells the two apart.
        counterexample: Box<Counterexample>,
    },
    /// It fired on no instance, for this reason.
    #[error("it never fired: {0}")]
    NeverFired(String),
    /// It rounds differently, or allows that, without the leave of a flag.
    #[error("it is wrong on\n{}\n{reason}", indented(instance))]
    Rounds {
        /// The instance, as a [snippet](snapshot).
        instance: String,
        /// What it has done.
        reason: String,
    },
    /// It panicked, built something invalid, or has an instance that cannot be run.
    #[error("it cannot be checked on\n{}\n{reason}", indented(instance))]
    Broken {
        /// The instance, as a [snippet](snapshot).
        instance: String,
        /// What went wrong.
        reason: String,
    },
}

gmir_ir::debug_as_display!(Fault);

/// The text of an instance, with what its text does not show.
pub(super) fn describe(instance: &Function) -> String {
    let params: Vec<_> = instance.params().iter().map(|&param| snapshot::name(instance, param)).collect();
    let mut text = format!("; arguments: ({})\n", params.join(", "));
    let (model, usual) = (instance.data_model(), gmir_ir::DataModel::default());
    let differences = [
        (model.byte_order != usual.byte_order, "big-endian"),
        (model.scalar_booleans != usual.scalar_booleans, "a wide true is all ones"),
        (model.vector_booleans != usual.vector_booleans, "a wide true in a vector is one"),
        (instance.settings().quiets_nans && super::has_floats(instance), "arithmetic makes NaNs quiet"),
    ];
    differences.iter().filter(|(differs, _)| *differs).for_each(|(_, note)| _ = writeln!(text, "; {note}"));
    text + &snapshot::write(instance)
}
