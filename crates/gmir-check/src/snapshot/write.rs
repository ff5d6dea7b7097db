//! Writes a function as a snippet.

use gmir_ir::domain::{FloatOp, Rounding};
use gmir_ir::opcodes::{G_PARAMS, G_RETURN};
use gmir_ir::{Function, Inst, Reg, print};
use std::collections::HashMap;

/// Writes `function` as a snippet. Registers without names are numbered in the order that they appear, so the
/// text does not depend on what else was built and erased on the way.
pub fn write(function: &Function) -> String {
    let mut spellings = HashMap::new();
    for &reg in function.all_insts().flat_map(|inst| function.results(inst)) {
        if let Some(number) = number(function, reg).filter(|_| function.use_count(reg) > 0) {
            spellings.insert(name(function, reg), number);
        }
    }
    let is_inlined = |reg: &Reg| function.use_count(*reg) > 0 && number(function, *reg).is_some();
    let is_implied = |inst| match function.opcode(inst) {
        G_PARAMS => true,
        G_RETURN => returns_what_is_unused(function, inst),
        _ => function.results(inst).first().is_some_and(is_inlined),
    };

    let (mut lines, mut unnamed) = (Vec::new(), 0..);
    let has_labels = function.blocks().count() > 1;
    for block in function.blocks() {
        lines.extend(has_labels.then(|| format!("bb.{}:", function.label(block).number)));
        for inst in function.insts(block).filter(|&inst| !is_implied(inst)) {
            let text = respell(&function.inst_to_string(inst), |name| {
                let is_numbered = name[1..].bytes().all(|byte| byte.is_ascii_digit());
                let fresh =
                    || if is_numbered { format!("%{}", unnamed.next().unwrap_or(0)) } else { name.into() };
                spellings.entry(name.into()).or_insert_with(fresh).clone()
            });
            lines.push(if has_labels { format!("  {text}") } else { text });
        }
    }
    lines.join("\n")
}

pub(crate) fn name(function: &Function, reg: Reg) -> String {
    let mut name = String::new();
    print::write_reg(&mut name, function, reg);
    name
}

/// The number that spells `reg`, if it is a constant or a splat.
fn number(function: &Function, reg: Reg) -> Option<String> {
    if let Some(value) = function.constant(reg) {
        return Some(if value.is_one() { "1".into() } else { value.to_string() });
    }
    let bits = function.float_constant(reg)?;
    let double =
        FloatOp::Convert(Rounding::NearestEven).evaluate(64, &|_| bits).filter(|double| double.is_exact)?;
    Some(format!("{:?}", f64::from_bits(double.bits.to_u64()?)))
}

/// Whether `ret` is what reading the snippet would add.
fn returns_what_is_unused(function: &Function, ret: Inst) -> bool {
    let is_written = |&inst: &Inst| function.opcode(inst) != G_PARAMS;
    let results = function.all_insts().filter(is_written).flat_map(|inst| function.results(inst));
    let unused = results
        .filter(|&&reg| function.users(reg).all(|user| user == ret) && number(function, reg).is_none());
    function.blocks().count() == 1 && function.all_insts().count() > 2 && unused.eq(function.inputs(ret))
}

/// Replaces each name in `text` that starts with `%`.
fn respell(text: &str, mut spelling: impl FnMut(&str) -> String) -> String {
    let (mut respelt, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('%') {
        let is_in_name = |c: char| c.is_alphanumeric() || "_.-$".contains(c);
        let end = rest[start + 1..].find(|c| !is_in_name(c)).map_or(rest.len(), |length| start + 1 + length);
        respelt += &rest[..start];
        respelt += &spelling(&rest[start..end]);
        rest = &rest[end..];
    }
    respelt + rest
}
