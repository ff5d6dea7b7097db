//! What a function takes, and where it expects it.

use crate::convention::{Convention, Location, Place, Register};
use gmir_ir::opcodes::{CALL_FRAME_SETUP, COPY_FROM_PHYSICAL, COPY_TO_PHYSICAL, TARGET};
use gmir_ir::{AbiParam, Attr, Function, Llt, Signature, StackSlotKind};
use smallvec::smallvec;
use std::collections::{BTreeMap, BTreeSet};

/// How a function is called from outside the program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interface {
    pub(crate) params: Vec<AbiParam>,
    /// Where each parameter goes, in LLVM's form.
    pub(crate) places: Vec<Place>,
    /// The result that the embedded module declares, if the registers are to be read as that.
    pub(crate) result: Option<(Llt, Place)>,
    /// Whether the parameters were guessed from the registers, so that their number is not certain.
    pub(crate) is_inferred: bool,
}

/// The type that arrives at each location, if the function says.
type Incoming = BTreeMap<Location, Llt>;

impl Interface {
    /// The parameters that all of `functions` can be called with. In LLVM's form, each is a register or a
    /// stack object: first the integer registers, then the float ones, then the stack.
    pub(crate) fn of(functions: &[&Function]) -> Self {
        if let Some(signature) = functions[0].signature() {
            return Self { params: signature.params().to_vec(), ..Self::default() };
        }
        let Some(convention) = Convention::of(functions[0]) else { return Self::default() };
        let mut incoming = incoming(convention, functions);
        // An argument keeps its position when an earlier one is unused.
        let (integers, floats) = convention.argument_registers();
        for (numbers, register) in [(integers, Register::Integer as fn(_) -> _), (floats, Register::Float)] {
            let location = |&number| Location::Register(register(number));
            let used = numbers.iter().rposition(|number| incoming.contains_key(&location(number)));
            for number in &numbers[..used.unwrap_or(0)] {
                incoming.entry(location(number)).or_insert(Llt::scalar(convention.word_bits()));
            }
        }
        let place =
            |(&at, ty): (_, &Llt)| Place { parts: smallvec![at], part_bits: ty.bits(), is_indirect: false };
        Self {
            params: incoming.values().map(|&ty| ty.into()).collect(),
            places: incoming.iter().map(place).collect(),
            result: None,
            is_inferred: true,
        }
    }

    /// The interface that `signature` gives a function in LLVM's form, unless the body reads something else.
    pub(crate) fn declared(function: &Function, signature: &Signature) -> Option<Self> {
        let convention = Convention::of(function).filter(|_| function.signature().is_none())?;
        let incoming = incoming(convention, &[function]);
        let result = signature.results().first().copied();
        [64, 32, 0].into_iter().find_map(|float_bits| {
            let (result_place, places) = convention.assign(result, signature.params(), float_bits)?;
            let hidden = result_place.iter().filter(|place| place.is_indirect);
            let passed = |at| places.iter().chain(hidden.clone()).any(|place| place.parts.contains(at));
            let fits = incoming.keys().all(|at| matches!(at, Location::Stack(_)) || passed(at));
            let result = result.map(|result| result.ty).zip(result_place);
            fits.then(|| Self { params: signature.params().to_vec(), places, result, is_inferred: false })
        })
    }
}

fn incoming(convention: Convention, functions: &[&Function]) -> Incoming {
    let (mut read, mut listed) = (Incoming::new(), Incoming::new());
    let argument = |text: &str| {
        let found = convention.register(text.trim());
        let (register, bits) =
            found.filter(|(found, _)| !matches!(found, Register::StackPointer | Register::Zero))?;
        Some((Location::Register(register), Llt::scalar(bits)))
    };
    for function in functions {
        let mut widen = |at, ty: Llt| {
            let known = read.entry(at).or_insert(ty);
            *known = if ty.bits() > known.bits() { ty } else { *known };
        };
        let Some(entry) = function.entry() else { continue };
        let mut written = BTreeSet::new();
        for inst in function.insts(entry) {
            match (function.opcode(inst), function[inst].attr()) {
                (CALL_FRAME_SETUP, _) => break,
                (TARGET, Attr::Verbatim(text))
                    if function[text].contains("implicit") || function[text].starts_with('$') =>
                {
                    break;
                }
                (COPY_TO_PHYSICAL, Attr::Operand(name)) => {
                    written.extend(argument(&function[name]).map(|(at, _)| at))
                }
                (COPY_FROM_PHYSICAL, Attr::Operand(name)) => {
                    let at = argument(&function[name]).filter(|(at, _)| !written.contains(at));
                    at.into_iter().for_each(|(at, _)| widen(at, function.ty(function.results(inst)[0])));
                }
                _ => {}
            }
        }
        for slot in function.stack_slots() {
            if let (StackSlotKind::Fixed(offset @ 0..), size @ 1..=4096) =
                (function[slot].kind, function[slot].size)
            {
                widen(Location::Stack(offset as u64), Llt::scalar(size as u32 * 8));
            }
        }
        let live_ins = function.label(entry).live_ins.map_or("", |text| &function[text]);
        listed.extend(live_ins.split(',').filter_map(argument));
    }
    listed.extend(read);
    listed
}
