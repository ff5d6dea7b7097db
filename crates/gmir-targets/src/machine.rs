//! What the built-in targets share: being chosen by the embedder, and then changed by each function's settings.

use crate::TargetError;
use crate::features::{change_features, features_of};
use alloc::string::String;
use bitflags::Flags;
use gmir_ir::Settings;
use gmir_legalize::LegalityTable;
use gmir_llvm::{Architecture, Processor, System, Triple};

/// All that a target's rules depend on.
pub(crate) trait Isa: Copy + PartialEq {
    type Features: Flags + Copy;

    fn architecture(self) -> Architecture;

    fn features(self) -> Self::Features;

    /// The same architecture as `description` has it. Gives `None` for a variant of its ABI that gmir does not know.
    fn described(self, description: &Description<'_, Self::Features>) -> Option<Self>;

    fn table(self) -> LegalityTable;
}

/// What the embedder and a function say of a machine between them.
pub(crate) struct Description<'a, F> {
    pub(crate) features: F,
    pub(crate) system: System,
    pub(crate) abi: Option<&'a str>,
    pub(crate) avoids_float_registers: bool,
    processor: Option<Processor<'a>>,
}

impl<F> Description<'_, F> {
    /// Whether the function asks for a feature that the target's flags have no name for.
    pub(crate) fn has(&self, feature: &str) -> bool {
        self.processor.as_ref().is_some_and(|processor| processor.has(feature))
    }

    /// Whether the function turns off a feature that the architecture otherwise has.
    pub(crate) fn lacks(&self, feature: &str) -> bool {
        self.processor.as_ref().is_some_and(|processor| !processor.has(feature))
    }
}

/// What the embedder has asked for by name. It outranks a function's settings, as llc's options do.
#[derive(Clone, Debug, Default)]
struct Request {
    triple: Option<String>,
    feature_changes: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine<I> {
    pub(crate) isa: I,
    pub(crate) table: LegalityTable,
    /// The triple or ABI that keeps it from legalizing.
    pub(crate) unknown_abi: Option<String>,
    request: Request,
}

impl<I: Isa> Machine<I> {
    pub(crate) fn new(isa: I) -> Self {
        Self { isa, table: isa.table(), unknown_abi: None, request: Request::default() }
    }

    /// `default`, on the system of `triple` and with changes to its features.
    pub(crate) fn requested(default: I, triple: &str, feature_changes: &str) -> Result<Self, TargetError> {
        change_features(default.features(), feature_changes)?;
        let names_system = Triple::parse(triple).is_some_and(|triple| triple.system.is_some());
        let request =
            Request { triple: names_system.then(|| triple.into()), feature_changes: feature_changes.into() };
        let (isa, unknown_abi) = request.resolve(default, &Settings::default());
        Ok(Self { isa, table: isa.table(), unknown_abi, request })
    }

    /// The machine that a function with these settings is for, unless it is this one.
    pub(crate) fn variant(&self, settings: &Settings) -> Option<Self> {
        let (isa, unknown_abi) = self.request.resolve(self.isa, settings);
        if isa == self.isa && unknown_abi == self.unknown_abi {
            return None;
        }
        let mut table = isa.table();
        self.table.renamed_libcalls().for_each(|(default, name)| table.rename_libcall(default, name));
        Some(Self { isa, table, unknown_abi, request: self.request.clone() })
    }
}

impl Request {
    /// The machine for `settings`, and the name of its ABI if gmir does not know that.
    fn resolve<I: Isa>(&self, base: I, settings: &Settings) -> (I, Option<String>) {
        // What was written for another architecture says nothing of this one.
        let is_ours =
            |triple: &str| Triple::parse(triple).is_some_and(|it| it.architecture == base.architecture());
        let subtarget = settings.subtarget.as_deref().filter(|own| own.triple.as_deref().is_none_or(is_ours));
        let triple = self.triple.as_deref().or(subtarget.and_then(|own| own.triple.as_deref()));
        let processor = subtarget.and_then(|own| Processor::of(base.architecture(), own));
        let features = processor.as_ref().map_or(base.features(), features_of);
        let description = Description {
            features: change_features(features, &self.feature_changes).unwrap_or(features),
            system: triple.and_then(|triple| Triple::parse(triple)?.system).unwrap_or(System::Linux),
            abi: subtarget.and_then(|own| own.abi.as_deref()),
            avoids_float_registers: settings.avoids_float_registers,
            processor,
        };
        match base.described(&description) {
            Some(isa) => (isa, triple.filter(|_| description.system == System::Unknown).map(Into::into)),
            None => (base, description.abi.map(Into::into)),
        }
    }
}
