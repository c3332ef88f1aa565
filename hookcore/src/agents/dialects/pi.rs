//! Pi. It has no command hooks, so it loads `pi.js`.

use serde_json::Value;

use crate::agents::dialect::Power::{Ask, Context, Deny, Notice, ReplaceOutput, Rewrite};
use crate::agents::dialect::{Dialect, Fields, NativeEvent, Tool, Translation};
use crate::agents::layout::{Layout, Script};
use crate::agents::quirks::Quirks;
use crate::agents::setup::Setup;
use crate::agents::translate::{list_as_glob, prints_lines, rename};
use crate::agents::{Agent, script};
use crate::protocol::EventKind::*;

impl Agent {
    /// The Pi coding agent.
    pub const PI: Self = Self(&Dialect {
        name: "pi",
        title: "Pi",
        borrows_from: &[],
        recognises: |raw| raw.get(script::SENDER).is_some_and(|sender| sender == "pi"),
        signs: &[(script::SENDER, "pi")],
        translation: Some(Translation {
            events: EVENTS,
            tools: TOOLS,
            unnamed: |_, _| None,
            prepare: |_, _| {},
            input_fields: &["tool_input"],
            rewrites: |_, _| true,
            reply: script::reply,
        }),
        session_dir_variable: None,
        headless: |_| None,
        setup: Some(Setup {
            programs: &["pi"],
            folder: ".pi/agent",
            moved_by: Some(("PI_CODING_AGENT_DIR", "")),
            user: &["extensions/hookcli.js", "extensions", "settings.json"],
            project: &[".pi/extensions/hookcli.js", ".pi/extensions", ".pi/settings.json"],
            layout: Some(("hookcli.js", Layout::Script(Script(include_str!("pi.js"))))),
            entry: script::entry,
            quirks: Quirks { more_tools: &["codemode"], ..script::QUIRKS },
            bypass_arguments: &["--no-extensions"],
            next_steps: &["Restart Pi or type /reload. It loads a project's extensions only if you trust the project."],
            ..Setup::USUAL
        }),
    });
}

const EVENTS: &[NativeEvent] = &[
    NativeEvent::new("PreToolUse", PreToolUse, &[Ask, Deny, Rewrite, Notice]),
    NativeEvent::new("PostToolUse", PostToolUse, &[Context, ReplaceOutput, Notice]),
    NativeEvent::new("PostToolUseFailure", PostToolUseFailure, &[Context, ReplaceOutput, Notice]),
    NativeEvent::new("UserPromptSubmit", UserPromptSubmit, &[Deny, Notice]),
    NativeEvent::new("Stop", Stop, &[Deny, Notice]),
];

const PATH: (&str, &str) = ("path", "file_path");

const TOOLS: &[Tool] = &[
    Tool::new("bash", "Bash", &[]),
    Tool::new("powershell", "PowerShell", &[]),
    Tool::new("read", "Read", &[PATH]).reshaped(drop_at_sign),
    Tool::new("write", "Write", &[PATH]).reshaped(drop_at_sign),
    Tool::new("edit", "MultiEdit", &[PATH]).reshaped(edits),
    Tool::new("grep", "Grep", &[]).reshaped(|input| {
        drop_at_sign(input);
        prints_lines(input);
    }),
    Tool::new("find", "Glob", &[]),
    Tool::new("ls", "Glob", &[]).reshaped(list_as_glob),
];

/// It opens `.env` when given `@.env`.
fn drop_at_sign(input: &mut Fields) {
    for (_, path) in input.iter_mut().filter(|(key, _)| key.ends_with("path")) {
        if let Some(rest) = path.as_str().and_then(|path| path.strip_prefix('@')) {
            *path = rest.into();
        }
    }
}

fn edits(input: &mut Fields) {
    drop_at_sign(input);
    let file = input.get("file_path").cloned().unwrap_or_default();
    let edits = input.get_mut("edits").and_then(Value::as_array_mut).into_iter().flatten();
    for edit in edits.filter_map(Value::as_object_mut) {
        edit.insert("file_path".into(), file.clone());
        rename(edit, "oldText", "old_string");
        rename(edit, "newText", "new_string");
    }
}
