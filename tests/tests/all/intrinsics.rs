//! What LLVM's selectors need of intrinsics, variadic functions and thread-locals.
