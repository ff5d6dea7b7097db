//! The float environment, through C's `<fenv.h>`.

use super::{INT, Temporary};
use crate::{Expander, Expansion, Operation, Replacement};
use gmir_ir::AbiClass::Plain;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Llt, Reg};

/// The size of the largest `fenv_t`, which is x86's.
const STATE_BITS: u32 = 256;

pub(super) fn libcall(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    match op.opcode {
        G_GET_FPENV => get(x, op, "fegetenv"),
        G_GET_FPMODE => get(x, op, "fegetmode"),
        G_SET_FPENV | G_RESET_FPENV => set(x, op, "fesetenv"),
        G_SET_FPMODE | G_RESET_FPMODE => set(x, op, "fesetmode"),
        G_GET_ROUNDING => get_rounding(x, op),
        G_SET_ROUNDING => set_rounding(x, op),
        _ => x.inapplicable(),
    }
}

/// A routine takes or gives a whole state, whatever the type of `op` is.
fn state_type(op: &Operation) -> Llt {
    Llt::scalar(op.width().max(STATE_BITS))
}

fn get(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let state = Temporary::new(x, state_type(op));
    x.call_routine(format_args!("{name}"), &[state.argument()], &[])?;
    let whole = state.load(x);
    Ok(x.zext_or_trunc(op.ty(), whole).into())
}

fn set(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let address = match *op.inputs {
        [value] => {
            let frozen = x.freeze(value);
            let whole = x.zext_or_trunc(state_type(op), frozen);
            Temporary::holding(x, whole).address
        }
        _ => {
            // glibc spells the default state as the address minus one.
            let pointer = x.function().data_model().pointer();
            let number = x.constant(pointer.as_integer(), -1);
            x.inttoptr(pointer, number)
        }
    };
    x.call_routine(format_args!("{name}"), &[(address, Plain)], &[])?;
    Ok(Replacement::nothing())
}

/// Looks `key` up among some pairs. What is not there gives minus one, which C takes as an unknown mode.
fn translate(x: &mut Expander<'_>, key: Reg, pairs: impl Iterator<Item = (u32, u32)>) -> Reg {
    let (unknown, width) = (x.constant(INT.ty, -1), x.ty(key).bits());
    pairs.filter(|pair| u32::BITS - pair.0.leading_zeros() <= width).fold(unknown, |otherwise, (from, to)| {
        let matches = x.icmp(IntPredicate::Eq, key, Int::new(width, from.into()));
        x.choose(matches, to, otherwise)
    })
}

fn get_rounding(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let native = x.call_routine(format_args!("fegetround"), &[], &[INT])?[0];
    let mode = translate(x, native, x.table().runtime.rounding_modes.into_iter().zip(0..));
    Ok(x.sext_or_trunc(op.ty(), mode).into())
}

fn set_rounding(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let native = translate(x, op.inputs[0], (0..).zip(x.table().runtime.rounding_modes));
    x.call_routine(format_args!("fesetround"), &[(native, INT.class)], &[])?;
    Ok(Replacement::nothing())
}
