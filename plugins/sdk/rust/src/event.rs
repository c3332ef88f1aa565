//! The event being judged. Every part is fetched from the host on first use.

use std::cell::OnceCell;

use serde::de::DeserializeOwned;

use crate::{Command, File, Kind, Result, Statement, host};

/// One hook event, in Claude Code's shape whichever agent called.
pub struct Event {
    handle: host::Event,
    name: OnceCell<String>,
    agent: OnceCell<String>,
    session_id: OnceCell<String>,
    tool: OnceCell<Option<String>>,
    cwd: OnceCell<String>,
    project_dir: OnceCell<String>,
    home_dir: OnceCell<String>,
    branch: OnceCell<Option<String>>,
    default_branch: OnceCell<Option<String>>,
    case_insensitive: OnceCell<bool>,
    commands: OnceCell<Vec<Command>>,
    files: OnceCell<Vec<File>>,
}

/// The input of a common tool. To judge what a call does, prefer [`Event::commands`] and [`Event::files`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "named as in the tools' own inputs")]
pub enum ToolCall {
    Bash { command: String },
    Read { file_path: String },
    Write { file_path: String, content: String },
    Edit { file_path: String, old_string: String, new_string: String },
    Glob { pattern: String, path: Option<String> },
    Grep { pattern: String, path: Option<String> },
    WebFetch { url: String },
    WebSearch { query: String },
    Agent { prompt: String, subagent_type: Option<String> },
    Mcp { server: String, tool: String },
    Other { tool: String },
}

impl Event {
    pub(crate) fn new(handle: host::Event) -> Self {
        Self {
            handle,
            name: OnceCell::new(),
            agent: OnceCell::new(),
            session_id: OnceCell::new(),
            tool: OnceCell::new(),
            cwd: OnceCell::new(),
            project_dir: OnceCell::new(),
            home_dir: OnceCell::new(),
            branch: OnceCell::new(),
            default_branch: OnceCell::new(),
            case_insensitive: OnceCell::new(),
            commands: OnceCell::new(),
            files: OnceCell::new(),
        }
    }

    /// Such as `PreToolUse`.
    pub fn name(&self) -> &str {
        self.name.get_or_init(|| self.handle.name())
    }

    /// The name, to match on.
    pub fn kind(&self) -> Kind {
        Kind::from_name(self.name())
    }

    /// The agent that called, such as `claude`.
    pub fn agent(&self) -> &str {
        self.agent.get_or_init(|| self.handle.agent())
    }

    /// The agent's id for this session.
    pub fn session_id(&self) -> &str {
        self.session_id.get_or_init(|| self.handle.session_id())
    }

    /// The tool's name, on a tool event.
    pub fn tool(&self) -> Option<&str> {
        self.tool.get_or_init(|| self.handle.tool()).as_deref()
    }

    /// The agent's working folder.
    pub fn cwd(&self) -> &str {
        self.cwd.get_or_init(|| self.handle.cwd())
    }

    /// The git worktree that holds [`cwd`](Self::cwd), else the folder where the session began.
    pub fn project_dir(&self) -> &str {
        self.project_dir.get_or_init(|| self.handle.project_dir())
    }

    /// The user's home folder.
    pub fn home_dir(&self) -> &str {
        self.home_dir.get_or_init(|| self.handle.home_dir())
    }

