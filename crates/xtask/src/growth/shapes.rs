//! Functions of any size, each stretched in one way. Those with many blocks are in [`control`].

use super::control;
use gmir::llt::*;
use gmir::{Function, IntPredicate, Llt, MachineIRBuilder, MemOperand, Reg, Signature};
use std::ops::{Deref, DerefMut};

pub(super) struct Shape {
    pub(super) name: &'static str,
    /// Builds all but the return, and gives the value to return.
    body: fn(&mut Sketch<'_>) -> Reg,
}

/// A function of two words and a pointer, while it is being built.
pub(super) struct Sketch<'f> {
    builder: MachineIRBuilder<'f>,
    size: usize,
    pub(super) x: Reg,
    pub(super) y: Reg,
    pub(super) pointer: Reg,
}

macro_rules! shapes {
    ($($body:ident),* $(,)?) => { [$(Shape::new(stringify!($body), $body)),*] };
}
pub(super) use shapes;

pub(super) fn all() -> impl Iterator<Item = Shape> {
    let straight = shapes![
        chain,
        folding_chain,
        masked_chain,
        undemanded_chain,
        shared_undemanded_chain,
        dead_chain,
        copy_chain,
        frozen_chain,
        select_chain,
        condition_chain,
        wide_chain,
        narrow_chain,
        float_chain,
        vector_chain,
        many_uses,
        many_duplicates,
        many_undefs,
        many_constants,
        many_calls,
        many_arguments,
        store_run,
        byte_store_run,
        load_run,
        update_run,
        stack_machine,
        pointer_chain,
        stack_objects,
        one_stack_object,
    ];
    straight.into_iter().chain(control::all())
}

impl Shape {
    pub(super) fn new(name: &'static str, body: fn(&mut Sketch<'_>) -> Reg) -> Self {
        Self { name, body }
    }

    /// A function of about `size` instructions.
    pub(super) fn build(&self, size: usize) -> Function {
        let mut function = Function::new(self.name, Signature::new([S64, S64, P0], [S64]));
        let builder = MachineIRBuilder::at_entry(&mut function);
        let [x, y, pointer] = [0, 1, 2].map(|index| builder.param(index));
        let mut sketch = Sketch { builder, size, x, y, pointer };
        let result = (self.body)(&mut sketch);
        sketch.ret([result]);
        function
    }
}

impl<'f> Deref for Sketch<'f> {
    type Target = MachineIRBuilder<'f>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Sketch<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl Sketch<'_> {
    /// Repeats `step`, which gets its last result and a count, until the function has its size.
    pub(super) fn grow<T>(&mut self, first: T, step: impl FnMut(&mut Self, T, u32) -> T) -> T {
        self.grow_leaving(0, first, step)
    }

    /// As [`grow`](Self::grow), where each step calls for `later` more instructions afterwards.
    pub(super) fn grow_leaving<T>(
        &mut self,
        later: usize,
        first: T,
        mut step: impl FnMut(&mut Self, T, u32) -> T,
    ) -> T {
        let (mut state, mut count) = (first, 0);
        while self.function().inst_capacity() + later * (count as usize) < self.size {
            (state, count) = (step(self, state, count), count + 1);
        }
        state
    }

    pub(super) fn store_at(&mut self, value: Reg, offset: u32) {
        let address = self.builder.ptr_add(self.pointer, offset);
        self.builder.store(value, address, MemOperand::store(self.builder.ty(value)));
    }

    fn load_at(&mut self, offset: u32) -> Reg {
        let address = self.builder.ptr_add(self.pointer, offset);
        self.load(S64, address, MemOperand::load(S64))
    }

    /// Arithmetic in which nothing folds.
    fn chain_of(&mut self, ty: Llt) -> Reg {
        let [x, y] = [self.x, self.y].map(|value| self.sext_or_trunc(ty, value));
        let last = self.grow(x, |s, last, _| {
            let product = s.mul(last, y);
            s.xor(product, x)
        });
        let top = self.lshr(last, ty.bits() / 2);
        self.zext_or_trunc(S64, top)
    }
}

fn chain(s: &mut Sketch) -> Reg {
    s.chain_of(S64)
}

fn wide_chain(s: &mut Sketch) -> Reg {
    s.chain_of(S128)
}

fn narrow_chain(s: &mut Sketch) -> Reg {
    s.chain_of(Llt::scalar(13))
}

fn folding_chain(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, last, count| s.add(last, count))
}

/// Each link asks for the known bits of all before it.
fn masked_chain(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.grow(s.x, |s, last, count| {
        let (sum, amount) = (s.add(last, y), count % 7 + 1);
        let shifted = s.lshr(sum, amount);
        s.and(shifted, u64::MAX >> (count % 9))
    })
}

/// Only its end shows that half of it is needless.
fn undemanded_chain(s: &mut Sketch) -> Reg {
    let y = s.y;
    let last = s.grow(s.x, |s, last, _| {
        let marked = s.or(last, 0x100);
        s.mul(marked, y)
    });
    s.and(last, 0xff)
}

/// Each link has a user that can pass over all the links before.
fn shared_undemanded_chain(s: &mut Sketch) -> Reg {
    let (last, sum) = s.grow((s.x, s.y), |s, (last, sum), _| {
        let high = s.shl(sum, 8);
        let mixed = s.xor(last, high);
        let low = s.and(mixed, 0xff);
        (mixed, s.mul(sum, low))
    });
    s.add(last, sum)
}

