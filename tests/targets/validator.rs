//! The validator finds nothing in the built-in tables, and each kind of fault in a faulty one.

use super::target;
use gmir::legalize::table::condition::bits;
use gmir::legalize::table::{Custom, Query, TableBuilder};
use gmir::legalize::validate::{TableFault, Validator};
use gmir::legalize::{Expander, Expansion, LegalityTable, Operation};
use gmir_ir::{DataModel, Opcode, llt::*, opcodes::*};

/// Validates none and all of `features` at the usual types, and every other set of them at fewer.
fn validate(name: &str, features: &[&str]) {
    let all = (1 << features.len()) - 1;
    for set in 0..=all {
        let sign = |position: usize| if set >> position & 1 == 1 { '+' } else { '-' };
        let list: Vec<_> =
            features.iter().enumerate().map(|(at, name)| format!("{}{name}", sign(at))).collect();
        let target = target(name, &list.join(","));
        let few = [S16, S32, S64, S128, target.data_model().pointer(), V4S32];
        let report = match target.validator() {
            validator if set == 0 || set == all => validator.run(),
            validator => validator.with_convention(None).with_types(few).run(),
        };
        assert!(report.faults.is_empty() && report.tried > 1_000, "with {list:?}:\n{report}");
    }
}

#[test]
fn aarch64_has_no_faults() {
    validate("aarch64", &["lse", "fullfp16"]);
}

#[test]
fn rv64_has_no_faults() {
    validate("riscv64", &["m", "a", "f", "d", "zbb"]);
}

#[test]
fn rv32_has_no_faults() {
    validate("riscv32", &["m", "a", "f", "d", "zbb"]);
}

#[test]
fn x86_64_has_no_faults() {
    validate("x86_64", &["popcnt", "lzcnt", "bmi", "sse4.1", "fma"]);
}

fn table(add_rules: impl FnOnce(&mut TableBuilder)) -> LegalityTable {
    let mut table = TableBuilder::new();
    table.rules([G_IMPLICIT_DEF, G_CONSTANT]).legal();
    add_rules(&mut table);
    table.finish()
}

fn faults(opcode: Opcode, add_rules: impl FnOnce(&mut TableBuilder)) -> Vec<TableFault> {
    let table = table(add_rules);
    Validator::new(&table, DataModel::default()).with_opcodes([opcode]).with_types([S32, S64]).run().faults
}

fn messages(faults: &[TableFault]) -> String {
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

#[test]
fn an_opcode_without_rules_is_a_hole() {
    insta::assert_snapshot!(messages(&faults(G_SMIN, |_| {})), @r"
    hole at G_SMIN s32: the target does not support it
    hole at G_SMIN s64: the target does not support it
    ");
}

#[test]
fn a_hole_is_found_behind_other_steps() {
    let found = faults(G_ABS, |table| {
        table.rules([G_ABS]).lower();
        table.rules([G_ASHR, G_XOR]).legal();
        table.rules([G_SUB]).legal_for([S32]);
    });
    insta::assert_snapshot!(
        messages(&found),
        @"hole at G_ABS s64, which leads to G_SUB s64: the target does not support it"
    );
}

#[test]
fn steps_that_undo_each_other_are_a_cycle() {
    let found = faults(G_XOR, |table| {
        table.rules([G_XOR]).min_scalar(0, S64).max_scalar(0, S32).legal();
        table.rules([G_ANYEXT, G_TRUNC, G_MERGE_VALUES, G_UNMERGE_VALUES]).legal();
    });
    assert!(matches!(found[..], [TableFault::Cycle(..), TableFault::Cycle(..)]), "{}", messages(&found));
}

#[test]
fn a_rule_that_never_matches_is_named_with_its_line() {
    let line = line!() + 4;
    let table = table(|table| {
        let rules = &mut table.rules([G_ADD]);
        rules.legal_if(bits(0).above(8));
        rules.lower_for([S32]);
        rules.legal();
    });
    let found = Validator::new(&table, DataModel::default()).with_opcodes([G_ADD]).run().faults;
    let [TableFault::NeverMatches(G_ADD, rule)] = &found[..] else { panic!("{}", messages(&found)) };
    assert_eq!(rule.to_string(), "lower if types in [s32]");
    assert_eq!(rule.written_at.map(|place| (place.file(), place.line())), Some((file!(), line)));
}

#[test]
fn an_expansion_that_breaks_the_function_is_found() {
    fn use_undefined_register(x: &mut Expander<'_>, op: &Operation) -> Expansion {
        Ok(x.function_mut().new_reg(op.ty()).into())
    }
    const BROKEN: Custom = Custom::new("broken", use_undefined_register);
    let found = faults(G_ADD, |table| _ = table.rules([G_ADD]).legal_for([S64]).custom(&BROKEN));
    assert!(
        matches!(found[..], [TableFault::Invalid(query, _)] if query == Query::new(G_ADD, [S32])),
        "{found:?}"
    );
}

#[test]
fn a_machine_needs_only_accesses_of_a_byte_and_of_a_word() {
    use gmir::legalize::table::{TableBuilder, condition::*, groups::SHIFTS};
    use gmir::{llt::*, opcodes::*};

    let mut table = TableBuilder::new();
    table
        .rules([G_IMPLICIT_DEF, G_CONSTANT, G_FREEZE, G_ADD, G_SUB, G_AND, G_OR, G_XOR])
        .legal_for([S64, P0]);
    table.rules(SHIFTS).legal_for([(S64, S64)]);
    table.rules([G_PTR_ADD]).legal_for([(P0, S64)]);
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(types_in([(S64, P0)]) & (memory_bits().is(8) | memory_bits().is(64)));
    table.expand_atomics(0);
    table.expand_the_rest(S64, S64);
    let table = table.finish();
    for order in [gmir::ir::ByteOrder::Little, gmir::ir::ByteOrder::Big] {
        let snapshots = gmir::check::snapshot::Snapshots::new()
            .with_data_model(gmir::ir::DataModel::default().with_byte_order(order));
        let legalized = |text| {
            snapshots.rewritten(text, |function| gmir::legalize::Legalizer::new().run(function, &table, None))
        };
        assert_eq!(legalized("%r:_(s32) = G_LOAD %p :: (load (s32))").matches("(load (s8)").count(), 4);
        assert_eq!(legalized("%r:_(s64) = G_SEXTLOAD %p :: (load (s16))").matches("(load (s8)").count(), 2);
        assert_eq!(legalized("G_STORE %x(s32), %p :: (store (s32))").matches("(store (s8)").count(), 4);
        assert!(legalized("%r:_(s64) = G_LOAD %p :: (load acquire (s64))").contains("__atomic_load_8"));
    }
}
