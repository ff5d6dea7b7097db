//! Virtual registers, their definitions and their use lists.

use crate::opcodes::{ERASED, G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_ICMP, G_SPLAT_VECTOR};
use crate::{Attr, Body, Constant, DefKind, Inst, InstData, Int, Llt, Opcode, Pools, Reg, Text};
use alloc::vec::Vec;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// Ends a use list.
pub(crate) const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct RegData {
    pub(crate) ty: Llt,
    pub(crate) use_count: u32,
    pub(crate) first_use: u32,
    pub(crate) definition: Definition,
}

/// What defines a register, with a copy of what most matches ask of that.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub(crate) inst: PackedOption<Inst>,
    opcode: Opcode,
    kind: DefKind,
    value: PackedOption<Constant>,
}

impl Definition {
    #[inline]
    pub(crate) fn none() -> Self {
        Self { inst: None.into(), opcode: ERASED, kind: DefKind::NONE, value: None.into() }
    }

    #[inline]
    pub(crate) fn by(inst: Inst, data: &InstData, pools: &Pools) -> Self {
        let plain = DefKind::of_opcode(data.opcode);
        let (kind, value) = match data.attr {
            Attr::Int(value) if data.opcode == G_CONSTANT => {
                (pools.value_of(value).map_or(plain, DefKind::of_constant), Some(value))
            }
            Attr::Int(value) | Attr::Float(value) => (plain, Some(value)),
            Attr::IntPredicate(predicate) if data.opcode == G_ICMP => {
                (DefKind::of_comparison(predicate), None)
            }
            _ => (plain, None),
        };
        Self { inst: inst.into(), opcode: data.opcode, kind, value: value.into() }
    }
}

/// A node of a doubly linked use list. It has the index of its operand in the operand array.
#[derive(Clone, Copy)]
pub(crate) struct UseLink {
    user: Inst,
    previous: u32,
    next: u32,
}

impl UseLink {
    #[inline]
    pub(crate) fn unlinked(user: Inst) -> Self {
        Self { user, previous: NO_SLOT, next: NO_SLOT }
    }

    pub(crate) fn belongs_to(&self, inst: Inst) -> bool {
        self.user == inst
    }
}

#[derive(Clone, Default)]
pub(crate) struct RegTable {
    pub(crate) data: PrimaryMap<Reg, RegData>,
    pub(crate) links: Vec<UseLink>,
    pub(crate) names: SecondaryMap<Reg, PackedOption<Text>>,
    pub(crate) classes: SecondaryMap<Reg, PackedOption<Text>>,
}

impl RegTable {
    pub(crate) fn clear(&mut self) {
        self.data.clear();
        self.links.clear();
        self.names.clear();
        self.classes.clear();
    }

    #[inline]
    pub(crate) fn link(&mut self, reg: Reg, slot: usize, counts: bool) {
        let data = &mut self.data[reg];
        data.use_count += u32::from(counts);
        let next = core::mem::replace(&mut data.first_use, slot as u32);
        let link = &mut self.links[slot];
        (link.previous, link.next) = (NO_SLOT, next);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = slot as u32;
        }
    }

    /// Links a new last slot, in which `user` reads `reg`.
    #[inline(always)]
    pub(crate) fn push_use(&mut self, reg: Reg, user: Inst, counts: bool) {
        let (data, slot) = (&mut self.data[reg], self.links.len() as u32);
        data.use_count += u32::from(counts);
        let next = core::mem::replace(&mut data.first_use, slot);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = slot;
        }
        self.links.push(UseLink { user, previous: NO_SLOT, next });
    }

    #[inline]
    pub(crate) fn unlink(&mut self, reg: Reg, slot: usize, counts: bool) {
        let UseLink { previous, next, .. } = self.links[slot];
        let data = &mut self.data[reg];
        data.use_count -= u32::from(counts);
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => data.first_use = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    /// The user and operand slot at the head of the use list of `reg`.
    #[inline]
    pub(crate) fn first_use(&self, reg: Reg) -> Option<(Inst, usize)> {
        let slot = self.data[reg].first_use as usize;
        self.links.get(slot).map(|link| (link.user, slot))
    }
}

/// One place where a register is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction that reads it.
    pub user: Inst,
    /// Which of that instruction's inputs it is.
    pub position: usize,
}

impl DefKind {
    /// That of `reg`.
    #[inline]
    pub fn of(body: &Body, reg: Reg) -> Self {
        body.regs.data[reg].definition.kind
    }
}

impl Body {
    /// How many registers were ever created. Every [`Reg`]'s index is below this.
    #[inline]
    pub fn reg_capacity(&self) -> usize {
        self.regs.data.len()
    }

