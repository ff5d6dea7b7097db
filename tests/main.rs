//! Every test that needs several crates. They share one binary, so that the workspace is linked once.

mod api;
mod combiner;
mod command_line;
mod debugging;
mod errors;
mod floats;
mod flow;
mod folds;
mod intrinsics;
mod legalize;
mod lifetimes;
mod llvm;
mod loops;
mod manual;
mod meaning;
mod rules;
mod suggest;
mod targets;
mod text;
mod variables;
mod verifier;
