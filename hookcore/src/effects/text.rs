//! Text that is only partly known.
//!
//! Inside the analysis a value is a plain `String` in which private-use characters stand for live
//! wildcards and for holes: stretches that only exist at run time. So what is unknown, and where it
//! came from, survives variables, pipes, quoting and nested shells with no further bookkeeping.

use std::cell::Cell;
use std::collections::BTreeSet;

use super::{Certainty, Word};

pub(super) const STAR: char = '\u{10FF00}';
const ANY: char = '\u{10FF01}';
const CLASS: char = '\u{10FF02}';
/// A path component for any number of folders.
pub(super) const ANY_DEPTH: &str = "\u{10FF00}\u{10FF00}";

const FIRST_HOLE: char = '\u{F0000}';
const LAST_HOLE: char = '\u{FFFFD}';
pub(super) const MAX_PATTERN_BYTES: usize = 128;
const MAX_WRITTEN_CHARS: usize = 120;
pub(super) const MAX_ALTERNATIVES: usize = 4096;
const MAX_ALTERNATIVE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Hole {
    /// How it was written: `$DIR`.
    pub written: String,
    /// The commands whose output it is.
    pub sources: Vec<usize>,
    /// If not empty, it is one of these.
    pub options: Vec<String>,
}

#[derive(Default)]
pub(super) struct Holes {
    all: Vec<Hole>,
    /// Those that may stand for any number of words.
    spreading: BTreeSet<char>,
    /// A value had more alternatives than could be listed.
    pub overflowed: Cell<bool>,
}

impl Holes {
    /// The character that stands for `hole`, or none when they have run out.
    pub fn add(&mut self, mut hole: Hole) -> Option<char> {
        let mark =
            char::from_u32(u32::from(FIRST_HOLE) + u32::try_from(self.all.len()).ok()?).filter(|c| is_hole(*c))?;
        hole.written = abridge(&self.word(&abridge(&hole.written)).text);
        self.all.push(hole);
        Some(mark)
    }

    pub fn get(&self, mark: char) -> Option<&Hole> {
        self.all.get(u32::from(mark).checked_sub(FIRST_HOLE.into())? as usize)
    }

    /// The public form of a value.
    pub fn word(&self, value: &str) -> Word {
        if is_exact(value) {
            return Word::literal(value);
        }
        let mut word = Word::default();
        for c in value.chars() {
            if let Some(hole) = self.get(c) {
                word.text.push_str(&hole.written);
                word.certainty = Certainty::Unknown;
            } else if let Some(wildcard) = wildcard(c) {
                word.text.push(wildcard);
                word.certainty = word.certainty.max(Certainty::Pattern);
            } else {
                word.text.push(c);
            }
        }
        word
    }

    /// The commands whose output is part of `value`.
    pub fn sources<'a>(&'a self, value: &'a str) -> impl Iterator<Item = usize> + 'a {
        let marked = if is_exact(value) { "" } else { value };
        marked.chars().filter_map(|c| self.get(c)).flat_map(|hole| hole.sources.iter().copied())
    }

    /// Notes that `value` is split into words.
    pub fn spread(&mut self, value: &str) {
        if has_hole(value) && !self.is_scratch(value) {
            self.spreading.extend(value.chars().filter(|c| is_hole(*c)));
        }
    }

    /// Whether `value` may be several words, or none.
    pub fn is_ragged(&self, value: &str) -> bool {
        !is_exact(value) && value.chars().any(|c| wildcard(c).is_some() || self.spreading.contains(&c))
    }

    /// Whether `value` could be anything at all.
    pub fn is_blank(&self, value: &str) -> bool {
        !value.is_empty() && value.chars().all(|c| self.get(c).is_some_and(|hole| hole.options.is_empty()))
    }

    /// Whether `path` is what `mktemp` has made.
    pub fn is_scratch(&self, path: &str) -> bool {
        path.chars().next_back().and_then(|c| self.get(c)).is_some_and(|hole| hole.written == "$(mktemp)")
    }

    /// Whether two values differ only in holes that are written alike and offer the same.
    pub fn are_alike(&self, one: &str, other: &str) -> bool {
        let shape = |value: &str| self.alternatives(value).iter().map(|option| self.word(option)).collect::<Vec<_>>();
        has_hole(one) && has_hole(other) && self.word(one) == self.word(other) && shape(one) == shape(other)
    }

