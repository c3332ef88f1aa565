//! Where an agent keeps its hooks, and the entries that make it call us.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Agent;
use super::dialect::{Fields, NativeEvent};
use super::launcher::{Launcher, Shell};
use super::layout::Layout;
use super::quirks::{Quirks, Reach};
use crate::protocol::EventKind;

/// Whom an agent's settings file applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SettingsScope {
    /// One user, in every project.
    User,
    /// Everybody in one project. The file is committed.
    Project,
    /// One user in one project.
    Local,
    /// Everybody on the machine, as set by an administrator.
    Managed,
}

impl SettingsScope {
    /// Every scope.
    pub const ALL: &'static [Self] = &[Self::User, Self::Project, Self::Local, Self::Managed];

    /// Its name for `--scope`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Managed => "managed",
        }
    }
}

impl fmt::Display for SettingsScope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The folders that agents' settings are found from.
#[derive(Debug, Clone)]
pub struct Places {
    home: PathBuf,
    project: PathBuf,
    moved: Vec<(Agent, PathBuf)>,
}

impl Places {
    /// With every agent's own folder in its usual place.
    pub fn new(home: impl Into<PathBuf>, project: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), project: project.into(), moved: Vec::new() }
    }

    /// The user's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The project's folder.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Follows the variables that move an agent's folder, such as `CLAUDE_CONFIG_DIR` and `CODEX_HOME`.
    #[must_use]
    pub fn with_env(mut self, env: impl Fn(&str) -> Option<String>) -> Self {
        let moved = |agent: &Agent| {
            let (variable, below) = agent.0.setup.as_ref()?.moved_by?;
            let folder = PathBuf::from(env(variable)?);
            folder.is_absolute().then(|| (*agent, folder.join(below)))
        };
        self.moved = Agent::ALL.iter().filter_map(moved).collect();
        self
    }
}

pub(super) struct Setup {
    /// The programs whose presence means that it is installed.
    pub programs: &'static [&'static str],
    /// Its folder in the home.
    pub folder: &'static str,
    /// The variable that moves that folder, and where the folder is below the variable's value.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// The administrator's folder on Linux, macOS and Windows.
    pub system: [&'static str; 3],
    /// What can define or disable hooks in its folder, the project and the system folder. We write to the first.
    pub user: &'static [&'static str],
    pub project: &'static [&'static str],
    pub managed: &'static [&'static str],
    /// The project's file that isn't committed.
    pub local: Option<&'static str>,
    /// The name of a file that isn't laid out as Claude Code's are.
    pub layout: Option<(&'static str, Layout)>,
    /// Whether it still reads a file that has comments.
    pub comments: bool,
    /// Whether the file needs `"version": 1`.
    pub versioned: bool,
    /// The longest timeout that it allows for SessionEnd and Interrupt.
    pub parting_seconds: u64,
    /// The longest for any event.
    pub longest_seconds: u64,
    pub windows_shell: Shell,
    /// One item for the event's list.
    pub entry: fn(&Hook) -> Value,
    pub quirks: Quirks,
    /// Text in an argument that may keep its hooks from running.
    #[cfg_attr(not(feature = "host"), expect(dead_code))]
    pub bypass_arguments: &'static [&'static str],
    #[cfg_attr(not(feature = "host"), expect(dead_code))]
    pub bypass_variables: &'static [&'static str],
    pub next_steps: &'static [&'static str],
}

/// One hook that is about to be registered.
pub(super) struct Hook<'a> {
    pub kind: EventKind,
    pub event: &'static str,
    pub scope: SettingsScope,
    pub program: &'a str,
    pub args: Vec<String>,
    /// The program and its arguments as a line for the agent's shell.
    pub command: String,
    /// The line for Windows, if the file is committed and that differs.
    pub windows_command: Option<String>,
    pub seconds: u64,
    /// Whether the file is for Windows alone.
    pub on_windows: bool,
    /// Whether `||` works in every shell that may get the line.
    has_or: bool,
}

impl Hook<'_> {
    /// The line for an agent that lets a call run unless the hook exits 2, even if it is missing or crashes.
    pub fn failing_closed(&self) -> String {
        let suffix = if self.kind.is_tool_gate() && self.has_or { " || exit 2" } else { "" };
        format!("{}{suffix}", self.command)
    }
}

/// What our hooks are called, where an agent gives hooks names.
pub(super) const HOOK_NAME: &str = "hookcli";

impl Setup {
    /// What a dialect needn't state: no administrator's files, and entries as Claude Code's.
    pub const USUAL: Self = Self {
        programs: &[],
        folder: "",
        moved_by: None,
        system: [""; 3],
        user: &[],
        project: &[],
        managed: &[],
        local: None,
        layout: None,
        comments: false,
        versioned: false,
        parting_seconds: 10,
        longest_seconds: u64::MAX,
        windows_shell: Shell::Cmd,
        entry: |hook| json!({"hooks": [{"type": "command", "command": hook.failing_closed(), "timeout": hook.seconds}]}),
        quirks: super::dialects::claude::QUIRKS,
        bypass_arguments: &[],
        bypass_variables: &[],
        next_steps: &[],
    };

