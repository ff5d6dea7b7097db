//! Keeps rewrites from moving anything into a loop, so that no rule has to think of it.
//!
//! A rewrite that looks through an instruction outside a loop does that instruction's part anew, each time round.
//! That is wrong if the instruction chose open bits, which were fixed for the whole loop. It is slow if the loop is
//! left with more to do.

use super::commit::Transaction;
use super::undef::is_undef;
use crate::Profitability;
use crate::edit::Edit;
use crate::helper::built_since;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, EntityRef, Flags, Function, Inst, Loops, Properties, Reg, TypeClass};
use smallvec::SmallVec;

/// A rewrite that passes over more instructions than this is taken to have passed over a choice.
const MAX_BYPASSED: usize = 128;

/// How far below the root most rewrites stop.
const NEAR: u32 = 3;

/// What a rewrite puts in place of what.
#[derive(Default)]
struct Exchange {
    /// The instructions at and below the root that the new code no longer goes through, and whether each dies.
    bypassed: SmallVec<[(Inst, bool); 8]>,
    /// Old instructions that the new code uses although the root did not, as when sharing has found one.
    borrowed: SmallVec<[Inst; 4]>,
}

/// Whether the rewrite would repeat, in a loop, a choice or work that was outside it.
#[inline]
pub(super) fn moves_into_loop(
    function: &Function,
    loops: &Loops,
    target: &dyn Profitability,
    transaction: &Transaction,
    edits: &[Edit],
) -> bool {
    let (root, home) = (transaction.root, function.block_of(transaction.root));
    let (mut is_in_loop, mut is_at_home, mut is_free) = (loops.depth(home) > 0, true, true);
    for inst in (transaction.first_built..function.inst_capacity()).map(Inst::new) {
        if function.is_live(inst) && function.block_of(inst) != home {
            (is_in_loop, is_at_home) = (is_in_loop || loops.depth(function.block_of(inst)) > 0, false);
        }
        is_free &= matches!(function.opcode(inst), ERASED | G_CONSTANT | G_FREEZE | G_TRUNC | G_PHI);
    }
    // What a load gives does not come from the instructions below it.
    let forwards = is_free && matches!(function.opcode(root), G_LOAD | G_ZEXTLOAD | G_SEXTLOAD);
    is_in_loop
        && !forwards
        && !(is_at_home && stays_at_home(function, transaction, edits, root, NEAR))
        && examine(function, loops, target, transaction, edits)
}

/// Whether the rewrite passes over no choice at or below `inst`, and over nothing that is outside the root's block.
fn stays_at_home(
    function: &Function,
    transaction: &Transaction,
    edits: &[Edit],
    inst: Inst,
    depth: u32,
) -> bool {
    let is_looked_through = inst == transaction.root || !function.has(inst, Properties::IMPURE);
    !may_choose(function, inst)
        && (!is_looked_through
            || function.inputs(inst).iter().all(|&input| {
                matches!(function.def_opcode(input), G_CONSTANT | G_PHI | G_PARAMS)
                    || transaction.uses_any(function, edits, |reg| reg == input)
                    || function.def(input).is_some_and(|def| {
                        depth > 0
                            && function.block_of(def) == function.block_of(inst)
                            && stays_at_home(function, transaction, edits, def, depth - 1)
                    })
            }))
}

