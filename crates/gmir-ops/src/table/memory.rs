//! The rows for memory, atomics, checks and the machine.

#[doc(hidden)]
#[macro_export]
macro_rules! __memory_rows { ($consumer:ident $($rows:tt)*) => { $consumer! { $($rows)*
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
    G_ATOMICRMW_XCHG atomicrmw_xchg(address: 1, value: 0) @(access) -> (0) [Single, Pointer] {LOADS, STORES} => atomic::exchange;
    /// Stores the sum, and gives the old value.
    G_ATOMICRMW_ADD atomicrmw_add(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => integer::add;
    /// Stores the difference, and gives the old value.
    G_ATOMICRMW_SUB atomicrmw_sub(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => integer::sub;
    /// Stores the bitwise and, and gives the old value.
    G_ATOMICRMW_AND atomicrmw_and(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => bitwise::and;
    /// Stores the inverted and, and gives the old value.
    G_ATOMICRMW_NAND atomicrmw_nand(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => atomic::nand;
    /// Stores the bitwise or, and gives the old value.
    G_ATOMICRMW_OR atomicrmw_or(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => bitwise::or;
    /// Stores the exclusive or, and gives the old value.
    G_ATOMICRMW_XOR atomicrmw_xor(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => bitwise::xor;
    /// Stores the signed maximum, and gives the old value.
    G_ATOMICRMW_MAX atomicrmw_max(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => signed::integer::max;
    /// Stores the signed minimum, and gives the old value.
    G_ATOMICRMW_MIN atomicrmw_min(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => signed::integer::min;
    /// Stores the unsigned maximum, and gives the old value.
    G_ATOMICRMW_UMAX atomicrmw_umax(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => unsigned::integer::max;
    /// Stores the unsigned minimum, and gives the old value.
    G_ATOMICRMW_UMIN atomicrmw_umin(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => unsigned::integer::min;
    /// Stores one more, or zero on reaching the input, and gives the old value.
    G_ATOMICRMW_UINC_WRAP atomicrmw_uinc_wrap(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => atomic::increment;
    /// Stores one less, or the input at zero or above the input, and gives the old value.
    G_ATOMICRMW_UDEC_WRAP atomicrmw_udec_wrap(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => atomic::decrement;
    /// Stores the difference unless it would wrap, and gives the old value.
    G_ATOMICRMW_USUB_COND atomicrmw_usub_cond(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => atomic::sub_unless_wrapping;
    /// Stores the difference, clamped at zero, and gives the old value.
    G_ATOMICRMW_USUB_SAT atomicrmw_usub_sat(address: 1, value: 0) @(access) -> (0) [Scalar, Pointer] {LOADS, STORES} => unsigned::saturating::sub;
    /// Stores the float sum, and gives the old value.
    G_ATOMICRMW_FADD atomicrmw_fadd(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => float::add;
    /// Stores the float difference, and gives the old value.
    G_ATOMICRMW_FSUB atomicrmw_fsub(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => float::sub;
    /// Stores `G_FMAXNUM`, and gives the old value.
    G_ATOMICRMW_FMAX atomicrmw_fmax(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => greatest::float::num;
    /// Stores `G_FMINNUM`, and gives the old value.
    G_ATOMICRMW_FMIN atomicrmw_fmin(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => least::float::num;
    /// Stores `G_FMAXIMUM`, and gives the old value.
    G_ATOMICRMW_FMAXIMUM atomicrmw_fmaximum(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => greatest::float::extremum;
    /// Stores `G_FMINIMUM`, and gives the old value.
    G_ATOMICRMW_FMINIMUM atomicrmw_fminimum(address: 1, value: 0) @(access) -> (0) [Float, Pointer] if unrelated {LOADS, STORES} => least::float::extremum;

    // The stack and variadic arguments
    /// Starts a life of a stack object, whose bytes are then open.
    LIFETIME_START lifetime_start(; slot: StackSlot) -> () [] {EFFECTS, STRUCTURAL};
    /// Ends the life of a stack object, whose bytes another may then use.
    LIFETIME_END lifetime_end(; slot: StackSlot) -> () [] {EFFECTS, STRUCTURAL};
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

    // Checks
    /// A guard: traps with a code if the condition holds.
    G_TRAP_IF trap_if(condition: 0; code: Imm) -> () [Bool] if no_vectors {OWN, EFFECTS};
    /// `G_SDIV` that traps with the code if the divisor is zero, and with the next code if the quotient overflows.
    G_CHECKED_SDIV checked_sdiv(lhs: 0, rhs: 0; code: Imm) -> (0) [Scalar] {OWN, EFFECTS} => signed::checked::div;
    /// `G_UDIV` that traps with the code if the divisor is zero.
    G_CHECKED_UDIV checked_udiv(lhs: 0, rhs: 0; code: Imm) -> (0) [Scalar] {OWN, EFFECTS} => unsigned::checked::div;
    /// `G_SREM` that traps with the code if the divisor is zero. A divisor of minus one always gives zero.
    G_CHECKED_SREM checked_srem(lhs: 0, rhs: 0; code: Imm) -> (0) [Scalar] {OWN, EFFECTS} => signed::checked::rem;
    /// `G_UREM` that traps with the code if the divisor is zero.
    G_CHECKED_UREM checked_urem(lhs: 0, rhs: 0; code: Imm) -> (0) [Scalar] {OWN, EFFECTS} => unsigned::checked::rem;
    /// `G_FPTOSI` that traps with the code on a NaN, and with the next code if the result does not fit.
    G_CHECKED_FPTOSI checked_fptosi<ty>(value: 1; code: Imm) -> (0) [Int, Float] if only_scalars {OWN, EFFECTS} => signed::checked::to_int;
    /// `G_FPTOUI` that traps with the code on a NaN, and with the next code if the result does not fit.
    G_CHECKED_FPTOUI checked_fptoui<ty>(value: 1; code: Imm) -> (0) [Int, Float] if only_scalars {OWN, EFFECTS} => unsigned::checked::to_int;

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
    G_READ_REGISTER read_register<ty>(; name: Operand) -> (0) [Any] {EFFECTS, STRUCTURAL};
    /// Writes a register named by metadata.
    G_WRITE_REGISTER write_register(value: 0; name: Operand) -> () [Any] {EFFECTS, STRUCTURAL};
    /// An LLVM intrinsic with no effects, carried whole.
    G_INTRINSIC intrinsic(; text: Verbatim) -> () Free [] {STRUCTURAL}, by_hand;
    /// An LLVM intrinsic with effects, carried whole.
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic_w_side_effects(; text: Verbatim) -> () Free [] {LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// An LLVM intrinsic that is convergent, carried whole.
    G_INTRINSIC_CONVERGENT intrinsic_convergent(; text: Verbatim) -> () Free [] {PINNED, STRUCTURAL}, by_hand;
    /// An LLVM intrinsic that is convergent and has effects, carried whole.
    G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS intrinsic_convergent_w_side_effects(; text: Verbatim) -> () Free [] {LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
}};}
