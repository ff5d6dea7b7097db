//! Checks the analyses against the meaning of every opcode, on all inputs of a few bits.

use super::{Analyses, Context, KnownBits};
use alloc::vec::Vec;
use gmir_builder::{MachineIRBuilder, Request};
use gmir_ir::llt::{S16, S32};
use gmir_ir::meaning::{Folded, Folder, Instruction};
use gmir_ir::opcodes::*;
use gmir_ir::{
    Arity, Attr, AttrKind, Dominators, Flags, Function, Int, IntPredicate, Llt, Opcode, OpcodeInfo, Reg,
    Signature,
};

/// What the analyses can know of an input.
#[derive(Clone, Copy, Debug)]
enum Input {
    Bits { width: u32, zeros: u32, ones: u32 },
    SignExtended { width: u32, from: u32 },
}

impl Input {
    fn all(width: u32) -> Vec<Self> {
        let masks = (0..1 << width).flat_map(|zeros| (0..1 << width).map(move |ones| (zeros, ones)));
        let bits = masks.filter(|(zeros, ones)| zeros & ones == 0).map(|(zeros, ones)| Self::Bits {
            width,
            zeros,
            ones,
        });
        bits.chain((1..width).map(|from| Self::SignExtended { width, from })).collect()
    }

    fn values(self) -> Vec<Int> {
        match self {
            Self::Bits { width, zeros, ones } => (0..1u32 << width)
                .filter(|value| value & (zeros | ones) == ones)
                .map(|value| Int::new(width, value.into()))
                .collect(),
            Self::SignExtended { width, from } => {
                (0..1 << from).map(|value| Int::new(from, value).sext_or_trunc(width)).collect()
            }
        }
    }

    /// Builds such a value, which is not poison.
    fn build(self, b: &mut MachineIRBuilder<'_>) -> Reg {
        let (Self::Bits { width, .. } | Self::SignExtended { width, .. }) = self;
        let (ty, whole) = (Llt::scalar(width), b.freeze(b.param(0)));
        let unknown = b.trunc(ty, whole);
        match self {
            Self::Bits { zeros, ones, .. } if (zeros | ones).count_ones() == width => b.constant(ty, ones),
            Self::Bits { zeros, ones, .. } => {
                let cleared = b.and(unknown, !Int::new(width, zeros.into()));
                b.or(cleared, ones)
            }
            Self::SignExtended { from, .. } => b.sext_inreg(unknown, from),
        }
    }
}

/// Every way to pick one item from each list.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold([Vec::new()].into(), |picks, list| {
        picks
            .iter()
            .flat_map(|pick| list.iter().map(|item| [&pick[..], core::slice::from_ref(item)].concat()))
            .collect()
    })
}

#[derive(Default)]
struct Checker {
    function: Function,
    dominators: Dominators,
    analyses: Analyses,
    folder: Folder,
    /// The opcodes of which something has been known.
    informative: Vec<Opcode>,
}

impl Checker {
    fn check(&mut self, info: &OpcodeInfo, attr: Attr, flags: Flags, results: &[Llt], inputs: &[Input]) {
        self.function.reset("f", Signature::new([S32], [S32]));
        let mut b = MachineIRBuilder::at_entry(&mut self.function);
        let regs: Vec<_> = inputs.iter().map(|input| input.build(&mut b)).collect();
        let built = b.build(Request::new(info.opcode, results, &regs).attr(attr).flags(flags));
        b.ret([0]);
        let function = &self.function;
        self.dominators.compute(function);
        self.analyses.reset(function);

        let instruction =
            Instruction { flags, attribute: function.attribute(attr), ..Instruction::new(results) };
        for values in product(inputs.iter().map(|input| input.values())) {
            let typed = values.iter().map(|value| (Llt::scalar(value.width()), [value]));
            let Folded::Lanes(lanes) = self.folder.fold(info, &instruction, typed) else { continue };
            for (&reg, lane) in built.iter().zip(lanes) {
                let facts = self.analyses.bits::<Int>(function, &self.dominators, reg);
                let context = Context { function, dominators: &self.dominators, analyses: &self.analyses };
                let wide = self.analyses.wide_bits(context, reg);
                assert_eq!((&wide.known, wide.sign_bits), (&facts.known, facts.sign_bits), "{}", info.name);
                let holds = match lane {
                    Some(value) => admits(&facts.known, value) && facts.sign_bits <= value.sign_bits(),
                    None => !self.analyses.is_frozen(function, &self.dominators, reg),
                };
                assert!(holds, "{} {attr:?} of {inputs:?} gives {lane:?} for {values:?}", info.name);
                if (facts.sign_bits > 1 || !facts.known.is_unknown())
                    && !self.informative.contains(&info.opcode)
                {
                    self.informative.push(info.opcode);
                }
            }
        }
    }

