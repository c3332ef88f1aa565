//! The Local harness of VS Code. It has no settings of its own, and runs the hooks of Copilot CLI and Claude Code.
//!
//! Only its tool events can be told from Copilot CLI's, so the two share replies that suit both.

use serde_json::Value;

use super::copilot::{note_mcp_spelling, reply};
use crate::agents::Agent;
use crate::agents::dialect::Power::{Allow, Ask, Context, Deny};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::translate::{first_url, list_as_glob, prints_lines, rename};
use crate::protocol::EventKind::*;

impl Agent {
    /// The Local harness of VS Code.
    pub const VSCODE: Self = Self(&Dialect {
        name: "vscode",
        title: "VS Code",
        borrows_from: &["copilot", "claude"],
        recognises,
        signs: &[("timestamp", "0")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare: |_, fields| note_mcp_spelling(fields),
            input_fields: &["tool_input"],
            rewrites: |_, _| false,
            reply,
        }),
        session_dir_variable: None,
        headless: |_| None,
        setup: None,
    });
}

const EVENTS: &[NativeEvent] = &[
    // No rewrites: one that fails the tool's schema is dropped, and the original call runs.
    NativeEvent::new("PreToolUse", PreToolUse, &[Allow, Ask, Deny, Context]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Deny, Context]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[]),
    NativeEvent::new("Stop", Stop, &[Deny]),
    NativeEvent::new("SubagentStart", SubagentStart, &[Context]),
    NativeEvent::new("SubagentStop", SubagentStop, &[Deny]),
    NativeEvent::new("SessionStart", SessionStart, &[Context]),
    NativeEvent::new("PreCompact", PreCompact, &[]),
];

const PATH: (&str, &str) = ("filePath", "file_path");
const REPLACEMENT: &[(&str, &str)] = &[PATH, ("oldString", "old_string"), ("newString", "new_string")];

const TOOLS: &[Tool] = &[
    Tool::new("run_in_terminal", SHELL, &[("isBackground", "run_in_background")]),
    Tool::new("send_to_terminal", SHELL, &[]),
    Tool::new("create_and_run_task", SHELL, &[]).reshaped(task_command).in_folder(&["workspaceFolder"]),
    Tool::new("create_file", "Write", &[PATH]),
    Tool::new("replace_string_in_file", "Edit", REPLACEMENT),
    Tool::new("insert_edit_into_file", "Edit", &[PATH, ("code", "new_string")]),
    Tool::new("multi_replace_string_in_file", "MultiEdit", &[("replacements", "edits")]).reshaped(rename_in_edits),
    Tool::new("edit_notebook_file", "NotebookEdit", &[("filePath", "notebook_path"), ("newCode", "new_source")]),
    Tool::new("apply_patch", "ApplyPatch", &[("input", "patch")]),
    Tool::new("read_file", "Read", &[PATH]),
    Tool::new("grep_search", "Grep", &[("query", "pattern"), ("includePattern", "glob")]).reshaped(prints_lines),
    Tool::new("file_search", "Glob", &[("query", "pattern")]),
    Tool::new("list_dir", "Glob", &[]).reshaped(list_as_glob),
    Tool::new("fetch_webpage", "WebFetch", &[("query", "prompt")]).reshaped(first_url),
];

/// In this format Copilot CLI gives its tools Claude Code's names, and its calls no id.
fn recognises(raw: &Value) -> bool {
    let Some(tool) = raw.get("tool_name").and_then(Value::as_str) else { return false };
    let unrenamed = tool.starts_with(|first: char| first.is_ascii_lowercase()) && raw.get("tool_use_id").is_some();
    raw.get("timestamp").is_some_and(Value::is_string) && (unrenamed || TOOLS.iter().any(|known| known.native == tool))
}

fn rename_in_edits(input: &mut Fields) {
    let edits = input.get_mut("edits").and_then(Value::as_array_mut).into_iter().flatten();
    for edit in edits.filter_map(Value::as_object_mut) {
        for (theirs, ours) in REPLACEMENT {
            rename(edit, theirs, ours);
        }
    }
}

/// A shell task is its command line followed by its arguments, of which those with a space are quoted.
fn task_command(input: &mut Fields) {
    let Some(task) = input.get("task") else { return };
    let Some(command) = task.get("command").and_then(Value::as_str) else { return };
    let arguments = task.get("args").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let line = arguments.fold(command.to_owned(), |line, word| {
        if word.contains(' ') { format!("{line} '{}'", word.replace('\'', r"'\''")) } else { format!("{line} {word}") }
    });
    input.insert("command".into(), line.into());
}
