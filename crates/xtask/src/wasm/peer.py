"""wasmtime's side of `cargo xtask wasm`. It prints what the other side does, in the same words."""

import json
import math
import struct
import sys
import time
import zlib
from pathlib import Path

import wasmtime

REASONS: dict[str, str] = {
    "STACK_OVERFLOW": "call stack exhausted",
    "MEMORY_OUT_OF_BOUNDS": "out of bounds memory access",
    "TABLE_OUT_OF_BOUNDS": "out of bounds table access",
    "INDIRECT_CALL_TO_NULL": "uninitialized element",
    "BAD_SIGNATURE": "indirect call type mismatch",
    "INTEGER_OVERFLOW": "integer overflow",
    "INTEGER_DIVISION_BY_ZERO": "integer divide by zero",
    "BAD_CONVERSION_TO_INTEGER": "invalid conversion to integer",
    "UNREACHABLE": "unreachable",
}


def reason(trap: wasmtime.Trap) -> str:
    return REASONS[trap.trap_code.name]


def argument(ty: wasmtime.ValType, number: int) -> int | float | None:
    return {"i32": number, "i64": number, "f32": float(number), "f64": float(number)}.get(str(ty))


def describe(value: object) -> int:
    if isinstance(value, float):
        return -1 if math.isnan(value) else struct.unpack("q", struct.pack("d", value))[0]
    return value if isinstance(value, int) else int(value is not None)


def call(store: wasmtime.Store, function: wasmtime.Func, numbers: list[int]) -> list[int]:
    ty = function.type(store)
    results = function(store, *map(argument, ty.params, numbers))
    return [describe(result) for result in (results if len(ty.results) > 1 else [results] * len(ty.results))]


def observe(engine: wasmtime.Engine, path: str, calls: list[tuple[str, list[int]]]) -> list[str]:
    """Each call's results or trap, with a checksum of the memory that it leaves."""
    store = wasmtime.Store(engine)
    try:
        exports = wasmtime.Instance(store, wasmtime.Module(engine, Path(path).read_bytes()), []).exports(store)
    except wasmtime.Trap as trap:
        return [reason(trap)]
    lines: list[str] = []
    for name, arguments in calls:
        try:
            outcome = str(call(store, exports[name], arguments))
        except wasmtime.Trap as trap:
            outcome = reason(trap)
        memory = next(export for export in exports.values() if isinstance(export, wasmtime.Memory))
        lines.append(f"{outcome} {zlib.crc32(memory.read(store)):08x}")
    return lines


def measure(path: str, bounds: str, rounds: str) -> None:
    config = wasmtime.Config()
    config.parallel_compilation, config.cranelift_opt_level = False, "speed"
    if bounds == "checks":
        config.memory_reservation, config.memory_guard_size, config.memory_init_cow = 0, 0, False
        mitigation = b"enable_heap_access_spectre_mitigation"
        wasmtime._ffi.dll.wasmtime_config_cranelift_flag_set(config.ptr(), mitigation, b"false")
    engine, code = wasmtime.Engine(config), Path(path).read_bytes()
    start = time.perf_counter()
    module = wasmtime.Module(engine, code)
    print(f"compile {time.perf_counter() - start} s", file=sys.stderr)
    linker, store = wasmtime.Linker(engine), wasmtime.Store(engine)
    linker.define_unknown_imports_as_traps(module)
    run = linker.instantiate(store, module).exports(store)["run"]
    start = time.perf_counter()
    result = run(store, int(rounds))
    print(f"run {time.perf_counter() - start} s", file=sys.stderr)
    print(result)


if sys.argv[1] == "measure":
    measure(*sys.argv[2:])
else:
    shared = wasmtime.Engine()
    print(json.dumps([observe(shared, *plan) for plan in json.loads(Path(sys.argv[2]).read_text())]))
