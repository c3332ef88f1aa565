//! Masks output that arrives in pieces, with the same result wherever the pieces are cut.

use std::sync::Arc;

use super::output::store_marker;
use super::{Hidden, Masker, Prints};

/// Past this, text without a line break is let out, all but its end.
const MAX_HELD: usize = 1 << 20;
/// Longer than any credential.
const KEPT_BACK: usize = 16 << 10;

/// A running command's output on its way to the agent. Each call returns what may be passed on now.
#[derive(Clone)]
pub struct MaskedStream {
    masker: Arc<Masker>,
    prints: Prints,
    held: Vec<u8>,
    marked: bool,
}

impl MaskedStream {
    pub(crate) fn new(masker: Arc<Masker>, prints: Prints) -> Self {
        Self { masker, prints, held: Vec::new(), marked: false }
    }

    /// If all of standard output is hidden, a stream for standard error, which is still worth reading.
    pub fn for_errors(&self) -> Option<Self> {
        matches!(self.prints, Prints::Store(_)).then(|| Self::new(Arc::clone(&self.masker), Prints::Anything))
    }

    /// Takes more, and lets whole lines out.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        if let Prints::Store(command) = &self.prints {
            let first = !bytes.is_empty() && !std::mem::replace(&mut self.marked, true);
            return if first { format!("{}\n", store_marker(command)).into() } else { Vec::new() };
        }
        self.held.extend_from_slice(bytes);
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => self.release(self.held.len() - bytes.len() + last + 1),
            None if self.held.len() > MAX_HELD => self.release(self.held.len() - KEPT_BACK),
            None => Vec::new(),
        }
    }

    /// For when nothing has come for a while: lets whole words out too, such as a prompt or a progress bar.
    pub fn pause(&mut self) -> Vec<u8> {
        let ends_a_word = |byte: &u8| byte.is_ascii_whitespace();
        let cut = self.held.iter().rposition(ends_a_word).map_or(0, |last| last + 1);
        // A value that is known by the name before it must stay with that name.
        let awaits_value =
            self.held.get(..cut).and_then(|text| text.trim_ascii_end().last()).is_some_and(|last| b"=:".contains(last));
        if awaits_value || matches!(self.prints, Prints::Variables { .. }) { Vec::new() } else { self.release(cut) }
    }

    /// Lets the rest out.
    pub fn finish(&mut self) -> Vec<u8> {
        let held = std::mem::take(&mut self.held);
        self.masked(held)
    }

    fn release(&mut self, wanted: usize) -> Vec<u8> {
        let unfinished = self.masker.unfinished(self.held.get(..wanted).unwrap_or_default());
        let mut cut = wanted.min(unfinished.max(wanted.saturating_sub(MAX_HELD)));
        if cut < wanted {
            cut = self.held.get(..cut).and_then(|text| memchr::memrchr(b'\n', text)).map_or(0, |last| last + 1);
        }
        // No secret is cut in two. Only those near the cut can reach across it.
        let from = cut.saturating_sub(KEPT_BACK);
        let mut spans = self.masker.find(self.held.get(from..).unwrap_or_default(), &self.prints);
        spans.sort_by_key(|span| std::cmp::Reverse(span.range.start));
        for span in spans {
            if from + span.range.start < cut && cut < from + span.range.end {
                cut = from + span.range.start;
            }
        }
        let rest = self.held.split_off(cut);
        let ready = std::mem::replace(&mut self.held, rest);
        self.masked(ready)
    }

    fn masked(&self, text: Vec<u8>) -> Vec<u8> {
        self.masker.bytes(&text, &self.prints, &mut Hidden::new()).unwrap_or(text)
    }
}
