//! Changes to a settings file that can be taken back one by one, after the user has made others.

use std::path::Path;

use anyhow::Context as _;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::wiring::document::Document;

/// A key is a path with dots. Null stands for a key that isn't there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Set(String, Value),
    /// Unless the user has set it.
    Default(String, Value),
    Item(String, String),
}

#[derive(Serialize, Deserialize)]
pub struct Added {
    edit: Edit,
    /// What a `Set` replaced.
    before: Value,
    /// How many of the key's first parts were there already.
    kept: usize,
}

pub enum Settings<'a> {
    Json(&'a Document),
    Toml(DocumentMut),
    /// One list, whose key is empty.
    Lines(String),
}

impl Edit {
    pub fn set(key: &str, value: impl Into<Value>) -> Self {
        Self::Set(key.into(), value.into())
    }

    pub fn item(key: &str, item: String) -> Self {
        Self::Item(key.into(), item)
    }

    fn key(&self) -> &str {
        let (Self::Set(key, _) | Self::Default(key, _) | Self::Item(key, _)) = self;
        key
    }

    fn is_met(&self, settings: &Settings) -> bool {
        let now = settings.get(self.key());
        match self {
            Self::Set(_, value) => now == *value,
            Self::Default(..) => !now.is_null(),
            Self::Item(_, item) => now.as_array().is_some_and(|items| items.iter().any(|known| known == item)),
        }
    }
}

/// The first `count` parts of a key.
fn start(key: &str, count: usize) -> &str {
    key.match_indices('.').nth(count.saturating_sub(1)).and_then(|(at, _)| key.get(..at)).unwrap_or(key)
}

/// Takes back what is no longer wanted, adds what is missing, and returns all that is now ours.
pub fn replace(settings: &mut Settings, old: Vec<Added>, wanted: Vec<Edit>) -> anyhow::Result<Vec<Added>> {
    let (mut ours, unwanted): (Vec<_>, Vec<_>) =
        old.into_iter().partition(|added| wanted.contains(&added.edit) && added.edit.is_met(settings));
    for Added { edit, before, .. } in &unwanted {
        match edit {
            Edit::Item(key, item) => settings.set_item(key, item, false)?,
            Edit::Set(key, value) | Edit::Default(key, value) if settings.get(key) == *value => {
                settings.set(key, before)?
            }
            Edit::Set(..) | Edit::Default(..) => {}
        }
    }
    for edit in wanted {
        if edit.is_met(settings) {
            continue;
        }
        let key = edit.key();
        let was_made = |depth: usize| {
            let mut all = ours.iter().chain(&unwanted);
            all.any(|added| added.kept < depth && start(added.edit.key(), depth) == start(key, depth))
        };
        let depths = 1..=key.split('.').count();
        let kept = depths.take_while(|depth| !settings.get(start(key, *depth)).is_null() && !was_made(*depth)).count();
        let before = if matches!(edit, Edit::Item(..)) { Value::Null } else { settings.get(key) };
        match &edit {
            Edit::Item(_, item) => settings.set_item(key, item, true),
            Edit::Set(_, value) | Edit::Default(_, value) => settings.set(key, value),
        }
        .with_context(|| format!("cannot set its `{key}`"))?;
        ours.push(Added { edit, before, kept });
    }
    for Added { edit, kept, .. } in &unwanted {
        for made in (kept + 1..=edit.key().split('.').count()).rev().map(|depth| start(edit.key(), depth)) {
            let now = settings.get(made);
            if now.as_array().is_some_and(Vec::is_empty) || now.as_object().is_some_and(|keys| keys.is_empty()) {
                settings.set(made, &Value::Null)?;
            }
        }
    }
    Ok(ours)
}

/// The keys that lack what is wanted, or still hold what no longer is.
pub fn unmet(settings: &Settings, wanted: &[Edit], added: &[Added]) -> Vec<String> {
    let stale = added.iter().map(|added| &added.edit).filter(|edit| !wanted.contains(edit) && edit.is_met(settings));
    let drifted = wanted.iter().filter(|edit| !edit.is_met(settings)).chain(stale);
    drifted.map(|edit| Some(edit.key()).filter(|key| !key.is_empty()).unwrap_or(".geminiignore").to_owned()).collect()
}

impl Settings<'_> {
    pub fn of(path: &Path, text: &str) -> anyhow::Result<Self> {
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        Ok(if is_toml { Self::Toml(text.parse()?) } else { Self::Lines(text.into()) })
    }

    pub fn text(&self) -> String {
        match self {
            Self::Json(document) => document.text(),
            Self::Toml(document) => document.to_string(),
            Self::Lines(text) => text.clone(),
        }
    }

    fn get(&self, key: &str) -> Value {
        let whole = match self {
            Self::Json(document) => document.value().unwrap_or_default(),
            Self::Toml(document) => toml::from_str(&document.to_string()).unwrap_or_default(),
            Self::Lines(text) => return text.lines().collect(),
        };
        key.split('.').try_fold(&whole, |value, part| value.get(part)).cloned().unwrap_or_default()
    }

    fn set(&mut self, key: &str, value: &Value) -> anyhow::Result<()> {
        let (parents, last) = key.rsplit_once('.').unwrap_or(("", key));
        let parents = parents.split('.').filter(|part| !part.is_empty());
        match self {
            Self::Json(document) => document.set_at(parents, last, value),
            Self::Toml(document) => {
                let mut table: &mut dyn toml_edit::TableLike = document.as_table_mut();
                for part in parents {
                    let inner = table.entry(part).or_insert_with(|| toml_item(&Value::Object(Default::default())));
                    table = inner.as_table_like_mut().with_context(|| format!("its `{part}` is not a table"))?;
                }
                drop(if value.is_null() { table.remove(last) } else { table.insert(last, toml_item(value)) });
                Ok(())
            }
            Self::Lines(_) => Ok(()),
        }
    }

    fn set_item(&mut self, key: &str, item: &str, present: bool) -> anyhow::Result<()> {
        match self {
            Self::Json(_) if !present && !self.get(key).is_array() => {}
            Self::Json(document) => document.set_item_at(key, item, present)?,
            Self::Lines(text) if present => {
                text.extend([if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }, item, "\n"]);
            }
            Self::Lines(text) => *text = text.split_inclusive('\n').filter(|line| line.trim_end() != item).collect(),
            Self::Toml(_) => anyhow::bail!("lists in TOML aren't edited"),
        }
        Ok(())
    }
}

/// Our own settings hold nothing but tables, strings and whole numbers.
fn toml_item(value: &Value) -> Item {
    match value {
        Value::Object(fields) => {
            let mut table: Table = fields.iter().map(|(key, value)| (key, toml_item(value))).collect();
            table.set_implicit(true);
            Item::Table(table)
        }
        Value::String(text) => toml_edit::value(text),
        other => toml_edit::value(other.as_i64().unwrap_or_default()),
    }
}
