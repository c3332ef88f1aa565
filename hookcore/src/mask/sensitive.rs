//! Tells which part of a variable's value is a secret, if any.

use percent_encoding::percent_decode_str;

use crate::effects::listed;

/// What a variable's name says of its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Hint {
    Secret,
    /// A key that may as well be a cache's or a column's.
    Key,
    Nothing,
    /// It describes something, or is meant to be published.
    Public,
}

const SECRET_ENDINGS: &str = "password passwd passphrase secret token apikey credential credentials";
const SECRET_WORDS: &str = "pass pwd pw psk salt pepper dsn webhook pat mnemonic secrets";
const SECRET_KEYS: &str = "api access private encryption signing master license licence app auth admin service session";
const DESCRIPTIONS: &str = "file path dir name type length len size ttl expiry expires expiration in days minutes seconds \
    timeout header provider method mode algorithm alg region host hostname port user username email version enabled \
    required sock socket prefix format arn ref sha commit revision issuer audience scope scopes helper store backend \
    command cmd policy rounds limit field label";
/// Values that are in every other log and source file.
const COMMON: &str = "true false null none undefined disabled enabled default development production staging testing test \
    local localhost example sample dummy placeholder changeme changeit password passwd secret secrets token admin root \
    user guest pass postgres postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin elastic docker \
    database bearer basic oauth hidden redacted private public required optional unused ollama todo";

/// In lower case, from `DB_PASSWORD`, `db-password` or `dbPassword`.
fn words(name: &str) -> Vec<String> {
    let parts = name.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    let words =
        parts.flat_map(|part| part.chunk_by(|one, next| !(one.is_ascii_lowercase() && next.is_ascii_uppercase())));
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase()).collect()
}

pub(super) fn hint(name: &str) -> Hint {
    let words = words(name);
    let has = |list| words.iter().any(|word| listed(list, word));
    let last = words.last().map_or("", String::as_str);
    let is_secret = name != "PWD"
        && (has(SECRET_WORDS)
            || last == "auth"
            || (has("key keys") && has(SECRET_KEYS))
            || words.iter().any(|word| SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending))));
    match last {
        _ if listed(DESCRIPTIONS, last) || (has("public publishable pub") && !has("secret password")) => Hint::Public,
        "id" if is_secret => Hint::Key,
        "id" => Hint::Public,
        _ if is_secret => Hint::Secret,
        _ if has("key keys") => Hint::Key,
        _ => Hint::Nothing,
    }
}

/// The secrets in a value. In a secrets file, one that looks random counts whatever it is called.
pub(super) fn secrets_in(name: &str, value: &str, in_secrets_file: bool) -> Vec<String> {
    let (hint, value) = (hint(name), value.trim());
    let mut found = embedded(value);
    if value.contains("://") {
        // A webhook's address is its password, while `https://example.com/oauth/token` is only an address.
        let parts = value.split(['/', '?', '&', '=', '@', '#']).skip(2).filter(|part| looks_random(part));
        found.extend(parts.filter(|_| matches!(hint, Hint::Secret | Hint::Key)).map(str::to_owned));
    } else if value.contains('\n') {
        // Each line by itself, since output numbers and indents them.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= 16 && !line.starts_with("-----"));
        found.extend(lines.filter(|_| matches!(hint, Hint::Secret | Hint::Key)).map(str::to_owned));
    } else if match hint {
        Hint::Secret => true,
        Hint::Key => {
            value.len() >= 8 && (is_mixed(value) || value.split(['_', '-', '.', ':']).any(|word| word.len() >= 16))
        }
        Hint::Nothing => in_secrets_file && looks_random(value),
        Hint::Public => false,
    } {
        found.push(value.to_owned());
        found.extend(
            ["Bearer ", "Basic ", "base64:"].iter().find_map(|label| value.strip_prefix(label)).map(str::to_owned),
        );
    }
    found.retain(|secret| !is_ordinary(secret));
    found
}

/// The passwords in a URL, a DSN or a connection string, as written and decoded.
fn embedded(value: &str) -> Vec<String> {
    let login = match value.split_once("://") {
        Some((_, rest)) => rest.rsplit_once('@').filter(|(login, _)| !is_host_and_path(login)),
        None => value.rsplit_once("@tcp("),
    };
    let password = login.and_then(|(login, _)| Some(login.split_once(':')?.1));
    let pairs = value.split([';', '&', '?', ' ']).filter_map(|pair| pair.split_once('='));
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(&byte));
    let named = pairs.filter(|(name, _)| is_name(name) && hint(name) == Hint::Secret).map(|(_, value)| value);
    let both = |text: &str| [text.to_owned(), percent_decode_str(text).decode_utf8_lossy().into_owned()];
    password.into_iter().chain(named).flat_map(both).collect()
}

/// As in `https://example.com:8443/@scope`, where the `@` ends no login.
fn is_host_and_path(login: &str) -> bool {
    login
        .split_once('/')
        .is_some_and(|(host, _)| host.split_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok()))
}

fn is_mixed(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic())
}

pub(super) fn looks_random(value: &str) -> bool {
    let is_random = |run: &str| {
        let changes = run.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).count();
        run.len() >= 12 && changes >= 4
    };
    let is_host = value.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 8);
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_mixed(value);
    value.len() >= 16
        && !is_host
        && !value.contains(' ')
        && (is_uuid || value.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)).any(is_random))
}

/// A default, a placeholder, a reference to something else, or a small number.
fn is_ordinary(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    let is_path = ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/') && (value.contains('.') || lower == value));
    let is_placeholder = (value.starts_with('<') && value.ends_with('>'))
        || ["your_", "your-", "change_me", "change-me", "replace_me", "replace-me"]
            .iter()
            .any(|start| lower.starts_with(start))
        || value.as_bytes().chunk_by(|one, next| one == next).count() <= 1;
    value.len() < 4
        || (value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit()))
        || listed(COMMON, &lower)
        || value.starts_with(crate::secrets::MARKER_START.trim_end())
        || is_variable
        || is_path
        || is_placeholder
}
