//! Holds the manual to the product: its code is compiled and run, its commands work, and its links lead somewhere.

mod architecture;
mod quoted;

use crate::command_line::Sandbox;
use std::fs;
use std::path::{Path, PathBuf};

/// The code that pages may quote. The tests compile and run all of it.
const QUOTABLE: &[&str] = &[
    "crates/gmir/examples/is_small.rs",
    "crates/examples/rules/src/lib.rs",
    "crates/examples/rules/tests/rules.rs",
    "crates/examples/tiny16/src/lib.rs",
    "crates/examples/tiny16/tests/tiny16.rs",
    "tests/manual/quoted.rs",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| root().join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// `code`, without what the formatter may change.
fn squeezed(code: &str) -> String {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.flat_map(str::chars).filter(|&c| !c.is_whitespace() && c != ',').collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_input(crate::text::LLVM_FORM);
    fs::create_dir_all(sandbox.path("crates/examples")).unwrap();
    for copy in ["scale.mir", "crates/examples/scale.mir"] {
        fs::copy(root().join("crates/examples/scale.mir"), sandbox.path(copy)).unwrap();
    }
    sandbox
}

#[test]
fn all_code_is_quoted_from_what_is_tested() {
    let source: String =
        QUOTABLE.iter().map(|path| squeezed(&fs::read_to_string(root().join(path)).unwrap())).collect();
    let pages = pages();
    let paragraphs: Vec<_> =
        pages.iter().flat_map(|(_, page)| blocks(page, "rust")).flat_map(|code| code.split("\n\n")).collect();
    let stale: Vec<_> = paragraphs.iter().copied().filter(|code| !source.contains(&squeezed(code))).collect();
    assert!(paragraphs.len() > 30 && stale.is_empty(), "no test has this code:\n{}", stale.join("\n\n"));
}

/// Other lines build the workspace or need LLVM.
#[test]
fn the_commands_succeed() {
    let mut count = 0;
    for (path, page) in pages() {
        let sandbox = sandbox();
        for line in blocks(&page, "sh").flat_map(str::lines) {
            let line = line.replace("cargo run --bin gmir --", "gmir");
            if line.starts_with("gmir ") {
                let outcome = sandbox.run_shell(&line);
                assert_eq!(outcome.status, 0, "{}: {line}\n{}", path.display(), outcome.stderr);
                count += 1;
            }
        }
    }
    assert!(count > 10);
}

#[test]
fn each_command_has_examples_that_succeed() {
    let sandbox = sandbox();
    let help = sandbox.run("--help").stdout;
    let listed =
        help.split_once("Commands:\n").unwrap().1.lines().map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|&command| command != "help") {
        let help = sandbox.run(&format!("{command} --help")).stdout;
        let examples =
            help.split_once("Examples:\n").unwrap_or_else(|| panic!("`{command}` has no example")).1;
        assert!(examples.contains(&format!("gmir {command} ")), "{examples}");
        for line in examples.lines() {
            let outcome = sandbox.run_shell(line);
            assert_eq!(outcome.status, 0, "{line}\n{}", outcome.stderr);
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        for link in prose.flat_map(|text| text.split("](").skip(1)) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(path.parent().unwrap().join(file).exists(), "{}: {file}", path.display());
        }
    }
}

#[test]
fn the_list_of_rules_is_up_to_date() {
    let path = root().join("docs/rules.md");
    let page = fs::read_to_string(&path).unwrap();
    let fresh =
        format!("{}```text\n{}```\n", page.split("```").next().unwrap(), sandbox().run("rules").stdout);
    if std::env::var_os("GMIR_UPDATE_DOCS").is_some() {
        fs::write(path, fresh).unwrap();
    } else {
        assert!(page == fresh, "run `GMIR_UPDATE_DOCS=1 cargo test --workspace list_of_rules`");
    }
}
