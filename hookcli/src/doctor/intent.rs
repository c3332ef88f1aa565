//! Hooks that run, but can't do what they were evidently written for. The evidence is the words in their text.

use std::time::Duration;

use hookcore::engine::{Action, OnFailure};
use hookcore::protocol::Role;
use hookcore::{EventKind, Verdict};

use super::{Finding, Patient, Rule};

const OBJECTIONS: [&str; 11] = [
    "block",
    "danger",
    "denied",
    "deny",
    "forbid",
    "guard",
    "not allowed",
    "not permitted",
    "protect",
    "refus",
    "reject",
];
const RECORDING: [&str; 7] = [">>", "audit", "curl", "log", "notif", "tee ", "telemetry"];
/// Whole words.
const SLOW: [&str; 18] = [
    "build",
    "cargo",
    "clippy",
    "eslint",
    "gradle",
    "gradlew",
    "jest",
    "lint",
    "make",
    "mvn",
    "mypy",
    "prettier",
    "pytest",
    "sleep",
    "tests",
    "tsc",
    "typecheck",
    "vitest",
];
const TEST_RUNNERS: [&str; 7] = ["bun", "dotnet", "go", "npm", "pnpm", "run", "yarn"];
const NOTIFIERS: [&str; 10] =
    ["afplay", "discord", "notifier", "notify", "notification", "ntfy", "paplay", "pushover", "slack", "telegram"];
const LONG_TIMEOUT: Duration = Duration::from_secs(60);

struct Evidence<'a> {
    patient: Patient<'a>,
    /// The command, URL or prompt, in lower case.
    own: String,
    /// That and the scripts, without comments.
    all: String,
}

