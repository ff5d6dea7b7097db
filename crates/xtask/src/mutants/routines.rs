//! The conditions of the rules that are written by hand. Each can be dropped while the copy runs.

use super::tokens::{Edit, Token, on_one_line, place, split, walk};
use proc_macro2::Delimiter::Parenthesis;
use std::ops::Range;

/// The methods that ask for an edit. `require` only passes their results on.
const EDITS: [&str; 8] =
    ["replace", "erase", "set_", "extend_load", "move_before", "bypass(", "join_with", "remove_untaken"];

/// Where each condition stands, in order, and its text.
pub(super) fn conditions(source: &str, file: &[Token]) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::<Range<usize>>::new();
    let is_definition = |at: usize| source[..at].ends_with("fn ");
    walk(file, &mut |tokens| {
        let condition = match tokens {
            [name, arguments, ..]
                if matches!(name.text, "require" | "wait_for") && !is_definition(name.place.start) =>
            {
                let arguments = arguments.inside(Parenthesis).unwrap_or_default();
                let condition = split(arguments, ",")
                    .get(usize::from(name.text == "wait_for"))
                    .map(|first| place(first).start);
                condition
                    .zip(arguments.iter().rfind(|token| token.text != ","))
                    .map(|(start, last)| start..last.place.end)
            }
            [helper, _, method, arguments, ..] if (helper.text, method.text) == ("helper", "is_frozen") => {
                Some(helper.place.start..arguments.place.end)
            }
            _ => None,
        };
        let is_edit = |place: &Range<usize>| {
            let asks = |helper, edit| source[place.clone()].contains(&format!("{helper}.{edit}"));
            EDITS.iter().any(|edit| asks("helper", edit) || asks("h", edit))
        };
        let is_nested = |place: &Range<usize>| found.last().is_some_and(|last| last.end > place.start);
        found.extend(condition.filter(|place| !is_edit(place) && !is_nested(place)));
    });
    found.into_iter().map(|place| (place.clone(), on_one_line(&source[place]))).collect()
}

/// Lets the condition at `place` be dropped, by the mutant with this `number`.
pub(super) fn droppable(source: &str, place: Range<usize>, number: usize) -> Edit {
    (place.clone(), format!("crate::runner::holds({number}, {})", &source[place]))
}
