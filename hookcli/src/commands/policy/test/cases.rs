//! The file of cases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail, ensure};
use hookcore::config::{Grants, RequestedLimits};
use hookcore::{Event, Report, StandIns};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::place::Git;
use crate::wiring::file;

/// Cases happen in a made-up place, so that their paths are the same on every machine.
pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/project";

/// The cases for `hookcli policy test`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cases {
    /// The policy's settings, for each case that has none of its own.
    #[serde(default)]
    pub settings: Map<String, Value>,
    /// Default: all that the manifest asks for.
    pub grants: Option<Grants>,
    /// Default: what the manifest asks for.
    #[serde(default)]
    pub limits: RequestedLimits,
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
}

/// One event, and what the policy must say. It has one of `command`, `tool`, `prompt` and `event`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Case {
    name: Option<String>,
    /// A shell command that the agent is about to run.
    command: Option<String>,
    /// A tool that it is about to call.
    tool: Option<String>,
    /// That tool's input.
    input: Option<Map<String, Value>>,
    /// A prompt that the user submits.
    prompt: Option<String>,
    /// Any event's payload, with its `hook_event_name`.
    event: Option<Map<String, Value>>,
    /// A real folder for it to happen in, relative to this file. Default: /home/dev/project, which need not exist.
    pub cwd: Option<PathBuf>,
    /// The text of each file of a scratch project for it to happen in, by path.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Makes that project a repository.
    pub git: Option<Git>,
    pub settings: Option<Map<String, Value>>,
    #[serde(default)]
    pub stand_ins: StandIns,
    expect: Expected,
    /// The rule that it must name.
    rule: Option<String>,
    /// Text that its reason, or its failure, must hold.
    reason: Option<String>,
    /// Text that its context must hold.
    context: Option<String>,
    /// The input that it must rewrite the call to.
    rewrite: Option<Map<String, Value>>,
    /// Its side effects in order, such as `process git status`.
    calls: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    Abstain,
    Allow,
    Ask,
    Defer,
    Deny,
    Failure,
}

impl Cases {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = file::read(path)?.context("there is no such file; `hookcli policy new` writes one to start from")?;
        let cases: Self = toml::from_str(&text)?;
        ensure!(!cases.cases.is_empty(), "it has no [[case]]");
        Ok(cases)
    }
}

impl Case {
    pub fn name(&self) -> String {
        let event = self.event.as_ref().and_then(|event| event.get("hook_event_name")?.as_str());
        let given = [&self.name, &self.command, &self.prompt, &self.tool].into_iter().find_map(Option::as_deref);
        given.or(event).unwrap_or("unnamed").to_owned()
    }

    pub fn event(&self, cwd: &Path) -> anyhow::Result<Event> {
        let call =
            |tool: &str, input: Value| json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
        let mut payload = match (&self.command, &self.tool, &self.input, &self.prompt, &self.event) {
            (Some(command), None, None, None, None) => call("Bash", json!({"command": command})),
            (None, Some(tool), input, None, None) => call(tool, input.clone().unwrap_or_default().into()),
            (None, None, None, Some(prompt), None) => json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}),
            (None, None, None, None, Some(event)) => event.clone().into(),
            _ => bail!("give it one of `command`, `tool` with its `input`, `prompt` and `event`"),
        };

        if let Some(fields) = payload.as_object_mut() {
            fields.entry("session_id").or_insert("test".into());
            fields.entry("cwd").or_insert(cwd.to_string_lossy().into());
        }
        Ok(Event::from_value(payload)?)
    }

    /// How the policy's answer differs from this case. It has no report if it doesn't take the event.
    pub fn mismatches(&self, report: Option<&Report>) -> Vec<String> {
        let decision = report.and_then(|report| report.decision.clone()).unwrap_or_default();
        let failure = report.and_then(|report| report.failure.as_ref()).map(|failure| failure.cause().to_owned());
        let reason = failure.or(decision.reason);
        let mut found = Vec::new();
        let (expected, got) = (json!(self.expect), outcome_name(report));
        if expected != got {
            let why = if report.is_none() { Some("it doesn't take this event") } else { reason.as_deref() };
            let why = why.map(|why| format!(": {why}")).unwrap_or_default();
            found.push(format!("expected {}, got {got}{why}", expected.as_str().unwrap_or_default()));
        }
        for (what, wanted, text) in [("reason", &self.reason, &reason), ("context", &self.context, &decision.context)] {
            let text = text.as_deref().unwrap_or_default();
            let missing = wanted.as_ref().filter(|wanted| !text.contains(*wanted));
            found.extend(missing.map(|wanted| format!("expected its {what} to hold {wanted:?}, got {text:?}")));
        }
        let exact = [
            ("rule", json!(self.rule), json!(decision.rule)),
            ("rewrite", json!(self.rewrite), json!(decision.extra.updated_input)),
            ("calls", json!(self.calls), json!(self.stand_ins.calls())),
        ];
        let differing = exact.into_iter().filter(|(_, wanted, got)| !wanted.is_null() && wanted != got);
        found.extend(differing.map(|(what, wanted, got)| format!("expected the {what} {wanted}, got {got}")));
        found
    }
}

pub fn outcome_name(report: Option<&Report>) -> &'static str {
    report.map_or("abstain", |report| report.decision.as_ref().map_or("failure", |decision| decision.verdict.name()))
}
