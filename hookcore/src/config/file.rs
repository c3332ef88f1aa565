//! The keys of a config file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ApprovalsTable, AuditTable, Grants, RequestedLimits, nearest, units};
use crate::engine::{Action, Hook};
use crate::protocol::EventKind;
use crate::services::model::ModelConfig;

/// A hookcli config file.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ConfigFile {
    /// Policies by name: built-in ones, and those with a `component` or a `handler`.
    pub(crate) policy: BTreeMap<String, PolicyTable>,
    /// The model that `prompt` and `agent` handlers ask, and policies that are granted one.
    pub(crate) model: Option<ModelConfig>,
    pub(crate) network: NetworkTable,
    /// The servers that `mcp_tool` handlers call, by name.
    #[cfg(feature = "mcp")]
    pub(crate) mcp_servers: BTreeMap<String, crate::engine::McpServer>,
    /// Which fields of a tool's input hold a command, SQL or a path. A name may have `*` in it.
    pub(crate) tools: BTreeMap<String, crate::effects::ToolFields>,
    pub(crate) audit: AuditTable,
    pub(crate) approvals: ApprovalsTable,
    pub(crate) undo: super::undo::UndoTable,
    pub(crate) mask: super::mask::MaskTable,
    pub(crate) signing: super::Signing,
    /// Lasting exceptions. A project can't have any.
    pub(crate) allow: Vec<super::Allowance>,
}

/// How policies reach the hosts that they are granted.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NetworkTable {
    /// An HTTP proxy's URL. `HTTPS_PROXY` is ignored, since a project can set it.
    pub(crate) proxy: Option<String>,
}

/// One policy.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct PolicyTable {
    /// Default: `enforce`.
    pub(crate) mode: Option<Mode>,
    /// Default: `block`, except for `notify` and `memory`.
    pub(crate) on_failure: Option<OnFailure>,
    /// The `.wasm` file, relative to the config file.
    pub(crate) component: Option<PathBuf>,
    /// In place of a component, a handler as `settings.json` writes it. It is not sandboxed, and needs `on`.
    #[serde(deserialize_with = "super::handler::deserialize")]
    #[schemars(with = "Option<Action>")]
    pub(crate) handler: Option<Hook>,
    /// The component must have this digest.
    #[serde(deserialize_with = "digest")]
    pub(crate) sha256: Option<String>,
    /// The registry or URL that `hookcli policy update` looks at. Nothing is downloaded to judge an event.
    pub(crate) source: Option<String>,
    /// The events to run on, in place of those that the policy asks for.
    #[serde(deserialize_with = "events")]
    #[schemars(with = "Option<OneOrMore>")]
    pub(crate) on: Option<Vec<String>>,
    /// Runs the policy only where this matches too, such as `Bash|Write`.
    #[serde(deserialize_with = "matcher")]
    pub(crate) matcher: Option<String>,
    /// Units of work for one call. Default: 10_000_000_000.
    pub(crate) fuel: Option<u64>,
    /// Time for one call. Default: "2s".
    #[serde(deserialize_with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub(crate) timeout: Option<Duration>,
    /// Memory for one call. Default: "256MiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    pub(crate) memory: Option<u64>,
    /// What it may reach, as far as its manifest asks for it too.
    #[serde(deserialize_with = "grants")]
    #[schemars(with = "Option<Grants>")]
    pub(crate) grants: Option<Value>,
    /// The policy's own settings.
    #[serde(deserialize_with = "table")]
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub(crate) settings: Option<Value>,
}

impl PolicyTable {
    pub(crate) fn limits(&self) -> RequestedLimits {
        RequestedLimits { fuel: self.fuel, timeout: self.timeout, memory: self.memory }
    }

    pub(crate) fn setting(&self, key: &str) -> Option<&Value> {
        self.settings.as_ref()?.get(key)
    }

    /// Grants stay JSON until the scopes are merged, so that a later `http = []` can take one back.
    pub(crate) fn grants(&self) -> Option<Grants> {
        self.grants.as_ref().map(|grants| Grants::deserialize(grants).unwrap_or_default())
    }
}

/// Whether a policy's answers count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// They count.
    #[default]
    Enforce,
    /// They are recorded and change nothing. Side effects don't happen.
    Monitor,
    /// It doesn't run.
    Off,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What follows when a policy gives no answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OnFailure {
    /// Fail closed.
    #[default]
    Block,
    /// Tell the user, and carry on without it.
    Warn,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

fn table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    serde_json::Map::deserialize(deserializer).map(|table| Some(table.into()))
}

fn grants<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    let grants = table(deserializer)?;
    if let Some(grants) = &grants {
        serde_path_to_error::deserialize::<_, Grants>(grants).map_err(de::Error::custom)?;
    }
    Ok(grants)
}

fn digest<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.len() != 64 || !text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(de::Error::custom("a SHA-256 digest is 64 hexadecimal digits"));
    }
    Ok(Some(text.to_ascii_lowercase()))
}

fn matcher<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    super::tools::check_matcher(&text).map_err(de::Error::custom)?;
    Ok(Some(text))
}

/// A misspelt event would silently never come. Any other unknown name may be one that an agent has added since.
pub(crate) fn check_event_name(name: &str) -> Result<(), String> {
    if EventKind::from_name(name) != EventKind::Unknown {
        return Ok(());
    }
    let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let known = nearest(&plain(name), EventKind::ALL.iter().map(|kind| kind.name()));
    match known.filter(|known| strsim::damerau_levenshtein(&plain(known), &plain(name)) <= 3) {
        Some(known) => Err(format!("there is no event `{name}`. Did you mean `{known}`?")),
        None if name.starts_with(|first: char| first.is_ascii_uppercase()) => Ok(()),
        None => Err(format!("there is no event `{name}`; events have names such as `PreToolUse`")),
    }
}

fn events<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    struct Names;
    impl<'de> Visitor<'de> for Names {
        type Value = Vec<String>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("an event's name, or a list of them")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<Self::Value, E> {
            Ok(vec![name.to_owned()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(names))
        }
    }
    let names = deserializer.deserialize_any(Names)?;
    names.iter().try_for_each(|name| check_event_name(name)).map_err(de::Error::custom)?;
    Ok(Some(names))
}
