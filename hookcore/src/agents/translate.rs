//! From an agent's payload to Claude Code's shape, and for a rewritten tool input back again.

use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::dialect::{Dialect, Fields, Tool, Translation};
use crate::protocol::tool_names::is_shell;
use crate::protocol::{Event, EventKind, ProtocolError};

impl Dialect {
    pub(super) fn translate(&self, raw: Value, event_hint: Option<&str>) -> Result<Event, ProtocolError> {
        let Some(translation) = &self.translation else { return Event::with_any_input(raw) };
        let mut fields = raw.as_object().ok_or(ProtocolError::NotAnObject)?.clone();
        let name = text(&fields, "hook_event_name").or_else(|| (translation.unnamed)(&raw, event_hint));
        let name = name.ok_or_else(|| ProtocolError::field("hook_event_name", "a name, or be given with --event"))?;
        let (native, name) = match translation.event(name) {
            Some(event) if event.kind != EventKind::Unknown => (event.name.to_owned(), event.kind.name().to_owned()),
            _ => (name.to_owned(), name.to_owned()),
        };
        fields.insert("hook_event_name".into(), name.into());
        (translation.prepare)(&native, &mut fields);
        if fields.get("tool_input_truncated") == Some(&Value::Bool(true)) {
            return Err(ProtocolError::field("tool_input", "whole, and the agent cut it short: make the call smaller"));
        }

        // The best guess at the session's folder, until `read_hints` has a better one.
        let roots = fields.get("workspace_roots").and_then(|roots| roots.get(0)?.as_str());
        let session_dir = roots
            .or(text(&fields, "workspace_cwd"))
            .or(text(&fields, "cwd"))
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute());
        if let Some(input) = fields.get_mut("tool_input") {
            unquote(input)?;
        }
        translation.map_tool(&mut fields);
        let remote = fields.get("tool_target_is_remote") == Some(&Value::Bool(true));
        let headless = fields.get("unattended").and_then(Value::as_bool);

        let mut event = Event::with_any_input(Value::Object(fields))?;
        let origin = event.origin_mut();
        (origin.agent, origin.raw, origin.session_dir, origin.remote) =
            (self.name.into(), Some(raw), session_dir, remote);
        origin.headless = headless;
        Ok(event)
    }

    /// The complete arguments that make the agent run `updated`, or `None` if it can't be made to.
    pub(super) fn native_input(&self, event: &Event, updated: &Value) -> Option<Value> {
        let translation = self.translation.as_ref()?;
        let (tool, updated_fields) = (event.tool_name()?, updated.as_object()?);
        let field = *translation.input_fields.iter().find(|field| event.raw().get(field).is_some())?;
        let Value::Object(original) = unquoted(event.raw().get(field)?.clone()) else { return None };
        let before = self.translate(event.raw().clone(), Some(event.name())).ok()?;
        let before_fields = before.tool_input()?.as_object()?;

        let mut native = original.clone();
        for key in before_fields.keys().chain(updated_fields.keys()) {
            if before_fields.get(key) == updated_fields.get(key) {
                continue;
            }
            if !(translation.rewrites)(tool, key) {
                return None;
            }
            let mut renames =
                translation.tools.iter().filter(|known| known.name == tool).flat_map(|known| known.renames);
            let renamed = renames.find(|(theirs, ours)| ours == key && original.contains_key(*theirs));
            let native_key = renamed.map_or(key.as_str(), |(theirs, _)| theirs);
            match updated_fields.get(key) {
                Some(value) => native.insert(native_key.into(), value.clone()),
                None => native.shift_remove(native_key),
            };
        }

        // What runs must be what was judged.
        let mut raw = event.raw().clone();
        raw.as_object_mut()?.insert(field.into(), Value::Object(native.clone()));
        let after = self.translate(raw, Some(event.name())).ok()?;
        let faithful =
            after.tool_name() == Some(tool) && after.tool_input() == Some(updated) && after.cwd() == before.cwd();
        faithful.then_some(Value::Object(native))
    }
}

