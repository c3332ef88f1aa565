//! Finds credentials in one pass. No byte is looked at more than a fixed number of times.

use std::ops::Range;

use super::placeholder::{is_placeholder, looks_generated};
use super::{FORMATS, Format, Shape};

pub struct Finding {
    pub format: &'static Format,
    /// The credential, from its prefix on.
    pub range: Range<usize>,
}

/// For each of a prefix's first three bytes, a bit for every format that has that byte there.
static STARTS: [[u64; 256]; 3] = starts();

#[allow(clippy::indexing_slicing, reason = "evaluated while compiling")]
const fn starts() -> [[u64; 256]; 3] {
    let mut tables = [[0; 256]; 3];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut cell = 0;
        while cell < FORMATS[format].prefixes.len() * 3 {
            tables[cell % 3][FORMATS[format].prefixes[cell / 3].as_bytes()[cell % 3] as usize] |= 1 << format;
            cell += 1;
        }
        format += 1;
    }
    tables
}

/// The first place from `from` where a prefix may start, and the formats that it could be.
fn next_start(bytes: &[u8], from: usize) -> Option<(usize, u64)> {
    let bits = |table: &[u64; 256], byte: u8| table.get(usize::from(byte)).copied().unwrap_or_default();
    let [first, second, third] = &STARTS;
    let (mut one, mut two) = (0, 0);
    for (index, &byte) in bytes.get(from..)?.iter().enumerate() {
        let three = two & bits(third, byte);
        if three != 0 {
            return Some((from + index - 2, three));
        }
        two = one & bits(second, byte);
        one = bits(first, byte);
    }
    None
}

pub fn scan(bytes: &[u8]) -> impl Iterator<Item = Finding> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let (offset, mut candidates) = next_start(bytes, from)?;
            let (before, rest) = bytes.split_at_checked(offset)?;
            from = offset + 1;
            while let Some(format) = FORMATS.get(candidates.trailing_zeros() as usize) {
                candidates &= candidates - 1;
                let Some(body) = format.prefixes.iter().find_map(|prefix| rest.strip_prefix(prefix.as_bytes())) else {
                    continue;
                };
                let Examined { length, real } = examine(&format.shape, before, rest, body);
                let end = bytes.len() - body.len() + length;
                // Going on from the end of what was examined is what keeps `sk-ant-sk-ant-…` linear.
                // What follows a key with no END may be anything, so that is looked at again.
                if length > 0 && !matches!(format.shape, Shape::PrivateKey) {
                    from = from.max(end);
                }
                if real {
                    return Some(Finding { format, range: offset..end });
                }
            }
        }
    })
}

/// How much of the text after a prefix belongs to it, and whether that is a credential.
#[derive(Default)]
struct Examined {
    length: usize,
    real: bool,
}

fn examine(shape: &Shape, before: &[u8], whole: &[u8], body: &[u8]) -> Examined {
    match shape {
        Shape::PrivateKey if before.ends_with(b"--") => private_key(body).unwrap_or_default(),
        Shape::PrivateKey => Examined::default(),
        Shape::UrlPassword => url_password(body).unwrap_or_default(),
        Shape::AwsSecret => aws_secret(body),
        _ if !starts_a_word(before) => Examined::default(),
        Shape::Token { marks, shortest, longest } => {
            let token = run(body, marks);
            let real =
                (*shortest..=*longest).contains(&token.len()) && looks_generated(token) && !is_placeholder(token);
            Examined { length: token.len(), real }
        }
        Shape::AwsKeyId => aws_key_id(before, whole, run(body, "")),
        Shape::Jwt => {
            let token = run(body, "._-");
            let mut parts = token.split(|byte| *byte == b'.').skip(1);
            let signed = parts.next().is_some_and(|claims| claims.starts_with(b"eyJ"))
                && parts.next().is_some_and(|signature| signature.len() >= 40 && !is_placeholder(signature));
            Examined { length: token.len(), real: signed }
        }
    }
}

