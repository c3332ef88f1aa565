//! Hides the secrets in a policy's answer, and hands the output that it replaced to the next policy.

use serde_json::Value;

use super::Court;
use crate::host::{Failure, FailureKind, Report};
use crate::mask::{self, Hidden, Prints};
use crate::protocol::{Decision, EventKind};

impl Court<'_> {
    /// At once, since approvals store a reason before the decision is made.
    pub(super) fn mask(&self, report: &mut Report) {
        let subject = &self.subject;
        subject.mask(&mut report.log);
        report.failure.iter_mut().flat_map(Failure::texts).for_each(|text| subject.mask(text));
        let Some(Decision { reason, context, extra, .. }) = &mut report.decision else { return };
        let texts = [reason, context, &mut extra.user_message, &mut extra.halt, &mut extra.classifier_context];
        texts.into_iter().flatten().for_each(|text| subject.mask(text));
        for output in [&mut extra.updated_output, &mut extra.updated_mcp_output].into_iter().flatten() {
            if let Some(masker) = subject.masker() {
                masker.output(output, &Prints::Anything, &mut Hidden::new());
            }
        }
    }

    /// An output of the wrong shape is a failure: Claude Code would use the original in its place.
    pub(super) fn follow_output(&mut self, report: &mut Report) {
        let event = &self.subject.event;
        let is_mcp = event.tool_name().is_some_and(|tool| tool.starts_with("mcp__"));
        if event.kind() != EventKind::PostToolUse || report.enforced().is_none() {
            return;
        }
        let Some(extra) = report.decision.as_mut().map(|decision| &mut decision.extra) else { return };
        let Some(output) = extra.updated_output.as_mut().or(extra.updated_mcp_output.as_mut().filter(|_| is_mcp))
        else {
            return;
        };
        if !is_mcp && event.origin().raw.is_none() {
            let original = event.json().get("tool_response").unwrap_or(&Value::Null);
            let Some(fitting) = mask::fitted(original, output.take()) else {
                let message = format!(
                    "Policy `{}` replaced the tool's output with one of another shape than `tool_response`, which the \
                     agent would ignore. Fix the policy.",
                    report.policy
                );
                report.decision = None;
                report.failure = Some(Failure::new(FailureKind::Malformed, Some(&report.policy), message));
                return;
            };
            *output = fitting;
        }
        let mut json = event.json().clone();
        if let Some(fields) = json.as_object_mut() {
            fields.insert("tool_response".into(), output.clone());
        }
        self.subject = self.subject.with_output_of(event.with_json(json));
    }
}
