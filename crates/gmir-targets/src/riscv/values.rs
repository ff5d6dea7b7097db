//! Constants, addresses, control flow, and moving values between types.

use super::Isa;
use gmir_ir::{Attr, FileDetails, MemOperand, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::EXTENSIONS;
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation, Refusal, Replacement};

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let (word, pointer) = (isa.word, isa.pointer());

    table.rules([G_IMPLICIT_DEF, G_FREEZE, G_PHI]).legal_for(isa.registers());
    table.rules([G_CONSTANT, G_CONSTANT_FOLD_BARRIER]).legal_for([word, pointer]);
    table
        .rules([G_FRAME_INDEX, G_GLOBAL_VALUE, G_CONSTANT_POOL, G_BLOCK_ADDR, G_JUMP_TABLE])
        .legal_for([pointer]);
    table.rules([G_PTR_ADD, G_PTRMASK, G_INTTOPTR]).legal_for([(pointer, word)]);
    table.rules([G_PTRTOINT]).legal_for([(word, pointer)]);

    table.rules([G_SELECT]).clamp_scalar(1, word, word).legal_for(isa.registers().map(|ty| (ty, word)));
    table.rules([G_BRCOND]).legal_for([word]);
    table.rules([G_BRINDIRECT]).legal_for([pointer]);
    table.rules([G_BRJT]).custom_if(in_llvm_form(), &BRANCH_TO_ENTRY).legal_for([(pointer, word)]);
    table.rules([G_TRAP, G_DEBUGTRAP]).legal();
    table.rules([G_READCYCLECOUNTER, G_READSTEADYCOUNTER]).legal_for([word]);

    // Moves between an integer register and a float register of another width.
    match isa.odd_float() {
        Some(S32) => {
            table.rules(EXTENSIONS).legal_for([(S64, S32)]);
            table.rules([G_TRUNC]).legal_for([(S32, S64)]);
        }
        Some(_) => {
            table.rules([G_MERGE_VALUES]).legal_for([(S64, S32)]);
            table.rules([G_UNMERGE_VALUES]).legal_for([(S32, S64)]);
        }
        None => {}
    }
}

const BRANCH_TO_ENTRY: Custom = Custom::new("load the entry and branch to it", branch_to_entry);

fn branch_to_entry(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([table, index], word) = (op.inputs(), op.ty().as_integer());
    let (entry_type, is_relative) = match FileDetails::jump_table_kind(x.function()) {
        "block-address" => (word, false),
        "custom32" => (S32, false),
        "label-difference32" => (S32, true),
        _ => return Err(Refusal::Because("RISC-V has no jump tables of this kind")),
    };
    let mut access = MemOperand::load(entry_type);
    access.base = Some(x.function_mut().intern_text("jump-table"));
    let mut index = x.zext_or_trunc(word, index);
    if let (Attr::JumpTable(entries), true) =
        (op.attr, x.function().terminators_reversed(x.block()).count() > 1)
    {
        // The load goes above the earlier branches, which may be what keeps the index in range.
        let (frozen, last) = (x.freeze(index), x.function().jump_targets(entries).len().saturating_sub(1));
        index = x.umin(frozen, last as u64);
    }
    let offset = x.shl(index, entry_type.bytes().ilog2());
    let place = x.ptr_add(table, offset);
    let load = if entry_type == word { G_LOAD } else { G_SEXTLOAD };
    let entry = x.op(load, word, &[place.into()], Attr::None, &[access])[0];
    let target = if is_relative { x.ptr_add(table, entry) } else { x.inttoptr(op.ty(), entry) };
    x.brindirect(target);
    Ok(Replacement::nothing())
}