/// Also after an escape such as `\n` or `%20`, or one that sets a terminal's colour.
pub fn starts_a_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] => true,
        [start @ .., b'm' | b'K'] => {
            let mut code = start.iter().rev().take(24).skip_while(|byte| byte.is_ascii_digit() || **byte == b';');
            code.next() == Some(&b'[') && code.next() == Some(&0x1b)
        }
        _ => !before.last().is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// The letters, digits and marks at the start.
fn run<'a>(bytes: &'a [u8], marks: &str) -> &'a [u8] {
    bytes.split(|byte| !byte.is_ascii_alphanumeric() && !marks.as_bytes().contains(byte)).next().unwrap_or_default()
}

fn head(bytes: &[u8], length: usize) -> &[u8] {
    bytes.get(..length).unwrap_or(bytes)
}

fn split_once<'a>(bytes: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at =
        bytes.windows(separator.len()).position(|window| window.first() == separator.first() && window == separator)?;
    Some((bytes.get(..at)?, bytes.get(at + separator.len()..)?))
}

fn aws_key_id(before: &[u8], whole: &[u8], id: &[u8]) -> Examined {
    let base32 = id.len() == 16 && id.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'));
    let word = whole.starts_with(b"ASIA") && !id.iter().any(u8::is_ascii_digit);
    // A presigned URL names its key and is made to be handed out.
    let presigned = before.ends_with(b"Credential=") || before.ends_with(b"AWSAccessKeyId=");
    Examined { length: id.len(), real: base32 && !word && !presigned && !is_placeholder(id) }
}

fn aws_secret(body: &[u8]) -> Examined {
    let gap = body.iter().take(16).take_while(|byte| b" \t\"'\\=:>]".contains(byte)).count();
    let key = run(head(body.get(gap..).unwrap_or_default(), 41), "+/");
    let real = gap > 0 && key.len() == 40 && looks_generated(key) && !is_placeholder(key);
    Examined { length: if real { gap + key.len() } else { 0 }, real }
}

/// A header alone, or with a shortened body, is how documentation and parsers mention a key.
fn private_key(after_begin: &[u8]) -> Option<Examined> {
    const SMALLEST_KEY: usize = 64;
    const PLAINLY_A_KEY: usize = 256;
    let (label, _) = split_once(head(after_begin, 32), b"-----")?;
    split_once(label, b"PRIVATE KEY")?;
    let window = head(after_begin.get(label.len() + 5..)?, 1000);
    let ended = split_once(window, b"-----");
    let body = ended.map_or(window, |(body, _)| body);
    if split_once(body, b"...").is_some() && ended.is_some() {
        return None;
    }
    let lines = body.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte));
    let encoded: usize = lines.filter(|line| line.len() >= 40 && looks_generated(line)).map(<[u8]>::len).sum();
    let real = encoded >= if ended.is_some() { SMALLEST_KEY } else { PLAINLY_A_KEY };
    let ascii = body.iter().take_while(|byte| byte.is_ascii()).count();
    real.then_some(Examined { length: label.len() + 5 + ascii, real })
}

/// Only a generated password for a host out on the internet: the rest are development defaults.
fn url_password(after_scheme: &[u8]) -> Option<Examined> {
    let authority = run(after_scheme, "-._~%!*+=:@");
    let at = authority.iter().rposition(|byte| *byte == b'@')?;
    let (_, password) = split_once(authority.get(..at)?, b":")?;
    let host = run(authority.get(at + 1..)?, "-.");
    let local = [".local", ".localhost", ".test", ".invalid", "docker.internal"]
        .iter()
        .any(|end| host.ends_with(end.as_bytes()));
    let public = host.contains(&b'.') && !local && !host.starts_with(b"127.") && split_once(host, b"example").is_none();
    let generated = password.len() >= 12 && looks_generated(password) && password.iter().any(u8::is_ascii_digit);
    // The password stays open to the other formats, which say better what it is.
    let known = scan(head(password, 300)).next().is_some();
    (public && generated && !known && !is_placeholder(password))
        .then_some(Examined { length: authority.len(), real: true })
}