impl Translation {
    fn map_tool(&self, fields: &mut Fields) {
        let Some(input) = fields.get_mut("tool_input").map(Value::take) else { return };
        let tool = text(fields, "tool_name").and_then(|name| self.tools.iter().find(|tool| tool.native == name));
        let input = match (tool, input) {
            (Some(tool), Value::Object(input)) => Value::Object(tool.map(input, fields)),
            (Some(tool), Value::String(patch)) if tool.name == "ApplyPatch" => json!({"patch": patch}),
            // A tool that we don't know may take free text.
            (None, Value::String(input)) => json!({"input": input}),
            (_, input) => input,
        };
        fields.insert("tool_input".into(), input);
        let Some(tool) = tool else { return };
        fields.insert("tool_name".into(), tool.name.into());
        if let Some(Value::String(stdout)) = fields.get("tool_response").filter(|_| is_shell(tool.name)) {
            let response = json!({"stdout": stdout, "stderr": "", "interrupted": false});
            fields.insert("tool_response".into(), response);
        }
    }
}

impl Tool {
    fn map(&self, mut input: Fields, event: &mut Fields) -> Fields {
        for (theirs, ours) in self.renames {
            rename(&mut input, theirs, ours);
        }
        (self.reshape)(&mut input);
        let cwd = text(event, "cwd").unwrap_or_default().to_owned();
        for key in self.folder {
            if let Some(Value::String(folder)) = input.shift_remove(*key).filter(|folder| folder != "") {
                event.insert("cwd".into(), absolute(&cwd, &folder).into());
            }
        }
        if let Some(Value::String(path)) = input.get_mut("file_path") {
            *path = absolute(&cwd, path);
        }
        input
    }
}

fn absolute(cwd: &str, path: &str) -> String {
    if path.starts_with('~') || has_drive(cwd) && has_drive(path) {
        return path.into();
    }
    Path::new(cwd).join(path).to_string_lossy().into_owned()
}

/// Whether a path starts as `C:\` does.
pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// A field, if it is a string that isn't empty.
pub(super) fn text<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// The agent acts on its own name for a field, so that one replaces any that already has ours.
pub(super) fn rename(fields: &mut Fields, from: &str, to: &str) {
    if let Some(value) = fields.shift_remove(from) {
        fields.insert(to.into(), value);
    }
}

/// Some agents send an object as JSON in a string.
pub(super) fn unquoted(mut value: Value) -> Value {
    unquote(&mut value).ok();
    value
}

/// An object that is too deep or dense is an error: taken for free text, it would hide its fields from the rules.
fn unquote(value: &mut Value) -> Result<(), ProtocolError> {
    let is_object =
        |text: &&str| text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok();
    if let Some(text) = value.as_str().filter(is_object) {
        *value = crate::protocol::parse_json(text.as_bytes())?;
    }
    Ok(())
}

/// Names the event's tool as Claude Code names an MCP server's.
pub(super) fn name_mcp_tool(fields: &mut Fields, server: &str, tool: &str) {
    fields.insert("tool_name".into(), format!("mcp__{server}__{tool}").into());
    fields.insert("mcp_server".into(), json!({"name": server}));
}

/// Makes a directory listing the search that gives the same.
pub(super) fn list_as_glob(input: &mut Fields) {
    input.insert("pattern".into(), "*".into());
}

/// For a search that, unlike Claude Code's, always prints the lines that it finds.
pub(super) fn prints_lines(input: &mut Fields) {
    input.insert("output_mode".into(), "content".into());
}

/// For a tool that fetches several pages: `urls` has them all, and `url` the first.
pub(super) fn first_url(input: &mut Fields) {
    if let Some(url) = input.get("urls").and_then(|urls| urls.get(0)).cloned() {
        input.insert("url".into(), url);
    }
}
