//! OpenCode. It has no command hooks, so it loads `opencode.js`.

use crate::agents::dialect::Power::{Context, Deny, Notice, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, SHELL, Tool, Translation};
use crate::agents::layout::{Layout, Script};
use crate::agents::quirks::Quirks;
use crate::agents::setup::Setup;
use crate::agents::translate::{list_as_glob, prints_lines, text};
use crate::agents::{Agent, script};
use crate::protocol::EventKind::*;
use crate::protocol::tool_names::McpSpelling;

impl Agent {
    /// OpenCode 1.
    pub const OPENCODE: Self = Self(&Dialect {
        name: "opencode",
        title: "OpenCode",
        borrows_from: &[],
        recognises: |raw| raw.get(script::SENDER).is_some_and(|sender| sender == "opencode"),
        signs: &[(script::SENDER, "opencode")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare,
            input_fields: &["tool_input"],
            rewrites: |_, _| true,
            reply: script::reply,
        }),
        session_dir_variable: None,
        headless: |_| None,
        setup: Some(Setup {
            programs: &["opencode"],
            folder: ".config/opencode",
            moved_by: Some(("XDG_CONFIG_HOME", "opencode")),
            user: &["plugins/hookcli.js", "plugins", "plugin"],
            project: &[".opencode/plugins/hookcli.js", ".opencode/plugins", ".opencode/plugin"],
            layout: Some(("hookcli.js", Layout::Script(Script(include_str!("opencode.js"))))),
            entry: script::entry,
            quirks: Quirks { more_tools: &["todowrite", "question", "lsp"], ..script::QUIRKS },
            bypass_arguments: &["--pure"],
            bypass_variables: &["OPENCODE_PURE"],
            next_steps: &["Restart OpenCode, which loads its plugins as it starts."],
            ..Setup::USUAL
        }),
    });
}

const EVENTS: &[NativeEvent] = &[
    // No `ask`: its `permission.ask` hook is never called. No prompts: refusing one shows only "Unexpected server error".
    NativeEvent::new("PreToolUse", PreToolUse, &[Deny, Rewrite, Notice]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Context, ReplaceOutput, Notice]),
];

const PATH: (&str, &str) = ("filePath", "file_path");

const TOOLS: &[Tool] = &[
    Tool::new("bash", SHELL, &[]).in_folder(&["workdir"]),
    Tool::new("read", "Read", &[PATH]),
    Tool::new("write", "Write", &[PATH]),
    Tool::new(
        "edit",
        "Edit",
        &[PATH, ("oldString", "old_string"), ("newString", "new_string"), ("replaceAll", "replace_all")],
    ),
    Tool::new("apply_patch", "ApplyPatch", &[("patchText", "patch")]),
    Tool::new("grep", "Grep", &[("include", "glob")]).reshaped(prints_lines),
    Tool::new("glob", "Glob", &[]),
    Tool::new("list", "Glob", &[]).reshaped(list_as_glob),
    Tool::new("webfetch", "WebFetch", &[]),
    Tool::new("websearch", "WebSearch", &[]),
    Tool::new("skill", "Skill", &[("name", "skill")]),
    Tool::new("task", "Agent", &[]),
];

fn prepare(_: &str, fields: &mut Fields) {
    let tool = text(fields, "tool_name").unwrap_or_default();
    if tool.contains('_') && TOOLS.iter().all(|known| known.native != tool) {
        fields.insert(McpSpelling::FIELD.into(), McpSpelling::Underscored.name().into());
    }
}
