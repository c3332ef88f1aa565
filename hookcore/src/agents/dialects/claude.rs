//! Claude Code. Its payloads and replies are [`crate::protocol`] itself.

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::dialect::{Dialect, Environment, NativeEvent};
use crate::agents::quirks::{OffSwitch, Quirks, Reach, WorkingFolder};
use crate::agents::setup::{Hook, Setup};
use crate::protocol::EventKind;

impl Agent {
    /// Claude Code.
    pub const CLAUDE: Self = Self(&Dialect {
        name: "claude",
        title: "Claude Code",
        borrows_from: &[],
        recognises: |raw| raw.get("prompt_id").is_some(),
        signs: &[("prompt_id", "0")],
        translation: None,
        session_dir_variable: Some("CLAUDE_PROJECT_DIR"),
        headless,
        setup: Some(Setup {
            programs: &["claude"],
            folder: ".claude",
            moved_by: Some(("CLAUDE_CONFIG_DIR", "")),
            system: ["/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode"],
            user: &["settings.json"],
            project: &[".claude/settings.json"],
            managed: &["managed-settings.json", "managed-settings.d"],
            local: Some(".claude/settings.local.json"),
            entry,
            quirks: QUIRKS,
            bypass_arguments: &["--bare", "--setting-sources", "disableAllHooks"],
            ..Setup::USUAL
        }),
    });
}

pub(in crate::agents) const QUIRKS: Quirks = Quirks {
    types: &["command", "http", "mcp_tool", "prompt", "agent"],
    groups: true,
    flat: false,
    seconds: |timeout| timeout,
    default_timeout: None,
    root_keys: None,
    strict: false,
    strict_settings: false,
    more_events: &[],
    claude_names: false,
    more_tools: TOOLS,
    is_mcp_tool: |name| name.strip_prefix("mcp__").is_some_and(|rest| rest.contains("__") && !rest.ends_with("__")),
    matches_tool_name: |_| true,
    regex_only: false,
    folder: WorkingFolder::Moving,
    project_variables: &["CLAUDE_PROJECT_DIR"],
    exit_one_blocks: false,
    switches: &[OffSwitch { place: "/disableAllHooks", value: true, reach: Reach::All }],
    disabled_list: None,
    approvals: None,
    replaces_events_of: None,
};

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "Agent", "AskUserQuestion", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterPlanMode", "EnterWorktree",
    "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "LSP", "ListMcpResourcesTool", "Monitor", "NotebookEdit",
    "PowerShell", "PushNotification", "Read", "ReadMcpResourceTool", "ScheduleWakeup", "SendMessage", "Skill",
    "StructuredOutput", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate",
    "TeamCreate", "TeamDelete", "TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write",
];

/// All but those where listening changes things: a worktree hook replaces git's handling, and text waits for a
/// MessageDisplay hook before it is shown.
pub(in crate::agents) fn registered_events() -> Vec<NativeEvent> {
    use EventKind::{MessageDisplay, WorktreeCreate, WorktreeRemove};
    let harmless =
        EventKind::ALL.iter().filter(|kind| !matches!(kind, WorktreeCreate | WorktreeRemove | MessageDisplay));
    harmless.map(|kind| NativeEvent::new(kind.name(), *kind, &[])).collect()
}

/// Either sign of a terminal wins, since a `defer` sent to one would let the call run.
fn headless(env: Environment) -> Option<bool> {
    match (env("CLAUDE_CODE_SESSION_ATTENDED").as_deref(), env("CLAUDE_CODE_ENTRYPOINT").as_deref()) {
        (Some("1"), _) | (_, Some("cli")) => Some(false),
        (Some("0"), _) | (_, Some("sdk-cli")) => Some(true),
        _ => None,
    }
}

/// No shell: it would cost a good part of the hook's time, the shell prefix would wrap it, and no line suits all of
/// Windows'. No `matcher`: one anywhere in the file makes Cursor run these hooks beside its own.
fn entry(hook: &Hook) -> Value {
    let Hook { program, args, seconds, .. } = hook;
    // Some agents that read this file drop `args` and give `command` to a shell, so `hookcli` alone is the hook too.
    let needs_quotes = !hook.on_windows && !hook.command.starts_with(program);
    let mut handler = match needs_quotes {
        true => json!({"type": "command", "command": hook.failing_closed(), "timeout": seconds}),
        false => json!({"type": "command", "command": program, "args": args, "timeout": seconds}),
    };
    if let Some(handler) = handler.as_object_mut().filter(|_| hook.kind.is_tool_gate()) {
        handler.insert("onFailure".into(), "block".into());
    }
    json!({"hooks": [handler]})
}
