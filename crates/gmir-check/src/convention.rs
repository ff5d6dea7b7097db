//! Physical registers and calling conventions, for functions in LLVM's form.
//!
//! These are written apart from the targets' own conventions, so that each checks the other.

use gmir_ir::{AbiClass, AbiParam, Attr, Function};
use smallvec::{SmallVec, smallvec};

/// A machine whose registers and calls the interpreter knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    AArch64,
    /// With the width of its integer registers.
    RiscV(u32),
    X86_64,
}

/// A physical register, whichever part of it is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Register {
    Integer(u8),
    Float(u8),
    StackPointer,
    Zero,
}

/// Where a value, or part of one, is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Location {
    Register(Register),
    /// At this many bytes above the stack pointer.
    Stack(u64),
}

/// How one parameter or result is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// Lowest part first.
    pub(crate) parts: SmallVec<[Location; 2]>,
    pub(crate) part_bits: u32,
    /// Whether what is passed is the value's address.
    pub(crate) is_indirect: bool,
}

/// The x86 registers that carry values, each under its names from the widest to the narrowest.
const X86_NAMES: [[&str; 4]; 7] = [
    ["rdi", "edi", "di", "dil"],
    ["rsi", "esi", "si", "sil"],
    ["rdx", "edx", "dx", "dl"],
    ["rcx", "ecx", "cx", "cl"],
    ["r8", "r8d", "r8w", "r8b"],
    ["r9", "r9d", "r9w", "r9b"],
    ["rax", "eax", "ax", "al"],
];

impl Convention {
    /// Tells the machine from the calls and returns of `function`, or failing that from its registers.
    pub(crate) fn of(function: &Function) -> Option<Self> {
        let risc_v = Self::RiscV(function.data_model().pointer_bits);
        let texts = || {
            function.all_insts().filter_map(|inst| match function[inst].attr() {
                Attr::Verbatim(text) | Attr::Operand(text) => Some(&function[text]),
                _ => None,
            })
        };
        let by_mnemonic = texts().find_map(|text| match mnemonic(text) {
            "RET_ReallyLR" | "BL" | "BLR" | "TCRETURNdi" | "TCRETURNri" => Some(Self::AArch64),
            "RET" if text.contains("$lr") => Some(Self::AArch64),
            "RET" | "RET64" | "CALL64pcrel32" | "CALL64r" | "TCRETURNdi64" | "TCRETURNri64" => {
                Some(Self::X86_64)
            }
            other => other.starts_with("Pseudo").then_some(risc_v),
        });
        let knows_all = |convention: &Self| {
            texts().filter(|text| text.starts_with('$')).all(|name| convention.register(name).is_some())
        };
        by_mnemonic.or_else(|| [Self::AArch64, risc_v, Self::X86_64].into_iter().find(knows_all))
    }

