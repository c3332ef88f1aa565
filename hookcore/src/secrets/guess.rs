//! Guesses at secrets in a command or a reason: by a known prefix, by looking random, or by the name in front.
//!
//! It would damage source code, so it serves only for records. A plain word in an unusual place gets through.

use std::ops::Range;

use super::MARKER_START;
use super::formats::{FORMATS, Shape};

/// A name ending in one of these holds a secret: `PGPASSWORD`, `--client-secret`, `"apiKey"`.
const NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "_key",
    "-key",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "signature",
    "_pass",
    "_pwd",
    "_auth",
];
/// The same for names too short to match as an ending.
const NAMES: &[&str] = &["key", "pass", "sig", "sign", "auth"];
/// Headers whose whole value is secret.
const HEADERS: &[&str] = &["authorization", "proxy-authorization", "cookie", "set-cookie"];
/// Programs and subcommands, with the short option by which they take a password.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("login", "-p"),
    ("mariadb", "-p"),
    ("mongosh", "-p"),
    ("mysql", "-p"),
    ("mysqladmin", "-p"),
    ("mysqldump", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("sshpass", "-p"),
];

/// One pass with no regex, since it runs on every call.
pub(super) fn guesses(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut password_option = None;
    let mut quotes = Quotes::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let word = run(rest, is_word);
        let (kept, secret) = if word.is_empty() {
            password_option = password_option.filter(|_| !OPERATORS.contains(&first));
            let is_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| rest.starts_with(escape));
            url_password(rest).unwrap_or((first.len_utf8() + usize::from(is_escape), 0))
        } else {
            let is_variable = text.get(..start).is_some_and(|before| before.ends_with('$'));
            credential(word, rest)
                .or_else(|| password_option.and_then(|option| option_value(option, word, rest)))
                .or_else(|| named_value(word, rest).filter(|_| !is_variable))
                .unwrap_or((word.len(), 0))
        };
        if let Some((_, option)) = PASSWORD_OPTIONS.iter().find(|(program, _)| *program == word) {
            password_option = Some(*option);
        }
        quotes.read(rest.get(..kept).unwrap_or_default());
        rest = after(rest, kept);
        // In `echo "password="; reboot; echo ""`, what looks like a value is a command, which a person must see.
        let runs = |value: &str| quotes.open.is_none() && value.contains(OPERATORS);
        if rest.get(..secret).is_some_and(|value| !value.is_empty() && !runs(value)) {
            found.push(start + kept..start + kept + secret);
            rest = after(rest, secret);
        }
    }
    found
}

const OPERATORS: [char; 3] = [';', '|', '&'];

/// Which of a shell's quotes is open.
#[derive(Default)]
struct Quotes {
    open: Option<char>,
    escaped: bool,
}

impl Quotes {
    fn read(&mut self, text: &str) {
        for character in text.chars() {
            match (self.open, character) {
                _ if self.escaped => self.escaped = false,
                (None | Some('"'), '\\') => self.escaped = true,
                (None, '"' | '\'') => self.open = Some(character),
                (Some(open), _) if open == character => self.open = None,
                _ => {}
            }
        }
    }
}

/// How many bytes to keep, and how many after those to hide.
type Split = (usize, usize);

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    text.split(|character| !belongs(character)).next().unwrap_or_default()
}

fn after(text: &str, length: usize) -> &str {
    text.get(length..).unwrap_or_default()
}

/// `://user:password@`
fn url_password(text: &str) -> Option<Split> {
    let authority = run(text.strip_prefix("://")?, |c| !c.is_whitespace() && !matches!(c, '/' | '"' | '\''));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    is_literal(password).then_some(("://".len() + user.len() + 1, password.len()))
}