    /// The type of `reg`, or [`Llt::INVALID`] if it has none or is not of this function.
    #[inline]
    pub fn ty(&self, reg: Reg) -> Llt {
        self.regs.data.get(reg).map_or(Llt::INVALID, |data| data.ty)
    }

    /// The instruction that defines `reg`.
    #[inline]
    pub fn def(&self, reg: Reg) -> Option<Inst> {
        self.regs.data[reg].definition.inst.expand()
    }

    /// The opcode that defines `reg`, or `ERASED` if none does.
    #[inline]
    pub fn def_opcode(&self, reg: Reg) -> Opcode {
        self.regs.data[reg].definition.opcode
    }

    /// The registers, oldest first, that this opcode defines.
    #[inline]
    pub fn regs_defined_by(&self, opcode: Opcode) -> impl Iterator<Item = Reg> {
        self.regs.data.iter().filter(move |(_, data)| data.definition.opcode == opcode).map(|(reg, _)| reg)
    }

    /// The definition of each register that nothing uses.
    #[inline]
    pub fn unused_definitions(&self) -> impl Iterator<Item = Inst> {
        self.regs
            .data
            .values()
            .filter(|data| data.use_count == 0)
            .filter_map(|data| data.definition.inst.expand())
    }

    /// The instruction that defines `reg`, if it has this opcode.
    #[inline]
    pub fn def_if(&self, reg: Reg, opcode: Opcode) -> Option<Inst> {
        self.def(reg).filter(|_| self.def_opcode(reg) == opcode)
    }

    /// The value of `reg`, if it is an integer constant or a vector of one repeated.
    #[inline]
    pub fn constant(&self, reg: Reg) -> Option<&Int> {
        self.splat_of(reg, G_CONSTANT)
    }

    /// The bits of `reg`, if it is a float constant or a vector of one repeated.
    #[inline]
    pub fn float_constant(&self, reg: Reg) -> Option<&Int> {
        self.splat_of(reg, G_FCONSTANT)
    }

    #[inline]
    fn splat_of(&self, reg: Reg, opcode: Opcode) -> Option<&Int> {
        let definition = &self.regs.data[reg].definition;
        let value = match definition.opcode {
            found if found == opcode => definition.value.expand(),
            G_BUILD_VECTOR | G_SPLAT_VECTOR => self.repeated_lane(reg, opcode),
            _ => None,
        };
        Some(&self[value?])
    }

    /// The value that all the lanes of `vector` share, if `opcode` defines them at the lane type.
    #[cold]
    fn repeated_lane(&self, vector: Reg, opcode: Opcode) -> Option<Constant> {
        let value = |lane: Reg| self.def_if(lane, opcode).and(self.regs.data[lane].definition.value.expand());
        let (&first, rest) = self.inputs(self.def(vector)?).split_first()?;
        let shared = value(first).filter(|_| self.ty(first) == self.ty(vector).element())?;
        rest.iter().all(|&lane| lane == first || value(lane) == Some(shared)).then_some(shared)
    }

    /// How many inputs are `reg`. Debug instructions do not count.
    #[inline]
    pub fn use_count(&self, reg: Reg) -> u32 {
        self.regs.data[reg].use_count
    }

    /// Whether exactly one input is `reg`.
    #[inline]
    pub fn has_one_use(&self, reg: Reg) -> bool {
        self.use_count(reg) == 1
    }

    /// The inputs that are `reg`, in no particular order. Debug instructions do not count.
    #[inline]
    pub fn uses(&self, reg: Reg) -> impl Iterator<Item = Use> {
        let mut next = self.regs.data[reg].first_use;
        core::iter::from_fn(move || {
            loop {
                let slot = next;
                let link = self.regs.links.get(slot as usize)?;
                next = link.next;
                let data = &self[link.user];
                if data.counts_as_use() {
                    return Some(Use { user: link.user, position: (slot - data.first_input) as usize });
                }
            }
        })
    }

    /// The instructions that read `reg`, once for each use.
    #[inline]
    pub fn users(&self, reg: Reg) -> impl Iterator<Item = Inst> {
        self.uses(reg).map(|found| found.user)
    }

    /// The name that the text form gives `reg` in place of its number.
    #[inline]
    pub fn reg_name(&self, reg: Reg) -> Option<Text> {
        self.regs.names[reg].expand()
    }

    /// The register class or bank that a target instruction needs `reg` to have.
    #[inline]
    pub fn reg_class(&self, reg: Reg) -> Option<Text> {
        self.regs.classes[reg].expand()
    }

    /// Whether `new` can stand wherever `old` does: they have one type and one class.
    #[inline]
    pub fn can_replace(&self, old: Reg, new: Reg) -> bool {
        self.ty(old) == self.ty(new) && self.reg_class(old) == self.reg_class(new)
    }
}
