//! Tells the user what of a project's config is not in force.

use crate::host::stages::Case;
use crate::host::stages::draft::tell_user;
use crate::protocol::{Decision, EventKind};

/// Once in each session. `overruled` says that an untrusted rule has just answered with more than it may.
pub(super) fn mention(case: Case<'_>, overruled: bool, decision: &mut Decision) {
    let event = case.event();
    // On most other events the user wouldn't see it.
    let shown = matches!(event.kind(), EventKind::SessionStart | EventKind::UserPromptSubmit | EventKind::PreToolUse);
    for notice in case.plan.notices.iter().filter(|notice| shown && (overruled || !notice.on_demand)) {
        let key = format!("{} {}", notice.key, event.session_id());
        if case.options.dry_run || case.host.once.first_time(&key).unwrap_or(true) {
            tell_user(decision, format!("hookcli: {}", notice.text));
        }
    }
}
