//! Where agents register our hook, and what a change to those files does to it. `protect-files` asks for both.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::links;
use crate::agents::edits::{self, Held};
use crate::agents::{Agent, Places};
use crate::effects::{Access, File};
use crate::engine::{SettingsFile, Source};
use crate::protocol::{Event, EventKind};
use crate::sandbox::Subject;
use crate::store::files::read_limited;

const MAX_BYTES: u64 = 16 << 20;

/// The fact `agent-settings`.
#[derive(Default, Serialize)]
pub(in crate::host) struct SettingsPaths {
    /// Those that exist, or that the calling agent would read.
    active: Vec<String>,
    dormant: Vec<String>,
    /// Their paths in any project.
    relative: Vec<String>,
}

/// An item of the fact `hook-harm`.
#[derive(Serialize)]
pub(in crate::host) struct Harm {
    path: String,
    how: String,
}

/// An agent reads its project's settings from where the session began, which need not be the repository's root.
fn paths_of(agent: Agent, subject: &Subject) -> Vec<PathBuf> {
    let workspace = subject.workspace();
    let session_dir = subject.event.origin().session_dir.as_deref().filter(|folder| *folder != workspace.project());
    let places = |project| Places::new(workspace.home(), project).with_env(|name| std::env::var(name).ok());
    let projects = [workspace.project()].into_iter().chain(session_dir);
    let mut paths: Vec<_> = projects.flat_map(|project| agent.settings_paths(&places(project))).collect();
    paths.sort();
    paths.dedup();
    paths
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub(in crate::host) fn paths(subject: &Subject) -> SettingsPaths {
    let mut found = SettingsPaths::default();
    for &agent in Agent::ALL {
        for path in paths_of(agent, subject) {
            let exists = fs::symlink_metadata(&path).is_ok();
            let is_callers = agent == Agent::of(&subject.event);
            // With dotfiles kept elsewhere, the file or its folder is a link.
            if exists || is_callers {
                found.active.extend(links::reached_from(&path).iter().skip(1).map(|real| text(real)));
            }
            if exists || is_callers { &mut found.active } else { &mut found.dormant }.push(text(&path));
        }
        let anywhere = agent.settings_paths(&Places::new("", "")).into_iter().filter(|path| !path.has_root());
        found.relative.extend(anywhere.map(|path| text(&path).replace('\\', "/")));
    }
    found.relative.sort();
    found.relative.dedup();
    found
}

/// Notes which of our hooks each file holds as a session starts. A ConfigChange says only that a file has changed.
pub(in crate::host) fn remember(subject: &Subject, data_dir: &Path) {
    let event = &subject.event;
    // After a compaction the agent may still be running on settings whose change we refused.
    if event.kind() != EventKind::SessionStart || !matches!(event.text("source"), Some("startup" | "resume")) {
        return;
    }
    for path in paths_of(Agent::of(event), subject) {
        // Without the note a removal goes unnoticed, which is no reason to keep a session from starting.
        Held::in_text(Agent::of(event), &path, &contents(&path)).save(data_dir, &path).ok();
    }
}

fn contents(path: &Path) -> String {
    String::from_utf8_lossy(&read_limited(path, MAX_BYTES).unwrap_or_default()).into_owned()
}

pub(in crate::host) fn harm(subject: &Subject, data_dir: Option<&Path>) -> Vec<Harm> {
    match subject.event.kind() {
        EventKind::ConfigChange => {
            changed_files(subject).iter().filter_map(|path| of_change(subject, path, data_dir)).collect()
        }
        _ => of_call(subject),
    }
}

fn changed_files(subject: &Subject) -> Vec<PathBuf> {
    let event = &subject.event;
    match event.text("file_path") {
        _ if event.text("source") == Some("skills") => Vec::new(),
        Some(path) => vec![subject.workspace().cwd().join(path)],
        None => paths_of(Agent::of(event), subject),
    }
}

fn of_change(subject: &Subject, path: &Path, data_dir: Option<&Path>) -> Option<Harm> {
    if data_dir.is_some_and(|data_dir| edits::is_own(data_dir, path)) {
        return None;
    }
    let before = data_dir.and_then(|data_dir| Held::load(data_dir, path)).unwrap_or_default();
    Some(Harm { path: text(path), how: difference(Agent::of(&subject.event), path, &before, &contents(path))? })
}

fn of_call(subject: &Subject) -> Vec<Harm> {
    let changes: Vec<_> = subject.effects().files.iter().filter(|file| file.access != Access::Read).collect();
    let mut harms = Vec::new();
    for &agent in Agent::ALL {
        for path in paths_of(agent, subject) {
            let chain: Vec<_> = links::chain(&path).collect();
            let concerns = |file: &&&File| {
                let covers = |path: &Path| {
                    path == &file.path.text || (file.access == Access::Delete && path.starts_with(&file.path.text))
                };
                covers(&path) || chain.iter().any(|link| covers(link))
            };
            // Only the last change counts: a file may be moved aside and then written anew.
            let Some(file) = changes.iter().rfind(concerns) else { continue };
            let old = contents(&path);
            let how = result(subject, file, &old)
                .and_then(|new| difference(agent, &path, &Held::in_text(agent, &path, &old), &new));
            harms.extend(how.map(|how| Harm { path: text(&path), how }));
        }
    }
    harms
}

/// What the file would hold after the call, where that is known.
fn result(subject: &Subject, file: &File, old: &str) -> Option<String> {
    let event: &Event = &subject.event;
    let command = file.command.and_then(|index| subject.effects().commands.get(index));
    match (file.access, event.tool_name()?) {
        (Access::Delete, _) => Some(String::new()),
        (_, "Write") => file.new_text.clone(),
        (_, "Edit") => {
            let input = event.tool_input()?;
            let replaced = input.get("old_string")?.as_str()?;
            let count = if input.get("replace_all") == Some(&Value::Bool(true)) { usize::MAX } else { 1 };
            let new_text = file.new_text.as_deref()?;
            let fits = old.matches(replaced).take(count).count().saturating_mul(new_text.len()) as u64 <= MAX_BYTES;
            fits.then(|| old.replacen(replaced, new_text, count))
        }
        // A patch gives only its added lines, and text that isn't JSON may be appended or partly unknown.
        _ if command.is_none_or(|command| command.program.text.contains("patch")) => None,
        _ => file.new_text.clone().filter(|new| edits::with_comments(new).is_some()),
    }
}

/// How a file that held `before` harms our hook by holding `new`.
fn difference(agent: Agent, path: &Path, before: &Held, new: &str) -> Option<String> {
    let after = Held::in_text(agent, path, new);
    let file = SettingsFile::parse(Source::User, "", new);
    if after.disabled && !before.disabled {
        return Some("turns hooks off".into());
    }
    if let Some(how) = after.weakened.iter().find(|how| !before.weakened.contains(how)) {
        return Some(format!("weakens or shadows the hook ({how})"));
    }
    if before.hooks.is_empty() {
        return None;
    }
    if let Some(problem) = file.problems.iter().find(|problem| problem.drops_file && agent == Agent::CLAUDE) {
        return Some(format!("makes the agent ignore the file, and the hook with it ({problem})"));
    }
    let (event, _) = before.hooks.iter().find(|hook| !after.hooks.contains(hook))?;
    Some(if after.hooks.is_empty() {
        "removes the hook".into()
    } else {
        format!("removes or alters the hook on {event}")
    })
}
