//! Judges a call once, however many of our hooks it sets off.
//!
//! One call reaches us twice when hooks are installed in two scopes, when an agent also runs another's hooks, and
//! when it raises two events for it. The first hook to arrive judges; the others wait and repeat its decision.

use serde_json::{Value, json};

use super::draft::Draft;
use super::{Case, deliver};
use crate::config::sha256_hex;
use crate::host::Outcome;
use crate::store::repeats::{self, Turn};

/// What stays the same when an agent describes one call in two formats.
const IDENTIFYING_FIELDS: &[&str] = &[
    "hook_event_name",
    "session_id",
    "turn_id",
    "agent_id",
    "cwd",
    "tool_name",
    "tool_use_id",
    "prompt",
    "message",
    "source",
    "stop_hook_active",
];

impl Case<'_> {
    /// The outcome of `decide`, or the decision of another hook that this same call has set off.
    pub(super) fn once_for_all_hooks(self, decide: impl FnOnce() -> Outcome) -> Outcome {
        let hook = self.options.hook.as_deref().filter(|_| !self.options.dry_run);
        let Some((hook, data_dir)) = hook.zip(self.host.environment.data_dir.as_deref()) else { return decide() };
        let hook = digest(&[Some(&hook.into()), self.event().raw().get("hook_event_name")]);
        match repeats::take_turn(data_dir, self.call_id(), hook, self.options.deadline) {
            Some(Turn::Repeat(decision)) => {
                deliver::outcome(self.event(), Draft { decision: *decision, ..Draft::default() })
            }
            Some(Turn::First(claim)) => {
                let outcome = decide();
                claim.share(outcome.decision());
                outcome
            }
            None => decide(),
        }
    }

    /// Covers the config too, so that a hook never repeats a decision that was reached under other rules.
    fn call_id(self) -> String {
        let (event, base) = (self.event(), &self.host.base);
        let files: Vec<_> = base.layers.iter().map(|layer| (layer.scope, sha256_hex(&layer.text))).collect();
        let policies: Vec<_> = self.plan.entries.iter().map(|entry| &entry.identity).collect();
        let config = json!([self.host.environment.home.to_string_lossy(), files, policies, self.plan.problems.len()]);
        let mut parts = vec![Some(&config)];
        if event.origin().raw.is_none() {
            parts.push(Some(event.json()));
        } else {
            let command = event.json().pointer("/tool_input/command").filter(|_| event.tool_name() == Some("Bash"));
            parts.push(command.or(event.tool_input()));
            parts.extend(IDENTIFYING_FIELDS.iter().map(|field| event.json().get(field)));
        }
        digest(&parts)
    }
}

fn digest(parts: &[Option<&Value>]) -> String {
    sha256_hex(serde_json::to_vec(parts).unwrap_or_default())
}
