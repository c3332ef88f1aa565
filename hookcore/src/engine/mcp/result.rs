//! Which part of a tool's result is its answer to the hook.

use serde_json::Value;

/// The keys by which a hook's output decides or says something. The last is a slip that we report.
const OUTPUT_KEYS: [&str; 5] = ["decision", "continue", "hookSpecificOutput", "systemMessage", "permissionDecision"];

/// A server should repeat `structuredContent` as text, but needn't, and may put a summary there.
pub(super) fn said(text: String, structured: Option<Value>) -> String {
    let Some(structured) = structured.filter(|structured| !structured.is_null()) else { return text };
    // The Python SDK wraps whatever isn't an object of a declared shape.
    let wrapped = structured.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("result"));
    match wrapped.unwrap_or(&structured) {
        output if OUTPUT_KEYS.iter().any(|key| output.get(key).is_some_and(|value| !value.is_null())) => {
            output.to_string()
        }
        Value::Null => text,
        _ if !text.trim().is_empty() => text,
        Value::String(only) => only.clone(),
        only => only.to_string(),
    }
}
