//! The `[[allow]]` tables, which `hookcli allow` writes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A lasting exception: one call that some rules don't object to. The agent's own permissions still apply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Allowance {
    /// A shell command, which may be part of a longer one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Or else a tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The one file that the tool touches, from the project or the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// Or else the tool's whole input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Map<String, Value>>,
    /// The objections that are lifted, each as `policy: rule`, or as `policy` if it names no rule.
    pub rules: Vec<String>,
    /// The repository in which it holds. Default: everywhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// The folder of the project from which the command's paths start. Default: its top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
    /// A digest of what the scripts that the command runs would do. When they change, the exception lapses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scripts: Option<String>,
}
