//! What the host knows about its surroundings, and tells policies through `event.fact(name)`.

pub(super) mod hook_settings;
mod links;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::agents::Agent;
use crate::config::{PROJECT_FOLDER, project_files};
use crate::effects::{Access, Descriptions, Effects, ToolEffects, Workspace};
use crate::protocol::Event;
use crate::sandbox::{Subject, Surroundings};

pub(super) struct Environment {
    pub(super) home: PathBuf,
    pub(super) data_dir: Option<PathBuf>,
    /// The host's own files and folders, which an agent must not be able to change.
    pub(super) own_paths: Vec<PathBuf>,
    pub(super) tool_effects: Vec<Arc<dyn ToolEffects>>,
}

impl Surroundings for Environment {
    fn home(&self) -> &Path {
        &self.home
    }

    fn effects(&self, event: &Event, workspace: &Workspace, tool: &Descriptions) -> Effects {
        let own = self.tool_effects.iter().find_map(|tool| tool.effects(event, workspace));
        own.unwrap_or_else(|| Effects::as_described(event, workspace, tool))
    }

    fn fact(&self, subject: &Subject, name: &str) -> Option<Value> {
        Some(match name {
            "agent-bypasses" => json!(Agent::ALL.iter().filter_map(|agent| agent.bypass()).collect::<Vec<_>>()),
            "agent-settings" => json!(hook_settings::paths(subject)),
            "case-insensitive" => json!(subject.workspace().case_insensitive()),
            "data-dir" => paths(self.data_dir.iter().cloned()).into_iter().next_back()?.into(),
            "headless" => json!(subject.event.origin().headless?),
            "hidden-files" => hidden_files(subject.effects()).into(),
            "hook-harm" => json!(hook_settings::harm(subject, self.data_dir.as_deref())),
            "host-paths" => self.host_paths(subject.workspace()).into(),
            "repository" => json!(subject.workspace().repository().to_string_lossy()),
            "temp-dirs" => paths(subject.workspace().temp_dirs()).into(),
            _ => return None,
        })
    }
}

impl Environment {
    fn host_paths(&self, workspace: &Workspace) -> Vec<String> {
        let own = self.own_paths.iter().flat_map(|path| links::reached_from(path));
        // In `.hookcli` it has a rule of its own. Files only: a project could link to a folder that holds everything.
        let linked = project_files(workspace).into_iter().flat_map(|file| links::chain(&file.path));
        let linked = linked.filter(|path| path.is_file() && !path.iter().any(|name| name == PROJECT_FOLDER));
        let mut paths: Vec<_> = own.chain(linked).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }
}

/// Each path as it was given and with symlinks resolved, which is how a file's path reaches a policy.
fn paths(given: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let both = given.into_iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten();
    let mut paths: Vec<_> = both.map(|path| path.to_string_lossy().into_owned()).collect();
    paths.dedup();
    paths
}

/// The dotfiles directly in the folders that the call reads as a whole.
fn hidden_files(effects: &Effects) -> Vec<String> {
    const MAX_FOLDERS: usize = 16;
    const MAX_ENTRIES: usize = 2000;
    let folders = effects.files.iter().filter(|file| file.access == Access::Read && file.recursive && file.exists);
    let listings = folders.take(MAX_FOLDERS).flat_map(|folder| std::fs::read_dir(&folder.path.text));
    let entries = listings.flat_map(|listing| listing.take(MAX_ENTRIES)).flatten();
    let hidden = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    let files = hidden.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
    files.map(|entry| entry.path().to_string_lossy().into_owned()).collect()
}
