//! The `[undo]` table.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::oversight::span;
use super::units;
use crate::store::snapshots::Limits;

/// Saving what a call would destroy. All projects share the store, so a project's config can't set this.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct UndoTable {
    /// Whether anything is saved. Default: true.
    pub(crate) enabled: Option<bool>,
    /// How long snapshots are kept. Default: "14d".
    #[serde(deserialize_with = "span")]
    #[schemars(with = "Option<String>")]
    keep: Option<Duration>,
    /// The size on disk past which older snapshots are removed. Default: "10GiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    total_size: Option<u64>,
    /// The most that is saved of the files that one call names. Past it, the call is asked about. Default: "2GiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    call_size: Option<u64>,
    /// The most uncommitted work that is saved before a program that can't be read. Default: "500MiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    precaution_size: Option<u64>,
    /// How long saving may hold up one call. Default: "20s".
    #[serde(deserialize_with = "units::duration")]
    #[schemars(with = "Option<String>")]
    timeout: Option<Duration>,
}

impl UndoTable {
    pub(crate) fn limits(&self) -> Limits {
        let default = Limits::default();
        let total_bytes = self.total_size.unwrap_or(default.total_bytes);
        Limits {
            keep: self.keep.unwrap_or(default.keep),
            total_bytes,
            call_bytes: self.call_size.unwrap_or(default.call_bytes).min(total_bytes),
            precaution_bytes: self.precaution_size.unwrap_or(default.precaution_bytes).min(total_bytes / 2),
            timeout: self.timeout.unwrap_or(default.timeout),
        }
    }
}
