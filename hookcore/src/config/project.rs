//! A project's config as it stands on disk, beside the version that the user last trusted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layer::read_text;
use super::trust::{Record, Trust};
use super::{ConfigError, Layer, Scope};
use crate::effects::Workspace;

pub(crate) const FOLDER: &str = ".hookcli";
const FILES: [(Scope, &str); 2] = [(Scope::Project, "config.toml"), (Scope::Local, "config.local.toml")];

/// Where one of a project's files is, or would be.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ProjectFile {
    pub(super) scope: Scope,
    pub(super) name: &'static str,
    pub(crate) path: PathBuf,
}

/// A worktree has only what is committed, so for a file that it lacks, the main checkout's counts.
pub(crate) fn project_files(workspace: &Workspace) -> [ProjectFile; 2] {
    FILES.map(|(scope, name)| {
        let [own, shared] = [workspace.project(), workspace.repository()].map(|root| root.join(FOLDER).join(name));
        let borrows = own != shared && own.symlink_metadata().is_err() && shared.symlink_metadata().is_ok();
        ProjectFile { scope, name, path: if borrows { shared } else { own } }
    })
}

/// Equal values give the same policies, so a host can tell when nothing has changed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ProjectFiles {
    project: PathBuf,
    texts: [(ProjectFile, Result<Option<String>, ConfigError>); 2],
    trusted: Result<Option<Record>, ConfigError>,
}

/// A project's config, sorted by what it may do.
#[derive(Debug, Default)]
pub(crate) struct ProjectLayers {
    pub(crate) trusted: Vec<Arc<Layer>>,
    /// Files that are new or have changed.
    pub(crate) untrusted: Vec<Arc<Layer>>,
    /// What is wrong with the record of trust. It blocks, since rules that the user chose are missing.
    pub(crate) problems: Vec<ConfigError>,
    /// What is wrong with files that nobody has accepted. It blocks nothing.
    pub(crate) mistakes: Vec<ConfigError>,
    /// The files and components that are no longer as they were trusted.
    pub(crate) changed: Vec<PathBuf>,
}

impl ProjectFiles {
    /// None if the project has no config and never had a trusted one.
    pub(crate) fn read(workspace: &Workspace, trust: Option<&Trust>) -> Option<Self> {
        let has_folder = |root: &Path| root.join(FOLDER).symlink_metadata().is_ok();
        let (project, repository) = (workspace.project(), workspace.repository());
        let has_config = has_folder(project) || (repository != project && has_folder(repository));
        let trusted = trust.map_or(Ok(None), Trust::record);
        if !has_config && matches!(trusted, Ok(None)) {
            return None;
        }
        let texts = project_files(workspace).map(|file| {
            let text = read_text(&file.path);
            (file, text)
        });
        Some(Self { project: project.to_owned(), texts, trusted })
    }

    /// Whether another worktree's files say the same.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.texts.iter().zip(&other.texts).all(|((_, ours), (_, theirs))| ours == theirs)
    }

    pub(crate) fn layers(
        &self,
        trust: Option<&Trust>,
        home: &Path,
        digest_of: impl Fn(&Path) -> Option<String>,
    ) -> ProjectLayers {
        let mut layers = ProjectLayers::default();
        let record =
            self.trusted.as_ref().map_err(|error| layers.problems.push(error.clone())).ok().and_then(Option::as_ref);
        for (ProjectFile { scope, name, path }, text) in &self.texts {
            let accepted = record.and_then(|record| record.files.get(*name));
            if let (Some(trust), Some(record), Some(accepted)) = (trust, record, accepted) {
                match Layer::parse(*scope, path, accepted.clone()) {
                    Ok(mut layer) => {
                        for written in layer.file.policy.values().filter_map(|policy| policy.component.as_ref()) {
                            let digest = record.components.get(written).cloned().unwrap_or_default();
                            let file = layer.resolve(written, home);
                            if digest_of(&file).as_ref() != Some(&digest) {
                                layers.changed.push(file);
                            }
                            layer.trusted_components.insert(written.clone(), (trust.copy_of(&digest), digest));
                        }
                        layers.trusted.push(Arc::new(layer));
                    }
                    Err(error) => layers.problems.push(error),
                }
            }
            match text {
                Ok(Some(text)) if accepted.is_some_and(|accepted| lines(accepted).eq(lines(text))) => continue,
                // The local file isn't committed, so other worktrees are without it.
                Ok(None) if *scope == Scope::Local && record.is_some_and(|record| record.worktree != self.project) => {
                    continue;
                }
                Ok(None) => {}
                Ok(Some(text)) => match Layer::parse(*scope, path, text.clone()) {
                    Ok(layer) => layers.untrusted.push(Arc::new(layer)),
                    Err(error) => layers.mistakes.push(error),
                },
                Err(error) => layers.mistakes.push(error.clone()),
            }
            if accepted.is_some() {
                layers.changed.push(path.clone());
            }
        }
        layers
    }
}

/// The same however an editor or git ends lines and marks the encoding.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines()
}