    /// The branch that is checked out.
    pub fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| self.handle.branch()).as_deref()
    }

    /// The repository's default branch.
    pub fn default_branch(&self) -> Option<&str> {
        self.default_branch.get_or_init(|| self.handle.default_branch()).as_deref()
    }

    /// Whether the project's file system ignores case.
    pub fn case_insensitive(&self) -> bool {
        *self.case_insensitive.get_or_init(|| self.handle.fact("case-insensitive").as_deref() == Some("true"))
    }

    /// The programs that the call would run, seen through `sudo`, `bash -c`, pipes and quoting.
    pub fn commands(&self) -> &[Command] {
        self.commands.get_or_init(|| Command::list(self.handle.commands()))
    }

    /// The paths that the call would read, write or delete, by any tool or command.
    pub fn files(&self) -> &[File] {
        self.files.get_or_init(|| self.handle.files().into_iter().map(File::new).collect())
    }

    /// What the call would send to a database, by any command or tool.
    pub fn sql(&self) -> Vec<Statement> {
        self.handle.sql().into_iter().map(Statement::new).collect()
    }

    /// Why [`commands`](Self::commands) and [`files`](Self::files) may be missing something, such as a parse error.
    pub fn incomplete(&self) -> Option<String> {
        self.handle.incomplete()
    }

    /// The string at a JSON Pointer, such as `/tool_input/command`.
    pub fn text(&self, pointer: &str) -> Option<String> {
        self.handle.text(pointer)
    }

    /// The value at a JSON Pointer, as JSON text.
    pub fn json(&self, pointer: &str) -> Option<String> {
        self.handle.field(pointer)
    }

    /// The value at a JSON Pointer. None if it is absent or null; an error if it isn't a `T`.
    pub fn field<T: DeserializeOwned>(&self, pointer: &str) -> Result<Option<T>> {
        parse(pointer, self.handle.field(pointer))
    }

    /// The same in the payload as the agent sent it.
    pub fn raw_field<T: DeserializeOwned>(&self, pointer: &str) -> Result<Option<T>> {
        parse(pointer, self.handle.raw_field(pointer))
    }

    /// Something else that the host knows, such as `temp-dirs` or `headless`.
    pub fn fact<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        parse(name, self.handle.fact(name))
    }

    /// An environment variable. One that isn't granted fails the policy.
    pub fn env(&self, name: &str) -> Result<Option<String>> {
        self.fact(&format!("env:{name}"))
    }

    /// The tool's input, as your own type or a [`Value`](crate::Value).
    pub fn tool_input<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.field("/tool_input")
    }

    /// What the tool returned, on PostToolUse.
    pub fn tool_response<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.field("/tool_response")
    }

    /// The tool and its input, on a tool event.
    pub fn tool_call(&self) -> Option<ToolCall> {
        let optional = |key: &str| self.text(&format!("/tool_input/{key}"));
        let text = |key: &str| optional(key).unwrap_or_default();
        Some(match self.tool()? {
            "Bash" => ToolCall::Bash { command: text("command") },
            "Read" => ToolCall::Read { file_path: text("file_path") },
            "Write" => ToolCall::Write { file_path: text("file_path"), content: text("content") },
            "Edit" => ToolCall::Edit {
                file_path: text("file_path"),
                old_string: text("old_string"),
                new_string: text("new_string"),
            },
            "Glob" => ToolCall::Glob { pattern: text("pattern"), path: optional("path") },
            "Grep" => ToolCall::Grep { pattern: text("pattern"), path: optional("path") },
            "WebFetch" => ToolCall::WebFetch { url: text("url") },
            "WebSearch" => ToolCall::WebSearch { query: text("query") },
            "Agent" => ToolCall::Agent { prompt: text("prompt"), subagent_type: optional("subagent_type") },
            tool => match tool.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
                Some((server, tool)) => ToolCall::Mcp { server: server.into(), tool: tool.into() },
                None => ToolCall::Other { tool: tool.into() },
            },
        })
    }

    /// What the user typed, on UserPromptSubmit and UserPromptExpansion.
    pub fn prompt(&self) -> Option<String> {
        self.text("/prompt")
    }

    /// What went wrong, on PostToolUseFailure and StopFailure.
    pub fn error(&self) -> Option<String> {
        self.text("/error")
    }

    /// The model's last words, on a stop.
    pub fn last_assistant_message(&self) -> Option<String> {
        self.text("/last_assistant_message")
    }

    /// Whether a hook has already refused this stop once.
    pub fn stop_hook_active(&self) -> bool {
        self.json("/stop_hook_active").as_deref() == Some("true")
    }
}

fn parse<T: DeserializeOwned>(name: &str, json: Option<String>) -> Result<Option<T>> {
    let Some(json) = json else { return Ok(None) };
    serde_json::from_str(&json).map_err(|error| format!("cannot read the event's `{name}`: {error}").into())
}
