//! What a policy tells the host about itself.

use std::borrow::Borrow;
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Levels, Result, Rule};

/// The events that a policy wants and what it needs. A `grant_…` only asks: the user must grant it too.
#[derive(Debug, Clone)]
#[must_use]
pub struct Manifest {
    json: Value,
    settings_schema: Option<String>,
}

impl Manifest {
    /// A manifest with no events yet. The name is lower-case letters, digits and dashes.
    pub fn new(name: impl Into<String>) -> Self {
        Self { json: json!({"name": name.into(), "on": []}), settings_schema: None }
    }

    /// Sets the version, usually `env!("CARGO_PKG_VERSION")`.
    pub fn version(self, version: &str) -> Self {
        self.set(&["version"], version.into())
    }

    /// Says in a line what the policy does.
    pub fn description(self, text: &str) -> Self {
        self.set(&["description"], text.into())
    }

    /// Subscribes to an event, by [`Kind`](crate::Kind) or by name.
    pub fn on(self, event: impl AsRef<str>) -> Self {
        self.add(&["on"], json!({"event": event.as_ref()}))
    }

    /// Subscribes with a matcher, such as `Edit|Write`. An empty one matches everything.
    pub fn on_matching(self, event: impl AsRef<str>, matcher: &str) -> Self {
        match matcher {
            "" => self.on(event),
            _ => self.add(&["on"], json!({"event": event.as_ref(), "matcher": matcher})),
        }
    }

    /// Names programs that it cares about. With these or [`paths`](Self::paths), it isn't run for a call that
    /// certainly involves none of them.
    pub fn programs(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        names.into_iter().fold(self, |manifest, name| manifest.add(&["programs"], name.as_ref().into()))
    }

    /// Names paths that it cares about, as globs.
    pub fn paths(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        globs.into_iter().fold(self, |manifest, glob| manifest.add(&["paths"], glob.as_ref().into()))
    }

    /// Names kinds of thing that it cares about: `commands`, `actions`, `reads`, `changes`, `sql` or `credentials`.
    pub fn involving<'a>(self, kinds: impl IntoIterator<Item = &'a str>) -> Self {
        kinds.into_iter().fold(self, |manifest, kind| manifest.add(&["involving"], kind.into()))
    }

    /// Names the extensions, such as `md`, of files that don't count as `reads`.
    pub fn except_reading<'a>(self, extensions: impl IntoIterator<Item = &'a str>) -> Self {
        extensions.into_iter().fold(self, |manifest, extension| manifest.add(&["except-reading"], extension.into()))
    }

    /// Asks to run a program with these leading arguments.
    pub fn grant_process(self, argv: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.add(&["grants", "process"], argv.into_iter().map(|word| Value::from(word.as_ref())).collect())
    }

    /// Asks for an environment variable: to read it, and to have it passed to the programs that it runs.
    pub fn grant_env(self, name: &str) -> Self {
        self.add(&["grants", "env"], name.into())
    }

    /// Asks to call a host.
    pub fn grant_http(self, host: &str) -> Self {
        self.add(&["grants", "http"], host.into())
    }

    /// Asks for `{{secret:NAME}}` to be filled in towards these hosts.
    pub fn grant_secret(self, name: &str, hosts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        hosts.into_iter().fold(self, |manifest, host| manifest.add(&["grants", "secrets", name], host.as_ref().into()))
    }

    /// Asks to read a folder, such as `{project}/docs`.
    pub fn grant_read(self, folder: &str) -> Self {
        self.add(&["grants", "files", "read"], folder.into())
    }

    /// Asks to write in a folder.
    pub fn grant_write(self, folder: &str) -> Self {
        self.add(&["grants", "files", "write"], folder.into())
    }

    /// Asks for a key-value store.
    pub fn grant_state(self) -> Self {
        self.set(&["grants", "state"], true.into())
    }

    /// Asks for the user's model.
    pub fn grant_model(self) -> Self {
        self.set(&["grants", "model"], true.into())
    }

    /// Asks for this much fuel a call.
    pub fn fuel(self, fuel: u64) -> Self {
        self.set(&["limits", "fuel"], fuel.into())
    }

    /// Asks for this much time a call.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.set(&["limits", "timeout"], format!("{}ms", timeout.as_millis()).into())
    }

    /// Asks for this much memory.
    pub fn memory_mib(self, mebibytes: u32) -> Self {
        self.set(&["limits", "memory"], format!("{mebibytes}MiB").into())
    }

    /// Describes the settings with a JSON Schema, given as a [`Value`] or as text.
    pub fn settings_schema(mut self, schema: impl ToString) -> Self {
        self.settings_schema = Some(schema.to_string());
        self
    }

    /// Publishes the rule table, and refuses a level that is set for a rule not in it.
    pub fn rules(self, table: impl IntoIterator<Item = impl Borrow<Rule>>, levels: &Levels) -> Result<Self> {
        let table: Vec<Rule> = table.into_iter().map(|rule| *rule.borrow()).collect();
        levels.check(&table)?;
        Ok(self.set(&["rules"], serde_json::to_value(table)?))
    }

    /// Publishes one rule, with what it answers (`deny`, `ask`), for `hookcli explain`.
    pub fn rule(self, id: &str, default: &str, summary: &str) -> Self {
        self.add(&["rules"], json!({"id": id, "default": default, "summary": summary}))
    }

    /// Says of a published rule why it exists and, unless that is empty, what the model should do instead.
    pub fn explain(mut self, id: &str, why: &str, instead: &str) -> Self {
        let mut rules = self.slot(&["rules"]).as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
        if let Some(rule) = rules.find(|rule| rule.get("id").is_some_and(|own| own == id)) {
            let texts = [("why", why), ("instead", instead)].into_iter().filter(|(_, text)| !text.is_empty());
            rule.extend(texts.map(|(key, text)| (key.to_owned(), text.into())));
        }
        self
    }

    /// Has the host try an event with these settings on load, and show `message` unless the policy `answers`
    /// (with a verdict, context or anything else) or keeps silent, as stated.
    pub fn example(self, event: Value, settings: Value, answers: bool, message: &str) -> Self {
        self.add(&["examples"], json!({"event": event, "settings": settings, "answers": answers, "message": message}))
    }

    /// The manifest as the host reads it: see `hookcli schema manifest`.
    pub fn to_value(&self) -> Result<Value> {
        let Some(schema) = &self.settings_schema else { return Ok(self.json.clone()) };
        let schema =
            serde_json::from_str(schema).map_err(|error| format!("the settings schema isn't JSON: {error}"))?;
        Ok(self.clone().set(&["settings-schema"], schema).json)
    }

    #[cfg(target_arch = "wasm32")]
    pub(crate) fn to_json(&self) -> Result<String> {
        Ok(self.to_value()?.to_string())
    }

    #[allow(clippy::indexing_slicing, reason = "indexing creates what is missing, and each step here is an object")]
    fn slot(&mut self, path: &[&str]) -> &mut Value {
        path.iter().fold(&mut self.json, |object, key| &mut object[*key])
    }

    fn set(mut self, path: &[&str], value: Value) -> Self {
        *self.slot(path) = value;
        self
    }

    fn add(mut self, path: &[&str], value: Value) -> Self {
        match self.slot(path) {
            Value::Array(list) if list.contains(&value) => {}
            Value::Array(list) => list.push(value),
            missing => *missing = Value::Array(vec![value]),
        }
        self
    }
}
