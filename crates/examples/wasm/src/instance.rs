//! A module's entities: imported, allocated and initialized.

use crate::entities::{Array, Extern, Func, Global, REFERENCE_BYTES, Segment};
use crate::sections::Sections;
use crate::{Error, Store, Value};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use wasmparser::{
    ConstExpr, DataKind, Element, ElementItems, ElementKind, ExternalKind, FuncType, Import, Operator,
    TypeRef,
};

/// An instantiated module.
#[derive(Clone)]
pub struct Instance(pub(crate) Rc<Parts>);

#[derive(Default)]
pub(crate) struct Parts {
    /// Each with its number in the store.
    pub(crate) types: Vec<(FuncType, u32)>,
    pub(crate) funcs: Vec<Rc<Func>>,
    /// The indices of the functions that were to be imported, and are unknown.
    pub(crate) stubs: Vec<u32>,
    pub(crate) globals: Vec<Rc<Global>>,
    pub(crate) memory: Option<Rc<Array>>,
    pub(crate) tables: Vec<Rc<Array>>,
    pub(crate) elements: Vec<Segment>,
    pub(crate) data: Vec<Segment>,
    exports: HashMap<String, Extern>,
}

impl Instance {
    /// The type of an exported function.
    pub fn function_type(&self, name: &str) -> Result<&FuncType, Error> {
        Ok(&self.func(name)?.ty)
    }

    /// The value of an exported global.
    pub fn global(&self, name: &str) -> Option<Value> {
        if let Extern::Global(global) = self.0.exports.get(name)? { Some(global.get()) } else { None }
    }

    /// A copy of its memory.
    pub fn memory(&self) -> Vec<u8> {
        self.0.memory.as_ref().map(|memory| memory.to_bytes()).unwrap_or_default()
    }

    pub(crate) fn func(&self, name: &str) -> Result<&Func, Error> {
        match self.0.exports.get(name) {
            Some(Extern::Func(func)) => Ok(func),
            _ => Err(Error::Usage(format!("the module exports no function `{name}`"))),
        }
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.exports.keys()).finish()
    }
}

impl Parts {
    pub(crate) fn allocate(store: &mut Store, sections: &Sections<'_>) -> Result<Self, Error> {
        let types = sections.types.iter().map(|ty| (ty.clone(), store.type_number(ty))).collect();
        let mut parts = Self { types, ..Self::default() };
        sections.imports.iter().try_for_each(|import| parts.import(store, import))?;
        for (function, _) in &sections.bodies {
            parts.add_function(
                function.ty,
                sections.function_names.get(&function.index).unwrap_or(&"function"),
            );
        }
        for table in &sections.tables {
            parts.tables.push(Array::table(table.ty)?.into());
        }
        if let Some(&ty) = sections.memories.first() {
            parts.memory = Some(Array::memory(ty, store.options.bounds)?.into());
        }
        for global in &sections.globals {
            parts
                .globals
                .push(Global { bits: parts.evaluate(&global.init_expr)?.into(), ty: global.ty }.into());
        }
        for element in &sections.elements {
            let bytes = if matches!(element.kind, ElementKind::Passive) {
                parts.references(element)?
            } else {
                vec![]
            };
            parts.elements.push(Segment { length: (bytes.len() as u64 / REFERENCE_BYTES).into(), bytes });
        }
        for data in &sections.data {
            let bytes = if matches!(data.kind, DataKind::Passive) { data.data.to_vec() } else { vec![] };
            parts.data.push(Segment { length: (bytes.len() as u64).into(), bytes });
        }
        for export in &sections.exports {
            let index = export.index as usize;
            let exported = match export.kind {
                ExternalKind::Global => Extern::Global(parts.globals[index].clone()),
                ExternalKind::Table => Extern::Table(parts.tables[index].clone()),
                ExternalKind::Memory => Extern::Memory(parts.memory.clone().expect("the module is valid")),
                _ => Extern::Func(parts.funcs[index].clone()),
            };
            parts.exports.insert(export.name.into(), exported);
        }
        Ok(parts)
    }

