//! What the dialects of agents that load a script of ours share. `runner.js` is the other end.

use std::time::Duration;

use serde_json::{Value, json};

use super::answer::Answer;
use super::quirks::{Quirks, WorkingFolder};
use super::setup::Hook;
use crate::protocol::Reply;

/// The field in which a script names its agent.
pub(super) const SENDER: &str = "hookcli_script_in";

pub(super) const QUIRKS: Quirks = Quirks {
    types: &["command"],
    groups: false,
    flat: true,
    default_timeout: Some(Duration::from_secs(600)),
    more_tools: &[],
    folder: WorkingFolder::Project,
    project_variables: &[],
    switches: &[],
    ..super::dialects::claude::QUIRKS
};

pub(super) fn entry(hook: &Hook) -> Value {
    json!({"command": hook.program, "args": hook.args, "timeout": hook.seconds})
}

pub(super) fn reply(answer: &Answer) -> Reply {
    answer.reply(json!({
        "verdict": answer.permission(),
        "reason": answer.reason,
        "input": answer.input,
        "output": answer.output,
        "context": answer.context,
        "notice": answer.notice,
    }))
}
