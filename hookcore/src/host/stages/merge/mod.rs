//! Makes one decision of the policies' answers and failures.

mod answers;
mod fail_closed;
mod notices;

pub(super) use self::fail_closed::Failures;
use self::fail_closed::stop_hook_active;
use super::Case;
use super::draft::Draft;
use super::judge::Hearing;
use crate::config::Mode;
use crate::host::Options;
use crate::protocol::{Event, EventKind, Verdict};

/// What the policies decide together.
pub(super) struct Merged(Draft);

impl Merged {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Hearing {
    pub(super) fn merge(self, case: Case<'_>) -> Merged {
        let Self { reports, mut problems, overruled, waivers } = self;
        let event = case.event();
        let (mut decision, conflicts) = answers::merge(event, &reports);
        problems.extend(conflicts);
        Failures::sort(event, &reports, &problems).apply(event, &mut decision, || is_first_blocked_stop(case));
        if event.kind() == EventKind::PermissionRequest && decision.verdict == Verdict::Allow && !is_unopposed(case) {
            (decision.verdict, decision.rule, decision.reason) = (Verdict::Abstain, None, None);
        }
        notices::mention(case, overruled, &mut decision);
        Merged(Draft { decision, reports, problems, waivers, ..Draft::default() })
    }
}

fn is_first_blocked_stop(case: Case<'_>) -> bool {
    let event = case.event();
    let subject = event.text("task_id").or(event.text("teammate_name")).unwrap_or_default();
    let key = format!("blocked {} {} {subject}", event.session_id(), event.name());
    // Where nothing can be remembered, blocking could loop for ever.
    stop_hook_active(event).is_some() || case.options.dry_run || case.host.once.first_time(&key).unwrap_or(false)
}

/// Our own `ask` raises a PermissionRequest, which we must not then answer in the user's place.
fn is_unopposed(case: Case<'_>) -> bool {
    let mut json = case.event().json().clone();
    if let Some(fields) = json.as_object_mut() {
        fields.insert("hook_event_name".into(), EventKind::PreToolUse.name().into());
    }
    Event::from_value(json).is_ok_and(|mut call| {
        *call.origin_mut() = case.event().origin().clone();
        let options = Options { dry_run: true, ..case.options.clone() };
        let hearing = Case { subject: &case.subject.with_event(call), options: &options, ..case }.judge();
        let mut counted = hearing.reports.iter().filter(|report| report.mode == Mode::Enforce);
        counted.all(|report| report.decision.as_ref().is_some_and(|decision| decision.verdict <= Verdict::Allow))
    })
}
