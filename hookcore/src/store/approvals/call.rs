//! The call that a request is about, and what makes two calls the same.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::protocol::Event;
use crate::secrets::{clip, redact};

/// How much of a call is shown. The digest covers all of it.
const TEXT_LIMIT: usize = 256 << 10;

/// Why a person is needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A policy deferred the call, which waits for an answer.
    Held,
    /// A policy denied the call. Nothing waits, but an approval lets the next attempt through.
    Blocked,
}

/// One call, as a person needs to see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// Why a person is needed.
    pub kind: Kind,
    /// Which agent called.
    pub agent: String,
    /// The agent's session id.
    pub session: String,
    /// The tool's name, or the event's if it is not about a tool.
    pub tool: String,
    /// The agent's working folder.
    pub cwd: String,
    /// The command, or else the input as JSON. A blocked call's is redacted, since a secret may be why it was blocked.
    pub text: String,
    /// Whether `text` stops short of the call's end.
    pub truncated: bool,
    /// The SHA-256 of the whole input.
    pub digest: String,
    /// The policies that objected, each as `policy` or `policy: rule`.
    #[serde(default)]
    pub rules: Vec<String>,
    /// What they said.
    #[serde(default)]
    pub reason: String,
    /// The shell command that resumes the session, if it can be resumed.
    #[serde(default)]
    pub resume: Option<String>,
}

impl Call {
    /// The call that an event is about.
    pub fn of(event: &Event, kind: Kind) -> Self {
        let mut input = subject(event);
        let is_shell = event.tool_name().is_some_and(crate::protocol::tool_names::is_shell);
        if let (Kind::Blocked, true, Some(fields)) = (kind, is_shell, input.as_object_mut()) {
            // The model writes a second attempt afresh, and rarely captions it the same.
            fields.remove("description");
        }
        input.sort_all_objects();
        let whole = if is_shell { command_text(&input) } else { format!("{input:#}") };
        let text = if kind == Kind::Held { clip(&whole, TEXT_LIMIT).into_owned() } else { redact(&whole, TEXT_LIMIT) };
        Self {
            kind,
            agent: event.origin().agent.clone(),
            session: event.session_id().to_owned(),
            tool: event.tool_name().unwrap_or(event.name()).to_owned(),
            cwd: event.cwd().to_owned(),
            truncated: whole.len() > TEXT_LIMIT,
            text,
            digest: hex::encode(Sha256::digest(input.to_string())),
            rules: Vec::new(),
            reason: String::new(),
            resume: None,
        }
    }

    /// The same for calls that one request covers. It includes the text, so that a client can't have one thing shown
    /// and another approved. A block is lifted only for the rules that the person saw.
    pub(super) fn key(&self) -> String {
        let rules = (self.kind == Kind::Blocked).then_some(&self.rules);
        // A resumed session has lost its folder, and the host takes a POSIX shell back there.
        let may_move = self.kind == Kind::Held && self.agent == "claude" && self.tool != "PowerShell";
        let cwd = (!may_move).then_some(&self.cwd);
        let parts = serde_json::json!([
            self.agent,
            self.session,
            self.tool,
            self.digest,
            self.text,
            self.truncated,
            rules,
            cwd
        ]);
        hex::encode(Sha256::digest(parts.to_string()))
    }
}

/// The tool's input, or for any other event what is left without the fields that change from one attempt to the next.
fn subject(event: &Event) -> Value {
    const AMBIENT: [&str; 11] = [
        "hook_event_name",
        "session_id",
        "session_title",
        "transcript_path",
        "cwd",
        "prompt_id",
        "permission_mode",
        "effort",
        "model",
        "context_window",
        "context_tokens",
    ];
    match event.tool_input() {
        Some(input) => input.clone(),
        None => {
            let fields = event.json().as_object().into_iter().flatten();
            fields
                .filter(|(key, _)| !AMBIENT.contains(&key.as_str()))
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        }
    }
}

/// The command, under whatever else changes how it runs.
fn command_text(input: &Value) -> String {
    let Some(command) = input.get("command").and_then(Value::as_str) else { return format!("{input:#}") };
    let others =
        input.as_object().into_iter().flatten().filter(|(key, _)| !matches!(key.as_str(), "command" | "description"));
    others.map(|(key, value)| format!("# {key}: {value}\n")).chain([command.to_owned()]).collect()
}
