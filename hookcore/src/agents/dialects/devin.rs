//! Devin CLI. It also runs Claude Code's hooks, and sends them its own tools.
//!
//! There only its tool events can be told from Claude Code's, whose replies suit its other events.

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Context, Deny};
use crate::agents::dialect::{Dialect, NativeEvent, SHELL, Tool, Translation};
use crate::agents::layout::Layout;
use crate::agents::quirks::Quirks;
use crate::agents::setup::Setup;
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// Cognition's Devin CLI.
    pub const DEVIN: Self = Self(&Dialect {
        name: "devin",
        title: "Devin CLI",
        borrows_from: &["claude"],
        recognises,
        signs: &[("prompt_id", "0")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare: |_, _| {},
            input_fields: &["tool_input"],
            rewrites: |_, _| false,
            reply,
        }),
        session_dir_variable: Some("DEVIN_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["devin"],
            folder: if cfg!(windows) { "AppData/Roaming/devin" } else { ".config/devin" },
            user: &["config.json"],
            project: &[".devin/hooks.v1.json", ".devin/config.json"],
            local: Some(".devin/config.local.json"),
            layout: Some(("hooks.v1.json", Layout::AtRoot)),
            comments: true,
            quirks: QUIRKS,
            next_steps: &["Devin CLI loads no hooks in Restricted Mode."],
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "prompt"],
    more_events: &["PostCompaction"],
    more_tools: &["get_output", "kill_shell", "todo_write", "skill", "mcp_call_tool"],
    regex_only: true,
    project_variables: &["DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    switches: &[],
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    // No rewrites: they are merged into the input, so a field that a policy removed would stay.
    NativeEvent::new("PreToolUse", PreToolUse, &[Deny, Context]),
    NativeEvent::new("PermissionRequest", PermissionRequest, &[Deny]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Context]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny, Context]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SessionStart", SessionStart, &[Context]),
    NativeEvent::new("SessionEnd", SessionEnd, &[]),
];

const TOOLS: &[Tool] = &[
    Tool::new("exec", SHELL, &[]),
    Tool::new("read", "Read", &[]),
    Tool::new("write", "Write", &[]),
    Tool::new("edit", "Edit", &[]),
    Tool::new("apply_patch", "ApplyPatch", &[("input", "patch")]),
    Tool::new("grep", "Grep", &[]).reshaped(|input| {
        input.entry("output_mode").or_insert("content".into());
    }),
    Tool::new("glob", "Glob", &[]),
    Tool::new("notebook_read", "Read", &[("notebook_path", "file_path")]),
    Tool::new("run_subagent", "Agent", &[]),
    Tool::new("webfetch", "WebFetch", &[]),
];

/// It has Claude Code's `prompt_id`, but no transcript, no `cwd` so far, and tools in lower case.
fn recognises(raw: &Value) -> bool {
    let Some(tool) = raw.get("tool_name").and_then(Value::as_str) else { return false };
    let has = |key| raw.get(key).is_some();
    let is_its_tool = TOOLS.iter().any(|known| known.native == tool)
        || !has("cwd") && tool.starts_with(|first: char| first.is_ascii_lowercase());
    is_its_tool && has("prompt_id") && !has("transcript_path") && !has("timestamp")
}

fn reply(answer: &Answer) -> Reply {
    answer.reply_with_exit_code(json!({
        "decision": answer.denial().map(|_| "block"),
        "reason": answer.denial(),
        "hookSpecificOutput": answer.specific(answer.event.name, json!({"additionalContext": answer.context})),
    }))
}
