//! The symbols of a module, with what running its functions needs: signatures, and the contents of variables.

use super::types::{MAX_DEPTH, Parser, Shape, Type};
use crate::lexer::{Tokens, symbol, unescape};
use alloc::borrow::Cow;
use alloc::rc::Rc;
use alloc::vec::Vec;
use gmir_ir::domain::{FloatOp, Rounding};
use gmir_ir::{AbiClass, AbiParam, ByteOrder, DataModel, Int, Signature};
use hashbrown::HashMap;

/// A function, a variable or an alias.
#[derive(Clone, Debug)]
pub struct Symbol<'t> {
    /// Its name, without the `@`.
    pub name: Cow<'t, str>,
    /// What it is.
    pub kind: SymbolKind<'t>,
}

/// What a [`Symbol`] is.
#[derive(Clone, Debug)]
pub enum SymbolKind<'t> {
    /// A function with a body, and its signature if it passes only scalars and vectors.
    Definition(Option<Signature>),
    /// A function that lies elsewhere.
    Declaration {
        /// Whether it takes more arguments than it lists.
        is_variadic: bool,
    },
    /// A variable that the module defines.
    Variable {
        /// Its size in bytes.
        size: u64,
        /// Its alignment in bytes.
        align: u64,
        /// Whether it is never written.
        is_constant: bool,
        /// What it holds at first, if that could be read.
        contents: Option<Contents<'t>>,
    },
    /// Another name for an address.
    Alias(Address<'t>),
}

/// What a variable holds, by offset and in order. All else in it is zero.
#[derive(Clone, Debug, Default)]
pub struct Contents<'t> {
    /// Its bytes, but for those of the `pointers`.
    pub bytes: Vec<(u64, u8)>,
    /// Its pointers.
    pub pointers: Vec<(u64, Address<'t>)>,
}

/// A constant pointer.
#[derive(Clone, Debug, Default)]
pub struct Address<'t> {
    /// The symbol that it is counted from, unless that is null.
    pub base: Option<Cow<'t, str>>,
    /// How many bytes further it lies.
    pub offset: u64,
}

/// The symbols of the module `text`, in order. A variable whose type cannot be read is left out.
pub fn symbols(text: &str, model: DataModel) -> Vec<Symbol<'_>> {
    let mut types = HashMap::new();
    let mut named_types: Vec<_> =
        text.lines().filter_map(|line| line.trim().split_once(" = type ")).collect();
    // A type may be used before it is defined, so each round reads one more level.
    for _ in 0..MAX_DEPTH {
        named_types.retain(|&(name, body)| {
            let ty = Parser::new(body, &types, model).ty();
            ty.map(|ty| types.insert(name, ty)).is_none()
        });
    }
    text.lines().filter_map(|line| Parser::new(line, &types, model).symbol()).collect()
}

