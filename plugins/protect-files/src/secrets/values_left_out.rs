//! Listing the names in a `.env` without their values.

use hookpolicy::{Command, Event};

use crate::listed;
use crate::touch::Touch;

const MAX_FILTERS: usize = 6;

/// Whether the command that reads the file, or one further down its pipe, cuts the values off.
pub(super) fn by(touch: &Touch, event: &Event) -> bool {
    touch.command().is_some_and(|reader| ends_in_names(&reader, event, MAX_FILTERS))
}

fn ends_in_names(command: &Command, event: &Event, filters_left: usize) -> bool {
    if shows_no_value(command) {
        return true;
    }
    if filters_left == 0 || !listed("cat grep egrep rg head tail", command.usual_name()) {
        return false;
    }
    // Commands are told apart by their words, so each that has these must be read by another.
    let line = command.to_string();
    let is_same = |other: &Command| other.to_string() == line;
    let readers: Vec<_> = event.commands().iter().filter(|other| other.fed_by().iter().any(is_same)).collect();
    readers.len() >= event.commands().iter().filter(|other| is_same(other)).count()
        && readers.iter().all(|reader| ends_in_names(reader, event, filters_left - 1))
}

fn shows_no_value(command: &Command) -> bool {
    let parsed = command.parsed();
    let is = |names: &[&str], wanted: &str| matches!(parsed.values(names).as_slice(), [only] if *only == wanted);
    let program_text = |options: &[&str]| match parsed.values(options).as_slice() {
        [] => parsed.operands.first().and_then(|first| first.word.literal()).unwrap_or_default().to_owned(),
        [only] => only.literal().unwrap_or_default().to_owned(),
        _ => String::new(),
    };
    match command.usual_name() {
        "wc" => true,
        "cut" => is(&["-d", "--delimiter"], "=") && is(&["-f", "--fields"], "1") && !parsed.has(&["--complement"]),
        "awk" => is(&["-F"], "=") && prints_first_field(&program_text(&["-e"])),
        "sed" => drops_value(&program_text(&["-e", "--expression"])),
        "grep" | "egrep" | "rg" => {
            parsed.has(&["-c", "-q", "--count", "--quiet"])
                || parsed.has(&["-o", "--only-matching"]) && matches_only_a_name(&program_text(&["-e", "--regexp"]))
        }
        _ => false,
    }
}

/// `{print $1}`, perhaps under a condition.
fn prints_first_field(program: &str) -> bool {
    let program = program.replace(' ', "");
    program.split_once('{').is_some_and(|(_, action)| matches!(action, "print$1}" | "print$1;}" | "print$1\"=\"}"))
}

/// `s/=.*//`, or the same with a fixed text in place of the value.
fn drops_value(script: &str) -> bool {
    let Some(delimiter) = script.strip_prefix('s').and_then(|rest| rest.chars().next()) else { return false };
    match script.split(delimiter).collect::<Vec<_>>().as_slice() {
        ["s", "=.*" | "=.*$" | "=.+" | "=.+$", replacement, "" | "g" | "p"] => !replacement.contains(['&', '\\']),
        _ => false,
    }
}

/// A pattern from the start of the line that can't get past the `=`.
fn matches_only_a_name(pattern: &str) -> bool {
    let Some(name) = pattern.strip_prefix('^').map(|rest| rest.trim_end_matches('=')) else { return false };
    // Outside a group, a choice would not be tied to the start.
    let group = name.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let mut rest = group.map_or_else(|| name.to_owned(), |(choices, after)| choices.replace('|', "") + after);
    for class in ["[^=]", "[^#=]", "[^=#]", "A-Z", "a-z", "0-9", "[:alnum:]", "[:alpha:]", "[:upper:]", "\\w", "\\+"] {
        rest = rest.replace(class, "");
    }
    rest.chars().all(|c| c.is_ascii_alphanumeric() || "_[]*+".contains(c))
}
