//! One settings file: its hooks, and what is wrong with it.

use std::io::ErrorKind;
use std::path::PathBuf;

use serde_json::Value;

use super::Source;
use crate::engine::{Hook, Matcher, text};
use crate::protocol::EventKind;

type Fits = fn(&Value) -> bool;

/// Common settings that have nothing to do with hooks, yet drop the whole file when their type is wrong.
const TYPED_KEYS: [(Fits, &str, &[&str]); 5] = [
    (Value::is_string, "a string", &["/apiKeyHelper", "/language", "/model", "/outputStyle"]),
    (Value::is_number, "a number", &["/cleanupPeriodDays"]),
    (
        Value::is_boolean,
        "true or false",
        &["/alwaysThinkingEnabled", "/disableAllHooks", "/enableAllProjectMcpServers", "/includeCoAuthoredBy"],
    ),
    (Value::is_array, "a list", &["/allowedHttpHookUrls", "/permissions/allow", "/permissions/deny"]),
    (
        Value::is_object,
        "an object",
        &["/attribution", "/enabledPlugins", "/env", "/hooks", "/permissions", "/sandbox", "/statusLine"],
    ),
];

/// A file of settings. Reading one never fails: what went wrong is in [`Self::problems`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SettingsFile {
    /// Whose it is.
    pub source: Source,
    /// Where it is.
    pub path: PathBuf,
    /// Its valid handlers, in order. They don't run if it [is dropped](Self::is_dropped).
    pub entries: Vec<Entry>,
    /// What is invalid in it.
    pub problems: Vec<Problem>,
    /// All of it, or null if it doesn't parse.
    pub json: Value,
}

/// A handler in its place.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Entry {
    /// Whose file it is in.
    pub source: Source,
    /// That file.
    pub path: PathBuf,
    /// A JSON pointer to it, such as `/hooks/Stop/0/hooks/1`.
    pub place: String,
    /// The event's name as written.
    pub event: String,
    /// Its group's matcher.
    pub matcher: Matcher,
    /// The handler.
    pub hook: Hook,
}

/// Something invalid in a settings file.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{message}{}{place}", if place.is_empty() { "" } else { ", at " })]
#[non_exhaustive]
pub struct Problem {
    /// A JSON pointer to it.
    pub place: String,
    /// What is wrong.
    pub message: String,
    /// Whether the whole file is ignored for it, rather than that one entry.
    pub drops_file: bool,
}

impl Problem {
    pub(in crate::engine) fn new(place: &str, message: impl Into<String>) -> Self {
        Self { place: place.to_owned(), message: message.into(), drops_file: true }
    }

    /// `key` may be a path of keys.
    pub(in crate::engine) fn must_be(key: &str, expected: &str) -> Self {
        Self::new(&format!("/{key}"), format!("`{}` must be {expected}", key.replace('/', ".")))
    }
}

impl SettingsFile {
    /// Reads a file, or gives `None` if there is none.
    pub fn read(source: Source, path: impl Into<PathBuf>) -> Option<Self> {
        let path = path.into();
        match text::read(&path) {
            Ok(text) => Some(Self::parse(source, path, &text)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => Some(Self::invalid(source, path, format!("the file cannot be read: {error}"))),
        }
    }

    /// Reads settings from text. `path` only names them.
    pub fn parse(source: Source, path: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        match crate::protocol::json::from_str(if text.trim().is_empty() { "{}" } else { text }) {
            Ok(json) => Self::from_json(source, path.into(), json),
            Err(error) => Self::invalid(source, path.into(), format!("the file is not strict JSON: {error}")),
        }
    }

    /// Whether a problem makes Claude Code ignore all of it.
    pub fn is_dropped(&self) -> bool {
        self.problems.iter().any(|problem| problem.drops_file)
    }

    fn invalid(source: Source, path: PathBuf, message: String) -> Self {
        Self { source, path, entries: Vec::new(), problems: vec![Problem::new("", message)], json: Value::Null }
    }

    pub(super) fn from_json(source: Source, path: PathBuf, json: Value) -> Self {
        let Some(keys) = json.as_object() else {
            return Self::invalid(source, path, "the file must hold a JSON object".into());
        };
        let mut file = Self { source, path, entries: Vec::new(), problems: Vec::new(), json: Value::Null };
        for (fits, expected, places) in TYPED_KEYS {
            let wrong = places.iter().filter(|place| json.pointer(place).is_some_and(|value| !fits(value)));
            file.problems.extend(wrong.map(|place| Problem::must_be(place.trim_start_matches('/'), expected)));
        }
        for event in keys.keys().filter(|key| EventKind::from_name(key) != EventKind::Unknown) {
            file.refuse(event, &format!("/{event}"), Problem::new("", format!("`{event}` must be inside `hooks`")));
        }
        for (event, groups) in json.get("hooks").and_then(Value::as_object).into_iter().flatten() {
            let place = format!("/hooks/{}", event.replace('~', "~0").replace('/', "~1"));
            if !groups.is_array() {
                file.refuse(event, &place, Problem::new("", format!("`{event}` must be a list of matcher groups")));
            }
            for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
                let place = format!("{place}/{index}");
                file.read_group(event, &place, group).unwrap_or_else(|problem| file.refuse(event, &place, problem));
            }
        }
        Self { json, ..file }
    }

    fn read_group(&mut self, event: &str, place: &str, group: &Value) -> Result<(), Problem> {
        let matcher = match group.get("matcher") {
            None => Matcher::default(),
            Some(Value::String(text)) => Matcher::new(text),
            Some(_) => return Err(Problem::must_be("matcher", "one string, such as \"Edit|Write\"")),
        };
        let handlers = group.get("hooks").and_then(Value::as_array);
        let handlers =
            handlers.ok_or_else(|| Problem::new("", r#"handlers must be in a group, as {"hooks": [...]}"#))?;
        for (index, handler) in handlers.iter().enumerate() {
            let place = format!("{place}/hooks/{index}");
            match Hook::parse(handler) {
                Ok(hook) => self.entries.push(Entry {
                    source: self.source.clone(),
                    path: self.path.clone(),
                    place,
                    event: event.to_owned(),
                    matcher: matcher.clone(),
                    hook,
                }),
                Err(problem) => self.refuse(event, &place, problem),
            }
        }
        Ok(())
    }

    /// The client would rather lose a file than keep its permissions without the guard beside them.
    fn refuse(&mut self, event: &str, within: &str, problem: Problem) {
        let drops_file = EventKind::from_name(event).is_tool_gate();
        self.problems.push(Problem { place: format!("{within}{}", problem.place), drops_file, ..problem });
    }
}

impl Entry {
    /// The event that it is for.
    pub fn kind(&self) -> EventKind {
        EventKind::from_name(&self.event)
    }

    /// Whether the two count as one handler, so that only the later runs when both match an event.
    pub fn duplicates(&self, other: &Self) -> bool {
        use crate::engine::Action::*;
        let same_action = match (&self.hook.action, &other.hook.action) {
            (Command { command, args, shell, .. }, Command { command: line, args: words, shell: runner, .. }) => {
                (command, args, shell) == (line, words, runner)
            }
            (Http { url: ours, .. }, Http { url: theirs, .. })
            | (Prompt { prompt: ours, .. }, Prompt { prompt: theirs, .. })
            | (Agent { prompt: ours, .. }, Agent { prompt: theirs, .. }) => ours == theirs,
            (ours, theirs) => ours == theirs,
        };
        same_action
            && self.event == other.event
            && self.hook.condition == other.hook.condition
            && self.source.plugin() == other.source.plugin()
    }
}