impl<'t> Parser<'t, '_> {
    fn symbol(&mut self) -> Option<Symbol<'t>> {
        let (line, first) = (self.tokens.rest, self.tokens.next()?);
        let name = || Tokens::new(line).next_symbol();
        let (name, kind) = match first {
            "define" => (name()?, SymbolKind::Definition(self.signature())),
            "declare" => (name()?, SymbolKind::Declaration { is_variadic: line.contains("...)") }),
            _ => (symbol(first)?, self.global()?),
        };
        Some(Symbol { name, kind })
    }

    /// Reads what follows the name of a variable or an alias.
    fn global(&mut self) -> Option<SymbolKind<'t>> {
        let kind = self.tokens.find(|word| matches!(*word, "external" | "global" | "constant" | "alias"))?;
        let ty = self.ty().filter(|_| kind != "external")?;
        if kind == "alias" {
            self.tokens.expect(",")?;
            self.tokens.eat("ptr");
            return self.address().map(SymbolKind::Alias);
        }
        let stated = self
            .tokens
            .rest
            .rsplit_once(", align ")
            .and_then(|(_, rest)| rest.split(',').next()?.trim().parse().ok());
        let mut contents = Contents::default();
        let contents = self.constant(&ty, 0, &mut contents).map(|()| contents);
        Some(SymbolKind::Variable {
            size: ty.size,
            align: stated.unwrap_or(ty.align),
            is_constant: kind == "constant",
            contents,
        })
    }

    fn signature(&mut self) -> Option<Signature> {
        let (head, _) = self.tokens.rest.split_once('@')?;
        let start = head
            .trim_end()
            .strip_suffix('>')
            .map_or_else(|| head.trim_end().rfind(' '), |rest| rest.rfind('<'))?;
        let result =
            Parser { tokens: Tokens::new(&head[start..]), ..*self }.ty().and_then(|ty| ty.as_param());
        self.tokens.next_symbol()?;
        self.tokens.expect("(")?;
        let mut params = Vec::new();
        self.list(")", |parser| {
            let mut param = parser.ty()?.as_param().filter(|param| param.ty.is_valid())?;
            while !parser.tokens.rest.trim_start().starts_with([',', ')']) {
                match parser.tokens.next()? {
                    "signext" => param.class = AbiClass::SignExtended,
                    "zeroext" => param.class = AbiClass::ZeroExtended,
                    "byval" | "sret" => return None,
                    "(" => parser.tokens.skip_group()?,
                    _ => {}
                }
            }
            params.push(param);
            Some(())
        })?;
        Some(Signature::new(params, result.filter(|result| result.ty.is_valid())))
    }

    /// Appends a constant of type `ty`, which lies `start` bytes into its variable.
    fn constant(&mut self, ty: &Type, start: u64, contents: &mut Contents<'t>) -> Option<()> {
        if ["zeroinitializer", "undef", "poison", "null", "false"].iter().any(|word| self.tokens.eat(word)) {
            return Some(());
        }
        if let Shape::Single(param) = ty.shape {
            if param.ty.is_pointer() {
                contents.pointers.push((start, self.address()?));
                return Some(());
            }
            let value = self.number(param)?.zext_or_trunc(param.ty.bytes() * 8);
            let value = if self.model.byte_order == ByteOrder::Big { value.reverse(8) } else { value };
            contents
                .bytes
                .extend((0..param.ty.bytes()).map(|index| (start + u64::from(index), value.byte(index))));
            return Some(());
        }
        let (close, is_packed) = match self.tokens.next()? {
            "[" => ("]", false),
            "{" => ("}", false),
            "<" if self.tokens.eat("{") => ("}", true),
            "<" => (">", false),
            text => {
                contents.bytes.extend(
                    (start..start + ty.size).zip(unescape(text.strip_prefix("c\"")?.strip_suffix('"')?)),
                );
                return Some(());
            }
        };
        let mut indices = 0..;
        self.list(close, |parser| {
            let (offset, part) = ty
                .part(indices.next()?)
                .filter(|(offset, part)| offset.saturating_add(part.size) <= ty.size)?;
            parser.ty()?;
            parser.constant(part, start + offset, contents)
        })?;
        if is_packed { self.tokens.expect(">") } else { Some(()) }
    }

    fn number(&mut self, param: AbiParam) -> Option<Int> {
        let bits = param.ty.bits();
        let text = self.tokens.next()?;
        if param.class != AbiClass::Float {
            return Int::parse(bits, if text == "true" { "1" } else { text });
        }
        let hex = |digits| u128::from_str_radix(digits, 16).ok();
        let double = match text.strip_prefix("0x").map(|digits| (digits, digits.split_at_checked(1))) {
            Some((_, Some(("H" | "R", digits)))) => return Some(Int::from_u128(bits, hex(digits)?)),
            // The low half is written first.
            Some((_, Some(("L", digits)))) => {
                return Some(Int::from_u128(bits, hex(digits)?.rotate_left(64)));
            }
            Some((digits, _)) => hex(digits)?,
            None => text.parse::<f64>().ok()?.to_bits().into(),
        };
        let double = Int::from_u128(64, double);
        Some(FloatOp::Convert(Rounding::NearestEven).evaluate(bits, &|_| &double)?.bits)
    }

    fn address(&mut self) -> Option<Address<'t>> {
        if self.tokens.eat("null") {
            return Some(Address::default());
        }
        let word = self.tokens.next()?;
        if let Some(name) = symbol(word) {
            return Some(Address { base: Some(name), offset: 0 });
        }
        while self.tokens.next()? != "(" {}
        let ty = self.ty()?;
        if word == "inttoptr" {
            let offset = self.number(ty.as_param()?)?.to_u64()?;
            return self.tokens.skip_group().map(|()| Address { base: None, offset });
        }
        (word == "getelementptr" && self.tokens.eat(",") && self.tokens.eat("ptr")).then_some(())?;
        let mut address = self.nested(Self::address)?;
        let mut ty = Type::new(Shape::Array(Rc::new(ty)), 0, 1)?;
        self.tokens.eat(",");
        self.list(")", |parser| {
            parser.ty()?;
            let (offset, part) = ty.part(parser.tokens.next()?.parse().ok()?)?;
            (address.offset, ty) = (address.offset.wrapping_add(offset), part.clone());
            Some(())
        })?;
        Some(address)
    }
}