/// It dies only once its end is folded.
fn dead_chain(s: &mut Sketch) -> Reg {
    let last = chain(s);
    s.sub(last, last)
}

fn copy_chain(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, last, count| {
        s.store_at(last, 8 * count);
        s.copy(last)
    })
}

fn frozen_chain(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.grow(s.x, |s, last, _| {
        let product = s.mul(last, y);
        s.freeze(product)
    })
}

fn select_chain(s: &mut Sketch) -> Reg {
    let x = s.x;
    s.grow(s.y, |s, last, count| {
        let is_case = s.icmp(IntPredicate::Eq, x, count);
        s.select(S64, is_case, 3 * count, last)
    })
}

fn condition_chain(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    let first = s.icmp(IntPredicate::Ult, x, y);
    let any = s.grow(first, |s, last, count| {
        let is_case = s.icmp(IntPredicate::Eq, x, 3 * count);
        s.or(last, is_case)
    });
    s.zext(S64, any)
}

fn float_chain(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.grow(s.x, |s, last, _| {
        let negated = s.fneg(last);
        s.fmul(negated, y)
    })
}

fn vector_chain(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    let first = s.build_vector(V2S64, [x, y]);
    let last = s.grow(first, |s, last, count| {
        let lane = s.extract_vector_elt(S64, last, count % 2);
        let lane = s.mul(lane, y);
        s.insert_vector_elt(last, lane, count / 2 % 2)
    });
    s.vecreduce_add(S64, last)
}

/// The value that has the uses is replaced, and loses them one at a time.
fn many_uses(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    let shared = s.mul(x, y);
    s.grow(x, |s, last, _| {
        let sum = s.add(last, shared);
        let same = s.sub(sum, shared);
        s.mul(same, shared)
    })
}

fn many_duplicates(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    s.grow(x, |s, last, count| {
        let flags = if count % 2 == 0 { gmir::Flags::NSW } else { gmir::Flags::NUW };
        let again = s.flags(flags).add(x, y);
        s.mul(last, again)
    })
}

fn many_undefs(s: &mut Sketch) -> Reg {
    let undef = s.undef(S64);
    s.grow(s.x, |s, last, _| {
        let sum = s.uaddsat(last, undef);
        s.fshl(sum, last, undef)
    })
}

fn many_constants(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, last, count| {
        let product = s.mul(last, u64::from(count) << 32 | 0x1235);
        s.xor(product, u64::from(count) << 20)
    })
}

fn many_calls(s: &mut Sketch) -> Reg {
    let signature = Signature::new([S64], [S64]);
    s.grow(s.x, |s, last, count| s.call(format!("callee{count}").as_str(), &signature, [last])[0])
}

fn many_arguments(s: &mut Sketch) -> Reg {
    let x = s.x;
    let arguments = s.grow(Vec::new(), |s, mut arguments, count| {
        let sum = s.add(x, count);
        arguments.push(s.sub(sum, x));
        arguments
    });
    s.call("callee", &Signature::new(vec![S64; arguments.len()], [S64]), arguments)[0]
}

fn store_run(s: &mut Sketch) -> Reg {
    s.grow((), |s, (), count| s.store_at(s.x, 16 * count));
    s.y
}

fn byte_store_run(s: &mut Sketch) -> Reg {
    s.grow((), |s, (), count| {
        let byte = s.constant(S8, count % 100);
        s.store_at(byte, count);
    });
    s.y
}

fn load_run(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, last, count| {
        let loaded = s.load_at(8 * count);
        s.add(last, loaded)
    })
}

/// An emulator's registers.
fn update_run(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, _, count| {
        let [first, second] = [count % 31, count % 17].map(|register| s.load_at(8 * register));
        let sum = s.add(first, second);
        s.store_at(sum, 8 * (count % 13));
        sum
    })
}

/// Each step loads two of 200 slots, and stores their difference and product back.
fn stack_machine(s: &mut Sketch) -> Reg {
    s.grow(s.x, |s, _, count| {
        let slots = [17, 41].map(|shift| {
            8 * ((u64::from(count + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) % 200) as u32
        });
        let [first, second] = slots.map(|slot| s.load_at(slot));
        let (difference, product) = (s.sub(first, second), s.mul(first, second));
        s.store_at(difference, slots[0]);
        s.store_at(product, slots[1]);
        product
    })
}

fn pointer_chain(s: &mut Sketch) -> Reg {
    let (x, y) = (s.x, s.y);
    s.grow(s.pointer, |s, last, count| {
        s.store(x, last, MemOperand::store(S64));
        if count % 100 == 0 { s.ptr_add(last, y) } else { s.ptr_add(last, 8) }
    });
    y
}

fn stack_objects(s: &mut Sketch) -> Reg {
    let y = s.y;
    s.grow(s.x, |s, last, _| {
        let object = s.alloca(8, 8);
        s.store(last, object, MemOperand::store(S64));
        let loaded = s.load(S64, object, MemOperand::load(S64));
        s.mul(loaded, y)
    })
}

fn one_stack_object(s: &mut Sketch) -> Reg {
    let (object, y) = (s.alloca(1 << 24, 8), s.y);
    s.grow(s.x, |s, last, count| {
        let [to, from] = [count, count / 2].map(|index| s.ptr_add(object, 8 * index));
        s.store(last, to, MemOperand::store(S64));
        let loaded = s.load(S64, from, MemOperand::load(S64));
        s.mul(loaded, y)
    })
}
