//! The Rust types that stand for a signature's.

use gmir_ir::AbiClass::{Float, Plain, SignExtended, ZeroExtended};
use gmir_ir::llt::*;
use gmir_ir::{AbiParam, Signature};

/// Keeps the traits of this module from being implemented for types that are passed in other ways.
mod sealed {
    pub trait Sealed {}
}

/// A Rust type that compiled code can take and return.
pub trait NativeValue: sealed::Sealed {
    /// Its type in a signature.
    const PARAM: AbiParam;
}

/// A [`NativeValue`], or `()`.
pub trait NativeResult: sealed::Sealed {
    /// Its type in a signature, if it has one.
    const RESULT: Option<AbiParam>;
}

macro_rules! values {
    ($($native:ty $(where $pointee:ident)? => $class:ident $ty:ident,)*) => {$(
        impl$(<$pointee>)? sealed::Sealed for $native {}

        impl$(<$pointee>)? NativeValue for $native {
            const PARAM: AbiParam = AbiParam::new($ty, $class);
        }
    )*};
}

values! {
    bool => ZeroExtended S1,
    u8 => ZeroExtended S8,
    i8 => SignExtended S8,
    u16 => ZeroExtended S16,
    i16 => SignExtended S16,
    u32 => Plain S32,
    i32 => Plain S32,
    u64 => Plain S64,
    i64 => Plain S64,
    usize => Plain S64,
    isize => Plain S64,
    u128 => Plain S128,
    i128 => Plain S128,
    f32 => Float S32,
    f64 => Float S64,
    *const T where T => Plain P0,
    *mut T where T => Plain P0,
}

impl<T: NativeValue> NativeResult for T {
    const RESULT: Option<AbiParam> = Some(T::PARAM);
}

impl sealed::Sealed for () {}

impl NativeResult for () {
    const RESULT: Option<AbiParam> = None;
}

/// An `unsafe extern "C" fn` that takes up to twelve [`NativeValue`]s.
pub trait FunctionPointer: sealed::Sealed + Copy {
    /// Its parameters, as a tuple.
    type Arguments;
    /// What it returns.
    type Result;

    /// The signature with which compiled code calls such a function.
    fn signature() -> Signature;

    /// Where the function's code starts.
    fn address(self) -> usize;

    /// Calls it.
    ///
    /// # Safety
    ///
    /// As for any call of it.
    #[expect(unsafe_code)]
    unsafe fn call(self, arguments: Self::Arguments) -> Self::Result;
}

/// Implements [`FunctionPointer`] for each tail of a list of parameters.
macro_rules! function_pointers {
    ($($params:ident)*) => {
        impl<R, $($params),*> sealed::Sealed for unsafe extern "C" fn($($params),*) -> R {}

        impl<R: NativeResult, $($params: NativeValue),*> FunctionPointer
            for unsafe extern "C" fn($($params),*) -> R
        {
            type Arguments = ($($params,)*);
            type Result = R;

            #[allow(non_snake_case, unsafe_code)]
            unsafe fn call(self, ($($params,)*): Self::Arguments) -> R {
                // SAFETY: the caller has promised it.
                unsafe { self($($params),*) }
            }

            fn signature() -> Signature {
                let params: &[AbiParam] = &[$($params::PARAM),*];
                Signature::new(params.iter().copied(), R::RESULT)
            }

            fn address(self) -> usize {
                self as usize
            }
        }

        function_pointers!(@shorter $($params)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { function_pointers!($($rest)*); };
}

function_pointers!(A B C D E F G H I J K L);
