//! Carries bytes that aren't UTF-8 through an edit unchanged.
//!
//! An editor that saves Windows-1252 leaves such bytes in a settings file, and the agents read past them. While the
//! file is text, each is a character at the end of Unicode's last private-use plane. So is the backslash of half a
//! surrogate pair, which agents write and our editor of JSON refuses.

use hookcore::protocol::json::lone_surrogates;

const STAND_INS: u32 = 0x10_ff00;

fn stand_in(byte: &u8) -> Option<char> {
    char::from_u32(STAND_INS + u32::from(*byte))
}

fn stands_for(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(STAND_INS)?).ok()
}

pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match stands_for(character) {
                // The file's own must not be taken for a stand-in.
                Some(_) => text.extend(character.to_string().as_bytes().iter().filter_map(stand_in)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    let mut halves = lone_surrogates(text.as_bytes()).peekable();
    let carried = |(at, character)| halves.next_if_eq(&at).and(stand_in(&b'\\')).unwrap_or(character);
    text.char_indices().map(carried).collect()
}

pub fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match stands_for(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}
