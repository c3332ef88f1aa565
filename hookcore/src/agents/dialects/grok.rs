//! Grok Build. It also runs the hooks of Claude Code and Cursor, and sends them its own tools and results.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Context, Deny, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::launcher::Shell;
use crate::agents::quirks::Quirks;
use crate::agents::setup::Setup;
use crate::agents::translate::{list_as_glob, name_mcp_tool, prints_lines, rename, text};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// xAI's Grok Build.
    pub const GROK: Self = Self(&Dialect {
        name: "grok",
        title: "Grok Build",
        borrows_from: &["claude", "cursor"],
        recognises: |raw| raw.get("hookEventName").is_some() && raw.get("workspaceRoot").is_some(),
        signs: &[("hookEventName", "pre_tool_use"), ("workspaceRoot", "")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed,
            prepare,
            input_fields: &["toolInput"],
            rewrites: |_, _| true,
            reply,
        }),
        session_dir_variable: Some("GROK_WORKSPACE_ROOT"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["grok"],
            folder: ".grok",
            moved_by: Some(("GROK_HOME", "")),
            user: &["hooks/hookcli.json", "hooks", "config.toml", "disabled-hooks"],
            project: &[".grok/hooks/hookcli.json", ".grok/hooks", ".grok/config.toml"],
            windows_shell: Shell::Pwsh,
            quirks: QUIRKS,
            next_steps: &["Grok Build skips a project's hooks until you trust the folder with /hooks-trust."],
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "http"],
    default_timeout: Some(Duration::from_secs(5)),
    more_events: &["PermissionDenied", "StopFailure", "Notification", "SubagentStart", "PreCompact", "PostCompact"],
    claude_names: true,
    more_tools: &["todo_write", "search_tool", "web_search"],
    is_mcp_tool: |name| name.contains("__"),
    project_variables: &["GROK_WORKSPACE_ROOT", "CLAUDE_PROJECT_DIR"],
    switches: &[],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    // No `ask`: under `-p --always-approve` it answers yes by itself.
    NativeEvent::new("PreToolUse", PreToolUse, &[Deny, Rewrite, Context]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Deny, Context, ReplaceOutput]),
    NativeEvent::new("PostToolUseFailure", PostToolUseFailure, &[]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SubagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("SessionStart", SessionStart, &[]),
    NativeEvent::new("SessionEnd", SessionEnd, &[]),
];

const TOOLS: &[Tool] = &[
    Tool::new("run_terminal_command", SHELL, &[("background", "run_in_background")]),
    Tool::new("monitor", "Monitor", &[]),
    Tool::new("read_file", "Read", &[("target_file", "file_path")]),
    Tool::new("write", "Write", &[]),
    Tool::new("search_replace", "Edit", &[]),
    Tool::new("hashline_edit", "Edit", &[]).reshaped(edits_as_text),
    Tool::new("apply_patch", "ApplyPatch", &[]),
    Tool::new("grep", "Grep", &[]).reshaped(prints_lines),
    Tool::new("list_dir", "Glob", &[("target_directory", "path")]).reshaped(list_as_glob),
    Tool::new("web_fetch", "WebFetch", &[]),
    Tool::new("spawn_subagent", "Agent", &[]),
];

const FIELDS: &[(&str, &str)] = &[
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("permissionMode", "permission_mode"),
    ("promptId", "prompt_id"),
    ("toolName", "tool_name"),
    ("toolInput", "tool_input"),
    ("toolInputTruncated", "tool_input_truncated"),
    ("toolUseId", "tool_use_id"),
    ("toolResult", "tool_response"),
    ("stopHookActive", "stop_hook_active"),
    ("lastAssistantMessage", "last_assistant_message"),
];

/// Before 1.0.41 it names the event only as `pre_tool_use`.
fn unnamed<'a>(raw: &'a Value, _: Option<&'a str>) -> Option<&'a str> {
    let sent = raw.get("hookEventName")?.as_str()?;
    let known = EVENTS.iter().find(|event| event.name.eq_ignore_ascii_case(&sent.replace('_', "")));
    Some(known.map_or(sent, |event| event.name))
}

