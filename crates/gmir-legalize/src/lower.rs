//! Expressing an operation in simpler ones.
//!
//! A lowering works at any width and, where its opcode has lanes, on vectors too. It may ask the table what is
//! legal to choose between forms, but need not build only legal instructions.

mod arithmetic;
mod atomic;
mod bit_counts;
mod bits;
mod checks;
mod comparison;
mod division;
mod float;
mod intrinsic;
mod jump_table;
mod memory;
mod overflow;
mod parts;
mod stack;
mod variadic;
mod vector;

pub(crate) use atomic::is_atomic;
pub(crate) use checks::probe_store;
pub(crate) use vector::{reduce_in_pieces, reduction_step};

use crate::expander::Sign::{Signed, Unsigned};
use crate::{Expander, Expansion, Operation, Replacement};
use gmir_ir::IntPredicate::{Sgt, Slt, Ugt, Ult};
use gmir_ir::opcodes::*;

pub(crate) fn lower(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    match op.opcode {
        G_ABS => arithmetic::abs(x, op),
        G_ABDS => arithmetic::distance(x, op, Signed),
        G_ABDU => arithmetic::distance(x, op, Unsigned),
        G_SAVGFLOOR | G_SAVGCEIL => arithmetic::average(x, op, Signed),
        G_UAVGFLOOR | G_UAVGCEIL => arithmetic::average(x, op, Unsigned),
        G_SMIN => arithmetic::extreme(x, op, Slt),
        G_SMAX => arithmetic::extreme(x, op, Sgt),
        G_UMIN => arithmetic::extreme(x, op, Ult),
        G_UMAX => arithmetic::extreme(x, op, Ugt),
        G_ICMP => comparison::by_another_predicate(x, op),
        G_SCMP => arithmetic::three_way(x, op, Signed),
        G_UCMP => arithmetic::three_way(x, op, Unsigned),
        G_SMULH => arithmetic::high_product(x, op, Signed),
        G_UMULH => arithmetic::high_product(x, op, Unsigned),

        G_SDIV => division::signed_quotient(x, op),
        G_UDIV => division::unsigned_quotient(x, op),
        G_SREM | G_SDIVREM => division::remainder(x, op, Signed),
        G_UREM | G_UDIVREM => division::remainder(x, op, Unsigned),

        G_SADDO | G_SADDE | G_SSUBO | G_SSUBE => overflow::sum(x, op, Signed),
        G_UADDO | G_UADDE | G_USUBO | G_USUBE => overflow::sum(x, op, Unsigned),
        G_SMULO => overflow::product(x, op, Signed),
        G_UMULO => overflow::product(x, op, Unsigned),
        G_SADDSAT | G_SSUBSAT => overflow::signed_saturating_sum(x, op),
        G_UADDSAT | G_USUBSAT => overflow::unsigned_saturating_sum(x, op),
        G_SSHLSAT => overflow::saturating_shift(x, op, Signed),
        G_USHLSAT => overflow::saturating_shift(x, op, Unsigned),
        G_TRUNC_SSAT_S | G_TRUNC_SSAT_U | G_TRUNC_USAT_U => overflow::saturating_truncation(x, op),
        G_SMULFIX | G_SMULFIXSAT => overflow::fixed_product(x, op, Signed),
        G_UMULFIX | G_UMULFIXSAT => overflow::fixed_product(x, op, Unsigned),
        G_SDIVFIX | G_SDIVFIXSAT => overflow::fixed_quotient(x, op, Signed),
        G_UDIVFIX | G_UDIVFIXSAT => overflow::fixed_quotient(x, op, Unsigned),

        G_SEXT_INREG => bits::sext_inreg(x, op),
        G_SBFX => bits::field(x, op, Signed),
        G_UBFX => bits::field(x, op, Unsigned),
        G_ROTL | G_ROTR | G_FSHL | G_FSHR => bits::funnel_shift(x, op),
        G_BSWAP => bits::byte_swap(x, op),
        G_BITREVERSE => bits::bit_reverse(x, op),
        G_SELECT => bits::select(x, op),
        G_CTLZ | G_CTLZ_ZERO_UNDEF => bit_counts::leading_zeros(x, op),
        G_CTTZ | G_CTTZ_ZERO_UNDEF => bit_counts::trailing_zeros(x, op),
        G_CTPOP => bit_counts::ones(x, op),

        G_ANYEXT | G_ZEXT | G_SEXT => parts::extension(x, op),
        G_TRUNC => parts::truncation(x, op),
        G_BITCAST | G_MERGE_VALUES | G_UNMERGE_VALUES => parts::regroup(x, op),
        G_EXTRACT => parts::extract(x, op),
        G_INSERT => parts::insert(x, op),
        G_PTRMASK => parts::pointer_mask(x, op),
        G_ADDRSPACE_CAST => parts::pointer_cast(x, op),

        G_SPLAT_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS => vector::gather(x, op),
        G_EXTRACT_VECTOR_ELT => vector::extract_lane(x, op),
        G_INSERT_VECTOR_ELT => vector::insert_lane(x, op),
        G_EXTRACT_SUBVECTOR | G_INSERT_SUBVECTOR => vector::subvector(x, op),
        G_SHUFFLE_VECTOR => vector::shuffle(x, op),
        G_SWIZZLE => vector::swizzle(x, op),
        G_STEP_VECTOR => vector::steps(x, op),
        G_VECTOR_COMPRESS => vector::compress(x, op),
        opcode if let Some(combine) = reduction_step(opcode) => reduce_in_pieces(x, op, combine, 1),

        G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => crate::memory::lower_load(x, op),
        G_STORE => crate::memory::lower_store(x, op),
        G_INDEXED_LOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_SEXTLOAD | G_INDEXED_STORE => memory::indexed(x, op),
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE => memory::copy(x, op),
        G_MEMSET => memory::fill(x, op),
        G_BZERO => memory::clear(x, op),
        G_PREFETCH => Ok(Replacement::nothing()),
        G_VAARG => variadic::next_argument(x, op),
        G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS => intrinsic::lower(x, op),
        opcode if is_atomic(opcode) => atomic::lower(x, op),

        G_TRAP_IF => checks::guard(x, op),
        G_CHECKED_SDIV | G_CHECKED_UDIV | G_CHECKED_SREM | G_CHECKED_UREM => checks::division(x, op),
        G_CHECKED_FPTOSI => checks::conversion(x, op, Signed),
        G_CHECKED_FPTOUI => checks::conversion(x, op, Unsigned),
        G_UBSANTRAP => {
            x.trap();
            Ok(Replacement::nothing())
        }
        // A machine without such a counter reads zero.
        G_READCYCLECOUNTER | G_READSTEADYCOUNTER => Ok(x.constant(op.ty(), 0).into()),

        G_BRJT => jump_table::search(x, op),

        G_STACKSAVE => stack::save(x, op),
        G_STACKRESTORE => stack::restore(x, op),
        G_DYN_STACKALLOC => stack::allocate(x, op),

        _ => float::lower(x, op),
    }
}
