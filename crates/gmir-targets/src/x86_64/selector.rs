//! What LLVM's selector takes for legal, and then gets wrong.

use alloc::vec::Vec;
use gmir_ir::llt::{S16, S32};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, EntityRef, FileDetails, Flags, Function, InsertPoint, Inst, Properties, Reg};

pub(super) fn prepare(function: &mut Function) {
    if function.signature().is_some() || function.is_legalized() {
        return;
    }
    if function.regs_defined_by(G_GLOBAL_VALUE).any(|address| is_accessed_import(function, address)) {
        FileDetails::of_mut(function).left_to_llvm =
            Some("accesses to variables that x86 finds through a table");
        return;
    }
    let halves = (0..function.reg_capacity()).map(Reg::new).filter(|&reg| function.ty(reg) == S16);
    let neighbours = halves.flat_map(|half| function.def(half).into_iter().chain(function.users(half)));
    let copies: Vec<Inst> = neighbours.filter(|&inst| copies_sse_register(function, inst)).collect();
    copies.into_iter().for_each(|copy| widen_copy(function, copy));
}

/// The selector refuses such an address by itself, but where it folds one into an access it reads the table's entry.
fn is_accessed_import(function: &Function, address: Reg) -> bool {
    let is_import =
        |def: Inst| matches!(function[def].attr(), Attr::Symbol(symbol) if function[symbol].is_imported);
    let may_fold = |user| {
        function.opcode(user) == G_PTR_ADD
            || function.has(user, Properties::LOADS | Properties::STORES)
                && !function.has(user, Properties::STRUCTURAL)
    };
    function.def(address).is_some_and(is_import) && function.users(address).any(may_fold)
}

fn copies_sse_register(function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), COPY_FROM_PHYSICAL | COPY_TO_PHYSICAL)
        && matches!(function[inst].attr(), Attr::Operand(register) if function[register].starts_with("$xmm"))
}

/// Halves are computed in general registers, and no instruction moves just 16 bits between those and SSE's.
fn widen_copy(function: &mut Function, copy: Inst) {
    let word = function.new_reg(S32);
    if let &[half] = function.inputs(copy) {
        function.insert(InsertPoint::Before(copy), G_ZEXT, Flags::empty(), Attr::None, &[word], &[half]);
        function.set_input(copy, 0, word);
    } else {
        let half = function.results(copy)[0];
        function.set_result(copy, 0, word);
        function.insert(function.after(copy), G_TRUNC, Flags::empty(), Attr::None, &[half], &[word]);
    }
}
