//! JSON as agents and their hooks really write it.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ProtocolError;

/// A parsed value takes about 70 bytes however short it was, so a dense input would grow a hundredfold.
const MOST_VALUES: usize = 250_000;
/// A long input may have more, since its memory then stays in proportion.
const BYTES_PER_VALUE: usize = 32;
/// An array or object makes room for several values at once.
const CONTAINER_WEIGHT: usize = 4;
/// What takes the place of half a surrogate pair.
const ESCAPE: &[u8] = br"\ufffd";

/// Parses an event's payload, in memory that is bounded by its length.
pub(crate) fn parse_json(input: &[u8]) -> Result<Value, ProtocolError> {
    let input = without_boms(input);
    if input.trim_ascii().is_empty() {
        return Err(ProtocolError::Empty);
    }
    let limit = MOST_VALUES.max(input.len() / BYTES_PER_VALUE);
    if input.len().saturating_mul(CONTAINER_WEIGHT) > limit && weight(input) > limit {
        return Err(ProtocolError::TooManyValues { limit });
    }
    from_slice(input).map_err(ProtocolError::Json)
}

/// Like [`serde_json::from_slice`], but half a surrogate pair is read as U+FFFD.
///
/// JavaScript writes one when it cuts a string inside an emoji, and makes the same replacement when it hands that
/// string to a file or a program.
pub fn from_slice<T: DeserializeOwned>(input: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(input).or_else(|error| match without_lone_surrogates(input) {
        Some(mended) => serde_json::from_slice(&mended),
        None => Err(error),
    })
}

/// The same for text.
pub fn from_str<T: DeserializeOwned>(input: &str) -> serde_json::Result<T> {
    from_slice(input.as_bytes())
}

/// Cursor on Windows sends two.
fn without_boms(mut input: &[u8]) -> &[u8] {
    while let Some(rest) = input.strip_prefix("\u{feff}".as_bytes()) {
        input = rest;
    }
    input
}

/// How many values there are, near enough, without building any.
fn weight(input: &[u8]) -> usize {
    let (mut weight, mut in_string, mut escaped) = (0usize, false, false);
    for byte in input {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = *byte == b'\\',
            b',' => weight = weight.saturating_add(1),
            b'[' | b'{' => weight = weight.saturating_add(CONTAINER_WEIGHT),
            _ => {}
        }
    }
    weight
}

/// None if there are none. The length stays the same, and so does the place of any other error.
fn without_lone_surrogates(input: &[u8]) -> Option<Vec<u8>> {
    let mut mended = None;
    for at in lone_surrogates(input) {
        mended.get_or_insert_with(|| input.to_vec()).get_mut(at..at + ESCAPE.len())?.copy_from_slice(ESCAPE);
    }
    mended
}

/// Where each escape starts that is half a surrogate pair.
pub fn lone_surrogates(input: &[u8]) -> impl Iterator<Item = usize> {
    let unit_at = move |at: usize| {
        let digits = input.get(at..at + ESCAPE.len())?.strip_prefix(br"\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let at = next + input.get(next..)?.iter().position(|byte| *byte == b'\\')?;
            next = at + 2;
            match (unit_at(at), unit_at(at + ESCAPE.len())) {
                (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 2 * ESCAPE.len(),
                (Some(0xd800..=0xdfff), _) => return Some(at),
                _ => {}
            }
        }
    })
}

/// The short top-level strings and numbers of a payload that can't be parsed, as far as it goes.
/// They are enough to tell who sent it, and about what.
#[cfg(any(feature = "agents", feature = "store"))]
pub(crate) fn salvage(input: &[u8]) -> Value {
    use serde::de::{Deserializer, MapAccess, Visitor};
    use serde_json::value::RawValue;

    const MOST_FIELDS: usize = 100;
    const LONGEST_FIELD: usize = 4096;

    struct Fields<'a>(&'a mut serde_json::Map<String, Value>);

    impl<'de> Visitor<'de> for Fields<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            // A raw value is skipped over without recursion, however deep it is.
            while self.0.len() < MOST_FIELDS
                && let Some((key, raw)) = fields.next_entry::<String, &RawValue>()?
            {
                let is_plain = raw.get().len() <= LONGEST_FIELD && !raw.get().starts_with(['[', '{']);
                let value = is_plain.then(|| from_str(raw.get()).ok());
                self.0.insert(key, value.flatten().unwrap_or_default());
            }
            Ok(())
        }
    }

    let mut fields = serde_json::Map::new();
    serde_json::Deserializer::from_slice(without_boms(input)).deserialize_map(Fields(&mut fields)).ok();
    Value::Object(fields)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_replaced_and_nothing_else_is() {
        let cases = [
            (r#""cut \ud83d""#, "cut \u{fffd}"),
            (r#""\uDE00 cut""#, "\u{fffd} cut"),
            (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\ud83d\n\ud83d\u0041""#, "\u{fffd}\n\u{fffd}A"),
            (r#""\\ud83d \\\ud83d""#, "\\ud83d \\\u{fffd}"),
        ];
        for (input, want) in cases {
            assert_eq!(parse_json(input.as_bytes()).unwrap(), want, "{input}");
        }
        assert_eq!(parse_json(br#"{"\ud83d": 1}"#).unwrap(), json!({"\u{fffd}": 1}));
        assert!(matches!(parse_json(br#""\ud83d\ud8"#), Err(ProtocolError::Json(_))));
    }

    #[test]
    fn a_dense_input_is_refused_but_not_the_same_characters_in_a_string() {
        for item in ["[]", "[0]", r#"{"a":0}"#, "0,0,0", r#""\\","\"",0"#] {
            let dense = format!("[{}0]", format!("{item},").repeat(100_000));
            assert!(matches!(parse_json(dense.as_bytes()), Err(ProtocolError::TooManyValues { .. })), "{item}");
            assert_eq!(parse_json(json!(dense).to_string().as_bytes()).unwrap(), dense);
        }
        let patch = json!(vec!["+    let line = of_an_ordinary(length);"; 300_000]);
        assert_eq!(parse_json(patch.to_string().as_bytes()).unwrap(), patch);
    }

    #[test]
    #[cfg(feature = "agents")]
    fn the_names_in_a_deep_or_cut_off_payload_are_salvaged() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let input = format!("\u{feff}\u{feff}{{\"a\": \"1\", \"deep\": {deep}, \"b\": 2, \"cut\": \"of");
        assert_eq!(salvage(input.as_bytes()), json!({"a": "1", "deep": null, "b": 2}));
    }
}
