//! The rows for integers and pointers.

#[doc(hidden)]
#[macro_export]
macro_rules! __integer_rows { ($consumer:ident $($rows:tt)*) => { $crate::__float_rows! { $consumer $($rows)*
    // Integer conversions
    /// Extends with arbitrary bits.
    G_ANYEXT anyext<ty>(value: 1) -> (0) [Int, Int] if widens => convert::anyext;
    /// Extends with the sign.
    G_SEXT sext<ty>(value: 1) -> (0) [Int, Int] if widens => convert::sext;
    /// Extends with zeros.
    G_ZEXT zext<ty>(value: 1) -> (0) [Int, Int] if widens => convert::zext;
    /// Keeps the low bits.
    G_TRUNC trunc<ty>(value: 1) -> (0) [Int, Int] if narrows => convert::trunc;
    /// Clamps a signed value to a narrower signed one.
    G_TRUNC_SSAT_S trunc_ssat_s<ty>(value: 1) -> (0) [Int, Int] if narrows => signed::saturating::trunc;
    /// Clamps a signed value to a narrower unsigned one.
    G_TRUNC_SSAT_U trunc_ssat_u<ty>(value: 1) -> (0) [Int, Int] if narrows => saturating::trunc_to_unsigned;
    /// Clamps an unsigned value to a narrower unsigned one.
    G_TRUNC_USAT_U trunc_usat_u<ty>(value: 1) -> (0) [Int, Int] if narrows => unsigned::saturating::trunc;
    /// Sign-extends the low bits over the rest.
    G_SEXT_INREG sext_inreg(value: 0; bits: Imm) -> (0) [Int] if fewer_bits => convert::sext_inreg;
    /// The same bits as another type.
    G_BITCAST bitcast<ty>(value: 1) -> (0) [Any, Any] if reinterprets => vector::bitcast;

    // Pointers
    /// An integer as a pointer, zero-extended or truncated.
    G_INTTOPTR inttoptr<ty>(value: 1) -> (0) [Pointers, Int] => convert::resize;
    /// A pointer as an integer, zero-extended or truncated.
    G_PTRTOINT ptrtoint<ty>(pointer: 1) -> (0) [Int, Pointers] => convert::resize;
    /// A pointer into another address space.
    G_ADDRSPACE_CAST addrspace_cast<ty>(pointer: 1) -> (0) [Pointers, Pointers] => convert::cast_pointer;
    /// Adds a signed number of bytes to a pointer.
    G_PTR_ADD ptr_add(pointer: 0, offset: 1) -> (0) [Pointers, Int] => convert::ptr_add;
    /// Clears the bits of a pointer that are clear in the mask.
    G_PTRMASK ptrmask(pointer: 0, mask: 1) -> (0) [Pointers, Int] => convert::ptr_mask;

    // Integer arithmetic
    /// The wrapping sum.
    G_ADD add(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => integer::add;
    /// The wrapping difference.
    G_SUB sub(lhs: 0, rhs: 0) -> (0) [Int] => integer::sub;
    /// The low half of the product.
    G_MUL mul(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => integer::mul;
    /// The high half of the unsigned product.
    G_UMULH umulh(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::mul_high;
    /// The high half of the signed product.
    G_SMULH smulh(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::mul_high;
    /// The signed quotient, rounded toward zero.
    G_SDIV sdiv(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL} => signed::integer::div;
    /// The unsigned quotient.
    G_UDIV udiv(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL} => unsigned::integer::div;
    /// The signed remainder.
    G_SREM srem(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL} => signed::integer::rem;
    /// The unsigned remainder.
    G_UREM urem(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL} => unsigned::integer::rem;
    /// The signed quotient and remainder.
    G_SDIVREM sdivrem(lhs: 0, rhs: 0) -> (0, 0) [Int] {PARTIAL} => signed::integer::div_rem;
    /// The unsigned quotient and remainder.
    G_UDIVREM udivrem(lhs: 0, rhs: 0) -> (0, 0) [Int] {PARTIAL} => unsigned::integer::div_rem;
    /// The magnitude, which wraps for the signed minimum.
    G_ABS abs(value: 0) -> (0) [Int] => integer::abs;
    /// The distance between signed values.
    G_ABDS abds(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::distance;
    /// The distance between unsigned values.
    G_ABDU abdu(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::distance;
    /// The unsigned mean, rounded down.
    G_UAVGFLOOR uavgfloor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::mean_down;
    /// The unsigned mean, rounded up.
    G_UAVGCEIL uavgceil(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::mean_up;
    /// The signed mean, rounded down.
    G_SAVGFLOOR savgfloor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::mean_down;
    /// The signed mean, rounded up.
    G_SAVGCEIL savgceil(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::mean_up;
    /// The signed minimum.
    G_SMIN smin(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::min;
    /// The signed maximum.
    G_SMAX smax(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::integer::max;
    /// The unsigned minimum.
    G_UMIN umin(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::min;
    /// The unsigned maximum.
    G_UMAX umax(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::integer::max;

    // Overflow and carry
    /// The sum and its carry.
    G_UADDO uaddo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES} => unsigned::integer::add_overflow;
    /// The sum, and whether it overflows as signed.
    G_SADDO saddo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES} => signed::integer::add_overflow;
    /// The product, and whether it overflows as unsigned.
    G_UMULO umulo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES} => unsigned::integer::mul_overflow;
    /// The product, and whether it overflows as signed.
    G_SMULO smulo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES} => signed::integer::mul_overflow;
    /// The difference and its borrow.
    G_USUBO usubo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] => unsigned::integer::sub_overflow;
    /// The difference, and whether it overflows as signed.
    G_SSUBO ssubo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] => signed::integer::sub_overflow;
    /// The sum with a carry in, and its carry.
    G_UADDE uadde(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] {COMMUTES} => unsigned::integer::add_carry;
    /// The sum with a carry in, and whether it overflows as signed.
    G_SADDE sadde(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] {COMMUTES} => signed::integer::add_carry;
    /// The difference with a borrow in, and its borrow.
    G_USUBE usube(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] => unsigned::integer::sub_borrow;
    /// The difference with a borrow in, and whether it overflows as signed.
    G_SSUBE ssube(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] => signed::integer::sub_borrow;

    // Saturating and fixed-point arithmetic
    /// The sum, clamped as unsigned.
    G_UADDSAT uaddsat(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => unsigned::saturating::add;
    /// The sum, clamped as signed.
    G_SADDSAT saddsat(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => signed::saturating::add;
    /// The difference, clamped as unsigned.
    G_USUBSAT usubsat(lhs: 0, rhs: 0) -> (0) [Int] => unsigned::saturating::sub;
    /// The difference, clamped as signed.
    G_SSUBSAT ssubsat(lhs: 0, rhs: 0) -> (0) [Int] => signed::saturating::sub;
    /// A left shift, clamped as unsigned.
    G_USHLSAT ushlsat(value: 0, amount: 1) -> (0) [Int, Int] => unsigned::saturating::shl;
    /// A left shift, clamped as signed.
    G_SSHLSAT sshlsat(value: 0, amount: 1) -> (0) [Int, Int] => signed::saturating::shl;
    /// The signed fixed-point product.
    G_SMULFIX smulfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES} => signed::saturating::mul_fix;
    /// The unsigned fixed-point product.
    G_UMULFIX umulfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES} => unsigned::saturating::mul_fix;
    /// The signed fixed-point product, clamped.
    G_SMULFIXSAT smulfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES} => signed::saturating::mul_fix_sat;
    /// The unsigned fixed-point product, clamped.
    G_UMULFIXSAT umulfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES} => unsigned::saturating::mul_fix_sat;
    /// The signed fixed-point quotient.
    G_SDIVFIX sdivfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL} => signed::saturating::div_fix;
    /// The unsigned fixed-point quotient.
    G_UDIVFIX udivfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL} => unsigned::saturating::div_fix;
    /// The signed fixed-point quotient, clamped.
    G_SDIVFIXSAT sdivfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL} => signed::saturating::div_fix_sat;
    /// The unsigned fixed-point quotient, clamped.
    G_UDIVFIXSAT udivfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL} => unsigned::saturating::div_fix_sat;

    // Bits
    /// Bitwise and.
    G_AND and(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => bitwise::and;
    /// Bitwise or.
    G_OR or(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => bitwise::or;
    /// Bitwise exclusive or.
    G_XOR xor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES} => bitwise::xor;
    /// Shifts left.
    G_SHL shl(value: 0, amount: 1) -> (0) [Int, Int] => bitwise::shl;
    /// Shifts right, filling with zeros.
    G_LSHR lshr(value: 0, amount: 1) -> (0) [Int, Int] => unsigned::bitwise::shr;
    /// Shifts right, filling with the sign.
    G_ASHR ashr(value: 0, amount: 1) -> (0) [Int, Int] => signed::bitwise::shr;
    /// Rotates left, by the amount modulo the width.
    G_ROTL rotl(value: 0, amount: 1) -> (0) [Int, Int] => bitwise::rotl;
    /// Rotates right, by the amount modulo the width.
    G_ROTR rotr(value: 0, amount: 1) -> (0) [Int, Int] => bitwise::rotr;
    /// Shifts a pair left, and keeps the high half.
    G_FSHL fshl(high: 0, low: 0, amount: 1) -> (0) [Int, Int] => bitwise::fshl;
    /// Shifts a pair right, and keeps the low half.
    G_FSHR fshr(high: 0, low: 0, amount: 1) -> (0) [Int, Int] => bitwise::fshr;
    /// A bit field, sign-extended.
    G_SBFX sbfx(value: 0, offset: 1, width: 1) -> (0) [Int, Int] => signed::bitwise::field;
    /// A bit field, zero-extended.
    G_UBFX ubfx(value: 0, offset: 1, width: 1) -> (0) [Int, Int] => unsigned::bitwise::field;
    /// Counts leading zeros.
    G_CTLZ ctlz<ty>(value: 1) -> (0) [Int, Int] => bitwise::ctlz;
    /// Counts leading zeros. Zero gives poison.
    G_CTLZ_ZERO_UNDEF ctlz_zero_undef<ty>(value: 1) -> (0) [Int, Int] => bitwise::ctlz_of_nonzero;
    /// Counts trailing zeros.
    G_CTTZ cttz<ty>(value: 1) -> (0) [Int, Int] => bitwise::cttz;
    /// Counts trailing zeros. Zero gives poison.
    G_CTTZ_ZERO_UNDEF cttz_zero_undef<ty>(value: 1) -> (0) [Int, Int] => bitwise::cttz_of_nonzero;
    /// Counts set bits.
    G_CTPOP ctpop<ty>(value: 1) -> (0) [Int, Int] => bitwise::ctpop;
    /// Reverses the bytes.
    G_BSWAP bswap(value: 0) -> (0) [Int] if whole_byte_pairs => bitwise::bswap;
    /// Reverses the bits.
    G_BITREVERSE bitreverse(value: 0) -> (0) [Int] => bitwise::bitreverse;

    // Comparisons
    /// Compares integers or pointers.
    G_ICMP icmp(lhs: 1, rhs: 1; predicate: IntPredicate) -> (0) [Bool, Any] => integer::compare, by_hand;
    /// Compares floats.
    G_FCMP fcmp(lhs: 1, rhs: 1; predicate: FloatPredicate) -> (0) [Bool, Float] => float::compare, by_hand;
    /// Minus one, zero or one, as the signed inputs compare.
    G_SCMP scmp<ty>(lhs: 1, rhs: 1) -> (0) [Int, Any] if holds_three_values => signed::integer::compare_three_ways;
    /// Minus one, zero or one, as the unsigned inputs compare.
    G_UCMP ucmp<ty>(lhs: 1, rhs: 1) -> (0) [Int, Any] if holds_three_values => unsigned::integer::compare_three_ways;
    /// One of two values. Poison in the other is hidden.
    G_SELECT select<ty>(condition: 1, if_true: 0, if_false: 0) -> (0) [Any, Bool] if per_lane_or_whole => convert::select;
}};}