    /// The register that `text` ends by naming, and the width of the part named.
    pub(crate) fn register(self, text: &str) -> Option<(Register, u32)> {
        let name = text.rsplit_once('$')?.1.split([':', ' ', '(']).next()?;
        let (prefix, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let (digits, suffix) = rest.split_once('_').unwrap_or((rest, ""));
        let number = digits.parse::<u8>().ok().filter(|&number| number < 32);
        let float = |bits| Some((Register::Float(number?), bits));
        match (self, prefix, suffix) {
            (Self::AArch64, "sp", _) | (Self::X86_64, "rsp", _) => Some((Register::StackPointer, 64)),
            (Self::AArch64, "xzr" | "wzr", _) => Some((Register::Zero, 64)),
            (Self::AArch64, "x", "") => Some((Register::Integer(number?), 64)),
            (Self::AArch64, "w", "") => Some((Register::Integer(number?), 32)),
            (Self::AArch64, _, "") => {
                float(8 << ["b", "h", "s", "d", "q"].iter().position(|&p| p == prefix)?)
            }
            (Self::RiscV(bits), "x", _) => match number? {
                0 => Some((Register::Zero, bits)),
                2 => Some((Register::StackPointer, bits)),
                number => Some((Register::Integer(number), bits)),
            },
            (Self::RiscV(_), "f", _) => float(16 << ["h", "f", "d"].iter().position(|&s| s == suffix)?),
            (Self::X86_64, "xmm", _) => float(128),
            (Self::X86_64, "ymm", _) => float(256),
            (Self::X86_64, "zmm", _) => float(512),
            (Self::X86_64, ..) => X86_NAMES.iter().zip(0..).find_map(|(names, number)| {
                Some((Register::Integer(number), 64 >> names.iter().position(|&known| known == name)?))
            }),
            _ => None,
        }
    }

    /// The width of an integer register.
    pub(crate) fn word_bits(self) -> u32 {
        if let Self::RiscV(bits) = self { bits } else { 64 }
    }

    /// The integer and the float registers that carry arguments, in order.
    pub(crate) fn argument_registers(self) -> (&'static [u8], &'static [u8]) {
        const FROM_ZERO: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
        const FROM_TEN: &[u8] = &[10, 11, 12, 13, 14, 15, 16, 17];
        match self {
            Self::AArch64 => (FROM_ZERO, FROM_ZERO),
            Self::RiscV(_) => (FROM_TEN, FROM_TEN),
            Self::X86_64 => (&FROM_ZERO[..6], FROM_ZERO),
        }
    }

    /// Places the `result` and the `params` of a C function, unless one is of a type that C lacks.
    ///
    /// RISC-V has several conventions, which differ in `float_bits`: the widest float passed as one.
    pub(crate) fn assign(
        self,
        result: Option<AbiParam>,
        params: &[AbiParam],
        float_bits: u32,
    ) -> Option<(Option<Place>, Vec<Place>)> {
        let (integers, floats) = self.argument_registers();
        let mut arguments = Assigner { convention: self, integers, floats, float_bits, stack: 0 };
        let mut results =
            Assigner { integers: if self == Self::X86_64 { &[6, 2] } else { integers }, ..arguments };
        let result = match result {
            Some(result) => {
                let place = results.place(result)?;
                // The address for a large result is a hidden first argument.
                Some(if place.is_indirect { arguments.place(result)? } else { place })
            }
            None => None,
        };
        Some((result, params.iter().map(|&param| arguments.place(param)).collect::<Option<_>>()?))
    }
}

/// The opcode of a target instruction.
pub(crate) fn mnemonic(text: &str) -> &str {
    let operation = text.split_once(" = ").map_or(text, |(_, operation)| operation);
    operation.split_whitespace().find(|word| word.starts_with(char::is_uppercase)).unwrap_or_default()
}

/// The registers and the stack space that are still free.
#[derive(Clone, Copy)]
struct Assigner {
    convention: Convention,
    integers: &'static [u8],
    floats: &'static [u8],
    float_bits: u32,
    stack: u64,
}

impl Assigner {
    fn place(&mut self, param: AbiParam) -> Option<Place> {
        let (bits, word) = (param.ty.bits(), self.convention.word_bits());
        let is_risc_v = matches!(self.convention, Convention::RiscV(_));
        let direct = |parts, part_bits| Some(Place { parts, part_bits, is_indirect: false });
        if param.ty.is_vector() && (is_risc_v || !matches!(bits, 64 | 128)) {
            return None;
        }
        let is_float = param.class == AbiClass::Float || param.ty.is_vector();
        if is_float && (!is_risc_v || bits <= self.float_bits && !self.floats.is_empty()) {
            let register = self.floats.split_off_first().map(|&number| Register::Float(number));
            return direct(smallvec![register.map_or_else(|| self.spill(bits), Location::Register)], bits);
        }
        if bits <= word {
            return direct(smallvec![self.word()], word);
        }
        if bits > 2 * word {
            return is_risc_v.then(|| Place {
                parts: smallvec![self.word()],
                part_bits: word,
                is_indirect: true,
            });
        }
        if self.convention == Convention::AArch64 && self.integers.len() % 2 == 1 {
            self.integers.split_off_first();
        }
        // Only RISC-V splits a pair between a register and the stack.
        if self.integers.len() < if is_risc_v { 1 } else { 2 } {
            return direct(smallvec![self.spill(2 * word)], 2 * word);
        }
        direct(smallvec![self.word(), self.word()], word)
    }

    fn word(&mut self) -> Location {
        let register = self.integers.split_off_first().map(|&number| Register::Integer(number));
        register.map_or_else(|| self.spill(0), Location::Register)
    }

    fn spill(&mut self, bits: u32) -> Location {
        let size = u64::from(bits.max(self.convention.word_bits()).div_ceil(8));
        let offset = self.stack.next_multiple_of(size);
        self.stack = offset + size;
        Location::Stack(offset)
    }
}
