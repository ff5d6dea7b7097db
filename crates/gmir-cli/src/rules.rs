//! `gmir rules`

use crate::jobs::Jobs;
use crate::json::Format;
use anyhow::{Result, ensure};
use gmir::check::{Coverage, RuleChecker, Solver};
use gmir::combine::Instances;
use gmir::{Rule, RuleSet, targets};
use serde_json::json;
use std::io::{self, Write};

/// Less than one check of a file may take, since there are thousands of queries.
const RESOURCE_LIMIT: u32 = Solver::DEFAULT_RESOURCE_LIMIT / 2;

/// List the combine rules, or check them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir rules select
  gmir rules --check sub_of_add")]
pub(crate) struct Args {
    /// Only the rules whose names contain one of these
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Test each rule on instances of many widths, and fail if one is wrong or never fires
    #[arg(long)]
    check: bool,
    /// As --check, and also prove each for every constant with z3, or say what prevents that
    #[arg(long)]
    prove: bool,
    /// With --prove, do not go on to 128 bits
    #[arg(long, requires = "prove")]
    up_to_64: bool,
    /// Test for this many times as long
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    depth: u32,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    format: Format,
}

/// How many rules there are of a sort, and how many of them were proved.
#[derive(Default)]
struct Share {
    proved: usize,
    all: usize,
}

#[derive(Default)]
struct Tally<'a> {
    integer: Share,
    float: Share,
    by_hand: usize,
    not_proved: Vec<&'a str>,
    failed: Vec<&'a str>,
}

impl Args {
    pub(crate) fn run(&self) -> Result<()> {
        let all = built_in_rules()?;
        let is_wanted =
            |name: &str| self.names.is_empty() || self.names.iter().any(|part| name.contains(part));
        let rules: Vec<_> = all.iter().filter(|rule| is_wanted(rule.name())).collect();
        ensure!(!rules.is_empty(), "no rule's name contains `{}`", self.names.join("` or `"));
        let column = rules.iter().map(|rule| rule.name().len()).max().unwrap_or(0);
        if !(self.check || self.prove) {
            for rule in rules {
                let (name, text) = (rule.name(), text(rule));
                let line = self
                    .format
                    .pick(|| format!("{name:column$}  {text}"), || json!({ "rule": name, "text": text }));
                writeln!(io::stdout(), "{line}")?;
            }
            return Ok(());
        }

        // A missing solver is reported once, and before any work.
        self.checker()?;
        let mut tally = Tally::default();
        self.jobs.for_each_of(
            rules.iter().copied(),
            || self.checker(),
            |checker, rule| match checker {
                Ok(checker) => Ok((rule, checker.check(&all, rule.name()))),
                Err(error) => Err(anyhow::anyhow!("{error}")),
            },
            |(rule, outcome)| {
                let name = rule.name();
                tally.add(rule, outcome.as_ref().ok());
                let line = self.format.pick(
                    || match &outcome {
                        Ok(coverage) => format!("{name:column$}  {coverage}"),
                        Err(fault) => format!("{name:column$}  FAILED: {fault}"),
                    },
                    || match &outcome {
                        Ok(coverage) => json!({
                            "rule": name,
                            "verdict": if coverage.is_proved() { "proved" } else { "tested" },
                            "proved_widths": coverage.proved_widths,
                            "proved_instances": coverage.proved,
                            "not_proved": coverage.not_proved,
                            "instances": coverage.instances,
                            "runs": coverage.runs,
                        }),
                        Err(fault) => {
                            json!({ "rule": name, "verdict": "failed", "fault": fault.to_string() })
                        }
                    },
                );
                Ok(writeln!(io::stdout(), "{line}")?)
            },
        )?;
        if !self.format.json {
            tally.summarize(self.prove)?;
        }
        ensure!(tally.failed.is_empty(), "these rules failed: {}", tally.failed.join(", "));
        Ok(())
    }

    fn checker(&self) -> Result<RuleChecker> {
        let checker = RuleChecker::new().with_depth(self.depth);
        let checker = if self.up_to_64 { checker.without_128_bits() } else { checker };
        Ok(if self.prove {
            checker.with_solver(Solver::start()?.with_resource_limit(RESOURCE_LIMIT))
        } else {
            checker
        })
    }
}

/// The standard rules, and then those of each target.
fn built_in_rules() -> Result<RuleSet> {
    let mut rules = gmir::folds::standard_rules();
    for name in targets::names() {
        let mut own = targets::lookup(name, "")?.rules();
        // Related targets share rules.
        for known in rules.iter() {
            own = own.clone().without(known.name()).unwrap_or(own);
        }
        rules = rules.with(own);
    }
    Ok(rules)
}

fn text(rule: &dyn Rule) -> String {
    if let Instances::Pattern(rule) = rule.instances() {
        return rule.text().into();
    }
    let mut roots: Vec<_> = rule.shapes().iter().map(|shape| shape.root()).collect();
    roots.sort_unstable();
    roots.dedup();
    match roots.len() {
        0..=4 => format!(
            "written by hand, for {}",
            roots.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        ),
        count => format!("written by hand, for {count} opcodes"),
    }
}

impl<'a> Tally<'a> {
    fn add(&mut self, rule: &'a dyn Rule, coverage: Option<&Coverage>) {
        let Some(coverage) = coverage else { return self.failed.push(rule.name()) };
        if !matches!(rule.instances(), Instances::Pattern(_)) {
            return self.by_hand += 1;
        }
        let share = if coverage.is_about_floats { &mut self.float } else { &mut self.integer };
        share.all += 1;
        share.proved += usize::from(coverage.is_proved());
        self.not_proved.extend((!coverage.is_proved()).then_some(rule.name()));
    }

    fn summarize(&self, has_proved: bool) -> io::Result<()> {
        let (Self { integer, float, by_hand, not_proved, failed }, mut out) = (self, io::stdout().lock());
        let count = integer.all + float.all + by_hand + failed.len();
        if has_proved && !not_proved.is_empty() {
            writeln!(out, "\npatterns not proved: {}", not_proved.join(", "))?;
        }
        write!(out, "\n{count} checked, {} failed", failed.len())?;
        if has_proved {
            write!(
                out,
                "; proved for every constant: {} of {} integer patterns",
                integer.proved, integer.all
            )?;
            write!(out, " and {} of {} float patterns; {by_hand} written by hand", float.proved, float.all)?;
        }
        writeln!(out)
    }
}
