//! No damage to a file makes the reader or the verifier panic, and what they accept survives a round trip.

use super::{LLVM_FORM, OWN_FORM, rewritten};
use proptest::prelude::*;
use proptest::sample::{Index, select};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\n", " ", "\t", "\r", "\0", "\u{1}", "é", "\u{feff}", "%", "$", "@", "&", "!", "#", ";", ":", "::", ",", "=", ".", "-", "+",
    "(", ")", "<", ">", "[", "]", "{", "}", "'", "\"", "`", "\\", "|", "*", "/*", "*/", "\n---\n", "\n...\n", "0", "9", "65536",
    "4294967295", "99999999999999999999", "undef ", "def ", "killed ", ".sub_32", ":gpr", "COPY", "DBG_VALUE", "RET", "G_PARAMS",
    "G_RETURN", "G_INTRINSIC", ", debug-location !1", ", pcsections !1", "%bb.1", "%0", "%x", "%stack.0", "%jump-table.0",
    "\nsignature: () -> ()", "\ncallSites: [{ bb: 0, offset: 1 }]", "\nfixedStack: [{ id: 0 }]",
];

#[derive(Clone, Debug)]
enum Mutation {
    Insert(Index, &'static str),
    Delete(Index, usize),
    Replace { word: Index, with: Index },
    ReplaceWithFragment(Index, &'static str),
    CopyLine { from: Index, to: Index },
    DeleteLine(Index),
    Truncate(Index),
}

impl Mutation {
    fn apply(&self, text: &str) -> String {
        let place = |index: &Index| text.floor_char_boundary(index.index(text.len() + 1));
        let mut words: Vec<&str> = text.split(' ').collect();
        let mut lines: Vec<&str> = text.split('\n').collect();
        match self {
            Self::Insert(at, fragment) => [&text[..place(at)], fragment, &text[place(at)..]].concat(),
            Self::Delete(at, count) => {
                [&text[..place(at)], &text[text.ceil_char_boundary(place(at) + count)..]].concat()
            }
            Self::Truncate(at) => text[..place(at)].to_owned(),
            Self::Replace { word, with } => {
                *word.get_mut(&mut words) = *with.get(&words);
                words.join(" ")
            }
            Self::ReplaceWithFragment(word, fragment) => {
                *word.get_mut(&mut words) = fragment;
                words.join(" ")
            }
            Self::CopyLine { from, to } => {
                lines.insert(to.index(lines.len()), *from.get(&lines));
                lines.join("\n")
            }
            Self::DeleteLine(line) => {
                lines.remove(line.index(lines.len()));
                lines.join("\n")
            }
        }
    }
}

fn mutation() -> impl Strategy<Value = Mutation> {
    let index = any::<Index>;
    prop_oneof![
        4 => (index(), select(FRAGMENTS)).prop_map(|(at, fragment)| Mutation::Insert(at, fragment)),
        2 => (index(), 1..12_usize).prop_map(|(at, count)| Mutation::Delete(at, count)),
        3 => (index(), index()).prop_map(|(word, with)| Mutation::Replace { word, with }),
        3 => (index(), select(FRAGMENTS)).prop_map(|(word, fragment)| Mutation::ReplaceWithFragment(word, fragment)),
        2 => (index(), index()).prop_map(|(from, to)| Mutation::CopyLine { from, to }),
        2 => index().prop_map(Mutation::DeleteLine),
        1 => index().prop_map(Mutation::Truncate),
    ]
}

proptest! {
    #![proptest_config(super::seeded(5000))]

    #[test]
    fn a_damaged_file_is_refused_or_read_consistently(
        is_llvm_form in any::<bool>(),
        mutations in prop::collection::vec(mutation(), 1..4),
    ) {
        let sample = if is_llvm_form { LLVM_FORM } else { OWN_FORM };
        let text = mutations.iter().fold(sample.to_owned(), |text, mutation| mutation.apply(&text));
        match rewritten(&text) {
            Ok(written) => {
                let again = rewritten(&written).unwrap();
                let mut lines = again.split_inclusive('\n').zip(written.split_inclusive('\n'));
                prop_assert!(again == written, "first at {:?}", lines.find(|(again, written)| again != written));
            }
            Err(error) => {
                let place = format!("input.mir:{}:{}: error: ", error.line(), error.column());
                prop_assert!(error.render("input.mir").starts_with(&place));
            }
        }
    }
}
