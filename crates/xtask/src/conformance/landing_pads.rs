//! Gives a function back its table of landing pads, which it loses in a `.mir` file, with or without gmir.
//!
//! The labels around each invoke and at each pad get names before llc reads the file. The table is then written
//! from the order of those names in the assembly, in the form that the Itanium ABI's personality routine reads.

use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::BTreeSet;
use std::fmt::Write;

const UNNAMED: &str = "EH_LABEL <mcsymbol >";
const PREFIX: &str = ".Leh_";

pub(super) fn are_in(mir: &str) -> bool {
    mir.contains(&format!("<mcsymbol {PREFIX}"))
}

/// A label is called `.Leh_FUNCTION_PAD_ROLE`, after the numbers of its document and of its pad's block.
pub(super) fn name_labels(file: &str) -> Result<String> {
    if !file.contains(UNNAMED) {
        return Ok(file.into());
    }
    let (block, successor) = (Regex::new(r"^  bb\.(\d+)")?, Regex::new(r"%bb\.(\d+)")?);
    let failed = Regex::new(r"\nfailedISel: +true")?;
    let mut documents = Vec::new();
    for (function, text) in file.split("\n---\n").enumerate() {
        // llc drops the body of a function that is marked as failed.
        if failed.is_match(text) {
            documents.push(text.into());
            continue;
        }
        let pads: Vec<_> = pads(text).map(|(number, _)| number).collect();
        let (mut own_pad, mut next_pad, mut labels) = (None, None, 0);
        let mut lines = Vec::new();
        for line in text.split('\n') {
            if let Some(found) = block.captures(line) {
                (own_pad, next_pad) = (pads.iter().find(|pad| **pad == &found[1]), None);
            } else if line.trim_start().starts_with("successors:") {
                next_pad =
                    successor.captures_iter(line).find_map(|it| pads.iter().find(|pad| **pad == &it[1]));
            } else if line.contains(UNNAMED) {
                let name = if let Some(pad) = own_pad.take() {
                    format!("{pad}_pad")
                } else {
                    labels += 1;
                    let pad =
                        next_pad.context("an invoke's block has no landing pad among its successors")?;
                    format!("{pad}_{}{labels}", if labels % 2 == 1 { "begin" } else { "end" })
                };
                lines.push(line.replace(UNNAMED, &format!("EH_LABEL <mcsymbol {PREFIX}{function}_{name}>")));
                continue;
            }
            lines.push(line.into());
        }
        documents.push(lines.join("\n"));
    }
    Ok(documents.join("\n---\n"))
}

/// The number of each landing pad, and the name of its block in the IR.
fn pads(function: &str) -> impl Iterator<Item = (&str, &str)> {
    let heads = function.lines().filter(|line| line.contains("landing-pad"));
    heads.filter_map(|line| {
        let (label, attributes) = line.strip_prefix("  bb.")?.split_once(' ')?;
        let numbered = || Some((label, attributes.split_once("%ir-block.")?.1.split([',', ')']).next()?));
        label.split_once('.').or_else(numbered)
    })
}

