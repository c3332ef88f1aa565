//! Fills `{{secret:NAME}}` in from the environment, and hides the values again in whatever comes back.

use std::collections::BTreeMap;

use url::Url;

use super::Permissions;
use super::error::{Attempt, Kind};
use crate::config::host_grant_covers;
use crate::secrets::Redactor;

const OPEN: &str = "{{secret:";
const CLOSE: &str = "}}";
/// A part of a secret URL this long is taken to be a token.
const TOKEN_LENGTH: usize = 12;

/// The secrets that a policy both asks for and is granted, as far as they are set.
pub(super) struct Secrets(BTreeMap<String, String>);

/// Splits text into what precedes its first placeholder, the name, and the rest.
pub(super) fn split(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(OPEN)?;
    let (name, after) = rest.split_once(CLOSE)?;
    Some((before, name, after))
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(split(text), |(_, _, after)| split(after)).map(|(_, name, _)| name)
}

/// Requires that the secret may be sent to `url`. Without one, that it may be sent anywhere.
pub(super) fn require(permissions: &Permissions, name: &str, url: Option<&Url>) -> Attempt<()> {
    let host = url.map_or_else(|| "HOST".into(), super::exchange::host_grant);
    permissions.require(
        &format!("send the secret {name} to {host}"),
        &format!("secrets.{name}"),
        |grants| grants.secrets.get(name).map(Vec::as_slice).unwrap_or_default(),
        |grant| url.is_none_or(|url| host_grant_covers(grant, url)),
        host,
    )
}

impl Secrets {
    pub(super) fn of(permissions: &Permissions) -> Self {
        let names = permissions.granted.secrets.keys().filter(|name| permissions.requested.secrets.contains_key(*name));
        // A value read from a file tends to end in a line break.
        let values = names.filter_map(|name| Some((name.clone(), std::env::var(name).ok()?.trim().to_owned())));
        Self(values.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub(super) fn value(&self, name: &str) -> Attempt<&str> {
        let unset = || Kind::NotFound.because(format!("the environment variable {name} is not set"));
        self.0.get(name).map(String::as_str).ok_or_else(unset)
    }

    /// Replaces each placeholder with its `encode`d value, in one pass.
    pub(super) fn fill(&self, mut text: &str, encode: fn(&str) -> String) -> Attempt<String> {
        let mut filled = String::new();
        while let Some((before, name, after)) = split(text) {
            filled.extend([before, &encode(self.value(name)?)]);
            text = after;
        }
        Ok(filled + text)
    }

    /// Hides all of them, since a server can hand back in one reply what it was sent in another.
    pub(super) fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        self.0.values().for_each(|value| hide(&mut redactor, value));
        redactor
    }

    /// The secrets that `text` gives away.
    pub(super) fn found_in(&self, text: &str) -> impl Iterator<Item = &str> {
        let holds = move |value: &str| {
            let mut redactor = Redactor::default();
            hide(&mut redactor, value);
            redactor.text(text) != text
        };
        self.0.iter().filter(move |(_, value)| holds(value)).map(|(name, _)| name.as_str())
    }
}

fn hide(redactor: &mut Redactor, value: &str) {
    redactor.add(value);
    redactor.add(&encode_for_url(value));
    // A server sees only the path and query of a secret URL, so those are what it echoes.
    if let Ok(url) = crate::services::http::parse_url(value) {
        let parts = url.path().split('/').chain(url.query().unwrap_or_default().split(['&', '='])).chain([url.path()]);
        parts.filter(|part| part.len() >= TOKEN_LENGTH).for_each(|part| redactor.add(part));
    }
}

/// Keeps a value one path segment or query value. Telegram's tokens hold a colon, which is legal in both.
pub(super) fn encode_for_url(value: &str) -> String {
    url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20").replace("%3A", ":")
}
