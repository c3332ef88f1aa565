//! The user's acceptance of a project's config.
//!
//! Trusting keeps a copy of the config and of every component that it names, and it is the copies that
//! run. So whatever a pull brings, the last trusted version stays in force.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::layer::read_text;
use super::project::{ProjectFile, project_files};
use super::{ConfigError, Layer};
use crate::effects::Workspace;
use crate::store::files::{read_limited, write_atomic};

const FORMAT: u32 = 1;
const MAX_RECORD_BYTES: u64 = 16 << 20;
/// The largest component. Compiling is bounded by neither fuel nor deadline, only by size.
pub const MAX_COMPONENT_BYTES: u64 = 128 << 20;

pub(crate) fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    /// Where it was trusted.
    pub(super) worktree: PathBuf,
    /// Text by file name.
    pub(super) files: BTreeMap<String, String>,
    /// Digests by the path that the config gives.
    pub(super) components: BTreeMap<PathBuf, String>,
}

/// What the user has trusted in one repository. All of its worktrees share this.
#[derive(Debug, Clone)]
pub struct Trust {
    folder: PathBuf,
    workspace: Workspace,
}

/// A project's config as it was when it was read. [`TrustReview::accept`] trusts exactly this.
#[derive(Debug)]
pub struct TrustReview {
    trust: Trust,
    before: Record,
    after: Record,
    bytes_by_digest: BTreeMap<String, Vec<u8>>,
    /// The files as they would be in force.
    pub(crate) layers: Vec<Arc<Layer>>,
}

/// A config file's text, or a component's digest, as last trusted and as it is now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Relative to the project's `.hookcli` folder.
    pub path: PathBuf,
    /// None if it is new.
    pub before: Option<String>,
    /// None if it is gone.
    pub after: Option<String>,
}

impl Trust {
    /// The trust kept under `data_dir` for the workspace's repository.
    pub fn new(data_dir: &Path, workspace: &Workspace) -> Self {
        let key = sha256_hex(workspace.repository().as_os_str().as_encoded_bytes());
        Self { folder: data_dir.join("trust").join(key), workspace: workspace.clone() }
    }

    fn record_path(&self) -> PathBuf {
        self.folder.join("trusted.json")
    }

    pub(super) fn copy_of(&self, digest: &str) -> PathBuf {
        self.folder.join(format!("{digest}.wasm"))
    }

    pub(super) fn record(&self) -> Result<Option<Record>, ConfigError> {
        let path = self.record_path();
        let unusable = |cause: &dyn std::fmt::Display| {
            let message = format!("this record of trust can't be used ({cause}); run `hookcli trust` in the project");
            ConfigError::new(Some(&path), None, message)
        };
        let record: Record = match read_limited(&path, MAX_RECORD_BYTES) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => return Err(unusable(&error)),
        };
        if record.format > FORMAT {
            return Err(unusable(&"a newer version wrote it"));
        }
        Ok(Some(record))
    }

    /// Reads the project's config and the components that it names. Nothing is compiled or run.
    pub fn review(&self) -> Result<TrustReview, ConfigError> {
        let mut after = Record { format: FORMAT, worktree: self.workspace.project().to_owned(), ..Record::default() };
        let mut bytes_by_digest = BTreeMap::new();
        let mut layers = Vec::new();
        for ProjectFile { scope, name, path } in project_files(&self.workspace) {
            let Some(text) = read_text(&path)? else { continue };
            let mut layer = Layer::parse(scope, &path, text)?;
            for (policy, table) in &layer.file.policy {
                let Some(written) = &table.component else { continue };
                let file = layer.resolve(written, self.workspace.home());
                let error = |problem: String| {
                    ConfigError::new(Some(&path), layer.line_of_policy(policy), format!("{} {problem}", file.display()))
                };
                let bytes = read_limited(&file, MAX_COMPONENT_BYTES)
                    .map_err(|cause| error(format!("can't be read: {cause}")))?;
                let digest = sha256_hex(&bytes);
                if let Some(pinned) = table.sha256.as_ref().filter(|pinned| **pinned != digest) {
                    return Err(error(format!("has SHA-256 {digest}, not the pinned {pinned}")));
                }
                after.components.insert(written.clone(), digest.clone());
                layer.trusted_components.insert(written.clone(), (file, digest.clone()));
                bytes_by_digest.insert(digest, bytes);
            }
            after.files.insert(name.to_owned(), layer.text.clone());
            layers.push(Arc::new(layer));
        }
        // Trusting again is the way to replace a damaged record.
        let before = self.record().ok().flatten().unwrap_or_default();
        Ok(TrustReview { trust: self.clone(), before, after, bytes_by_digest, layers })
    }

    /// Withdraws trust, and says whether there was any.
    pub fn revoke(&self) -> io::Result<bool> {
        match std::fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            result => result.map(|()| true),
        }
    }
}

impl TrustReview {
    /// Whether the project has no config.
    pub fn is_empty(&self) -> bool {
        self.after.files.is_empty()
    }

    /// The config files that differ from what was last trusted.
    pub fn changed_files(&self) -> Vec<Change> {
        changes(&self.before.files, &self.after.files)
    }

    /// The components that differ from what was last trusted.
    pub fn changed_components(&self) -> Vec<Change> {
        changes(&self.before.components, &self.after.components)
    }

    /// The bytes of a component, by the path that the config gives, and the settings that it would get.
    pub fn component(&self, path: &Path) -> Option<(&[u8], serde_json::Value)> {
        let mut tables = self.layers.iter().flat_map(|layer| layer.file.policy.values());
        let settings = tables.rfind(|table| table.component.as_deref() == Some(path))?.settings.clone();
        let bytes = self.bytes_by_digest.get(self.after.components.get(path)?)?;
        Some((bytes, settings.unwrap_or_else(|| serde_json::json!({}))))
    }

    /// Puts what was reviewed in force.
    pub fn accept(self) -> io::Result<()> {
        if self.is_empty() {
            return self.trust.revoke().map(drop);
        }
        for (digest, bytes) in &self.bytes_by_digest {
            write_atomic(&self.trust.copy_of(digest), bytes)?;
        }
        write_atomic(&self.trust.record_path(), &serde_json::to_vec_pretty(&self.after)?)?;
        for outdated in self.before.components.values().filter(|digest| !self.bytes_by_digest.contains_key(*digest)) {
            std::fs::remove_file(self.trust.copy_of(outdated)).ok();
        }
        Ok(())
    }
}

fn changes<K: Ord + AsRef<Path>>(before: &BTreeMap<K, String>, after: &BTreeMap<K, String>) -> Vec<Change> {
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let change = |name: &K| Change {
        path: name.as_ref().to_owned(),
        before: before.get(name).cloned(),
        after: after.get(name).cloned(),
    };
    names.into_iter().map(change).filter(|change| change.before != change.after).collect()
}
