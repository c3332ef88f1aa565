//! Gemini CLI. JSON on stdout decides whatever the exit code, timeouts are in milliseconds, and one that passes
//! lets the call run: only our own deadline covers that.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::answer::Answer;
use crate::agents::dialect::Power::{Context, Deny, Halt, Notice, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::launcher::Shell;
use crate::agents::quirks::{OffSwitch, Quirks, Reach, WorkingFolder};
use crate::agents::setup::{HOOK_NAME, Hook, Setup};
use crate::agents::translate::{first_url, list_as_glob, name_mcp_tool, rename, text};
use crate::protocol::EventKind::*;
use crate::protocol::Reply;

impl Agent {
    /// Google's Gemini CLI.
    pub const GEMINI: Self = Self(&Dialect {
        name: "gemini",
        title: "Gemini CLI",
        borrows_from: &[],
        recognises,
        signs: &[],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites: |_, _| true,
            reply,
        }),
        session_dir_variable: Some("GEMINI_PROJECT_DIR"),
        headless: |_| None,
        setup: Some(Setup {
            programs: &["gemini"],
            folder: ".gemini",
            moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
            system: ["/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli"],
            user: &["settings.json", "trustedFolders.json"],
            project: &[".gemini/settings.json"],
            managed: &["settings.json", "system-defaults.json"],
            comments: true,
            entry,
            quirks: QUIRKS,
            next_steps: &[
                "Gemini CLI runs no hooks, not even the user's, in a folder that you haven't told it to trust.",
            ],
            windows_shell: Shell::PwshKeepingCode,
            ..Setup::USUAL
        }),
    });
}

const QUIRKS: Quirks = Quirks {
    types: &["command"],
    seconds: |timeout| timeout / 1000.0,
    default_timeout: Some(Duration::from_secs(60)),
    more_tools: &["ask_user", "enter_plan_mode", "exit_plan_mode", "save_memory", "write_todos"],
    is_mcp_tool: |name| name.to_lowercase().starts_with("mcp"),
    regex_only: true,
    folder: WorkingFolder::Project,
    project_variables: &["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
    switches: &[OffSwitch { place: "/hooksConfig/enabled", value: false, reach: Reach::All }],
    disabled_list: Some("/hooksConfig/disabled"),
    ..super::claude::QUIRKS
};

const EVENTS: &[NativeEvent] = &[
    // Its `ask` would soften a denial by Gemini's own rules to a prompt.
    NativeEvent::new("BeforeTool", PreToolUse, &[Deny, Rewrite, Halt, Notice]),
    // A denial here would replace the tool's result, so feedback goes as context.
    NativeEvent::new("AfterTool", PostToolUse, &[Context, ReplaceOutput, Halt, Notice]),
    NativeEvent::new("BeforeAgent", UserPromptSubmit, &[Deny, Context, Halt, Notice]),
    NativeEvent::new("AfterAgent", Stop, &[Deny, Halt, Notice]),
    NativeEvent::new("SessionStart", SessionStart, &[Context, Notice]),
    NativeEvent::new("SessionEnd", SessionEnd, &[Notice]),
    NativeEvent::new("Notification", Notification, &[Notice]),
    // It fires before every request to the model, whether anything is compressed or not.
    NativeEvent::new("PreCompress", PreCompact, &[Notice]).unregistered(),
    NativeEvent::new("BeforeModel", Unknown, &[Deny, Halt, Notice]).unregistered(),
    NativeEvent::new("AfterModel", Unknown, &[Deny, Halt, Notice]).unregistered(),
    NativeEvent::new("BeforeToolSelection", Unknown, &[]).unregistered(),
];

const TOOLS: &[Tool] = &[
    Tool::new("run_shell_command", SHELL, &[("is_background", "run_in_background")]).in_folder(&["dir_path"]),
    Tool::new("write_file", "Write", &[]),
    Tool::new("replace", "Edit", &[("allow_multiple", "replace_all")]),
    Tool::new("read_file", "Read", &[]),
    Tool::new("read_many_files", "ReadMany", &[("include", "patterns")]),
    Tool::new("grep_search", "Grep", &[("dir_path", "path"), ("include_pattern", "glob")]).reshaped(search_mode),
    Tool::new("glob", "Glob", &[("dir_path", "path")]),
    Tool::new("list_directory", "Glob", &[("dir_path", "path")]).reshaped(list_as_glob),
    Tool::new("web_fetch", "WebFetch", &[]).reshaped(urls_from_prompt),
    Tool::new("google_web_search", "WebSearch", &[]),
    Tool::new("activate_skill", "Skill", &[("name", "skill")]),
    Tool::new("invoke_agent", "Agent", &[("agent_name", "subagent_type")]),
];

fn recognises(raw: &Value) -> bool {
    let name = raw.get("hook_event_name").and_then(Value::as_str);
    EVENTS.iter().any(|event| Some(event.name) == name && event.name != event.kind.name())
}

fn prepare(_: &str, fields: &mut Fields) {
    rename(fields, "prompt_response", "last_assistant_message");
    if text(fields, "notification_type") == Some("ToolPermission") {
        fields.insert("notification_type".into(), "permission_prompt".into());
    }
    // The joined name is ambiguous, and loses its middle when long.
    if let Some(Value::Object(mcp)) = fields.get("mcp_context").cloned()
        && let Some((server, tool)) = text(&mcp, "server_name").zip(text(&mcp, "tool_name"))
    {
        name_mcp_tool(fields, server, tool);
    }
    let Some(Value::Object(mut response)) = fields.shift_remove("tool_response") else { return };
    match response.shift_remove("error").filter(|error| !error.is_null()) {
        Some(error) => {
            fields.insert("hook_event_name".into(), PostToolUseFailure.name().into());
            fields.insert("error".into(), error.get("message").unwrap_or(&error).clone());
        }
        None => drop(fields.insert("tool_response".into(), response.shift_remove("llmContent").unwrap_or_default())),
    }
}

/// Unlike Claude Code's, this search prints the lines unless told not to.
fn search_mode(input: &mut Fields) {
    let names_only = input.get("names_only") == Some(&Value::Bool(true));
    input.insert("output_mode".into(), if names_only { "files_with_matches" } else { "content" }.into());
}

fn urls_from_prompt(input: &mut Fields) {
    let words = text(input, "prompt").unwrap_or_default().split_whitespace();
    let urls: Vec<Value> = words.filter(|word| word.contains("://")).map(Value::from).collect();
    if !urls.is_empty() {
        input.insert("urls".into(), urls.into());
        first_url(input);
    }
}

fn reply(answer: &Answer) -> Reply {
    let block = answer.denial().or(answer.output.as_deref());
    let specific = json!({"tool_input": answer.input, "additionalContext": answer.context});
    answer.reply_with_exit_code(json!({
        "decision": block.map(|_| "deny"),
        "reason": block,
        "continue": answer.proceed(),
        "stopReason": answer.halt,
        "systemMessage": answer.notice,
        "hookSpecificOutput": answer.specific(answer.event.name, specific),
    }))
}

fn entry(hook: &Hook) -> Value {
    // The shell's exit code for a missing program denies, which would refuse every prompt and never let a turn end.
    let suffix = if hook.kind.is_tool_gate() || hook.on_windows { "" } else { " || exit 1" };
    let command = format!("{}{suffix}", hook.command);
    json!({"hooks": [{"type": "command", "name": HOOK_NAME, "command": command, "timeout": hook.seconds * 1000}]})
}
