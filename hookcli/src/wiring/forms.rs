//! Reads and edits a file of hooks in whichever layout its agent has.

use std::path::Path;

use anyhow::{Context as _, anyhow, bail};
use hookcore::agents::layout::{Layout, Script};
use hookcore::agents::{Agent, is_own_command};
use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::document::Document;
use super::file;

/// A file that is being edited.
pub enum Form {
    Json(Document),
    Tables(DocumentMut),
    Script { script: Script, text: String },
}

/// What a file holds, laid out as Claude Code's settings. None if there is no such file.
pub fn read(agent: Agent, path: &Path) -> anyhow::Result<Option<Value>> {
    file::read_settings(path)?.map(|text| parse(agent, path, &text)).transpose()
}

pub fn parse(agent: Agent, path: &Path, text: &str) -> anyhow::Result<Value> {
    let layout = agent.layout(path);
    let parsed = match layout {
        Layout::Script(script) => return Ok(script.settings(text).unwrap_or_default()),
        _ if layout == Layout::Tables || path.extension().is_some_and(|ending| ending == "toml") => {
            toml::from_str(text).map_err(|error| anyhow!("it is not valid TOML: {}", error.message()))?
        }
        _ => Document::parse(text)?.value()?,
    };
    Ok(layout.as_claude_codes(parsed))
}

impl Form {
    pub fn parse(agent: Agent, path: &Path, text: &str) -> anyhow::Result<Self> {
        Ok(match agent.layout(path) {
            Layout::UnderHooks => Self::Json(Document::parse(text)?),
            Layout::AtRoot => Self::Json(Document::parse(text)?.with_events_at_root()),
            Layout::Tables => Self::Tables(text.parse().context("it is not valid TOML")?),
            Layout::Script(_) if !text.trim().is_empty() && !Script::is_ours(text) => {
                bail!("it is not a script of hookcli's; give it another name")
            }
            Layout::Script(script) => Self::Script { script, text: text.to_owned() },
        })
    }

    /// The same, but only if the agent could read it too.
    pub fn parse_for(agent: Agent, path: &Path, text: &str) -> anyhow::Result<Self> {
        let form = Self::parse(agent, path, text)?;
        form.json().iter().try_for_each(|document| document.check_for(agent))?;
        Ok(form)
    }

    pub fn json(&self) -> Option<&Document> {
        if let Self::Json(document) = self { Some(document) } else { None }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Json(document) => document.text(),
            Self::Tables(document) => document.to_string(),
            Self::Script { text, .. } => text.clone(),
        }
    }

    /// Merges in `ours`, from `Agent::settings`.
    pub fn install(&mut self, ours: &Value) -> anyhow::Result<()> {
        match self {
            Self::Json(document) => return document.install(ours),
            Self::Tables(document) => install_tables(document, ours)?,
            Self::Script { script, text } => *text = script.text(ours),
        }
        Ok(())
    }

    pub fn uninstall(&mut self) {
        match self {
            Self::Json(document) => document.uninstall(),
            Self::Tables(document) => {
                let Some(tables) = document.get_mut("hooks").and_then(Item::as_array_of_tables_mut) else { return };
                tables.retain(|table| !is_own(table));
            }
            Self::Script { text, .. } => text.clear(),
        }
    }
}

fn is_own(table: &Table) -> bool {
    table.get("command").and_then(Item::as_str).is_some_and(is_own_command)
}

/// An older table of ours is changed where it stands.
fn install_tables(document: &mut DocumentMut, ours: &Value) -> anyhow::Result<()> {
    let list = document.entry("hooks").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    // Its own first config has `hooks = []`.
    if let Some(inline) = list.as_array() {
        let tables = inline.iter().map(|item| Some(item.as_inline_table()?.clone().into_table()));
        *list = Item::ArrayOfTables(tables.collect::<Option<_>>().context("its `hooks` is not a list of tables")?);
        document.key_mut("hooks").into_iter().for_each(|mut key| key.fmt());
    }
    let tables = document.get_mut("hooks").and_then(Item::as_array_of_tables_mut);
    let tables = tables.context("its `hooks` is not a list of tables")?;
    for (event, entries) in ours.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        let is_older = |table: &Table| is_own(table) && table.get("event").and_then(Item::as_str) == Some(event);
        if !tables.iter().any(is_older) {
            tables.push(Table::from_iter([("event", event.as_str()), ("command", "hookcli run")]));
        }
        let Some(table) = tables.iter_mut().find(|table| is_older(table)) else { continue };
        table.retain(|key, _| key != "matcher");
        for (key, value) in entries.get(0).and_then(Value::as_object).into_iter().flat_map(Map::iter) {
            let value =
                value.as_i64().map_or_else(|| value.as_str().unwrap_or_default().into(), toml_edit::Value::from);
            table.insert(key, Item::Value(value));
        }
    }
    Ok(())
}
