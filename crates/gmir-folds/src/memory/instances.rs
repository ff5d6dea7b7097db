//! The functions that the checker tries the memory rules on. Most have an access in the way, or nearly so.

use alloc::vec::Vec;
use gmir_builder::Request;
use gmir_combine::Sampler;
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{AtomicOrdering, Int, Llt, MemFlags, MemOperand, Reg, Signature};

const INTEGERS: [Llt; 4] = [S8, S16, S32, S64];

/// A few places in memory, and the values that have been to or from them.
struct Scene {
    bases: [Reg; 2],
    places: Vec<(Reg, Llt)>,
    values: Vec<Reg>,
}

impl Scene {
    fn new(s: &mut dyn Sampler<'_>) -> Self {
        let bases = [(); 2].map(|()| if s.below(4) == 0 { s.alloca(64, 1) } else { s.any_param(P0) });
        let mut scene = Self { bases, places: Vec::new(), values: Vec::new() };
        for _ in 0..=s.below(3) {
            let (base, offset) = (s.pick(&[bases[0], bases[0], bases[1]]), s.pick(&[0, 0, 1, 2, 3, 4, 8]));
            let ty = s.pick(&[S8, S16, S32, S32, S64, S64, P0, V2S32, S1, Llt::scalar(24), S1.with_lanes(8)]);
            scene.places.push((at(s, base, offset), ty));
        }
        scene
    }

    fn load(&mut self, s: &mut dyn Sampler<'_>) {
        let (pointer, ty) = s.pick(&self.places);
        let value = load(s, pointer, ty);
        self.values.push(value);
        s.observe(value);
    }

    fn store(&mut self, s: &mut dyn Sampler<'_>) {
        let (pointer, ty) = s.pick(&self.places);
        let fits = |held: Llt| held == ty || held.is_scalar() && ty.is_scalar() && held.bits() > ty.bits();
        let earlier = self.values.iter().copied().rfind(|&value| fits(s.ty(value)));
        let value = earlier.filter(|_| s.below(2) == 0).unwrap_or_else(|| s.any_value(ty));
        self.values.push(value);
        let operand = operand(s, MemFlags::STORE, ty);
        s.store(value, pointer, operand);
    }

    fn any_access(&mut self, s: &mut dyn Sampler<'_>) {
        let ((pointer, _), size) = (s.pick(&self.places), s.below(12));
        let [store, load] = [MemOperand::store(S8), MemOperand::load(S8)];
        match s.below(17) {
            16 => {
                let fails = s.any_param(S1);
                s.trap_if(fails, 1);
            }
            0 => _ = s.call("callee", &Signature::new([P0], [] as [Llt; 0]), [self.bases[1]]),
            1 => {
                let byte = any_byte(s);
                s.memset(pointer, byte, size, 0, store);
            }
            2 => _ = s.memmove(pointer, self.bases[1], size, 0, store, load),
            3..=9 => self.store(s),
            _ => self.load(s),
        }
    }

    /// Loads what is on the stack, which the caller would not see otherwise.
    fn read_back(&self, s: &mut dyn Sampler<'_>) {
        for &(pointer, ty) in &self.places {
            let function = s.function();
            let base = function.def_if(pointer, G_PTR_ADD).map_or(pointer, |sum| function.inputs(sum)[0]);
            if function.def_opcode(base) == G_FRAME_INDEX && s.below(4) != 0 {
                let value = s.load(ty, pointer, MemOperand::load(ty).aligned(1));
                s.observe(value);
            }
        }
    }

    /// Now and then, an access that may be in the way, perhaps in a block of its own.
    fn interfere(&mut self, s: &mut dyn Sampler<'_>) {
        match s.below(10) {
            0 | 1 => self.any_access(s),
            2 => {
                start_block(s);
                self.store(s);
                start_block(s);
            }
            _ => {}
        }
    }
}

fn start_block(s: &mut dyn Sampler<'_>) {
    let next = s.append_block();
    s.br(next);
    s.switch_to(next);
}

/// A byte to fill memory with. One that is 1 can be read as a boolean.
fn any_byte(s: &mut dyn Sampler<'_>) -> Reg {
    if s.below(2) == 0 { s.constant(S8, 1) } else { s.any_constant(S8) }
}

