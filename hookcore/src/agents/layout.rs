//! The forms in which agents keep their hooks, each read as Claude Code's: under `hooks`, a list for each event.

use std::path::Path;

use serde_json::{Value, json};

use super::Agent;
use super::dialect::Fields;

const HEADER: &str =
    "// hookcli's guard, format 1. `hookcli init` writes this file, and `hookcli uninstall` removes it.\n";
const SETTINGS: &str = "const SETTINGS = ";
const RUNNER: &str = include_str!("runner.js");
const RUNNER_IMPORT: &str = "import { ask } from \"../runner.js\";\n";

/// How one file holds hooks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// As Claude Code's does.
    UnderHooks,
    /// The events are the keys of the whole file.
    AtRoot,
    /// `[[hooks]]` tables, each with its `event`.
    Tables,
    /// The agent has no command hooks, and loads a script of ours that runs them.
    Script(Script),
}

/// An agent's part of the script.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Script(pub(super) &'static str);

impl Agent {
    /// The layout of one of its files. One with a name of the user's choice is laid out as the one that `init` writes.
    #[doc(hidden)] // Shared with hookcli; not part of the API.
    pub fn layout(self, file: &Path) -> Layout {
        let Some((setup, (special, layout))) = self.0.setup.as_ref().and_then(|it| Some((it, it.layout?))) else {
            return Layout::UnderHooks;
        };
        let is_named = |known: &&str| Path::new(known).file_name() == file.file_name();
        let is_known = [setup.user, setup.project, setup.managed].into_iter().flatten().any(is_named);
        let is_written = setup.user.first().is_some_and(|own| own.ends_with(special));
        if is_named(&special) || (is_written && !is_known) { layout } else { Layout::UnderHooks }
    }
}

impl Layout {
    /// Takes what a file of JSON or TOML holds.
    pub fn as_claude_codes(self, mut parsed: Value) -> Value {
        match (self, parsed.get_mut("hooks")) {
            (Self::AtRoot, _) => {
                let (events, rest): (Fields, Fields) =
                    parsed.as_object().cloned().into_iter().flatten().partition(|(_, value)| value.is_array());
                rest.into_iter().filter(|(key, _)| key != "hooks").chain([("hooks".into(), events.into())]).collect()
            }
            (Self::Tables, Some(hooks @ Value::Array(_))) => {
                *hooks = by_event(hooks.as_array().into_iter().flatten().filter_map(Value::as_object));
                parsed
            }
            _ => parsed,
        }
    }
}

fn by_event<'a>(tables: impl Iterator<Item = &'a Fields>) -> Value {
    let mut events = Fields::new();
    for table in tables {
        let mut handler = table.clone();
        let event = handler.shift_remove("event").and_then(|event| event.as_str().map(str::to_owned));
        if let Value::Array(list) = events.entry(event.unwrap_or_default()).or_insert(json!([])) {
            list.push(handler.into());
        }
    }
    events.into()
}

impl Script {
    /// The script that runs the hooks of these settings.
    pub fn text(self, settings: &Value) -> String {
        let runner = RUNNER.replace("export async function", "async function");
        let runner = runner.replacen(&format!("{SETTINGS}{{ hooks: {{}} }}"), &format!("{SETTINGS}{settings}"), 1);
        format!("{HEADER}{runner}{}", self.0.replacen(RUNNER_IMPORT, "", 1))
    }

    /// Whether `init` wrote this text, whatever has been done to it since.
    pub fn is_ours(text: &str) -> bool {
        text.trim_start_matches('\u{feff}').starts_with("// hookcli's guard")
    }

    /// The settings in a script. If the rest of it differs from [`Self::text`], each handler has a key that says so.
    pub fn settings(self, text: &str) -> Option<Value> {
        let line = text.lines().find_map(|line| line.strip_prefix(SETTINGS)?.strip_suffix(';'))?;
        let mut settings: Value = serde_json::from_str(line).ok()?;
        if !self.text(&settings).lines().eq(text.trim_start_matches('\u{feff}').lines()) {
            let lists = settings.get_mut("hooks")?.as_object_mut()?.values_mut().filter_map(Value::as_array_mut);
            for handler in lists.flatten().filter_map(Value::as_object_mut) {
                handler.insert("script".into(), "not as init writes it".into());
            }
        }
        Some(settings)
    }
}