#[cold]
fn examine(
    function: &Function,
    loops: &Loops,
    target: &dyn Profitability,
    transaction: &Transaction,
    edits: &[Edit],
) -> bool {
    // What replaces poison may be anything, each time.
    if edits.iter().all(|edit| matches!(edit, Edit::Replace { was_poison: true, .. })) {
        return false;
    }
    let built = || built_since(function, transaction.first_built);
    let Exchange { bypassed, borrowed } = Exchange::of(function, transaction, edits);
    let uses_undef = edits.iter().filter_map(Edit::source).any(|new| is_undef(function, new));
    let new_choices = || {
        let built = built().filter(|&inst| may_choose(function, inst));
        built.chain(borrowed.iter().copied()).chain(uses_undef.then_some(transaction.root))
    };
    if bypassed.len() > MAX_BYPASSED && new_choices().next().is_some() {
        return true;
    }
    let erased = edits.iter().filter_map(|edit| match *edit {
        Edit::Erase(inst) if inst != transaction.root => Some(inst),
        _ => None,
    });
    let dying = bypassed.iter().filter(|(_, dies)| *dies).map(|&(inst, _)| inst).chain(erased);
    bypassed.iter().any(|&(old, _)| {
        let repeats = |inst: &Inst| loops.may_repeat(function.block_of(*inst), function.block_of(old));
        let cost = |inst| cost(function, target, inst);
        let added: u32 = built().filter(repeats).map(cost).sum();
        added > 0 && added > dying.clone().filter(repeats).map(cost).sum()
            || new_choices().any(|inst| repeats(&inst)) && may_choose(function, old)
    })
}

impl Exchange {
    fn of(function: &Function, transaction: &Transaction, edits: &[Edit]) -> Self {
        let root = transaction.root;
        let built = built_since(function, transaction.first_built);
        let used = built.flat_map(|inst| function.inputs(inst)).copied();
        let used = used.chain(edits.iter().filter_map(Edit::source));
        // Each old instruction that the new code uses, and whether the walk down from the root has met it.
        let mut kept: SmallVec<[(Inst, bool); 8]> = used
            .filter_map(|reg| function.def(reg))
            .filter(|&def| !transaction.has_built(def) && !is_constant(function, def))
            .map(|def| (def, false))
            .collect();
        kept.sort_unstable();
        kept.dedup();

        let root_dies = edits.iter().any(|edit| match *edit {
            Edit::Replace { old, .. } => function.def(old) == Some(root),
            Edit::Erase(inst) => inst == root,
            _ => false,
        });
        let is_changed = |at| {
            let changes = |edit: &Edit| matches!(*edit, Edit::SetInput { inst, position, .. } if (inst, position) == (root, at));
            edits.iter().any(changes)
        };
        let mut exchange = Self::default();
        exchange.bypassed.push((root, root_dies));
        let mut next = 0;
        while let Some(&(user, dies)) = exchange.bypassed.get(next).filter(|_| next <= MAX_BYPASSED) {
            next += 1;
            if user != root && !function.info(user).is_pure() {
                continue;
            }
            for (position, &input) in function.inputs(user).iter().enumerate() {
                let Some(def) = function.def(input) else { continue };
                if let Ok(found) = kept.binary_search_by_key(&def, |&(inst, _)| inst) {
                    kept[found].1 = true;
                } else if (user != root || root_dies || is_changed(position))
                    && !is_constant(function, def)
                    && !matches!(function.opcode(def), G_PHI | G_PARAMS)
                    && exchange.bypassed.len() <= MAX_BYPASSED
                    && exchange.bypassed.iter().all(|&(seen, _)| seen != def)
                {
                    let is_last_use = function.has_one_use(input) && function.results(def).len() == 1;
                    let dies = (dies || user == root) && is_last_use && !function.has_effects(def);
                    exchange.bypassed.push((def, dies));
                }
            }
        }
        exchange.borrowed.extend(kept.iter().filter(|(_, is_met)| !is_met).map(|&(inst, _)| inst));
        exchange
    }
}

/// Whether `inst` makes a constant, an address or an undef, which may be put anywhere.
fn is_constant(function: &Function, inst: Inst) -> bool {
    let is_number = |&input: &Reg| matches!(function.def_opcode(input), G_CONSTANT | G_FCONSTANT);
    match function.opcode(inst) {
        G_BUILD_VECTOR | G_SPLAT_VECTOR => function.inputs(inst).iter().all(is_number),
        opcode => opcode.info().is_some_and(|info| info.is_pure()) && function.inputs(inst).is_empty(),
    }
}

