//! Selects the policies for an event and asks them, in the order that side effects and rewrites demand.

pub(super) mod allowances;
mod call;
mod output;
mod secrets;
mod waivers;

use std::sync::Arc;

use serde_json::Value;

use self::allowances::Cover;
pub(super) use self::waivers::{Waivers, query};
use super::Case;
use super::merge::Failures;
use crate::config::Scope;
use crate::host::plan::{Described, Entry, Plan, builtins};
use crate::host::{Failure, FailureKind, Host, Options, Oversight, Report};
use crate::protocol::{Decision, Event, Role, Verdict};
use crate::sandbox::Subject;

type Selected<'a> = (&'a Entry, &'a Described);

/// What the policies said.
#[derive(Default)]
pub(super) struct Hearing {
    pub(super) reports: Vec<Report>,
    pub(super) problems: Vec<Failure>,
    /// An untrusted rule answered with more than it may.
    pub(super) overruled: bool,
    pub(super) waivers: Waivers,
}

impl Hearing {
    fn blocks(&self, event: &Event) -> bool {
        let denied = self.reports.iter().filter_map(Report::enforced).any(|decision| decision.verdict == Verdict::Deny);
        let failed = !Failures::sort(event, &self.reports, &self.problems).closed.is_empty();
        denied || (failed && event.kind().role() == Role::Gate)
    }

    /// The first report since `start` that gives the tool another input than the subject has.
    fn rewrite_since(&self, start: usize, subject: &Subject) -> Option<(String, Value)> {
        self.reports.get(start..)?.iter().find_map(|report| {
            let input = report.enforced()?.extra.updated_input.as_ref()?;
            let changed = subject.event.kind().is_tool_gate() && Some(input) != subject.event.tool_input();
            changed.then(|| (report.policy.clone(), input.clone()))
        })
    }
}

struct Court<'a> {
    host: &'a Host,
    plan: &'a Plan,
    options: &'a Options,
    /// None where nothing can be waived: off a gate, and in a dry run.
    oversight: Option<&'a Oversight>,
    subject: Arc<Subject>,
    rewritten: bool,
    hearing: Hearing,
}

impl Case<'_> {
    pub(super) fn judge(self) -> Hearing {
        self.judge_by(|_| true)
    }

    /// Asks only some of the plan's policies.
    pub(super) fn judge_by(self, is_asked: impl Fn(&Entry) -> bool) -> Hearing {
        let Self { host, plan, subject, options } = self;
        let event = &subject.event;
        let problems = plan.problems.iter().map(|error| Failure::of_config(None, error)).collect();
        let mut hearing = Hearing { problems, ..Hearing::default() };
        if let Some(error) = event.check_input().err().filter(|_| !subject.is_tool_explained()) {
            let message = format!("The call can't be read: {error}. `hookcli log` shows how to describe the tool.");
            hearing.problems.push(Failure::new(FailureKind::Malformed, None, message));
        }
        let mut selected = Vec::new();
        let is_paused = |entry: &Entry| {
            let can_be =
                entry.is_builtin() && builtins::CHECKING.contains(&&*entry.name) && entry.scope() != Scope::Managed;
            can_be && self.oversight().pause().is_some()
        };
        for entry in plan.entries.iter().filter(|entry| is_asked(entry) && !entry.rules_out(event)) {
            match host.describe(entry, options.deadline) {
                Ok(described) if described.wants(event) && is_paused(entry) => {
                    hearing
                        .reports
                        .push(Report { not_evaluated: Some("the guards are paused".into()), ..entry.report() });
                }
                Ok(described) if described.wants(event) => selected.push((&**entry, described)),
                Ok(_) => {}
                Err(failure) => hearing.reports.push(entry.unloadable(failure)),
            }
        }
        let gate = event.kind().role() == Role::Gate;
        // A stop that another policy refuses has not happened, so nobody is told that it has.
        let announces = |entry: &Entry| event.kind().role() == Role::Continuation && entry.name == "notify";
        let (last, first): (Vec<Selected<'_>>, Vec<_>) =
            selected.into_iter().partition(|(entry, policy)| (gate && policy.has_side_effects) || announces(entry));

        let oversight = self.is_live_gate().then(|| self.oversight());
        if let Some(oversight) = oversight {
            hearing.reports.iter_mut().for_each(|report| hearing.waivers.apply_pause(oversight, report));
        }
        let mut court =
            Court { host, plan, options, oversight, subject: Arc::clone(subject), rewritten: false, hearing };
        for &policy in &first {
            court.ask(policy);
        }
        court.follow_rewrite(0, &first);
        if event.kind().is_tool_gate() && plan.masking.is_some() {
            let objection = secrets::objection(&court.subject);
            if let Some(mut report) = objection.map(|decision| Report::of_host(crate::mask::NAME, decision)) {
                report.waived = matches!(allowances::cover(plan, &report, &court.subject), Cover::Whole);
                court.hear(report);
            }
        }
        court.lift_approved_block();
        let mut earlier: Option<&str> = None;
        for policy @ (entry, _) in last {
            if court.hearing.blocks(event) {
                let not_evaluated = Some("it has side effects, and the action was already blocked".into());
                court.hearing.reports.push(Report { not_evaluated, ..entry.report() });
                continue;
            }
            let start = court.hearing.reports.len();
            court.ask(policy);
            if let (true, Some(earlier)) = (court.follow_rewrite(start, &first), earlier) {
                let message = format!(
                    "Policy `{}` rewrote the input after `{earlier}` had judged it, and a policy with side effects runs \
                     only once. Policies run in the order of their names: rename one so that the rewrite comes first.",
                    entry.name
                );
                court.hearing.problems.push(Failure::new(FailureKind::Conflict, Some(&entry.name), message));
            }
            if court.hearing.reports.get(start).is_some_and(|report| report.enforced().is_some()) {
                earlier = Some(&entry.name);
            }
            court.lift_approved_block();
        }
        court.hearing
    }
}