    fn import(&mut self, store: &Store, &Import { module, name, ty }: &Import<'_>) -> Result<(), Error> {
        let found = store.registered.get(module).and_then(|instance| instance.0.exports.get(name));
        match (ty, found.cloned()) {
            (TypeRef::Func(ty), Some(Extern::Func(func)))
                if func.type_number == self.types[ty as usize].1 =>
            {
                self.funcs.push(func);
            }
            (TypeRef::Global(ty), Some(Extern::Global(global))) if global.ty == ty => {
                self.globals.push(global)
            }
            (TypeRef::Memory(ty), Some(Extern::Memory(memory)))
                if memory.is_within(ty.initial, ty.maximum) =>
            {
                self.memory = Some(memory);
            }
            (TypeRef::Table(ty), Some(Extern::Table(table)))
                if table.element == Some(ty.element_type) && table.is_within(ty.initial, ty.maximum) =>
            {
                self.tables.push(table);
            }
            (TypeRef::Func(ty), None) if store.options.stubs_unknown_imports => {
                self.stubs.push(self.funcs.len() as u32);
                self.add_function(ty, &format!("{module}.{name}"));
            }
            (_, None) => return Err(Error::Import(format!("unknown import `{module}.{name}`"))),
            (_, Some(_)) => {
                return Err(Error::Import(format!("incompatible import type for `{module}.{name}`")));
            }
        }
        Ok(())
    }

    fn add_function(&mut self, ty: u32, name: &str) {
        let ((ty, type_number), name) =
            (self.types[ty as usize].clone(), format!("{name}[{}]", self.funcs.len()));
        let (address, code, callable) = Default::default();
        self.funcs.push(Func { address, type_number, ty, name, code, callable }.into());
    }

    /// In WebAssembly 2.0 a constant expression is one instruction.
    fn evaluate(&self, expression: &ConstExpr<'_>) -> Result<u128, Error> {
        Ok(match expression.get_operators_reader().read()? {
            Operator::I32Const { value } => (value as u32).into(),
            Operator::I64Const { value } => (value as u64).into(),
            Operator::F32Const { value } => value.bits().into(),
            Operator::F64Const { value } => value.bits().into(),
            Operator::V128Const { value } => value.i128() as u128,
            Operator::GlobalGet { global_index } => self.globals[global_index as usize].get().bits,
            Operator::RefFunc { function_index } => self.reference(function_index) as u128,
            Operator::RefNull { .. } => 0,
            other => unreachable!("{other:?} is not constant"),
        })
    }

    pub(crate) fn reference(&self, function: u32) -> usize {
        Rc::as_ptr(&self.funcs[function as usize]).expose_provenance()
    }

    fn references(&self, element: &Element<'_>) -> Result<Vec<u8>, Error> {
        let references: Result<Vec<usize>, Error> = match element.items.clone() {
            ElementItems::Functions(indices) => {
                indices.into_iter().map(|index| Ok(self.reference(index?))).collect()
            }
            ElementItems::Expressions(_, items) => {
                items.into_iter().map(|item| Ok(self.evaluate(&item?)? as usize)).collect()
            }
        };
        Ok(references?.into_iter().flat_map(usize::to_ne_bytes).collect())
    }

    /// Copies the active segments in. Those before one that does not fit stay.
    pub(crate) fn initialize(&self, sections: &Sections<'_>) -> Result<(), Error> {
        for element in &sections.elements {
            if let ElementKind::Active { table_index, offset_expr } = &element.kind {
                let table = &self.tables[table_index.unwrap_or(0) as usize];
                table.initialize(self.evaluate(offset_expr)? as u64, &self.references(element)?)?;
            }
        }
        for data in &sections.data {
            if let (DataKind::Active { offset_expr, .. }, Some(memory)) = (&data.kind, &self.memory) {
                memory.initialize(self.evaluate(offset_expr)? as u64, data.data)?;
            }
        }
        Ok(())
    }
}
