//! Factory Droid. Another hook's `allow` hides a denial in JSON, but not one by exit code.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Context, Deny};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::layout::Layout;
use crate::agents::quirks::{OffSwitch, Quirks, Reach};
use crate::agents::setup::Setup;
use crate::agents::translate::{list_as_glob, name_mcp_tool, rename, text};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// Factory's Droid.
    pub const DROID: Self = Self(&Dialect {
        name: "droid",
        title: "Factory Droid",
        borrows_from: &[],
        recognises,
        signs: &[("permission_mode", "off")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites: |_, _| false,
            reply,
        }),
        session_dir_variable: Some("FACTORY_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["droid"],
            folder: ".factory",
            moved_by: Some(("FACTORY_HOME_OVERRIDE", ".factory")),
            user: &["hooks.json", "settings.json", "settings.local.json"],
            project: &[".factory/hooks.json", ".factory/settings.json", ".factory/settings.local.json"],
            layout: Some(("hooks.json", Layout::AtRoot)),
            quirks: QUIRKS,
            next_steps: &[
                "Droid runs no hooks until you trust the folder, and may ask you to review them under /hooks.",
            ],
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command"],
    default_timeout: Some(Duration::from_secs(60)),
    more_tools: &["TodoWrite", "AskUser", "ExitSpecMode", "TaskOutput", "TaskStop", "ToolSearch"],
    is_mcp_tool: |name| name.contains("__"),
    project_variables: &["FACTORY_PROJECT_DIR", "DROID_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    switches: &[OffSwitch { place: "/hooksDisabled", value: true, reach: Reach::All }],
    replaces_events_of: Some("settings.json"),
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    // No `ask`: it is only logged. No rewrites: they are merged, so a field that a policy removed would stay.
    NativeEvent::new("PreToolUse", PreToolUse, &[Deny]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Context]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny, Context]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SubagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("SessionStart", SessionStart, &[Context]),
    NativeEvent::new("SessionEnd", SessionEnd, &[]),
    NativeEvent::new("Notification", Notification, &[]),
    NativeEvent::new("PreCompact", PreCompact, &[]),
];

const REPLACEMENT: &[(&str, &str)] =
    &[("old_str", "old_string"), ("new_str", "new_string"), ("change_all", "replace_all")];

const TOOLS: &[Tool] = &[
    Tool::new("Execute", SHELL, &[("fireAndForget", "run_in_background")]),
    Tool::new("Read", "Read", &[]),
    Tool::new("Create", "Write", &[]),
    Tool::new("Edit", "Edit", REPLACEMENT),
    Tool::new("MultiEdit", "MultiEdit", &[("changes", "edits")]).reshaped(rename_in_edits),
    Tool::new("ApplyPatch", "ApplyPatch", &[("input", "patch")]),
    Tool::new("Grep", "Grep", &[("glob_pattern", "glob")]).reshaped(search_mode),
    Tool::new("Glob", "Glob", &[("folder", "path")]).reshaped(first_pattern),
    Tool::new("LS", "Glob", &[("directory_path", "path")]).reshaped(list_as_glob),
    Tool::new("FetchUrl", "WebFetch", &[]),
    Tool::new("WebSearch", "WebSearch", &[]),
    Tool::new("Skill", "Skill", &[]),
    Tool::new("Task", "Agent", &[]),
];

fn recognises(raw: &Value) -> bool {
    let mode = raw.get("permission_mode").and_then(Value::as_str).unwrap_or_default();
    matches!(mode, "off" | "spec") || mode.starts_with("auto-")
}

fn prepare(_: &str, fields: &mut Fields) {
    let tool = text(fields, "tool_name").unwrap_or_default().to_owned();
    if let Some((server, tool)) = tool.split_once("___") {
        name_mcp_tool(fields, server, tool);
    }
    if tool == "Edit" && fields.get("tool_input").is_some_and(|input| input.get("changes").is_some()) {
        fields.insert("tool_name".into(), "MultiEdit".into());
    }
}

fn rename_in_edits(input: &mut Fields) {
    let file = input.get("file_path").cloned().unwrap_or_default();
    let edits = input.get_mut("edits").and_then(Value::as_array_mut).into_iter().flatten();
    for edit in edits.filter_map(Value::as_object_mut) {
        edit.insert("file_path".into(), file.clone());
        REPLACEMENT.iter().for_each(|(theirs, ours)| rename(edit, theirs, ours));
    }
}

fn search_mode(input: &mut Fields) {
    if text(input, "output_mode") == Some("file_paths") {
        input.insert("output_mode".into(), "files_with_matches".into());
    }
}

fn first_pattern(input: &mut Fields) {
    let patterns = input.get("patterns").cloned().unwrap_or_default();
    input.insert("pattern".into(), patterns.get(0).unwrap_or(&patterns).as_str().unwrap_or("*").into());
}

fn reply(answer: &Answer) -> Reply {
    let (refusal, block) =
        if answer.event.kind == PreToolUse { (answer.denial(), None) } else { (None, answer.denial()) };
    let specific = json!({
        "permissionDecision": refusal.map(|_| "deny"),
        "permissionDecisionReason": refusal,
        "additionalContext": answer.context,
    });
    answer.reply_with_exit_code(json!({
        "decision": block.map(|_| "block"),
        "reason": block,
        "hookSpecificOutput": answer.specific(answer.event.name, specific),
    }))
}
