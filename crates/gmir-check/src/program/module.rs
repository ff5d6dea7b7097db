//! Reads from an LLVM IR module what running its functions needs: globals and signatures.

use super::Program;
use gmir_ir::domain::{FloatOp, Rounding};
use gmir_ir::{AbiClass, AbiParam, ByteOrder, Int, Llt, Signature};
use hashbrown::HashMap;
use std::rc::Rc;

/// Types and constants nest no deeper than this, which bounds the recursion.
const MAX_DEPTH: u32 = 32;

#[derive(Clone)]
struct Type {
    shape: Shape,
    size: u64,
    align: u64,
    depth: u32,
}

#[derive(Clone)]
enum Shape {
    Single(AbiParam),
    Array(Rc<Type>),
    Vector(Rc<Type>, u32),
    /// Each field with its offset.
    Struct(Rc<[(u64, Type)]>),
}

impl Type {
    fn single(param: AbiParam) -> Option<Self> {
        let size = u64::from(param.ty.bytes()).next_power_of_two();
        Self::new(Shape::Single(param), size, size.min(16)).filter(|_| param.ty.is_valid())
    }

    fn new(shape: Shape, size: u64, align: u64) -> Option<Self> {
        let depth = match &shape {
            Shape::Single(_) => 0,
            Shape::Array(element) | Shape::Vector(element, _) => element.depth + 1,
            Shape::Struct(fields) => fields.iter().map(|(_, field)| field.depth + 1).max().unwrap_or(0),
        };
        (depth <= MAX_DEPTH).then_some(Self { shape, size, align, depth })
    }

    /// The offset and type of element or field `index`.
    fn part(&self, index: i64) -> Option<(u64, &Type)> {
        match &self.shape {
            Shape::Array(element) | Shape::Vector(element, _) => {
                Some((element.size.wrapping_mul(index as u64), element))
            }
            Shape::Struct(fields) => {
                fields.get(usize::try_from(index).ok()?).map(|(offset, ty)| (*offset, ty))
            }
            Shape::Single(_) => None,
        }
    }

    fn as_param(&self) -> Option<AbiParam> {
        match &self.shape {
            Shape::Single(param) => Some(*param),
            Shape::Vector(element, lanes) => Some(Llt::vector(*lanes, element.as_param()?.ty).into()),
            _ => None,
        }
    }
}

