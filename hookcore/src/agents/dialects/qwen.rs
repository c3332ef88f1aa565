//! Qwen Code. Its settings and events are Claude Code's, and its tools and results Gemini CLI's.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Ask, Context, Deny, Notice, ReplaceOutput};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::quirks::Quirks;
use crate::agents::setup::{HOOK_NAME, Hook, Setup};
use crate::agents::translate::{list_as_glob, prints_lines, text};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// Alibaba's Qwen Code.
    pub const QWEN: Self = Self(&Dialect {
        name: "qwen",
        title: "Qwen Code",
        borrows_from: &[],
        recognises: |raw| raw.get("timestamp").is_some() && raw.get("permission_mode").is_some(),
        signs: &[("timestamp", "0"), ("permission_mode", "default")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites: |_, _| false,
            reply,
        }),
        session_dir_variable: Some("QWEN_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["qwen"],
            folder: ".qwen",
            moved_by: Some(("QWEN_HOME", "")),
            system: ["/etc/qwen-code", "/Library/Application Support/QwenCode", r"C:\ProgramData\qwen-code"],
            user: &["settings.json", "trustedFolders.json"],
            project: &[".qwen/settings.json"],
            managed: &["settings.json"],
            comments: true,
            entry,
            quirks: QUIRKS,
            bypass_arguments: &["--bare"],
            next_steps: &["Qwen Code runs a project's hooks only in a folder that you have told it to trust."],
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "http", "prompt"],
    seconds: |timeout| if timeout < 1000.0 { timeout } else { timeout / 1000.0 },
    default_timeout: Some(Duration::from_secs(60)),
    more_events: &["PermissionDenied", "PostToolBatch", "PostCompact", "StopFailure", "TodoCreated", "TodoCompleted"],
    more_tools: &["todo_write", "ask_user_question", "exit_plan_mode", "tool_search", "get_goal", "update_goal"],
    project_variables: &["QWEN_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    // No rewrites: they are documented, but the original call runs. With nobody to ask, it denies.
    NativeEvent::new("PreToolUse", PreToolUse, &[Ask, Deny, Context, Notice]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Context, ReplaceOutput, Notice]),
    NativeEvent::new("PostToolUseFailure", PostToolUseFailure, &[Context]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny, Context]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SubagentStart", SubagentStart, &[Context]),
    NativeEvent::new("SubagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("SessionStart", SessionStart, &[Context]),
    NativeEvent::new("SessionEnd", SessionEnd, &[]),
    NativeEvent::new("Notification", Notification, &[]),
    NativeEvent::new("PreCompact", PreCompact, &[]),
    // PreToolUse follows it, whatever the answer.
    NativeEvent::new("PermissionRequest", Unknown, &[]).unregistered(),
];

const TOOLS: &[Tool] = &[
    Tool::new("run_shell_command", SHELL, &[("is_background", "run_in_background")]).in_folder(&["directory"]),
    Tool::new("monitor", "Monitor", &[]).in_folder(&["directory"]),
    Tool::new("read_file", "Read", &[]),
    Tool::new("write_file", "Write", &[]),
    Tool::new("edit", "Edit", &[]),
    Tool::new("notebook_edit", "NotebookEdit", &[]),
    Tool::new("grep_search", "Grep", &[]).reshaped(prints_lines),
    Tool::new("glob", "Glob", &[]),
    Tool::new("list_directory", "Glob", &[]).reshaped(list_as_glob),
    Tool::new("web_fetch", "WebFetch", &[]),
    Tool::new("web_search", "WebSearch", &[]),
    Tool::new("skill", "Skill", &[]),
    Tool::new("agent", "Agent", &[]),
];

fn prepare(event: &str, fields: &mut Fields) {
    // It raises this after every tool's result too, with no prompt.
    if event == "UserPromptSubmit" && text(fields, "prompt").is_none() {
        fields.insert("hook_event_name".into(), "ToolResultSubmit".into());
    }
    // The model reaches the tools that it has searched for through this one.
    if let (Some("tool_call"), Some(call)) = (text(fields, "tool_name"), fields.get("tool_input").cloned())
        && let Some((name @ Value::String(_), input)) = call.get("name").zip(call.get("arguments"))
    {
        fields.extend([("tool_name".to_owned(), name.clone()), ("tool_input".to_owned(), input.clone())]);
    }
    if let Some(for_the_model) = fields.get("tool_response").and_then(|response| response.get("llmContent")).cloned() {
        fields.insert("tool_response".into(), for_the_model);
    }
}

fn reply(answer: &Answer) -> Reply {
    let is_call = answer.event.kind == PreToolUse;
    let specific = json!({
        "permissionDecision": answer.permission().filter(|_| is_call),
        "permissionDecisionReason": answer.reason.as_ref().filter(|_| is_call),
        "additionalContext": answer.context.as_ref().filter(|_| answer.output.is_none()),
    });
    // After a call, stopping only puts the reason in the result's place. The run goes on.
    let output = answer.output.as_ref().map(|output| joined_with(output, answer.context.as_deref()));
    answer.reply_with_exit_code(json!({
        "decision": answer.denial().filter(|_| !is_call).map(|_| "block"),
        "reason": answer.denial().filter(|_| !is_call),
        "continue": output.as_ref().map(|_| false),
        "stopReason": output,
        "systemMessage": answer.notice,
        "hookSpecificOutput": answer.specific(answer.event.name, specific),
    }))
}

fn joined_with(output: &str, context: Option<&str>) -> String {
    context.map_or_else(|| output.to_owned(), |context| format!("{output}\n\n{context}"))
}

fn entry(hook: &Hook) -> Value {
    let (command, milliseconds) = (hook.failing_closed(), hook.seconds * 1000);
    json!({"hooks": [{"type": "command", "name": HOOK_NAME, "command": command, "timeout": milliseconds}]})
}
