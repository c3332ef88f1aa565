//! What the host decided, and how it got there.

use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Failure;
use crate::config::{Limits, Mode, OnFailure, Scope};
use crate::protocol::{Decision, Verdict};
use crate::store::approvals::Request;

/// The answer to an event. There always is one: failures ride along.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Outcome {
    pub(super) decision: Decision,
    pub(super) reports: Vec<Report>,
    /// Failures that aren't one policy's, such as a broken config.
    pub(super) problems: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) request: Option<Request>,
}

impl Outcome {
    pub(super) fn refusal(failure: Failure) -> Self {
        let decision = Decision::deny(format!("Blocked, because the call can't be read: {failure}."));
        Self { decision, problems: vec![failure], ..Self::default() }
    }

    /// The merged decision, in a form that the calling agent honours.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The decision's verdict.
    pub fn verdict(&self) -> Verdict {
        self.decision.verdict
    }

    /// The input to run the tool with, if a policy has changed it.
    pub fn input(&self) -> Option<&Value> {
        self.decision.extra.updated_input.as_ref()
    }

    /// What the model must get in place of the tool's output, if that was masked, replaced or withheld.
    pub fn output(&self) -> Option<&Value> {
        self.decision.extra.updated_output.as_ref().or(self.decision.extra.updated_mcp_output.as_ref())
    }

    /// A report for each time that a policy was asked. One that judged a rewritten input too has two.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The request by which a person can decide this call, or did.
    pub fn request(&self) -> Option<&Request> {
        self.request.as_ref()
    }

    /// Everything that went wrong, also where it didn't affect the decision.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.problems.iter().chain(self.reports.iter().filter_map(|report| report.failure.as_ref()))
    }

    /// The reports of the policies whose verdict was the strongest. Empty if none had a verdict.
    pub fn decided_by(&self) -> impl Iterator<Item = &Report> {
        strongest(&self.reports)
    }
}

pub(super) fn strongest(reports: &[Report]) -> impl Iterator<Item = &Report> {
    let verdict = reports.iter().filter_map(Report::enforced).map(|decision| decision.verdict).max();
    let verdict = verdict.filter(|verdict| *verdict != Verdict::Abstain);
    reports.iter().filter(move |report| report.enforced().is_some_and(|decision| Some(decision.verdict) == verdict))
}

/// What one policy did. It has exactly one of `decision`, `failure` and `not_evaluated`.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Report {
    /// The policy's name.
    pub policy: String,
    /// Where it was last configured.
    pub scope: Scope,
    /// In monitor mode, neither its decision nor its failure counts.
    pub mode: Mode,
    /// What follows from its failure.
    pub on_failure: OnFailure,
    /// Its answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// Why it gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Why it wasn't run to its end: a dry run, or a denial before its turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_evaluated: Option<String>,
    /// Whether it judged the input as another policy had rewritten it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub on_rewritten_input: bool,
    /// Whether a pause, a lasting exception or a person's approval of this call set its objection aside.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waived: bool,
    /// The fuel that it spent.
    pub fuel: u64,
    /// Its peak memory in bytes.
    pub memory: u64,
    /// The time that it took, without loading.
    #[serde(rename = "microseconds", serialize_with = "microseconds")]
    pub elapsed: Duration,
    /// What it could have used.
    pub limits: Limits,
    /// The end of what it printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub log: String,
    /// It wouldn't load, so nobody knows whether it wants this event.
    #[serde(skip)]
    pub(super) undescribed: bool,
}

impl Report {
    /// What a part of the host says, as though it were a policy.
    pub(super) fn of_host(name: &str, decision: Decision) -> Self {
        Self {
            policy: name.into(),
            scope: Scope::User,
            mode: Mode::Enforce,
            on_failure: OnFailure::Block,
            decision: Some(decision),
            failure: None,
            not_evaluated: None,
            on_rewritten_input: false,
            waived: false,
            fuel: 0,
            memory: 0,
            elapsed: Duration::ZERO,
            limits: Limits::default(),
            log: String::new(),
            undescribed: false,
        }
    }

    /// Its decision, if that counts.
    pub(super) fn enforced(&self) -> Option<&Decision> {
        self.decision.as_ref().filter(|_| self.mode == Mode::Enforce && !self.waived)
    }

    /// Its failure, if that fails closed.
    pub(super) fn blocking_failure(&self) -> Option<&Failure> {
        self.failure
            .as_ref()
            .filter(|_| self.mode == Mode::Enforce && self.on_failure == OnFailure::Block && !self.waived)
    }
}

fn microseconds<S: Serializer>(elapsed: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(u64::try_from(elapsed.as_micros()).unwrap_or(u64::MAX))
}
