//! Holds the sources to the map in `docs/architecture.md`.

use super::root;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each crate, and those that it must not reach, beyond the ones that the map lists after it.
const MUST_NOT_KNOW: &[(&str, &[&str])] = &[
    ("gmir-text", &["gmir-builder"]),
    ("gmir-macros", &["gmir-ir"]),
    ("gmir-combine", &["gmir-text"]),
    ("gmir-folds", &["gmir-text", "gmir-llvm"]),
    ("gmir-legalize", &["gmir-text", "gmir-combine"]),
    ("gmir-targets", &["gmir-folds"]),
    ("gmir-check", &["gmir-folds", "gmir-targets"]),
    ("gmir-suggest", &["gmir-folds", "gmir-targets"]),
    ("gmir-jit", &["gmir-folds"]),
];

/// The code at `path` or below it, without comments and unit tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if !path.exists() || path.ends_with("tests.rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

fn sources(name: &str) -> std::path::PathBuf {
    root().join("crates").join(name).join("src")
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn crates() -> Vec<String> {
    let map = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let crates = matches(r"(?m)^\| `(gmir[a-z-]*)` \|", &map);
    assert!(crates.len() > 10, "{crates:?}");
    crates
}

#[test]
fn each_crate_knows_only_what_the_map_allows() {
    let crates = crates();
    for (position, name) in crates.iter().enumerate() {
        let manifest = fs::read_to_string(sources(name).with_file_name("Cargo.toml")).unwrap();
        let forbidden = MUST_NOT_KNOW.iter().find(|row| row.0 == name).map_or(&[][..], |row| row.1);
        for used in matches(r"(?m)^(gmir[a-z-]*)[. ]", manifest.split("[dev-dependencies]").next().unwrap()) {
            assert!(crates[..position].contains(&used) && !forbidden.contains(&&*used), "{name} uses {used}");
        }
    }
}

#[test]
fn users_can_reach_all_that_the_standard_rules_import() {
    let exported = matches(r"(\w+)", &code(&sources("gmir")));
    let imports = matches(r"use gmir_\w+::([^;]*);", &code(&sources("gmir-folds")));
    let items =
        imports.iter().filter(|import| !import.contains("::")).flat_map(|import| matches(r"(\w+)", import));
    assert_eq!(Vec::from_iter(items.filter(|item| !exported.contains(item))), [""; 0]);
}

#[test]
fn only_what_macros_need_is_hidden() {
    let all: String = crates().iter().map(|name| code(&sources(name))).collect();
    let mut hidden = matches(r"#\[doc\(hidden\)\]\s*(.*)", &all);
    hidden.retain(|next| next != "#[macro_export]");
    hidden.sort_unstable();
    assert_eq!(hidden, ["pub const fn new(", "pub mod macro_support;"]);
}

/// The top-level modules of a crate that use one another in a circle.
fn modules_in_circles(name: &str) -> Vec<String> {
    let directory = sources(name);
    let top = code(&directory.join("lib.rs")) + &code(&directory.join("main.rs"));
    let modules = matches(r"(?m)^(?:pub )?mod (\w+);", &top);
    let mut owners: BTreeMap<String, &String> =
        modules.iter().map(|module| (module.clone(), module)).collect();
    for module in &modules {
        let exports = matches(&format!(r"(?m)^pub(?:\(crate\))? use {module}::([^;]*);"), &top).join(" ");
        owners.extend(matches(r"(\w+)", &exports).into_iter().map(|item| (item, module)));
    }
    let uses = |module: &String| -> BTreeSet<&String> {
        let text = code(&directory.join(format!("{module}.rs"))) + &code(&directory.join(module));
        let paths = matches(r"[^$]\bcrate::(\{[^;]*\}|\w+)", &text).join(",");
        let heads = matches(r"(?:^|[{,])\s*(\w+)", &paths);
        heads.iter().filter_map(|head| owners.get(head).copied()).filter(|&used| used != module).collect()
    };
    let mut reached: BTreeMap<&String, _> = modules.iter().map(|module| (module, uses(module))).collect();
    for middle in &modules {
        let beyond = reached[middle].clone();
        reached.values_mut().filter(|set| set.contains(middle)).for_each(|set| set.extend(&beyond));
    }
    modules.iter().filter(|module| reached[module].contains(module)).cloned().collect()
}

#[test]
fn modules_form_no_circles_but_the_one_that_the_map_names() {
    for name in ["gmir-check", "gmir-combine", "gmir-folds", "gmir-ir", "gmir-macros", "gmir-text", "xtask"] {
        assert_eq!(modules_in_circles(name), [""; 0], "in {name}");
    }
    assert_eq!(modules_in_circles("gmir-legalize"), ["artifacts", "error", "expander", "table"]);
}
