//! What the host knows about its surroundings, and tells policies through `event.fact(name)`.

pub(super) mod hook_settings;
mod links;
mod secrets;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::config::{PROJECT_FOLDER, project_files};
use crate::effects::{Command, Descriptions, Effects, ToolEffects, Workspace};
use crate::protocol::Event;
use crate::sandbox::{Subject, Surroundings};
use crate::store::snapshots::Snapshots;

pub(super) struct Environment {
    pub(super) home: PathBuf,
    pub(super) data_dir: Option<PathBuf>,
    /// The host's own files and folders, which an agent must not be able to change.
    pub(super) own_paths: Vec<PathBuf>,
    pub(super) tool_effects: Vec<Arc<dyn ToolEffects>>,
    /// None if none are taken.
    pub(super) snapshots: Option<Snapshots>,
}

impl Surroundings for Environment {
    fn home(&self) -> &Path {
        &self.home
    }

    fn effects(&self, event: &Event, workspace: &Workspace, tool: &Descriptions) -> Effects {
        let own = self.tool_effects.iter().find_map(|tool| tool.effects(event, workspace));
        own.unwrap_or_else(|| Effects::as_described(event, workspace, tool))
    }

    fn unsaved(&self, subject: &Subject) -> Option<Vec<PathBuf>> {
        Some(super::stages::unsaved(self.snapshots.as_ref()?, self.data_dir.as_deref()?, subject))
    }

    fn fact(&self, subject: &Subject, name: &str) -> Option<Value> {
        Some(match name {
            "agent-bypasses" => json!(Agent::ALL.iter().filter_map(|agent| agent.bypass()).collect::<Vec<_>>()),
            "agent-settings" => json!(hook_settings::paths(subject)),
            "case-insensitive" => json!(subject.workspace().case_insensitive()),
            "data-dir" => paths(self.data_dir.iter().cloned()).into_iter().next_back()?.into(),
            "git-adds" => secrets::git_adds(subject),
            "headless" => json!(subject.event.origin().headless?),
            "hidden-files" => secrets::hidden_files(subject).into(),
            "hook-harm" => json!(hook_settings::harm(subject, self.data_dir.as_deref())),
            "host-paths" => self.host_paths(subject.workspace()).into(),
            "repository" => json!(subject.workspace().repository().to_string_lossy()),
            "temp-dirs" => paths(subject.workspace().temp_dirs()).into(),
            _ => match name.split_once(':')? {
                ("checkout", folder) => checkout(subject, Path::new(folder))?,
                ("utc-offset", query) => utc_offset(query)?.into(),
                _ => return None,
            },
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
    let both = given.into_iter().flat_map(|path| [path.clone(), links::real(&path)]);
    let mut paths: Vec<_> = both.map(|path| path.to_string_lossy().into_owned()).collect();
    paths.dedup();
    paths
}

/// Seconds east of UTC at `SECONDS` since 1970, here or with `SECONDS:ZONE` in that zone.
fn utc_offset(query: &str) -> Option<i32> {
    let (moment, zone) = match query.split_once(':') {
        Some((moment, zone)) => (moment, TimeZone::get(zone).ok()?),
        None => (query, TimeZone::system()),
    };
    Some(zone.to_offset(Timestamp::from_second(moment.parse().ok()?).ok()?).seconds())
}

/// The branches in a folder that the call names. Of any other, a policy would need a grant to learn them.
fn checkout(subject: &Subject, folder: &Path) -> Option<Value> {
    let leads_there = |command: &Command| {
        let moves = command.parsed.options.iter().filter(|option| option.name == "-C" && option.depth == 0);
        let moved =
            moves.flat_map(|option| &option.value).fold(PathBuf::from(&command.cwd.text), |at, to| at.join(&to.text));
        moved == folder || Path::new(&command.cwd.text) == folder
    };
    subject.effects().commands.iter().any(leads_there).then_some(())?;
    let there = Workspace::discover(folder, None, subject.workspace().home());
    Some(
        json!({"root": there.project().to_string_lossy(), "branch": there.branch(), "default-branch": there.default_branch()}),
    )
}
