//! Ordered collections of rules.

use crate::pattern::PatternRule;
use crate::{CombinerHelper, Rule};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use gmir_ir::Inst;

/// One rule or several.
pub trait Rules {
    /// Appends the rules to `set`.
    fn add_to(self, set: &mut RuleSet);
}

impl<R: Rule + 'static> Rules for R {
    fn add_to(self, set: &mut RuleSet) {
        set.rules.push(Entry::Other(Arc::new(self)));
    }
}

impl Rules for RuleSet {
    fn add_to(mut self, set: &mut RuleSet) {
        set.rules.append(&mut self.rules);
    }
}

/// No rule has this name.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule named `{name}`{}", hint(suggestion))]
#[non_exhaustive]
pub struct UnknownRule {
    /// The name that was asked for.
    pub name: String,
    /// The rule with the most similar name, if it is near enough to have been meant.
    pub suggestion: Option<String>,
}

gmir_ir::debug_as_display!(UnknownRule);

fn hint(suggestion: &Option<String>) -> String {
    suggestion.as_ref().map(|name| alloc::format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// How many bytes must be inserted, removed or changed to make one text the other.
fn edit_distance(first: &str, second: &str) -> usize {
    let mut row: Vec<usize> = (0..=second.len()).collect();
    for byte in first.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (column, other) in second.bytes().enumerate() {
            let changed = diagonal + usize::from(!byte.eq_ignore_ascii_case(&other));
            diagonal = row[column + 1];
            row[column + 1] = changed.min(diagonal + 1).min(row[column] + 1);
        }
    }
    row[second.len()]
}

/// Rules in the order that they are tried. Cloning it shares the rules.
#[derive(Clone, Default)]
pub struct RuleSet {
    rules: Vec<Entry>,
}

/// Most rules are patterns, which need neither a box nor a virtual call.
#[derive(Clone)]
pub(crate) enum Entry {
    Pattern(&'static PatternRule),
    Other(Arc<dyn Rule>),
}

impl Entry {
    fn rule(&self) -> &dyn Rule {
        match self {
            Self::Pattern(rule) => *rule,
            Self::Other(rule) => &**rule,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.rule().name()
    }

    #[inline(always)]
    pub(crate) fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        match self {
            Self::Pattern(rule) => rule.try_at(helper, root),
            Self::Other(rule) => rule.combine(helper, root),
        }
    }
}

/// Appends `rules` to `set`.
pub fn add_rules(rules: &'static [PatternRule], set: &mut RuleSet) {
    set.rules.extend(rules.iter().map(Entry::Pattern));
}

impl RuleSet {
    /// A set with no rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `rules` after those already here.
    pub fn with(mut self, rules: impl Rules) -> Self {
        rules.add_to(&mut self);
        self
    }

    /// Removes the rule called `name`.
    pub fn without(mut self, name: &str) -> Result<Self, UnknownRule> {
        self.only(name)?;
        self.rules.retain(|rule| rule.name() != name);
        Ok(self)
    }

    /// A set of just the rule called `name`.
    pub fn only(&self, name: &str) -> Result<Self, UnknownRule> {
        let rules: Vec<_> = self.rules.iter().filter(|rule| rule.name() == name).cloned().collect();
        if rules.is_empty() { Err(self.unknown(name)) } else { Ok(Self { rules }) }
    }

    fn unknown(&self, name: &str) -> UnknownRule {
        let nearest = self.iter().map(|rule| (edit_distance(name, rule.name()), rule.name())).min();
        let suggestion = nearest.filter(|&(distance, _)| distance <= name.len().div_ceil(3));
        UnknownRule { name: name.into(), suggestion: suggestion.map(|(_, name)| name.into()) }
    }

    /// The rules, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &dyn Rule> {
        self.rules.iter().map(Entry::rule)
    }

    #[inline]
    pub(crate) fn get(&self, number: usize) -> &Entry {
        &self.rules[number]
    }
}

impl core::fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.iter().map(Rule::name)).finish()
    }
}
