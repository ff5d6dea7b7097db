//! A function while it is being generated, and the values that its next instruction may use.

use super::fragments::{Fragments, Theme};
use super::memory::Place;
use crate::concrete::random;
use crate::hazards::mark_lifetimes;
use fastrand::Rng;
use gmir_builder::MachineIRBuilder;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Flags, Function, InsertPoint, Int, Llt, Reg, Signature};

pub(super) struct Composer<'f> {
    pub(super) b: MachineIRBuilder<'f>,
    pub(super) rng: Rng,
    pub(super) theme: Theme,
    pub(super) params: Vec<Reg>,
    /// The values that dominate the insertion point, oldest first.
    pub(super) values: Vec<Reg>,
    /// Those of them that must have a bearing on the results.
    pub(super) outputs: Vec<Reg>,
    /// The pointers that are known to be valid, apart from those that add a constant to one.
    pub(super) places: Vec<(Reg, Place)>,
    /// The values that have been made safe to divide by.
    pub(super) divisors: Vec<Reg>,
}

impl<'f> Composer<'f> {
    pub(super) fn new(function: &'f mut Function, seed: u64) -> Self {
        // Generators of nearby seeds would begin alike.
        let mut rng = Rng::with_seed(seed).fork();
        let (params, values, outputs, places, divisors) = Default::default();
        let b = MachineIRBuilder::at_entry(function);
        Self { b, theme: Theme::any(&mut rng), rng, params, values, outputs, places, divisors }
    }

    pub(super) fn compose(mut self, fragments: &mut Fragments) {
        let statements = self.rng.u32(2..=4);
        (0..statements).for_each(|_| self.statement(fragments, 0));

        let (end, function) = (InsertPoint::End(self.b.block()), self.b.function_mut());
        let types = |regs: &[Reg]| regs.iter().map(|&reg| function.ty(reg)).collect::<Vec<_>>();
        function.set_signature(Some(Signature::new(types(&self.params), types(&self.outputs))));
        function.insert(end, G_RETURN, Flags::empty(), Attr::None, &[], &self.outputs);
        let start = function.all_insts().next().map_or(end, InsertPoint::Before);
        function.insert(start, G_PARAMS, Flags::empty(), Attr::None, &self.params, &[]);
        mark_lifetimes(function, &mut self.rng);
    }

    pub(super) fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    pub(super) fn pointer_type(&self) -> Llt {
        self.b.function().data_model().pointer()
    }

    pub(super) fn param(&mut self, ty: Llt) -> Reg {
        // The first pointer has a buffer to itself, so it must not be one of the others by chance.
        if ty.is_pointer() {
            self.declare_buffers();
        }
        *self.params.push_mut(self.b.function_mut().new_reg(ty))
    }

    pub(super) fn output(&mut self, value: Reg) {
        self.values.push(value);
        self.outputs.push(value);
    }

    /// Some value of type `ty`. Most often it is the latest result, so that rules meet one another's shapes.
    pub(super) fn value(&mut self, ty: Llt) -> Reg {
        let latest = self.outputs.iter().rposition(|&output| self.b.ty(output) == ty);
        let fitting = self.values.iter().copied().filter(|&value| self.b.ty(value) == ty);
        let earlier = self.rng.choice(fitting.collect::<Vec<_>>());
        match (self.rng.u8(..100), latest, earlier) {
            (0, ..) => self.b.undef(ty),
            (1, ..) if ty.element().is_scalar() && self.rng.bool() => self.poison(ty),
            (2..=5, ..) => self.constant(ty),
            (6..=45, Some(latest), _) => self.outputs.remove(latest),
            (6..=60, _, Some(earlier)) => earlier,
            (6..=30, ..) if let Some(converted) = self.converted_output(ty) => converted,
            _ => {
                let param = self.param(ty);
                *self.values.push_mut(param)
            }
        }
    }

    fn constant(&mut self, ty: Llt) -> Reg {
        let width = ty.element_bits();
        let value = if self.rng.bool() {
            Int::new(width, self.rng.i128(-2..9))
        } else {
            random(&mut self.rng, width)
        };
        self.b.constant(ty, value)
    }

    fn poison(&mut self, ty: Llt) -> Reg {
        let one = self.b.constant(ty, 1);
        self.b.shl(one, -1)
    }

    fn converted_output(&mut self, ty: Llt) -> Option<Reg> {
        let (latest, extension) = (*self.outputs.last()?, [G_ZEXT, G_SEXT][self.rng.usize(..2)]);
        let from = self.b.ty(latest);
        let converted = match (from.element().is_scalar(), ty.element().is_scalar()) {
            (true, true) if from.lanes() == ty.lanes() => self.b.resize(extension, ty, latest),
            (true, true) if from.bits() == ty.bits() => self.b.bitcast(ty, latest),
            (true, true) if from.is_scalar() => {
                let lane = self.b.resize(extension, ty.element(), latest);
                self.b.build_vector(ty, vec![lane; ty.lanes() as usize])
            }
            (true, true) if ty.is_scalar() => {
                let index = self.b.constant(self.pointer_type().as_integer(), self.rng.u32(..from.lanes()));
                let lane = self.b.extract_vector_elt(from.element(), latest, index);
                self.b.resize(extension, ty, lane)
            }
            _ => return None,
        };
        self.outputs.pop();
        Some(converted)
    }
}
