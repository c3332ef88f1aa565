//! Writes each decision to the audit log.

use std::path::Path;
use std::sync::Arc;

use super::draft::{Draft, block, tell_user};
use super::mask::Masked;
use super::{Case, deliver};
use crate::agents::Agent;
use crate::config::Mode;
use crate::effects::unknown_tools;
use crate::host::{Failure, FailureKind, Host, Oversight, Report};
use crate::protocol::{Event, EventKind, Role, Verdict};
use crate::store::StoreError;
use crate::store::approvals::State;
use crate::store::audit::{PolicyRecord, Record, summarize};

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
            draft.unknown_tool = case.oversight().logs().then(|| unknown_tool(case)).flatten();
            draft.confirmed = case.oversight().logs() && follow_question(case, &draft);
            draft.elapsed = Some(case.subject.arrived.elapsed());
            log(case.oversight(), case.event(), &mut draft);
        }
        Recorded(draft)
    }
}

/// Notes a question to the user, and after a call says whether there was one: no agent tells how it was answered.
fn follow_question(case: Case<'_>, draft: &Draft) -> bool {
    let event = case.event();
    let key = || {
        format!("asked {} {}", event.session_id(), event.tool_use_id().map_or_else(|| summarize(event), str::to_owned))
    };
    if event.kind() == EventKind::PreToolUse && draft.verdict() == Verdict::Ask {
        case.host.once.first_time(&key()).ok();
    }
    matches!(event.kind(), EventKind::PostToolUse | EventKind::PostToolUseFailure) && case.host.once.forget(&key())
}

/// What would describe the call's tool, if it may be a shell or file tool that the guards can't read.
fn unknown_tool(case: Case<'_>) -> Option<String> {
    let event = case.event();
    let (tool, input) = event.tool_name().zip(event.tool_input()).filter(|_| event.kind() == EventKind::PreToolUse)?;
    let effects = || case.subject.effects();
    let is_unread = || effects().commands.is_empty() && effects().files.is_empty() && effects().sql.is_empty();
    let is_unknown = match () {
        () if Agent::of(event).knows_tool(tool) => effects().lacks_a_field,
        () if case.subject.is_tool_described() => false,
        // There are too many of these to name them all.
        () if tool.starts_with("mcp__") => unknown_tools::sounds_like_shell_or_files(tool) && is_unread(),
        () => true,
    };
    is_unknown.then(|| unknown_tools::description(tool, input)).flatten()
}

/// Logs a decision that any policy or failure had a part in. If that fails, the draft says so, or becomes a block.
pub(super) fn log(oversight: &Oversight, event: &Event, draft: &mut Draft) {
    if !oversight.logs() || (draft.reports.is_empty() && draft.problems.is_empty() && !draft.confirmed) {
        return;
    }
    let sent = deliver::as_sent(event, draft.decision.clone());
    let mut record = Record::of(event);
    record.verdict = Some(sent.verdict);
    record.reason = sent.reason.as_deref().map(Record::text);
    record.policies = draft.reports.iter().map(policy_record).collect();
    record.policies.extend(draft.problems.iter().map(|problem| own_failure(&problem.to_string())));
    record.unknown_tool = draft.unknown_tool.as_deref().map(Record::text);
    record.confirmed = draft.confirmed;
    record.micros = draft.elapsed.and_then(|elapsed| elapsed.as_micros().try_into().ok());
    record.approval = draft.request.as_ref().map(|request| request.audit_note());
    record.by = draft.request.as_ref().and_then(|request| request.by.clone()).or_else(|| draft.paused_by.clone());
    let Err(error) = oversight.log(&record) else { return };

    // A blocked prompt would leave nobody to free the disk.
    let is_prompt = matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::UserPromptExpansion);
    // A required log took the call's record before its approval was spent.
    let is_logged = draft.request.as_ref().is_some_and(|request| request.state == State::Used);
    if oversight.must_log() && event.kind().role() == Role::Gate && !is_prompt && !is_logged {
        block_unlogged(draft, &error);
    } else {
        let message = note_unlogged(draft, &error);
        tell_user(&mut draft.decision, format!("hookcli: {message}"));
    }
}

pub(super) fn block_unlogged(draft: &mut Draft, error: &StoreError) {
    let message = note_unlogged(draft, error);
    block(
        &mut draft.decision,
        format!("Blocked, because `required` is set under [audit]. {message} A person must fix that."),
    );
}

fn note_unlogged(draft: &mut Draft, error: &StoreError) -> String {
    let message = format!("The audit log can't be written: {error}.");
    let failure = Failure::new(FailureKind::Host, None, &message);
    if !draft.problems.contains(&failure) {
        draft.problems.push(failure);
    }
    message
}

impl Host {
    /// Logs that an event was refused without [`evaluate`](Self::evaluate) having answered: its input could not be
    /// read, or time ran out. The record gets the reason, and says that the hook failed.
    pub fn log_refusal(&self, mut record: Record, reason: &str) -> Result<(), StoreError> {
        record.reason = Some(Record::text(reason));
        record.policies.push(own_failure(reason));
        let cwd = record.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_absolute());
        let plan = cwd.map_or_else(|| Arc::clone(&self.base_plan), |cwd| self.plan_in(cwd));
        self.oversight_of(&plan).log(&record)
    }
}

/// A failure that is no policy's, listed with theirs so that whoever looks for failures finds it.
fn own_failure(message: &str) -> PolicyRecord {
    let failure = Some(Record::text(message));
    PolicyRecord { policy: "hookcli".into(), mode: Mode::Enforce.to_string(), failure, ..PolicyRecord::default() }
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
