//! A lowered decision, in the pieces that dialects build their replies from.

use serde_json::Value;

use super::dialect::{NativeEvent, Power};
use crate::protocol::{Decision, Reply, Role, Verdict, joined};

/// Holds only what the event honours.
pub(super) struct Answer {
    pub event: NativeEvent,
    pub verdict: Verdict,
    /// Never blank on a denial, and absent without a verdict.
    pub reason: Option<String>,
    pub context: Option<String>,
    pub halt: Option<String>,
    pub notice: Option<String>,
    /// The tool's complete new arguments, by the agent's names.
    pub input: Option<Value>,
    /// What the model should get instead of the tool's output.
    pub output: Option<String>,
    /// The same in the shape of `tool_response`.
    pub shaped_output: Option<Value>,
    /// A message for the user that only the agent's log can take.
    log: Option<String>,
}

impl Answer {
    pub fn new(event: NativeEvent, decision: Decision, input: Option<Value>) -> Self {
        let Decision { verdict, reason, context, extra, .. } = decision.capped();
        let (notice, log) =
            if event.can(Power::Notice) { (extra.user_message, None) } else { (None, extra.user_message) };
        let shaped_output = extra.updated_output.or(extra.updated_mcp_output);
        let output = shaped_output.as_ref().map(output_text);
        let reason = reason.filter(|_| verdict != Verdict::Abstain);
        Self { event, verdict, reason, context, halt: extra.halt, notice, input, output, shaped_output, log }
    }

    /// The reason, if this is a denial.
    pub fn denial(&self) -> Option<&str> {
        self.reason.as_deref().filter(|_| self.verdict == Verdict::Deny)
    }

    /// The verdict's name, unless there is none.
    pub fn permission(&self) -> Option<&'static str> {
        (self.verdict != Verdict::Abstain).then(|| self.verdict.name())
    }

    /// The value of `continue`.
    pub fn proceed(&self) -> Option<bool> {
        self.halt.as_ref().map(|_| false)
    }

    /// `hookSpecificOutput` with these fields, or null if all of them are.
    pub fn specific(&self, event_name: &str, fields: Value) -> Value {
        match without_nulls(fields) {
            Value::Object(mut fields) if !fields.is_empty() => {
                fields.shift_insert(0, "hookEventName".into(), event_name.into());
                Value::Object(fields)
            }
            _ => Value::Null,
        }
    }

    /// Prints the object without its null fields, and exits 0. An empty one is `{}`, which all take as no opinion.
    pub fn reply(&self, object: Value) -> Reply {
        let stderr = self.log.as_ref().map(|log| format!("{log}\n")).unwrap_or_default();
        Reply { stdout: format!("{}\n", without_nulls(object)), stderr, exit_code: 0 }
    }

    /// The same, but a denial on a gate also exits 2 with its reason on stderr, to outlast damage to stdout.
    /// Not on Windows, where PowerShell may turn that into an exit code that voids the reply.
    pub fn reply_with_exit_code(&self, object: Value) -> Reply {
        let reply = self.reply(object);
        match self.denial().filter(|_| self.event.kind.role() == Role::Gate && !cfg!(windows)) {
            Some(reason) => Reply { stderr: format!("{reason}\n"), exit_code: 2, ..reply },
            None => reply,
        }
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// These agents take a replaced output as text, and a policy gives it in the shape of `tool_response`.
fn output_text(output: &Value) -> String {
    let field = |key| output.get(key).and_then(Value::as_str).map(str::to_owned);
    let text = match output {
        Value::String(text) => joined(Some(text.clone()), None),
        _ if field("stdout").is_some() => joined(field("stdout"), field("stderr")),
        _ => Some(output.to_string()),
    };
    text.unwrap_or_else(|| "(A hook removed the output.)".into())
}
