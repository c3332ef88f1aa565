//! Writes each decision to the audit log.

use super::draft::{Draft, block, tell_user};
use super::mask::Masked;
use super::{Case, deliver};
use crate::host::{Failure, FailureKind, Oversight, Report};
use crate::protocol::{Event, EventKind, Role};
use crate::store::audit::{PolicyRecord, Record};

/// A decision that is in the log, or that says why it isn't.
pub(super) struct Recorded(Draft);

impl Recorded {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Masked {
    pub(super) fn record(self, case: Case<'_>) -> Recorded {
        let mut draft = self.into_draft();
        if !case.options.dry_run {
            log(case.oversight(), case.event(), &mut draft);
        }
        Recorded(draft)
    }
}

/// Logs a decision that any policy or failure had a part in. If that fails, the draft says so, or becomes a block.
fn log(oversight: &Oversight, event: &Event, draft: &mut Draft) {
    if !oversight.logs() || (draft.reports.is_empty() && draft.problems.is_empty()) {
        return;
    }
    let sent = deliver::as_sent(event, draft.decision.clone());
    let mut record = Record::of(event);
    record.verdict = Some(sent.verdict);
    record.reason = sent.reason.as_deref().map(Record::text);
    record.policies = draft.reports.iter().map(policy_record).collect();
    record.approval = draft.request.as_ref().map(|request| request.audit_note());
    record.by = draft.request.as_ref().and_then(|request| request.by.clone()).or_else(|| draft.paused_by.clone());
    let Err(error) = oversight.log(&record) else { return };

    let message = format!("The audit log can't be written: {error}.");
    // A blocked prompt would leave nobody to free the disk.
    let is_prompt = matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::UserPromptExpansion);
    if oversight.must_log() && event.kind().role() == Role::Gate && !is_prompt {
        block(
            &mut draft.decision,
            format!("Blocked, because `required` is set under [audit]. {message} A person must fix that."),
        );
    } else {
        tell_user(&mut draft.decision, format!("hookcli: {message}"));
    }
    draft.problems.push(Failure::new(FailureKind::Host, None, message));
}

fn policy_record(report: &Report) -> PolicyRecord {
    let decision = report.decision.as_ref();
    PolicyRecord {
        policy: report.policy.clone(),
        scope: report.scope.to_string(),
        mode: if report.waived { "waived".into() } else { report.mode.to_string() },
        verdict: decision.map(|decision| decision.verdict),
        rule: decision.and_then(|decision| decision.rule.as_deref()).map(Record::text),
        reason: decision
            .and_then(|decision| decision.reason.as_deref())
            .or(report.not_evaluated.as_deref())
            .map(Record::text),
        failure: report.failure.as_ref().map(|failure| Record::text(&failure.to_string())),
        fuel: report.fuel,
        micros: u64::try_from(report.elapsed.as_micros()).unwrap_or(u64::MAX),
    }
}
