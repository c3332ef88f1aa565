//! Keeps what a call would destroy. It comes before `settle`, so that a question raised here is held like any other.

use super::Case;
use super::draft::Draft;
use super::merge::Merged;

/// A decision that can be followed without loss, or that asks.
pub(super) struct Saved(Draft);

impl Saved {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Merged {
    pub(super) fn save(self, _case: Case<'_>) -> Saved {
        Saved(self.into_draft())
    }
}
