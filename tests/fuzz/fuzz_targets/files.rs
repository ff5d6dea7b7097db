//! A file is refused with an error that can be shown, or it is written as a text that gives itself again.

#![no_main]

use gmir::ir::Function;
use gmir::text::{Error, MirFile, Reader};

fn rewritten(text: &str) -> Result<String, Error> {
    let file = MirFile::new(text)?;
    let (mut reader, mut function, mut out) = (Reader::new(), Function::default(), String::new());
    file.write_module(&mut out);
    for document in file.documents() {
        match reader.read(document, &mut function)? {
            Some(origin) => {
                function.verify().map_err(|error| origin.locate(&error))?;
                origin.write(&mut out, &function);
            }
            None => document.write_unchanged(&mut out),
        }
    }
    Ok(out)
}

libfuzzer_sys::fuzz_target!(|text: &str| match rewritten(text) {
    Ok(written) => assert_eq!(rewritten(&written).unwrap(), written),
    Err(error) => assert!(error.render("input.mir").starts_with("input.mir:")),
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    gmir_fuzz::mutate(data, size, max_size, seed)
});
