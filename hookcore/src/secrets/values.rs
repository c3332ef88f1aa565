//! Finds known values, in any of their spellings, in one pass.
//!
//! The automaton holds only a few bytes of each spelling, so that it is quick to build for a short text and still
//! small as a DFA for a long one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Span;
use super::encodings::{Encoding, spellings};
use super::formats::starts_a_word;

const ANCHOR: usize = 6;
/// From this many bytes of text on, a DFA repays its building.
const LONG_TEXT: usize = 64 << 10;
/// A shorter value of only letters or only digits may be part of an unrelated word.
const DISTINCTIVE: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Values {
    forms: Vec<Form>,
    /// For short texts, and for long ones.
    indexes: [OnceLock<Index>; 2],
}

#[derive(Clone)]
struct Form {
    name: String,
    text: String,
    encoding: Encoding,
    any_case: bool,
    whole_word: bool,
}

#[derive(Clone)]
struct Index {
    /// None if it could not be built, which takes more states than memory could hold.
    automaton: Option<AhoCorasick>,
    /// For each of its patterns, the forms that hold it and where.
    anchored: Vec<Vec<(usize, usize)>>,
}

impl Values {
    /// `strict` finds it in any case and inside any word, at the price of hiding more than it.
    pub(super) fn add(&mut self, name: &str, value: &str, strict: bool) {
        let all = |class: fn(&u8) -> bool| value.as_bytes().iter().all(class);
        let is_word = value.len() < DISTINCTIVE && (all(u8::is_ascii_alphabetic) || all(u8::is_ascii_digit));
        self.forms.extend(spellings(value).into_iter().filter(|(text, _)| !text.is_empty()).map(|(text, encoding)| {
            Form {
                name: name.to_owned(),
                text,
                encoding,
                any_case: strict || encoding == Encoding::Percent,
                whole_word: is_word && !strict && encoding == Encoding::Text,
            }
        }));
        self.indexes = Default::default();
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.forms.iter().map(|form| form.name.as_str())
    }

    pub(super) fn find<'a>(&'a self, text: &[u8], found: &mut Vec<Span<'a>>) {
        if self.forms.is_empty() || text.is_empty() {
            return;
        }
        let index = match &self.indexes {
            [short, _] if text.len() < LONG_TEXT => short.get_or_init(|| self.index(AhoCorasickKind::NoncontiguousNFA)),
            [_, long] => long.get_or_init(|| self.index(AhoCorasickKind::DFA)),
        };
        let Some(hits) = index.automaton.as_ref().and_then(|all| all.try_find_overlapping_iter(text).ok()) else {
            return found.push(Span { range: 0..text.len(), name: "text that could not be searched" });
        };
        let mut covered = 0..0;
        for hit in hits {
            for (form, offset) in index.anchored.get(hit.pattern().as_usize()).into_iter().flatten() {
                let Some(form) = self.forms.get(*form) else { continue };
                // Comparing again inside what is hidden already would make `aaaa…` quadratic.
                let start = hit.start().saturating_sub(*offset);
                if covered.start <= start && start + form.text.len() <= covered.end {
                    continue;
                }
                if let Some(range) = form.around(text, hit.start(), *offset) {
                    covered = range.clone();
                    found.push(Span { range, name: &form.name });
                }
            }
        }
    }

    /// How many bytes at the end of `text` may be the start of a value whose rest is still to come.
    pub(super) fn unfinished(&self, text: &[u8]) -> usize {
        let lengths = self.forms.iter().filter_map(|form| {
            let first = *form.text.as_bytes().first()?;
            let window = text.get(text.len().saturating_sub(form.text.len() * 2)..)?;
            let tails = memchr::memchr_iter(first, window).filter_map(|start| window.get(start..));
            // Whole lines are held back only on good evidence, or a watched log would lag.
            let telling = tails.filter(|tail| !tail.ends_with(b"\n") || tail.len() > ANCHOR);
            telling.map(|tail| (tail, form.significant(tail.iter()))).find_map(|(tail, mut bytes)| {
                let mut wanted = form.text.bytes();
                (bytes.all(|(_, byte)| wanted.next() == Some(byte)) && wanted.next().is_some()).then_some(tail.len())
            })
        });
        lengths.max().unwrap_or_default()
    }

    fn index(&self, kind: AhoCorasickKind) -> Index {
        let mut anchors = BTreeMap::<Vec<u8>, Vec<_>>::new();
        for (number, form) in self.forms.iter().enumerate() {
            let bytes = form.text.as_bytes();
            // A line break may fall inside the first anchor.
            let second = bytes.get(ANCHOR..ANCHOR * 2).filter(|_| form.may_wrap()).map(|anchor| (ANCHOR, anchor));
            for (offset, anchor) in [(0, bytes.get(..ANCHOR).unwrap_or(bytes))].into_iter().chain(second) {
                anchors.entry(anchor.to_ascii_lowercase()).or_default().push((number, offset));
            }
        }
        let automaton = AhoCorasick::builder().kind(Some(kind)).ascii_case_insensitive(true).build(anchors.keys());
        Index { automaton: automaton.ok(), anchored: anchors.into_values().collect() }
    }
}

impl Form {
    fn may_wrap(&self) -> bool {
        matches!(self.encoding, Encoding::Base64 { .. })
    }

    /// The bytes with their positions, without the line breaks that Base64 is wrapped with.
    fn significant<'a>(&self, bytes: impl Iterator<Item = &'a u8>) -> impl Iterator<Item = (usize, u8)> {
        let may_wrap = self.may_wrap();
        bytes.copied().enumerate().filter(move |(_, byte)| !(may_wrap && matches!(byte, b'\r' | b'\n')))
    }

    /// How many bytes of `text` spell `wanted`.
    fn spelled<'a>(
        &self,
        text: impl Iterator<Item = &'a u8>,
        mut wanted: impl Iterator<Item = &'a u8>,
    ) -> Option<usize> {
        let mut text = self.significant(text.take(self.text.len() * 2));
        wanted.try_fold(0, |_, wanted| {
            let (position, byte) = text.next()?;
            (byte == *wanted || (self.any_case && byte.eq_ignore_ascii_case(wanted))).then_some(position + 1)
        })
    }

    /// Where it stands in `text`, if its byte number `offset` is at `position`.
    fn around(&self, text: &[u8], position: usize, offset: usize) -> Option<Range<usize>> {
        let ((before, after), (head, tail)) =
            (text.split_at_checked(position)?, self.text.as_bytes().split_at_checked(offset)?);
        let mut end = position + self.spelled(after.iter(), tail.iter())?;
        let mut start = position - self.spelled(before.iter().rev(), head.iter().rev())?;
        if let Encoding::Base64 { shares_before, shares_after } = self.encoding {
            let is_base64 =
                |at: usize| text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte));
            start -= usize::from(shares_before && start.checked_sub(1).is_some_and(is_base64));
            end += usize::from(shares_after && is_base64(end));
            end += text.get(end..)?.iter().take(2).take_while(|byte| **byte == b'=').count();
        }
        let alone =
            || text.get(..start).is_some_and(starts_a_word) && !text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (!self.whole_word || alone()).then_some(start..end)
    }
}