    /// Checks `info` with these widths at its type indices, if they suit it.
    fn check_types(&mut self, info: &OpcodeInfo, widths: &[u32], attr: Attr) {
        let types = |indices: &[u8]| -> Vec<Llt> {
            indices.iter().map(|&index| Llt::scalar(widths[usize::from(index)])).collect()
        };
        let repeats = |arity| 1 + usize::from(info.arity == arity);
        let results = types(info.results).repeat(repeats(Arity::ManyResults));
        let inputs = types(info.inputs).repeat(repeats(Arity::ManyInputs));
        let is_small = inputs.iter().map(|ty| ty.bits()).sum::<u32>() <= 7;
        if is_small && info.check_types(results.iter().copied(), inputs.iter().copied(), attr.imm()).is_ok() {
            for inputs in product(inputs.iter().map(|ty| Input::all(ty.bits()))) {
                self.check(info, attr, Flags::empty(), &results, &inputs);
            }
        }
    }
}

fn admits(known: &KnownBits, value: &Int) -> bool {
    known.ones().is_subset_of(value) && (known.zeros() & value).is_zero()
}

#[test]
fn facts_hold_for_every_opcode_and_input() {
    let mut checker = Checker::default();
    for info in Opcode::built_in().filter(|info| info.is_pure() && !info.inputs.is_empty()) {
        let attrs = match info.attr {
            AttrKind::None => [Attr::None].into(),
            AttrKind::Imm => (0..3).map(Attr::Imm).collect(),
            AttrKind::IntPredicate => [Attr::IntPredicate(IntPredicate::Slt)].into(),
            _ => Vec::new(),
        };
        for widths in product(info.classes.iter().map(|_| [1, 2, 3, 4].into())) {
            attrs.iter().for_each(|&attr| checker.check_types(info, &widths, attr));
        }
    }
    for opcode in [G_ADD, G_MUL, G_SDIV, G_UREM, G_ASHR, G_ROTL, G_SELECT, G_CTPOP, G_SEXT, G_UNMERGE_VALUES]
    {
        assert!(checker.informative.contains(&opcode), "nothing is ever known of {opcode}");
    }
}

#[test]
fn facts_hold_for_a_byte_swap() {
    let mut checker = Checker::default();
    let input = Input::Bits { width: 16, zeros: 0xe10c, ones: 0x1632 };
    checker.check(G_BSWAP.info().unwrap(), Attr::None, Flags::empty(), &[S16], &[input]);
    assert_eq!(checker.informative, [G_BSWAP]);
}

#[test]
fn a_broken_promise_is_poison() {
    let (mut checker, any) = (Checker::default(), Input::Bits { width: 3, zeros: 0, ones: 0 });
    let promises =
        [(G_ADD, Flags::NUW), (G_MUL, Flags::NSW), (G_OR, Flags::DISJOINT), (G_UDIV, Flags::EXACT)];
    for (opcode, flags) in promises {
        checker.check(opcode.info().unwrap(), Attr::None, flags, &[Llt::scalar(3)], &[any, any]);
    }
}

#[test]
fn a_comparison_is_settled_just_when_all_values_agree() {
    let known = |input: Input| {
        let constants = input.values().into_iter().map(|value| KnownBits::constant(&value));
        constants.reduce(|all, next| all.either(&next)).unwrap()
    };
    let inputs: Vec<_> =
        Input::all(3).into_iter().filter(|input| matches!(input, Input::Bits { .. })).collect();
    for pair in product([inputs.clone(), inputs].into_iter()) {
        let values = product(pair.iter().map(|input| input.values()));
        for &predicate in IntPredicate::ALL {
            let first = predicate.holds(&values[0][0], &values[0][1]);
            let expected =
                values.iter().all(|pair| predicate.holds(&pair[0], &pair[1]) == first).then_some(first);
            assert_eq!(known(pair[0]).compare(predicate, &known(pair[1])), expected, "{predicate} {pair:?}");
        }
    }
}
