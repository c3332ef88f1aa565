//! From what any hook printed, and how it exited, to a decision.

use serde_json::{Map, Value};

use super::decision::joined;
use super::kind::{Block, Plain};
use super::output::{Behavior, HookOutput, PermissionDecision, TopLevelDecision};
use super::reply::is_braced;
use super::{Decision, ElicitationAction, EventKind, Extra, Reply, Verdict, json};

/// How a hook failed. Claude Code blocks on these only under `onFailure: "block"`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplyError {
    /// It printed something in braces that is not a valid answer to this event.
    #[error("the hook's answer is invalid: {0}")]
    Invalid(String),
    /// It exited with a code other than 0 or 2, and without a block.
    #[error("the hook exited with code {code}{}{stderr}", if stderr.is_empty() { "" } else { ": " })]
    Exit {
        /// The exit code.
        code: i32,
        /// Its standard error, trimmed.
        stderr: String,
        /// What it had printed, which Claude Code acts on unless failures block.
        answer: Box<Decision>,
    },
}

impl Reply {
    /// The decision that Claude Code would take from this reply.
    ///
    /// Its leniency is kept: stdout that isn't in braces is plain text and never an error, so a `deny` with a
    /// stray line beside it is no decision. A block counts whatever the exit code, and exit 2 whatever was printed.
    pub fn decode(&self, kind: EventKind) -> Result<Decision, ReplyError> {
        let traits = kind.traits();
        let stdout = self.stdout.trim().trim_start_matches('\u{feff}');
        let stderr = self.stderr.trim();
        let output = (is_braced(stdout) && !is_json_log(stdout)).then(|| parse(kind, stdout)).transpose();
        let blocked = match traits.block {
            Block::Behavior | Block::TellsUser | Block::Never => false,
            Block::AnyFailure => self.exit_code != 0,
            _ => self.exit_code == 2 && !self.is_missing_script(kind),
        };
        if blocked {
            return Ok(block(kind, output.ok().flatten(), stderr));
        }
        let mut decision = match output {
            Ok(Some(_)) if traits.block == Block::Decline && self.exit_code != 0 => Decision::abstain(),
            Ok(Some(output)) => decision(kind, output),
            Ok(None) if self.exit_code == 0 => plain(traits.plain, stdout),
            Err(error) if self.exit_code == 0 => return Err(error),
            Ok(None) | Err(_) => Decision::abstain(),
        };
        match (self.exit_code, traits.block) {
            (0, _) | (2, Block::Behavior | Block::Never) => Ok(decision),
            (2, Block::TellsUser) => {
                decision.extra.user_message = joined(decision.extra.user_message, Some(stderr.into()));
                Ok(decision)
            }
            _ if decision.verdict == Verdict::Deny => Ok(decision),
            (code, _) => Err(ReplyError::Exit { code, stderr: stderr.into(), answer: Box::new(decision) }),
        }
    }

    /// An interpreter exits 2 when its script is missing, and that must not keep the agent working for ever.
    fn is_missing_script(&self, kind: EventKind) -> bool {
        matches!(kind, EventKind::Stop | EventKind::SubagentStop | EventKind::TaskCompleted)
            && self.stdout.trim().is_empty()
            && self.stderr.contains("No such file or directory")
    }
}

/// Several lines of JSON are plain text, unless one of them looks like an answer.
fn is_json_log(stdout: &str) -> bool {
    let is_other = |line: &str| {
        let fields = json::from_str::<Map<String, Value>>(line);
        fields.is_ok_and(|fields| !fields.keys().any(|key| HookOutput::KEYS.contains(&key.as_str())))
    };
    stdout.contains('\n') && stdout.lines().filter(|line| !line.trim().is_empty()).all(is_other)
}

fn parse(kind: EventKind, stdout: &str) -> Result<HookOutput, ReplyError> {
    let invalid = |error: serde_json::Error| ReplyError::Invalid(error.to_string());
    let mut fields: Map<String, Value> = json::from_str(stdout).map_err(invalid)?;
    fields.retain(|key, _| HookOutput::KEYS.contains(&key.as_str()));
    refuse_nulls(&fields)?;
    if kind == EventKind::Unknown {
        fields.shift_remove("hookSpecificOutput");
    }
    if let Some(Value::Object(specific)) = fields.get_mut("hookSpecificOutput") {
        if kind.traits().outputs.is_empty() {
            return Err(ReplyError::Invalid(format!("{kind} takes no `hookSpecificOutput`")));
        }
        if specific.get("hookEventName").and_then(Value::as_str) != Some(kind.name()) {
            return Err(ReplyError::Invalid(format!("`hookSpecificOutput.hookEventName` must be \"{kind}\"")));
        }
        specific.retain(|key, _| kind.defines_output(key));
        refuse_nulls(specific)?;
        if let Some(Value::Object(behavior)) = specific.get("decision") {
            refuse_nulls(behavior)?;
        }
    }
    serde_json::from_value(Value::Object(fields)).map_err(invalid)
}

