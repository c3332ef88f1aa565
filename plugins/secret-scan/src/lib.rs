//! Stops well-known credential formats in what is being written, run or submitted, without repeating them.

#[path = "../../../hookcore/src/secrets/formats/mod.rs"]
#[allow(unused_imports, reason = "the host uses more of it")]
mod formats;
mod passages;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use hookpolicy::{
    Access, Decision, Event, Glob, Kind, Level, Levels, Manifest, Policy, Result, Rule, Verdict, abstain, wildcard,
};

use crate::formats::{FORMATS, Finding, Format, Written, scan};
use crate::passages::Passage;

const ADVICE: &str = "Read it from an environment variable or a secret store instead. In an example or a test, use an \
                      obvious placeholder, such as one that holds EXAMPLE.";

const SCHEMA: &str = r#"{"type": "object", "additionalProperties": false, "properties": {
    "rules": {"type": "object", "additionalProperties": {"enum": ["deny", "ask", "off"]}, "description": "Levels by rule id"},
    "allow-paths": {"type": "array", "items": {"type": "string"}, "description": "Globs of files that may hold credentials"},
    "allow-projects": {"type": "array", "items": {"type": "string"}, "description": "Globs of projects that aren't scanned"},
    "allow-values": {"type": "array", "items": {"type": "string"}, "description": "Harmless values; * stands for any text"},
    "prompts": {"type": "boolean", "default": true, "description": "Whether to scan what the user submits"}
}}"#;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SecretScan {
    rules: Levels,
    allow_paths: Vec<Glob>,
    allow_projects: Vec<Glob>,
    allow_values: Vec<String>,
    prompts: Option<bool>,
}

hookpolicy::export!(SecretScan);

impl Policy for SecretScan {
    fn manifest(&self) -> Result<Manifest> {
        let mut events = vec![Kind::PreToolUse, Kind::PermissionRequest, Kind::PreSkillShellCommand];
        if self.prompts != Some(false) {
            events.extend([Kind::UserPromptSubmit, Kind::UserPromptExpansion]);
        }
        let manifest = Manifest::new("secret-scan")
            .version(env!("CARGO_PKG_VERSION"))
            .description(env!("CARGO_PKG_DESCRIPTION"))
            .involving(["credentials"])
            .settings_schema(SCHEMA);
        let manifest = events.into_iter().fold(manifest, Manifest::on).rules(FORMATS.iter().map(rule), &self.rules)?;
        let why = "A credential that is written into a file, a command or a prompt soon gets committed or logged.";
        Ok(FORMATS.iter().fold(manifest, |manifest, format| manifest.explain(format.id, why, ADVICE)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        if self.allow_projects.iter().any(|glob| glob.matches(event.project_dir(), event)) {
            return Ok(abstain());
        }
        if matches!(event.kind(), Kind::UserPromptSubmit | Kind::UserPromptExpansion) {
            let texts = [event.prompt(), event.text("/command_args")].into_iter().flatten();
            let advice = "Remove it and send the prompt again; name the variable or file that holds it instead.";
            let mut found = texts.map(|text| self.judge(&Passage::new("the prompt", text), advice, event));
            return Ok(found.find(objects).map_or_else(abstain, Decision::suppress_original_prompt));
        }
        let decision: Decision =
            passages::of_tool_call(event)?.iter().map(|passage| self.judge(passage, ADVICE, event)).collect();
        Ok(decision)
    }
}

fn rule(format: &Format) -> Rule {
    match format.written {
        Written::Deny => Rule::deny(format.id, format.summary),
        Written::Ask => Rule::ask(format.id, format.summary),
        Written::Pass => Rule::off(format.id, format.summary),
    }
}

fn found_in(text: &str) -> impl Iterator<Item = (Finding, &str)> {
    scan(text.as_bytes()).filter_map(|finding| text.get(finding.range.clone()).map(|found| (finding, found)))
}

fn objects(decision: &Decision) -> bool {
    decision.verdict != Verdict::Abstain
}

impl SecretScan {
    /// Names the first finding of the strongest level.
    fn judge(&self, passage: &Passage, advice: &str, event: &Event) -> Decision {
        let level = |finding: &Finding| self.rules.of(&rule(finding.format));
        let kept: BTreeSet<_> = found_in(&passage.replaces).map(|(_, text)| text).collect();
        let allowed = |text: &str| self.allow_values.iter().any(|pattern| wildcard(pattern, text));
        let mut findings = found_in(&passage.text)
            .filter(|(finding, text)| level(finding) != Level::Off && !kept.contains(text) && !allowed(text))
            .map(|(finding, _)| finding);
        let Some(first) = findings.next().filter(|_| !self.goes_to_allowed_path(passage, event)) else {
            return abstain();
        };
        let finding = match level(&first) {
            Level::Deny => first,
            _ => findings.find(|finding| level(finding) == Level::Deny).unwrap_or(first),
        };
        let line = 1 + passage.text.bytes().take(finding.range.start).filter(|byte| *byte == b'\n').count();
        let line = if passage.text.trim_end().contains('\n') { format!("line {line} of ") } else { String::new() };
        // A file can be named after its secret.
        let place = if found_in(&passage.place).next().is_some() { "the new text" } else { &passage.place };
        let rule = &rule(finding.format);
        self.rules.decide(rule, format!("There is {} in {line}{place}. {advice}", rule.summary))
    }

    fn goes_to_allowed_path(&self, passage: &Passage, event: &Event) -> bool {
        let Some(given) = passage.path.as_deref().filter(|_| !self.allow_paths.is_empty()) else { return false };
        // The effects have the path resolved, so that neither `..` nor a symlink passes for an allowed one.
        let written: Vec<_> = event.files().iter().filter(|file| file.access() == Access::Write).collect();
        let named: Vec<_> = written.iter().copied().filter(|file| file.path().ends_with(given)).collect();
        let targets = if named.is_empty() { written } else { named };
        let allowed = |path: &str| self.allow_paths.iter().any(|glob| glob.matches(path, event));
        !targets.is_empty() && targets.iter().all(|file| allowed(file.path()))
    }
}

/// Unlike the standard allocator, it starts on the heap that `build.sh` links in, and growing one is a system call.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
