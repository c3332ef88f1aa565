//! Secrets that no list holds, known by the name that they are written beside.

use super::masker::LONGEST_NAME;
use super::sensitive::{Hint, hint, looks_random, secrets_in};
use crate::secrets::formats::{Written, scan};
use crate::secrets::{MARKER_START, Span};

/// The secrets in lines such as `NAME=value`, `"NAME=value",`, `declare -x NAME="value"` and `NAME: value`.
pub(super) fn listed(text: &[u8]) -> impl Iterator<Item = Span<'_>> {
    let mut end = 0;
    let lines = text.split_inclusive(|byte| matches!(byte, b'\n' | 0));
    lines.flat_map(move |line| {
        end += line.len();
        let line = str::from_utf8(line).unwrap_or_default();
        // `docker inspect --format` puts a whole list on one line.
        let items = line.split_inclusive("\",\"").scan(end - line.len(), |start, item| {
            *start += item.len();
            Some((*start - item.len(), item))
        });
        items.flat_map(|(start, item)| assigned(item, start).unwrap_or_default())
    })
}

fn assigned(item: &str, offset: usize) -> Option<Vec<Span<'_>>> {
    let separator = item.find('=').or_else(|| item.find(": "))?;
    let (before, after) = (item.get(..separator)?.trim_end_matches('"'), item.get(separator + 1..)?);
    let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let is_variable = name.len() <= LONGEST_NAME && !name.contains(|c: char| c.is_ascii_lowercase());
    let value = after.trim().trim_end_matches(['\0', ',', '"', ']', '\'']).trim_start_matches(['"', '\'']);
    let spans = secrets_in(name, value, false).into_iter().take(8).filter_map(|secret| {
        let start = offset + separator + 1 + after.rfind(&secret)?;
        Some(Span { range: start..start + secret.len(), name })
    });
    (is_variable && !value.contains(MARKER_START)).then(|| spans.collect())
}

/// The values in a file of settings that look random and have a secret's name: `"apiKey": "…"`, `password = …`.
pub(super) fn configured(text: &[u8]) -> impl Iterator<Item = Span<'_>> {
    memchr::memchr2_iter(b'=', b':', text).filter_map(|at| {
        let (before, after) = text.split_at_checked(at)?;
        let gap = after.iter().skip(1).take(8).take_while(|byte| b" \t\"'>".contains(byte)).count() + 1;
        let is_in_value = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/_-.!@#%^&*~".contains(byte);
        let length = after.get(gap..)?.iter().take(512).take_while(is_in_value).count();
        str::from_utf8(after.get(gap..gap + length)?).ok().filter(|value| value.len() >= 16 && looks_random(value))?;
        let end = at - before.iter().rev().take(8).take_while(|byte| b" \t\"'".contains(byte)).count();
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let start = end - before.get(..end)?.iter().rev().take(LONGEST_NAME).take_while(is_in_name).count();
        let name = str::from_utf8(before.get(start..end)?).ok().filter(|name| hint(name) == Hint::Secret)?;
        Some(Span { range: at + gap..at + gap + length, name })
    })
}

/// What to call the first secret that `new` holds and `old` doesn't.
pub(crate) fn new_secret(old: &[u8], new: &[u8]) -> Option<String> {
    let is_new = |range: &std::ops::Range<usize>| {
        new.get(range.clone()).is_some_and(|it| memchr::memmem::find(old, it).is_none())
    };
    let mut formats = scan(new).filter(|finding| !matches!(finding.format.written, Written::Pass));
    let known = formats.find(|finding| is_new(&finding.range)).map(|finding| finding.format.summary.to_owned());
    known
        .or_else(|| configured(new).find(|span| is_new(&span.range)).map(|span| format!("a value for `{}`", span.name)))
}
