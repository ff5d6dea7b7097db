//! `Debug` for types whose contents are only scratch storage or borrowed state.

/// Implements `Debug` as the type's name alone.
#[doc(hidden)]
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
