//! Cursor. A shell or MCP call raises `preToolUse` and then an event of its own; only the shell's can ask.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Ask, Context, Deny, Notice, ReplaceMcpOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::launcher::Shell;
use crate::agents::quirks::{Quirks, WorkingFolder};
use crate::agents::setup::{Hook, Setup};
use crate::agents::translate::{has_drive, list_as_glob, name_mcp_tool, rename, text, unquoted};
use crate::agents::{Agent, SettingsScope};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;
use crate::protocol::tool_names::McpSpelling;

impl Agent {
    /// The Cursor editor, and `cursor-agent`.
    pub const CURSOR: Self = Self(&Dialect {
        name: "cursor",
        title: "Cursor",
        borrows_from: &["claude"],
        recognises,
        signs: &[("cursor_version", "0")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites,
            reply,
        }),
        session_dir_variable: Some("CURSOR_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["cursor", "cursor-agent"],
            folder: ".cursor",
            system: ["/etc/cursor", "/Library/Application Support/Cursor", r"C:\ProgramData\Cursor"],
            user: &["hooks.json"],
            project: &[".cursor/hooks.json"],
            managed: &["hooks.json"],
            comments: true,
            versioned: true,
            entry,
            quirks: QUIRKS,
            next_steps: &[
                "Cursor runs a project's hooks only in a trusted workspace, and its cloud agents run no user's hooks.",
            ],
            windows_shell: Shell::PwshCalling,
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "prompt"],
    groups: false,
    flat: true,
    default_timeout: Some(Duration::from_secs(60)),
    strict: true,
    more_events: &["afterAgentResponse", "afterAgentThought", "afterTabFileEdit", "workspaceOpen"],
    more_tools: &["FetchMcpResource", "ReadLints", "WriteShellStdin"],
    is_mcp_tool: |name| name.to_lowercase().starts_with("mcp"),
    // The shell, MCP and file events test other things.
    matches_tool_name: |event| event.contains("ToolUse"),
    regex_only: true,
    folder: WorkingFolder::ByScope,
    project_variables: &["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    switches: &[],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    NativeEvent::new("preToolUse", PreToolUse, &[Deny, Rewrite, Context]),
    NativeEvent::new("beforeShellExecution", PreToolUse, &[Ask, Deny]),
    NativeEvent::new("beforeMCPExecution", PreToolUse, &[Deny]),
    NativeEvent::new("beforeReadFile", PreToolUse, &[Deny]).unregistered(),
    NativeEvent::new("beforeTabFileRead", PreToolUse, &[Deny]).unregistered(),
    NativeEvent::new("postToolUse", PostToolUse, &[Context, ReplaceMcpOutput]),
    NativeEvent::new("afterShellExecution", PostToolUse, &[]).unregistered(),
    NativeEvent::new("afterMCPExecution", PostToolUse, &[]).unregistered(),
    NativeEvent::new("afterFileEdit", PostToolUse, &[]).unregistered(),
    NativeEvent::new("postToolUseFailure", PostToolUseFailure, &[Context]),
    NativeEvent::new("beforeSubmitPrompt", UserPromptSubmit, &[Deny, Context]),
    NativeEvent::new("stop", Stop, &[Deny]),
    NativeEvent::new("subagentStart", SubagentStart, &[]),
    NativeEvent::new("subagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("sessionStart", SessionStart, &[Context]),
    NativeEvent::new("sessionEnd", SessionEnd, &[]),
    NativeEvent::new("preCompact", PreCompact, &[Notice]),
];

const TOOLS: &[Tool] = &[
    Tool::new("Shell", SHELL, &[]).in_folder(&["working_directory", "cwd"]),
    Tool::new("Write", "Write", &[]),
    Tool::new("Read", "Read", &[]),
    Tool::new("Delete", "Delete", &[]),
    Tool::new("List", "Glob", &[("file_path", "path")]).reshaped(list_as_glob),
    Tool::new("Grep", "Grep", &[("file_path", "path")]).reshaped(|input| {
        input.entry("output_mode").or_insert("content".into());
    }),
    Tool::new("Fetch", "WebFetch", &[]),
    Tool::new("Task", "Agent", &[]),
];

fn recognises(raw: &Value) -> bool {
    raw.get("cursor_version").is_some()
        || (raw.get("conversation_id").is_some() && raw.get("workspace_roots").is_some())
}

fn prepare(event: &str, fields: &mut Fields) {
    spell_windows_paths(fields);
    if text(fields, "session_id").is_none() {
        rename(fields, "conversation_id", "session_id");
    }
    let root = fields.get("workspace_roots").and_then(|roots| roots.get(0)?.as_str());
    if let Some(cwd) = text(fields, "cwd").or(text(fields, "working_directory")).or(root).map(Value::from) {
        fields.insert("cwd".into(), cwd);
    }
    for (theirs, ours) in [
        ("tool_output", "tool_response"),
        ("result_json", "tool_response"),
        ("output", "tool_response"),
        ("error_message", "error"),
        ("duration", "duration_ms"),
        ("subagent_id", "agent_id"),
        ("subagent_type", "agent_type"),
        ("summary", "last_assistant_message"),
    ] {
        rename(fields, theirs, ours);
    }
    if let Some(response) = fields.get_mut("tool_response").filter(|_| event != "afterShellExecution") {
        *response = unquoted(response.take());
    }
    match event {
        "beforeShellExecution" | "afterShellExecution" => gather_call(fields, "Shell", &["command"]),
        "beforeReadFile" | "beforeTabFileRead" => gather_call(fields, "Read", &["file_path"]),
        "afterFileEdit" => gather_call(fields, "Write", &["file_path", "edits"]),
        "beforeMCPExecution" | "afterMCPExecution" => name_mcp_call(fields, ""),
        "stop" | "subagentStop" => prepare_stop(event, fields),
        "sessionStart" => drop(fields.entry("source").or_insert("startup".into())),
        _ => name_mcp_call(fields, "MCP:"),
    }
    // Saving a resource is a write to any path.
    let download = fields.get("tool_input").and_then(|input| input.get("download_path")?.as_str());
    if let Some(path) =
        download.filter(|path| !path.is_empty() && text(fields, "tool_name") == Some("FetchMcpResource"))
    {
        fields.insert("tool_input".into(), json!({"file_path": path}));
        fields.insert("tool_name".into(), "Write".into());
    }
}

/// On Windows some paths are those of URLs, as in `/c:/Users`. Anywhere else that would be a folder named `c:`.
fn spell_windows_paths(fields: &mut Fields) {
    let roots = fields.get("workspace_roots").and_then(Value::as_array).into_iter().flatten();
    if !cfg!(windows) && !roots.filter_map(Value::as_str).any(|root| has_drive(root.trim_start_matches('/'))) {
        return;
    }
    let respell = |value: &mut Value| {
        if let Some(path) = value.as_str().and_then(|path| path.strip_prefix('/')).filter(|path| has_drive(path)) {
            *value = path.replace('/', "\\").into();
        }
    };
    let respell_all = |fields: &mut Fields| {
        let is_path = |key: &str| key.ends_with("_path") || ["cwd", "working_directory"].contains(&key);
        fields.iter_mut().filter(|(key, _)| is_path(key)).for_each(|(_, value)| respell(value));
    };
    respell_all(fields);
    fields.get_mut("workspace_roots").and_then(Value::as_array_mut).into_iter().flatten().for_each(respell);
    // An MCP tool's arguments are its own affair.
    if text(fields, "tool_name").is_some_and(|tool| !tool.starts_with("MCP:"))
        && !fields.contains_key("mcp_server_name")
    {
        fields.get_mut("tool_input").and_then(Value::as_object_mut).into_iter().for_each(respell_all);
    }
}

/// These events have the tool's arguments at the top level.
fn gather_call(fields: &mut Fields, tool: &str, arguments: &[&str]) {
    let input = arguments.iter().filter_map(|key| fields.shift_remove_entry(*key)).collect();
    fields.insert("tool_name".into(), tool.into());
    fields.insert("tool_input".into(), Value::Object(input));
}

/// Only the MCP events name the server.
fn name_mcp_call(fields: &mut Fields, prefix: &str) {
    let Some(tool) = text(fields, "tool_name").and_then(|name| name.strip_prefix(prefix)).map(str::to_owned) else {
        return;
    };
    let server = text(fields, "mcp_server_name").map(str::to_owned);
    name_mcp_tool(fields, server.as_deref().unwrap_or("unknown"), &tool);
    if server.is_none() {
        fields.insert(McpSpelling::FIELD.into(), McpSpelling::ToolOnly.name().into());
    }
}

fn prepare_stop(event: &str, fields: &mut Fields) {
    let repeated = fields.get("loop_count").and_then(Value::as_u64).is_some_and(|count| count > 0);
    fields.insert("stop_hook_active".into(), repeated.into());
    // A turn that was cancelled or that failed must not be sent back to work.
    let ending = match (event, text(fields, "status")) {
        ("stop", Some("aborted")) => json!({"hook_event_name": Interrupt.name(), "source": "user", "reason": "stop"}),
        ("stop", Some("error")) => json!({"hook_event_name": StopFailure.name(), "error": "unknown"}),
        _ => return,
    };
    fields.extend(ending.as_object().cloned().unwrap_or_default());
}

/// Changes to any other argument, a file's content among them, are silently ignored.
fn rewrites(tool: &str, key: &str) -> bool {
    tool.starts_with("mcp__") || matches!(key, "command" | "timeout" | "file_path" | "pattern" | "url")
}

/// Always exit 0: after exit 2 the whole of stdout would be the reason, and `failClosed` covers damage to it.
fn reply(answer: &Answer) -> Reply {
    answer.reply(match answer.event.kind {
        PreToolUse => json!({
            "permission": answer.permission(),
            // The documentation and the code disagree on which of the two the model gets.
            "user_message": answer.reason,
            "agent_message": answer.reason,
            "updated_input": answer.input,
            "additional_context": answer.context,
        }),
        UserPromptSubmit => json!({
            "continue": answer.denial().map(|_| false),
            "user_message": answer.denial(),
            "additional_context": answer.context,
        }),
        Stop | SubagentStop => json!({"followup_message": answer.denial()}),
        _ => json!({
            "additional_context": answer.context,
            "user_message": answer.notice,
            "updated_mcp_tool_output": answer.shaped_output,
        }),
    })
}

fn entry(hook: &Hook) -> Value {
    let Hook { command, seconds, .. } = hook;
    match hook.event {
        // Calls with an event of their own are left to it. Cloud agents, which read shared files, raise none for MCP.
        "preToolUse" => {
            let matcher = if hook.scope == SettingsScope::User { "^(?!Shell$|MCP:)" } else { "^(?!Shell$)" };
            json!({"command": command, "matcher": matcher, "timeout": seconds, "failClosed": true})
        }
        _ if hook.kind.is_tool_gate() => json!({"command": command, "timeout": seconds, "failClosed": true}),
        _ => json!({"command": command, "timeout": seconds}),
    }
}
