//! Masks a tool's output without changing its shape. Claude Code uses the original if the shape is wrong.

use std::mem::discriminant;

use serde_json::{Value, json};

use super::masker::{STORE_OUTPUT, WITHHELD};
use super::{Hidden, Masker, Prints};
use crate::secrets::MARKER_START;

/// The strings under these keys say what the output is, and an agent accepts only certain ones.
const STRUCTURE: &[&str] = &["type", "mode", "status", "mimeType", "media_type", "cell_type", "edit_mode", "role"];
/// These name what the call was about, and stay when its output goes.
const NAMES: &[&str] = &["filePath", "notebook_path", "backgroundTaskId", "agentId", "task_id", "id"];
/// What the agents call a command's output. The empty key is that of a bare string.
const PRINTED: &[&str] = &[
    "",
    "stdout",
    "output",
    "text",
    "message",
    "llmContent",
    "returnDisplay",
    "textResultForLlm",
    "text_result_for_llm",
];

impl Masker {
    /// Masks every text in `output`, and says whether any changed.
    pub(crate) fn output(&self, output: &mut Value, prints: &Prints, hidden: &mut Hidden) -> bool {
        let mut changed = false;
        each_text(output, "", &mut |key, text| {
            let safe = match prints {
                Prints::Store(command) if PRINTED.contains(&key) && !text.trim().is_empty() => {
                    hidden.insert(format!("{STORE_OUTPUT}{command}"));
                    Some(store_marker(command)).filter(|marker| marker != text.trim())
                }
                _ => self.text(text, prints, hidden),
            };
            if let Some(safe) = safe {
                (*text, changed) = (safe, true);
            }
        });
        changed
    }

    /// Whether any text in `output` holds a marker.
    pub(crate) fn is_marked(&self, output: &Value) -> bool {
        match output {
            Value::String(text) => self.markers(text).next().is_some(),
            Value::Array(items) => items.iter().any(|item| self.is_marked(item)),
            Value::Object(fields) => fields.values().any(|item| self.is_marked(item)),
            _ => false,
        }
    }
}

pub(super) fn store_marker(command: &str) -> String {
    format!("{MARKER_START}{STORE_OUTPUT}{command}]")
}

/// Pictures and other encoded data are left out, since a marker would make them unreadable.
fn each_text(value: &mut Value, key: &str, visit: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visit(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, key, visit)),
        Value::Object(fields) => {
            let data = data_key(fields);
            for (key, item) in fields.iter_mut().filter(|(key, _)| Some(key.as_str()) != data) {
                each_text(item, key, visit);
            }
        }
        _ => {}
    }
}

fn data_key(fields: &serde_json::Map<String, Value>) -> Option<&'static str> {
    let media =
        ["mimeType", "media_type", "type"].iter().find_map(|key| fields.get(*key)?.as_str()).unwrap_or_default();
    let is_media = ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| media.starts_with(kind));
    match fields.get("isImage") {
        Some(Value::Bool(true)) => Some("stdout"),
        _ => ["base64", "data", "blob"].into_iter().find(|key| is_media && fields.contains_key(*key)),
    }
}

/// An output of the same shape that holds none of its text. Without one to go by, that of a shell command.
pub fn withheld(output: Option<&Value>) -> Value {
    let marker = format!("{MARKER_START}{WITHHELD}]");
    output.map_or_else(
        || json!({"stdout": marker, "stderr": "", "interrupted": false}),
        |output| emptied(output, "", &marker),
    )
}

/// `replacement` with the fields that it leaves out of `original`, empty. None if it is of another shape.
pub(crate) fn fitted(original: &Value, replacement: Value) -> Option<Value> {
    match (original, replacement) {
        (Value::Object(fields), Value::Object(mut given)) => {
            for (key, item) in fields {
                let fitting = match given.get_mut(key) {
                    Some(new) => fitted(item, new.take())?,
                    None => emptied(item, key, ""),
                };
                given.insert(key.clone(), fitting);
            }
            Some(given.into())
        }
        (Value::Null, replacement) => Some(replacement),
        (_, replacement) => (discriminant(original) == discriminant(&replacement)).then_some(replacement),
    }
}

fn emptied(value: &Value, key: &str, marker: &str) -> Value {
    match value {
        Value::String(text) if text.is_empty() => value.clone(),
        Value::String(text) if (STRUCTURE.contains(&key) && text.len() <= 24) || NAMES.contains(&key) => value.clone(),
        Value::String(_) => marker.into(),
        Value::Array(items) => items.iter().take(1).map(|item| emptied(item, "", marker)).collect(),
        Value::Object(fields) => {
            let data = data_key(fields);
            let kept =
                |key: &String, item: &Value| if data == Some(key) { item.clone() } else { emptied(item, key, marker) };
            fields.iter().map(|(key, item)| (key.clone(), kept(key, item))).collect()
        }
        _ => value.clone(),
    }
}