pub(super) fn check(patient: Patient, scripts: &[String]) -> Vec<Finding> {
    let own = match &patient.handler.hook.action {
        Action::Http { url, .. } => url.to_lowercase(),
        // A folder's name says nothing about the script in it.
        action => action.to_string().replace(&*patient.places.project().to_string_lossy(), "").to_lowercase(),
    };
    let code = scripts.iter().flat_map(|script| script.lines()).map(str::trim);
    let code = code.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"));
    let all = code.fold(own.clone(), |all, line| all + "\n" + &line.to_lowercase());
    let evidence = Evidence { patient, own, all };
    let checks =
        [Evidence::exit_one, Evidence::async_guard, Evidence::model_guard, Evidence::no_matcher, Evidence::notifies];
    checks.iter().filter_map(|check| check(&evidence)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `exit 1`, `sys.exit(1)`, `process.exit(1)` and their like.
fn exits_with(line: &str, code: &str) -> bool {
    let words: Vec<_> = words(line).collect();
    words.windows(2).any(
        |pair| matches!(pair, [exit, number] if ["exit", "systemexit", "exitcode"].contains(exit) && *number == code),
    )
}

fn mentions(text: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| text.contains(stem))
}

impl Evidence<'_> {
    fn can_block(&self) -> bool {
        self.all.lines().any(|line| exits_with(line, "2")) || mentions(&self.all, &["decision", "\"deny\"", "'deny'"])
    }

    fn exit_one(&self) -> Option<Finding> {
        let (handler, kind) = (self.patient.handler, self.patient.handler.kind);
        let is_gate = kind.role() == Role::Gate;
        let blocks_anyway = handler.hook.on_failure == OnFailure::Block && kind.role() != Role::Continuation
            || kind == EventKind::PreToolUse && self.patient.survey.quirks().exit_one_blocks
            || matches!(kind, EventKind::WorktreeCreate | EventKind::WorktreeRemove | EventKind::Unknown);
        if blocks_anyway || !kind.honours(Verdict::Deny) || !matches!(handler.hook.action, Action::Command { .. }) {
            return None;
        }
        let lines: Vec<_> = self.all.lines().collect();
        let has_no_other_way = kind.role() != Role::Observer && !self.can_block();
        let means_to_block = |(index, line): &(usize, &&str)| {
            // A script's name is no message of its own.
            let start = index.saturating_sub(2).max(1).min(*index);
            let before = lines.get(start..=*index).unwrap_or_default().join("\n");
            let is_set_up = mentions(line, &["cd ", "command -v"]) && line.contains("||") && !line.contains("&&")
                || mentions(&before, &["except", "catch", "usage", "not installed", "not found"]);
            let is_feedback = !is_gate && !self.can_block() && before.contains("fail");
            mentions(&before, &OBJECTIONS) && !before.contains("decision")
                || !is_set_up && (has_no_other_way || is_feedback)
        };
        let (_, line) = lines.iter().enumerate().filter(|(_, line)| exits_with(line, "1")).find(means_to_block)?;
        let shown: String = line.chars().take(80).collect();
        if kind.role() == Role::Observer {
            // There is nothing left to block, and showing the user an error may be all that is meant.
            let message = format!("with exit 1 the user sees this hook's error, and the model doesn't (`{shown}`).");
            let fix = "If the model should act on it, use exit 2.";
            return Some(self.patient.problem(Rule::ExitOne, "command", message, fix).warning());
        }
        let message = format!("exit 1 does not block: it is a hook error, and the agent carries on (`{shown}`).");
        let fix = match kind {
            EventKind::PermissionRequest => "Print a `decision` whose `behavior` is `deny`.",
            _ => "Use exit 2, with the reason on standard error.",
        };
        Some(self.patient.problem(Rule::ExitOne, "command", message, fix))
    }

    fn async_guard(&self) -> Option<Finding> {
        let handler = self.patient.handler;
        let Action::Command { background: true, rewake, .. } = handler.hook.action else { return None };
        let is_gate = handler.kind.role() == Role::Gate;
        let is_guard = self.can_block()
            || handler.hook.on_failure == OnFailure::Block
            || is_gate && mentions(&self.all, &OBJECTIONS);
        let matters = is_gate || handler.kind.role() == Role::Continuation && !rewake && is_guard;
        let message = format!("an `async` hook runs in the background, so it can't block {}.", handler.event);
        let finding = self.patient.problem(Rule::AsyncGuard, "async", message, "Remove `async`, if this is a guard.");
        (matters && (is_guard || !mentions(&self.all, &RECORDING))).then(|| finding.warning_if(!is_guard))
    }

    fn model_guard(&self) -> Option<Finding> {
        let (handler, action) = (self.patient.handler, &self.patient.handler.hook.action);
        let asks_a_model = matches!(action, Action::Prompt { .. } | Action::Agent { .. });
        let message = format!(
            "a `{}` hook is no guard: when the model errs, times out or is talked round, the action goes ahead.",
            action.kind()
        );
        let fix = "Use a `command` hook with \"onFailure\": \"block\", or make this a `handler` in hookcli's config, \
                   where it fails closed.";
        (asks_a_model && handler.kind.role() == Role::Gate)
            .then(|| self.patient.problem(Rule::ModelGuard, "type", message, fix))
    }

    fn no_matcher(&self) -> Option<Finding> {
        let (handler, hook) = (self.patient.handler, &self.patient.handler.hook);
        let on_every_call =
            handler.event.contains("Tool") && handler.kind.is_tool_event() && handler.matcher.matches_everything();
        let filters = hook.condition.is_some() || mentions(&self.all, &["tool_name", "toolname", "file_path"]);
        if !on_every_call || filters || hook.action.is_background() {
            return None;
        }
        let typed: Vec<_> = words(&self.all).collect();
        let is_slow = matches!(hook.action, Action::Prompt { .. } | Action::Agent { .. })
            || self
                .all
                .split(|c: char| c.is_whitespace() || ";&|()\"'".contains(c))
                .any(|word| SLOW.contains(&word.rsplit('/').next().unwrap_or_default()))
            || typed.windows(2).any(|pair| matches!(pair, [runner, "test"] if TEST_RUNNERS.contains(runner)));
        let message = "this slow hook has no matcher, so every tool call waits for it, reads included.";
        let finding =
            self.patient.problem(Rule::NoMatcher, "", message, "Add a `matcher` for the tools that it is about.");
        (is_slow || hook.timeout.is_some_and(|timeout| timeout >= LONG_TIMEOUT)).then(|| finding.warning_if(!is_slow))
    }

    fn notifies(&self) -> Option<Finding> {
        let survey = self.patient.survey;
        let notifies = words(&self.all).any(|word| NOTIFIERS.contains(&word)) || self.own.starts_with("say ");
        if self.patient.handler.kind != EventKind::Stop || !notifies || self.can_block() {
            return None;
        }
        let (ending, _) = survey.agent.events().into_iter().find(|(_, kind)| *kind == EventKind::SessionEnd)?;
        let event = &self.patient.handler.event;
        let message = format!(
            "this notification is on {event}, which fires after every reply, and not when a run is deferred, \
             interrupted or ended by an error."
        );
        let fix = format!("If it is to tell when the session is over, move it to {ending}, with a `timeout`.");
        Some(self.patient.problem(Rule::NotifyOnStop, "", message, fix).warning())
    }
}
