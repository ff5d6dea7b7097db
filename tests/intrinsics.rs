//! What llc's selector needs of LLVM's intrinsics, and the functions that are left to llc.

mod left_to_llvm;
mod neon;

use gmir::Pipeline;
use gmir_check::{Interpreter, Program, Value};
use gmir_ir::Function;
use gmir_text::{MirFile, Reader};

/// A file for `target` with one function, `f`. In `body`, `;` also ends a line.
fn file(target: &str, keys: &str, body: &str) -> String {
    let body: String = body.split([';', '\n']).map(|line| format!("    {}\n", line.trim())).collect();
    let module =
        format!("  target triple = \"{target}-linux-gnu\"\n  @counter = thread_local global i32 3\n");
    format!("--- |\n{module}...\n---\nname: f\nfailedISel: false\n{keys}body: |\n  bb.0:\n{body}...\n")
}

/// The function of `text` after the default passes, and its document.
fn compile(text: &str) -> (Function, String) {
    let (file, mut function, mut written) = (MirFile::new(text).unwrap(), Function::default(), String::new());
    let read = Reader::new().read(file.documents().next().unwrap(), &mut function);
    let origin = read.unwrap_or_else(|error| panic!("{error}")).unwrap();
    let target = gmir::targets::lookup(file.triple().unwrap(), "").unwrap();
    Pipeline::for_shared_target(target.into()).run(&mut function).unwrap_or_else(|error| panic!("{error}"));
    function.verify().unwrap();
    origin.write(&mut written, &function);
    (function, written)
}

/// The document of a function that has been legalized, which can be read again.
fn legalized(target: &str, body: &str) -> String {
    let (function, written) = compile(&file(target, "", body));
    assert!(function.is_legalized(), "{written}");
    gmir_text::parse_function(&written).unwrap_or_else(|error| panic!("{error}"));
    written
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in\n{text}");
}

/// Compiles the function of `text`, and runs it.
fn run(text: &str, arguments: &str) -> String {
    let (function, written) = compile(text);
    assert!(function.is_legalized() && !written.contains("intrinsic("), "{written}");
    let mut program = Program::new([&function]);
    program.add_module(text);
    let mut interpreter = Interpreter::new(&program);
    let arguments = interpreter.parse_arguments("f", arguments).unwrap();
    let results = interpreter.run("f", &arguments).unwrap_or_else(|stop| panic!("{stop}\n{written}"));
    results.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
}

const BUMP: &str = "%global:_(p0) = G_GLOBAL_VALUE @counter
    %mine:_(p0) = G_INTRINSIC intrinsic(@llvm.threadlocal.address), %global(p0)
    %old:_(s32) = G_LOAD %mine :: (load (s32))
    %new:_(s32) = G_ADD %old, %by
    G_STORE %new, %mine :: (store (s32))";

#[test]
fn the_address_of_a_thread_local_is_that_of_its_global() {
    for target in ["aarch64", "riscv64"] {
        let text = file(target, "", &format!("%by:_(s32) = G_PARAMS; {BUMP}; G_RETURN %new"));
        assert_eq!(run(&text, "2"), "0x5");
    }
}

#[test]
fn no_target_keeps_anything_below_its_dynamic_objects() {
    let body = "G_INTRINSIC intrinsic(@llvm.donothing)
        %r:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.get.dynamic.area.offset); G_RETURN %r";
    for target in ["aarch64", "riscv64", "x86_64"] {
        assert_eq!(run(&file(target, "", body), ""), "0x0");
    }
}

/// A function that gives its first variadic argument, and whose fixed objects are at `offsets`.
fn first_variadic(offsets: &[i32], frame_index: i32) -> String {
    let object = |(id, offset)| format!("  - {{ id: {id}, offset: {offset}, size: 8, alignment: 8 }}\n");
    let fixed: String = offsets.iter().enumerate().map(object).collect();
    let info = format!("machineFunctionInfo:\n  varArgsFrameIndex: {frame_index}\n");
    let keys = format!("fixedStack:\n{fixed}stack:\n  - {{ id: 0, size: 8, alignment: 8 }}\n{info}");
    let body = "%list:_(p0) = G_FRAME_INDEX %stack.0; G_VASTART %list(p0) :: (store (s64))
        %next:_(p0) = G_LOAD %list :: (load (p0)); %r:_(s64) = G_LOAD %next :: (load (s64))
        $x10 = COPY %r; PseudoRET implicit $x10";
    file("riscv64", &keys, body)
}

