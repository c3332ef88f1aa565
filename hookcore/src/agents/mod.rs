//! The dialects of coding agents: Claude Code and the others in [`Agent::ALL`].
//!
//! [`Agent::decode`] turns any of their payloads into an [`Event`] in Claude Code's shape, so that one policy
//! serves them all. [`encode`] answers in the form that the sender obeys, after [`lower`] has replaced whatever
//! it would ignore with the next safe answer.
//!
//! ```
//! use hookcore::agents::{self, Agent};
//! use hookcore::protocol::Decision;
//!
//! let input = br#"{"hook_event_name": "BeforeTool", "tool_name": "write_file",
//!                  "cwd": "/srv/app", "tool_input": {"file_path": "app.toml", "content": ""}}"#;
//! let event = Agent::GEMINI.decode(input, None)?;
//! assert_eq!((event.name(), event.tool_name()), ("PreToolUse", Some("Write")));
//!
//! let reply = agents::encode(&event, &Decision::deny("app.toml is generated."));
//! assert_eq!(reply.stdout.trim(), r#"{"decision":"deny","reason":"app.toml is generated."}"#);
//! # Ok::<(), hookcore::protocol::ProtocolError>(())
//! ```

mod answer;
#[cfg(feature = "host")]
mod bypass;
mod dialect;
mod dialects;
#[cfg(feature = "host")]
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod edits;
mod launcher;
#[doc(hidden)] // The same.
pub mod layout;
mod lower;
#[doc(hidden)] // The same.
pub mod quirks;
mod registration;
mod script;
mod setup;
mod translate;
mod vocabulary;

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use self::dialect::Dialect;
pub use self::launcher::Launcher;
#[cfg(feature = "host")]
pub(crate) use self::lower::can_replace_output;
pub use self::lower::{encode, lower};
pub use self::registration::{RegisteredHook, Registration, is_own_command};
pub use self::setup::{Places, SettingsScope};
use crate::protocol::{Event, EventKind, ProtocolError, Reply, Role, parse_json};

/// The sender of a call that came by `Host::before`. It honours all that Claude Code does, but can't be resumed.
pub(crate) const EMBEDDED: &str = "embedded";

/// A coding agent whose hooks we can answer.
#[derive(Clone, Copy)]
pub struct Agent(&'static Dialect);

/// A name that is no agent's.
#[derive(Debug, thiserror::Error)]
#[error("there is no agent `{0}`; the agents are {names}", names = Agent::ALL.iter().map(|agent| agent.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownAgent(String);

impl Agent {
    /// The agent with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|agent| agent.name() == name)
    }

    /// The agent that sent an event.
    pub fn of(event: &Event) -> Self {
        Self::named(&event.origin().agent).unwrap_or_default()
    }

    /// Its name for `--agent` and for policies, such as `gemini`.
    pub const fn name(self) -> &'static str {
        self.0.name
    }

    /// Its product name, such as `Gemini CLI`.
    pub const fn title(self) -> &'static str {
        self.0.title
    }

    /// Parses the input of a hook that was registered with this agent.
    ///
    /// Some agents run hooks from another's settings, so the payload has the last word on who sent it: see
    /// [`Agent::of`]. `event_hint` is the event that the hook was registered for, which some payloads leave out.
    pub fn decode(self, input: &[u8], event_hint: Option<&str>) -> Result<Event, ProtocolError> {
        let event = self.decode_for_host(input, event_hint)?;
        event.check_input().map(|()| event)
    }

    /// The same, but it leaves a call without its command or path for a host to refuse, whose config may say where that is.
    #[doc(hidden)] // Shared with hookcli; not part of the API.
    pub fn decode_for_host(self, input: &[u8], event_hint: Option<&str>) -> Result<Event, ProtocolError> {
        let raw = parse_json(input)?;
        let event = self.sender(&raw).0.translate(raw, event_hint)?;
        // No policy takes an unknown event, so a garbled name would walk through the gate.
        let is_other = |name: &str| event.raw().get("hook_event_name").is_none_or(|sent| sent != name);
        if event.kind() == EventKind::Unknown && event_hint.is_some_and(|name| self.is_gate(name) && is_other(name)) {
            return Err(ProtocolError::field("hook_event_name", "the event that this hook is registered for"));
        }
        Ok(event)
    }

    fn is_gate(self, name: &str) -> bool {
        self.events().iter().any(|(own, kind)| *own == name && kind.role() == Role::Gate)
    }

    /// The reply when there is no event to answer: for unreadable input, a panic or a missed deadline.
    ///
    /// It blocks a gate, and an event of unknown kind. It never blocks a stop, since nothing would end that loop.
    pub fn refuse(self, event_hint: Option<&str>, message: &str) -> Reply {
        lower::refuse(self.0, event_hint, message, None)
    }

    /// The same, and after a tool call the model gets `output` in place of the tool's, if the agent allows that.
    #[doc(hidden)] // Shared with hookcli; not part of the API.
    pub fn refuse_replacing(self, event_hint: Option<&str>, message: &str, output: Value) -> Reply {
        lower::refuse(self.0, event_hint, message, Some(output))
    }

    /// The name of the event in a payload that may not [`decode`](Self::decode), and who sent it.
    /// With these, [`refuse`](Self::refuse) can answer in the right form.
    pub fn identify(self, input: &[u8]) -> (Self, Option<String>) {
        let raw = crate::protocol::json::salvage(input);
        (self.sender(&raw), raw.get("hook_event_name").and_then(Value::as_str).map(str::to_owned))
    }

    fn sender(self, raw: &Value) -> Self {
        // The default agent is also what a caller gets by naming none, so any payload may arrive there.
        let may_call = |other: &Self| self == Self::default() || other.0.borrows_from.contains(&self.name());
        Self::ALL.iter().copied().filter(may_call).find(|other| (other.0.recognises)(raw)).unwrap_or(self)
    }
}

/// Adds what only the hook's environment tells: where the session began, and whether anybody is there to ask.
pub fn read_hints(event: &mut Event, env: impl Fn(&str) -> Option<String>) {
    let dialect = Agent::of(event).0;
    let origin = event.origin_mut();
    let folder = dialect.session_dir_variable.and_then(&env).map(PathBuf::from).filter(|folder| folder.is_absolute());
    origin.session_dir = folder.or(origin.session_dir.take());
    origin.headless = origin.headless.or_else(|| (dialect.headless)(&env));
}

impl Default for Agent {
    fn default() -> Self {
        Self::CLAUDE
    }
}

impl PartialEq for Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Agent {}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Agent").field(&self.name()).finish()
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl std::str::FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(name: &str) -> Result<Self, UnknownAgent> {
        Self::named(name).ok_or_else(|| UnknownAgent(name.into()))
    }
}

impl serde::Serialize for Agent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
