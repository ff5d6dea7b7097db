//! How each system's C library differs from glibc, which the shared rules assume.

use gmir_ir::llt::{S32, S64, S128};
use gmir_ir::opcodes::*;
use gmir_legalize::table::condition::type_in;
use gmir_legalize::table::{Custom, Quadruples, TableBuilder};
use gmir_legalize::{LegalityTable, Refusal};
use gmir_llvm::{Architecture, System};

/// The values of `FE_TOWARDZERO`, `FE_TONEAREST`, `FE_UPWARD` and `FE_DOWNWARD` where AArch64 has them from FreeBSD.
const UNSHIFTED_ROUNDING_MODES: [u32; 4] = [3, 0, 1, 2];

const UNKNOWN_ENVIRONMENT: Custom = Custom::new("out of scope", |_, _| {
    Err(Refusal::OutOfScope("the float environment's constants in this system's C library"))
});

/// The table that `add_rules` makes, with the routines that `system` has.
pub(crate) fn table_for(
    architecture: Architecture,
    system: System,
    add_rules: impl FnOnce(&mut TableBuilder),
) -> LegalityTable {
    let mut table = TableBuilder::new();
    avoid_missing_routines(&mut table, architecture, system);
    add_rules(&mut table);
    if architecture == Architecture::AArch64 && matches!(system, System::Android | System::Bsd) {
        table.runtime_mut().rounding_modes = UNSHIFTED_ROUNDING_MODES;
    }
    table.name_quadruples(match (system, architecture) {
        (System::Linux, _) => Quadruples::Float128,
        (System::Android, _) => Quadruples::LongDouble,
        // Their `long double` is a double, or has x87's format.
        (System::Apple, _) | (_, Architecture::X86_64) => Quadruples::Absent,
        _ => Quadruples::LongDouble,
    });

    let mut table = table.finish();
    if system == System::Apple {
        table.rename_libcall("exp10", "__exp10");
        table.rename_libcall("exp10f", "__exp10f");
    }
    table
}

fn avoid_missing_routines(table: &mut TableBuilder, architecture: Architecture, system: System) {
    if system == System::Linux {
        return;
    }
    table.rules([G_INTRINSIC_ROUNDEVEN]).lower_for([S128]);
    if !matches!(system, System::Musl | System::Android) {
        table.rules([G_FSINCOS]).lower_if(type_in(0, [S32, S64, S128]));
    }
    // Only glibc and musl spell the default environment as a number.
    if system != System::Musl {
        table.rules([G_RESET_FPENV, G_RESET_FPMODE]).custom(&UNKNOWN_ENVIRONMENT);
    }
    if system == System::Bsd && matches!(architecture, Architecture::RiscV64 | Architecture::RiscV32) {
        table.rules([G_GET_ROUNDING, G_SET_ROUNDING]).custom(&UNKNOWN_ENVIRONMENT);
    }
}
