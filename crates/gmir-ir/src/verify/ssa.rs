//! Single definitions, dominance and phis.

use super::{Verifier, Violation, block_name, reg_name};
use crate::opcodes::{DEBUG, G_PHI};
use crate::{EntityRef, Function, InsertPoint, Inst, Reg, SecondaryMap};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

impl Verifier {
    pub(super) fn check_ssa(&mut self, function: &Function) -> Result<(), Violation> {
        self.dominators.compute(function);
        self.last_incoming.clear();
        self.last_incoming.resize(function.block_capacity(), None);
        let mut has_unreachable = false;
        for block in function.blocks() {
            has_unreachable |= !self.dominators.is_reachable(block);
            for inst in function.insts(block) {
                if !self.is_plainly_right(function, inst) {
                    self.check_registers(function, inst).map_err(|reason| Violation::Inst(inst, reason))?;
                }
            }
        }
        if has_unreachable { self.check_unreachable_cycles(function) } else { Ok(()) }
    }

    #[inline(always)]
    fn is_plainly_right(&self, function: &Function, inst: Inst) -> bool {
        let defines_its_own = match *function.results(inst) {
            [] => true,
            [result] => function.def(result) == Some(inst) && function.opcode(inst) != G_PHI,
            _ => false,
        };
        let is_defined = |&input: &Reg| {
            function.def(input).is_some_and(|def| self.dominators.precedes(function, def, inst))
        };
        defines_its_own && function.inputs(inst).iter().all(is_defined)
    }

    fn check_registers(&mut self, function: &Function, inst: Inst) -> Result<(), String> {
        let results = function.results(inst);
        let taken = results.iter().copied().find(|&result| function.def(result) != Some(inst));
        if let Some(result) = taken.or_else(|| repeated(results)) {
            return Err(format!("{} is defined more than once", reg_name(function, result)));
        }
        match function.opcode(inst) {
            DEBUG => Ok(()),
            G_PHI => self.check_phi(function, inst),
            _ => (function.inputs(inst).iter())
                .try_for_each(|&input| self.check_use(function, input, InsertPoint::Before(inst))),
        }
    }

    fn check_use(&self, function: &Function, reg: Reg, at: InsertPoint) -> Result<(), String> {
        match function.def(reg).filter(|&def| function.has_block(function.block_of(def))) {
            None => Err(format!("{} is never defined", reg_name(function, reg))),
            Some(def) if self.dominators.is_available(function, def, at) => Ok(()),
            Some(_) if !self.dominators.is_reachable(function.block_at(at)) => Ok(()),
            Some(_) => {
                Err(format!("the definition of {} does not dominate this use", reg_name(function, reg)))
            }
        }
    }

    fn check_phi(&mut self, function: &Function, phi: Inst) -> Result<(), String> {
        let block = function.block_of(phi);
        for (value, from) in function.incoming(phi) {
            if !function.has_block(from) || !function.has_edge(from, block) {
                return Err(format!("{} is not a predecessor of this block", block_name(function, from)));
            }
            let earlier = self.last_incoming[from.index()].replace((phi, value));
            if earlier.is_some_and(|earlier| earlier.0 == phi && earlier.1 != value) {
                return Err(format!("{} has two different values", block_name(function, from)));
            }
            self.check_use(function, value, InsertPoint::End(from))?;
        }
        let is_named = |from: usize| self.last_incoming[from].is_some_and(|last| last.0 == phi);
        match function.predecessors(block).iter().find(|from| !is_named(from.index())) {
            Some(&from) => Err(format!("the predecessor {} has no value", block_name(function, from))),
            None => Ok(()),
        }
    }

    /// Dominance says nothing of unreachable code, yet a pass that follows definitions there must still end.
    fn check_unreachable_cycles(&self, function: &Function) -> Result<(), Violation> {
        let is_unchecked = |inst: Inst| {
            !self.dominators.is_reachable(function.block_of(inst))
                && !matches!(function.opcode(inst), G_PHI | DEBUG)
        };
        let unreachable = || {
            let blocks = function.blocks().filter(|&block| !self.dominators.is_reachable(block));
            blocks.flat_map(|block| function.insts(block)).filter(|&inst| is_unchecked(inst))
        };
        let mut waiting_for = SecondaryMap::<Inst, usize>::new();
        for inst in unreachable() {
            let defs = function.inputs(inst).iter().filter_map(|&input| function.def(input));
            waiting_for[inst] = defs.filter(|&def| is_unchecked(def)).count();
        }
        let mut ready: Vec<Inst> = unreachable().filter(|&inst| waiting_for[inst] == 0).collect();
        while let Some(inst) = ready.pop() {
            let users = function.results(inst).iter().flat_map(|&result| function.users(result));
            for user in
                users.filter(|&user| is_unchecked(user) && function.has_block(function.block_of(user)))
            {
                waiting_for[user] -= 1;
                if waiting_for[user] == 0 {
                    ready.push(user);
                }
            }
        }
        match unreachable().find(|&inst| waiting_for[inst] != 0) {
            Some(inst) => Err(Violation::Inst(inst, "its inputs depend on a cycle that has no phi".into())),
            None => Ok(()),
        }
    }
}

fn repeated(regs: &[Reg]) -> Option<Reg> {
    if regs.is_sorted_by(|first, second| first < second) {
        return None;
    }
    let mut sorted = smallvec::SmallVec::<[Reg; 8]>::from(regs);
    sorted.sort_unstable();
    sorted.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}
