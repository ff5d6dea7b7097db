//! No rule moves work, or a choice of open bits, into a loop.