fn credential(word: &str, text: &str) -> Option<Split> {
    let tokens =
        FORMATS.iter().filter(|format| matches!(format.shape, Shape::Token { .. } | Shape::AwsKeyId | Shape::Jwt));
    // Of any length, since a mistyped or shortened token still gives most of one away.
    if tokens.flat_map(|format| format.prefixes).any(|prefix| text.starts_with(prefix) && !prefix.contains('/')) {
        let token = run(text, |character| is_word(character) || character == '.');
        if token.len() >= 20 && token.bytes().skip(4).any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
            return Some((0, token.len()));
        }
    }
    // Forty hex digits are nearly always a commit.
    let hex = word.len() >= 32 && word.len() != 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    if hex || looks_random(word) {
        return Some((0, word.len()));
    }
    // Base64 breaks into short words at each `+` and `/`. The length is that of an AWS secret key.
    let base64 = text.bytes().take(41).take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
    (base64 == 40 && text.get(..40).is_some_and(looks_random)).then_some((0, 40))
}

/// Random text switches between digits, capitals and small letters far more often than names do.
fn looks_random(word: &str) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
    if word.len() < 24 || !classes.iter().all(|class| word.as_bytes().iter().any(class)) {
        return false;
    }
    let kinds = || word.as_bytes().iter().filter_map(|byte| classes.iter().position(|class| class(byte)));
    kinds().zip(kinds().skip(1)).filter(|(one, next)| one != next).count() * 5 >= word.len() * 2
}

/// `-pSECRET` or `-p SECRET`
fn option_value(option: &str, word: &str, text: &str) -> Option<Split> {
    word.starts_with(option).then(|| value_at(text, option.len(), false))?
}

/// `TOKEN=x`, `"password": "x"`, `--secret x`, `Authorization: x y`, `Bearer x`, `-u name:x`
fn named_value(word: &str, text: &str) -> Option<Split> {
    let tail = after(text, word.len());
    if !tail.starts_with([' ', '=', ':', '"', '\'', '\\']) {
        return None;
    }
    let among = |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
    let ends_with = |end: &&str| after(word, word.len().saturating_sub(end.len())).eq_ignore_ascii_case(end);
    let is_secret = among(NAMES) || NAME_ENDINGS.iter().any(ends_with);

    let assigned = tail.trim_start_matches(['\\', '"', '\'']).trim_start_matches(' ').strip_prefix(['=', ':']);
    match assigned.map(|value| text.len() - value.len()) {
        Some(start) if among(HEADERS) => value_at(text, start, true),
        Some(start) if is_secret => value_at(text, start, false),
        _ if matches!(word, "-u" | "--user") => {
            let (start, length) = value_at(text, word.len() + 1, false)?;
            let (user, password) = text.get(start..start + length)?.split_once(':')?;
            Some((start + user.len() + 1, password.len()))
        }
        None if tail.starts_with(' ') && !tail.starts_with(" -") => {
            let is_config_key = word.contains('_') && word.starts_with(|first: char| first.is_ascii_lowercase());
            let is_setting = is_secret && (word.starts_with('-') || is_config_key || word == "PASSWORD");
            (is_setting || word == "Bearer").then(|| value_at(text, word.len(), false))?
        }
        _ => None,
    }
}

/// The quoted or bare value that follows `start`.
fn value_at(text: &str, start: usize, with_spaces: bool) -> Option<Split> {
    let spaced = after(text, start).trim_start_matches(' ');
    let escaped = spaced.trim_start_matches('\\');
    let (from, value) = match escaped.chars().next()? {
        quote @ ('"' | '\'') => (after(escaped, 1), run(after(escaped, 1), |c| c != quote && c != '\n')),
        _ => (spaced, run(spaced, |c| (with_spaces && c == ' ') || !(c.is_whitespace() || "\"'&|;<>".contains(c)))),
    };
    is_literal(value).then_some((text.len() - from.len(), value.len()))
}

/// A variable is no secret, and hiding a substitution would hide a command from whoever reads the log.
fn is_literal(value: &str) -> bool {
    let is_variable =
        |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || "_{}".contains(c));
    !value.is_empty()
        && !value.starts_with(MARKER_START.trim_end())
        && !value.contains("$(")
        && !value.contains('`')
        && !value.strip_prefix('$').is_some_and(is_variable)
}