#[test]
fn va_start_on_risc_v_points_at_the_variadic_arguments() {
    // An odd number of saved registers is padded below, and named arguments on the stack come first.
    let layouts = [(&[-48][..], -1, 0), (&[-48, -40], -1, 1), (&[16, 8, 0], -3, 0)];
    // llc reverses the list each time that it reads a file and writes it.
    let reversed = [(&[-40, -48][..], -1, 0), (&[0, 8, 16], -3, 2)];
    for (offsets, frame_index, id) in layouts.into_iter().chain(reversed) {
        let (function, written) = compile(&first_variadic(offsets, frame_index));
        assert!(function.is_legalized() && !written.contains("G_VASTART"), "{written}");
        assert_has(&written, &format!("G_FRAME_INDEX %fixed-stack.{id}\n"));
        assert_eq!(written.matches("%fixed-stack").count(), 1, "{written}");
    }
    for frame_index in [0, -2, i32::MIN] {
        assert!(compile(&first_variadic(&[-48], frame_index)).0.left_to_llvm().is_some());
    }
}

#[test]
fn risc_v_keeps_its_masked_atomics_and_reads_its_vector_length() {
    let body = "%p:_(p0) = COPY $x10; %x:_(s64) = COPY $x11
        %old:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.riscv.masked.atomicrmw.add), %p, %x, %x, 7
        %scale:_(s64) = G_VSCALE i64 2; $x10 = COPY %scale; PseudoRET implicit $x10";
    let written = legalized("riscv64", body);
    assert_has(&written, "intrinsic(@llvm.riscv.masked.atomicrmw.add), %p, %x, %x, 7");
    assert_has(&written, "(s64) = G_READ_VLENB");
}

#[test]
fn an_avx_register_is_only_joined_from_sse_registers_or_cut_into_them() {
    for (register, ty) in [("$ymm0", "<4 x s64>"), ("$zmm0", "<8 x s64>")] {
        let body = format!(
            "%p:_(p0) = COPY $rdi; %x:_({ty}) = COPY {register}; %y:_({ty}) = G_LOAD %p :: (load ({ty}))
             G_STORE %x, %p :: (store ({ty})); %r:_({ty}) = G_UDIV %x, %y; {register} = COPY %r; RET 0"
        );
        let (function, written) = compile(&file("x86_64", "", &body));
        for inst in function.all_insts() {
            let widths = || function.operands(inst).iter().map(|&reg| function.ty(reg).bits());
            assert!(widths().all(|bits| bits >= 128) || widths().all(|bits| bits <= 128), "{written}");
        }
        assert_has(&written, "G_CONCAT_VECTORS");
    }
}

#[test]
fn x87_arguments_of_a_routine_go_on_the_stack() {
    let body = "%p:_(p0) = COPY $rdi; %x:_(s80) = G_LOAD %p :: (load (s80), align 16)
        %y:_(s80) = G_FSQRT %x; %r:_(s80) = G_FPOW %x, %y; $fp0 = COPY %r; RET 0, implicit $fp0";
    let written = legalized("x86_64", body);
    for wanted in ["ADJCALLSTACKDOWN64 32, 0, 0", "G_STORE %y(s80)", "i64 16", "&powl", "(s80) = COPY $fp0"] {
        assert_has(&written, wanted);
    }
}

#[test]
fn x87_floats_stay_whole() {
    let body = "%p:_(p0) = COPY $rdi; %n:_(s32) = COPY $esi; %x:_(s80) = G_LOAD %p :: (load (s80), align 16)
        %y:_(s80) = G_SITOFP %n(s32); %sum:_(s80) = G_FADD %x, %y; G_STORE %sum, %p :: (store (s80), align 16)
        %r:_(s64) = G_FPTOSI %sum(s80); $rax = COPY %r; RET 0, implicit $rax";
    let written = legalized("x86_64", body);
    for wanted in ["%x:_(s80) = G_LOAD", "(s80) = G_FILD", "G_FADD %x", "G_STORE %sum(s80)", "G_FIST %sum"] {
        assert_has(&written, wanted);
    }

    let integers = "%p:_(p0) = COPY $rdi; %x:_(s80) = G_LOAD %p :: (load (s80))
        %sum:_(s80) = G_MUL %x, %x; G_STORE %sum, %p :: (store (s80)); RET 0";
    assert!(!legalized("x86_64", integers).contains("(s80)"));
}
