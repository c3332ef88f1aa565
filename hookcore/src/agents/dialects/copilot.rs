//! GitHub Copilot CLI and its cloud agent.
//!
//! The payload is in camelCase and names no event, unless the hook was registered under Claude Code's event names:
//! then the fields and tools have Claude Code's names, though the tools' arguments don't. A timeout lets the call
//! run, so only our own deadline covers that.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Allow, Ask, Context, Deny, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, Tool, Translation};
use crate::agents::quirks::{OffSwitch, Quirks, Reach, WorkingFolder};
use crate::agents::setup::{Hook, Setup};
use crate::agents::translate::{rename, text, unquoted};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;
use crate::protocol::tool_names::McpSpelling;

impl Agent {
    /// GitHub Copilot CLI, its cloud agent, and the Copilot harness of VS Code.
    pub const COPILOT: Self = Self(&Dialect {
        name: "copilot",
        title: "Copilot CLI",
        borrows_from: &["claude"],
        recognises: |raw| raw.get("timestamp").is_some_and(|time| time.is_string() || raw.get("sessionId").is_some()),
        signs: &[("timestamp", "0")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed,
            prepare,
            input_fields: &["toolArgs", "tool_input"],
            rewrites: |_, _| true,
            reply,
        }),
        session_dir_variable: Some("COPILOT_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["copilot"],
            folder: ".copilot",
            moved_by: Some(("COPILOT_HOME", "")),
            system: ["/etc/github-copilot", "/etc/github-copilot", r"C:\ProgramData\GitHub\Copilot"],
            user: &["hooks/hookcli.json", "hooks", "settings.json"],
            project: &[".github/hooks/hookcli.json", ".github/hooks", ".github/copilot/settings.json"],
            managed: &["policy.d/hookcli.json", "policy.d"],
            local: Some(".github/copilot/settings.local.json"),
            versioned: true,
            entry,
            quirks: QUIRKS,
            next_steps: &["Copilot CLI runs a project's hooks only in a folder that you have told it to trust."],
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "http", "prompt"],
    flat: true,
    default_timeout: Some(Duration::from_secs(30)),
    strict_settings: true,
    more_events: &["errorOccurred", "ErrorOccurred", "PermissionRequest", "preMcpToolCall", "userPromptTransformed"],
    claude_names: true,
    more_tools: &["ask_user", "str_replace_editor"],
    is_mcp_tool: |name| name.contains('-'),
    folder: WorkingFolder::Project,
    project_variables: &[],
    exit_one_blocks: true,
    switches: &[
        OffSwitch { place: "/disableAllHooks", value: true, reach: Reach::ByFile },
        OffSwitch { place: "/allowManagedHooksOnly", value: true, reach: Reach::ByAdministrator },
    ],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    NativeEvent::new("preToolUse", PreToolUse, &[Allow, Ask, Deny, Rewrite, Context]),
    // Not Claude Code's event of that name: it follows `preToolUse` whether or not a prompt is due.
    NativeEvent::new("permissionRequest", Unknown, &[Deny]).unregistered(),
    NativeEvent::new("postToolUse", PostToolUse, &[Context, ReplaceOutput]),
    NativeEvent::new("postToolUseFailure", PostToolUseFailure, &[Context]),
    NativeEvent::new("userPromptSubmitted", UserPromptSubmit, &[Deny, Context]),
    NativeEvent::new("agentStop", Stop, &[Deny]),
    NativeEvent::new("subagentStart", SubagentStart, &[Context]),
    NativeEvent::new("subagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("sessionStart", SessionStart, &[Context]),
    NativeEvent::new("sessionEnd", SessionEnd, &[]),
    NativeEvent::new("preCompact", PreCompact, &[]),
    NativeEvent::new("notification", Notification, &[Context]),
];

const PATH: (&str, &str) = ("path", "file_path");

const TOOLS: &[Tool] = &[
    Tool::new("bash", "Bash", &[]),
    Tool::new("powershell", "PowerShell", &[]),
    // What is typed into a running shell may be a command.
    Tool::new("write_bash", "Bash", &[("input", "command")]).reshaped(default_command),
    Tool::new("write_powershell", "PowerShell", &[("input", "command")]).reshaped(default_command),
    Tool::new("view", "Read", &[PATH]),
    Tool::new("create", "Write", &[PATH, ("file_text", "content")]),
    Tool::new("edit", "Edit", &[PATH, ("old_str", "old_string"), ("new_str", "new_string")]),
    Tool::new("apply_patch", "ApplyPatch", &[("input", "patch")]),
    Tool::new("grep", "Grep", &[]).reshaped(first_path),
    Tool::new("rg", "Grep", &[]).reshaped(first_path),
    Tool::new("glob", "Glob", &[]).reshaped(first_path),
    Tool::new("web_fetch", "WebFetch", &[]),
    Tool::new("web_search", "WebSearch", &[]),
    Tool::new("task", "Agent", &[("agent_type", "subagent_type")]),
    Tool::new("skill", "Skill", &[]),
];

fn default_command(input: &mut Fields) {
    input.entry("command").or_insert("".into());
}

/// A search may have several roots: `paths` has them all, and `path` the first.
fn first_path(input: &mut Fields) {
    if let Some(path) = input.get("paths").map(|paths| paths.get(0).unwrap_or(paths)).filter(|path| path.is_string()) {
        input.insert("path".into(), path.clone());
    }
}

fn unnamed<'a>(raw: &'a Value, registered: Option<&'a str>) -> Option<&'a str> {
    let has = |field| raw.get(field).is_some();
    let signs = [("toolResult", "postToolUse"), ("error", "postToolUseFailure"), ("toolArgs", "preToolUse")];
    let named = raw.get("hookName").and_then(Value::as_str);
    named
        .or(registered)
        .or_else(|| signs.into_iter().find(|(field, _)| has("toolName") && has(field)).map(|(_, event)| event))
}

fn prepare(event: &str, fields: &mut Fields) {
    for (theirs, ours) in [
        ("sessionId", "session_id"),
        ("transcriptPath", "transcript_path"),
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("toolInput", "tool_input"),
        ("toolResult", "tool_result"),
        ("agentId", "agent_id"),
        ("agentName", "agent_type"),
        ("agent_name", "agent_type"),
        ("agentType", "agent_type"),
        ("response", "last_assistant_message"),
        ("customInstructions", "custom_instructions"),
    ] {
        rename(fields, theirs, ours);
    }
    if let Some(result) = fields.shift_remove("tool_result") {
        let shown = result.get("textResultForLlm").or(result.get("text_result_for_llm"));
        fields.insert("tool_response".into(), shown.unwrap_or(&result).clone());
    }
    if event == "sessionStart" && text(fields, "source") == Some("new") {
        fields.insert("source".into(), "startup".into());
    }
    let input = fields.get("tool_input").cloned().map(unquoted);
    if let Some(tool) = text(fields, "tool_name").zip(input).and_then(|(name, input)| native_tool(name, &input)) {
        fields.insert("tool_name".into(), tool.into());
    }
    note_mcp_spelling(fields);
}

/// VS Code names MCP tools in one way and Copilot CLI in another, and either may be behind a payload.
pub(super) fn note_mcp_spelling(fields: &mut Fields) {
    let tool = text(fields, "tool_name").filter(|tool| !tool.starts_with("mcp__")).unwrap_or_default();
    let spellings = [McpSpelling::Prefixed, McpSpelling::Hyphenated];
    if let Some(spelling) = spellings.into_iter().find(|spelling| !spelling.readings(tool).is_empty()) {
        fields.insert(McpSpelling::FIELD.into(), spelling.name().into());
    }
}

/// The tool behind one of Claude Code's names, or behind a subcommand of the editor tool.
fn native_tool(name: &str, input: &Value) -> Option<&'static str> {
    let is_patch = input.is_string() || ["input", "patch"].iter().any(|key| input.get(key).is_some());
    Some(match (name, input.get("command").and_then(Value::as_str)) {
        ("Bash", _) => "bash",
        ("Agent", _) => "task",
        ("Read", _) | ("Edit" | "str_replace_editor", Some("view")) => "view",
        ("Write", _) | ("Edit" | "str_replace_editor", Some("create")) => "create",
        ("Edit", _) if is_patch && input.get("path").is_none() => "apply_patch",
        ("Edit" | "str_replace_editor", _) => "edit",
        _ => return None,
    })
}

/// VS Code reads the same files and can't always be told apart, so each answer is given in its form as well.
pub(super) fn reply(answer: &Answer) -> Reply {
    let specific = |fields| answer.specific(answer.event.kind.name(), fields);
    let block = answer.denial().map(|_| "block");
    match answer.event.kind {
        PreToolUse => answer.reply_with_exit_code(json!({
            "permissionDecision": answer.permission(),
            "permissionDecisionReason": answer.reason,
            "modifiedArgs": answer.input,
            "additionalContext": answer.context,
            "hookSpecificOutput": specific(json!({
                "permissionDecision": answer.permission(),
                "permissionDecisionReason": answer.reason,
                "updatedInput": answer.input,
                "additionalContext": answer.context,
            })),
        })),
        Unknown => answer.reply(json!({"behavior": answer.denial().map(|_| "deny"), "message": answer.denial()})),
        Stop => answer.reply(json!({
            "decision": block,
            "reason": answer.denial(),
            "hookSpecificOutput": specific(json!({"decision": block, "reason": answer.denial()})),
        })),
        _ => answer.reply(json!({
            "decision": block,
            "reason": answer.denial(),
            "modifiedResult": answer.output.as_ref().map(|text| json!({"resultType": "success", "textResultForLlm": text})),
            "additionalContext": answer.context,
            "hookSpecificOutput": specific(json!({"additionalContext": answer.context})),
        })),
    }
}

fn entry(hook: &Hook) -> Value {
    let Hook { program, args, command, seconds, .. } = hook;
    if hook.on_windows {
        json!({"type": "command", "exec": program, "args": args, "timeoutSec": seconds})
    } else {
        json!({"type": "command", "command": command, "timeoutSec": seconds})
    }
}
