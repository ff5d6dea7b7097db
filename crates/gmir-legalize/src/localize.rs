//! The localizer, which shortens the lives of values that are cheaper to make again than to keep.

use crate::block_ends::{BlockEnds, is_terminator};
use alloc::vec::Vec;
use gmir_ir::opcodes::{G_CONSTANT, G_FCONSTANT, G_FRAME_INDEX, G_GLOBAL_VALUE, G_PHI};
use gmir_ir::{Attr, Block, EntityRef, Function, InsertPoint, Inst, SecondaryMap, Use};

/// How many machine instructions it takes to make the result of `inst`, on a machine with 16-bit immediates.
///
/// It suits [`Localizer::run`] where a target has no better estimate.
pub fn rematerialization_cost(function: &Function, inst: Inst) -> u32 {
    match function[inst].attr() {
        Attr::Int(value) | Attr::Float(value) => {
            let value = &function[value];
            let Some(bits) = value.to_i64() else { return value.width().div_ceil(16) };
            let chunks =
                |bits: i64| (0..value.width().min(64)).step_by(16).filter(move |at| (bits >> at) as u16 != 0);
            chunks(bits).count().min(chunks(!bits).count()).max(1) as u32
        }
        Attr::Symbol(_) => 2,
        _ => 1,
    }
}

/// Gives each block its own constants, frame indices and globals, just before their first uses.
///
/// It keeps its memory from one function to the next.
#[derive(Clone, Debug, Default)]
pub struct Localizer {
    uses: Vec<Use>,
    ends: BlockEnds,
    /// The definition last localized in each block, and its copy there.
    copies: SecondaryMap<Block, Option<(Inst, Inst)>>,
}

impl Localizer {
    /// A localizer with no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Localizes `function`. `cost` gives the number of machine instructions that a definition takes.
    ///
    /// A value of cost one is always copied. A dearer one is copied only if that is no worse than a spill and
    /// a reload.
    pub fn run(&mut self, function: &mut Function, cost: impl Fn(&Function, Inst) -> u32) {
        self.copies.clear();
        self.ends.clear();
        for def in (0..function.inst_capacity()).map(Inst::new) {
            if can_be_made_anywhere(function, def) {
                let is_cheap = match function.use_count(function.results(def)[0]) {
                    0 | 1 => true,
                    2 => cost(function, def) <= 2,
                    _ => cost(function, def) <= 1,
                };
                if is_cheap {
                    self.localize(function, def);
                }
            }
        }
        function.set_localized(true);
    }

    fn localize(&mut self, function: &mut Function, def: Inst) {
        let (value, data) = (function.results(def)[0], function[def]);
        self.uses.clear();
        self.uses.extend(function.uses(value));
        for (count, &found) in self.uses.iter().enumerate() {
            let at = place_before(function, &mut self.ends, found);
            let block = function.block_at(at);
            let local = match self.copies[block] {
                Some((original, local)) if original == def => {
                    if matches!(at, InsertPoint::Before(user) if function.precedes(user, local)) {
                        function.move_inst(local, at);
                    }
                    local
                }
                _ if count == 0 => {
                    function.move_inst(def, at);
                    def
                }
                _ => {
                    let copy = function.new_reg(function.ty(value));
                    if let Some(class) = function.reg_class(value) {
                        function.set_reg_class(copy, Some(class));
                    }
                    function.insert(at, data.opcode(), data.flags(), data.attr(), &[copy], &[])
                }
            };
            self.copies[block] = Some((def, local));
            function.set_input(found.user, found.position, function.results(local)[0]);
        }
    }
}

/// The address of a thread-local may take a call, which must not come between the arguments of another.
#[inline]
fn can_be_made_anywhere(function: &Function, def: Inst) -> bool {
    match function.opcode(def) {
        G_CONSTANT | G_FCONSTANT | G_FRAME_INDEX => true,
        G_GLOBAL_VALUE => {
            matches!(function[def].attr(), Attr::Symbol(symbol) if !function[symbol].is_thread_local)
        }
        _ => false,
    }
}

/// The last place where the value for a use can be made.
fn place_before(function: &Function, ends: &mut BlockEnds, Use { user, position }: Use) -> InsertPoint {
    let last = if function.opcode(user) == G_PHI {
        ends.of(function, function.incoming_blocks(user)[position])
    } else if is_terminator(function, user) {
        ends.of(function, function.block_of(user))
    } else {
        InsertPoint::Before(user)
    };
    ends.outside_invoke(function, last, None)
}
