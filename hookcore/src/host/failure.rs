//! Why there was no answer, and what to do about it.

use serde::Serialize;

use super::plan::Entry;
use crate::config::{ConfigError, Limits, size_text};
use crate::sandbox::Fault;

/// How much of a crashed policy's output goes into the message.
const LOG_LINES: usize = 12;
const LOG_CHARS: usize = 2_000;

/// Why a policy, or the host, gave no verdict. Kept apart from a denial so that an operator can tell a
/// broken policy from a working one that said no. Its message names the policy, the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    kind: FailureKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<String>,
    message: String,
    #[serde(skip)]
    cause: Option<String>,
}

/// The cause of a [`Failure`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailureKind {
    /// It spent all its fuel.
    Fuel,
    /// It passed its deadline.
    Timeout,
    /// It asked for more memory than it may have.
    Memory,
    /// It recursed too deeply.
    Stack,
    /// It crashed: a panic, an uncaught exception, any other trap.
    Trap,
    /// It answered with an error.
    Error,
    /// Its answer was too large or not understood.
    Malformed,
    /// Its file is missing, corrupt, not the pinned one, or not a policy.
    Load,
    /// It is being compiled, which took longer than the agent would wait.
    Compiling,
    /// A config, or a policy's settings, can't be used.
    Config,
    /// Policies gave answers that can't both be followed, such as two different rewrites.
    Conflict,
    /// The host itself went wrong.
    Host,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, policy: Option<&str>, message: impl Into<String>) -> Self {
        Self { kind, policy: policy.map(str::to_owned), message: message.into(), cause: None }
    }

    /// These may quote what a policy printed.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.message].into_iter().chain(&mut self.cause)
    }

    /// The cause.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }

    /// The policy that failed, if one did.
    pub fn policy(&self) -> Option<&str> {
        self.policy.as_deref()
    }

    /// What went wrong, without the advice on what to change in the config.
    pub fn cause(&self) -> &str {
        self.cause.as_deref().unwrap_or(&self.message)
    }

    pub(super) fn of_config(policy: Option<&str>, error: &ConfigError) -> Self {
        let stop = if error.message().ends_with(['.', '?']) { "" } else { "." };
        let recovery = match error.path() {
            Some(_) => " A person must correct that file; `hookcli list` checks it.",
            None => "",
        };
        let named = format!("policy \"{}\": ", policy.unwrap_or_default());
        let cause = Some(error.message().trim_start_matches(&named).to_owned());
        Self { cause, ..Self::new(FailureKind::Config, policy, format!("{error}{stop}{recovery}")) }
    }

    pub(super) fn of_policy(entry: &Entry, fault: &Fault, limits: Limits, log: &str) -> Self {
        let place = entry.place();
        let raise = |key: &str| format!("Raise `{key}` under {place} if the input is just large, or fix the policy.");
        let repair = format!("Fix the policy, or set `mode = \"off\"` under {place}.");
        let (kind, cause, fix) = match fault {
            Fault::Fuel => (FailureKind::Fuel, format!("spent all of its {} fuel", limits.fuel), raise("fuel")),
            Fault::Deadline => {
                let timeout = humantime::format_duration(limits.timeout);
                (FailureKind::Timeout, format!("did not answer within its timeout of {timeout}"), raise("timeout"))
            }
            Fault::Memory => {
                let cap = size_text(limits.memory);
                (FailureKind::Memory, format!("needed more than its {cap} of memory"), raise("memory"))
            }
            Fault::Stack => (FailureKind::Stack, format!("{fault} by recursing too deeply"), repair),
            Fault::Trap(_) | Fault::SideEffect(_) => (FailureKind::Trap, fault.to_string(), repair),
            Fault::Error(_) => (FailureKind::Error, fault.to_string(), repair),
            Fault::Malformed(_) => (FailureKind::Malformed, fault.to_string(), repair),
            Fault::Unreadable { .. } | Fault::Invalid(_) => {
                (FailureKind::Load, fault.to_string(), format!("Restore or rebuild the file, or remove {place}."))
            }
            Fault::DigestMismatch { .. } => {
                let fix = format!("Restore the file, or if the change is wanted, update `sha256` under {place}.");
                (FailureKind::Load, fault.to_string(), fix)
            }
            Fault::Unsigned => {
                (FailureKind::Load, fault.to_string(), format!("Add a signed version, or remove {place}."))
            }
            Fault::Compiling => (FailureKind::Compiling, fault.to_string(), "Try again in half a minute.".into()),
            Fault::Unavailable(_) => {
                (FailureKind::Host, fault.to_string(), "Check the process's resource limits.".into())
            }
        };
        let cause = cause.trim_end().trim_end_matches('.');
        // That is where a panic or an exception gives its message and line.
        let crashed = kind == FailureKind::Trap && !log.trim().is_empty();
        let output = if crashed { format!(" Its last output:\n{}", end_of(log)) } else { String::new() };
        let message = format!("Policy `{}` {cause}. {fix}{output}", entry.name);
        Self { cause: Some(format!("it {cause}.{output}")), ..Self::new(kind, Some(&entry.name), message) }
    }
}

fn end_of(log: &str) -> &str {
    let log = log.trim_end();
    let by_lines = log.rmatch_indices('\n').nth(LOG_LINES - 1).map_or(0, |(index, _)| index + 1);
    let by_chars = log.char_indices().nth_back(LOG_CHARS).map_or(0, |(index, _)| index);
    log.get(by_lines.max(by_chars)..).unwrap_or(log)
}

pub(super) fn panic_text(panic: &(dyn std::any::Any + Send)) -> &str {
    panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("a panic")
}
