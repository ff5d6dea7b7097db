//! The choice between reports for people and for programs.

use serde_json::Value;

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct Format {
    /// Report in JSON, one object a line
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    /// Whichever form of a report was asked for.
    pub(crate) fn pick(self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> String {
        if self.json { json().to_string() } else { text() }
    }
}
