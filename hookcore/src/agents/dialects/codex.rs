//! Codex CLI. Close to Claude Code, but one key that it doesn't expect voids a reply, denial included.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Allow, Ask, Context, Deny, Halt, Notice, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, NativeEvent, Power, SHELL, Tool, Translation};
use crate::agents::launcher::Shell;
use crate::agents::quirks::{OffSwitch, Quirks, Reach};
use crate::agents::setup::{Hook, Setup};
use crate::protocol::EventKind::{self, *};
use crate::protocol::{Reply, Verdict};

impl Agent {
    /// OpenAI's Codex CLI.
    pub const CODEX: Self = Self(&Dialect {
        name: "codex",
        title: "Codex",
        borrows_from: &[],
        recognises,
        signs: &[("turn_id", "0")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare: |_, _| {},
            input_fields: &["tool_input"],
            rewrites: |tool, key| ![SHELL, "ApplyPatch"].contains(&tool) || matches!(key, "command" | "patch"),
            reply,
        }),
        // An event's `cwd` is the call's own folder, while hooks start in the session's.
        session_dir_variable: Some("PWD"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["codex"],
            folder: ".codex",
            moved_by: Some(("CODEX_HOME", "")),
            system: ["/etc/codex", "/etc/codex", r"C:\ProgramData\OpenAI\Codex"],
            user: &["hooks.json", "config.toml"],
            project: &[".codex/hooks.json", ".codex/config.toml"],
            managed: &["hooks.json", "config.toml", "requirements.toml"],
            parting_seconds: 3,
            entry,
            quirks: QUIRKS,
            bypass_arguments: &["hooks=false", "--disable=hooks"],
            next_steps: &["Codex skips new hooks until you approve them: start codex and review them under /hooks."],
            windows_shell: Shell::Pwsh,
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command", "mcp_tool"],
    default_timeout: Some(Duration::from_secs(600)),
    root_keys: Some(&["hooks", "description"]),
    more_events: &["PreModelRequest", "PostModelRequest"],
    more_tools: &["Edit", "Write", "Agent", "update_plan"],
    project_variables: &[],
    switches: &[
        OffSwitch { place: "/features/hooks", value: false, reach: Reach::All },
        OffSwitch { place: "/allow_managed_hooks_only", value: true, reach: Reach::ByAdministrator },
    ],
    approvals: Some("/hooks/state"),
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    same(PreToolUse, &[Deny, Rewrite, Context, Notice]),
    same(PermissionRequest, &[Allow, Ask, Deny, Notice]),
    // A block here would replace the tool's result, so feedback goes as context.
    same(PostToolUse, &[Context, ReplaceOutput, Notice]),
    same(UserPromptSubmit, &[Deny, Context, Notice]),
    same(Stop, &[Deny, Halt, Notice]),
    same(SubagentStart, &[Context, Notice]),
    same(SubagentStop, &[Deny, Halt, Notice]),
    same(SessionStart, &[Context, Halt, Notice]),
    same(SessionEnd, &[]),
    same(PreCompact, &[Halt, Notice]),
    same(PostCompact, &[Halt, Notice]),
    same(Interrupt, &[Notice]),
];

const TOOLS: &[Tool] = &[
    Tool::new("Bash", SHELL, &[]),
    Tool::new("apply_patch", "ApplyPatch", &[("command", "patch")]),
    Tool::new("view_image", "Read", &[("path", "file_path")]),
    Tool::new("spawn_agent", "Agent", &[("message", "prompt"), ("agent_type", "subagent_type")]),
];

const fn same(kind: EventKind, honours: &'static [Power]) -> NativeEvent {
    NativeEvent::new(kind.name(), kind, honours)
}

/// Claude Code has a `turn_id` too, on an event that Codex lacks.
fn recognises(raw: &Value) -> bool {
    let name = raw.get("hook_event_name").and_then(Value::as_str);
    raw.get("turn_id").is_some() && EVENTS.iter().any(|event| Some(event.name) == name)
}

fn reply(answer: &Answer) -> Reply {
    let (specific, block) = match answer.event.kind {
        PreToolUse => {
            // `allow` only carries a rewrite here, and approves nothing.
            let permission = answer.permission().or(answer.input.as_ref().map(|_| "allow"));
            let specific = json!({
                "permissionDecision": permission,
                "permissionDecisionReason": answer.denial(),
                "updatedInput": answer.input,
                "additionalContext": answer.context,
            });
            (specific, None)
        }
        PermissionRequest => match answer.verdict {
            Verdict::Allow => (json!({"decision": {"behavior": "allow"}}), None),
            Verdict::Deny => (json!({"decision": {"behavior": "deny", "message": answer.reason}}), None),
            _ => (Value::Null, None),
        },
        _ => (json!({"additionalContext": answer.context}), answer.denial().or(answer.output.as_deref())),
    };
    answer.reply_with_exit_code(json!({
        "continue": answer.proceed(),
        "stopReason": answer.halt,
        "decision": block.map(|_| "block"),
        "reason": block,
        "systemMessage": answer.notice,
        "hookSpecificOutput": answer.specific(answer.event.name, specific),
    }))
}

fn entry(hook: &Hook) -> Value {
    let mut handler = json!({"type": "command", "command": hook.command, "timeout": hook.seconds});
    if let Some(handler) = handler.as_object_mut() {
        handler.extend(hook.kind.is_tool_gate().then(|| ("onFailure".into(), "block".into())));
        handler.extend(hook.windows_command.clone().map(|line| ("commandWindows".into(), line.into())));
    }
    json!({"hooks": [handler]})
}
