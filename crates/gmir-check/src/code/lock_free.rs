//! The target instructions that the legalizer builds for atomic accesses, all of whose operands are physical.

use crate::convention::{Convention, Register};

/// A load, a store or a compare-and-swap. Each value is in one register or in a pair, in the order of memory.
pub(crate) struct LockFree {
    pub(crate) address: Register,
    pub(crate) register_bits: u32,
    pub(crate) expected: Vec<Register>,
    pub(crate) new: Vec<Register>,
    pub(crate) old: Vec<Register>,
}

impl LockFree {
    pub(crate) fn decode(convention: Convention, name: &str, text: &str) -> Option<Self> {
        let (results, inputs) = text.split(" :: ").next()?.split_once(name)?;
        let [results, inputs] = [results.trim_end_matches([' ', '=']), inputs]
            .map(|list| list.split(',').map(str::trim).collect::<Vec<_>>());
        let register = |operand: &str| Some(convention.register(operand)?.0);
        // A pair is written as `$x0_x1`.
        let all = |operands: &[&str]| -> Option<Vec<_>> {
            let halves = |operand: &&str| operand.replace("_x", ",$x");
            operands
                .iter()
                .map(halves)
                .collect::<Vec<_>>()
                .iter()
                .flat_map(|pair| pair.split(','))
                .map(register)
                .collect()
        };
        let access = |address, register_bits, [expected, new, old]: [&[&str]; 3]| {
            let (expected, new, old) = (all(expected)?, all(new)?, all(old)?);
            Some(Self { address: register(address)?, register_bits, expected, new, old })
        };
        match (name, &results[..], &inputs[..]) {
            ("LDPXi", old @ [_, _], &[address, "0"]) => access(address, 64, [&[], &[], old]),
            ("STPXi", _, &[first, second, address, "0"]) => access(address, 64, [&[], &[first, second], &[]]),
            ("INLINEASM", _, &[first, "x1", "x2", "x3", "[x4]\"", ..])
                if first.starts_with("&\"casp") && first.ends_with(" x0") =>
            {
                access("$x4", 64, [&["$x0_x1"], &["$x2_x3"], &["$x0_x1"]])
            }
            (_, [old @ .., _status], &[address, a, b, c, d, ..]) if name.starts_with("CMP_SWAP_128") => {
                access(address, 64, [&[a, b], &[c, d], old])
            }
            (_, _, &[address, "1", "$noreg", "0", "$noreg", new, ..]) => {
                let bits = name
                    .strip_prefix("LCMPXCHG")?
                    .parse()
                    .ok()
                    .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
                access(address, bits, [&["$rax"], &[new], &["$rax"]])
            }
            _ => None,
        }
    }
}
