//! Small text helpers that settings and handlers share.

use std::io;
use std::path::Path;

const FILE_CAP: u64 = 16 << 20;

/// A regular file's text, without its byte-order mark.
pub(super) fn read(path: &Path) -> io::Result<String> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > FILE_CAP {
        return Err(io::Error::other("it is not a regular file of at most 16 MiB"));
    }
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).trim_start_matches('\u{feff}').to_owned())
}

/// Whether the whole text fits a pattern in which `*` stands for anything.
pub(crate) fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    middle.split('*').fold(between, |text, piece| Some(text?.split_once(piece)?.1)).is_some()
}

/// Replaces each `${NAME}`, and each `$NAME` too if `bare`, in one pass. Where `value` gives `None` it stays.
pub(super) fn substitute(text: &str, bare: bool, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        filled.push_str(before);
        let reference = match after.strip_prefix('{') {
            Some(inner) => inner.split_once('}'),
            None if bare && after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => after
                .split_at_checked(after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len())),
            None => None,
        };
        let (text, tail) = reference.and_then(|(name, tail)| Some((value(name)?, tail))).unwrap_or(("$".into(), after));
        filled.push_str(&text);
        rest = tail;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_anything() {
        for (pattern, text, want) in [
            ("a", "a", true),
            ("a*", "a", true),
            ("a*a", "a", false),
            ("*b*c*", "abcd", true),
            ("*c*b*", "abcd", false),
        ] {
            assert_eq!(fits(pattern, text), want, "{pattern} on {text}");
        }
    }

    #[test]
    fn a_value_is_not_read_again() {
        let value = |name: &str| (name == "A").then(|| "${A}é".to_owned());
        assert_eq!(substitute("$A ${A} $B ${B} $5 ${ $", true, value), "${A}é ${A}é $B ${B} $5 ${ $");
        assert_eq!(substitute("$A ${A}", false, value), "$A ${A}é");
    }
}
