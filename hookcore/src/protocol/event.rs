//! A hook's input.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::EventKind;
use super::json::parse_json;

/// Why some input is not an event.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// There was nothing, or only white space.
    #[error("the input is empty; a hook expects one JSON event on standard input")]
    Empty,
    /// It doesn't parse.
    #[error("the input is not JSON: {0}")]
    Json(serde_json::Error),
    /// It holds so many small values that parsing it would take memory out of all proportion.
    #[error("the input is over the limit of {limit} JSON values, where an array or object counts as four")]
    TooManyValues {
        /// The most that an input of its length may hold.
        limit: usize,
    },
    /// It is JSON of another kind.
    #[error("the input is not a JSON object")]
    NotAnObject,
    /// A field that no decision can do without is missing, or of the wrong type.
    #[error("the event's `{field}` must be {expected}")]
    Field {
        /// Its path, such as `tool_input.command`.
        field: String,
        /// What belongs there.
        expected: &'static str,
    },
    /// A known event or tool input doesn't fit its typed view.
    #[error("`{name}` is not in its documented shape: {cause}")]
    Shape {
        /// The event or tool.
        name: String,
        /// What doesn't fit.
        cause: serde_json::Error,
    },
}

impl ProtocolError {
    pub(crate) fn field(field: impl Into<String>, expected: &'static str) -> Self {
        Self::Field { field: field.into(), expected }
    }
}

/// Where an event came from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Origin {
    /// The agent that sent it, such as `claude`.
    pub agent: String,
    /// The payload as it arrived, when it had to be translated.
    pub raw: Option<Value>,
    /// The folder where the session began.
    pub session_dir: Option<PathBuf>,
    /// Whether the agent runs with nobody to ask. `None` when there is no telling.
    pub headless: Option<bool>,
    /// Whether the tool call's target is on another file system than ours.
    pub remote: bool,
}

impl Default for Origin {
    fn default() -> Self {
        Self { agent: "claude".into(), raw: None, session_dir: None, headless: None, remote: false }
    }
}

/// One hook event, in Claude Code's shape whoever sent it.
///
/// Unknown events, fields and values are kept. Only what a guard can't do without is demanded: the event's
/// name and, before a tool call, the tool's name and input.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    kind: EventKind,
    json: Arc<Value>,
    origin: Origin,
}

impl Event {
    /// Parses a hook's standard input, which may start with a byte-order mark.
    pub fn from_slice(input: &[u8]) -> Result<Self, ProtocolError> {
        Self::from_value(parse_json(input)?)
    }

    /// Takes an event that is already parsed.
    pub fn from_value(json: Value) -> Result<Self, ProtocolError> {
        let event = Self::with_any_input(json)?;
        event.check_input().map(|()| event)
    }

    /// A guard that finds no command or path has nothing to object to, so their absence must not get that far.
    pub(crate) fn check_input(&self) -> Result<(), ProtocolError> {
        let call = self.tool_name().zip(self.tool_input().and_then(Value::as_object));
        call.filter(|_| self.kind.is_tool_gate()).map_or(Ok(()), |(tool, input)| check_subject(tool, input))
    }

    /// For whoever calls [`Self::check_input`] later, once it is known whether the config describes the tool.
    pub(crate) fn with_any_input(json: Value) -> Result<Self, ProtocolError> {
        if !json.is_object() {
            return Err(ProtocolError::NotAnObject);
        }
        let kind = EventKind::from_name(name_in(&json, "hook_event_name")?);
        if kind.is_tool_gate() {
            check_tool_call(&json)?;
        }
        Ok(Self { kind, json: Arc::new(json), origin: Origin::default() })
    }

    /// Which event this is.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// Its `hook_event_name`, also when the kind is unknown.
    pub fn name(&self) -> &str {
        self.text("hook_event_name").unwrap_or_default()
    }

    /// All of it, as a JSON object.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The payload as the agent sent it.
    pub fn raw(&self) -> &Value {
        self.origin.raw.as_ref().unwrap_or(&self.json)
    }

    /// A top-level field, if it is a string.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.json.get(field)?.as_str()
    }

    /// The session's id, or `""`.
    pub fn session_id(&self) -> &str {
        self.text("session_id").unwrap_or_default()
    }

    /// The working directory, or `""`.
    pub fn cwd(&self) -> &str {
        self.text("cwd").unwrap_or_default()
    }

    /// The tool, on a tool event.
    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    /// The tool's arguments, on a tool event.
    pub fn tool_input(&self) -> Option<&Value> {
        self.json.get("tool_input")
    }

    /// The id of the tool call. PermissionRequest has none, nor do some agents.
    pub fn tool_use_id(&self) -> Option<&str> {
        self.text("tool_use_id")
    }

    /// What a matcher is tested against. `None` when this kind of event ignores matchers.
    pub fn matcher_value(&self) -> Option<&str> {
        let value = self.text(self.kind.matcher_field()?).unwrap_or_default();
        match self.kind {
            EventKind::FileChanged => value.rsplit(std::path::is_separator).next(),
            _ => Some(value),
        }
    }

    /// The same event with other arguments for the tool, to judge a rewrite.
    #[must_use]
    pub fn with_tool_input(&self, input: Value) -> Self {
        let mut json = Value::clone(&self.json);
        if let Some(fields) = json.as_object_mut() {
            fields.insert("tool_input".into(), input);
        }
        Self { kind: self.kind, json: Arc::new(json), origin: self.origin.clone() }
    }

    /// The same event with other texts in it.
    #[cfg(feature = "host")]
    pub(crate) fn with_json(&self, json: Value) -> Self {
        Self { kind: self.kind, json: Arc::new(json), origin: self.origin.clone() }
    }

    /// Where it came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Where it came from, to add what the payload doesn't say.
    pub fn origin_mut(&mut self) -> &mut Origin {
        &mut self.origin
    }
}

impl serde::Serialize for Event {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Event {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

fn name_in<'a>(json: &'a Value, field: &str) -> Result<&'a str, ProtocolError> {
    let name = json.get(field).and_then(Value::as_str).filter(|name| !name.is_empty());
    name.ok_or_else(|| ProtocolError::field(field, "a name"))
}

fn check_tool_call(json: &Value) -> Result<(), ProtocolError> {
    name_in(json, "tool_name")?;
    if !json.get("tool_input").is_some_and(Value::is_object) {
        return Err(ProtocolError::field("tool_input", "an object"));
    }
    if json.get("cwd").is_some_and(|cwd| !cwd.is_string() && !cwd.is_null()) {
        return Err(ProtocolError::field("cwd", "a string"));
    }
    Ok(())
}

fn check_subject(tool: &str, input: &serde_json::Map<String, Value>) -> Result<(), ProtocolError> {
    let subject = match tool {
        "Monitor" if !input.contains_key("command") => return Ok(()),
        _ if super::tool_names::is_shell(tool) => "command",
        "Read" | "Write" | "Edit" | "Delete" => "file_path",
        "NotebookEdit" => "notebook_path",
        "ApplyPatch" => "patch",
        _ => return Ok(()),
    };
    match input.get(subject) {
        Some(Value::String(_)) => Ok(()),
        _ => Err(ProtocolError::field(format!("tool_input.{subject}"), "a string")),
    }
}
