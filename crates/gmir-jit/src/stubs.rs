//! The little machine code that Cranelift does not make: the ways from a call to a callee that it cannot name.
//!
//! They use only `r11` or `x16`, which no call passes anything in.

const IS_AARCH64: bool = cfg!(target_arch = "aarch64");

/// How much stack a function of the host is sure to have, since a trap could not leave it halfway.
pub(crate) const HOST_STACK_BYTES: usize = PROBES * PROBE_STRIDE;
const PROBES: usize = 8;
/// No guard page is smaller.
const PROBE_STRIDE: usize = 4096;

/// How far a call reaches, either way.
pub(crate) const CALL_RANGE: usize = if IS_AARCH64 { 1 << 27 } else { 1 << 31 };

/// Appends stubs to some code.
#[derive(Default)]
pub(crate) struct Stubs(pub(crate) Vec<u8>);

impl Stubs {
    fn words(&mut self, words: &[u32]) {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    /// Where the next one starts.
    pub(crate) fn start(&mut self) -> usize {
        self.0.resize(self.0.len().next_multiple_of(16), 0);
        self.0.len()
    }

    pub(crate) fn jump_to(&mut self, address: usize) {
        if IS_AARCH64 {
            // ldr x16, 1f; br x16; 1:
            self.words(&[0x5800_0050, 0xd61f_0200]);
            self.0.extend(address.to_le_bytes());
        } else {
            // movabs r11, address; jmp r11
            self.0.extend([0x49, 0xbb].into_iter().chain(address.to_le_bytes()).chain([0x41, 0xff, 0xe3]));
        }
    }

    /// Jumps to the address that `slot` holds. Gives the place of an instruction that traps, for it to hold at first.
    pub(crate) fn jump_through(&mut self, slot: usize) -> usize {
        if IS_AARCH64 {
            // ldr x16, 1f; ldr x16, [x16]; br x16; udf; 1:
            self.words(&[0x5800_0090, 0xf940_0210, 0xd61f_0200, 0]);
            self.0.extend(slot.to_le_bytes());
            self.0.len() - 12
        } else {
            // movabs r11, slot; jmp [r11]; ud2
            self.0.extend(
                [0x49, 0xbb].into_iter().chain(slot.to_le_bytes()).chain([0x41, 0xff, 0x23, 0x0f, 0x0b]),
            );
            self.0.len() - 2
        }
    }

    /// Touches each page of the stack that the host may need, so that an overflow happens here.
    pub(crate) fn probe_stack(&mut self) {
        for page in 1..=PROBES {
            if IS_AARCH64 {
                // sub x16, sp, page, lsl 12; ldr xzr, [x16]
                self.words(&[0xd140_03f0 | (page as u32) << 10, 0xf940_021f]);
            } else {
                // test [rsp - distance], eax
                self.0.extend(
                    [0x85, 0x84, 0x24].into_iter().chain((-((page * PROBE_STRIDE) as i32)).to_le_bytes()),
                );
            }
        }
    }
}

/// Makes the call whose field is `field` go `distance` beyond where that lies.
pub(crate) fn patch_call(field: &mut [u8; 4], distance: isize) {
    let bits = if IS_AARCH64 {
        u32::from_le_bytes(*field) & !0 << 26 | (distance >> 2) as u32 & !0 >> 6
    } else {
        distance as u32
    };
    *field = bits.to_le_bytes();
}
