//! How an agent reads hooks, whoever wrote them. Each dialect states where it differs from Claude Code.

use std::time::Duration;

use serde_json::Value;

use super::Agent;

/// What `doctor` and `list` must know to read an agent's settings as it does.
#[derive(Debug, Clone, Copy)]
pub struct Quirks {
    /// The kinds of handler that it runs.
    pub types: &'static [&'static str],
    /// Whether handlers may stand in groups.
    pub groups: bool,
    /// Whether they may stand alone.
    pub flat: bool,
    /// The seconds that a `timeout` stands for.
    pub seconds: fn(f64) -> f64,
    /// `None` if it depends on the event.
    pub default_timeout: Option<Duration>,
    /// The only keys that a file may have, if that is restricted.
    pub root_keys: Option<&'static [&'static str]>,
    /// Whether one bad entry or unknown event costs the whole file.
    pub strict: bool,
    /// Whether a bad entry costs its general settings file, though not a file of hooks.
    pub strict_settings: bool,
    /// Events that it has and that we don't translate.
    pub more_events: &'static [&'static str],
    /// Whether it also takes Claude Code's names for events and tools.
    pub claude_names: bool,
    /// Tools that matchers may name, besides the translated ones.
    pub more_tools: &'static [&'static str],
    /// Whether a name in a matcher may be an MCP tool's.
    pub is_mcp_tool: fn(&str) -> bool,
    /// Whether the matcher of this tool event is tested against the tool's name.
    pub matches_tool_name: fn(&str) -> bool,
    /// Whether a matcher is always a regular expression, even when it looks like a list of names.
    pub regex_only: bool,
    /// Where hooks start.
    pub folder: WorkingFolder,
    /// The variables in which hooks are given the project's folder, its own first.
    pub project_variables: &'static [&'static str],
    /// Whether exit code 1 blocks a tool call.
    pub exit_one_blocks: bool,
    /// The settings that turn hooks off.
    pub switches: &'static [OffSwitch],
    /// Where its settings list the names of hooks that are off, as a JSON pointer.
    pub disabled_list: Option<&'static str>,
    /// Where it records which hooks the user has approved, if it runs no others.
    pub approvals: Option<&'static str>,
    /// The file, beside the one that `init` writes, whose hooks on an event stop running once that one has the event.
    pub replaces_events_of: Option<&'static str>,
}

/// Where hooks start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WorkingFolder {
    /// Wherever the session is.
    Moving,
    /// The project.
    Project,
    /// The project, but for the user's hooks the folder of their settings.
    ByScope,
}

/// A setting that turns hooks off.
#[derive(Debug, Clone, Copy)]
pub struct OffSwitch {
    /// A JSON pointer.
    pub place: &'static str,
    /// The value that does it.
    pub value: bool,
    /// Whose hooks.
    pub reach: Reach,
}

/// Whose hooks a switch turns off.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    /// Everybody's, though only the administrator can turn off the administrator's.
    All,
    /// All but the administrator's, who alone can set it.
    ByAdministrator,
    /// In a file of hooks that file's, and in the general settings all but the administrator's.
    ByFile,
}

impl OffSwitch {
    /// Whether these settings throw it.
    pub fn is_set(&self, settings: &Value) -> bool {
        settings.pointer(self.place) == Some(&Value::Bool(self.value))
    }
}

impl Agent {
    /// How it reads hooks.
    #[doc(hidden)]
    pub fn quirks(self) -> &'static Quirks {
        self.wired_through().0.setup.as_ref().map_or(&super::dialects::claude::QUIRKS, |setup| &setup.quirks)
    }
}
