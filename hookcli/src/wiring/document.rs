//! Adds and removes our hooks in the text of a settings file, leaving the rest of it as it was written.

use anyhow::{Context as _, bail};
use hookcore::agents::edits::SYNTAX;
use hookcore::agents::{Agent, RegisteredHook};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub struct Document {
    root: CstRootNode,
    settings: CstObject,
    events_at_root: bool,
}

impl Document {
    /// An empty text is an empty object. A byte-order mark is dropped, since not every agent reads past one.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let root = CstRootNode::parse(text, &SYNTAX).context("it is not valid JSON")?;
        let settings = root.object_value_or_create().context("it is not a JSON object")?;
        Ok(Self { root, settings, events_at_root: false })
    }

    /// For a file whose keys are the events, with no `hooks` around them.
    pub fn with_events_at_root(self) -> Self {
        Self { events_at_root: true, ..self }
    }

    /// Fails unless the agent could read it too.
    pub fn check_for(&self, agent: Agent) -> anyhow::Result<()> {
        let refusal = || format!("{} loads no hooks from a file with comments; remove them", agent.title());
        if agent.reads_comments() { Ok(()) } else { self.check_plain().with_context(refusal) }
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    pub fn value(&self) -> anyhow::Result<Value> {
        Ok(jsonc_parser::parse_to_serde_value(&self.text(), &SYNTAX)?)
    }

    /// Fails with the place of the first thing that plain JSON doesn't allow.
    pub fn check_plain(&self) -> serde_json::Result<()> {
        serde_json::from_str::<serde::de::IgnoredAny>(&self.text()).map(drop)
    }

    /// Merges in `ours`, from `Agent::settings`. An older entry of ours is replaced where it stands.
    pub fn install(&self, ours: &Value) -> anyhow::Result<()> {
        for (key, value) in ours.as_object().into_iter().flatten().filter(|(key, _)| *key != "hooks") {
            if self.settings.get(key).is_none() {
                self.settings.append(key, input(value));
            }
        }
        let hooks = self.object_at(["hooks"].into_iter().filter(|_| !self.events_at_root))?;
        for (event, entries) in ours.get("hooks").and_then(Value::as_object).into_iter().flatten() {
            refuse_repeats(&hooks, event)?;
            let list =
                hooks.array_value_or_create(event).with_context(|| format!("its `hooks.{event}` is not a list"))?;
            let Some(entry) = entries.get(0) else { continue };
            let mut old = take_own(&list).into_iter();
            match old.next() {
                Some(same) if value_of(&same).as_ref() == Some(entry) => {}
                Some(outdated) => drop(outdated.as_object().map(|outdated| outdated.replace_with(input(entry)))),
                None => {
                    hooks.ensure_multiline();
                    list.ensure_multiline();
                    list.append(input(entry));
                }
            }
            old.for_each(CstNode::remove);
        }
        Ok(())
    }

    /// Removes a top-level key, however often it is there.
    pub fn remove_key(&self, key: &str) {
        while let Some(property) = self.settings.get(key) {
            property.remove();
        }
    }

    /// A variable that the settings give to the agent's environment.
    pub fn variable(&self, name: &str) -> anyhow::Result<Option<String>> {
        Ok(self.value()?.get("env").and_then(|env| env.get(name)?.as_str()).map(str::to_owned))
    }

    /// Sets such a variable. None removes it, and an `env` that held nothing else.
    pub fn set_variable(&self, name: &str, value: Option<&str>) -> anyhow::Result<()> {
        refuse_repeats(&self.settings, "env")?;
        let env = self.settings.object_value_or_create("env").context("its `env` is not an object")?;
        refuse_repeats(&env, name)?;
        match (env.get(name), value) {
            (Some(property), Some(value)) => property.set_value(CstInputValue::String(value.into())),
            (None, Some(value)) => drop(env.append(name, CstInputValue::String(value.into()))),
            (property, None) => property.into_iter().for_each(|property| property.remove()),
        }
        if let Some(property) = self.settings.get("env").filter(|_| is_bare(&env.children())) {
            property.remove();
        }
        Ok(())
    }

    /// Sets a key inside these objects, which are made if need be. Null removes it.
    pub fn set_at<'k>(&self, parents: impl Iterator<Item = &'k str>, key: &str, value: &Value) -> anyhow::Result<()> {
        let object = self.object_at(parents)?;
        refuse_repeats(&object, key)?;
        match object.get(key) {
            property if value.is_null() => property.into_iter().for_each(|property| property.remove()),
            Some(property) => property.set_value(input(value)),
            None => {
                object.ensure_multiline();
                object.append(key, input(value));
            }
        }
        Ok(())
    }

    /// Adds a string to the list at a path with dots, or takes it out.
    pub fn set_item_at(&self, path: &str, item: &str, present: bool) -> anyhow::Result<()> {
        let (parents, key) = path.rsplit_once('.').context("a list is never at the top")?;
        let object = self.object_at(parents.split('.'))?;
        refuse_repeats(&object, key)?;
        let list = object.array_value_or_create(key).with_context(|| format!("its `{path}` is not a list"))?;
        if present {
            object.ensure_multiline();
            list.ensure_multiline();
            list.append(CstInputValue::String(item.into()));
        } else if let Some(found) = list.elements().into_iter().rfind(|it| value_of(it).is_some_and(|it| it == item)) {
            found.remove();
        }
        Ok(())
    }

    fn object_at<'k>(&self, mut parts: impl Iterator<Item = &'k str>) -> anyhow::Result<CstObject> {
        parts.try_fold(self.settings.clone(), |object, part| {
            refuse_repeats(&object, part)?;
            object.object_value_or_create(part).with_context(|| format!("its `{part}` is not an object"))
        })
    }

    /// Removes every handler of ours, and the lists and objects that held nothing else.
    pub fn uninstall(&self) {
        let hooks = if self.events_at_root { Some(self.settings.clone()) } else { self.settings.object_value("hooks") };
        let Some(hooks) = hooks else { return };
        let before = self.text();
        for event in hooks.properties() {
            let Some(list) = event.array_value().filter(|list| !list.elements().is_empty()) else { continue };
            take_own(&list).into_iter().for_each(CstNode::remove);
            if is_bare(&list.children()) {
                event.remove();
            }
        }
        if let Some(property) =
            self.settings.get("hooks").filter(|_| is_bare(&hooks.children()) && self.text() != before)
        {
            property.remove();
        }
    }
}

