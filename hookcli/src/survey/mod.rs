//! Every hook in an agent's settings, whoever wrote it: what `doctor` checks and `list` shows. Nothing is run.

mod claude;
mod listed;
mod others;

use std::path::PathBuf;
use std::time::Duration;

use hookcore::EventKind;
use hookcore::agents::quirks::Quirks;
use hookcore::agents::{Agent, Places, RegisteredHook, SettingsScope};
use hookcore::engine::{Hook, Matcher, Plugin, Settings};
use serde_json::Value;

pub use self::listed::Listed;

/// One agent's settings.
pub struct Survey {
    pub agent: Agent,
    pub files: Vec<File>,
    /// Claude Code's, as the engine reads them.
    pub settings: Option<Settings>,
}

pub struct File {
    pub path: PathBuf,
    /// None for a plugin's.
    pub scope: Option<SettingsScope>,
    pub plugin: Option<Plugin>,
    /// Null if it doesn't parse.
    pub json: Value,
    pub handlers: Vec<Handler>,
    pub faults: Vec<Fault>,
    pub switched_off_by: Option<Switch>,
}

/// A handler, in Claude Code's terms.
pub struct Handler {
    /// A JSON pointer.
    pub place: String,
    /// As written.
    pub event: String,
    pub kind: EventKind,
    pub matcher: Matcher,
    pub hook: Hook,
    /// Set if it runs `hookcli run`.
    pub ours: Option<RegisteredHook>,
}

/// Something that the agent refuses to load.
pub struct Fault {
    pub place: String,
    pub message: String,
    pub drops_file: bool,
}

/// A setting that turns hooks off.
#[derive(Clone, PartialEq)]
pub struct Switch {
    pub file: PathBuf,
    pub place: String,
}

impl Survey {
    /// The agents with settings of their own: the one named, or all. VS Code runs Copilot CLI's hooks.
    pub fn all(only: Option<Agent>, places: &Places) -> Vec<Self> {
        let only = only.map(Agent::wired_through);
        let agents = crate::wiring::by_name().filter(|agent| agent.folder(places).is_some());
        let read = |agent| if agent == Agent::CLAUDE { claude::read(places) } else { others::read(agent, places) };
        agents.filter(|agent| only.is_none_or(|only| only == *agent)).map(read).collect()
    }

    pub fn handlers(&self) -> impl Iterator<Item = (&File, &Handler)> {
        self.files.iter().flat_map(|file| file.handlers.iter().map(move |handler| (file, handler)))
    }

    pub fn quirks(&self) -> &'static Quirks {
        self.agent.quirks()
    }

    /// How long the agent waits for a handler.
    pub fn timeout(&self, handler: &Handler) -> Duration {
        let default = self.quirks().default_timeout;
        handler.hook.timeout.or(default).unwrap_or_else(|| handler.hook.timeout_on(handler.kind))
    }
}

impl File {
    pub fn is_in_force(&self) -> bool {
        self.switched_off_by.is_none() && !self.faults.iter().any(|fault| fault.drops_file)
    }

    /// Whether a cloned repository could have brought it.
    pub fn is_the_projects(&self) -> bool {
        !matches!(self.scope, Some(SettingsScope::User | SettingsScope::Managed))
    }

    pub fn source(&self) -> String {
        match (&self.plugin, self.scope) {
            (Some(plugin), _) => format!("plugin {}", plugin.id),
            (None, scope) => scope.map_or("plugin", SettingsScope::name).to_owned(),
        }
    }
}

/// The place of an event's list of hooks.
pub fn event_place(event: &str) -> String {
    format!("/hooks/{}", event.replace('~', "~0").replace('/', "~1"))
}
