//! Tells a credential from what people write in place of one.

/// Lower case. The chance that a real 100-character key holds one is about 1 in 3,000.
const WORDS: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "redacted",
    "changeme",
    "replace",
    "insert",
    "dummy",
    "fake",
    "mock",
    "test",
    "your",
    "secret",
    "password",
    "token",
    "xxxxx",
];

/// The starts of keys that their vendors print in documentation.
const DOCUMENTED: &[&str] = &[
    "16C7e42F292c6912E771", // GitHub
    "1B4a2e77838347a7E420", // GitHub, refresh token
    "4eC39HqLyjWDarjtT1zd", // Stripe
    "SyDaGmWKa4JsXZ-HjGw7", // Google Cloud
    "Eby8vdM02xNOcqFlqUwJ", // Azure's storage emulator
    "SflKxwRJSMeKKF2QT4fw", // jwt.io
];

/// This many characters in a row that repeat or count up were typed by a person.
const TYPED_RUN: usize = 7;

pub fn is_placeholder(token: &[u8]) -> bool {
    // Long tokens encode data, with runs and words of their own. A person gives a placeholder away early.
    let start = token.get(..100).unwrap_or(token);
    let lower = String::from_utf8_lossy(start).to_ascii_lowercase();
    let typed = |step: u8| start.chunk_by(|a, b| a.wrapping_add(step) == *b).any(|run| run.len() >= TYPED_RUN);
    WORDS.iter().any(|word| lower.contains(word))
        || DOCUMENTED.iter().any(|known| token.starts_with(known.as_bytes()))
        || typed(1)
        || start
            .chunk_by(|a, b| a == b)
            .any(|run| run.len() >= TYPED_RUN && (run.first() != Some(&b'A') || run.len() > 24))
}

/// Whether it mixes kinds of characters and has as many different ones as random text would.
pub fn looks_generated(token: &[u8]) -> bool {
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let seen = token.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127));
    kinds.iter().filter(|kind| token.iter().any(*kind)).count() >= 2 && seen.count_ones() >= 9
}
