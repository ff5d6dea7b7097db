//! The opcode table: LLVM 22's generic opcodes, and the few that gmir adds.

/// Passes every row of the opcode table to the macro `$consumer`.
///
/// A row gives an opcode its constant, its [`OpcodeInfo`](crate::OpcodeInfo), its builder method and its
/// name in rule patterns. Its parts, of which all but the first three are optional:
///
/// | Part | Example | Says |
/// |---|---|---|
/// | Names | `G_SEXT sext` | The names in `.mir` and in Rust. `<ty>` after them makes the builder ask for the result type |
/// | Signature | `(value: 1; bits: Imm) @(access) -> (0)` | Each input's type index, the attribute, the memory operands, each result's type index, and an [`Arity`](crate::Arity) |
/// | Classes | `[Int, Int]` | The [`TypeClass`](crate::TypeClass) of each type index |
/// | Type rule | `if widens` | A function of [`type_rules`](crate::type_rules). The default is `same_lanes` |
/// | Properties | `{COMMUTES}` | Its [`Properties`](crate::Properties) |
/// | Builder | `, by_hand` | That the builder's method is irregular, and is not generated |
#[doc(hidden)]
#[macro_export]
macro_rules! with_opcode_table { ($consumer:ident) => { $consumer! {
    // Structure
    /// An instruction that has been erased. No block holds one.
    ERASED erased() -> () [] {OWN, EFFECTS, STRUCTURAL}, by_hand;
    /// A target instruction, carried whole with every effect assumed.
    TARGET target(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// A target instruction that names a block, carried whole.
    TARGET_BRANCH target_branch(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, TERMINATOR, STRUCTURAL}, by_hand;
    /// A note for debuggers, such as `DBG_VALUE`. Its inputs do not count as uses.
    DEBUG debug(; text: Verbatim) -> () Free [] {OWN, PINNED, STRUCTURAL}, by_hand;
    /// The input, unchanged.
    COPY copy(value: 0) -> (0) [Any] {STRUCTURAL};
    /// Reads a physical register. `.mir` writes it as a `COPY`.
    COPY_FROM_PHYSICAL copy_from_physical<ty>(; register: Operand) -> (0) [Any] {OWN, PINNED, STRUCTURAL};
    /// Writes a physical register. `.mir` writes it as a `COPY`.
    COPY_TO_PHYSICAL copy_to_physical(value: 0; register: Operand) -> () [Any] {OWN, EFFECTS, STRUCTURAL};
    /// The function's parameters. It is the first instruction of the entry block.
    G_PARAMS params() -> () Free [] {OWN, EFFECTS, STRUCTURAL}, by_hand;
    /// Calls a named function, or else the address in its first input.
    G_CALL call(; call: Call) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// Returns its inputs to the caller.
    G_RETURN ret() -> () Free [] {OWN, TERMINATOR, BARRIER, STRUCTURAL}, by_hand;
    /// Reaching this is undefined.
    G_UNREACHABLE unreachable() -> () [] {OWN, TERMINATOR, BARRIER, STRUCTURAL};
    /// The input that belongs to the block which control came from.
    G_PHI phi(value: 0; blocks: Incoming) -> (0) ManyInputs [Any] {PINNED}, by_hand;

    // Branches
    /// Jumps to a block.
    G_BR br(; target: Block) -> () [] {TERMINATOR, BARRIER, STRUCTURAL};
    /// Jumps to a block if the condition holds.
    G_BRCOND brcond(condition: 0; target: Block) -> () [Bool] if no_vectors {TERMINATOR};
    /// Jumps to the address of one of the block's successors.
    G_BRINDIRECT brindirect(address: 0) -> () [Pointer] {TERMINATOR, BARRIER};
    /// Jumps to an entry of a jump table.
    G_BRJT brjt(address: 0, index: 1; table: JumpTable) -> () [Pointer, Scalar] {TERMINATOR, BARRIER};
    /// Opens the call that ends a block with an unwind edge.
    G_INVOKE_REGION_START invoke_region_start() -> () [] {EFFECTS, STRUCTURAL};

    // Constants and addresses
    /// Undef: each direct use picks its own value.
    G_IMPLICIT_DEF undef<ty>() -> (0) [Any];
    /// An integer constant.
    G_CONSTANT constant<ty>(; value: Int) -> (0) [Single], by_hand;
    /// A float constant.
    G_FCONSTANT fconstant<ty>(; bits: Float) -> (0) [Float] if no_vectors, by_hand;
    /// The address of a stack object.
    G_FRAME_INDEX frame_index<ty>(; slot: StackSlot) -> (0) [Pointer];
    /// The address of a global.
    G_GLOBAL_VALUE global_value<ty>(; symbol: Symbol) -> (0) [Pointer];
    /// The signed address of a global.
    G_PTRAUTH_GLOBAL_VALUE ptrauth_global_value(; text: Verbatim) -> () Free [] {STRUCTURAL}, by_hand;
    /// The address of an entry of the constant pool.
    G_CONSTANT_POOL constant_pool<ty>(; entry: Operand) -> (0) [Pointer];
    /// The address of a block.
    G_BLOCK_ADDR block_addr<ty>(; block: Operand) -> (0) [Pointer];
    /// The address of a jump table.
    G_JUMP_TABLE jump_table<ty>(; table: JumpTable) -> (0) [Pointer];
    /// A multiple of the scale of scalable vectors.
    G_VSCALE vscale<ty>(; factor: Int) -> (0) [Scalar];
    /// A vector whose lanes count up from zero.
    G_STEP_VECTOR step_vector<ty>(; step: Int) -> (0) [Vector];

    // Hints
    /// The input, with poison replaced by an arbitrary fixed value.
    G_FREEZE freeze(value: 0) -> (0) [Any];
    /// The input, hidden from every rule and analysis.
    G_CONSTANT_FOLD_BARRIER constant_fold_barrier(value: 0) -> (0) [Any] {PINNED};
    /// The input, promised to be zero-extended from its low bits.
    G_ASSERT_ZEXT assert_zext(value: 0; bits: Imm) -> (0) [Any] if fewer_bits {STRUCTURAL};
    /// The input, promised to be sign-extended from its low bits.
    G_ASSERT_SEXT assert_sext(value: 0; bits: Imm) -> (0) [Any] if fewer_bits {STRUCTURAL};
    /// The input, promised to be aligned.
    G_ASSERT_ALIGN assert_align(value: 0; bytes: Imm) -> (0) [Any] if power_of_two {STRUCTURAL};

    // Integer conversions
    /// Extends with arbitrary bits.
    G_ANYEXT anyext<ty>(value: 1) -> (0) [Int, Int] if widens;
    /// Extends with the sign.
    G_SEXT sext<ty>(value: 1) -> (0) [Int, Int] if widens;
    /// Extends with zeros.
    G_ZEXT zext<ty>(value: 1) -> (0) [Int, Int] if widens;
    /// Keeps the low bits.
    G_TRUNC trunc<ty>(value: 1) -> (0) [Int, Int] if narrows;
    /// Clamps a signed value to a narrower signed one.
    G_TRUNC_SSAT_S trunc_ssat_s<ty>(value: 1) -> (0) [Int, Int] if narrows;
    /// Clamps a signed value to a narrower unsigned one.
    G_TRUNC_SSAT_U trunc_ssat_u<ty>(value: 1) -> (0) [Int, Int] if narrows;
    /// Clamps an unsigned value to a narrower unsigned one.
    G_TRUNC_USAT_U trunc_usat_u<ty>(value: 1) -> (0) [Int, Int] if narrows;
    /// Sign-extends the low bits over the rest.
    G_SEXT_INREG sext_inreg(value: 0; bits: Imm) -> (0) [Int] if fewer_bits;
    /// The same bits as another type.
    G_BITCAST bitcast<ty>(value: 1) -> (0) [Any, Any] if reinterprets;

    // Pointers
    /// An integer as a pointer, zero-extended or truncated.
    G_INTTOPTR inttoptr<ty>(value: 1) -> (0) [Pointers, Int];
    /// A pointer as an integer, zero-extended or truncated.
    G_PTRTOINT ptrtoint<ty>(pointer: 1) -> (0) [Int, Pointers];
    /// A pointer into another address space.
    G_ADDRSPACE_CAST addrspace_cast<ty>(pointer: 1) -> (0) [Pointers, Pointers];
    /// Adds a signed number of bytes to a pointer.
    G_PTR_ADD ptr_add(pointer: 0, offset: 1) -> (0) [Pointers, Int];
    /// Clears the bits of a pointer that are clear in the mask.
    G_PTRMASK ptrmask(pointer: 0, mask: 1) -> (0) [Pointers, Int];

    // Integer arithmetic
    /// The wrapping sum.
    G_ADD add(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The wrapping difference.
    G_SUB sub(lhs: 0, rhs: 0) -> (0) [Int];
    /// The low half of the product.
    G_MUL mul(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The high half of the unsigned product.
    G_UMULH umulh(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The high half of the signed product.
    G_SMULH smulh(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The signed quotient, rounded toward zero.
    G_SDIV sdiv(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL};
    /// The unsigned quotient.
    G_UDIV udiv(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL};
    /// The signed remainder.
    G_SREM srem(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL};
    /// The unsigned remainder.
    G_UREM urem(lhs: 0, rhs: 0) -> (0) [Int] {PARTIAL};
    /// The signed quotient and remainder.
    G_SDIVREM sdivrem(lhs: 0, rhs: 0) -> (0, 0) [Int] {PARTIAL};
    /// The unsigned quotient and remainder.
    G_UDIVREM udivrem(lhs: 0, rhs: 0) -> (0, 0) [Int] {PARTIAL};
    /// The magnitude, which wraps for the signed minimum.
    G_ABS abs(value: 0) -> (0) [Int];
    /// The distance between signed values.
    G_ABDS abds(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The distance between unsigned values.
    G_ABDU abdu(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The unsigned mean, rounded down.
    G_UAVGFLOOR uavgfloor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The unsigned mean, rounded up.
    G_UAVGCEIL uavgceil(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The signed mean, rounded down.
    G_SAVGFLOOR savgfloor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The signed mean, rounded up.
    G_SAVGCEIL savgceil(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The signed minimum.
    G_SMIN smin(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The signed maximum.
    G_SMAX smax(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The unsigned minimum.
    G_UMIN umin(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The unsigned maximum.
    G_UMAX umax(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};

    // Overflow and carry
    /// The sum and its carry.
    G_UADDO uaddo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The sum, and whether it overflows as signed.
    G_SADDO saddo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The product, and whether it overflows as unsigned.
    G_UMULO umulo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The product, and whether it overflows as signed.
    G_SMULO smulo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The difference and its borrow.
    G_USUBO usubo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool];
    /// The difference, and whether it overflows as signed.
    G_SSUBO ssubo(lhs: 0, rhs: 0) -> (0, 1) [Int, Bool];
    /// The sum with a carry in, and its carry.
    G_UADDE uadde(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The sum with a carry in, and whether it overflows as signed.
    G_SADDE sadde(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool] {COMMUTES};
    /// The difference with a borrow in, and its borrow.
    G_USUBE usube(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool];
    /// The difference with a borrow in, and whether it overflows as signed.
    G_SSUBE ssube(lhs: 0, rhs: 0, carry: 1) -> (0, 1) [Int, Bool];

    // Saturating and fixed-point arithmetic
    /// The sum, clamped as unsigned.
    G_UADDSAT uaddsat(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The sum, clamped as signed.
    G_SADDSAT saddsat(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// The difference, clamped as unsigned.
    G_USUBSAT usubsat(lhs: 0, rhs: 0) -> (0) [Int];
    /// The difference, clamped as signed.
    G_SSUBSAT ssubsat(lhs: 0, rhs: 0) -> (0) [Int];
    /// A left shift, clamped as unsigned.
    G_USHLSAT ushlsat(value: 0, amount: 1) -> (0) [Int, Int];
    /// A left shift, clamped as signed.
    G_SSHLSAT sshlsat(value: 0, amount: 1) -> (0) [Int, Int];
    /// The signed fixed-point product.
    G_SMULFIX smulfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES};
    /// The unsigned fixed-point product.
    G_UMULFIX umulfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES};
    /// The signed fixed-point product, clamped.
    G_SMULFIXSAT smulfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES};
    /// The unsigned fixed-point product, clamped.
    G_UMULFIXSAT umulfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {COMMUTES};
    /// The signed fixed-point quotient.
    G_SDIVFIX sdivfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL};
    /// The unsigned fixed-point quotient.
    G_UDIVFIX udivfix(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL};
    /// The signed fixed-point quotient, clamped.
    G_SDIVFIXSAT sdivfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL};
    /// The unsigned fixed-point quotient, clamped.
    G_UDIVFIXSAT udivfixsat(lhs: 0, rhs: 0; scale: Imm) -> (0) [Int] if scale_fits {PARTIAL};

    // Bits
    /// Bitwise and.
    G_AND and(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// Bitwise or.
    G_OR or(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// Bitwise exclusive or.
    G_XOR xor(lhs: 0, rhs: 0) -> (0) [Int] {COMMUTES};
    /// Shifts left.
    G_SHL shl(value: 0, amount: 1) -> (0) [Int, Int];
    /// Shifts right, filling with zeros.
    G_LSHR lshr(value: 0, amount: 1) -> (0) [Int, Int];
    /// Shifts right, filling with the sign.
    G_ASHR ashr(value: 0, amount: 1) -> (0) [Int, Int];
    /// Rotates left, by the amount modulo the width.
    G_ROTL rotl(value: 0, amount: 1) -> (0) [Int, Int];
    /// Rotates right, by the amount modulo the width.
    G_ROTR rotr(value: 0, amount: 1) -> (0) [Int, Int];
    /// Shifts a pair left, and keeps the high half.
    G_FSHL fshl(high: 0, low: 0, amount: 1) -> (0) [Int, Int];
    /// Shifts a pair right, and keeps the low half.
    G_FSHR fshr(high: 0, low: 0, amount: 1) -> (0) [Int, Int];
    /// A bit field, sign-extended.
    G_SBFX sbfx(value: 0, offset: 1, width: 1) -> (0) [Int, Int];
    /// A bit field, zero-extended.
    G_UBFX ubfx(value: 0, offset: 1, width: 1) -> (0) [Int, Int];
    /// Counts leading zeros.
    G_CTLZ ctlz<ty>(value: 1) -> (0) [Int, Int];
    /// Counts leading zeros. Zero gives poison.
    G_CTLZ_ZERO_UNDEF ctlz_zero_undef<ty>(value: 1) -> (0) [Int, Int];
    /// Counts trailing zeros.
    G_CTTZ cttz<ty>(value: 1) -> (0) [Int, Int];
    /// Counts trailing zeros. Zero gives poison.
    G_CTTZ_ZERO_UNDEF cttz_zero_undef<ty>(value: 1) -> (0) [Int, Int];
    /// Counts set bits.
    G_CTPOP ctpop<ty>(value: 1) -> (0) [Int, Int];
    /// Reverses the bytes.
    G_BSWAP bswap(value: 0) -> (0) [Int] if whole_byte_pairs;
    /// Reverses the bits.
    G_BITREVERSE bitreverse(value: 0) -> (0) [Int];

    // Comparisons
    /// Compares integers or pointers.
    G_ICMP icmp(lhs: 1, rhs: 1; predicate: IntPredicate) -> (0) [Bool, Any], by_hand;
    /// Compares floats.
    G_FCMP fcmp(lhs: 1, rhs: 1; predicate: FloatPredicate) -> (0) [Bool, Float], by_hand;
    /// Minus one, zero or one, as the signed inputs compare.
    G_SCMP scmp<ty>(lhs: 1, rhs: 1) -> (0) [Int, Any] if holds_three_values;
    /// Minus one, zero or one, as the unsigned inputs compare.
    G_UCMP ucmp<ty>(lhs: 1, rhs: 1) -> (0) [Int, Any] if holds_three_values;
    /// One of two values. Poison in the other is hidden.
    G_SELECT select<ty>(condition: 1, if_true: 0, if_false: 0) -> (0) [Any, Bool] if per_lane_or_whole;

    // Float arithmetic
    /// The sum.
    G_FADD fadd(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The product.
    G_FMUL fmul(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The difference.
    G_FSUB fsub(lhs: 0, rhs: 0) -> (0) [Float];
    /// The quotient.
    G_FDIV fdiv(lhs: 0, rhs: 0) -> (0) [Float];
    /// The remainder, as `fmod`.
    G_FREM frem(lhs: 0, rhs: 0) -> (0) [Float];
    /// A product and a sum, rounded once.
    G_FMA fma(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {COMMUTES};
    /// A product and a sum, each rounded.
    G_FMAD fmad(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {COMMUTES};
    /// The square root.
    G_FSQRT fsqrt(value: 0) -> (0) [Float];
    /// Flips the sign bit.
    G_FNEG fneg(value: 0) -> (0) [Float];
    /// Clears the sign bit.
    G_FABS fabs(value: 0) -> (0) [Float];
    /// The same number, with a NaN made quiet.
    G_FCANONICALIZE fcanonicalize(value: 0) -> (0) [Float];
    /// One value's magnitude with another's sign.
    G_FCOPYSIGN fcopysign(magnitude: 0, sign: 1) -> (0) [Float, Float];
    /// Whether a float is in any of the classes of a mask.
    G_IS_FPCLASS is_fpclass(value: 1; classes: Imm) -> (0) [Bool, Float] if class_mask;
    /// The minimum, passing over a NaN.
    G_FMINNUM fminnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The maximum, passing over a NaN.
    G_FMAXNUM fmaxnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The minimum, passing over a quiet NaN only.
    G_FMINNUM_IEEE fminnum_ieee(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The maximum, passing over a quiet NaN only.
    G_FMAXNUM_IEEE fmaxnum_ieee(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The minimum, or a NaN if either is. Minus zero is below zero.
    G_FMINIMUM fminimum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The maximum, or a NaN if either is. Minus zero is below zero.
    G_FMAXIMUM fmaximum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The minimum, passing over a NaN. Minus zero is below zero.
    G_FMINIMUMNUM fminimumnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// The maximum, passing over a NaN. Minus zero is below zero.
    G_FMAXIMUMNUM fmaximumnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES};
    /// Rounds up to an integer.
    G_FCEIL fceil(value: 0) -> (0) [Float];
    /// Rounds down to an integer.
    G_FFLOOR ffloor(value: 0) -> (0) [Float];
    /// Rounds to an integer in the current mode.
    G_FRINT frint(value: 0) -> (0) [Float];
    /// Rounds to an integer in the current mode, raising nothing.
    G_FNEARBYINT fnearbyint(value: 0) -> (0) [Float];
    /// Rounds toward zero to an integer.
    G_INTRINSIC_TRUNC ftrunc(value: 0) -> (0) [Float];
    /// Rounds to the nearest integer, ties away from zero.
    G_INTRINSIC_ROUND fround(value: 0) -> (0) [Float];
    /// Rounds to the nearest integer, ties to even.
    G_INTRINSIC_ROUNDEVEN froundeven(value: 0) -> (0) [Float];
    /// The fractional and the integral part.
    G_FMODF fmodf(value: 0) -> (0, 0) [Float];
    /// Multiplies by a power of two.
    G_FLDEXP fldexp(value: 0, exponent: 1) -> (0) [Float, Int];
    /// The fraction and the exponent.
    G_FFREXP ffrexp<ty>(value: 0) -> (0, 1) [Float, Int];

    // The maths library
    /// A power.
    G_FPOW fpow(lhs: 0, rhs: 0) -> (0) [Float];
    /// The angle of a point.
    G_FATAN2 fatan2(lhs: 0, rhs: 0) -> (0) [Float];
    /// An integer power.
    G_FPOWI fpowi(value: 0, exponent: 1) -> (0) [Float, Int] if per_lane_or_whole;
    /// A power of e.
    G_FEXP fexp(value: 0) -> (0) [Float];
    /// A power of two.
    G_FEXP2 fexp2(value: 0) -> (0) [Float];
    /// A power of ten.
    G_FEXP10 fexp10(value: 0) -> (0) [Float];
    /// The natural logarithm.
    G_FLOG flog(value: 0) -> (0) [Float];
    /// The binary logarithm.
    G_FLOG2 flog2(value: 0) -> (0) [Float];
    /// The decimal logarithm.
    G_FLOG10 flog10(value: 0) -> (0) [Float];
    /// The sine.
    G_FSIN fsin(value: 0) -> (0) [Float];
    /// The cosine.
    G_FCOS fcos(value: 0) -> (0) [Float];
    /// The tangent.
    G_FTAN ftan(value: 0) -> (0) [Float];
    /// The arc sine.
    G_FASIN fasin(value: 0) -> (0) [Float];
    /// The arc cosine.
    G_FACOS facos(value: 0) -> (0) [Float];
    /// The arc tangent.
    G_FATAN fatan(value: 0) -> (0) [Float];
    /// The hyperbolic sine.
    G_FSINH fsinh(value: 0) -> (0) [Float];
    /// The hyperbolic cosine.
    G_FCOSH fcosh(value: 0) -> (0) [Float];
    /// The hyperbolic tangent.
    G_FTANH ftanh(value: 0) -> (0) [Float];
    /// The sine and the cosine.
    G_FSINCOS fsincos(value: 0) -> (0, 0) [Float];

    // Float conversions
    /// Converts to a wider float.
    G_FPEXT fpext<ty>(value: 1) -> (0) [Float, Float] if widens;
    /// Rounds to a narrower float.
    G_FPTRUNC fptrunc<ty>(value: 1) -> (0) [Float, Float] if narrows;
    /// Rounds to a narrower float in a given mode.
    G_INTRINSIC_FPTRUNC_ROUND fptrunc_round<ty>(value: 1; mode: Imm) -> (0) [Float, Float] if narrows;
    /// Converts to a signed integer. Out of range gives poison.
    G_FPTOSI fptosi<ty>(value: 1) -> (0) [Int, Float];
    /// Converts to an unsigned integer. Out of range gives poison.
    G_FPTOUI fptoui<ty>(value: 1) -> (0) [Int, Float];
    /// Converts to a signed integer, clamped. A NaN gives zero.
    G_FPTOSI_SAT fptosi_sat<ty>(value: 1) -> (0) [Int, Float];
    /// Converts to an unsigned integer, clamped. A NaN gives zero.
    G_FPTOUI_SAT fptoui_sat<ty>(value: 1) -> (0) [Int, Float];
    /// The nearest `long`, ties away from zero.
    G_LROUND lround<ty>(value: 1) -> (0) [Int, Float];
    /// The nearest `long long`, ties away from zero.
    G_LLROUND llround<ty>(value: 1) -> (0) [Int, Float];
    /// Rounds to a `long` in the current mode.
    G_INTRINSIC_LRINT lrint<ty>(value: 1) -> (0) [Int, Float];
    /// Rounds to a `long long` in the current mode.
    G_INTRINSIC_LLRINT llrint<ty>(value: 1) -> (0) [Int, Float];
    /// Converts a signed integer.
    G_SITOFP sitofp<ty>(value: 1) -> (0) [Float, Int];
    /// Converts an unsigned integer.
    G_UITOFP uitofp<ty>(value: 1) -> (0) [Float, Int];

    // The float environment
    /// `G_FADD`, in order with the float environment.
    G_STRICT_FADD strict_fadd(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS};
    /// `G_FSUB`, in order with the float environment.
    G_STRICT_FSUB strict_fsub(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS};
    /// `G_FMUL`, in order with the float environment.
    G_STRICT_FMUL strict_fmul(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS};
    /// `G_FDIV`, in order with the float environment.
    G_STRICT_FDIV strict_fdiv(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS};
    /// `G_FREM`, in order with the float environment.
    G_STRICT_FREM strict_frem(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS};
    /// `G_FMA`, in order with the float environment.
    G_STRICT_FMA strict_fma(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {EFFECTS};
    /// `G_FSQRT`, in order with the float environment.
    G_STRICT_FSQRT strict_fsqrt(value: 0) -> (0) [Float] {EFFECTS};
    /// `G_FLDEXP`, in order with the float environment.
    G_STRICT_FLDEXP strict_fldexp(value: 0, exponent: 1) -> (0) [Float, Int] {EFFECTS};
    /// Reads the float environment.
    G_GET_FPENV get_fpenv<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the float environment.
    G_SET_FPENV set_fpenv(state: 0) -> () [Scalar] {EFFECTS};
    /// Resets the float environment.
    G_RESET_FPENV reset_fpenv() -> () [] {EFFECTS};
    /// Reads the float control modes.
    G_GET_FPMODE get_fpmode<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the float control modes.
    G_SET_FPMODE set_fpmode(state: 0) -> () [Scalar] {EFFECTS};
    /// Resets the float control modes.
    G_RESET_FPMODE reset_fpmode() -> () [] {EFFECTS};
    /// Reads the rounding mode.
    G_GET_ROUNDING get_rounding<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the rounding mode.
    G_SET_ROUNDING set_rounding(state: 0) -> () [Scalar] {EFFECTS};

    // Parts of values
    /// The bits that start at an offset.
    G_EXTRACT extract<ty>(whole: 1; offset: Imm) -> (0) [Any, Any] if extracts_bits;
    /// A value with the bits at an offset replaced.
    G_INSERT insert(whole: 0, part: 1; offset: Imm) -> (0) [Any, Any] if inserts_bits;
    /// Joins scalars, lowest first.
    G_MERGE_VALUES merge_values<ty>(parts: 1) -> (0) ManyInputs [Single, Single] if merges;
    /// Splits a value into equal parts, lowest first.
    G_UNMERGE_VALUES unmerge_values<ty>(whole: 1) -> (0) ManyResults [Any, Any] if unmerges, by_hand;

    // Vectors
    /// A vector of the inputs.
    G_BUILD_VECTOR build_vector<ty>(lanes: 1) -> (0) ManyInputs [Vector, Single] if builds;
    /// A vector of the inputs, each truncated.
    G_BUILD_VECTOR_TRUNC build_vector_trunc<ty>(lanes: 1) -> (0) ManyInputs [Vector, Scalar] if builds_truncating;
    /// A vector with the input in every lane.
    G_SPLAT_VECTOR splat_vector<ty>(value: 1) -> (0) [Vector, Single] if splats;
    /// Joins vectors.
    G_CONCAT_VECTORS concat_vectors<ty>(parts: 1) -> (0) ManyInputs [Vector, Vector] if concatenates;
    /// One lane. An index out of range gives poison.
    G_EXTRACT_VECTOR_ELT extract_vector_elt<ty>(vector: 1, index: 2) -> (0) [Single, Vector, Scalar] if element_of_input;
    /// A vector with one lane replaced. An index out of range gives poison.
    G_INSERT_VECTOR_ELT insert_vector_elt(vector: 0, value: 1, index: 2) -> (0) [Vector, Single, Scalar] if element_of_result;
    /// The lanes that start at an index.
    G_EXTRACT_SUBVECTOR extract_subvector<ty>(vector: 1; index: Imm) -> (0) [Vector, Vector] if extracts_lanes;
    /// A vector with the lanes at an index replaced.
    G_INSERT_SUBVECTOR insert_subvector(vector: 0, part: 1; index: Imm) -> (0) [Vector, Vector] if inserts_lanes;
    /// Lanes picked from two vectors by a mask, in which a negative index is undef.
    G_SHUFFLE_VECTOR shuffle_vector<ty>(first: 1, second: 1; mask: Mask) -> (0) [Any, Any] if same_element;
    /// Packs the selected lanes at the start, and takes the rest from a third vector.
    G_VECTOR_COMPRESS vector_compress(vector: 0, selected: 1, rest: 0) -> (0) [Vector, Bool];

    // Reductions
    /// `G_ADD` over the lanes.
    G_VECREDUCE_ADD vecreduce_add<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_MUL` over the lanes.
    G_VECREDUCE_MUL vecreduce_mul<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_AND` over the lanes.
    G_VECREDUCE_AND vecreduce_and<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_OR` over the lanes.
    G_VECREDUCE_OR vecreduce_or<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_XOR` over the lanes.
    G_VECREDUCE_XOR vecreduce_xor<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_SMAX` over the lanes.
    G_VECREDUCE_SMAX vecreduce_smax<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_SMIN` over the lanes.
    G_VECREDUCE_SMIN vecreduce_smin<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_UMAX` over the lanes.
    G_VECREDUCE_UMAX vecreduce_umax<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_UMIN` over the lanes.
    G_VECREDUCE_UMIN vecreduce_umin<ty>(vector: 1) -> (0) [Scalar, Int] if element_of_input;
    /// `G_FADD` over the lanes, in any order.
    G_VECREDUCE_FADD vecreduce_fadd<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FMUL` over the lanes, in any order.
    G_VECREDUCE_FMUL vecreduce_fmul<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FMAXNUM` over the lanes, in any order.
    G_VECREDUCE_FMAX vecreduce_fmax<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FMINNUM` over the lanes, in any order.
    G_VECREDUCE_FMIN vecreduce_fmin<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FMAXIMUM` over the lanes, in any order.
    G_VECREDUCE_FMAXIMUM vecreduce_fmaximum<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FMINIMUM` over the lanes, in any order.
    G_VECREDUCE_FMINIMUM vecreduce_fminimum<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input;
    /// `G_FADD` over a start value and the lanes, in order.
    G_VECREDUCE_SEQ_FADD vecreduce_seq_fadd<ty>(start: 1, vector: 2) -> (0) [Scalar, Scalar, Float] if accumulates;
    /// `G_FMUL` over a start value and the lanes, in order.
    G_VECREDUCE_SEQ_FMUL vecreduce_seq_fmul<ty>(start: 1, vector: 2) -> (0) [Scalar, Scalar, Float] if accumulates;

    // Memory
    /// Loads a value. If the access is narrower, the high bits are arbitrary.
    G_LOAD load<ty>(address: 1) @(access) -> (0) [Any, Pointer] if unrelated {LOADS};
    /// Loads and extends with the sign.
    G_SEXTLOAD sextload<ty>(address: 1) @(access) -> (0) [Int, Pointer] if unrelated {LOADS};
    /// Loads and extends with zeros.
    G_ZEXTLOAD zextload<ty>(address: 1) @(access) -> (0) [Int, Pointer] if unrelated {LOADS};
    /// Stores a value. If the access is narrower, it takes the low bits.
    G_STORE store(value: 0, address: 1) @(access) -> () [Any, Pointer] if unrelated {STORES};
    /// `G_LOAD`, and the base plus the offset, added before or after.
    G_INDEXED_LOAD indexed_load<ty>(base: 1, offset: 2; is_pre: Imm) @(access) -> (0, 1) [Any, Pointer, Scalar] if unrelated {LOADS};
    /// `G_SEXTLOAD`, and the base plus the offset, added before or after.
    G_INDEXED_SEXTLOAD indexed_sextload<ty>(base: 1, offset: 2; is_pre: Imm) @(access) -> (0, 1) [Any, Pointer, Scalar] if unrelated {LOADS};
    /// `G_ZEXTLOAD`, and the base plus the offset, added before or after.
    G_INDEXED_ZEXTLOAD indexed_zextload<ty>(base: 1, offset: 2; is_pre: Imm) @(access) -> (0, 1) [Any, Pointer, Scalar] if unrelated {LOADS};
    /// `G_STORE`, and the base plus the offset, added before or after.
    G_INDEXED_STORE indexed_store(value: 1, base: 0, offset: 2; is_pre: Imm) @(access) -> (0) [Pointer, Any, Scalar] if unrelated {STORES};
    /// Copies bytes between ranges that are equal or do not overlap.
    G_MEMCPY memcpy(to: 0, from: 1, size: 2; is_tail: Imm) @(store, load) -> () [Pointer, Pointer, Scalar] {LOADS, STORES};
    /// Copies bytes between any ranges.
    G_MEMMOVE memmove(to: 0, from: 1, size: 2; is_tail: Imm) @(store, load) -> () [Pointer, Pointer, Scalar] {LOADS, STORES};
    /// `G_MEMCPY` that never becomes a call.
    G_MEMCPY_INLINE memcpy_inline(to: 0, from: 1, size: 2) @(store, load) -> () [Pointer, Pointer, Scalar] {LOADS, STORES};
    /// Fills bytes.
    G_MEMSET memset(to: 0, byte: 1, size: 2; is_tail: Imm) @(store) -> () [Pointer, Scalar, Scalar] {STORES};
    /// Clears bytes.
    G_BZERO bzero(to: 0, size: 1; is_tail: Imm) @(store) -> () [Pointer, Scalar] {STORES};
    /// Hints at an access: whether it writes, its locality, and whether it is to data.
    G_PREFETCH prefetch(address: 0; hints: Imms) -> () [Pointer] {EFFECTS};

    // Atomics
    /// Orders accesses, given LLVM's numbers for the ordering and the scope.
    G_FENCE fence(; ordering_and_scope: Imms) -> () [] {LOADS, STORES, EFFECTS};
    /// Stores if memory holds the expected value, and gives the old value.
    G_ATOMIC_CMPXCHG atomic_cmpxchg(address: 1, expected: 0, new: 0) @(access) -> (0) [Single, Pointer] {LOADS, STORES};
    /// `G_ATOMIC_CMPXCHG`, and whether it stored.
    G_ATOMIC_CMPXCHG_WITH_SUCCESS atomic_cmpxchg_with_success(address: 2, expected: 0, new: 0) @(access) -> (0, 1) [Single, Bool, Pointer] {LOADS, STORES};
    /// Stores the input, and gives the old value.
    G_ATOMICRMW_XCHG atomicrmw_xchg(address: 1, value: 0) @(access) -> (0) [Single, Pointer] {LOADS, STORES};
    /// Stores the sum, and gives the old value.
    G_ATOMICRMW_ADD atomicrmw_add(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the difference, and gives the old value.
    G_ATOMICRMW_SUB atomicrmw_sub(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the bitwise and, and gives the old value.
    G_ATOMICRMW_AND atomicrmw_and(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the inverted and, and gives the old value.
    G_ATOMICRMW_NAND atomicrmw_nand(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the bitwise or, and gives the old value.
    G_ATOMICRMW_OR atomicrmw_or(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the exclusive or, and gives the old value.
    G_ATOMICRMW_XOR atomicrmw_xor(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the signed maximum, and gives the old value.
    G_ATOMICRMW_MAX atomicrmw_max(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the signed minimum, and gives the old value.
    G_ATOMICRMW_MIN atomicrmw_min(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the unsigned maximum, and gives the old value.
    G_ATOMICRMW_UMAX atomicrmw_umax(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the unsigned minimum, and gives the old value.
    G_ATOMICRMW_UMIN atomicrmw_umin(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores one more, or zero on reaching the input, and gives the old value.
    G_ATOMICRMW_UINC_WRAP atomicrmw_uinc_wrap(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores one less, or the input at zero or above the input, and gives the old value.
    G_ATOMICRMW_UDEC_WRAP atomicrmw_udec_wrap(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the difference unless it would wrap, and gives the old value.
    G_ATOMICRMW_USUB_COND atomicrmw_usub_cond(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the difference, clamped at zero, and gives the old value.
    G_ATOMICRMW_USUB_SAT atomicrmw_usub_sat(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES};
    /// Stores the float sum, and gives the old value.
    G_ATOMICRMW_FADD atomicrmw_fadd(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};
    /// Stores the float difference, and gives the old value.
    G_ATOMICRMW_FSUB atomicrmw_fsub(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};
    /// Stores `G_FMAXNUM`, and gives the old value.
    G_ATOMICRMW_FMAX atomicrmw_fmax(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};
    /// Stores `G_FMINNUM`, and gives the old value.
    G_ATOMICRMW_FMIN atomicrmw_fmin(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};
    /// Stores `G_FMAXIMUM`, and gives the old value.
    G_ATOMICRMW_FMAXIMUM atomicrmw_fmaximum(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};
    /// Stores `G_FMINIMUM`, and gives the old value.
    G_ATOMICRMW_FMINIMUM atomicrmw_fminimum(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES};

    // The stack and variadic arguments
    /// Allocates bytes on the stack.
    G_DYN_STACKALLOC dyn_stackalloc<ty>(size: 1; align: Imm) -> (0) [Pointer, Scalar] {EFFECTS};
    /// Reads the stack pointer.
    G_STACKSAVE stacksave<ty>() -> (0) [Pointer] {EFFECTS};
    /// Frees what was allocated since a `G_STACKSAVE`.
    G_STACKRESTORE stackrestore(saved: 0) -> () [Pointer] {EFFECTS};
    /// Starts a `va_list`.
    G_VASTART vastart(list: 0) -> () [Pointer] {STORES};
    /// Takes the next argument from a `va_list`.
    G_VAARG vaarg<ty>(list: 1; align: Imm) -> (0) [Any, Pointer] if unrelated {LOADS, STORES};

    // The machine
    /// Stops the program.
    G_TRAP trap() -> () [] {STORES, EFFECTS};
    /// Stops in a debugger.
    G_DEBUGTRAP debugtrap() -> () [] {EFFECTS};
    /// Stops the program with a sanitizer's code.
    G_UBSANTRAP ubsantrap(; code: Imm) -> () [] {EFFECTS};
    /// Reads the cycle counter.
    G_READCYCLECOUNTER readcyclecounter<ty>() -> (0) [Scalar] {EFFECTS};
    /// Reads the steady counter.
    G_READSTEADYCOUNTER readsteadycounter<ty>() -> (0) [Scalar] {EFFECTS};
    /// Reads a register named by metadata.
    G_READ_REGISTER read_register<ty>(; name: Operand) -> (0) [Any] {EFFECTS};
    /// Writes a register named by metadata.
    G_WRITE_REGISTER write_register(value: 0; name: Operand) -> () [Any] {EFFECTS};
    /// An LLVM intrinsic with no effects, carried whole.
    G_INTRINSIC intrinsic(; text: Verbatim) -> () Free [] {STRUCTURAL}, by_hand;
    /// An LLVM intrinsic with effects, carried whole.
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic_w_side_effects(; text: Verbatim) -> () Free [] {LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// An LLVM intrinsic that is convergent, carried whole.
    G_INTRINSIC_CONVERGENT intrinsic_convergent(; text: Verbatim) -> () Free [] {PINNED, STRUCTURAL}, by_hand;
    /// An LLVM intrinsic that is convergent and has effects, carried whole.
    G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS intrinsic_convergent_w_side_effects(; text: Verbatim) -> () Free [] {LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
}};}
