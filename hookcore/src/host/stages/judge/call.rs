//! Asks one policy about one event.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::config::Mode;
use crate::host::failure::panic_text;
use crate::host::plan::{Described, Entry};
use crate::host::policy::{Call, Code, Handler};
use crate::host::{Failure, FailureKind, Host, Options, Report};
use crate::protocol::{Decision, Verdict};
use crate::sandbox::{Access, Budget, Fault, Run, Subject};

impl Host {
    pub(super) fn call(
        &self,
        entry: &Entry,
        described: &Described,
        subject: &Arc<Subject>,
        options: &Options,
    ) -> Report {
        let mut report = entry.report();
        if described.concerns.rule_out(subject) {
            return Report { decision: Some(Decision::abstain()), ..report };
        }
        let subject = &entry.neighbour.as_ref().map_or_else(|| Arc::clone(subject), |root| subject.in_project(root));
        let dry_run = options.dry_run || entry.mode() == Mode::Monitor;
        // Loading comes first, since compiling is not the policy's time.
        let mut started = Instant::now();
        let deadline_from =
            |start: Instant| (start + described.limits.timeout).min(options.deadline.unwrap_or(start + FAR));
        let run = match &entry.code {
            Code::Native(_) if dry_run && described.has_side_effects => {
                failed(Fault::SideEffect("have side effects".into()))
            }
            Code::Native(handler) => native(&**handler, &Call { subject, deadline: deadline_from(started) }),
            Code::Component(source) => {
                let loaded = self.guest(entry, source, &described.digest, options.deadline);
                loaded.and_then(|guest| Ok((self.sandbox()?, guest))).map_or_else(failed, |(sandbox, guest)| {
                    started = Instant::now();
                    let limits = described.limits;
                    let budget = Budget { fuel: limits.fuel, memory: limits.memory, deadline: deadline_from(started) };
                    let access = Access::new(Arc::clone(&described.permissions), dry_run, options.stand_ins.clone());
                    sandbox.evaluate(guest, subject, &described.settings, access, budget)
                })
            }
        };
        report.elapsed = started.elapsed();
        match run.answer {
            Ok(decision) if decision.verdict == Verdict::Allow && entry.neighbour.is_some() => {
                report.decision = Some(Decision { verdict: Verdict::Abstain, reason: None, ..decision });
            }
            Ok(decision) => report.decision = Some(decision),
            Err(fault @ Fault::SideEffect(_)) => report.not_evaluated = Some(format!("it {fault}")),
            Err(Fault::Deadline) if deadline_from(started) < started + described.limits.timeout => {
                let message = format!(
                    "Policy `{}` had not answered when the hook's own timeout was about to pass. Lower the policies' \
                     timeouts, or raise the hook's in the agent's settings; `hookcli doctor` compares them.",
                    entry.name
                );
                report.failure = Some(Failure::new(FailureKind::Timeout, Some(&entry.name), message));
            }
            Err(fault) => report.failure = Some(Failure::of_policy(entry, &fault, described.limits, &run.log)),
        }
        (report.fuel, report.memory, report.log) = (run.fuel, run.memory, run.log);
        report
    }
}

/// Longer than any policy's timeout.
const FAR: Duration = Duration::from_secs(48 * 60 * 60);

fn failed(fault: Fault) -> Run<Decision> {
    Run { answer: Err(fault), fuel: 0, memory: 0, log: String::new() }
}

fn native(handler: &dyn Handler, call: &Call<'_>) -> Run<Decision> {
    match catch_unwind(AssertUnwindSafe(|| handler.handle(call))) {
        Ok(Ok(decision)) => Run { answer: Ok(decision), fuel: 0, memory: 0, log: String::new() },
        Ok(Err(_)) if Instant::now() >= call.deadline => failed(Fault::Deadline),
        Ok(Err(error)) => failed(Fault::Error(error.to_string())),
        Err(panic) => failed(Fault::Trap(panic_text(&*panic).to_owned())),
    }
}
