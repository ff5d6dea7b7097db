//! `gmir legality`.

use crate::json::Format;
use crate::output::Output;
use crate::passes::{TargetOption, target_help};
use anyhow::{Context, Result, anyhow, bail, ensure};
use gmir::Target;
use gmir::ir::{AttrKind, FloatPredicate, IntPredicate, Llt, Opcode, OpcodeInfo, Properties};
use gmir::legalize::table::{MemoryQuery, Query};
use gmir::legalize::validate::TableFault;
use serde_json::json;
use std::fmt::Write;

/// Print a target's legality table, explain the steps for one instruction, or look for faults in the table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir legality --target riscv64 G_CTPOP
  gmir legality --target aarch64 G_MUL s128
  gmir legality --target x86_64 --validate G_ADD")]
#[command(mut_arg("json", |json| json.requires("validate")))]
#[command(mut_arg("target", |target| target.required(true).help(target_help())))]
pub(crate) struct Args {
    /// Print only the rules of this opcode, such as `G_ADD` or `add`
    #[arg(value_parser = known_opcode)]
    opcode: Option<&'static OpcodeInfo>,
    /// Explain the steps for the opcode at these types, one for each of its type indices
    #[arg(value_name = "TYPE")]
    types: Vec<String>,
    #[command(flatten)]
    target: TargetOption,
    /// Report holes, cycles and rules that never match
    #[arg(long, conflicts_with = "types")]
    validate: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    details: Details,
}

/// What rules can ask of an instruction besides its types.
#[derive(clap::Args)]
#[group(requires = "types")]
#[command(next_help_heading = "The instruction to explain")]
struct Details {
    /// The predicate of a comparison, such as `slt` or `one`
    #[arg(long, value_name = "P")]
    predicate: Option<String>,
    /// The immediate, such as the width of a `G_SEXT_INREG`
    #[arg(long, value_name = "N")]
    immediate: Option<u32>,
    /// Make its last input this constant
    #[arg(long, value_name = "N")]
    constant: Option<u64>,
    /// The type in memory
    #[arg(long, value_name = "TYPE")]
    memory: Option<String>,
    /// The alignment of the access, in bytes
    #[arg(long, value_name = "N")]
    align: Option<u32>,
    /// Make the access atomic
    #[arg(long)]
    atomic: bool,
    /// Put it in a function in LLVM's form
    #[arg(long)]
    llvm_form: bool,
}

fn known_opcode(name: &str) -> Result<&'static OpcodeInfo, String> {
    let found = Opcode::built_in().find(|info| info.name == name || info.short_name == name);
    found.ok_or_else(|| "there is no such opcode".into())
}

fn parse_type(target: &dyn Target, text: &str) -> Result<Llt> {
    gmir::text::parse_type(text, &target.data_model())
        .map_err(|error| anyhow!("cannot read the type `{text}`: {}", error.message()))
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let target = self.target.resolve(None)?.context("name a target with `--target`")?;
        let (mut text, mut output) = (String::new(), Output::open(None)?);
        let outcome = match self.opcode {
            _ if self.validate => validate(&mut text, &*target, self.opcode, self.format),
            None => Ok(write!(text, "{}", target.legality())?),
            Some(info) if self.types.is_empty() || info.has(Properties::STRUCTURAL) => {
                print_chain(&mut text, &*target, info)
            }
            Some(info) => explain(&mut text, &*target, &self.query(&*target, info)?),
        };
        output.write(&text)?;
        output.commit().and(outcome)
    }

    /// The plainest instruction at the types, with the details that were asked for.
    fn query(&self, target: &dyn Target, info: &OpcodeInfo) -> Result<Query> {
        let types = self.types.iter().map(|text| parse_type(target, text)).collect::<Result<Vec<_>>>()?;
        ensure!(
            types.len() == info.classes.len(),
            "{} takes {} type(s), of the classes {:?}",
            info.name,
            info.classes.len(),
            info.classes
        );
        let bare = Query::new(info.opcode, types.iter().copied());
        let candidates = target.validator().with_types(types).queries(info.opcode);
        let mut query = candidates.into_iter().find(|query| query.types == bare.types).unwrap_or(bare);
        self.details.apply(target, info, &mut query)?;
        Ok(query)
    }
}

impl Details {
    fn apply(&self, target: &dyn Target, info: &OpcodeInfo, query: &mut Query) -> Result<()> {
        let name = info.name;
        query.is_llvm_form = self.llvm_form;
        if let Some(keyword) = &self.predicate {
            let int = IntPredicate::from_keyword(keyword).filter(|_| info.attr == AttrKind::IntPredicate);
            let float =
                FloatPredicate::from_keyword(keyword).filter(|_| info.attr == AttrKind::FloatPredicate);
            ensure!(int.is_some() || float.is_some(), "{name} has no predicate `{keyword}`");
            (query.int_predicate, query.float_predicate) = (int, float);
        }
        if self.immediate.is_some() {
            ensure!(info.attr == AttrKind::Imm, "{name} has no immediate");
            query.immediate = self.immediate;
        }
        if self.constant.is_some() {
            let index = info.inputs.last().with_context(|| format!("{name} has no inputs"))?;
            query.constants[usize::from(*index)] = self.constant;
        }
        if self.memory.is_some() || self.align.is_some() || self.atomic {
            ensure!(info.memory_operands != 0, "{name} has no memory access");
            let usual = query.access.unwrap_or(MemoryQuery::plain(query.ty(0)));
            let ty = self.memory.as_ref().map_or(Ok(usual.ty), |text| parse_type(target, text))?;
            let access = query.access.insert(MemoryQuery::plain(ty));
            access.align = self.align.unwrap_or(access.align);
            access.is_atomic = usual.is_atomic || self.atomic;
        }
        Ok(())
    }
}

fn print_chain(out: &mut String, target: &dyn Target, info: &OpcodeInfo) -> Result<()> {
    writeln!(out, "{}:", info.name)?;
    match target.legality().rules(info.opcode) {
        [] => writeln!(out, "  {}", target.legality().step(&Query::new(info.opcode, [])))?,
        chain => chain.iter().try_for_each(|rule| writeln!(out, "  {rule}"))?,
    }
    Ok(())
}

fn explain(out: &mut String, target: &dyn Target, query: &Query) -> Result<()> {
    let Some(explanation) = target.validator().explain(query) else {
        bail!("{query:#} is not a valid instruction");
    };
    write!(out, "{explanation}")?;
    let function = explanation.outcome().map_err(Clone::clone)?;
    out.push('\n');
    gmir::ir::write_body(out, function, "");
    Ok(())
}

fn validate(out: &mut String, target: &dyn Target, only: Option<&OpcodeInfo>, format: Format) -> Result<()> {
    let report = match only {
        Some(info) => target.validator().with_opcodes([info.opcode]).run(),
        None => target.validator().run(),
    };
    let describe =
        |fault: &TableFault| json!({ "opcode": fault.opcode().to_string(), "message": fault.to_string() });
    let faults: Vec<_> = report.faults.iter().map(describe).collect();
    let json = || json!({ "target": target.name(), "tried": report.tried, "faults": faults });
    writeln!(out, "{}", format.pick(|| report.to_string(), json))?;
    ensure!(report.faults.is_empty(), "the table of {} has faults", target.name());
    Ok(())
}
