//! The small ways to break a rule of `rules!`.

use super::tokens::{Edit, Token, edited, on_one_line, place, split, walk};
use proc_macro2::Delimiter::{Brace, Bracket, Parenthesis};
use std::collections::HashMap;

/// Each word or operator, and the likeliest slip for it.
#[rustfmt::skip]
const SLIPS: &[(&str, &str)] = &[
    ("<", "<="), ("<=", "<"), (">", ">="), (">=", ">"), ("true", "false"), ("false", "true"),
    ("eq", "ne"), ("ne", "eq"), ("ult", "ule"), ("ule", "ult"), ("ugt", "uge"), ("uge", "ugt"),
    ("slt", "sle"), ("sle", "slt"), ("sgt", "sge"), ("sge", "sgt"),
];

/// The slip for a predicate where the likeliest is among its alternatives, and so would add no case.
#[rustfmt::skip]
const OTHER_SIGNS: &[(&str, &str)] = &[
    ("eq", "ule"), ("ne", "sgt"), ("ult", "slt"), ("ule", "sle"), ("ugt", "sgt"), ("uge", "sge"),
    ("slt", "ult"), ("sle", "ule"), ("sgt", "ugt"), ("sge", "uge"),
];

/// The opcodes whose last two inputs do not commute. A variable called `op` may hold one.
const ORDERED: &[&str] = &[
    "sub",
    "udiv",
    "sdiv",
    "urem",
    "srem",
    "shl",
    "lshr",
    "ashr",
    "rotl",
    "rotr",
    "icmp",
    "select",
    "fsub",
    "fdiv",
    "fma",
    "fcmp",
    "fcopysign",
    "op",
];

/// Each flag, and the opcodes that take it.
const FLAGS: [(&str, &[&str]); 3] = [
    ("nuw", &["add", "sub", "mul", "shl", "neg", "trunc"]),
    ("nsw", &["add", "sub", "mul", "shl", "neg", "trunc"]),
    ("exact", &["udiv", "sdiv", "lshr", "ashr"]),
];

/// A broken rule.
pub(super) struct Broken {
    /// The rule's name, and what has changed to what.
    pub(super) description: String,
    pub(super) attributes: String,
    /// All that follows the name.
    pub(super) text: String,
}

/// The mutants of the rules that a file defines. Some will not compile.
pub(super) fn mutants(source: &str, file: &[Token]) -> Vec<Broken> {
    let sets = file.windows(3).filter(|tokens| (tokens[0].text, tokens[1].text) == ("rules", "!"));
    let rules =
        sets.filter_map(|tokens| tokens[2].inside(Brace)).flat_map(|set| split(set, ";").into_iter().skip(1));
    rules.filter_map(|rule| of_rule(source, rule)).flatten().collect()
}

fn of_rule(source: &str, rule: &[Token]) -> Option<Vec<Broken>> {
    let position = |text: &str| rule.iter().position(|token| token.text == text);
    let (colon, arrow) = (position(":")?, position("=>")?);
    let guard = position("if").filter(|&guard| guard < arrow).unwrap_or(arrow);
    let (pattern, result) = (&rule[colon + 1..guard], &rule[arrow + 1..]);

    let mut changes: Vec<Vec<Edit>> = Vec::new();
    let conditions = split(rule.get(guard + 1..arrow).unwrap_or_default(), "&&");
    changes.extend(
        conditions
            .iter()
            .filter(|test| test[0].text != "let" && !asks_only_target(&source[place(test)]))
            .map(|test| vec![(place(test), "true".into())]),
    );
    walk(pattern, &mut |tokens| changes.extend(in_pattern(tokens).into_iter().map(|edit| vec![edit])));
    walk(&rule[colon + 1..], &mut |tokens| changes.extend(anywhere(tokens).map(|edit| vec![edit])));
    walk(result, &mut |tokens| changes.extend(in_result(source, tokens).into_iter().map(|edit| vec![edit])));
    changes.extend(kept_flags(pattern, result));
    changes.retain_mut(|edits| avoid_alternatives(source, &mut edits[0]).is_some());

    let (name, body) = (rule[colon - 1].text, place(&rule[colon + 1..]));
    let attributes = rule[..colon - 1].iter().map(|token| token.text).collect::<String>();
    let mut seen = HashMap::<String, u32>::new();
    let broken = changes.iter().map(|edits| {
        let (place, new) = &edits[0];
        let change = on_one_line(&format!("{name}: {} -> {new}", &source[place.clone()]));
        let description = match *seen.entry(change.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => change,
            count => format!("{change} (place {count})"),
        };
        let text = on_one_line(&edited(source, body.clone(), edits));
        Broken { description, attributes: attributes.clone(), text }
    });
    Some(broken.collect())
}

/// Makes a change of predicate bring in one that is not listed beside it already, if there is any.
fn avoid_alternatives(source: &str, (place, new): &mut Edit) -> Option<()> {
    let Some(&(_, other)) = OTHER_SIGNS.iter().find(|slip| slip.0 == &source[place.clone()]) else {
        return Some(());
    };
    let ends_list = |c: char| !(c.is_ascii_lowercase() || c.is_whitespace() || c == '|');
    let list = &source
        [source[..place.start].rfind(ends_list)? + 1..place.end + source[place.end..].find(ends_list)?];
    let is_listed = |slip: &str| list.split('|').any(|listed| listed.trim() == slip);
    if is_listed(new) {
        *new = Some(other).filter(|other| !is_listed(other))?.into();
    }
    Some(())
}

