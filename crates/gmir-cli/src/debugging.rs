//! The options that switch rules off, and show or check what they do.

use anyhow::Result;
use gmir::Pipeline;
use std::cmp::Reverse;
use std::io::{self, Write};

#[derive(clap::Args)]
pub(crate) struct RuleOptions {
    /// Rules to switch off, separated by commas. `gmir rules` lists them
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    without: Vec<String>,
}

impl RuleOptions {
    pub(crate) fn apply(&self, pipeline: Pipeline) -> Result<Pipeline> {
        let mut names: Vec<_> = self.without.iter().map(|name| name.trim()).collect();
        names.sort_unstable();
        names.dedup();
        Ok(names.into_iter().try_fold(pipeline, Pipeline::without_rule)?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
pub(crate) struct Debugging {
    #[command(flatten)]
    rules: RuleOptions,
    /// Print each change to standard error, with its rule and a diff
    #[arg(long)]
    trace: bool,
    /// Print how often each rule fired to standard error
    #[arg(long)]
    count_rules: bool,
    /// Stop combining after this many rewrites, counted over the whole file
    #[arg(long, value_name = "N")]
    stop_after: Option<u64>,
    /// Check each change in the interpreter, and fail at the first wrong one
    #[arg(long)]
    validate: bool,
}

impl Debugging {
    /// Whether one pipeline must see every function, in order.
    pub(crate) fn needs_one_job(&self) -> bool {
        self.trace || self.count_rules || self.stop_after.is_some()
    }

    pub(crate) fn apply(&self, pipeline: Pipeline) -> Result<Pipeline> {
        let mut pipeline = self.rules.apply(pipeline)?;
        if self.trace {
            pipeline = pipeline.with_trace(|change| _ = writeln!(io::stderr(), "{change}"));
        }
        if let Some(limit) = self.stop_after {
            pipeline = pipeline.with_rewrite_limit(limit);
        }
        if self.validate {
            pipeline =
                pipeline.with_validation(|change| gmir::check::find_fault(change.before, change.after));
        }
        Ok(pipeline)
    }

    /// The rules that `pipeline` has applied, the busiest first, if they were asked for.
    pub(crate) fn rule_counts<'a>(&self, pipeline: &'a Pipeline) -> Option<Vec<(&'a str, u64)>> {
        let mut counts: Vec<_> = pipeline.rule_counts().filter(|&(_, count)| count > 0).collect();
        counts.sort_unstable_by_key(|&(name, count)| (Reverse(count), name));
        self.count_rules.then_some(counts)
    }
}
