//! Makes text safe to show: what a terminal would act on is written out instead.

/// Keeps line breaks and tabs.
pub fn text(raw: &str) -> String {
    escape(raw, &['\n', '\t'])
}

/// Escapes line breaks too.
pub fn line(raw: &str) -> String {
    escape(raw, &[])
}

/// Whether it is a control character, or one that reorders the text around it.
pub fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(raw: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(raw.len());
    for character in raw.chars() {
        if is_active(character) && !kept.contains(&character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
