//! `Debug` for types whose fields would tell a user nothing.

/// Implements `Debug` as the type's name alone.
#[macro_export]
macro_rules! opaque_debug {
    ($name:ident $(<$($lifetime:lifetime),+>)?) => {
        impl ::core::fmt::Debug for $name $(<$($lifetime),+>)? {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Implements `Debug` as `Display`, so that an error which `main` returns reads as a sentence.
#[macro_export]
macro_rules! debug_as_display {
    ($name:ident) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, f)
            }
        }
    };
}
