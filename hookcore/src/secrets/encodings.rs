//! The spellings in which a known value turns up.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Encoding {
    Text,
    /// The case of its escapes is open.
    Percent,
    /// The characters that depend on the value alone. The one before or after may hold a few of its bits too.
    Base64 {
        shares_before: bool,
        shares_after: bool,
    },
}

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Libraries differ in what they leave alone.
const URL_ENCODERS: [&AsciiSet; 7] = [
    NON_ALPHANUMERIC,
    UNRESERVED,
    // Python's `quote`, JavaScript's `encodeURIComponent`, HTML forms, a path segment, and a URL's password.
    &UNRESERVED.remove(b'/'),
    &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')'),
    &UNRESERVED.remove(b'*').add(b'~'),
    &UNRESERVED.remove(b'*').add(b'~').remove(b':'),
    &UNRESERVED.remove(b'$').remove(b'&').remove(b'+').remove(b',').remove(b';').remove(b'='),
];
/// Fewer characters of Base64 would turn up by chance.
const SHORTEST_BASE64: usize = 6;

pub(super) fn spellings(value: &str) -> Vec<(String, Encoding)> {
    let mut all = vec![(value.to_owned(), Encoding::Text)];
    if !value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        all.extend(quoted(value).map(|text| (text, Encoding::Text)));
        let encoded = URL_ENCODERS.iter().map(|set| utf8_percent_encode(value, set).to_string());
        let encoded = encoded.flat_map(|text| [text.replace("%20", "+"), text]).filter(|text| text != value);
        all.extend(encoded.map(|text| (text, Encoding::Percent)));
    }
    all.extend(base64(value));
    all.sort();
    all.dedup();
    all
}

/// Inside a JSON string as most libraries, PHP and Go write it, and inside a shell's quotes.
fn quoted(value: &str) -> [String; 5] {
    let quoted = serde_json::Value::from(value).to_string();
    let json = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    [
        json.to_owned(),
        json.replace('/', "\\/"),
        json.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"),
        json.replace('$', "\\$").replace('`', "\\`"),
        value.replace('\'', r"'\''"),
    ]
}

/// As part of a longer text, such as `user:password`, a value starts at any of three places in a group of bytes.
fn base64(value: &str) -> impl Iterator<Item = (String, Encoding)> {
    let cases = (0..3).flat_map(|shift: usize| [(shift, STANDARD_NO_PAD), (shift, URL_SAFE_NO_PAD)]);
    cases.filter_map(move |(shift, engine)| {
        let shifted = [&vec![0; shift], value.as_bytes()].concat();
        let own = engine.encode(&shifted).get((shift * 8).div_ceil(6)..shifted.len() * 8 / 6)?.to_owned();
        let encoding = Encoding::Base64 { shares_before: shift > 0, shares_after: !shifted.len().is_multiple_of(3) };
        (own.len() >= SHORTEST_BASE64).then_some((own, encoding))
    })
}
