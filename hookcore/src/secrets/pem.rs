//! Finds the bodies of private keys: the Base64 and nothing else, so that a header can't hide what follows it.

use std::ops::Range;

use memchr::memmem;

use super::formats::looks_generated;

/// How far apart a key's lines may be, with other headers, line numbers, quotes or file names between them.
const GAP: usize = 200;
const FULL_LINE: usize = 40;
const LABEL: usize = 32;

/// Where each header starts and ends.
fn headers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const BEGIN: &[u8] = b"--BEGIN ";
    memmem::find_iter(text, BEGIN).filter_map(|start| {
        let label = within(text, start + BEGIN.len(), LABEL);
        let length = memmem::find(label, b"-----")?;
        memmem::find(label.get(..length)?, b"PRIVATE KEY")?;
        Some(start..start + BEGIN.len() + length + "-----".len())
    })
}

pub(super) fn bodies(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut examined = 0;
    for header in headers(text) {
        if header.end >= examined {
            examined = body(text, header.end, &mut found);
        }
    }
    found
}

/// Where a key starts that may go on after the end of `text`.
pub(super) fn unfinished(text: &[u8]) -> Option<usize> {
    let header = headers(text).last()?;
    let rest = text.get(body(text, header.end, &mut Vec::new())..)?;
    (rest.len() < GAP && memmem::find(rest, b"--END ").is_none()).then_some(header.start)
}

/// Adds the lines that follow a header, and returns where the last one ends.
fn body(text: &[u8], header_end: usize, found: &mut Vec<Range<usize>>) -> usize {
    let mut last = header_end;
    let mut position = header_end;
    while let Some(range) = next_word(text, position, last + GAP) {
        let (gap, word) = (text.get(last..range.start).unwrap_or_default(), within(text, range.start, range.len()));
        if gap.ends_with(b"--") && matches!(word, b"END" | b"BEGIN") {
            break;
        }
        let (adjacent, begun) = (is_break(gap), last > header_end);
        let rest = within(text, range.end, GAP);
        let to_end = memmem::find(rest, b"-----END").filter(|_| begun).and_then(|at| rest.get(..at));
        let is_line = word.len() >= FULL_LINE && (adjacent || looks_generated(word));
        let is_cut_line = adjacent && word.len() >= 16 && looks_generated(word);
        let is_last_line = (adjacent && begun && word.ends_with(b"="))
            || to_end.is_some_and(|rest| (adjacent && is_break(rest)) || word.ends_with(b"=") || looks_generated(word));
        position = range.end;
        if is_line || is_cut_line || is_last_line {
            last = range.end;
            match found.last_mut().filter(|_| adjacent && begun) {
                Some(earlier) => earlier.end = range.end,
                None => found.push(range),
            }
        }
    }
    last
}

fn within(text: &[u8], start: usize, length: usize) -> &[u8] {
    text.get(start..text.len().min(start + length)).unwrap_or_default()
}

/// Whether it is only blanks and line breaks, as they stand or escaped.
fn is_break(gap: &[u8]) -> bool {
    let escaped = |at: usize| at.checked_sub(1).and_then(|before| gap.get(before)) == Some(&b'\\');
    gap.iter().enumerate().all(|(at, byte)| byte.is_ascii_whitespace() || *byte == b'\\' || escaped(at))
}

/// The next run of Base64 that starts before `limit`. The `n` of `\n` is not part of one, and JSON's `\/` is.
fn next_word(text: &[u8], mut position: usize, limit: usize) -> Option<Range<usize>> {
    let step = |at: usize| match text.get(at..)? {
        [b'\\', b'/', ..] => Some((2, true)),
        [b'\\', b'n' | b'r' | b't', ..] => Some((2, false)),
        [byte, ..] => Some((1, byte.is_ascii_alphanumeric() || b"+/=".contains(byte))),
        [] => None,
    };
    while let (length, false) = step(position).filter(|_| position < limit)? {
        position += length;
    }
    let start = position;
    while let Some((length, true)) = step(position) {
        position += length;
    }
    Some(start..position)
}
