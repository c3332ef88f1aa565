//! What a failure does to a decision, by the kind of event.

use crate::config::Mode;
use crate::host::stages::draft::{block, lines, tell_user};
use crate::host::{Failure, FailureKind, Report};
use crate::protocol::{Decision, Event, EventKind, Role, Verdict};

/// The failures on one event, sorted by what follows from them.
#[derive(Default)]
pub(in crate::host) struct Failures<'a> {
    pub(in crate::host) closed: Vec<&'a Failure>,
    warnings: Vec<&'a Failure>,
}

impl<'a> Failures<'a> {
    pub(in crate::host) fn sort(event: &Event, reports: &'a [Report], problems: &'a [Failure]) -> Self {
        // A blocked prompt makes a headless run exit 0 having done nothing, and leaves nobody to mend the config.
        let is_prompt = matches!(event.kind(), EventKind::UserPromptSubmit | EventKind::UserPromptExpansion);
        let problems = problems.iter().map(|failure| (failure, !(is_prompt && failure.kind() == FailureKind::Config)));
        let reports = reports.iter().filter(|report| report.mode == Mode::Enforce).filter_map(|report| {
            let failure = report.failure.as_ref()?;
            let misconfigured = report.undescribed && failure.kind() != FailureKind::Compiling;
            Some((failure, report.blocking_failure().is_some() && !(is_prompt && misconfigured)))
        });
        let mut sorted = Self::default();
        for (failure, closed) in problems.chain(reports) {
            if closed { &mut sorted.closed } else { &mut sorted.warnings }.push(failure);
        }
        sorted
    }

    /// `first_time` says whether this stop has not been blocked by a failure before, and notes that it now has.
    pub(in crate::host) fn apply(&self, event: &Event, decision: &mut Decision, first_time: impl FnOnce() -> bool) {
        let text = |failures: &[&Failure]| lines(failures.iter().map(ToString::to_string));
        if let Some(warning) = text(&self.warnings) {
            tell_user(decision, format!("hookcli: {warning}"));
        }
        let Some(cause) = text(&self.closed) else { return };
        match event.kind().role() {
            Role::Gate => block(decision, format!("Blocked, because the hook could not judge this. {cause}")),
            Role::Continuation if !is_continuing(event) && first_time() => {
                block(decision, format!("A check could not be made; tell the user so. {cause}"));
            }
            Role::Continuation => tell_user(decision, format!("hookcli let this go ahead unchecked. {cause}")),
            Role::Observer => {
                let notice = format!("hookcli: {cause}");
                if event.kind().takes_context() {
                    decision.context = lines(decision.context.take().into_iter().chain([notice.clone()]));
                }
                tell_user(decision, notice);
            }
        }
        // Whatever the others said, they said it without the one that failed.
        if decision.verdict == Verdict::Allow {
            decision.verdict = Verdict::Abstain;
        }
    }
}

/// Whether the event says that a hook has already sent the agent back to work. None if it doesn't say.
pub(in crate::host) fn stop_hook_active(event: &Event) -> Option<bool> {
    event.json().get("stop_hook_active")?.as_bool()
}

fn is_continuing(event: &Event) -> bool {
    stop_hook_active(event) == Some(true)
}
