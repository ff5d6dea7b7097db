//! Shrinks a function for as long as it keeps some property.

use gmir_builder::MachineIRBuilder;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, Attr, Dominators, Flags, Function, InsertPoint, Inst, Properties, Reg, Signature};

/// Makes an instruction, and so its function, simpler. It says whether it could.
type Edit = fn(&mut Function, Inst) -> bool;

/// Those that remove most come first.
const EDITS: &[Edit] = &[
    never_branch,
    always_branch,
    remove,
    replace_with_zero,
    replace_with_input::<0>,
    replace_with_input::<1>,
    replace_with_input::<2>,
    join_with_target,
    drop_flags,
];

/// The smallest valid function that `is_wanted` accepts, among those that simple edits make of `function`.
///
/// The edits change what it computes, and its signature if it has one. Only valid functions are offered.
///
/// ```
/// # mod gmir { pub use {gmir_check as check, gmir_ir::*}; }
/// use gmir::check::{reduce, snapshot};
/// use gmir::opcodes::G_MUL;
///
/// let function = snapshot::Snapshots::new().read("%a = G_ADD %x(s8), 1\n%b = nsw G_MUL %a, %a\n%c = G_XOR %b, %x");
/// let reduced = reduce(&function, |f| f.all_insts().any(|inst| f.opcode(inst) == G_MUL));
/// assert_eq!(reduced.all_insts().count(), 3); // The parameters, the product and the return.
/// ```
pub fn reduce(function: &Function, is_wanted: impl FnMut(&Function) -> bool) -> Function {
    let mut reducer = Reducer { best: function.clone(), is_wanted, has_shrunk: true };
    while std::mem::take(&mut reducer.has_shrunk) {
        reducer.attempt(remove_dead_code);
        reducer.shrink_results();
        EDITS.iter().for_each(|&edit| reducer.apply_widely(edit));
        reducer.attempt(remove_unused_params);
    }
    reducer.best
}

struct Reducer<F> {
    best: Function,
    is_wanted: F,
    has_shrunk: bool,
}

impl<F: FnMut(&Function) -> bool> Reducer<F> {
    /// Keeps a change if the result is wanted, best of all without the code that the change leaves dead.
    fn attempt(&mut self, change: impl FnOnce(&mut Function) -> bool) -> bool {
        let mut changed = self.best.clone();
        if !change(&mut changed) {
            return false;
        }
        remove_unreachable_blocks(&mut changed);
        let mut tidied = changed.clone();
        // The fault may lie in dead code, or in what is done about it.
        let has_dead_code = self.best.all_insts().any(|inst| self.best.is_dead(inst));
        let fallback = (remove_dead_code(&mut tidied) && has_dead_code).then_some(changed);
        let mut candidates = [tidied].into_iter().chain(fallback);
        let Some(kept) = candidates.find(|f| f.verify().is_ok() && (self.is_wanted)(f)) else { return false };
        (self.best, self.has_shrunk) = (kept, true);
        true
    }

    /// Applies `edit` to all instructions at once, then to each half, and so on down to each one.
    fn apply_widely(&mut self, edit: Edit) {
        let mut run = self.best.all_insts().count();
        while run > 0 {
            let insts: Vec<_> = self.best.all_insts().collect();
            for some in insts.rchunks(run) {
                self.attempt(|function| {
                    let edited =
                        some.iter().rev().filter(|&&inst| function.is_live(inst) && edit(function, inst));
                    edited.count() > 0
                });
            }
            run /= 2;
        }
    }

    /// Returns fewer values, or ones that are computed earlier.
    fn shrink_results(&mut self) {
        let count = self.best.signature().map_or(0, |signature| signature.results().len());
        for position in (0..count).rev() {
            if !self.attempt(|function| change_result(function, position, None)) {
                while (0..3)
                    .any(|input| self.attempt(|function| change_result(function, position, Some(input))))
                {
                }
            }
        }
    }
}

/// Drops a result, or returns in its place an input of what defines it.
fn change_result(function: &mut Function, position: usize, input: Option<usize>) -> bool {
    let Some(signature) = function.signature().cloned() else { return false };
    let mut results = signature.results().to_vec();
    let exits: Vec<_> = function.all_insts().filter(|&inst| function.opcode(inst) == G_RETURN).collect();
    results.remove(position);
    for &exit in &exits {
        let mut values = function.inputs(exit).to_vec();
        let def = function.def(values.remove(position)).filter(|&def| function.opcode(def) != G_PHI);
        if let Some(input) = input {
            let Some(&value) = def.and_then(|def| function.inputs(def).get(input)) else { return false };
            values.insert(position, value);
            results.splice(position..position, (exit == exits[0]).then_some(function.ty(value).into()));
        }
        function.set_inputs(exit, &values);
    }
    function.set_signature(Some(Signature::new(signature.params().iter().copied(), results)));
    true
}

fn remove_dead_code(function: &mut Function) -> bool {
    let (mut suspects, mut has_removed) = (function.all_insts().collect::<Vec<_>>(), false);
    while let Some(inst) = suspects.pop() {
        if function.is_dead(inst) {
            suspects.extend(function.inputs(inst).iter().filter_map(|&input| function.def(input)));
            function.erase(inst);
            has_removed = true;
        }
    }
    has_removed
}

