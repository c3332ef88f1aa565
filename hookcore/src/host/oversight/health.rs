//! Trouble with the stores, found before a call runs into it.

use super::Oversight;
use crate::store::{StoreError, state};

/// A store that can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Trouble {
    /// The audit log, so decisions go unrecorded.
    #[error(transparent)]
    Log(StoreError),
    /// The audit log, which the config requires, so calls are blocked.
    #[error(transparent)]
    RequiredLog(StoreError),
    /// The approvals in the data folder.
    #[error(transparent)]
    LocalApprovals(StoreError),
    /// The approvals at the configured URL.
    #[error(transparent)]
    RemoteApprovals(StoreError),
    /// What policies keep between events.
    #[error(transparent)]
    State(StoreError),
}

impl Oversight {
    /// Tries each store that is in use as a call would, an approvals server's token included. It stores nothing.
    pub fn check(&self) -> Vec<Trouble> {
        let mut found = Vec::new();
        if self.logs() {
            let trouble = if self.must_log() { Trouble::RequiredLog } else { Trouble::Log };
            found.extend(self.audit_log().and_then(|log| log.check_writable()).err().map(trouble));
        }
        if let Some(config) = self.config() {
            let trouble = if config.url.is_some() { Trouble::RemoteApprovals } else { Trouble::LocalApprovals };
            found.extend(self.approvals().and_then(|store| store.check()).err().map(trouble));
        }
        let database = self.data_dir().ok().map(|folder| folder.join(state::FILE)).filter(|file| file.exists());
        found.extend(database.and_then(|database| state::check(&database).err()).map(Trouble::State));
        found
    }
}
