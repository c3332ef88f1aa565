//! One config file, parsed, with the text that errors point into.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::error::quoted;
use super::{ConfigError, ConfigFile};
use crate::effects::ToolFields;
use crate::store::files::read_limited;

const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// Where a policy was configured. Of the last four, a later one overrides an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scope {
    /// The administrator's. Its policies are instances of their own, which no other scope can edit.
    Managed,
    /// No config: a default policy, or one that was given in code.
    Default,
    /// The user's.
    User,
    /// The project's `.hookcli/config.toml`.
    Project,
    /// The project's `.hookcli/config.local.toml`.
    Local,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug)]
pub(crate) struct Layer {
    pub(crate) scope: Scope,
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    pub(crate) file: ConfigFile,
    /// The tables other than `policy` as they are written, since merging must know which keys are set.
    pub(crate) tables: Value,
    /// In a trusted project, the copy and the digest of each component as the user accepted it, by its written path.
    pub(crate) trusted_components: BTreeMap<PathBuf, (PathBuf, String)>,
}

/// None if there is no such file.
pub(super) fn read_text(path: &Path) -> Result<Option<String>, ConfigError> {
    let error = |message: String| ConfigError::new(Some(path), None, message);
    match read_limited(path, MAX_CONFIG_BYTES) {
        Ok(bytes) => {
            String::from_utf8(bytes).map(Some).map_err(|_| error("it is not UTF-8 text; save it as UTF-8".into()))
        }
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            // A link says that there should be a config, such as one in a dotfiles folder that has moved.
            let Some((link, target)) = dangling_link(path) else { return Ok(None) };
            let which = if link == path { "it".into() } else { link.display().to_string() };
            let target = target.display();
            Err(error(format!(
                "{which} is a symlink to {target}, which doesn't exist; restore that, or remove the link"
            )))
        }
        Err(cause) => Err(error(format!("it can't be read: {cause}"))),
    }
}

/// The link on the way to a missing file that leads nowhere, and its target.
fn dangling_link(path: &Path) -> Option<(&Path, PathBuf)> {
    let nearest = path.ancestors().find(|place| place.symlink_metadata().is_ok())?;
    Some((nearest, nearest.read_link().ok().filter(|_| !nearest.exists())?))
}

impl Layer {
    pub(crate) fn read(scope: Scope, path: &Path) -> Result<Option<Self>, ConfigError> {
        read_text(path)?.map(|text| Self::parse(scope, path, text)).transpose()
    }

    pub(crate) fn parse(scope: Scope, path: &Path, text: String) -> Result<Self, ConfigError> {
        let placed = |error: toml::de::Error| {
            let offset = error.span().map(|span| offset_of_culprit(&text, span.start, error.message()));
            ConfigError::new(Some(path), offset.map(|offset| line_at(&text, offset)), error.message().trim())
        };
        let mut root = DeTable::parse(&text).map_err(placed)?;
        let file = ConfigFile::deserialize(Deserializer::from(root.clone())).map_err(placed)?;
        if scope >= Scope::Project && !file.allow.is_empty() {
            let message = "[[allow]] belongs in a person's own config, where `hookcli allow` writes it";
            return Err(ConfigError::new(Some(path), None, message));
        }
        root.get_mut().remove("policy");
        let tables = Value::deserialize(Deserializer::from(root)).map_err(placed)?;
        Ok(Self { scope, path: path.to_owned(), text, file, tables, trusted_components: BTreeMap::new() })
    }

    /// Descriptions of tools that were given in code.
    pub(crate) fn of_tools(tools: BTreeMap<String, ToolFields>) -> Self {
        let (text, file) = (format!("{tools:?}"), ConfigFile { tools, ..ConfigFile::default() });
        let tables = serde_json::json!({});
        Self { scope: Scope::Default, path: PathBuf::new(), text, file, tables, trusted_components: BTreeMap::new() }
    }

    /// Resolves a path that the file names.
    pub(crate) fn resolve(&self, written: &Path, home: &Path) -> PathBuf {
        match written.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => self.path.with_file_name("").join(written),
        }
    }

    /// The line, in this policy's table, of the key or value that a message quotes.
    pub(crate) fn line_quoted_by(&self, policy: &str, message: &str) -> Option<usize> {
        self.with_policy(policy, |_, table| culprit(message, |word| find(table, word)))
    }

    pub(crate) fn line_of_policy(&self, policy: &str) -> Option<usize> {
        self.with_policy(policy, |name, _| Some(name))
    }

    fn with_policy(&self, policy: &str, pick: impl Fn(usize, &Spanned<DeValue<'_>>) -> Option<usize>) -> Option<usize> {
        let root = DeTable::parse(&self.text).ok()?;
        let policies = root.get_ref().get("policy")?.get_ref().as_table()?;
        let (name, table) = policies.iter().find(|(name, _)| name.get_ref() == policy)?;
        pick(name.span().start, table).map(|offset| line_at(&self.text, offset))
    }
}

/// The last quoted word before "expected" that can be found: "in `checks`: unknown field `fiels`, expected …".
fn culprit(message: &str, find: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    let found = message.split("expected").next()?.split("Did you mean").next()?;
    quoted(found).filter_map(find).last()
}

fn find(value: &Spanned<DeValue<'_>>, word: &str) -> Option<usize> {
    match value.get_ref() {
        DeValue::String(text) => (text == word).then(|| value.span().start),
        DeValue::Array(items) => items.iter().find_map(|item| find(item, word)),
        DeValue::Table(table) => table
            .iter()
            .find_map(|(key, item)| if key.get_ref() == word { Some(key.span().start) } else { find(item, word) }),
        _ => None,
    }
}

/// An error about a whole table points at its start, so look from there for the key that it names.
fn offset_of_culprit(text: &str, start: usize, message: &str) -> usize {
    let rest = text.get(start..).filter(|_| message.contains("unknown field")).unwrap_or_default();
    start + culprit(message, |word| rest.find(word)).unwrap_or(0)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
