//! The settings of the other agents, put into Claude Code's terms.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookcore::EventKind;
use hookcore::agents::quirks::{self, Quirks};
use hookcore::agents::{Agent, Places, RegisteredHook, SettingsScope};
use hookcore::engine::{Hook, Matcher};
use serde_json::{Map, Value};

use super::{Fault, File, Handler, Survey, Switch, event_place};
use crate::wiring::document::Document;
use crate::wiring::forms;

/// Keys beside the events, in Codex's `[hooks]` table.
const NOT_EVENTS: [&str; 3] = ["state", "managed_dir", "windows_managed_dir"];

pub(super) fn read(agent: Agent, places: &Places) -> Survey {
    let mut paths: Vec<PathBuf> = Vec::new();
    for path in agent.settings_paths(places).into_iter().flat_map(files_at) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let mut files: Vec<_> = paths.into_iter().filter_map(|path| file(agent, path, places)).collect();
    let general: Vec<_> = files.iter().filter_map(|file| Some((file.scope, switch(agent, file)?))).collect();
    for file in &mut files {
        let managed = file.scope == Some(SettingsScope::Managed);
        let reaches = |(scope, (switch, reach)): &&(_, (Switch, Reach))| match reach {
            Reach::ThisFile => switch.file == file.path,
            Reach::Unmanaged => !managed,
            Reach::All => !managed || *scope == file.scope,
        };
        file.switched_off_by = general.iter().find(reaches).map(|(_, (switch, _))| switch.clone());
    }
    Survey { agent, files, settings: None }
}

fn files_at(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(&path) else { return vec![path] };
    let mut files: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| has_ending(path, "json")).collect();
    files.sort();
    files
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|extension| extension == ending)
}

fn file(agent: Agent, path: PathBuf, places: &Places) -> Option<File> {
    let scope = match () {
        () if agent.folder(places).is_some_and(|folder| path.starts_with(folder)) => SettingsScope::User,
        () if agent.settings_file(SettingsScope::Local, places).as_ref() == Some(&path) => SettingsScope::Local,
        () if path.starts_with(places.project()) => SettingsScope::Project,
        // The usual folder, when a variable has moved it.
        () if path.starts_with(places.home()) => return None,
        () => SettingsScope::Managed,
    };
    let json = parse(agent, &path).transpose()?;
    let mut file = File {
        path,
        scope: Some(scope),
        plugin: None,
        json: Value::Null,
        handlers: Vec::new(),
        faults: Vec::new(),
        switched_off_by: None,
    };
    match json {
        Ok(json) => {
            Reader { agent, quirks: agent.quirks(), file: &mut file }.read(&json);
            file.json = json;
        }
        Err(error) => file.faults.push(Fault { place: String::new(), message: format!("{error:#}"), drops_file: true }),
    }
    Some(file)
}

fn parse(agent: Agent, path: &Path) -> anyhow::Result<Option<Value>> {
    // The rest are lists in formats of the agent's own.
    let text = path.extension().map(|_| crate::wiring::file::read_settings(path)).transpose()?;
    let Some(text) = text.flatten() else { return Ok(None) };
    let settings = forms::parse(agent, path, &text)?;
    if has_ending(path, "json") && !agent.reads_comments() && !path.ends_with("settings.json") {
        Document::parse(&text)?.check_plain().context("it is not strict JSON")?;
    }
    Ok(Some(settings))
}

enum Reach {
    ThisFile,
    Unmanaged,
    All,
}

fn switch(agent: Agent, file: &File) -> Option<(Switch, Reach)> {
    let is_settings = file.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("settings"));
    let managed = file.scope == Some(SettingsScope::Managed);
    let (place, reach) =
        agent.quirks().switches.iter().filter(|switch| switch.is_set(&file.json)).find_map(|switch| {
            let reach = match switch.reach {
                quirks::Reach::All => Reach::All,
                quirks::Reach::ByAdministrator if !managed => return None,
                quirks::Reach::ByFile if !is_settings => Reach::ThisFile,
                quirks::Reach::ByAdministrator | quirks::Reach::ByFile => Reach::Unmanaged,
            };
            Some((switch.place, reach))
        })?;
    Some((Switch { file: file.path.clone(), place: place.into() }, reach))
}

struct Reader<'a> {
    agent: Agent,
    quirks: &'static Quirks,
    file: &'a mut File,
}

