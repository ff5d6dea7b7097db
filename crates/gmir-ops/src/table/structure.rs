//! The rows for structure, branches, constants and hints.

#[doc(hidden)]
#[macro_export]
macro_rules! __structure_rows { ($consumer:ident $($rows:tt)*) => { $crate::__integer_rows! { $consumer $($rows)*
    // Structure
    /// An instruction that has been erased. No block holds one.
    ERASED erased() -> () [] {OWN, EFFECTS, STRUCTURAL}, by_hand;
    /// A target instruction, carried whole with every effect assumed.
    TARGET target(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// A target instruction that names a block, carried whole.
    TARGET_BRANCH target_branch(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, TERMINATOR, STRUCTURAL}, by_hand;
    /// The target instruction that opens a call sequence, carried whole.
    CALL_FRAME_SETUP call_frame_setup(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// The target instruction that closes a call sequence, carried whole.
    CALL_FRAME_DESTROY call_frame_destroy(; text: Verbatim) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// A place that the unwinder knows, carried whole. Control enters a landing pad at its first.
    EH_LABEL eh_label(; text: Verbatim) -> () Free [] {EFFECTS, STRUCTURAL}, by_hand;
    /// A note for debuggers, such as `DBG_VALUE`. Its inputs do not count as uses.
    DEBUG debug(; text: Verbatim) -> () Free [] {OWN, PINNED, STRUCTURAL}, by_hand;
    /// The input, unchanged.
    COPY copy(value: 0) -> (0) [Any] {STRUCTURAL} => convert::copy;
    /// Reads a physical register. `.mir` writes it as a `COPY`.
    COPY_FROM_PHYSICAL copy_from_physical<ty>(; register: Operand) -> (0) [Any] {OWN, PINNED, STRUCTURAL};
    /// Writes a physical register. `.mir` writes it as a `COPY`.
    COPY_TO_PHYSICAL copy_to_physical(value: 0; register: Operand) -> () [Any] {OWN, EFFECTS, STRUCTURAL};
    /// The function's parameters. It is the first instruction of the entry block.
    G_PARAMS params() -> () Free [] {OWN, EFFECTS, STRUCTURAL}, by_hand;
    /// Calls a named function, or else the address in its first input.
    G_CALL call(; call: Call) -> () Free [] {OWN, LOADS, STORES, EFFECTS, STRUCTURAL}, by_hand;
    /// Frees the frame, and then calls as `G_CALL` does. The callee returns to the caller.
    G_TAIL_CALL tail_call(; call: Call) -> () Free [] {OWN, LOADS, STORES, EFFECTS, TERMINATOR, BARRIER, STRUCTURAL}, by_hand;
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
    G_IMPLICIT_DEF undef<ty>() -> (0) [Any] => convert::undef;
    /// An integer constant.
    G_CONSTANT constant<ty>(; value: Int) -> (0) [Single] => convert::constant, by_hand;
    /// A float constant.
    G_FCONSTANT fconstant<ty>(; bits: Float) -> (0) [Float] if no_vectors => convert::constant, by_hand;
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
    G_STEP_VECTOR step_vector<ty>(; step: Int) -> (0) [Vector] => vector::steps;

    // Hints
    /// The input, with poison replaced by an arbitrary fixed value.
    G_FREEZE freeze(value: 0) -> (0) [Any] => convert::freeze;
    /// The input, hidden from every rule and analysis.
    G_CONSTANT_FOLD_BARRIER constant_fold_barrier(value: 0) -> (0) [Any] {PINNED} => convert::copy;
    /// The input, promised to be zero-extended from its low bits.
    G_ASSERT_ZEXT assert_zext(value: 0; bits: Imm) -> (0) [Any] if fewer_bits {STRUCTURAL} => unsigned::convert::assert_extended;
    /// The input, promised to be sign-extended from its low bits.
    G_ASSERT_SEXT assert_sext(value: 0; bits: Imm) -> (0) [Any] if fewer_bits {STRUCTURAL} => signed::convert::assert_extended;
    /// The input, promised to be aligned.
    G_ASSERT_ALIGN assert_align(value: 0; bytes: Imm) -> (0) [Any] if power_of_two {STRUCTURAL} => convert::assert_aligned;
}};}