pub(super) fn read(program: &mut Program, text: &str) {
    let (mut types, mut globals, mut aliases) = (HashMap::new(), Vec::new(), Vec::new());
    let mut named_types: Vec<_> =
        text.lines().filter_map(|line| line.trim().split_once(" = type ")).collect();
    // A type may be used before it is defined, so each round settles one more level.
    for _ in 0..MAX_DEPTH {
        named_types.retain(|&(name, body)| {
            let ty = Parser { rest: body, types: &types, program, depth: 0 }.ty();
            ty.map(|ty| types.insert(name, ty)).is_none()
        });
    }
    for line in text.lines().map(str::trim) {
        let mut parser = Parser { rest: line, types: &types, program, depth: 0 };
        if line.starts_with("define ") {
            let signature = parser.signature();
            program.signatures.extend(signature);
        } else if let Some(name) = line.starts_with("declare ").then(|| parser.next_symbol()).flatten() {
            if program.address_of(name).is_none() {
                program.define(name, 0, 4, true);
            }
        } else if let Some((name, kind, ty)) = parser.global() {
            let value = parser.rest;
            let stated =
                value.rsplit_once(", align ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
            if kind == "alias" {
                aliases.push((name, value));
            } else if !line.contains(" external ") {
                let address = program.define(name, ty.size, stated.unwrap_or(ty.align), kind == "constant");
                globals.extend(address.map(|address| (address, ty, value)));
            }
        }
    }
    for (name, value) in aliases {
        let address = Parser { rest: value, types: &types, program, depth: 0 }.alias();
        program.addresses.extend(address.map(|address| (name.to_owned(), address)));
    }
    for (address, ty, value) in globals {
        let mut image = Image::default();
        match (Parser { rest: value, types: &types, program, depth: 0 }).constant(&ty, address, &mut image) {
            Some(()) => {
                program.contents.extend(image.bytes.into_iter().filter(|&(_, byte)| byte != 0));
                program.pointers.extend(image.pointers);
            }
            None => {
                let index = program.objects.partition_point(|object| object.start < address);
                program.objects[index].has_escaped = false;
            }
        }
    }
}

/// What a constant puts in memory, by address.
#[derive(Default)]
struct Image {
    bytes: Vec<(u64, u8)>,
    pointers: Vec<(u64, String, i64)>,
}

struct Parser<'t, 'p> {
    rest: &'t str,
    types: &'p HashMap<&'t str, Type>,
    program: &'p Program<'p>,
    depth: u32,
}

impl<'t> Parser<'t, '_> {
    /// The next word or punctuation mark. Quoted text stays within its word.
    fn token(&mut self) -> Option<&'t str> {
        let text = self.rest.trim_start();
        let mut is_quoted = false;
        let end = text.find(|c: char| {
            is_quoted ^= c == '"';
            !is_quoted && (c.is_whitespace() || "[]{}<>(),=".contains(c))
        });
        let (token, rest) = text.split_at_checked(end.unwrap_or(text.len()).max(1))?;
        self.rest = rest;
        Some(token)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let before = self.rest;
        let is_next = self.token() == Some(wanted);
        self.rest = if is_next { self.rest } else { before };
        is_next
    }

    fn expect(&mut self, wanted: &str) -> Option<()> {
        self.eat(wanted).then_some(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = if self.depth > MAX_DEPTH { None } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    /// Parses items separated by commas, up to and including `close`.
    fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat(close) {
            self.nested(&mut item)?;
            self.eat(",");
        }
        Some(())
    }

    fn ty(&mut self) -> Option<Type> {
        let float = |bits| Type::single(AbiParam::float(Llt::scalar(bits)));
        match self.token()? {
            "half" | "bfloat" => float(16),
            "float" => float(32),
            "double" => float(64),
            "fp128" => float(128),
            "ptr" => Type::single(self.program.model.pointer().into()),
            "{" => self.fields(false),
            "<" if self.eat("{") => self.fields(true).filter(|_| self.eat(">")),
            open @ ("[" | "<") => {
                let count: u64 = self.token()?.parse().ok()?;
                self.expect("x")?;
                let element = Rc::new(self.nested(Self::ty)?);
                let size = element.size.checked_mul(count)?;
                self.token()?;
                if open == "[" {
                    return Type::new(Shape::Array(element.clone()), size, element.align);
                }
                let size = size
                    .checked_next_power_of_two()
                    .filter(|_| element.as_param().is_some_and(|p| p.ty.bits() >= 8))?;
                Type::new(Shape::Vector(element, count.try_into().ok()?), size, size)
            }
            name if name.starts_with('%') => self.types.get(name).cloned(),
            name => Type::single(Llt::scalar(name.strip_prefix('i')?.parse().ok()?).into()),
        }
    }

    fn fields(&mut self, is_packed: bool) -> Option<Type> {
        let (mut fields, mut size, mut align) = (Vec::new(), 0u64, 1);
        self.list("}", |parser| {
            let field = parser.ty()?;
            let field_align = if is_packed { 1 } else { field.align };
            let offset = size.checked_next_multiple_of(field_align)?;
            (size, align) = (offset.checked_add(field.size)?, align.max(field_align));
            fields.push((offset, field));
            Some(())
        })?;
        Type::new(Shape::Struct(fields.into()), size.checked_next_multiple_of(align)?, align)
    }

    /// Reads a global up to its value, and gives its name, its kind and its type.
    fn global(&mut self) -> Option<(&'t str, &'t str, Type)> {
        let name = symbol(self.token()?)?;
        let kind = std::iter::from_fn(|| self.token())
            .find(|word| matches!(*word, "global" | "constant" | "alias"))?;
        Some((name, kind, self.ty()?))
    }

    fn alias(&mut self) -> Option<u64> {
        self.expect(",")?;
        self.eat("ptr");
        self.address()
    }

    fn next_symbol(&mut self) -> Option<&'t str> {
        std::iter::from_fn(|| self.token()).find_map(symbol)
    }

    fn signature(&mut self) -> Option<(String, Signature)> {
        let (head, _) = self.rest.split_once('@')?;
        let start = head
            .trim_end()
            .strip_suffix('>')
            .map_or_else(|| head.trim_end().rfind(' '), |rest| rest.rfind('<'))?;
        let result = Parser { rest: &head[start..], ..*self }.ty().and_then(|ty| ty.as_param());
        let name = self.next_symbol()?;
        self.expect("(")?;
        let mut params = Vec::new();
        self.list(")", |parser| {
            let mut param = parser.ty()?.as_param().filter(|param| param.ty.is_valid())?;
            while !parser.rest.trim_start().starts_with([',', ')']) {
                match parser.token()? {
                    "signext" => param.class = AbiClass::SignExtended,
                    "zeroext" => param.class = AbiClass::ZeroExtended,
                    "byval" | "sret" => return None,
                    "(" => parser.skip_group()?,
                    _ => {}
                }
            }
            params.push(param);
            Some(())
        })?;
        Some((name.into(), Signature::new(params, result.filter(|result| result.ty.is_valid()))))
    }

    fn skip_group(&mut self) -> Option<()> {
        self.list(")", |parser| if parser.token()? == "(" { parser.skip_group() } else { Some(()) })
    }

    /// Appends each byte of a constant of type `ty`, which lies at `address`.
    fn constant(&mut self, ty: &Type, address: u64, image: &mut Image) -> Option<()> {
        if ["zeroinitializer", "undef", "poison", "null", "false"].iter().any(|word| self.eat(word)) {
            return Some(());
        }
        if let Shape::Single(param) = ty.shape {
            let text = self.rest;
            let value = self.single(param)?.zext_or_trunc(param.ty.bytes() * 8);
            let mut spelling = Parser { rest: &text[..text.len() - self.rest.len()], ..*self };
            if let Some(name) = spelling.next_symbol() {
                let addend = value.to_u64()?.wrapping_sub(self.symbol_address(name));
                image.pointers.push((address, name.into(), addend as i64));
            }
            let value =
                if self.program.model.byte_order == ByteOrder::Big { value.reverse(8) } else { value };
            image
                .bytes
                .extend((0..param.ty.bytes()).map(|index| (address + u64::from(index), value.byte(index))));
            return Some(());
        }
        let (close, is_packed) = match self.token()? {
            "[" => ("]", false),
            "{" => ("}", false),
            "<" if self.eat("{") => ("}", true),
            "<" => (">", false),
            text => {
                image.bytes.extend(
                    (address..address + ty.size).zip(unescape(text.strip_prefix("c\"")?.strip_suffix('"')?)?),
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
            parser.constant(part, address + offset, image)
        })?;
        if is_packed { self.expect(">") } else { Some(()) }
    }

    fn single(&mut self, param: AbiParam) -> Option<Int> {
        let bits = param.ty.bits();
        if param.ty.is_pointer() {
            return Some(Int::from_u128(bits, self.address()?.into()));
        }
        let text = self.token()?;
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

    fn symbol_address(&self, name: &str) -> u64 {
        self.program.address_of(name).unwrap_or_else(|| super::arbitrary_address(self.program.map(), name))
    }

    fn address(&mut self) -> Option<u64> {
        if self.eat("null") {
            return Some(0);
        }
        let word = self.token()?;
        if let Some(name) = symbol(word) {
            return Some(self.symbol_address(name));
        }
        while self.token()? != "(" {}
        let ty = self.ty()?;
        if word == "inttoptr" {
            let address = self.single(ty.as_param()?)?.to_u64();
            return self.skip_group().and(address);
        }
        (word == "getelementptr" && self.eat(",") && self.eat("ptr")).then_some(())?;
        let mut address = self.nested(Self::address)?;
        let mut ty = Type::new(Shape::Array(Rc::new(ty)), 0, 1)?;
        self.eat(",");
        self.list(")", |parser| {
            parser.ty()?;
            let (offset, part) = ty.part(parser.token()?.parse().ok()?)?;
            (address, ty) = (address.wrapping_add(offset), part.clone());
            Some(())
        })?;
        Some(address)
    }
}

fn symbol(word: &str) -> Option<&str> {
    Some(word.strip_prefix('@')?.trim_matches('"'))
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some(&byte) = rest.split_off_first() {
        bytes.push(match byte {
            b'\\' if rest.first() == Some(&b'\\') => *rest.split_off_first()?,
            b'\\' => u8::from_str_radix(str::from_utf8(rest.split_off(..2)?).ok()?, 16).ok()?,
            _ => byte,
        });
    }
    Some(bytes)
}
