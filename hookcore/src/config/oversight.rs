//! The `[audit]` and `[approvals]` tables.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, Error};

use super::units;
use crate::store::audit::Retention;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// The log of decisions.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct AuditTable {
    /// Whether decisions are logged. Default: true.
    pub(crate) enabled: Option<bool>,
    /// Whether an action that can't be logged is blocked, rather than warned of. It implies `enabled`. Default: false.
    pub(crate) required: bool,
    /// The base URL of an OpenTelemetry collector's OTLP/HTTP receiver, for `hookcli serve` and `log export`.
    #[serde(deserialize_with = "collector")]
    pub(crate) otlp: Option<String>,
    /// How long records are kept. Default: "90d".
    #[serde(deserialize_with = "span")]
    #[schemars(with = "Option<String>")]
    keep: Option<Duration>,
    /// The size at which a new file begins. Default: "8MiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    file_size: Option<u64>,
    /// The size past which the oldest files are removed. Default: "1GiB".
    #[serde(deserialize_with = "units::size")]
    #[schemars(with = "Option<String>")]
    total_size: Option<u64>,
}

impl AuditTable {
    /// A log that the administrator asks for may be kept for longer than they say, and never for less.
    pub(super) fn keep_at_least(&mut self, managed: &Self) {
        if managed.required || managed.enabled == Some(true) {
            let (ours, least) = (self.retention(), managed.retention());
            self.keep = Some(ours.keep.max(least.keep));
            self.total_size = Some(ours.total_bytes.max(least.total_bytes));
        }
    }

    pub(crate) fn retention(&self) -> Retention {
        let default = Retention::default();
        Retention {
            file_bytes: self.file_size.unwrap_or(default.file_bytes),
            total_bytes: self.total_size.unwrap_or(default.total_bytes),
            keep: self.keep.unwrap_or(default.keep),
        }
    }
}

/// A person's say on held and blocked calls.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ApprovalsTable {
    /// Whether an `ask` in a headless run, where it would be a refusal, holds the call instead. Default: false.
    pub(crate) headless_asks: bool,
    /// How long a held call waits for a person, and then how long their decision stands. Default: "24h".
    #[serde(deserialize_with = "lifetime")]
    #[schemars(with = "Option<String>")]
    expire_after: Option<Duration>,
    /// Whether a denial gets an id by which a person can let it through once. Default: true.
    pub(crate) allow_override: bool,
    /// Whether `hookcli pause` works. Default: true.
    pub(crate) allow_pause: bool,
    /// Where requests are kept: the URL of a `hookcli serve`, or a `postgres://` URL. Default: the data folder.
    #[serde(deserialize_with = "url")]
    pub(crate) url: Option<String>,
    /// A file holding the server's token, as an absolute path or from `~`. Default: `HOOKCLI_APPROVALS_TOKEN` holds it.
    #[serde(deserialize_with = "anchored_path")]
    pub(crate) token_file: Option<PathBuf>,
}

impl Default for ApprovalsTable {
    fn default() -> Self {
        Self {
            headless_asks: false,
            expire_after: None,
            allow_override: true,
            allow_pause: true,
            url: None,
            token_file: None,
        }
    }
}

impl ApprovalsTable {
    pub(crate) fn expire_after(&self) -> Duration {
        self.expire_after.unwrap_or(DAY)
    }
}

pub(super) fn span<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let span = humantime::parse_duration(text.trim()).ok().filter(|span| !span.is_zero());
    span.map(Some).ok_or_else(|| Error::custom(format!(r#"`{text}` is not a length of time such as "12h" or "30d""#)))
}

fn lifetime<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    match span(deserializer)? {
        Some(span) if span > 30 * DAY => Err(Error::custom("a request can last at most 30 days")),
        span => Ok(span),
    }
}

fn url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let url = String::deserialize(deserializer)?;
    match url.split_once("://") {
        Some(("http" | "https" | "postgres" | "postgresql", _)) => Ok(Some(url)),
        _ => Err(Error::custom("the URL must start with https://, http:// or postgres://")),
    }
}

fn anchored_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    let path = Some(PathBuf::deserialize(deserializer)?).filter(|path| path.is_absolute() || path.starts_with("~"));
    path.map(Some).ok_or_else(|| Error::custom("the path must be absolute, or start with ~/"))
}

fn collector<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let url = Some(String::deserialize(deserializer)?)
        .filter(|url| url.starts_with("http://") || url.starts_with("https://"));
    url.map(Some)
        .ok_or_else(|| Error::custom("the URL must start with https:// or http://, as in http://localhost:4318"))
}