fn refuse_nulls(fields: &Map<String, Value>) -> Result<(), ReplyError> {
    match fields.iter().find(|(_, value)| value.is_null()) {
        Some((key, _)) => Err(ReplyError::Invalid(format!("`{key}` is null; leave it out instead"))),
        None => Ok(()),
    }
}

/// A block by exit code, with whatever else the hook had to say.
fn block(kind: EventKind, output: Option<HookOutput>, stderr: &str) -> Decision {
    let stated = output.as_ref().and_then(|output| output.reason.clone());
    let printed = output.map(|output| decision(kind, output)).unwrap_or_default();
    let reason = printed.reason.filter(|_| printed.verdict == Verdict::Deny).or(stated);
    Decision {
        verdict: Verdict::Deny,
        reason: reason.or_else(|| (!stderr.is_empty()).then(|| stderr.into())),
        extra: Extra { updated_input: None, action: None, content: None, worktree_path: None, ..printed.extra },
        ..printed
    }
}

fn plain(meaning: Plain, stdout: &str) -> Decision {
    let text = (!stdout.is_empty()).then(|| stdout.to_owned());
    match meaning {
        Plain::Dropped => Decision::abstain(),
        Plain::Context | Plain::Verbatim => Decision { context: text, ..Decision::default() },
        Plain::Path => Decision { extra: Extra { worktree_path: text, ..Extra::default() }, ..Decision::default() },
    }
}

fn decision(kind: EventKind, output: HookOutput) -> Decision {
    let specific = output.hook_specific_output.unwrap_or_default();
    let mut extra = Extra {
        updated_input: specific.updated_input.map(Value::Object),
        user_message: output.system_message,
        halt: (output.proceed == Some(false)).then(|| output.stop_reason.unwrap_or_default()),
        terminal_sequence: output.terminal_sequence,
        retry: specific.retry,
        updated_output: specific.updated_tool_output,
        updated_mcp_output: specific.updated_mcp_tool_output,
        classifier_context: specific.classifier_context,
        suppress_original_prompt: specific.suppress_original_prompt,
        session_title: specific.session_title,
        initial_user_message: specific.initial_user_message,
        reload_skills: specific.reload_skills,
        watch_paths: specific.watch_paths,
        display_content: specific.display_content,
        worktree_path: specific.worktree_path,
        action: specific.action,
        content: specific.content.map(Value::Object),
        ..Extra::default()
    };
    let top_level_block = output.decision == Some(TopLevelDecision::Block);
    let (verdict, reason) = match (kind.traits().block, specific.permission_decision, specific.decision) {
        (Block::Permission(_) | Block::TopLevel, None, _) if top_level_block => (Verdict::Deny, output.reason),
        (Block::Permission(_), Some(permission), _) => match permission {
            PermissionDecision::Deny => (Verdict::Deny, specific.permission_decision_reason.or(output.reason)),
            _ if top_level_block => (Verdict::Deny, output.reason),
            PermissionDecision::Allow => (Verdict::Allow, specific.permission_decision_reason),
            PermissionDecision::Ask => (Verdict::Ask, specific.permission_decision_reason),
            PermissionDecision::Defer => (Verdict::Defer, specific.permission_decision_reason),
        },
        (Block::Permission(_), None, _) if output.decision.is_some() => (Verdict::Allow, output.reason),
        (Block::Behavior, _, Some(Behavior::Allow { updated_input, updated_permissions })) => {
            (extra.updated_input, extra.updated_permissions) = (updated_input.map(Value::Object), updated_permissions);
            (Verdict::Allow, None)
        }
        (Block::Behavior, _, Some(Behavior::Deny { message, interrupt })) => {
            extra.interrupt = interrupt;
            (Verdict::Deny, message)
        }
        (Block::Decline, ..) if extra.action == Some(ElicitationAction::Decline) => (Verdict::Deny, output.reason),
        _ => (Verdict::Abstain, None),
    };
    let verdict = match kind {
        EventKind::PreSkillShellCommand if extra.updated_input.take().is_some() => Verdict::Deny,
        _ => verdict.lowered(|verdict| kind.honours(verdict)),
    };
    Decision { verdict, rule: None, reason, context: specific.additional_context, extra }
}
