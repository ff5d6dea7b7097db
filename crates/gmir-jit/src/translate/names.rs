//! What the names in a function stand for.

use super::{Scratch, Translator};
use crate::Error;
use crate::link::Target;
use crate::module::Definition;
use cranelift_codegen::FinalizedRelocTarget;
use cranelift_codegen::ir::{
    self, ExternalName, GlobalValueData, InstBuilder, UserExternalName, Value, types::I64,
};
use gmir_ir::{Signature, Symbol, SymbolKind};

/// Cranelift is given a function of the module by its number, and one of the host by its place in a list.
const OWN: u32 = 0;
const HOST: u32 = 1;

impl Scratch {
    /// What the `function` that was last translated has meant by `target`.
    pub(crate) fn target_of(&self, function: &ir::Function, target: &FinalizedRelocTarget) -> Option<Target> {
        let &FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = target else { return None };
        let UserExternalName { namespace, index } = function.params.user_named_funcs()[name];
        Some(if namespace == OWN {
            Target::Function(index)
        } else {
            Target::Host(self.hosts[index as usize])
        })
    }
}

impl<'a> Translator<'a> {
    /// What `symbol` names, less its offset, and the signature that it is called with if that is known.
    pub(super) fn resolve(&self, symbol: Symbol) -> Result<(Target, Option<&'a Signature>), Error> {
        let (name, kind) = (&self.function[self.function[symbol].name], self.function[symbol].kind);
        // A libcall means the library's routine, even if the module has given the name to something else.
        Ok(match self.names.find(name).filter(|_| kind != SymbolKind::External) {
            Some(Definition::Function(number)) => {
                (Target::Function(number), Some(self.names.functions[number as usize].passed_signature()))
            }
            Some(Definition::Data(address)) => (Target::Host(address), None),
            None => self
                .symbols
                .resolve(self.function.name(), name, kind)
                .map(|(address, signature)| (Target::Host(address), signature))?,
        })
    }

    pub(super) fn name_of(&mut self, target: Target) -> ExternalName {
        let name = match target {
            Target::Function(number) => UserExternalName::new(OWN, number),
            Target::Host(address) => {
                self.hosts.push(address);
                UserExternalName::new(HOST, self.hosts.len() as u32 - 1)
            }
        };
        ExternalName::User(self.cursor.func.declare_imported_user_function(name))
    }

    /// The address of `symbol`, unless that is known already and is left for each use to make.
    pub(super) fn symbol_address(&mut self, symbol: Symbol) -> Result<Option<Value>, Error> {
        let (target, offset) = (self.resolve(symbol)?.0, self.function[symbol].offset);
        if let Target::Host(address) = target {
            self.addresses[symbol] = Some((address as u64).wrapping_add_signed(offset));
            return Ok(None);
        }
        let symbol = GlobalValueData::Symbol {
            name: self.name_of(target),
            offset: 0.into(),
            colocated: false,
            tls: false,
        };
        let symbol = self.cursor.func.create_global_value(symbol);
        let start = self.ins().symbol_value(I64, symbol);
        Ok(Some(if offset == 0 { start } else { self.ins().iadd_imm_s(start, offset) }))
    }
}
