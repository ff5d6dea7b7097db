//! The rows for vectors and parts of values.

#[doc(hidden)]
#[macro_export]
macro_rules! __vector_rows { ($consumer:ident $($rows:tt)*) => { $crate::__memory_rows! { $consumer $($rows)*
    // Parts of values
    /// The bits that start at an offset.
    G_EXTRACT extract<ty>(whole: 1; offset: Imm) -> (0) [Any, Any] if extracts_bits => vector::extract;
    /// A value with the bits at an offset replaced.
    G_INSERT insert(whole: 0, part: 1; offset: Imm) -> (0) [Any, Any] if inserts_bits => vector::insert;
    /// Joins scalars, lowest first.
    G_MERGE_VALUES merge_values<ty>(parts: 1) -> (0) ManyInputs [Single, Single] if merges => vector::rearrange;
    /// Splits a value into equal parts, lowest first.
    G_UNMERGE_VALUES unmerge_values<ty>(whole: 1) -> (0) ManyResults [Any, Any] if unmerges => vector::rearrange, by_hand;

    // Vectors
    /// A vector of the inputs.
    G_BUILD_VECTOR build_vector<ty>(lanes: 1) -> (0) ManyInputs [Vector, Single] if builds => vector::build;
    /// A vector of the inputs, each truncated.
    G_BUILD_VECTOR_TRUNC build_vector_trunc<ty>(lanes: 1) -> (0) ManyInputs [Vector, Scalar] if builds_truncating => vector::build;
    /// A vector with the input in every lane.
    G_SPLAT_VECTOR splat_vector<ty>(value: 1) -> (0) [Vector, Single] if splats => vector::splat;
    /// Joins vectors.
    G_CONCAT_VECTORS concat_vectors<ty>(parts: 1) -> (0) ManyInputs [Vector, Vector] if concatenates => vector::rearrange;
    /// One lane. An index out of range gives poison.
    G_EXTRACT_VECTOR_ELT extract_vector_elt<ty>(vector: 1, index: 2) -> (0) [Single, Vector, Scalar] if element_of_input => vector::extract_lane;
    /// A vector with one lane replaced. An index out of range gives poison.
    G_INSERT_VECTOR_ELT insert_vector_elt(vector: 0, value: 1, index: 2) -> (0) [Vector, Single, Scalar] if element_of_result => vector::insert_lane;
    /// The lanes that start at an index.
    G_EXTRACT_SUBVECTOR extract_subvector<ty>(vector: 1; index: Imm) -> (0) [Vector, Vector] if extracts_lanes => vector::extract_lanes;
    /// A vector with the lanes at an index replaced.
    G_INSERT_SUBVECTOR insert_subvector(vector: 0, part: 1; index: Imm) -> (0) [Vector, Vector] if inserts_lanes => vector::insert_lanes;
    /// Lanes picked from two vectors by a mask, in which a negative index is undef.
    G_SHUFFLE_VECTOR shuffle_vector<ty>(first: 1, second: 1; mask: Mask) -> (0) [Any, Any] if same_element => vector::shuffle;
    /// The lane of the vector that each unsigned index names, or zero if it names none.
    G_SWIZZLE swizzle(vector: 0, indices: 0) -> (0) [Int] {OWN} => vector::swizzle;
    /// Packs the selected lanes at the start, and takes the rest from a third vector.
    G_VECTOR_COMPRESS vector_compress(vector: 0, selected: 1, rest: 0) -> (0) [Vector, Bool] => vector::compress;

    // Reductions. One of integers may have a result wider than the lanes, whose high bits are open.
    /// `G_ADD` over the lanes.
    G_VECREDUCE_ADD vecreduce_add<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => vector::reduce_add;
    /// `G_MUL` over the lanes.
    G_VECREDUCE_MUL vecreduce_mul<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => vector::reduce_mul;
    /// `G_AND` over the lanes.
    G_VECREDUCE_AND vecreduce_and<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => vector::reduce_and;
    /// `G_OR` over the lanes.
    G_VECREDUCE_OR vecreduce_or<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => vector::reduce_or;
    /// `G_XOR` over the lanes.
    G_VECREDUCE_XOR vecreduce_xor<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => vector::reduce_xor;
    /// `G_SMAX` over the lanes.
    G_VECREDUCE_SMAX vecreduce_smax<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => signed::vector::reduce_max;
    /// `G_SMIN` over the lanes.
    G_VECREDUCE_SMIN vecreduce_smin<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => signed::vector::reduce_min;
    /// `G_UMAX` over the lanes.
    G_VECREDUCE_UMAX vecreduce_umax<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => unsigned::vector::reduce_max;
    /// `G_UMIN` over the lanes.
    G_VECREDUCE_UMIN vecreduce_umin<ty>(vector: 1) -> (0) [Scalar, Int] if holds_element_of_input => unsigned::vector::reduce_min;
    /// `G_FADD` over the lanes, in any order.
    G_VECREDUCE_FADD vecreduce_fadd<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => vector::reduce_fadd;
    /// `G_FMUL` over the lanes, in any order.
    G_VECREDUCE_FMUL vecreduce_fmul<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => vector::reduce_fmul;
    /// `G_FMAXNUM` over the lanes, in any order.
    G_VECREDUCE_FMAX vecreduce_fmax<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => greatest::vector::reduce_num;
    /// `G_FMINNUM` over the lanes, in any order.
    G_VECREDUCE_FMIN vecreduce_fmin<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => least::vector::reduce_num;
    /// `G_FMAXIMUM` over the lanes, in any order.
    G_VECREDUCE_FMAXIMUM vecreduce_fmaximum<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => greatest::vector::reduce_extremum;
    /// `G_FMINIMUM` over the lanes, in any order.
    G_VECREDUCE_FMINIMUM vecreduce_fminimum<ty>(vector: 1) -> (0) [Scalar, Float] if element_of_input => least::vector::reduce_extremum;
    /// `G_FADD` over a start value and the lanes, in order.
    G_VECREDUCE_SEQ_FADD vecreduce_seq_fadd<ty>(start: 1, vector: 2) -> (0) [Scalar, Scalar, Float] if accumulates => vector::reduce_fadd;
    /// `G_FMUL` over a start value and the lanes, in order.
    G_VECREDUCE_SEQ_FMUL vecreduce_seq_fmul<ty>(start: 1, vector: 2) -> (0) [Scalar, Scalar, Float] if accumulates => vector::reduce_fmul;
}};}
