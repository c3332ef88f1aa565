//! Finds our hooks in an agent's settings, and tells whether they would still do their job.

use serde_json::Value;

use super::launcher::Shell;
use super::{Agent, Launcher, SettingsScope};

/// The keys of a handler, or of its group, that change neither when it runs nor how it fails.
const HARMLESS: &[&str] = &[
    "hooks",
    "command",
    "commandWindows",
    "exec",
    "args",
    "timeout",
    "timeoutSec",
    "name",
    "description",
    "statusMessage",
];

/// Our hooks in one settings file.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Registration {
    /// Those that are there.
    pub hooks: Vec<RegisteredHook>,
    /// The events that `init` registers and that have none.
    pub missing: Vec<&'static str>,
    /// How those on tool gates differ from what `init` writes, such that a call could get past them.
    pub weakened: Vec<String>,
    /// Whether the file turns hooks off.
    pub disabled: bool,
}

/// One handler that runs `hookcli run`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct RegisteredHook {
    /// The agent's name for the event.
    pub event: String,
    /// The command line.
    pub command: String,
    /// The program that it starts, unquoted: a path, or a name to find on `PATH`.
    pub program: String,
    /// The seconds that `run` is told it has.
    pub timeout: Option<u64>,
}

impl Registration {
    /// Whether any hook of ours is there.
    pub fn is_installed(&self) -> bool {
        !self.hooks.is_empty()
    }

    /// Whether all are there, unweakened and switched on.
    pub fn is_intact(&self) -> bool {
        self.is_installed() && self.missing.is_empty() && self.weakened.is_empty() && !self.disabled
    }
}

/// Whether a command line starts `hookcli run`.
pub fn is_own_command(command: &str) -> bool {
    own_program(command).is_some()
}

/// The word before `run`, if it is `hookcli` or, whatever the binary is called, is given the options of `init`.
fn own_program(command: &str) -> Option<String> {
    command.match_indices(" run").find_map(|(at, run)| {
        let (before, after) = (command.get(..at)?.trim_end(), command.get(at + run.len()..)?);
        let program = last_word(before);
        let file = program.rsplit(['/', '\\']).next()?;
        let named = matches!(file, "hookcli" | "hookcli.exe") && (after.is_empty() || after.starts_with(' '));
        let registered = after.starts_with(" --agent ") && after.contains(" --event ") && after.contains(" --timeout ");
        (named || registered).then_some(program)
    })
}

fn last_word(line: &str) -> String {
    let (mut word, mut quote) = (String::new(), None);
    for character in line.chars() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, ' ') => word.clear(),
            _ => word.push(character),
        }
    }
    word
}

impl RegisteredHook {
    /// `None` unless this handler, from the event's list or from a group in it, is ours.
    pub fn of(event: &str, handler: &Value) -> Option<Self> {
        let start = ["command", "bash", "exec", "powershell"].iter().find_map(|key| handler.get(key)?.as_str())?;
        let command = match handler.get("args").and_then(Value::as_array) {
            Some(args) => {
                let args: Vec<_> = args.iter().filter_map(Value::as_str).map(str::to_owned).collect();
                Shell::Posix.line(start, &args)
            }
            None => start.to_owned(),
        };
        let timeout = command.split(" --timeout ").nth(1).and_then(|rest| rest.split([' ', ';']).next()?.parse().ok());
        Some(Self { event: event.into(), program: own_program(&command)?, command, timeout })
    }
}

impl Agent {
    /// Looks for our hooks in the contents of one of this agent's settings files.
    pub fn registration(self, settings: &Value) -> Registration {
        let Some(setup) = &self.0.setup else { return Registration::default() };
        let mut found = Registration { disabled: setup.disables(settings), ..Registration::default() };
        let events = self.registered_events();
        for (event, entries) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
            let is_gate = events.iter().any(|known| known.name == event && known.kind.is_tool_gate());
            for (entry, handler) in handlers(entries) {
                let Some(hook) = RegisteredHook::of(event, handler) else { continue };
                if is_gate {
                    found.weakened.extend(self.weakness(&hook, entry, handler).map(|how| format!("{event}: {how}")));
                }
                found.hooks.push(hook);
            }
        }
        let names = events.iter().map(|event| event.name);
        found.missing = names.filter(|name| found.hooks.iter().all(|hook| hook.event != *name)).collect();
        found
    }

    /// Compares an entry with those that `init` writes in each scope.
    fn weakness(self, hook: &RegisteredHook, entry: &Value, handler: &Value) -> Option<String> {
        let differences = SettingsScope::ALL.iter().map(|scope| {
            let settings = self.settings(*scope, &Launcher::new("hookcli", []));
            let (model_entry, model) = handlers(settings.get("hooks")?.get(&hook.event)?).next()?;
            let seconds = |timeout: &Value| timeout.as_f64().map(self.quirks().seconds);
            let short = ["timeout", "timeoutSec"].iter().filter(|key| model.get(key).is_some()).any(|key| {
                let given = handler.get(key).and_then(seconds).unwrap_or_default();
                hook.timeout.is_some_and(|told| given < told as f64)
            });
            let timing = short.then(|| "its timeout is shorter than the --timeout that it is told".to_owned());
            difference(entry, model_entry).or_else(|| difference(handler, model)).or(timing)
        });
        differences.collect::<Option<Vec<_>>>()?.into_iter().next()
    }
}

/// Each handler with the entry that holds it, which in a flat list is the handler itself.
fn handlers(entries: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    entries.as_array().into_iter().flatten().flat_map(|entry| {
        let group = entry.get("hooks").and_then(Value::as_array).map_or(std::slice::from_ref(entry), Vec::as_slice);
        group.iter().map(move |handler| (entry, handler))
    })
}

fn difference(actual: &Value, model: &Value) -> Option<String> {
    let keys = [model, actual].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    keys.filter(|key| !HARMLESS.contains(&key.as_str())).find_map(|key| match (actual.get(key), model.get(key)) {
        (Some(all), _) if key == "matcher" && (all == "*" || all == "") => None,
        (None, Some(_)) if key == "matcher" => None,
        (Some(value), wanted) if Some(value) != wanted => Some(format!("`{key}` is {value}")),
        (None, Some(wanted)) => Some(format!("`{key}` should be {wanted}")),
        _ => None,
    })
}
