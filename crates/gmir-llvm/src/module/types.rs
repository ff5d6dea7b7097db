//! The types of LLVM IR, with their sizes and alignments.

use crate::lexer::Tokens;
use alloc::rc::Rc;
use alloc::vec::Vec;
use gmir_ir::{AbiParam, DataModel, Llt};
use hashbrown::HashMap;

/// Types and constants nest no deeper than this, which bounds the recursion.
pub(super) const MAX_DEPTH: u32 = 32;

#[derive(Clone)]
pub(super) struct Type {
    pub(super) shape: Shape,
    pub(super) size: u64,
    pub(super) align: u64,
    depth: u32,
}

#[derive(Clone)]
pub(super) enum Shape {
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

    pub(super) fn new(shape: Shape, size: u64, align: u64) -> Option<Self> {
        let depth = match &shape {
            Shape::Single(_) => 0,
            Shape::Array(element) | Shape::Vector(element, _) => element.depth + 1,
            Shape::Struct(fields) => fields.iter().map(|(_, field)| field.depth + 1).max().unwrap_or(0),
        };
        (depth <= MAX_DEPTH).then_some(Self { shape, size, align, depth })
    }

    /// The offset and type of element or field `index`.
    pub(super) fn part(&self, index: i64) -> Option<(u64, &Type)> {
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

    pub(super) fn as_param(&self) -> Option<AbiParam> {
        match &self.shape {
            Shape::Single(param) => Some(*param),
            Shape::Vector(element, lanes) => Some(Llt::vector(*lanes, element.as_param()?.ty).into()),
            _ => None,
        }
    }
}

/// Reads one line of a module.
pub(super) struct Parser<'t, 'p> {
    pub(super) tokens: Tokens<'t>,
    pub(super) types: &'p HashMap<&'t str, Type>,
    pub(super) model: DataModel,
    pub(super) depth: u32,
}

impl<'t, 'p> Parser<'t, 'p> {
    pub(super) fn new(line: &'t str, types: &'p HashMap<&'t str, Type>, model: DataModel) -> Self {
        Self { tokens: Tokens::new(line), types, model, depth: 0 }
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = if self.depth > MAX_DEPTH { None } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    /// Parses items separated by commas, up to and including `close`.
    pub(super) fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.tokens.eat(close) {
            self.nested(&mut item)?;
            self.tokens.eat(",");
        }
        Some(())
    }

    pub(super) fn ty(&mut self) -> Option<Type> {
        let float = |bits| Type::single(AbiParam::float(Llt::scalar(bits)));
        match self.tokens.next()? {
            "half" | "bfloat" => float(16),
            "float" => float(32),
            "double" => float(64),
            "fp128" => float(128),
            "ptr" => Type::single(self.model.pointer().into()),
            "{" => self.fields(false),
            "<" if self.tokens.eat("{") => self.fields(true).filter(|_| self.tokens.eat(">")),
            open @ ("[" | "<") => {
                let count: u64 = self.tokens.next()?.parse().ok()?;
                self.tokens.expect("x")?;
                let element = Rc::new(self.nested(Self::ty)?);
                let size = element.size.checked_mul(count)?;
                self.tokens.next()?;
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
}