fn asks_only_target(condition: &str) -> bool {
    condition.starts_with("has(h,") || condition.trim_start_matches('!').starts_with("h.profitability()")
}

/// Drops `one_use`, or a flag that the pattern needs.
fn in_pattern(tokens: &[Token]) -> Vec<Edit> {
    let flags = split(tokens[0].inside(Bracket).unwrap_or_default(), ",");
    let without = |dropped: usize| {
        let rest = flags.iter().enumerate().filter(|flag| flag.0 != dropped);
        let rest: Vec<String> = rest.map(|(_, flag)| flag.iter().map(|token| token.text).collect()).collect();
        (
            tokens[0].place.clone(),
            if rest.is_empty() { String::new() } else { format!("[{}]", rest.join(", ")) },
        )
    };
    match tokens[0].text {
        "one_use" => vec![(tokens[0].place.clone(), String::new())],
        _ => (0..flags.len()).filter(|&index| flags[index].len() == 1).map(without).collect(),
    }
}

/// Moves a number or a bound by one, or changes a predicate.
fn anywhere(tokens: &[Token]) -> Option<Edit> {
    let slip = SLIPS.iter().find(|slip| slip.0 == tokens[0].text).map(|slip| slip.1.into());
    match tokens {
        [dot, method, call, ..]
            if dot.text == "." && matches!(method.text, "inverse" | "unsigned" | "swapped") =>
        {
            Some((dot.place.start..call.place.end, String::new()))
        }
        [equals, bound, ..] if (equals.text, bound.text) == ("==", "width") => {
            Some((bound.place.clone(), "width - 1".into()))
        }
        [token, ..] => Some((
            token.place.clone(),
            slip.or_else(|| Some((token.text.parse::<u32>().ok()? + 1).to_string()))?,
        )),
        [] => None,
    }
}

/// Drops a freeze, swaps two operands, or sets a flag whatever the pattern had.
fn in_result(source: &str, tokens: &[Token]) -> Vec<Edit> {
    if let Some(flags) = tokens[0].inside(Bracket) {
        let carried = split(flags, ",").into_iter().filter(|flag| flag.len() > 1);
        let always = carried.clone().map(|flag| (place(flag), flag[0].text.into()));
        return always
            .chain(carried.filter(|flag| flag.len() > 2).map(|flag| (place(&flag[2..]), String::new())))
            .collect();
    }
    let Some(group) = tokens.iter().skip(1).find(|token| token.inside(Bracket).is_none()) else {
        return Vec::new();
    };
    let operands = split(group.inside(Parenthesis).unwrap_or_default(), ",");
    let text = |operand: &[Token]| source[place(operand)].to_owned();
    match (tokens[0].text, &operands[..]) {
        ("freeze", [value]) => vec![(tokens[0].place.start..group.place.end, text(value))],
        (opcode, [.., first, second]) if ORDERED.contains(&opcode) => {
            vec![(place(first).start..place(second).end, format!("{}, {}", text(second), text(first)))]
        }
        _ => Vec::new(),
    }
}

/// Carries a flag from the root over to what replaces it.
fn kept_flags(pattern: &[Token], result: &[Token]) -> Vec<Vec<Edit>> {
    let marked = |term: &[Token], flag: &str, opcodes: &[&str]| match term {
        [opcode, operands, ..]
            if opcodes.contains(&opcode.text) && operands.inside(Parenthesis).is_some() =>
        {
            Some((opcode.place.clone(), format!("{}[{flag}?]", opcode.text)))
        }
        _ => None,
    };
    FLAGS
        .iter()
        .filter_map(|(flag, opcodes)| {
            Some(vec![marked(pattern, flag, opcodes)?, marked(result, flag, opcodes)?])
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::tokens::read;

    #[test]
    fn a_rule_is_broken_in_each_way() {
        let source = "rules! { Set; /// Why.\n r: shl(one_use add[nuw](x, y), #n) if n < 2 && let k = n => sub(freeze(x), y); }";
        let mutants = super::mutants(source, &read(source).unwrap());
        let (pattern, guard, result) =
            ("shl(one_use add[nuw](x, y), #n)", "if n < 2 && let k = n", "=> sub(freeze(x), y)");
        let keeping =
            |flag| format!("shl[{flag}?](one_use add[nuw](x, y), #n) {guard} => sub[{flag}?](freeze(x), y)");
        let expected = [
            format!("{pattern} if true && let k = n {result}"),
            format!("shl( add[nuw](x, y), #n) {guard} {result}"),
            format!("shl(one_use add(x, y), #n) {guard} {result}"),
            format!("{pattern} if n <= 2 && let k = n {result}"),
            format!("{pattern} if n < 3 && let k = n {result}"),
            format!("{pattern} {guard} => sub(y, freeze(x))"),
            format!("{pattern} {guard} => sub(x, y)"),
            keeping("nuw"),
            keeping("nsw"),
        ];
        assert_eq!(Vec::from_iter(mutants.into_iter().map(|mutant| mutant.text)), expected);
    }

    #[test]
    fn a_predicate_slips_to_one_that_is_not_among_its_alternatives() {
        let source = "rules! { Set; r: icmp(ult | ule | sle, x, x) => x; }";
        let mutants = super::mutants(source, &read(source).unwrap());
        let descriptions = Vec::from_iter(mutants.into_iter().map(|mutant| mutant.description));
        assert_eq!(descriptions, ["r: ult -> slt", "r: sle -> slt"]);
    }
}
