//! Unwinders, profilers and debuggers know the code.

use super::{backend, function};
use gmir_jit::{Code, Tools};
use std::backtrace::Backtrace;
use std::cell::RefCell;

/// `outer` calls `jitted_leaf`, which calls `host`.
fn compile(tools: Tools, host: unsafe extern "C" fn()) -> Code {
    let mut backend = backend();
    backend.set_tools(tools);
    backend.symbols_mut().bind_function("host", host);
    let calling = |name, callee| function(name, &format!("G_CALL @{callee} () -> (); G_RETURN"));
    backend.compile(&mut [calling("outer", "jitted_leaf"), calling("jitted_leaf", "host")], &[]).unwrap()
}

#[inline(never)]
fn call_outer(code: &Code) {
    unsafe { code.callable::<unsafe extern "C" fn()>("outer").unwrap().try_call(()) }.unwrap();
}

#[test]
fn a_backtrace_crosses_compiled_frames() {
    thread_local!(static TRACE: RefCell<String> = RefCell::default());
    extern "C" fn capture() {
        TRACE.set(Backtrace::force_capture().to_string());
    }
    for tools in [Tools::default(), Tools::empty()] {
        call_outer(&compile(tools, capture));
        assert_eq!(TRACE.take().contains("call_outer"), !tools.is_empty());
    }
}

#[test]
fn the_map_for_perf_names_each_function() {
    extern "C" fn nothing() {}
    let (code, path) = (compile(Tools::PERF, nothing), format!("/tmp/perf-{}.map", std::process::id()));
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    for function in code.functions() {
        let line =
            format!("{:x} {:x} {}", function.addresses().start, function.addresses().len(), function.name());
        assert!(map.lines().any(|found| found == line), "{map}");
    }
}

#[test]
#[cfg_attr(target_arch = "aarch64", ignore = "under QEMU, gdb would debug the emulator")]
fn gdb_stops_in_a_function_by_name_and_shows_its_callers() {
    extern "C" fn nothing() {}
    if super::is_alone() {
        return call_outer(&compile(Tools::GDB, nothing));
    }
    let script = ["set breakpoint pending on", "break jitted_leaf", "run", "backtrace", "continue"];
    let commands = script.into_iter().flat_map(|command| ["-ex", command]);
    let gdb = Vec::from_iter(["gdb", "--batch", "--nx"].into_iter().chain(commands).chain(["--args"]));
    let output = String::from_utf8(super::alone(&gdb).output().expect("gdb is installed").stdout).unwrap();
    let frames = Vec::from_iter(output.lines().filter(|line| line.starts_with('#')));
    let is_named = |index: usize, name| frames.get(index).is_some_and(|frame| frame.contains(name));
    assert!(
        is_named(0, " jitted_leaf ") && is_named(1, " outer ") && output.contains("call_outer"),
        "{output}"
    );
}
