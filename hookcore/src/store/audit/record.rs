//! What a line of the log says.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{Event, Verdict, json};
use crate::secrets::{clip, redact};
use crate::store::Time;

pub(super) const FORMAT_VERSION: u32 = 1;
const TEXT_LIMIT: usize = 1000;
const NAME_LIMIT: usize = 300;

/// One decision, or one act of a person such as an approval. Readers ignore keys that they don't know.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The format version.
    pub v: u32,
    /// A UUID.
    pub id: String,
    /// When it was decided.
    pub time: Time,
    /// The hook event's name, `approve`, `deny`, `pause`, `unpause`, `allow` or `unallow` for a person's act, or the log's own `spend`,
    /// `void` or `prune`.
    pub event: String,
    /// Which agent called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The agent's session id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The agent's working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The tool's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The agent's id for the call, by which it is found in a transcript.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    /// The command or path, redacted and cut short.
    pub summary: String,
    /// The answer; none for a person's act.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The reason given, redacted and cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What each policy said.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<PolicyRecord>,
    /// The request for approval that was opened, decided or spent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<ApprovalNote>,
    /// The person who acted, or whose approval, refusal or pause settled this call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// If the tool's name or fields were not understood, the config's table that would describe it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown_tool: Option<String>,
    /// The call was put to the user, and has run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub confirmed: bool,
    /// The time that deciding took, in microseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub micros: Option<u64>,
    /// What a `prune` removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pruned: Option<Pruned>,
}

/// The end of what was pruned. Everything before it went too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pruned {
    /// The number of the last file.
    pub file: u64,
    /// The number of the last record.
    pub seq: u64,
    /// That record's hash.
    pub hash: String,
}

/// One policy's part in a decision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PolicyRecord {
    /// Its name in the config.
    pub policy: String,
    /// The config scope that it came from.
    pub scope: String,
    /// `enforce` or `monitor`; `waived` if a pause, an exception or an approval set its objection aside.
    pub mode: String,
    /// Its answer; none if it failed or was not evaluated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The rule that fired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Its reason, redacted and cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why it gave no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Fuel spent.
    pub fuel: u64,
    /// Time taken, in microseconds.
    pub micros: u64,
}

/// Points to a request for approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ApprovalNote {
    /// The request's id.
    pub id: String,
    /// Its state afterwards, such as `pending` or `used`.
    pub state: String,
}

impl Record {
    /// A record made now, with a fresh id.
    pub fn new(event: &str, summary: &str) -> Self {
        Self {
            v: FORMAT_VERSION,
            id: uuid::Uuid::now_v7().to_string(),
            time: Time::now(),
            event: clip(event, NAME_LIMIT).into_owned(),
            summary: Self::text(summary),
            ..Self::default()
        }
    }

    /// A record about a hook event, as yet without the decision.
    pub fn of(event: &Event) -> Self {
        Self {
            agent: name(&event.origin().agent),
            session: name(event.session_id()),
            cwd: name(event.cwd()),
            tool: event.tool_name().and_then(name),
            tool_use_id: event.tool_use_id().and_then(name),
            summary: summarize(event),
            ..Self::new(event.name(), "")
        }
    }

    /// A record about input that is no event, with what can still be read of who sent it.
    pub fn of_unreadable(event: &str, input: &[u8]) -> Self {
        let fields = json::salvage(input);
        let field = |keys: &[&str]| keys.iter().find_map(|key| name(fields.get(key)?.as_str()?));
        Self {
            session: field(&["session_id", "sessionId", "conversation_id"]),
            cwd: field(&["cwd"]),
            tool: field(&["tool_name", "toolName"]),
            tool_use_id: field(&["tool_use_id"]),
            ..Self::new(event, "unreadable input")
        }
    }

    /// The record that says that this one's act failed after it was logged.
    #[cfg(feature = "host")]
    pub(crate) fn voided(&self, why: &str) -> Self {
        Self { reason: Some(Self::text(why)), approval: self.approval.clone(), ..Self::new("void", &self.id) }
    }

    /// Free text as the log may hold it.
    pub(crate) fn text(raw: &str) -> String {
        redact(raw, TEXT_LIMIT)
    }
}

fn name(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| clip(text, NAME_LIMIT).into_owned())
}

/// What an event is about, redacted and cut short. Prompts, file contents and tool output are left out.
pub fn summarize(event: &Event) -> String {
    let field =
        |object: &'_ Value, keys: &[&str]| keys.iter().find_map(|key| object.get(key)?.as_str().map(Record::text));
    let Some(input) = event.tool_input() else {
        return match event.json().get("prompt").and_then(Value::as_str) {
            Some(prompt) => format!("a prompt of {} bytes", prompt.len()),
            None => field(event.json(), &["file_path"]).or(event.matcher_value().map(Record::text)).unwrap_or_default(),
        };
    };
    if let Some(patch) = input.get("patch").and_then(Value::as_str) {
        let files = patch.lines().filter_map(|line| line.strip_prefix("*** ")).filter(|line| line.contains(": "));
        return Record::text(&files.take(50).collect::<Vec<_>>().join(", "));
    }
    field(input, &["command", "file_path", "notebook_path", "url"])
        .unwrap_or_else(|| Record::text(&outline(input, 0).to_string()))
}

/// A small copy of a tool's input, so that a large one costs no more to describe.
fn outline(value: &Value, depth: usize) -> Value {
    const CONTENT_KEYS: [&str; 5] = ["content", "new_string", "old_string", "new_source", "prompt"];
    match value {
        Value::String(text) => redact(text, NAME_LIMIT).into(),
        Value::Array(_) | Value::Object(_) if depth == 3 => "…".into(),
        Value::Array(items) => items.iter().take(8).map(|item| outline(item, depth + 1)).collect(),
        Value::Object(fields) => {
            let shown = fields.iter().filter(|(key, _)| !CONTENT_KEYS.contains(&key.as_str())).take(12);
            shown.map(|(key, item)| (clip(key, NAME_LIMIT).into_owned(), outline(item, depth + 1))).collect()
        }
        other => other.clone(),
    }
}
