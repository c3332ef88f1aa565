//! Gathers what each way of finding secrets has found, and puts markers there.

use std::ops::Range;

use super::formats::{FORMATS, Finding, Format, Shape, scan};
use super::values::Values;
use super::{MARKER_START, guess, pem};

/// Hides the values that it is given, as they stand and encoded. A value that was transformed in some other way is
/// not caught. The default one serves for what a server sends back.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    purpose: Purpose,
    values: Values,
    /// The ids of formats to leave alone.
    allowed: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    /// Only the given values, in any case, as header names may come back.
    #[default]
    Reply,
    /// The formats too, with markers that name what they hide.
    Output,
    /// Guesses too.
    Record,
}

/// One secret in a text.
pub(crate) struct Span<'a> {
    pub(crate) range: Range<usize>,
    pub(crate) name: &'a str,
}

impl Redactor {
    pub(crate) fn for_output(allowed_formats: &[String]) -> Self {
        Self { purpose: Purpose::Output, allowed: allowed_formats.to_vec(), ..Self::default() }
    }

    pub(super) fn for_records() -> Self {
        Self { purpose: Purpose::Record, ..Self::default() }
    }

    pub(crate) fn add(&mut self, secret: &str) {
        self.add_named("", secret);
    }

    pub(crate) fn add_named(&mut self, name: &str, secret: &str) {
        self.values.add(name, secret, self.purpose == Purpose::Reply);
    }

    /// Whether one of its markers could have this name.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.values.names().chain(FORMATS.iter().map(|format| -> &str { name_of(format) })).any(|known| known == name)
    }

    /// In no order, and they may overlap.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Span<'_>> {
        let mut found = Vec::new();
        self.values.find(text, &mut found);
        if self.purpose == Purpose::Reply {
            return found;
        }
        let wanted = |format: &Format| !self.allowed.iter().any(|id| id == format.id);
        for finding in scan(text).filter(|finding| wanted(finding.format)) {
            found.extend(secret_part(&finding, text).map(|range| Span { range, name: name_of(finding.format) }));
        }
        for format in FORMATS.iter().filter(|format| matches!(format.shape, Shape::PrivateKey) && wanted(format)) {
            found.extend(pem::bodies(text).into_iter().map(|range| Span { range, name: name_of(format) }));
        }
        if self.purpose == Purpose::Record {
            let guesses = guess::guesses(str::from_utf8(text).unwrap_or_default());
            found.extend(guesses.into_iter().map(|range| Span { range, name: "" }));
        }
        found
    }

    /// From where on `text` may hold the start of a secret that spans lines or words, if more is to follow.
    pub(crate) fn unfinished(&self, text: &[u8]) -> usize {
        (text.len() - self.values.unfinished(text)).min(pem::unfinished(text).unwrap_or(usize::MAX))
    }

    /// `text` with a marker for each span. Of spans that overlap, the first names them all.
    pub(crate) fn replace(&self, text: &[u8], mut spans: Vec<Span<'_>>) -> Vec<u8> {
        spans.sort_by_key(|span| (span.range.start, usize::MAX - span.range.end));
        let mut safe = Vec::with_capacity(text.len());
        let mut done = 0;
        for Span { range, name } in spans {
            if let Some(kept) = text.get(done..range.start) {
                safe.extend_from_slice(kept);
                let marker = match self.purpose {
                    Purpose::Reply => ["[secret", "", "]"],
                    Purpose::Output => [MARKER_START, name, "]"],
                    Purpose::Record => ["[redacted", "", "]"],
                };
                marker.iter().for_each(|part| safe.extend_from_slice(part.as_bytes()));
            }
            done = done.max(range.end);
        }
        safe.extend_from_slice(text.get(done..).unwrap_or_default());
        safe
    }

    pub(crate) fn bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        let spans = self.find(&bytes);
        if spans.is_empty() { bytes } else { self.replace(&bytes, spans) }
    }

    pub(crate) fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.into())).into_owned()
    }
}

fn name_of(format: &Format) -> &'static str {
    format.summary.split_once(' ').map_or(format.summary, |(_article, name)| name)
}

/// Without the name, user or host that it is known by.
fn secret_part(finding: &Finding, text: &[u8]) -> Option<Range<usize>> {
    let Range { start, end } = finding.range;
    let found = text.get(start..end)?;
    match finding.format.shape {
        Shape::PrivateKey => None,
        Shape::AwsSecret => Some(end.checked_sub(40)?..end),
        Shape::UrlPassword => {
            let colon = memchr::memchr_iter(b':', found).nth(1)?;
            Some(start + colon + 1..start + memchr::memrchr(b'@', found)?)
        }
        _ => {
            let labels = finding.format.prefixes.iter().filter(|prefix| prefix.ends_with(['=', '/']));
            let label = labels.map(|label| label.as_bytes()).find(|label| found.starts_with(label));
            Some(start + label.map_or(0, <[u8]>::len)..end)
        }
    }
}
