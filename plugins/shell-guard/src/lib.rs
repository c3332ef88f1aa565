//! Stops commands that lose work, and downloads fed to a shell.
//!
//! Everything is judged on the host's effects, never on the text of a command.

mod database;
mod download;
mod files;
mod finding;
mod git;
mod machine;
mod place;
mod push;
mod rules;
mod subcommands;
mod table;

use hookpolicy::{Decision, Event, Glob, Kind, Levels, Manifest, Policy, Result, abstain, wildcard};

use crate::finding::Finding;

const SCHEMA: &str = r#"{"type": "object", "additionalProperties": false, "properties": {
    "rules": {"type": "object", "additionalProperties": {"enum": ["deny", "ask", "off"]}, "description": "Levels by rule id"},
    "protected-branches": {"type": "array", "items": {"type": "string"}, "description": "Branches guarded like the default one; * stands for any text"},
    "never-delete": {"type": "array", "items": {"type": "string"}, "description": "Globs of paths that must not be deleted or moved"},
    "allow-paths": {"type": "array", "items": {"type": "string"}, "description": "Globs of paths that may be deleted"},
    "allow-projects": {"type": "array", "items": {"type": "string"}, "description": "Globs of projects that aren't guarded"},
    "exceptions": {"type": "array", "description": "Rules that don't apply in some places", "items": {
        "type": "object", "additionalProperties": false, "required": ["rules"], "properties": {
            "rules": {"type": "array", "items": {"type": "string"}, "description": "Rule ids; * stands for any text"},
            "paths": {"type": "array", "items": {"type": "string"}, "description": "Globs of the path touched, or of the command's folder"},
            "projects": {"type": "array", "items": {"type": "string"}, "description": "Globs of the project's folder"}}}}
}}"#;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct ShellGuard {
    rules: Levels,
    protected_branches: Vec<String>,
    never_delete: Vec<Glob>,
    allow_paths: Vec<Glob>,
    allow_projects: Vec<Glob>,
    exceptions: Vec<Exception>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    rules: Vec<String>,
    #[serde(default)]
    paths: Vec<Glob>,
    #[serde(default)]
    projects: Vec<Glob>,
}

hookpolicy::export!(ShellGuard);

impl Policy for ShellGuard {
    fn manifest(&self) -> Result<Manifest> {
        self.exceptions.iter().try_for_each(Exception::check)?;
        let manifest = Manifest::new("shell-guard")
            .version(env!("CARGO_PKG_VERSION"))
            .description(env!("CARGO_PKG_DESCRIPTION"))
            .involving(["actions", "changes", "sql"])
            .settings_schema(SCHEMA);
        let events = [Kind::PreToolUse, Kind::PermissionRequest, Kind::PreSkillShellCommand];
        let manifest = events.into_iter().fold(manifest, Manifest::on);
        let manifest = manifest.rules(rules::ALL.iter().map(|guard| guard.rule), &self.rules)?;
        Ok(rules::ALL
            .iter()
            .fold(manifest, |manifest, guard| manifest.explain(guard.rule.id, guard.why(), guard.instead)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        if self.allow_projects.iter().any(|glob| glob.matches(event.project_dir(), event)) {
            return Ok(abstain());
        }
        let mut findings = files::judge(event, &self.never_delete, &self.allow_paths)?;
        let mut git = git::Git::new(event, &self.protected_branches);
        for command in event.commands() {
            findings.extend(git.judge(command));
            let guard = subcommands::judge(command).or_else(|| machine::judge(command, event));
            findings.extend(guard.map(|guard| Finding::of_command(guard, command)));
            findings.extend(download::judge(command));
        }
        findings.retain(|finding| finding.way.is_empty() || finding.guard.rule != rules::FORCE_PUSH_UNKNOWN.rule);
        findings.extend(event.sql().iter().filter_map(|statement| database::judge(statement, event)));
        findings.extend(event.incomplete().map(|why| Finding::unreadable(&why)));
        findings.retain(|finding| !self.exceptions.iter().any(|exception| exception.covers(finding, event)));
        Ok(findings.iter().map(|finding| finding.decide(&self.rules, event)).collect())
    }
}

impl Exception {
    fn check(&self) -> Result<()> {
        if self.rules.is_empty() || self.paths.is_empty() && self.projects.is_empty() {
            return Err(
                "an exception needs `rules`, and `paths` or `projects`; to turn a rule off everywhere, set it \
                        to \"off\" in `settings.rules`"
                    .into(),
            );
        }
        match self.rules.iter().find(|id| !rules::ALL.iter().any(|guard| wildcard(id, guard.rule.id))) {
            Some(id) => Err(format!("`{id}` in `settings.exceptions` matches no rule").into()),
            None => Ok(()),
        }
    }

    fn covers(&self, finding: &Finding, event: &Event) -> bool {
        let holds = |globs: &[Glob], path: Option<&str>| {
            globs.is_empty() || path.is_some_and(|path| globs.iter().any(|glob| glob.matches(path, event)))
        };
        self.rules.iter().any(|id| wildcard(id, finding.guard.rule.id))
            && holds(&self.paths, finding.path.as_deref())
            && holds(&self.projects, Some(event.project_dir()))
    }
}

/// Whether `name` is in a list separated by spaces, as the tables write them.
fn listed(list: &str, name: &str) -> bool {
    entries(list).any(|entry| entry == name.as_bytes()) && !name.is_empty()
}

/// As bytes, which costs a fraction of the fuel. Every command is looked up in many lists.
fn entries(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|byte| *byte == b' ')
}

/// The same for a list whose entries may hold wildcards.
fn matched(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| wildcard(entry, name)) && !name.is_empty()
}

/// Unlike the standard allocator, it starts on the heap that `build.sh` links in, and growing one is a system call.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
