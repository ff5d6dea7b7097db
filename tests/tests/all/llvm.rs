//! What LLVM's form means: memory, call sequences, attributes and triples.
