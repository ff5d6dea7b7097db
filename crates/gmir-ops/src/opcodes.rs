//! A constant for each built-in opcode, under its `.mir` name.

use crate::{Arity, AttrKind, Opcode, OpcodeInfo, Properties, TypeClass, type_rules};

macro_rules! define_opcodes {
    ($(
        $(#[$doc:meta])*
        $opcode:ident $short:ident $(<$ty:ident>)?
            ($($input:ident: $input_type:literal),* $(; $attr_name:ident: $attr:ident)?) $(@($($memory:ident),+))?
            -> ($($result_type:literal),*) $($arity:ident)? [$($class:ident),*]
            $(if $rule:ident)? $({$($property:ident),+})? $(=> $($meaning:ident)::+)? $(, $by_hand:ident)?;
    )*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Row {
            $($opcode,)*
            End,
        }

        $($(#[$doc])* pub const $opcode: Opcode = Opcode(Row::$opcode as u16);)*

        pub(crate) const COUNT: usize = Row::End as usize;

        pub(crate) static TABLE: [OpcodeInfo; COUNT] = [$(
            OpcodeInfo::new($opcode, stringify!($opcode), stringify!($short))
                .typed(&[$($result_type),*], &[$($input_type),*], &[$(TypeClass::$class),*])
                $(.arity(Arity::$arity))?
                $(.attr(AttrKind::$attr))?
                $(.memory_operands([$(stringify!($memory)),+].len() as u8))?
                $(.type_rule(type_rules::$rule))?
                $($(.with(Properties::$property))+)?
                $(.meaning(crate::meaning::$($meaning)::+))?,
        )*];

        impl Opcode {
            /// The built-in opcode that `.mir` calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($opcode) => Some($opcode),)*
                    _ => None,
                }
            }
        }
    };
}

crate::with_opcode_table!(define_opcodes);