fn at(s: &mut dyn Sampler<'_>, base: Reg, offset: u32) -> Reg {
    super::add_offset(s, base, offset.into())
}

/// An access with no alignment, so that it is defined for most addresses.
fn operand(s: &mut dyn Sampler<'_>, flags: MemFlags, ty: Llt) -> MemOperand {
    let plain = MemOperand::new(flags, ty).aligned(1);
    match s.below(32) {
        0 => plain.with(MemFlags::VOLATILE),
        1 if ty == S8 => plain.atomic(AtomicOrdering::SequentiallyConsistent),
        region @ (2 | 3) => plain.in_region(region as u16),
        code @ 4..=7 => plain.trapping(code),
        _ => plain,
    }
}

/// A load of a `ty`, which sometimes extends it.
fn load(s: &mut dyn Sampler<'_>, pointer: Reg, ty: Llt) -> Reg {
    let (operand, wide) = (operand(s, MemFlags::LOAD, ty), s.pick(&INTEGERS));
    let extends = ty.is_scalar() && wide.bits() > ty.bits() && s.below(2) == 0;
    let (opcode, ty) = if extends { (s.pick(super::LOADS), wide) } else { (G_LOAD, ty) };
    s.build(Request::new(opcode, &[ty], &[pointer]).accesses(&[operand]))[0]
}

/// Any accesses, some of them in a block that may be skipped or repeated.
pub(super) fn accesses(s: &mut dyn Sampler<'_>) {
    let mut scene = Scene::new(s);
    // The table of memory keeps no cells for so long a fill.
    let fills = s.below(8) == 0 && s.function().def_opcode(scene.bases[0]) != G_FRAME_INDEX;
    if fills {
        let byte = any_byte(s);
        s.memset(scene.bases[0], byte, 300, 0, MemOperand::store(S8));
    } else {
        (0..=s.below(2)).for_each(|_| scene.any_access(s));
    }
    if fills || s.below(3) == 0 {
        let (side, join, condition) = (s.append_block(), s.append_block(), s.any_param(S1));
        s.branch(condition, side, join);
        s.switch_to(side);
        let (pointer, ty) = s.pick(&scene.places);
        let (value, store) = (s.any_param(ty), operand(s, MemFlags::STORE, ty));
        let polls = s.below(2) == 0;
        let flag = if polls { s.load(S8, pointer, MemOperand::load(S8)) } else { s.any_param(S8) };
        s.store(value, pointer, store);
        let again = s.icmp(gmir_ir::IntPredicate::Eq, flag, 1);
        let next = if polls { s.pick(&[side, join]) } else { join };
        s.branch(again, next, join);
        s.switch_to(join);
    }
    (0..=s.below(2)).for_each(|_| scene.any_access(s));
    scene.read_back(s);
}

/// The same, or a value that is loaded or stored, and then stored in the same place or in a part of it.
pub(super) fn repeated_stores(s: &mut dyn Sampler<'_>) {
    if s.below(2) == 0 {
        return accesses(s);
    }
    let mut scene = Scene::new(s);
    let (pointer, ty) = s.pick(&scene.places);
    let (mut value, mut store) = (s.any_value(ty), operand(s, MemFlags::STORE, ty));
    if s.below(3) == 0 {
        store = if s.below(2) == 0 { MemOperand::store(ty).aligned(1).trapping(1) } else { store };
        value = s.load(ty, pointer, MemOperand::load(ty).aligned(1));
    } else {
        s.store(value, pointer, store);
    }
    scene.interfere(s);
    if ty.is_scalar() && ty.bits() > 8 && s.below(3) == 0 {
        let offset = s.below(ty.bytes());
        let byte = at(s, pointer, offset);
        s.store(value, byte, store.part(offset.into(), S8));
    } else {
        s.store(value, pointer, store);
    }
    scene.interfere(s);
    scene.read_back(s);
}