fn remove_unreachable_blocks(function: &mut Function) {
    let dominators = Dominators::new(function);
    let is_lost = |&block: &_| !dominators.is_reachable(block) && !function.label(block).is_pinned;
    let lost: Vec<_> = function.blocks().filter(is_lost).collect();
    lost.into_iter().for_each(|block| function.remove_block(block));
    for table in function.jump_tables() {
        if !function.jump_targets(table).iter().all(|&target| function.has_block(target)) {
            function.set_jump_targets(table, &[]);
        }
    }
}

fn params_of(function: &Function) -> Vec<(Reg, AbiParam)> {
    let declared = function.signature().map_or(&[][..], Signature::params);
    function.params().iter().copied().zip(declared.iter().copied()).collect()
}

fn set_params(function: &mut Function, params: Vec<(Reg, AbiParam)>) {
    let (Some(old), Some(signature)) = (function.all_insts().next(), function.signature().cloned()) else {
        return;
    };
    let (regs, declared): (Vec<_>, Vec<_>) = params.into_iter().unzip();
    let at = function.after(old);
    function.erase(old);
    function.insert(at, G_PARAMS, Flags::empty(), Attr::None, &regs, &[]);
    function.set_signature(Some(Signature::new(declared, signature.results().iter().copied())));
}

fn remove_unused_params(function: &mut Function) -> bool {
    let mut params = params_of(function);
    params.retain(|&(param, _)| function.use_count(param) > 0);
    let has_unused = params.len() < function.params().len();
    if has_unused {
        set_params(function, params);
    }
    has_unused
}

fn is_removable(function: &Function, inst: Inst) -> bool {
    function.opcode(inst) != G_PARAMS && !function.info(inst).has(Properties::TERMINATOR)
}

/// Its results become parameters, if the function has any.
fn remove(function: &mut Function, inst: Inst) -> bool {
    let used: Vec<_> =
        function.results(inst).iter().copied().filter(|&reg| function.use_count(reg) > 0).collect();
    let is_constant = matches!(function.opcode(inst), G_CONSTANT | G_FCONSTANT);
    if !is_removable(function, inst) || !used.is_empty() && (is_constant || function.signature().is_none()) {
        return false;
    }
    function.erase(inst);
    if !used.is_empty() {
        let mut params = params_of(function);
        params.extend(used.into_iter().map(|reg| (reg, function.ty(reg).into())));
        set_params(function, params);
    }
    true
}

fn replace_with_zero(function: &mut Function, inst: Inst) -> bool {
    let (results, opcode) = (function.results(inst).to_vec(), function.opcode(inst));
    let is_plain = |&reg: &Reg| function.ty(reg).is_valid() && !function.ty(reg).is_vector();
    if !is_removable(function, inst) || function.inputs(inst).is_empty() || !results.iter().all(is_plain) {
        return false;
    }
    let at = if opcode == G_PHI { function.after(inst) } else { InsertPoint::Before(inst) };
    let mut b = MachineIRBuilder::new(function, at);
    for result in results {
        let zero = b.constant(b.ty(result), 0);
        b.function_mut().replace_uses(result, zero);
    }
    function.erase(inst);
    true
}

fn replace_with_input<const POSITION: usize>(function: &mut Function, inst: Inst) -> bool {
    let (&[result], Some(&input)) = (function.results(inst), function.inputs(inst).get(POSITION)) else {
        return false;
    };
    let fits = input != result && function.ty(input) == function.ty(result);
    if fits {
        function.replace_uses(result, input);
        function.erase(inst);
    }
    fits
}

fn drop_flags(function: &mut Function, inst: Inst) -> bool {
    let flags = function[inst].flags();
    function.set_flags(inst, flags - Flags::POISONING);
    flags.intersects(Flags::POISONING)
}

fn never_branch(function: &mut Function, inst: Inst) -> bool {
    fold_branch(function, inst, false)
}

fn always_branch(function: &mut Function, inst: Inst) -> bool {
    fold_branch(function, inst, true)
}

/// Sends a block that ends with `inst` to only its first target, or only its last.
fn fold_branch(function: &mut Function, inst: Inst, takes_first: bool) -> bool {
    let block = function.block_of(inst);
    let successors = function.successors(block).to_vec();
    let (G_BRCOND | G_BRJT, &[first, ..], Some(&last)) =
        (function.opcode(inst), &successors[..], successors.last())
    else {
        return false;
    };
    let (target, branches) =
        (if takes_first { first } else { last }, function.terminators_reversed(block).collect::<Vec<_>>());
    branches.into_iter().for_each(|branch| function.erase(branch));
    successors.iter().filter(|&&other| other != target).for_each(|&other| function.remove_edge(block, other));
    function.insert(InsertPoint::End(block), G_BR, Flags::empty(), Attr::Block(target), &[], &[]);
    true
}

fn join_with_target(function: &mut Function, inst: Inst) -> bool {
    let head = function.block_of(inst);
    let (G_BR, &[tail]) = (function.opcode(inst), function.successors(head)) else { return false };
    let is_plain = function.phis(tail).next().is_none() && !function.label(tail).is_pinned;
    let can_join = is_plain
        && tail != head
        && function.predecessors(tail) == [head]
        && function.terminators_reversed(head).count() == 1;
    if can_join {
        function.erase(inst);
        function.join_blocks(head, tail);
    }
    can_join
}
