//! On a function that the reader and the verifier accept, every pass leaves one that they accept too.

#![no_main]

use gmir::legalize::Refusal;
use gmir::{Error, Pass, Pipeline, targets};
use gmir::ir::{EntityRef, Function, Reg};
use gmir::text::{Reader, function_to_string};
use std::cell::RefCell;

/// Wider values take long to legalize, and reach no other code.
const MAX_BITS: u32 = 512;

const TARGETS: [(&str, &str); 5] =
    [("aarch64", ""), ("riscv64", "+zbb"), ("riscv32", "-m,-a,-f,-d"), ("riscv32", ""), ("x86_64", "")];
const ORDERS: [&[Pass]; 2] =
    [&[Pass::Combine, Pass::Localize, Pass::Legalize, Pass::Combine], &[Pass::Localize, Pass::Legalize]];

thread_local! {
    static PIPELINES: RefCell<[Pipeline; TARGETS.len()]> = TARGETS
        .map(|(name, features)| Pipeline::for_shared_target(targets::lookup(name, features).unwrap().into()))
        .into();
}

fn run(pipeline: &mut Pipeline, passes: &[Pass], text: &str) {
    let mut reader = Reader::new().with_data_model(pipeline.target().unwrap().data_model());
    let Ok(mut function) = reader.parse_function(text) else { return };
    if (0..function.reg_capacity()).any(|index| function.ty(Reg::new(index)).bits() > MAX_BITS) {
        return;
    }
    for &pass in passes {
        let outcome = pipeline.run_pass(pass, &mut function);
        function.verify().unwrap_or_else(|error| panic!("after {pass:?}, {error}"));
        match outcome {
            Ok(()) if pass == Pass::Legalize => assert_legal(pipeline, &function),
            Ok(()) => {}
            Err(Error::Legalize(error)) if error.refusal != Refusal::Cycle => break,
            Err(Error::DataModel(_)) => break,
            Err(error) => panic!("{error}"),
        }
    }
    reader.parse_function(&function_to_string(&function)).unwrap();
}

fn assert_legal(pipeline: &Pipeline, function: &Function) {
    let table = pipeline.target().unwrap().legality();
    for inst in function.all_insts() {
        assert!(table.is_legal(function, inst), "`{}` is not legal", function.inst_to_string(inst));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The length chooses, so that an input is a plain file.
    let (target, order) = (text.len() % TARGETS.len(), text.len() % ORDERS.len());
    PIPELINES.with_borrow_mut(|pipelines| run(&mut pipelines[target], ORDERS[order], text));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    gmir_fuzz::mutate(data, size, max_size, seed)
});
