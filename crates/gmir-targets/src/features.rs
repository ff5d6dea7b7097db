//! Lists of features, in the form that LLVM's `-mattr` takes.

use crate::TargetError;
use alloc::string::String;
use alloc::vec::Vec;
use bitflags::{Flag, Flags};
use gmir_llvm::Processor;

/// A target's default features, changed by a list such as `+m,-zbb`.
///
/// A feature is named by its flag, in either case and with a dot for an underscore. Without a sign it is turned on.
pub fn apply_features<F: Flags + Default>(changes: &str) -> Result<F, TargetError> {
    change_features(F::default(), changes)
}

pub(crate) fn change_features<F: Flags>(mut features: F, changes: &str) -> Result<F, TargetError> {
    for change in changes.split(',').map(str::trim).filter(|change| !change.is_empty()) {
        let name = change.strip_prefix(['+', '-']).unwrap_or(change);
        let feature = F::from_name(&name.to_ascii_uppercase().replace('.', "_")).ok_or_else(|| {
            TargetError::UnknownFeature {
                feature: name.into(),
                known: F::FLAGS.iter().map(name_of).collect::<Vec<_>>().join(", "),
            }
        })?;
        features.set(feature, !change.starts_with('-'));
    }
    Ok(features)
}

/// Those of a target's features that `processor` has.
pub(crate) fn features_of<F: Flags>(processor: &Processor<'_>) -> F {
    let present = F::FLAGS.iter().filter(|flag| processor.has(&name_of(flag)));
    present.fold(F::empty(), |all, flag| all.union(F::from_bits_retain(flag.value().bits())))
}

fn name_of<F>(flag: &Flag<F>) -> String {
    flag.name().to_ascii_lowercase().replace('_', ".")
}
