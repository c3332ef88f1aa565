//! One thing that is wrong, where, and what to do about it.

use std::fmt;
use std::path::Path;

use hookcore::agents::Agent;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    NotRegistered,
    Canary,
    Weakened,
    Outdated,
    Unapproved,
    Paused,
    Config,
    AuditLog,
    Approvals,
    State,
    Sandbox,
    PolicyEvent,
    PolicyTimeout,
    InvalidSettings,
    HooksDisabled,
    UnknownEvent,
    UnknownKey,
    UnknownTool,
    Shadowed,
    MissingScript,
    NotExecutable,
    Unexpanded,
    RelativePath,
    ExitOne,
    DeadMatcher,
    NoMatcher,
    NeverRuns,
    ShortTimeout,
    LongTimeout,
    UnsetVariable,
    NeedsBash,
    MissingTool,
    AsyncGuard,
    ModelGuard,
    HeaderVariable,
    NotifyOnStop,
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Problem,
    Warning,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub rule: Rule,
    pub agent: Option<Agent>,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// A JSON pointer, or a key of our config.
    pub place: String,
    pub message: String,
    pub fix: String,
}

impl Finding {
    pub(super) fn problem(rule: Rule, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (message, fix, place) = (message.into(), fix.into(), String::new());
        Self { severity: Severity::Problem, rule, agent: None, file: None, line: None, place, message, fix }
    }

    pub(super) fn of(self, agent: Agent) -> Self {
        Self { agent: Some(agent), ..self }
    }

    pub(super) fn at(self, file: &Path, place: &str) -> Self {
        Self { file: Some(file.display().to_string()), line: line_of(file, place), place: place.into(), ..self }
    }

    pub(super) fn warning(self) -> Self {
        self.warning_if(true)
    }

    pub(super) fn warning_if(self, mild: bool) -> Self {
        Self { severity: if mild { Severity::Warning } else { self.severity }, ..self }
    }
}

/// The line of a JSON pointer's target, or of as much of its path as is there.
fn line_of(file: &Path, pointer: &str) -> Option<usize> {
    let steps = pointer.strip_prefix('/')?.split('/');
    let text = crate::wiring::file::read_settings(file).ok()??;
    let text = text.trim_start_matches('\u{feff}');
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let mut node = &root;
    for step in steps {
        let next = match node {
            Value::Object(object) => object.get(&step.replace("~1", "/").replace("~0", "~")).map(|key| &key.value),
            Value::Array(array) => step.parse::<usize>().ok().and_then(|index| array.elements.get(index)),
            _ => None,
        };
        let Some(next) = next else { break };
        node = next;
    }
    Some(text.get(..node.start())?.matches('\n').count() + 1)
}
