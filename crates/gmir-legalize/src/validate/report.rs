//! What a validator finds.

use crate::table::{LegalizeRule, Query};
use crate::{LegalityTable, LegalizeError, Refusal};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::panic::Location;
use gmir_ir::Opcode;

/// One fault of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFault {
    /// An instruction, or one that its steps lead to, has no step that can be taken.
    Hole(Query, Box<LegalizeError>),
    /// The steps for an instruction do not end.
    Cycle(Query, Box<LegalizeError>),
    /// The steps for an instruction leave a function that the verifier rejects, for this reason.
    Invalid(Query, String),
    /// A call in the table's source adds only rules that never decide anything. This is the first of them.
    NeverMatches(Opcode, LegalizeRule),
}

impl TableFault {
    pub(super) fn of_error(query: Query, error: Box<LegalizeError>) -> Option<Self> {
        match error.refusal {
            Refusal::OutOfScope(_) => None,
            Refusal::Cycle | Refusal::TooLarge => Some(Self::Cycle(query, error)),
            _ => Some(Self::Hole(query, error)),
        }
    }

    /// The opcode that was being tried.
    pub fn opcode(&self) -> Opcode {
        match self {
            Self::Hole(query, _) | Self::Cycle(query, _) | Self::Invalid(query, _) => query.opcode,
            Self::NeverMatches(opcode, _) => *opcode,
        }
    }

    /// The opcode whose rules are to be mended.
    fn cause(&self) -> Opcode {
        if let Self::Hole(_, error) = self { error.query.opcode } else { self.opcode() }
    }
}

impl fmt::Display for TableFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hole(query, error) | Self::Cycle(query, error) => {
                write!(f, "{} at {query:#}", if matches!(self, Self::Hole(..)) { "hole" } else { "cycle" })?;
                if (error.query.opcode, error.query.types) != (query.opcode, query.types) {
                    write!(f, ", which leads to {}", error.query)?;
                }
                write!(f, ": {}", error.refusal)
            }
            Self::Invalid(query, reason) => write!(f, "invalid result for {query:#}: {reason}"),
            Self::NeverMatches(opcode, rule) => {
                write!(f, "a rule of {opcode} never matches: {rule}")?;
                rule.written_at.iter().try_for_each(|place| write!(f, " ({place})"))
            }
        }
    }
}

/// The outcome of a validation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many instructions were tried.
    pub tried: usize,
    /// The faults, grouped by opcode.
    pub faults: Vec<TableFault>,
}

/// Prints the first few faults of each cause, since one missing rule gives many, and then the totals.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 3;
        let mut faults: Vec<_> = self.faults.iter().collect();
        faults.sort_by_key(|fault| (fault.cause(), fault.opcode() != fault.cause()));
        for alike in faults.chunk_by(|first, second| first.cause() == second.cause()) {
            alike.iter().take(SHOWN).try_for_each(|fault| writeln!(f, "{fault}"))?;
            if alike.len() > SHOWN {
                writeln!(f, "  and {} more of {}", alike.len() - SHOWN, alike[0].cause())?;
            }
        }
        let plural = if self.faults.len() == 1 { "" } else { "s" };
        write!(f, "{} instructions tried, {} fault{plural}", self.tried, self.faults.len())
    }
}

/// For each call that added rules, the first of them, until one of them matches.
///
/// A call serves several opcodes, and one in a helper serves several chains, so it is needed if any of them needs it.
#[derive(Default)]
pub(super) struct Matches<'a>(BTreeMap<&'static Location<'static>, Option<(Opcode, &'a LegalizeRule)>>);

impl<'a> Matches<'a> {
    pub(super) fn note(&mut self, table: &'a LegalityTable, opcode: Opcode, queries: &[Query]) {
        let chain = table.rules(opcode);
        let mut has_matched = alloc::vec![false; chain.len()];
        for position in
            queries.iter().filter_map(|query| chain.iter().position(|rule| rule.condition.holds(query)))
        {
            has_matched[position] = true;
        }
        for (rule, has_matched) in chain.iter().zip(has_matched) {
            let Some(place) = rule.written_at else { continue };
            self.0.entry(place).or_insert(Some((opcode, rule))).take_if(|_| has_matched);
        }
    }

    pub(super) fn unmatched(self) -> impl Iterator<Item = TableFault> {
        self.0.into_values().flatten().map(|(opcode, rule)| TableFault::NeverMatches(opcode, rule.clone()))
    }
}