/// Any accesses, or a loop that stores through a moving pointer, which is stored through again after it.
pub(super) fn stores_along_paths(s: &mut dyn Sampler<'_>) {
    const COUNTER: Llt = Llt::scalar(2);
    if s.below(4) != 0 {
        return accesses(s);
    }
    let (start, rounds, values) = (s.any_param(P0), s.any_param(COUNTER), [(); 2].map(|()| s.any_param(S8)));
    let (entry, [body, exit]) = (s.block(), [(); 2].map(|()| s.append_block()));
    s.br(body);
    s.switch_to(body);
    let (left, pointer) = (s.phi(COUNTER), s.phi(P0));
    s.store(values[0], pointer, MemOperand::store(S8));
    for (phi, first, next) in [(left, rounds, s.sub(left, 1)), (pointer, start, at(s, pointer, 1))] {
        s.add_incoming(phi, first, entry);
        s.add_incoming(phi, next, body);
    }
    let again = s.icmp(gmir_ir::IntPredicate::Ne, left, 0);
    s.branch(again, body, exit);
    s.switch_to(exit);
    s.store(values[1], pointer, MemOperand::store(S8));
}

/// A load that is extended, cut down or shifted.
pub(super) fn used_load(s: &mut dyn Sampler<'_>) {
    let (mut scene, ty) = (Scene::new(s), s.pick(&INTEGERS));
    if s.below(16) == 0 {
        let lanes = load(s, scene.bases[0], S8.with_lanes(2));
        let extended = s.zext(S16.with_lanes(2), lanes);
        return s.observe(extended);
    }
    let mut value = load(s, scene.bases[0], ty);
    scene.interfere(s);
    for _ in 0..=s.below(2) {
        if s.below(6) == 0 {
            s.observe(value);
        }
        let (width, other) = (s.ty(value).bits(), s.pick(&INTEGERS));
        let bits = s.pick(&[4, 8, 8, 16, 24, 32, 48, 56]).min(width - 1);
        value = match s.below(7) {
            0 => s.lshr(value, bits),
            1 => s.ashr(value, bits),
            2 => s.and(value, Int::low_bits(width, bits)),
            3 => s.sext_inreg(value, bits),
            _ => {
                let extension = s.pick(&[G_ZEXT, G_SEXT, G_ANYEXT]);
                s.resize(extension, other, value)
            }
        };
    }
    s.observe(value);
}

/// A word that is loaded, has a field changed, and is stored.
pub(super) fn update(s: &mut dyn Sampler<'_>) {
    let (mut scene, ty, field) = (Scene::new(s), s.pick(&INTEGERS[1..]), s.pick(&INTEGERS[..3]));
    let read = if s.below(6) == 0 { Llt::scalar(ty.bits() / 2) } else { ty };
    let (load, store) = (operand(s, MemFlags::LOAD, read), operand(s, MemFlags::STORE, ty));
    let (loaded, shift) = (s.load(ty, scene.bases[0], load), 8 * s.below(ty.bytes()));
    scene.interfere(s);
    let bits = if s.below(3) == 0 { s.any_int(field.bits()) } else { Int::all_ones(field.bits()) };
    let mask = bits.zext_or_trunc(ty.bits()).shl(shift);
    let updated = match s.below(6) {
        0 => s.or(loaded, mask),
        1 => s.xor(loaded, mask),
        2 => s.and(loaded, !&mask),
        _ => {
            let (kept, inserted) = (s.and(loaded, !&mask), s.any_value(field));
            let inserted = s.zext_or_trunc(ty, inserted);
            let inserted = s.shl(inserted, shift);
            s.or(kept, inserted)
        }
    };
    s.store(updated, scene.bases[0], store);
}

/// The type of some pieces, that of a value that has room for them, and each one's offset and shift.
fn pieces(s: &mut dyn Sampler<'_>) -> (Llt, Llt, Vec<(u32, u32)>) {
    let (size, count) = s.pick(&[(1, 2), (1, 2), (1, 3), (1, 4), (1, 8), (2, 2), (2, 4), (4, 2)]);
    let whole = Llt::scalar(u32::min((8 * size * count) << s.below(2), 128).next_power_of_two());
    let (is_reversed, skipped) = (s.below(2) == 0, s.below(whole.bytes() - size * count + 1));
    let place =
        |index| (size * if is_reversed { count - 1 - index } else { index }, 8 * (skipped + size * index));
    let mut places: Vec<_> = (0..count).map(place).collect();
    places.swap(0, s.below(count) as usize);
    match s.below(16) {
        0 | 1 => places[0].0 += 1,
        2 => places[0].1 += 4,
        3 => places[0].1 = places[1].1,
        _ => {}
    }
    (Llt::scalar(8 * size), whole, places)
}

