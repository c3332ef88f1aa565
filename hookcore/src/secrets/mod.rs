//! Finds secrets in text and hides them: one redactor for tool output, servers' replies, the audit log and approvals.
#![cfg_attr(not(feature = "host"), allow(dead_code, unused_imports, reason = "each feature uses its own share"))]

mod encodings;
pub(crate) mod formats;
mod guess;
mod pem;
mod redactor;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;

pub(crate) use self::redactor::{Redactor, Span};

/// How a marker in a tool's output begins. The secret's name and `]` follow.
pub(crate) const MARKER_START: &str = "[hidden: ";

/// How far past the limit a secret is followed, which bounds the work on a huge text.
const LOOK_AHEAD: usize = 16 << 10;

/// The start of `text` as a record may hold it: at most `limit` bytes, and then `…` if there was more.
pub(crate) fn redact(text: &str, limit: usize) -> String {
    let safe = Redactor::for_records().text(&clip(text, limit.saturating_add(LOOK_AHEAD)));
    clip(&safe, limit).into_owned()
}

/// At most `limit` bytes, and then `…` if there was more.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.get(..text.floor_char_boundary(limit)) {
        Some(start) if start.len() < text.len() => format!("{start}…").into(),
        _ => text.into(),
    }
}