    /// Every value that `value` can take, as far as its holes have options. With too many, it stays as it is,
    /// and the answer becomes incomplete.
    pub fn alternatives(&self, value: &str) -> Vec<String> {
        let mut done = Vec::new();
        let mut pending = vec![value.to_owned()];
        let (mut made, mut bytes) = (0, 0);
        while let Some(next) = pending.pop() {
            let marked = if is_exact(&next) { "" } else { next.as_str() };
            let choice = marked.chars().find_map(|c| Some((c, self.get(c).filter(|hole| !hole.options.is_empty())?)));
            let Some((mark, hole)) = choice else {
                done.push(next);
                continue;
            };
            let uses = next.matches(mark).count();
            for option in hole.options.iter().rev() {
                made += 1;
                bytes += next.len() + uses * option.len();
                if made > MAX_ALTERNATIVES || bytes > MAX_ALTERNATIVE_BYTES {
                    self.overflowed.set(true);
                    return vec![value.to_owned()];
                }
                pending.push(next.replace(mark, option));
            }
        }
        done
    }
}

pub(super) fn abridge(text: &str) -> String {
    match text.char_indices().nth(MAX_WRITTEN_CHARS) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or_default()),
        None => text.to_owned(),
    }
}

pub(super) fn is_hole(c: char) -> bool {
    (FIRST_HOLE..=LAST_HOLE).contains(&c)
}

pub(super) fn is_mark(c: char) -> bool {
    is_hole(c) || wildcard(c).is_some()
}

/// The wildcard that `c` stands for.
pub(super) fn wildcard(c: char) -> Option<char> {
    match c {
        STAR => Some('*'),
        ANY => Some('?'),
        CLASS => Some('['),
        _ => None,
    }
}

/// Whether `value` has neither holes nor live wildcards.
pub(super) fn is_exact(value: &str) -> bool {
    // In UTF-8 every mark starts with one of these bytes.
    memchr::memchr2(0xF3, 0xF4, value.as_bytes()).is_none() || !value.contains(is_mark)
}

pub(super) fn has_hole(value: &str) -> bool {
    !is_exact(value) && value.contains(is_hole)
}

/// Whether nothing at all is known of `value`.
pub(super) fn is_opaque(value: &str) -> bool {
    value.chars().all(|c| is_hole(c) || c.is_whitespace()) && has_hole(value)
}

/// Makes the wildcards in unquoted `text` live.
pub(super) fn glob(text: &str) -> String {
    let last_bracket = text.rfind(']').unwrap_or(0);
    let live = |(at, c)| match c {
        '*' => STAR,
        '?' => ANY,
        '[' if at + 1 < last_bracket => CLASS,
        other => other,
    };
    text.char_indices().map(live).collect()
}

/// A matcher for a value with live wildcards. None for one too long to match quickly.
pub(super) fn matcher(value: &str) -> Option<glob::Pattern> {
    let mut pattern = String::new();
    for c in value.chars() {
        match wildcard(c) {
            Some('*') if pattern.ends_with('*') => {}
            Some(live) => pattern.push(live),
            None if c == '^' && pattern.ends_with('[') => pattern.push('!'),
            None if matches!(c, '*' | '?' | '[') => pattern.extend(['[', c, ']']),
            None => pattern.push(c),
        }
    }
    glob::Pattern::new(&pattern).ok().filter(|_| pattern.len() <= MAX_PATTERN_BYTES)
}

/// The last component of a path.
pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Whether `name` is in a list separated by spaces, as the tables write them.
pub(crate) fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

/// Decodes backslash escapes, as `$'…'`, `printf` and `echo -e` do.
pub(super) fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let mut chars = after.chars();
        let first = chars.next();
        rest = chars.as_str();
        let (digits, radix, most) = match first {
            Some('x') => (rest, 16, 2),
            Some('u') => (rest, 16, 4),
            Some('U') => (rest, 16, 8),
            Some('0'..='7') => (after, 8, 3),
            _ => ("", 10, 0),
        };
        let count = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (number, tail) = digits.split_at(count);
        if let Some(c) = u32::from_str_radix(number, radix).ok().and_then(char::from_u32).filter(|c| !is_mark(*c)) {
            decoded.push(c);
            rest = tail;
            continue;
        }
        match first {
            Some('n') => decoded.push('\n'),
            Some('t') => decoded.push('\t'),
            Some('r') => decoded.push('\r'),
            Some('e' | 'E') => decoded.push('\x1b'),
            Some(c @ ('\\' | '\'' | '"')) => decoded.push(c),
            other => decoded.extend(['\\'].into_iter().chain(other)),
        }
    }
    decoded + rest
}
