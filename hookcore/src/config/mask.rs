//! The `[mask]` table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Layer, Scope};
use crate::mask::Settings;

/// Hiding secrets from the model.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct MaskTable {
    /// Default: true. A project can't turn it off, and an administrator's `true` also voids others' `allow`.
    enabled: Option<bool>,
    /// More files whose values are secret: from the project's root, from `~`, or absolute.
    files: Vec<PathBuf>,
    /// What to leave as it is: names of variables, and ids of formats such as `secret.jwt`.
    allow: Vec<String>,
}

/// The lists of all scopes add up. None if masking is off.
pub(crate) fn masking(layers: &[Arc<Layer>], by_default: bool, home: &Path) -> Option<Arc<Settings>> {
    let in_scope = |scope| {
        layers.iter().filter(move |layer| layer.scope == scope).filter_map(|layer| layer.file.mask.enabled).next_back()
    };
    let managed = in_scope(Scope::Managed);
    let asked_for = layers.iter().any(|layer| layer.file.mask.enabled == Some(true));
    if !managed.unwrap_or(asked_for || in_scope(Scope::User).unwrap_or(by_default)) {
        return None;
    }
    let from_home = |path: &PathBuf| path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest));
    let loosening = layers.iter().filter(|layer| managed.is_none() || layer.scope == Scope::Managed);
    Some(Arc::new(Settings {
        files: layers.iter().flat_map(|layer| &layer.file.mask.files).map(from_home).collect(),
        allow: loosening.flat_map(|layer| &layer.file.mask.allow).cloned().collect(),
    }))
}
