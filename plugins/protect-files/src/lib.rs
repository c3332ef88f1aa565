//! Keeps an agent away from secrets files, from the paths that the user names, and from the hook itself.

mod globs;
mod guard;
mod path;
mod rules;
mod secrets;
mod touch;
mod unreadable;

use hookpolicy::{Command, Decision, Event, Glob, Kind, Levels, Manifest, Policy, Result, Rule, Verdict};

use crate::touch::Touch;

const SCHEMA: &str = r#"{"type": "object", "additionalProperties": false, "properties": {
    "rules": {"type": "object", "additionalProperties": {"enum": ["deny", "ask", "off"]}, "description": "Levels by rule id"},
    "deny-read": {"type": "array", "items": {"type": "string"}, "description": "Globs of files that must not be shown, copied or sent"},
    "deny-write": {"type": "array", "items": {"type": "string"}, "description": "Globs of files that must not be changed or deleted"},
    "allow-paths": {"type": "array", "items": {"type": "string"}, "description": "Globs of files that are not protected after all"},
    "allow-projects": {"type": "array", "items": {"type": "string"}, "description": "Globs of projects where only the hook itself is protected"}
}}"#;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct ProtectFiles {
    rules: Levels,
    deny_read: Vec<Glob>,
    deny_write: Vec<Glob>,
    allow_paths: Vec<Glob>,
    allow_projects: Vec<Glob>,
}

hookpolicy::export!(ProtectFiles);

/// A rule that fired, and what to tell the model.
type Finding = (&'static Rule, String);

impl Policy for ProtectFiles {
    fn manifest(&self) -> Result<Manifest> {
        use Kind::*;
        let events =
            [PreToolUse, PermissionRequest, PreSkillShellCommand, UserPromptSubmit, UserPromptExpansion, ConfigChange];
        let manifest = Manifest::new("protect-files")
            .version(env!("CARGO_PKG_VERSION"))
            .description(env!("CARGO_PKG_DESCRIPTION"))
            .involving(["actions", "reads", "changes"])
            .except_reading(secrets::names::NO_SECRET_EXTENSIONS.split(' ').filter(|_| self.deny_read.is_empty()))
            .settings_schema(SCHEMA);
        let manifest =
            events.into_iter().fold(manifest, Manifest::on).rules(rules::ALL.iter().copied(), &self.rules)?;
        Ok(rules::ALL.iter().fold(manifest, |manifest, rule| manifest.explain(rule.id, rules::why(rule), "")))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        if event.kind() == Kind::ConfigChange {
            return Ok(self.decide(guard::config_change(event)?));
        }
        let is_presumed = |touch: &Touch| touch.command().is_some_and(|command| command.presumed());
        let (doubtful, touches): (Vec<_>, Vec<_>) = touch::all(event).into_iter().partition(is_presumed);
        let (presumed, commands): (Vec<_>, Vec<_>) = event.commands().iter().partition(|command| command.presumed());
        let decision = self.judge(event, &touches, &commands)?;
        if presumed.is_empty() || decision.verdict != Verdict::Abstain {
            return Ok(decision);
        }
        // These only happen if an unknown program is a wrapper.
        let mut decision = self.judge(event, &doubtful, &presumed)?;
        decision.verdict = decision.verdict.min(Verdict::Ask);
        Ok(decision)
    }
}

impl ProtectFiles {
    fn judge(&self, event: &Event, touches: &[Touch], commands: &[&Command]) -> Result<Decision> {
        let excepted = |touch: &Touch| self.allow_paths.iter().any(|glob| glob.matches(&touch.path, event));
        let guard = self.decide(guard::findings(event, touches, commands, excepted)?);
        if self.allow_projects.iter().any(|glob| glob.matches(event.project_dir(), event)) {
            return Ok(guard);
        }

        let mut findings = Vec::new();
        for touch in touches.iter().filter(|touch| !excepted(touch)) {
            findings.extend(secrets::judge(event, touch, touches));
            findings.extend(globs::judge(event, touch, &self.deny_read, &self.deny_write));
        }
        findings.extend(secrets::indirect::judge(event, touches, &self.allow_paths)?);
        findings.extend(secrets::committing::judge(event, commands, &self.allow_paths)?);
        findings.extend(unreadable::judge(event));

        // A pause sets aside every rule but the guard's, so the guard's id must not be lost to a stronger one.
        let guard_rule = guard.rule.clone().filter(|_| guard.verdict != Verdict::Abstain);
        let mut decision = guard.merge(self.decide(findings));
        decision.rule = guard_rule.or(decision.rule);
        Ok(decision)
    }

    fn decide(&self, findings: Vec<Finding>) -> Decision {
        findings.into_iter().map(|(rule, reason)| self.rules.decide(rule, reason)).collect()
    }
}

fn is_prompt(event: &Event) -> bool {
    matches!(event.kind(), Kind::UserPromptSubmit | Kind::UserPromptExpansion)
}

/// Whether `word` is in a list that is separated by spaces.
fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|item| item == word.as_bytes()) && !word.is_empty()
}

/// Unlike the standard allocator, it starts on the heap that `build.sh` links in, and growing one is a system call.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
