//! The comment at the top of one of our own programs, which says how it is built and what must hold.

use anyhow::{Result, ensure};
use regex::Regex;
use std::sync::LazyLock;

const KEYS: [&str; 13] = [
    "targets",
    "flavours",
    "flags",
    "also",
    "also-legalize",
    "llc-flags",
    "gmir-flags",
    "link",
    "has",
    "lacks",
    "mir-lacks",
    "may-refuse",
    "run",
];

/// Lines of the form `key: value`, or `key(target target): value` for some targets only.
pub(super) struct Header(Vec<Line>);

struct Line {
    key: String,
    targets: Option<String>,
    value: String,
}

impl Header {
    pub(super) fn parse(source: &str) -> Result<Self> {
        static LINE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^ ([a-z-]+)(?:\((.*?)\))?: (.*)$").unwrap());
        let comments = source.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix(';')));
        let mut lines = Vec::new();
        for found in comments.filter_map(|comment| LINE.captures(comment)) {
            ensure!(KEYS.contains(&&found[1]), "`{}` is not one of {}", &found[1], KEYS.join(", "));
            let targets = found.get(2).map(|targets| targets.as_str().into());
            lines.push(Line { key: found[1].into(), targets, value: found[3].into() });
        }
        Ok(Self(lines))
    }

    pub(super) fn values(&self, key: &str, target: &str) -> Vec<String> {
        let applies = |line: &&Line| {
            line.key == key && line.targets.as_ref().is_none_or(|list| list.split(' ').any(|it| it == target))
        };
        self.0.iter().filter(applies).map(|line| line.value.clone()).collect()
    }

    pub(super) fn words(&self, key: &str, target: &str) -> Vec<String> {
        self.values(key, target).iter().flat_map(|value| words(value)).collect()
    }

    pub(super) fn words_or(&self, key: &str, target: &str, default: &[&str]) -> Vec<String> {
        let words = self.words(key, target);
        if words.is_empty() { default.iter().map(|&word| word.into()).collect() } else { words }
    }
}

pub(super) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::Header;

    #[test]
    fn lines_add_up_for_their_targets() {
        let source = "// About: this.\n// flags: -g\n// flags(a b): -Os -w\nint x;\n// flags: -late\n";
        let header = Header::parse(source).unwrap();
        assert_eq!(header.words("flags", "b"), ["-g", "-Os", "-w"]);
        assert_eq!(header.words("flags", "c"), ["-g"]);
    }

    #[test]
    fn a_misspelt_key_is_an_error() {
        assert!(Header::parse("; lack: x\n").is_err());
    }
}
