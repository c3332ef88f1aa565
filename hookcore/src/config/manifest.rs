//! What a policy says about itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Grants, RequestedLimits};

/// A policy's answer to `describe`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Manifest {
    /// The name that `policy add` suggests.
    pub name: String,
    /// The policy's own version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// What it does, in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The events that it wants.
    pub on: Vec<Subscription>,
    /// The programs that it cares about, such as `kubectl`; `*` stands for any text. With these, `paths` or `involving`,
    /// it is not run for a tool call that certainly involves none of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// The paths that it cares about, as globs: `*.tf`, `deploy/`, `~/.kube/config`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The kinds of thing that it cares about, beside those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub involving: Vec<Involving>,
    /// Extensions, such as `md`, of files that don't count as `reads`, unless they are in the host's data folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except_reading: Vec<String>,
    /// The capabilities that it asks for. The user still has to grant them.
    #[serde(default, skip_serializing_if = "Grants::is_empty")]
    pub grants: Grants,
    /// The limits that it asks for. The user still has to set them.
    #[serde(default)]
    pub limits: RequestedLimits,
    /// A JSON Schema of its settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings_schema: Option<Value>,
    /// The rules that it can name in a decision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleInfo>,
    /// Events that the host tries when it loads the policy. One that doesn't hold is an error in the settings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

/// Something that a tool call may involve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Involving {
    /// It runs any program.
    Commands,
    /// It runs a program that may do more than show something. `ls`, `grep` and `git status` don't.
    Actions,
    /// It reads any file.
    Reads,
    /// It writes or deletes any file.
    Changes,
    /// It sends anything to a database.
    Sql,
    /// Its input holds a credential of a well-known format.
    Credentials,
}

/// An event that a policy must, or must not, have something to say about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Example {
    /// The payload. Without a `cwd`, it happens in a folder that doesn't exist.
    pub event: serde_json::Map<String, Value>,
    /// The settings to try it with. Default: the configured ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Value>,
    /// Whether the policy must answer with a verdict, context or anything else.
    pub answers: bool,
    /// What the user is told if it doesn't hold.
    pub message: String,
}

/// An event that a policy wants.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Subscription {
    /// Its name, such as `PreToolUse`.
    pub event: String,
    /// A matcher as in Claude Code's settings, such as `Bash|Write`. Default: everything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
}

/// One of a policy's rules.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RuleInfo {
    /// A stable id such as `git.force-push`.
    pub id: String,
    /// What it answers unless set otherwise: `deny`, `ask` or `off`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// What it looks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Why that is stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// What the model is told to do instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
}
