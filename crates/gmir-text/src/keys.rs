//! The keys of a function's document that gmir reads or rewrites. All others pass through.

use crate::error::Result;
use crate::span::Span;
use crate::yaml::{self, Entry, Node};

macro_rules! keys {
    ($($key:ident $name:literal,)*) => {
        /// In the order that LLVM writes them.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Key {
            $($key,)*
        }

        impl Key {
            pub(crate) const ALL: &[Self] = &[$(Self::$key),*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$key => $name,)*
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    Name "name",
    Format "gmirFormat",
    Signature "signature",
    QuietNans "quietNaNs",
    Legalized "legalized",
    RegBankSelected "regBankSelected",
    Selected "selected",
    FailedIsel "failedISel",
    NoPhis "noPhis",
    NoVregs "noVRegs",
    Registers "registers",
    FixedStack "fixedStack",
    Stack "stack",
    CallSites "callSites",
    Constants "constants",
    JumpTable "jumpTable",
    CalledGlobals "calledGlobals",
    Body "body",
}

/// The entries of one document.
#[derive(Default)]
pub(crate) struct Keys<'a> {
    pub(crate) entries: Vec<(Option<Key>, Entry<'a>)>,
    positions: [Option<usize>; Key::ALL.len()],
}

impl<'a> Keys<'a> {
    pub(crate) fn of(document: Span<'a>) -> Result<Self> {
        let mut keys = Self::default();
        for entry in yaml::entries(document) {
            let entry = entry?;
            let key = Key::from_name(entry.key.text());
            if key.is_some_and(|key| keys.positions[key as usize].replace(keys.entries.len()).is_some()) {
                let error = entry.key.error(format_args!("`{}` is given twice", entry.key.text()));
                return Err(error.with_help("each function starts with a line that holds `---`"));
            }
            keys.entries.push((key, entry));
        }
        Ok(keys)
    }

    pub(crate) fn get(&self, key: Key) -> Option<Entry<'a>> {
        self.positions[key as usize].map(|position| self.entries[position].1)
    }

    pub(crate) fn value(&self, key: Key) -> Result<Option<Node<'a>>> {
        self.get(key).map(Entry::parse).transpose()
    }

    pub(crate) fn is_set(&self, key: Key) -> Result<bool> {
        self.value(key)?.map_or(Ok(false), |value| value.boolean())
    }

    pub(crate) fn items(&self, key: Key) -> Result<Vec<Node<'a>>> {
        self.value(key)?.map_or(Ok(Vec::new()), Node::into_items)
    }
}
