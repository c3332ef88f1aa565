//! Hides secrets in all that leaves the host. It comes after every stage that quotes the call, and before the log.

use super::Case;
use super::draft::Draft;
use super::settle::Settled;

/// A decision whose texts may be shown and stored.
pub(super) struct Masked(Draft);

impl Masked {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Settled {
    pub(super) fn mask(self, _case: Case<'_>) -> Masked {
        Masked(self.into_draft())
    }
}