pub(super) fn loaded_pieces(s: &mut dyn Sampler<'_>) {
    let (mut scene, (piece, whole, places)) = (Scene::new(s), pieces(s));
    let mut sum = None;
    for (offset, shift) in places {
        let (pointer, operand) = (at(s, scene.bases[0], offset), operand(s, MemFlags::LOAD, piece));
        let loaded = s.load(piece, pointer, operand);
        scene.interfere(s);
        let extended = s.zext(whole, loaded);
        let (shifted, opcode) = (s.shl(extended, shift), s.pick(&[G_OR, G_ADD]));
        sum = Some(sum.map_or(shifted, |sum| s.build(Request::new(opcode, &[whole], &[sum, shifted]))[0]));
    }
    sum.into_iter().for_each(|sum| s.observe(sum));
}

pub(super) fn stored_pieces(s: &mut dyn Sampler<'_>) {
    let (mut scene, (piece, whole, places)) = (Scene::new(s), pieces(s));
    let (value, is_constant) = (s.any_value(whole), s.below(3) == 0);
    for (offset, shift) in places {
        let (pointer, operand) = (at(s, scene.bases[0], offset), operand(s, MemFlags::STORE, piece));
        let bits = if is_constant { s.any_constant(piece) } else { s.lshr(value, shift) };
        let bits = if s.below(4) == 0 { bits } else { s.anyext_or_trunc(piece, bits) };
        s.store(bits, pointer, operand);
        scene.interfere(s);
    }
    scene.read_back(s);
}

pub(super) fn selected_loads(s: &mut dyn Sampler<'_>) {
    let (mut scene, ty) = (Scene::new(s), s.pick(&[S8, S32, S64, P0, V2S32]));
    let narrow = if ty.is_scalar() { S8 } else { ty };
    let any_kind = |s: &mut dyn Sampler<'_>| match narrow != ty && s.below(2) == 0 {
        true => (s.pick(super::LOADS), narrow),
        false => (G_LOAD, ty),
    };
    let kind = any_kind(s);
    let [if_true, if_false] = scene.bases.map(|base| {
        let (opcode, read) = if s.below(6) == 0 { any_kind(s) } else { kind };
        let pointer = if s.below(10) == 0 { s.any_param(Llt::pointer(1, 64)) } else { base };
        let operand = operand(s, MemFlags::LOAD, read);
        s.build(Request::new(opcode, &[ty], &[pointer]).accesses(&[operand]))[0]
    });
    scene.interfere(s);
    let boolean = s.pick(&[S1, S1, S8, S1.with_lanes(ty.lanes())]);
    let mut condition = s.any_value(boolean);
    if s.below(4) == 0 {
        let frozen = s.freeze(condition);
        condition = s.icmp(gmir_ir::IntPredicate::Eq, frozen, 0);
    }
    let selected = s.select(ty, condition, if_true, if_false);
    s.observe(selected);
}

fn bulk_operand(s: &mut dyn Sampler<'_>, flags: MemFlags) -> MemOperand {
    let mut operand = operand(s, flags, S8);
    operand.trap = None;
    operand
}

pub(super) fn copy(s: &mut dyn Sampler<'_>) {
    let (to, from, size) = (s.any_param(P0), s.any_param(P0), s.below(40));
    let (store, load) = (bulk_operand(s, MemFlags::STORE), bulk_operand(s, MemFlags::LOAD));
    match s.below(3) {
        0 => s.memcpy(to, from, size, 0, store, load),
        1 => s.memcpy_inline(to, from, size, store, load),
        _ => s.memmove(to, from, size, 0, store, load),
    };
}

pub(super) fn fill(s: &mut dyn Sampler<'_>) {
    let (to, size, store) = (s.any_param(P0), s.below(40), bulk_operand(s, MemFlags::STORE));
    let byte = if s.below(2) == 0 { s.any_constant(S8) } else { s.any_value(S8) };
    match s.below(4) {
        0 => s.bzero(to, size, 0, store),
        _ => s.memset(to, byte, size, 0, store),
    };
}
