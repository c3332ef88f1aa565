//! The decision while it is being made. It says what is meant; what the agent can honour is left to `deliver`.

use super::judge::Waivers;
use crate::host::outcome::strongest;
use crate::host::{Failure, Report};
use crate::protocol::{Decision, Verdict};
use crate::store::approvals::Request;

#[derive(Default)]
pub(super) struct Draft {
    pub(super) decision: Decision,
    pub(super) reports: Vec<Report>,
    /// Failures that aren't one policy's, such as a broken config.
    pub(super) problems: Vec<Failure>,
    /// The objections that a person has set aside.
    pub(super) waivers: Waivers,
    /// The request by which a person can decide this call, or did.
    pub(super) request: Option<Request>,
    pub(super) paused_by: Option<String>,
    /// The table that would describe a tool that was not understood.
    pub(super) unknown_tool: Option<String>,
    /// The call was put to the user, and has run.
    pub(super) confirmed: bool,
    pub(super) elapsed: Option<std::time::Duration>,
}

impl Draft {
    pub(super) fn verdict(&self) -> Verdict {
        self.decision.verdict
    }

    pub(super) fn decided_by(&self) -> impl Iterator<Item = &Report> {
        strongest(&self.reports)
    }
}

pub(super) fn block(decision: &mut Decision, reason: String) {
    if decision.verdict != Verdict::Deny {
        (decision.verdict, decision.rule, decision.reason) = (Verdict::Deny, None, None);
    }
    decision.reason = lines(decision.reason.take().into_iter().chain([reason]));
    decision.extra.updated_input = None;
}

pub(super) fn tell_user(decision: &mut Decision, message: String) {
    decision.extra.user_message = lines(decision.extra.user_message.take().into_iter().chain([message]));
}

/// Joins texts, without blanks or repeats.
pub(super) fn lines(texts: impl IntoIterator<Item = String>) -> Option<String> {
    let mut kept: Vec<String> = Vec::new();
    for text in texts {
        if !text.trim().is_empty() && !kept.contains(&text) {
            kept.push(text);
        }
    }
    (!kept.is_empty()).then(|| kept.join("\n"))
}

/// Names the policy and rule, so that a person knows what to configure.
pub(super) fn attributed(policy: &str, decision: &Decision) -> String {
    let reason = decision.reason.as_deref().map(str::trim_end).filter(|reason| !reason.is_empty());
    let reason = reason.unwrap_or("The policy gave no reason.");
    match &decision.rule {
        Some(rule) => format!("{reason} [{policy}: {rule}]"),
        None => format!("{reason} [{policy}]"),
    }
}
