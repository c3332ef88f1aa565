//! Gives the model the output without its secrets, and makes every text that leaves the host safe to show.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::Case;
use super::draft::{Draft, lines, tell_user};
use super::screen::Screened;
use super::settle::Settled;
use crate::agents::can_replace_output;
use crate::effects::{Effects, Workspace};
use crate::host::plan::builtins;
use crate::host::{Host, Report};
use crate::mask::{self, MaskedStream, Masker, Prints};
use crate::protocol::{Decision, Event, EventKind, visible};

const EXPLANATION: &str = "hookcli replaces secrets in tool output with markers of the form `[hidden: NAME]`. The real \
    values are still in the files and the environment. Never write a marker into a file or a command. To use a secret \
    without seeing it, refer to its variable, let the program load it, or pass it on: `TOKEN=$(pass show x) make deploy`.";

/// A decision whose texts may be shown and stored.
pub(super) struct Masked(Draft);

impl Masked {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Settled {
    pub(super) fn mask(self, case: Case<'_>, screened: &Screened) -> Masked {
        let mut draft = self.into_draft();
        if matches!(case.event().kind(), EventKind::PostToolUse | EventKind::PostToolUseFailure) {
            replace_output(case, screened, &mut draft);
            explain(case, &mut draft.decision);
        }
        let Decision { reason, extra, .. } = &mut draft.decision;
        for text in [reason, &mut extra.user_message, &mut extra.halt].into_iter().flatten() {
            *text = visible::text(&text.replace("\r\n", "\n"));
        }
        Masked(draft)
    }
}

fn replace_output(case: Case<'_>, screened: &Screened, draft: &mut Draft) {
    let (event, extra) = (case.event(), &mut draft.decision.extra);
    let can_replace = can_replace_output(event);
    if can_replace && !screened.hidden.is_empty() && extra.updated_output.is_none() {
        extra.updated_output = extra.updated_mcp_output.take().or_else(|| output_of(event).cloned());
    }
    // Nobody knows what a policy that failed would have hidden. The built-ins hide nothing.
    let might_hide =
        |report: &Report| report.blocking_failure().is_some() && builtins::source(&report.policy).is_none();
    if draft.reports.iter().any(might_hide) || !draft.problems.is_empty() {
        withhold(event, &mut draft.decision);
    }
    if screened.hidden.is_empty() {
        return;
    }
    let names = Vec::from_iter(screened.hidden.iter().map(String::as_str)).join(", ");
    let (rule, reason) = match can_replace {
        true => ("mask.hidden", format!("Hid {names}.")),
        false => ("mask.missed", format!("The model saw {names} in this output, which no hook can replace.")),
    };
    if !can_replace {
        tell_user(&mut draft.decision, format!("hookcli: {reason}"));
    }
    let decision = Decision { rule: Some(rule.into()), reason: Some(reason), ..Decision::abstain() };
    draft.reports.push(Report::of_host(mask::NAME, decision));
}

/// What Gemini CLI gives the model for a failed call is only in its own payload.
fn output_of(event: &Event) -> Option<&Value> {
    let json = event.json();
    json.get("tool_response").or_else(|| event.raw().pointer("/tool_response/llmContent")).or_else(|| json.get("error"))
}

/// Keeps from the model an output that could not be checked.
pub(super) fn withhold(event: &Event, decision: &mut Decision) {
    if !event.kind().is_tool_gate() && event.tool_name().is_some() && can_replace_output(event) {
        decision.extra.updated_output = Some(mask::withheld(event.json().get("tool_response")));
        decision.extra.updated_mcp_output = None;
    }
}

/// Tells the model what a marker is, and the user what isn't masked, each once in a session.
fn explain(case: Case<'_>, decision: &mut Decision) {
    let (event, Some(masker)) = (case.event(), case.subject.masker()) else { return };
    let is_new = |key: &str| {
        case.options.dry_run || case.host.once.first_time(&format!("mask {} {key}", event.session_id())).unwrap_or(true)
    };
    // The shell prefix may have put the markers there.
    let outputs = ["tool_response", "error"].into_iter().filter_map(|field| event.json().get(field));
    let reason = decision.reason.clone().map(Value::String);
    let has_marker = outputs.chain(&reason).any(|output| masker.is_marked(output));
    if has_marker && is_new(event.text("agent_id").unwrap_or_default()) {
        decision.context = lines(decision.context.take().into_iter().chain([EXPLANATION.into()]));
    }
    for gap in masker.gaps.iter().filter(|gap| is_new(gap)) {
        tell_user(decision, format!("hookcli: {gap}"));
    }
}

impl Host {
    /// Masks the output of a shell command while it runs. None if masking is off.
    #[doc(hidden)] // Shared with hookcli; not part of the API.
    pub fn masked_stream(&self, command: &str, cwd: &Path) -> Option<MaskedStream> {
        let settings = self.plan_in(cwd).masking.clone()?;
        let workspace = Workspace::discover(cwd, None, &self.environment.home);
        let prints = Prints::of(&Effects::of_command(command, &workspace));
        Some(MaskedStream::new(Arc::new(Masker::of_process(&workspace, &settings)), prints))
    }
}
