//! What a policy may reach. A manifest asks, and a config grants, in the same shape.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

/// Capabilities, all off by default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Grants {
    /// Programs with their leading arguments, such as `["git", "status"]`.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "programs")]
    pub process: Vec<Vec<String>>,
    /// Environment variables that it may read, and that those programs get besides the minimal ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// Hosts that it may call: `host`, `*.host` or `host:port` over HTTPS, or the same after `http://`.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "hosts")]
    pub http: Vec<String>,
    /// Environment variables, each with the hosts that it may be sent to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "secrets")]
    pub secrets: BTreeMap<String, Vec<String>>,
    /// Folders.
    #[serde(skip_serializing_if = "FileGrants::is_empty")]
    pub files: FileGrants,
    /// A key-value store of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub state: bool,
    /// The model that the user configured.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub model: bool,
}

/// Folders, which may start with `{project}` or `~`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FileGrants {
    /// Folders or files that it may read. `{transcript}` is the session's transcript.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "folders")]
    pub read: Vec<String>,
    /// Folders that it may read and write.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "folders")]
    pub write: Vec<String>,
}

impl FileGrants {
    fn is_empty(&self) -> bool {
        self.read.is_empty() && self.write.is_empty()
    }
}

impl Grants {
    /// Whether nothing is granted.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a policy with these could change anything outside its sandbox.
    pub(crate) fn has_side_effects(&self) -> bool {
        !self.process.is_empty() || !self.http.is_empty() || !self.files.write.is_empty() || self.state || self.model
    }
}

/// Whether an entry of `http` or `secrets` covers the URL. A bare loopback host has no certificate to insist on, and
/// its port tends to change, so it covers any scheme, and any port unless it names one.
pub(crate) fn host_grant_covers(grant: &str, url: &Url) -> bool {
    let Some(granted) = parse_host(grant) else { return false };
    let (Some(pattern), Some(host)) = (granted.host_str(), url.host_str()) else { return false };
    let is_bare_loopback = !grant.contains("://") && crate::services::http::is_loopback(&granted);
    let same_service = match granted.port() {
        _ if !matches!(url.scheme(), "http" | "https") => false,
        port if is_bare_loopback => grant.ends_with(pattern) || url.port_or_known_default() == port.or(Some(443)),
        port => url.scheme() == granted.scheme() && url.port() == port,
    };
    same_service
        && pattern.strip_prefix('*').map_or(pattern == host, |suffix| url.domain().is_some() && host.ends_with(suffix))
}

fn parse_host(grant: &str) -> Option<Url> {
    let url = if grant.contains("://") { Url::parse(grant) } else { Url::parse(&format!("https://{grant}")) }.ok()?;
    let name = url.host_str()?.trim_start_matches("*.");
    let is_origin = url.as_str().trim_end_matches('/') == url.origin().ascii_serialization();
    (is_origin && matches!(url.scheme(), "http" | "https") && !name.is_empty() && !name.contains('*')).then_some(url)
}

fn check_hosts<'a, E: serde::de::Error>(mut hosts: impl Iterator<Item = &'a String>) -> Result<(), E> {
    hosts.find(|host| parse_host(host).is_none()).map_or(Ok(()), |host| {
        let examples = r#""api.example.com", "*.example.com" or "http://build:8080""#;
        Err(E::custom(format!("`{host}` is not a host, such as {examples}; a grant has no path")))
    })
}

fn hosts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let hosts = Vec::deserialize(deserializer)?;
    check_hosts(hosts.iter()).map(|()| hosts)
}

fn secrets<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    let secrets = BTreeMap::<String, Vec<String>>::deserialize(deserializer)?;
    check_hosts(secrets.values().flatten()).map(|()| secrets)
}

fn programs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<String>>, D::Error> {
    let programs = Vec::<Vec<String>>::deserialize(deserializer)?;
    if programs.iter().any(|words| words.first().is_none_or(String::is_empty)) {
        return Err(D::Error::custom(r#"each entry needs a program, as in [["git", "status"]]"#));
    }
    Ok(programs)
}

fn folders<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let folders = Vec::<String>::deserialize(deserializer)?;
    // `{project}/..` would read as modest in the list that the user approves.
    let is_plain = |folder: &str| {
        let rest = folder.strip_prefix("{project}/").unwrap_or(folder);
        matches!(folder, "{project}" | "{transcript}")
            || !(folder.is_empty()
                || rest.contains(['{', '*', '$'])
                || rest.split(['/', '\\']).any(|name| name == ".."))
    };
    match folders.iter().find(|folder| !is_plain(folder)) {
        Some(folder) => Err(D::Error::custom(format!(
            "`{folder}` is not a folder such as \"{{project}}/docs\" or \"~/notes\"; a grant takes no glob, variable or `..`"
        ))),
        None => Ok(folders),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_grant_covers_its_scheme_host_and_port_only() {
        let cases = [
            ("api.example.com", "https://API.example.com:443/a", true),
            ("https://api.example.com/", "https://api.example.com", true),
            ("api.example.com", "http://api.example.com", false),
            ("api.example.com", "https://api.example.com:8443", false),
            ("api.example.com", "https://api.example.com.other.test", false),
            ("api.example.com", "https://api.example.com@other.test", false),
            ("*.example.com", "https://a.b.example.com", true),
            ("*.example.com", "https://example.com", false),
            ("*.example.com", "https://badexample.com", false),
            ("http://build:8080", "http://build:8080/x", true),
            ("127.0.0.1", "http://127.0.0.1:9000", true),
            ("127.0.0.1", "ftp://127.0.0.1", false),
            ("localhost:9000", "http://localhost:9000", true),
            ("localhost:9000", "http://localhost:9001", false),
            ("http://localhost", "http://localhost:9001", false),
        ];
        for (grant, url, covers) in cases {
            assert_eq!(host_grant_covers(grant, &url.parse().unwrap()), covers, "{grant} {url}");
        }
    }

    #[test]
    fn grants_that_would_not_mean_what_they_say_are_refused() {
        let cases = [
            ("http = ['*']", "not a host"),
            ("http = ['example.com/v1']", "no path"),
            ("secrets.KEY = ['a*.example.com']", "not a host"),
            ("process = [[]]", "needs a program"),
            ("files.read = ['{project}/..']", "not a folder"),
            ("files.write = ['{home}/notes']", "not a folder"),
        ];
        for (text, cause) in cases {
            assert!(toml::from_str::<Grants>(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
