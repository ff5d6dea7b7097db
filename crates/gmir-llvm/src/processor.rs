//! The features that a function's `target-cpu` and `target-features` give it.

mod tables;

use crate::Architecture;
use alloc::vec::Vec;
use gmir_ir::Subtarget;

/// The features of a processor, by LLVM's names.
///
/// It knows what implies the features that gmir's targets ask for. A processor that it has not heard of has the
/// architecture's least.
#[derive(Clone, Debug)]
pub struct Processor<'a> {
    /// Each feature with those that it implies directly.
    implications: &'static [(&'static str, &'static str)],
    features: Vec<&'a str>,
}

impl<'a> Processor<'a> {
    /// The processor that `subtarget` describes, unless it names neither one nor any features.
    pub fn of(architecture: Architecture, subtarget: &'a Subtarget) -> Option<Self> {
        subtarget.cpu.as_ref().or(subtarget.features.as_ref())?;
        let tables::Family { least, implications, processors } = tables::family(architecture);
        let cpu = subtarget.cpu.as_deref();
        let own = processors.iter().find(|(_, names)| names.split_whitespace().any(|name| Some(name) == cpu));

        let mut processor = Self { implications, features: Vec::new() };
        for feature in least.split_whitespace().chain(own.map_or("", |own| own.0).split_whitespace()) {
            processor.add(feature);
        }
        for change in subtarget.features.iter().flat_map(|list| list.split(',')).map(str::trim) {
            match change.strip_prefix('-') {
                Some(feature) => processor.remove(feature),
                None => processor.add(change.trim_start_matches('+')),
            }
        }
        Some(processor)
    }

    /// Whether it has `feature`.
    pub fn has(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }

    fn add(&mut self, feature: &'a str) {
        self.features.push(feature);
        for (_, implied) in self.implications.iter().filter(|row| row.0 == feature) {
            implied.split(' ').for_each(|implied| self.add(implied));
        }
    }

    /// What implies a feature goes with it.
    fn remove(&mut self, feature: &str) {
        self.features.retain(|&own| own != feature);
        for (implying, _) in self.implications.iter().filter(|row| row.1.split(' ').any(|it| it == feature)) {
            self.remove(implying);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Architecture::*, *};

    fn has(architecture: Architecture, cpu: &str, features: &str, feature: &str) -> bool {
        let mut subtarget = Subtarget::default();
        (subtarget.cpu, subtarget.features) = (Some(cpu.into()), Some(features.into()));
        Processor::of(architecture, &subtarget).unwrap().has(feature)
    }

    #[test]
    fn features_come_from_the_processor_and_from_those_that_imply_them() {
        assert!(!has(AArch64, "generic", "+v8a", "lse"));
        assert!(has(AArch64, "generic", "+v9.2a", "lse"));
        assert!(has(AArch64, "neoverse-n1", "", "lse"));
        assert!(!has(AArch64, "neoverse-n1", "+v8.2a,-lse", "lse"));
        assert!(has(X86_64, "x86-64", "+avx2", "sse4.1"));
        assert!(!has(X86_64, "haswell", "-avx", "fma"));
        assert!(!has(X86_64, "haswell", "-sse", "sse2"));
        assert!(!has(RiscV64, "sifive-u74", "-f", "d"));
        assert!(!has(RiscV64, "a-processor-yet-to-come", "", "m"));
    }
}
