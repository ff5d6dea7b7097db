//! Memory operands as text.

use super::Printer;
use crate::{MemFlags, MemOperand, Text};

impl Printer<'_> {
    pub(super) fn memory_operand(&mut self, access: &MemOperand) {
        let (loads, stores) = (access.flags.contains(MemFlags::LOAD), access.flags.contains(MemFlags::STORE));
        // What keeps llc from dropping or moving an access that may trap is that it is volatile.
        let is_for_llc =
            access.trap.is_some() && self.function.is_legalized() && self.function.signature().is_none();
        let flags = if is_for_llc { access.flags | MemFlags::VOLATILE } else { access.flags };
        self.push("(");
        for (flag, keyword) in crate::ACCESS_KEYWORDS {
            if flags.contains(flag) {
                self.push(keyword).push(" ");
            }
        }
        self.optional("", access.target_flags, " ");
        self.push(if loads { "load " } else { "" }).push(if stores { "store " } else { "" });
        self.optional("", access.sync_scope, " ");
        for ordering in [access.ordering, access.failure_ordering].into_iter().flatten() {
            self.push(ordering.keyword()).push(" ");
        }
        if access.ty.is_valid() {
            self.ty(access.ty);
        } else {
            self.push("unknown-size");
        }

        if access.base.is_some() || access.offset != 0 {
            let function = self.function;
            self.push(match (loads, stores) {
                (true, true) => " on ",
                (true, false) => " from ",
                (false, _) => " into ",
            });
            self.push(access.base.map_or("unknown-address", |base| &function[base])).offset(access.offset);
        }
        if !access.ty.is_valid() || access.align() != u64::from(access.ty.bytes()) {
            self.push(", align ").number(access.align());
        }
        if access.align() != access.base_align {
            self.push(", basealign ").number(access.base_align);
        }
        self.optional(", ", access.alias_metadata, "");
        self.optional(", !range ", access.range, "");
        if access.address_space != 0 {
            self.push(", addrspace ").number(access.address_space);
        }
        if let Some(region) = access.region {
            self.push(", region ").number(region);
        }
        if let Some(code) = access.trap.filter(|_| !is_for_llc) {
            self.push(", trap ").number(code);
        }
        self.push(")");
    }

    fn optional(&mut self, before: &str, text: Option<Text>, after: &str) {
        if let Some(text) = text {
            let function = self.function;
            self.push(before).push(&function[text]).push(after);
        }
    }
}
