//! Spends an approval, which can't be taken back, only when nothing later can stop its call.

use std::time::Instant;

use crate::host::stages::Case;
use crate::store::StoreError;
use crate::store::approvals::{Answer, Query, State};
use crate::store::audit::Record;

/// Why a call that needs a person can't be settled. Its approval, if it has one, is kept.
pub(super) enum Obstacle {
    Store(StoreError),
    /// The log is required, and can't be written.
    Log(StoreError),
    /// The agent may have been sent a refusal already.
    TooLate,
}

impl From<StoreError> for Obstacle {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

/// Finds or opens the call's request, and spends it if it is approved.
pub(super) fn consult(case: Case<'_>, query: &Query) -> Result<Answer, Obstacle> {
    let oversight = case.oversight();
    let store = oversight.approvals()?;
    let found = store.consult(&Query { spend: false, ..query.clone() })?;
    let Some(request) = found.request.as_ref().filter(|request| request.state == State::Approved) else {
        return Ok(found);
    };
    if oversight.must_log() {
        // Not the call's own record, since another attempt may yet win the approval.
        let mut record = Record::of(case.event());
        (record.event, record.approval) = ("spend".into(), Some(request.audit_note()));
        record.by.clone_from(&request.by);
        oversight.log(&record).map_err(Obstacle::Log)?;
    }
    if case.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        return Err(Obstacle::TooLate);
    }
    Ok(store.consult(query)?)
}
