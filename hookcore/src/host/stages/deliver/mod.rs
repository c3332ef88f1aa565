//! Lowers the decision to what the agent honours. Nothing else in the host does, or makes an [`Outcome`].

use super::Case;
use super::draft::Draft;
use super::record::Recorded;
use crate::agents;
use crate::host::Outcome;
use crate::protocol::{Decision, Event, Verdict};

impl Recorded {
    pub(super) fn deliver(self, case: Case<'_>) -> Outcome {
        outcome(case.event(), self.into_draft())
    }
}

pub(super) fn outcome(event: &Event, draft: Draft) -> Outcome {
    let Draft { decision, reports, problems, request, .. } = draft;
    Outcome { decision: as_sent(event, decision), reports, problems, request }
}

/// What the agent would be sent for this decision.
pub(super) fn as_sent(event: &Event, decision: Decision) -> Decision {
    agents::lower(event, decision)
}

/// What the agent would be sent in place of this verdict.
pub(super) fn honoured(event: &Event, verdict: Verdict) -> Verdict {
    as_sent(event, Decision { verdict, ..Decision::default() }).verdict
}
