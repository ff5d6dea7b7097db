//! The types that a function takes and returns.

use crate::Llt;
use core::fmt;
use smallvec::SmallVec;

/// What a calling convention needs to know about a value, beyond its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AbiClass {
    /// An integer, a pointer or a vector. Any spare bits of its register are arbitrary.
    #[default]
    Plain,
    /// An unsigned integer, extended as the convention asks.
    ZeroExtended,
    /// A signed integer, extended as the convention asks.
    SignExtended,
    /// A float.
    Float,
}

/// One parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AbiParam {
    /// Its type.
    pub ty: Llt,
    /// How it is passed.
    pub class: AbiClass,
}

impl AbiParam {
    /// A value of type `ty`, passed as `class`.
    pub const fn new(ty: Llt, class: AbiClass) -> Self {
        Self { ty, class }
    }

    /// A float of type `ty`.
    pub const fn float(ty: Llt) -> Self {
        Self::new(ty, AbiClass::Float)
    }
}

impl From<Llt> for AbiParam {
    fn from(ty: Llt) -> Self {
        Self::new(ty, AbiClass::Plain)
    }
}

impl fmt::Display for AbiParam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ABI_KEYWORDS.iter().find(|(class, _)| *class == self.class) {
            Some((_, keyword)) => write!(f, "{keyword} {}", self.ty),
            None => write!(f, "{}", self.ty),
        }
    }
}

/// The parameters and results of a function. It prints as `(s32, float s64) -> (p0)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    params: SmallVec<[AbiParam; 6]>,
    results: SmallVec<[AbiParam; 2]>,
    is_for_tail_calls: bool,
}

impl Signature {
    /// A signature from lists of types, or of [`AbiParam`]s.
    pub fn new(
        params: impl IntoIterator<Item = impl Into<AbiParam>>,
        results: impl IntoIterator<Item = impl Into<AbiParam>>,
    ) -> Self {
        Self {
            params: params.into_iter().map(Into::into).collect(),
            results: results.into_iter().map(Into::into).collect(),
            is_for_tail_calls: false,
        }
    }

    /// The same, in C's convention or in one in which any call can be a tail call. Only compiled code knows the latter.
    pub fn for_tail_calls(self, is_for_tail_calls: bool) -> Self {
        Self { is_for_tail_calls, ..self }
    }

    /// Whether it has the convention [for tail calls](Self::for_tail_calls).
    pub fn is_for_tail_calls(&self) -> bool {
        self.is_for_tail_calls
    }

    /// The signature of a function that returns nothing.
    pub fn without_results(params: impl IntoIterator<Item = impl Into<AbiParam>>) -> Self {
        Self::new(params, [] as [Llt; 0])
    }

    /// What the function takes.
    pub fn params(&self) -> &[AbiParam] {
        &self.params
    }

    /// What the function returns.
    pub fn results(&self) -> &[AbiParam] {
        &self.results
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_for_tail_calls { "tailcc " } else { "" })?;
        for (opening, list) in [("(", self.params()), (" -> (", self.results())] {
            f.write_str(opening)?;
            for (index, param) in list.iter().enumerate() {
                write!(f, "{}{param}", if index == 0 { "" } else { ", " })?;
            }
            f.write_str(")")?;
        }
        Ok(())
    }
}

/// Every class that has a keyword, with that keyword.
pub const ABI_KEYWORDS: [(AbiClass, &str); 3] =
    [(AbiClass::ZeroExtended, "zeroext"), (AbiClass::SignExtended, "signext"), (AbiClass::Float, "float")];