fn prepare(event: &str, fields: &mut Fields) {
    FIELDS.iter().for_each(|(theirs, ours)| rename(fields, theirs, ours));
    // It stops once more after the session has ended, when a stop gate's checks would help nobody.
    if event == "Stop" && text(fields, "reason") == Some("shutdown") {
        fields.insert("hook_event_name".into(), "Shutdown".into());
    }
    unwrap_mcp_call(fields);
    if let Some(whole) = text(fields, "tool_response").and_then(long_read) {
        fields.insert("tool_response".into(), whole);
    }
    if let Some(Value::Object(result)) = fields.get_mut("tool_response") {
        result_as_text(result);
    }
}

/// An MCP tool is `server__tool`, and the model reaches it through `use_tool`.
fn unwrap_mcp_call(fields: &mut Fields) {
    let inner = fields.get("tool_input").and_then(|input| Some((input.get("tool_name")?, input.get("tool_input")?)));
    let is_wrapped =
        |name: &Value| text(fields, "tool_name") == Some("use_tool") || fields.get("tool_name") == Some(name);
    if let Some((name, input)) = inner.filter(|(name, _)| is_wrapped(name)) {
        fields.extend([("tool_name".to_owned(), name.clone()), ("tool_input".to_owned(), input.clone())]);
    }
    let name = text(fields, "tool_name").unwrap_or_default().to_owned();
    if let Some((server, tool)) = name.strip_prefix("mcp__").unwrap_or(&name).split_once("__") {
        name_mcp_tool(fields, server, tool);
    }
}

/// Its edits name lines by their hashes, so only the new text is known.
fn edits_as_text(input: &mut Fields) {
    let edits = input.shift_remove("edits").unwrap_or_default().to_string();
    input.extend([("old_string".to_owned(), "".into()), ("new_string".to_owned(), edits.into())]);
}

/// A result over 128 KiB comes as cut-off JSON. A read holds its text three times, and the first is the model's.
fn long_read(cut: &str) -> Option<Value> {
    let rest = cut.strip_prefix(r#"{"type":"ReadFile","FileContent":{"content":"#)?;
    let content: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    let file =
        json!({"total_lines": content.lines().count(), "content": content, "absolute_path": "", "raw_output": ""});
    Some(json!({"type": "ReadFile", "FileContent": file}))
}

/// Output comes as arrays of bytes, in which no policy would find a secret.
fn result_as_text(result: &mut Fields) {
    if text(result, "type") == Some("Bash") {
        result.shift_remove("output");
        rename(result, "output_for_prompt", "stdout");
        result.insert("stderr".into(), "".into());
    }
    for (_, value) in result.iter_mut().filter(|(key, _)| matches!(key.as_str(), "stdout" | "stderr")) {
        if let Ok(bytes) = serde_json::from_value::<Vec<u8>>(value.clone()) {
            *value = String::from_utf8_lossy(&bytes).into();
        }
    }
}

/// It ignores a replacement that lacks a field of the tool's own result.
fn native_result(answer: &Answer) -> Option<Value> {
    let mut result = answer.shaped_output.clone()?;
    let Some(fields) = result.as_object_mut().filter(|fields| fields.contains_key("stdout")) else {
        return Some(result);
    };
    if text(fields, "type").is_some_and(|tag| tag != "Bash") {
        for (_, value) in fields.iter_mut().filter(|(key, _)| matches!(key.as_str(), "stdout" | "stderr")) {
            *value = json!(value.as_str().unwrap_or_default().as_bytes());
        }
        return Some(result);
    }
    let kept = |key: &str, otherwise: Value| fields.get(key).cloned().unwrap_or(otherwise);
    Some(json!({
        "type": "Bash",
        // The model reads only `output_for_prompt`.
        "output": [],
        "output_for_prompt": answer.output,
        "exit_code": kept("exit_code", 0.into()),
        "command": kept("command", "".into()),
        "truncated": kept("truncated", false.into()),
        "timed_out": kept("timed_out", false.into()),
        "current_dir": kept("current_dir", "".into()),
        "output_file": kept("output_file", "".into()),
        "total_bytes": kept("total_bytes", 0.into()),
    }))
}

fn reply(answer: &Answer) -> Reply {
    // Before 1.0.41, `block` on a tool call fails the hook, which lets the call run.
    let refusal = if answer.event.kind.is_tool_gate() { "deny" } else { "block" };
    let specific = json!({
        "updatedInput": answer.input,
        "additionalContext": answer.context,
        "updatedToolOutput": native_result(answer),
    });
    answer.reply_with_exit_code(json!({
        "decision": answer.denial().map(|_| refusal),
        "reason": answer.denial(),
        "hookSpecificOutput": answer.specific(answer.event.name, specific),
    }))
}
