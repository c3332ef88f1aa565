//! Sets objections aside on a person's word: a pause, or the approval of a blocked call.
//!
//! This happens while the policies are being asked, so that those with side effects, which wait for the others, still
//! get their turn. Nothing is looked up until a policy objects, and nothing managed is ever waived.

use std::time::Duration;

use crate::config::{ApprovalsTable, Scope};
use crate::host::stages::draft::{attributed, lines};
use crate::host::{Oversight, Report};
use crate::protocol::{Decision, Event, Verdict};
use crate::secrets::redact;
use crate::store::approvals::{Call, Kind, Query, Request, State};
use crate::store::{Pause, StoreError};

/// Nobody comes back to a block much later, and each is listed until it expires.
const BLOCK_LIFETIME: Duration = Duration::from_secs(3600);
const REASON_LIMIT: usize = 4000;
/// The built-in, and the start of those of its rules, that keep an agent from granting itself more.
const SELF_PROTECTION: (&str, &str) = ("protect-files", "guard.");

#[derive(Default)]
pub(in crate::host) struct Waivers {
    /// The pause, if it set something aside.
    pub(in crate::host) pause: Option<Pause>,
    /// Approved blocks. They are spent only once the call is certain to go ahead.
    pub(in crate::host) lifted: Vec<Query>,
    /// The request for the block that stands, or why there is none.
    pub(in crate::host) standing: Option<Result<Request, StoreError>>,
}

impl Waivers {
    /// Waives a report's denial, question or failure if the guards are paused.
    pub(in crate::host) fn apply_pause(&mut self, oversight: &Oversight, report: &mut Report) {
        let objects =
            report.enforced().is_some_and(|decision| matches!(decision.verdict, Verdict::Ask | Verdict::Deny));
        if !(objects || report.blocking_failure().is_some())
            || report.scope == Scope::Managed
            || protects_the_host(report)
        {
            return;
        }
        self.pause = self.pause.take().or_else(|| oversight.pause());
        report.waived = self.pause.is_some();
    }

    /// Waives the denials so far if a person has approved this very call; otherwise opens a request for it.
    /// The caller has seen that nothing failed.
    pub(in crate::host) fn apply_approval(&mut self, oversight: &Oversight, event: &Event, reports: &mut [Report]) {
        let denies = |report: &Report| report.enforced().is_some_and(|decision| decision.verdict == Verdict::Deny);
        // Without its rewrite, the call would not be the one that the others judged.
        let is_fixed = |report: &Report| {
            report.scope == Scope::Managed
                || report.enforced().is_some_and(|decision| decision.extra.updated_input.is_some())
        };
        let Some(config) = oversight.config().filter(|config| config.allow_override) else { return };
        let can_lift = reports.iter().any(denies) && !reports.iter().any(|report| denies(report) && is_fixed(report));
        if !can_lift || self.standing.is_some() || event.session_id().is_empty() {
            return;
        }
        let query = Query { spend: false, ..query(config, event, Kind::Blocked, reports) };
        match oversight.approvals().and_then(|store| store.consult(&query)).map(|answer| answer.request) {
            Ok(Some(request)) if request.state == State::Approved => {
                reports.iter_mut().filter(|report| denies(report)).for_each(|report| report.waived = true);
                self.lifted.push(Query { spend: true, open: false, ..query });
            }
            other => self.standing = other.transpose(),
        }
    }
}

/// If it failed, there is no telling whether one of those rules would have fired.
pub(super) fn protects_the_host(report: &Report) -> bool {
    let (policy, rules) = SELF_PROTECTION;
    let is_such_rule = |decision: &Decision| decision.rule.as_ref().is_some_and(|rule| rule.starts_with(rules));
    report.policy == policy && report.decision.as_ref().is_none_or(is_such_rule)
}

/// A query about a call, with every objection to it for the person to read.
pub(in crate::host) fn query(config: &ApprovalsTable, event: &Event, kind: Kind, reports: &[Report]) -> Query {
    let answers = reports.iter().filter_map(|report| Some((&report.policy, report.enforced()?)));
    let objections = || answers.clone().filter(|(_, decision)| decision.verdict >= Verdict::Ask);
    let mut call = Call::of(event, kind);
    call.rules = objections()
        .map(|(policy, decision)| {
            decision.rule.as_ref().map_or_else(|| policy.clone(), |rule| format!("{policy}: {rule}"))
        })
        .collect();
    let reasons = lines(objections().map(|(policy, decision)| attributed(policy, decision)));
    call.reason = redact(&reasons.unwrap_or_default(), REASON_LIMIT);
    Query::new(
        call,
        if kind == Kind::Blocked { config.expire_after().min(BLOCK_LIFETIME) } else { config.expire_after() },
    )
}
