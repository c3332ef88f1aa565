//! The `[tools]` table that would describe a tool which nobody has described.

use serde_json::Value;

use super::guessed::{self, words};
use crate::effects::text::listed;

const MOST_FIELDS: usize = 12;
const RUNNING: &str = "run exec execute shell bash sh terminal command cmd process spawn";
const ABOUT_FILES: &str =
    "file files fs dir directory folder path read view cat open write edit create save delete remove";

/// Whether its name suggests a shell or files.
pub(crate) fn sounds_like_shell_or_files(tool: &str) -> bool {
    let name = words(tool.rsplit("__").next().unwrap_or(tool));
    name.split(' ').any(|word| listed(RUNNING, word) || listed("file files fs dir directory folder path", word))
}

/// A `[tools.NAME]` table. It is a guess from names, for a person to check.
/// None if the input has no text, which a command or a path would be.
pub(crate) fn description(tool: &str, input: &Value) -> Option<String> {
    let is_text = |value: &Value| super::texts(value).next().is_some();
    let fields: Vec<_> = input.as_object()?.iter().filter(|(_, value)| is_text(value)).take(MOST_FIELDS).collect();
    let name = words(tool.rsplit("__").next().unwrap_or(tool));
    let does = |verbs: &str| name.split(' ').any(|word| listed(verbs, word));
    let access = match () {
        () if does(guessed::DELETING) => "delete",
        () if does(guessed::WRITING) => "write",
        () => "read",
    };
    let role = |field: &str| {
        let field = words(field).replace(' ', "");
        let mentions = |parts: &str| parts.split(' ').any(|part| field.contains(part));
        match () {
            () if listed(guessed::FOLDER, &field) => Some("cwd"),
            () if mentions("command cmd") => Some("command"),
            () if mentions("sql") => Some("sql"),
            () if mentions("path file") && !mentions("text content") => Some(access),
            () => None,
        }
    };
    let mut roles: Vec<_> = fields.iter().filter_map(|(field, _)| Some((role(field)?, field.as_str()))).collect();
    if roles.iter().all(|(role, _)| *role == "cwd") {
        let (first, value) = fields.iter().find(|(field, _)| role(field).is_none())?;
        let is_one_word = value.as_str().is_some_and(|text| !text.contains(' '));
        let is_path = !does(RUNNING) && (does(ABOUT_FILES) || is_one_word);
        roles.insert(0, (if is_path { access } else { "command" }, first));
    }
    let mut seen = std::collections::BTreeSet::new();
    let pairs = roles
        .iter()
        .filter(|(role, _)| seen.insert(*role))
        .map(|(role, field)| format!("{role} = {}", Value::from(*field)));
    let is_bare = tool.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    let key = if is_bare { tool.to_owned() } else { Value::from(tool).to_string() };
    Some(format!("[tools.{key}]\n{}", pairs.collect::<Vec<_>>().join("\n")))
}
