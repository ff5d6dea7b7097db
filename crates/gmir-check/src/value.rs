//! Arguments and results.

use gmir_ir::{Int, Llt};
use smallvec::SmallVec;
use std::fmt;

/// A scalar, a pointer or a vector, each of whose lanes is some bits or poison.
///
/// It is written as `0x2a`, as `poison`, or as `<0x1 poison 0x3>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value(SmallVec<[Option<Int>; 1]>);

impl Value {
    /// Poison in every lane of a `ty`.
    pub fn poison(ty: Llt) -> Self {
        (0..ty.lanes()).map(|_| None).collect()
    }

    /// The lanes, with `None` for poison.
    pub fn lanes(&self) -> &[Option<Int>] {
        &self.0
    }

    /// The bits of a single lane that is not poison.
    pub fn scalar(&self) -> Option<&Int> {
        if let [lane] = self.lanes() { lane.as_ref() } else { None }
    }

    /// Whether the value can be a `ty`.
    pub fn fits(&self, ty: Llt) -> bool {
        self.0.len() == ty.lanes() as usize
            && self.0.iter().flatten().all(|lane| lane.width() == ty.element_bits())
    }

    /// Reads a `ty` from decimal or `0x` numbers. One number for a vector holds all its lanes, lowest first.
    pub fn parse(ty: Llt, text: &str) -> Option<Self> {
        let (text, width) = (text.trim(), ty.element_bits());
        if text == "poison" {
            return Some(Self::poison(ty));
        }
        let Some(lanes) = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
            let whole = Int::parse(ty.bits(), text)?;
            return Some((0..ty.lanes()).map(|index| Some(whole.extract(index * width, width))).collect());
        };
        let lane = |word| if word == "poison" { Some(None) } else { Int::parse(width, word).map(Some) };
        lanes.split_whitespace().map(lane).collect::<Option<Self>>().filter(|value| value.fits(ty))
    }
}

impl From<Int> for Value {
    fn from(bits: Int) -> Self {
        Self([Some(bits)].into())
    }
}

impl FromIterator<Option<Int>> for Value {
    fn from_iter<I: IntoIterator<Item = Option<Int>>>(lanes: I) -> Self {
        Self(lanes.into_iter().collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lane = |lane: &Option<Int>| lane.as_ref().map_or("poison".into(), |bits| format!("{bits:#x}"));
        match self.lanes() {
            [only] => f.write_str(&lane(only)),
            lanes => write!(f, "<{}>", lanes.iter().map(lane).collect::<Vec<_>>().join(" ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gmir_ir::llt::{S8, V2S32};

    #[test]
    fn text_round_trips() {
        for (ty, text, want) in [
            (S8, "-1", "0xff"),
            (S8, "poison", "poison"),
            (V2S32, "<7 poison>", "<0x7 poison>"),
            (V2S32, "0x200000001", "<0x1 0x2>"),
        ] {
            let value = Value::parse(ty, text).unwrap();
            assert_eq!(value.to_string(), want);
            assert_eq!(Value::parse(ty, want), Some(value));
        }
        assert_eq!(
            [(S8, "256"), (S8, ""), (V2S32, "<1>")].map(|(ty, text)| Value::parse(ty, text)),
            [None, None, None]
        );
    }
}