pub(super) fn add_tables(assembly: &str, mir: &str) -> Result<String> {
    let label = Regex::new(&format!(r"(?m)^({}(\d+)_(\d+)_(begin|end)\d+):", regex::escape(PREFIX)))?;
    let (mut code, mut tables) = (String::new(), String::new());
    for text in assembly.split_inclusive("\t.cfi_endproc\n") {
        let labels: Vec<_> = label.captures_iter(text).collect();
        let Some(function) = labels.first().map(|first| &first[2]) else {
            code += text;
            continue;
        };
        let (own, catches) = (format!("{PREFIX}{function}"), catches(mir, function.parse()?)?);
        let opening = format!(
            "{own}_start:\n\t.cfi_startproc\n\t.cfi_personality 155, {PREFIX}personality\n\t.cfi_lsda 27, {own}_table\n"
        );
        code += &text
            .replace("\t.cfi_startproc\n", &opening)
            .replace("\t.cfi_endproc\n", &format!("{own}_finish:\n\t.cfi_endproc\n"));

        // Types are absolute pointers, and call sites are words.
        writeln!(tables, "{own}_table:\n\t.byte 255, 0\n\t.uleb128 {own}_types - {own}_head\n{own}_head:")?;
        writeln!(tables, "\t.byte 3\n\t.uleb128 {}", 13 * (labels.len() + 1))?;
        let mut site = (format!("{own}_start"), String::from("0"), 0);
        for next in labels.iter().map(Some).chain([None]) {
            let end = next.map_or(format!("{own}_finish"), |next| next[1].into());
            let (start, pad, action) = site;
            writeln!(tables, "\t.4byte {start} - {own}_start, {end} - {start}, {pad}\n\t.byte {action}")?;
            site = match next.filter(|next| &next[4] == "begin") {
                Some(next) => {
                    let action = u8::from(catches.pads.contains(&next[3]));
                    (end, format!("{own}_{}_pad - {own}_start", &next[3]), action)
                }
                None => (end, "0".into(), 0),
            };
        }
        // The one action catches type 1, or else cleans up, which is harmless for a pad that has nothing to clean.
        writeln!(tables, "\t.byte 1, 1, 0, 0\n\t.8byte {}\n{own}_types:", catches.type_info)?;
    }
    Ok(format!("{code}\t.data\n\t.p2align 3\n{PREFIX}personality:\n\t.8byte __gxx_personality_v0\n{tables}"))
}

struct Catches<'a> {
    /// The pads that catch. The others only clean up.
    pads: BTreeSet<&'a str>,
    type_info: &'a str,
}

/// The numbers that the translator gave to several types are lost too, so a function may catch only one.
fn catches(mir: &str, function: usize) -> Result<Catches<'_>> {
    let document = mir.split("\n---\n").nth(function).context("a label of no function")?;
    let name = document.lines().find_map(|line| line.strip_prefix("name:")).context("no name")?;
    let name = name.trim().trim_matches('\'');
    let definition = Regex::new(&format!(r#"(?ms)^  define [^\n]*@"?{}"?\(.*?^  \}}"#, regex::escape(name)))?;
    let ir = definition.find(mir).with_context(|| format!("{name} has no IR"))?.as_str();
    let (mut catching, mut types) = (BTreeSet::new(), BTreeSet::new());
    for (number, block) in pads(document) {
        let (_, rest) =
            ir.split_once(&format!("\n  {block}:")).with_context(|| format!("no block {block}"))?;
        let lines = rest.lines().skip(1).map(str::trim).take_while(|line| !line.is_empty());
        for type_info in lines.filter_map(|line| line.strip_prefix("catch ptr ")?.split(',').next()) {
            catching.insert(number);
            types.insert(type_info.strip_prefix('@').unwrap_or("0"));
        }
    }
    ensure!(types.len() <= 1, "{name} catches several types, and its table cannot be restored");
    Ok(Catches { pads: catching, type_info: types.pop_first().unwrap_or("0") })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "--- |\n  define void @f() {\n  lpad:\n    %a = landingpad { ptr, i32 }\n      \
        catch ptr @_ZTIi\n  }\n---\nname: f\nbody: |\n  bb.0:\n    successors: %bb.1(0x1), %bb.2(0x2)\n    \
        EH_LABEL <mcsymbol >\n    EH_LABEL <mcsymbol >\n  bb.1:\n  bb.2.lpad (landing-pad):\n    \
        EH_LABEL <mcsymbol >\n";

    #[test]
    fn an_invoke_is_tied_to_its_pad_and_type() {
        let named = name_labels(FILE).unwrap();
        let labels: Vec<_> =
            named.split("<mcsymbol ").skip(1).filter_map(|it| it.split('>').next()).collect();
        assert_eq!(labels, [".Leh_1_2_begin1", ".Leh_1_2_end2", ".Leh_1_2_pad"]);
        let assembly = format!("f:\n\t.cfi_startproc\n{}:\n\t.cfi_endproc\n", labels.join(":\n"));
        let tables = add_tables(&assembly, &named).unwrap();
        assert!(tables.contains(".Leh_1_2_end2 - .Leh_1_2_begin1, .Leh_1_2_pad - .Leh_1_start\n\t.byte 1\n"));
        assert!(tables.contains(".8byte _ZTIi\n"));
    }
}
