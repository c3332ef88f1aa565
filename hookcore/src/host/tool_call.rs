//! The front door for a program that has tools of its own, and no agent's payload.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Failure, FailureKind, Host, Options, Outcome};
use crate::agents::EMBEDDED;
use crate::config::tools::{ACTS_AS, descriptions};
use crate::effects::ToolFields;
use crate::protocol::{Event, EventKind};

/// A call of a tool, for [`Host::before`] and [`Host::after`].
///
/// ```
/// use hookcore::{Host, ToolCall, ToolFields, Verdict};
/// use serde_json::json;
///
/// let host = Host::builder().default_policies().tool("shell", ToolFields::default().command("line")).build()?;
/// let call = ToolCall::new("shell", json!({"line": "sudo rm -rf ~"})).cwd("/srv/app");
/// assert_eq!(host.before(&call).verdict(), Verdict::Deny);
/// # Ok::<(), hookcore::BuildError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ToolCall {
    fields: Map<String, Value>,
    can_ask: bool,
    approved: bool,
    usual: Option<ToolFields>,
}

impl ToolCall {
    /// An input that isn't an object is taken as the field `input`.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        let input = if input.is_object() { input } else { json!({"input": input}) };
        let fields = [("tool_name".into(), tool.into().into()), ("tool_input".into(), input)].into_iter().collect();
        Self { fields, can_ask: true, approved: false, usual: None }
    }

    fn with(mut self, key: &str, text: String) -> Self {
        self.fields.insert(key.into(), text.into());
        self
    }

    /// Sets the folder that the tool works in. Default: this process's.
    pub fn cwd(self, folder: impl AsRef<Path>) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or_else(|_| folder.as_ref().into());
        self.with("cwd", folder.to_string_lossy().into_owned())
    }

    /// Sets the call's id, for the audit log.
    pub fn id(self, id: impl Into<String>) -> Self {
        self.with("tool_use_id", id.into())
    }

    /// Names the conversation, by which policies keep state.
    pub fn session(self, id: impl Into<String>) -> Self {
        self.with("session_id", id.into())
    }

    /// Says whether a person can be asked. Default: yes. Otherwise what would be a question is a denial.
    pub fn can_ask(self, can_ask: bool) -> Self {
        Self { can_ask, ..self }
    }

    /// Says that a person has approved this very call. What would be a question is then `allow`; a denial stands.
    pub fn approved(self, approved: bool) -> Self {
        Self { approved, ..self }
    }

    /// Describes the tool, unless the host has a description of it. For an adapter that knows its framework's tools.
    pub fn usually(self, fields: ToolFields) -> Self {
        Self { usual: Some(fields), ..self }
    }
}

impl Host {
    /// Judges a call before it runs. The verdict is never `defer`. If [`Outcome::input`] gives one, run that instead.
    pub fn before(&self, call: &ToolCall) -> Outcome {
        self.judge_call(call, EventKind::PreToolUse, None)
    }

    /// Judges what a call gave, or the text of its error. If [`Outcome::output`] gives one, the model must get that
    /// instead. A denial's reason is feedback for the model.
    pub fn after(&self, call: &ToolCall, output: Value) -> Outcome {
        self.judge_call(call, EventKind::PostToolUse, Some(output))
    }

    fn judge_call(&self, call: &ToolCall, kind: EventKind, output: Option<Value>) -> Outcome {
        let mut fields =
            if call.fields.contains_key("cwd") { call.fields.clone() } else { call.clone().cwd(".").fields };
        fields.insert("hook_event_name".into(), kind.name().into());
        fields.extend(output.map(|output| ("tool_response".into(), output)));
        let name = fields.get("tool_name").and_then(Value::as_str).unwrap_or_default();
        let mut described = descriptions(&self.base.layers, name, None).all;
        let usual = call.usual.clone().filter(|_| described.is_empty());
        described.extend(usual.clone());
        if !described.is_empty() {
            fields.insert(ACTS_AS.into(), described.iter().flat_map(ToolFields::acts_as).collect());
        }
        match Event::with_any_input(fields.into()) {
            Ok(mut event) => {
                let origin = event.origin_mut();
                (origin.agent, origin.headless) = (EMBEDDED.into(), Some(!call.can_ask));
                self.evaluate_with(&event, &Options { approved: call.approved, usual, ..Options::default() })
            }
            Err(error) => Outcome::refusal(Failure::new(FailureKind::Malformed, None, error.to_string())),
        }
    }
}
