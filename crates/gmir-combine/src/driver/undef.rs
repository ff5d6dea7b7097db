//! Keeps rewrites sound in the presence of undef, so that no rule has to think of it.
//!
//! Each use of an undef picks its own value, but any other register holds one value for all its uses. A rewrite
//! must not turn one pick into several.

use super::commit::Transaction;
use crate::edit::Edit;
use crate::helper::built_since;
use crate::shape::MATCH_DEPTH;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Flags, Function, InsertPoint, Inst, Reg};
use smallvec::SmallVec;

#[inline]
pub(super) fn is_undef(function: &Function, reg: Reg) -> bool {
    function.def_opcode(reg) == G_IMPLICIT_DEF
}

/// Whether `reg` is read at most once each time that it is computed.
fn is_read_once(function: &Function, reg: Reg) -> bool {
    let home = function.def(reg).map(|def| function.block_of(def));
    function.use_count(reg) <= 1
        && function.uses(reg).all(|found| match function.opcode(found.user) {
            G_PHI => Some(function.incoming_blocks(found.user)[found.position]) == home,
            _ => Some(function.block_of(found.user)) == home,
        })
}

/// Whether `new` can replace `old` without a freeze.
#[inline]
pub(super) fn can_stand_in(function: &Function, old: Reg, new: Reg) -> bool {
    !is_undef(function, new) || is_read_once(function, old)
}

/// Adds the freezes that a rewrite needs. Returns `false` if none would make it sound.
#[inline]
pub(super) fn freeze_where_needed(
    function: &mut Function,
    transaction: &Transaction,
    edits: &mut [Edit],
) -> bool {
    !transaction.uses_any(function, edits, |reg| is_undef(function, reg))
        || freeze_undefs(function, transaction, edits)
}

#[cold]
fn freeze_undefs(function: &mut Function, transaction: &Transaction, edits: &mut [Edit]) -> bool {
    let inputs =
        built_since(function, transaction.first_built).flat_map(|inst| function.inputs(inst)).copied();
    let used = inputs.chain(edits.iter().filter_map(Edit::source));
    let mut undefs: SmallVec<[Reg; 4]> = used.filter(|&reg| is_undef(function, reg)).collect();
    undefs.sort_unstable();
    for uses in undefs.chunk_by(|first, second| first == second) {
        let undef = uses[0];
        if function.def(undef).is_some_and(|def| transaction.has_built(def)) {
            continue;
        }
        if is_under_shared_value(function, transaction.root, undef, MATCH_DEPTH, false) {
            return false;
        }
        // An edit that only moves the root's own inputs about picks no more often than the root did.
        let are_inputs = |edit: &&Edit| matches!(edit, Edit::SetInput { inst, new, .. } if *inst == transaction.root && *new == undef);
        if uses.len() > 1 && edits.iter().filter(are_inputs).count() < uses.len() {
            freeze_new_uses(function, transaction, edits, undef);
        }
    }
    for edit in edits {
        if let Edit::Replace { old, new, was_poison: false } = edit
            && !can_stand_in(function, *old, *new)
            && let Some(def) = function.def(*old)
        {
            *new = freeze(function, InsertPoint::Before(def), *new);
        }
    }
    true
}

/// Whether two instructions below `root` compute from one undef. A rule may have taken them to see one value.
pub(super) fn is_used_twice_below(function: &Function, root: Inst) -> bool {
    fn search(function: &Function, user: Inst, depth: u32, uses: &mut SmallVec<[(Reg, Inst); 4]>) -> bool {
        let defs = function.inputs(user).iter().filter_map(|&input| function.def(input));
        defs.filter(|&def| function.info(def).is_pure() && !only_places_lanes(function, def)).any(|def| {
            for &undef in function.inputs(def).iter().filter(|&&input| is_undef(function, input)) {
                if uses.iter().any(|&(used, reader)| used == undef && reader != def) {
                    return true;
                }
                uses.push((undef, def));
            }
            depth > 0 && search(function, def, depth - 1, uses)
        })
    }
    function.opcode(root) != G_PHI && search(function, root, MATCH_DEPTH - 1, &mut SmallVec::new())
}

/// Such instructions share one undef for all the lanes that they leave open, and their rules know it.
fn only_places_lanes(function: &Function, inst: Inst) -> bool {
    matches!(
        function.opcode(inst),
        G_BUILD_VECTOR | G_CONCAT_VECTORS | G_INSERT_VECTOR_ELT | G_INSERT_SUBVECTOR | G_SHUFFLE_VECTOR
    )
}

/// Whether `undef` feeds `inst` through a value that others read too. They would go on seeing the old pick.
fn is_under_shared_value(function: &Function, inst: Inst, undef: Reg, depth: u32, is_shared: bool) -> bool {
    function.inputs(inst).iter().any(|&input| match function.def(input) {
        _ if input == undef => is_shared,
        Some(def) if depth > 0 && function.opcode(def) != G_PHI => {
            let is_shared = is_shared || function.results(def).len() > 1 || !is_read_once(function, input);
            is_under_shared_value(function, def, undef, depth - 1, is_shared)
        }
        _ => false,
    })
}

fn freeze_new_uses(function: &mut Function, transaction: &Transaction, edits: &mut [Edit], undef: Reg) {
    let is_user = |&inst: &Inst| function.inputs(inst).contains(&undef);
    let users: SmallVec<[Inst; 4]> = built_since(function, transaction.first_built).filter(is_user).collect();
    let at = InsertPoint::Before(users.first().copied().unwrap_or(transaction.root));
    let mut source = undef;
    // An undef that is about to move may land after the freeze.
    if edits.iter().any(|edit| matches!(*edit, Edit::Move { inst, .. } if function.def(undef) == Some(inst)))
    {
        source = function.new_reg(function.ty(undef));
        function.insert(at, G_IMPLICIT_DEF, Flags::empty(), Attr::None, &[source], &[]);
    }
    let frozen = freeze(function, at, source);
    for user in users {
        for position in 0..function.inputs(user).len() {
            if function.inputs(user)[position] == undef {
                function.set_input(user, position, frozen);
            }
        }
    }
    for edit in edits {
        if let Edit::Replace { new, .. } | Edit::SetInput { new, .. } = edit
            && *new == undef
        {
            *new = frozen;
        }
    }
}

fn freeze(function: &mut Function, at: InsertPoint, undef: Reg) -> Reg {
    let frozen = function.new_reg(function.ty(undef));
    function.insert(at, G_FREEZE, Flags::empty(), Attr::None, &[frozen], &[undef]);
    frozen
}
