//! Reading and writing `.mir`.

mod awkward;
mod broken;
mod edits;
mod mutations;
mod round_trip;
mod syntax;

use gmir_ir::Function;
use gmir_text::{Error, MirFile, Reader};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};

/// Both samples are written just as gmir writes them.
pub(crate) const LLVM_FORM: &str = include_str!("data/llvm-form.mir");
pub(crate) const OWN_FORM: &str = include_str!("data/own-form.mir");

/// Reads and verifies each function of a file, edits it, verifies it again, and writes the file.
fn edited(text: &str, mut edit: impl FnMut(&mut Function)) -> Result<String, Error> {
    let file = MirFile::new(text)?;
    let (mut reader, mut function, mut out) = (Reader::new(), Function::default(), String::new());
    file.write_module(&mut out);
    for document in file.documents() {
        let Some(origin) = reader.read(document, &mut function)? else {
            document.write_unchanged(&mut out);
            continue;
        };
        function.verify().map_err(|error| origin.locate(&error))?;
        edit(&mut function);
        function.verify().unwrap();
        origin.write(&mut out, &function);
    }
    Ok(out)
}

fn rewritten(text: &str) -> Result<String, Error> {
    edited(text, |_| {})
}

/// `text` with every `from` replaced. There must be one, so that a test cannot pass by changing nothing.
#[track_caller]
pub(crate) fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "the text has no {from:?}");
    text.replace(from, to)
}

/// A run of `cases` from a fixed seed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for another.
fn seeded(cases: u32) -> ProptestConfig {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest::test_runner::contextualize_config(config)
}
