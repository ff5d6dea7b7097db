//! Running the target instructions for atomic accesses.

use super::{Machine, Result};
use crate::code::LockFree;
use crate::convention::Register;
use crate::engine::Lanes;
use gmir_ir::{Llt, MemOperand};
use smallvec::smallvec;

impl Machine<'_> {
    pub(super) fn access_lock_free(&mut self, operation: &LockFree) -> Result {
        let LockFree { address, register_bits, ref expected, ref new, ref old } = *operation;
        let value = |registers: &[Register]| {
            let part = |&register| Ok(self.read_physical(register, Llt::scalar(register_bits))?[0]);
            registers.iter().map(part).collect::<Result<Lanes>>().map(|parts| self.joined(&parts))
        };
        let pointer = self.read_physical(address, self.model.pointer())?[0].into();
        let access = MemOperand::load(Llt::scalar(register_bits * new.len().max(old.len()) as u32));
        let found = if old.is_empty() {
            return self.store(&[value(new)?], pointer, &MemOperand::store(access.ty));
        } else if new.is_empty() {
            self.load(pointer, &access)?[0]
        } else {
            self.compare_and_swap(pointer, value(expected)?, value(new)?, &access)?.0
        };
        let parts = self.regroup(&[found], register_bits);
        old.iter().zip(parts).try_for_each(|(&register, part)| self.write_physical(register, smallvec![part]))
    }
}
