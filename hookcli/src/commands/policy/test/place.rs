//! The folder that a case happens in.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context as _, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::cases::{Case, PROJECT};
use crate::commands::policy::assets;

/// The repository that a case happens in.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Git {
    /// The branch that is checked out. Default: the default branch.
    branch: Option<String>,
    /// Default: `main`.
    default_branch: Option<String>,
    /// The text of each committed file. The case's `files` are written over them.
    committed: BTreeMap<String, String>,
}

pub struct Place {
    pub folder: PathBuf,
    _scratch: Option<tempfile::TempDir>,
}

/// Every file of the case, as it would be read.
pub fn files(case: &Case) -> impl Iterator<Item = (String, String)> {
    case.git.iter().flat_map(|git| git.committed.clone()).chain(case.files.clone())
}

impl Place {
    /// `beside` holds the file of cases.
    pub fn of(case: &Case, beside: &Path) -> anyhow::Result<Self> {
        if case.files.is_empty() && case.git.is_none() {
            let folder = case.cwd.as_ref().map_or(Ok(PROJECT.into()), |cwd| std::path::absolute(beside.join(cwd)))?;
            return Ok(Self { folder, _scratch: None });
        }
        ensure!(case.cwd.is_none(), "`files` and `git` make a folder of their own, so it can't have a `cwd`");
        let scratch = tempfile::Builder::new().prefix("hookcli-case").tempdir()?;
        let folder = scratch.path().join("project");
        std::fs::create_dir(&folder)?;
        if let Some(git) = &case.git {
            git.create(&folder)?;
        }
        write(&case.files, &folder)?;
        Ok(Self { folder, _scratch: Some(scratch) })
    }
}

impl Git {
    fn create(&self, folder: &Path) -> anyhow::Result<()> {
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            // Nothing of the author's own setup counts, such as hooks, or the GIT_DIR of a hook that runs the tests.
            git.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot"));
            git.env("GIT_CONFIG_NOSYSTEM", "1").args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]);
            let output =
                git.args(args).current_dir(folder).stdin(Stdio::null()).output().context("`git` can't be run")?;
            ensure!(
                output.status.success(),
                "git {}: {}",
                args.join(" "),
                String::from_utf8_lossy(&output.stderr).trim()
            );
            Ok(())
        };
        let default = self.default_branch.as_deref().unwrap_or("main");
        let remote = format!("refs/remotes/origin/{default}");
        write(&self.committed, folder)?;
        git(&["init", "--quiet", &format!("--initial-branch={default}")])?;
        git(&["add", "--all", "--force"])?;
        git(&["commit", "--quiet", "--allow-empty", "--message=Start"])?;
        git(&["update-ref", &remote, "HEAD"])?;
        git(&["symbolic-ref", "refs/remotes/origin/HEAD", &remote])?;
        self.branch.iter().try_for_each(|branch| git(&["checkout", "--quiet", "-B", branch]))
    }
}

fn write(files: &BTreeMap<String, String>, folder: &Path) -> anyhow::Result<()> {
    files.iter().try_for_each(|(path, text)| {
        // A file of cases may be somebody else's, and git would run what its own folder names.
        let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        ensure!(
            Path::new(path).components().all(is_plain),
            "the file `{path}` must be inside the project, and not in .git"
        );
        assets::write(&folder.join(path), text)
    })
}