impl Reader<'_> {
    fn read(&mut self, json: &Value) {
        if has_ending(&self.file.path, "json") {
            self.check_root(json);
        }
        let Some(hooks) = json.get("hooks") else { return };
        let Some(events) = hooks.as_object() else { return self.refuse("/hooks", "`hooks` must be an object", true) };
        for (event, entries) in events.iter().filter(|(key, _)| !NOT_EVENTS.contains(&key.as_str())) {
            let place = event_place(event);
            if self.quirks.strict && self.kind(event).is_none() && !self.quirks.more_events.contains(&event.as_str()) {
                self.refuse(&place, &format!("there is no event `{event}`"), true);
            }
            if !entries.is_array() {
                self.refuse(&place, &format!("`{event}` must be a list"), false);
            }
            for (index, entry) in entries.as_array().into_iter().flatten().enumerate() {
                self.entry(event, &format!("{place}/{index}"), entry);
            }
        }
    }

    fn check_root(&mut self, json: &Value) {
        let keys = json.as_object().into_iter().flat_map(Map::keys);
        let allowed = self.quirks.root_keys;
        for key in keys.filter(|key| allowed.is_some_and(|allowed| !allowed.contains(&key.as_str()))) {
            self.refuse(&format!("/{key}"), &format!("`{key}` is not a key of this file"), true);
        }
        if self.quirks.strict && json.get("version") != Some(&1.into()) {
            self.refuse("/version", "`version` must be 1", true);
        }
    }

    fn entry(&mut self, event: &str, place: &str, entry: &Value) {
        let matcher = match entry.get("matcher") {
            None | Some(Value::Null) => Matcher::default(),
            Some(Value::String(text)) => Matcher::new(text),
            Some(_) => return self.refuse(&format!("{place}/matcher"), "`matcher` must be one string", false),
        };
        if let Some(error) = matcher.error().filter(|_| self.quirks.strict) {
            self.refuse(&format!("{place}/matcher"), &format!("the matcher is invalid: {error}"), true);
        }
        match entry.get("hooks").and_then(Value::as_array) {
            Some(_) if !self.quirks.groups => {
                self.refuse(place, "handlers must stand in the list, with no group", false)
            }
            None if !self.quirks.flat => {
                self.refuse(place, r#"handlers must be in a group, as {"hooks": [...]}"#, false)
            }
            None => self.handler(event, place.to_owned(), &matcher, entry),
            Some(group) => {
                for (index, handler) in group.iter().enumerate() {
                    self.handler(event, format!("{place}/hooks/{index}"), &matcher, handler);
                }
            }
        }
    }

    fn handler(&mut self, event: &str, place: String, matcher: &Matcher, handler: &Value) {
        // Cursor strips comments without regard to strings.
        if self.quirks.strict && handler.get("command").and_then(Value::as_str).is_some_and(|line| line.contains("//"))
        {
            self.refuse(&format!("{place}/command"), "the `//` in this command is taken for a comment", true);
        }
        match Hook::parse(&self.in_claude_terms(handler)) {
            Ok(hook) => self.file.handlers.push(Handler {
                place,
                event: event.to_owned(),
                kind: self.kind(event).unwrap_or(EventKind::Unknown),
                matcher: matcher.clone(),
                hook,
                ours: RegisteredHook::of(event, handler),
            }),
            Err(problem) => self.refuse(&format!("{place}{}", problem.place), &problem.message, false),
        }
    }

    fn in_claude_terms(&self, handler: &Value) -> Value {
        let Some(mut fields) = handler.as_object().cloned() else { return handler.clone() };
        if self.quirks.flat {
            fields.entry("type").or_insert("command".into());
        }
        for (theirs, ours) in [("bash", "command"), ("exec", "command"), ("timeoutSec", "timeout")] {
            fields.extend(fields.get(theirs).map(|value| (ours.to_owned(), value.clone())));
        }
        if let Some(line) = fields.get("powershell").cloned().filter(|_| !fields.contains_key("command")) {
            fields.extend([("command".into(), line), ("shell".into(), "powershell".into())]);
        }
        if fields.contains_key("exec") {
            fields.entry("args").or_insert(Value::Array(Vec::new()));
        }
        if let Some(units) = fields.get("timeout").and_then(Value::as_f64) {
            fields.insert("timeout".into(), (self.quirks.seconds)(units).into());
        }
        if fields.get("failClosed") == Some(&Value::Bool(true)) {
            fields.insert("onFailure".into(), "block".into());
        }
        fields.into()
    }

    fn kind(&self, event: &str) -> Option<EventKind> {
        let is_named =
            |(name, kind): &(&str, EventKind)| *name == event || self.quirks.claude_names && kind.name() == event;
        self.agent.events().into_iter().find(is_named).map(|(_, kind)| kind)
    }

    fn refuse(&mut self, place: &str, message: &str, drops_file: bool) {
        let is_settings = self.quirks.strict_settings && self.file.path.to_string_lossy().contains("settings.");
        let drops_file = drops_file || self.quirks.strict || is_settings;
        self.file.faults.push(Fault { place: place.into(), message: message.into(), drops_file });
    }
}
