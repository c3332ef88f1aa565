//! What there is to know about one agent. Each file in `dialects/` fills this in.

use serde_json::{Map, Value};

use super::answer::Answer;
use super::setup::Setup;
use crate::protocol::{EventKind, Reply};

pub(super) type Fields = Map<String, Value>;
pub(super) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What an agent's one shell tool is called in an event.
pub(super) const SHELL: &str = if cfg!(windows) { "PowerShell" } else { "Bash" };

pub(super) struct Dialect {
    pub name: &'static str,
    pub title: &'static str,
    /// The agents whose settings files it also runs hooks from, the usual one first.
    pub borrows_from: &'static [&'static str],
    /// Whether a payload can only be this agent's.
    pub recognises: fn(&Value) -> bool,
    /// Fields by which it does, for a payload that is made up.
    pub signs: &'static [(&'static str, &'static str)],
    /// `None` for Claude Code, whose events are [`EventKind`] itself.
    pub translation: Option<Translation>,
    /// The variable that holds the folder where the session began.
    pub session_dir_variable: Option<&'static str>,
    pub headless: fn(Environment) -> Option<bool>,
    /// `None` when it has no settings of its own.
    pub setup: Option<Setup>,
}

pub(super) struct Translation {
    pub events: &'static [NativeEvent],
    pub tools: &'static [Tool],
    /// The event of a payload that names none, given the one that the hook was registered for.
    pub unnamed: for<'a> fn(&'a Value, Option<&'a str>) -> Option<&'a str>,
    /// Gives the top-level fields of the named native event Claude Code's names. Tools are mapped afterwards.
    pub prepare: fn(&str, &mut Fields),
    /// The fields of a payload that may hold the tool's arguments.
    pub input_fields: &'static [&'static str],
    /// Whether it would really apply a change to this argument of this tool, both by our names.
    pub rewrites: fn(&str, &str) -> bool,
    pub reply: fn(&Answer) -> Reply,
}

/// One of the agent's events, and what it honours there.
#[derive(Clone, Copy)]
pub(super) struct NativeEvent {
    pub name: &'static str,
    pub kind: EventKind,
    pub honours: &'static [Power],
    /// Whether `init` hooks it.
    pub registered: bool,
}

impl NativeEvent {
    pub const fn new(name: &'static str, kind: EventKind, honours: &'static [Power]) -> Self {
        Self { name, kind, honours, registered: true }
    }

    /// Answered if it arrives, but not asked for.
    pub const fn unregistered(self) -> Self {
        Self { registered: false, ..self }
    }

    pub fn can(&self, power: Power) -> bool {
        self.honours.contains(&power)
    }
}

/// Something that a reply can do, with the meaning that it has in Claude Code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Power {
    Allow,
    Ask,
    Deny,
    Rewrite,
    Context,
    Halt,
    /// Show the user a message.
    Notice,
    ReplaceOutput,
    /// The same, for an MCP tool only.
    ReplaceMcpOutput,
}

/// One of the agent's tools, and how its arguments become those of Claude Code's. Unlisted ones are kept.
pub(super) struct Tool {
    pub native: &'static str,
    pub name: &'static str,
    /// Pairs of its name for an argument and ours.
    pub renames: &'static [(&'static str, &'static str)],
    /// The arguments that may name the folder where it runs, which becomes the event's `cwd`.
    pub folder: &'static [&'static str],
    /// Whatever renaming can't do.
    pub reshape: fn(&mut Fields),
}

impl Tool {
    pub const fn new(
        native: &'static str,
        name: &'static str,
        renames: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self { native, name, renames, folder: &[], reshape: |_| {} }
    }

    pub const fn in_folder(self, folder: &'static [&'static str]) -> Self {
        Self { folder, ..self }
    }

    pub const fn reshaped(self, reshape: fn(&mut Fields)) -> Self {
        Self { reshape, ..self }
    }
}

impl Translation {
    /// By its own name, or else by Claude Code's, under which some agents accept their events too.
    pub fn event(&self, name: &str) -> Option<NativeEvent> {
        let known = self.events.iter().filter(|event| event.kind != EventKind::Unknown);
        let by_kind = || known.clone().find(|event| event.kind.name() == name);
        self.events.iter().find(|event| event.name == name).or_else(by_kind).copied()
    }
}
