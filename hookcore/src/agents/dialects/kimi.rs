//! Kimi Code. Its tools have Claude Code's names with other fields, and a denial is all that it honours.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::Deny;
use crate::agents::dialect::{Dialect, Fields, NativeEvent, Tool, Translation};
use crate::agents::layout::Layout;
use crate::agents::quirks::Quirks;
use crate::agents::setup::Setup;
use crate::agents::translate::rename;
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// Moonshot's Kimi Code CLI.
    pub const KIMI: Self = Self(&Dialect {
        name: "kimi",
        title: "Kimi Code",
        borrows_from: &[],
        recognises: |raw| raw.get("client_type").and_then(Value::as_str).is_some_and(|it| it.starts_with("kimi")),
        signs: &[("client_type", "kimi_code_cli")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites: |_, _| false,
            reply,
        }),
        session_dir_variable: None,
        headless: |_| None,
        setup: Some(Setup {
            programs: &["kimi"],
            folder: ".kimi-code",
            moved_by: Some(("KIMI_CODE_HOME", "")),
            user: &["config.toml"],
            layout: Some(("config.toml", Layout::Tables)),
            longest_seconds: 600,
            // Any other key would keep its whole config from loading.
            entry: |hook| json!({"command": hook.failing_closed(), "timeout": hook.seconds}),
            quirks: QUIRKS,
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command"],
    groups: false,
    flat: true,
    default_timeout: Some(Duration::from_secs(30)),
    more_events: &["PermissionRequest", "PermissionResult", "StopFailure", "Interrupt", "PostCompact", "TurnStarted"],
    more_tools: &["AgentSwarm", "AskUserQuestion", "CreateGoal", "CronCreate", "TaskOutput", "TodoList", "WaitFor"],
    regex_only: true,
    project_variables: &[],
    switches: &[],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    NativeEvent::new("PreToolUse", PreToolUse, &[Deny]),
    NativeEvent::new("PostToolUse", PostToolUse, &[]),
    NativeEvent::new("PostToolUseFailure", PostToolUseFailure, &[]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SubagentStart", SubagentStart, &[]).unregistered(),
    NativeEvent::new("SubagentStop", SubagentStop, &[]).unregistered(),
    NativeEvent::new("SessionStart", SessionStart, &[]),
    NativeEvent::new("SessionEnd", SessionEnd, &[]),
    NativeEvent::new("Notification", Notification, &[]),
    NativeEvent::new("PreCompact", PreCompact, &[]).unregistered(),
];

const PATH: (&str, &str) = ("path", "file_path");

const TOOLS: &[Tool] = &[
    Tool::new("Bash", "Bash", &[]).in_folder(&["cwd"]),
    Tool::new("Read", "Read", &[PATH]),
    Tool::new("ReadMediaFile", "Read", &[PATH]),
    Tool::new("Write", "Write", &[PATH]),
    Tool::new("Edit", "Edit", &[PATH]),
    Tool::new("Grep", "Grep", &[]),
    Tool::new("Glob", "Glob", &[]),
    Tool::new("FetchURL", "WebFetch", &[]),
    Tool::new("WebSearch", "WebSearch", &[]),
    Tool::new("Skill", "Skill", &[]),
    Tool::new("Agent", "Agent", &[]),
];

fn prepare(_: &str, fields: &mut Fields) {
    rename(fields, "tool_call_id", "tool_use_id");
    rename(fields, "tool_output", "tool_response");
    if let Some(message) = fields.get("error").and_then(|error| error.get("message")).cloned() {
        fields.insert("error".into(), message);
    }
    if let Some(Value::Array(parts)) = fields.get("prompt") {
        let texts: Vec<_> = parts.iter().filter_map(|part| part.get("text")?.as_str()).collect();
        fields.insert("prompt".into(), texts.join("\n").into());
    }
}

fn reply(answer: &Answer) -> Reply {
    let specific = json!({"permissionDecision": answer.permission(), "permissionDecisionReason": answer.denial()});
    answer.reply_with_exit_code(json!({"hookSpecificOutput": answer.specific(answer.event.name, specific)}))
}