    /// Whether these settings turn our hooks off.
    pub fn disables(&self, settings: &Value) -> bool {
        let Quirks { switches, disabled_list, .. } = self.quirks;
        let listed = disabled_list.and_then(|place| settings.pointer(place)?.as_array());
        switches.iter().any(|switch| switch.reach != Reach::ByAdministrator && switch.is_set(settings))
            || listed.is_some_and(|names| names.iter().any(|name| name == HOOK_NAME))
    }

    fn system_folder(&self) -> &Path {
        let [linux, macos, windows] = self.system;
        Path::new(match std::env::consts::OS {
            "macos" => macos,
            "windows" => windows,
            _ => linux,
        })
    }

    fn seconds(&self, kind: EventKind) -> u64 {
        use EventKind::*;
        match kind {
            // A test suite may run.
            Stop | SubagentStop | TaskCompleted | TeammateIdle | PostToolUse | PostToolUseFailure | PostToolBatch => {
                1800
            }
            SessionEnd | Interrupt => self.parting_seconds,
            // A policy may wait for a person, or ask a model.
            _ if kind.is_tool_gate() => 600,
            _ => 120,
        }
    }
}

impl Agent {
    /// Its folder in the user's home, such as `~/.claude`. `None` if it has no settings of its own.
    pub fn folder(self, places: &Places) -> Option<PathBuf> {
        let moved =
            places.moved.iter().find(|(agent, _)| *agent == self).map(|(_, folder)| folder.components().collect());
        moved.or_else(|| Some(places.home.join(self.0.setup.as_ref()?.folder)))
    }

    /// The agent whose settings make this one call us: itself, unless it has none of its own.
    #[must_use]
    pub fn wired_through(self) -> Self {
        let lender = self.0.borrows_from.first().filter(|_| self.0.setup.is_none());
        lender.and_then(|name| Self::named(name)).unwrap_or(self)
    }

    /// The programs that it is started as.
    pub fn programs(self) -> &'static [&'static str] {
        self.0.setup.as_ref().map_or(&[], |setup| setup.programs)
    }

    /// The file that our hooks belong in, if the agent has that scope.
    pub fn settings_file(self, scope: SettingsScope, places: &Places) -> Option<PathBuf> {
        let setup = self.0.setup.as_ref()?;
        Some(match scope {
            SettingsScope::User => self.folder(places)?.join(setup.user.first()?),
            SettingsScope::Project => places.project.join(setup.project.first()?),
            SettingsScope::Local => places.project.join(setup.local?),
            SettingsScope::Managed => setup.system_folder().join(setup.managed.first()?),
        })
    }

    /// Every file, or folder of files, that can define or disable its hooks, whether it exists or not.
    pub fn settings_paths(self, places: &Places) -> Vec<PathBuf> {
        let Some(setup) = &self.0.setup else { return Vec::new() };
        // A project can set a variable, so the usual folder stays listed beside a moved one.
        let mut folders = vec![places.home.join(setup.folder)];
        folders.extend(self.folder(places));
        folders.dedup();
        let user = folders.iter().flat_map(|folder| setup.user.iter().map(|name| folder.join(name)));
        let project = setup.project.iter().chain(&setup.local).map(|name| places.project.join(name));
        user.chain(project).chain(setup.managed.iter().map(|name| setup.system_folder().join(name))).collect()
    }

    /// Whether it still reads a settings file that has comments.
    pub fn reads_comments(self) -> bool {
        self.0.setup.as_ref().is_some_and(|setup| setup.comments)
    }

    /// What the user must still do, or know, before the hooks are active.
    pub fn next_steps(self) -> &'static [&'static str] {
        self.0.setup.as_ref().map_or(&[], |setup| setup.next_steps)
    }

    /// A settings file that holds our hooks and nothing else: under `hooks`, a list of one entry for each event.
    pub fn settings(self, scope: SettingsScope, launcher: &Launcher) -> Value {
        let mut settings = Fields::new();
        let Some(setup) = &self.0.setup else { return Value::Object(settings) };
        let (program, is_committed) = (launcher.program.as_str(), scope == SettingsScope::Project);
        let on_windows = launcher.on_windows && !is_committed;
        let shell = if on_windows { setup.windows_shell } else { Shell::Posix };
        let has_or = !(on_windows || is_committed) || setup.windows_shell == Shell::Cmd;
        let entry = |NativeEvent { name, kind, .. }| {
            let seconds = setup.seconds(kind).min(setup.longest_seconds);
            let named = ["run", "--agent", self.name(), "--event", name, "--timeout", &seconds.to_string()];
            let args: Vec<_> = named.map(str::to_owned).into_iter().chain(launcher.options.clone()).collect();
            let command = shell.line(program, &args);
            let windows_command =
                Some(setup.windows_shell.line(program, &args)).filter(|it| is_committed && *it != command);
            let hook =
                Hook { kind, event: name, scope, program, args, command, windows_command, seconds, on_windows, has_or };
            (name.to_owned(), Value::Array(vec![(setup.entry)(&hook)]))
        };
        if setup.versioned {
            settings.insert("version".into(), 1.into());
        }
        settings.insert("hooks".into(), self.registered_events().into_iter().map(entry).collect());
        Value::Object(settings)
    }

    pub(super) fn registered_events(self) -> Vec<NativeEvent> {
        match &self.0.translation {
            Some(translation) => translation.events.iter().copied().filter(|event| event.registered).collect(),
            None => super::dialects::claude::registered_events(),
        }
    }
}
