//! A module's sections, read and validated. The bodies are validated as they are compiled.

use crate::Error;
use std::collections::HashMap;
use wasmparser::{
    Data, Element, Export, FuncToValidate, FuncType, FunctionBody, Global, Import, KnownCustom, MemoryType,
    Name, Parser, Payload, Table, ValidPayload, Validator, ValidatorResources, WasmFeatures,
};

pub(crate) type Body<'a> = (FuncToValidate<ValidatorResources>, FunctionBody<'a>);

#[derive(Default)]
pub(crate) struct Sections<'a> {
    pub(crate) types: Vec<FuncType>,
    pub(crate) imports: Vec<Import<'a>>,
    pub(crate) tables: Vec<Table<'a>>,
    pub(crate) memories: Vec<MemoryType>,
    pub(crate) globals: Vec<Global<'a>>,
    pub(crate) exports: Vec<Export<'a>>,
    pub(crate) start: Option<u32>,
    pub(crate) elements: Vec<Element<'a>>,
    pub(crate) data: Vec<Data<'a>>,
    pub(crate) bodies: Vec<Body<'a>>,
    pub(crate) function_names: HashMap<u32, &'a str>,
}

pub(crate) fn validator() -> Validator {
    Validator::new_with_features(WasmFeatures::WASM2)
}

fn all<T>(items: impl IntoIterator<Item = wasmparser::Result<T>>) -> wasmparser::Result<Vec<T>> {
    items.into_iter().collect()
}

impl<'a> Sections<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let (mut sections, mut validator, mut parser) = (Self::default(), validator(), Parser::new(0));
        parser.set_features(*validator.features());
        for payload in parser.parse_all(bytes) {
            let payload = payload?;
            if let ValidPayload::Func(function, body) = validator.payload(&payload)? {
                sections.bodies.push((function, body));
            }
            match payload {
                Payload::TypeSection(types) => sections.types = all(types.into_iter_err_on_gc_types())?,
                Payload::ImportSection(imports) => sections.imports = all(imports.into_imports())?,
                Payload::TableSection(tables) => sections.tables = all(tables)?,
                Payload::MemorySection(memories) => sections.memories = all(memories)?,
                Payload::GlobalSection(globals) => sections.globals = all(globals)?,
                Payload::ExportSection(exports) => sections.exports = all(exports)?,
                Payload::StartSection { func, .. } => sections.start = Some(func),
                Payload::ElementSection(elements) => sections.elements = all(elements)?,
                Payload::DataSection(data) => sections.data = all(data)?,
                Payload::CustomSection(custom) => sections.read_names(custom.as_known()),
                _ => {}
            }
        }
        Ok(sections)
    }

    /// A fault in a custom section does not make a module invalid.
    fn read_names(&mut self, custom: KnownCustom<'a>) {
        let KnownCustom::Name(subsections) = custom else { return };
        for subsection in subsections.map_while(Result::ok) {
            if let Name::Function(names) = subsection {
                let names = names.into_iter().map_while(Result::ok);
                self.function_names.extend(names.map(|naming| (naming.index, naming.name)));
            }
        }
    }
}
