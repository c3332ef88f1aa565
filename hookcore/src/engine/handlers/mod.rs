//! Runs one handler of any of the five kinds. Both the engine and the host call this.

mod command;
mod http;
mod judge;
mod mcp_tool;
mod project_tools;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

pub use mcp_tool::McpClient;
use serde_json::Value;

use super::{Action, Settings};
use crate::protocol::{Decision, Event, EventKind, Reply, ReplyError, Role, Verdict};
use crate::services::ServiceError;
use crate::services::model::Model;
use crate::services::process::Job;

/// The longest answer. A rewritten tool input can be megabytes.
const ANSWER_CAP: usize = 16 << 20;

/// Why a hook gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HookError {
    /// Its time ran out, and whatever it had printed was dropped.
    #[error("the hook timed out")]
    TimedOut,
    /// It ended with an error or an invalid answer.
    #[error(transparent)]
    Reply(#[from] ReplyError),
    /// It could not be run or reached.
    #[error("{0}")]
    Failed(String),
}

impl From<ServiceError> for HookError {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::TimedOut => Self::TimedOut,
            other => Self::Failed(other.to_string()),
        }
    }
}

/// What a handler said: in the form of a command's output, or as a decision already.
#[expect(clippy::large_enum_variant, reason = "one is made for each hook, and never stored")]
pub(crate) enum Answer {
    Printed(Reply),
    Decided(Decision),
}

impl Answer {
    /// As Claude Code reads it.
    pub fn decision(&self, kind: EventKind) -> Result<Decision, HookError> {
        match self {
            Self::Printed(reply) => Ok(reply.decode(kind)?),
            Self::Decided(decision) => Ok(decision.clone()),
        }
    }

    /// The same, but a damaged decision is a failure, where Claude Code takes it for plain text and goes ahead.
    #[cfg_attr(not(feature = "host"), allow(dead_code))]
    pub fn strict_decision(&self, kind: EventKind) -> Result<Decision, HookError> {
        let decision = self.decision(kind)?;
        let Self::Printed(Reply { stdout, .. }) = self else { return Ok(decision) };
        let stdout = stdout.trim().trim_start_matches('\u{feff}');
        let fault = match crate::protocol::json::from_str::<Value>(stdout) {
            _ if decision.verdict == Verdict::Deny || kind.role() == Role::Observer => None,
            Ok(Value::Object(fields)) => fields
                .contains_key("permissionDecision")
                .then_some("`permissionDecision` must be inside `hookSpecificOutput`"),
            _ => (stdout.starts_with('{')
                || stdout.contains("\"permissionDecision\"")
                || stdout.contains("\"decision\""))
            .then_some("it must print one whole JSON object and nothing else"),
        };
        fault.map_or(Ok(decision), |fault| Err(ReplyError::Invalid(fault.into()).into()))
    }
}

/// All that one handler's run depends on.
pub(crate) struct Invocation<'a> {
    pub event: &'a Event,
    pub project: &'a Path,
    /// Variables to set over this process's own.
    pub env: &'a BTreeMap<String, String>,
    pub deadline: Instant,
    pub model: Option<&'a dyn Model>,
    pub mcp: Option<&'a dyn McpClient>,
    /// The client's settings, which restrict `http` handlers. `None` for a handler of our own config.
    pub settings: Option<&'a Settings>,
    pub failure_blocks: bool,
    /// The caller's last word on a command before it starts.
    pub prepare: &'a dyn Fn(Job) -> Job,
}

impl Invocation<'_> {
    pub fn run(&self, action: &Action) -> Result<Answer, HookError> {
        match action {
            Action::Command { command, args, shell, .. } => self.command(command, args.as_deref(), *shell),
            Action::Http { url, headers, allowed_env_vars } => self.http(url, headers, allowed_env_vars),
            Action::McpTool { server, tool, input } => self.mcp_tool(server, tool, input),
            Action::Prompt { prompt, model, continue_on_block } => {
                self.prompt(prompt, model.as_deref(), *continue_on_block).map(Answer::Decided)
            }
            Action::Agent { prompt, model } => self.agent(prompt, model.as_deref()).map(Answer::Decided),
        }
    }
}

fn printed(stdout: String) -> Answer {
    Answer::Printed(Reply { stdout, ..Reply::default() })
}

/// Whether a server's answer is empty, or in the braces that mark a hook's output.
fn is_hook_output(text: &str) -> bool {
    let text = text.trim().trim_start_matches('\u{feff}');
    text.is_empty() || text.starts_with('{') && text.ends_with('}')
}
