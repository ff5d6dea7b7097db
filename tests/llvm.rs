//! What LLVM's form means: memory, call sequences, attributes and triples.

mod atomics;
mod attributes;
mod memory;
mod selector;
mod sequences;
mod systems;

use gmir::text::parse_function;
use gmir::{Error, Pass, Pipeline, targets};

const EVERY_PASS: &[Pass] = &[Pass::Combine, Pass::Localize, Pass::Legalize, Pass::Combine];

/// One function in LLVM's form, with its module. Lines of the body may also be parted by `; `.
#[derive(Clone, Copy)]
struct File<'a> {
    triple: &'a str,
    attributes: &'a str,
    /// More of the module.
    globals: &'a str,
    body: &'a str,
}

const AARCH64: File = File { triple: "aarch64-unknown-linux-gnu", attributes: "", globals: "", body: "" };
const RISCV64: File = File { triple: "riscv64-unknown-linux-gnu", ..AARCH64 };
const X86_64: File = File { triple: "x86_64-unknown-linux-gnu", ..AARCH64 };

impl File<'_> {
    fn text(self) -> String {
        let Self { triple, attributes, globals, body } = self;
        let body: String =
            body.replace("; ", "\n").lines().map(|line| format!("  {}\n", line.trim())).collect();
        format!(
            "--- |\n  target triple = \"{triple}\"\n  {globals}\n  define void @f() #0 {{\n    ret void\n  }}\n  \
             attributes #0 = {{ nounwind {attributes} }}\n...\n---\nname: f\n\
             stack:\n  - {{ id: 0, size: 32, alignment: 8 }}\n  - {{ id: 1, size: 32, alignment: 8 }}\nbody: |\n{body}"
        )
    }

    /// The body after `passes`, for the target that has only the architecture's name.
    fn try_after(self, passes: &[Pass]) -> Result<String, Error> {
        let target = targets::lookup(self.triple.split('-').next().unwrap(), "").unwrap();
        let mut function = parse_function(&self.text()).unwrap();
        Pipeline::for_shared_target(target.into()).with_passes(passes.iter().copied()).run(&mut function)?;
        function.verify().unwrap();
        let mut body = String::new();
        gmir::ir::write_body(&mut body, &function, "");
        Ok(body)
    }

    fn after(self, passes: &[Pass]) -> String {
        self.try_after(passes).unwrap()
    }

    fn combined(self) -> String {
        self.after(&[Pass::Combine])
    }

    fn legalized(self) -> String {
        self.after(EVERY_PASS)
    }
}

/// Asserts that `text` has each of `parts`, in this order.
#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not next in:\n{text}")).1
    });
}

#[track_caller]
fn has(text: &str, part: &str, times: usize) {
    assert_eq!(text.matches(part).count(), times, "`{part}` in:\n{text}");
}