/// An agent reads the last of two equal keys, and we would edit the first.
fn refuse_repeats(object: &CstObject, key: &str) -> anyhow::Result<()> {
    if object.properties().iter().filter(|property| property.decoded_name().as_deref() == Some(key)).count() > 1 {
        bail!("it has the key `{key}` twice");
    }
    Ok(())
}

/// Takes our handlers out of groups that they share, and returns the entries that are ours alone.
fn take_own(list: &CstArray) -> Vec<CstNode> {
    let is_own = |node: &CstNode| value_of(node).is_some_and(|handler| RegisteredHook::of("", &handler).is_some());
    let mut whole = Vec::new();
    for entry in list.elements() {
        let group = entry.as_object().and_then(|group| group.array_value("hooks"));
        let handlers = group.map_or_else(|| vec![entry.clone()], |group| group.elements());
        let (own, others): (Vec<_>, Vec<_>) = handlers.into_iter().partition(is_own);
        if others.is_empty() && !own.is_empty() {
            whole.push(entry);
        } else {
            own.into_iter().for_each(CstNode::remove);
        }
    }
    whole
}

/// Whether there is nothing between the brackets, not even a comment.
fn is_bare(children: &[CstNode]) -> bool {
    children.iter().all(|child| child.is_token() || child.is_whitespace() || child.is_newline())
}

fn value_of(node: &CstNode) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &SYNTAX).ok()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
