//! Hides the secrets in an event, so that no policy learns them from it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Case;
use crate::mask::{Hidden, Masker, Prints};
use crate::protocol::{Event, EventKind};
use crate::sandbox::Subject;

/// The fields that hold a tool's output, in Claude Code's payloads and the other agents' own.
const OUTPUTS: &[&str] =
    &["tool_response", "error", "tool_output", "toolResult", "tool_result", "output", "result_json", "error_message"];
/// These may quote an output.
const QUOTES: &[&str] = &["tool_calls", "last_assistant_message", "compact_summary"];

/// The event as the policies see it.
pub(super) struct Screened {
    pub(super) subject: Arc<Subject>,
    /// The names of the secrets that it held.
    pub(super) hidden: Hidden,
}

impl Case<'_> {
    pub(super) fn screen(self) -> Screened {
        let Self { subject, plan, .. } = self;
        subject.mask_with(plan.masking.clone());
        let mut hidden = Hidden::new();
        let is_after_call = matches!(subject.event.kind(), EventKind::PostToolUse | EventKind::PostToolUseFailure);
        let fields = if is_after_call { OUTPUTS } else { QUOTES };
        let is_needed = fields.iter().any(|field| subject.event.json().get(field).is_some())
            && (is_after_call || plan.entries.iter().any(|entry| !entry.rules_out(&subject.event)));
        let safe = is_needed.then(|| subject.masker()).flatten().and_then(|masker| {
            let prints = if is_after_call { Prints::of(subject.effects()) } else { Prints::Anything };
            masked(&subject.event, fields, masker, &prints, &mut hidden)
        });
        Screened { subject: safe.map_or_else(|| Arc::clone(subject), |event| subject.with_output_of(event)), hidden }
    }
}

/// None if it holds no secret.
fn masked(event: &Event, fields: &[&str], masker: &Masker, prints: &Prints, hidden: &mut Hidden) -> Option<Event> {
    let (mut json, mut changed) = (event.json().clone(), false);
    for (_, value) in entries(&mut json).filter(|(key, _)| fields.contains(&key.as_str())) {
        changed |= masker.output(value, prints, hidden);
    }
    let mut event = event.with_json(json);
    for (key, value) in event.origin_mut().raw.iter_mut().flat_map(entries) {
        if OUTPUTS.contains(&key.as_str()) {
            bytes_as_text(value);
            changed |= masker.output(value, prints, hidden);
        } else {
            masker.output(value, &Prints::Anything, &mut Hidden::new());
        }
    }
    changed.then_some(event)
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

/// Grok Build sends what a program printed as arrays of bytes, in which no secret would be found.
fn bytes_as_text(output: &mut Value) {
    for (_, value) in entries(output).filter(|(key, _)| matches!(key.as_str(), "output" | "stdout" | "stderr")) {
        if let Some(bytes) = value.is_array().then(|| Vec::<u8>::deserialize(&*value).ok()).flatten() {
            *value = String::from_utf8_lossy(&bytes).into();
        }
    }
}