/// Whether `inst` may leave bits open. A user's opcode may, and so may arithmetic that can give a NaN.
fn may_choose(function: &Function, inst: Inst) -> bool {
    let is_open = match function.opcode(inst) {
        G_ANYEXT | G_FREEZE | G_VECTOR_COMPRESS => true,
        G_LOAD => function.ty(function.results(inst)[0]).bits() > function.memory_operands(inst)[0].ty.bits(),
        G_SHUFFLE_VECTOR => {
            matches!(function[inst].attr(), Attr::Mask(mask) if function[mask].iter().any(|&lane| lane < 0))
        }
        G_VECREDUCE_ADD | G_VECREDUCE_MUL | G_VECREDUCE_AND | G_VECREDUCE_OR | G_VECREDUCE_XOR
        | G_VECREDUCE_SMAX | G_VECREDUCE_SMIN | G_VECREDUCE_UMAX | G_VECREDUCE_UMIN => {
            function.ty(function.results(inst)[0]) != function.ty(function.inputs(inst)[0]).element()
        }
        G_ADD | G_SUB | G_MUL | G_PTR_ADD | G_SHL | G_ZEXT | G_SEXT | G_TRUNC => false,
        G_FCONSTANT | G_FCMP | G_IS_FPCLASS | G_SITOFP | G_UITOFP | G_FPTOSI | G_FPTOUI => false,
        G_FNEG | G_FABS | G_FCOPYSIGN => false,
        opcode => opcode.info().is_none_or(|info| info.classes.contains(&TypeClass::Float)),
    };
    is_open
        || function[inst].flags().contains(Flags::NSZ)
        || function.inputs(inst).iter().any(|&input| is_undef(function, input))
}

/// Roughly how long `inst` takes, where an addition takes one.
fn cost(function: &Function, target: &dyn Profitability, inst: Inst) -> u32 {
    let has_floats = || function.info(inst).classes.contains(&TypeClass::Float);
    match function.opcode(inst) {
        _ if is_constant(function, inst) => 0,
        COPY | G_PHI | G_FREEZE | G_BITCAST | G_INTTOPTR | G_PTRTOINT => 0,
        G_TRUNC | G_ANYEXT | G_MERGE_VALUES | G_UNMERGE_VALUES => 0,
        opcode @ (G_ZEXT | G_SEXT) => {
            let (from, to) = (function.inputs(inst)[0], function.results(inst)[0]);
            u32::from(!target.is_free_conversion(opcode, function.ty(from), function.ty(to)))
        }
        G_FNEG | G_FABS => 1,
        G_LOAD | G_ZEXTLOAD | G_SEXTLOAD | G_STORE => 2,
        G_MUL | G_UMULH | G_SMULH | G_UMULO | G_SMULO | G_CTPOP | G_BITREVERSE => 4,
        G_SMULFIX | G_UMULFIX | G_SMULFIXSAT | G_UMULFIXSAT => 4,
        G_FADD | G_FSUB | G_FMUL | G_FMA | G_FMAD | G_FCMP | G_FCOPYSIGN | G_IS_FPCLASS => 4,
        G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM | G_FPEXT | G_FPTRUNC => 4,
        G_SITOFP | G_UITOFP | G_FPTOSI | G_FPTOUI => 4,
        G_UDIV | G_SDIV | G_UREM | G_SREM | G_UDIVREM | G_SDIVREM => 32,
        G_SDIVFIX | G_UDIVFIX | G_SDIVFIXSAT | G_UDIVFIXSAT => 32,
        G_CALL | G_MEMCPY | G_MEMMOVE | G_MEMCPY_INLINE | G_MEMSET | G_BZERO => 128,
        _ if has_floats() => 32,
        _ => 1,
    }
}
