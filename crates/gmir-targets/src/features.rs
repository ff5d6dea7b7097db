//! Lists of features, in the form that LLVM's `-mattr` takes.

use crate::TargetError;
use alloc::vec::Vec;
use bitflags::Flags;

/// A target's default features, changed by a list such as `+m,-zbb`.
///
/// A feature is named by its flag, in either case and with a dot for an underscore. Without a sign it is turned on.
pub fn apply_features<F: Flags + Default>(changes: &str) -> Result<F, TargetError> {
    let mut features = F::default();
    for change in changes.split(',').map(str::trim).filter(|change| !change.is_empty()) {
        let name = change.strip_prefix(['+', '-']).unwrap_or(change);
        let feature = F::from_name(&name.to_ascii_uppercase().replace('.', "_")).ok_or_else(|| {
            TargetError::UnknownFeature {
                feature: name.into(),
                known: F::FLAGS
                    .iter()
                    .map(|flag| flag.name().to_ascii_lowercase().replace('_', "."))
                    .collect::<Vec<_>>()
                    .join(", "),
            }
        })?;
        features.set(feature, !change.starts_with('-'));
    }
    Ok(features)
}
