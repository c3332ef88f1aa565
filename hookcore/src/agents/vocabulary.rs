//! The names that an agent's settings may use, and a call in its dialect, for checking a setup.

use serde_json::{Value, json};

use super::Agent;
use super::dialect::SHELL;
use crate::protocol::EventKind;

impl Agent {
    /// The events that it can be hooked on, by its own names.
    pub fn events(self) -> Vec<(&'static str, EventKind)> {
        match &self.0.translation {
            Some(translation) => translation.events.iter().map(|event| (event.name, event.kind)).collect(),
            None => EventKind::ALL.iter().map(|kind| (kind.name(), *kind)).collect(),
        }
    }

    /// The tools that are translated, as (its name, Claude Code's). It has others.
    pub fn translated_tools(self) -> Vec<(&'static str, &'static str)> {
        self.0.translation.iter().flat_map(|known| known.tools).map(|tool| (tool.native, tool.name)).collect()
    }

    /// A payload that is taken for this agent's: a shell command, announced by the event of this name.
    pub fn shell_payload(self, event: &str, session_id: &str, cwd: &str, command: &str) -> Value {
        let shell = self.translated_tools().into_iter().find(|(_, ours)| [SHELL, "Bash"].contains(ours));
        let mut payload = json!({
            "hook_event_name": event,
            "session_id": session_id,
            "cwd": cwd,
            "tool_name": shell.map_or(SHELL, |(theirs, _)| theirs),
            "tool_input": {"command": command},
            "command": command,
        });
        if let Some(fields) = payload.as_object_mut() {
            fields.extend(self.0.signs.iter().map(|(key, sign)| ((*key).into(), (*sign).into())));
        }
        payload
    }

    /// Whether we know what it means by a tool of this name, which is Claude Code's if it was translated.
    #[cfg(feature = "host")]
    pub(crate) fn knows_tool(self, name: &str) -> bool {
        [crate::protocol::tool_names::COMMON, self.quirks().more_tools].iter().any(|tools| tools.contains(&name))
    }
}
