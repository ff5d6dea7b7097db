//! The variants of a pipeline's target that functions have asked for.

use alloc::boxed::Box;
use alloc::vec::Vec;
use gmir_ir::Settings;
use gmir_targets::Target;

/// A module seldom has more than a few, and each holds a table.
const MAX_KEPT: usize = 32;

/// The most recently used first. `None` stands for the target itself.
#[derive(Default)]
pub(super) struct Variants(Vec<(Settings, Option<Box<dyn Target>>)>);

impl Variants {
    /// `target`, as a function with these settings has it.
    #[inline]
    pub(super) fn of<'a>(&'a mut self, target: &'a dyn Target, settings: &Settings) -> &'a dyn Target {
        if self.0.first().is_none_or(|(latest, _)| latest != settings) {
            self.bring_to_front(target, settings);
        }
        self.0[0].1.as_deref().unwrap_or(target)
    }

    fn bring_to_front(&mut self, target: &dyn Target, settings: &Settings) {
        let position = self.0.iter().position(|(known, _)| known == settings).unwrap_or_else(|| {
            self.0.truncate(MAX_KEPT - 1);
            self.0.push((settings.clone(), target.variant(settings)));
            self.0.len() - 1
        });
        self.0[..=position].rotate_right(1);
    }
}
