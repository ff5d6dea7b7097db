//! The checker's model of the lives of stack objects.
