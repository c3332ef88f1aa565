//! Reads names and values out of a secrets file, leniently: what one line gets wrong costs no other its masking.

use serde_json::Value;

pub(super) type Pair = (String, String);

/// As editors and PowerShell save it: UTF-8 or UTF-16, with or without a byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) fn pairs(file_name: &str, text: &str) -> Vec<Pair> {
    let password = |value: &str| (format!("password in {file_name}"), value.to_owned());
    match file_name {
        ".netrc" | "_netrc" => {
            let words = || text.split_whitespace();
            words()
                .zip(words().skip(1))
                .filter(|(key, _)| *key == "password")
                .map(|(_, value)| password(value))
                .collect()
        }
        ".pgpass" => text.lines().filter_map(|line| line.splitn(5, ':').nth(4)).map(password).collect(),
        ".git-credentials" => text.lines().map(password).collect(),
        _ if super::files::WHOLE.contains(&file_name) => {
            vec![(format!("secret in {file_name}"), text.trim().to_owned())]
        }
        _ => from_json(text).unwrap_or_else(|| assignments(text)),
    }
}

/// None unless it is a JSON object.
pub(super) fn from_json(text: &str) -> Option<Vec<Pair>> {
    let object = serde_json::from_str(text).ok().filter(Value::is_object)?;
    let (mut found, mut pending) = (Vec::new(), vec![("", &object)]);
    while let Some((name, value)) = pending.pop() {
        match value {
            Value::String(text) => found.push((name.to_owned(), text.clone())),
            Value::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
            Value::Object(fields) => pending.extend(fields.iter().map(|(name, item)| (name.as_str(), item))),
            _ => {}
        }
    }
    Some(found)
}

/// `NAME=value` and `name: value`, which covers dotenv, INI, properties and the flat parts of TOML and YAML.
fn assignments(text: &str) -> Vec<Pair> {
    let mut found = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        start += line.len();
        // A value that was commented out is often still valid.
        let bare = line.trim_start_matches([' ', '\t', '#', '-']);
        let bare = bare.strip_prefix("export ").unwrap_or(bare);
        let separator = [bare.find('='), bare.find(": ")].into_iter().flatten().min();
        let Some((name, rest)) = separator.and_then(|at| Some((bare.get(..at)?, bare.get(at + 1..)?))) else {
            continue;
        };
        // An `.npmrc` puts the registry first: `//host/:_authToken`.
        let name = name.rsplit(':').next().unwrap_or(name).trim().trim_matches(['"', '\'']);
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            continue;
        }
        let onwards = text.get(start - rest.trim_start_matches([' ', '\t']).len()..).unwrap_or_default();
        found.extend(readings(onwards).into_iter().map(|value| (name.to_owned(), value)));
    }
    found
}

/// What the value at the start of `text` may be. Loaders disagree on escapes and comments, so each view counts.
fn readings(text: &str) -> Vec<String> {
    let line = text.lines().next().unwrap_or_default().trim_end();
    let mut all = match line.chars().next().filter(|first| "\"'`".contains(*first)) {
        Some(quote) => match text.get(1..).and_then(|rest| until_quote(rest, quote)) {
            // The quote may never have been closed, so that a later line's seems to.
            Some(inside) if inside.contains('\n') => vec![inside.to_owned(), line.trim_start_matches(quote).to_owned()],
            Some(inside) => vec![inside.to_owned(), unescaped(inside)],
            None => vec![line.trim_start_matches(quote).to_owned()],
        },
        None => {
            let value = line.split(" #").next().unwrap_or(line).trim_end();
            let before_hash = value.split('#').next().filter(|start| start.len() >= 8);
            [Some(value), before_hash].into_iter().flatten().map(str::to_owned).collect()
        }
    };
    all.retain(|value| !value.starts_with("-----") || value.len() > 40);
    all.dedup();
    all
}

fn until_quote(text: &str, quote: char) -> Option<&str> {
    let mut escaped = false;
    let end = text.find(|character| {
        let closes = character == quote && !escaped;
        escaped = character == '\\' && !escaped && quote == '"';
        closes
    })?;
    text.get(..end)
}

fn unescaped(text: &str) -> String {
    let unescape = |part: &str| part.replace("\\n", "\n").replace("\\\"", "\"").replace("\\$", "$");
    text.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\")
}
