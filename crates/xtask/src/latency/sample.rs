//! Functions such as a JIT's front end emits: fields loaded, computed on and stored, with a branch now and then.

use fastrand::Rng;
use gmir::llt::{S8, S32, S64};
use gmir::{Function, IntPredicate, MachineIRBuilder, MemOperand, Reg, Signature};

/// Makes `function` one of about `size` instructions. It allocates nothing of its own.
pub(super) fn build(function: &mut Function, size: usize, seed: u64) {
    function.reset("sample", Signature::new([function.data_model().pointer(), S64, S64], [S64]));
    let b = MachineIRBuilder::at_entry(function);
    let (state, recent) = (b.param(0), [b.param(1), b.param(2)]);
    let mut sample = Sample { b, rng: Rng::with_seed(seed), state, recent };
    while sample.b.function().inst_capacity() + 2 < size {
        let value = sample.statement();
        sample.recent = [value, sample.recent[0]];
    }
    sample.b.ret([sample.recent[0]]);
}

struct Sample<'f> {
    b: MachineIRBuilder<'f>,
    rng: Rng,
    state: Reg,
    /// The last two values computed, the newer first.
    recent: [Reg; 2],
}

impl Sample<'_> {
    fn statement(&mut self) -> Reg {
        let ([x, y], number) = (self.recent, self.rng.u32(1..64));
        match self.rng.u32(..16) {
            0..=2 => {
                let (field, ty) = (self.field(), [S8, S32, S64][self.rng.usize(..3)]);
                let loaded = self.b.load(ty, field, MemOperand::load(ty));
                let extended = self.b.zext_or_trunc(S64, loaded);
                self.b.add(x, extended)
            }
            3 | 4 => {
                let field = self.field();
                self.b.store(x, field, MemOperand::store(S64));
                y
            }
            5 => self.b.add(x, number),
            6 => self.b.sub(x, y),
            7 => self.b.xor(x, y),
            8 => self.b.or(x, y),
            9 => self.b.mul(x, number),
            10 => self.b.and(x, u64::MAX >> (number / 2)),
            11 => self.b.lshr(x, number / 8),
            12 => {
                let narrow = self.b.trunc(S32, x);
                let sum = self.b.add(narrow, number);
                self.b.sext(S64, sum)
            }
            13 | 14 => {
                let is_less = self.b.icmp(IntPredicate::Slt, x, number);
                self.b.select(S64, is_less, y, x)
            }
            _ => self.conditional_store(number),
        }
    }

    fn field(&mut self) -> Reg {
        let offset = self.b.constant(self.b.ty(self.state).as_integer(), 8 * self.rng.u32(..32));
        self.b.ptr_add(self.state, offset)
    }

    fn conditional_store(&mut self, number: u32) -> Reg {
        let ([x, y], head, [side, join]) =
            (self.recent, self.b.block(), [(); 2].map(|()| self.b.append_block()));
        let is_equal = self.b.icmp(IntPredicate::Eq, x, number);
        self.b.branch(is_equal, side, join);
        self.b.switch_to(side);
        let field = self.field();
        self.b.store(y, field, MemOperand::store(S64));
        self.b.br(join);
        self.b.switch_to(join);
        let merged = self.b.phi(S64);
        self.b.add_incoming(merged, x, head);
        self.b.add_incoming(merged, y, side);
        merged
    }
}