impl Court<'_> {
    fn ask(&mut self, (entry, described): Selected<'_>) {
        let mut report = self.host.call(entry, described, &self.subject, self.options);
        let mut rest = Arc::clone(&self.subject);
        for _ in 0..=self.plan.config.allow.len() {
            match allowances::cover(self.plan, &report, &rest) {
                Cover::Whole => report.waived = true,
                Cover::Rest(smaller) if !described.has_side_effects => {
                    let again = self.host.call(entry, described, &smaller, self.options);
                    match again.decision.as_ref().is_some_and(|decision| decision.verdict < Verdict::Ask) {
                        true => report.waived = true,
                        false => (report, rest) = (again, smaller),
                    }
                }
                _ => break,
            }
        }
        report.on_rewritten_input = self.rewritten;
        if let Some(decision) = report.decision.as_mut().filter(|_| entry.untrusted) {
            let objection = match decision.verdict {
                Verdict::Ask | Verdict::Deny => {
                    Decision { context: None, extra: Default::default(), ..decision.clone() }
                }
                _ => Decision::abstain(),
            };
            self.hearing.overruled |= objection != *decision;
            *decision = objection;
        }
        self.mask(&mut report);
        self.follow_output(&mut report);
        self.hear(report);
    }

    fn hear(&mut self, mut report: Report) {
        if let Some(oversight) = self.oversight {
            self.hearing.waivers.apply_pause(oversight, &mut report);
        }
        self.hearing.reports.push(report);
    }

    fn lift_approved_block(&mut self) {
        let (Hearing { reports, problems, waivers, .. }, event) = (&mut self.hearing, &self.subject.event);
        if let Some(oversight) = self.oversight.filter(|_| Failures::sort(event, reports, problems).closed.is_empty()) {
            waivers.apply_approval(oversight, event, reports);
        }
    }

    /// If a policy since `start` made the first rewrite, has the others judge that, and says so. A second,
    /// different rewrite is left for the merge to refuse.
    fn follow_rewrite(&mut self, start: usize, judges: &[Selected<'_>]) -> bool {
        let Some((author, input)) = self.hearing.rewrite_since(start, &self.subject).filter(|_| !self.rewritten) else {
            return false;
        };
        let event = self.subject.event.with_tool_input(input.clone());
        if let Err(error) = Event::from_value(event.json().clone()) {
            let message = format!(
                "Policy `{author}` rewrote the input to one that the tool can't take: {error}. Fix the policy."
            );
            self.hearing.problems.push(Failure::new(FailureKind::Malformed, Some(&author), message));
            return false;
        }
        self.subject = self.subject.with_event(event);
        self.rewritten = true;
        // Objections to the original stand, but an approval of it says nothing about what would now run.
        let mut authors = Vec::new();
        for report in &mut self.hearing.reports {
            let Some(decision) = &mut report.decision else { continue };
            if decision.extra.updated_input.as_ref() == Some(&input) {
                authors.push((report.policy.clone(), report.scope));
            } else if decision.verdict == Verdict::Allow {
                decision.verdict = Verdict::Abstain;
            }
        }
        for &policy @ (entry, _) in judges {
            if !authors.iter().any(|(name, scope)| *name == entry.name && *scope == entry.scope()) {
                self.ask(policy);
            }
        }
        true
    }
}
